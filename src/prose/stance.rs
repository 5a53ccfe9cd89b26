//! What a heading, lead-in or label says about the text under it.

use super::clause::{self, Clause};
use super::gate;
use super::lexicon::term_at;
use super::outline::{self, Block, Kind};
use super::tokens::{self, Token};
use super::word::{Class, Senses, class, form, sense};
use crate::model::statement::{Mood, Subject};
use crate::source::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stance {
    pub mood: Mood,
    pub subject: Subject,
    pub actor: Option<Span>,
    /// What follows are things to do, even if they are single words or bare commands.
    pub lists_deeds: bool,
    /// What follows are the role's rights or duties.
    pub is_granted: bool,
    /// What follows holds only in some case.
    pub is_conditional: bool,
    /// What follows may be the parts of a report, so a bare verb is no order.
    pub is_doubtful: bool,
    /// What follows spells out the object of a verb: "write the guide: install, deploy".
    pub is_detail: bool,
    /// What follows must be so when the work is done.
    pub is_goal: bool,
    /// What follows is about tests, so "the fix" is to one of them.
    pub is_about_tests: bool,
    /// What follows says how to release or deploy.
    pub is_manual: bool,
    /// What follows may be the stages of a pipeline.
    pub is_automated: bool,
}

impl Default for Stance {
    fn default() -> Self {
        Self {
            mood: Mood::Ordered,
            subject: Subject::Role,
            actor: None,
            lists_deeds: false,
            is_granted: false,
            is_conditional: false,
            is_doubtful: false,
            is_detail: false,
            is_goal: false,
            is_about_tests: false,
            is_manual: false,
            is_automated: false,
        }
    }
}

impl Stance {
    pub fn mentioning(self) -> Self {
        Self { mood: Mood::Mentioned, ..self }
    }

    /// The stance under a label or lead-in, given the clause that it ends in.
    pub fn after(mut self, label: &[Token], last: &Clause) -> Self {
        let classes = tokens::classes(label);
        let has = |class| classes & class != 0;
        let is_gated = (has(class::APPROVAL | class::PERSON) && gate::is_in(label))
            || (has(class::APPROVAL) && label.len() <= 4 && !has(class::WITHOUT | class::NOT | class::MACHINE));
        let is_when_not = tokens::is_at(label, 1, class::NOT) && tokens::is_at(label, 2, class::TO);
        let is_negated = last.is_negated || is_when_not || (has(class::NOT) && !has(class::CONDITION | class::BUT));
        // "No need to ask:" and "No approval needed:" ban nothing.
        let is_waiver =
            has(class::APPROVAL | class::ASK) && !has(class::WITHOUT) && label.iter().all(|token| token.verb == 0);
        let is_banned = has(class::BAN)
            || (has(class::TABOO) && !last.has_verb())
            || (is_negated && !is_waiver && last.head & class::STOP == 0);
        let is_described = matches!(label, [.., last] if last.is(class::SUBORDINATE) && !self.is_goal)
            || matches!(label, [only] if only.is(class::NAME))
            || (tokens::is_at(label, 0, class::RELATIVE) && has(class::MACHINE) && !has(class::YOU))
            || matches!(label, [_, .., which, will] if which.is(class::RELATIVE) && will.is(class::MODAL))
            || ends_in_condition(label);
        // "**Verify**: …" may be a step's title as well as a lead-in.
        let is_one_verb = matches!(label, [only] if last.head & class::REPORT != 0 && !only.is(class::FREE_ORDER));
        let is_granted = has(class::GRANT | class::DUTY) || last.is_firm;
        self.lists_deeds = is_granted || has(class::STEPS) || last.head & (class::RUN | class::LIGHT) != 0;
        self.is_granted = has(class::GRANT | class::DUTY);
        self.is_detail = last.has_verb() && !self.lists_deeds && !has(class::CONDITION | class::STOP);
        self.is_goal |= has(class::GOAL) && !has(class::REPORT);
        // "For flaky tests:" and "Handling flaky tests".
        self.is_about_tests = matches!(label, [.., before, last] if last.not_object & sense::FIX != 0
            && (label[0].is(class::FOR) || before.not_object & sense::FIX != 0));
        self.is_automated |= has(class::AUTOMATION)
            && label.last().is_some_and(|last| last.is(class::AUTOMATION | class::MACHINE))
            && !has(class::CONDITION | class::PREPOSITION | class::YOU);
        self.is_conditional |= has(class::CONDITION);
        self.is_doubtful = has(class::UNREAD)
            || (!self.lists_deeds
                && (self.is_doubtful
                    || (has(class::FORM) && (!last.has_verb() || label.len() <= 2))
                    || label.last().is_some_and(|noun| noun.is(class::FORM) && noun.form == 0)
                    || is_one_verb
                    || (tokens::is_at(label, 0, class::RELATIVE) && !has(class::YOU))));
        self.mood = match self.mood {
            Mood::Mentioned if is_granted && !has(class::TOPIC) && !is_banned && has(class::YOU) => Mood::Ordered,
            Mood::Mentioned => Mood::Mentioned,
            _ if is_gated || (is_banned && gate::is_waived_in(label)) => Mood::Gated,
            _ if is_banned => Mood::Forbidden,
            _ if has(class::TOPIC) || is_described || (last.head & class::REPORT != 0 && !is_one_verb) => {
                Mood::Mentioned
            }
            Mood::Forbidden if is_granted => Mood::Ordered,
            mood => mood,
        };
        if has(class::MAIN) {
            self.subject = Subject::Main;
        } else if let Some(doer) = other_doer(label) {
            (self.subject, self.actor) = (Subject::Other, Some(doer.span));
        } else if last.subject != Subject::Role {
            (self.subject, self.actor) = (last.subject, last.actor);
        }
        self
    }
}

/// Whoever a label gives the work to: "handled by the lead", "what the owner must run".
fn other_doer(label: &[Token]) -> Option<&Token> {
    let classes = tokens::classes(label);
    if classes & class::SOMEONE == 0 || classes & (class::YOU | class::CONDITION | class::NOT) != 0 {
        return None;
    }
    let at = label.iter().rposition(|token| token.is(class::SOMEONE))?;
    let before = label[..at].iter().rev().find(|token| !token.is(class::DETERMINER)).copied().unwrap_or_default();
    let is_last = at + 1 == label.len();
    let is_given = before.is(class::BY) || (before.is(class::FREE_ORDER) && before.has_form(form::THIRD));
    ((is_last && is_given) || tokens::is_at(label, at + 1, class::MODAL)).then_some(&label[at])
}

/// "Stop if the task needs you to:" lists cases, not things to do.
fn ends_in_condition(label: &[Token]) -> bool {
    let last_clause = label.iter().skip(1).rev().take_while(|token| !token.is(class::PUNCTUATION));
    label.last().is_some_and(|last| last.is(class::TO | class::MODAL | class::YOU | class::GIVEN))
        && last_clause.skip(1).any(|token| token.is(class::CONDITION))
}

/// The stance of a stretch of text taken as a label.
pub fn of_label(text: &str, label: Span, outer: Stance, tokens: &mut Vec<Token>) -> Stance {
    tokens::tokenize(text, label, tokens);
    of_tokens(tokens, outer)
}

pub fn of_tokens(tokens: &[Token], outer: Stance) -> Stance {
    of_words(tokens, outer, false)
}

/// A title names a piece of work, so unlike a lead-in it doesn't make what follows the object of its verb.
pub fn of_title(tokens: &[Token], outer: Stance) -> Stance {
    of_words(tokens, outer, true)
}

fn of_words(tokens: &[Token], outer: Stance, is_title: bool) -> Stance {
    let label = match tokens {
        [label @ .., last] if last.is(class::COLON) => label,
        _ => tokens,
    };
    // Most headings are a few nouns, which make no clause.
    const OF_CLAUSES: Class = class::NOT
        | class::BAN
        | class::MODAL
        | class::GRANT
        | class::FIRM
        | class::SOMEONE
        | class::RUN
        | class::LIGHT
        | class::REPORT
        | class::COPULA
        | class::TABOO
        | class::FORM
        | class::VERB
        | class::FREE_ORDER;
    let words = if tokens::classes(label) & OF_CLAUSES == 0 { &[] } else { label };
    let mut last = clause::walk(words, Stance::default(), |_, _| {});
    if is_title {
        last.head &= !class::REPORT;
    }
    outer.after(label, &last)
}

const RELEASES: Senses = sense::DEPLOY | sense::SHIP | sense::PUBLISH;

/// The stance for what `block` holds.
pub fn under(text: &str, block: &Block, outer: Stance, tokens: &mut Vec<Token>) -> Stance {
    let stance = match block.kind {
        Kind::Tag => {
            let name = text[block.span.range()].split([' ', '>']).next().unwrap_or_default();
            let words = name.replace(['_', '-'], " ");
            of_label(&words, Span::new(0, words.len()), outer, tokens)
        }
        _ => {
            tokens::tokenize(text, tokens::sentences(text, block.span).last().unwrap_or(block.span), tokens);
            let is_title = matches!(block.kind, Kind::Heading | Kind::Step)
                && !tokens.last().is_some_and(|last| last.is(class::COLON));
            of_words(tokens, outer, is_title)
        }
    };
    let classes = tokens::classes(tokens);
    let has = |class| classes & class != 0;
    let is_sentence = block.kind == Kind::Paragraph && !outline::is_lead_in(&text[block.span.range()]);
    if is_sentence && !has(class::FOLLOWING) {
        return outer;
    }

    let names_release =
        tokens.iter().any(|token| (token.senses() | token.noun) & RELEASES != 0 && token.verb & sense::PUSH == 0);
    let stance = Stance {
        is_manual: (stance.is_manual || (names_release && block.kind != Kind::Step)) && !has(class::AUTOMATIC),
        is_conditional: stance.is_conditional || has(class::PHASE),
        ..stance
    };
    match block.kind {
        // A heading that names someone is as likely to be about them as for them.
        Kind::Heading | Kind::Tag if stance.subject == Subject::Other && other_doer(tokens).is_none() => {
            Stance { subject: outer.subject, actor: outer.actor, ..stance }
        }
        Kind::Step => Stance { lists_deeds: true, is_detail: false, ..stance },
        Kind::Quote => stance.mentioning(),
        _ => stance,
    }
}

/// Whether a sentence can't end with this word.
pub fn hangs(word: &str) -> bool {
    const HANGING: Class = class::DETERMINER | class::PREPOSITION | class::AND | class::NOT | class::MODAL;
    let (known, end) = term_at(word, 0);
    end == word.len() && known.is(HANGING | class::SUBORDINATE | class::WITHOUT) && !known.is(class::PRONOUN)
}
