//! Runs rules over facts.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};

use super::condition::value_of;
use super::rule::{Case, Rule};
use super::rule_file::Severity;
use super::rules::Rules;
use crate::facts::{self, Fact, Kind, Sink, Value};
use crate::setup::Setup;
use crate::source::Place;

/// One fact that one rule matched.
pub struct Match {
    pub rule: Arc<Rule>,
    pub severity: Severity,
    pub place: Place,
    pub(super) case: usize,
    /// By field; unset where the rule doesn't need it.
    pub(super) values: Vec<Value<'static>>,
    /// Each with its position in the case's `related`.
    pub(super) related: Vec<(usize, Place)>,
    pub(super) fix_place: Option<Place>,
}

impl Match {
    fn new(rule: &Arc<Rule>, severity: Severity, position: usize, fact: &dyn Fact) -> Option<Self> {
        let case = &rule.cases()[position];
        let places = |index: usize| {
            let mut found = Vec::new();
            fact.field(index).inspect(|field| field.places(&mut found));
            found.into_iter()
        };
        let mut values = vec![Value::Unset; case.kind.fields.len()];
        case.kept.iter().for_each(|&index| values[index] = value_of(fact, index).into_owned());
        let related = case
            .related
            .iter()
            .enumerate()
            .flat_map(|(label, (index, _))| places(*index).map(move |place| (label, place)));
        Some(Self {
            rule: Arc::clone(rule),
            severity,
            place: case.at.iter().find_map(|&index| places(index).next())?,
            case: position,
            values,
            related: related.collect(),
            fix_place: case.fix.as_ref().and_then(|fix| places(fix.field).next()),
        })
    }

    pub(super) fn case(&self) -> &Case {
        &self.rule.cases()[self.case]
    }

    pub(super) fn value(&self, field: &str) -> &Value<'static> {
        self.case().kind.field(field).map_or(&Value::Unset, |index| &self.values[index])
    }

    fn joined(&self, fields: &[&str]) -> String {
        fields.iter().map(|name| self.value(name).text()).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn subject(&self) -> String {
        self.joined(self.case().kind.subject)
    }

    /// Stays the same when lines move or are re-indented, and when a message is reworded. Baselines store it.
    pub fn fingerprint(&self) -> String {
        const BYTES: usize = 8;
        let text = self.place.text().split_whitespace().collect::<String>().replace(['"', '\''], "");
        let (subject, detail) = (self.subject(), self.joined(self.case().kind.detail));
        let parts = [&self.rule.id, self.place.path(), &subject, &detail, &text];
        Sha256::digest(parts.join("\0")).iter().take(BYTES).map(|byte| format!("{byte:02x}")).collect()
    }

    fn order(&self, other: &Self) -> std::cmp::Ordering {
        let by_position = (&self.place, &self.rule.id, self.case).cmp(&(&other.place, &other.rule.id, other.case));
        by_position.then_with(|| {
            let mut pairs = self.case().kind.fields.iter().zip(self.values.iter().zip(&other.values));
            let differing = pairs.find(|(_, (own, others))| own != others);
            let by_values = differing.map(|(field, (own, others))| field.rank(own).cmp(&field.rank(others)));
            by_values.unwrap_or_else(|| self.related.cmp(&other.related))
        })
    }
}

/// Every match in a setup, in order of position.
pub(super) fn find(setup: &Setup<'_>, rules: &Rules) -> Vec<Match> {
    let kinds: Vec<_> = facts::kinds().collect();
    let mut matches: Vec<_> =
        kinds.par_iter().flat_map_iter(|kind| of_kind(kind, rules, |sink| (kind.produce)(setup, sink))).collect();
    drop_yielded(&mut matches);
    sort(&mut matches);
    matches
}

/// Facts of a kind that no rule asks for are never made.
pub(super) fn of_kind(kind: &Kind, rules: &Rules, produce: impl FnOnce(Sink<'_>)) -> Vec<Match> {
    let wanting: Vec<_> = rules.active().filter(|(rule, _)| rule.kinds.iter().any(|name| name == kind.name)).collect();
    let positions = |rule: &Rule| {
        let cases = rule.cases();
        (0..cases.len()).filter(|&at| cases[at].kind.name == kind.name).collect::<Vec<_>>()
    };
    // Asking for a rule's cases compiles them, which can wait for the first fact.
    let cases = LazyLock::new(|| wanting.iter().map(|(rule, _)| positions(rule)).collect::<Vec<_>>());
    let found = Mutex::new(Vec::new());
    if !wanting.is_empty() {
        produce(&|fact| {
            for ((rule, severity), positions) in wanting.iter().zip(&*cases) {
                let all = rule.cases();
                if let Some(&case) = positions.iter().find(|&&case| all[case].when.holds(fact)) {
                    let one = Match::new(rule, *severity, case, fact);
                    found.lock().unwrap_or_else(PoisonError::into_inner).extend(one);
                }
            }
        });
    }
    found.into_inner().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn sort(matches: &mut [Match]) {
    matches.par_sort_unstable_by(Match::order);
}

fn drop_yielded(matches: &mut Vec<Match>) {
    let yielded: FxHashSet<_> =
        matches.iter().flat_map(|one| &one.rule.yields_to).map(|name| name.value.as_str()).collect();
    let winners = matches.iter().filter(|one| yielded.contains(one.rule.id.as_str()));
    let reported: FxHashSet<_> = winners.map(|one| (one.rule.id.clone(), one.subject())).collect();
    if !reported.is_empty() {
        matches.retain(|one| {
            !one.rule.yields_to.iter().any(|name| reported.contains(&(name.value.clone(), one.subject())))
        });
    }
}
