//! What an agent can do, and the lines that make it so.

use std::sync::Arc;

use super::{Action, CommandRules};
use crate::keywords;
use crate::source::{Located, Place};

keywords! {
    /// From the narrowest to the widest. Unknown never counts as safe.
    pub enum Access {
        No = "no",
        /// Blocked once the user has trusted the guard.
        Guarded = "guarded",
        Ask = "ask",
        Unknown = "unknown",
        Yes = "yes",
    }
}

keywords! {
    /// The mechanism behind a grant.
    pub enum Via {
        /// A permission rule that names commands.
        Rule = "rule",
        /// The role's tool list, or a setting for a whole tool.
        Tool = "tool",
        /// A permission mode or approval policy.
        Mode = "mode",
        /// What the host does when nothing is set.
        Default = "default",
        /// What the sandbox lets through or keeps in.
        Sandbox = "sandbox",
        /// A setting that opens the sandbox to the network.
        Network = "network",
        /// The tools of an MCP server or an app.
        Mcp = "mcp",
        /// A command that the host runs by itself.
        Hook = "hook",
        /// `rolelint guard`.
        Guard = "guard",
    }
}

/// One reason why a right is as it is.
#[derive(Debug, Clone)]
pub struct Grant {
    pub access: Access,
    pub via: Via,
    /// The tool, pattern, mode or server, as the host spells it.
    pub what: String,
    /// `None` where no file says it.
    pub place: Option<Place>,
}

impl Grant {
    pub fn new(access: Access, via: Via, what: impl Into<String>, place: impl Into<Option<Place>>) -> Self {
        Self { access, via, what: what.into(), place: place.into() }
    }

    pub fn by_default(access: Access, what: impl Into<String>) -> Self {
        Self::new(access, Via::Default, what, None)
    }

    pub fn at_most(self, ceiling: Access) -> Self {
        Self { access: self.access.min(ceiling), ..self }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Right {
    pub grants: Vec<Grant>,
}

impl Right {
    /// The widest of its grants.
    pub fn access(&self) -> Access {
        self.grants.iter().map(|grant| grant.access).max().unwrap_or(Access::No)
    }

    pub fn is_open(&self) -> bool {
        self.access() > Access::Guarded
    }

    /// The first grant that gives [`Self::access`].
    pub fn widest(&self) -> Option<&Grant> {
        self.grants.iter().rev().max_by_key(|grant| grant.access)
    }
}

impl From<Grant> for Right {
    fn from(grant: Grant) -> Self {
        Self { grants: vec![grant] }
    }
}

/// Whom an agent may hand work to.
#[derive(Debug, Clone, Default)]
pub enum Targets {
    /// Every role, and the host's built-in agents.
    #[default]
    Any,
    Only(Vec<Located<String>>),
}

/// An agent's effective rights. Roles that a host treats alike share one.
#[derive(Debug, Clone, Default)]
pub struct Rights {
    pub edit: Right,
    /// Whether it has a shell at all. `commands` says what runs there.
    pub shell: Right,
    pub network: Right,
    pub delegate: Right,
    pub targets: Targets,
    pub commands: Arc<CommandRules>,
    /// Actions that need no shell, such as those of MCP tools.
    pub tools: Vec<(Action, Grant)>,
}

impl Rights {
    /// The rights of an agent of which nothing is known.
    pub fn unknown(why: &str) -> Arc<Self> {
        let grant = Grant::by_default(Access::Unknown, why);
        let right = || Right::from(grant.clone());
        let commands = Arc::new(CommandRules::new(Vec::new(), super::Precedence::First, grant.clone()));
        Arc::new(Self {
            edit: right(),
            shell: right(),
            network: right(),
            delegate: right(),
            commands,
            ..Self::default()
        })
    }
}
