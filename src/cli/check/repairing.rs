//! `--fix`: makes repairs in memory, round by round, and keeps only those that harm nothing.

use std::collections::BTreeMap;

use super::Run;
use crate::cli::note;
use crate::compare::{self, Harm, Side};
use crate::engine::fix::{self, Repair, Repaired};
use crate::engine::{Finding, Report};
use crate::failure::{Failure, Result};
use crate::model::Policy;
use crate::setup::Setup;
use crate::workspace::Snapshot;

const UNCLEAN: &str = "it can't be done cleanly as the file is written";

/// The repaired files. `report` is that of `original`, and becomes that of what is left.
pub fn repair(run: &Run<'_>, original: &Snapshot, report: &mut Report) -> Result<Vec<Repaired>> {
    if !report.findings.iter().any(Finding::has_repair) {
        return Ok(Vec::new());
    }
    let policy = Policy::load(original)?;
    let mut draft = Draft {
        named: run.paths,
        original: Setup::load(original, &policy, run.paths)?.into(),
        snapshot: run.project.work_tree(),
        files: BTreeMap::new(),
        withheld: BTreeMap::new(),
    };
    for _ in 0..fix::MOST_ROUNDS {
        if !draft.advance(report)? {
            report.findings.iter_mut().for_each(|finding| draft.give_up(finding));
            return Ok(draft.files.into_values().filter(|file| file.text != file.before.text).collect());
        }
        *report = run.check(&draft.snapshot)?;
    }
    let failure = Failure::request("the repairs never settle, so nothing was changed");
    Err(failure.with_help("look for project rules whose `fix` undoes that of another"))
}

struct Draft<'a> {
    named: &'a [String],
    original: Side<'a>,
    /// The work tree with `files` laid over it.
    snapshot: Snapshot,
    files: BTreeMap<String, Repaired>,
    /// Why a rule's repairs in a file were not made in the last round.
    withheld: BTreeMap<(String, String), &'static str>,
}

impl Draft<'_> {
    /// Makes all repairs at once, or if that does harm, one rule's at a time. Returns whether anything changed.
    fn advance(&mut self, report: &Report) -> Result<bool> {
        self.withheld.clear();
        let by_rule = fix::by_rule(&report.findings, |_| true);
        let all = fix::repair(by_rule.values().flatten());
        if all.is_empty() || self.attempt(&all)?.is_empty() {
            return Ok(!all.is_empty());
        }
        for (rule, repairs) in by_rule {
            let mut files = fix::repair(&repairs);
            while !files.is_empty() {
                let harm = self.attempt(&files)?;
                let Some(&elsewhere) = harm.values().next() else { return Ok(true) };
                let is_traced = files.iter().any(|file| harm.contains_key(&file.before.path));
                files.retain(|file| {
                    let why = harm.get(&file.before.path).copied().or((!is_traced).then_some(elsewhere));
                    why.map(|why| self.withheld.insert((rule.to_owned(), file.before.path.clone()), why)).is_none()
                });
            }
        }
        Ok(false)
    }

    /// Takes these files in, unless they do harm.
    fn attempt(&mut self, files: &[Repaired]) -> Result<Harm> {
        files.iter().for_each(|file| self.snapshot.set_buffer(&file.before.path, Some(file.stored())));
        let harm = self.harm()?;
        for file in files {
            if harm.is_empty() {
                let first = || Repaired { repairs: 0, ..file.clone() };
                let whole = self.files.entry(file.before.path.clone()).or_insert_with(first);
                (whole.text, whole.repairs) = (file.text.clone(), whole.repairs + file.repairs);
            } else {
                self.snapshot.set_buffer(&file.before.path, Some(file.stored_before()));
            }
        }
        Ok(harm)
    }

    fn harm(&self) -> Result<Harm> {
        let policy = Policy::load(&self.snapshot)?;
        Ok(compare::harm(&self.original, &Setup::load(&self.snapshot, &policy, self.named)?.into()))
    }

    fn give_up(&self, finding: &mut Finding) {
        if let Some(Repair { place, .. }) = finding.repairs().first() {
            let (rule, path) = (&finding.rule.id, place.path());
            let why = self.withheld.get(&(rule.clone(), path.to_owned())).unwrap_or(&UNCLEAN);
            note(&format!("note: {path}:{}: `{rule}` is not repaired, because {why}", place.start().line));
            finding.drop_repairs();
        }
    }
}
