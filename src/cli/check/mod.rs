//! `check` and `baseline`.

mod repairing;

use super::args::Check;
use super::{Exit, current_project, note, print, project_of};
use crate::cards::Change;
use crate::engine::{self, BASELINE_FILE, Baseline, Report, Severity};
use crate::failure::{Failure, Result};
use crate::model::Policy;
use crate::model::policy::Date;
use crate::paths;
use crate::report::{self, Options, counted};
use crate::setup::Setup;
use crate::workspace::{Lookup, Project, Snapshot};

pub fn run(args: &Check) -> Result<Exit> {
    let (project, paths) = project_of(&args.paths)?;
    let snapshot = if args.staged { project.staged()? } else { project.work_tree() };
    let run = Run { project: &project, paths: &paths, args };
    let mut report = run.check(&snapshot)?;
    if args.fix || args.diff {
        let repaired = repairing::repair(&run, &snapshot, &mut report)?;
        if args.diff {
            print(|out| repaired.iter().try_for_each(|file| report::patch::write(out, file)))?;
            return Ok(Exit::found_if(!repaired.is_empty()));
        }
        project.write_all(repaired.iter().map(|file| (file.before.path.as_str(), file.stored())).collect())?;
        // The root can lie above the current folder, so say exactly where files have changed.
        repaired.iter().for_each(|file| note(&format!("Repaired {}", project.shown(&file.before.path).display())));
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
    let snapshot = project.work_tree();
    let policy = Policy::load(&snapshot)?;
    let (setup, rules) = engine::load(&snapshot, &policy, &[])?;
    require_setup(&setup, &project)?;
    let recorded = Baseline::record(&setup, &rules, Date::today())?;
    project.write(BASELINE_FILE, recorded.text.as_bytes())?;
    print(|out| {
        writeln!(out, "Recorded {} in {BASELINE_FILE}.", counted(recorded.findings, "finding"))?;
        if recorded.left_out > 0 {
            let left = counted(recorded.left_out, "finding");
            writeln!(out, "{left} can't be baselined; `rolelint check` shows which.")?;
        }
        Ok(())
    })?;
    if setup.files.is_ignored(BASELINE_FILE) && !setup.files.is_visible(BASELINE_FILE) {
        note(&format!("warning: git ignores it, so it counts only after `git add -f {BASELINE_FILE}`"));
    }
    Ok(Exit::Clean)
}

/// Fails where a run would pass only because there is nothing to check.
pub fn require_setup(setup: &Setup<'_>, project: &Project) -> Result<()> {
    if setup.is_empty() { Err(Failure::NoSetup { root: project.root().display().to_string() }) } else { Ok(()) }
}

struct Run<'a> {
    project: &'a Project,
    paths: &'a [String],
    args: &'a Check,
}

impl Run<'_> {
    fn check(&self, snapshot: &Snapshot) -> Result<Report> {
        let policy = Policy::load(snapshot)?;
        let (mut setup, rules) = engine::load(snapshot, &policy, self.paths)?;
        let selected = self.selection(&setup)?;
        if self.args.staged && setup.is_empty() {
            let failure = Failure::request("found no agent setup among the files that git has staged");
            return Err(failure.with_help("`git add` them first; without --staged, the work tree is checked"));
        }
        require_setup(&setup, self.project)?;
        let change = |id| {
            Change::new(&setup.cards, id, self.args.since.as_deref().unwrap_or("HEAD"), &|revision| {
                self.project.changed_since(revision)
            })
        };
        setup.change = self.args.card.as_deref().map(change).transpose()?;
        let mut report = engine::judge(&setup, &rules, &Baseline::load(snapshot)?, Date::today());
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
                Lookup::Missing if self.args.staged && setup.files.kind(path).is_none() => {
                    let failure = Failure::request(format!("the commit would hold no file or folder {path}"));
                    return Err(failure.with_help("leave the paths out: deleting a file can break any other"));
                }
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
}

fn is_own_file(path: &str) -> bool {
    path == crate::workspace::POLICY_FILE || paths::is_within(path, ".rolelint")
}
