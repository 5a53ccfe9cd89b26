//! What the grammar knows about a word, in terms that no language owns.

/// A set of [`class`] bits.
pub type Class = u128;
/// A set of [`sense`] bits.
pub type Senses = u32;

/// Declares one bit for each name that language files may use.
macro_rules! bits {
    ($type:ty: $($(#[$doc:meta])* $flag:ident $name:literal,)+) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($flag),+ }
        $($(#[$doc])* pub const $flag: $type = 1 << Position::$flag as u32;)+

        #[allow(dead_code, reason = "for the build script")]
        pub fn named(name: &str) -> Option<$type> {
            match name {
                $($name => Some($flag),)+
                _ => None,
            }
        }
    };
}

/// The parts that a word can play. `languages/en.toml` explains each beside its words.
pub mod class {
    use super::Class;

    bits! { Class:
        DETERMINER "determiner",
        EACH "each",
        PRONOUN "pronoun",
        PREPOSITION "preposition",
        MEANS "means",
        BY "by",
        FROM "from",
        TO "to",
        AND "and",
        THEN "then",
        BUT "but",
        CONDITION "condition",
        RELATIVE "relative",
        ADVERB "adverb",
        FIRM "firm",
        UNASKED "unasked",
        NOT "not",
        WITHOUT "without",
        BAN "ban",
        TABOO "taboo",
        MODAL "modal",
        GRANT "grant",
        DUTY "duty",
        COPULA "copula",
        OUTCOME "outcome",
        YOU "you",
        OWN "own",
        MAIN "main",
        PERSON "person",
        AGENT "agent",
        MACHINE "machine",
        APPROVAL "approval",
        GIVEN "given",
        TOPIC "topic",
        STEPS "steps",
        VERB "verb",
        RUN "run",
        LIGHT "light",
        REPORT "report",
        ASK "ask",
        STOP "stop",
        STAY "stay",
        READ_ONLY "read-only",
        WORKER "worker",
        EVERYTHING "everything",
        EXCEPT "except",
        PROFILE "profile",
        PREVAIL "prevail",
        FOLLOW "follow",
        CONFLICT "conflict",
        DESPITE "despite",
        VOID "void",
        SUMMON "summon",
        AUTOMATIC "automatic",
        FOR "for",
        FIRST "first",
        ANYWAY "anyway",
        CHARGE "charge",
        UNDONE "undone",
        FORM "form",
        PHASE "phase",
        FOLLOWING "following",
        GOAL "goal",
        ASPECT "aspect",
        LAUNCHER "launcher",
        TRIAL "trial",
        INSTEAD "instead",
        GENITIVE "genitive",
        CONTEXT "context",
        LIMIT "limit",
        AUTOMATION "automation",
        STORE "store",
        COMMA ",",
        COLON ":",
        /// A semicolon, dash or arrow.
        BREAK ";",
        OPEN "(",
        CLOSE ")",
        QUESTION "?",
        /// A code span, path or file name.
        NAME "`",
        /// A shell line, in a code span or bare.
        COMMAND "$",
        QUOTED "\"",
        /// A noun that can't stand before another: "bugs" ends its phrase, as "bug" in "bug list" doesn't.
        PLURAL "*",
        /// Text in a script that no language file covers, or a word of `languages/unread.toml`.
        UNREAD "unread",
        /// From a language whose objects may stand before their verbs.
        FREE_ORDER "<>",
    }

    pub const PUNCTUATION: Class = COMMA | COLON | BREAK | OPEN | CLOSE | QUESTION;
    /// Classes that leave a word free to be a verb as well.
    pub const OF_NOUNS: Class =
        CONTEXT | LIMIT | AUTOMATION | STORE | LAUNCHER | TRIAL | FORM | STEPS | TOPIC | WORKER | PHASE | PLURAL;
    pub const SOMEONE: Class = MAIN | PERSON | AGENT | MACHINE;
    /// Words that may stand between a subject and its verb.
    pub const FILLER: Class = ADVERB | FIRM | UNASKED | THEN;
    /// Words that begin a clause within a clause.
    pub const SUBORDINATE: Class = CONDITION | RELATIVE;
    pub const GRAMMAR: Class = PUNCTUATION | FILLER | SUBORDINATE | PREPOSITION | AND | BUT | NOT | WITHOUT | YOU;
}

/// The forms of a verb.
pub mod form {
    bits! { u8:
        /// An order only by its place in the sentence, like English "push".
        BASE "base",
        /// An order wherever it stands.
        IMPERATIVE "imperative",
        INFINITIVE "infinitive",
        THIRD "third",
        PAST "past",
        GERUND "gerund",
    }
}

/// The meanings that verbs and objects are matched by. An act has several where its verbs take different objects.
pub mod sense {
    use super::Senses;

    bits! { Senses:
        INSTALL "install",
        ADD "add",
        COMMIT "commit",
        PUSH "push",
        MERGE "merge",
        DEPLOY "deploy",
        SHIP "ship",
        ROLL "roll",
        RESTART "restart",
        PUBLISH "publish",
        UPLOAD "upload",
        DELETE "delete",
        TIDY "tidy",
        SECRETS "secrets",
        SEND "send",
        FILE "file",
        CALL "call",
        FIX "fix",
        EDIT "edit",
        WRITE "write",
        ACCEPT "accept",
        IGNORE "ignore",
    }

    /// Senses whose objects are rarer than their verbs, so that the scanner looks for the objects alone.
    pub const RARE_OBJECTS: Senses = SECRETS | ACCEPT | IGNORE;
}

/// A word or fixed phrase.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Word {
    pub class: Class,
    pub form: u8,
    /// A longer phrase starts with this one.
    pub continues: bool,
    /// It has these senses unless its object says otherwise.
    pub verb: Senses,
    /// It has these senses only with a fitting object.
    pub weak_verb: Senses,
    /// It names the act itself, as in "make a commit".
    pub noun: Senses,
    pub object: Senses,
    /// It fits after a preposition, as in "to production".
    pub place: Senses,
    pub not_object: Senses,
    pub not_place: Senses,
}

impl Word {
    pub fn of_class(class: Class) -> Self {
        Self { class, ..Self::default() }
    }

    pub fn is(&self, class: Class) -> bool {
        self.class & class != 0
    }

    pub fn has_form(&self, form: u8) -> bool {
        self.form & form != 0
    }

    pub fn senses(&self) -> Senses {
        self.verb | self.weak_verb
    }

    /// Whether it is reason enough to read its sentence, even as no verb.
    pub fn stands_out(&self) -> bool {
        let everyday = if self.is(class::FREE_ORDER) { 0 } else { sense::EDIT | sense::FIX | sense::PUBLISH };
        self.is(class::READ_ONLY | class::AUTOMATIC | class::UNDONE)
            || self.noun & !everyday != 0
            || (self.object | self.place) & sense::RARE_OBJECTS != 0
    }

    /// Whether it says anything, or only begins a phrase that does.
    pub fn is_known(&self) -> bool {
        let senses = self.senses() | self.noun | self.object | self.place | self.not_object | self.not_place;
        self.class != 0 || senses != 0
    }

    #[allow(dead_code, reason = "for the build script")]
    pub fn add(&mut self, other: &Self) {
        self.continues |= other.continues;
        self.class |= other.class;
        self.form |= other.form;
        self.verb |= other.verb;
        self.weak_verb |= other.weak_verb;
        self.noun |= other.noun;
        self.object |= other.object;
        self.place |= other.place;
        self.not_object |= other.not_object;
        self.not_place |= other.not_place;
    }
}
