//! The keys of profiles and configs: as written, and by what they mean.

use rayon::prelude::*;

use super::{Kind, Sink, fact};
use crate::model::{Effect, Host, Reach, Role, Session};
use crate::setup::Setup;
use crate::source::Located;
use crate::syntax::{Document, Node};

pub const KINDS: &[Kind] = &[Setting::KIND, ControlFact::KIND];

fact! {
    /// Each key of each profile and host config. A table gives one fact for each key in it.
    public "setting" about (scope, host, role) and (key) from settings;
    struct Setting<'a> {
        /// Dotted, such as `sandbox_workspace_write.network_access`. Its place takes in the value.
        key: Located<&'a str>,
        value: Located<&'a Node>,
        host: Host,
        /// The folder that holds the host's folder; empty at the root.
        scope: &'a str,
        /// Unset in a config.
        role: Option<&'a str>,
        path: &'a str,
    }
}

fact! {
    /// A setting by what it does, however its host spells it.
    private "control" about (scope, host, role) and (key) from controls;
    struct ControlFact<'a> {
        key: Located<&'a str>,
        value: &'a str,
        effect: Effect,
        reach: Reach,
        /// Whether the host acts on it.
        honoured: bool,
        /// For a restriction that the host ignores, the spelling that works.
        instead: Option<&'a str>,
        /// This very text gives a role that is declared read-only a way to write.
        door_of_read_only: bool,
        host: Host,
        scope: &'a str,
        role: Option<&'a str>,
    }
}

fn settings(setup: &Setup<'_>, emit: Sink<'_>) {
    for session in &setup.sessions {
        let keys_of =
            |document: &Document, role| Keys { session, role, document, emit }.emit(&document.root, &mut String::new());
        session.configs.iter().for_each(|config| keys_of(config, None));
        session.roles.par_iter().for_each(|role| role.settings.iter().for_each(|profile| keys_of(profile, Some(role))));
    }
}

struct Keys<'a> {
    session: &'a Session,
    role: Option<&'a Role>,
    document: &'a Document,
    emit: Sink<'a>,
}

impl Keys<'_> {
    fn emit(&self, table: &Node, key: &mut String) {
        let above = key.len();
        for entry in table.entries() {
            key.push_str(&entry.key);
            let tables =
                std::iter::once(&entry.node).chain(entry.node.items()).filter(|node| !node.entries().is_empty());
            if tables.clone().next().is_none() {
                (self.emit)(&Setting {
                    key: self.document.place(entry).holding(key),
                    value: self.document.source.place(entry.node.span).holding(&entry.node),
                    host: self.session.host,
                    scope: &self.session.scope,
                    role: self.role.map(|role| role.name.value.as_str()),
                    path: &self.document.source.path,
                });
            }
            key.push('.');
            tables.for_each(|inner| self.emit(inner, key));
            key.truncate(above);
        }
    }
}

fn controls(setup: &Setup<'_>, emit: Sink<'_>) {
    for session in &setup.sessions {
        session.controls.par_iter().for_each(|control| {
            let mut roles =
                control.role.iter().filter(|_| !control.is_honoured).flat_map(|name| setup.roles_named(name));
            let is_door = |role: &Role| role.doors.iter().any(|door| door.place == control.place);
            emit(&ControlFact {
                door_of_read_only: roles.any(|role| role.is_read_only() && is_door(role)),
                key: control.place.clone().holding(&control.key),
                value: &control.value,
                effect: control.effect,
                reach: control.reach,
                honoured: control.is_honoured,
                instead: control.instead.as_deref(),
                host: session.host,
                scope: &session.scope,
                role: control.role.as_deref(),
            });
        });
    }
}
