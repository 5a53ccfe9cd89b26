//! The exceptions that a project states.

use super::{Kind, fact};
use crate::keywords;
use crate::setup::Setup;
use crate::source::Place;

pub const KINDS: &[Kind] = &[ExceptionFact::KIND];

keywords! {
    pub enum ExceptionState {
        Used = "used",
        Unused = "unused",
        NoReason = "no-reason",
        Expired = "expired",
        /// The comment can't be read as an exception.
        Malformed = "malformed",
        UnknownRule = "unknown-rule",
    }
}

fact! {
    /// An exception in the policy or in a comment.
    private "exception" about (rule) and (state) from made_by_the_engine;
    pub struct ExceptionFact<'a> {
        text: Place,
        rule: &'a str,
        state: ExceptionState,
        until: Option<String>,
        /// The rule that an unknown name is close to.
        suggestion: Option<&'a str>,
    }
}

/// Whether an exception is used shows only after all other rules have run.
fn made_by_the_engine(_: &Setup<'_>, _: super::Sink<'_>) {}
