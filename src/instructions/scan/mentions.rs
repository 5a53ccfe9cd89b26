//! Paths and `@path` imports.

use memchr::{memchr2_iter, memmem};

use super::layout::Layout;
use crate::instructions::words;
use crate::model::reference::{Form, Reference};
use crate::source::Span;

const LONGEST_PATH: usize = 300;

pub fn find(text: &str, layout: &Layout, found: &mut Vec<Reference>) {
    let (bytes, mut done) = (text.as_bytes(), 0);
    for at in memchr2_iter(b'/', b'@', bytes) {
        if at >= done && !layout.is_inert(at) {
            let word = word_around(bytes, at);
            done = word.end;
            found.extend(mention(text, word, layout.code_at(at)));
        }
    }
    // A bare name is taken for a path only if it is a document's.
    static DOCUMENT: std::sync::LazyLock<memmem::Finder<'_>> = std::sync::LazyLock::new(|| memmem::Finder::new(".md"));
    done = 0;
    for at in DOCUMENT.find_iter(bytes) {
        if at >= done && !layout.is_inert(at) {
            let word = word_around(bytes, at);
            done = word.end;
            if !bytes[word.range()].iter().any(|byte| b"/@".contains(byte)) {
                found.extend(mention(text, word, layout.code_at(at)));
            }
        }
    }
}

fn word_around(bytes: &[u8], at: usize) -> Span {
    let parts = |byte: &u8| matches!(byte, 0..=b' ' | b'`' | b'"' | b'|');
    let start = bytes[..at].iter().rposition(parts).map_or(0, |before| before + 1);
    Span::new(start, bytes[at..].iter().position(parts).map_or(bytes.len(), |after| at + after))
}

fn mention(text: &str, word: Span, code: Option<Span>) -> Option<Reference> {
    let written = &text[word.range()];
    let is_whole_code = code == Some(word);
    if written.len() > LONGEST_PATH || !(is_whole_code || written.contains(['.', '@']) || written.ends_with('/')) {
        return None;
    }
    let span = if is_whole_code { Span::new(0, written.len()) } else { without_punctuation(written) };
    let bare = &written[span.range()];
    // A line, a symbol or an anchor may follow the path.
    let path = bare.split([':', '#']).next().unwrap_or_default();
    let name = path.strip_prefix('@').unwrap_or(path);
    let is_import = name.len() < path.len();
    let is_path_character = |c: char| c.is_alphanumeric() || matches!(c, '/' | '.' | '-' | '_' | '+' | '~');
    if name.is_empty() || bare[path.len()..].starts_with(":/") || !name.chars().all(is_path_character) {
        return None;
    }
    let start = word.start + span.start;
    if is_import {
        return code.is_none().then(|| Reference::new(Form::Import, Span::new(start, start + path.len()), false));
    }
    let is_path = words::has_file_extension(path) || (path.contains('/') && (is_whole_code || path.ends_with('/')));
    (is_path && !path.starts_with(['/', '~']))
        .then(|| Reference::new(Form::Path, Span::new(start, start + path.len()), code.is_some()))
}

/// The part of a word inside its brackets, quotes and emphasis, and before the marks that end a clause.
fn without_punctuation(word: &str) -> Span {
    let mut rest = word.trim_start_matches(['(', '\'', '«', '“', '‘', '（']);
    let emphasis = ["**", "*", "__", "_"]
        .into_iter()
        .find(|mark| rest.strip_prefix(mark).is_some_and(|inner| inner.trim_end_matches(CLOSERS).ends_with(mark)));
    rest = &rest[emphasis.map_or(0, str::len)..];
    let start = word.len() - rest.len();
    rest = rest.trim_end_matches(CLOSERS);
    rest = emphasis.and_then(|mark| rest.strip_suffix(mark)).unwrap_or(rest).trim_end_matches(CLOSERS);
    // What ends in `/...` stands for many paths.
    let is_elided = rest.ends_with('/') && word[start + rest.len()..].starts_with("..");
    Span::new(start, if is_elided { start } else { start + rest.len() })
}

const CLOSERS: [char; 14] = [')', '\'', '»', '”', '’', '.', ',', ';', ':', '!', '?', '。', '，', '）'];
