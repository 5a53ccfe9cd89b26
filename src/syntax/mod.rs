//! Text to values with byte spans. Nothing here knows what a value means.

pub mod comments;
pub mod edit;
pub mod front_matter;
pub mod json;
pub mod markdown;
mod passage;
pub mod shell;
pub mod starlark;
pub mod table;
pub mod toml;
mod tree;
pub mod typed;
pub mod yaml;

pub use passage::Passage;
pub use tree::{Document, Entry, Node, Value};

use crate::limits;
use crate::source::Span;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyntaxError {
    pub message: String,
    pub span: Span,
    /// The text may be valid, but it is past one of rolelint's limits.
    pub over_limit: bool,
}

impl SyntaxError {
    pub fn new(message: impl Into<String>, span: impl Into<Span>) -> Self {
        Self { message: message.into(), span: span.into(), over_limit: false }
    }

    pub fn limit(message: impl Into<String>, span: impl Into<Span>) -> Self {
        Self { over_limit: true, ..Self::new(message, span) }
    }

    pub fn too_deep(span: impl Into<Span>) -> Self {
        Self::limit(format!("it is nested more than {} levels deep", limits::NESTING), span)
    }
}
