//! A pre-tool-use hook for Codex that holds each subagent to what the team declares of its role.

mod call;
mod install;
mod patch;
mod places;
mod shell;
mod team;
mod tools;

use std::error::Error;
use std::path::Path;

pub use self::call::Call;
use self::call::Request;
pub use self::install::{HOOK_COMMAND, HOOKS_FILE, Installed, TRUST_NOTICE, install, with_hook};
use self::places::Places;
use self::team::Team;
use crate::failure::{Failure, Result};
use crate::globs::Globs;
use crate::model::{Policy, RoleKind};
use crate::workspace::{Files, Lookup, Project};
use crate::{commands, paths};

/// How tightly a role is held.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Hold {
    /// Only what is known to read passes.
    ReadOnly,
    /// Only what is known to edit is stopped.
    NoEdits,
}

/// `Err` holds a clause that says what is wrong, such as "`rm` would write `a.txt`".
type Verdict<T = ()> = Result<T, String>;

/// Allows a subagent's call, or says why not. `session` is the folder that Codex runs in.
pub fn judge(call: &Call, session: &Path) -> Verdict {
    let in_each = || {
        for project in projects(call, session)? {
            if let Some(reason) = objection(call, &project, session)? {
                return Ok(Err(reason));
            }
        }
        Ok(Ok(()))
    };
    in_each().unwrap_or_else(|failure| Err(of_failure(&failure)))
}

/// The projects whose word counts. The agent picks the call's folder, so that can only add one.
fn projects(call: &Call, session: &Path) -> Result<Vec<Project>> {
    let mut projects = vec![Project::find(session)?];
    // Codex loads roles from the top of the checkout down, past any policy file on the way.
    while let Some(above) =
        projects.last().filter(|last| !last.way_to_root().is_empty()).and_then(|last| last.root().parent())
    {
        projects.push(Project::find(above)?);
    }
    let folder = session.join(&call.folder);
    if projects.iter().all(|project| project.relative(&folder).is_none()) {
        projects.push(Project::find(&folder)?);
    }
    Ok(projects)
}

fn objection(call: &Call, project: &Project, session: &Path) -> Result<Option<String>> {
    let (snapshot, checkout) = (project.work_tree_without_git(), project.work_tree());
    let policy = Policy::load(&snapshot)?;
    let files = Files::shallow(&snapshot, Globs::default(), &[]);
    let (role, folder) = (&call.role, session.join(&call.folder));
    let [session_scope, call_scope] = [session, &folder].map(|path| project.relative(path).unwrap_or_default());
    if let Some(command) = main_command(call, &policy, &files, &call_scope) {
        return Ok(Some(format!("`{command}` is for the main agent alone. Say in your answer that it should be run.")));
    }

    let team = Team::new(&snapshot, &policy, &session_scope, &call_scope);
    let (kind, writes) = (policy.kind_of(role), policy.role(role).map(|role| &role.writes));
    let under = |hold| {
        let places =
            Places { project, files: &files, checkout: &checkout, writes: writes.map(|writes| &writes.globs), hold };
        Ok::<_, Failure>(match (&call.request, hold) {
            (Request::Shell(line), _) => shell::review(line, &folder, &places, &policy.guard),
            (Request::Patch(text), _) => patch::review(text, &folder, &places),
            (Request::Tool(name), _) => tools::review(name, hold, kind, &policy.guard),
            (Request::Spawn(other), Hold::ReadOnly) if kind != RoleKind::Coordinator => team
                .read_only_by(other)?
                .map(drop)
                .ok_or_else(|| format!("`{other}` is not read-only, and only a coordinator may start a writer")),
            (Request::Spawn(_), _) => Ok(()),
        })
    };
    // Most calls only read, and then it doesn't matter who makes them.
    let Err(cause) = under(Hold::ReadOnly)? else { return Ok(None) };
    let patterns: Vec<_> = writes.iter().flat_map(|writes| &writes.each).map(|path| path.value.as_str()).collect();
    let still =
        if patterns.is_empty() { String::new() } else { format!(" You may write to `{}`.", patterns.join("`, `")) };
    Ok(match team.read_only_by(role)? {
        Some(ground) => Some(format!(
            "role `{role}` is read-only ({ground}), and {cause}.{still} Keep to commands that only read, and return \
             any text or change to the main agent instead."
        )),
        None if kind.is_verifier() => under(Hold::NoEdits)?.err().map(|cause| {
            format!(
                "role `{role}` verifies work and may not edit it, and {cause}.{still} Run checks as you need, and \
                 report what should change to the main agent instead."
            )
        }),
        None => None,
    })
}

/// The `[main]` command that the call runs, if any.
fn main_command<'a>(call: &Call, policy: &'a Policy, files: &Files<'_>, scope: &str) -> Option<&'a str> {
    let (Request::Shell(text), false) = (&call.request, policy.main.may.is_empty()) else { return None };
    let line = crate::syntax::shell::parse(text);
    let manifests = paths::from_root(scope).rev().map(|folder| paths::join(folder, "package.json"));
    let present = manifests.filter(|path| matches!(files.lookup(path), Lookup::File(_)));
    let manifests: Vec<_> = present.map(|path| files.read(&path).source.clone()).collect();
    policy.main.may.iter().map(|command| command.value.as_str()).find(|own| commands::runs(&line, own, &manifests))
}

fn of_failure(failure: &Failure) -> String {
    let place = failure.place().map(|place| format!("{}:{}: ", place.path(), place.start().line));
    let cause = failure.source().map(|cause| format!(": {cause}"));
    format!(
        "subagents are blocked while the team's rules can't be read ({}{failure}{}). Tell the main agent, which can \
         repair that.",
        place.unwrap_or_default(),
        cause.unwrap_or_default()
    )
}

/// Text from a call as a message quotes it.
fn quoted(text: &str) -> String {
    const MOST_CHARACTERS: usize = 80;
    let line = text.lines().next().unwrap_or_default();
    let shown: String = line.chars().take(MOST_CHARACTERS).collect();
    format!("`{shown}{}`", if shown.len() < text.trim_end().len() { "..." } else { "" })
}

/// Whether one of a list's globs, which blanks keep apart, matches a word.
fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|glob| crate::model::Matcher::wildcard(glob, word))
}
