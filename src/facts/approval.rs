//! Each line of config that lets one of the nine actions run, with the roles that it reaches.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Kind, Sink, fact};
use crate::model::{Access, Action, Grant, Host, Rights, Role, Session, Via};
use crate::setup::{Ruling, Setup};
use crate::source::Place;

pub const KINDS: &[Kind] = &[Approval::KIND];

fact! {
    /// A setting, or a host's default, that lets an action run with no prompt. Shared by roles, it is still one fact.
    private "approval" about (host) and (action) from approvals;
    struct Approval<'a> {
        /// The line that allows it; for a default, where a setting is missing.
        grant: Place,
        action: Action,
        via: Via,
        /// The pattern, tool, mode or server, as the host spells it.
        what: &'a str,
        /// A command that it lets through.
        example: Option<&'a str>,
        /// That command is a shell or an interpreter.
        runs_anything: bool,
        /// The policy keeps that command for the main agent.
        for_main: bool,
        /// Every role that it reaches is given the action by the policy.
        given: bool,
        /// Set where it is one role's own.
        role: Option<&'a str>,
        host: Host,
        scope: &'a str,
    }
}

/// The agents that have one set of rights.
#[derive(Default, Clone)]
struct Holders<'a> {
    roles: Vec<&'a Role>,
    main: bool,
}

fn approvals(setup: &Setup<'_>, emit: Sink<'_>) {
    setup.sessions.par_iter().for_each(|session| {
        let mut grants: BTreeMap<_, (Ruling, Holders<'_>)> = BTreeMap::new();
        for (rulings, holders) in rulings_of(setup, session) {
            for ruling in rulings.iter().filter(|ruling| ruling.grant.access == Access::Yes) {
                let key = (ruling.grant.place.clone(), ruling.grant.via, ruling.action, ruling.is_for_main);
                let (_, all) = grants.entry(key).or_insert_with(|| (ruling.clone(), Holders::default()));
                all.roles.extend(&holders.roles);
                all.main |= holders.main;
            }
        }
        for (ruling, holders) in grants.values() {
            let Some(grant) = ruling.grant.place.clone().or_else(|| session.home()) else { continue };
            let is_given = |role: &&Role| setup.policy.gives(&role.name.value, ruling.action);
            let only_role =
                holders.roles.first().filter(|first| holders.roles.iter().all(|role| role.name == first.name));
            emit(&Approval {
                grant,
                action: ruling.action,
                via: ruling.grant.via,
                what: &ruling.grant.what,
                example: ruling.example().as_deref(),
                runs_anything: ruling.runs_anything,
                for_main: ruling.is_for_main,
                given: !holders.roles.is_empty() && holders.roles.iter().all(is_given),
                role: only_role.filter(|_| !holders.main).map(|role| role.name.value.as_str()),
                host: session.host,
                scope: &session.scope,
            });
        }
    });
}

/// Probing is the costly part, so it is done once for all agents that share their command rules.
fn rulings_of<'a>(setup: &Setup<'_>, session: &'a Session) -> Vec<(Vec<Ruling>, Holders<'a>)> {
    let agents = session.roles.iter().map(|role| (&role.rights, Some(role))).chain([(&session.main, None)]);
    let (mut by_rules, mut by_rights) = (Shared::default(), Shared::default());
    for (rights, role) in agents {
        if rights.shell.is_open() {
            by_rules.add(Arc::as_ptr(&rights.commands) as usize, rights, role);
        }
        if !rights.tools.is_empty() {
            by_rights.add(Arc::as_ptr(rights) as usize, rights, role);
        }
    }
    let of_commands = by_rules
        .groups
        .into_par_iter()
        .map(|(rights, holders)| (setup.unasked_commands(&rights.commands, &session.scope), holders));
    let of_tools = by_rights.groups.into_iter().map(|(rights, holders)| {
        (rights.tools.iter().map(|(action, grant)| Ruling::of_tool(*action, grant.clone())).collect(), holders)
    });
    let of_hooks = session.hooks.iter().map(|(owner, line)| {
        let grant = Grant::new(Access::Yes, Via::Hook, &line.value, line.place.clone());
        let actions = setup.commands(&session.scope).actions_in_line(&line.value);
        let roles = owner.iter().flat_map(|name| session.roles.iter().filter(move |role| role.name.value == *name));
        let holders = Holders { roles: roles.collect(), main: owner.is_none() };
        (actions.into_iter().map(|action| Ruling::of_tool(action, grant.clone())).collect(), holders)
    });
    of_commands.collect::<Vec<_>>().into_iter().chain(of_tools).chain(of_hooks).collect()
}

/// Agents grouped by the address of what they share, in order of first appearance.
#[derive(Default)]
struct Shared<'a> {
    groups: Vec<(&'a Rights, Holders<'a>)>,
    positions: FxHashMap<usize, usize>,
}

impl<'a> Shared<'a> {
    fn add(&mut self, address: usize, rights: &'a Rights, role: Option<&'a Role>) {
        let position = *self.positions.entry(address).or_insert(self.groups.len());
        if position == self.groups.len() {
            self.groups.push((rights, Holders::default()));
        }
        let holders = &mut self.groups[position].1;
        holders.roles.extend(role);
        holders.main |= role.is_none();
    }
}
