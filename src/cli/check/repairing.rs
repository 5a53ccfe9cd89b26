//! `--fix`: makes repairs in memory, round by round, and keeps only those that harm nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::Run;
use crate::cli::note;
use crate::compare::{self, Direction, Side};
use crate::engine::fix::{self, Repair, Repaired};
use crate::engine::{Baseline, Finding, Report, Rules};
use crate::failure::{Failure, Result};
use crate::model::Policy;
use crate::setup::Setup;
use crate::workspace::Snapshot;

/// A repair can bring another finding to light, but never many in a row.
const MOST_ROUNDS: usize = 32;

const WIDENS: &str = "that would widen a right";
const BREAKS: &str = "the host would not accept the result";
const UNCLEAN: &str = "it can't be done cleanly as the file is written";

/// The repaired files. `report` is that of `original`, and becomes that of what is left.
pub fn repair(run: &Run<'_>, original: &Snapshot, report: &mut Report) -> Result<Vec<Repaired>> {
    if !report.findings.iter().any(Finding::has_repair) {
        return Ok(Vec::new());
    }
    let policy = Policy::load(original)?;
    let mut draft = Draft {
        named: run.paths,
        original: side(original, &policy, run.paths)?,
        snapshot: run.project.work_tree(),
        files: BTreeMap::new(),
        withheld: BTreeMap::new(),
    };
    for _ in 0..MOST_ROUNDS {
        if !draft.advance(report)? {
            report.findings.iter_mut().for_each(|finding| draft.give_up(finding));
            return Ok(draft.files.into_values().filter(|file| file.text != file.before.text).collect());
        }
        *report = run.check(&draft.snapshot)?;
    }
    let failure = Failure::request("the repairs never settle, so nothing was changed");
    Err(failure.with_help("look for project rules whose `fix` undoes that of another"))
}

/// Repairs leave the rules and the baseline alone, so these need no comparing.
fn side<'a>(snapshot: &'a Snapshot, policy: &'a Policy, named: &'a [String]) -> Result<Side<'a>> {
    Ok(Side { setup: Setup::load(snapshot, policy, named)?, rules: Rules::built_in(), baseline: Baseline::default() })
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

/// The files in which a change does harm, each with the kind of harm.
type Harm = BTreeMap<String, &'static str>;

impl Draft<'_> {
    /// Makes all repairs at once, or if that does harm, one rule's at a time. Returns whether anything changed.
    fn advance(&mut self, report: &Report) -> Result<bool> {
        self.withheld.clear();
        let mut by_rule: BTreeMap<_, Vec<Repair>> = BTreeMap::new();
        for finding in &report.findings {
            by_rule.entry(&finding.rule.id).or_default().extend(finding.repairs());
        }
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
                    why.map(|why| self.withheld.insert((rule.clone(), file.before.path.clone()), why)).is_none()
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
        let after = side(&self.snapshot, &policy, self.named)?;
        let mut harm = Harm::new();
        let changes = compare::compare(&self.original, &after);
        for change in changes.iter().filter(|change| change.direction == Direction::Widened) {
            let is_there = |role: &&crate::model::Role| change.site == Some((role.host, role.scope.clone()));
            let roles = change.roles.iter().flat_map(|name| after.setup.roles_named(name)).filter(is_there);
            let cause = change.cause.as_ref().map_or("", |cause| cause.place.path());
            harm.extend(roles.map(|role| role.path()).chain([cause]).map(|path| (path.to_owned(), WIDENS)));
        }
        let defects = |side: &Side<'_>| -> BTreeSet<_> {
            side.setup.defects().map(|one| (one.place.path().to_owned(), one.kind, one.detail.clone())).collect()
        };
        harm.extend(defects(&after).difference(&defects(&self.original)).map(|(path, ..)| (path.clone(), BREAKS)));
        Ok(harm)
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
