//! The files that `rolelint init` offers: a policy for what is there, and a ready-made team.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use toml_edit::{Key, Value};

use crate::failure::Result;
use crate::model::{Host, Policy, Role, RoleKind, WriteMode, fold_name};
use crate::report::table_code;
use crate::setup::Setup;
use crate::source::Source;
use crate::{data, guard, paths};

pub const REGISTRY: &str = "docs/AGENT_ROLES.md";

const TEAM_POLICY: &str = include_str!("team-policy.toml");

/// The team's files by path, without the profiles of roles that Codex has already.
pub fn team(setup: &Setup<'_>) -> Result<BTreeMap<String, String>> {
    let mut files: BTreeMap<String, String> = data::table!("init/team");
    files.insert(guard::HOOKS_FILE.into(), guard::with_hook(None)?);
    let is_there = |name: &str| setup.roles_named(name).any(|role| role.host == Host::Codex && role.scope.is_empty());
    files.retain(|path, _| paths::parent(path) != ".codex/agents" || !is_there(paths::stem(path)));
    let team = team_policy()?;
    let others = by_name(setup).into_values().filter(|(role, _)| team.role(&role.name.value).is_none());
    let row = |(role, is_read_only): (&Role, bool)| {
        let mode = if is_read_only { WriteMode::ReadOnly } else { WriteMode::Inherit };
        format!("\n| {} | — | {mode} | — |", table_code(&role.name.value))
    };
    if let Some(registry) = files.get_mut(REGISTRY) {
        let table_end = registry.rfind("|\n").map_or(0, |last| last + 1);
        registry.insert_str(table_end, &others.map(row).collect::<String>());
    }
    Ok(files)
}

fn team_policy() -> Result<Policy> {
    Policy::parse(&Source::new(crate::workspace::POLICY_FILE, TEAM_POLICY))
}

/// Each of the team's own roles once, and whether it is read-only wherever it stands.
fn by_name<'a>(setup: &'a Setup<'_>) -> BTreeMap<String, (&'a Role, bool)> {
    let mut roles = BTreeMap::new();
    for role in setup.roles().filter(|role| role.is_readable && !role.is_collected) {
        roles.entry(fold_name(&role.name.value).into_owned()).or_insert((role, true)).1 &= role.is_read_only();
    }
    roles
}

/// A policy that writes down what the repository says today, so that a later change to it shows.
pub fn policy(setup: &Setup<'_>) -> Result<String> {
    let team = team_policy()?;
    let roles = by_name(setup);
    let has_team = team.stated_roles().all(|(name, _)| roles.contains_key(&name.value));
    let mut text = String::from("# The policy for this repository's agents. `rolelint explain` lists the rules.\n\n");
    text += "# Once stated, the limit is checked on every host, not only on Codex.\n# max-subagents = 3\n\n";
    text += "# With \"on-demand\", no role may invite automatic use.\n";
    _ = writeln!(text, "routing = \"{}\"", if has_team { "on-demand" } else { "any" });
    if let Some(registry) = &setup.instructions.registry {
        _ = writeln!(text, "\nregistry = {}", Value::from(registry.place.path()));
    }
    // Editor settings alone don't show that Copilot's agents are in use.
    let used =
        setup.sessions.iter().filter(|one| one.has_roles || (!one.configs.is_empty() && one.host != Host::Copilot));
    let hosts: BTreeSet<_> = used.map(|session| session.host).collect();
    if !hosts.is_empty() {
        text += "\n# The hosts in use. Name a version, such as \"0.148\", if you run an older one.\n[hosts]\n";
        hosts.iter().for_each(|host| _ = writeln!(text, "{host} = \"latest\""));
    }
    if has_team {
        _ = write!(text, "\n{TEAM_POLICY}");
    }
    for (role, is_read_only) in
        roles.into_values().filter(|(role, _)| !has_team || team.role(&role.name.value).is_none())
    {
        let kind = role.standing.kind;
        if is_read_only || kind != RoleKind::Executor {
            let access = if is_read_only { "access = \"read-only\"\n" } else { "" };
            _ = write!(text, "\n[roles.{}]\nkind = \"{kind}\"\n{access}", Key::new(&role.name.value));
        }
    }
    Ok(text)
}
