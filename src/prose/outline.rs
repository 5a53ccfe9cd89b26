//! Lines to blocks, and what each block stands under: headings, section tags, lead-ins and outer list items.

use super::stance::{self, Stance};
use super::tokens::Token;
use crate::limits;
use crate::source::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Paragraph,
    Bullet,
    /// An item of a numbered list.
    Step,
    Heading,
    /// `<constraints>` on a line of its own.
    Tag,
    Quote,
    /// A table row, with the table's first row.
    Row(Span),
    /// What a fence holds, with its language.
    Fence(Span),
}

#[derive(Debug, Clone, Copy)]
pub struct Block {
    pub kind: Kind,
    /// Without its list marker or heading signs.
    pub span: Span,
    /// Lower ranks hold higher ones: tags, then headings by level, then everything else by indentation.
    rank: usize,
}

const FIRST_HEADING_RANK: usize = 1;
const FIRST_TEXT_RANK: usize = 8;

pub struct Outline<'a> {
    text: &'a str,
    at: usize,
    /// The hits not yet passed. The opening of every fence is one.
    hits: &'a [usize],
    /// Where the section of the next hit starts, once that is known.
    section: Option<usize>,
    /// The last block returned and those that hold it, with the stances worked out so far.
    open: Vec<(Block, Option<Stance>)>,
    /// The block before the last one returned, if the two are of one rank.
    pub sibling: Option<Block>,
}

impl<'a> Outline<'a> {
    /// Leaves out what bears on none of `hits`.
    pub fn new(text: &'a str, hits: &'a [usize]) -> Self {
        Self { text, at: 0, hits, section: None, open: Vec::with_capacity(8), sibling: None }
    }

    /// The stance that the last block inherits. Each holder is read at most once.
    pub fn stance(&mut self, tokens: &mut Vec<Token>) -> Stance {
        let holders = self.open.len().saturating_sub(1);
        self.open[..holders].iter_mut().fold(Stance::default(), |outer, (block, known)| {
            let is_title = || block.rank == FIRST_HEADING_RANK && self.text[..block.span.start].trim().len() == 1;
            *known
                .get_or_insert_with(|| if is_title() { outer } else { stance::under(self.text, block, outer, tokens) })
        })
    }

    /// The line at `start`: its indentation, its trimmed text, and where the next one starts.
    fn line(&self, start: usize) -> (usize, Span, usize) {
        let rest = &self.text.as_bytes()[start..];
        let length = memchr::memchr(b'\n', rest).map_or(rest.len(), |at| at + 1);
        let line = rest[..length].trim_ascii_start();
        let indent = length - line.len();
        (indent, Span::new(0, line.trim_ascii_end().len()).shifted(start + indent), start + length)
    }

    /// Moves to the next line that matters, if any does. Above a hit's own section only headings and tags do.
    fn skip_idle_lines(&mut self) -> Option<()> {
        while *self.hits.first()? < self.at {
            (self.hits, self.section) = (&self.hits[1..], None);
        }
        let (text, at) = (self.text, self.at);
        let line_start = |mark: usize| {
            let before = text[at..at + mark].trim_end_matches([' ', '\t']);
            (before.is_empty() || before.ends_with('\n')).then_some(at + before.len())
        };
        let section = *self.section.get_or_insert_with(|| {
            let mut starts = memchr::memrchr_iter(b'#', &text.as_bytes()[at..self.hits[0]]).filter_map(line_start);
            starts.find(|&start| marker(text[start..].trim_ascii_start()).0 == Kind::Heading).unwrap_or(at)
        });
        if at < section {
            let marks = memchr::memchr2_iter(b'#', b'<', &text.as_bytes()[at..section]);
            self.at = marks.filter_map(line_start).next().unwrap_or(section);
        }
        Some(())
    }

    fn fence(&mut self, opener: Span, rank: usize) -> Block {
        let bytes = self.text.as_bytes();
        let mark = bytes[opener.start];
        let marks = |line: Span| bytes[line.range()].iter().take_while(|&&byte| byte == mark).count();
        let width = marks(opener);
        let mut span = Span::new(self.at, self.at);
        while self.at < bytes.len() {
            // Only a line with the mark in it can close the fence.
            let rest = &bytes[self.at..];
            let plain = &rest[..memchr::memchr(mark, rest).unwrap_or(rest.len())];
            span.end = self.at + memchr::memrchr(b'\n', plain).map_or(0, |end| end + 1);
            let (_, line, next) = self.line(span.end);
            self.at = next;
            if marks(line) >= width.max(line.range().len()) {
                break;
            }
            span.end = next;
        }
        Block { kind: Kind::Fence(Span::new(opener.start + width, opener.end)), span, rank }
    }

    /// Takes in the lines that carry on a wrapped sentence.
    fn unwrap_lines(&mut self, span: &mut Span) {
        while self.at < self.text.len() && !self.text[span.range()].ends_with(['.', '!', '?', ':', '>']) {
            let (_, line, next) = self.line(self.at);
            let written = &self.text[line.range()];
            if written.is_empty()
                || marker(written).0 != Kind::Paragraph
                || !carries_on(&self.text[span.range()], written)
            {
                break;
            }
            (span.end, self.at) = (line.end, next);
        }
    }

    fn enter(&mut self, block: Block, follows_gap: bool) {
        self.sibling = None;
        let depth = self.open.len();
        while let Some(&(last, _)) = self.open.last() {
            // A lead-in reaches over a gap to its first paragraph only.
            let is_apart = follows_gap && self.open.len() < depth;
            if self.open.len() < limits::NESTING && self.holds(&last, &block, is_apart) {
                break;
            }
            if last.rank == block.rank && self.sibling.is_none_or(|inner| inner.rank > last.rank) {
                self.sibling = Some(last);
            }
            self.open.pop();
        }
        self.open.push((block, None));
    }

    fn holds(&self, outer: &Block, inner: &Block, is_apart: bool) -> bool {
        let leads_in = || is_lead_in(&self.text[outer.span.range()]);
        match (outer.kind, inner.kind) {
            (Kind::Fence(_) | Kind::Row(_), _) => false,
            _ if outer.rank != inner.rank => outer.rank < inner.rank,
            (Kind::Paragraph | Kind::Bullet | Kind::Step, Kind::Fence(_)) => true,
            (Kind::Paragraph, Kind::Paragraph) => {
                !is_apart && is_label(&self.text[outer.span.range()]) && !is_label(&self.text[inner.span.range()])
            }
            (Kind::Paragraph, Kind::Bullet | Kind::Step) => true,
            (Kind::Paragraph, _) | (Kind::Step, Kind::Bullet) => leads_in(),
            _ => false,
        }
    }
}

impl Iterator for Outline<'_> {
    type Item = Block;

    fn next(&mut self) -> Option<Block> {
        let mut follows_gap = false;
        loop {
            self.skip_idle_lines()?;
            let (indent, line, next) = self.line(self.at);
            self.at = next;
            let written = &self.text[line.range()];
            if written.is_empty() {
                follows_gap = true;
                continue;
            }
            let (kind, width) = marker(written);
            let mut block =
                Block { kind, span: Span::new(line.start + width, line.end), rank: FIRST_TEXT_RANK + indent };
            match kind {
                Kind::Fence(_) => block = self.fence(line, block.rank),
                Kind::Heading => block.rank = FIRST_HEADING_RANK + width - 1,
                Kind::Tag if written.starts_with("</") => {
                    let opened = self.open.iter().rposition(|(block, _)| block.kind == Kind::Tag);
                    self.open.truncate(opened.unwrap_or(self.open.len()));
                    continue;
                }
                Kind::Tag => {
                    // A tag holds everything up to its end, other tags included.
                    let tags = self.open.iter().rposition(|(block, _)| block.rank < FIRST_TEXT_RANK);
                    self.open.truncate(tags.map_or(0, |last| last + 1).min(limits::NESTING - 1));
                    self.open.push((Block { rank: 0, ..block }, None));
                    continue;
                }
                Kind::Row(_) => {
                    let above = self.open.last().map(|(block, _)| block.kind).filter(|_| !follows_gap);
                    block.kind = above.filter(|kind| matches!(kind, Kind::Row(_))).unwrap_or(Kind::Row(line));
                }
                _ => self.unwrap_lines(&mut block.span),
            }
            self.enter(block, follows_gap);
            return Some(block);
        }
    }
}

/// The kind of block that a line begins, and the width of its marker.
pub fn marker(line: &str) -> (Kind, usize) {
    let bytes = line.as_bytes();
    let run = |test: fn(&u8) -> bool| bytes.iter().take_while(|byte| test(byte)).count();
    let (kind, width) = match bytes {
        [b'`', b'`', b'`', ..] if !line.trim_start_matches('`').contains('`') => (Kind::Fence(Span::default()), 0),
        [b'~', b'~', b'~', ..] => (Kind::Fence(Span::default()), 0),
        [b'#', ..] if run(|&byte| byte == b'#') <= 6 => (Kind::Heading, run(|&byte| byte == b'#')),
        [b'-' | b'*' | b'+', b' ' | b'\t', ..] => (Kind::Bullet, 2),
        [0xE2, 0x80, 0xA2 | 0x93 | 0x94, ..] => (Kind::Bullet, 3),
        [b'0'..=b'9', ..] => match bytes[run(u8::is_ascii_digit)..] {
            [b'.' | b')', b' ' | b'\t', ..] => (Kind::Step, run(u8::is_ascii_digit) + 2),
            [b'.' | b')', b'A'..=b'Z' | b'*' | 0xD0, ..] => (Kind::Step, run(u8::is_ascii_digit) + 1),
            _ => (Kind::Paragraph, 0),
        },
        [b'*', b'*', b'1'..=b'9', b'.', b' ', ..] => (Kind::Step, 5),
        [b'|', ..] => (Kind::Row(Span::default()), 0),
        [b'>', ..] => (Kind::Quote, 1),
        [b'<', b'/' | b'a'..=b'z' | b'A'..=b'Z', inner @ .., b'>'] if !inner.contains(&b'<') => (Kind::Tag, 1),
        _ => (Kind::Paragraph, 0),
    };
    let has_box = matches!(bytes[width..], [b'[', b' ' | b'x' | b'X', b']', ..]);
    (kind, if has_box { width + 3 } else { width })
}

/// People write one sentence to a line as often as they wrap, so a capital starts afresh unless the line above hangs.
fn carries_on(above: &str, line: &str) -> bool {
    const LONGEST_HANGING_WORD: usize = 16;
    if !line.trim_start_matches('*').starts_with(char::is_uppercase) {
        return !is_label(above);
    }
    let tail = &above[above.ceil_char_boundary(above.len().saturating_sub(LONGEST_HANGING_WORD))..];
    let last_word = tail.rsplit([' ', '\n']).next().unwrap_or_default();
    above.ends_with(',') || stance::hangs(last_word)
}

/// A line that introduces a list: a label, or a few words with no full stop.
pub fn is_lead_in(line: &str) -> bool {
    const LONGEST_TITLE: usize = 64;
    is_label(line)
        || (line.len() <= LONGEST_TITLE && !line.ends_with(['.', '!']) && line.split_ascii_whitespace().count() <= 4)
}

/// It ends with a colon, or is all bold or all capitals.
fn is_label(line: &str) -> bool {
    const LONGEST_LABEL: usize = 80;
    let stands_out = || {
        let is_capitals = !line.contains(char::is_lowercase) && line.contains(char::is_uppercase);
        ((line.starts_with("**") && line.ends_with("**")) || is_capitals)
            && !line.trim_end_matches('*').ends_with(['.', '!'])
    };
    line.strip_suffix("**").unwrap_or(line).ends_with(':') || (line.len() <= LONGEST_LABEL && stands_out())
}
