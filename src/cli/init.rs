//! `init`.

use std::collections::BTreeMap;

use super::{Exit, current_project, print};
use crate::failure::{Failure, Result};
use crate::model::Policy;
use crate::setup::Setup;
use crate::workspace::POLICY_FILE;
use crate::{guard, init};

pub fn run(with_team: bool) -> Result<Exit> {
    let project = current_project()?;
    let mut snapshot = project.work_tree();
    let policy = Policy::load(&snapshot)?;
    let mut files = if with_team { init::team(&Setup::load(&snapshot, &policy, &[])?)? } else { BTreeMap::new() };
    let mut kept: Vec<_> = files.extract_if(.., |path, _| project.has(path)).map(|(path, _)| path).collect();
    if project.has(POLICY_FILE) {
        kept.push(POLICY_FILE.into());
    } else {
        // The policy describes the repository as it will be.
        files.iter().for_each(|(path, text)| snapshot.set_buffer(path, Some(text.clone())));
        files.insert(POLICY_FILE.into(), init::policy(&Setup::load(&snapshot, &policy, &[])?)?);
    }
    if files.is_empty() {
        let there = if with_team { "the team's files are".into() } else { format!("{POLICY_FILE} is") };
        return Err(Failure::request(format!("{there} already there")).with_help("`init` overwrites nothing"));
    }
    files.iter().try_for_each(|(path, text)| project.write(path, text.as_bytes()))?;
    print(|out| {
        files.keys().try_for_each(|path| writeln!(out, "Wrote {path}"))?;
        kept.iter().try_for_each(|path| writeln!(out, "Kept  {path}{}", still_to_do(path)))?;
        if files.contains_key(guard::HOOKS_FILE) {
            writeln!(out, "\n{}", guard::TRUST_NOTICE.trim_end())?;
        }
        writeln!(out, "\nRun `rolelint check` next.")
    })?;
    Ok(Exit::Clean)
}

fn still_to_do(kept: &str) -> String {
    match kept {
        guard::HOOKS_FILE => "; `rolelint guard --install` adds the guard to it".into(),
        "AGENTS.md" => format!("; link to {} from it, and say that roles start only on request", init::REGISTRY),
        _ => String::new(),
    }
}
