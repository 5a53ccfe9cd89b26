//! Who is read-only, found without a walk of the tree.

use std::sync::Arc;

use crate::cards::Cards;
use crate::failure::{Failure, Result};
use crate::globs::Globs;
use crate::keyword::Keyword;
use crate::model::{Host, Policy, Role, Session};
use crate::setup::Setup;
use crate::source::Source;
use crate::workspace::{Files, Snapshot};
use crate::{hosts, instructions, paths};

pub struct Team<'a> {
    snapshot: &'a Snapshot,
    policy: &'a Policy,
    /// Where a role is looked for, in order: from the session's folder up, and only then around the call's.
    scopes: Vec<&'a str>,
}

impl<'a> Team<'a> {
    pub fn new(snapshot: &'a Snapshot, policy: &'a Policy, session: &'a str, call: &'a str) -> Self {
        let of_call = paths::from_root(call).rev().filter(|scope| !paths::is_within(session, scope));
        Self { snapshot, policy, scopes: paths::from_root(session).rev().chain(of_call).collect() }
    }

    /// What makes the role read-only, if anything does.
    pub fn read_only_by(&self, name: &str) -> Result<Option<String>> {
        let named = self.host_files();
        let files = Files::shallow(self.snapshot, Globs::default(), &named);
        let read = |host, scope: &str| hosts::read_scope(&files, self.policy, host, scope);
        let mut sessions: Vec<_> = self.scopes.iter().filter_map(|scope| read(Host::Codex, scope)).collect();
        // What can't be read now may have declared the role read-only when Codex loaded it.
        if let Some(config) = sessions.iter().find(|session| session.is_partly_unread).and_then(Session::home) {
            return Ok(Some(format!("as long as {} can't be read", config.path())));
        }
        let all_hosts = |scope: &str| Host::ALL.iter().filter_map(|&host| read(host, scope)).collect();
        let instructions = instructions::registry_only(&files, self.policy, &sessions, &all_hosts)?;
        if let Some(defect) = instructions.defects.first() {
            return Err(Failure::in_file(defect.place.clone(), defect.detail.clone()));
        }
        let is_it = |role: &Role| role.name.value == name;
        let home = sessions.iter().find(|session| session.roles.iter().any(is_it));
        let scope = home.map_or("", |session| &session.scope).to_owned();
        if home.is_none() {
            sessions.push(without_profile(name));
        }
        // A profile for another host speaks for the same role here.
        sessions.extend(Host::ALL.iter().filter(|host| **host != Host::Codex).filter_map(|host| read(*host, &scope)));

        let setup = Setup::link(files, self.policy, sessions, instructions, Cards::default());
        let mut roles = setup.roles_named(name).filter(|role| role.host == Host::Codex && role.scope == scope);
        Ok(roles.find_map(|role| match &role.standing.declared {
            Some(by) if role.is_read_only() => Some(format!("{}:{}", by.place.path(), by.place.start().line)),
            _ => (!role.is_readable).then(|| format!("as long as its profile in {} can't be read", role.path())),
        }))
    }

    /// Codex loads these whether or not git ignores them.
    fn host_files(&self) -> Vec<String> {
        let files = Files::shallow(self.snapshot, Globs::default(), &[]);
        let mut named = Vec::new();
        for folder in
            self.scopes.iter().flat_map(|scope| [".codex", ".codex/agents"].map(|own| paths::join(scope, own)))
        {
            named.extend(files.list(&folder).map(|(name, _)| paths::join(&folder, name)));
        }
        named
    }
}

/// A built-in role or one of the user's own, of which the policy and the registry may still speak.
fn without_profile(name: &str) -> Session {
    let mut session = Session::new(Host::Codex, "");
    let name = Source::new(Source::BUILT_IN, "").top().holding(name.to_owned());
    session.roles.push(Role::new(name, "", Host::Codex, Arc::clone(&session.main)));
    session
}
