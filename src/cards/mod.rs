//! Task cards.

use crate::failure::Result;
use crate::model::{Defect, Policy};
use crate::workspace::Files;

#[derive(Debug, Default)]
pub struct Cards {
    pub defects: Vec<Defect>,
}

pub fn read(_files: &Files<'_>, _policy: &Policy) -> Result<Cards> {
    Ok(Cards::default())
}

/// A change that is held to one card.
#[derive(Debug)]
pub struct Change;

impl Change {
    /// `changed_since` gives the paths that differ from a revision, untracked files included.
    pub fn new(
        _cards: &Cards,
        _id: &str,
        _since: &str,
        _changed_since: &dyn Fn(&str) -> Result<Vec<String>>,
    ) -> Result<Self> {
        Ok(Self)
    }
}
