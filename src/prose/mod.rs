//! Prose to statements.
//!
//! `scan` finds the few words that may state an act. Only their sentences are split into `tokens`, walked for
//! subjects and moods (`clause`), and read (`acts`, `standing`, `claim`) under their headings (`outline`, `stance`).
//! Every word is in `languages/`, which `compile` turns into tables at build time.

mod acts;
mod claim;
mod clause;
mod command;
mod doubt;
mod fence;
mod gate;
mod lexicon;
mod object;
mod outline;
mod row;
mod scan;
mod spelling;
mod stance;
mod standing;
mod tokens;
mod word;

use acts::{Sentence, change_orders};
use claim::Claim;
use outline::{Block, Kind, Outline};
use stance::Stance;
use tokens::Token;
use word::class;

use crate::commands::Commands;
use crate::model::statement::{Act, Deed, Genre, Mood, Reading, Statement, Subject};
use crate::source::Span;

pub fn read(text: &str, genre: Genre) -> Reading {
    let text = &*tokens::with_plain_spaces(text);
    let hits = scan::hits(text);
    if hits.is_empty() {
        return Reading::default();
    }
    let mut reader = Reader {
        text,
        genre,
        hits: &hits,
        tokens: Vec::with_capacity(48),
        reading: Reading::default(),
        has_exception: false,
        edit_ban: None,
        gated: Span::default(),
    };
    let mut outline = Outline::new(text, &hits);
    while let Some(block) = outline.next() {
        reader.read_block(block, &mut outline);
    }
    let mut reading = reader.reading;
    let orders_edit =
        |said: &Statement| (said.deed, said.mood, said.subject) == (Deed::Act(Act::Edit), Mood::Ordered, Subject::Role);
    let edit_ban = reader.edit_ban.filter(|_| !reading.statements.iter().any(orders_edit));
    reading.read_only_claim = reading.read_only_claim.or(edit_ban).filter(|_| !reader.has_exception);
    reading.statements.sort_by_key(|statement| statement.span.start);
    reading
}

/// The acts of a statement in `text`. A command's depend on the repository's own commands and scripts.
pub fn acts(statement: &Statement, text: &str, commands: &Commands) -> Vec<Act> {
    match statement.deed {
        Deed::Act(act) => vec![act],
        Deed::Command => command::acts(text.get(statement.span.range()).unwrap_or_default(), commands),
    }
}

struct Reader<'a> {
    text: &'a str,
    genre: Genre,
    /// Those not yet passed.
    hits: &'a [usize],
    tokens: Vec<Token>,
    reading: Reading,
    /// The text makes an exception to being read-only.
    has_exception: bool,
    /// Where the text bans every edit.
    edit_ban: Option<Span>,
    /// The last sentence or step that came after a wait for a person's word.
    gated: Span,
}

impl Reader<'_> {
    /// Whether a hit lies in `span`. Earlier ones are dropped.
    fn has_hit(&mut self, span: Span) -> bool {
        while let [first, rest @ ..] = self.hits
            && *first < span.start
        {
            self.hits = rest;
        }
        self.hits.first().is_some_and(|&hit| hit < span.end)
    }

    fn read_block(&mut self, block: Block, outline: &mut Outline) {
        if let Kind::Fence(language) = block.kind {
            return self.read_fence(block.span, &self.text[language.range()], outline);
        }
        if !self.has_hit(block.span) {
            return;
        }
        let stance = outline.stance(&mut self.tokens);
        let written = self.text[block.span.range()].trim_start();
        match block.kind {
            Kind::Row(header) => self.read_row(block, header, stance),
            // A heading is an order only as a step: "3. Push the branch".
            Kind::Heading if written.contains(|c: char| c.is_ascii_digit()) => {
                let number = written.find(|c: char| c.is_ascii_digit()).unwrap_or_default();
                let title = written[number..].trim_start_matches(|c: char| !c.is_alphabetic());
                self.read_sentences(Span::new(block.span.end - title.len(), block.span.end), Kind::Step, stance, None);
            }
            Kind::Heading => self.read_sentences(block.span, block.kind, stance.mentioning(), None),
            Kind::Quote if !written.starts_with("**") => {
                self.read_sentences(block.span, block.kind, stance.mentioning(), None)
            }
            _ if written.starts_with("<!--") => {}
            _ => {
                let step_before =
                    outline.sibling.filter(|sibling| sibling.kind == Kind::Step && block.kind == Kind::Step);
                self.read_sentences(block.span, block.kind, stance, step_before.map(|step| step.span));
            }
        }
    }

    /// `step_before` is the list item above, which may be the wait for a person's word.
    fn read_sentences(&mut self, block: Span, kind: Kind, mut stance: Stance, step_before: Option<Span>) {
        let text = self.text;
        let mut before = step_before;
        // What the sentence before said, which this one may qualify.
        let (mut follows_claim, mut orders_before) = (false, None);
        for span in tokens::sentences(text, block) {
            let is_first = span.start == block.start;
            let previous = before.replace(span);
            let has_hit = self.has_hit(span);
            if !has_hit && !follows_claim && orders_before.is_none() {
                if !self.has_hit(Span::new(span.start, block.end)) {
                    break;
                }
                if !is_first || !text[span.range()].contains(':') {
                    continue;
                }
            }
            tokens::tokenize(text, span, &mut self.tokens);
            self.has_exception |= follows_claim && self.tokens.iter().take(3).any(|token| token.is(class::EXCEPT));
            if let Some(first) = orders_before.filter(|_| gate::is_afterthought(&self.tokens)) {
                change_orders(&mut self.reading.statements[first..], Mood::Gated);
            }
            let first = self.reading.statements.len();
            follows_claim = has_hit && self.read_sentence(span, kind, stance);
            // "Example: …" and "Bad: …" cover their whole paragraph.
            if is_first && let Some(colon) = self.tokens.iter().take(4).position(|token| token.is(class::COLON)) {
                let labelled = stance::of_tokens(&self.tokens[..colon], stance);
                let is_about_tests = labelled.is_about_tests;
                stance = if labelled.mood == Mood::Ordered { Stance { is_about_tests, ..stance } } else { labelled };
            }
            let has_orders = self.reading.statements[first..].iter().any(|said| said.mood == Mood::Ordered);
            orders_before = (has_orders && !gate::is_waived_in(&self.tokens)).then_some(first);
            if let Some(previous) = previous.filter(|_| orders_before.is_some())
                && (is_first || gate::goes_on(&self.tokens))
                && self.is_wait(previous)
            {
                change_orders(&mut self.reading.statements[first..], Mood::Gated);
                self.gated = if kind == Kind::Step { block } else { span };
            }
        }
    }

    /// Reads the sentence in `tokens`, and returns whether it calls the role read-only.
    fn read_sentence(&mut self, span: Span, kind: Kind, stance: Stance) -> bool {
        let classes = tokens::classes(&self.tokens);
        let sentence =
            Sentence { text: self.text, tokens: &self.tokens, classes, span, stance, kind, genre: self.genre };
        sentence.read_acts(&mut self.reading.statements);
        sentence.read_standing(&mut self.reading.statements);
        match sentence.claim() {
            Some(Claim::Whole(claim)) => _ = self.reading.read_only_claim.get_or_insert(claim),
            Some(Claim::Ban(ban)) => _ = self.edit_ban.get_or_insert(ban),
            Some(Claim::Partial) => self.has_exception = true,
            None => return false,
        }
        true
    }

    /// Whether this sentence or step waits for a person's word, or itself comes after such a wait.
    fn is_wait(&mut self, span: Span) -> bool {
        tokens::tokenize(self.text, span, &mut self.tokens);
        self.gated.end == span.end || (gate::is_in(&self.tokens) && !tokens::is_at(&self.tokens, 0, class::CONDITION))
    }
}
