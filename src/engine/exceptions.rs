//! Exceptions, in the policy and in comments, and the matches that they hide.

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;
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

static FINDER: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(MARK));

/// Whoever writes one of these after the mark means an exception, and should hear that it is none.
const VERBS_OF_OTHER_TOOLS: [&str; 5] = ["ignore", "disable", "suppress", "expect", "noqa"];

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
    if FINDER.find(source.text.as_bytes()).is_none() {
        return found;
    }
    for comment in comments::holding(source, MARK) {
        let text = &source.text[comment.range()];
        let Some((before, after)) = text.split_once(MARK) else { continue };
        let Some(Directive { rules, until, flaw }) = Directive::read(after) else { continue };
        let place = source.place(Span::new(comment.start + before.len(), comment.start + text.trim_end().len()));
        let first = source.position(comment.start).line;
        // No comment can stand above the `---` at which findings about a whole profile point.
        let opens_front_matter = first == 2 && source.text[source.line_around(0).range()].trim_end() == "---";
        let lines = if opens_front_matter { 1 } else { first }..=source.position(comment.end).line + 1;
        found.extend(rules.into_iter().map(|rule| Exception {
            place: place.clone(),
            rule: rule.to_owned(),
            until,
            reach: Reach::Lines(lines.clone()),
            flaw,
        }));
    }
    found
}

struct Directive<'a> {
    rules: Vec<&'a str>,
    until: Option<Date>,
    flaw: Option<ExceptionState>,
}

impl<'a> Directive<'a> {
    /// `text` follows the mark. `None` for a remark that only mentions rolelint.
    fn read(text: &'a str) -> Option<Self> {
        let text = text.trim_start();
        let (verb, rest) = text.split_at(text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len()));
        let is_allow = verb.eq_ignore_ascii_case("allow");
        if !is_allow && !VERBS_OF_OTHER_TOOLS.contains(&verb) {
            return None;
        }
        let listed = rest.trim_start().strip_prefix('(').and_then(|open| open.split_once(')')).filter(|_| is_allow);
        let (names, rest) = listed.unwrap_or_default();
        let rules: Vec<_> = names.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
        // Editors and word processors turn `--` into a dash.
        let dash =
            ["--", "—", "–"].iter().filter_map(|dash| rest.split_once(dash)).min_by_key(|(dated, _)| dated.len());
        let (dated, reason) = dash.map_or((rest.trim(), ""), |(dated, reason)| (dated.trim(), reason));
        let until = dated.strip_prefix("until").and_then(|date| Date::parse(date.trim_start_matches([' ', '=', ':'])));
        // What stands before the reason may be a misspelt end date, which must not turn into none.
        let is_misdated = until.is_none() && (dated.starts_with("until") || (dash.is_some() && !dated.is_empty()));
        Some(if rules.is_empty() || is_misdated {
            Self { rules: vec![names.trim()], until, flaw: Some(ExceptionState::Malformed) }
        } else {
            Self { rules, until, flaw: (!reason.contains(char::is_alphanumeric)).then_some(ExceptionState::NoReason) }
        })
    }
}

impl Exception<'_> {
    pub fn is_in_force(&self) -> bool {
        self.flaw.is_none()
    }

    fn covers(&self, one: &Match) -> bool {
        let reaches = || match &self.reach {
            Reach::Lines(lines) => first_and_last_line(one).iter().any(|line| lines.contains(line)),
            Reach::Policy(stated) => {
                stated.role.as_ref().is_none_or(|role| fold_name(role) == fold_name(&one.value("role").text()))
                    && stated.path.as_ref().is_none_or(|path| path.globs.covers(one.place.path()))
            }
        };
        (self.rule == one.rule.id || self.rule == one.rule.group) && reaches()
    }
}

/// A comment after a value of several lines stands on its last.
fn first_and_last_line(one: &Match) -> [usize; 2] {
    let last = one.place.span.start + one.place.text().trim_end().len();
    [one.place.start().line, one.place.source.line_and_prefix(last).0 + 1]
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
        let [first, last] = first_and_last_line(one).map(|line| Some((one.place.path(), line)));
        let near = [None, first, last].into_iter().filter_map(|line| by_line.get(&line)).flatten();
        near.filter(|&&at| exceptions[at].covers(one)).map(|&at| used[at] = true).count() == 0
    });
    let hidden = before - matches.len();
    matches.extend(matching::of_kind(&ExceptionFact::KIND, rules, |emit| {
        for (exception, used) in exceptions.iter().zip(used) {
            let is_named = |rule: &super::Rule| rule.id == exception.rule || rule.group == exception.rule;
            // A rule that didn't run can't show whether its exception is still needed.
            let ran = |rule: &super::Rule| has_change || !rule.kinds.iter().all(|kind| kind.starts_with("change"));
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
