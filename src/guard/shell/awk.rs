//! Whether an awk program only prints.

use super::sed::after_brackets;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// `print` with `>` or `>>`.
    Writes,
    /// It runs a command, or can't be made out.
    Unknown,
}

/// What a `/` would be here.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Slash {
    Pattern,
    Division,
    /// Versions of awk differ, or it takes a parser to tell.
    Either,
}

/// `None` if it only reads.
pub fn effect(program: &str) -> Option<Effect> {
    let mut rest = program.as_bytes();
    let mut slash = Slash::Pattern;
    // How many parentheses are open within a `print`.
    let mut in_print: Option<usize> = None;
    while let [byte, after @ ..] = rest {
        let before = std::mem::replace(&mut rest, after);
        slash = match (byte, slash) {
            (b' ' | b'\t', _) => slash,
            (b'"', _) | (b'/', Slash::Pattern) => match after_quoted(after, *byte) {
                Some(after) => {
                    rest = after;
                    if *byte == b'"' { Slash::Division } else { Slash::Either }
                }
                None => return at_worst(before),
            },
            (b'/', Slash::Either) | (b'\\', _) => return at_worst(before),
            (b'#', _) => {
                rest = &after[after.iter().take_while(|byte| **byte != b'\n').count()..];
                slash
            }
            (b'|', _) if after.starts_with(b"|") => {
                rest = &after[1..];
                Slash::Pattern
            }
            (b'|' | b'@' | b'\r' | 0x80.., _) => return Some(Effect::Unknown),
            (b'>', _) if in_print == Some(0) => {
                let is_stream = after.trim_ascii_start().starts_with(b"\"/dev/");
                return if is_stream { Some(Effect::Unknown) } else { Some(Effect::Writes) };
            }
            (b'(' | b')' | b';' | b'}', _) => {
                in_print = match byte {
                    b'(' => in_print.map(|open| open + 1),
                    b')' => in_print.map(|open| open.saturating_sub(1)),
                    _ => None,
                };
                if *byte == b')' { Slash::Either } else { Slash::Pattern }
            }
            (b'+' | b'-', _) if after.first() == Some(byte) => {
                rest = &after[1..];
                Slash::Either
            }
            (b'0'..=b'9' | b'.' | b']', _) => Slash::Division,
            (b'$', _) => Slash::Either,
            (b'a'..=b'z' | b'A'..=b'Z' | b'_', _) => {
                let length = before.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
                let word;
                (word, rest) = before.split_at(length);
                match word {
                    _ if word.ends_with(b"system") => return Some(Effect::Unknown),
                    _ if word.ends_with(b"print") || word.ends_with(b"printf") => {
                        in_print = Some(0);
                        Slash::Either
                    }
                    b"length" | b"getline" | b"return" | b"case" | b"else" | b"do" | b"in" | b"exit" => Slash::Either,
                    _ => Slash::Division,
                }
            }
            _ => Slash::Pattern,
        };
    }
    None
}

/// Past the point where strings can't be told from code, anything that could write counts.
fn at_worst(rest: &[u8]) -> Option<Effect> {
    let code = String::from_utf8_lossy(rest).replace("\\\n", "");
    (code.contains(['>', '|', '@']) || code.contains("system")).then_some(Effect::Unknown)
}

/// What follows a string or a pattern; `None` if it has no end that all versions agree on.
fn after_quoted(mut rest: &[u8], end: u8) -> Option<&[u8]> {
    loop {
        rest = match rest {
            [byte, after @ ..] if *byte == end => return Some(after),
            [b'[', inside @ ..] if end == b'/' => {
                let after = after_brackets(inside)?;
                let class = &inside[..inside.len() - after.len()];
                (!class.contains(&b'/') && !class.ends_with(b"\\]")).then_some(after)?
            }
            [] | [b'\n', ..] => return None,
            [b'\\', _, after @ ..] | [_, after @ ..] => after,
        };
    }
}
