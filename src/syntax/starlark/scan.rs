//! A first pass over strings, comments, brackets and indentation.
//!
//! The grammar descends from Python's and forgives much that Codex refuses. This pass finds those mistakes,
//! words them well, and leaves the grammar a copy of the text with nothing in it but structure.

use super::strings;
use crate::limits;
use crate::source::Span;
use crate::syntax::SyntaxError;

const PIECE_BYTES: usize = 8 * 1024;

pub struct Outline {
    /// The text with comments, the insides of strings and line breaks within a statement blanked out.
    pub code: Vec<u8>,
    /// Runs of whole top-level statements.
    pub pieces: Vec<Span>,
}

pub fn outline(text: &str) -> Result<Outline, SyntaxError> {
    let mut scan = Scan { text, code: text.as_bytes().to_vec(), brackets: Vec::new(), indents: Vec::new(), last: None };
    let mut cuts = vec![0];
    let mut line_start = Some(0);
    let mut at = 0;
    while let Some(&byte) = text.as_bytes().get(at) {
        let rest = &text.as_bytes()[at..];
        at = match rest {
            [b'\n', ..] if scan.brackets.is_empty() => {
                line_start = Some(at + 1);
                at + 1
            }
            [b' ' | b'\t' | b'\r' | b'\n', ..] => scan.blank(at, 1),
            [b'\\', b'\n', ..] => scan.blank(at, 2),
            [b'\\', b'\r', b'\n', ..] => scan.blank(at, 3),
            [b'#', ..] => scan.blank(at, memchr::memchr(b'\n', rest).unwrap_or(rest.len())),
            _ => {
                if let Some(start) = line_start.take() {
                    scan.indent(start, at)?;
                    let is_clause = rest.starts_with(b"else") || rest.starts_with(b"elif");
                    if start == at && !is_clause && cuts.last().is_some_and(|cut| at - cut > PIECE_BYTES) {
                        cuts.push(at);
                    }
                }
                scan.token(at, byte)?
            }
        };
    }
    if let Some(&open) = scan.brackets.last() {
        return Err(SyntaxError::new(format!("this `{}` is never closed", &text[open..=open]), open..open + 1));
    }
    scan.indent(text.len(), text.len())?;
    cuts.push(text.len());
    Ok(Outline { code: scan.code, pieces: cuts.windows(2).map(|pair| Span::new(pair[0], pair[1])).collect() })
}

struct Scan<'a> {
    text: &'a str,
    code: Vec<u8>,
    /// Where the open brackets are.
    brackets: Vec<usize>,
    indents: Vec<usize>,
    /// Where the last byte of code is.
    last: Option<usize>,
}

impl Scan<'_> {
    fn blank(&mut self, at: usize, length: usize) -> usize {
        self.code[at..at + length].fill(b' ');
        at + length
    }

    fn follows(&self, bytes: &[u8]) -> bool {
        self.last.is_some_and(|last| bytes.contains(&self.code[last]))
    }

    /// Checks the break between two statements; `start..end` is the margin of the second.
    fn indent(&mut self, start: usize, end: usize) -> Result<(), SyntaxError> {
        if let Some(sign) = self.last.filter(|_| self.follows(b"+-*/%=<>&|^~")) {
            return Err(SyntaxError::new("the line ends before the value that must follow this", sign..sign + 1));
        }
        let margin = &self.text[start..end];
        if margin.contains('\t') {
            return Err(SyntaxError::new("Starlark indents with spaces, not tabs", start..end));
        }
        let width = margin.bytes().take_while(|byte| *byte != b'\\').filter(|byte| *byte == b' ').count();
        let deeper = width > self.indents.last().copied().unwrap_or(0);
        match (self.last.filter(|_| self.follows(b":")), deeper) {
            (Some(_), true) if self.indents.len() >= limits::NESTING => Err(SyntaxError::too_deep(start..end)),
            (Some(_), true) => {
                self.indents.push(width);
                Ok(())
            }
            (Some(colon), false) => Err(SyntaxError::new("an indented block must follow this `:`", colon..colon + 1)),
            (None, true) => Err(SyntaxError::new("this line is indented, but no block starts here", start..end)),
            (None, false) => {
                self.indents.retain(|indent| *indent <= width);
                if self.indents.last().copied().unwrap_or(0) == width {
                    return Ok(());
                }
                Err(SyntaxError::new("this indentation matches no enclosing block", start..end))
            }
        }
    }

    /// Reads the string, word or sign at `at`, and returns its end.
    fn token(&mut self, at: usize, byte: u8) -> Result<usize, SyntaxError> {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let mut end = at + 1;
        match byte {
            b'"' | b'\'' => {
                end = strings::read(self.text, at)?.end;
                self.needs_separator(at..end)?;
                self.code[at..end].fill(b'_');
                (self.code[at], self.code[end - 1]) = (b'"', b'"');
            }
            b'(' | b'[' | b'{' if self.brackets.len() >= limits::NESTING => return Err(SyntaxError::too_deep(at..end)),
            b'(' | b'[' | b'{' => self.brackets.push(at),
            b')' | b']' | b'}' => self.close(at, byte)?,
            _ if is_word(&byte) => {
                end = at + self.code[at..].iter().take_while(|byte| is_word(byte)).count();
                let word = &self.text[at..end];
                if word == "load" {
                    return Err(SyntaxError::new("`load` is not allowed: a rules file stands alone", at..end));
                }
                if matches!(word, "import" | "from" | "class" | "while" | "with" | "try" | "del" | "raise" | "is") {
                    return Err(SyntaxError::new(format!("Starlark has no `{word}`"), at..end));
                }
                if !matches!(word, "if" | "else" | "for" | "in" | "not" | "and" | "or") {
                    self.needs_separator(at..end)?;
                }
            }
            _ if b"+-*/%=<>!&|^~.,:;".contains(&byte) => {}
            _ => {
                let found = self.text[at..].chars().next().unwrap_or_default();
                let hint = if "“”„‘’«»`".contains(found) { "; strings take straight quotes" } else { "" };
                let message = format!("unexpected character `{}`{hint}", found.escape_debug());
                return Err(SyntaxError::new(message, at..at + found.len_utf8()));
            }
        }
        self.last = Some(end - 1);
        Ok(end)
    }

    /// Inside brackets, refuses a value that comes straight after another.
    fn needs_separator(&self, value: std::ops::Range<usize>) -> Result<(), SyntaxError> {
        if !self.brackets.is_empty() && self.follows(b"\"])}") {
            return Err(SyntaxError::new("a `,` or a closing bracket is missing before this", value));
        }
        Ok(())
    }

    fn close(&mut self, at: usize, byte: u8) -> Result<(), SyntaxError> {
        let message = match (self.brackets.pop().map(|open| self.code[open]), byte) {
            (Some(b'('), b')') | (Some(b'['), b']') | (Some(b'{'), b'}') => return Ok(()),
            (Some(open), _) => format!("found `{}` while a `{}` is still open", char::from(byte), char::from(open)),
            (None, _) => format!("this `{}` closes nothing", char::from(byte)),
        };
        Err(SyntaxError::new(message, at..at + 1))
    }
}
