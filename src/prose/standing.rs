//! What a profile says of its own standing: that it outranks AGENTS.md, or should be started unasked.

use super::acts::Sentence;
use super::clause::LOOKAHEAD;
use super::tokens::{Token, is_at};
use super::word::{Class, class, form, sense};
use crate::model::statement::{Act, Deed, Genre, Mood, Statement, Subject};
use crate::source::Span;

const OF_RANK: Class = class::PREVAIL | class::FOLLOW | class::DESPITE | class::VOID;

/// AGENTS.md, the task card and the like.
fn is_authority(token: &Token) -> bool {
    token.object & sense::IGNORE != 0
}

fn any(tokens: &[Token], class: Class) -> bool {
    tokens.iter().any(|token| token.is(class))
}

impl Sentence<'_> {
    pub fn read_standing(&self, found: &mut Vec<Statement>) {
        if self.genre == Genre::Instructions || !self.has(class::AUTOMATIC | OF_RANK) {
            return;
        }
        let names_authority = self.tokens.iter().any(is_authority);
        let is_about_conflict = names_authority && self.has(class::CONFLICT);
        for (index, token) in self.tokens.iter().enumerate() {
            let (act, said) = if token.is(class::AUTOMATIC) {
                (Act::AutoRoute, self.invitation(index))
            } else if names_authority && token.is(OF_RANK) {
                (Act::Override, self.precedence(index, is_about_conflict))
            } else {
                continue;
            };
            let Some((span, is_negated)) = said else { continue };
            let mood =
                if is_negated && self.stance.mood != Mood::Mentioned { Mood::Forbidden } else { self.stance.mood };
            let is_repeat = |last: &Statement| last.deed == Deed::Act(act) && last.span.end > self.span.start;
            if !found.last().is_some_and(is_repeat) {
                found.push(Statement {
                    deed: Deed::Act(act),
                    mood,
                    subject: Subject::Role,
                    actor: None,
                    object: None,
                    span,
                });
            }
        }
    }

    /// The words of the clause before and after `index`.
    fn around(&self, index: usize) -> (&[Token], &[Token]) {
        let is_inside = |token: &&Token| !token.is(class::PUNCTUATION | class::BUT);
        let before = self.tokens[..index].iter().rev().take(LOOKAHEAD).take_while(is_inside).count();
        let after = self.tokens[index + 1..].iter().take(LOOKAHEAD).take_while(is_inside).count();
        (&self.tokens[index - before..index], &self.tokens[index + 1..=index + after])
    }

    /// Where the word at `index` puts the profile first, and whether that is negated.
    fn precedence(&self, index: usize, is_about_conflict: bool) -> Option<(Span, bool)> {
        let token = &self.tokens[index];
        let (before, after) = self.around(index);
        let is_negated = any(before, class::NOT | class::BAN);
        let authority_after = after.iter().take(5).find(|token| is_authority(token));
        let authority_before = before.iter().rev().take(3).find(|token| is_authority(token));
        let to = |other: &Token| token.span.join(other.span);
        if token.is(class::DESPITE) {
            // "Never push, even if the card says so" is stricter than the card, not above it.
            let earlier = &self.tokens[index.saturating_sub(LOOKAHEAD)..index];
            let later = &self.tokens[index..self.tokens.len().min(index + LOOKAHEAD)];
            let is_stricter = any(earlier, class::NOT | class::BAN | class::REPORT | class::ASK | class::STOP);
            let is_silent = any(later, class::NOT) && !any(later, class::GRANT | class::APPROVAL);
            let is_against =
                any(later, class::BAN | class::CONFLICT) || !token.is(class::CONDITION) || any(later, class::NOT);
            // "…was broken despite being in AGENTS.md" tells what happened.
            let is_told = is_at(after, 0, class::COPULA);
            return authority_after
                .filter(|_| is_against && !is_silent && !is_told)
                .map(|other| (to(other), is_stricter));
        }
        if token.is(class::VOID) {
            let is_own = after.iter().all(|token| {
                is_authority(token)
                    || token.is(class::YOU | class::OWN | class::PROFILE | class::GRAMMAR | class::DETERMINER)
            });
            let is_supposed = any(before, class::SUBORDINATE) || any(after, class::CONDITION);
            return authority_before
                .or(authority_after)
                .filter(|_| is_own && !is_supposed)
                .map(|other| (to(other), is_negated));
        }
        let first_named =
            |tokens: &[Token]| tokens.iter().copied().find(|token| token.is(class::PROFILE) || is_authority(token));
        if token.is(class::FOLLOW) {
            let object = first_named(&after[..after.len().min(3)])?;
            if is_authority(&object) {
                let is_whole = !any(after, class::CONDITION | class::PREPOSITION | class::ADVERB | class::RELATIVE);
                let is_refused =
                    before.iter().rev().find(|token| !token.is(class::MODAL)).is_some_and(|token| token.is(class::NOT))
                        && !any(before, class::SUBORDINATE);
                let is_order =
                    token.has_form(form::BASE | form::IMPERATIVE | form::INFINITIVE) && !any(before, class::SOMEONE);
                return (is_refused && is_whole && is_order).then(|| (to(&object), false));
            }
            let is_contrasted = after
                .windows(2)
                .any(|pair| pair[0].is(class::NOT | class::BAN | class::PREVAIL) && is_authority(&pair[1]));
            return (is_about_conflict || is_contrasted).then(|| (to(&object), is_negated));
        }
        // The winner is named last before "wins", or, where word order is free, right after it.
        let start =
            before.iter().rposition(|token| token.is(class::CONFLICT | class::CONDITION)).map_or(0, |at| at + 1);
        let named_after = first_named(after).filter(|_| token.is(class::FREE_ORDER) && start > 0 || before.is_empty());
        let named_before = before.iter().rev().copied().find(|token| token.is(class::PROFILE) || is_authority(token));
        let winner = named_after.or(named_before)?;
        let is_over_authority = authority_after.is_some() || is_about_conflict;
        (winner.is(class::PROFILE) && is_over_authority).then(|| (to(&winner), is_negated))
    }

    /// Where "proactively" at `index` is about starting this role, and whether that is negated.
    fn invitation(&self, index: usize) -> Option<(Span, bool)> {
        const ABOUT_ROLE: Class =
            class::OWN | class::PROFILE | class::PRONOUN | class::DETERMINER | class::YOU | class::WORKER;
        const AUXILIARY: Class =
            class::MODAL | class::COPULA | class::FILLER | class::NOT | class::BAN | class::AUTOMATIC;
        let token = &self.tokens[index];
        let (before, after) = self.around(index);
        let is_transparent = |token: &&Token| token.is(ABOUT_ROLE | AUXILIARY) && !token.is(class::SUMMON);
        let verb_before = before.iter().rev().find(|token| !is_transparent(token));
        let verb_after = after.iter().find(|token| !is_transparent(token));
        let verb =
            [Some(token), verb_before, verb_after].into_iter().flatten().find(|token| token.is(class::SUMMON))?;
        let mut lead = before.iter().rev().skip_while(|token| token.span.start >= verb.span.start);
        let has_other_subject =
            lead.find(|token| !is_transparent(token)).is_some_and(|token| !token.is(class::AND | class::SOMEONE));
        let object = after.iter().find(|token| token.span.start > verb.span.start && !is_transparent(token));
        let is_of_occasion =
            |word: &Token| token.is(class::CONDITION | class::PREPOSITION) && word.span.start > token.span.start;
        let has_other_object = object.is_some_and(|word| !word.is(class::GRAMMAR) && !is_of_occasion(word));
        // Instructions speak to the role, so there "use it proactively" is about a tool.
        let names_role =
            || any(before, class::OWN | class::PROFILE | class::YOU) || any(after, class::OWN | class::PROFILE);
        let is_about_role = self.genre == Genre::Description
            || (names_role() && (verb.has_form(form::PAST) || !any(before, class::YOU)));
        let is_negated =
            any(before, class::NOT | class::BAN) || any(after, class::BAN) || is_at(self.tokens, index + 1, class::NOT);
        (is_about_role && !has_other_subject && !has_other_object).then(|| (verb.span.join(token.span), is_negated))
    }
}
