//! Which commands perform which of the nine actions.

mod complete;
mod effect;
mod invocation;
mod own;
mod pattern;
mod scripts;
mod table;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use self::effect::Judge;
pub use self::effect::Next;
use self::invocation::Invocation;
use self::own::OwnCommand;
use self::scripts::Scripts;
use crate::model::Action;
use crate::source::Source;
use crate::syntax::shell;

/// A concrete command that performs an action, to try against a host's permission rules.
#[derive(Debug, Clone)]
pub struct Probe {
    pub argv: Vec<String>,
    pub action: Action,
    /// One of the few commands that people mean by the action, such as `git push` or `rm file`.
    pub typical: bool,
    /// A shell, interpreter or runner, which can do anything: it stands once for each action.
    pub runs_anything: bool,
}

/// Whether this word could start a command that the built-in table knows.
pub fn is_program(word: &str) -> bool {
    table::program(word).is_some()
}

/// What a wrapper, shell or script runner passes control to.
pub fn handover(argv: &[String]) -> Next<'_> {
    Invocation::read(argv).map_or(Next::Nothing, |call| Commands::default().next(&call))
}

/// Whether a shell line runs `command`, seen through wrappers and package scripts.
pub fn runs(line: &shell::Line, command: &str, manifests: &[Arc<Source>]) -> bool {
    // Any action will do, since only the match is asked for.
    let commands = Commands::new(&[(Action::External, command.to_owned())], manifests);
    let mut judge = Judge::new(&commands);
    judge.line(line, 0);
    judge.finish().actions.has_own()
}

/// The built-in table, with one repository's own commands and package scripts.
#[derive(Debug, Default)]
pub struct Commands {
    own: Vec<OwnCommand>,
    scripts: Scripts,
    probes: OnceLock<Vec<Probe>>,
    typical_probes: OnceLock<Vec<Probe>>,
    /// Profiles, and their twins on other hosts, quote the same lines again and again.
    judged: Mutex<FxHashMap<String, effect::ActionSet>>,
}

impl Commands {
    /// `own` is the policy's `[actions]`; `manifests` are `package.json` files, the nearest first.
    pub fn new(own: &[(Action, String)], manifests: &[Arc<Source>]) -> Self {
        let own = own.iter().filter_map(|(action, line)| OwnCommand::read(*action, line)).collect();
        Self {
            own,
            scripts: Scripts::new(manifests),
            probes: OnceLock::new(),
            typical_probes: OnceLock::new(),
            judged: Mutex::default(),
        }
    }

    /// Like [`is_program`], with the team's own commands too.
    pub fn is_program(&self, word: &str) -> bool {
        is_program(word) || self.own.iter().any(|own| own.starts_with_program(word))
    }

    /// The actions that this command performs, seen through wrappers and scripts. Sorted, no repeats.
    pub fn actions(&self, argv: &[String]) -> Vec<Action> {
        let mut judge = Judge::new(self);
        judge.command(argv, 0);
        judge.finish().actions.iter().collect()
    }

    /// The same for every command of a shell line, which may hold prompts and placeholders.
    pub fn actions_in_line(&self, line: &str) -> Vec<Action> {
        let judged = || self.judged.lock().unwrap_or_else(PoisonError::into_inner);
        let known = judged().get(line).copied();
        let actions = known.unwrap_or_else(|| {
            let mut judge = Judge::new(self);
            judge.line(&shell::parse_example(line), 0);
            let actions = judge.finish().actions;
            judged().insert(line.to_owned(), actions);
            actions
        });
        actions.iter().collect()
    }

    /// Commands that begin with `prefix` and perform an action: first `prefix` itself if it does, and then
    /// what further arguments can make of it (`git -C sub` gives `git -C sub push`, `sudo` gives anything).
    pub fn completions(&self, prefix: &[String]) -> Vec<Probe> {
        complete::completions(self, prefix)
    }

    /// At least one probe for every entry of the table, the typical ones first. Entries that count only when
    /// written out, such as `git branch -D`, have none: a pattern for `git branch` would match it.
    pub fn probes(&self) -> &[Probe] {
        self.probes.get_or_init(|| complete::probes(self, table::all_rows().iter(), |_| true))
    }

    /// Those of [`Self::probes`] whose line may begin with this text. There are thousands, so only these are made.
    pub fn probes_from(&self, start: &str) -> Vec<Probe> {
        match start.split_once(' ') {
            Some((first, _)) => complete::probes(self, table::rows(first), |program| program == first),
            None => complete::probes(self, table::all_rows().iter(), |program| program.starts_with(start)),
        }
    }

    /// The commands that people mean by each action.
    pub fn typical_probes(&self) -> &[Probe] {
        self.typical_probes.get_or_init(|| {
            let mut probes = complete::probes(self, table::all_rows().iter().filter(|row| row.typical), |_| true);
            probes.retain(|probe| probe.typical && !probe.runs_anything);
            probes
        })
    }

    /// Each action by way of each shell, interpreter and wrapper, made as they are asked for.
    pub fn interpreter_probes(&self) -> impl Iterator<Item = Probe> {
        let rows =
            table::all_rows().iter().filter(|row| matches!(row.kind, table::Kind::Runners | table::Kind::Shells));
        rows.flat_map(|row| complete::probes(self, [row].into_iter(), |_| true)).filter(|probe| probe.runs_anything)
    }
}
