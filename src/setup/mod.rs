//! The linking step: runs every reader on a snapshot and joins what they found.

mod abilities;
mod probing;
mod standing;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use abilities::{Abilities, Capability, RoleAbilities};
pub use probing::{Ruling, words};
pub use standing::own_declaration;

use crate::cards::{self, Cards};
use crate::commands::Commands;
use crate::failure::Result;
use crate::instructions::{self, Instructions};
use crate::model::{Defect, DefectKind, FileKind, Host, Policy, Role, Session, fold_name};
use crate::source::Source;
use crate::workspace::{Files, Lookup, Snapshot};
use crate::{hosts, paths};

/// Everything that a repository tells its agents.
pub struct Setup<'a> {
    pub files: Files<'a>,
    pub policy: &'a Policy,
    /// Sorted by scope, then host.
    pub sessions: Vec<Session>,
    pub instructions: Instructions,
    pub cards: Cards,
    /// The change that `--card` holds to a card.
    pub change: Option<cards::Change>,
    /// Positions in `sessions` and their roles, by folded name.
    by_name: FxHashMap<String, Vec<(usize, usize)>>,
    commands: BTreeMap<String, OnceLock<Commands>>,
    unlisted: Vec<Defect>,
}

impl<'a> Setup<'a> {
    /// `named` are paths that count even if git ignores them.
    pub fn load(snapshot: &'a Snapshot, policy: &'a Policy, named: &'a [String]) -> Result<Self> {
        let files = Files::shallow(snapshot, policy.exclude.globs.clone(), named).walked();
        let of_agents = || {
            let sessions = hosts::read(&files, policy);
            instructions::read(&files, policy, &sessions).map(|instructions| (sessions, instructions))
        };
        let (of_agents, cards) = rayon::join(of_agents, || cards::read(&files, policy));
        let (sessions, instructions) = of_agents?;
        Ok(Self::link(files, policy, sessions, instructions, cards?))
    }

    /// Joins parts that are already read. A caller that needs only some of them passes the others empty.
    pub fn link(
        files: Files<'a>,
        policy: &'a Policy,
        sessions: Vec<Session>,
        instructions: Instructions,
        cards: Cards,
    ) -> Self {
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (session_at, session) in sessions.iter().enumerate() {
            by_name.reserve(session.roles.len());
            for (role_at, role) in session.roles.iter().enumerate() {
                by_name.entry(fold_name(&role.name.value).into_owned()).or_default().push((session_at, role_at));
            }
        }
        let scopes = sessions.iter().map(|session| session.scope.as_str()).chain([""]);
        let commands = scopes.map(|scope| (scope.to_owned(), OnceLock::new())).collect();
        let unlisted = files.unlisted_folders().map(|folder| {
            Defect::new(
                DefectKind::Unreadable,
                FileKind::Other,
                "the folder can't be listed",
                Source::new(folder, "").top(),
            )
        });
        let unlisted = unlisted.collect();
        let mut setup =
            Self { files, policy, sessions, instructions, cards, change: None, by_name, commands, unlisted };
        setup.settle_standings();
        setup
    }

    /// Whether the repository has nothing for agents at all.
    pub fn is_empty(&self) -> bool {
        !self.files.has_checked_any() && self.policy.stated_roles().next().is_none()
    }

    pub fn session(&self, host: Host, scope: &str) -> Option<&Session> {
        let found = self.sessions.binary_search_by(|one| (one.scope.as_str(), one.host).cmp(&(scope, host)));
        self.sessions.get(found.ok()?)
    }

    pub fn roles(&self) -> impl Iterator<Item = &Role> {
        self.sessions.iter().flat_map(|session| &session.roles)
    }

    pub fn par_roles(&self) -> impl ParallelIterator<Item = &Role> {
        self.sessions.par_iter().flat_map(|session| &session.roles)
    }

    /// The roles of this name on every host and in every scope. Letter case, `-` and `_` don't count.
    pub fn roles_named(&self, name: &str) -> impl Iterator<Item = &Role> + use<'_> {
        let positions = self.by_name.get(&*fold_name(name)).into_iter().flatten();
        positions.map(|&(session, role)| &self.sessions[session].roles[role])
    }

    /// The earlier role that the host can't tell from this one.
    pub fn first_of_name(&self, role: &Role) -> Option<&Role> {
        let is_same = |other: &&Role| {
            (other.host, &other.scope, &other.name.value, other.is_collected) == (role.host, &role.scope, &role.name.value, role.is_collected)
                && other.is_readable
                // Each folder of a collection is installed by itself.
                && (!role.is_collected || paths::parent(other.path()) == paths::parent(role.path()))
        };
        self.roles_named(&role.name.value).find(is_same).filter(|first| role.is_readable && !std::ptr::eq(*first, role))
    }

    pub fn defects(&self) -> impl Iterator<Item = &Defect> {
        let of_hosts = self.sessions.iter().flat_map(|session| &session.defects);
        of_hosts.chain(&self.instructions.defects).chain(&self.cards.defects).chain(&self.unlisted)
    }

    /// The command table as it applies in a folder, with the team's commands and the package scripts there.
    pub fn commands(&self, folder: &str) -> &Commands {
        static NONE: OnceLock<Commands> = OnceLock::new();
        let nearest = paths::from_root(folder).rev().find_map(|scope| self.commands.get_key_value(scope));
        let (scope, table) = nearest.map_or(("", &NONE), |(scope, table)| (scope, table));
        table.get_or_init(|| {
            let by_action = self.policy.actions.0.iter();
            let own = by_action.flat_map(|(action, lines)| lines.iter().map(|line| (action.value, line.value.clone())));
            let manifests = paths::from_root(scope).rev().map(|folder| paths::join(folder, "package.json"));
            let present = manifests.filter(|path| matches!(self.files.lookup(path), Lookup::File(_)));
            let sources =
                present.map(|path| Arc::clone(&*self.files.consult(&path, "text", |file| Arc::clone(&file.source))));
            Commands::new(&own.collect::<Vec<_>>(), &sources.collect::<Vec<_>>())
        })
    }
}
