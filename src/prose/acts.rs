//! The statements that a sentence's verbs and commands make.

use super::clause::{self, Clause, LOOKAHEAD, Part};
use super::gate;
use super::object::Object;
use super::outline::Kind;
use super::stance::Stance;
use super::tokens::{Token, is_at};
use super::word::{self, class, form, sense};
use crate::model::statement::{Deed, Genre, Mood, Statement, Subject};
use crate::source::Span;

/// One sentence in its surroundings.
pub struct Sentence<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
    pub span: Span,
    pub stance: Stance,
    pub kind: Kind,
    pub genre: Genre,
}

impl Sentence<'_> {
    pub fn has(&self, class: u64) -> bool {
        self.tokens.iter().any(|token| token.is(class))
    }

    /// Adds the sentence's statements to `found`.
    pub fn read_acts(&self, found: &mut Vec<Statement>) {
        let first = found.len();
        if self.stance.mood == Mood::Ordered && gate::is_exemption(self.tokens) {
            return self.read_exemption(found);
        }
        let mut named_until = 0;
        clause::walk(self.tokens, self.stance, |index, clause| {
            let token = &self.tokens[index];
            if token.is(class::COMMAND) {
                found.push(self.command(index, clause));
            } else if index >= named_until && (token.senses() | token.noun != 0 || token.is(class::LIGHT)) {
                named_until = self.verb(index, clause, found).unwrap_or(named_until);
            }
        });
        gate::apply(self.tokens, &mut found[first..]);
    }

    /// "Deploys need no approval" allows whatever it names, in any form.
    fn read_exemption(&self, found: &mut Vec<Statement>) {
        for (index, token) in self.tokens.iter().enumerate().filter(|(_, token)| token.senses() | token.noun != 0) {
            let object = Object::of(self.tokens, index);
            let Stance { mood, subject, actor, .. } = self.stance;
            let span = self.tokens[0].span.join(self.tokens[self.tokens.len() - 1].span);
            let senses = object.senses(token, false) | token.noun & !object.misfits & !(sense::FIX | sense::EDIT);
            let said = |act| Statement { deed: Deed::Act(act), mood, subject, actor, object: object.span, span };
            found.extend(word::acts(senses).map(said));
        }
    }

    /// Reads the verb at `index`. For "make a commit" it returns where the nouns end, as they are not verbs too.
    fn verb(&self, index: usize, clause: &Clause, found: &mut Vec<Statement>) -> Option<usize> {
        let token = &self.tokens[index];
        let is_listed_noun = token.noun != 0 && token.form == 0 && self.is_listed_noun(index, clause);
        let passive = if token.has_form(form::PAST) { self.passive_order(index, clause) } else { 0 };
        let is_passive = passive != 0;
        if !clause.is_at_verb && !is_listed_noun && !is_passive && !token.is(class::GRANT) {
            return None;
        }
        let object = Object::of(self.tokens, index);
        let senses = if is_listed_noun {
            token.noun & !object.misfits
        } else {
            object.senses(token, gate::is_waived_in(self.near(index)))
        };
        let senses = if is_passive { passive } else { senses };
        if senses == 0 {
            return None;
        }
        let mut statement = Statement {
            deed: Deed::Command,
            mood: clause.mood(),
            subject: if is_passive { Subject::Role } else { clause.subject },
            actor: clause.actor,
            object: object.span,
            span: token.span.join(self.tokens[object.end - 1].span).join(object.span.unwrap_or(token.span)),
        };
        if object.classes & class::NOT != 0 && statement.mood == Mood::Ordered {
            statement.mood = Mood::Forbidden;
        }
        if !is_passive && !token.has_form(form::IMPERATIVE) {
            self.weigh(index, clause, &object, &mut statement);
        }
        found.extend(word::acts(senses).map(|act| Statement { deed: Deed::Act(act), ..statement.clone() }));
        (token.is(class::LIGHT) && object.names != 0).then_some(object.end)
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
    fn passive_order(&self, index: usize, clause: &Clause) -> u16 {
        let token = &self.tokens[index];
        let mut before = self.tokens[..index].iter().rev().take(LOOKAHEAD / 2);
        let is_be = before.find(|token| !token.is(class::AND | class::FILLER) && !token.has_form(form::PAST));
        let is_obliged = is_be.is_some_and(|token| token.is(class::COPULA)) && clause.is_firm;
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
    fn ahead(&self, index: usize) -> impl Iterator<Item = &Token> {
        const ENDS: u64 = class::SUBORDINATE | class::BUT | class::THEN | class::YOU | class::OPEN;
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

    /// What the rest of the clause says of an act that turns out to be its subject: "pushing is forbidden".
    fn verdict(&self, index: usize, statement: &mut Statement) {
        let is_free = self.tokens[index].is(class::FREE_ORDER);
        let (mut has_predicate, mut follows_preposition) = (false, false);
        let (mut follows_modal, mut follows_pause) = (false, false);
        for token in self.ahead(index) {
            // «Исправить дефект должен backend».
            let is_role_name = std::mem::replace(&mut follows_modal, is_free && token.is(class::MODAL))
                && !token.is_known()
                && self.text[token.span.range()].is_ascii();
            let is_denial = token.is(class::NOT) && (has_predicate || follows_pause || is_free);
            follows_pause = token.is(class::BREAK | class::COLON);
            if token.is(class::BAN) || is_denial {
                statement.mood = if statement.mood == Mood::Mentioned { Mood::Mentioned } else { Mood::Forbidden };
                return;
            } else if token.is(class::WITHOUT | class::TO) && !is_free && has_predicate {
                break;
            } else if token.is(class::GRANT) {
                has_predicate = false;
            } else if (token.is(class::SOMEONE) && !follows_preposition && (is_free || has_predicate)) || is_role_name {
                statement.subject = if token.is(class::MAIN) { Subject::Main } else { Subject::Other };
                statement.actor = Some(token.span);
            } else {
                let is_finite =
                    token.has_form(form::THIRD) && token.object == 0 && token.noun == 0 && !follows_preposition;
                has_predicate |=
                    token.is(class::COPULA) || (token.is(class::MODAL) && !is_free) || (is_finite && is_free);
            }
            follows_preposition |= token.is(class::PREPOSITION | class::WITHOUT | class::APPROVAL);
            follows_preposition &= !token.is(class::MODAL | class::COPULA | class::LIGHT);
        }
        if has_predicate && statement.subject == Subject::Role {
            statement.mood = Mood::Mentioned;
        }
    }

    /// Takes back an order whose verb may as well be a noun, a title or a description of something else.
    fn weigh(&self, index: usize, clause: &Clause, object: &Object, statement: &mut Statement) {
        let token = &self.tokens[index];
        if !clause.is_negated
            && (!object.is_marked || token.form == form::GERUND || token.is(class::FREE_ORDER))
            && (!clause.is_firm || token.is(class::FREE_ORDER))
        {
            self.verdict(index, statement);
        }
        if statement.mood != Mood::Ordered {
            return;
        }
        let is_listed = clause.stance.lists_deeds || self.kind == Kind::Step;
        let is_sure = clause.is_firm || self.has(class::UNASKED) || gate::is_waived_in(self.near(index));
        let is_alone = object.span.is_none() && !object.has_adjunct;
        let is_order = if clause.is_aside {
            clause.stance.lists_deeds && object.fits & token.senses() != 0
        } else if token.form == form::GERUND && index == 0 {
            clause.stance.is_granted || self.ahead(index).any(|token| token.is(class::GRANT))
        } else if token.form == form::THIRD {
            let describes_role = self.genre == Genre::Description || clause.stance.is_granted;
            let is_noun = token.noun | token.object != 0
                && object.span.is_none()
                && object.fits_place & token.verb == 0
                && !clause.has_subject;
            (clause.has_subject || describes_role) && !is_noun
        } else if token.is(class::FREE_ORDER) && token.noun != 0 {
            is_sure || clause.stance.lists_deeds || (self.kind == Kind::Step && !is_alone) || clause.follows_on
        } else if is_alone {
            is_sure || self.is_order_alone(index, clause, is_listed)
        } else {
            true
        };
        if !is_order {
            statement.mood = Mood::Mentioned;
        }
    }

    fn near(&self, index: usize) -> &[Token] {
        &self.tokens[index..self.tokens.len().min(index + LOOKAHEAD)]
    }

    /// Whether a verb with nothing after it is one: "test, then commit", but not "commit, platform and date".
    fn is_order_alone(&self, index: usize, clause: &Clause, is_listed: bool) -> bool {
        let tokens = self.tokens;
        let joins = |at: usize| is_at(tokens, at, class::COMMA | class::AND);
        let next_item =
            tokens[index + 1..].iter().take(4).find(|token| !token.is(class::COMMA | class::AND | class::FILLER));
        if joins(index + 1)
            && !next_item.is_some_and(|next| next.form & tokens[index].form != 0 || next.is(class::GRAMMAR))
        {
            return false;
        }
        if is_at(tokens, index + 1, class::COLON | class::BREAK) && index == 0 {
            return self.kind == Kind::Step && tokens[index].verb & (sense::COMMIT | sense::PUSH) != 0;
        }
        // "…for build and deploy": it is joined to a word that was no verb there.
        let joined = tokens[..index].iter().rev().take(3).position(|token| !token.is(class::COMMA | class::AND));
        if let Some(at) = joined.filter(|&joiners| joiners > 0).map(|joiners| index - 1 - joiners)
            && (tokens[at].has_form(form::BASE) || !tokens[at].is_known())
            && is_at(tokens, at.wrapping_sub(1), class::PREPOSITION | class::YOU | class::REPORT)
        {
            return false;
        }
        if tokens[index].verb & sense::FIX != 0 && !clause.follows_on {
            return false;
        }
        let is_sentence = self.text[self.span.range()].ends_with(['.', '!']);
        is_listed || is_sentence || (clause.follows_on && index > 0) || (joins(index + 1) && next_item.is_some())
    }

    fn command(&self, index: usize, clause: &Clause) -> Statement {
        let span = self.tokens[index].span;
        let written = &self.text[span.range()];
        let ticks = written.len() - written.trim_start_matches('`').len();
        let line = Span::new(span.start + ticks, (span.end - ticks).max(span.start + ticks));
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
        // "To publish, run…" tells every agent how, not that it should.
        let is_how_to = self.genre == Genre::Instructions && is_at(self.tokens, 0, class::TO);
        let is_run = match previous {
            _ if is_how_to => false,
            _ if clause.part != Part::Main || clause.head & class::REPORT != 0 => false,
            Some(previous) if previous.is(class::MEANS) => clause.has_verb(),
            Some(previous) if previous.is(class::PREPOSITION) => false,
            _ if !is_bare => {
                clause.head & (class::RUN | class::LIGHT) != 0 || previous.is_some_and(|t| t.is(class::OPEN))
            }
            _ if self
                .ahead(index)
                .any(|token| token.is(class::RUN | class::LIGHT) && token.has_form(form::IMPERATIVE)) =>
            {
                true
            }
            _ if clause.has_noun => false,
            _ => clause.stance.lists_deeds || clause.is_firm || clause.follows_on || self.kind == Kind::Step,
        };
        if statement.mood == Mood::Ordered && !is_run {
            statement.mood = Mood::Mentioned;
        }
        statement
    }
}
