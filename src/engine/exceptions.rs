//! Exceptions, in the policy and in comments, and the matches that they hide.

use std::ops::RangeInclusive;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::matching::{self, Match};
use super::rules::Rules;
use crate::facts::{ExceptionFact, ExceptionState};
use crate::keyword::closest;
use crate::model::policy::{self, Date};
use crate::model::{Policy, fold_name};
use crate::source::{Located, Place, Source, Span};
use crate::syntax::comments;

const MARK: &str = "rolelint:";

pub struct Exception<'a> {
    pub place: Place,
    /// A rule's id or group.
    pub rule: String,
    pub until: Option<Date>,
    pub reach: Reach<'a>,
    /// Why it hides nothing, if that is plain from its text.
    flaw: Option<ExceptionState>,
}

pub enum Reach<'a> {
    Lines(RangeInclusive<usize>),
    Policy(&'a policy::Exception),
}

/// The exceptions of a policy and of the files that were checked under it.
pub fn collect<'a>(policy: &'a Policy, sources: &[Arc<Source>], today: Date) -> Vec<Exception<'a>> {
    let stated = policy.allow.iter().map(|Located { value, place }| Exception {
        place: place.source.place(place.span.join(value.rule.place.span)),
        rule: value.rule.value.clone(),
        until: value.until,
        reach: Reach::Policy(value),
        flaw: value.reason.trim().is_empty().then_some(ExceptionState::NoReason),
    });
    let inline: Vec<_> = sources.par_iter().flat_map_iter(in_comments).collect();
    let mut all: Vec<_> = stated.chain(inline).collect();
    for exception in all.iter_mut().filter(|exception| exception.until.is_some_and(|last_day| last_day < today)) {
        exception.flaw.get_or_insert(ExceptionState::Expired);
    }
    all
}

/// `rolelint: allow(RULE, ...) [until DATE] -- reason`
fn in_comments(source: &Arc<Source>) -> Vec<Exception<'static>> {
    let mut found = Vec::new();
    if !source.text.contains(MARK) {
        return found;
    }
    for comment in comments::holding(source, MARK) {
        let text = &source.text[comment.range()];
        let Some((before, after)) = text.split_once(MARK).filter(|(_, after)| after.trim_start().starts_with("allow"))
        else {
            continue;
        };
        let place = source.place(Span::new(comment.start + before.len(), comment.start + text.trim_end().len()));
        let lines = place.start().line..=source.position(comment.end).line + 1;
        let listed =
            after.trim_start()["allow".len()..].trim_start().strip_prefix('(').and_then(|open| open.split_once(')'));
        let (names, rest) = listed.unwrap_or_default();
        // Editors and word processors turn `--` into a dash.
        let (dated, reason) = ["--", "—", "–"].iter().find_map(|mark| rest.split_once(mark)).unwrap_or((rest, ""));
        let until =
            dated.trim().strip_prefix("until").and_then(|date| Date::parse(date.trim_start_matches([' ', '=', ':'])));
        let flaw = if names.trim().is_empty() || (until.is_none() && dated.trim().starts_with("until")) {
            Some(ExceptionState::Malformed)
        } else {
            (!reason.contains(char::is_alphanumeric)).then_some(ExceptionState::NoReason)
        };
        let exception = |name: &str| Exception {
            place: place.clone(),
            rule: name.trim().to_owned(),
            until,
            reach: Reach::Lines(lines.clone()),
            flaw,
        };
        found.extend(names.split(',').map(exception));
    }
    found
}

impl Exception<'_> {
    pub fn is_in_force(&self) -> bool {
        self.flaw.is_none()
    }

    fn covers(&self, one: &Match) -> bool {
        let reaches = || match &self.reach {
            Reach::Lines(lines) => lines.contains(&one.place.start().line),
            Reach::Policy(stated) => {
                stated.role.as_ref().is_none_or(|role| fold_name(role) == fold_name(&one.value("role").text()))
                    && stated.path.as_ref().is_none_or(|path| path.globs.covers(one.place.path()))
            }
        };
        (self.rule == one.rule.id || self.rule == one.rule.group) && reaches()
    }
}

/// Takes out the matches that exceptions hide, and adds what the rules say of the exceptions themselves.
/// Returns how many were hidden.
pub(super) fn apply(exceptions: &[Exception<'_>], matches: &mut Vec<Match>, rules: &Rules, has_change: bool) -> usize {
    if exceptions.is_empty() {
        return 0;
    }
    let mut by_line: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (at, exception) in exceptions.iter().enumerate().filter(|(_, exception)| exception.is_in_force()) {
        match &exception.reach {
            Reach::Lines(lines) => {
                lines.clone().for_each(|line| by_line.entry(Some((exception.place.path(), line))).or_default().push(at))
            }
            Reach::Policy(_) => by_line.entry(None).or_default().push(at),
        }
    }
    let (mut used, before) = (vec![false; exceptions.len()], matches.len());
    matches.retain(|one| {
        let near = [None, Some((one.place.path(), one.place.start().line))].map(|line| by_line.get(&line).cloned());
        near.into_iter().flatten().flatten().filter(|&at| exceptions[at].covers(one)).map(|at| used[at] = true).count()
            == 0
    });
    let hidden = before - matches.len();
    matches.extend(matching::of_kind(&ExceptionFact::KIND, rules, |emit| {
        for (exception, used) in exceptions.iter().zip(used) {
            let is_named = |rule: &super::Rule| rule.id == exception.rule || rule.group == exception.rule;
            // A rule that didn't run can't show whether its exception is still needed.
            let ran =
                |rule: &super::Rule| has_change || !rule.cases.iter().all(|case| case.kind.name.starts_with("change"));
            let state = exception.flaw.unwrap_or(match () {
                () if !rules.iter().any(|rule| is_named(rule)) => ExceptionState::UnknownRule,
                () if used || !rules.active().any(|(rule, _)| is_named(rule) && ran(rule)) => ExceptionState::Used,
                () => ExceptionState::Unused,
            });
            let suggestion =
                (state == ExceptionState::UnknownRule).then(|| closest(&exception.rule, rules.names())).flatten();
            let until = exception.until.map(|date| date.to_string());
            emit(&ExceptionFact { text: exception.place.clone(), rule: &exception.rule, state, until, suggestion });
        }
    }));
    matching::sort(matches);
    hidden
}
