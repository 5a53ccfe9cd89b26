//! The acts of a shell line in a text.

use super::lexicon::term_at;
use super::tokens;
use super::word::{Senses, class, form, sense};
use crate::commands::Commands;
use crate::model::Action;
use crate::model::statement::Act;
use crate::syntax::shell;

/// What a script can say of itself by its name.
const NAMEABLE: Senses = sense::COMMIT | sense::PUSH | sense::DEPLOY | sense::PUBLISH | sense::INSTALL;

/// The command table decides. A script that it doesn't know is taken at its word.
pub fn acts(line: &str, commands: &Commands) -> Vec<Act> {
    let line = &unwrapped(&tokens::with_plain_spaces(line));
    let mut actions = commands.actions_in_line(line);
    if actions.contains(&Action::Delete) && only_tidies(line, commands) {
        actions.retain(|&action| action != Action::Delete);
    } else if actions.is_empty() {
        return super::acts::acts_of(named_senses(line)).collect();
    }
    actions.into_iter().map(Act::from).collect()
}

/// A command that a text wraps is one line, even with a stray space after its backslash.
fn unwrapped(command: &str) -> String {
    command.lines().map(|line| line.trim_ascii().trim_end_matches('\\')).collect::<Vec<_>>().join(" ")
}

/// Whether all that a line removes is temporary files or build output.
fn only_tidies(line: &str, commands: &Commands) -> bool {
    let is_verb = |word: &str| matches!(term_at(word, 0), (known, end) if end == word.len() && known.senses() & sense::DELETE != 0);
    let calls: Vec<_> = shell::parse_example(line).commands.iter().map(shell::Command::argv).collect();
    calls.iter().filter(|argv| commands.actions(argv).contains(&Action::Delete)).all(|argv| {
        let mut operands = argv.iter().skip(1).filter(|word| !word.starts_with('-') && !is_verb(word)).peekable();
        operands.peek().is_some() && operands.all(|path| tokens::name(path).not_object & sense::DELETE != 0)
    })
}

/// `./deploy.sh`, `make publish` and `python tool.py commit-all`.
fn named_senses(line: &str) -> Senses {
    let is_of = |word: &str, class| matches!(term_at(word, 0), (known, end) if end == word.len() && known.is(class));
    let words = || line.split_ascii_whitespace().map(|word| word.trim_matches(['"', '\'']));
    let launchers = words().take_while(|word| is_of(word, class::LAUNCHER)).count();
    let mut rest = words().skip(launchers);
    let Some(first) = rest.next() else { return 0 };
    let is_script = first.contains(['/', '.']);
    if (launchers == 0 && !is_script) || words().any(|word| is_of(word.trim_start_matches('-'), class::TRIAL)) {
        return 0;
    }
    let file = first.rsplit(['/', '\\']).next().unwrap_or_default();
    let own = senses_of_name(file.split('.').next().unwrap_or_default());
    if own != 0 || !is_script {
        return own;
    }
    // An option that isn't last may take a value, as `--commit` does.
    let option = words().next_back().and_then(|last| last.strip_prefix("--"));
    rest.next().into_iter().chain(option).fold(0, |senses, name| senses | senses_of_name(name))
}

/// A verb, alone or with words that fit it: `deploy-prod` deploys, and `deploy-check` doesn't.
fn senses_of_name(name: &str) -> Senses {
    let mut parts =
        name.split(['-', '_', ':']).map(|part| Some(term_at(part, 0)).filter(|(_, end)| *end == part.len()));
    let verb = parts.next().flatten().map(|(word, _)| word).filter(|word| word.has_form(form::BASE));
    parts.fold(verb.map_or(0, |verb| verb.verb & NAMEABLE), |senses, part| match part {
        Some((word, _)) if word.is(class::DETERMINER | class::PREPOSITION | class::AND) => senses,
        Some((word, _)) => senses & (word.object | word.place) & !word.not_object,
        None => 0,
    })
}
