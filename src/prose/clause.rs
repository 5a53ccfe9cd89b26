//! Walks a sentence once, keeping track of who acts, in what mood, and where a verb may stand.

use super::stance::Stance;
use super::tokens::{Token, is_at};
use super::word::{class, form};
use crate::model::statement::{Mood, Subject};
use crate::source::Span;

/// How many tokens ahead a decision may look, which keeps the walk linear.
pub const LOOKAHEAD: usize = 24;

/// Words that set the mood or the subject, besides those of [`class::GRAMMAR`].
const QUALIFIES: u64 = class::BAN | class::MODAL | class::GRANT | class::DUTY | class::OWN | class::PROFILE;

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
    pub head: u64,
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

    fn next_is(&self, index: usize, class: u64) -> bool {
        is_at(self.tokens, index + 1, class)
    }

    fn previous_is(&self, index: usize, class: u64) -> bool {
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
        if token.class & !class::FREE_ORDER == 0 && token.form == 0 && !self.clause.expects_verb {
            // Most words are plain nouns in the middle of a clause.
        } else if token.is(class::PUNCTUATION) {
            self.punctuate(index);
        } else if token.is(class::COMMAND) {
            if self.clause.expects_verb && !self.clause.has_verb() {
                self.clause.is_at_verb = true;
            }
            self.clause.expects_verb = false;
        } else if token.has_form(form::IMPERATIVE) && !token.is(class::MODAL | class::NOT) {
            self.command(index);
        } else if !token.is(class::GRAMMAR | QUALIFIES) || (!self.connect(index) && !self.qualify(index)) {
            self.fill(index);
        }
    }

    fn punctuate(&mut self, index: usize) {
        let token = &self.tokens[index];
        if token.is(class::OPEN) {
            self.outside.get_or_insert((self.clause, 0)).1 += 1;
            (self.clause.is_aside, self.clause.expects_verb) = (true, true);
        } else if token.is(class::CLOSE) {
            match &mut self.outside {
                Some((_, depth @ 2..)) => *depth -= 1,
                outside => self.clause = outside.take().map_or(self.clause, |(clause, _)| clause),
            }
        } else if token.is(class::COMMA) {
            self.comma(index);
        } else {
            let main = self.main_clause();
            if token.is(class::COLON) || (!main.has_verb() && token.is(class::BREAK)) {
                self.clause.stance = main.stance.after(&self.tokens[self.label_start..index], &main);
            }
            self.label_start = index + 1;
            self.restart();
            self.clause.follows_on &= main.has_verb() || token.is(class::COLON);
        }
    }

    fn comma(&mut self, index: usize) {
        let ahead = self.ahead(index);
        match self.clause.part {
            Part::Leading if self.clause.head_form & form::BASE != 0 && self.clause.has_subject && lists_on(ahead) => {
                self.clause.expects_verb = true;
            }
            Part::Leading => {
                let is_negated = self.main.is_negated;
                let is_for_main = self.behind(index).any(|token| token.is(class::MAIN));
                self.carry_on();
                self.clause.is_negated = is_negated;
                if is_for_main {
                    self.clause.subject = Subject::Main;
                }
            }
            _ if self.next_is(index, class::THEN) => self.carry_on(),
            Part::Inner => self.leave_inner(index),
            // "Don't ask, push" is two clauses, and "don't ask, push or merge" is one.
            Part::Main if self.clause.is_negated && self.clause.has_verb() => {
                let is_list = ahead.iter().chain(self.behind(index)).any(|token| token.is(class::COMMA))
                    || ahead.iter().any(|token| token.is(class::AND));
                let is_half =
                    self.clause.head & class::ASK != 0 || self.behind(index).any(|token| token.is(class::FIRM));
                if self.next_is(index, class::FIRM) || (is_half && !is_list) {
                    self.carry_on();
                }
                self.clause.expects_verb = true;
            }
            Part::Main => {
                self.clause.expects_verb = self.clause.has_verb() || !self.clause.has_noun || self.clause.is_negated;
            }
        }
    }

    /// After a comma or "and", a verb joins the inner clause if that has one like it, and else the main one.
    fn leave_inner(&mut self, index: usize) {
        let has_own_verb = self.clause.has_verb() && self.clause.head_form & (form::BASE | form::INFINITIVE) == 0;
        let is_long = self.next_is(index, class::AND) && !self.clause.is_at_list(self.tokens, index);
        if has_own_verb || is_long {
            self.clause = self.main;
        }
        self.clause.expects_verb = true;
    }

    /// An imperative form starts a main clause wherever it stands, and only its own "not" negates it.
    fn command(&mut self, index: usize) {
        let before = self.behind(index).find(|token| !token.is(class::FILLER));
        let is_negated = before.is_some_and(|token| token.is(class::NOT));
        let is_firm = self.clause.is_firm || (!is_negated && self.tokens[index].form == form::IMPERATIVE);
        self.restart();
        (self.clause.is_negated, self.clause.is_firm, self.clause.is_aside) = (is_negated, is_firm, false);
        self.clause.take_verb(&self.tokens[index], form::IMPERATIVE | form::BASE);
    }

    /// Words that join clauses or begin inner ones.
    fn connect(&mut self, index: usize) -> bool {
        let token = &self.tokens[index];
        let clause = self.clause;
        let is_before_verb = self.tokens[index + 1..].iter().take(3).find(|next| !next.is(class::FILLER));
        let is_before_verb = is_before_verb.is_some_and(|next| next.has_form(form::BASE) || next.is(class::NOT));
        let is_before_act =
            self.tokens.get(index + 1).is_some_and(|next| next.has_form(form::GERUND)) && clause.has_verb();
        if index == 0
            && token.is(class::MODAL)
            && !token.is(class::FREE_ORDER)
            && self.next_is(index, class::DETERMINER)
        {
            // "Should the build fail, …"
            self.descend(Part::Leading);
        } else if token.is(class::BUT) {
            self.carry_on();
        } else if token.is(class::THEN) {
            match clause.part {
                Part::Leading => self.carry_on(),
                Part::Main => self.clause.expects_verb |= clause.has_verb(),
                Part::Inner => self.leave_inner(index),
            }
            self.clause.follows_on = true;
        } else if token.is(class::AND) {
            match clause.part {
                Part::Inner => self.leave_inner(index),
                _ => self.clause.expects_verb |= clause.has_verb() || clause.is_negated,
            }
            self.clause.follows_on |= clause.has_verb();
        } else if token.is(class::WITHOUT) {
            // "Don't stop without committing" orders the commit.
            if clause.is_negated && clause.head & class::STOP != 0 {
                self.carry_on();
                (self.clause.takes_gerund, self.clause.is_firm) = (true, true);
            } else {
                self.descend(if clause.has_verb() { Part::Inner } else { Part::Leading });
            }
        } else if token.is(class::TO) && is_before_verb {
            if clause.expects_verb && (clause.is_firm || clause.is_negated) {
            } else if clause.head & class::ASK != 0 && self.previous_is(index, class::APPROVAL) {
                // "You need no approval to deploy" allows it; the gate decides the rest.
                self.carry_on();
                self.clause.is_firm = true;
            } else if clause.head & class::COPULA != 0 && self.previous_is(index, class::APPROVAL) {
                // "You have permission to deploy."
                self.clause.await_verb();
                self.clause.is_firm = true;
            } else if clause.head & class::RUN != 0 && !self.previous_is(index, class::SOMEONE | class::OWN) {
                self.clause.expects_verb = true;
            } else {
                self.descend(if clause.has_verb() || clause.has_noun { Part::Inner } else { Part::Leading });
            }
        } else if token.is(class::RELATIVE) && self.introduces_role(index) {
            self.clause.await_verb();
        } else if token.is(class::CONDITION) && clause.is_negated && clause.head & class::ASK != 0 && is_before_act {
            // "Don't ask before pushing."
            self.restart();
            (self.clause.subject, self.clause.takes_gerund, self.clause.is_firm) = (clause.stance.subject, true, true);
        } else if token.is(class::BY) && clause.part == Part::Main && clause.head & class::REPORT == 0 && is_before_act
        {
            self.clause.await_verb();
            self.clause.takes_gerund = true;
        } else if token.is(class::SUBORDINATE) {
            let opens = !clause.has_verb() || (clause.expects_verb && self.previous_is(index, class::AND));
            self.descend(if opens && !clause.has_noun { Part::Leading } else { Part::Inner });
        } else if token.is(class::PREPOSITION) && clause.expects_verb && !clause.has_verb() && !clause.has_subject {
            if !token.is(class::FREE_ORDER) {
                self.descend(Part::Leading);
                self.clause.expects_verb = false;
            }
        } else {
            return false;
        }
        true
    }

    /// "You are an engineer who…" and "Release agent that…".
    fn introduces_role(&self, index: usize) -> bool {
        let is_identity = self.clause.head & class::COPULA != 0 && self.clause.subject == Subject::Role;
        let is_title = index <= 4
            && !self.tokens[..index].iter().skip(1).any(|token| token.is(class::DETERMINER | class::GRAMMAR));
        let is_before_verb = self.tokens.get(index + 1).is_some_and(|next| next.has_form(form::THIRD));
        is_before_verb && (is_identity || is_title) && self.previous_is(index, class::OWN | class::WORKER)
    }

    /// Words that set the mood or the subject of the verb to come.
    fn qualify(&mut self, index: usize) -> bool {
        let token = &self.tokens[index];
        let follows_copula =
            self.behind(index).find(|token| !token.is(class::FILLER)).is_some_and(|token| token.is(class::COPULA));
        let is_before_verb =
            self.tokens.get(index + 1).is_some_and(|next| next.has_form(form::GERUND | form::INFINITIVE));
        // "With permission you may…" needs no comma.
        if token.is(class::YOU)
            && self.clause.part == Part::Leading
            && !self.clause.expects_verb
            && !self.ahead(index).iter().any(|token| token.is(class::COMMA))
            && !self.behind(index).any(|token| token.is(class::RELATIVE))
        {
            self.carry_on();
        }
        let is_impersonal = follows_copula && is_at(self.tokens, 0, class::PRONOUN | class::COPULA);
        let is_first_noun =
            self.clause.expects_verb || token.is(class::PROFILE) || self.previous_is(index, class::DETERMINER);
        let clause = &mut self.clause;
        let is_open = clause.expects_verb || clause.has_noun || !clause.has_verb() || follows_copula;
        if token.is(class::NOT | class::BAN) {
            if is_open || is_before_verb || token.is(class::BAN) {
                clause.is_negated = true;
                clause.takes_gerund = true;
                if clause.has_noun && clause.subject == Subject::Role && !token.is(class::FREE_ORDER) {
                    clause.subject = Subject::Other;
                }
                clause.await_verb();
            }
        } else if token.is(class::MODAL | class::DUTY) || (token.is(class::GRANT) && is_open) {
            let has_other_subject = clause.has_noun || (follows_copula && !clause.has_subject);
            if is_impersonal && token.is(class::GRANT) {
                clause.subject = clause.stance.subject;
            } else if has_other_subject && !token.is(class::FREE_ORDER | class::DUTY) && clause.subject == Subject::Role
            {
                clause.subject = Subject::Other;
            }
            clause.is_firm = true;
            clause.takes_gerund = true;
            clause.head = token.class;
            if is_open { clause.await_verb() } else { self.descend(Part::Inner) }
        } else if token.is(class::YOU | class::OWN | class::PROFILE) && (clause.expects_verb || !clause.has_verb()) {
            if token.is(class::YOU) || (!clause.has_verb() && is_first_noun) {
                (clause.subject, clause.actor, clause.has_subject) = (Subject::Role, None, true);
                clause.await_verb();
            }
        } else if token.is(class::YOU) {
            self.descend(Part::Inner);
            // "The bugs you find and fix": its verb doesn't hold on to those that follow.
            self.clause.take_verb(token, form::PAST);
            self.clause.is_at_verb = false;
        } else if token.is(class::FILLER) && token.form == 0 {
            clause.is_firm |= token.is(class::FIRM) && clause.expects_verb;
        } else {
            return false;
        }
        true
    }

    /// A verb, a subject, or any other word.
    fn fill(&mut self, index: usize) {
        let token = &self.tokens[index];
        let is_before_object = self.next_is(index, class::DETERMINER | class::PRONOUN);
        let is_before_modal = self.next_is(index, class::MODAL | class::COPULA) && !token.is(class::FREE_ORDER);
        let previous = self.behind(index).find(|token| !token.is(class::FILLER)).copied().unwrap_or_default();
        let clause = &mut self.clause;
        let mut forms =
            token.form & if clause.takes_gerund || index == 0 { !form::PAST } else { !form::PAST & !form::GERUND };
        // Latin words in a Russian clause are nouns.
        let is_borrowed = clause.has_verb() && clause.head & !token.class & class::FREE_ORDER != 0;
        if is_borrowed || (previous.is(class::PREPOSITION) && !previous.is(class::TO)) {
            forms &= !form::BASE;
        }
        if clause.has_verb() && !clause.has_subject_at(self.tokens, index) {
            forms &= clause.head_form;
        }
        if token.is(class::COPULA) {
            let is_named = clause.has_subject && !clause.has_noun;
            if !is_named && clause.subject == Subject::Role && (clause.has_noun || !clause.has_verb()) {
                clause.subject = Subject::Other;
            }
            clause.take_verb(token, form::THIRD);
        } else if token.is(class::OUTCOME) && clause.part == Part::Leading && !token.is(class::FREE_ORDER) {
            // "When the tests pass push the branch" needs no comma.
            let next = self.tokens.get(index + 1).filter(|next| next.has_form(form::BASE) && next.verb != 0);
            if next.is_some() && is_at(self.tokens, index + 2, class::DETERMINER | class::PRONOUN | class::PREPOSITION)
            {
                self.carry_on();
            } else {
                clause.take_verb(token, form::THIRD);
            }
        } else if clause.expects_verb && forms != 0 && !is_before_modal {
            clause.take_verb(token, forms);
        } else if token.has_form(form::INFINITIVE)
            && !clause.has_verb()
            && (previous.object | previous.place) & token.senses() != 0
        {
            // «Мелкие дефекты исправлять сразу»: what came before was its object.
            clause.take_verb(token, form::INFINITIVE);
        } else if token.has_form(form::INFINITIVE) {
            // It belongs to the verb before it: «предложи исправить».
            self.descend(Part::Inner);
            self.clause.take_verb(token, form::INFINITIVE);
        } else if token.is(class::SOMEONE) && (clause.expects_verb || clause.has_noun) && !clause.is_negated {
            clause.subject = if token.is(class::MAIN) { Subject::Main } else { Subject::Other };
            (clause.actor, clause.has_subject, clause.expects_verb) = (Some(token.span), true, true);
        } else if clause.expects_verb && !token.is_known() && is_before_object && !clause.has_verb() {
            clause.take_verb(token, form::BASE | form::THIRD);
        } else if clause.expects_verb {
            // Where objects may come first, only an unknown word may be a verb that the next one depends on.
            let is_object = token.is(class::FREE_ORDER) && token.form == 0 && !clause.has_verb();
            (clause.expects_verb, clause.has_noun) = (is_object, !is_object);
        } else if token.has_form(form::THIRD | form::PAST) && clause.part == Part::Inner && !clause.has_verb() {
            clause.head_form = form::THIRD;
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

/// Whether a list of verbs goes on, with the main clause still to come: "Before you push, merge or tag, ask".
fn lists_on(ahead: &[Token]) -> bool {
    let last_comma = ahead.iter().rposition(|token| token.is(class::COMMA)).unwrap_or_default();
    ahead[..last_comma].iter().any(|token| token.is(class::AND))
        && !is_at(ahead, last_comma + 1, class::AND | class::THEN)
}
