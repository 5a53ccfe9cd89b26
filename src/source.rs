//! Decoded files and positions in them.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

const BLOCK_BYTES: usize = 1024;

/// A byte range in a file's decoded text, which has no byte order mark.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// The smallest span that covers both.
    pub fn join(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    pub fn shifted(self, by: usize) -> Self {
        Self::new(self.start + by, self.end + by)
    }

    pub fn contains(self, offset: usize) -> bool {
        self.range().contains(&offset)
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self::new(range.start, range.end)
    }
}

/// How a file's text is stored.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8WithBom,
    Utf16,
}

/// One file's text.
pub struct Source {
    /// From the root, with forward slashes.
    pub path: String,
    pub text: String,
    pub encoding: Encoding,
    line_starts: OnceLock<Vec<usize>>,
    /// The characters before each block of the text, so that a column on a huge line is found quickly.
    block_starts: OnceLock<Vec<usize>>,
}

impl Source {
    /// The path of text that ships inside rolelint, which no finding may point at.
    pub const BUILT_IN: &'static str = "<built-in>";

    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Self::encoded(path.into(), text.into(), Encoding::Utf8)
    }

    pub fn encoded(path: String, text: String, encoding: Encoding) -> Arc<Self> {
        Arc::new(Self { path, text, encoding, line_starts: OnceLock::new(), block_starts: OnceLock::new() })
    }

    /// The place of `span`, moved into bounds and onto character boundaries.
    pub fn place(self: &Arc<Self>, span: impl Into<Span>) -> Place {
        let span = span.into();
        let start = self.text.floor_char_boundary(span.start);
        let end = self.text.ceil_char_boundary(span.end.max(start));
        Place { source: Arc::clone(self), span: Span::new(start, end) }
    }

    /// Where a finding about the file as a whole points. It holds no text, so what the first line says doesn't count.
    pub fn top(self: &Arc<Self>) -> Place {
        self.place(0..0)
    }

    /// The line that holds `offset`, without its line end.
    pub fn line_around(&self, offset: usize) -> Span {
        let bytes = self.text.as_bytes();
        let offset = offset.min(bytes.len());
        let start = memchr::memrchr(b'\n', &bytes[..offset]).map_or(0, |at| at + 1);
        let end = memchr::memchr(b'\n', &bytes[offset..]).map_or(bytes.len(), |at| offset + at);
        Span::new(start, if bytes[start..end].ends_with(b"\r") { end - 1 } else { end })
    }

    pub fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let after_breaks = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
            std::iter::once(0).chain(after_breaks).collect()
        })
    }

    /// The 0-based line of `offset`, and the text of that line before it.
    pub fn line_and_prefix(&self, offset: usize) -> (usize, &str) {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset) - 1;
        (line, self.text.get(starts[line]..offset).unwrap_or_default())
    }

    pub fn position(&self, offset: usize) -> Position {
        let (line, prefix) = self.line_and_prefix(offset);
        let before = match prefix.len() {
            0..BLOCK_BYTES => prefix.chars().count(),
            length => self.characters_before(offset) - self.characters_before(offset - length),
        };
        Position { line: line + 1, column: before + 1 }
    }

    fn characters_before(&self, offset: usize) -> usize {
        let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
        let starts = self.block_starts.get_or_init(|| {
            let totals = self.text.as_bytes().chunks(BLOCK_BYTES).scan(0, |total, block| {
                *total += count(block);
                Some(*total)
            });
            std::iter::once(0).chain(totals).collect()
        });
        starts[offset / BLOCK_BYTES] + count(&self.text.as_bytes()[offset - offset % BLOCK_BYTES..offset])
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)
    }
}

/// A 1-based line, and a 1-based column in characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// A span in a file. Make one with [`Source::place`], so that it can always be sliced.
#[derive(Debug, Clone)]
pub struct Place {
    pub source: Arc<Source>,
    pub span: Span,
}

impl Place {
    pub fn path(&self) -> &str {
        &self.source.path
    }

    pub fn text(&self) -> &str {
        self.source.text.get(self.span.range()).unwrap_or_default()
    }

    pub fn start(&self) -> Position {
        self.source.position(self.span.start)
    }

    pub fn end(&self) -> Position {
        self.source.position(self.span.end)
    }

    /// An empty place stretched to the end of its line, so that there is something to underline.
    pub fn visible(&self) -> Self {
        let end =
            if self.span.start == self.span.end { self.source.line_around(self.span.end).end } else { self.span.end };
        self.source.place(self.span.start..end)
    }

    pub fn is_built_in(&self) -> bool {
        self.path() == Source::BUILT_IN
    }

    pub fn holding<T>(self, value: T) -> Located<T> {
        Located { value, place: self }
    }

    fn key(&self) -> (&str, Span) {
        (self.path(), self.span)
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.span == other.span && self.path() == other.path()
    }
}

impl Eq for Place {}

impl PartialOrd for Place {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Place {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl std::hash::Hash for Place {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

/// A value and the text that states it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Located<T> {
    pub value: T,
    pub place: Place,
}

impl<T> Located<T> {
    pub fn map<'a, U>(&'a self, change: impl FnOnce(&'a T) -> U) -> Located<U> {
        self.place.clone().holding(change(&self.value))
    }
}

impl Located<String> {
    pub fn as_str(&self) -> Located<&str> {
        self.map(String::as_str)
    }
}

/// A value that no file states.
impl<T: Default> Default for Located<T> {
    fn default() -> Self {
        Source::new(Source::BUILT_IN, "").top().holding(T::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters() {
        let source = Source::new("a", "один\r\nдва три");
        let offset = source.text.find("три").unwrap();
        assert_eq!(source.position(offset), Position { line: 2, column: 5 });
        let long = Source::new("a", format!("é\n{}", "я".repeat(5000)));
        assert_eq!(long.position(long.text.len()), Position { line: 2, column: 5001 });
        assert_eq!(source.top().visible().text(), "один");
    }

    #[test]
    fn a_place_can_always_be_sliced() {
        let source = Source::new("a", "яя");
        assert_eq!(source.place(1..99).text(), "яя");
        assert_eq!(source.place(99..100).text(), "");
    }
}
