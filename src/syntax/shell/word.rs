//! Quote removal.

use super::{Hole, Word, WordKind};
use crate::source::Span;

/// Unquotes the word at `span`. `holes` are the expansions that the grammar found in it, in order. The flag is
/// false if the word holds syntax that the grammar missed.
pub fn unquote(text: &str, code: &[u8], span: Span, holes: &[(Span, WordKind)]) -> (Word, bool) {
    // The grammar sees the bytes of a character as fillers, and in recovering from an error it may part them.
    let is_whole = text.get(span.range()).is_some();
    let span = Span::new(text.floor_char_boundary(span.start), text.ceil_char_boundary(span.end));
    let (source, code) = (text.as_bytes(), &code[..span.end]);
    let mut holes = holes.iter().peekable();
    let (mut bytes, mut placed) = (Vec::new(), Vec::new());
    let mut kind = WordKind::Literal;
    let mut sound = is_whole;
    // The open quote; `$` stands for that of `$'...'`.
    let mut quote = None;
    let (mut in_brackets, mut in_braces, mut has_choices) = (false, false, false);
    let mut at = span.start;
    while let Some(&byte) = code.get(at) {
        if let Some((hole, hole_kind)) = holes.next_if(|(hole, _)| hole.start <= at) {
            sound &= hole.start == at && matches!(quote, None | Some(b'"'));
            let start = bytes.len();
            bytes.extend(source.get(at..hole.end).unwrap_or_default());
            placed.push(Hole { span: *hole, within: Span::new(start, bytes.len()), is_quoted: quote.is_some() });
            kind = kind.max(*hole_kind);
            at = at.max(hole.end);
            continue;
        }
        let next = code.get(at + 1).copied();
        at += 1;
        match (quote, byte, next) {
            (Some(b'\'' | b'$'), b'\'', _) | (Some(b'"'), b'"', _) => quote = None,
            (None, b'\'' | b'"', _) => quote = Some(byte),
            (None, b'$', Some(b'\'')) => (quote, at) = (Some(b'$'), at + 1),
            (None, b'$', Some(b'"')) => sound = false,
            (None | Some(b'"'), b'\\', Some(b'\n')) => at += 1,
            (None, b'\\', Some(_)) | (Some(b'"'), b'\\', Some(b'$' | b'`' | b'"' | b'\\')) => {
                bytes.push(source[at]);
                at += 1;
            }
            (Some(b'$'), b'\\', Some(letter)) => {
                match b"ntr\\'\"".iter().position(|known| *known == letter) {
                    Some(index) => bytes.push(b"\n\t\r\\'\""[index]),
                    None => {
                        bytes.extend(&source[at - 1..=at]);
                        kind = kind.max(WordKind::Expansion);
                    }
                }
                at += 1;
            }
            _ => {
                bytes.push(source[at - 1]);
                let expands = |next: u8| next.is_ascii_alphanumeric() || b"_({[@*#?-$!\\".contains(&next);
                match (quote, byte) {
                    (None | Some(b'"'), b'`') => sound = false,
                    (None | Some(b'"'), b'$') => sound &= !next.is_some_and(expands),
                    (Some(_), _) => {}
                    (_, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')' | b'\\') => sound = false,
                    (_, b'*' | b'?') => kind = kind.max(WordKind::Glob),
                    (_, b'[') => in_brackets = true,
                    (_, b']') if in_brackets => kind = kind.max(WordKind::Glob),
                    (_, b'{') => in_braces = true,
                    (_, b',') => has_choices |= in_braces,
                    (_, b'.') => has_choices |= in_braces && next == Some(b'.'),
                    (_, b'}') if has_choices => kind = kind.max(WordKind::Expansion),
                    (_, b'~') if at - 1 == span.start || b"=:".contains(&code[at - 2]) => {
                        kind = kind.max(WordKind::Expansion);
                    }
                    _ => {}
                }
            }
        }
    }
    (Word { text: String::from_utf8_lossy(&bytes).into_owned(), span, kind, holes: placed }, sound && quote.is_none())
}

/// Whether a `$...` expansion only yields a value. Others can assign, or evaluate a variable's text as code.
pub fn is_plain_expansion(source: &[u8]) -> bool {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let is_inert = |rest: &[u8]| rest.iter().all(|byte| is_name(byte) || b" */.,:%#?+-".contains(byte));
    match source.trim_ascii_start() {
        [b'$', b'(', b'(', sum @ .., b')', b')'] => sum.iter().all(|byte| b"0123456789 +-*/%".contains(byte)),
        [b'$', b'{', inside @ .., b'}'] => {
            let inside = inside.strip_prefix(b"#").unwrap_or(inside);
            match inside.split_at(inside.iter().take_while(|byte| is_name(byte)).count()) {
                ([], special) => matches!(special, [] | [b'@' | b'*' | b'?']),
                (_, []) => true,
                (_, [b':', b'-' | b'+', rest @ ..] | [b'-' | b'+' | b'%' | b'#' | b'/', rest @ ..]) => is_inert(rest),
                _ => false,
            }
        }
        [b'$', special] => special.is_ascii_alphanumeric() || b"_@*#?-$!".contains(special),
        [b'$', name @ ..] => name.iter().all(is_name),
        _ => false,
    }
}
