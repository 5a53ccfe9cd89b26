//! Tries the commands of each action against a host's permission rules.

use std::borrow::Cow;

use super::Setup;
use crate::commands::{Commands, Probe};
use crate::keyword::Keyword;
use crate::model::{Access, Action, CommandRule, CommandRules, Grant, Matcher, Via};

/// How many prefixes the alternatives of one rule may spell out before the rest are left to the table's probes.
const MOST_PREFIXES: usize = 512;

/// What a host does with one way of performing an action.
#[derive(Debug, Clone)]
pub struct Ruling {
    pub action: Action,
    pub grant: Grant,
    /// The command that was tried; empty for a tool.
    pub argv: Vec<String>,
    pub runs_anything: bool,
    /// The policy keeps the command for the main agent.
    pub is_for_main: bool,
}

impl Ruling {
    pub fn of_tool(action: Action, grant: Grant) -> Self {
        Self { action, grant, argv: Vec::new(), runs_anything: false, is_for_main: false }
    }

    pub fn example(&self) -> Option<String> {
        (!self.argv.is_empty()).then(|| self.argv.join(" "))
    }
}

/// A command line from the policy or a pattern, as words.
pub fn words(line: &str) -> Vec<String> {
    shlex::split(line).unwrap_or_else(|| line.split_whitespace().map(str::to_owned).collect())
}

impl Setup<'_> {
    /// Whether the policy keeps a command for the main agent.
    pub fn is_for_main(&self, argv: &[String]) -> bool {
        self.policy.main.may.iter().any(|command| argv.starts_with(&words(&command.value)))
    }

    /// The commands with an action that a rule matches.
    pub fn reached_by(&self, rule: &CommandRule, scope: &str) -> Vec<Cow<'_, Probe>> {
        reached_by(rule, self.commands(scope))
    }

    /// The commands that `rules` let run unasked, typical ones first.
    pub fn unasked_commands(&self, rules: &CommandRules, scope: &str) -> Vec<Ruling> {
        let is_open = |grant: &Grant| grant.access == Access::Yes && grant.via != Via::Sandbox;
        let by_default =
            std::iter::once(&rules.otherwise).chain(rules.otherwise_for.iter().map(|(_, grant)| grant)).any(is_open);
        let mut rulings = self.rulings(rules, scope, by_default);
        rulings.retain(|ruling| ruling.grant.access == Access::Yes);
        rulings
    }

    /// What `rules` say to each command that an allowing rule reaches, and if asked to each action's typical ones.
    pub fn rulings(&self, rules: &CommandRules, scope: &str, with_typical: bool) -> Vec<Ruling> {
        let commands = self.commands(scope);
        let ruling = |probe: &Probe, grant: &Grant| Ruling {
            action: probe.action,
            grant: grant.clone(),
            argv: probe.argv.clone(),
            runs_anything: probe.runs_anything,
            is_for_main: self.is_for_main(&probe.argv),
        };
        let mut rulings = Vec::new();
        let opens = |access| access == Access::Yes || (with_typical && access > rules.otherwise.access);
        for rule in rules.rules().iter().filter(|rule| opens(rule.grant.access)) {
            let mut probes = reached_by(rule, commands);
            probes.sort_by_key(|probe| (probe.runs_anything, !probe.typical));
            for probe in &probes {
                let Some(deciding) =
                    rules.deciding(&probe.argv).filter(|deciding| deciding.grant.access == rule.grant.access)
                else {
                    continue;
                };
                // Where every match counts, each rule that allows the command has to go, not only the first.
                let counts = rules.precedence == crate::model::Precedence::Strictest || std::ptr::eq(deciding, rule);
                rulings.extend(counts.then(|| ruling(probe, &rule.grant)));
            }
        }
        if with_typical {
            for probe in commands.typical_probes() {
                let grant = rules.decide(&probe.argv, Some(probe.action));
                let is_new = grant.access != Access::Yes || rules.deciding(&probe.argv).is_none();
                rulings.extend(is_new.then(|| ruling(probe, grant)));
            }
            // An interpreter gets around every rule that names commands, but not around a sandbox. One shows that.
            if rules.otherwise_for.is_empty() && rules.otherwise.access == Access::Yes {
                let mut left = Action::ALL.to_vec();
                let mut open = commands.interpreter_probes().filter(|probe| rules.deciding(&probe.argv).is_none());
                while !left.is_empty()
                    && let Some(probe) = open.find(|probe| left.contains(&probe.action))
                {
                    left.retain(|action| *action != probe.action);
                    rulings.push(ruling(&probe, &rules.otherwise));
                }
            }
        }
        rulings
    }
}

/// The commands with an action that a rule matches: from the table, and from the pattern's own text.
fn reached_by<'a>(rule: &CommandRule, commands: &'a Commands) -> Vec<Cow<'a, Probe>> {
    let (own, needs_table) = match &rule.matcher {
        Matcher::Words(words) => {
            let prefixes = spelled_out(words);
            let own = prefixes.iter().flat_map(|prefix| commands.completions(prefix));
            (own.collect(), words.is_empty() || prefixes.len() == MOST_PREFIXES)
        }
        Matcher::Wildcard(pattern) => {
            let open_end = pattern.strip_suffix(" *");
            let is_plain = !open_end.unwrap_or(pattern).contains(['*', '?']);
            (of_wildcard(pattern, commands), !is_plain)
        }
        Matcher::Regex(regex) => (of_wildcard(&literal_start(regex.as_str()), commands), true),
    };
    let (near, table) = match needs_table.then(|| rule.matcher.fixed_start()) {
        None => (Vec::new(), &[][..]),
        Some(start) if start.is_empty() => (Vec::new(), commands.probes()),
        Some(start) => (commands.probes_from(&start), &[][..]),
    };
    let all = [own, near].into_iter().flatten().map(Cow::Owned).chain(table.iter().map(Cow::Borrowed));
    all.filter(|probe| rule.matcher.matches(&probe.argv, &probe.argv.join(" "))).collect()
}

fn spelled_out(words: &[Vec<String>]) -> Vec<Vec<String>> {
    words.iter().fold(vec![Vec::new()], |prefixes, alternatives| {
        let longer = prefixes
            .iter()
            .flat_map(|prefix| alternatives.iter().map(move |word| [&prefix[..], std::slice::from_ref(word)].concat()));
        longer.take(MOST_PREFIXES).collect()
    })
}

fn of_wildcard(pattern: &str, commands: &Commands) -> Vec<Probe> {
    // Split at single spaces, so that joining the words gives the text that the pattern matches.
    let split = |line: &str| line.trim_end().split(' ').map(str::to_owned).collect::<Vec<_>>();
    let as_written = |line: String| {
        let probe = |action| Probe { argv: split(&line), action, typical: true, runs_anything: false };
        commands.actions_in_line(&line).into_iter().map(probe).collect::<Vec<_>>()
    };
    let Some((start, _)) = pattern.split_once('*') else { return as_written(pattern.to_owned()) };
    let mut probes = if start.trim().is_empty() { Vec::new() } else { commands.completions(&split(start)) };
    if pattern.trim_end_matches('*').contains('*') || probes.is_empty() {
        probes.extend(as_written(pattern.trim_end_matches('*').trim_start_matches(['*', ' ']).replace('*', "x")));
    }
    probes
}

/// The text with which every match of a simple regex starts, as a wildcard pattern.
fn literal_start(regex: &str) -> String {
    let plain = regex
        .trim_start_matches("(?i)")
        .trim_start_matches('^')
        .replace("\\s+", " ")
        .replace("\\s", " ")
        .replace("\\b", "$");
    let plain = plain.replace("\\.", ".").replace("\\/", "/").replace("\\-", "-").replace(".*", "$");
    [plain.split(['\\', '(', '[', '|', '$', '*', '+', '?', '{']).next().unwrap_or_default(), "*"].concat()
}
