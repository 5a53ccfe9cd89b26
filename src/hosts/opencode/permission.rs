//! OpenCode's `permission` and `tools` maps as one ordered list of rules, of which the last match wins.

use rustc_hash::FxHashMap;

use super::TABLE;
use crate::hosts::settings::Setting;
use crate::model::{Access, Grant, Matcher, Via};
use crate::source::Place;
use crate::syntax::Document;

/// How many of the rules after one are asked whether they cover it. Missing one only overstates a right.
const NEAREST_RULES: usize = 32;

#[derive(Clone)]
pub struct Rule<'a> {
    pub key: &'a str,
    pub pattern: &'a str,
    pub access: Access,
    /// `None` for the host's own rules.
    pub place: Option<Place>,
}

impl Rule<'_> {
    pub fn is_for(&self, key: &str) -> bool {
        Matcher::wildcard(self.key, key)
    }

    pub fn is_catch_all(&self) -> bool {
        self.pattern.bytes().all(|byte| byte == b'*') && !self.pattern.is_empty()
    }

    /// As people name it: by its pattern, or by its key where it has none.
    pub fn name(&self) -> &str {
        if self.is_catch_all() { self.key } else { self.pattern }
    }

    pub fn grant(&self) -> Grant {
        match &self.place {
            None if self.access == Access::Yes => Grant::by_default(self.access, "tools run with no prompt"),
            None => Grant::by_default(self.access, format!("the built-in rule for `{}`", self.key)),
            Some(place) => {
                let via = if self.is_catch_all() { Via::Tool } else { Via::Rule };
                Grant::new(self.access, via, self.name(), place.clone())
            }
        }
    }
}

/// The host's own rules under this name in the table.
pub fn built_in(list: &str) -> impl Iterator<Item = Rule<'static>> + use<> {
    TABLE.lists.get(list).into_iter().flat_map(|list| list.text.lines()).filter_map(|line| {
        let mut words = line.split(' ');
        Some(Rule { key: words.next()?, pattern: words.next()?, access: access_of(words.next()?)?, place: None })
    })
}

fn access_of(action: &str) -> Option<Access> {
    [("allow", Access::Yes), ("ask", Access::Ask), ("deny", Access::No)]
        .into_iter()
        .find_map(|(name, access)| (name == action).then_some(access))
}

/// The rules of one `permission` map, key by key. A later file's key keeps the place that it had in an earlier one.
#[derive(Default)]
pub struct Permission<'a> {
    keys: Vec<Key<'a>>,
    positions: FxHashMap<&'a str, usize>,
}

struct Key<'a> {
    name: &'a str,
    /// Whether it was written as a map of patterns, which merges where a plain action replaces.
    has_patterns: bool,
    rules: Vec<Rule<'a>>,
}

impl<'a> Permission<'a> {
    /// Of an agent's files, the weakest first. Each file's `tools` turn into rules before the files merge.
    pub fn of_agent(documents: impl IntoIterator<Item = &'a Document>) -> Self {
        let mut merged = Self::default();
        for document in documents {
            let mut own = Self::of_tools([document]);
            own.put_permission(document);
            own.keys.into_iter().for_each(|key| merged.put(key));
        }
        merged
    }

    /// Of the project's configs, the weakest first. Any `permission` is laid over the `tools` of them all.
    pub fn of_project(documents: impl IntoIterator<Item = &'a Document> + Clone) -> Self {
        let mut stated = Self::default();
        documents.clone().into_iter().for_each(|document| stated.put_permission(document));
        let mut merged = Self::of_tools(documents);
        stated.keys.into_iter().for_each(|key| merged.put(key));
        merged
    }

    fn of_tools(documents: impl IntoIterator<Item = &'a Document>) -> Self {
        let (mut written, mut folded) = (Self::default(), Self::default());
        for tool in documents.into_iter().filter_map(|own| Setting::find(own, &["tools"])).flat_map(Setting::entries) {
            let access = tool.node().as_bool().map(|is_on| if is_on { Access::Yes } else { Access::No });
            written.put(Key::plain(tool.key(), tool, access));
        }
        for mut key in written.keys {
            if TABLE.lists("folded-into-edit", key.name) {
                key.name = "edit";
                key.rules.iter_mut().for_each(|rule| rule.key = "edit");
            }
            folded.put(key);
        }
        folded
    }

    fn put_permission(&mut self, document: &'a Document) {
        let Some(permission) = Setting::find(document, &["permission"]) else { return };
        match permission.node().as_str() {
            Some(action) => self.put(Key::plain("*", permission, access_of(action))),
            None => permission.entries().for_each(|key| self.put(Key::read(key))),
        }
    }

    fn put(&mut self, key: Key<'a>) {
        let position = *self.positions.entry(key.name).or_insert(self.keys.len());
        match self.keys.get_mut(position) {
            None => self.keys.push(key),
            Some(had) if had.has_patterns && key.has_patterns => {
                let known: FxHashMap<_, _> =
                    had.rules.iter().enumerate().map(|(at, rule)| (rule.pattern, at)).collect();
                for rule in key.rules {
                    match known.get(rule.pattern) {
                        Some(&at) => had.rules[at] = rule,
                        None => had.rules.push(rule),
                    }
                }
            }
            Some(had) => *had = key,
        }
    }

    pub fn into_rules(self) -> Vec<Rule<'a>> {
        self.keys.into_iter().flat_map(|key| key.rules).collect()
    }
}

impl<'a> Key<'a> {
    fn plain(name: &'a str, setting: Setting<'a>, access: Option<Access>) -> Self {
        let rule = access.map(|access| Rule { key: name, pattern: "*", access, place: Some(setting.place()) });
        Self { name, has_patterns: false, rules: rule.into_iter().collect() }
    }

    fn read(key: Setting<'a>) -> Self {
        let action = |setting: Setting<'_>| setting.node().as_str().and_then(access_of);
        if !key.node().is_map() {
            return Self::plain(key.key(), key, action(key));
        }
        let rule = |pattern: Setting<'a>| {
            Some(Rule {
                key: key.key(),
                pattern: pattern.key(),
                access: action(pattern)?,
                place: Some(pattern.place()),
            })
        };
        Self { name: key.key(), has_patterns: true, rules: key.entries().filter_map(rule).collect() }
    }
}

/// All rules that hold for one agent, in order.
pub struct Ruleset<'a>(pub Vec<&'a Rule<'a>>);

impl<'a> Ruleset<'a> {
    /// The rules that can still decide on a key: its last catch-all, then those that follow and that no later one covers.
    pub fn live(&self, key: &str) -> Vec<&'a Rule<'a>> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut live: Vec<&Rule<'_>> = Vec::new();
        for &rule in self.0.iter().rev().filter(|rule| rule.is_for(key) && seen.insert(rule.pattern)) {
            let covers =
                |later: &&Rule<'_>| !later.pattern.contains('?') && Matcher::wildcard(later.pattern, rule.pattern);
            if rule.is_catch_all() || !live.iter().rev().take(NEAREST_RULES).any(covers) {
                live.push(rule);
            }
            if rule.is_catch_all() {
                break;
            }
        }
        live.reverse();
        live
    }

    pub fn deciding(&self, key: &str, text: &str) -> Option<&'a Rule<'a>> {
        self.0.iter().copied().rfind(|rule| rule.is_for(key) && Matcher::wildcard(rule.pattern, text))
    }

    pub fn access(&self, key: &str, text: &str) -> Access {
        self.deciding(key, text).map_or(Access::Ask, |rule| rule.access)
    }
}
