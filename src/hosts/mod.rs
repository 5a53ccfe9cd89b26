//! One reader for each host: from the files that it loads to the rights that it then gives.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod delegation;
mod found;
mod gemini;
mod hooks;
mod keys;
mod markdown;
mod mcp;
mod opencode;
mod places;
mod profile;
mod settings;
mod site;
mod table;
mod tools;

use std::collections::BTreeSet;

use rayon::prelude::*;

pub use self::codex::{calls_guard, guards_every_call};
use self::found::Found;
use self::site::Site;
use self::table::HostTable;
use crate::keyword::Keyword;
use crate::model::{Host, Policy, Session};
use crate::paths;
use crate::workspace::Files;

/// What adding a host takes, beside its data table.
struct Reader {
    /// The names in a folder that may make it a scope of this host.
    markers: &'static [&'static str],
    /// The folders of other hosts from which it loads profiles too.
    borrows: &'static [&'static str],
    table: fn() -> &'static HostTable,
    /// Gives `None` for a folder that holds nothing for agents after all.
    read: fn(&Site<'_>) -> Option<Session>,
}

fn reader(host: Host) -> &'static Reader {
    match host {
        Host::Codex => &codex::READER,
        Host::Claude => &claude::READER,
        Host::OpenCode => &opencode::READER,
        Host::Gemini => &gemini::READER,
        Host::Copilot => &copilot::READER,
        Host::Cursor => &cursor::READER,
    }
}

/// Every host in every scope, sorted by scope and host.
pub fn read(files: &Files<'_>, policy: &Policy) -> Vec<Session> {
    let mut sessions: Vec<_> = Host::ALL.par_iter().flat_map(|&host| read_host(files, policy, host)).collect();
    sessions.sort_by(|a, b| (&a.scope, a.host).cmp(&(&b.scope, b.host)));
    sessions
}

fn read_host(files: &Files<'_>, policy: &Policy, host: Host) -> Vec<Session> {
    let marked = files.named(reader(host).markers);
    let collected = policy.profiles.get(&host).map(|patterns| files.matching(&patterns.globs)).unwrap_or_default();
    let is_listed = policy.hosts.get(&host).is_some();
    let borrowed = if is_listed { files.named(reader(host).borrows) } else { Vec::new() };
    let folders = marked.iter().chain(&borrowed).map(|path| paths::parent(path));
    // A host's folder may hold a config of its own, and is no scope for that.
    let folders = folders.filter(|folder| !reader(host).markers.contains(&paths::file_name(folder)));
    let scopes: BTreeSet<_> = folders.chain((is_listed || !collected.is_empty()).then_some("")).collect();
    let read = |scope: &str| {
        let collected = if scope.is_empty() { &collected[..] } else { &[] };
        read_site(&Site { files, policy, host, scope, collected, is_wanted: false })
    };
    scopes.into_par_iter().filter_map(read).collect()
}

fn read_site(site: &Site<'_>) -> Option<Session> {
    let mut session = (reader(site.host).read)(site)?;
    hooks::settle_approvals(site, &mut session);
    Some(session)
}

/// One host in one scope, found without a walk of the tree.
pub fn read_scope(files: &Files<'_>, policy: &Policy, host: Host, scope: &str) -> Option<Session> {
    read_site(&Site { files, policy, host, scope, collected: &[], is_wanted: false })
}

/// What a host would load in a folder that may hold nothing for it.
pub fn read_anyway(files: &Files<'_>, policy: &Policy, host: Host, scope: &str) -> Session {
    let site = Site { files, policy, host, scope, collected: &[], is_wanted: true };
    read_site(&site).unwrap_or_else(|| Session::new(host, scope))
}

/// The agents that a host has without any profile.
pub fn built_in_roles(host: Host) -> impl Iterator<Item = &'static str> {
    (reader(host).table)().built_in_roles.split_whitespace()
}

/// Whether a file or folder of this name configures a host or rolelint.
pub fn is_config_name(name: &str) -> bool {
    let own = [".agents", ".rolelint", crate::workspace::POLICY_FILE];
    own.contains(&name) || Host::ALL.iter().any(|&host| reader(host).markers.contains(&name))
}
