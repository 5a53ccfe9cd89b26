//! The team's own commands, from the policy.

use super::invocation::{Invocation, is_assignment};
use crate::model::Action;
use crate::syntax::shell;

#[derive(Debug)]
pub struct OwnCommand {
    pub action: Action,
    pub words: Vec<String>,
}

impl OwnCommand {
    /// In `cd infra && ./apply`, the last command is the one that acts.
    pub fn read(action: Action, line: &str) -> Option<Self> {
        let line = shell::parse_example(line);
        let command =
            line.commands.iter().filter(|command| !command.words.is_empty()).max_by_key(|last| last.span.end)?;
        let is_placeholder = |word: &String| word == "*" || word.starts_with('<');
        let words: Vec<_> = command.argv().into_iter().take_while(|word| !is_placeholder(word)).collect();
        (!words.is_empty()).then_some(Self { action, words })
    }

    pub fn starts_with_program(&self, word: &str) -> bool {
        let path = |word: &str| word.replace('\\', "/").trim_start_matches("./").to_owned();
        let family = |word: &str| super::table::program(word).map(|name| name.trim_end_matches('3'));
        let (own, given) = (path(&self.words[0]), path(word));
        given
            .strip_suffix(&own)
            .is_some_and(|folder| folder.is_empty() || (folder.starts_with('/') && folder.ends_with('/')))
            // After a `cd`, a script goes by a shorter or a longer way.
            || (word.starts_with('.') && crate::paths::file_name(&given) == crate::paths::file_name(&own))
            || (!own.contains('/') && family(&own).is_some_and(|name| family(&given) == Some(name)))
    }

    /// The words that `call` lacks to be this command: none if it is. Options and variables may come in between.
    pub fn missing_from(&self, call: &Invocation) -> Option<Vec<String>> {
        if !self.starts_with_program(&call.words[0]) {
            return None;
        }
        let own = Invocation::read(&self.words)?;
        let same = |(own, given): (&str, &str)| own.trim_start_matches("./") == given.trim_start_matches("./");
        let (variables, verbs): (Vec<_>, Vec<_>) = own.operands().partition(|word| is_assignment(word));
        let mut given: Vec<_> = call.operands().filter(|word| !is_assignment(word)).collect();
        if call.is_in("target-runners") && verbs.iter().all(|verb| given.contains(verb)) {
            given.clone_from(&verbs);
        }
        if !verbs.iter().copied().zip(given.iter().copied()).all(same) {
            return None;
        }
        let has_flags = own.flags.iter().all(|flag| {
            call.flags
                .iter()
                .any(|given| given.name == flag.name && (flag.value.is_none() || given.value == flag.value))
        });
        if has_flags && variables.iter().all(|variable| call.operands().any(|word| word == *variable)) {
            return Some(verbs.iter().skip(given.len()).map(|verb| (*verb).to_owned()).collect());
        }
        self.words[1..].strip_prefix(&call.words[1..]).map(<[_]>::to_vec)
    }
}
