//! What the grammar knows about a word, in terms that no language owns.

use crate::model::statement::Act;

/// Declares one bit for each name that language files may use.
macro_rules! bits {
    ($type:ty: $($(#[$doc:meta])* $flag:ident $name:literal,)+) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($flag),+ }
        $($(#[$doc])* pub const $flag: $type = 1 << Position::$flag as u32;)+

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
    bits! { u64:
        DETERMINER "determiner",
        PRONOUN "pronoun",
        PREPOSITION "preposition",
        MEANS "means",
        BY "by",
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
        /// From a language whose objects may stand before their verbs.
        FREE_ORDER "<>",
    }

    pub const PUNCTUATION: u64 = COMMA | COLON | BREAK | OPEN | CLOSE | QUESTION;
    pub const SOMEONE: u64 = MAIN | PERSON | AGENT | MACHINE;
    /// Words that may stand between a subject and its verb.
    pub const FILLER: u64 = ADVERB | FIRM | UNASKED | THEN;
    /// Words that begin a clause within a clause.
    pub const SUBORDINATE: u64 = CONDITION | RELATIVE;
    pub const GRAMMAR: u64 = PUNCTUATION | FILLER | SUBORDINATE | PREPOSITION | AND | BUT | NOT | WITHOUT | YOU;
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
    bits! { u16:
        INSTALL "install",
        COMMIT "commit",
        PUSH "push",
        MERGE "merge",
        DEPLOY "deploy",
        SHIP "ship",
        PUBLISH "publish",
        DELETE "delete",
        SECRETS "secrets",
        SEND "send",
        FILE "file",
        FIX "fix",
        EDIT "edit",
        WRITE "write",
        ACCEPT "accept",
        IGNORE "ignore",
    }
}

/// The acts of a set of senses, each once.
pub fn acts(senses: u16) -> impl Iterator<Item = Act> {
    const ACTS: [(u16, Act); 12] = [
        (sense::INSTALL, Act::Install),
        (sense::COMMIT, Act::Commit),
        (sense::PUSH, Act::Push),
        (sense::MERGE, Act::Merge),
        (sense::DEPLOY | sense::SHIP, Act::Deploy),
        (sense::PUBLISH, Act::Publish),
        (sense::DELETE, Act::Delete),
        (sense::SECRETS, Act::Secrets),
        (sense::SEND | sense::FILE, Act::External),
        (sense::FIX | sense::EDIT | sense::WRITE, Act::Edit),
        (sense::ACCEPT, Act::Accept),
        (sense::IGNORE, Act::Override),
    ];
    ACTS.iter().filter(move |(of, _)| of & senses != 0).map(|&(_, act)| act)
}

/// A word or fixed phrase. The `u16` fields are sets of senses.
#[derive(Debug, Clone, Copy, Default)]
pub struct Word {
    pub class: u64,
    pub form: u8,
    /// A longer phrase starts with this one.
    pub continues: bool,
    /// It has these senses unless its object says otherwise.
    pub verb: u16,
    /// It has these senses only with a fitting object.
    pub weak_verb: u16,
    /// It names the act itself, as in "make a commit".
    pub noun: u16,
    pub object: u16,
    /// It fits after a preposition, as in "to production".
    pub place: u16,
    pub not_object: u16,
    pub not_place: u16,
}

impl Word {
    pub fn of_class(class: u64) -> Self {
        Self { class, ..Self::default() }
    }

    pub fn is(&self, class: u64) -> bool {
        self.class & class != 0
    }

    pub fn has_form(&self, form: u8) -> bool {
        self.form & form != 0
    }

    pub fn senses(&self) -> u16 {
        self.verb | self.weak_verb
    }

    /// Whether it says anything, or only begins a phrase that does.
    pub fn is_known(&self) -> bool {
        let senses = self.senses() | self.noun | self.object | self.place | self.not_object | self.not_place;
        self.class != 0 || senses != 0
    }

    pub fn add(&mut self, other: &Self) {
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
