//! What a clause is made of: its negation, its subject and its verb.

use super::{Part, Walk};
use crate::model::statement::Subject;
use crate::prose::tokens::{Token, is_at};
use crate::prose::word::{class, form};

impl Walk<'_> {
    /// Words that set the mood or the subject of the verb to come.
    pub(super) fn qualify(&mut self, index: usize) -> bool {
        let token = &self.tokens[index];
        let follows_copula =
            self.behind(index).find(|token| !token.is(class::FILLER)).is_some_and(|token| token.is(class::COPULA));
        let is_before_verb = self.next_has_form(index, form::GERUND | form::INFINITIVE);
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

    /// "When the tests pass push the branch" needs no comma.
    fn ends_condition(&self, index: usize) -> bool {
        let token = &self.tokens[index];
        let is_last_word = |word: &Token| {
            word.is(class::OUTCOME | class::NAME)
                || (word.form != 0 && word.form & !(form::THIRD | form::PAST) == 0 && word.object == 0)
        };
        self.clause.part == Part::Leading
            && token.has_form(form::BASE)
            && (token.verb != 0 || token.is(class::RUN | class::ASPECT))
            && self.behind(index).next().is_some_and(is_last_word)
            && (self.next_is(index, class::DETERMINER | class::PRONOUN | class::PREPOSITION | class::COMMAND)
                || self.next_has_form(index, form::GERUND))
            && !self.ahead(index).iter().any(|token| token.is(class::COMMA))
    }

    /// A verb, a subject, or any other word.
    pub(super) fn fill(&mut self, index: usize) {
        let token = &self.tokens[index];
        if self.ends_condition(index) {
            self.carry_on();
        }
        let is_before_object = self.next_is(index, class::DETERMINER | class::PRONOUN);
        let is_before_modal = self.next_is(index, class::MODAL | class::COPULA)
            && !token.is(class::FREE_ORDER)
            && token.form != form::GERUND;
        // "The release-bot pushes the tag": a word that we don't know may be the role's own name.
        let is_doer = token.form == 0
            && !self.clause.has_verb()
            && !token.is(class::DETERMINER | class::PRONOUN | class::QUOTED)
            && token.object | token.noun == 0
            && self.tokens.get(index + 1).is_some_and(|next| next.form == form::THIRD && next.senses() != 0)
            && (is_at(self.tokens, index + 2, class::DETERMINER | class::PRONOUN)
                || !token.is(class::FREE_ORDER) && self.next_is(index, class::FREE_ORDER));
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
            clause.take_verb(token, form::THIRD);
        } else if clause.expects_verb && forms != 0 && !is_before_modal {
            clause.take_verb(token, forms);
        } else if token.form == form::GERUND && previous.is(class::ASPECT) && clause.has_verb() {
            // "Keep pushing."
            clause.take_verb(token, clause.head_form);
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
        } else if (token.is(class::SOMEONE) || is_doer)
            && (clause.expects_verb || clause.has_noun)
            && !clause.is_negated
        {
            clause.subject = if token.is(class::MAIN) { Subject::Main } else { Subject::Other };
            (clause.actor, clause.has_subject, clause.expects_verb) = (Some(token.span), true, true);
        } else if clause.expects_verb
            && token.form == 0
            && token.class & !class::OF_NOUNS == 0
            && is_before_object
            && !clause.has_verb()
        {
            // A verb that we don't know: "sync the branch".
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
