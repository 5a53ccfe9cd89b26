//! Mechanical repairs, as byte splices that leave the rest of a file as it is.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::Finding;
use crate::source::{Encoding, Place, Source};
use crate::syntax::edit::{self, Editor, Splice};

/// A repair can bring another finding to light, but never many in a row.
pub const MOST_ROUNDS: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Repair {
    pub title: String,
    /// The entry to remove. To set a key: the key of the table that gets it, or any other place in the file.
    pub place: Place,
    pub change: Change,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    Remove,
    Set { key: String, value: String },
}

impl Repair {
    /// `None` where the file is written so that the change can't be made cleanly.
    pub fn splice(&self) -> Option<Splice> {
        splices([self]).pop()?.pop()
    }
}

/// For each file that changes, by path: the splices of those repairs that can be made cleanly and at once.
pub fn splices<'a>(repairs: impl IntoIterator<Item = &'a Repair>) -> Vec<Vec<Splice>> {
    let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
    repairs.into_iter().for_each(|repair| by_file.entry(repair.place.path()).or_default().push(repair));
    let of_file = |(_, repairs): (_, Vec<&Repair>)| {
        let editor = Editor::open(&repairs.first()?.place.source)?;
        let edits = repairs.iter().filter_map(|repair| match &repair.change {
            Change::Remove => editor.remove(repair.place.span),
            Change::Set { key, value } => editor.set(repair.place.span, key, value),
        });
        Some(editor.accept(edits.collect())).filter(|splices| !splices.is_empty())
    };
    by_file.into_par_iter().filter_map(of_file).collect()
}

/// A file with its repairs made.
#[derive(Clone)]
pub struct Repaired {
    pub before: Arc<Source>,
    pub text: String,
    pub repairs: usize,
}

impl Repaired {
    /// The text as the file stores it.
    pub fn stored(&self) -> String {
        self.with_mark(&self.text)
    }

    pub fn stored_before(&self) -> String {
        self.with_mark(&self.before.text)
    }

    fn with_mark(&self, text: &str) -> String {
        [if self.before.encoding == Encoding::Utf8WithBom { "\u{FEFF}" } else { "" }, text].concat()
    }
}

/// One round of repairs, by path. Those that touch an earlier one are left for the next round.
pub fn repair<'a>(repairs: impl IntoIterator<Item = &'a Repair>) -> Vec<Repaired> {
    let repaired = |splices: Vec<Splice>| {
        let before = Arc::clone(&splices.first()?.place.source);
        Some(Repaired { text: edit::spliced(&before, &splices), before, repairs: splices.len() })
    };
    splices(repairs).into_iter().filter_map(repaired).collect()
}

impl Finding {
    /// For a finding whose repairs were tried in vain, so that they aren't offered again.
    pub fn drop_repairs(&mut self) {
        self.matches.iter_mut().for_each(|one| one.fix_place = None);
    }
}

/// The wanted repairs of these findings, by the id of their rule.
pub fn by_rule(findings: &[super::Finding], is_wanted: impl Fn(&Repair) -> bool) -> BTreeMap<&str, Vec<Repair>> {
    let mut by_rule = BTreeMap::<_, Vec<_>>::new();
    for finding in findings.iter().filter(|finding| finding.has_repair()) {
        by_rule.entry(finding.rule.id.as_str()).or_default().extend(finding.repairs().into_iter().filter(&is_wanted));
    }
    by_rule
}
