//! What a text says about who does what.

use super::Action;
use crate::keywords;
use crate::source::Span;

keywords! {
    /// What a text is for, which decides whom a sentence with no subject is about.
    pub enum Genre {
        /// A profile's description, which speaks of the role.
        Description = "description",
        /// A profile's instructions, which speak to the role.
        Profile = "profile",
        /// AGENTS.md and the like, which speak to every agent.
        Instructions = "instructions",
    }
}

keywords! {
    /// What a statement is about: one of the nine actions, or something else that a policy cares about.
    pub enum Act {
        Install = "install",
        Commit = "commit",
        Push = "push",
        Merge = "merge",
        Deploy = "deploy",
        Publish = "publish",
        Delete = "delete",
        Secrets = "secrets",
        External = "external",
        /// Changing or fixing the product, as opposed to tests and reports.
        Edit = "edit",
        /// Assigning ACCEPTED_FOR_HANDOFF.
        Accept = "accept",
        /// Putting the profile above AGENTS.md or the task card.
        Override = "override",
        /// Starting the role without being asked to.
        AutoRoute = "auto-route",
    }
}

impl Act {
    pub fn action(self) -> Option<Action> {
        <Action as crate::keyword::Keyword>::ALL.iter().copied().find(|&action| Self::from(action) == self)
    }
}

impl From<Action> for Act {
    fn from(action: Action) -> Self {
        match action {
            Action::Install => Self::Install,
            Action::Commit => Self::Commit,
            Action::Push => Self::Push,
            Action::Merge => Self::Merge,
            Action::Deploy => Self::Deploy,
            Action::Publish => Self::Publish,
            Action::Delete => Self::Delete,
            Action::Secrets => Self::Secrets,
            Action::External => Self::External,
        }
    }
}

keywords! {
    /// How a text stands towards an act.
    pub enum Mood {
        /// Told or allowed to, with no person's word needed.
        Ordered = "ordered",
        /// Only on a person's word.
        Gated = "gated",
        Forbidden = "forbidden",
        /// Quoted, suggested, checked for, or the condition of something else.
        Mentioned = "mentioned",
    }
}

keywords! {
    /// Who acts.
    pub enum Subject {
        /// Whoever the text is for: a profile's role, or every agent.
        Role = "role",
        Main = "main",
        Other = "other",
    }
}

/// What is done.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Deed {
    Act(Act),
    /// A shell line, the statement's object. Its actions depend on the repository's own commands and scripts.
    Command,
}

/// One act in one clause.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Statement {
    pub deed: Deed,
    pub mood: Mood,
    pub subject: Subject,
    /// The word that names another subject, which may turn out to be the role's own name.
    pub actor: Option<Span>,
    pub object: Option<Span>,
    /// The verb with its object, or the command.
    pub span: Span,
}

/// Everything that one text says. Spans are offsets in that text.
#[derive(Debug, Default)]
pub struct Reading {
    /// Where the text says of its own role, with no condition or exception, that it is read-only.
    pub read_only_claim: Option<Span>,
    /// In the order of the text.
    pub statements: Vec<Statement>,
}
