//! The policy, the registry and the profiles, side by side.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::MOST_SUGGESTIONS;
use super::handoff::{self, is_part_of};
use super::roster::{Roster, is_built_in};
use super::texts::Origin;
use crate::facts::{Sink, fact};
use crate::instructions::{is_no_role, words};
use crate::keyword::Keyword;
use crate::model::{Host, RoleKind, WriteMode, fold_name};
use crate::setup::{Setup, own_declaration};
use crate::source::{Located, Place};
use crate::{keywords, paths};

fact! {
    /// A profile that the registry has no row for.
    private "unlisted-profile" about (scope, host, role) from unlisted;
    pub struct ProfileFact<'a> {
        role: Located<&'a str>,
        /// The name as it is compared.
        name: Cow<'a, str>,
        host: Host,
        scope: &'a str,
        kind: RoleKind,
        /// The registry's file, marked at the table's header.
        registry: Located<&'a str>,
        /// The registry's path names another host, as `docs/codex-roles.md` does.
        other_host: bool,
        readable: bool,
        borrowed: bool,
        collected: bool,
        /// It lies among templates, examples or test data.
        sample: bool,
        /// It only adjusts an agent that a host brings along, and has no instructions of its own.
        built_in: bool,
    }
}

fact! {
    /// A role that the registry or the policy lists, and that no profile has.
    private "listed-role" about (name) and (origin) from listed;
    pub struct ListedFact<'a> {
        role: Located<&'a str>,
        /// The name as it is compared.
        name: Cow<'a, str>,
        origin: Origin,
        kind: RoleKind,
        /// It is a host's own agent, the main agent or a person.
        built_in: bool,
        /// A config that can't be read may declare it.
        partial: bool,
        /// The profile with a name like it.
        meant: Option<Located<&'a str>>,
    }
}

keywords! {
    pub enum Topic {
        Access = "access",
        Kind = "kind",
        Handoffs = "handoffs",
    }
}

fact! {
    /// Two statements on one matter of a role.
    private "statement-pair" about (role, topic) and (origin, other_origin) from pairs;
    pub struct PairFact<'a> {
        /// On access, the one that allows more; otherwise the one of the weaker source.
        says: Located<&'a str>,
        origin: Origin,
        other: Located<&'a str>,
        other_origin: Origin,
        role: &'a str,
        topic: Topic,
        /// Whether both can hold. Lists of hand-offs can if one is part of the other.
        agree: bool,
    }
}

fn unlisted(setup: &Setup<'_>, emit: Sink<'_>) {
    let Some(registry) = &setup.instructions.registry else { return };
    let roster = Roster::new(setup);
    let path = words::fold(registry.place.path());
    let hosts: Vec<_> = words::split(&path).into_iter().filter_map(Host::parse).collect();
    // CLAUDE.md is only where one host looks for instructions.
    let is_for_some =
        !hosts.is_empty() && setup.instructions.files.iter().all(|file| file.path() != registry.place.path());
    let in_scope = setup.roles().filter(|role| paths::is_within(&role.scope, &registry.scope));
    for role in in_scope.filter(|role| roster.row(&role.name.value).is_none()) {
        emit(&ProfileFact {
            role: role.name.as_str(),
            name: fold_name(&role.name.value),
            host: role.host,
            scope: &role.scope,
            kind: role.standing.kind,
            registry: registry.place.clone().holding(registry.place.path()),
            other_host: is_for_some && !hosts.contains(&role.host),
            readable: role.is_readable,
            borrowed: role.is_borrowed,
            collected: role.is_collected,
            sample: role.scope != registry.scope && words::is_sample_folder(&role.scope),
            built_in: role.instructions.is_none() && is_built_in(&role.name.value),
        });
    }
}

fn listed(setup: &Setup<'_>, emit: Sink<'_>) {
    let roster = Roster::new(setup);
    let rows = setup.instructions.registry.iter().flat_map(|registry| &registry.rows);
    let in_policy = setup.policy.stated_roles().map(|(name, _)| (name, Origin::Policy));
    let all = rows.map(|row| (&row.name, Origin::Registry)).chain(in_policy);
    let partial = roster.is_partial();
    for (count, (name, origin)) in all.filter(|(name, _)| !roster.has_profile(&name.value)).enumerate() {
        let meant = (count < MOST_SUGGESTIONS).then(|| roster.closest(&name.value)).flatten();
        let meant = meant.filter(|meant| origin == Origin::Policy || roster.row(meant).is_none());
        emit(&ListedFact {
            role: name.as_str(),
            name: fold_name(&name.value),
            origin,
            kind: roster.kind(&name.value),
            built_in: is_built_in(&name.value) || (origin == Origin::Registry && is_no_role(&name.value)),
            partial,
            meant: meant.and_then(|meant| setup.roles_named(meant).next()).map(|role| role.name.as_str()),
        });
    }
}

type Said<'a> = (Origin, Located<&'a str>);

fn said<K: Keyword>(origin: Origin, value: &Located<K>) -> Said<'static> {
    (origin, value.map(|value| value.name()))
}

fn pair<'a>(role: &'a str, topic: Topic, (origin, says): Said<'a>, (other_origin, other): Said<'a>) -> PairFact<'a> {
    PairFact { agree: says.value == other.value, says, origin, other, other_origin, role, topic }
}

fn pairs(setup: &Setup<'_>, emit: Sink<'_>) {
    let roster = Roster::new(setup);
    let registry = setup.instructions.registry.as_ref();
    let rows = || registry.into_iter().flat_map(|registry| &registry.rows);
    let in_policy =
        setup.policy.stated_roles().filter_map(|(name, role)| Some((name, Origin::Policy, role.access.as_ref()?)));
    let modes = in_policy.chain(rows().filter_map(|row| Some((&row.name, Origin::Registry, row.mode.as_ref()?))));
    let (open, closed): (Vec<_>, Vec<_>) = modes.partition(|(_, _, mode)| mode.value == WriteMode::Inherit);
    let closed: FxHashMap<_, _> =
        closed.into_iter().rev().map(|(name, origin, mode)| (fold_name(&name.value), (origin, mode))).collect();
    for (name, origin, mode) in open {
        let scope = registry.filter(|_| origin == Origin::Registry).map_or("", |registry| &registry.scope);
        let in_profiles = || {
            let own =
                setup.roles_named(&name.value).filter(|role| !role.is_borrowed && paths::is_within(&role.scope, scope));
            let declared = own.filter_map(own_declaration).next()?;
            Some(said(Origin::Profile, &declared.place.holding(declared.mode)))
        };
        let listed = closed.get(&fold_name(&name.value)).map(|(origin, mode)| said(*origin, mode));
        if let Some(other) = listed.or_else(in_profiles) {
            emit(&pair(&name.value, Topic::Access, said(origin, mode), other));
        }
    }
    for row in rows() {
        let in_policy = setup.policy.role(&row.name.value).and_then(|role| role.kind.as_ref());
        if let Some((kind, stated)) = row.kind.as_ref().zip(in_policy) {
            emit(&pair(&row.name.value, Topic::Kind, said(Origin::Registry, kind), said(Origin::Policy, stated)));
        }
    }
    handoff_pairs(setup, &roster, emit);
}

fn handoff_pairs(setup: &Setup<'_>, roster: &Roster<'_>, emit: Sink<'_>) {
    let mut strongest: FxHashMap<_, (Origin, Place, _)> = FxHashMap::default();
    for handoff in handoff::all(setup) {
        let Some(addressees) = handoff.addressees(roster) else { continue };
        match strongest.get(&fold_name(handoff.role)) {
            Some((origin, place, stated)) => {
                let says = (handoff.origin, handoff.place.clone().holding(handoff.place.text()));
                let fact = pair(handoff.role, Topic::Handoffs, says, (*origin, place.clone().holding(place.text())));
                emit(&PairFact { agree: is_part_of(&addressees, stated) || is_part_of(stated, &addressees), ..fact });
            }
            None if handoff.origin == Origin::Profile => {}
            None => _ = strongest.insert(fold_name(handoff.role), (handoff.origin, handoff.place, addressees)),
        }
    }
}
