//! The ids of cards and the labels of criteria.

use super::text;
use super::vocabulary::{self, List};

/// Letters before the number of an id such as `BACK-12`.
const LONGEST_PREFIX: usize = 12;

/// Letters before the number of a criterion's label such as `AC1`.
const LONGEST_LABEL_PREFIX: usize = 4;

/// The form in which ids are compared: `T-007`, `t7` and `T_07` are one, and so is `Т-7` typed in Cyrillic.
pub fn key(id: &str) -> String {
    let (mut key, mut folded) = (String::with_capacity(id.len()), text::fold(id));
    if !folded.is_ascii() {
        let latin = |letter| "авекмнорстх".chars().zip("abekmhopctx".chars()).find(|(twin, _)| *twin == letter);
        folded = folded.chars().map(|letter| latin(letter).map_or(letter, |(_, latin)| latin)).collect();
    }
    for word in folded.split('_') {
        let (letters, number) = word.split_at(word.find(|c: char| c.is_ascii_digit()).unwrap_or(word.len()));
        let digits = number.trim_start_matches('0');
        let zero = if digits.starts_with(|c: char| c.is_ascii_digit()) || number.is_empty() { "" } else { "0" };
        let joint = if letters.is_empty() && key.ends_with(|c: char| c.is_ascii_digit()) { "." } else { "" };
        key.extend([joint, letters, zero, digits]);
    }
    key
}

/// The id that a title, a file name or a reference starts with: `T-101`, `Task 009`, `#204`, `1.2`.
pub fn leading(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let first = text::words(text).next()?;
    let rest = text::after(text, first);
    let spelt_out = || {
        let id = compact(rest.trim_start_matches([' ', '#', '№', ':', '`']))?;
        Some(if id.starts_with(char::is_alphabetic) { id } else { text::through(text, first, id) })
    };
    if rest.starts_with([' ', ':']) && vocabulary::is_in(List::IdWords, first) { spelt_out() } else { compact(text) }
}

/// Up to three short words joined by `-`, then a number, then any further numbers.
fn compact(text: &str) -> Option<&str> {
    let (start, _) = text.char_indices().take(3 * LONGEST_PREFIX).find(|(_, c)| c.is_ascii_digit())?;
    let prefix = &text[..start];
    let is_word = |word: &str| word.chars().all(char::is_alphabetic) && word.chars().count() <= LONGEST_PREFIX;
    let most_words = if prefix.contains(char::is_lowercase) { 2 } else { 4 };
    if prefix.split(['-', '_']).count() > most_words || !prefix.split(['-', '_']).all(is_word) {
        return None;
    }
    let mut end = start;
    for (index, word) in text[start..].split(['-', '.', '_']).enumerate() {
        let length = word.find(|c: char| !c.is_alphanumeric()).unwrap_or(word.len());
        let letters = word[..length].trim_start_matches(|c: char| c.is_ascii_digit());
        if letters.len() == length || letters.chars().count() > 1 {
            break;
        }
        end += usize::from(index > 0) + length;
        if length < word.len() {
            break;
        }
    }
    (end > start).then(|| &text[..end])
}

/// The label that a criterion starts with, such as `AC1`, `#2` or `3.`, and the text after it.
pub fn criterion_label(item: &str) -> Option<(&str, &str)> {
    let text = item.trim_start_matches(|c: char| !c.is_alphanumeric());
    let first = text::words(text).next()?;
    let spaced = || Some(text::through(text, first, compact(text::after(text, first).strip_prefix(' ')?)?));
    let label = compact(text).or_else(|| spaced().filter(|_| !first.contains(char::is_lowercase)))?;
    let rest = text::after(text, label);
    let letters = label.chars().take_while(|c| c.is_alphabetic()).count();
    let is_set_off = rest.trim_start().chars().next().is_none_or(|c| ":.)],;—–-*`|(".contains(c));
    let is_marked =
        item.starts_with('#') || (letters > 1 && !label.contains([' ']) && !label.contains(char::is_lowercase));
    let words = rest.trim_start_matches(|c: char| c.is_whitespace() || ":.)]—–-*".contains(c));
    (letters <= LONGEST_LABEL_PREFIX && (is_set_off || is_marked)).then_some((label, words))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_found_at_the_start() {
        let cases = [
            ("T-101: Expire", Some("T-101")),
            ("Task 009: Detect", Some("Task 009")),
            ("Задача T-7. Отчёт", Some("T-7")),
            ("back-4.1 - create", Some("back-4.1")),
            ("04-01-PLAN", Some("04-01")),
            ("T-5-2fa", Some("T-5")),
            ("Task: Windows 11", None),
            ("move-to-http2", None),
        ];
        cases.iter().for_each(|(text, id)| assert_eq!(leading(text), *id, "{text}"));
    }

    #[test]
    fn spellings_of_an_id_share_a_key() {
        assert_eq!(key("T-007"), key("t7"));
        assert_eq!(key("АС1"), key("AC-1"));
        assert_ne!(key("T-1.1"), key("T-11"));
        assert_ne!(key("T-10"), key("T-1"));
    }

    #[test]
    fn a_number_that_starts_a_sentence_is_no_label() {
        assert_eq!(criterion_label("**AC-1:** It works"), Some(("AC-1", "It works")));
        assert_eq!(criterion_label("#2 It works"), Some(("2", "It works")));
        assert_eq!(criterion_label("401 is returned"), None);
    }
}
