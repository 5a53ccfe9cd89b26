//! One agent's rights before and after. Rules are compared by what they decide, never by how they are written.

use std::collections::BTreeMap;

use super::{Cause, Direction, Move, Step, What};
use crate::keyword::Keyword;
use crate::model::{Access, Action, CommandRule, Grant, Matcher, Right, Rights, Role, Targets, Via, fold_name};
use crate::setup::{Capability, RoleAbilities, Setup, words};

pub struct Agent<'a> {
    pub setup: &'a Setup<'a>,
    pub scope: &'a str,
    pub rights: &'a Rights,
    pub abilities: &'a RoleAbilities,
}

pub struct Moved<'a> {
    pub before: Agent<'a>,
    pub after: Agent<'a>,
}

/// What decided before and after, on the whole of a capability or on one example of it.
struct Difference {
    capability: Capability,
    example: Option<String>,
    old: Grant,
    new: Grant,
}

fn nothing() -> Grant {
    Grant::by_default(Access::No, "")
}

/// A move to unknown widens, wherever it starts.
fn direction(from: Access, to: Access) -> Option<Direction> {
    (from != to).then_some(if to > from || to == Access::Unknown { Direction::Widened } else { Direction::Narrowed })
}

impl Agent<'_> {
    /// What happens to a command, with the shell and the guard taken into account.
    fn decide(&self, argv: &[String], action: Action) -> Grant {
        let (shell, right) = (&self.rights.shell, self.abilities.get(Capability::of(action)));
        let grant = self.rights.commands.decide(argv, Some(action));
        let is_guarded = |guard: &&Grant| {
            guard.via == Via::Guard && grant.access != Access::No && (!right.is_open() || self.setup.is_for_main(argv))
        };
        let closed = shell.widest().filter(|shell| matches!(shell.access, Access::No | Access::Guarded));
        closed.or_else(|| right.grants.iter().find(is_guarded)).unwrap_or(grant).clone()
    }

    fn rules(&self) -> &[CommandRule] {
        if self.rights.shell.is_open() { self.rights.commands.rules() } else { &[] }
    }

    /// The grants of a capability that don't come from the shell.
    fn grants(&self, capability: Capability) -> Vec<Grant> {
        let right = self.abilities.get(capability);
        let Some(action) = capability.action() else { return right.grants.clone() };
        let own = self.rights.tools.iter().filter(|(own, _)| *own == action).map(|(_, grant)| grant);
        own.chain(self.rights.commands.unanalysed.iter()).map(|grant| grant.clone().at_most(right.access())).collect()
    }

    fn has(&self, grant: &Grant) -> bool {
        let all = self
            .rules()
            .iter()
            .map(|rule| &rule.grant)
            .chain(self.abilities.iter().flat_map(|(_, right)| &right.grants));
        all.into_iter().any(|own| own.access == grant.access && own.what == grant.what && own.place.is_some())
    }
}

/// A grant for some paths, domains or tools, not for the whole capability.
fn is_partial(grant: &Grant) -> bool {
    matches!(grant.via, Via::Rule | Via::Mcp)
}

/// The grant that decides on one path, domain or tool, or with none on everything else.
fn deciding<'g>(grants: &'g [Grant], part: Option<&str>) -> Option<&'g Grant> {
    let parts = || grants.iter().filter(|grant| is_partial(grant));
    let named = part.and_then(|part| {
        let covers =
            |grant: &&Grant| Matcher::wildcard(&grant.what, part) || crate::paths::is_within(part, &grant.what);
        let refusing =
            || parts().filter(covers).filter(|grant| grant.via == Via::Rule).min_by_key(|grant| grant.access);
        let exact = parts().filter(|grant| grant.what == part).max_by_key(|grant| grant.access);
        exact.or_else(refusing).or_else(|| parts().filter(covers).max_by_key(|grant| grant.access))
    });
    named.or_else(|| grants.iter().filter(|grant| !is_partial(grant)).rev().max_by_key(|grant| grant.access))
}

impl Moved<'_> {
    pub fn steps(&self) -> Vec<Step> {
        let mut moves: BTreeMap<_, BTreeMap<Capability, Move>> = BTreeMap::new();
        for one in Capability::ALL.iter().flat_map(|&capability| self.of_grants(capability)).chain(self.of_commands()) {
            let Some(direction) = direction(one.old.access, one.new.access) else { continue };
            let step = Move {
                from: one.old.access,
                to: one.new.access,
                capability: one.capability,
                example: one.example.clone(),
            };
            moves.entry((direction, self.cause(&one))).or_default().entry(one.capability).or_insert(step);
        }
        let of_rights = moves.into_iter().map(|((direction, cause), moves)| {
            let mut moves: Vec<_> = moves.into_values().collect();
            moves.sort_by_key(|one| (std::cmp::Reverse(one.to), one.from, one.capability));
            (direction, cause, What::Rights(moves))
        });
        let mut steps: Vec<_> = of_rights.collect();
        let notes = self.unlisted_commands(&steps);
        steps.extend(notes.into_iter().chain(self.new_targets()));
        steps
    }

    fn of_grants(&self, capability: Capability) -> Vec<Difference> {
        let (old, new) = (self.before.grants(capability), self.after.grants(capability));
        if capability == Capability::Shell {
            let widest = |grants: Vec<Grant>| Right { grants }.widest().cloned().unwrap_or_else(nothing);
            let (old, new) = (widest(old), widest(new));
            // A shell that is open only for some commands is narrower than one that asks for any.
            let is_partly_open =
                is_partial(&new) && old.access != Access::No || is_partial(&old) && new.access != Access::No;
            return (!is_partly_open)
                .then_some(Difference { capability, example: None, old, new })
                .into_iter()
                .collect();
        }
        let is_same = |a: &Grant, b: &Grant| (a.access, a.via, &a.what) == (b.access, b.via, &b.what);
        if old.len() == new.len() && old.iter().zip(&new).all(|(a, b)| is_same(a, b)) {
            return Vec::new();
        }
        // Reading a file needs no approval, so taking away a rule against it opens it.
        let is_read_rule = |grants: &[Grant], part: Option<&str>| {
            capability == Capability::Secrets
                && deciding(grants, part).is_some_and(|grant| grant.access < Access::Unknown)
        };
        let parts = old.iter().chain(&new).filter(|grant| is_partial(grant)).map(|grant| Some(grant.what.as_str()));
        let difference = |part: Option<&str>| {
            let unruled = || {
                if is_read_rule(&old, part) || is_read_rule(&new, part) {
                    Grant::by_default(Access::Yes, "")
                } else {
                    nothing()
                }
            };
            let decide = |grants| deciding(grants, part).cloned().unwrap_or_else(unruled);
            Difference { capability, example: part.map(str::to_owned), old: decide(&old), new: decide(&new) }
        };
        std::iter::once(None).chain(parts).map(difference).collect()
    }

    /// Tries on both sides what either side was probed with, and what the rules that differ reach.
    fn of_commands(&self) -> Vec<Difference> {
        let mut differences = Vec::new();
        let mut decide = |argv: &[String], action| {
            let (old, new) = (self.before.decide(argv, action), self.after.decide(argv, action));
            if old.access != new.access {
                differences.push(Difference {
                    capability: Capability::of(action),
                    example: Some(argv.join(" ")),
                    old,
                    new,
                });
            }
        };
        for (own, other) in [(&self.after, &self.before), (&self.before, &self.after)] {
            own.abilities.rulings.iter().for_each(|ruling| decide(&ruling.argv, ruling.action));
            let kept: rustc_hash::FxHashSet<_> =
                other.rules().iter().map(|rule| (rule.grant.access, &rule.grant.what)).collect();
            for rule in own.rules().iter().filter(|rule| !kept.contains(&(rule.grant.access, &rule.grant.what))) {
                own.setup.reached_by(rule, own.scope).iter().for_each(|probe| decide(&probe.argv, probe.action));
            }
        }
        differences
    }

    /// The new line that decides, else the old one that is gone, else whatever decides now.
    fn cause(&self, one: &Difference) -> Option<Cause> {
        let (old_shell, new_shell) = (&self.before.rights.shell, &self.after.rights.shell);
        let by_shell = one.capability.action().is_some() && old_shell.is_open() != new_shell.is_open();
        let of_shell = old_shell.widest().zip(new_shell.widest()).filter(|_| by_shell && one.new.via != Via::Mcp);
        let (old, new) = of_shell.unwrap_or((&one.old, &one.new));
        let added = new.place.as_ref().and_then(Cause::added);
        let removed = || old.place.as_ref().and_then(Cause::removed);
        let is_new = !self.before.has(new);
        added
            .clone()
            .filter(|_| is_new)
            .or_else(|| removed().filter(|_| !self.after.has(old)))
            .or(added)
            .or_else(removed)
    }

    /// Newly allowed commands that perform none of the nine actions, as far as the table knows.
    fn unlisted_commands(&self, steps: &[Step]) -> Vec<Step> {
        let was_allowed = |rule: &CommandRule| {
            let argv = match &rule.matcher {
                Matcher::Words(words) => words.iter().filter_map(|any| any.first().cloned()).collect(),
                Matcher::Wildcard(pattern) => words(pattern),
                Matcher::Regex(_) => Vec::new(),
            };
            self.before.rights.shell.is_open() && self.before.rights.commands.decide(&argv, None).access == Access::Yes
        };
        let had: rustc_hash::FxHashSet<_> =
            self.before.rules().iter().map(|rule| (rule.grant.access, &rule.grant.what)).collect();
        let is_new = |rule: &&CommandRule| {
            rule.grant.access == Access::Yes && !had.contains(&(Access::Yes, &rule.grant.what)) && !was_allowed(rule)
        };
        let told: std::collections::BTreeSet<_> = steps.iter().map(|(_, cause, _)| cause).collect();
        // The guard may keep a rule from widening this agent, and the command still performs its action.
        let is_unlisted = |rule: &&CommandRule| {
            let reached = self.after.setup.reached_by(rule, self.after.scope);
            reached.iter().all(|probe| self.after.decide(&probe.argv, probe.action).via != Via::Guard)
        };
        let causes = self
            .after
            .rules()
            .iter()
            .filter(is_new)
            .filter(is_unlisted)
            .map(|rule| rule.grant.place.as_ref().and_then(Cause::added));
        let text = || What::Text("can run this unasked; it is not known to perform any of the nine actions".into());
        causes
            .filter(|cause| !told.contains(cause) && self.before.rights.shell.is_open())
            .map(|cause| (Direction::Noted, cause, text()))
            .collect()
    }

    fn new_targets(&self) -> Vec<Step> {
        let (old, new) = (self.before.rights, self.after.rights);
        let text = |whom: &str| What::Text(format!("can now delegate to {whom}"));
        match (&old.targets, &new.targets) {
            _ if !old.delegate.is_open() || !new.delegate.is_open() => Vec::new(),
            (Targets::Any, Targets::Any) => Vec::new(),
            (Targets::Any, Targets::Only(names)) => {
                let cause = names.first().and_then(|name| Cause::added(&name.place));
                vec![(Direction::Narrowed, cause, What::Text("can now delegate only to the agents listed".into()))]
            }
            (Targets::Only(names), Targets::Any) => {
                vec![(
                    Direction::Widened,
                    names.first().and_then(|name| Cause::removed(&name.place)),
                    text("any agent"),
                )]
            }
            (Targets::Only(had), Targets::Only(names)) => {
                let had: rustc_hash::FxHashSet<_> = had.iter().map(|name| fold_name(&name.value)).collect();
                let added = names.iter().filter(|name| !had.contains(&fold_name(&name.value)));
                added
                    .map(|name| (Direction::Widened, Cause::added(&name.place), text(&format!("`{}`", name.value))))
                    .collect()
            }
        }
    }
}

pub fn of_new_role(role: &Role, abilities: &RoleAbilities) -> Step {
    let gained = abilities.iter().filter(|(_, right)| right.is_open());
    let mut moves: Vec<_> = gained
        .map(|(capability, right)| Move { from: Access::No, to: right.access(), capability, example: None })
        .collect();
    moves.sort_by_key(|one| (std::cmp::Reverse(one.to), one.capability));
    let cause = Cause::added(&role.name.place);
    match moves.is_empty() {
        true => (Direction::Noted, cause, What::Text("is new, and can only read".into())),
        false => (Direction::Widened, cause, What::Rights(moves)),
    }
}
