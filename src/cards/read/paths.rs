//! Lists of paths, as people write them: with notes, markup and now and then prose.

use super::Reader;
use crate::cards::text::{self, Piece};
use crate::cards::vocabulary::{self, List};
use crate::instructions::words::has_file_extension;
use crate::model::card::{Field, PathList};

impl Reader<'_> {
    /// `None` if the field is absent or lists nothing.
    pub(super) fn path_list(&self, field: Field) -> Option<PathList> {
        let place = self.page.place(self.entries(field).next()?.written);
        let mut list = PathList { place, patterns: Vec::new(), exceptions: Vec::new(), unclear: Vec::new() };
        for item in self.entries(field).flat_map(|entry| &entry.items) {
            for piece in text::pieces(without_verb(text::checkbox(item).1)) {
                if vocabulary::is_in(List::Nothing, piece.text)
                    || text::is_blank_to_fill(piece.text)
                    || ["-", "—", "–"].contains(&piece.text)
                {
                    continue;
                }
                let Some(written) = paths_in(piece) else {
                    list.unclear.push(self.page.place(piece.text));
                    continue;
                };
                for path in written.into_iter().filter(|_| !vocabulary::is_in(List::ReadOnly, piece.note)) {
                    let (target, pattern) = match path.strip_prefix('!') {
                        Some(pattern) => (&mut list.exceptions, pattern),
                        None => (&mut list.patterns, path),
                    };
                    target.push(self.page.place(path).holding(with_forward_slashes(pattern)));
                }
            }
        }
        (!list.patterns.is_empty() || !list.unclear.is_empty()).then_some(list)
    }
}

/// `Create: src/a.rs` without its first word.
fn without_verb(item: &str) -> &str {
    let verb = item.split_once(' ').filter(|(verb, rest)| {
        let next = rest.split_whitespace().next().unwrap_or_default();
        (vocabulary::is_in(List::Edits, verb) || verb.trim_end_matches('*').ends_with(':'))
            && !vocabulary::is_in(List::ReadOnly, verb)
            && !looks_like_path(unmarked(verb.trim_end_matches([':', '*'])))
            && looks_like_path(unmarked(next))
    });
    verb.map_or(item, |(_, rest)| rest)
}

/// `None` for prose and placeholders.
fn paths_in(piece: Piece<'_>) -> Option<Vec<&str>> {
    let whole = unmarked(piece.text);
    let words: Vec<_> = whole.split_whitespace().map(unmarked).collect();
    let paths = match words[..] {
        _ if piece.text.starts_with('`') => {
            // Words after a code span are a note, unless they bring in further code.
            let spans: Vec<_> = piece.text.split('`').skip(1).step_by(2).map(str::trim).collect();
            let is_plain = text::outside_code(piece.text).all(|between| !between.contains(char::is_alphabetic));
            (is_plain || spans.len() == 1).then_some(spans)?
        }
        [only] if vocabulary::is_in(List::All, only) && only.chars().all(char::is_alphabetic) => return None,
        [_] => words,
        _ if words.iter().all(|word| looks_like_path(word)) => words,
        [first, .., last] if first.contains('/') && !first.ends_with(['/', '*']) && has_file_extension(last) => {
            vec![whole]
        }
        _ => return None,
    };
    let is_usable = |path: &&str| {
        !path.is_empty() && !path.ends_with("...") && !text::is_placeholder(path) && !path.contains(['…', '$', '`'])
    };
    paths.iter().all(is_usable).then_some(paths)
}

pub(super) fn looks_like_path(word: &str) -> bool {
    word.contains(['/', '\\', '*']) || has_file_extension(word)
}

/// Without quotes, backticks, a link's target, bold or a closing full stop.
pub(super) fn unmarked(written: &str) -> &str {
    let text = text::link_text(written);
    let text = text.strip_suffix('.').filter(|rest| !rest.is_empty() && !rest.ends_with(['.', '/'])).unwrap_or(text);
    let in_bold = text.strip_prefix("**").and_then(|rest| rest.strip_suffix("**"));
    let text = in_bold.filter(|it| !it.is_empty() && !it.starts_with('/')).unwrap_or(text);
    text.trim_matches(['`', '"', '\'', '«', '»', '“', '”'])
}

/// Beside a forward slash, a backslash is Markdown's escape. Without one it is Windows's separator.
pub(super) fn with_forward_slashes(path: &str) -> String {
    if path.contains('/') { path.replace('\\', "") } else { path.replace("\\\\", "/").replace('\\', "/") }
}
