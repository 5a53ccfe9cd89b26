//! What further arguments can make of the start of a command.

use super::effect::{self, ActionSet, Judge, Next};
use super::invocation::Invocation;
use super::pattern;
use super::table::{self, Kind, Row, choices};
use super::{Commands, Probe};
use crate::keyword::Keyword;
use crate::limits;
use crate::model::Action;

pub fn completions(commands: &Commands, prefix: &[String]) -> Vec<Probe> {
    let mut judge = Judge::new(commands);
    judge.command(prefix, 0);
    let done = judge.finish();
    let mut completer = Completer { commands, prefix, done: done.actions, brief: false, probes: Vec::new() };
    completer.extend(prefix, 0);
    let itself = done.actions.iter().map(|action| Probe {
        argv: prefix.to_vec(),
        action,
        typical: done.typical.contains(action),
        runs_anything: false,
    });
    itself.chain(in_order(completer.probes)).collect()
}

/// Commands from the team's own list and from these rows, for the programs that are wanted.
pub fn probes<'r>(
    commands: &Commands,
    rows: impl Iterator<Item = &'r Row>,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<Probe> {
    let mut probes = Vec::new();
    for own in &commands.own {
        let mut add = |argv| probes.push(Probe { argv, action: own.action, typical: true, runs_anything: false });
        add(own.words.clone());
        let other_spelling = match own.words[0].strip_prefix("./") {
            Some(path) => Some(path.to_owned()),
            None => own.words[0].find('/').filter(|at| *at > 0).map(|_| format!("./{}", own.words[0])),
        };
        other_spelling.into_iter().for_each(|program| add([&[program], &own.words[1..]].concat()));
    }
    for row in rows.filter(|row| !row.exotic && !matches!(row.kind, Kind::Harmless | Kind::Values)) {
        for (number, program) in choices(row.programs).enumerate().filter(|(_, program)| is_wanted(program)) {
            let prefix = &[program.to_owned()];
            let mut completer = Completer { commands, prefix, done: ActionSet::default(), brief: number > 0, probes };
            Invocation::read(prefix).iter().for_each(|call| completer.follow(row, call));
            probes = completer.probes;
        }
    }
    in_order(probes)
}

/// The best examples first.
fn in_order(mut probes: Vec<Probe>) -> Vec<Probe> {
    probes.sort_by_key(|probe| (probe.runs_anything, !probe.typical));
    probes
}

/// The command that stands for an action.
fn usual_command(action: Action) -> Vec<String> {
    let row = table::all_rows().iter().find(|row| row.kind == Kind::Performs(action) && row.typical);
    let words = row.into_iter().flat_map(|row| std::iter::once(row.programs).chain(pattern::verbs(row)));
    let words = words.chain(row.into_iter().flat_map(pattern::options)).filter(|word| *word != "$");
    let example = row.and_then(|row| row.examples().into_iter().next()).unwrap_or_default();
    words.filter_map(|part| choices(part).next()).map(str::to_owned).chain(example).collect()
}

struct Completer<'a> {
    commands: &'a Commands,
    prefix: &'a [String],
    /// What the prefix does as it stands.
    done: ActionSet,
    /// Give one command for each example, not one for each verb.
    brief: bool,
    probes: Vec<Probe>,
}

impl Completer<'_> {
    fn add<W: AsRef<str>>(&mut self, ending: &[&str], last: &[W], action: Action, typical: bool, runs_anything: bool) {
        let words = self.prefix.iter().map(String::as_str).chain(ending.iter().copied());
        let argv = words.chain(last.iter().map(W::as_ref)).map(str::to_owned).collect();
        self.probes.push(Probe { argv, action, typical, runs_anything });
    }

    /// Completes `words`, the end of the prefix that is left once the runners before it are taken off.
    fn extend(&mut self, words: &[String], depth: usize) {
        let Some(call) = Invocation::read(words) else {
            return Action::ALL
                .iter()
                .for_each(|action| self.add(&[], &usual_command(*action), *action, true, depth > 0));
        };
        if depth > limits::NESTING || effect::is_idle(&call) {
            return;
        }
        for own in &self.commands.own {
            if let Some(missing) = own.missing_from(&call).filter(|missing| !missing.is_empty()) {
                self.add(&[], &missing, own.action, true, false);
            }
        }
        match (self.commands.next(&call), effect::runner(&call)) {
            (Next::Command(inner), _) => self.extend(inner, depth + 1),
            (Next::Lines(_) | Next::Scripts(_), _) => {}
            (Next::Nothing, Some((row, own))) if own > 0 || pattern::options(row).next().is_some() => {
                self.follow(row, &call)
            }
            (Next::Nothing, _) => call.rows().filter(|row| !row.exotic).for_each(|row| self.follow(row, &call)),
        }
    }

    /// Adds the commands that lead from `call` to `row`.
    fn follow(&mut self, row: &Row, call: &Invocation) {
        if matches!(row.kind, Kind::Harmless | Kind::Values) {
            return;
        }
        let endings = pattern::endings(row, call);
        let Some(first) = endings.first() else { return };
        let examples = row.examples();
        match row.kind {
            // A rule against the bare command doesn't stop it with an argument.
            Kind::Performs(action) if self.done.contains(action) && first.is_empty() => match examples.first() {
                Some(example) => self.add(first, example, action, false, false),
                None if pattern::verbs(row).any(|verb| verb == "$") => {}
                None => self.add(first, &["x"], action, false, false),
            },
            Kind::Performs(action) => {
                for example in &examples {
                    self.add(first, example, action, row.typical, false);
                }
                // An example fits the first verb. The others get one only where they would not match without it.
                let needs_example =
                    pattern::options(row).next().is_some() || pattern::verbs(row).any(|verb| verb == "...");
                let last = examples.first().filter(|_| needs_example).map_or(&[][..], Vec::as_slice);
                let skipped = usize::from(!examples.is_empty() && (needs_example || first.is_empty()));
                for (number, ending) in
                    endings.iter().enumerate().take(if self.brief { 1 } else { usize::MAX }).skip(skipped)
                {
                    self.add(ending, last, action, row.typical && number == 0, false);
                }
            }
            Kind::Runners | Kind::Shells => {
                for action in Action::ALL.iter().copied() {
                    let mut last = examples.first().cloned().unwrap_or_else(|| usual_command(action));
                    if row.kind == Kind::Shells {
                        last = vec![last.join(" ")];
                    }
                    endings.iter().for_each(|ending| self.add(ending, &last, action, false, true));
                }
            }
            Kind::ScriptVerbs if !first.is_empty() => {
                let names = Vec::from_iter(effect::script_of_verb(row));
                for action in self.commands.script_actions(&names).into_iter().flat_map(ActionSet::iter) {
                    self.add::<&str>(first, &[], action, false, false);
                }
            }
            Kind::Scripts => {
                let names: Vec<_> = self.commands.scripts.names().collect();
                for (name, actions) in names.iter().zip(self.commands.script_actions(&names)) {
                    let starts_script = || {
                        let ending = first.iter().chain([name]).map(|word| (*word).to_owned());
                        let words: Vec<_> = call.words.iter().cloned().chain(ending).collect();
                        Invocation::read(&words)
                            .is_some_and(|call| matches!(self.commands.next(&call), Next::Scripts(_)))
                    };
                    if actions != ActionSet::default() && starts_script() {
                        actions.iter().for_each(|action| self.add(first, &[name], action, false, false));
                    }
                }
            }
            _ => {}
        }
    }
}
