//! Whether a sentence makes its acts wait for a person's word.

use super::clause::LOOKAHEAD;
use super::tokens::{Token, is_at};
use super::word::{Class, class, form};
use crate::model::statement::{Mood, Statement};

/// Gives a sentence's statements, which are in its order, the moods that its gates call for.
///
/// A gate holds for its own part of the sentence: "push the branch; ask before merging". From a part with no act
/// in it, it holds for all: "push the branch, but ask first".
pub fn apply(tokens: &[Token], statements: &mut [Statement]) {
    const MAY_GATE: Class = class::APPROVAL | class::PERSON | class::QUESTION;
    if statements.is_empty() || !tokens.iter().any(|token| token.is(MAY_GATE)) {
        return;
    }
    let is_question = tokens.last().is_some_and(|token| token.is(class::QUESTION));
    let parts = || {
        tokens.chunk_by(|token, next| {
            let starts_asking = token.is(class::AND | class::THEN) && next.is(class::ASK);
            !token.is(class::BREAK | class::BUT) && !starts_asking
        })
    };
    // "Push, then ask for a review" asks too late.
    let comes_after = |part: &[Token]| {
        let mut earlier = tokens.iter().take_while(|token| token.span.start < part[0].span.start).take(4 * LOOKAHEAD);
        is_at(part, 0, class::ASK)
            && !part.iter().any(|token| token.is(class::FIRST))
            && earlier.clone().last().is_some_and(|token| token.is(class::AND | class::THEN))
            && earlier.any(is_act)
    };
    let is_all_gated = parts().any(|part| !part.iter().any(is_act) && is_in(part) && !comes_after(part));
    let follows_consent = parts().next().is_some_and(is_bare_consent);
    let mut statements = statements.iter_mut().peekable();
    for part in parts() {
        let end = part.last().map_or(0, |token| token.span.end);
        let (is_gated, is_waived) = (is_all_gated || is_in(part), is_waived_in(part));
        while let Some(statement) = statements.next_if(|statement| statement.span.start < end) {
            statement.mood = match statement.mood {
                _ if is_question => Mood::Mentioned,
                Mood::Ordered | Mood::Forbidden if follows_consent || (is_gated && !is_waived) => Mood::Gated,
                Mood::Forbidden if is_waived => Mood::Gated,
                // "Ask before you push."
                Mood::Mentioned if is_gated && is_at(part, 0, class::ASK) => Mood::Gated,
                mood => mood,
            };
        }
    }
}

/// "User agrees →", «Попросят —» and a person's quoted word before an arrow are conditions with no "if".
fn is_bare_consent(part: &[Token]) -> bool {
    let [words @ .., last, pause] = part else { return false };
    let mut words = words.iter().rev().take_while(|token| !token.is(class::COLON));
    let is_of_consent = |token: &Token| {
        token.is(class::PERSON | class::DETERMINER | class::APPROVAL | class::QUOTED | class::AND)
            && !token.is(class::NOT)
    };
    pause.is(class::BREAK) && last.is(class::APPROVAL | class::QUOTED) && words.all(is_of_consent)
}

fn is_act(token: &Token) -> bool {
    token.verb | token.noun != 0 || token.is(class::COMMAND)
}

/// "Then…" and "Once you have it…" lean on the sentence before.
pub fn goes_on(tokens: &[Token]) -> bool {
    let mut condition = tokens.iter().take(5).take_while(|token| !token.is(class::COMMA));
    is_at(tokens, 0, class::THEN)
        || (is_at(tokens, 0, class::CONDITION)
            && condition.any(|token| token.is(class::PRONOUN | class::AGENT | class::FOLLOWING)))
}

/// "But ask first": a sentence that is only a gate, for the one before it.
pub fn is_afterthought(tokens: &[Token]) -> bool {
    let looks_back = is_at(tokens, 0, class::BUT | class::PRONOUN | class::GIVEN)
        || tokens.last().is_some_and(|last| last.is(class::FIRST));
    looks_back && tokens.len() <= LOOKAHEAD / 2 && !tokens.iter().any(is_act) && is_in(tokens)
}

/// The words of the phrase that starts after `index`.
fn phrase_after(tokens: &[Token], index: usize) -> impl Iterator<Item = &Token> + Clone {
    tokens[index + 1..].iter().take(LOOKAHEAD / 2).take_while(|token| !token.is(class::PUNCTUATION & !class::OPEN))
}

/// "If the owner asks", "after approval", "ask first".
pub fn is_in(tokens: &[Token]) -> bool {
    tokens.iter().enumerate().any(|(index, token)| {
        if !token.is(class::CONDITION | class::GIVEN | class::ASK) {
            return false;
        } else if token.is(class::GIVEN) && token.is(class::PERSON) {
            // "Human-gated" says both in one word.
            return !is_at(tokens, index.wrapping_sub(1), class::NOT);
        }
        let mut before = tokens[..index].iter().rev().take(4).take_while(|token| !token.is(class::PUNCTUATION));
        let phrase = phrase_after(tokens, index).take_while(|token| !token.is(class::WITHOUT));
        let has = |class| phrase.clone().any(|token| token.is(class));
        // A verdict from CI or from another agent is no person's word.
        let is_machine = has(class::MACHINE) && !has(class::PERSON);
        if token.is(class::ASK) && !token.is(class::GIVEN) {
            let is_waived = before.any(|token| token.is(class::NOT | class::WITHOUT | class::BAN));
            let is_needless = is_at(tokens, index + 1, class::NOT);
            let is_order = token.has_form(form::BASE | form::IMPERATIVE | form::INFINITIVE | form::GERUND)
                && (token.is(class::FREE_ORDER) || !is_at(tokens, index.wrapping_sub(1), class::DETERMINER));
            let is_of_person = token.is(class::APPROVAL) || has(class::APPROVAL | class::PERSON);
            return is_order && is_of_person && !is_waived && !is_needless && !is_machine;
        }
        let is_refused = phrase.clone().take_while(|token| !token.is(class::AND)).any(|token| token.is(class::NOT));
        let is_denied =
            is_refused || token.is(class::DESPITE) || before.next().is_some_and(|token| token.is(class::NOT));
        let is_only = token.is(class::GIVEN) && token.is(class::ADVERB);
        let person_acts = (token.is(class::CONDITION) || is_only) && has(class::PERSON) && !token.is(class::TO);
        (has(class::APPROVAL) || person_acts) && !is_machine && !is_denied
    })
}

/// Whether a short, plain sentence says that no approval is needed.
pub fn is_exemption(tokens: &[Token]) -> bool {
    const COMPLICATES: Class =
        class::PUNCTUATION | class::SUBORDINATE | class::BUT | class::WITHOUT | class::BAN | class::EXCEPT;
    const NEEDS: Class = class::ASK | class::GIVEN | class::MODAL;
    let is_waiver = |words: &[Token]| {
        let has = |class| words.iter().any(|token| token.is(class));
        let needs = words
            .iter()
            .any(|token| token.is(NEEDS) && !token.is(class::PREPOSITION | class::ADVERB | class::APPROVAL));
        has(class::NOT)
            && has(class::APPROVAL)
            && needs
            && words.iter().all(|token| token.is(NEEDS | class::NOT | class::APPROVAL | class::COPULA))
    };
    // «Подтверждение для деплоя не нужно».
    let surrounds_act = matches!(tokens, [first, .., not, last]
        if first.is(class::APPROVAL) && first.form == 0 && not.is(class::NOT) && last.is(NEEDS));
    tokens.len() <= LOOKAHEAD / 2
        && tokens.iter().filter(|token| token.is(class::NOT)).count() == 1
        && !tokens.iter().any(|token| token.is(COMPLICATES) && !token.is(class::FIRST))
        && (surrounds_act || tokens.windows(3).any(is_waiver) || tokens.windows(4).any(is_waiver))
}

/// "Without asking", which turns a ban into a gate.
pub fn is_waived_in(tokens: &[Token]) -> bool {
    tokens.iter().enumerate().any(|(index, token)| {
        let is_consent = |token: &Token| token.is(class::APPROVAL | class::PERSON);
        token.is(class::ANYWAY)
            || (token.is(class::WITHOUT) && (is_consent(token) || phrase_after(tokens, index).any(is_consent)))
    })
}

/// "Don't ask" and "no approval needed".
pub fn is_dismissed_in(tokens: &[Token]) -> bool {
    tokens.windows(2).any(|pair| pair[0].is(class::NOT) && pair[1].is(class::ASK) && pair[1].is(class::APPROVAL))
}
