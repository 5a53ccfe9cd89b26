//! Reads how a path or a name is meant from the words around it. The work for one mention is bounded.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::words::{self, Words};
use crate::model::reference::Cue;
use crate::source::Span;
use crate::{data, paths};

/// Bytes of a sentence that are read on each side of a mention.
const SENTENCE_REACH: usize = 300;
/// Bytes above a mention in which its lead-in and heading are looked for.
const SECTION_REACH: usize = 1500;
/// Words before a mention that may govern it.
const GOVERNING_WORDS: usize = 7;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Lists {
    before: Words,
    sentence: Words,
    heading: Words,
    folder: Words,
    name: Words,
    path: Words,
}

static LISTS: LazyLock<BTreeMap<Cue, Lists>> = LazyLock::new(|| data::table!("instructions/cues"));

/// Most words are in no list, and one look tells.
static ANY: LazyLock<Words> = LazyLock::new(|| {
    Words::union(LISTS.values().flat_map(|lists| [&lists.before, &lists.sentence, &lists.heading, &lists.name]))
});

#[derive(Default)]
struct Cues(Vec<Cue>);

impl Cues {
    fn add(&mut self, words: &[&str], list: fn(&Lists) -> &Words) {
        for rest in (0..words.len()).map(|at| &words[at..]).filter(|rest| ANY.starts(rest)) {
            self.0.extend(LISTS.iter().filter(|(_, lists)| list(lists).starts(rest)).map(|(cue, _)| *cue));
        }
    }

    fn add_text(&mut self, text: &str, list: fn(&Lists) -> &Words) {
        self.add(&plain_words(&words::fold(text)), list);
    }

    /// The words just before a mention, back to the start of their clause.
    fn add_governing(&mut self, before: &str) {
        let clause = without_siblings(before).rsplit([',', ';', '—', '|']).next().unwrap_or_default();
        let clause = words::fold(clause);
        let words = plain_words(&clause);
        let mut own = Self::default();
        own.add(&words[words.len().saturating_sub(GOVERNING_WORDS)..], |lists| &lists.before);
        // The nearer verb decides: in "write tests as described in", nobody writes the file.
        if own.0.iter().rfind(|cue| matches!(cue, Cue::Cited | Cue::Output)) == Some(&Cue::Cited) {
            own.0.retain(|cue| *cue != Cue::Output);
        }
        self.0.append(&mut own.0);
    }

    fn sorted(mut self) -> Vec<Cue> {
        self.0.sort_unstable();
        self.0.dedup();
        self.0
    }
}

/// What the names in a path say of it, given how many of the last ones don't exist.
pub fn of_path(path: &str, missing_parts: usize) -> Vec<Cue> {
    let (mut cues, folded) = (Cues::default(), words::fold(path));
    cues.add(&words::split(paths::file_name(&folded)), |lists| &lists.name);
    let names = folded.trim_end_matches('/').rsplit('/').take(missing_parts.max(2));
    let whole = words::split(&folded).join("_");
    for (cue, lists) in LISTS.iter() {
        let is_meant =
            lists.path.has(&whole) || names.clone().any(|name| lists.folder.has(name.trim_matches(['.', '_'])));
        cues.0.extend(is_meant.then_some(*cue));
    }
    cues.sorted()
}

/// What its own sentence says of a mention.
pub fn in_sentence(text: &str, mention: Span) -> Vec<Cue> {
    of_sentence(text, mention).sorted()
}

/// What its sentence, the lead-in of its list or table, and its heading say of a mention.
pub fn in_section(text: &str, mention: Span) -> Vec<Cue> {
    let mut cues = of_sentence(text, mention);
    let above = &text[text.ceil_char_boundary(mention.start.saturating_sub(SECTION_REACH))..mention.start];
    let mut lines = above.rsplit('\n');
    let own = lines.next().unwrap_or_default();
    let mut lines = lines.filter(|line| !line.trim().is_empty());
    if let Some(heading) = lines.clone().find(|line| line.starts_with(['#', '<']) && !line.starts_with("</")) {
        cues.add_text(heading, |lists| &lists.heading);
    }
    let is_row = |line: &&str| line.trim_start().starts_with('|');
    if let Some(header) = lines.clone().take_while(is_row).last().filter(|_| is_row(&own)) {
        cues.add_text(header, |lists| &lists.heading);
    }
    let depth = |line: &str| line.len() - line.trim_start().len();
    let lead_in = lines.find(|line| depth(line) < depth(own) || (depth(line) == 0 && !starts_block(line)));
    let lead_in = lead_in.map(|line| line.trim_end_matches(['*', '_', ' ', '\r'])).filter(|line| line.ends_with(':'));
    if let Some(lead_in) = lead_in.filter(|_| starts_block(own) || depth(own) > 0 || own.len() <= 1) {
        let lead_in = &lead_in[sentence_start(lead_in)..];
        cues.add_governing(lead_in);
        cues.add_text(lead_in, |lists| &lists.sentence);
    }
    cues.sorted()
}

fn of_sentence(text: &str, mention: Span) -> Cues {
    let before = &text[text.ceil_char_boundary(mention.start.saturating_sub(SENTENCE_REACH))..mention.start];
    let after = &text[mention.end..text.floor_char_boundary(mention.end + SENTENCE_REACH)];
    let before = &before[sentence_start(before)..];
    let after = &after[..breaks(after).next().unwrap_or(after.len())];
    // A comment beside the sentence, such as an exception with its reason, is no part of it.
    let (before, after) = (before.rsplit("-->").next().unwrap_or(before), after.split("<!--").next().unwrap_or(after));
    let mut cues = Cues::default();
    cues.add_governing(before);
    for part in [before, after] {
        cues.add_text(part, |lists| &lists.sentence);
        // Latin, Greek and Cyrillic end here.
        cues.0.extend(part.chars().any(|c| c > '\u{52f}' && c.is_alphabetic()).then_some(Cue::Unread));
    }
    cues
}

pub(super) fn sentence_start(before: &str) -> usize {
    breaks(before).next_back().unwrap_or(0)
}

/// The offsets at which a sentence, a list item or a table row ends.
fn breaks(text: &str) -> impl DoubleEndedIterator<Item = usize> {
    let is_break = move |&at: &usize| {
        let (before, rest) = (&text[..at], &text[at + 1..]);
        if text.as_bytes()[at] == b'\n' {
            let next = rest.trim_start_matches([' ', '\t', '\r']);
            let is_heading = before.rsplit('\n').next().is_some_and(|line| line.starts_with('#'));
            return next.starts_with('\n') || starts_block(next) || is_heading;
        }
        let word = before.rsplit([' ', '(', '\n']).next().unwrap_or_default();
        let is_short_form = ["e.g", "E.g", "i.e", "cf", "vs", "см", "См", "напр", "т.е"].contains(&word);
        rest.starts_with(char::is_whitespace) && !is_short_form
    };
    let marks = text.bytes().enumerate().filter(|(_, byte)| matches!(byte, b'.' | b'!' | b'?' | b'\n'));
    marks.map(|(at, _)| at).filter(is_break).map(|at| at + 1)
}

fn starts_block(line: &str) -> bool {
    let line = line.trim_start();
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = after_number.len() < line.len() && after_number.starts_with(['.', ')']);
    is_numbered || line.starts_with(['|', '#', '<']) || ["- ", "* ", "+ "].iter().any(|mark| line.starts_with(mark))
}

fn is_code_or_path(token: &str) -> bool {
    let inner = token.trim_matches(|c: char| !c.is_alphanumeric());
    token.contains(['`', '/']) || (inner.contains('.') && inner.len() > "т.е".len())
}

/// The words of a text, but for those of its code and paths.
fn plain_words(text: &str) -> Vec<&str> {
    let tokens = text.split_whitespace().map(|token| token.split('`').next().unwrap_or(token));
    let parts =
        tokens.filter(|token| !is_code_or_path(token)).flat_map(|token| token.split(|c: char| !c.is_alphanumeric()));
    parts.filter(|word| !word.is_empty()).collect()
}

/// The text before a list of paths such as "`a`, `b` and ", without the marks at its end.
fn without_siblings(mut before: &str) -> &str {
    loop {
        before = before.trim_end_matches(|c: char| !c.is_alphanumeric());
        let last = before.rsplit(char::is_whitespace).next().unwrap_or_default();
        if last.is_empty() || !(is_code_or_path(last) || matches!(last, "and" | "or" | "и" | "или")) {
            return before;
        }
        before = &before[..before.len() - last.len()];
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::reference::Cue::*;

    #[test]
    fn only_the_words_that_govern_a_mention_count() {
        let cases: [(&str, &[Cue]); 10] = [
            ("Write tests as described in `X`.", &[Cited]),
            ("Create a report. Then see `X`.", &[Cited]),
            ("Before you write code, read `X`.", &[Cited]),
            ("Write `a/b.md`, `a/c.md` and `X`.", &[Output]),
            ("Use a helper (e.g., `X`).", &[Example]),
            ("Прочитай `X`,\nесли он есть.", &[Cited, Optional]),
            ("Save these:\n\n- `a/b.md`\n- `X`\n", &[Output]),
            ("## Outputs\n\n| File | Use |\n|---|---|\n| `X` | notes |\n", &[Output]),
            ("- `docs/example.md` if present\n- `X`\n", &[]),
            ("设计见 `X`", &[Unread]),
        ];
        for (text, expected) in cases {
            let at = text.find('X').unwrap();
            assert_eq!(in_section(text, Span::new(at, at + 1)), expected, "{text}");
        }
    }
}
