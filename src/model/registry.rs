//! The table in which a team lists its roles.

use super::WriteMode;
use crate::source::{Located, Place};

#[derive(Debug)]
pub struct Registry {
    /// The table's header row.
    pub place: Place,
    /// The folder whose roles it lists.
    pub scope: String,
    pub rows: Vec<Row>,
}

#[derive(Debug)]
pub struct Row {
    pub place: Place,
    pub name: Located<String>,
    /// `None` where the cell says neither.
    pub mode: Option<Located<WriteMode>>,
    /// The roles or kinds in the hand-off cell; `None` where the row states none.
    pub handoffs: Option<Located<Vec<Located<String>>>>,
}
