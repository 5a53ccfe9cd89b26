//! A host's permission rules for shell commands, in one form for all hosts.

use std::sync::OnceLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::{Access, Action, Grant, Via};
use crate::source::Located;

#[derive(Debug, Clone)]
pub struct CommandRules {
    rules: Vec<CommandRule>,
    index: OnceLock<Index>,
    pub precedence: Precedence,
    /// What happens to a command that no rule matches.
    pub otherwise: Grant,
    /// Where a sandbox makes that depend on what the command does.
    pub otherwise_for: Vec<(Action, Grant)>,
    /// Rules that could not be analysed, and so might allow anything.
    pub unanalysed: Option<Grant>,
}

/// Rules by the text with which their commands start, so that a command is tried only against a few of them.
#[derive(Debug, Clone, Default)]
struct Index {
    by_start: FxHashMap<String, Vec<usize>>,
    lengths: std::collections::BTreeSet<usize>,
}

#[derive(Debug, Clone)]
pub struct CommandRule {
    pub matcher: Matcher,
    pub grant: Grant,
}

/// Which of several matching rules decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Precedence {
    Strictest,
    First,
    Last,
}

#[derive(Debug, Clone)]
pub enum Matcher {
    /// The command's first words, each with its alternatives.
    Words(Vec<Vec<String>>),
    /// The whole line. `*` is any text, `?` any character, and a closing ` *` may be absent.
    Wildcard(String),
    Regex(Regex),
}

impl CommandRule {
    pub fn new(matcher: Matcher, access: Access, written: &Located<&str>) -> Self {
        Self { matcher, grant: Grant::new(access, Via::Rule, written.value, written.place.clone()) }
    }
}

impl Default for CommandRules {
    fn default() -> Self {
        Self::new(Vec::new(), Precedence::Strictest, Grant::by_default(Access::Ask, "commands need approval"))
    }
}

impl CommandRules {
    pub fn new(rules: Vec<CommandRule>, precedence: Precedence, otherwise: Grant) -> Self {
        Self { rules, index: OnceLock::new(), precedence, otherwise, otherwise_for: Vec::new(), unanalysed: None }
    }

    pub fn rules(&self) -> &[CommandRule] {
        &self.rules
    }

    pub fn push(&mut self, rule: CommandRule) {
        self.rules.push(rule);
        self.index.take();
    }

    /// Whether the agent has a shell: what an unlisted command gets, or else the widest rule if that is refused.
    pub fn shell(&self) -> Grant {
        let widest = self.rules.iter().map(|rule| &rule.grant).rev().max_by_key(|grant| grant.access);
        let opened = widest.filter(|widest| self.otherwise.access == Access::No && widest.access > Access::No);
        opened.unwrap_or(&self.otherwise).clone()
    }

    /// The rule that decides on a command, if any matches.
    pub fn deciding(&self, argv: &[String]) -> Option<&CommandRule> {
        if self.rules.is_empty() {
            return None;
        }
        let line = argv.join(" ");
        let candidates = self.index.get_or_init(|| Index::of(&self.rules)).candidates(&line);
        let matching = candidates.filter(|&at| self.rules[at].matcher.matches(argv, &line));
        let deciding = match self.precedence {
            Precedence::Strictest => matching.min_by_key(|&at| (self.rules[at].grant.access, at)),
            Precedence::First => matching.min(),
            Precedence::Last => matching.max(),
        };
        deciding.map(|at| &self.rules[at])
    }

    /// What the host does with a command, and why. `action` is what the command does, if that is known.
    pub fn decide(&self, argv: &[String], action: Option<Action>) -> &Grant {
        let by_action = || self.otherwise_for.iter().find(|(own, _)| Some(*own) == action).map(|(_, grant)| grant);
        self.deciding(argv).map(|rule| &rule.grant).or_else(by_action).unwrap_or(&self.otherwise)
    }
}

impl Index {
    fn of(rules: &[CommandRule]) -> Self {
        let mut index = Self::default();
        for (at, start) in rules.iter().map(|rule| rule.matcher.fixed_start()).enumerate() {
            index.lengths.insert(start.len());
            index.by_start.entry(start).or_default().push(at);
        }
        index
    }

    fn candidates(&self, line: &str) -> impl Iterator<Item = usize> {
        let starts = self.lengths.range(..=line.len()).filter_map(|&length| line.get(..length));
        starts.filter_map(|start| self.by_start.get(start)).flatten().copied()
    }
}

impl Matcher {
    /// A text with which every line that it matches starts.
    pub fn fixed_start(&self) -> String {
        match self {
            Self::Words(words) => {
                let fixed =
                    words.iter().map_while(|any| if let [only] = &any[..] { Some(only.as_str()) } else { None });
                fixed.collect::<Vec<_>>().join(" ")
            }
            Self::Wildcard(pattern) => pattern.split(['*', '?']).next().unwrap_or_default().trim_end().to_owned(),
            Self::Regex(_) => String::new(),
        }
    }

    pub fn prefix(text: &str) -> Self {
        Self::Words(text.split_whitespace().map(|word| vec![word.to_owned()]).collect())
    }

    /// A host's JavaScript regex; `None` if it needs more than Rust's have, such as looking ahead, or is huge.
    pub fn regex(pattern: &str) -> Option<Self> {
        regex::RegexBuilder::new(pattern).size_limit(crate::limits::REGEX_BYTES).build().ok().map(Self::Regex)
    }

    /// `line` is `argv` joined by spaces.
    pub fn matches(&self, argv: &[String], line: &str) -> bool {
        match self {
            Self::Words(words) => {
                words.len() <= argv.len() && words.iter().zip(argv).all(|(any, word)| any.contains(word))
            }
            Self::Wildcard(pattern) => Self::wildcard(pattern, line),
            Self::Regex(regex) => regex.is_match(line),
        }
    }

    /// Matches any text the way [`Self::Wildcard`] matches a line.
    pub fn wildcard(pattern: &str, text: &str) -> bool {
        matches_whole(pattern, text) || pattern.strip_suffix(" *").is_some_and(|bare| matches_whole(bare, text))
    }
}

fn matches_whole(mut pattern: &str, mut text: &str) -> bool {
    // What follows the last `*`, and the text that it has not swallowed yet.
    let mut retry: Option<(&str, &str)> = None;
    loop {
        let (mut wanted, mut found) = (pattern.chars(), text.chars());
        match (wanted.next(), found.next()) {
            (Some('*'), _) if wanted.as_str().is_empty() => return true,
            (Some('*'), _) => retry = Some((wanted.as_str(), text)),
            (None, None) => return true,
            (Some(want), Some(have)) if want == have || want == '?' => text = found.as_str(),
            _ => {
                let Some((after_star, unswallowed)) = retry else { return false };
                let mut rest = unswallowed.chars();
                if rest.next().is_none() {
                    return false;
                }
                (wanted, text, retry) = (after_star.chars(), rest.as_str(), Some((after_star, rest.as_str())));
            }
        }
        pattern = wanted.as_str();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_are_anchored_and_a_closing_one_is_optional() {
        let cases = [
            ("git *", "git", true),
            ("git *", "gitk", false),
            ("git*", "gitk", true),
            ("git * main", "git push origin main", true),
            ("git * main", "git push origin main2", false),
            ("*.env", "a/.env", true),
            ("r? x", "rm x", true),
        ];
        for (pattern, text, expected) in cases {
            assert_eq!(Matcher::wildcard(pattern, text), expected, "{pattern} on {text}");
        }
    }

    #[test]
    fn precedence_picks_the_deciding_rule() {
        let rule = |text, access| CommandRule {
            matcher: Matcher::prefix(text),
            grant: Grant::new(access, Via::Rule, text, None),
        };
        let rules = vec![rule("git", Access::Ask), rule("git push", Access::No), rule("git", Access::Yes)];
        let argv = ["git", "push"].map(String::from);
        for (precedence, access) in
            [(Precedence::Strictest, Access::No), (Precedence::First, Access::Ask), (Precedence::Last, Access::Yes)]
        {
            let rules = CommandRules::new(rules.clone(), precedence, Grant::by_default(Access::Ask, ""));
            assert_eq!(rules.decide(&argv, None).access, access);
        }
    }
}
