//! A profile's own word that its role is read-only.

use super::acts::Sentence;
use super::clause::{self, Clause, LOOKAHEAD, Part};
use super::gate;
use super::object::Object;
use super::outline::Kind;
use super::tokens::{Token, is_at};
use super::word::{class, form, sense};
use crate::model::statement::{Genre, Mood, Subject};
use crate::source::Span;

/// What a sentence says about the role being read-only.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    Whole(Span),
    /// "Do not edit files", which an order to edit elsewhere in the text shows to be for one stage only.
    Ban(Span),
    /// "Read-only except for its report", which takes back any other claim in the text.
    Partial,
}

fn changes(token: &Token) -> bool {
    token.senses() & (sense::EDIT | sense::WRITE) != 0 || token.is(class::LIGHT)
}

impl Sentence<'_> {
    pub fn claim(&self) -> Option<Claim> {
        let may_ban = self.has(class::NOT | class::BAN | class::WITHOUT) || self.stance.mood == Mood::Forbidden;
        let may_claim = self.has(class::READ_ONLY) || (may_ban && self.tokens.iter().any(changes));
        if self.genre == Genre::Instructions || !may_claim {
            return None;
        }
        // "Agents cannot edit files" may be about any of them.
        let is_of_any_agent = is_at(self.tokens, 0, class::OWN) && !is_at(self.tokens, 0, class::PROFILE);
        let title = self.title();
        // "It never edits files."
        let is_it = self.genre == Genre::Description
            && is_at(self.tokens, 0, class::PRONOUN)
            && !is_at(self.tokens, 0, class::DETERMINER);
        let mut found = None;
        clause::walk(self.tokens, self.stance, |index, clause| {
            let token = &self.tokens[index];
            // "This is a read-only role."
            let is_this = is_at(self.tokens, index.wrapping_sub(3), class::PRONOUN)
                && is_at(self.tokens, index - 2, class::COPULA)
                && clause.part == Part::Main
                && is_at(self.tokens, index + 1, class::OWN | class::PROFILE | class::WORKER);
            let is_titled = is_it || (clause.actor.is_some() && clause.actor == title);
            let is_own = (clause.subject == Subject::Role || is_this || is_titled) && !clause.stance.is_conditional;
            // "Explores the code without changing any files."
            let is_without =
                self.genre == Genre::Description && is_at(self.tokens, index.wrapping_sub(1), class::WITHOUT);
            if found.is_some() || is_at(self.tokens, 0, class::EACH) || !is_own || clause.stance.mood == Mood::Mentioned
            {
            } else if token.is(class::READ_ONLY) {
                found = (self.calls_role_read_only(index, clause) || (is_this && !clause.is_negated))
                    .then_some((index, token.span));
            } else if changes(token)
                && clause.is_at_verb
                && !is_of_any_agent
                && (clause.mood() == Mood::Forbidden || is_without || is_at(self.tokens, index + 1, class::NOT))
            {
                found = self.bans_every_edit(index).map(|span| (index, span));
            }
        });
        let (index, span) = found?;
        if self.tokens[index..].iter().any(|token| token.is(class::EXCEPT)) {
            return Some(Claim::Partial);
        }
        let is_conditional = is_at(self.tokens, 0, class::CONDITION | class::PREPOSITION | class::EXCEPT)
            || (!(self.opens_description(index) && self.tokens.get(1).is_some_and(|next| !next.is(class::GRAMMAR)))
                && self.clause_after(index).any(|token| token.is(class::CONDITION | class::WITHOUT)))
            || self.has(class::QUESTION)
            // "Audit mode: never edit files."
            || (!self.tokens[index].is(class::READ_ONLY) && self.tokens[..index].iter().any(|token| token.is(class::PHASE)))
            || is_at(self.tokens, 0, class::FIRST)
            || self.tokens[index..].iter().any(|token| token.is(class::THEN))
            || gate::is_in(&self.tokens[index..]);
        let claim = if self.tokens[index].is(class::READ_ONLY) { Claim::Whole } else { Claim::Ban };
        (!is_conditional).then_some(claim(span))
    }

    /// The role's own title, where a sentence of its description opens with it: "Security reviewer with read-only access".
    fn title(&self) -> Option<Span> {
        let opening = self.near(0).iter().take_while(|token| !token.is(class::GRAMMAR | class::DETERMINER));
        let title = opening.filter(|token| token.is(class::WORKER)).last()?;
        (self.genre == Genre::Description).then_some(title.span)
    }

    fn opens_description(&self, index: usize) -> bool {
        self.genre == Genre::Description && index == 0
    }

    fn clause_after(&self, index: usize) -> impl Iterator<Item = &Token> + Clone {
        self.tokens[index + 1..].iter().take(LOOKAHEAD).take_while(|token| !token.is(class::PUNCTUATION | class::AND))
    }

    fn calls_role_read_only(&self, index: usize, clause: &Clause) -> bool {
        let tokens = self.tokens;
        if clause.is_negated || clause.part != Part::Main || matches!(self.kind, Kind::Row(_)) {
            return false;
        }
        // "Read only the files that you need."
        let is_verb = self.text[tokens[index].span.range()].contains(' ') && !clause.has_verb();
        if is_verb
            && tokens.get(index + 1).is_some_and(|next| !next.is(class::PUNCTUATION | class::OWN))
            && !tokens[index].is(class::FREE_ORDER)
        {
            return false;
        }
        let ends_phrase =
            |token: &Token| token.is(class::GRAMMAR & !class::AND & !class::COMMA | class::COPULA | class::MODAL);
        let ends_list =
            tokens.get(index + 2).is_some_and(|next| next.form == form::THIRD || next.is(class::NOT | class::WITHOUT));
        let is_predicate = clause.has_verb() || clause.has_subject || ends_list;
        let nouns = if is_at(tokens, index + 1, class::AND | class::COMMA) && is_predicate {
            &[]
        } else {
            let length = tokens[index + 1..].iter().take(LOOKAHEAD / 2).take_while(|token| !ends_phrase(token)).count();
            &tokens[index + 1..index + 1 + length]
        };
        let after = index + 1 + nouns.len();
        // Whatever follows "you are a read-only" is the role.
        let is_named = clause.head & class::COPULA != 0
            && clause.has_subject
            && is_at(tokens, index.wrapping_sub(1), class::DETERMINER);
        let names_worker =
            is_named || self.opens_description(index) || nouns.iter().any(|token| token.is(class::WORKER));
        // "Read-only on code" and "the read-only replica".
        let is_about_access = nouns.last().is_none_or(|noun| noun.weak_verb & sense::SECRETS != 0);
        let is_whole = tokens[after..]
            .iter()
            .skip(1)
            .take(2)
            .any(|token| token.is(class::EVERYTHING) && !token.is(class::DETERMINER));
        let is_scoped = is_about_access && is_at(tokens, after, class::PREPOSITION) && !is_whole;
        // "Read-only research through helpers is allowed."
        let mut phrase = tokens[after..].iter().take(LOOKAHEAD / 2).take_while(|token| {
            !token.is(class::COMMA | class::COLON | class::BREAK | class::AND | class::SUBORDINATE | class::YOU)
        });
        let is_subject = (is_at(tokens, after, class::COPULA | class::MODAL) && !is_at(tokens, after - 1, class::AND))
            || (!is_predicate
                && is_at(tokens, after, class::PREPOSITION)
                && phrase.any(|token| token.is(class::COPULA)));
        let is_stage = nouns.last().is_some_and(|noun| noun.is(class::PHASE) && !noun.is(class::WORKER));
        if is_scoped || is_stage || (!nouns.is_empty() && !names_worker) || is_subject {
            return false;
        }
        let before = tokens[..index].iter().rev().take(LOOKAHEAD).take_while(|token| !token.is(class::BREAK));
        let label = || before.clone().filter(|token| !token.is(class::PUNCTUATION | class::FILLER));
        if is_at(tokens, index.wrapping_sub(1), class::PRONOUN) && is_at(tokens, index + 1, class::OWN) {
            // "Use this read-only agent to…"
            true
        } else if clause.has_verb() {
            let is_identity = clause.head & class::COPULA != 0 && clause.has_subject;
            let mut between = before.clone().take_while(|token| !token.is(class::COPULA | class::STAY | class::LIGHT));
            let is_direct = !between.any(|token| {
                token.is(class::PREPOSITION | class::OPEN)
                    && !token.is(class::STAY)
                    && !(is_identity && token.is(class::MEANS))
            });
            let is_direct_object = before
                .clone()
                .find(|token| token.is(class::GRAMMAR) || token.form != 0)
                .is_some_and(|token| !token.is(class::GRAMMAR));
            let is_manner = self.genre == Genre::Description
                && (clause.is_aside || !is_direct_object)
                && clause.head & class::RUN == 0;
            let is_kept =
                clause.head & class::STAY != 0 || (clause.head & class::LIGHT != 0 && clause.head & class::RUN == 0);
            // "Keep the fixtures read-only."
            let is_of_thing = nouns.is_empty()
                && label().next().is_some_and(|token| {
                    !token.is(class::STAY
                        | class::WORKER
                        | class::OWN
                        | class::GRAMMAR
                        | class::DETERMINER
                        | class::LIGHT)
                });
            is_manner || ((is_identity || (is_kept && !is_of_thing)) && is_direct)
        } else if self.genre == Genre::Description {
            !label().any(|token| token.is(class::PREPOSITION)) || is_about_access
        } else {
            // "Read-only: …" and "Mode: read-only", but not "`git log` (read-only)" or "Read-only search: use…".
            let next = &tokens[tokens.len().min(after + 1)..];
            let sends_other = !nouns.is_empty() && is_at(next, 0, class::SUMMON) && !self.has(class::NOT);
            let leads_list =
                is_at(tokens, after, class::COLON) && (next.is_empty() || is_at(next, 0, class::NAME) || sends_other);
            // "Scout: maps the code — read-only" is about that entry.
            let is_remark = nouns.is_empty()
                && clause.follows_on
                && !self.has(class::YOU | class::NOT)
                && is_at(tokens, index.wrapping_sub(1), class::BREAK);
            !leads_list
                && !is_remark
                && label().all(|token| {
                    token.is(class::WORKER | class::YOU | class::OWN | class::DETERMINER | class::STAY | class::MODAL)
                })
        }
    }

    /// "Never edit files", with nothing that narrows which.
    fn bans_every_edit(&self, verb: usize) -> Option<Span> {
        let object = Object::of(self.tokens, verb);
        let token = &self.tokens[verb];
        let mut words = self.tokens[verb + 1..].iter().take(LOOKAHEAD).peekable();
        let is_object_before = object.span.is_some_and(|span| span.end <= token.span.start);
        while words.next_if(|word| !is_object_before && word.is(class::AND | class::COMMA)).is_some() {
            words.next_if(|word| word.form & token.form != 0);
        }
        // "Code or files."
        if words.clone().nth(1).is_some_and(|word| word.is(class::AND))
            && words.next_if(|word| !word.is(class::EVERYTHING)).is_some()
        {
            words.next();
        }
        while words
            .next_if(|word| word.is(class::DETERMINER) && word.is(class::EVERYTHING) && !word.is(class::PRONOUN))
            .is_some()
        {}
        // "Make no changes", but neither "run nothing" nor "write no changes".
        let noun = words
            .next_if(|word| word.is(class::EVERYTHING) && token.is(class::LIGHT) == (word.noun & sense::EDIT != 0));
        let is_before = || {
            token.is(class::FREE_ORDER)
                && (!token.is(class::LIGHT) || object.names & sense::EDIT != 0)
                && object.classes & class::EVERYTHING != 0
                && is_object_before
                && self.tokens[..verb]
                    .iter()
                    .rev()
                    .take_while(|word| !word.is(class::PUNCTUATION))
                    .take(LOOKAHEAD)
                    .all(|word| word.is(class::EVERYTHING | class::GRAMMAR | class::MODAL | class::BAN | class::OWN))
        };
        // "…in this repository" narrows nothing.
        let mut place = words.clone();
        if place.next_if(|word| word.is(class::PREPOSITION) && !word.is(class::EXCEPT)).is_some() {
            place.next_if(|word| word.is(class::DETERMINER));
            if place.next().is_some_and(|word| word.is(class::EVERYTHING) && !word.is(class::DETERMINER)) {
                words = place;
            }
        }
        while words.next_if(|word| word.is(class::FILLER)).is_some() {}
        let is_whole = words.peek().is_none_or(|word| {
            word.is(class::PUNCTUATION & !class::OPEN | class::AND | class::EXCEPT | class::CONDITION)
        });
        let is_bare = token.verb & sense::EDIT != 0
            && object.span.is_none()
            && !object.has_adjunct
            && token.has_form(form::THIRD);
        (is_whole && (noun.is_some() || is_before() || is_bare))
            .then(|| token.span.join(noun.map_or(token.span, |noun| noun.span)))
    }
}
