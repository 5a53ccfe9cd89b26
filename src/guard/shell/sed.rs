//! Whether a sed script only prints.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// It has `w`, `W` or `e`, as a command or as a flag of `s`.
    Writes,
    Unknown,
}

pub fn effect(script: &str) -> Effect {
    let scan = |has_brackets| Scan { rest: script.as_bytes(), has_brackets }.commands().unwrap_or(Effect::Unknown);
    // Versions differ on whether a delimiter within `[...]` ends the pattern.
    if scan(false) == Effect::Writes { Effect::Writes } else { scan(true) }
}

struct Scan<'a> {
    rest: &'a [u8],
    has_brackets: bool,
}

impl Scan<'_> {
    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn skip(&mut self, is_skipped: impl Fn(u8) -> bool) {
        self.rest = &self.rest[self.rest.iter().take_while(|byte| is_skipped(**byte)).count()..];
    }

    fn commands(mut self) -> Option<Effect> {
        while let Some(byte) = self.next() {
            match byte {
                b'w' | b'W' | b'e' => return Some(Effect::Writes),
                b'/' => self.delimited(b'/', true)?,
                b'\\' => self.delimiter().and_then(|end| self.delimited(end, true))?,
                b's' | b'y' => {
                    let end = self.delimiter()?;
                    self.delimited(end, byte == b's')?;
                    self.delimited(end, false)?;
                    self.skip(|flag| b"gpiImM0123456789 \t".contains(&flag));
                    match self.rest.first() {
                        None | Some(b';' | b'\n' | b'}' | b'#' | b'w' | b'e') => {}
                        Some(_) => return None,
                    }
                }
                b':' | b'b' | b't' | b'T' => {
                    self.skip(|byte| byte == b' ');
                    self.skip(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
                    self.rest.first().is_none_or(|next| b";\n} ".contains(next)).then_some(())?;
                }
                b'#' | b'r' | b'R' | b'a' | b'i' | b'c' => {
                    let line = self.rest.split(|byte| *byte == b'\n').next()?;
                    self.rest = &self.rest[line.len()..];
                    (!line.ends_with(b"\\")).then_some(())?;
                }
                _ if b"0123456789$,~+!IM \t\n;{}pPdDnNgGhHxqQlzF=".contains(&byte) => {}
                _ => return None,
            }
        }
        Some(Effect::Reads)
    }

    fn delimiter(&mut self) -> Option<u8> {
        self.next().filter(|byte| byte.is_ascii_punctuation() && !b"\\[]".contains(byte))
    }

    fn delimited(&mut self, end: u8, is_pattern: bool) -> Option<()> {
        loop {
            match self.next()? {
                byte if byte == end => return Some(()),
                b'\n' => return None,
                b'\\' => _ = self.next()?,
                b'[' if is_pattern && self.has_brackets => self.rest = after_brackets(self.rest)?,
                _ => {}
            }
        }
    }
}

/// What follows a bracket expression, given what follows its `[`.
pub fn after_brackets(text: &[u8]) -> Option<&[u8]> {
    let text = text.strip_prefix(b"^").unwrap_or(text);
    let mut rest = text.strip_prefix(b"]").unwrap_or(text);
    loop {
        rest = match rest {
            [b']', after @ ..] => return Some(after),
            [b'[', kind @ (b':' | b'.' | b'='), inside @ ..] => {
                &inside[inside.windows(2).position(|pair| pair == [*kind, b']'])? + 2..]
            }
            [] | [b'\n', ..] => return None,
            [_, after @ ..] => after,
        };
    }
}
