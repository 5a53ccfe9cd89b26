//! The literal calls of a Starlark file.

use super::{Entry, Node, SyntaxError};
use crate::source::Span;

#[derive(Debug, Default)]
pub struct Script {
    /// Top-level calls whose arguments are all known without running anything.
    pub calls: Vec<Call>,
    /// Top-level statements whose effect only running the file would show.
    pub computed: Vec<Span>,
}

#[derive(Debug)]
pub struct Call {
    pub function: String,
    pub span: Span,
    pub positional: Vec<Node>,
    pub named: Vec<Entry>,
    /// Each tuple among the arguments; in the nodes it reads as a list.
    pub tuples: Vec<Span>,
}

pub fn parse(_text: &str) -> Result<Script, SyntaxError> {
    Ok(Script::default())
}
