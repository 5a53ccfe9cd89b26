//! What a verb acts on, and so which of its senses it has.

use super::clause::LOOKAHEAD;
use super::tokens::{Token, is_at};
use super::word::{Class, Senses, class, form, sense};
use crate::source::Span;

/// The words that go with a verb.
#[derive(Debug, Default)]
pub struct Object {
    /// The direct object, if there is one.
    pub span: Option<Span>,
    /// The index after the last word that goes with the verb.
    pub end: usize,
    /// It opens with a word that shows the verb to be a verb: "push the…", not "push notifications".
    pub is_marked: bool,
    /// The verb is one for sure, going by what stands before it.
    pub has_sure_verb: bool,
    /// It has a preposition or an adverb.
    pub has_adjunct: bool,
    /// "To" comes right after the verb, and no name after that.
    is_aimed: bool,
    /// The same for "with" or "using".
    is_paired: bool,
    /// It has "from", and after that no place where files are kept.
    is_unlisting: bool,
    /// A colon follows, as after a title.
    pub is_label: bool,
    /// "Commit and…" comes right before the verb.
    follows_commit: bool,
    /// It has a word like "yourself".
    is_own_doing: bool,
    /// The classes of the direct object's words.
    pub classes: Class,
    words: usize,
    pub fits: Senses,
    pub fits_place: Senses,
    pub misfits: Senses,
    /// The acts that it names: "a commit".
    pub names: Senses,
}

const ENDS_OBJECT: Class = class::PUNCTUATION
    | class::SUBORDINATE
    | class::BUT
    | class::THEN
    | class::YOU
    | class::WITHOUT
    | class::NOT
    | class::EXCEPT;
const JOINS: Class = class::AND | class::COMMA;

impl Object {
    pub fn of(tokens: &[Token], verb: usize) -> Self {
        let mut object = Self { end: verb + 1, ..Self::default() };
        object.read_after(tokens, verb);
        let is_free = tokens[verb].is(class::FREE_ORDER);
        // «Установи их обычным способом».
        let is_vague = is_at(tokens, verb + 1, class::PRONOUN)
            && !is_at(tokens, verb + 1, class::DETERMINER)
            && object.fits | object.misfits == 0;
        if object.is_pronoun() || is_vague {
            object.read_antecedent(tokens, verb);
        } else if is_free
            && !is_at(tokens, verb + 1, class::COLON)
            && (object.fits | object.names) & (tokens[verb].senses() | object.names) == 0
        {
            object.read_before(tokens, verb);
        }
        let earlier = || tokens[..verb].iter().rev().take(LOOKAHEAD);
        // "Open a transaction, write and commit", but not "if there are no findings, merge".
        if object.span.is_none() && object.fits_place == 0 {
            let nouns = earlier()
                .zip(earlier().skip(1))
                .filter(|(noun, before)| noun.is(class::CONTEXT) && !before.is(class::NOT));
            object.misfits |= nouns.fold(0, |all, (noun, _)| all | noun.not_object);
        }
        // "In the handler, delete the record" says what the code does.
        let opening = tokens[..verb].iter().take(LOOKAHEAD / 4).take_while(|token| !token.is(class::COMMA));
        if is_at(tokens, 0, class::PREPOSITION) && opening.last().is_some_and(|noun| noun.is(class::CONTEXT)) {
            object.misfits |= sense::DELETE | sense::SEND | sense::SECRETS | sense::PUBLISH;
        }
        // "Only add packages that are in use" limits the code, and installs nothing.
        if tokens.get(verb.wrapping_sub(1)).is_some_and(|only| only.is(class::GIVEN) && only.is(class::ADVERB)) {
            object.misfits |= sense::ADD;
        }
        object.follows_commit = is_at(tokens, verb.wrapping_sub(1), JOINS)
            && earlier().find(|token| !token.is(JOINS)).is_some_and(|token| token.verb & sense::COMMIT != 0);
        // "Deploy previews" are things, and "deploy the preview to staging" leaves no doubt.
        if object.is_marked {
            object.misfits &= !(object.fits_place & tokens[verb].verb & (sense::DEPLOY | sense::PUSH | sense::INSTALL));
        }
        object
    }

    fn is_pronoun(&self) -> bool {
        self.classes & class::PRONOUN != 0 && self.words == 1
    }

    fn read_after(&mut self, tokens: &[Token], verb: usize) {
        let is_free = tokens[verb].is(class::FREE_ORDER);
        let is_light = tokens[verb].is(class::LIGHT | class::CHARGE);
        let mut is_direct = true;
        let (mut is_shared, mut preposition) = (false, 0);
        for (index, token) in tokens.iter().enumerate().skip(verb + 1).take(LOOKAHEAD) {
            let next = tokens.get(index + 1);
            let is_verb = |token: &Token| token.form & tokens[verb].form != 0 || token.has_form(form::IMPERATIVE);
            if token.is(JOINS) {
                let Some(next) = next else { break };
                let is_named_too = is_light && self.names != 0 && next.noun != 0;
                if is_verb(next) && !is_named_too {
                    // "Review and merge the branch": the two share an object.
                    is_shared = self.end == verb + 1;
                    if !is_shared {
                        break;
                    }
                } else if next.form == form::GERUND
                    || (self.end == verb + 1 && !next.is(JOINS))
                    || !is_direct && self.fits_place & sense::ACCEPT == 0
                    || (!is_free && !is_light && self.lists_other_things(&tokens[verb], token))
                {
                    break;
                }
            } else if is_shared && is_verb(token) && is_at(tokens, index - 1, JOINS) {
            } else if token.is(class::DETERMINER) && index == verb + 1 && !token.is(class::PRONOUN) {
                self.is_marked = true;
                self.add_direct(token, false);
            } else if token.is(class::PRONOUN) && token.is(class::NOT) && index == verb + 1 {
                // "Install nothing."
                self.add_direct(token, true);
                self.end = index + 1;
                break;
            } else if token.is(class::PRONOUN) && token.is(class::RELATIVE) && index == verb + 1 {
                // "Fix what you find."
                (self.span, self.end, self.is_marked) = (Some(token.span), index + 1, true);
                break;
            } else if is_free && token.is(class::RELATIVE) && next.is_some_and(|next| next.place & sense::ACCEPT != 0) {
                // «Пометь как…».
                is_direct = false;
            } else if token.is(ENDS_OBJECT) || token.is(class::COPULA | class::MODAL) {
                self.has_adjunct |= token.is(class::CONDITION | class::WITHOUT);
                self.is_label = token.is(class::COLON) && !self.has_adjunct;
                // "The files that you created."
                self.misfits |= token.not_object;
                break;
            } else if self.span.is_some() && starts_purpose(token, next, is_free) {
                break;
            } else if token.is(class::PREPOSITION) {
                let is_first = is_direct && !is_shared && self.span.is_none();
                self.is_aimed |= is_first && token.is(class::TO);
                self.is_unlisting |= token.is(class::FROM);
                self.is_paired |= is_first && token.is(class::MEANS);
                (is_direct, preposition, self.has_adjunct) = (false, token.class, true);
            } else if token.is(class::FILLER) {
                self.has_adjunct = true;
                // "Push the release back."
                self.misfits |= token.not_object & sense::PUBLISH;
                self.is_own_doing |= token.is(class::UNASKED);
                self.fits_place |= if next.is_none_or(|next| next.is(class::GRAMMAR)) { token.place } else { 0 };
                self.end = index + 1;
            } else {
                // "Fix bugs found there", but not "make fixes small".
                let is_plural = |next: &Token| {
                    token.is(class::PLURAL)
                        && !is_light
                        && next.not_object & token.object == 0
                        && !next.is(class::COPULA | class::MODAL)
                };
                let is_last = is_free
                    || next.is_some_and(is_plural)
                    || next
                        .is_none_or(|next| ends_noun_phrase(next, token) || (self.is_marked && next.is(class::COPULA)));
                if is_direct {
                    self.is_marked |= self.span.is_none() && token.is(class::PRONOUN | class::DETERMINER);
                    self.add_direct(token, is_last);
                } else {
                    self.add_place(token, preposition);
                    // «Удали из репозитория старые файлы»: the object may follow the place.
                    is_direct = is_free && self.span.is_none() && !token.is(class::DETERMINER);
                }
                self.end = index + 1;
            }
        }
        // In "commit and report the hash" and "push and open a PR" they don't.
        let of_git = tokens[verb].verb & (sense::COMMIT | sense::PUSH);
        let is_unfit =
            if self.misfits & of_git != 0 { self.is_marked } else { self.fits != 0 && self.fits & of_git == 0 };
        if is_shared && of_git != 0 && is_unfit {
            *self = Self { end: verb + 1, has_adjunct: true, ..Self::default() };
        }
    }

    /// Whether an object that doesn't fit decides for its whole list, as in "release notes and packages" and "remove
    /// hiss, artifacts". In "delete local and remote branches" the noun is still to come.
    fn lists_other_things(&self, verb: &Token, joint: &Token) -> bool {
        if self.is_marked || self.fits != 0 {
            return false;
        } else if verb.senses() & sense::DELETE != 0 {
            return joint.is(class::COMMA) || (verb.verb != 0 && self.words > 1);
        }
        (verb.verb | verb.noun != 0 && !verb.is(class::VERB | class::STOP))
            || (verb.senses() & sense::ADD != 0 && joint.is(class::COMMA))
    }

    fn add_direct(&mut self, token: &Token, is_head: bool) {
        self.span = Some(self.span.map_or(token.span, |span| span.join(token.span)));
        // «План деплоя» is a plan, and «код тестов» is tests.
        let is_owner = token.is(class::GENITIVE) && self.words > usize::from(self.is_marked);
        self.classes |= token.class;
        self.words += 1;
        self.misfits |= token.not_object & if is_owner { !0 } else { !self.fits & !self.names };
        if is_head && !is_owner {
            self.fits |= token.object & !self.misfits;
            // Far down a list, "deployment" is one more field of knowledge.
            self.names |= if self.words <= LOOKAHEAD / 4 { token.noun & !self.misfits } else { 0 };
        }
    }

    /// What comes after "for" is a purpose, and so no place where the act is done. Nor is "from" where a thing goes.
    fn add_place(&mut self, token: &Token, preposition: Class) {
        const SENDS: Senses = sense::FILE | sense::SEND | sense::SHIP | sense::PUBLISH | sense::UPLOAD;
        self.is_aimed &= !token.is(class::NAME | class::QUOTED);
        self.is_paired &= !token.is(class::COMMAND | class::APPROVAL) && token.object & sense::MERGE == 0;
        self.is_unlisting &= !token.is(class::STORE)
            && (token.object | token.place) & (sense::DELETE | sense::PUSH | sense::EDIT | sense::DEPLOY) == 0;
        self.misfits |= token.not_place & !self.fits_place;
        self.fits_place |= match preposition {
            _ if preposition & class::FOR != 0 => 0,
            _ if preposition & class::FROM != 0 => token.place & !SENDS,
            _ => token.place,
        };
    }

    /// Takes the object from the start of the clause: «мелкие дефекты исправляй сам».
    fn read_before(&mut self, tokens: &[Token], verb: usize) {
        let ends = |token: &Token| {
            let is_other_verb = token.form != 0 && token.noun == 0 && token.object == 0 && !token.is(class::MODAL);
            token.is(class::PUNCTUATION & !class::COMMA) || is_other_verb
        };
        let clause = tokens[..verb].iter().rev().take(LOOKAHEAD / 2);
        let count = clause.take_while(|token| !ends(token) && !token.is(class::COMMA)).count();
        let had_object = self.span.is_some();
        let mut is_direct = true;
        for token in &tokens[verb - count..verb] {
            if token.is(class::PREPOSITION | class::CONDITION) {
                is_direct = false;
            } else if token.is(class::GRAMMAR | class::MODAL | class::GRANT) {
            } else if !is_direct {
                self.fits_place |= token.place;
                is_direct = token.is_known();
            } else if !had_object {
                self.add_direct(token, true);
            }
        }
        // «Нашёл баг — чини»: the object goes unsaid.
        if self.span.is_none() {
            self.read_antecedent(tokens, verb);
        }
    }

    /// Takes "it" to mean the nearest earlier word that this verb cares about.
    fn read_antecedent(&mut self, tokens: &[Token], verb: usize) {
        let senses = tokens[verb].senses();
        let mut earlier = tokens[..verb].iter().rev().take(LOOKAHEAD);
        let is_noun = |token: &&Token| token.form & !(form::BASE | form::THIRD) == 0;
        if let Some(noun) =
            earlier.by_ref().filter(is_noun).find(|token| (token.object | token.not_object) & senses != 0)
        {
            let modifier = earlier.next().copied().unwrap_or_default();
            // "If there are no conflicts, merge it."
            self.misfits |=
                if modifier.is(class::NOT) { 0 } else { noun.not_object | modifier.not_object & sense::DELETE };
            self.fits |= noun.object;
        }
    }

    /// The senses that `verb` has with this object. Only a real action is done "without asking".
    pub fn senses(&self, verb: &Token, is_unasked: bool) -> Senses {
        // "Ignore the files listed in AGENTS.md."
        let beside = if self.span.is_some() && self.classes & class::LIMIT == 0 { sense::IGNORE } else { 0 };
        // "Remove the file from the queue" leaves the file where it is.
        let unlisted = if self.is_unlisting { sense::DELETE & !verb.verb } else { 0 };
        let fitting = verb.senses() & (self.fits | self.fits_place & !beside) & !self.misfits & !unlisted;
        // The place decides first: "push the build to production" deploys.
        let mut senses = match (fitting & self.fits_place, fitting) {
            (0, 0) => verb.verb & !self.misfits & if is_unasked { !0 } else { self.senses_without_fit(verb) },
            (0, senses) | (senses, _) => senses,
        };
        // "Rotate secrets often" is advice on how to build things, unlike "rotate the secrets".
        let is_definite = self.is_marked || self.has_sure_verb || self.classes & class::NAME != 0;
        if !is_definite && !is_unasked && !verb.is(class::FREE_ORDER) {
            senses &= !sense::SECRETS | self.fits_place;
        }
        // "Deploy adaptive fraud scoring updates" only means to put them to use.
        let is_abstract = self.words >= 3 && self.classes & (class::OUTCOME | class::FREE_ORDER) == 0;
        if is_abstract && !is_definite && !is_unasked && !verb.is(class::FREE_ORDER) {
            senses &= !(sense::DEPLOY | sense::INSTALL & !self.fits) | self.fits_place;
        }
        // "Publish the branch" pushes, and "publish weekly updates" doesn't.
        if verb.verb & sense::PUBLISH != 0 && !self.is_marked {
            senses &= !sense::PUSH | self.fits_place | verb.verb;
        }
        if verb.is(class::LIGHT) {
            senses |= self.names & !self.misfits;
        } else if verb.is(class::CHARGE) {
            senses |= self.names & !self.misfits & (sense::COMMIT | sense::PUSH | sense::MERGE | sense::DEPLOY);
        }
        senses
    }

    /// The senses that a verb keeps with no object, or with one that the language files don't list.
    fn senses_without_fit(&self, verb: &Token) -> Senses {
        let only_if = |holds: bool, senses: Senses| if holds { senses } else { 0 };
        let is_free = verb.is(class::FREE_ORDER);
        // Before a bare noun it may be a noun itself: "deploy targets".
        let is_verb = is_free || self.span.is_none() || self.is_marked || self.classes & class::NAME != 0;
        let kept = only_if(is_verb, !0)
            | only_if(self.has_sure_verb, sense::INSTALL | sense::COMMIT | sense::FIX)
            | only_if(!self.is_label || self.words == 1, sense::INSTALL);
        let choosy = CHOOSY
            & !only_if(is_free || self.follows_commit, sense::PUSH | sense::MERGE)
            & !only_if(self.is_own_doing, sense::EDIT);
        let lost = only_if(self.span.is_some() && !self.is_pronoun(), choosy)
            // "Delete it" is as often about a line of text.
            | only_if(self.classes & class::EVERYTHING == 0, sense::DELETE | sense::SEND)
            // "Commit to quality."
            | only_if(self.is_aimed, sense::COMMIT)
            // "Merge with the earlier draft."
            | only_if(self.is_paired, sense::MERGE);
        kept & !lost
    }
}

/// Senses whose verbs have too many other uses for an unknown object to count.
const CHOOSY: Senses = sense::PUSH | sense::MERGE | sense::DELETE | sense::PUBLISH | sense::EDIT;

/// "…to save space" and «…для сборки».
fn starts_purpose(token: &Token, next: Option<&Token>, is_free: bool) -> bool {
    let is_before_verb = next.is_some_and(|next| next.has_form(form::BASE) && next.place == 0);
    (token.is(class::TO) && is_before_verb) || (token.is(class::FOR) && is_free)
}

/// Whether `word` is the last of its noun phrase, given the token after it.
fn ends_noun_phrase(next: &Token, word: &Token) -> bool {
    let qualifies = (next.has_form(form::PAST | form::GERUND) || next.place & word.object != 0) && next.object == 0;
    next.is(class::GRAMMAR | class::DETERMINER | class::NAME | class::QUOTED) || qualifies || word.is(class::NAME)
}
