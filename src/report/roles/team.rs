//! The team, with each role once whatever its hosts: as a registry table, and as a diagram.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use rustc_hash::FxHashMap;

use super::Entry;
use crate::keyword::Keyword;
use crate::model::{Access, Host, Role, RoleKind, Targets, WriteMode, fold_name};
use crate::report::escape::{for_mermaid, table_code};
use crate::setup::{Capability, Setup};

struct Member<'a> {
    role: &'a Role,
    hosts: BTreeSet<Host>,
    is_read_only: bool,
    /// Roles or kinds.
    hands_off_to: Vec<&'a str>,
    delegates_to: BTreeSet<&'a str>,
    delegates_to_any: bool,
}

/// By folded name.
fn members<'a>(setup: &'a Setup<'_>, entries: &[Entry<'a>]) -> BTreeMap<String, Member<'a>> {
    let rows = setup.instructions.registry.iter().flat_map(|registry| &registry.rows);
    let rows: FxHashMap<_, _> = rows.map(|row| (fold_name(&row.name.value), row)).collect();
    let mut members = BTreeMap::new();
    for entry in entries {
        let (role, key) = (entry.role, fold_name(&entry.role.name.value));
        let stated = || {
            let in_policy = setup.policy.role(&key).and_then(|policy| policy.hands_off_to.as_ref());
            let row = rows.get(&key).filter(|_| in_policy.is_none());
            let words = row
                .iter()
                .flat_map(|row| &row.handoff_words)
                .filter(|word| setup.roles_named(&word.value).next().is_some());
            let list = in_policy.or_else(|| row?.handoffs.as_ref());
            list.iter().flat_map(|list| &list.value).chain(words).map(|name| name.value.as_str()).collect()
        };
        let member = members.entry(key.to_string()).or_insert_with(|| Member {
            role,
            hosts: BTreeSet::new(),
            is_read_only: true,
            hands_off_to: stated(),
            delegates_to: BTreeSet::new(),
            delegates_to_any: false,
        });
        member.hosts.insert(role.host);
        // A row declares for every scope, so it says read-only only if all of them do.
        member.is_read_only &= role.is_read_only();
        if member.hands_off_to.is_empty() {
            member.hands_off_to = role.handoffs.iter().map(|name| name.value.as_str()).collect();
        }
        match &role.rights.targets {
            _ if entry.access(Capability::Delegate) <= Access::Guarded => {}
            Targets::Any => member.delegates_to_any = true,
            Targets::Only(names) => member.delegates_to.extend(names.iter().map(|name| name.value.as_str())),
        }
    }
    members
}

pub fn registry(out: &mut dyn io::Write, setup: &Setup<'_>, entries: &[Entry<'_>]) -> io::Result<()> {
    writeln!(out, "| Role | Kind | Write mode | Hands off to | Hosts |\n|---|---|---|---|---|")?;
    for member in members(setup, entries).values() {
        let mode = if member.is_read_only { WriteMode::ReadOnly } else { WriteMode::Inherit };
        let next: Vec<_> = member.hands_off_to.iter().map(|name| table_code(name)).collect();
        let next = if next.is_empty() { "—".into() } else { next.join(", ") };
        let hosts: Vec<_> = member.hosts.iter().map(|host| host.name()).collect();
        let (name, kind) = (table_code(&member.role.name.value), member.role.standing.kind);
        writeln!(out, "| {name} | {kind} | {mode} | {next} | {} |", hosts.join(", "))?;
    }
    Ok(())
}

/// Nodes are numbered, so that no name is ever read as Mermaid's own syntax.
pub fn diagram(out: &mut dyn io::Write, setup: &Setup<'_>, entries: &[Entry<'_>]) -> io::Result<()> {
    let members = members(setup, entries);
    writeln!(out, "flowchart LR")?;
    let mut nodes: FxHashMap<String, usize> = members.keys().cloned().zip(0..).collect();
    for (node, member) in members.values().enumerate() {
        let mode = if member.is_read_only { ", read-only" } else { "" };
        writeln!(
            out,
            "  n{node}[\"{}<br/>{}{mode}\"]",
            for_mermaid(&member.role.name.value),
            member.role.standing.kind
        )?;
    }
    for (from, member) in members.values().enumerate() {
        let handoffs = member.hands_off_to.iter().map(|name| ("-->|hands off|", *name));
        let delegates = member.delegates_to.iter().copied().chain(member.delegates_to_any.then_some("any agent"));
        for (arrow, name) in handoffs.chain(delegates.map(|name| ("-.->|delegates|", name))) {
            let count = nodes.len();
            let to = *nodes.entry(fold_name(name).into_owned()).or_insert(count);
            if to == count {
                let any = if name == "verifier" || RoleKind::parse(name).is_some() { "any " } else { "" };
                writeln!(out, "  n{to}([\"{any}{}\"])", for_mermaid(name))?;
            }
            writeln!(out, "  n{from} {arrow} n{to}")?;
        }
    }
    Ok(())
}
