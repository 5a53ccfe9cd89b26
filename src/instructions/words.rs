//! Lists of words, and what file names look like.

use std::borrow::Cow;
use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashSet;
use serde::Deserialize;

use crate::{data, paths};

/// Lower-case words, written in one string. One that ends in `*` is a stem, of two letters or more.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "String")]
pub struct Words {
    text: String,
    #[serde(skip)]
    index: OnceLock<Index>,
}

#[derive(Debug)]
struct Index {
    whole: FxHashSet<Box<str>>,
    /// Sorted, and none begins with another, so that one search finds the only stem that can fit.
    stems: Vec<Box<str>>,
    /// The first word of each phrase.
    openers: FxHashSet<Box<str>>,
    /// By [`beginning`]: whether an entry may begin so. It turns most words away without a search.
    beginnings: [bool; 256],
}

/// A digest of the first two letters.
fn beginning(word: &str) -> usize {
    let letters = word.chars().take_while(|&c| c != '_').take(2);
    letters.fold(0, |digest, letter| digest * 37 + letter as usize) % 256
}

impl From<String> for Words {
    fn from(text: String) -> Self {
        Self { text, index: OnceLock::new() }
    }
}

impl Words {
    pub fn union<'a>(lists: impl Iterator<Item = &'a Self>) -> Self {
        lists.map(|list| list.text.as_str()).collect::<Vec<_>>().join(" ").into()
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let entries = || self.text.split_ascii_whitespace();
            let mut stems: Vec<Box<str>> = entries().filter_map(|word| word.strip_suffix('*')).map(Box::from).collect();
            stems.sort_unstable();
            stems.dedup_by(|longer, stem| longer.starts_with(&**stem));
            let openers = entries().filter_map(|phrase| phrase.split_once('_')).map(|(first, _)| first.into());
            let mut beginnings = [false; 256];
            entries().for_each(|entry| beginnings[beginning(entry)] = true);
            Index { whole: entries().map(Box::from).collect(), stems, openers: openers.collect(), beginnings }
        })
    }

    /// `word` is in lower case.
    pub fn has(&self, word: &str) -> bool {
        let Index { whole, stems, beginnings, .. } = self.index();
        let stem = || stems[..stems.partition_point(|stem| **stem <= *word)].last();
        beginnings[beginning(word)] && (whole.contains(word) || stem().is_some_and(|stem| word.starts_with(&**stem)))
    }

    /// Whether one of the entries stands in these lower-case words. `_` joins the words of a phrase.
    pub fn occurs_in(&self, words: &[&str]) -> bool {
        (0..words.len()).any(|at| self.starts(&words[at..]))
    }

    /// Whether these words begin with one of the entries.
    pub fn starts(&self, words: &[&str]) -> bool {
        let is_phrase = || (2..=words.len().min(LONGEST_PHRASE)).any(|length| self.has(&words[..length].join("_")));
        let Index { openers, beginnings, .. } = self.index();
        let first = words.first().filter(|first| beginnings[beginning(first)]);
        first.is_some_and(|first| self.has(first) || (openers.contains(*first) && is_phrase()))
    }
}

const LONGEST_PHRASE: usize = 4;

/// The form in which text is compared with [`Words`].
pub fn fold(text: &str) -> Cow<'_, str> {
    match text {
        _ if !text.is_ascii() => text.to_lowercase().replace('ё', "е").into(),
        _ if text.bytes().any(|byte| byte.is_ascii_uppercase()) => text.to_ascii_lowercase().into(),
        _ => text.into(),
    }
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
    bare_names: Words,
    common_stems: Words,
    blanks: Words,
    blank_stems: Words,
    samples: Words,
}

static FILE_NAMES: LazyLock<FileNames> = LazyLock::new(|| data::table!("instructions/files"));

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

pub fn is_document(path: &str) -> bool {
    extension(path).is_some() && is_prose_file(path)
}

pub fn is_domain_end(text: &str) -> bool {
    FILE_NAMES.domain_ends.has(text)
}

/// Whether a name says which file is meant, as `index.js` doesn't.
pub fn is_telling(name: &str) -> bool {
    extension(name).is_some() && !FILE_NAMES.common_stems.has(&fold(paths::stem(name)))
}

/// Whether a path is one that people make up: `path/to/file.md`, `docs/adr/NNNN-title.md`, or just `URL`.
pub fn is_made_up(path: &str) -> bool {
    let folded = fold(path);
    let is_word = !path.contains(['/', '.']) && !FILE_NAMES.bare_names.has(&folded);
    is_word || FILE_NAMES.blanks.occurs_in(&split(&folded)) || FILE_NAMES.blank_stems.has(paths::stem(&folded))
}

/// Whether a folder holds patterns for other projects, or test data.
pub fn is_sample_folder(folder: &str) -> bool {
    FILE_NAMES.samples.occurs_in(&split(&fold(folder)))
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
