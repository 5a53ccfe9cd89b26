//! Loads rules and runs them. The order is: match, exceptions, baseline, group.

mod baseline;
mod condition;
mod examples;
pub mod exceptions;
mod finding;
pub mod fix;
mod matching;
mod rule;
mod rule_file;
mod rules;
mod scope;
mod template;

pub use baseline::{BASELINE_FILE, Baseline};
pub use examples::{Trial, try_examples};
pub use finding::{Finding, Label};
pub use matching::Match;
pub use rule::{Rule, Text};
pub use rule_file::{Example, RuleFile, Severity, Verdict};
pub use rules::Rules;

use rayon::prelude::*;

use crate::failure::Result;
use crate::model::Policy;
use crate::model::policy::Date;
use crate::paths;
use crate::setup::Setup;
use crate::source::Place;
use crate::workspace::Snapshot;

/// What a check found.
pub struct Report {
    /// Sorted by path and position.
    pub findings: Vec<Finding>,
    pub files_checked: usize,
    /// The file whose table served as the registry.
    pub registry: Option<String>,
    /// Matches that exceptions hide.
    pub excepted: usize,
    /// Matches that the baseline hides.
    pub baselined: usize,
    /// Baseline entries that no longer match anything.
    pub fixed_since_baseline: usize,
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    /// One for each finding, no two alike, for services that follow findings from commit to commit.
    pub fn fingerprints(&self) -> Vec<String> {
        let first = |finding: &Finding| finding.matches.first().map(Match::fingerprint).unwrap_or_default();
        let mut prints: Vec<_> = self.findings.par_iter().map(first).collect();
        let mut seen: rustc_hash::FxHashMap<String, usize> = Default::default();
        for print in &mut prints {
            let count = seen.entry(print.clone()).and_modify(|count| *count += 1).or_insert(1);
            *print = format!("{print}:{count}");
        }
        prints
    }

    /// Keeps the findings that have any label in one of these files or folders.
    pub fn select(&mut self, paths: &[String]) {
        let chosen: rustc_hash::FxHashSet<_> = paths.iter().map(String::as_str).collect();
        let is_chosen = |place: &Place| paths::from_root(place.path()).any(|part| chosen.contains(part));
        self.findings.retain(|finding| finding.places().any(is_chosen));
    }
}

/// A snapshot's setup and rules, loaded side by side. `named` are paths that count even if git ignores them.
pub fn load<'a>(snapshot: &'a Snapshot, policy: &'a Policy, named: &'a [String]) -> Result<(Setup<'a>, Rules)> {
    let (setup, rules) = rayon::join(|| Setup::load(snapshot, policy, named), || Rules::load(snapshot, policy));
    let rules = rules?;
    Ok((setup?, rules))
}

/// Checks a snapshot as `rolelint check` does with no options.
pub fn check(snapshot: &Snapshot) -> Result<Report> {
    let policy = Policy::load(snapshot)?;
    let (setup, rules) = load(snapshot, &policy, &[])?;
    Ok(judge(&setup, &rules, &Baseline::load(snapshot)?, Date::today()))
}

pub fn judge(setup: &Setup<'_>, rules: &Rules, baseline: &Baseline, today: Date) -> Report {
    let stated = || {
        let sources = setup.files.checked();
        (exceptions::collect(setup.policy, &sources, today), sources.len())
    };
    let (mut matches, (exceptions, files_checked)) = rayon::join(|| matching::find(setup, rules), stated);
    let excepted = exceptions::apply(&exceptions, &mut matches, rules, setup.change.is_some());
    let (baselined, fixed_since_baseline) = baseline.apply(&mut matches);
    let registry = setup.instructions.registry.as_ref().map(|registry| registry.place.path().to_owned());
    Report { findings: finding::group(matches), files_checked, registry, excepted, baselined, fixed_since_baseline }
}
