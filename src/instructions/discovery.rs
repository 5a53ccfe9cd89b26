//! Which files each host picks up as instructions by itself.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use serde::Deserialize;

use crate::globs::Globs;
use crate::model::{Host, Session};
use crate::source::Located;
use crate::workspace::{Files, FolderLinks, Lookup};
use crate::{data, paths};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Habits {
    files: String,
    shared: String,
    fallback: String,
    unexpanded: String,
    pub hops: usize,
    pub budget: usize,
}

static HABITS: LazyLock<BTreeMap<Host, Habits>> = LazyLock::new(|| data::table!("instructions/hosts"));

pub fn habits(host: Host) -> &'static Habits {
    &HABITS[&host]
}

impl Habits {
    pub fn looks_for(&self, name: &str) -> bool {
        self.files.split_whitespace().any(|own| own == name)
    }

    /// Whether the host follows the imports of a file.
    pub fn expands(&self, path: &str) -> bool {
        self.hops > 0 && !self.unexpanded.split_whitespace().any(|end| path.ends_with(end))
    }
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
    // Started in a folder, Codex looks for that folder's fallback names all the way from the root.
    for session in
        sessions.iter().filter(|session| session.host == Host::Codex && !session.instructions.names.is_empty())
    {
        for home in paths::from_root(&session.scope).filter(|home| *home != session.scope) {
            let found = in_folder(files, session.host, home, Some(session));
            entries.extend(found.into_iter().map(|path| Entry { path, host: session.host, home: home.to_owned() }));
        }
    }
    for session in sessions {
        let listed = session.instructions.paths.iter().flat_map(|pattern| listed_files(files, &session.scope, pattern));
        entries.extend(listed.map(|path| Entry { path, host: session.host, home: session.scope.clone() }));
    }
    entries
}

/// A symbolic link to nothing is reported, but hides no other file.
pub fn is_there(files: &Files<'_>, path: &str) -> bool {
    files.lookup(path) != Lookup::Missing
}

fn in_folder(files: &Files<'_>, host: Host, home: &str, session: Option<&Session>) -> Vec<String> {
    let is_file = |path: &String| files.has(path) && !files.is_folder(path);
    let named = |name: &str| Some(paths::join(home, name)).filter(is_file);
    let matching = |pattern: &str| match pattern.split_once("/*") {
        Some((folder, suffix)) => files.below(&paths::join(home, folder), suffix, FolderLinks::Follow),
        None => Vec::from_iter(named(pattern)),
    };
    let habits = habits(host);
    let mut found: Vec<_> = habits.files.split_whitespace().flat_map(matching).collect();
    if session.is_some() || !found.is_empty() {
        found.extend(habits.shared.split_whitespace().filter_map(named));
    }
    let Some(session) = session else { return found };
    let mut configured = session.instructions.names.iter().filter_map(|name| named(name));
    let has_main_file = || habits.files.split_whitespace().any(|name| named(name).is_some());
    match host {
        Host::Codex if !found.iter().any(|path| is_there(files, path)) => {
            found.extend(configured.find(|path| is_there(files, path)));
        }
        Host::Codex => {}
        _ if !session.instructions.names.is_empty() => found = configured.collect(),
        _ if !has_main_file() => found.extend(habits.fallback.split_whitespace().filter_map(named)),
        _ => {}
    }
    found
}

/// A path or glob in a host's settings, from the root; `None` for a URL or a place outside the repository.
pub fn listed_path(scope: &str, pattern: &str) -> Option<String> {
    paths::resolve(scope, pattern).filter(|_| !paths::is_absolute(pattern) && !pattern.contains("://"))
}

/// The files that a path or glob in a host's settings stands for.
fn listed_files(files: &Files<'_>, scope: &str, pattern: &Located<String>) -> Vec<String> {
    let Some(path) = listed_path(scope, &pattern.value) else { return Vec::new() };
    if !is_glob(&path) {
        return Vec::from_iter((files.has(&path) && !files.is_folder(&path)).then_some(path));
    }
    let mut globs = Globs::default();
    globs.add(&path).map(|()| files.matching(&globs)).unwrap_or_default()
}

/// The instruction files that a host's settings name one by one, and that aren't there.
pub fn missing_listed(files: &Files<'_>, session: &Session) -> Vec<Located<String>> {
    let is_missing = |path: &String| !is_glob(path) && files.lookup(path) == Lookup::Missing && !files.is_ignored(path);
    let missing = session.instructions.paths.iter().filter_map(|listed| {
        // A host looks in each folder from where it starts up to the root, and may be pointed at its config's folder.
        let bases = paths::from_root(&session.scope).chain([paths::parent(listed.place.path())]);
        let mut tried = bases.filter_map(|base| listed_path(base, &listed.value));
        let own = listed_path(&session.scope, &listed.value).filter(|_| tried.all(|path| is_missing(&path)))?;
        Some(listed.place.clone().holding(own))
    });
    missing.collect()
}

fn is_glob(path: &str) -> bool {
    path.contains(['*', '?', '[', '{'])
}
