//! Lists of words, and what file names look like.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use serde::Deserialize;

use crate::{data, paths};

/// Lower-case words, written in one string. One that ends in `*` is a stem.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "String")]
pub struct Words {
    text: String,
    #[serde(skip)]
    index: std::sync::OnceLock<Index>,
}

#[derive(Debug)]
struct Index {
    whole: FxHashSet<Box<str>>,
    stems: Vec<Box<str>>,
}

impl From<String> for Words {
    fn from(text: String) -> Self {
        Self { text, index: Default::default() }
    }
}

impl Words {
    /// `word` is in lower case.
    pub fn has(&self, word: &str) -> bool {
        let index = self.index.get_or_init(|| Index {
            whole: self.text.split_whitespace().map(Box::from).collect(),
            stems: self.text.split_whitespace().filter_map(|word| word.strip_suffix('*')).map(Box::from).collect(),
        });
        index.whole.contains(word) || index.stems.iter().any(|stem| word.starts_with(&**stem))
    }

    /// Whether one of the entries stands in these lower-case words. `_` joins the words of a phrase.
    pub fn occurs_in(&self, words: &[&str]) -> bool {
        (0..words.len()).any(|at| self.starts(&words[at..]))
    }

    /// Whether these words begin with one of the entries.
    pub fn starts(&self, words: &[&str]) -> bool {
        let mut phrase = String::new();
        words.iter().take(LONGEST_PHRASE).any(|word| {
            phrase.push_str(if phrase.is_empty() { "" } else { "_" });
            phrase.push_str(word);
            self.has(&phrase)
        })
    }
}

const LONGEST_PHRASE: usize = 4;

/// The form in which text is compared with [`Words`].
pub fn fold(text: &str) -> String {
    let lower = text.to_lowercase();
    if lower.is_ascii() { lower } else { lower.replace('ё', "е") }
}

/// The runs of letters and digits.
pub fn split(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct FileNames {
    prose: Words,
    extensions: Words,
    domain_ends: Words,
}

static FILE_NAMES: LazyLock<FileNames> = LazyLock::new(|| data::load(include_str!("files.toml")));

pub fn extension(path: &str) -> Option<&str> {
    paths::file_name(path).rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map(|(_, extension)| extension)
}

pub fn has_file_extension(path: &str) -> bool {
    extension(path).is_some_and(|extension| FILE_NAMES.extensions.has(extension) || extension == "MD")
}

/// A name without an extension counts, as README does.
pub fn is_prose_file(path: &str) -> bool {
    extension(path).is_none_or(|extension| FILE_NAMES.prose.has(&extension.to_ascii_lowercase()))
}

pub fn is_domain_end(text: &str) -> bool {
    FILE_NAMES.domain_ends.has(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stems_and_phrases_are_found() {
        let words = Words::from("созда* such_as if".to_owned());
        assert!(words.occurs_in(&split(&fold("Потом Создай файл"))) && words.occurs_in(&["tools", "such", "as"]));
        assert!(!words.occurs_in(&["such", "iffy", "as"]));
    }
}
