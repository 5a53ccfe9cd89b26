//! Where one clause ends and another begins: punctuation, conjunctions and imperatives.

use super::{LOOKAHEAD, Part, Walk};
use crate::model::statement::Subject;
use crate::prose::tokens::{Token, is_at};
use crate::prose::word::{class, form};

impl Walk<'_> {
    pub(super) fn punctuate(&mut self, index: usize) {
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
            // "Instead of reporting it, fix it."
            _ if is_at(self.tokens, 0, class::INSTEAD)
                && index < LOOKAHEAD
                && !self.behind(index).any(|token| token.is(class::COMMA))
                && !lists_on(ahead) =>
            {
                self.restart();
            }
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
            // "You work through the plan, committing each task."
            Part::Main
                if self.clause.has_subject
                    && self.clause.has_verb()
                    && self.clause.head & (class::COPULA | class::REPORT) == 0
                    && self.next_has_form(index, form::GERUND) =>
            {
                self.carry_on();
                self.clause.takes_gerund = true;
            }
            Part::Main => {
                self.clause.expects_verb = self.clause.has_verb() || !self.clause.has_noun || self.clause.is_negated;
            }
        }
    }

    /// After a comma or "and", a verb joins the inner clause if that has one like it, and else the main one.
    fn leave_inner(&mut self, index: usize) {
        // "…a change that adds, renames or removes files".
        let next = self.ahead(index).iter().take(2).find(|next| !next.is(class::AND));
        let is_alike = next.is_some_and(|next| next.form & self.clause.head_form & !self.main.head_form != 0);
        let has_own_verb =
            self.clause.has_verb() && self.clause.head_form & (form::BASE | form::INFINITIVE) == 0 && !is_alike;
        let is_long = self.next_is(index, class::AND) && !self.clause.is_at_list(self.tokens, index);
        if has_own_verb || (is_long && !is_alike) {
            self.clause = self.main;
        }
        self.clause.expects_verb = true;
    }

    /// An imperative form starts a main clause wherever it stands, and only its own "not" negates it.
    pub(super) fn command(&mut self, index: usize) {
        let before = self.behind(index).find(|token| !token.is(class::FILLER));
        let is_negated = before.is_some_and(|token| token.is(class::NOT));
        let is_firm = self.clause.is_firm || (!is_negated && self.tokens[index].form == form::IMPERATIVE);
        self.restart();
        (self.clause.is_negated, self.clause.is_firm, self.clause.is_aside) = (is_negated, is_firm, false);
        self.clause.take_verb(&self.tokens[index], form::IMPERATIVE | form::BASE);
    }

    /// Words that join clauses or begin inner ones.
    pub(super) fn connect(&mut self, index: usize) -> bool {
        let token = &self.tokens[index];
        let clause = self.clause;
        let is_before_verb = self.tokens[index + 1..].iter().take(3).find(|next| !next.is(class::FILLER));
        let is_before_verb = is_before_verb.is_some_and(|next| next.has_form(form::BASE) || next.is(class::NOT));
        let is_before_act = self.next_has_form(index, form::GERUND) && clause.has_verb();
        if index == 0
            && token.is(class::MODAL)
            && !token.is(class::FREE_ORDER)
            && self.next_is(index, class::DETERMINER)
        {
            // "Should the build fail, …"
            self.descend(Part::Leading);
        } else if token.is(class::BUT)
            && self.previous_is(index, class::PRONOUN)
            && self.previous_is(index, class::EVERYTHING)
        {
            // "Do anything but deploy."
            self.descend(Part::Inner);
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
            // "Git commit + push": a command may stand for the first verb.
            let has_deed = clause.has_verb() || (!clause.has_noun && self.previous_is(index, class::COMMAND));
            match clause.part {
                Part::Inner => self.leave_inner(index),
                _ => self.clause.expects_verb |= has_deed || clause.is_negated,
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
            } else if clause.head & class::RUN != 0
                && (self.previous_is(index, class::PROFILE) || !self.previous_is(index, class::SOMEONE | class::OWN))
            {
                self.clause.expects_verb = true;
            } else {
                self.descend(if clause.has_verb() || clause.has_noun { Part::Inner } else { Part::Leading });
            }
        } else if token.is(class::RELATIVE) && self.introduces_role(index) {
            self.clause.await_verb();
        } else if token.is(class::FOR) && self.is_title(index) && self.next_has_form(index, form::GERUND) {
            // "Agent for deploying services."
            self.restart();
            (self.clause.takes_gerund, self.clause.is_firm) = (true, true);
        } else if token.is(class::FIRST)
            && token.is(class::CONDITION)
            && clause.is_negated
            && clause.head & class::ASK != 0
            && (is_before_act || self.next_is(index, class::YOU))
        {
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
        self.next_has_form(index, form::THIRD)
            && (self.is_title(index) || (is_identity && self.previous_is(index, class::OWN | class::WORKER)))
    }

    /// Whether the sentence so far only names the role.
    fn is_title(&self, index: usize) -> bool {
        let is_name = |token: &Token| !token.is(class::DETERMINER | class::GRAMMAR);
        let is_about_other = self.clause.head != 0 && !self.previous_is(index, class::PROFILE);
        index <= 4
            && !is_about_other
            && self.previous_is(index, class::OWN | class::WORKER)
            && self.tokens[..index].iter().skip(1).all(is_name)
    }
}

/// Whether a list of verbs goes on, with the main clause still to come: "Before you push, merge or tag, ask".
fn lists_on(ahead: &[Token]) -> bool {
    let last_comma = ahead.iter().rposition(|token| token.is(class::COMMA)).unwrap_or_default();
    ahead[..last_comma].iter().any(|token| token.is(class::AND))
        && !is_at(ahead, last_comma + 1, class::AND | class::THEN)
}
