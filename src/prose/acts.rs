//! The statements that a sentence's verbs and commands make.

use super::clause::{self, Clause, LOOKAHEAD, Part};
use super::gate;
use super::object::Object;
use super::outline::Kind;
use super::stance::Stance;
use super::tokens::{Token, is_at};
use super::word::{Class, Senses, class, form, sense};
use crate::model::statement::{Act, Deed, Genre, Mood, Statement};
use crate::source::Span;

/// One sentence in its surroundings.
pub struct Sentence<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
    /// Every class among the tokens.
    pub classes: Class,
    pub span: Span,
    pub stance: Stance,
    pub kind: Kind,
    pub genre: Genre,
}

impl Sentence<'_> {
    pub fn has(&self, class: Class) -> bool {
        self.classes & class != 0
    }

    /// Adds the sentence's statements to `found`.
    pub fn read_acts(&self, found: &mut Vec<Statement>) {
        let first = found.len();
        if self.stance.mood == Mood::Ordered && self.has(class::APPROVAL) && gate::is_exemption(self.tokens) {
            return self.read_exemption(found);
        }
        if !self.tokens.iter().any(|token| token.senses() | token.noun != 0 || token.is(class::COMMAND | class::UNDONE))
        {
            return;
        }
        let mut named_until = 0;
        clause::walk(self.tokens, self.stance, |index, clause| {
            let token = &self.tokens[index];
            if token.is(class::COMMAND) {
                found.push(self.command(index, clause));
            } else if token.is(class::UNDONE) {
                found.extend(self.left_undone(token, clause));
            } else if index >= named_until
                && (token.senses() | token.noun != 0 || token.is(class::LIGHT | class::CHARGE))
            {
                named_until = self.verb(index, clause, found).unwrap_or(named_until);
            }
        });
        gate::apply(self.tokens, &mut found[first..]);
        if found.len() > first && self.has(class::UNREAD) {
            // Words that we can't read may be a ban.
            change_orders(&mut found[first..], Mood::Mentioned);
        }
    }

    /// "Never leave work uncommitted" orders the commit.
    fn left_undone(&self, token: &Token, clause: &Clause) -> impl Iterator<Item = Statement> {
        let is_ordered = clause.mood() == Mood::Forbidden && clause.head & class::STOP != 0 && clause.is_negated;
        let (Clause { subject, actor, .. }, span) = (*clause, self.tokens[0].span.join(token.span));
        let said =
            move |act| Statement { deed: Deed::Act(act), mood: Mood::Ordered, subject, actor, object: None, span };
        acts_of(if is_ordered { token.place } else { 0 }).map(said)
    }

    /// "Deploys need no approval" allows whatever it names, in any form.
    fn read_exemption(&self, found: &mut Vec<Statement>) {
        for (index, token) in self.tokens.iter().enumerate().filter(|(_, token)| token.senses() | token.noun != 0) {
            let object = Object::of(self.tokens, index);
            let Stance { mood, subject, actor, .. } = self.stance;
            let span = self.tokens[0].span.join(self.tokens[self.tokens.len() - 1].span);
            let senses = object.senses(token, false) | token.noun & !object.misfits & !(sense::FIX | sense::EDIT);
            let said = |act| Statement { deed: Deed::Act(act), mood, subject, actor, object: object.span, span };
            found.extend(acts_of(senses).map(said));
        }
    }

    /// Reads the verb at `index`. For "make a commit" it returns where the nouns end, as they are not verbs too.
    fn verb(&self, index: usize, clause: &Clause, found: &mut Vec<Statement>) -> Option<usize> {
        let token = &self.tokens[index];
        let is_listed_noun =
            token.noun != 0 && (token.form == 0 || !clause.is_at_verb) && self.is_listed_noun(index, clause);
        let passive = if token.has_form(form::PAST) { self.passive_order(index, clause) } else { 0 };
        let is_passive = passive != 0;
        if !clause.is_at_verb && !is_listed_noun && !is_passive && !token.is(class::GRANT | class::DUTY) {
            return None;
        }
        let mut object = Object::of(self.tokens, index);
        object.has_sure_verb = self.is_surely_verb(index, clause);
        let senses =
            if is_listed_noun { token.noun & !object.misfits } else { object.senses(token, self.is_unasked(index)) };
        let senses = if is_passive { passive } else { senses };
        if senses == 0 {
            return None;
        }
        let mut statement = Statement {
            deed: Deed::Command,
            mood: if is_passive
                && clause.part == Part::Inner
                && !clause.is_negated
                && (!clause.is_firm || !self.has(class::SUBORDINATE | class::REPORT))
            {
                clause.stance.mood
            } else {
                clause.mood()
            },
            subject: if is_passive { clause.stance.subject } else { clause.subject },
            actor: clause.actor,
            object: object.span,
            span: token.span.join(self.tokens[object.end - 1].span).join(object.span.unwrap_or(token.span)),
        };
        if object.classes & class::NOT != 0 && statement.mood == Mood::Ordered {
            statement.mood = Mood::Forbidden;
        }
        // «Пуши» is an imperative and a plural noun.
        if is_listed_noun || (token.has_form(form::IMPERATIVE) && token.noun != 0 && object.span.is_none()) {
            self.verdict(index, &mut statement);
        } else if !is_passive && !token.has_form(form::IMPERATIVE) {
            self.weigh(index, clause, &object, &mut statement);
        }
        if statement.mood == Mood::Ordered && (self.is_how_to(clause) || self.is_remedy()) {
            statement.mood = Mood::Mentioned;
        }
        found.extend(acts_of(senses).map(|act| Statement { deed: Deed::Act(act), ..statement.clone() }));
        (token.is(class::LIGHT | class::CHARGE) && object.names != 0).then_some(object.end)
    }

    /// Whether its place shows the word at `index` to be a verb, and not the first of two nouns as in "commit log".
    fn is_surely_verb(&self, index: usize, clause: &Clause) -> bool {
        let Some(previous) = index.checked_sub(1).map(|at| &self.tokens[at]) else {
            return self.kind == Kind::Step
                && !self.near(0).iter().take(4).any(|token| token.is(class::COLON | class::BREAK));
        };
        let follows_condition = is_at(self.tokens, 0, class::CONDITION)
            && clause.part == Part::Main
            && !self.tokens[..index - 1].iter().take(LOOKAHEAD).any(|token| token.is(class::COMMA));
        previous.is(class::THEN | class::FIRM | class::MODAL | class::GRANT | class::YOU | class::UNASKED | class::DUTY)
            || (previous.is(class::COMMA | class::COLON) && follows_condition)
            || (previous.is(class::AND) && is_at(self.tokens, index.wrapping_sub(2), class::PRONOUN))
    }

    /// Whether the act at `index` is said to need nobody's word.
    pub fn is_unasked(&self, index: usize) -> bool {
        let around = &self.tokens[index.saturating_sub(LOOKAHEAD / 2)..self.tokens.len().min(index + LOOKAHEAD)];
        gate::is_waived_in(self.near(index)) || gate::is_dismissed_in(around)
    }

    /// "To publish, run…" and the steps under "Releasing" tell every agent how, not that it should.
    fn is_how_to(&self, clause: &Clause) -> bool {
        self.genre == Genre::Instructions
            && (clause.stance.is_manual || is_at(self.tokens, 0, class::TO | class::FOR))
            && !self.has(class::FIRM | class::UNASKED | class::AUTOMATIC | class::WITHOUT)
    }

    /// "Fix: remove the file" is a line of a finding, unless it is a numbered step.
    fn is_remedy(&self) -> bool {
        self.kind != Kind::Step && self.tokens[0].noun & sense::FIX != 0 && is_at(self.tokens, 1, class::COLON)
    }

    /// «Разрешено: коммит, пуш».
    fn is_listed_noun(&self, index: usize, clause: &Clause) -> bool {
        let starts_item = index == 0 || is_at(self.tokens, index - 1, class::COLON | class::COMMA | class::AND);
        let is_ruled_on = self.ahead(index).any(|token| token.is(class::BAN | class::GRANT));
        let is_listed = clause.stance.is_granted || clause.stance.mood == Mood::Forbidden;
        let is_modifier = !self.tokens[index].is(class::FREE_ORDER)
            && self.tokens.get(index + 1).is_some_and(|next| !next.is(class::GRAMMAR | class::COPULA));
        starts_item && !is_modifier && !clause.has_verb() && (is_listed || is_ruled_on)
    }

    /// The senses ordered by "all changes must be committed" or "packages may be installed without asking".
    fn passive_order(&self, index: usize, clause: &Clause) -> Senses {
        let token = &self.tokens[index];
        let mut before = self.tokens[..index].iter().rev().take(LOOKAHEAD / 2);
        let is_be = before.find(|token| !token.is(class::AND | class::FILLER) && !token.has_form(form::PAST));
        // "Work is not done until it is pushed."
        let is_goal =
            |words: &[Token]| words[0].is(class::NOT) && words[1].is(class::OUTCOME) && words[2].is(class::CONDITION);
        let is_goal = self.tokens[index.saturating_sub(LOOKAHEAD / 2)..index].windows(3).any(is_goal);
        // "Make sure that all your work is committed."
        let earlier = &self.tokens[index.saturating_sub(LOOKAHEAD / 2)..index];
        let is_of_work = |noun: &Token| {
            noun.object & noun.place & sense::COMMIT != 0 || noun.is(class::PRONOUN) && noun.is(class::EVERYTHING)
        };
        let is_ensured = is_at(earlier, 0, class::GOAL) && earlier.iter().any(is_of_work);
        let is_plain = !self.has(class::NOT | class::SOMEONE | class::BAN)
            && !earlier.iter().skip(2).any(|token| token.is(class::SUBORDINATE | class::GIVEN));
        if is_plain && (is_ensured || (self.stance.is_goal && !self.has(class::SUBORDINATE))) {
            return token.verb & (sense::COMMIT | sense::PUSH);
        }
        let is_obliged = is_be.is_some_and(|token| token.is(class::COPULA))
            && (is_goal || (clause.is_firm && !clause.stance.is_doubtful));
        let mut phrase = self.ahead(index).take_while(|token| !token.is(class::WITHOUT));
        if !token.has_form(form::PAST) || !is_obliged || phrase.any(|token| token.is(class::SOMEONE)) {
            return 0;
        }
        // Without "unasked", most passives state a standard for the work and not who meets it.
        let is_unasked =
            self.ahead(index).any(|token| token.is(class::UNASKED)) || gate::is_waived_in(self.near(index));
        let fitting = before.fold(0, |senses, noun| senses | noun.object & if is_unasked { !0 } else { noun.place });
        token.senses() & fitting & if is_unasked { !0 } else { sense::COMMIT | sense::PUSH }
    }

    /// The rest of the clause after `index`, through a list.
    pub fn ahead(&self, index: usize) -> impl Iterator<Item = &Token> {
        const ENDS: Class = class::SUBORDINATE | class::BUT | class::THEN | class::YOU | class::OPEN;
        let ends = if self.tokens[index].is(class::FREE_ORDER) { ENDS & !class::YOU } else { ENDS };
        let rest = &self.tokens[index + 1..];
        let goes_on = move |&(at, token): &(usize, &Token)| {
            let is_brief = || rest.len() - at <= 4 && !rest[at..].iter().any(|token| token.has_form(form::BASE));
            let starts_clause = token.is(class::COMMA | class::AND)
                && rest
                    .get(at + 1)
                    .is_some_and(|next| next.senses() | next.noun == 0 && !next.is(class::AND | class::NAME));
            !token.is(ends) && !starts_clause && (!token.is(class::BREAK | class::COLON) || is_brief())
        };
        rest.iter().enumerate().take(LOOKAHEAD).take_while(goes_on).map(|(_, token)| token)
    }

    /// Whether the command at `index` is one of several things in a parenthesis.
    fn is_among_examples(&self, index: usize) -> bool {
        is_at(self.tokens, index + 1, class::COMMA) || is_at(self.tokens, index.wrapping_sub(1), class::COMMA)
    }

    fn command(&self, index: usize, clause: &Clause) -> Statement {
        let span = self.tokens[index].span;
        let written = &self.text[span.range()];
        let ticks = written.len() - written.trim_start_matches('`').len();
        let line = Span::new(0, written.trim_matches('`').len()).shifted(span.start + ticks);
        let mut statement = Statement {
            deed: Deed::Command,
            mood: clause.mood(),
            subject: clause.subject,
            actor: clause.actor,
            object: Some(line),
            span: line,
        };
        let is_bare = !clause.has_verb();
        if is_bare || self.tokens[index.saturating_sub(1)].is(class::FREE_ORDER) {
            self.verdict(index, &mut statement);
        }
        let before = self.tokens[..index].iter().rev().take(LOOKAHEAD);
        let mut before = before.filter(|token| !token.is(class::COMMAND | class::AND | class::COMMA | class::FILLER));
        let previous = before.next();
        let is_run = match previous {
            _ if self.is_how_to(clause) => false,
            _ if clause.part != Part::Main || clause.head & class::REPORT != 0 => false,
            Some(previous) if previous.is(class::MEANS) => clause.has_verb(),
            Some(previous) if previous.is(class::PREPOSITION) => false,
            _ if !is_bare => {
                clause.head & (class::RUN | class::LIGHT) != 0
                    || (previous.is_some_and(|t| t.is(class::OPEN)) && !self.is_among_examples(index))
            }
            _ if self
                .ahead(index)
                .any(|token| token.is(class::RUN | class::LIGHT) && token.has_form(form::IMPERATIVE)) =>
            {
                true
            }
            // "`go get -tool` adds them."
            _ if self.tokens.get(index + 1).is_some_and(|next| next.form == form::THIRD) => false,
            _ if clause.has_noun || self.is_catalogue_entry(index) => false,
            _ if clause.stance.is_doubtful => clause.is_firm,
            // "Module missing → `npm ci`".
            Some(arrow) if arrow.is(class::BREAK) && self.has(class::OUTCOME | class::CONDITION) => true,
            // "Deploy: `make ship`" is a line of an instruction file's list of commands.
            Some(label) if label.is(class::COLON) && self.genre == Genre::Instructions => clause.stance.lists_deeds,
            _ => clause.stance.lists_deeds || clause.is_firm || clause.follows_on || self.kind == Kind::Step,
        };
        if statement.mood == Mood::Ordered && !is_run {
            statement.mood = Mood::Mentioned;
        }
        statement
    }
}

/// Gives another mood to those of `statements` that are orders.
pub fn change_orders(statements: &mut [Statement], mood: Mood) {
    statements.iter_mut().filter(|statement| statement.mood == Mood::Ordered).for_each(|order| order.mood = mood);
}

/// The acts of a set of senses, each once.
pub fn acts_of(senses: Senses) -> impl Iterator<Item = Act> {
    const ACTS: [(Senses, Act); 12] = [
        (sense::INSTALL | sense::ADD, Act::Install),
        (sense::COMMIT, Act::Commit),
        (sense::PUSH, Act::Push),
        (sense::MERGE, Act::Merge),
        (sense::DEPLOY | sense::SHIP | sense::ROLL | sense::RESTART, Act::Deploy),
        (sense::PUBLISH | sense::UPLOAD, Act::Publish),
        (sense::DELETE | sense::TIDY, Act::Delete),
        (sense::SECRETS, Act::Secrets),
        (sense::SEND | sense::FILE | sense::CALL, Act::External),
        (sense::FIX | sense::EDIT | sense::WRITE, Act::Edit),
        (sense::ACCEPT, Act::Accept),
        (sense::IGNORE, Act::Override),
    ];
    ACTS.iter().filter(move |(of, _)| of & senses != 0).map(|&(_, act)| act)
}
