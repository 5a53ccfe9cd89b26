//! The scripts of `package.json`, read when a command first runs one.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::effect::{ActionSet, Effect};
use super::pattern::glob_matches;
use crate::source::Source;
use crate::syntax::json::{self, Dialect};

/// Each glob is tried on every script. Past this many, a glob is taken to mean all of them.
const GLOBS: usize = 256;

#[derive(Debug, Default)]
pub struct Scripts {
    manifests: Vec<Arc<Source>>,
    by_name: OnceLock<BTreeMap<String, Script>>,
}

#[derive(Debug)]
struct Script {
    line: String,
    effect: OnceLock<Effect>,
}

impl Scripts {
    pub fn new(manifests: &[Arc<Source>]) -> Self {
        Self { manifests: manifests.to_vec(), by_name: OnceLock::new() }
    }

    fn by_name(&self) -> &BTreeMap<String, Script> {
        self.by_name.get_or_init(|| {
            // No package manager runs the scripts of a manifest that doesn't parse. The nearest is read last, and wins.
            let roots = self.manifests.iter().rev().filter_map(|file| json::parse(&file.text, Dialect::Strict).ok());
            let mut scripts = BTreeMap::new();
            for root in roots {
                for entry in root.get("scripts").map(|scripts| scripts.entries()).unwrap_or_default() {
                    let line = entry.node.as_str().unwrap_or_default().to_owned();
                    scripts.insert(entry.key.clone(), Script { line, effect: OnceLock::new() });
                }
            }
            scripts
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.by_name().contains_key(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name().keys().map(String::as_str)
    }

    /// What running each of `names` comes to, with its pre and post scripts and all that they call.
    /// `judge` tells what one script's line does by itself.
    pub fn actions(&self, names: &[&str], judge: impl Fn(&str) -> Effect) -> Vec<ActionSet> {
        let mut callers: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        let mut gains = Vec::new();
        let mut totals = BTreeMap::new();
        let mut globs = 0;
        let mut unread = names.to_vec();
        while let Some(name) = unread.pop() {
            let is_glob = name.contains('*') && !self.has(name);
            if !(is_glob || self.has(name)) || totals.insert(name, ActionSet::default()).is_some() {
                continue;
            }
            if is_glob {
                globs += 1;
                let matching = self.names().filter(|script| glob_matches(name, script));
                let called = if globs <= GLOBS || name == "*" { matching.collect() } else { vec!["*"] };
                called.iter().for_each(|called| callers.entry(called).or_default().push(name));
                unread.extend(called);
            }
            for script in ["pre", "", "post"].iter().filter_map(|hook| self.by_name().get(&format!("{hook}{name}"))) {
                let effect = script.effect.get_or_init(|| judge(&script.line));
                gains.push((name, effect.actions));
                for called in &effect.scripts {
                    callers.entry(called).or_default().push(name);
                    unread.push(called);
                }
            }
        }
        // Actions flow back to callers until nothing changes, which also settles cycles.
        while let Some((name, gained)) = gains.pop() {
            if totals.entry(name).or_default().absorb(gained) {
                gains.extend(callers.get(name).into_iter().flatten().map(|caller| (*caller, gained)));
            }
        }
        names.iter().map(|name| totals.get(name).copied().unwrap_or_default()).collect()
    }
}
