//! A task card as it is written, whatever its layout.

use crate::keywords;
use crate::source::{Located, Place};

#[derive(Debug, Default)]
pub struct Card {
    /// The stated id, else the one in the title or the file name, else the file name itself.
    pub id: Located<String>,
    /// `false` if only the file name stands for the id.
    pub has_id: bool,
    /// Further names that other cards may call it by.
    pub aliases: Vec<String>,
    pub title: Option<Located<String>>,
    pub format: Format,
    /// `false` if the file didn't decode, so that only its name is known.
    pub is_readable: bool,
    /// Every copy of the status. The first counts.
    pub statuses: Vec<StatusWord>,
    /// Its box is ticked, or those of all its criteria are.
    pub is_ticked: bool,
    /// What asks for the whole flow, other than a role in `verified_by` or `accepted_by`.
    pub strict_mark: Option<Place>,
    pub executors: Vec<Located<String>>,
    pub risks: Vec<RiskWord>,
    /// Where it may write.
    pub paths: Option<PathList>,
    /// The files that it means to change, which is no permission.
    pub planned: Option<PathList>,
    pub forbidden: Option<PathList>,
    pub criteria: Vec<Criterion>,
    pub evidence: Vec<Evidence>,
    /// Oldest first.
    pub history: Vec<Step>,
    /// Steps that `advised_by`, `verified_by`, `accepted_by` and verdict lines state outside the history.
    pub claims: Vec<Step>,
    /// Why the card has its status.
    pub reason: Option<Place>,
    pub depends_on: Vec<Located<String>>,
    pub parallel_with: Vec<Located<String>>,
    /// Cards of one wave are declared parallel.
    pub wave: Option<Located<String>>,
    pub integration_verifiers: Vec<Located<String>>,
    pub grants: Vec<Located<String>>,
    pub approvers: Vec<Located<String>>,
    /// Labels such as `Owner`, which may or may not mean a field.
    pub lookalikes: Vec<Located<Field>>,
    /// What could not be read in one sure way, each with a clause that says why.
    pub doubts: Vec<Located<String>>,
}

impl Card {
    pub fn path(&self) -> &str {
        self.id.place.path()
    }

    /// The stated status, if its word is known.
    pub fn status(&self) -> Option<Status> {
        self.statuses.first()?.status
    }

    /// Whether a `reason` field or a remark after the status says why it has that status.
    pub fn gives_reason(&self) -> bool {
        self.reason.is_some() || self.statuses.iter().any(|word| word.note.is_some())
    }

    /// The paths that it may write, or else those that it plans to.
    pub fn writes(&self) -> Option<&PathList> {
        self.paths.as_ref().or(self.planned.as_ref())
    }

    /// Each name that stands where a role is expected.
    pub fn role_names(&self) -> impl Iterator<Item = &Located<String>> {
        let in_steps = self.history.iter().chain(&self.claims).filter_map(|step| step.role.as_ref());
        self.executors.iter().chain(&self.integration_verifiers).chain(in_steps)
    }

    /// Each id by which it names another card.
    pub fn card_ids(&self) -> impl Iterator<Item = &Located<String>> {
        self.depends_on.iter().chain(&self.parallel_with)
    }
}

keywords! {
    #[derive(Default)]
    pub enum Format {
        /// A file of its own, in any layout.
        #[default]
        Card = "card",
        /// A GSD plan.
        Plan = "plan",
        /// One line of a spec-kit task list.
        ListItem = "list-item",
    }
}

keywords! {
    pub enum Status {
        Draft = "DRAFT",
        InProgress = "IN_PROGRESS",
        Ready = "READY_FOR_VERIFICATION",
        Verified = "VERIFIED",
        Rejected = "REJECTED",
        Blocked = "BLOCKED",
        Accepted = "ACCEPTED_FOR_HANDOFF",
        Cancelled = "CANCELLED",
        /// Closed in everyday words, which say nothing of verification. The flow has no such status.
        Done = "DONE",
    }
}

impl Status {
    pub const FLOW: [Self; 8] = [
        Self::Draft,
        Self::InProgress,
        Self::Ready,
        Self::Verified,
        Self::Rejected,
        Self::Blocked,
        Self::Accepted,
        Self::Cancelled,
    ];

    pub fn is_closed(self) -> bool {
        matches!(self, Self::Accepted | Self::Cancelled | Self::Done)
    }

    pub fn is_verdict(self) -> bool {
        matches!(self, Self::Verified | Self::Rejected | Self::Blocked)
    }
}

#[derive(Debug, Clone)]
pub struct StatusWord {
    pub place: Place,
    pub status: Option<Status>,
    /// The status that an unknown word is a near miss of.
    pub meant: Option<Status>,
    /// It spells, or nearly spells, a status that only the strict flow has.
    pub is_formal: bool,
    /// What follows the word, as in `BLOCKED: no access`.
    pub note: Option<Place>,
}

impl StatusWord {
    /// The status, if the flow has it.
    pub fn in_flow(&self) -> Option<Status> {
        self.status.filter(|status| *status != Status::Done)
    }
}

#[derive(Debug, Clone)]
pub struct Step {
    pub place: Place,
    pub origin: Origin,
    pub role: Option<Located<String>>,
    /// `None` records only that the role took part.
    pub word: Option<StatusWord>,
    pub note: Option<Place>,
    /// The commit that a verdict is about.
    pub rev: Option<Located<String>>,
}

impl Step {
    pub fn status(&self) -> Option<Status> {
        self.word.as_ref()?.in_flow()
    }
}

keywords! {
    pub enum Origin {
        History = "history",
        /// `advised_by`, `verified_by` or `accepted_by`.
        Field = "field",
        /// A verdict line, in the card or in a report beside it.
        Verdict = "verdict",
    }
}

keywords! {
    pub enum Risk {
        Low = "low",
        Medium = "medium",
        High = "high",
        Critical = "critical",
        Architecture = "architecture",
        Security = "security",
        Permissions = "permissions",
        Migration = "migration",
        Deploy = "deploy",
        Boundaries = "boundaries",
        Data = "data",
        Contracts = "contracts",
        Dependencies = "dependencies",
    }
}

#[derive(Debug, Clone)]
pub struct RiskWord {
    pub place: Place,
    pub risk: Option<Risk>,
    /// The risk that an unknown word is a near miss of.
    pub meant: Option<Risk>,
}

#[derive(Debug, Clone)]
pub struct PathList {
    /// The label.
    pub place: Place,
    /// Files, folders and globs, with forward slashes.
    pub patterns: Vec<Located<String>>,
    /// Patterns written with a leading `!`.
    pub exceptions: Vec<Located<String>>,
    /// Entries that are prose or placeholders.
    pub unclear: Vec<Place>,
}

#[derive(Debug, Clone)]
pub struct Criterion {
    pub place: Place,
    /// Such as `AC1`; else its number in the list.
    pub label: String,
    /// Its text without label, letter case and punctuation.
    pub wording: String,
}

#[derive(Debug, Clone)]
pub struct Evidence {
    pub place: Place,
    /// The labels or the wording of the criteria that it is for; empty if it names none.
    pub criteria: Vec<String>,
    pub basis: Basis,
    pub result: Option<Mark>,
}

keywords! {
    /// What a piece of evidence rests on.
    pub enum Basis {
        /// A command, a file, a link or steps that someone can follow again.
        Reproducible = "reproducible",
        /// Someone's word.
        Summary = "summary",
        Nothing = "nothing",
    }
}

keywords! {
    /// What a check found.
    pub enum Mark {
        Pass = "pass",
        Fail = "fail",
        NotRun = "not-run",
    }
}

keywords! {
    /// What a label can mean.
    pub enum Field {
        Id = "id",
        Title = "title",
        Status = "status",
        Verification = "verification",
        Executor = "executor",
        Risk = "risk",
        Paths = "paths",
        PlannedPaths = "planned_paths",
        ForbiddenPaths = "forbidden_paths",
        Criteria = "criteria",
        Evidence = "evidence",
        History = "history",
        DependsOn = "depends_on",
        ParallelWith = "parallel_with",
        Wave = "wave",
        IntegrationVerifier = "integration_verifier",
        Grants = "grants",
        ApprovedBy = "approved_by",
        AdvisedBy = "advised_by",
        VerifiedBy = "verified_by",
        AcceptedBy = "accepted_by",
        Reason = "reason",
        Verdict = "verdict",
        /// Who gives a verdict.
        Verifier = "verifier",
        Rev = "rev",
    }
}
