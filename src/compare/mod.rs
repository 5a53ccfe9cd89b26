//! What a change lets agents do that they couldn't before, and the reverse.

mod harm;
mod pairing;
mod rights;
mod settings;
mod terms;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use self::harm::{Harm, harm};
use self::pairing::Pairing;
use self::rights::{Agent, Moved};
use crate::engine::{self, Baseline, Rules};
use crate::failure::Result;
use crate::hosts;
use crate::keywords;
use crate::model::{Access, Host, Policy, Role, Session};
use crate::setup::{Capability, RoleAbilities, Setup};
use crate::source::Place;
use crate::workspace::Snapshot;

/// A repository before a change, or after it.
pub struct Side<'a> {
    pub setup: Setup<'a>,
    pub rules: Rules,
    pub baseline: Baseline,
}

impl<'a> Side<'a> {
    pub fn load(snapshot: &'a Snapshot, policy: &'a Policy) -> Result<Self> {
        let (setup, rules) = engine::load(snapshot, policy, &[])?;
        Ok(Self { setup, rules, baseline: Baseline::load(snapshot)? })
    }
}

impl<'a> From<Setup<'a>> for Side<'a> {
    /// For where the project's rule files and baseline play no part.
    fn from(setup: Setup<'a>) -> Self {
        Self { setup, rules: Rules::built_in(), baseline: Baseline::default() }
    }
}

keywords! {
    pub enum Direction {
        Widened = "widened",
        Narrowed = "narrowed",
        /// Worth a look, though it is not known to widen anything.
        Noted = "noted",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change {
    pub direction: Direction,
    pub cause: Option<Cause>,
    /// With the scope; `None` for a change to the policy.
    pub site: Option<(Host, String)>,
    pub what: What,
    pub roles: Vec<String>,
    /// Whether it holds for the main agent and the host's built-in ones.
    pub for_main: bool,
}

/// The line behind a change.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cause {
    pub place: Place,
    /// The line is gone, so its place is in the earlier revision.
    pub is_removed: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum What {
    Rights(Vec<Move>),
    /// A clause that follows the names of the agents, or stands alone for the policy.
    Text(String),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Move {
    pub from: Access,
    pub to: Access,
    pub capability: Capability,
    /// A command, path or tool that shows it.
    pub example: Option<String>,
}

impl Cause {
    fn added(place: &Place) -> Option<Self> {
        (!place.is_built_in()).then(|| Self { place: place.clone(), is_removed: false })
    }

    fn removed(place: &Place) -> Option<Self> {
        Self::added(place).map(|cause| Self { is_removed: true, ..cause })
    }
}

/// One thing that changed for one agent.
type Step = (Direction, Option<Cause>, What);

/// Widenings first. What is the same for several agents is one change.
pub fn compare(before: &Side<'_>, after: &Side<'_>) -> Vec<Change> {
    let pairing = Pairing::new(&before.setup, &after.setup);
    let sites: std::collections::BTreeSet<_> = [before, after]
        .iter()
        .flat_map(|side| &side.setup.sessions)
        .map(|one| (one.host, one.scope.as_str()))
        .collect();
    let of_main =
        || sites.par_iter().flat_map_iter(|&(host, scope)| of_session(before, after, &pairing, host, scope)).collect();
    let (mut changes, of_roles): (Vec<_>, _) = rayon::join(of_main, || of_roles(before, after, &pairing));
    changes.extend(of_roles);
    let mut grouped: BTreeMap<_, (Vec<String>, bool)> = BTreeMap::new();
    for (site, role, (direction, cause, what)) in changes {
        let (roles, for_main) = grouped.entry((direction, cause, Some(site), what)).or_default();
        *for_main |= role.is_none();
        roles.extend(role);
    }
    for (direction, cause, what) in terms::compare(before, after, &pairing) {
        grouped.entry((direction, cause, None, what)).or_default();
    }
    let change = |((direction, cause, site, what), (mut roles, for_main)): (_, (Vec<String>, _))| {
        roles.sort();
        roles.dedup();
        Change { direction, cause, site, what, roles, for_main }
    };
    grouped.into_iter().map(change).collect()
}

/// A step with its host and scope, and its role unless it is the main agent's.
type Placed = ((Host, String), Option<String>, Step);

fn of_session(before: &Side<'_>, after: &Side<'_>, pairing: &Pairing<'_>, host: Host, scope: &str) -> Vec<Placed> {
    // With no files of its own in a folder, a host still runs there on its defaults.
    let session = |side: &Side<'_>| {
        let found = side.setup.session(host, scope).map(|found| Session { roles: Vec::new(), ..found.clone() });
        found.unwrap_or_else(|| hosts::read_anyway(&side.setup.files, side.setup.policy, host, scope))
    };
    let (old, new) = (session(before), session(after));
    let (could, can) = (before.setup.main_abilities(&old), after.setup.main_abilities(&new));
    let moved = Moved {
        before: Agent { setup: &before.setup, scope, rights: &old.main, abilities: &could },
        after: Agent { setup: &after.setup, scope, rights: &new.main, abilities: &can },
    };
    let of_main = moved.steps().into_iter().map(|step| (None, step));
    let of_settings = settings::of_session(&old, &new, &after.setup, &|name| pairing.new_name(name));
    of_main.chain(of_settings).map(|(role, step)| ((host, scope.to_owned()), role, step)).collect()
}

fn of_roles(before: &Side<'_>, after: &Side<'_>, pairing: &Pairing<'_>) -> Vec<Placed> {
    let by_role = |side: &Side<'_>| -> FxHashMap<usize, Arc<RoleAbilities>> {
        side.setup
            .abilities()
            .of_roles()
            .map(|(role, abilities)| (std::ptr::from_ref(role).addr(), abilities))
            .collect()
    };
    let (could, can) = rayon::join(|| by_role(before), || by_role(after));
    let agent = |side, role| agent_of(side, role, if std::ptr::eq(side, before) { &could } else { &can });
    // Roles that share their rights before and after have the same steps.
    let mut known: FxHashMap<_, Vec<Step>> = FxHashMap::default();
    let mut placed = Vec::new();
    for &(old, new) in &pairing.roles {
        let steps = match (old.and_then(|old| agent(before, old)), new.and_then(|new| agent(after, new))) {
            (Some(before), Some(after)) => {
                let shared = (std::ptr::from_ref(before.abilities), std::ptr::from_ref(after.abilities));
                let mut steps = known.entry(shared).or_insert_with(|| Moved { before, after }.steps()).clone();
                steps.extend(
                    old.zip(new)
                        .into_iter()
                        .flat_map(|(old, new)| settings::of_role(old, new, &steps))
                        .collect::<Vec<_>>(),
                );
                steps
            }
            (None, Some(after)) => new.map(|role| rights::of_new_role(role, after.abilities)).into_iter().collect(),
            _ => old
                .map(|role| (Direction::Narrowed, Cause::removed(&role.name.place), What::Text("is gone".into())))
                .into_iter()
                .collect(),
        };
        let Some(role) = new.or(old) else { continue };
        placed.extend(
            steps.into_iter().map(|step| ((role.host, role.scope.clone()), Some(role.name.value.clone()), step)),
        );
    }
    placed
}

fn agent_of<'a>(
    side: &'a Side<'a>,
    role: &'a Role,
    all: &'a FxHashMap<usize, Arc<RoleAbilities>>,
) -> Option<Agent<'a>> {
    let abilities = all.get(&std::ptr::from_ref(role).addr())?;
    Some(Agent { setup: &side.setup, scope: &role.scope, rights: &role.rights, abilities })
}
