//! One reader for each host: from the files that it loads to the rights that it then gives.

mod codex;
mod found;
mod hooks;
mod keys;
mod mcp;
mod places;
mod profile;
mod settings;
mod table;

use std::collections::BTreeSet;

use rayon::prelude::*;

pub use self::codex::calls_guard;
use self::found::Found;
use self::table::HostTable;
use crate::keyword::Keyword;
use crate::model::{Host, Policy, Session};
use crate::paths;
use crate::workspace::Files;

/// What adding a host takes, beside its data table.
struct Reader {
    /// The names in a folder that may make it a scope of this host.
    markers: &'static [&'static str],
    table: fn() -> &'static HostTable,
    /// Gives `None` for a folder that holds nothing for agents after all.
    read: fn(&Site<'_>) -> Option<Session>,
}

fn reader(host: Host) -> &'static Reader {
    match host {
        _ => &codex::READER,
    }
}

/// One host in one scope.
pub struct Site<'a> {
    files: &'a Files<'a>,
    policy: &'a Policy,
    host: Host,
    scope: &'a str,
    /// Profiles that the policy lists outside the host's own folders.
    collected: &'a [String],
}

impl Site<'_> {
    /// `path` from the scope, if something is there.
    fn find(&self, path: &str) -> Option<String> {
        Some(paths::join(self.scope, path)).filter(|path| self.files.has(path))
    }

    /// This host in each folder from the root down to the scope.
    fn lineage(&self) -> impl DoubleEndedIterator<Item = Site<'_>> {
        paths::from_root(self.scope).map(|scope| Site { scope, collected: &[], ..*self })
    }
}

/// Every host in every scope, sorted by scope and host.
pub fn read(files: &Files<'_>, policy: &Policy) -> Vec<Session> {
    let mut sessions: Vec<_> = [Host::Codex].par_iter().flat_map(|&host| read_host(files, policy, host)).collect();
    sessions.sort_by(|a, b| (&a.scope, a.host).cmp(&(&b.scope, b.host)));
    sessions
}

fn read_host(files: &Files<'_>, policy: &Policy, host: Host) -> Vec<Session> {
    let marked = files.named(reader(host).markers);
    let collected = policy.profiles.get(&host).map(|patterns| files.matching(&patterns.globs)).unwrap_or_default();
    let is_named = !collected.is_empty() || policy.hosts.get(&host).is_some();
    let scopes: BTreeSet<_> = marked.iter().map(|path| paths::parent(path)).chain(is_named.then_some("")).collect();
    let read = |scope: &str| {
        let collected = if scope.is_empty() { &collected[..] } else { &[] };
        (reader(host).read)(&Site { files, policy, host, scope, collected })
    };
    scopes.into_par_iter().filter_map(read).collect()
}

/// One host in one scope, found without a walk of the tree.
pub fn read_scope(files: &Files<'_>, policy: &Policy, host: Host, scope: &str) -> Option<Session> {
    (reader(host).read)(&Site { files, policy, host, scope, collected: &[] })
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
