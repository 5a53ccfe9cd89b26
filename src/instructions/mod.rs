//! Instruction files, the registry, and what texts refer to.

use crate::failure::Result;
use crate::model::reference::Reference;
use crate::model::registry::Registry;
use crate::model::statement::Genre;
use crate::model::{Defect, Host, Policy, Session, Writing};
use crate::prose;
use crate::syntax::Passage;
use crate::workspace::Files;

#[derive(Debug, Default)]
pub struct Instructions {
    /// Each once, however many names and hosts lead to it.
    pub files: Vec<InstructionFile>,
    pub registry: Option<Registry>,
    pub defects: Vec<Defect>,
}

/// A file that hosts give to agents: AGENTS.md and the like, and what those import.
#[derive(Debug)]
pub struct InstructionFile {
    pub writing: std::sync::Arc<Writing>,
    pub hosts: Vec<Host>,
}

pub fn read(_files: &Files<'_>, _policy: &Policy, _sessions: &[Session]) -> Result<Instructions> {
    Ok(Instructions::default())
}

/// Reads a text for agents: what it says, and what it refers to.
pub fn writing(passage: Passage, genre: Genre) -> Writing {
    let references: Vec<Reference> = Vec::new();
    Writing { reading: prose::read(passage.text(), genre), references, passage }
}
