//! What each role can really do, capability by capability.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Ruling, Setup};
use crate::keyword::Keyword;
use crate::keywords;
use crate::model::{Access, Action, Grant, Right, Role, Session, Via};
use crate::source::Place;

keywords! {
    /// The four general rights, then the nine actions.
    pub enum Capability {
        Edit = "edit",
        Shell = "shell",
        Network = "network",
        Delegate = "delegate",
        Install = "install",
        Commit = "commit",
        Push = "push",
        Merge = "merge",
        Deploy = "deploy",
        Publish = "publish",
        Delete = "delete",
        Secrets = "secrets",
        External = "external",
    }
}

impl Capability {
    const GENERAL: usize = 4;

    pub fn action(self) -> Option<Action> {
        Action::ALL.get((self as usize).checked_sub(Self::GENERAL)?).copied()
    }

    pub fn of(action: Action) -> Self {
        Self::ALL[Self::GENERAL + action as usize]
    }
}

#[derive(Debug, Clone)]
pub struct RoleAbilities {
    rights: Vec<Right>,
    /// What the host says to each command that was tried. Empty for a role with no shell.
    pub rulings: Arc<Vec<Ruling>>,
}

impl RoleAbilities {
    pub fn get(&self, capability: Capability) -> &Right {
        &self.rights[capability as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = (Capability, &Right)> {
        Capability::ALL.iter().copied().zip(&self.rights)
    }
}

/// The abilities of every role, in the order of [`Setup::roles`].
pub struct Abilities<'a>(Vec<(&'a Role, Arc<RoleAbilities>)>);

impl<'a> Abilities<'a> {
    pub fn of_roles(self) -> impl Iterator<Item = (&'a Role, Arc<RoleAbilities>)> {
        self.0.into_iter()
    }
}

impl Setup<'_> {
    pub fn abilities(&self) -> Abilities<'_> {
        self.abilities_where(&|_| true)
    }

    pub fn abilities_where(&self, is_wanted: &(dyn Fn(&Role) -> bool + Sync)) -> Abilities<'_> {
        Abilities(self.sessions.par_iter().flat_map_iter(|session| self.abilities_in(session, is_wanted)).collect())
    }

    fn abilities_in<'a>(
        &self,
        session: &'a Session,
        is_wanted: &dyn Fn(&Role) -> bool,
    ) -> Vec<(&'a Role, Arc<RoleAbilities>)> {
        let (mut by_rules, mut by_rights) = (FxHashMap::default(), FxHashMap::default());
        let abilities = session.roles.iter().filter(|role| is_wanted(role)).map(|role| {
            let guard = session.guard.as_ref().filter(|_| role.is_read_only() || role.standing.kind.is_verifier());
            let shared = (
                Arc::as_ptr(&role.rights),
                session.guard.is_some().then_some((role.is_read_only(), role.standing.kind)),
            );
            let abilities = by_rights.entry(shared).or_insert_with(|| {
                let commands = &role.rights.commands;
                let probe = || Arc::new(self.rulings(commands, &session.scope, true));
                let rulings = role
                    .rights
                    .shell
                    .is_open()
                    .then(|| by_rules.entry(Arc::as_ptr(commands)).or_insert_with(probe).clone());
                let mut abilities = RoleAbilities::new(role, rulings.unwrap_or_default(), session.guard.as_ref());
                guard.inspect(|guard| abilities.guard(role, guard));
                Arc::new(abilities)
            });
            (role, Arc::clone(abilities))
        });
        abilities.collect()
    }

    /// The abilities of a session's main agent and built-in subagents.
    pub fn main_abilities(&self, session: &Session) -> RoleAbilities {
        let main =
            Role::new(crate::source::Located::default(), &session.scope, session.host, Arc::clone(&session.main));
        let rulings = main.rights.shell.is_open().then(|| self.rulings(&main.rights.commands, &session.scope, true));
        RoleAbilities::new(&main, Arc::new(rulings.unwrap_or_default()), None)
    }
}

impl RoleAbilities {
    fn new(role: &Role, rulings: Arc<Vec<Ruling>>, guard: Option<&Place>) -> Self {
        let own = &role.rights;
        let of_action = |&action: &Action| {
            let of_commands = rulings.iter().filter(|ruling| ruling.action == action).map(|ruling| match guard {
                Some(guard) if ruling.is_for_main => guarded(&ruling.grant, guard),
                _ => ruling.grant.clone(),
            });
            let of_tools = own.tools.iter().filter(|(own, _)| *own == action).map(|(_, grant)| grant.clone());
            let of_shell = if own.shell.is_open() { own.commands.unanalysed.as_ref() } else { own.shell.widest() };
            // With a shell of which nothing is known, nothing is known of its commands either.
            let ceiling = if own.shell.access() == Access::Unknown { Access::Unknown } else { Access::Yes };
            let mut grants: Vec<Grant> = Vec::new();
            for grant in of_commands.map(|grant| grant.at_most(ceiling)).chain(of_tools).chain(of_shell.cloned()) {
                let differs =
                    |had: &Grant| (had.access, &had.place, &had.what) != (grant.access, &grant.place, &grant.what);
                if grants.last().is_none_or(differs) {
                    grants.push(grant);
                }
            }
            Right { grants }
        };
        let general = [&own.edit, &own.shell, &own.network, &own.delegate].map(Right::clone);
        Self { rights: general.into_iter().chain(Action::ALL.iter().map(of_action)).collect(), rulings }
    }

    /// Marks what the guard blocks: for a read-only role all but reading, for another verifier editing.
    fn guard(&mut self, role: &Role, guard: &Place) {
        for (&capability, right) in Capability::ALL.iter().zip(&mut self.rights) {
            let is_blocked = match capability {
                Capability::Edit => true,
                // Reading a secret is still reading, and a read-only role may still start one that is like it.
                Capability::Shell | Capability::Network | Capability::Secrets | Capability::Delegate => false,
                _ => role.is_read_only(),
            };
            if is_blocked {
                right.grants.iter_mut().for_each(|grant| *grant = guarded(grant, guard));
            }
        }
    }
}

fn guarded(grant: &Grant, guard: &Place) -> Grant {
    if grant.access == Access::No {
        grant.clone()
    } else {
        Grant::new(Access::Guarded, Via::Guard, "rolelint guard", guard.clone())
    }
}
