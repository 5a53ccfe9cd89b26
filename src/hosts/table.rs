//! The shape of a host's data table.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::keys::Keys;
use super::tools::ToolKind;
use crate::model::{Control, Effect, Reach, Version};
use crate::syntax::{Document, Entry, Node};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct HostTable {
    /// The newest release that the table was checked against, if any was.
    #[serde(default)]
    pub version: Version,
    pub built_in_roles: String,
    #[serde(default)]
    pub keys: BTreeMap<String, Keys>,
    /// By whom they are meant for, then by effect: dotted keys, each perhaps with `=value|value`. `*` is any key.
    #[serde(default)]
    pub controls: BTreeMap<Reach, BTreeMap<Effect, List>>,
    /// Keys that look like a restriction and are none on this host: by where they stand, then by what works instead.
    #[serde(default)]
    pub false_restrictions: BTreeMap<Reach, BTreeMap<String, List>>,
    /// Whether a project can limit the subagents that run at once.
    #[serde(default)]
    pub has_subagent_limit: bool,
    /// The host's own tools.
    #[serde(default)]
    pub tools: BTreeMap<ToolKind, List>,
    /// Names, by what they are.
    #[serde(default)]
    pub lists: BTreeMap<String, List>,
}

/// Written as one string, with spaces between the items.
#[derive(Deserialize)]
#[serde(from = "String")]
pub struct List {
    pub items: Vec<String>,
    /// For a list that has several words on each line.
    pub text: String,
}

impl From<String> for List {
    fn from(text: String) -> Self {
        Self { items: text.split_ascii_whitespace().map(str::to_owned).collect(), text }
    }
}

impl HostTable {
    pub fn keys(&self, of: &str) -> &Keys {
        static NONE: Keys = Keys::NONE;
        self.keys.get(of).unwrap_or(&NONE)
    }

    /// A list as [`each_match`] takes it.
    pub fn patterns(&self, name: &str) -> &[String] {
        self.lists.get(name).map_or(&[], |list| &list.items)
    }

    pub fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        self.patterns(name).iter().map(String::as_str)
    }

    pub fn lists(&self, name: &str, item: &str) -> bool {
        self.list(name).any(|listed| listed == item)
    }

    pub fn all_tools(&self) -> impl Iterator<Item = (ToolKind, &str)> {
        self.tools.iter().flat_map(|(&kind, names)| names.items.iter().map(move |name| (kind, name.as_str())))
    }

    pub fn tool(&self, name: &str) -> Option<ToolKind> {
        self.all_tools().find(|(_, known)| *known == name).map(|(kind, _)| kind)
    }

    /// The controls in a profile, or with no `role` in a config.
    pub fn controls(&self, document: &Document, role: Option<&str>) -> Vec<Control> {
        let mut found = Vec::new();
        for (&reach, effects) in self.controls.iter().filter(|(reach, _)| (**reach == Reach::Role) == role.is_some()) {
            for (&effect, patterns) in effects {
                each_match(&document.root, &patterns.items, |key, entry| {
                    found.push(control(effect, reach, role, key, entry, document))
                });
            }
        }
        let reach = if role.is_some() { Reach::Role } else { Reach::Session };
        for (instead, patterns) in self.false_restrictions.get(&reach).into_iter().flatten() {
            each_match(&document.root, &patterns.items, |key, entry| {
                found.push(control(Effect::Restriction, reach, role, key, entry, document).ignored(instead));
            });
        }
        found
    }
}

pub fn control(
    effect: Effect,
    reach: Reach,
    role: Option<&str>,
    key: &str,
    entry: &Entry,
    document: &Document,
) -> Control {
    Control::new(effect, reach, role, key, entry.node.display(), document.place(entry))
}

/// Calls `take` with the dotted key and the entry of everything that one of the patterns matches.
pub fn each_match<'a>(root: &'a Node, patterns: &[String], mut take: impl FnMut(&str, &'a Entry)) {
    fn descend<'a>(node: &'a Node, pattern: &str, above: &str, take: &mut dyn FnMut(&str, &'a Entry)) {
        for entry in node.entries() {
            let rest = pattern.strip_prefix('*').or_else(|| pattern.strip_prefix(entry.key.as_str()));
            match rest.map(|rest| rest.split_at_checked(1).unwrap_or(("", ""))) {
                Some((".", deeper)) => descend(&entry.node, deeper, &[above, &entry.key, "."].concat(), take),
                Some(("", _)) if !entry.node.display().trim().is_empty() => take(&[above, &entry.key].concat(), entry),
                Some(("=", values)) if values.split('|').any(|value| value == entry.node.display()) => {
                    take(&[above, &entry.key].concat(), entry);
                }
                _ => {}
            }
        }
    }
    patterns.iter().for_each(|pattern| descend(root, pattern, "", &mut take));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::keyword::Keyword;
    use crate::model::Host;
    use crate::syntax::toml;

    #[test]
    fn patterns_match_keys_and_values() {
        let root =
            toml::parse("model = 'a'\nmodel_x = 'b'\nblank = ''\ns.one.mode = 'on'\ns.two.mode = 'off'").unwrap();
        let mut keys = Vec::new();
        each_match(&root, &["model", "blank", "s.*.mode=on|auto"].map(String::from), |key, _| {
            keys.push(key.to_owned())
        });
        assert_eq!(keys, ["model", "s.one.mode"]);
    }

    #[test]
    fn every_table_loads() {
        for &host in Host::ALL {
            assert!(crate::hosts::built_in_roles(host).count() > 0, "{host}");
        }
    }
}
