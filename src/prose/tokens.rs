//! A block of text as sentences, and a sentence as tokens.

use std::borrow::Cow;

use super::lexicon::term_at;
use super::scan::looks_like_command;
use super::spelling::starts_word;
use super::word::{Class, Word, class, form, sense};
use crate::commands::is_program;
use crate::source::Span;

/// How far a quotation or code span may run. A mark with no partner within this many bytes is plain text.
const LONGEST_QUOTE: usize = 600;
const MOST_APOSTROPHES: usize = 4;

/// The bytes that can end a sentence or open a quotation.
const ENDS_OR_ENCLOSES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = matches!(byte as u8, b'.' | b'!' | b'?' | b'`' | b'"' | b'\'' | b'~' | 0xC2 | 0xE2);
        byte += 1;
    }
    table
};

#[derive(Debug, Clone, Copy, Default)]
pub struct Token {
    pub word: Word,
    pub span: Span,
}

impl std::ops::Deref for Token {
    type Target = Word;

    fn deref(&self) -> &Word {
        &self.word
    }
}

/// `text` with no no-break space and no line that ends in a lone CR. Every offset stays as it was.
pub fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    let is_odd = |at: usize| text[at..].starts_with(['\r', '\u{a0}']) && !text[at..].starts_with("\r\n");
    if !memchr::memchr2_iter(b'\r', 0xC2, text.as_bytes()).any(is_odd) {
        return text.into();
    }
    text.replace('\u{a0}', "  ").replace("\r\n", " \n").replace('\r', "\n").into()
}

/// Whether there is a token at `index`, and of one of these classes.
pub fn is_at(tokens: &[Token], index: usize, class: Class) -> bool {
    tokens.get(index).is_some_and(|token| token.is(class))
}

/// Every class that one of the tokens has.
pub fn classes(tokens: &[Token]) -> Class {
    tokens.iter().fold(0, |all, token| all | token.class)
}

/// The end of the quotation or code span that opens at `at`, if one does.
fn enclosed_end(text: &str, at: usize, limit: usize) -> Option<usize> {
    let bytes = &text.as_bytes()[..limit.min(at + LONGEST_QUOTE)];
    let follows_word = at > 0 && (bytes[at - 1].is_ascii_alphanumeric() || !bytes[at - 1].is_ascii());
    let (opener, closer): (usize, &[u8]) = match bytes[at..] {
        [b'`', b'`', ..] => (2, b"``"),
        [b'`', ..] => (1, b"`"),
        [b'~', b'~', ..] => (2, b"~~"),
        [b'"', ..] if !follows_word => (1, b"\""),
        [b'\'', ..] if !follows_word && starts_word(bytes, at + 1) => (1, b"'"),
        [0xC2, 0xAB, ..] => (2, "»".as_bytes()),
        [0xE2, 0x80, 0x9C, ..] => (3, "”".as_bytes()),
        [0xE2, 0x80, 0x9E, ..] => (3, "“".as_bytes()),
        _ => return None,
    };
    let inside = at + opener;
    memchr::memchr_iter(closer[closer.len() - 1], &bytes[inside..])
        .take(if closer == b"'" { MOST_APOSTROPHES } else { LONGEST_QUOTE })
        .map(|found| inside + found + 1)
        .find(|&end| bytes[inside..end].ends_with(closer) && !(closer == b"'" && starts_word(bytes, end)))
}

/// The sentences of a block. A full stop inside a quotation or code span ends none.
pub fn sentences(text: &str, block: Span) -> impl Iterator<Item = Span> {
    let bytes = &text.as_bytes()[..block.end];
    let mut at = block.start;
    std::iter::from_fn(move || {
        let start = at;
        while let Some(skipped) = bytes[at..].iter().position(|&byte| ENDS_OR_ENCLOSES[usize::from(byte)]) {
            let mark = at + skipped;
            at = enclosed_end(text, mark, block.end).unwrap_or(mark + 1);
            if ends_sentence(text, mark, at, block.end) {
                return Some(Span::new(start, at));
            }
        }
        at = block.end;
        (start < at).then_some(Span::new(start, at))
    })
}

/// Whether the mark or quotation at `mark..end` is the last thing in its sentence.
fn ends_sentence(text: &str, mark: usize, end: usize, limit: usize) -> bool {
    let Some(after) = text.get(end..limit) else { return false };
    let after = after.trim_start_matches(['*', '_']);
    if !after.starts_with([' ', '\n', '\r', '\t']) {
        return false;
    }
    let is_capital = || after.trim_start().trim_start_matches('*').starts_with(char::is_uppercase);
    match text.as_bytes()[..end] {
        [.., b'.' | b'!' | b'?', b'"'] if end > mark + 1 => is_capital(),
        // "e.g." and «т.д.»
        [.., b'.', b'a'..=b'z', b'.'] | [.., b'.', 0xD0 | 0xD1, _, b'.'] => false,
        [.., b'e', b't', b'c', b'.'] | [.., b'v', b's', b'.'] | [.., b'.', b'.'] => is_capital(),
        [.., b'.' | b'!' | b'?'] => true,
        _ => false,
    }
}

/// Replaces `tokens` with those of `span`.
pub fn tokenize(whole: &str, span: Span, tokens: &mut Vec<Token>) {
    tokens.clear();
    let text = &whole[..span.end];
    let bytes = text.as_bytes();
    let mut at = span.start;
    while let Some(&byte) = bytes.get(at) {
        if byte == b' ' || byte == b'*' {
            at += 1;
            continue;
        }
        let starts_path = byte == b'.' && tokens.last().is_none_or(|last| last.span.end != at);
        let (word, end) = if let [b'1'..=b'9', b'.', b'A'..=b'Z' | 0xD0, ..] = bytes[at..] {
            // "4.Test 5.Commit": a list of steps on one line.
            (Word::of_class(class::BREAK | class::STEPS), at + 2)
        } else if starts_word(bytes, at) || (starts_path && starts_word(bytes, at + 1)) {
            word_or_name(text, at)
        } else if starts_path && bytes[at..].starts_with(b"./") {
            (Word::of_class(class::NAME | class::COMMAND), name_end(text, at))
        } else if let Some(end) = enclosed_end(text, at, span.end) {
            (enclosed(&text[at..end], tokens.last()), end)
        } else {
            let (class, end) = punctuation(text, at);
            if class == 0 {
                at = end;
                continue;
            }
            (Word::of_class(class), end)
        };
        tokens.push(Token { word, span: Span::new(at, end) });
        let follows_run = is_at(tokens, tokens.len().wrapping_sub(2), class::RUN);
        at = if word.verb != 0 || follows_run { bare_command(text, tokens).unwrap_or(end) } else { end };
        at += usize::from(bytes.get(at) == Some(&b' '));
    }
}

/// Joins a command that has no backticks into one token, at "run make" or at "git push", and returns its end.
fn bare_command(text: &str, tokens: &mut Vec<Token>) -> Option<usize> {
    let [.., before, last] = tokens[..] else { return None };
    let is_subcommand = last.verb & !(sense::FIX | sense::EDIT) != 0
        && last.has_form(form::BASE)
        && before.class & !(class::FREE_ORDER | class::OF_NOUNS) == 0
        && text[before.span.end..last.span.start].bytes().all(|byte| byte == b' ');
    let program = if is_subcommand { before } else { last };
    if !is_subcommand && (!before.is(class::RUN) || last.is(class::GRAMMAR | class::DETERMINER | class::NAME)) {
        return None;
    }
    let name = &text[program.span.range()];
    if !is_program(name) {
        // "Git commit and push" starts a sentence with its verb.
        if is_subcommand && tokens.len() == 2 && is_program(&name.to_ascii_lowercase()) {
            tokens.remove(0);
        }
        return None;
    }
    let end = arguments_end(text, program.span.end)?;
    tokens.truncate(tokens.len() - if is_subcommand { 2 } else { 1 });
    tokens.push(Token { word: Word::of_class(class::NAME | class::COMMAND), span: Span::new(program.span.start, end) });
    Some(end)
}

fn word_or_name(text: &str, at: usize) -> (Word, usize) {
    let (word, end) = term_at(text, at);
    let bytes = text.as_bytes();
    // "commit/push" is two verbs, and "docs/deploy" is a path.
    if bytes.get(end) == Some(&b'/') && word.form == 0 && word.noun == 0 && !word.is(class::AND | class::SOMEONE) {
        let end = name_end(text, end);
        let written = &text[at..end];
        // "Old/unused" is two words, and no file.
        let is_pair = written
            .split_once('/')
            .is_some_and(|(_, second)| !second.is_empty() && !written.contains('.') && !second.contains('/'));
        if !is_pair {
            return (name(written), end);
        }
        let second = term_at(text, text[..end].rfind('/').map_or(at, |slash| slash + 1)).0;
        let (object, not_object) = (second.object & !sense::RARE_OBJECTS, word.not_object | second.not_object);
        return (
            Word { object, not_object, place: word.place | second.place & !sense::RARE_OBJECTS, ..Word::default() },
            end,
        );
    }
    if bytes[at] == b'.' && word.is_known() {
        return (Word { class: word.class | class::NAME, ..*word }, end);
    }
    if !word.is_known()
        && let Some(mark) = bytes[at..end].iter().rposition(|byte| matches!(byte, b'.' | b'-'))
    {
        if bytes[at..end].contains(&b'.') {
            return (name(&text[at..end]), end);
        }
        // "api-developer" is someone, as "developer" is.
        if term_at(&text[..end], at + mark + 1).0.is(class::PERSON | class::AGENT) {
            return (Word::of_class(class::AGENT), end);
        }
    }
    (*word, end)
}

/// What a path or a scrap of code can be the object of, going by its parts: `~/.aws/credentials`, `tmp/out`.
pub fn name(written: &str) -> Word {
    const MOST_PARTS: usize = 4;
    let has = |wanted| written.bytes().any(|byte| byte == wanted);
    let is_path = has(b'/') && !has(b' ');
    let mut word = Word { object: if is_path { sense::DELETE } else { 0 }, ..Word::of_class(class::NAME) };
    for part in written.rsplit(['/', ' ', '=', '"']).take(MOST_PARTS) {
        let (known, end) = term_at(part, 0);
        if end == part.len() {
            word.object |= known.object & if is_path { sense::SECRETS } else { sense::ACCEPT };
        }
        let plain = part.strip_prefix(['.', '$']).map_or(known, |undotted| term_at(undotted, 0).0);
        word.not_object |= (known.not_object | plain.not_object) & sense::DELETE;
    }
    // A ticket in a document or a folder is a local file.
    word.not_place = if written.ends_with(".md") || written.ends_with('/') { sense::FILE } else { 0 };
    Word { place: word.object & !sense::DELETE, ..word }
}

fn name_end(text: &str, at: usize) -> usize {
    let length = text[at..].bytes().position(|byte| b" \t\r\n,;:()`\"".contains(&byte)).unwrap_or(text.len() - at);
    at + text[at..at + length].trim_end_matches('.').len()
}

/// Where a command that is written without backticks gives way to prose again.
/// "The git commit message" is none.
fn arguments_end(text: &str, program_end: usize) -> Option<usize> {
    const MOST_ARGUMENTS: usize = 6;
    let (mut end, mut senses) = (program_end, 0);
    for _ in 0..MOST_ARGUMENTS {
        let start = text.len() - text[end..].trim_start_matches(' ').len();
        if start == end || !text[start..].starts_with(|c: char| c == '-' || c.is_ascii_lowercase()) {
            break;
        }
        let word = term_at(text, start).0;
        if word.not_object & senses != 0 {
            return None;
        } else if word.is(class::GRAMMAR | class::COPULA | class::MODAL | class::DETERMINER) {
            break;
        }
        (end, senses) = (name_end(text, start), word.verb);
    }
    (end > program_end).then_some(end)
}

/// A quotation, a code span or struck-out text is one token. It can be an object, and never a verb.
fn enclosed(written: &str, previous: Option<&Token>) -> Word {
    let inner = written.trim_matches(['`', '"', '\'', '«', '»', '“', '”', '„']);
    let (known, end) = term_at(inner, 0);
    let known = if end == inner.len() { *known } else { name(inner) };
    let mut class = known.class & (class::SOMEONE | class::READ_ONLY);
    if written.starts_with('`') {
        let is_run = previous.is_some_and(|verb| verb.is(class::RUN)) && !inner.is_empty();
        class |= class::NAME | if is_run || looks_like_command(inner) { class::COMMAND } else { 0 };
    } else {
        class |= class::QUOTED;
    }
    Word { class, form: 0, verb: 0, weak_verb: 0, ..known }
}

fn punctuation(text: &str, at: usize) -> (Class, usize) {
    let rest = &text[at..];
    let Some(mark) = rest.chars().next() else { return (0, text.len()) };
    if rest.starts_with("->") || rest.starts_with("=>") {
        return (class::BREAK, at + 2);
    }
    let class = match mark {
        ',' => class::COMMA,
        ':' => class::COLON,
        ';' | '—' | '–' | '→' | '⇒' | '|' => class::BREAK,
        '-' if rest[1..].starts_with([' ', '\n', '\r']) => class::BREAK,
        '(' | '[' | '{' => class::OPEN,
        ')' | ']' | '}' => class::CLOSE,
        '?' => class::QUESTION,
        '/' | '+' | '&' => class::AND,
        '❌' | '✗' | '✘' | '✖' | '🚫' | '⛔' | '🛑' => class::BAN,
        _ if mark.is_alphabetic() && mark > '\u{2E7F}' => class::UNREAD,
        _ => 0,
    };
    (class, at + mark.len_utf8())
}
