//! The language server, through the protocol.
#![allow(clippy::disallowed_methods, clippy::unwrap_used)]

mod actions;
#[path = "../common/mod.rs"]
mod common;
mod diagnostics;
mod editor;
mod folders;
mod names;
mod protocol;

use common::Repository;

const WRITER: &str = ".claude/agents/writer.md";
const POLICY: &str = "rolelint.toml";
const REGISTRY: &str = "docs/AGENT_ROLES.md";
const NOTHING: [&str; 0] = [];

/// A Claude Code profile with `extra` lines at the end of its front matter.
fn writer(extra: &str) -> String {
    format!("---\nname: writer\ndescription: Writes the docs.\n{extra}---\nKeep the docs short.\n")
}

fn pinned() -> Repository {
    Repository::new(&[(WRITER, &writer("model: opus\n"))])
}

/// The seven roles, with their policy and registry. It has no findings.
fn team() -> Repository {
    let repository = Repository::new(&[]);
    assert_eq!(repository.run(&["init", "--team"]).code, 0);
    repository
}
