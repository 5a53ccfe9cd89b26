//! Matches, grouped and put into words.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fix::{Change, Repair};
use super::matching::Match;
use super::rule::Rule;
use super::rule_file::Severity;
use crate::source::Place;

pub struct Finding {
    pub rule: Arc<Rule>,
    pub severity: Severity,
    pub message: String,
    pub help: String,
    pub place: Place,
    pub related: Vec<Label>,
    /// The first of them is at `place`.
    pub matches: Vec<Match>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Label {
    pub place: Place,
    pub message: String,
}

impl Finding {
    fn new(matches: Vec<Match>) -> Option<Self> {
        let first = matches.first()?;
        let facts: Vec<_> = matches.iter().map(|one| &one.values[..]).collect();
        let (mut related, mut labelled) = (Vec::new(), FxHashSet::default());
        let mut last = &first.place;
        for one in &matches {
            // "Install it with `npm ci`" says one thing, though both its verb and its command match.
            let is_inside = one.place.path() == last.path() && last.span.join(one.place.span) == last.span;
            let others = (!is_inside).then(|| {
                last = &one.place;
                let also = one.case().also.as_ref().map(|also| also.render(&[&one.values]));
                Label { place: one.place.visible(), message: also.unwrap_or_else(|| "also here".into()) }
            });
            let named = one.related.iter().filter(|(_, place)| *place != first.place);
            let named = named.map(|(label, place)| Label {
                place: place.visible(),
                message: one.case().related[*label].1.render(&[&one.values]),
            });
            related.extend(others.into_iter().chain(named).filter(|label| labelled.insert(label.place.clone())));
        }
        let (message, help) = (first.case().message.render(&facts), first.case().help.render(&facts));
        let (rule, severity, place) = (Arc::clone(&first.rule), first.severity, first.place.visible());
        Some(Self { rule, severity, message, help, place, related, matches })
    }

    /// Its own place, then those of its related labels.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        std::iter::once(&self.place).chain(self.related.iter().map(|label| &label.place))
    }

    /// The value of `role` or `host`, if all its matches have the same one.
    pub fn field(&self, name: &str) -> Option<&str> {
        let mut values = self.matches.iter().map(|one| one.value(name));
        let first = values.next()?;
        match first {
            crate::facts::Value::Text(text) if values.all(|other| other == first) => Some(text),
            _ => None,
        }
    }

    pub fn actions(&self) -> Vec<String> {
        let mut actions = Vec::new();
        for action in self.matches.iter().flat_map(|one| one.value("action").items()).map(|action| action.text()) {
            if !actions.iter().any(|had| *had == action) {
                actions.push(action.into_owned());
            }
        }
        actions
    }

    pub fn has_repair(&self) -> bool {
        self.matches.iter().any(|one| one.fix_place.is_some())
    }

    pub fn repairs(&self) -> Vec<Repair> {
        let repair = |one: &Match| {
            let (fix, place) = (one.case().fix.as_ref()?, one.fix_place.clone()?);
            let render = |template: &super::template::Template| template.render(&[&one.values]);
            let change = fix
                .set
                .as_ref()
                .map_or(Change::Remove, |(key, value)| Change::Set { key: render(key), value: render(value) });
            Some(Repair { title: render(&fix.title), place, change })
        };
        let mut repairs: Vec<_> = self.matches.iter().filter_map(repair).collect();
        repairs.dedup();
        repairs
    }
}

/// `matches` are in order of position, and so are the findings.
pub(super) fn group(matches: Vec<Match>) -> Vec<Finding> {
    let mut groups: Vec<Vec<Match>> = Vec::with_capacity(matches.len());
    let mut positions = FxHashMap::default();
    for one in matches {
        let key = one.case().group_by.as_ref().map(|fields| {
            let shape = |index: usize| one.case().kind.fields[index].shape;
            // The field that a finding points at groups by where it is written, not by what it says.
            let by_place =
                fields.first().is_some_and(|&index| one.case().at.first() == Some(&index) && shape(index).has_place);
            let values: Vec<_> = fields.iter().map(|&index| one.values[index].text().into_owned()).collect();
            (one.rule.id.clone(), one.case().kind.name, fields.clone(), values, by_place.then(|| one.place.clone()))
        });
        match key.map(|key| *positions.entry(key).or_insert(groups.len())).and_then(|at| groups.get_mut(at)) {
            Some(group) => group.push(one),
            None => groups.push(vec![one]),
        }
    }
    let mut findings: Vec<_> = groups.into_par_iter().filter_map(Finding::new).collect();
    // Scopes that share a file share its findings.
    let (mut at, mut said) = (None, FxHashSet::default());
    findings.retain(|finding| {
        if at.as_ref() != Some(&finding.place) {
            at = Some(finding.place.clone());
            said.clear();
        }
        said.insert((Arc::as_ptr(&finding.rule), finding.message.clone()))
    });
    findings
}
