//! Removing an entry or a list item, with its comma, and with its line if nothing else is on it.

use rustc_hash::FxHashMap;

use super::{Aim, Edit, Editor, Splice, Syntax};
use crate::source::Span;
use crate::syntax::Node;

/// Where each entry and item of a file stands.
#[derive(Default)]
pub(super) struct Layout {
    slots: Vec<Slot>,
    /// By the span of the whole, and by that of the value.
    by_span: FxHashMap<Span, usize>,
    /// Where each value ends, sorted.
    ends: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Slot {
    span: Span,
    /// `None` for a list item.
    key: Option<Span>,
    /// The slot whose value holds nothing but this one.
    alone_in: Option<usize>,
}

impl Layout {
    pub fn of(root: &Node) -> Self {
        let mut layout = Self::default();
        layout.add(root, None);
        layout.ends.sort_unstable();
        layout
    }

    fn add(&mut self, node: &Node, holder: Option<usize>) {
        let alone_in = holder.filter(|_| node.entries().len() + node.items().len() == 1);
        let entries = node.entries().iter().map(|entry| (entry.span(), Some(entry.key_span), &entry.node));
        for (span, key, value) in entries.chain(node.items().iter().map(|item| (item.span, None, item))) {
            let at = self.slots.len();
            self.slots.push(Slot { span, key, alone_in });
            self.by_span.insert(span, at);
            self.by_span.entry(value.span).or_insert(at);
            self.ends.push(span.end);
            self.add(value, Some(at));
        }
    }
}

impl Editor {
    /// `span` is that of an entry, of its value, or of a list item.
    pub fn remove(&self, span: Span) -> Option<Edit> {
        let slot = self.layout.slots[*self.layout.by_span.get(&span)?];
        let whole = self.whole(slot);
        let splice = match self.cut_with_comma(whole) {
            Some(splice) => splice,
            None if self.syntax == Syntax::Markdown && !self.is_last_in_brackets(whole) => self.cut_from_block(slot)?,
            None => self.splice(self.with_spacing(whole), ""),
        };
        Some(Edit { splice, aim: Aim::Remove(slot.span) })
    }

    /// A slot with the parts that its span leaves out: the front of a dotted key, or the colon of an empty value.
    fn whole(&self, Slot { span, key, .. }: Slot) -> Span {
        let text = self.text();
        match self.syntax {
            Syntax::Toml if key.is_some() => Span::new(dotted_key_start(&text[..span.start]), span.end),
            Syntax::Markdown if key == Some(span) => {
                Span::new(span.start, self.past(span.end, ':').unwrap_or(span.end))
            }
            _ => span,
        }
    }

    /// The offset after `mark`, if that is the next token from `start` on.
    fn past(&self, start: usize, mark: char) -> Option<usize> {
        let at = self.next_token(start);
        self.text()[at..].starts_with(mark).then_some(at + 1)
    }

    fn is_last_in_brackets(&self, span: Span) -> bool {
        self.text()[self.next_token(span.end)..].starts_with(['}', ']'])
    }

    /// Takes the comma after it, or for the last one the comma before it. Comments in between stay.
    fn cut_with_comma(&self, span: Span) -> Option<Splice> {
        let text = self.text();
        if let Some(end) = self.past(span.end, ',') {
            let between = &text[span.end..end - 1];
            return Some(match between.trim() {
                "" => self.splice(self.with_spacing(Span::new(span.start, end)), ""),
                _ => self.splice(span.start..end, between.trim_start()),
            });
        }
        let ends = &self.layout.ends;
        let previous = *ends[..ends.partition_point(|&end| end <= span.start)].last()?;
        let after_comma = self.past(previous, ',').filter(|&at| self.next_token(at) == span.start)?;
        if self.spaces_before(span.start).0 == after_comma {
            return Some(self.splice(after_comma - 1..span.end, ""));
        }
        let gone = self.with_spacing(span);
        Some(self.splice(after_comma - 1..gone.end, &text[after_comma..gone.start]))
    }

    /// In a YAML block, a key with nothing below it is null, which hosts refuse where they want a table or a list.
    fn cut_from_block(&self, slot: Slot) -> Option<Splice> {
        let (text, mut span) = (self.text(), self.whole(slot));
        let (indent_end, starts_line) = self.spaces_before(span.start);
        if slot.key.is_none() {
            span.start = text[..indent_end].strip_suffix('-')?.len();
        }
        let Some(holder) = slot.alone_in.map(|at| self.layout.slots[at]) else {
            // The first key of a list item hands its dash on to the next.
            let hands_on = slot.key.is_some() && !starts_line;
            let to_next = Span::new(span.start, text.len() - text[span.end..].trim_start().len());
            return Some(self.splice(if hands_on { to_next } else { self.with_spacing(span) }, ""));
        };
        let (after_colon, gone) = (self.past(holder.key?.end, ':')?, self.with_spacing(span));
        let between = text.get(after_colon..gone.start)?;
        match slot.key {
            Some(_) if between.trim().is_empty() => self.cut_from_block(holder),
            Some(_) => Some(self.splice(after_colon..gone.end, format!(" {{}}{between}"))),
            None => Some(self.splice(after_colon..gone.end, format!(" []{between}"))),
        }
    }

    /// With its lines if nothing else is on them, or else with the spaces on one side.
    fn with_spacing(&self, span: Span) -> Span {
        let (text, (start, starts_line)) = (self.text(), self.spaces_before(span.start));
        let after = text[span.end..].trim_start_matches([' ', '\t']);
        let next_line = after.strip_prefix("\r\n").or(after.strip_prefix('\n')).or(after.is_empty().then_some(""));
        match next_line {
            Some(next_line) if starts_line => Span::new(start, text.len() - next_line.len()),
            Some(_) => Span::new(start, span.end),
            None => Span::new(span.start, text.len() - after.len()),
        }
    }
}

/// `before` is the text up to the last part of a TOML key.
fn dotted_key_start(mut before: &str) -> usize {
    while let Some(front) = before.trim_end_matches([' ', '\t']).strip_suffix('.') {
        let front = front.trim_end_matches([' ', '\t']);
        before = match front.chars().next_back() {
            Some(quote @ ('"' | '\'')) => front[..front.len() - 1].rsplit_once(quote).unwrap_or_default().0,
            _ => front.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_' || c == '-'),
        };
    }
    before.len()
}
