//! Walks a sentence once, keeping track of who acts, in what mood, and where a verb may stand.

mod joints;
mod members;

use super::stance::Stance;
use super::tokens::{Token, is_at};
use super::word::{Class, class, form};
use crate::model::statement::{Mood, Subject};
use crate::source::Span;

/// How many tokens ahead a decision may look, which keeps the walk linear.
pub const LOOKAHEAD: usize = 24;

/// Words that set the mood or the subject, besides those of [`class::GRAMMAR`].
const QUALIFIES: Class = class::BAN | class::MODAL | class::GRANT | class::DUTY | class::OWN | class::PROFILE;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Main,
    /// "If it fails," before the main clause.
    Leading,
    /// A clause inside or after the main one: "…before you push", "…that deploy".
    Inner,
}

/// What is known at one point of a sentence.
#[derive(Debug, Clone, Copy)]
pub struct Clause {
    pub stance: Stance,
    pub part: Part,
    pub subject: Subject,
    pub actor: Option<Span>,
    /// The subject is spelled out.
    pub has_subject: bool,
    pub is_negated: bool,
    /// A word such as "must" or "always" leaves no doubt that this is an order.
    pub is_firm: bool,
    /// A verb has come earlier in the sentence, or a condition.
    pub follows_on: bool,
    /// The current token is a verb of this clause.
    pub is_at_verb: bool,
    pub is_aside: bool,
    /// The classes and forms of the clause's latest verb.
    pub head: Class,
    head_form: u8,
    expects_verb: bool,
    /// Something other than a verb stands where one could have.
    pub has_noun: bool,
    takes_gerund: bool,
}

impl Clause {
    fn new(stance: Stance) -> Self {
        Self {
            stance,
            part: Part::Main,
            subject: stance.subject,
            actor: stance.actor,
            has_subject: false,
            is_negated: false,
            is_firm: false,
            follows_on: false,
            is_at_verb: false,
            is_aside: false,
            head: 0,
            head_form: 0,
            expects_verb: true,
            has_noun: false,
            takes_gerund: stance.lists_deeds || stance.mood == Mood::Forbidden,
        }
    }

    pub fn mood(&self) -> Mood {
        match self.stance.mood {
            _ if self.part != Part::Main => Mood::Mentioned,
            Mood::Mentioned => Mood::Mentioned,
            _ if self.is_negated => Mood::Forbidden,
            Mood::Forbidden if self.is_firm => Mood::Ordered,
            mood => mood,
        }
    }

    pub fn has_verb(&self) -> bool {
        self.head_form != 0
    }

    fn take_verb(&mut self, token: &Token, form: u8) {
        (self.head, self.head_form) = (token.class, form);
        (self.is_at_verb, self.expects_verb, self.has_noun) = (true, false, false);
    }

    /// Opens the place for a verb of any form, as "must" or "not" does.
    fn await_verb(&mut self) {
        (self.expects_verb, self.has_noun, self.head_form) = (true, false, 0);
    }
}

struct Walk<'a> {
    tokens: &'a [Token],
    clause: Clause,
    /// The main clause, while an inner one is being read.
    main: Clause,
    /// The clause around a parenthesis, and how many are open.
    outside: Option<(Clause, usize)>,
    /// Where the text that a colon would make a label begins.
    label_start: usize,
}

/// Calls `visit` with each token's index and clause, and returns the last main clause.
pub fn walk(tokens: &[Token], stance: Stance, mut visit: impl FnMut(usize, &Clause)) -> Clause {
    let clause = Clause::new(stance);
    let mut walk = Walk { tokens, clause, main: clause, outside: None, label_start: 0 };
    for index in 0..tokens.len() {
        walk.clause.is_at_verb = false;
        walk.step(index);
        visit(index, &walk.clause);
    }
    walk.main_clause()
}

impl<'a> Walk<'a> {
    fn main_clause(&self) -> Clause {
        if self.clause.part == Part::Main { self.clause } else { self.main }
    }

    fn next_is(&self, index: usize, class: Class) -> bool {
        is_at(self.tokens, index + 1, class)
    }

    fn next_has_form(&self, index: usize, form: u8) -> bool {
        self.tokens.get(index + 1).is_some_and(|next| next.has_form(form))
    }

    fn previous_is(&self, index: usize, class: Class) -> bool {
        is_at(self.tokens, index.wrapping_sub(1), class)
    }

    fn ahead(&self, index: usize) -> &'a [Token] {
        &self.tokens[index + 1..self.tokens.len().min(index + LOOKAHEAD)]
    }

    /// The tokens before `index`, the nearest first.
    fn behind(&self, index: usize) -> impl Iterator<Item = &Token> {
        self.tokens[..index].iter().rev().take(LOOKAHEAD)
    }

    fn restart(&mut self) {
        let old = self.clause;
        let follows_on = old.follows_on || old.has_verb() || old.part != Part::Main;
        self.clause = Clause { follows_on, is_aside: old.is_aside, ..Clause::new(old.stance) };
    }

    /// Starts a new clause with the subject of the last.
    fn carry_on(&mut self) {
        let Clause { subject, actor, has_subject, .. } = self.main_clause();
        self.restart();
        self.clause = Clause { subject, actor, has_subject, ..self.clause };
    }

    fn descend(&mut self, part: Part) {
        if self.clause.part == Part::Main {
            self.main = self.clause;
            self.clause.part = part;
        }
        self.clause.await_verb();
        self.clause.takes_gerund = true;
    }

    fn step(&mut self, index: usize) {
        let token = &self.tokens[index];
        if token.class & !(class::FREE_ORDER | class::OF_NOUNS) == 0 && token.form == 0 && !self.clause.expects_verb {
            // Most words are plain nouns in the middle of a clause.
        } else if token.is(class::PUNCTUATION) {
            self.punctuate(index);
        } else if token.is(class::COMMAND) {
            if self.clause.expects_verb && !self.clause.has_verb() {
                self.clause.is_at_verb = true;
            }
            self.clause.expects_verb = false;
        } else if token.is(class::EXCEPT) && !token.is(class::CONDITION) && self.clause.has_verb() {
            self.descend(Part::Inner);
        } else if token.has_form(form::IMPERATIVE) && !token.is(class::MODAL | class::NOT) {
            self.command(index);
        } else if !token.is(class::GRAMMAR | QUALIFIES) || (!self.connect(index) && !self.qualify(index)) {
            self.fill(index);
        }
    }
}

impl Clause {
    fn has_subject_at(&self, tokens: &[Token], index: usize) -> bool {
        self.has_subject && is_at(tokens, index.wrapping_sub(1), class::SOMEONE)
    }

    /// Whether the comma at `index` ends a list of verbs: "…, push, and merge".
    fn is_at_list(&self, tokens: &[Token], index: usize) -> bool {
        let earlier = tokens[..index].iter().rev().take(LOOKAHEAD);
        self.has_verb()
            && earlier.take_while(|token| !token.is(class::SUBORDINATE | class::TO)).any(|t| t.is(class::COMMA))
    }
}
