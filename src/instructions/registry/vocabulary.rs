//! What the words in a registry mean.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::data;
use crate::instructions::words::{self, Words};
use crate::keyword::Keyword;
use crate::model::{RoleKind, WriteMode};

#[derive(Deserialize)]
pub struct Vocabulary {
    pub headings: Headings,
    modes: Modes,
    pub handoffs: Handoffs,
    unstated: Words,
    kinds: BTreeMap<RoleKind, Words>,
    aliases: BTreeMap<String, Words>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Headings {
    pub role: Words,
    pub mode: Words,
    pub handoff: Words,
    pub kind: Words,
    yes_is_read_only: Words,
    yes_is_writing: Words,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Modes {
    read_only: Words,
    inherit: Words,
    reading: Words,
    yes: Words,
    no: Words,
}

#[derive(Deserialize)]
pub struct Handoffs {
    others: Words,
    pub nobody: Words,
    pub joiners: Words,
}

pub static WORDS: LazyLock<Vocabulary> = LazyLock::new(|| data::table!("instructions/registry/words"));

const MARKUP: [char; 10] = ['`', '*', '_', '@', '"', '\'', '«', '»', ' ', '.'];

/// Whether a cell is empty, a dash or the like.
pub fn is_unstated(cell: &str) -> bool {
    let cell = words::fold(cell);
    let words = words::split(&cell);
    words.is_empty() || WORDS.unstated.has(&words.join("_"))
}

/// The first clause that names a mode decides: "inherits; read-only while verifying" inherits.
pub fn write_mode(cell: &str, heading: &[&str]) -> Option<WriteMode> {
    let (cell, modes) = (words::fold(cell), &WORDS.modes);
    let bare = cell.trim_matches(|c: char| c.is_ascii_punctuation() || c.is_whitespace() || c == '\u{fe0f}');
    if modes.yes.has(bare) || modes.no.has(bare) {
        let is_inverse = WORDS.headings.yes_is_read_only.occurs_in(heading);
        let mode = if modes.yes.has(bare) == is_inverse { WriteMode::ReadOnly } else { WriteMode::Inherit };
        return (is_inverse || WORDS.headings.yes_is_writing.occurs_in(heading)).then_some(mode);
    }
    if modes.reading.has(bare) {
        return Some(WriteMode::ReadOnly);
    }
    let words = words::split(&cell);
    (0..words.len()).find_map(|at| match &words[at..] {
        rest if modes.read_only.starts(rest) => Some(WriteMode::ReadOnly),
        rest if modes.inherit.starts(rest) => Some(WriteMode::Inherit),
        _ => None,
    })
}

pub fn kind_named(text: &str) -> Option<RoleKind> {
    let text = words::fold(text.trim_matches(MARKUP));
    WORDS.kinds.iter().find(|(_, words)| words.has(&text)).map(|(kind, _)| *kind)
}

/// The usual spelling of a word for a kind or a common role: `reviewer` for «ревьюеру».
pub fn usual_name(word: &str) -> Option<&'static str> {
    let alias = || WORDS.aliases.iter().find(|(_, words)| words.has(&words::fold(word))).map(|(name, _)| name.as_str());
    kind_named(word).map(Keyword::name).or_else(alias)
}

/// Whether a word stands for a person or the main agent.
pub fn is_no_role(word: &str) -> bool {
    let word = words::fold(word);
    word.split(['-', '_', ' ']).all(|part| WORDS.handoffs.others.has(part))
}
