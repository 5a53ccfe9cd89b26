//! Turns the language files into the tables that `lexicon` reads. It runs in the build script, so start-up is free.

#[allow(dead_code)]
#[path = "spelling.rs"]
mod spelling;
#[allow(dead_code)]
#[path = "word.rs"]
mod word;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use serde::Deserialize;
use spelling::{FILTER_BYTES, Key, notice};
use word::{Word, class, form, sense};

pub const FOLDER: &str = "src/prose/languages";

type Result<T> = std::result::Result<T, String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Language {
    #[serde(default)]
    free_word_order: bool,
    plural_ending: Option<String>,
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

/// Every form of every word and phrase, spelled with `_` between words.
#[derive(Default)]
struct Dictionary(BTreeMap<String, Word>);

pub fn write_tables(files: &[PathBuf]) -> io::Result<()> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut dictionary = Dictionary::default();
    for file in files {
        let language = toml_edit::de::from_str(&fs::read_to_string(file)?).map_err(|error| error.to_string());
        let added = language.and_then(|language| dictionary.add_language(&language));
        added.map_err(|error| io::Error::other(format!("{}: {error}", file.display())))?;
    }
    dictionary.complete_phrases();
    let out = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    let (slots, words) = dictionary.hash_table();
    fs::write(Path::new(&out).join("slots.bin"), slots.iter().flat_map(|slot| slot.to_le_bytes()).collect::<Vec<_>>())?;
    fs::write(Path::new(&out).join("filter.bin"), dictionary.filter())?;
    fs::write(Path::new(&out).join("words.rs"), format!("&{words:?}"))
}

impl Dictionary {
    fn add_language(&mut self, language: &Language) -> Result<()> {
        let plain = Word::of_class(if language.free_word_order { class::FREE_ORDER } else { 0 });
        for (name, list) in &language.words {
            self.add_list(list, language, Word::of_class(plain.class | known(class::named(name), name)?))?;
        }
        for (name, words) in &language.senses {
            let sense = known(sense::named(name), name)?;
            self.add_list(&words.verbs, language, Word { verb: sense, ..plain })?;
            self.add_list(&words.weak_verbs, language, Word { weak_verb: sense, ..plain })?;
            self.add_list(&words.nouns, language, Word { noun: sense, ..plain })?;
            self.add_list(&words.objects, language, Word { object: sense, ..plain })?;
            self.add_list(&words.places, language, Word { place: sense, ..plain })?;
            self.add_list(&words.not_objects, language, Word { not_object: sense, ..plain })?;
            self.add_list(&words.not_places, language, Word { not_place: sense, ..plain })?;
        }
        Ok(())
    }

    fn add_list(&mut self, list: &str, language: &Language, meaning: Word) -> Result<()> {
        let mut endings = "-";
        for entry in list.split_whitespace() {
            if let Some(name) = entry.strip_prefix('+') {
                endings = if name.is_empty() { "-" } else { known(language.endings.get(name), name)? };
                continue;
            }
            let (entry, own_form) = with_form(entry)?;
            let (stem, rest) = entry.split_once('~').unwrap_or((entry, ""));
            for ending in endings.split_whitespace() {
                let (ending, form) = with_form(ending)?;
                let spelling = [stem, ending, rest].concat();
                let singular =
                    language.plural_ending.as_ref().and_then(|plural| Some((spelling.strip_suffix(plural)?, plural)));
                let is_plural =
                    meaning.object != 0 && singular.is_some_and(|(singular, plural)| !singular.ends_with(plural));
                let class = meaning.class | if is_plural { class::PLURAL } else { 0 };
                self.0.entry(spelling).or_default().add(&Word { class, form: form | own_form, ..meaning });
            }
        }
        Ok(())
    }

    /// Marks where phrases begin, and makes "stale files" an object wherever "files" is one.
    fn complete_phrases(&mut self) {
        for (phrase, word) in self.0.clone() {
            for (gap, _) in phrase.match_indices('_') {
                self.0.entry(phrase[..gap].to_owned()).or_default().continues = true;
            }
            let head = phrase.rsplit_once('_').and_then(|(_, head)| self.0.get(head)).copied();
            if let Some(head) = head.filter(|_| word.object | word.place | word.noun != 0 && word.form == 0) {
                let inherited = Word { object: head.object & !word.not_object, place: head.place, ..Word::default() };
                self.0.entry(phrase).or_default().add(&inherited);
            }
        }
    }

    /// Slots for linear probing, each a key's mark and a position in the list of distinct words.
    fn hash_table(&self) -> (Vec<u64>, Vec<Word>) {
        let mut slots = vec![0; (self.0.len() * 2).next_power_of_two()];
        let mut words = vec![Word::default()];
        let mut by_key: BTreeMap<Key, Word> = BTreeMap::new();
        for (spelling, word) in &self.0 {
            by_key.entry(Key::of_phrase(spelling)).or_default().add(word);
        }
        for (key, word) in by_key {
            let position = words.iter().position(|other| *other == word).unwrap_or(words.len());
            words.extend((position == words.len()).then_some(word));
            let mut at = key.first_slot(slots.len());
            while slots[at] != 0 {
                at = (at + 1) % slots.len();
            }
            slots[at] = key.slot(position);
        }
        (slots, words)
    }

    /// When the scanner should look a word up, by its prefix.
    fn filter(&self) -> Vec<u8> {
        let mut filter = vec![0; FILTER_BYTES];
        for (spelling, word) in &self.0 {
            let first = spelling.trim_start_matches('.').split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
            let dotted = first.match_indices('е').map(|(at, e)| [&first[..at], "ё", &first[at + e.len()..]].concat());
            for spelling in dotted.chain([first.to_owned()]) {
                for cased in [spelling.to_uppercase(), capitalised(&spelling), spelling] {
                    let letters = !u8::MAX.unbounded_shl(cased.len() as u32);
                    filter[spelling::filter_place(spelling::eight_at(cased.as_bytes(), 0), letters)] |=
                        notice_for(word);
                }
            }
        }
        filter
    }
}

fn notice_for(word: &Word) -> u8 {
    let is_object =
        word.object | word.place | word.noun != 0 || (word.is(class::EVERYTHING) && !word.is(class::DETERMINER));
    let is_verb = word.verb != 0
        || ((word.weak_verb & !sense::RARE_OBJECTS != 0 || word.is(class::RUN | class::LIGHT))
            && word.has_form(!form::PAST));
    if is_verb || word.stands_out() || (is_object && word.is(class::FREE_ORDER)) {
        notice::ALWAYS
    } else if is_object {
        notice::AFTER_VERB
    } else {
        0
    }
}

fn capitalised(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}

/// Splits `spelling:form`. A lone hyphen spells the empty ending.
fn with_form(entry: &str) -> Result<(&str, u8)> {
    let (spelling, form) = match entry.split_once(':') {
        Some((spelling, name)) => (spelling, known(form::named(name), entry)?),
        None => (entry, 0),
    };
    Ok((if spelling == "-" { "" } else { spelling }, form))
}

fn known<T>(found: Option<T>, name: &str) -> Result<T> {
    found.ok_or_else(|| format!("`{name}` is no known name"))
}
