//! A card among the other files: with its reports, its links and the paths that it covers.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::index::{Index, only};
use super::reach::Reach;
use super::vocabulary::{self, List};
use super::{ids, text};
use crate::model::card::{Basis, Card, Criterion, Evidence, Format, Mark, Origin, Status, Step};
use crate::model::{Policy, RoleKind, fold_name};
use crate::paths;
use crate::source::{Located, Place};
use crate::workspace::Files;

#[derive(Debug)]
pub struct Task {
    pub card: Arc<Card>,
    pub reports: Vec<Arc<Card>>,
    pub reach: Reach,
    /// The position of the card that each of its `depends_on` names.
    pub depends_on: Vec<Option<usize>>,
    /// The same for `parallel_with`.
    pub parallel_with: Vec<Option<usize>>,
    /// It lies in a folder such as `done/`, or is a plan with a summary or a verification report.
    is_filed_away: bool,
}

/// Criteria among which a shortened wording is looked for.
const MOST_COMPARED: usize = 100;

fn who(step: &Step) -> Option<String> {
    step.role.as_ref().map(|role| fold_name(&role.value).into_owned())
}

impl Task {
    pub(super) fn new(card: Arc<Card>, reports: Vec<Arc<Card>>, files: &Files<'_>, index: &Index) -> Self {
        let find = |named: &[Located<String>]| named.iter().map(|id| index.find(&id.value, &card)).collect();
        let (path, folder) = (card.path(), paths::parent(card.path()));
        let is_filed_away = if card.format == Format::Plan {
            let summary = format!("{}SUMMARY.md", path.trim_end_matches("PLAN.md"));
            files.kind(&summary).is_some() || files.list(folder).any(|(name, _)| name.ends_with("VERIFICATION.md"))
        } else {
            folder.split('/').any(|name| vocabulary::meaning(&text::fold(name)).status.is_some_and(Status::is_closed))
        };
        let (depends_on, parallel_with) = (find(&card.depends_on), find(&card.parallel_with));
        Self { reach: Reach::of(&card, files), card, reports, depends_on, parallel_with, is_filed_away }
    }

    /// What holds it to the whole flow, as far as the card and the policy tell without the team's profiles.
    pub fn stated_strict(&self, policy: &Policy) -> Option<Place> {
        let is_role = |name: &str| policy.role(name).is_some() || policy.kind_of(name) != RoleKind::Executor;
        let by_signer = || self.signers().find(|name| is_role(&name.value)).map(|name| name.place.clone());
        let has_fields = self.card.is_readable && self.card.format != Format::ListItem;
        let by_policy = || (policy.cards.strict.value && has_fields).then(|| policy.cards.strict.place.clone());
        self.card.strict_mark.clone().or_else(by_signer).or_else(by_policy)
    }

    /// The names in `verified_by` and `accepted_by`.
    pub fn signers(&self) -> impl Iterator<Item = &Located<String>> {
        let signed = self.card.claims.iter().filter(|step| step.origin == Origin::Field && step.word.is_some());
        signed.filter_map(|step| step.role.as_ref())
    }

    /// A strict card is finished only when its status closes it.
    pub fn is_finished(&self, is_strict: bool) -> bool {
        let mut stated = self.card.statuses.iter().filter_map(|word| word.status).peekable();
        if is_strict {
            return stated.next().is_some_and(Status::is_closed);
        }
        let is_ticked = stated.peek().is_none() && self.card.is_ticked;
        self.is_filed_away || is_ticked || stated.any(|status| status.is_closed() || status == Status::Verified)
    }

    /// The history, with the steps that only fields, verdict lines or reports state put in where they belong.
    pub fn steps(&self) -> Vec<&Step> {
        let mut steps: Vec<_> = self.card.history.iter().collect();
        let of_reports = self.reports.iter().flat_map(|report| report.history.iter().chain(&report.claims));
        let mut stated: Vec<_> = self.card.claims.iter().chain(of_reports).filter(|step| self.has_come(step)).collect();
        // Of a verifier's rounds, the last stands.
        let mut last_of = FxHashSet::default();
        stated.reverse();
        stated.retain(|step| last_of.insert((who(step), step.status().map(Status::is_verdict))));
        stated.reverse();
        let told: FxHashSet<_> = steps.iter().map(|step| (who(step), step.status())).collect();
        let signed: FxHashSet<_> =
            steps.iter().chain(&stated).filter(|it| it.role.is_some()).map(|it| it.status()).collect();
        stated.retain(|step| {
            !told.contains(&(who(step), step.status())) && (step.role.is_some() || !signed.contains(&step.status()))
        });
        let is_acceptance = |step: &&Step| step.status() == Some(Status::Accepted);
        let closing = steps.iter().position(is_acceptance);
        let verdicts = stated.iter().filter(|step| step.status().is_some_and(Status::is_verdict));
        let at = closing.unwrap_or(steps.len());
        steps.splice(at..at, verdicts.copied());
        steps.splice(0..0, stated.iter().filter(|step| step.word.is_none()).copied());
        steps.extend(stated.iter().copied().find(is_acceptance).filter(|_| closing.is_none()));
        steps
    }

    /// The names in `verified_by` and `accepted_by` that are not among its steps.
    pub fn pending_signatures(&self) -> impl Iterator<Item = &Step> {
        let made: FxHashSet<_> = self.steps().iter().map(|step| (who(step), step.status())).collect();
        let signed = self.card.claims.iter().filter(|step| step.origin == Origin::Field);
        signed.filter(move |step| !made.contains(&(who(step), step.status())))
    }

    /// Before the card has got that far, a name in `verified_by` only says who is to verify.
    fn has_come(&self, step: &Step) -> bool {
        match (step.status(), self.card.status()) {
            (None, _) => step.word.is_none(),
            (Some(Status::Accepted), status) => status == Some(Status::Accepted),
            (Some(own), Some(Status::Verified | Status::Accepted)) => own.is_verdict(),
            (Some(own), Some(Status::Rejected | Status::Blocked)) => own.is_verdict() && step.origin != Origin::Field,
            _ => false,
        }
    }

    /// Each criterion with the evidence that stands for it: the last, but a summary doesn't displace a proof.
    pub fn proofs(&self) -> Vec<(&Criterion, Option<&Evidence>)> {
        let criteria = &self.card.criteria;
        let mut by_key: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (at, criterion) in criteria.iter().enumerate() {
            by_key.entry(ids::key(&criterion.label)).or_default().push(at);
            by_key.entry(criterion.wording.clone()).or_default().push(at);
        }
        // `AC2` and `2` are one criterion, where only one side writes the letters.
        let number = |key: &str| key.trim_start_matches(char::is_alphabetic).to_owned();
        let mut by_number: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        (0..criteria.len())
            .for_each(|at| by_number.entry(number(&ids::key(&criteria[at].label))).or_default().push(at));
        let is_proof = |row: &Evidence| row.result == Some(Mark::Pass) && row.basis == Basis::Reproducible;
        let mut standing: Vec<Option<&Evidence>> = vec![None; criteria.len()];
        let mut by_name: FxHashMap<&str, (usize, &Evidence)> = FxHashMap::default();
        let displaces =
            |new: &Evidence, old: &Evidence| !is_proof(old) || is_proof(new) || new.result == Some(Mark::Fail);
        let rows = self.card.evidence.iter().chain(self.reports.iter().flat_map(|report| &report.evidence));
        for (order, row) in rows.enumerate() {
            for name in row.criteria.iter().map(String::as_str).chain(row.criteria.is_empty().then_some("")) {
                let old = by_name.entry(name).or_insert((order, row));
                *old = if displaces(row, old.1) { (order, row) } else { *old };
            }
        }
        let mut named: Vec<_> = by_name.into_iter().collect();
        named.sort_unstable_by_key(|(name, (order, _))| (*order, *name));
        let every: Vec<_> = (0..criteria.len()).collect();
        for (name, (_, row)) in named {
            let is_for_all = vocabulary::meaning(name).is_in(List::All) || (name.is_empty() && criteria.len() == 1);
            let by_bare_number =
                || by_number.get(name).or_else(|| by_key.get(&number(name))).filter(|_| !number(name).is_empty());
            let meant = if is_for_all { Some(&every) } else { by_key.get(name).or_else(by_bare_number) };
            let by_part = || {
                let holds = |at: &usize| name.contains('_') && criteria[*at].wording.contains(name);
                only(&Vec::from_iter((0..criteria.len().min(MOST_COMPARED)).filter(holds)))
            };
            for at in meant.into_iter().flatten().copied().chain(meant.is_none().then(by_part).flatten()) {
                standing[at] = standing[at].filter(|old| !displaces(row, old)).or(Some(row));
            }
        }
        criteria.iter().zip(standing).collect()
    }

    /// What a strict card leaves open to more than one reading.
    pub(super) fn doubts(&self) -> impl Iterator<Item = Located<String>> {
        let strange = self.card.risks.iter().filter(|word| word.risk.or(word.meant).is_none()).map(|word| {
            let why = format!("`{}` is no known risk, so whom it needs is unknown", word.place.text());
            word.place.clone().holding(why)
        });
        let misfiled = self.card.statuses.first().filter(|_| self.is_filed_away && !self.is_finished(true));
        let misfiled =
            misfiled.map(|word| word.place.clone().holding("the card is open, but lies among finished ones".into()));
        self.card.doubts.iter().cloned().chain(strange).chain(misfiled)
    }
}
