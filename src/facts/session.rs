//! What holds for all agents of one host and scope.

use super::{Kind, Sink, fact};
use crate::model::{Access, Host, OpenDefault, Via};
use crate::setup::Setup;
use crate::source::{Located, Place};

pub const KINDS: &[Kind] = &[LimitFact::KIND, OpenDefaultFact::KIND, MainCommand::KIND];

fact! {
    /// One of a host's limits on subagents that run at once.
    private "limit" about (scope, host) and (key, subagents) from limits;
    struct LimitFact<'a> {
        /// The setting, or where it is missing.
        text: Place,
        /// Unset where the host has no limit.
        subagents: Option<i64>,
        /// Whether the project sets it; if not, it is the host's default.
        stated: bool,
        /// The setting that gives it or would give it.
        key: Option<&'a str>,
        /// The config that holds or would hold the setting, if there is one.
        config: Option<Place>,
        /// The policy's `max-subagents`.
        cap: Located<i64>,
        cap_stated: bool,
        /// The value of the setting that meets the cap.
        value_at_cap: i64,
        has_roles: bool,
        host: Host,
        scope: &'a str,
    }
}

fact! {
    /// Something that a host allows by default, and that the project has not switched off.
    private "open-default" about (scope, host) and (what) from open_defaults;
    struct OpenDefaultFact<'a> {
        home: Place,
        what: OpenDefault,
        has_roles: bool,
        host: Host,
        scope: &'a str,
    }
}

fact! {
    /// What a host does when a role runs a command that the policy keeps for the main agent.
    private "main-command" about (scope, host) and (command) from main_commands;
    struct MainCommand<'a> {
        /// The line that decides, or else the config.
        grant: Place,
        command: Located<&'a str>,
        access: Access,
        via: Via,
        /// Whether the guard is installed.
        guarded: bool,
        host: Host,
        scope: &'a str,
    }
}

fn limits(setup: &Setup<'_>, emit: Sink<'_>) {
    let cap = setup.policy.max_subagents.map(|cap| i64::from(*cap));
    for session in &setup.sessions {
        for limit in &session.limits {
            let Some(text) = limit.place.clone().or_else(|| session.home()) else { continue };
            emit(&LimitFact {
                config: (!session.configs.is_empty()).then(|| text.clone()),
                text,
                subagents: limit.subagents,
                stated: limit.place.is_some(),
                key: limit.key.as_deref(),
                cap: cap.clone(),
                cap_stated: !cap.place.is_built_in(),
                value_at_cap: cap.value + i64::from(limit.counts_main),
                has_roles: session.has_roles,
                host: session.host,
                scope: &session.scope,
            });
        }
    }
}

fn open_defaults(setup: &Setup<'_>, emit: Sink<'_>) {
    for session in &setup.sessions {
        for (&what, home) in session.open_defaults.iter().zip(session.home().iter().cycle()) {
            let (has_roles, host, scope) = (session.has_roles, session.host, &session.scope);
            emit(&OpenDefaultFact { home: home.clone(), what, has_roles, host, scope });
        }
    }
}

fn main_commands(setup: &Setup<'_>, emit: Sink<'_>) {
    for command in &setup.policy.main.may {
        let argv = crate::setup::words(&command.value);
        for session in &setup.sessions {
            let action = setup.commands(&session.scope).actions(&argv).first().copied();
            let of_roles = session.roles.iter().map(|role| &role.rights);
            let with_shell = of_roles.chain([&session.main]).filter(|rights| rights.shell.is_open());
            let Some(grant) =
                with_shell.map(|rights| rights.commands.decide(&argv, action)).max_by_key(|grant| grant.access)
            else {
                continue;
            };
            emit(&MainCommand {
                grant: grant.place.clone().or_else(|| session.home()).unwrap_or_else(|| command.place.clone()),
                command: command.as_str(),
                access: grant.access,
                via: grant.via,
                guarded: session.guard.is_some(),
                host: session.host,
                scope: &session.scope,
            });
        }
    }
}
