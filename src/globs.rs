//! Path patterns as policies write them: `*` stays within a folder, and a folder covers what is below it.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};

use crate::{limits, paths};

const WILDCARDS: [char; 5] = ['*', '?', '[', '{', '\\'];

#[derive(Debug, Clone, Default)]
pub struct Globs {
    /// Patterns with no wildcard, or only a closing `/**`. Most are, and they need no automaton.
    plain: BTreeSet<String>,
    wild: Vec<Glob>,
    compiled: OnceLock<GlobSet>,
}

impl Globs {
    pub fn add(&mut self, pattern: &str) -> Result<(), String> {
        let pattern = trim(pattern);
        let folder = pattern.strip_suffix("/**").unwrap_or(if pattern == "**" { "" } else { pattern });
        if folder.contains(WILDCARDS) {
            self.wild.push(parse(pattern)?);
            self.compiled.take();
        } else {
            self.plain.insert(folder.to_owned());
        }
        Ok(())
    }

    pub fn extend(&mut self, other: Self) {
        self.plain.extend(other.plain);
        self.wild.extend(other.wild);
        self.compiled.take();
    }

    pub fn is_empty(&self) -> bool {
        self.plain.is_empty() && self.wild.is_empty()
    }

    /// Whether a pattern spells out this very path.
    pub fn names(&self, path: &str) -> bool {
        self.plain.contains(path)
    }

    /// Whether a pattern matches `path` or a folder above it.
    pub fn covers(&self, path: &str) -> bool {
        (!self.plain.is_empty() && paths::from_root(path).any(|part| self.names(part)))
            || (!self.wild.is_empty() && paths::from_root(path).skip(1).any(|part| self.set().is_match(part)))
    }

    /// A quick test that spares matching each file of a folder that no pattern leads into.
    pub fn may_cover_files_in(&self, folder: &str) -> bool {
        let fixed_start = |glob| paths::parent(Glob::glob(glob).split(WILDCARDS).next().unwrap_or_default());
        self.plain.iter().any(|path| paths::is_within(folder, path) || paths::parent(path) == folder)
            || self.wild.iter().any(|glob| paths::is_within(folder, fixed_start(glob)))
    }

    fn set(&self) -> &GlobSet {
        self.compiled.get_or_init(|| {
            let mut builder = GlobSetBuilder::new();
            self.wild.iter().for_each(|glob| _ = builder.add(glob.clone()));
            builder.build().unwrap_or_default()
        })
    }
}

/// A pattern without the `./`, `/` and spaces that people put around it.
pub fn trim(pattern: &str) -> &str {
    let pattern = pattern.trim().trim_start_matches("./").trim_matches('/');
    if pattern == "." { "" } else { pattern }
}

pub fn parse(pattern: &str) -> Result<Glob, String> {
    if pattern.len() > limits::GLOB_BYTES || pattern.matches(['*', '?', '[', '{']).count() > limits::GLOB_WILDCARDS {
        return Err(format!("it is over {} bytes or {} wildcards", limits::GLOB_BYTES, limits::GLOB_WILDCARDS));
    }
    let glob = GlobBuilder::new(pattern).literal_separator(true).backslash_escape(true).build();
    glob.map_err(|error| error.kind().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_covers_what_is_below_it() {
        let mut globs = Globs::default();
        ["./examples/", "docs/*.md", "**/fixtures"].iter().for_each(|pattern| globs.add(pattern).unwrap());
        for path in ["examples/a/b", "docs/a.md", "x/fixtures/y/z"] {
            assert!(globs.covers(path), "{path}");
        }
        for path in ["examples2/a", "docs/sub/a.md", ""] {
            assert!(!globs.covers(path), "{path}");
        }
    }
}
