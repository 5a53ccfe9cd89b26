//! Prose to statements.

use crate::model::statement::{Genre, Reading};

pub fn read(_text: &str, _genre: Genre) -> Reading {
    Reading::default()
}
