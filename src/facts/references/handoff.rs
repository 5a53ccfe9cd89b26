//! To whom the policy, the registry and profiles say that each role hands its work.

use rustc_hash::FxHashSet;

use super::roster::{Addressee, Roster};
use super::texts::Origin;
use crate::facts::{Sink, fact};
use crate::keyword::Keyword;
use crate::model::{Role, RoleKind, WriteMode};
use crate::setup::Setup;
use crate::source::{Located, Place};

fact! {
    /// One statement of who gets a role's work next.
    private "handoff" about (role) and (origin) from handoffs;
    pub struct HandoffFact<'a> {
        text: Place,
        role: &'a str,
        origin: Origin,
        kind: RoleKind,
        /// Whether anything declares the role read-only.
        read_only: bool,
        critical: Option<Located<bool>>,
        /// The kinds of those who get the work.
        reaches: Vec<RoleKind>,
        /// Whether it is known of every name whom it stands for.
        understood: bool,
        /// Whether the team has a tester or a reviewer.
        has_verifier: bool,
        /// The profile lies in a collection.
        collected: bool,
    }
}

pub struct Handoff<'a> {
    pub role: &'a str,
    pub origin: Origin,
    pub place: Place,
    pub profile: Option<&'a Role>,
    pub names: &'a [Located<String>],
    /// Words that count only if they happen to name someone.
    words: &'a [Located<String>],
}

/// The policy's first, then the registry's, then those of profiles.
pub fn all<'a>(setup: &'a Setup<'_>) -> impl Iterator<Item = Handoff<'a>> {
    let new = |role: &'a Located<String>, origin, place: Place, names: &'a [Located<String>]| Handoff {
        role: &role.value,
        origin,
        place,
        profile: None,
        names,
        words: &[],
    };
    let in_policy = setup.policy.stated_roles().filter_map(move |(name, role)| {
        role.hands_off_to.as_ref().map(|list| new(name, Origin::Policy, list.place.clone(), &list.value))
    });
    let in_rows = setup.instructions.registry.iter().flat_map(|registry| &registry.rows).filter_map(move |row| {
        let cell = row.handoffs.as_ref()?;
        Some(Handoff { words: &row.handoff_words, ..new(&row.name, Origin::Registry, cell.place.clone(), &cell.value) })
    });
    let in_profiles = setup.roles().filter(|role| !role.is_borrowed).filter_map(move |role| {
        let first = role.handoffs.first()?;
        Some(Handoff { profile: Some(role), ..new(&role.name, Origin::Profile, first.place.clone(), &role.handoffs) })
    });
    in_policy.chain(in_rows).chain(in_profiles)
}

impl Handoff<'_> {
    /// `None` if a name is unknown, or if there are words and none of them names anyone.
    pub fn addressees(&self, roster: &Roster<'_>) -> Option<FxHashSet<Addressee>> {
        let mut all: FxHashSet<_> =
            self.names.iter().map(|name| roster.addressee(&name.value)).collect::<Option<_>>()?;
        all.extend(self.words.iter().filter_map(|word| roster.in_team(&word.value)));
        (!all.is_empty() || self.words.is_empty()).then_some(all)
    }
}

/// Whether every role that one list names is in the other too, by name or by kind.
pub fn is_part_of(one: &FxHashSet<Addressee>, other: &FxHashSet<Addressee>) -> bool {
    let (reached, mut as_kinds) = (kinds(other.iter()), other.clone());
    // A role that is named like its kind may stand for the kind.
    as_kinds.retain(|one| !matches!(one, Addressee::Role(name, kind) if name != kind.name()));
    let as_kinds = kinds(as_kinds.iter());
    one.iter().all(|addressee| match addressee {
        Addressee::Outsider => true,
        Addressee::Role(name, kind) if name != kind.name() => other.contains(addressee) || as_kinds.contains(kind),
        _ => reached.iter().any(|&kind| addressee.may_be(kind)),
    })
}

fn kinds<'a>(addressees: impl Iterator<Item = &'a Addressee> + Clone) -> Vec<RoleKind> {
    RoleKind::ALL.iter().copied().filter(|&kind| addressees.clone().any(|one| one.may_be(kind))).collect()
}

fn handoffs(setup: &Setup<'_>, emit: Sink<'_>) {
    let roster = Roster::new(setup);
    for handoff in all(setup) {
        let (role, addressees) = (handoff.role, handoff.addressees(&roster));
        let in_row = roster.row(role).and_then(|row| row.mode.as_ref());
        let profile = handoff.profile.or_else(|| setup.roles_named(role).next());
        emit(&HandoffFact {
            text: handoff.place,
            role,
            origin: handoff.origin,
            kind: roster.kind(role),
            read_only: profile.is_some_and(Role::is_read_only)
                || in_row.is_some_and(|mode| mode.value == WriteMode::ReadOnly),
            critical: setup.policy.role(role).and_then(|policy| policy.critical.clone()),
            reaches: kinds(addressees.iter().flatten()),
            understood: addressees.is_some(),
            has_verifier: roster.has_kind(RoleKind::Tester) || roster.has_kind(RoleKind::Reviewer),
            collected: handoff.profile.is_some_and(|role| role.is_collected),
        });
    }
}
