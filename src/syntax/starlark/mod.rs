//! The literal calls of a Starlark file, in the dialect that Codex runs.

mod evaluate;
pub(super) mod grammar;
mod scan;
mod strings;
#[cfg(test)]
mod tests;

use super::{Entry, Node, SyntaxError};
use crate::source::Span;

#[derive(Debug, Default)]
pub struct Script {
    /// Top-level calls whose arguments are all known without running anything. A call in a loop over
    /// literals comes once for each round.
    pub calls: Vec<Call>,
    /// Top-level statements whose effect only running the file would show. Of several that share a cause,
    /// such as the calls of one function, only the first.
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

pub fn parse(text: &str) -> Result<Script, SyntaxError> {
    let outline = scan::outline(text)?;
    let mut evaluator = evaluate::Evaluator::new(text);
    let mut parser = grammar::Parser::new(tree_sitter_starlark::LANGUAGE.into());
    // Error recovery is slow, so the text goes to the parser in pieces, and the first bad one ends the work.
    for piece in outline.pieces {
        let tree = parser.parse(&outline.code[piece.range()]).ok_or_else(|| {
            SyntaxError::limit("a statement is too long or too tangled to read", piece.start..piece.start + 1)
        })?;
        evaluator.run(tree.root_node(), piece.start)?;
    }
    Ok(evaluator.script)
}
