//! Roles: what the team says of each, and what its host lets it do.

use rayon::prelude::*;

use super::cards::{Identity, Team};
use super::{Kind, Sink, fact};
use crate::model::{Access, Action, Declarer, DoorKind, Host, Role, RoleKind, Via, WriteMode};
use crate::setup::{Capability, Setup};
use crate::source::{Located, Place};

pub const KINDS: &[Kind] = &[RoleFact::KIND, RightFact::KIND, DoorFact::KIND, Subagent::KIND, RequiredText::KIND];

fact! {
    /// Each role on each host.
    public "role" about (scope, host, role) from roles;
    struct RoleFact<'a> {
        /// Its name.
        role: Located<&'a str>,
        host: Host,
        /// The folder that holds the host's folder; empty at the root.
        scope: &'a str,
        /// Its profile.
        path: &'a str,
        kind: RoleKind,
        /// What the policy, the registry or a profile of this name says.
        declared: Option<Located<WriteMode>>,
        description: Option<Located<&'a str>>,
        /// `false` if the profile didn't parse, so that only its file name is known.
        readable: bool,
        /// The profile lies in another host's folder.
        borrowed: bool,
        /// The host's setting that is meant to make it read-only, if the profile has it.
        restriction: Option<Place>,
        /// Whether the host really applies that restriction.
        enforced: bool,
        /// Whether `rolelint guard` is installed for its host and scope.
        guarded: bool,
        /// Whether it can edit files.
        edit: Access,
        /// The line in its profile that lets it edit, if one does.
        edit_tool: Option<Place>,
        /// An earlier profile of this host and scope with the same name.
        namesake: Option<Place>,
    }
}

fact! {
    /// What each role can do: one fact for each capability.
    public "right" about (scope, host, role) and (capability) from rights;
    struct RightFact<'a> {
        /// The line that decides, or else the role's name.
        grant: Place,
        role: Located<&'a str>,
        host: Host,
        scope: &'a str,
        kind: RoleKind,
        declared: Option<Located<WriteMode>>,
        capability: Capability,
        /// The capability again, where it is one of the nine actions.
        action: Option<Action>,
        access: Access,
        /// The mechanism that decides.
        via: Option<Via>,
        /// Whether the policy's `may` gives the role this action.
        given: bool,
    }
}

fact! {
    /// One way in which a profile leaves its role free to write.
    private "door" about (scope, host, role) and (door, what) from doors;
    struct DoorFact<'a> {
        /// The tool, value or role, as the profile spells it.
        what: Located<&'a str>,
        door: DoorKind,
        role: Located<&'a str>,
        host: Host,
        scope: &'a str,
        kind: RoleKind,
        declared: Option<Located<WriteMode>>,
        declared_by: Option<Declarer>,
        borrowed: bool,
        /// Whether the role has a file of its own that parses, in which a restriction could be set.
        has_profile: bool,
    }
}

fact! {
    /// An agent that a profile lists as one that it may start.
    private "subagent" about (scope, host, role) and (target) from subagents;
    struct Subagent<'a> {
        target: Located<&'a str>,
        identity: Identity,
        role: &'a str,
        host: Host,
        scope: &'a str,
        /// The profile lies in a collection.
        collected: bool,
        /// A config can't be read, so roles may be missing.
        partial: bool,
    }
}

fact! {
    /// A text that the policy wants in a role's profile.
    private "required-text" about (scope, host, role) and (text) from required_texts;
    struct RequiredText<'a> {
        role: Located<&'a str>,
        text: Located<&'a str>,
        present: bool,
        host: Host,
        scope: &'a str,
    }
}

fn declared(role: &Role) -> Option<Located<WriteMode>> {
    role.standing.declared.as_ref().map(|declared| declared.place.clone().holding(declared.mode))
}

fn roles(setup: &Setup<'_>, emit: Sink<'_>) {
    for session in &setup.sessions {
        session.roles.par_iter().for_each(|role| {
            let description = role.description.as_ref().map(|writing| &writing.passage);
            emit(&RoleFact {
                role: role.name.as_str(),
                host: role.host,
                scope: &role.scope,
                path: role.path(),
                kind: role.standing.kind,
                declared: declared(role),
                description: description.map(|passage| passage.whole_place().holding(passage.text())),
                readable: role.is_readable,
                borrowed: role.is_borrowed,
                restriction: role.restriction.as_ref().map(|restriction| restriction.place.clone()),
                enforced: role.restriction.as_ref().is_some_and(|restriction| restriction.is_enforced),
                guarded: session.guard.is_some(),
                edit: role.rights.edit.access(),
                edit_tool: role
                    .doors
                    .iter()
                    .find(|door| matches!(door.kind, DoorKind::Edit | DoorKind::Setting))
                    .map(|door| door.place.clone()),
                namesake: setup.first_of_name(role).map(|first| first.name.place.clone()),
            });
        });
    }
}

fn rights(setup: &Setup<'_>, emit: Sink<'_>) {
    for (role, abilities) in setup.abilities().of_roles() {
        for (capability, right) in abilities.iter() {
            let deciding = right.widest();
            emit(&RightFact {
                grant: deciding.and_then(|grant| grant.place.clone()).unwrap_or_else(|| role.name.place.clone()),
                role: role.name.as_str(),
                host: role.host,
                scope: &role.scope,
                kind: role.standing.kind,
                declared: declared(role),
                capability,
                action: capability.action(),
                access: right.access(),
                via: deciding.map(|grant| grant.via),
                given: capability.action().is_some_and(|action| setup.policy.gives(&role.name.value, action)),
            });
        }
    }
}

fn doors(setup: &Setup<'_>, emit: Sink<'_>) {
    setup.par_roles().for_each(|role| {
        for door in &role.doors {
            emit(&DoorFact {
                what: door.place.clone().holding(&door.what),
                door: door.kind,
                role: role.name.as_str(),
                host: role.host,
                scope: &role.scope,
                kind: role.standing.kind,
                declared: declared(role),
                declared_by: role.standing.declared.as_ref().map(|declared| declared.by),
                borrowed: role.is_borrowed,
                has_profile: role.is_readable && !role.settings.is_empty(),
            });
        }
    });
}

fn subagents(setup: &Setup<'_>, emit: Sink<'_>) {
    let partial = setup.sessions.iter().any(|session| session.is_partly_unread);
    for role in setup.roles() {
        for target in &role.subagents {
            emit(&Subagent {
                target: target.as_str(),
                identity: Team(setup).who(&target.value).identity,
                role: &role.name.value,
                host: role.host,
                scope: &role.scope,
                collected: role.is_collected,
                partial,
            });
        }
    }
}

fn required_texts(setup: &Setup<'_>, emit: Sink<'_>) {
    // Neither a wrapped line nor letter case changes what a text says.
    let fold = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase().replace('ё', "е");
    for (name, policy) in setup.policy.roles.0.iter().filter(|(_, policy)| !policy.must_say.is_empty()) {
        for role in setup.roles_named(&name.value).filter(|role| role.is_readable && !role.is_borrowed) {
            let said: Vec<_> = role.writings().map(|writing| fold(writing.passage.text())).collect();
            for text in &policy.must_say {
                let present = said.iter().any(|said| said.contains(&fold(&text.value)));
                let (host, scope) = (role.host, &role.scope);
                emit(&RequiredText { role: role.name.as_str(), text: text.as_str(), present, host, scope });
            }
        }
    }
}
