//! The tables of a text that have a role column and a write-mode column, read into rows.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use serde::Deserialize;

use crate::instructions::words::{self, Words};
use crate::keyword::Keyword;
use crate::model::registry::Row;
use crate::model::{RoleKind, WriteMode};
use crate::source::{Located, Place, Source, Span};
use crate::syntax::markdown::trimmed;
use crate::syntax::table::{self, Table};
use crate::{data, paths};

#[derive(Deserialize)]
struct Vocabulary {
    headings: Headings,
    modes: Modes,
    handoffs: Handoffs,
    kinds: BTreeMap<RoleKind, Words>,
    aliases: BTreeMap<String, Words>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Headings {
    role: Words,
    mode: Words,
    handoff: Words,
    kind: Words,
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
struct Handoffs {
    others: Words,
    nobody: Words,
    joiners: Words,
}

static WORDS: LazyLock<Vocabulary> = LazyLock::new(|| data::load(include_str!("words.toml")));

/// A table that has the columns of a registry.
#[derive(Debug)]
pub struct Listing {
    pub header: Place,
    pub rows: Vec<Row>,
}

pub fn listings(source: &Arc<Source>) -> Vec<Listing> {
    if memchr::memchr2(b'|', b'\t', source.text.as_bytes()).is_none() {
        return Vec::new();
    }
    table::find(&source.text).iter().filter_map(|table| listing(source, table)).collect()
}

fn listing(source: &Arc<Source>, table: &Table) -> Option<Listing> {
    let text = &source.text;
    let folded: Vec<_> = table.header.cells.iter().map(|cell| words::fold(&text[cell.range()])).collect();
    let headings: Vec<_> = folded.iter().map(|heading| words::split(heading)).collect();
    let headings = &headings;
    let columns = |list: &'static Words| (0..headings.len()).filter(move |&at| list.occurs_in(&headings[at]));
    let cells = |at: usize| table.rows.iter().filter_map(move |row| row.cells.get(at).copied());
    // Of the columns whose headings fit, the first that has the most cells of the wanted sort.
    let best = |candidates: Vec<usize>, fits: &dyn Fn(usize, Span) -> bool| {
        let counted = candidates.into_iter().rev().map(|at| (at, cells(at).filter(|&cell| fits(at, cell)).count()));
        counted.filter(|&(_, count)| count > 0).max_by_key(|&(_, count)| count).map(|(at, _)| at)
    };
    let mode_in = |at: usize, cell: Span| write_mode(&text[cell.range()], &headings[at]);
    let mode = best(columns(&WORDS.headings.mode).collect(), &|at, cell| mode_in(at, cell).is_some())?;
    let handoff = columns(&WORDS.headings.handoff).find(|&at| at != mode);
    let is_free = |at: &usize| *at != mode && Some(*at) != handoff;
    let is_kinds = |at: &usize| columns(&WORDS.headings.kind).any(|kind| kind == *at);
    let mut of_roles: Vec<_> = columns(&WORDS.headings.role).filter(is_free).collect();
    of_roles.sort_by_key(is_kinds);
    let is_one_word = |name: Span| !text[name.range()].contains(' ');
    let role = best(of_roles, &|_, cell| names(text, cell).first().is_some_and(|&name| is_one_word(name)))?;
    let kind = columns(&WORDS.headings.kind).find(|at| is_free(at) && *at != role);
    let rows = table.rows.iter().flat_map(|row| {
        let cell = |at: Option<usize>| row.cells.get(at?).copied();
        let (handoffs, handoff_words) = cell(handoff).map(|cell| handoffs(source, cell)).unwrap_or_default();
        let shared = Row {
            place: source.place(row.span),
            name: source.top().holding(String::new()),
            mode: cell(Some(mode)).and_then(|cell| Some(source.place(cell).holding(mode_in(mode, cell)?))),
            kind: cell(kind).and_then(|cell| Some(source.place(cell).holding(kind_named(&text[cell.range()])?))),
            handoffs,
            handoff_words,
        };
        // A row with one cell filled is a heading within the table.
        let is_heading = row.cells.iter().filter(|cell| cell.start < cell.end).count() < 2;
        let is_repeat = cell(Some(role)).is_some_and(|cell| words::fold(&text[cell.range()]) == folded[role]);
        let names = cell(Some(role)).filter(|_| !is_repeat).map(|cell| names(text, cell)).unwrap_or_default();
        let names = names.into_iter().filter(move |name| !is_heading || text[..name.start].ends_with('`'));
        names.map(move |name| Row { name: located(source, name), ..shared.clone() })
    });
    Some(Listing { header: source.place(table.header.span), rows: rows.collect() })
}

fn located(source: &Arc<Source>, span: Span) -> Located<String> {
    source.place(span).holding(source.text[span.range()].replace('\\', ""))
}

/// The first clause that names a mode decides: "inherits; read-only while verifying" inherits.
fn write_mode(cell: &str, heading: &[&str]) -> Option<WriteMode> {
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

fn kind_named(text: &str) -> Option<RoleKind> {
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

const MARKUP: [char; 10] = ['`', '*', '_', '@', '"', '\'', '«', '»', ' ', '.'];

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | '\\')
}

/// The part of `span` that `change` leaves, which must be a slice of its argument.
fn narrowed(text: &str, span: Span, change: impl FnOnce(&str) -> &str) -> Span {
    let whole = &text[span.range()];
    let part = change(whole);
    let start = span.start + (part.as_ptr().addr().saturating_sub(whole.as_ptr().addr())).min(whole.len());
    Span::new(start, start + part.len())
}

/// The stretches of `span` between these marks.
fn pieces(text: &str, span: Span, is_mark: impl Fn(char) -> bool) -> impl Iterator<Item = Span> {
    text[span.range()].split(is_mark).map(move |piece| {
        trimmed(
            text,
            narrowed(text, span, |whole| {
                let start = piece.as_ptr().addr() - whole.as_ptr().addr();
                &whole[start..start + piece.len()]
            }),
        )
    })
}

/// The roles of a role cell, without markup, remarks, or the folder and extension of a profile.
fn names(text: &str, cell: Span) -> Vec<Span> {
    // A role that is struck out is no longer listed.
    if text[cell.range()].starts_with("~~") {
        return Vec::new();
    }
    let in_code: Vec<_> = pieces(text, cell, |c| c == '`').skip(1).step_by(2).collect();
    let is_list =
        pieces(text, cell, |c| c == '`').step_by(2).all(|between| !text[between.range()].contains(char::is_alphabetic));
    let plain = || narrowed(text, cell, |cell| cell.split([']', '(', '—', '–', '<', ':']).next().unwrap_or(cell));
    let parts = match &in_code[..] {
        [] => pieces(text, plain(), |c| c == ',').collect(),
        [first, ..] if !is_list => vec![*first],
        _ => in_code,
    };
    let bare = |part| {
        narrowed(text, part, |part| {
            let name = part.trim_matches(|c: char| !c.is_alphanumeric());
            if words::has_file_extension(name) { paths::stem(name).trim_end_matches(".agent") } else { name }
        })
    };
    let is_name = |name: &Span| {
        let name = &text[name.range()];
        !name.is_empty() && name.split(' ').count() <= 3 && name.chars().all(|c| is_name_character(c) || c == ' ')
    };
    parts.into_iter().map(bare).filter(is_name).collect()
}

type Names = Vec<Located<String>>;

/// The words that surely name whoever gets the work, and the rest. In a phrase, only a word in code, a word with a
/// hyphen or one for a kind is sure.
fn handoffs(source: &Arc<Source>, cell: Span) -> (Option<Located<Names>>, Names) {
    let text = &source.text;
    let folded = words::fold(&text[cell.range()]);
    let all = words::split(&folded);
    if all.is_empty() || WORDS.handoffs.nobody.has(&all.join("_")) {
        return (None, Vec::new());
    }
    let (mut sure, mut others) = (Vec::new(), Vec::new());
    for part in pieces(text, cell, |c| matches!(c, '/' | ',' | ';' | '+' | '&' | '→' | '>' | '|')) {
        let words = pieces(text, part, |c| !is_name_character(c))
            .map(|word| narrowed(text, word, |word| word.trim_matches(['-', '_', '.', '\\'])));
        let words: Vec<_> = words
            .filter(|word| word.start < word.end && !text[..word.start].ends_with(['<', '('].as_slice()))
            .collect();
        let is_joiner = |word: &Span| WORDS.handoffs.joiners.has(&words::fold(&text[word.range()]));
        for phrase in words.split(is_joiner) {
            for &word in phrase {
                let written = &text[word.range()];
                let is_code = text[..word.start].ends_with('`') && text[word.end..].starts_with('`');
                let is_sure = is_code || usual_name(written).is_some() || (phrase.len() == 1 && written.is_ascii());
                if is_sure { &mut sure } else { &mut others }.push(located(source, word));
            }
            if let [first, .., last] = phrase {
                others.push(located(source, first.join(*last)));
            }
        }
    }
    (Some(source.place(cell).holding(sure)), others)
}
