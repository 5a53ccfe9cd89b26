//! The findings that a project has accepted for now.

use std::collections::BTreeMap;
use std::fmt::Write;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::matching::{self, Match};
use super::{Rules, exceptions, finding};
use crate::failure::{Failure, Result};
use crate::globs::Globs;
use crate::limits;
use crate::model::policy::Date;
use crate::setup::Setup;
use crate::source::Located;
use crate::syntax::typed;
use crate::workspace::{Files, Snapshot};

pub const BASELINE_FILE: &str = ".rolelint/baseline.toml";

const VERSION: u32 = 1;

const REWRITE: &str = "mend the file, or write it anew with `rolelint baseline`";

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

/// A new baseline file.
pub struct Recorded {
    pub text: String,
    pub findings: usize,
    /// The findings of rules that can't be baselined.
    pub left_out: usize,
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
                let help = if version.value > VERSION { "upgrade rolelint" } else { REWRITE };
                Err(Failure::in_file(version.place, message).with_help(help))
            }
            _ => read.map_err(|failure| failure.with_help(REWRITE)),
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

    /// Works from the matches, since a report shows only one of those that several scopes share.
    pub fn record(setup: &Setup<'_>, rules: &Rules, today: Date) -> Result<Recorded> {
        let mut matches = matching::find(setup, rules);
        let stated = exceptions::collect(setup.policy, &setup.files.checked(), today);
        exceptions::apply(&stated, &mut matches, rules, false);
        let (held, left): (Vec<_>, Vec<_>) = matches.into_iter().partition(|one| one.rule.can_be_baselined);
        let text = text_for(&held);
        if text.len() > limits::FILE_BYTES {
            let failure =
                Failure::request(format!("the baseline would be larger than {} MiB", limits::FILE_BYTES >> 20));
            return Err(failure.with_help("switch the most frequent rules off in rolelint.toml, or exclude paths"));
        }
        Ok(Recorded { text, findings: finding::group(held).len(), left_out: finding::group(left).len() })
    }
}

/// In an order that moving lines doesn't change.
fn text_for(matches: &[Match]) -> String {
    let mut entries: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for one in matches {
        entries.entry((one.place.path(), &one.rule.id)).or_default().push((caption(one), one.fingerprint()));
    }
    let mut text = format!(
        "# Findings that `rolelint check` passes over. `rolelint baseline` writes this file anew.\nversion = {VERSION}\n"
    );
    for ((path, rule), mut fingerprints) in entries {
        fingerprints.sort();
        let (path, rule) = (toml_edit::Value::from(path), toml_edit::Value::from(rule));
        _ = write!(text, "\n[[finding]]\npath = {path}\nrule = {rule}\nfingerprints = [\n");
        fingerprints.iter().for_each(|(caption, print)| _ = writeln!(text, "    \"{print}\",{caption}"));
        text += "]\n";
    }
    text
}

/// A comment that tells a reviewer what is accepted. It has only parts of the fingerprint, so it is just as stable.
fn caption(one: &Match) -> String {
    const MOST_CHARACTERS: usize = 80;
    let kind = one.case().kind;
    let fields = kind.subject.iter().chain(kind.detail).filter(|name| **name != "path");
    let values: Vec<_> = fields.map(|name| one.value(name).text()).filter(|value| !value.is_empty()).collect();
    let plain = |c: char| if c.is_alphanumeric() || c.is_ascii_graphic() { c } else { ' ' };
    let said: String = values.join(", ").chars().take(MOST_CHARACTERS).map(plain).collect();
    if said.trim().is_empty() { String::new() } else { format!(" # {}", said.trim()) }
}
