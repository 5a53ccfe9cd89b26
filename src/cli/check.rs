//! `check` and `baseline`.

use std::collections::BTreeMap;

use super::args::Check;
use super::{Exit, current_project, note, print, project_of};
use crate::cards::Change;
use crate::engine::fix::{self, Repaired};
use crate::engine::{self, BASELINE_FILE, Baseline, Report, Severity};
use crate::failure::{Failure, Result};
use crate::model::Policy;
use crate::model::policy::Date;
use crate::paths;
use crate::report::{self, Options, counted};
use crate::setup::Setup;
use crate::workspace::{Lookup, Project, Snapshot};

/// A repair can bring another finding to light, but never many in a row.
const MOST_FIX_ROUNDS: usize = 10;

pub fn run(args: &Check) -> Result<Exit> {
    let (project, paths) = project_of(&args.paths)?;
    let mut snapshot = if args.staged { project.staged()? } else { project.work_tree() };
    let run = Run {
        project: &project,
        paths: &paths,
        card: args.card.as_deref(),
        since: args.since.as_deref(),
        uses_baseline: true,
    };
    let mut report = run.check(&snapshot)?;
    if args.fix || args.diff {
        let repaired = run.repair(&mut snapshot, &mut report)?;
        if args.diff {
            print(|out| repaired.iter().try_for_each(|file| report::patch::write(out, file)))?;
            return Ok(Exit::found_if(!repaired.is_empty()));
        }
        project.write_all(repaired.iter().map(|file| (file.before.path.as_str(), file.stored())).collect())?;
        let repairs = repaired.iter().map(|file| file.repairs).sum();
        note(&format!("Made {} in {}.", counted(repairs, "repair"), counted(repaired.len(), "file")));
    }
    print(|out| {
        report::write(out, &report, Options { format: args.format, all: args.all, way_to_root: project.way_to_root() })
    })?;
    let exit = Exit::found_if(report.count(Severity::Error) > 0 || (args.strict && !report.findings.is_empty()));
    // The process ends here, and freeing every file first would only take time.
    std::mem::forget((report, snapshot));
    Ok(exit)
}

pub fn baseline() -> Result<Exit> {
    let project = current_project()?;
    let run = Run { project: &project, paths: &[], card: None, since: None, uses_baseline: false };
    let report = run.check(&project.work_tree())?;
    project.write(
        BASELINE_FILE,
        Baseline::text_for(report.findings.iter().flat_map(|finding| &finding.matches)).as_bytes(),
    )?;
    let left = report.findings.iter().filter(|finding| !finding.rule.can_be_baselined).count();
    print(|out| {
        writeln!(out, "Recorded {} in {BASELINE_FILE}.", counted(report.findings.len() - left, "finding"))?;
        if left > 0 {
            writeln!(
                out,
                "{} can't be baselined, because what a file allows is unknown; `rolelint check` shows which.",
                counted(left, "finding")
            )?;
        }
        Ok(())
    })?;
    Ok(Exit::Clean)
}

/// Fails where a run would pass only because there is nothing to check.
pub fn require_setup(setup: &Setup<'_>, project: &Project) -> Result<()> {
    if setup.is_empty() { Err(Failure::NoSetup { root: project.root().display().to_string() }) } else { Ok(()) }
}

struct Run<'a> {
    project: &'a Project,
    paths: &'a [String],
    card: Option<&'a str>,
    since: Option<&'a str>,
    uses_baseline: bool,
}

impl Run<'_> {
    fn check(&self, snapshot: &Snapshot) -> Result<Report> {
        let policy = Policy::load(snapshot)?;
        let (mut setup, rules) = engine::load(snapshot, &policy, self.paths)?;
        let selected = self.selection(&setup)?;
        require_setup(&setup, self.project)?;
        let change = |id| {
            Change::new(&setup.cards, id, self.since.unwrap_or("HEAD"), &|revision| {
                self.project.changed_since(revision)
            })
        };
        setup.change = self.card.map(change).transpose()?;
        let baseline = if self.uses_baseline { Baseline::load(snapshot)? } else { Baseline::default() };
        let mut report = engine::judge(&setup, &rules, &baseline, Date::today());
        if !selected.is_empty() {
            report.select(&selected);
        }
        std::mem::forget((setup, rules));
        Ok(report)
    }

    /// The named paths, and what those among them that are links lead to.
    fn selection(&self, setup: &Setup<'_>) -> Result<Vec<String>> {
        let checked = if self.paths.is_empty() { Vec::new() } else { setup.files.checked() };
        let mut selected = self.paths.to_vec();
        for path in self.paths {
            match setup.files.lookup(path) {
                Lookup::Missing if setup.files.kind(path).is_none() => {
                    return Err(Failure::request(format!("there is no file or folder {path}")));
                }
                Lookup::File(real)
                    if checked.binary_search_by(|source| source.path.cmp(&real)).is_err() && !is_own_file(&real) =>
                {
                    note(&format!(
                        "note: {path} is not a file that any host gives to agents, so nothing in it is checked"
                    ));
                }
                Lookup::File(real) | Lookup::Folder(real) => selected.push(real),
                _ => {}
            }
        }
        Ok(selected)
    }

    /// Makes the repairs in the snapshot alone, until there are none left, and updates the report.
    fn repair(&self, snapshot: &mut Snapshot, report: &mut Report) -> Result<Vec<Repaired>> {
        let mut files: BTreeMap<String, Repaired> = BTreeMap::new();
        for _ in 0..MOST_FIX_ROUNDS {
            let round = fix::repair(report);
            if round.is_empty() {
                break;
            }
            for file in round {
                snapshot.set_buffer(&file.before.path, Some(file.stored()));
                let earlier = files.remove(&file.before.path);
                let (before, repairs) = earlier.map_or((file.before, 0), |earlier| (earlier.before, earlier.repairs));
                files
                    .insert(before.path.clone(), Repaired { before, text: file.text, repairs: repairs + file.repairs });
            }
            *report = self.check(snapshot)?;
        }
        Ok(files.into_values().collect())
    }
}

fn is_own_file(path: &str) -> bool {
    path == crate::workspace::POLICY_FILE || paths::is_within(path, ".rolelint")
}
