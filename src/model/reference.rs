//! What a text points at.

#[derive(Debug)]
pub struct Reference;
