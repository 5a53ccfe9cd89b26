//! Who the names on a card are, and so which cards are strict.

use rayon::prelude::*;

use crate::cards::flow::{self, Replay};
use crate::cards::{self, Task};
use crate::keyword::Keyword;
use crate::model::card::{Status, Step};
use crate::model::{Declarer, Host, RoleKind, WriteMode, fold_name};
use crate::setup::Setup;
use crate::source::Place;
use crate::{hosts, instructions, keywords};

keywords! {
    /// What a name on a card stands for.
    pub enum Identity {
        /// A role that a profile, the policy, the registry or a host has. With no profiles at all, any name.
        Role = "role",
        /// The main agent, or a product such as Codex.
        Agent = "agent",
        Person = "person",
        Unknown = "unknown",
    }
}

pub struct Who<'a> {
    /// As its profile spells it.
    pub name: &'a str,
    pub identity: Identity,
    pub kind: Option<RoleKind>,
    pub read_only: Option<Place>,
}

#[derive(Clone, Copy)]
pub struct Team<'a>(pub &'a Setup<'a>);

impl<'a> Team<'a> {
    pub fn who(self, written: &'a str) -> Who<'a> {
        let bare = written.trim_start_matches('@');
        let translated = || {
            let usual = instructions::usual_name(bare)?;
            let of_kind = || self.0.roles().find(|role| Some(role.standing.kind) == RoleKind::parse(usual));
            self.listed(usual).or_else(|| self.listed(&of_kind()?.name.value))
        };
        self.listed(bare).or_else(translated).unwrap_or_else(|| {
            let identity = match () {
                () if Host::ALL
                    .iter()
                    .flat_map(|host| hosts::built_in_roles(*host))
                    .any(|it| it.eq_ignore_ascii_case(bare)) =>
                {
                    Identity::Role
                }
                () if cards::names_agent(bare) => Identity::Agent,
                () if written.starts_with('@') || instructions::is_no_role(bare) => Identity::Person,
                () if self.0.roles().next().is_none() => Identity::Role,
                () => Identity::Unknown,
            };
            let kind = (identity == Identity::Role).then(|| RoleKind::of_name(bare));
            Who { name: bare, identity, kind, read_only: None }
        })
    }

    /// A role that has a profile, a table in the policy or a row in the registry.
    pub fn listed(self, name: &'a str) -> Option<Who<'a>> {
        let (setup, identity) = (self.0, Identity::Role);
        let rows = || setup.instructions.registry.iter().flat_map(|registry| &registry.rows);
        let row = || rows().find(|row| fold_name(&row.name.value) == fold_name(name));
        let stated = || setup.policy.stated_roles().find(|(own, _)| fold_name(&own.value) == fold_name(name));
        let modes = || {
            let in_policy = stated().and_then(|(_, role)| role.access.as_ref());
            in_policy.into_iter().chain(row().and_then(|row| row.mode.as_ref()))
        };
        if let Some(role) = setup.roles_named(name).min_by_key(|role| role.scope.len()) {
            // A profile that contradicts the policy or the registry is the thing to change, not each of its cards.
            let is_disputed = |by| {
                matches!(by, Declarer::Setting | Declarer::Prose) && modes().any(|it| it.value == WriteMode::Inherit)
            };
            let declared = role.standing.declared.as_ref().filter(|it| role.is_read_only() && !is_disputed(it.by));
            let read_only = declared.map(|it| it.place.clone());
            return Some(Who { name: &role.name.value, identity, kind: Some(role.standing.kind), read_only });
        }
        let read_only = modes().filter(|mode| mode.value == WriteMode::ReadOnly).map(|mode| mode.place.clone()).next();
        (row().is_some() || stated().is_some()).then(|| Who {
            name,
            identity,
            kind: Some(setup.policy.kind_of(name)),
            read_only,
        })
    }

    /// Whether a profile or the policy has a role of this kind.
    pub fn has(self, kind: RoleKind) -> bool {
        let stated = self.0.policy.stated_roles().map(|(name, _)| self.0.policy.kind_of(&name.value));
        self.0.roles().map(|role| role.standing.kind).chain(stated).any(|own| own == kind)
    }

    pub fn author(self, step: &'a Step) -> Option<Who<'a>> {
        step.role.as_ref().map(|role| self.who(&role.value))
    }

    /// What holds a card to the whole flow.
    pub fn strict(self, task: &'a Task) -> Option<Place> {
        let is_role = |name: &'a str| self.listed(name.trim_start_matches('@')).is_some();
        let by_signer = || task.signers().find(|name| is_role(&name.value)).map(|name| name.place.clone());
        task.stated_strict(self.0.policy).or_else(by_signer)
    }

    /// Each strict card, with what makes it so.
    pub fn strict_tasks(self) -> impl ParallelIterator<Item = (&'a Task, Place)> {
        self.0.cards.tasks.par_iter().filter_map(move |task| Some((task, self.strict(task)?)))
    }

    pub fn replay(self, task: &'a Task) -> Replay<'a> {
        flow::replay(&task.steps(), |step| self.author(step)?.kind)
    }

    /// The card's status, unless its word, its copies or its history put it in doubt.
    pub fn settled_status(task: &Task, replay: &Replay<'_>) -> Option<Status> {
        let status = task.card.statuses.first()?.in_flow()?;
        let agree = task.card.statuses.iter().all(|copy| copy.status == Some(status));
        (agree && replay.is_legible && replay.contradiction(status).is_none()).then_some(status)
    }
}
