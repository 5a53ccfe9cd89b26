//! What a text says about who does what.

use crate::keywords;
use crate::source::Span;

keywords! {
    /// What a text is for, which decides whom a sentence with no subject is about.
    pub enum Genre {
        /// A profile's description, which speaks of the role.
        Description = "description",
        /// A profile's instructions, which speak to the role.
        Profile = "profile",
        /// AGENTS.md and the like, which speak to every agent.
        Instructions = "instructions",
    }
}

/// Everything that one text says. Spans are offsets in that text.
#[derive(Debug, Default)]
pub struct Reading {
    /// Where the text says of its own role, with no condition or exception, that it is read-only.
    pub read_only_claim: Option<Span>,
}
