//! A rule's examples, run as its tests.

use super::rule_file::{Example, Verdict};
use super::{Finding, Rule, Rules};
use crate::cards::Change;
use crate::failure::Result;
use crate::model::Policy;
use crate::model::policy::Date;
use crate::setup::Setup;
use crate::source::Located;
use crate::workspace::Snapshot;

pub struct Trial {
    pub example: Located<Example>,
    /// What the rule reported.
    pub findings: Vec<Finding>,
}

impl Trial {
    pub fn passed(&self) -> bool {
        self.findings.is_empty() == (self.example.value.verdict == Verdict::Good)
    }
}

pub fn try_examples(rule: &Rule, rules: &Rules) -> Result<Vec<Trial>> {
    let focused = rules.focused_on(&rule.id);
    let trial = |example: Located<Example>| {
        let mut findings = example.value.run(&focused)?;
        findings.retain(|finding| finding.rule.id == rule.id);
        Ok(Trial { example, findings })
    };
    rule.examples()?.into_iter().map(trial).collect()
}

impl Example {
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::in_memory(self.files.0.iter().map(|(path, text)| (crate::globs::trim(&path.value), text)))
    }

    pub fn run(&self, rules: &Rules) -> Result<Vec<Finding>> {
        let snapshot = self.snapshot();
        let policy = Policy::load(&snapshot)?;
        let mut setup = Setup::load(&snapshot, &policy, &[])?;
        let change = |id: &String| Change::new(&setup.cards, id, "HEAD", &|_| Ok(self.changed.clone()));
        setup.change = self.card.as_ref().map(change).transpose()?;
        Ok(super::judge(&setup, rules, &super::Baseline::default(), Date::today()).findings)
    }
}
