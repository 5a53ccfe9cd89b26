//! What a repository's agent setup means, in terms that no host owns.

mod action;
pub mod statement;

pub use action::Action;
