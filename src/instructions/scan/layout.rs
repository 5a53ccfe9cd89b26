//! Where a text has code and comments, found without a Markdown parser.

use memchr::{memchr, memchr3_iter};

use crate::source::Span;

#[derive(Debug, Default)]
pub struct Layout {
    /// Fenced blocks and HTML comments, in which nothing is a reference.
    inert: Vec<Span>,
    /// The insides of code spans.
    pub code: Vec<Span>,
}

/// The one of these sorted, disjoint spans that holds `offset`.
pub fn span_at(spans: &[Span], offset: usize) -> Option<Span> {
    spans.get(spans.partition_point(|span| span.end <= offset)).copied().filter(|span| span.contains(offset))
}

impl Layout {
    pub fn of(text: &str) -> Self {
        let (bytes, mut layout, mut resume) = (text.as_bytes(), Self::default(), 0);
        // A run of backticks that waits for its partner: its end and its length.
        let mut open: Option<(usize, usize)> = None;
        for at in memchr3_iter(b'`', b'~', b'<', bytes) {
            if at < resume {
                continue;
            }
            let mark = bytes[at];
            let length = bytes[at..].iter().take_while(|&&byte| byte == mark).count();
            resume = at + length;
            if mark != b'<' && length >= 3 && opens_fence(bytes, at, resume) {
                resume = fence_end(bytes, resume, mark, length);
                layout.inert.push(Span::new(at, resume));
                open = None;
            } else if mark == b'`' {
                match open.filter(|&(start, _)| !ends_paragraph(&bytes[start..at])) {
                    Some((start, opened)) if opened == length => {
                        layout.code.push(Span::new(start, at));
                        open = None;
                    }
                    Some((start, _)) if at - start < LONGEST_CODE => {}
                    _ => open = Some((resume, length)),
                }
            } else if open.is_none() && bytes[at..].starts_with(b"<!--") {
                resume = text[at..].find("-->").map_or(text.len(), |end| at + end);
                layout.inert.push(Span::new(at, resume));
            }
        }
        layout
    }

    pub fn is_inert(&self, offset: usize) -> bool {
        span_at(&self.inert, offset).is_some()
    }

    pub fn code_at(&self, offset: usize) -> Option<Span> {
        span_at(&self.code, offset)
    }
}

/// Bytes after which a run of backticks stops waiting past runs of other lengths.
const LONGEST_CODE: usize = 200;

/// Whether a stray backtick before this text can no longer be closed.
fn ends_paragraph(between: &[u8]) -> bool {
    between.contains(&b'\n')
        && between.split(|&byte| byte == b'\n').skip(1).any(|line| {
            matches!(line.trim_ascii_start(), [] | [b'-' | b'*' | b'|' | b'#', b' ', ..] | [b'0'..=b'9', b'.', ..])
        })
}

fn starts_line(bytes: &[u8], at: usize, lead: &[u8]) -> bool {
    bytes[..at].iter().rev().find(|byte| !lead.contains(byte)).is_none_or(|&byte| byte == b'\n')
}

fn rest_of_line(bytes: &[u8], from: usize) -> &[u8] {
    &bytes[from..memchr(b'\n', &bytes[from..]).map_or(bytes.len(), |end| from + end)]
}

fn opens_fence(bytes: &[u8], start: usize, end: usize) -> bool {
    starts_line(bytes, start, b" \t>-*.0123456789") && !rest_of_line(bytes, end).contains(&b'`')
}

fn fence_end(bytes: &[u8], mut from: usize, mark: u8, length: usize) -> usize {
    while let Some(at) = memchr(mark, &bytes[from..]).map(|at| from + at) {
        from = at + bytes[at..].iter().take_while(|&&byte| byte == mark).count();
        if from - at >= length && starts_line(bytes, at, b" \t>") && rest_of_line(bytes, from).trim_ascii().is_empty() {
            return from;
        }
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_spans_pair_up_outside_fences_and_comments() {
        let text = "`a` ``b`c`` it`s\n\n````\n```\n`d`\n````\n<!-- `e` -->\n- `f`\n~~~\n`g`";
        let code: Vec<_> = Layout::of(text).code.iter().map(|span| &text[span.range()]).collect();
        assert_eq!(code, ["a", "b`c", "f"]);
    }
}
