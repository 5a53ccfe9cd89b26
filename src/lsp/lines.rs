//! Byte offsets as the protocol's positions, and back.

use std::cell::OnceCell;

use gen_lsp_types::{Position, Range};

use crate::source::Span;

const BLOCK_BYTES: usize = 1024;

/// What a position's `character` counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Unit {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

impl Unit {
    pub const ALL: [Self; 3] = [Self::Utf8, Self::Utf16, Self::Utf32];

    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
            Self::Utf32 => "utf-32",
        }
    }

    /// A character counts at its first byte, so `bytes` may be cut anywhere.
    pub fn count(self, bytes: &[u8]) -> usize {
        let characters = || bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
        match self {
            Self::Utf8 => bytes.len(),
            Self::Utf16 => characters() + bytes.iter().filter(|&&byte| byte >= 0xF0).count(),
            Self::Utf32 => characters(),
        }
    }
}

/// The lines of a text as editors count them: a lone carriage return ends one too.
pub struct Lines<'t> {
    text: &'t str,
    unit: Unit,
    starts: Vec<usize>,
    /// The units before each block of the text, so that many places on one huge line stay cheap.
    blocks: OnceCell<Vec<usize>>,
}

impl<'t> Lines<'t> {
    pub fn new(text: &'t str, unit: Unit) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        Self { text, unit, starts: std::iter::once(0).chain(ends.map(|at| at + 1)).collect(), blocks: OnceCell::new() }
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    fn position(&self, offset: usize) -> Position {
        let offset = offset.min(self.text.len());
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let start = self.starts[line];
        let character = match offset - start {
            0..BLOCK_BYTES => self.unit.count(&self.text.as_bytes()[start..offset]),
            _ => self.units_before(offset) - self.units_before(start),
        };
        Position::new(line as u32, character as u32)
    }

    fn units_before(&self, offset: usize) -> usize {
        let bytes = self.text.as_bytes();
        let blocks = self.blocks.get_or_init(|| {
            let mut totals = vec![0];
            bytes.chunks(BLOCK_BYTES).for_each(|block| totals.push(totals[totals.len() - 1] + self.unit.count(block)));
            totals
        });
        blocks[offset / BLOCK_BYTES] + self.unit.count(&bytes[offset - offset % BLOCK_BYTES..offset])
    }

    /// A position past the end of its line or of the text means that end, and one inside a character its start.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line as usize) else { return self.text.len() };
        let end = self.starts.get(position.line as usize + 1).copied().unwrap_or(self.text.len());
        let line = self.text[start..end].trim_end_matches(['\r', '\n']);
        let mut passed = 0;
        let reached = line.char_indices().find(|&(at, character)| {
            passed += self.unit.count(&line.as_bytes()[at..at + character.len_utf8()]);
            passed > position.character as usize
        });
        start + reached.map_or(line.len(), |(at, _)| at)
    }

    pub fn span(&self, range: Range) -> Span {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        Span::new(start.min(end), start.max(end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_unit_counts_in_its_own_way() {
        let text = "a\r\nb\rя😀x";
        let of_x = Unit::ALL.map(|unit| Lines::new(text, unit).position(text.len() - 1));
        assert_eq!(of_x, [6, 3, 2].map(|character| Position::new(2, character)));
    }

    #[test]
    fn a_position_out_of_bounds_is_moved_in() {
        let lines = Lines::new("😀\r\nb", Unit::Utf16);
        let offsets = [(0, 1), (0, 99), (9, 0)].map(|(line, character)| lines.offset(Position::new(line, character)));
        assert_eq!(offsets, [0, 4, 7]);
    }

    #[test]
    fn offsets_survive_the_round_trip() {
        let mut random = fastrand::Rng::with_seed(1);
        let piece =
            |at: usize| if at.is_multiple_of(700) { "\n" } else { ["a", "я", "€", "😀"][random.usize(..4)] };
        let text: String = (0..1500).map(piece).collect();
        for lines in Unit::ALL.map(|unit| Lines::new(&text, unit)) {
            text.char_indices().step_by(7).for_each(|(at, _)| assert_eq!(lines.offset(lines.position(at)), at));
        }
    }
}
