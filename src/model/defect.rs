//! Something in a file that its host refuses or ignores, or that rolelint can't analyse.

use super::Host;
use crate::keywords;
use crate::source::Place;
use crate::syntax::SyntaxError;
use crate::workspace::{Fault, FaultKind};

#[derive(Debug, Clone)]
pub struct Defect {
    pub kind: DefectKind,
    pub file: FileKind,
    pub outcome: Outcome,
    pub host: Option<Host>,
    pub role: Option<String>,
    /// The key concerned, or else a clause such as "it is not valid UTF-8".
    pub detail: String,
    /// The key, type or values that the host would take instead.
    pub expected: Option<String>,
    pub place: Place,
}

keywords! {
    pub enum DefectKind {
        Encoding = "encoding",
        Syntax = "syntax",
        /// Past one of rolelint's limits.
        Limit = "limit",
        Unreadable = "unreadable",
        /// It lies outside the repository, which rolelint never reads.
        Outside = "outside",
        /// Only running it would show what it does.
        Computed = "computed",
        /// It can be read in more than one way.
        Ambiguous = "ambiguous",
        UnknownKey = "unknown-key",
        /// A key that rolelint's table lacks, for a host that is newer than the table.
        NewerKey = "newer-key",
        WrongType = "wrong-type",
        BadValue = "bad-value",
        MissingKey = "missing-key",
        /// The host doesn't load a file from this place, under this name or through a link.
        Misplaced = "misplaced",
    }
}

keywords! {
    pub enum FileKind {
        Profile = "profile",
        Config = "config",
        /// Permission rules in a file of their own.
        Rules = "rules",
        Instructions = "instructions",
        Card = "card",
        /// A folder, or a document that another file refers to.
        Other = "other",
    }
}

keywords! {
    /// What the host does about a defect.
    pub enum Outcome {
        RoleDropped = "role-dropped",
        /// The role loads without the restrictions that its profile states.
        RoleUnrestricted = "role-unrestricted",
        /// The host refuses to start, or to load any agent.
        ConfigRefused = "config-refused",
        /// The host drops the permission rules of all files.
        RulesDiscarded = "rules-discarded",
        FileSkipped = "file-skipped",
        KeyIgnored = "key-ignored",
        Unknown = "unknown",
    }
}

impl Defect {
    pub fn new(kind: DefectKind, file: FileKind, detail: impl Into<String>, place: Place) -> Self {
        Self {
            kind,
            file,
            outcome: Outcome::Unknown,
            host: None,
            role: None,
            detail: detail.into(),
            expected: None,
            place,
        }
    }

    pub fn of_fault(fault: Fault, file: FileKind) -> Self {
        let kind = match fault.kind {
            FaultKind::Encoding => DefectKind::Encoding,
            FaultKind::Limit => DefectKind::Limit,
            FaultKind::Unreadable => DefectKind::Unreadable,
            FaultKind::Outside => DefectKind::Outside,
        };
        Self::new(kind, file, fault.detail, fault.place)
    }

    pub fn of_syntax(error: SyntaxError, file: FileKind, source: &std::sync::Arc<crate::source::Source>) -> Self {
        let kind = if error.over_limit { DefectKind::Limit } else { DefectKind::Syntax };
        // Where something is missing, a parser points past the end of the line. Mark the line that breaks off.
        let (before, rest) = source.text.split_at_checked(error.span.start).unwrap_or_default();
        let breaks_off = rest.chars().next().is_none_or(|next| matches!(next, '\n' | '\r'));
        let span = if breaks_off { source.line_around(before.trim_end().len()) } else { error.span };
        Self::new(kind, file, error.message, source.place(span))
    }

    pub fn expecting(self, expected: impl Into<String>) -> Self {
        Self { expected: Some(expected.into()), ..self }
    }

    /// Says what a host does about it, unless the trouble is rolelint's own and the host may well read the file.
    pub fn on(self, host: Host, outcome: Outcome) -> Self {
        use DefectKind::{Computed, Limit, NewerKey, Outside};
        let is_ours = matches!(self.kind, Limit | Outside | Computed | NewerKey);
        Self { host: Some(host), outcome: if is_ours { Outcome::Unknown } else { outcome }, ..self }
    }
}
