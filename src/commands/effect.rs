//! What a concrete command does.

use super::Commands;
use super::invocation::Invocation;
use super::pattern::{self, is_harmless, is_in_set};
use super::table::{Kind, Row, choices};
use crate::keyword::Keyword;
use crate::limits;
use crate::model::Action;
use crate::syntax::shell::{self, Direction, Line};

/// Lines within one line, as in `bash -c`. Each `eval $(...)` doubles them, so depth alone is no bound.
const INNER_LINES: usize = 256;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ActionSet(u16);

impl ActionSet {
    /// Beside the actions: one of the team's own commands runs.
    const OWN: Self = Self(1 << 15);

    pub fn has_own(self) -> bool {
        self.0 & Self::OWN.0 != 0
    }

    pub fn insert(&mut self, action: Action) {
        self.0 |= 1 << action as u16;
    }

    /// Returns whether anything was new.
    pub fn absorb(&mut self, other: Self) -> bool {
        let is_new = other.0 & !self.0 != 0;
        self.0 |= other.0;
        is_new
    }

    pub fn contains(self, action: Action) -> bool {
        self.0 & (1 << action as u16) != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Action> {
        Action::ALL.iter().copied().filter(move |action| self.contains(*action))
    }
}

#[derive(Debug, Default)]
pub struct Effect {
    pub actions: ActionSet,
    /// Those of `actions` that a typical command performs.
    pub typical: ActionSet,
    /// The package scripts that it starts, by name or glob. What they do is not in `actions`.
    pub scripts: Vec<String>,
}

/// What a command passes control to.
pub enum Next<'a> {
    Nothing,
    Command(&'a [String]),
    Lines(Vec<String>),
    Scripts(Vec<String>),
}

pub struct Judge<'c> {
    commands: &'c Commands,
    in_script: bool,
    inner_lines: usize,
    effect: Effect,
}

impl<'c> Judge<'c> {
    pub fn new(commands: &'c Commands) -> Self {
        Self { commands, in_script: false, inner_lines: 0, effect: Effect::default() }
    }

    /// Everything judged so far, scripts included.
    pub fn finish(mut self) -> Effect {
        let names: Vec<_> = self.effect.scripts.iter().map(String::as_str).collect();
        for actions in self.commands.script_actions(&names) {
            self.effect.actions.absorb(actions);
        }
        self.effect
    }

    pub fn line(&mut self, line: &Line, depth: usize) {
        if line.is_over_limit {
            return self.give_up();
        }
        let mut downloads = false;
        for command in &line.commands {
            let argv = command.argv();
            self.command(&argv, depth);
            let program = argv.first().map_or("", String::as_str);
            if downloads && command.piped && is_in_set("installers", program) && !argv.iter().any(|word| word == "tee")
            {
                self.effect.actions.insert(Action::Install);
            }
            downloads = is_in_set("downloaders", program);
            for redirection in &command.redirections {
                let target = &redirection.target.text;
                match redirection.direction {
                    Direction::Read if is_in_set("secret-files", target) => self.effect.actions.insert(Action::Secrets),
                    Direction::Text if argv.len() == 1 && is_in_set("installers", program) => {
                        self.inner_line(target, depth);
                    }
                    _ => {}
                }
            }
        }
    }

    pub fn command(&mut self, argv: &[String], depth: usize) {
        if depth > limits::NESTING {
            return self.give_up();
        }
        let Some(call) = Invocation::read(argv) else { return };
        if is_idle(&call) {
            return;
        }
        for own in &self.commands.own {
            if own.missing_from(&call).is_some_and(|missing| missing.is_empty()) {
                self.add(own.action, true);
                self.effect.actions.absorb(ActionSet::OWN);
            }
        }
        if runner(&call).is_none_or(|(_, own)| call.tail(own).is_empty()) && !(self.in_script && tidies_up(&call)) {
            performed(&call).for_each(|(action, row)| self.add(action, row.typical));
        }
        match self.commands.next(&call) {
            Next::Nothing => {}
            Next::Command(inner) => self.command(inner, depth + 1),
            Next::Lines(lines) => lines.iter().for_each(|line| self.inner_line(line, depth)),
            Next::Scripts(names) => self.effect.scripts.extend(names),
        }
    }

    fn inner_line(&mut self, line: &str, depth: usize) {
        self.inner_lines += 1;
        if self.inner_lines > INNER_LINES { self.give_up() } else { self.line(&shell::parse(line), depth + 1) }
    }

    /// What is too tangled to follow is unknown, and that never counts as safe.
    fn give_up(&mut self) {
        Action::ALL.iter().for_each(|action| self.add(*action, false));
        self.effect.actions.absorb(ActionSet::OWN);
    }

    fn add(&mut self, action: Action, typical: bool) {
        self.effect.actions.insert(action);
        if typical {
            self.effect.typical.insert(action);
        }
    }
}

pub fn runner(call: &Invocation) -> Option<(&'static Row, usize)> {
    pattern::handover(call, &[Kind::Shells, Kind::Runners, Kind::LineLists])
}

/// Whether an option such as `--help` keeps the command from acting. Nothing is assumed of unknown programs.
pub fn is_idle(call: &Invocation) -> bool {
    !call.program.is_empty() && runner(call).map_or_else(|| is_harmless(call), |(_, own)| is_harmless(&call.head(own)))
}

fn performed(call: &Invocation) -> impl Iterator<Item = (Action, &'static Row)> {
    call.rows().filter_map(|row| match row.kind {
        Kind::Performs(action) if pattern::matches(row, call) => Some((action, row)),
        _ => None,
    })
}

/// Whether the command removes nothing but what a build makes.
fn tidies_up(call: &Invocation) -> bool {
    let is_generated = |path: &str| {
        !path.starts_with(['/', '~', '$']) && path.split(['/', '\\']).any(|name| is_in_set("generated", name))
    };
    call.is_in("removers") && !call.operands.is_empty() && call.operands().all(is_generated)
}

impl Commands {
    pub(super) fn script_actions(&self, names: &[&str]) -> Vec<ActionSet> {
        self.scripts.actions(names, |line| {
            let mut judge = Judge { in_script: true, ..Judge::new(self) };
            judge.line(&shell::parse(line), 0);
            judge.effect
        })
    }

    pub(super) fn next<'a>(&self, call: &Invocation<'a>) -> Next<'a> {
        if let Some((row, own)) = runner(call) {
            return match (row.kind, call.tail(own)) {
                (_, []) => Next::Nothing,
                // Words after a quoted line are that line's parameters.
                (Kind::Shells, [line, ..]) if line.contains(' ') => Next::Lines(vec![line.clone()]),
                (Kind::Shells, words) => Next::Lines(vec![words.join(" ")]),
                (Kind::LineLists, _) => Next::Lines(call.operands().map(expand_shorthand).collect()),
                (_, command) => Next::Command(command),
            };
        }
        let script_kinds = [Kind::ScriptVerbs, Kind::Scripts, Kind::ScriptLists];
        // A package manager's own verb comes before a script of the same name.
        let Some((row, own)) = pattern::handover(call, &script_kinds).filter(|_| performed(call).next().is_none())
        else {
            return Next::Nothing;
        };
        let passed_on: Vec<_> = call.words.iter().filter(|word| *word != "--").cloned().collect();
        match (row.kind, call.tail(own)) {
            _ if Invocation::read(&passed_on).is_some_and(|call| is_harmless(&call)) => Next::Nothing,
            (Kind::ScriptVerbs, _) => Next::Scripts(script_of_verb(row).map(str::to_owned).into_iter().collect()),
            (Kind::ScriptLists, _) => Next::Scripts(call.operands().map(first_word).collect()),
            (_, [name, ..]) if self.scripts.has(name) => Next::Scripts(vec![name.clone()]),
            (_, tool @ [name, ..]) if call.is_in("tool-starters") && is_in_set("tools", name) => Next::Command(tool),
            _ => Next::Nothing,
        }
    }
}

/// The name or glob in an operand of `run-s`, such as `'build -- --watch'`.
fn first_word(operand: &str) -> String {
    operand.split(' ').next().unwrap_or(operand).to_owned()
}

pub fn script_of_verb(row: &Row) -> Option<&'static str> {
    pattern::verbs(row).flat_map(choices).next()
}

/// To `concurrently`, `npm:build` is a script.
fn expand_shorthand(line: &str) -> String {
    match line.split_once(':') {
        Some(("npm" | "pnpm" | "yarn" | "bun", script)) => format!("run-s {script}"),
        _ => line.to_owned(),
    }
}
