//! The table in which a team lists its roles.

use std::sync::Arc;

use super::{RoleKind, WriteMode, Writing};
use crate::source::{Located, Place};

#[derive(Debug)]
pub struct Registry {
    /// The table's header row.
    pub place: Place,
    /// The folder whose roles it lists.
    pub scope: String,
    pub rows: Vec<Row>,
    /// The whole file that holds the table.
    pub writing: Arc<Writing>,
}

#[derive(Debug, Clone)]
pub struct Row {
    pub place: Place,
    pub name: Located<String>,
    /// `None` where the cell says neither.
    pub mode: Option<Located<WriteMode>>,
    pub kind: Option<Located<RoleKind>>,
    /// The roles or kinds in the hand-off cell; `None` where the row states none.
    pub handoffs: Option<Located<Vec<Located<String>>>>,
    /// The other words of that cell, which count only if a role happens to have such a name.
    pub handoff_words: Vec<Located<String>>,
}
