//! The language files, as one table of words for each script.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::spelling::{self, Key};
use super::word::{Class, Word, class, form, sense};
use crate::data;

const LANGUAGES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/languages.rs"));

/// Each script's name, and the last UTF-8 lead byte of its letters.
const SCRIPTS: [(&str, u8); 6] =
    [("latin", 0xCD), ("greek", 0xCF), ("cyrillic", 0xD3), ("armenian", 0xD5), ("hebrew", 0xD7), ("arabic", 0xFF)];

const FILTER_BITS: u32 = 16;

/// Classes that make the scanner look twice, besides the verbs, nouns and objects of senses.
const NOTABLE: Class = class::READ_ONLY | class::AUTOMATIC | class::RUN | class::LIGHT;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Language {
    #[serde(rename = "script")]
    _script: String,
    #[serde(default)]
    free_word_order: bool,
    endings: BTreeMap<String, String>,
    words: BTreeMap<String, String>,
    senses: BTreeMap<String, SenseWords>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct SenseWords {
    verbs: String,
    weak_verbs: String,
    nouns: String,
    objects: String,
    places: String,
    not_objects: String,
    not_places: String,
}

/// Ending sets by name: each ending with the verb form that it makes.
type Endings<'a> = BTreeMap<&'a str, Vec<(&'a str, u8)>>;

pub struct Lexicon {
    words: FxHashMap<Key, Word>,
    /// One bit for the prefix of each word that the scanner should look up.
    filter: Box<[u64; 1 << (FILTER_BITS - 6)]>,
}

impl Lexicon {
    /// The lexicon for words that begin with this byte, loaded when the first of them is met.
    pub fn of(first_byte: u8) -> &'static Self {
        static LOADED: [OnceLock<Lexicon>; SCRIPTS.len()] = [const { OnceLock::new() }; SCRIPTS.len()];
        let script = SCRIPTS.iter().position(|&(_, last)| first_byte <= last).unwrap_or_default();
        LOADED[script].get_or_init(|| Self::load(SCRIPTS[script].0))
    }

    pub fn may_be_notable(&self, prefix: u64) -> bool {
        let bit = filter_bit(prefix);
        self.filter[bit / 64] >> (bit % 64) & 1 != 0
    }

    fn load(script: &str) -> Self {
        let first_line = format!("script = \"{script}\"");
        let mut lexicon = Self { words: FxHashMap::default(), filter: Box::new([0; _]) };
        for (_, file) in LANGUAGES.iter().filter(|(_, file)| file.starts_with(&first_line)) {
            lexicon.words.reserve(file.len() / 6);
            lexicon.add_language(&data::load(file));
        }
        lexicon
    }

    fn add_language(&mut self, language: &Language) {
        let endings: Endings = language
            .endings
            .iter()
            .map(|(name, set)| (name.as_str(), set.split_ascii_whitespace().map(with_form).collect()))
            .collect();
        let order = if language.free_word_order { class::FREE_ORDER } else { 0 };
        let plain = Word::of_class(order);
        for (name, list) in &language.words {
            self.add_list(list, &endings, Word::of_class(order | known(class::named(name), name)));
        }
        for (name, words) in &language.senses {
            let sense = known(sense::named(name), name);
            self.add_list(&words.verbs, &endings, Word { verb: sense, ..plain });
            self.add_list(&words.weak_verbs, &endings, Word { weak_verb: sense, ..plain });
            self.add_list(&words.nouns, &endings, Word { noun: sense, ..plain });
            self.add_list(&words.objects, &endings, Word { object: sense, ..plain });
            self.add_list(&words.places, &endings, Word { place: sense, ..plain });
            self.add_list(&words.not_objects, &endings, Word { not_object: sense, ..plain });
            self.add_list(&words.not_places, &endings, Word { not_place: sense, ..plain });
        }
    }

    fn add_list(&mut self, list: &str, endings: &Endings, meaning: Word) {
        const UNCHANGING: &[(&str, u8)] = &[("", 0)];
        let is_notable = meaning.is(NOTABLE) || meaning.senses() | meaning.noun | meaning.object | meaning.place != 0;
        let mut current = UNCHANGING;
        let mut spelled = String::new();
        for entry in list.split_ascii_whitespace() {
            if let Some(name) = entry.strip_prefix('+') {
                current = if name.is_empty() { UNCHANGING } else { known(endings.get(name), name).as_slice() };
                continue;
            }
            let (entry, own_form) = with_form(entry);
            let (stem, rest) =
                entry.bytes().position(|byte| byte == b'~').map_or((entry, ""), |at| (&entry[..at], &entry[at + 1..]));
            // A run of ASCII letters is hashed whole, so only what comes before the last one is shared by all forms.
            let (shared, last_run) = stem.split_at(stem.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len());
            let shared_key = self.extend(Key::default(), shared);
            let mut is_noted = !is_notable;
            for &(ending, form) in current {
                spelled.clear();
                spelled.extend([last_run, ending, rest]);
                let key = self.extend(shared_key, &spelled);
                self.words.entry(key).or_default().add(&Word { form: form | own_form, ..meaning });
                is_noted = is_noted || self.note(stem, ending);
            }
        }
    }

    /// Adds `text` to a key, and marks every shorter phrase on the way as one that continues.
    fn extend(&mut self, mut key: Key, mut text: &str) -> Key {
        while let Some(gap) = text.bytes().position(|byte| byte == b'_') {
            key = key.with_text(&text[..gap]);
            self.words.entry(key).or_default().continues = true;
            (key, text) = (key.with_gap(), &text[gap + 1..]);
        }
        key.with_text(text)
    }

    /// Lets a word through the filter. Returns whether its stem fills the prefix, so that other endings add nothing.
    fn note(&mut self, stem: &str, ending: &str) -> bool {
        let stem = stem.trim_start_matches('.');
        let letters =
            stem.bytes().chain(ending.bytes()).take_while(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii());
        let (mut bytes, mut length) = ([0; 8], 0);
        for (slot, byte) in bytes.iter_mut().zip(letters) {
            (*slot, length) = (byte, length + 1);
        }
        let dotted = [0, 2, 4, 6].into_iter().filter(|&at| bytes[at..].starts_with("е".as_bytes())).map(|at| {
            let mut bytes = bytes;
            bytes[at..at + 2].copy_from_slice("ё".as_bytes());
            bytes
        });
        for bytes in dotted.chain([bytes]) {
            let bit = filter_bit(spelling::prefix(u64::from_le_bytes(bytes), length));
            self.filter[bit / 64] |= 1 << (bit % 64);
        }
        stem.len() >= bytes.len()
    }
}

fn filter_bit(prefix: u64) -> usize {
    (prefix.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - FILTER_BITS)) as usize
}

/// Splits `spelling:form`. A lone hyphen spells the empty ending.
fn with_form(entry: &str) -> (&str, u8) {
    let colon = entry.bytes().position(|byte| byte == b':');
    let (spelling, form) = colon.map_or((entry, 0), |at| (&entry[..at], known(form::named(&entry[at + 1..]), entry)));
    (if spelling == "-" { "" } else { spelling }, form)
}

fn known<T>(found: Option<T>, name: &str) -> T {
    // The files are fixed at compile time and a test loads them all, so no input can get here.
    found.unwrap_or_else(|| panic!("a built-in language file uses the unknown name `{name}`"))
}

/// The longest known phrase that begins at `start`, or else the unknown word there, with its end.
pub fn term_at(text: &str, start: usize) -> (Word, usize) {
    const LONGEST_GAP: usize = 16;
    let bytes = text.as_bytes();
    let words = &Lexicon::of(bytes.get(start).copied().unwrap_or_default()).words;
    let (mut key, mut end) = spelling::word_at(text, start, Key::default());
    let mut found = (Word::default(), end);
    while let Some(word) = words.get(&key) {
        if word.is_known() {
            found = (*word, end);
        }
        if !word.continues {
            break;
        }
        let is_gap = |byte: &&u8| byte.is_ascii_whitespace() || **byte == b'*';
        let next = end + bytes[end..].iter().take(LONGEST_GAP).take_while(is_gap).count();
        if next == end || !spelling::starts_word(bytes, next) {
            break;
        }
        (key, end) = spelling::word_at(text, next, key.with_gap());
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_names_its_script_on_its_first_line_and_loads() {
        for (name, file) in LANGUAGES {
            let script = SCRIPTS.iter().find(|(script, _)| file.starts_with(&format!("script = \"{script}\"")));
            assert!(script.is_some_and(|&(_, byte)| !Lexicon::of(byte).words.is_empty()), "{name}");
        }
    }

    #[test]
    fn phrases_match_in_any_case_and_with_any_gap() {
        for text in ["read-only", "Read only", "READ_ONLY", "read\n  **only**", "Только для ЧТЕНИЯ"] {
            assert!(term_at(text, 0).0.is(class::READ_ONLY), "{text}");
        }
        assert!(!term_at("commit-ready", 0).0.is_known());
    }
}
