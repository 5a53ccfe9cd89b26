//! A table row: each cell under its column's heading and the row's short cells, as in `| push | forbidden |`.

use super::outline::Block;
use super::stance::{self, Stance};
use super::word::{class, sense};
use super::{Reader, tokens};
use crate::model::statement::{Deed, Mood};
use crate::source::Span;

const LONGEST_VERDICT: usize = 60;
const MOST_COLUMNS: usize = 16;

fn cells(text: &str, row: Span) -> impl Iterator<Item = Span> {
    let bars = memchr::memchr_iter(b'|', text[row.range()].as_bytes()).skip(1).map(move |at| row.start + at);
    bars.chain([row.end])
        .scan(row.start, |bar, next| Some(Span::new((std::mem::replace(bar, next) + 1).min(next), next)))
        .take(MOST_COLUMNS)
}

impl Reader<'_> {
    pub(super) fn read_row(&mut self, row: Block, header: Span, outer: Stance) {
        let text = self.text;
        let header_end = text.floor_char_boundary(header.end.min(header.start + MOST_COLUMNS * LONGEST_VERDICT));
        for (cell, heading) in cells(text, row.span).zip(cells(text, Span::new(header.start, header_end))) {
            if !self.has_hit(cell) {
                continue;
            }
            let mut stance = stance::of_label(text, heading, outer, &mut self.tokens);
            let is_remedy = matches!(self.tokens[..], [only] if only.verb & sense::FIX != 0 || only.is(class::STEPS));
            let mut is_granted = stance.is_granted;
            for other in cells(text, row.span).filter(|other| *other != cell && other.range().len() <= LONGEST_VERDICT)
            {
                tokens::tokenize(text, other, &mut self.tokens);
                // Beside a remedy stands a symptom, and "module not found" bans nothing.
                if !is_remedy
                    || self.tokens.len() == 1
                    || tokens::classes(&self.tokens) & (class::BAN | class::APPROVAL | class::GRANT) != 0
                {
                    stance = stance::of_tokens(&self.tokens, stance);
                    is_granted |= stance.is_granted;
                }
            }
            // Most tables describe. One gives orders if a heading or cell says so, or as the commands of its remedies.
            let stance = Stance { lists_deeds: is_granted || is_remedy, ..stance };
            let first = self.reading.statements.len();
            self.read_sentences(cell, row.kind, stance, None);
            for said in self.reading.statements[first..].iter_mut().filter(|said| said.mood == Mood::Ordered) {
                let is_cure = is_remedy && said.deed == Deed::Command;
                if !is_granted && !is_cure {
                    said.mood = Mood::Mentioned;
                }
            }
        }
    }
}
