//! `Key: value` on one line, with or without bold, once or several times.

use crate::cards::text;
use crate::cards::vocabulary::{LONGEST_LABEL, Label, Vocabulary};
use crate::model::card::Field;

/// Words in a label that rolelint doesn't know. A longer text before a colon is a sentence.
const MOST_WORDS: usize = 4;

#[derive(Debug)]
pub struct Pair<'t> {
    /// `None` for a field that is of no concern here, such as `Created`.
    pub label: Option<Label>,
    pub written: &'t str,
    pub value: &'t str,
}

/// The pairs of a line that starts with one.
pub fn pairs<'t>(line: &'t str, vocabulary: &Vocabulary) -> Vec<Pair<'t>> {
    let mut found: Vec<_> =
        with_colon(line, vocabulary).or_else(|| without_colon(line, vocabulary)).into_iter().collect();
    while let Some(last) = found.last_mut() {
        let Some((before, next)) = next_pair(last.value, vocabulary) else { break };
        last.value = before;
        found.push(next);
    }
    found
}

fn with_colon<'t>(line: &'t str, vocabulary: &Vocabulary) -> Option<Pair<'t>> {
    let (written, rest) =
        head(line).split_once([':', '：']).map(|(written, _)| (written, text::after(line, written)))?;
    let rest = rest.trim_start_matches([':', '：']);
    // In `**Key:** value` the bold closes after the colon.
    let opened =
        ["**", "__", "*", "_"].into_iter().find(|mark| written.matches(mark).count() == 1 && written.contains(mark));
    let value = opened.and_then(|mark| rest.strip_prefix(mark)).unwrap_or(rest);
    let label = vocabulary.label(written).filter(|_| written.matches('`').count() != 1);
    let is_short = || text::words(written).count() <= MOST_WORDS && written.contains(char::is_alphabetic);
    let is_spaced = value.is_empty() || value.starts_with(char::is_whitespace);
    let looks_like_one =
        || is_spaced && is_short() && !written.contains(|c: char| c.is_ascii_digit() || "`/.".contains(c));
    (label.is_some() || looks_like_one()).then(|| Pair { label, written: text::bare(written), value: value.trim() })
}

/// `**Key** value`, `Key — value`, `Key = value`, a key and a tab, or the name of a list on a line of its own.
fn without_colon<'t>(line: &'t str, vocabulary: &Vocabulary) -> Option<Pair<'t>> {
    let pair = |(written, _): (&'t str, &str)| {
        let value = text::after(line, written).trim_start_matches('*');
        let value = value.trim_start_matches(|c: char| c.is_whitespace() || "—–-=".contains(c));
        Some(Pair { label: Some(vocabulary.label(written)?), written: text::bare(written), value })
    };
    let in_bold = || head(line).strip_prefix("**")?.split_once("**");
    let names_list = |pair: &Pair<'_>| {
        pair.label
            .is_some_and(|it| matches!(it.field, Field::Criteria | Field::Evidence | Field::History | Field::Paths))
    };
    let alone = || pair((line, "")).filter(|pair| names_list(pair) && line.starts_with(char::is_uppercase));
    let separated = || [" — ", " – ", " - ", " = ", "\t"].iter().find_map(|mark| pair(head(line).split_once(mark)?));
    in_bold().and_then(pair).or_else(separated).or_else(alone)
}

/// The start of a line, as far as a label can reach.
fn head(line: &str) -> &str {
    &line[..line.floor_char_boundary(LONGEST_LABEL)]
}

/// Where a value runs into another pair: the value so far, and that pair.
fn next_pair<'t>(value: &'t str, vocabulary: &Vocabulary) -> Option<(&'t str, Pair<'t>)> {
    let (mut in_code, mut start) = (false, None);
    for (at, c) in value.char_indices() {
        match c {
            '`' => in_code = !in_code,
            _ if in_code => {}
            '·' | '•' | '|' => start = Some((at, at + c.len_utf8(), true)),
            ';' | ',' | '.' => start = Some((at, at + 1, false)),
            '*' if value[..at].ends_with(char::is_whitespace) && value[at..].starts_with("**") => {
                start = start.filter(|&(_, end, _)| value[end..at].trim_start().is_empty()).or(Some((at, at, true)));
            }
            ':' => {
                let Some((cut, from, is_divider)) = start.take() else { continue };
                let next = with_colon(value[from..].trim_start(), vocabulary);
                if let Some(next) = next.filter(|next| is_divider || next.label.is_some()) {
                    return Some((value[..cut].trim_end(), next));
                }
            }
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_may_hold_several_fields() {
        let values = |line| {
            let known = pairs(line, &Vocabulary::default()).into_iter().filter(|pair| pair.label.is_some());
            known.map(|pair| pair.value).collect::<Vec<_>>()
        };
        assert_eq!(values("Size: S · **Status:** done | Due: May; Риск: низкий"), ["done", "низкий"]);
        assert_eq!(values("**Paths**: **/*.css, `a: b` **Risk:** low"), ["**/*.css, `a: b`", "low"]);
        assert_eq!(values("Статус — в работе"), ["в работе"]);
        assert!(values("The status of the service: unknown").is_empty());
    }
}
