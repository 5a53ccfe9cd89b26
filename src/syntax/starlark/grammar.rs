//! Runs a tree-sitter grammar within a fixed amount of work, and walks its trees without recursion.

use std::cell::Cell;
use std::ops::ControlFlow;

use tree_sitter::{Language, Node, ParseOptions, ParseState, Tree};

/// The parser reports progress once in a hundred steps, and a token takes about three.
const REPORTS: usize = 3_000;
/// The lexer is fed this many bytes at a time, which makes its rereading countable.
const CHUNK: usize = 256;
/// How often the lexer may go through the text.
const PASSES: usize = 32;

pub struct Parser(tree_sitter::Parser);

impl Parser {
    pub fn new(language: Language) -> Self {
        let mut parser = tree_sitter::Parser::new();
        // The grammars are linked in and every test uses them, so no input can get here.
        parser.set_language(&language).unwrap_or_else(|error| panic!("a built-in grammar is unusable: {error}"));
        Self(parser)
    }

    /// `None` if the work runs out. It is counted in steps, so the same text always fares the same.
    pub fn parse(&mut self, text: &[u8]) -> Option<Tree> {
        let chunks_left = Cell::new((text.len() / CHUNK + 64) * PASSES);
        let mut read = |offset: usize, _| {
            chunks_left.set(chunks_left.get().saturating_sub(1));
            let rest = text.get(offset..).filter(|_| chunks_left.get() > 0).unwrap_or_default();
            &rest[..rest.len().min(CHUNK)]
        };
        let mut reports = 0;
        let mut progress = |_: &ParseState| {
            reports += 1;
            if reports > REPORTS || chunks_left.get() == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        self.0.reset();
        let tree =
            self.0.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut progress)));
        tree.filter(|_| chunks_left.get() > 0)
    }
}

/// `root` and everything under it, parents first.
pub fn descendants(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = root.walk();
    std::iter::successors(Some(root), move |_| {
        if !cursor.goto_first_child() {
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return None;
                }
            }
        }
        Some(cursor.node())
    })
}

/// The named children of a node, without comments.
pub fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.is_error() || !child.is_extra()).collect()
}
