//! Looks words up in the tables that `compile` makes of the language files.

use super::spelling::{self, FILTER_BYTES, Key};
use super::word::Word;

static SLOTS: &[[u8; 8]] = include_bytes!(concat!(env!("OUT_DIR"), "/slots.bin")).as_chunks().0;
/// The first is the unknown word.
static WORDS: &[Word] = include!(concat!(env!("OUT_DIR"), "/words.rs"));
static FILTER: &[u8; FILTER_BYTES] = include_bytes!(concat!(env!("OUT_DIR"), "/filter.bin"));

/// When a word that starts with these bytes may matter to the scanner.
pub fn notice_of(eight: u64, letters: u8) -> u8 {
    FILTER[spelling::filter_place(eight, letters)]
}

#[inline]
fn look_up(key: Key) -> &'static Word {
    let mut at = key.first_slot(SLOTS.len());
    loop {
        let slot = u64::from_le_bytes(SLOTS[at]);
        if let Some(position) = key.position_in(slot) {
            return &WORDS[position];
        }
        at = (at + 1) % SLOTS.len();
    }
}

/// The longest known phrase that begins at `start`, or else the unknown word there, with its end.
pub fn term_at(text: &str, start: usize) -> (&'static Word, usize) {
    const LONGEST_GAP: usize = 16;
    let bytes = text.as_bytes();
    let (mut key, mut end) = spelling::word_at(text, start, Key::default());
    let mut word = look_up(key);
    let mut found = (word, end);
    while word.continues {
        let is_gap = |byte: &&u8| byte.is_ascii_whitespace() || **byte == b'*';
        let next = end + bytes[end..].iter().take(LONGEST_GAP).take_while(is_gap).count();
        if next == end || !spelling::starts_word(bytes, next) {
            break;
        }
        (key, end) = spelling::word_at(text, next, key.with_gap());
        word = look_up(key);
        if word.is_known() {
            found = (word, end);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prose::word::class;

    #[test]
    fn phrases_match_in_any_case_and_with_any_gap() {
        for text in ["read-only", "Read only", "READ_ONLY", "read\n  **only**", "Только для ЧТЕНИЯ"] {
            assert!(term_at(text, 0).0.is(class::READ_ONLY), "{text}");
        }
        assert!(!term_at("commit-ready", 0).0.is_known());
    }
}
