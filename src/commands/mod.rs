//! Which commands perform which of the nine actions.

use std::sync::Arc;

use crate::model::Action;
use crate::source::Source;

/// A concrete command that performs an action, to try against a host's permission rules.
#[derive(Debug, Clone)]
pub struct Probe {
    pub argv: Vec<String>,
    pub action: Action,
    /// One of the few commands that people mean by the action, such as `git push` or `rm file`.
    pub typical: bool,
    /// A shell, interpreter or runner, which can do anything: it stands once for each action.
    pub runs_anything: bool,
}

/// The built-in table, with one repository's own commands and package scripts.
#[derive(Debug, Default)]
pub struct Commands {
    probes: Vec<Probe>,
}

impl Commands {
    /// `own` is the policy's `[actions]`; `manifests` are `package.json` files, the nearest first.
    pub fn new(_own: &[(Action, String)], _manifests: &[Arc<Source>]) -> Self {
        Self::default()
    }

    /// The actions that this command performs, seen through wrappers and scripts. Sorted, no repeats.
    pub fn actions(&self, _argv: &[String]) -> Vec<Action> {
        Vec::new()
    }

    /// The same for every command of a shell line.
    pub fn actions_in_line(&self, _line: &str) -> Vec<Action> {
        Vec::new()
    }

    /// Commands that begin with `prefix` and perform an action: `prefix` itself if it does, and otherwise
    /// what further arguments can make of it (`git -C sub` gives `git -C sub push`, `sudo` gives anything).
    pub fn completions(&self, _prefix: &[String]) -> Vec<Probe> {
        Vec::new()
    }

    /// At least one probe for every entry of the table.
    pub fn probes(&self) -> &[Probe] {
        &self.probes
    }
}
