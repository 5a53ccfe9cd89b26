//! The findings that a project has accepted for now.

use std::collections::BTreeMap;
use std::fmt::Write;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::matching::Match;
use crate::failure::{Failure, Result};
use crate::globs::Globs;
use crate::source::Located;
use crate::syntax::typed;
use crate::workspace::{Files, Snapshot};

pub const BASELINE_FILE: &str = ".rolelint/baseline.toml";

const VERSION: u32 = 1;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    version: u32,
    #[serde(default, rename = "finding")]
    pub entries: Vec<Entry>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub path: Located<String>,
    pub rule: String,
    /// One for each match, so that a second copy of an accepted line is still new.
    pub fingerprints: Vec<String>,
}

impl Baseline {
    pub fn load(snapshot: &Snapshot) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Located<u32>,
        }
        let files = Files::shallow(snapshot, Globs::default(), &[]);
        if !files.has(BASELINE_FILE) {
            return Ok(Self::default());
        }
        let file = files.read(BASELINE_FILE);
        let source = typed::source_of(&file)?;
        let read = typed::read::<Self>(source);
        if read.as_ref().is_ok_and(|baseline| baseline.version == VERSION) {
            return read;
        }
        match typed::read::<Versioned>(source) {
            Ok(Versioned { version }) if version.value != VERSION => {
                let message = format!("this rolelint reads baselines of version {VERSION}, not {}", version.value);
                Err(Failure::in_file(version.place, message).with_help("upgrade rolelint"))
            }
            _ => read.map_err(|failure| failure.with_help("mend the file, or write it anew with `rolelint baseline`")),
        }
    }

    /// Takes out the matches that it holds. Returns how many those were, and how many of its entries are fixed.
    pub(super) fn apply(&self, matches: &mut Vec<Match>) -> (usize, usize) {
        let mut left: FxHashMap<&str, usize> = FxHashMap::default();
        self.entries
            .iter()
            .flat_map(|entry| &entry.fingerprints)
            .for_each(|print| *left.entry(print).or_default() += 1);
        if left.is_empty() {
            return (0, 0);
        }
        let before = matches.len();
        matches.retain(|one| {
            let count =
                left.get_mut(one.fingerprint().as_str()).filter(|count| **count > 0 && one.rule.can_be_baselined);
            count.map(|count| *count -= 1).is_none()
        });
        (before - matches.len(), left.values().sum())
    }

    /// The text of a baseline that holds these matches, in an order that moving lines doesn't change.
    pub fn text_for<'a>(matches: impl Iterator<Item = &'a Match>) -> String {
        let mut entries: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for one in matches.filter(|one| one.rule.can_be_baselined) {
            entries.entry((one.place.path(), &one.rule.id)).or_default().push(one.fingerprint());
        }
        let mut text = format!(
            "# Findings that `rolelint check` passes over. `rolelint baseline` writes this file anew.\nversion = {VERSION}\n"
        );
        for ((path, rule), mut fingerprints) in entries {
            fingerprints.sort();
            let (path, rule) = (toml_edit::Value::from(path), toml_edit::Value::from(rule));
            let lines: String = fingerprints.iter().flat_map(|print| ["    \"", print, "\",\n"]).collect();
            _ = write!(text, "\n[[finding]]\npath = {path}\nrule = {rule}\nfingerprints = [\n{lines}]\n");
        }
        text
    }
}
