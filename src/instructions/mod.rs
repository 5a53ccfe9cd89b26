//! Instruction files, the registry, and what texts refer to.

pub mod anchors;
pub mod cues;
mod delivery;
mod discovery;
mod gathering;
mod registry;
mod scan;
pub mod target;
pub mod words;

use std::sync::Arc;

pub use delivery::{Cut, Hidden};
pub use discovery::missing_listed;
pub use registry::{is_no_role, usual_name};

use crate::failure::Result;
use crate::model::reference::Form;
use crate::model::registry::Registry;
use crate::model::statement::{Genre, Reading};
use crate::model::{Defect, Host, Policy, Session, Writing};
use crate::prose;
use crate::source::{Located, Place};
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

impl Instructions {
    /// The instruction files, then the registry's file unless it is one of them.
    pub fn writings(&self) -> impl Iterator<Item = &Writing> {
        let is_apart = |registry: &&Registry| self.files.iter().all(|file| file.path() != registry.place.path());
        let registry = self.registry.iter().filter(is_apart).map(|registry| &*registry.writing);
        self.files.iter().map(|file| &*file.writing).chain(registry)
    }

    /// Where a role's name may stand in those files, in order: the caller picks the names that it knows.
    pub fn names(&self) -> Vec<Located<String>> {
        let rows = self.registry.iter().flat_map(|registry| &registry.rows);
        let in_rows = rows.flat_map(|row| {
            let handoffs = row.handoffs.iter().flat_map(|cell| &cell.value);
            [&row.name].into_iter().chain(handoffs).chain(&row.handoff_words).cloned()
        });
        let mut names: Vec<_> = in_rows.chain(self.writings().flat_map(names_in)).collect();
        names.sort_by(|a, b| a.place.cmp(&b.place));
        names.dedup_by(|a, b| a.place == b.place);
        names
    }
}

/// Where a role's name may stand in one text: in a code span, or wherever the words around it speak of an agent.
pub fn names_in(writing: &Writing) -> impl Iterator<Item = Located<String>> {
    let Writing { passage, references, .. } = writing;
    let in_words = references.iter().filter(|one| one.form == Form::Role && !one.is_code).map(|one| one.span);
    let spans = scan::names_in_code(passage.text()).into_iter().chain(in_words);
    spans.map(|span| passage.place(span).holding(passage.text()[span.range()].to_owned()))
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
    registry::find(files, policy, sessions, &mut instructions, None)?;
    Ok(instructions)
}

/// The registry at the root, for a caller that has walked no folders and read only some hosts.
pub fn registry_only(
    files: &Files<'_>,
    policy: &Policy,
    sessions: &[Session],
    left_out: registry::LeftOut<'_>,
) -> Result<Instructions> {
    let entries = if policy.registry.is_some() { Vec::new() } else { discovery::find(files, sessions) };
    let mut instructions = gathering::gather(files, sessions, &entries, Depth::References);
    instructions.defects.clear();
    registry::find(files, policy, sessions, &mut instructions, Some(left_out))?;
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
