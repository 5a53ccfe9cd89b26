//! Which files each host picks up as instructions by itself.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use serde::Deserialize;

use crate::globs::Globs;
use crate::model::{Host, Session};
use crate::source::Located;
use crate::workspace::{Files, FolderLinks};
use crate::{data, paths};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Habits {
    files: String,
    fallback: String,
    pub hops: usize,
    pub budget: usize,
}

static HABITS: LazyLock<BTreeMap<Host, Habits>> = LazyLock::new(|| data::load(include_str!("hosts.toml")));

pub fn habits(host: Host) -> &'static Habits {
    &HABITS[&host]
}

/// A name under which a host finds instructions.
#[derive(Debug, Clone)]
pub struct Entry {
    pub path: String,
    pub host: Host,
    /// The folder that it speaks for.
    pub home: String,
}

/// The sessions of each host, by scope.
pub struct Scopes<'a>(BTreeMap<(Host, &'a str), &'a Session>);

impl<'a> Scopes<'a> {
    pub fn new(sessions: &'a [Session]) -> Self {
        Self(sessions.iter().map(|session| ((session.host, session.scope.as_str()), session)).collect())
    }

    /// The session whose settings apply in a folder.
    pub fn nearest(&self, host: Host, folder: &str) -> Option<&'a Session> {
        paths::from_root(folder).rev().find_map(|scope| self.0.get(&(host, scope)).copied())
    }
}

/// The entries of one host in one folder come in the host's order of preference.
pub fn find(files: &Files<'_>, sessions: &[Session]) -> Vec<Entry> {
    let scopes = Scopes::new(sessions);
    let built_in = HABITS.values().flat_map(|habits| habits.files.split_whitespace());
    let configured = sessions.iter().flat_map(|session| &session.instructions.names).map(String::as_str);
    let markers: BTreeSet<_> = built_in.chain(configured).filter_map(|name| name.split('/').next()).collect();
    let marked = files.named(&Vec::from_iter(markers));
    let homes: BTreeSet<_> = marked.iter().map(|path| paths::parent(path)).collect();
    let mut entries = Vec::new();
    for (home, &host) in homes.into_iter().flat_map(|home| HABITS.keys().map(move |host| (home, host))) {
        let found = in_folder(files, host, home, scopes.nearest(host, home));
        entries.extend(found.into_iter().map(|path| Entry { path, host, home: home.to_owned() }));
    }
    for session in sessions {
        let listed = session.instructions.paths.iter().flat_map(|pattern| listed_files(files, &session.scope, pattern));
        entries.extend(listed.map(|path| Entry { path, host: session.host, home: session.scope.clone() }));
    }
    entries
}

fn in_folder(files: &Files<'_>, host: Host, home: &str, session: Option<&Session>) -> Vec<String> {
    let is_file = |path: &String| files.has(path) && !files.is_folder(path);
    let named = |name: &str| Some(paths::join(home, name)).filter(is_file);
    let matching = |pattern: &str| match pattern.split_once("/*") {
        Some((folder, suffix)) => files.below(&paths::join(home, folder), suffix, FolderLinks::Follow),
        None => Vec::from_iter(named(pattern)),
    };
    let mut found: Vec<_> = habits(host).files.split_whitespace().flat_map(matching).collect();
    let Some(session) = session else { return found };
    let mut configured = session.instructions.names.iter().filter_map(|name| named(name));
    match host {
        Host::Codex if found.is_empty() => found.extend(configured.next()),
        Host::Codex => {}
        _ if !session.instructions.names.is_empty() => found = configured.collect(),
        _ if found.is_empty() => found.extend(habits(host).fallback.split_whitespace().filter_map(named)),
        _ => {}
    }
    found
}

/// The files that a path or glob in a host's settings stands for.
fn listed_files(files: &Files<'_>, scope: &str, pattern: &Located<String>) -> Vec<String> {
    let is_local = !paths::is_absolute(&pattern.value) && !pattern.value.contains("://");
    let Some(path) = paths::resolve(scope, &pattern.value).filter(|_| is_local) else { return Vec::new() };
    if !is_glob(&path) {
        return Vec::from_iter((files.has(&path) && !files.is_folder(&path)).then_some(path));
    }
    let mut globs = Globs::default();
    globs.add(&path).map(|()| files.matching(&globs)).unwrap_or_default()
}

pub fn is_glob(path: &str) -> bool {
    path.contains(['*', '?', '[', '{'])
}
