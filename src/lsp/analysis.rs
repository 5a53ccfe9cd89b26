//! One project's files and findings, kept from keystroke to keystroke.

use std::sync::{Arc, LazyLock};

use super::overlay::Overlay;
use super::watch::GIT_INDEX;
use crate::engine::{self, BASELINE_FILE, Baseline, Finding, Report, Rules, Text};
use crate::failure::{Failure, Result};
use crate::model::Policy;
use crate::model::policy::Date;
use crate::setup::Setup;
use crate::source::Place;
use crate::workspace::{POLICY_FILE, Project, Snapshot};

pub struct Analysis {
    pub overlay: Overlay,
    /// The last that worked. It stays in use while one of its files is half typed.
    pub standard: Option<Standard>,
    is_standard_current: bool,
    pub verdict: Verdict,
}

#[derive(Default)]
pub struct Verdict {
    /// Sorted by path and position.
    pub findings: Vec<Finding>,
    /// What would make `check` exit with 2.
    pub failure: Option<Failure>,
}

/// What a setup is judged by.
pub struct Standard {
    pub policy: Policy,
    rules: Rules,
    baseline: Baseline,
    /// The files that it is read from.
    paths: Vec<String>,
}

impl Standard {
    fn load(overlay: &Overlay) -> Result<Self> {
        let snapshot = &overlay.snapshot;
        let policy = Policy::load(snapshot)?;
        let rules = Rules::load(snapshot, &policy)?;
        let of_rules = rules.iter().filter_map(|rule| match &rule.text {
            Text::Project(source) => Some(source.path.clone()),
            Text::BuiltIn(_) => None,
        });
        let paths = of_rules.chain([POLICY_FILE, BASELINE_FILE].map(|path| overlay.real_path(path))).collect();
        Ok(Self { policy, rules, baseline: Baseline::load(snapshot)?, paths })
    }

    pub fn setup<'a>(&'a self, snapshot: &'a Snapshot) -> Result<Setup<'a>> {
        Setup::load(snapshot, &self.policy, &[])
    }

    pub fn judge(&self, setup: &Setup<'_>) -> Report {
        engine::judge(setup, &self.rules, &self.baseline, Date::today())
    }
}

impl Analysis {
    pub fn new(project: Project) -> Self {
        Self { overlay: Overlay::new(project), standard: None, is_standard_current: false, verdict: Verdict::default() }
    }

    /// For a file that is opened or closed, and so may come into being or go.
    pub fn set_text(&mut self, path: &str, text: Option<String>) {
        self.overlay.set_text(path, text);
        self.is_standard_current = false;
    }

    pub fn edit(&mut self, path: &str, text: String) {
        self.overlay.set_text(path, Some(text));
        self.is_standard_current &= self.standard.iter().flat_map(|standard| &standard.paths).all(|own| own != path);
    }

    /// Returns whether the findings may have changed.
    pub fn changed_on_disk(&mut self, mut changed: Vec<String>) -> bool {
        let is_of_git = changed.iter().any(|path| [GIT_INDEX, ".git/info/exclude"].contains(&path.as_str()));
        if is_of_git {
            self.overlay.forget_git();
        }
        changed.retain(|path| !path.starts_with(".git/"));
        self.overlay.forget(&changed);
        let matters = is_of_git || !changed.is_empty();
        self.is_standard_current &= !matters;
        matters
    }

    /// Checks the project. `show` gets the verdict before anything is freed, which takes a while in a large one.
    pub fn check(&mut self, show: impl FnOnce(&Verdict)) {
        let mut fresh = (!self.is_standard_current).then(|| Standard::load(&self.overlay));
        let (mut failure, mut is_fresh_sound) = (fresh.take_if(|fresh| fresh.is_err()).and_then(Result::err), false);
        let fresh = fresh.and_then(Result::ok);
        let judged = [(&fresh, true), (&self.standard, false)].into_iter().find_map(|(standard, is_fresh)| {
            let standard = standard.as_ref()?;
            let setup = standard.setup(&self.overlay.snapshot).map_err(|own| _ = failure.get_or_insert(own)).ok()?;
            is_fresh_sound = is_fresh;
            Some((standard.judge(&setup).findings, setup))
        });
        let (findings, setup) = judged.unzip();
        let mut findings = findings.unwrap_or_else(|| std::mem::take(&mut self.verdict.findings));
        if failure.is_some() {
            self.keep_current(&mut findings);
        }
        self.is_standard_current = failure.is_none();
        let earlier = std::mem::replace(&mut self.verdict, Verdict { findings, failure });
        show(&self.verdict);
        drop((earlier, setup));
        if is_fresh_sound {
            self.standard = fresh;
        }
    }

    /// Drops the findings and labels that point into a text that has since changed.
    fn keep_current(&self, findings: &mut Vec<Finding>) {
        let is_current = |place: &Place| {
            self.overlay
                .source(place.path())
                .is_some_and(|now| Arc::ptr_eq(&now, &place.source) || now.text == place.source.text)
        };
        findings.retain_mut(|finding| {
            finding.related.retain(|label| is_current(&label.place));
            is_current(&finding.place)
        });
    }

    /// Links the files anew, which parses none of them.
    pub fn setup(&self) -> Option<Setup<'_>> {
        Setup::load(&self.overlay.snapshot, policy_of(self.standard.as_ref())?, &[]).ok()
    }
}

/// A policy that has never worked leaves the built-in one.
pub fn policy_of(standard: Option<&Standard>) -> Option<&Policy> {
    static BUILT_IN: LazyLock<Option<Policy>> = LazyLock::new(|| Policy::built_in().ok());
    standard.map(|standard| &standard.policy).or_else(|| BUILT_IN.as_ref())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_keystroke_parses_only_its_own_file() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join(".git")).unwrap();
        let project = Project::find(folder.path()).unwrap();
        let paths = [".codex/agents/a.toml", ".codex/agents/b.toml", "AGENTS.md"];
        let text = |path: &str| format!("name = '{path}'\ndescription = 'Works.'\ndeveloper_instructions = 'Work.'\n");
        project.write_all(paths.iter().map(|path| (*path, text(path))).collect()).unwrap();
        let mut analysis = Analysis::new(project);
        let readings = |analysis: &mut Analysis| -> Vec<_> {
            analysis.check(|_| {});
            let setup = analysis.setup().unwrap();
            let of_roles = setup.roles().map(|role| role.instructions.clone().unwrap());
            of_roles.chain(setup.instructions.files.iter().map(|file| Arc::clone(&file.writing))).collect()
        };
        analysis.set_text(paths[0], Some(text(paths[0])));
        let before = readings(&mut analysis);
        analysis.edit(paths[0], text("other"));
        let kept: Vec<_> = before.iter().zip(readings(&mut analysis)).map(|(a, b)| Arc::ptr_eq(a, &b)).collect();
        assert_eq!(kept, [false, true, true]);
    }
}
