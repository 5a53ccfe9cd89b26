//! A role on one host.

use std::sync::Arc;

use super::reference::Reference;
use super::statement::Reading;
use super::{Host, Rights, RoleKind};
use crate::keywords;
use crate::source::{Located, Place};
use crate::syntax::{Document, Passage};

/// A role is identified by its scope, host and name.
#[derive(Debug, Clone)]
pub struct Role {
    /// Its place is in the role's profile: the name, or else the top of the file.
    pub name: Located<String>,
    /// The folder that holds the host's folder.
    pub scope: String,
    pub host: Host,
    /// `false` if the profile didn't parse, so that nothing is known of the role but its file name.
    pub is_readable: bool,
    /// The host doesn't load it as it stands. It is checked all the same.
    pub is_dropped: bool,
    /// The profile lies in another host's folder, and is also that host's role.
    pub is_borrowed: bool,
    /// The profile lies in a collection from which no host loads it as it stands.
    pub is_collected: bool,
    pub settings: Vec<Arc<Document>>,
    pub description: Option<Arc<Writing>>,
    pub instructions: Option<Arc<Writing>>,
    /// The host's way of making a role read-only, if the profile uses it.
    pub restriction: Option<Restriction>,
    /// Each way in which the profile leaves the role free to write.
    pub doors: Vec<Door>,
    /// The roles that the profile itself hands work on to.
    pub handoffs: Vec<Located<String>>,
    /// The agents that the profile lists as its subagents, whether or not the host holds it to the list.
    pub subagents: Vec<Located<String>>,
    pub rights: Arc<Rights>,
    /// Filled in once all hosts, the registry and the policy are read.
    pub standing: Standing,
}

impl Role {
    pub fn new(name: Located<String>, scope: &str, host: Host, rights: Arc<Rights>) -> Self {
        Self {
            name,
            scope: scope.to_owned(),
            host,
            is_readable: true,
            is_dropped: false,
            is_borrowed: false,
            is_collected: false,
            settings: Vec::new(),
            description: None,
            instructions: None,
            restriction: None,
            doors: Vec::new(),
            handoffs: Vec::new(),
            subagents: Vec::new(),
            rights,
            standing: Standing::default(),
        }
    }

    pub fn path(&self) -> &str {
        self.name.place.path()
    }

    pub fn writings(&self) -> impl Iterator<Item = &Writing> {
        self.description.iter().chain(&self.instructions).map(Arc::as_ref)
    }

    pub fn is_read_only(&self) -> bool {
        self.standing.declared.as_ref().is_some_and(|declared| declared.mode == WriteMode::ReadOnly)
    }
}

/// A text for agents, with what it says and what it refers to. Their spans are offsets in the passage.
#[derive(Debug)]
pub struct Writing {
    pub passage: Passage,
    pub reading: Reading,
    pub references: Vec<Reference>,
}

#[derive(Debug, Clone)]
pub struct Restriction {
    pub place: Place,
    /// Whether the host really keeps the role from writing.
    pub is_enforced: bool,
}

#[derive(Debug, Clone)]
pub struct Door {
    pub kind: DoorKind,
    /// The tool, value or role, as the profile spells it.
    pub what: String,
    pub place: Place,
}

impl Door {
    pub fn new(kind: DoorKind, what: impl Into<String>, place: Place) -> Self {
        Self { kind, what: what.into(), place }
    }
}

keywords! {
    pub enum DoorKind {
        /// The profile doesn't use the host's restriction at all.
        Unrestricted = "unrestricted",
        /// The restriction's setting has a value that allows writing.
        Setting = "setting",
        Edit = "edit",
        Shell = "shell",
        Memory = "memory",
        /// It can hand work to an agent that writes.
        Delegation = "delegation",
        /// It has an MCP tool whose name says that it changes something.
        McpWrite = "mcp-write",
        /// It has tools of an MCP server, and the repository doesn't show what they do.
        Mcp = "mcp",
        /// It has a tool that starts work whose rights the profile doesn't show.
        Opaque = "opaque",
        Hooks = "hooks",
        /// The host refuses the restriction as it is written, so it shows nothing of what the role is meant to do.
        Unusable = "unusable",
    }
}

impl DoorKind {
    /// Whether the role itself is known to be able to write through it.
    pub fn is_sure_write(self) -> bool {
        !matches!(self, Self::Delegation | Self::Mcp | Self::Opaque | Self::Hooks | Self::Unusable)
    }
}

/// What the team says of a role, as opposed to what the host lets it do.
#[derive(Debug, Clone, Default)]
pub struct Standing {
    pub kind: RoleKind,
    /// The declaration that counts: any that says read-only comes first.
    pub declared: Option<Declaration>,
}

#[derive(Debug, Clone)]
pub struct Declaration {
    pub mode: WriteMode,
    pub by: Declarer,
    pub place: Place,
}

keywords! {
    pub enum WriteMode {
        ReadOnly = "read-only",
        /// The role has whatever rights the session has.
        Inherit = "inherit",
    }
}

keywords! {
    pub enum Declarer {
        Policy = "policy",
        Registry = "registry",
        /// A host setting in a profile.
        Setting = "setting",
        /// A profile's own words.
        Prose = "prose",
    }
}
