//! Cutting up the text of a value. Every result is a slice of its input, so that its place can be found.

use super::vocabulary::{self, List};
use crate::source::Span;

/// Lower-case words joined by `_`: the form in which text is looked up.
pub fn fold(text: &str) -> String {
    // Most labels and values are one word, or several that are joined already.
    let is_joined = |pair: &[u8]| pair[0].is_ascii_alphanumeric() | ((pair[0] == b'_') & (pair[1] != b'_'));
    let has_plain_ends =
        [text.bytes().next(), text.bytes().next_back()].iter().flatten().all(u8::is_ascii_alphanumeric);
    if has_plain_ends && text.as_bytes().windows(2).all(is_joined) {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    for word in words(text) {
        if !folded.is_empty() {
            folded.push('_');
        }
        if word.is_ascii() {
            folded.push_str(word);
        } else {
            let letters = word.chars().flat_map(char::to_lowercase);
            folded.extend(letters.map(|letter| if letter == 'ё' { 'е' } else { letter }));
        }
    }
    folded.make_ascii_lowercase();
    folded
}

pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Where `part`, a slice of `whole`, lies in it.
pub fn span_in(whole: &str, part: &str) -> Span {
    let start = part.as_ptr().addr().saturating_sub(whole.as_ptr().addr()).min(whole.len());
    Span::new(start, (start + part.len()).min(whole.len()))
}

/// The slice of `whole` from the start of `first` to the end of `last`.
pub fn through<'t>(whole: &'t str, first: &str, last: &str) -> &'t str {
    whole.get(span_in(whole, first).join(span_in(whole, last)).range()).unwrap_or_default()
}

/// What follows `part` in `whole`.
pub fn after<'t>(whole: &'t str, part: &str) -> &'t str {
    whole.get(span_in(whole, part).end..).unwrap_or_default()
}

/// From the first letter or digit to the last, which leaves out markup, quotes and emoji.
pub fn bare(text: &str) -> &str {
    link_text(text).trim_matches(|c: char| !c.is_alphanumeric())
}

/// The text of a Markdown link; anything else as it is.
pub fn link_text(text: &str) -> &str {
    text.strip_prefix('[').and_then(|rest| rest.split_once("](")).map_or(text, |(shown, _)| shown)
}

pub fn before_brackets(text: &str) -> &str {
    text.find(['(', '[']).map(|at| &text[..at]).filter(|head| head.contains(char::is_alphabetic)).unwrap_or(text)
}

/// The parts of a text that lie outside code spans.
pub fn outside_code(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').step_by(2)
}

/// What follows the marker of a list item.
pub fn after_bullet(line: &str) -> Option<&str> {
    let after_number = || {
        let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
        rest.strip_prefix(['.', ')']).filter(|_| (1..=4).contains(&(line.len() - rest.len())))
    };
    let rest = line.strip_prefix(['-', '*', '+', '•', '–', '—']).or_else(after_number)?;
    rest.chars().next().is_none_or(char::is_whitespace).then(|| rest.trim_start())
}

/// Whether the item's box, if it has one, is ticked; and what follows the box.
pub fn checkbox(item: &str) -> (Option<bool>, &str) {
    match item.as_bytes() {
        [b'[', mark @ (b' ' | b'x' | b'X'), b']', ..] => (Some(*mark != b' '), item[3..].trim_start()),
        _ => (None, item),
    }
}

/// Whether a value stands for one that is still to be filled in.
pub fn is_placeholder(text: &str) -> bool {
    let encloses = |open, close| text.split_once(open).and_then(|(_, rest)| rest.split_once(close));
    encloses('<', '>').is_some()
        || encloses('{', '}').is_some_and(|(inside, _)| !inside.contains(','))
        || words(text).any(|word| word.len() >= 3 && [b'N', b'X'].iter().any(|&c| word.bytes().all(|byte| byte == c)))
}

/// Whether the whole value is a template's `<blank>`.
pub fn is_blank_to_fill(text: &str) -> bool {
    text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')).is_some_and(|inside| !inside.contains('>'))
}

/// One entry of a list that is written on a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Piece<'t> {
    pub text: &'t str,
    /// What follows it in parentheses or after a dash or colon.
    pub note: &'t str,
}

/// Splits `a (why), b and c — why` into its entries. Commas within brackets, code or a closing note don't split.
pub fn pieces(value: &str) -> Vec<Piece<'_>> {
    if !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-/*".contains(&byte)) {
        return vec![Piece { text: value, note: &value[value.len()..] }];
    }
    let text = unbracketed(value.trim());
    let mut found = Vec::new();
    let (mut start, mut note_at, mut in_closing_note) = (0, None, false);
    let (mut depth, mut in_code, mut previous) = (0usize, false, ' ');
    let mut close = |start: usize, note_at: Option<usize>, end: usize| {
        let cut = note_at.unwrap_or(end).max(start);
        let note = text[cut..end].trim_matches(|c: char| c.is_whitespace() || "():.—–-#→".contains(c));
        found.extend(Some(Piece { text: text[start..cut].trim(), note }).filter(|piece| !piece.text.is_empty()));
    };
    for (at, c) in text.char_indices() {
        let (rest, follows_space) = (&text[at..], std::mem::replace(&mut previous, c).is_whitespace());
        let precedes_space = || rest[c.len_utf8()..].trim_start_matches(['-', '*']).starts_with(char::is_whitespace);
        let mut separator = 0;
        match c {
            _ if at < start => {}
            '`' => in_code = !in_code,
            _ if in_code => {}
            '(' | '[' | '{' => {
                if c == '(' && depth == 0 && follows_space && !text[start..at].trim_start().is_empty() {
                    note_at.get_or_insert(at);
                }
                depth += 1;
            }
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            '<' if rest.starts_with("<br") => {
                separator = rest.bytes().take(6).position(|b| b == b'>').map_or(0, |n| n + 1)
            }
            ';' if !in_closing_note || rest[1..].trim_start().starts_with('`') => separator = 1,
            _ if in_closing_note => {}
            ',' => separator = 1,
            '&' | '+' if follows_space && precedes_space() => separator = 1,
            '—' | '–' | '-' | '#' | '→' | ':' | '.'
                if (follows_space || matches!(c, ':' | '.')) && precedes_space() =>
            {
                note_at.get_or_insert(at);
                in_closing_note = true;
            }
            _ if follows_space && at > start && c.is_alphabetic() => {
                let word = rest.split(char::is_whitespace).next().unwrap_or_default();
                separator = if vocabulary::meaning(word).is_in(List::Joiners) { word.len() } else { 0 };
            }
            _ => {}
        }
        if separator > 0 {
            close(start, note_at.take(), at);
            (start, in_closing_note) = (at + separator, false);
        }
    }
    close(start, note_at, text.len());
    found
}

/// The inside of `[a, b]`, which a comment may follow.
fn unbracketed(text: &str) -> &str {
    let inside = || {
        let (inside, rest) = text.strip_prefix('[')?.split(" # ").next()?.rsplit_once(']')?;
        (rest.trim().is_empty() && !inside.starts_with('[')).then_some(inside)
    };
    inside().unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_joins_words_with_one_underscore() {
        let texts = ["IN_PROGRESS", "_In__progress_", "in-progress", "Ёж 2", "x", ""];
        assert_eq!(texts.map(fold), ["in_progress", "in_progress", "in_progress", "еж_2", "x", ""]);
    }

    #[test]
    fn lists_split_outside_brackets_code_and_notes() {
        let split = |text| pieces(text).iter().map(|it| format!("{}|{}", it.text, it.note)).collect::<Vec<_>>();
        assert_eq!(split("[a/{b,c}, `d, e`]  # why"), ["a/{b,c}|", "`d, e`|"]);
        assert_eq!(split("tester (one, two) и reviewer — fine, really"), ["tester|one, two", "reviewer|fine, really"]);
        assert_eq!(split("`a` - new; `b`<br>app/(x)/c.ts"), ["`a`|new", "`b`|", "app/(x)/c.ts|"]);
    }
}
