//! Mechanical repairs, as byte splices that leave the rest of a file as it is.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::Report;
use crate::source::{Encoding, Place, Source};
use crate::syntax::edit::{self, Splice};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Repair {
    pub title: String,
    /// The entry to remove, or any place in the file in which a key is set.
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
        if self.place.source.encoding == Encoding::Utf16 {
            return None;
        }
        match &self.change {
            Change::Remove => edit::remove(&self.place),
            Change::Set { key, value } => edit::set(&self.place.source, key, value),
        }
    }
}

/// A file with its repairs made.
pub struct Repaired {
    pub before: Arc<Source>,
    pub text: String,
    pub repairs: usize,
}

impl Repaired {
    /// The text as the file stores it.
    pub fn stored(&self) -> String {
        [if self.before.encoding == Encoding::Utf8WithBom { "\u{FEFF}" } else { "" }, &self.text].concat()
    }
}

/// One round of repairs, by path. Those that touch an earlier one are left for the next round.
pub fn repair(report: &Report) -> Vec<Repaired> {
    let splices: Vec<_> = report
        .findings
        .par_iter()
        .flat_map_iter(|finding| finding.repairs())
        .filter_map(|repair| repair.splice())
        .collect();
    let mut by_file: BTreeMap<String, Vec<Splice>> = BTreeMap::new();
    splices.into_iter().for_each(|splice| by_file.entry(splice.place.path().to_owned()).or_default().push(splice));
    by_file.into_par_iter().filter_map(|(_, splices)| repair_file(splices)).collect()
}

fn repair_file(mut splices: Vec<Splice>) -> Option<Repaired> {
    splices.sort_by_key(|splice| splice.place.span);
    splices.dedup();
    let before = Arc::clone(&splices.first()?.place.source);
    let mut kept: Vec<Splice> = Vec::new();
    for splice in splices {
        let is_clear = |last: &Splice| {
            last.place.span.end < splice.place.span.start
                || (last.place.span.end == splice.place.span.start && last.text.is_empty() && splice.text.is_empty())
        };
        if kept.last().is_none_or(is_clear) {
            kept.push(splice);
        }
    }
    // Each splice is sound alone; together two might still leave a stray comma.
    [&kept[..], &kept[..1]].into_iter().find_map(|splices| {
        let text = edit::spliced(&before, splices);
        edit::parses(&before.path, &text).then(|| Repaired {
            before: Arc::clone(&before),
            text,
            repairs: splices.len(),
        })
    })
}
