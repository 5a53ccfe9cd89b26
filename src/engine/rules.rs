//! The rules of one project: the built-in ones and its own, each at the level that its policy sets.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::rule::{Rule, Text};
use super::rule_file::Severity;
use crate::data::Embedded;
use crate::failure::{Failure, Result};
use crate::globs::{self, Globs};
use crate::model::Policy;
use crate::model::policy::Level;
use crate::source::Located;
use crate::syntax::typed;
use crate::workspace::{Files, FolderLinks, Snapshot};

const BUILT_IN_FILES: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/rules.rs"));

/// Each is compiled on first use, and then kept for the next run of the same process.
static BUILT_IN: [OnceLock<Arc<Rule>>; BUILT_IN_FILES.len()] = [const { OnceLock::new() }; _];

pub struct Rules {
    /// Sorted by group and id.
    all: Vec<(Arc<Rule>, Level)>,
}

impl Rules {
    pub fn built_in() -> Self {
        // The text is fixed at compile time and tests load every rule, so no input can get to the panic.
        let compile = |file: &'static Embedded| {
            Rule::compile(file.name, Text::BuiltIn(file)).unwrap_or_else(|error| panic!("{}: {error}", file.name))
        };
        let rules =
            BUILT_IN.par_iter().zip(BUILT_IN_FILES).map(|(kept, file)| kept.get_or_init(|| compile(file).into()));
        Self { all: rules.map(|rule| (Arc::clone(rule), rule.level)).collect() }
    }

    pub fn load(snapshot: &Snapshot, policy: &Policy) -> Result<Self> {
        let mut rules = Self::built_in();
        let mut own_ids = Vec::new();
        for rule in project_rules(snapshot, policy)? {
            if own_ids.contains(&rule.id) {
                return Err(Failure::in_file(
                    rule.summary.place,
                    format!("another rule file is also named `{}`", rule.id),
                ));
            }
            own_ids.push(rule.id.clone());
            rules.add(rule);
        }
        rules.all.sort_by(|(a, _), (b, _)| (&a.group, &a.id).cmp(&(&b.group, &b.id)));
        let yielded = rules.iter().flat_map(|rule| &rule.yields_to);
        let in_policy =
            policy.rules.0.iter().map(|(name, _)| name).chain(policy.allow.iter().map(|allow| &allow.value.rule));
        yielded.chain(in_policy).try_for_each(|name| rules.known(name))?;
        for (rule, level) in &mut rules.all {
            let for_group =
                policy.rules.get(&rule.group).filter(|stated| *level != Level::Off || stated.value == Level::Off);
            *level = policy.rules.get(&rule.id).or(for_group).map_or(*level, |stated| stated.value);
        }
        Ok(rules)
    }

    /// A rule with a built-in's id replaces it, and stays in that one's group unless it has a folder of its own.
    fn add(&mut self, mut rule: Rule) {
        if let Some(at) = self.all.iter().position(|(had, _)| had.id == rule.id) {
            let (replaced, _) = self.all.remove(at);
            if rule.group == "project" {
                rule.group.clone_from(&replaced.group);
            }
        }
        let level = rule.level;
        self.all.push((Arc::new(rule), level));
    }

    /// These rules with only `id` and those it yields to switched on, as its examples are run.
    pub fn focused_on(&self, id: &str) -> Self {
        let yields_to =
            |other: &Rule| self.get(id).is_some_and(|rule| rule.yields_to.iter().any(|name| name.value == other.id));
        let needs_all = self.get(id).is_some_and(|rule| rule.kinds.iter().any(|kind| kind == "exception"));
        let level = |rule: &Rule| match () {
            () if rule.id == id => rule.level.max(Level::Warning),
            () if needs_all || yields_to(rule) => rule.level,
            () => Level::Off,
        };
        Self { all: self.iter().map(|rule| (Arc::clone(rule), level(rule))).collect() }
    }

    fn known(&self, name: &Located<String>) -> Result<()> {
        if self.names().any(|known| known == name.value) {
            return Ok(());
        }
        let failure = Failure::in_file(name.place.clone(), format!("no rule or group is named `{}`", name.value));
        Err(failure.with_help("`rolelint explain` lists the rules").suggesting(&name.value, self.names()))
    }

    /// Every id and group.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.iter().flat_map(|rule| [rule.id.as_str(), rule.group.as_str()])
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.all.iter().map(|(rule, _)| rule)
    }

    pub fn with_levels(&self) -> impl Iterator<Item = (&Arc<Rule>, Level)> {
        self.all.iter().map(|(rule, level)| (rule, *level))
    }

    pub fn get(&self, id: &str) -> Option<&Arc<Rule>> {
        self.iter().find(|rule| rule.id == id)
    }

    /// The rules that are not off.
    pub(super) fn active(&self) -> impl Iterator<Item = (&Arc<Rule>, Severity)> {
        self.with_levels().filter_map(|(rule, level)| match level {
            Level::Off => None,
            Level::Warning => Some((rule, Severity::Warning)),
            Level::Error => Some((rule, Severity::Error)),
        })
    }
}

fn project_rules(snapshot: &Snapshot, policy: &Policy) -> Result<Vec<Rule>> {
    let files = Files::shallow(snapshot, Globs::default(), &[]);
    let mut found = Vec::new();
    for stated in &policy.rule_dirs.value {
        let folder = crate::paths::resolve("", globs::trim(&stated.value)).filter(|folder| files.is_folder(folder));
        let Some(folder) = folder else {
            // Spelling out the default must mean the same as leaving it out.
            if stated.place.is_built_in() || globs::trim(&stated.value) == ".rolelint/rules" {
                continue;
            }
            return Err(Failure::in_file(
                stated.place.clone(),
                format!("the repository has no folder `{}`", stated.value),
            ));
        };
        let paths = files.below(&folder, ".toml", FolderLinks::Follow);
        found.extend(
            paths
                .into_iter()
                .map(|path| (path[folder.len()..path.len() - ".toml".len()].trim_matches('/').to_owned(), path)),
        );
    }
    let compile = |(name, path): &(String, String)| {
        Rule::compile(name, Text::Project(Arc::clone(typed::source_of(&files.read(path))?)))
    };
    // Collected first, so that the error that is shown doesn't depend on which thread was quicker.
    found.par_iter().map(compile).collect::<Vec<_>>().into_iter().collect()
}
