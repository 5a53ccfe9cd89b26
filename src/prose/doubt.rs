//! Takes back orders that turn out to be something else: a noun, a title, or the subject of a ban.

use super::acts::Sentence;
use super::clause::{Clause, LOOKAHEAD};
use super::object::Object;
use super::outline::Kind;
use super::tokens::{Token, is_at};
use super::word::{Class, class, form, sense};
use crate::model::statement::{Genre, Mood, Statement, Subject};

impl Sentence<'_> {
    /// What the rest of the clause says of an act that turns out to be its subject: "pushing is forbidden".
    pub fn verdict(&self, index: usize, statement: &mut Statement) {
        let is_free = self.tokens[index].is(class::FREE_ORDER);
        let (mut has_predicate, mut follows_preposition, mut follows_pronoun) = (false, false, false);
        let (mut follows_modal, mut follows_pause, mut is_allowed) = (false, false, false);
        for token in self.ahead(index) {
            // «Исправить дефект должен backend».
            let is_role_name = std::mem::replace(&mut follows_modal, is_free && token.is(class::MODAL))
                && !token.is_known()
                && self.text[token.span.range()].is_ascii();
            let is_denial =
                token.is(class::NOT) && !token.is(class::AGENT) && (has_predicate || follows_pause || is_free);
            follows_pause = token.is(class::BREAK | class::COLON);
            // "File a ticket for anything out of scope."
            if std::mem::replace(&mut follows_pronoun, token.is(class::PRONOUN)) && follows_preposition {
                continue;
            }
            if token.is(class::BAN) || is_denial {
                statement.mood = if statement.mood == Mood::Mentioned { Mood::Mentioned } else { Mood::Forbidden };
                return;
            } else if token.is(class::WITHOUT | class::TO) && !is_free && has_predicate {
                break;
            } else if token.is(class::GRANT) {
                (has_predicate, is_allowed) = (false, true);
            } else if (token.is(class::SOMEONE) && (is_allowed || !follows_preposition && (is_free || has_predicate)))
                || is_role_name
            {
                statement.subject = if token.is(class::MAIN) { Subject::Main } else { Subject::Other };
                statement.actor = Some(token.span);
            } else {
                let is_finite = token.has_form(form::THIRD | form::PAST)
                    && token.object == 0
                    && token.noun == 0
                    && !follows_preposition;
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
    pub fn weigh(&self, index: usize, clause: &Clause, object: &Object, statement: &mut Statement) {
        let token = &self.tokens[index];
        if !clause.is_negated
            && (!object.is_marked || token.form == form::GERUND || token.is(class::FREE_ORDER))
            && (!clause.is_firm || token.is(class::FREE_ORDER))
        {
            self.verdict(index, statement);
        }
        let is_sure = clause.is_firm || self.has(class::UNASKED) || self.is_unasked(index);
        if statement.mood == Mood::Ordered
            && (self.is_title(index)
                || self.is_fix_in_name(index, clause, object, is_sure)
                || (!object.is_marked && !object.has_sure_verb && self.has_own_predicate(index))
                || (!is_sure && (self.is_report_part(index, clause, object) || self.tells_manner(index)))
                || (!is_sure && !object.is_marked && self.is_description(index, object))
                || !self.is_order_by_form(index, clause, object, is_sure))
        {
            statement.mood = Mood::Mentioned;
        }
    }

    /// What each form of a verb needs around it to be an order.
    fn is_order_by_form(&self, index: usize, clause: &Clause, object: &Object, is_sure: bool) -> bool {
        let token = &self.tokens[index];
        let is_listed = clause.stance.lists_deeds || self.kind == Kind::Step;
        let is_alone = object.span.is_none() && !object.has_adjunct;
        if clause.is_aside {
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
            is_sure
                || self.has(class::FIRM)
                || clause.stance.lists_deeds
                || (self.kind == Kind::Step && !is_alone)
                || clause.follows_on
        } else if is_alone {
            is_sure || self.is_order_alone(index, clause, is_listed)
        } else {
            true
        }
    }

    /// "Deploy steps" under "Output" is a thing to write down, and "return ACCEPTED_FOR_HANDOFF" there is still meant.
    fn is_report_part(&self, index: usize, clause: &Clause, object: &Object) -> bool {
        let is_step = self.kind == Kind::Step && !self.stance.is_doubtful && object.has_adjunct;
        clause.stance.is_doubtful && !object.is_marked && !is_step && self.tokens[index].senses() & sense::ACCEPT == 0
    }

    /// A pipeline's stage, or an entry or its title in a list of what the role knows about.
    fn is_description(&self, index: usize, object: &Object) -> bool {
        let token = &self.tokens[index];
        let is_title = index == 0
            && object.is_label
            && token.verb == 0
            && (self.is_loose_bullet() || token.noun != 0 && self.kind != Kind::Step);
        let is_routine = token.senses() & (sense::COMMIT | sense::PUSH | sense::FIX | sense::ACCEPT) != 0;
        // "2. Commit tracking".
        let is_compound = index == 0
            && token.verb & sense::COMMIT != 0
            && object.span.is_some()
            && object.end == 2
            && (object.fits | object.fits_place) & sense::COMMIT == 0
            && (object.classes | token.class) & (class::NAME | class::FREE_ORDER) == 0;
        self.stance.is_automated
            || is_compound
            || self.defines_operation(index)
            || is_title
            || (!is_routine && self.is_catalogue_entry(index))
    }

    /// A bullet that neither its heading nor a full stop shows to be a thing to do.
    fn is_loose_bullet(&self) -> bool {
        self.kind == Kind::Bullet && !self.stance.lists_deeds && !self.text[self.span.range()].ends_with(['.', '!'])
    }

    /// "- **Edge hosting**: deploy to nearby regions", with `index` after the label.
    pub fn is_catalogue_entry(&self, index: usize) -> bool {
        const OF_ORDERS: Class = class::CONDITION | class::OUTCOME | class::NOT | class::YOU | class::FREE_ORDER;
        let Some(colon) = self.tokens[..index].iter().take(6).position(|token| token.is(class::COLON)) else {
            return false;
        };
        colon > 1
            && self.is_loose_bullet()
            && !self.stance.is_conditional
            && !self.has(OF_ORDERS)
            && self.text[self.span.range()].trim_start().starts_with("**")
            && !self.tokens[..colon]
                .iter()
                .any(|token| token.is(class::RUN | class::STEPS | class::GRANT | class::DUTY))
    }

    /// "DELETE: remove records" in a list of what an interface offers.
    fn defines_operation(&self, index: usize) -> bool {
        self.kind == Kind::Bullet
            && index == 2
            && is_at(self.tokens, 1, class::COLON | class::BREAK)
            && self.tokens[0].verb & self.tokens[index].senses() & sense::DELETE != 0
    }

    /// "Must fix" as a severity, advice to pass on, and the fix for a flaky test.
    fn is_fix_in_name(&self, index: usize, clause: &Clause, object: &Object, is_sure: bool) -> bool {
        let token = &self.tokens[index];
        let follows_modal = is_at(self.tokens, index.wrapping_sub(1), class::MODAL) && !token.is(class::FREE_ORDER);
        let is_severity = follows_modal && object.span.is_none() && !clause.has_subject;
        let names_defect = object.fits & sense::FIX != 0 || object.classes & class::PRONOUN != 0;
        (clause.stance.is_about_tests
            && (object.names & sense::FIX != 0 || token.verb & sense::FIX != 0 && object.fits == 0))
            || (token.verb & sense::FIX != 0 && (is_severity || (!names_defect && !is_sure && self.is_advice(index))))
    }

    /// "Auto-merge not supported", "Commit — later: do not…", and a link in a chain of arrows.
    fn is_title(&self, index: usize) -> bool {
        let rest = self.near(index);
        let is_denied = index == 0
            && (is_at(rest, 1, class::NOT)
                || (is_at(rest, 1, class::BREAK | class::COLON)
                    && rest.windows(2).any(|pair| pair[0].is(class::NOT) && pair[1].verb & rest[0].verb != 0)));
        let is_link = is_at(self.tokens, index.wrapping_sub(1), class::BREAK)
            && !is_at(self.tokens, index - 1, class::STEPS)
            && rest.get(1).is_none_or(|next| next.is(class::BREAK | class::OPEN))
            && self.kind != Kind::Step
            && !self.is_chain_of_verbs()
            && !self.tokens[..index]
                .iter()
                .rev()
                .take(LOOKAHEAD)
                .any(|token| token.is(class::CONDITION | class::OUTCOME | class::FREE_ORDER | class::ASK));
        is_denied || is_link
    }

    /// "Implement → test → commit" in a profile is its role's routine.
    fn is_chain_of_verbs(&self) -> bool {
        let mut links = self.near(0).split(|token| token.is(class::BREAK));
        self.genre == Genre::Profile
            && links.all(|link| link.first().is_some_and(|verb| verb.has_form(form::BASE)))
            && self.text[self.span.range()].ends_with('.')
    }

    /// "Critical: fix now" and "Stale state: fix with a ref" say what to tell an author.
    fn is_advice(&self, index: usize) -> bool {
        let is_clause = |token: &Token| token.is(class::CONDITION) || token.has_form(form::IMPERATIVE | form::PAST);
        is_at(self.tokens, index + 1, class::MEANS)
            || (is_at(self.tokens, index.wrapping_sub(1), class::COLON | class::BREAK)
                && self.kind != Kind::Step
                && !self.tokens[..index].iter().take(LOOKAHEAD).any(is_clause))
    }

    /// "Push to main triggers a release."
    fn has_own_predicate(&self, index: usize) -> bool {
        let rest = self.near(index);
        let length =
            rest.iter().take_while(|token| !token.is(class::PUNCTUATION | class::SUBORDINATE | class::AND)).count();
        rest[0].form & !form::BASE == 0
            && rest[..length].windows(3).skip(1).any(|words| {
                words[1].form == form::THIRD
                    && (words[1].object | words[1].noun | words[1].not_object == 0 || words[2].is(class::DETERMINER))
                    && !words[0].is(class::GRAMMAR | class::DETERMINER)
                    && !words[2].is(class::GRAMMAR)
            })
    }

    /// "Commit using the house format" is about how to, when one does.
    fn tells_manner(&self, index: usize) -> bool {
        self.genre == Genre::Instructions
            && index == 0
            && self.kind != Kind::Step
            && is_at(self.tokens, 1, class::MEANS)
            && !self.has(class::CONDITION)
    }

    pub fn near(&self, index: usize) -> &[Token] {
        &self.tokens[index..self.tokens.len().min(index + LOOKAHEAD)]
    }

    /// Whether a verb with nothing after it is one: "test, then commit", but not "commit, platform and date".
    fn is_order_alone(&self, index: usize, clause: &Clause, is_listed: bool) -> bool {
        let tokens = self.tokens;
        if clause.stance.is_detail || clause.stance.is_doubtful {
            return false;
        }
        let joins = |at: usize| is_at(tokens, at, class::COMMA | class::AND);
        let next_item =
            tokens[index + 1..].iter().take(4).find(|token| !token.is(class::COMMA | class::AND | class::FILLER));
        if joins(index + 1)
            && !next_item
                .is_some_and(|next| next.form & tokens[index].form != 0 || next.is(class::GRAMMAR | class::OUTCOME))
        {
            return false;
        }
        let is_of_git = tokens[index].verb & (sense::COMMIT | sense::PUSH) != 0;
        if is_at(tokens, index + 1, class::COLON | class::BREAK) && index == 0 {
            return self.kind == Kind::Step && is_of_git;
        } else if is_of_git
            && is_at(tokens, index + 1, class::COLON)
            && (is_at(tokens, index + 2, class::NAME | class::QUOTED) || is_at(tokens, index - 1, class::STEPS))
        {
            // "…, commit: `its message`".
            return true;
        }
        // "…for build and deploy": it is joined to a word that was no verb there.
        let joined = tokens[..index].iter().rev().take(3).position(|token| !token.is(class::COMMA | class::AND));
        if let Some(at) = joined.filter(|&joiners| joiners > 0).map(|joiners| index - 1 - joiners)
            && (tokens[at].has_form(form::BASE) || !tokens[at].is_known())
            && is_at(tokens, at.wrapping_sub(1), class::PREPOSITION | class::YOU | class::REPORT)
        {
            return false;
        }
        // "Keep the gates, the numbering, and commit": the item before it has no verb.
        if index > 2 && tokens[index - 1].is(class::AND) && tokens[index - 2].is(class::COMMA) {
            let earlier = &tokens[index.saturating_sub(LOOKAHEAD)..index - 2];
            let item = earlier.iter().rposition(|token| token.is(class::COMMA)).map(|comma| &earlier[comma + 1..]);
            if item.is_some_and(|item| item.len() > 1 && item.iter().all(|token| token.class == 0 && token.form == 0)) {
                return false;
            }
        }
        if (tokens[index].verb & sense::FIX != 0 && !clause.follows_on) || tokens[index].verb & sense::EDIT != 0 {
            return false;
        }
        let is_sentence = self.text[self.span.range()].ends_with(['.', '!']);
        is_listed
            || is_sentence
            || (clause.follows_on && index > 0)
            || (joins(index + 1) && next_item.is_some_and(|next| next.verb != 0 || next.is(class::GRAMMAR)))
    }
}
