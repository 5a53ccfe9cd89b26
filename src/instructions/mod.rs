//! Instruction files, the registry, and what texts refer to.

mod delivery;
mod discovery;
mod gathering;
mod registry;
mod scan;
pub mod target;
pub mod words;

use std::sync::Arc;

pub use delivery::{Cut, Hidden};
pub use discovery::is_glob;
pub use registry::{is_no_role, usual_name};

use crate::failure::Result;
use crate::model::registry::Registry;
use crate::model::statement::{Genre, Reading};
use crate::model::{Defect, Host, Policy, Session, Writing};
use crate::prose;
use crate::source::Place;
use crate::syntax::Passage;
use crate::workspace::Files;

#[derive(Debug, Default)]
pub struct Instructions {
    /// Each once, however many names and hosts lead to it. Sorted by path.
    pub files: Vec<InstructionFile>,
    pub registry: Option<Registry>,
    pub defects: Vec<Defect>,
    pub cuts: Vec<Cut>,
    pub hidden: Vec<Hidden>,
    /// Imports that lie more hops away than their host follows.
    pub unfollowed: Vec<Unfollowed>,
}

/// A file that hosts give to agents: AGENTS.md and the like, and what those import.
#[derive(Debug)]
pub struct InstructionFile {
    pub writing: Arc<Writing>,
    pub hosts: Vec<Host>,
    /// The folders that it speaks for, the outermost first.
    pub homes: Vec<String>,
    /// Whether a host that reads it follows its `@path` imports.
    pub has_imports: bool,
}

impl InstructionFile {
    pub fn path(&self) -> &str {
        &self.writing.passage.source().path
    }
}

#[derive(Debug)]
pub struct Unfollowed {
    pub place: Place,
    pub host: Host,
    pub hops: usize,
}

/// How much of a text a caller needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Depth {
    References,
    Statements,
}

pub fn read(files: &Files<'_>, policy: &Policy, sessions: &[Session]) -> Result<Instructions> {
    let entries = discovery::find(files, sessions);
    let mut instructions = gathering::gather(files, sessions, &entries, Depth::Statements);
    (instructions.cuts, instructions.hidden) = delivery::of_codex(files, policy, sessions, &entries);
    registry::find(files, policy, sessions, &mut instructions, Depth::Statements)?;
    Ok(instructions)
}

/// The registry at the root, for a caller that has walked no folders and read only some hosts.
pub fn registry_only(files: &Files<'_>, policy: &Policy, sessions: &[Session]) -> Result<Instructions> {
    let entries = if policy.registry.is_some() { Vec::new() } else { discovery::find(files, sessions) };
    let mut instructions = gathering::gather(files, sessions, &entries, Depth::References);
    instructions.defects.clear();
    registry::find(files, policy, sessions, &mut instructions, Depth::References)?;
    Ok(Instructions { registry: instructions.registry, defects: instructions.defects, ..Instructions::default() })
}

/// Reads a text for agents: what it says, and what it refers to.
pub fn writing(passage: Passage, genre: Genre) -> Writing {
    Writing { reading: prose::read(passage.text(), genre), references: scan::references(passage.text()), passage }
}

/// A text of which only the references matter.
fn references_only(passage: Passage) -> Writing {
    Writing { reading: Reading::default(), references: scan::references(passage.text()), passage }
}
