//! The policy, the rules and the exceptions as terms. A new permission loosens them, and so does a lost demand.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::pairing::Pairing;
use super::{Cause, Direction, Side, Step, What};
use crate::engine::exceptions::{self, Reach};
use crate::engine::{Rule, Text};
use crate::globs::Globs;
use crate::model::policy::{Date, Level, Patterns, Routing};
use crate::model::{RoleKind, WriteMode, fold_name};
use crate::source::{Located, Place};
use crate::syntax::{Node, Value, toml};

struct Term {
    is_permission: bool,
    /// Terms of one family can stand in for each other.
    family: String,
    /// Where these are unset, it holds for every role, path and day.
    role: Option<String>,
    path: Option<String>,
    until: Option<Date>,
    /// The higher, the more it permits or demands.
    rank: i64,
    place: Place,
    text: String,
}

impl Term {
    fn covers(&self, other: &Self) -> bool {
        let covers_path = |own: &String| {
            let mut globs = Globs::default();
            other
                .path
                .as_ref()
                .is_some_and(|path| own == path || (globs.add(own).is_ok() && globs.covers(crate::globs::trim(path))))
        };
        self.rank >= other.rank
            && (self.role.is_none() || self.role == other.role)
            && self.until.is_none_or(|own| other.until.is_some_and(|until| until <= own))
            && self.path.as_ref().is_none_or(covers_path)
    }
}

pub fn compare(before: &Side<'_>, after: &Side<'_>, pairing: &Pairing<'_>) -> Vec<Step> {
    let renamed = &pairing.renamed;
    // A role's table in the policy may go with the role.
    let is_gone = |name: &String| {
        before.setup.roles_named(name).next().is_some()
            && after.setup.roles_named(name).next().is_none()
            && !renamed.contains_key(name)
    };
    let old_names: FxHashMap<_, _> = renamed.iter().map(|(old, new)| (new, old)).collect();
    let stated = [before, after]
        .into_iter()
        .flat_map(|side| side.setup.policy.stated_roles())
        .map(|(name, _)| fold_name(&name.value).into_owned());
    let names: BTreeSet<_> = stated.filter(|name| !is_gone(name)).map(|name| pairing.new_name(&name)).collect();
    let moved: FxHashSet<_> = pairing.moves().flat_map(|(old, new)| [old, new]).collect();
    let (mut old, mut new) = (Terms::of(before, after, &moved), Terms::of(after, before, &moved));
    for name in &names {
        old.of_role(before, old_names.get(name).copied().unwrap_or(name), name);
        new.of_role(after, name, name);
    }
    for term in &mut old.0 {
        term.path = term.path.as_deref().map(|path| pairing.new_path(path).to_owned());
        term.role = term.role.as_deref().map(|role| pairing.new_name(role));
    }
    let step = |term: &Term, is_added: bool| {
        let direction = if term.is_permission == is_added { Direction::Widened } else { Direction::Narrowed };
        let cause = if is_added { Cause::added(&term.place) } else { Cause::removed(&term.place) };
        (direction, cause, What::Text(format!("{} {}", if is_added { "now" } else { "no longer" }, term.text)))
    };
    let (added, dropped) = (new.beyond(&old), old.beyond(&new));
    added.into_iter().map(|term| step(term, true)).chain(dropped.into_iter().map(|term| step(term, false))).collect()
}

#[derive(Default)]
struct Terms(Vec<Term>);

impl Terms {
    /// Those that no term of `other` covers.
    fn beyond(&self, other: &Self) -> Vec<&Term> {
        let mut families: FxHashMap<_, (FxHashMap<_, Vec<_>>, Vec<_>)> = FxHashMap::default();
        for term in &other.0 {
            let (by_path, all) = families.entry(&term.family).or_default();
            by_path.entry(&term.path).or_default().push(term);
            all.push(term);
        }
        let is_covered = |term: &Term| {
            let Some((by_path, all)) = families.get(&term.family) else { return false };
            by_path.get(&term.path).into_iter().flatten().chain(all).any(|other| other.covers(term))
        };
        self.0.iter().filter(|term| !is_covered(term)).collect()
    }

    fn add(&mut self, is_permission: bool, family: impl Into<String>, place: &Place, text: String) -> &mut Term {
        let (family, place) = (family.into(), place.clone());
        self.0.push_mut(Term { is_permission, family, role: None, path: None, until: None, rank: 0, place, text })
    }

    /// A term that is the same as another only if it reads the same.
    fn plain(&mut self, is_permission: bool, place: &Place, text: String) {
        self.add(is_permission, text.clone(), place, text);
    }

    fn patterns(&mut self, is_permission: bool, patterns: &Patterns, what: &str) {
        for Located { value, place } in &patterns.each {
            self.add(is_permission, what, place, format!("{what} `{value}`")).path = Some(value.clone());
        }
    }

    fn of(side: &Side<'_>, other: &Side<'_>, moved: &FxHashSet<&str>) -> Self {
        let mut terms = Self::default();
        terms.of_policy(side);
        terms.of_usual_cards(side, other);
        terms.of_rules(side, other);
        terms.of_exceptions(side, moved);
        terms
    }

    fn of_policy(&mut self, side: &Side<'_>) {
        let policy = side.setup.policy;
        let cap = &policy.max_subagents;
        self.add(true, "max-subagents", &cap.place, format!("allows {} subagents at once", cap.value)).rank =
            cap.value.into();
        if policy.routing.value == Routing::OnDemand {
            self.plain(false, &policy.routing.place, "forbids automatic routing".into());
        }
        if policy.cards.strict.value {
            self.plain(false, &policy.cards.strict.place, "holds every card to the whole flow".into());
        }
        if let Some(registry) = &side.setup.instructions.registry {
            let place = policy.registry.as_ref().map_or(&registry.place, |stated| &stated.place);
            self.plain(false, place, "has a registry of roles".into());
        }
        self.patterns(true, &policy.exclude, "excludes");
        self.patterns(false, &policy.cards.critical_paths, "needs a reviewer for");
        policy.cards.paths.iter().for_each(|paths| self.patterns(false, &paths.value, "checks the cards in"));
        for (host, patterns) in &policy.profiles.0 {
            self.patterns(false, patterns, &format!("checks the {} profiles in", host.value.title()));
        }
        for (action, commands) in &policy.actions.0 {
            commands.iter().for_each(|command| {
                self.plain(false, &command.place, format!("counts `{}` as {}", command.value, action.value))
            });
        }
        let lists = [
            (&policy.main.may, "lets the main agent run"),
            (&policy.guard.read_commands, "lets read-only roles run"),
            (&policy.guard.read_tools, "lets read-only roles use"),
        ];
        for (list, what) in lists {
            list.iter().for_each(|item| self.plain(true, &item.place, format!("{what} `{}`", item.value)));
        }
    }

    /// `cards.paths` replaces the usual places, so stating it can take the cards there out of the check.
    fn of_usual_cards(&mut self, side: &Side<'_>, other: &Side<'_>) {
        let (None, Some(stated)) = (&side.setup.policy.cards.paths, &other.setup.policy.cards.paths) else { return };
        let mut cards = side.setup.cards.tasks.iter().map(|task| &task.card);
        let is_left_out = |path: &str| other.setup.files.has(path) && !stated.value.globs.covers(path);
        if let Some(card) = cards.find(|card| is_left_out(card.path())) {
            self.plain(false, &card.id.place, "checks all the cards in the usual places".into());
        }
    }

    /// `own` is the role's name on this side.
    fn of_role(&mut self, side: &Side<'_>, own: &str, name: &str) {
        let policy = side.setup.policy;
        let role = policy.role(own).cloned().unwrap_or_default();
        let nowhere = Located::<()>::default().place;
        let (kind, kind_place) = (policy.kind_of(own), role.kind.as_ref().map_or(&nowhere, |kind| &kind.place));
        match kind {
            RoleKind::Tester | RoleKind::Reviewer => {
                self.plain(false, kind_place, format!("holds `{name}` to the limits of a {kind}"))
            }
            RoleKind::Coordinator | RoleKind::External => {
                self.plain(true, kind_place, format!("treats `{name}` as {kind}"))
            }
            RoleKind::Advisor | RoleKind::Executor => {}
        }
        // For a role with a profile, what counts is whether anything still declares it.
        let read_only = role.access.filter(|access| access.value == WriteMode::ReadOnly);
        let declared = side
            .setup
            .roles_named(own)
            .filter(|role| role.is_read_only())
            .find_map(|role| role.standing.declared.as_ref());
        if let Some(place) = read_only.as_ref().map(|access| &access.place).or(declared.map(|declared| &declared.place))
        {
            self.plain(false, place, format!("holds `{name}` to be read-only"));
        }
        role.may.iter().for_each(|action| self.plain(true, &action.place, format!("lets `{name}` {}", action.value)));
        role.must_say
            .iter()
            .for_each(|text| self.plain(false, &text.place, format!("wants `{name}` to say `{}`", text.value)));
        if let Some(critical) = role.critical.filter(|critical| critical.value) {
            self.plain(false, &critical.place, format!("wants a tester and a reviewer after `{name}`"));
        }
        self.patterns(true, &role.writes, &format!("lets `{name}` write"));
        let cards = format!("lets the cards of `{name}` write");
        match &role.paths {
            Some(paths) => self.patterns(true, &paths.value, &cards),
            None => _ = self.add(true, &cards, &nowhere, format!("{cards} anywhere")),
        }
    }

    /// Whether a changed condition is looser can't be told in general, so it counts as one rule less.
    fn of_rules(&mut self, side: &Side<'_>, other: &Side<'_>) {
        let is_own = |rule: &Rule| matches!(rule.text, Text::Project(_));
        for (rule, level) in side.rules.with_levels().filter(|(_, level)| *level != Level::Off) {
            let stated = |side: &Side<'_>| {
                let levels = &side.setup.policy.rules;
                levels.get(&rule.id).or_else(|| levels.get(&rule.group)).map(|level| level.place.clone())
            };
            let is_replaced = other.rules.get(&rule.id).is_some_and(|other| is_own(other));
            let (family, which) = match is_own(rule) || is_replaced {
                true => (
                    conditions(rule),
                    if is_replaced || other.rules.get(&rule.id).is_some() { " with these conditions" } else { "" },
                ),
                false => (rule.id.clone(), ""),
            };
            let place = stated(side).unwrap_or_else(|| rule.summary.place.clone());
            let article = if level == Level::Error { "an" } else { "a" };
            self.add(false, family, &place, format!("reports `{}`{which} as {article} {level}", rule.id)).rank =
                level as i64;
        }
    }

    fn of_exceptions(&mut self, side: &Side<'_>, moved: &FxHashSet<&str>) {
        let mut counts: BTreeMap<(String, String), usize> = BTreeMap::new();
        let mut nth = |rule: &str, path: &str| {
            *counts.entry((rule.to_owned(), path.to_owned())).and_modify(|count| *count += 1).or_default()
        };
        let all = exceptions::collect(side.setup.policy, &side.setup.files.checked(), Date::today());
        for exception in all.iter().filter(|exception| exception.is_in_force()) {
            let named = side.rules.iter().filter(|rule| rule.id == exception.rule || rule.group == exception.rule);
            for rule in named {
                let (family, role, path) = match &exception.reach {
                    Reach::Policy(stated) => (
                        format!("allow {}", rule.id),
                        stated.role.as_deref(),
                        stated.path.as_ref().map(|path| path.text.as_str()),
                    ),
                    Reach::Lines(_) => {
                        let path = exception.place.path();
                        (format!("comment {} {}", rule.id, nth(&rule.id, path)), None, Some(path))
                    }
                };
                let until = exception.until.map(|until| format!(" until {until}")).unwrap_or_default();
                let term = self.add(
                    true,
                    family,
                    &exception.place,
                    format!("has an exception for `{}`{until}", exception.rule),
                );
                (term.role, term.path, term.until) =
                    (role.map(|role| fold_name(role).into_owned()), path.map(str::to_owned), exception.until);
            }
        }
        for entry in &side.baseline.entries {
            for print in &entry.fingerprints {
                // A fingerprint holds the path, so in a file that has moved the findings can only be counted.
                let which = if moved.contains(entry.path.value.as_str()) { &entry.rule } else { print };
                let family = format!("baseline {which} {}", nth(&format!("baseline {which}"), &entry.path.value));
                let text = format!("has `{}` in `{}` in its baseline", entry.rule, entry.path.value);
                self.add(true, family, &entry.path.place, text).path = Some(entry.path.value.clone());
            }
        }
    }
}

/// What a rule matches, in a form that wording and layout don't change.
fn conditions(rule: &Rule) -> String {
    fn sorted(node: &Node) -> String {
        let mut parts: Vec<_> = match &node.value {
            Value::Map(entries) => {
                entries.iter().map(|entry| format!("{}={}", entry.key, sorted(&entry.node))).collect()
            }
            Value::List(items) if items.len() == 1 => return items.iter().map(sorted).collect(),
            Value::List(items) => items.iter().map(sorted).collect(),
            _ => return format!("{:?}", node.display()),
        };
        parts.sort();
        format!("({})", parts.join(","))
    }
    let root = toml::parse(rule.text.as_str()).unwrap_or_default();
    let cases = std::iter::once(&root).chain(root.get("case").map_or(&[][..], Node::items));
    let keys = cases.flat_map(|case| {
        ["fact", "when", "yields-to", "baseline"].map(|key| case.get(key).map(sorted).unwrap_or_default())
    });
    keys.collect::<Vec<_>>().join(";")
}
