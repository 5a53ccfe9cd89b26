//! The names in a role cell and in a hand-off cell.

use std::sync::Arc;

use super::vocabulary::{WORDS, is_unstated, usual_name};
use crate::instructions::words;
use crate::paths;
use crate::source::{Located, Source, Span};

type Names = Vec<Located<String>>;

/// Words in a name that isn't written in a code span.
const LONGEST_PLAIN_NAME: usize = 4;

/// `part` is a slice of the source's text.
pub fn located(source: &Arc<Source>, part: &str) -> Located<String> {
    let start = part.as_ptr().addr().saturating_sub(source.text.as_ptr().addr());
    source.place(start..start + part.len()).holding(part.replace('\\', ""))
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | '\\')
}

fn without_marks(text: &str) -> &str {
    text.trim_matches(|c: char| !c.is_alphanumeric())
}

/// The stretches of a cell, each with whether it is in a code span.
fn stretches(cell: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut is_code = false;
    let parts = cell.split('`').enumerate().filter(|(_, part)| !part.is_empty());
    parts.map(move |(position, part)| {
        is_code = position > 0 && !is_code;
        (part, is_code)
    })
}

/// The roles of a role cell, without markup, remarks, or the folder and extension of a profile.
pub fn names(source: &Arc<Source>, cell: Span) -> Names {
    let cell = &source.text[cell.range()];
    let is_joiner = |part: &str| without_marks(part).is_empty() || WORDS.handoffs.joiners.has(without_marks(part));
    let is_list = stretches(cell).all(|(part, is_code)| is_code || is_joiner(part));
    let in_code = stretches(cell).filter(|(_, is_code)| *is_code).map(|(part, _)| part.trim().trim_start_matches('@'));
    let plain =
        cell.split([']', '(', '—', '–', '<', ':', '`']).next().unwrap_or(cell).split(" - ").next().unwrap_or(cell);
    // In "tester (runs `make`)" the code span is a remark, while in "Quality (`tester`)" it is the name.
    let remark = &cell[plain.len()..];
    let code_is_name =
        without_marks(plain).is_empty() || without_marks(remark.split('`').next().unwrap_or_default()).is_empty();
    let mut names: Vec<_> = in_code.filter(|_| code_is_name).take(if is_list { usize::MAX } else { 1 }).collect();
    if names.is_empty() {
        let is_name = |name: &&str| {
            name.split(' ').count() <= LONGEST_PLAIN_NAME
                && name.chars().all(|c| is_name_character(c) || c == '/' || c.is_whitespace())
        };
        names.extend(plain.split(',').flat_map(|part| part.split(" / ")).map(without_marks).filter(is_name));
    }
    let names = names.into_iter().map(|name| if is_profile_file(name) { file_stem(name) } else { name });
    names.filter(|name| !name.is_empty()).map(|name| located(source, name)).collect()
}

fn is_profile_file(name: &str) -> bool {
    matches!(words::extension(name), Some("toml" | "md"))
}

pub fn file_stem(path: &str) -> &str {
    paths::stem(path).trim_end_matches(".agent")
}

const SEPARATORS: [char; 9] = ['/', ',', ';', '+', '&', '→', '>', '|', '\u{21d2}'];

/// The names that a code span lists, as in `tester/reviewer`.
pub fn listed_in(name: &Located<String>) -> Names {
    let parts = name.place.text().split(SEPARATORS).map(without_marks).filter(|part| !part.is_empty());
    parts.map(|part| located(&name.place.source, part)).collect()
}

/// The words that surely name whoever gets the work, and the rest. Sure are a code span, a word for a kind, and a
/// Latin word that stands alone; nothing in brackets is.
pub fn handoffs(source: &Arc<Source>, span: Span) -> (Option<Located<Names>>, Names) {
    let cell = &source.text[span.range()];
    if is_unstated(cell) {
        return (None, Vec::new());
    }
    let (mut sure, mut others, mut is_remark) = (Vec::new(), Vec::new(), false);
    let is_nobody = WORDS.handoffs.nobody.has(&words::split(&words::fold(cell)).join("_"));
    let has_code = cell.contains('`');
    for (stretch, is_code) in stretches(cell).filter(|_| !is_nobody) {
        if is_code {
            let name = stretch.trim().trim_start_matches('@');
            let is_status = name.len() > "SRE".len() && !name.contains(char::is_lowercase);
            if is_remark || is_status { &mut others } else { &mut sure }.push(name);
            continue;
        }
        for part in stretch.split_inclusive(['(', ')']) {
            for phrase in phrases(part) {
                for &word in &phrase {
                    let stands_alone =
                        phrase.len() == 1 && !has_code && word.is_ascii() && word.starts_with(char::is_alphabetic);
                    let is_sure = !is_remark && (stands_alone || usual_name(word).is_some());
                    if is_sure { &mut sure } else { &mut others }.push(word);
                }
                if let [first, .., last] = phrase[..] {
                    let whole = located(source, first).place.span.join(located(source, last).place.span);
                    others.push(&source.text[whole.range()]);
                }
            }
            is_remark = part.ends_with('(') || (is_remark && !part.ends_with(')'));
        }
    }
    let placed = |words: Vec<&str>| words.into_iter().map(|word| located(source, word)).collect();
    (Some(source.place(span).holding(placed(sure))), placed(others))
}

/// The runs of words between separators and words such as "and". HTML tags are no words.
fn phrases(text: &str) -> Vec<Vec<&str>> {
    let mut phrases = Vec::new();
    for part in text.split_inclusive(SEPARATORS).filter(|part| *part != ">") {
        let part = part.split('<').next().unwrap_or(part);
        let words = part.split(|c| !is_name_character(c)).map(without_marks).filter(|word| !word.is_empty());
        let words: Vec<_> = words.collect();
        phrases.extend(words.split(|word| WORDS.handoffs.joiners.has(&words::fold(word))).map(<[_]>::to_vec));
    }
    phrases
}
