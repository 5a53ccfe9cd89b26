//! The fields that a part of a rule file may name, and errors that point into that file.

use std::sync::Arc;

use crate::facts::{Field, Kind};
use crate::failure::{Failure, Result};
use crate::source::{Source, Span};

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub source: &'a Arc<Source>,
    pub kind: &'static Kind,
}

impl Scope<'_> {
    pub fn error(&self, span: Span, message: impl Into<String>) -> Failure {
        Failure::in_file(self.source.place(span), message)
    }

    pub fn field(&self, name: &str, span: Span) -> Result<(usize, &'static Field)> {
        let is_named =
            |field: &Field| field.name.bytes().map(|byte| if byte == b'_' { b'-' } else { byte }).eq(name.bytes());
        self.kind.fields.iter().enumerate().find(|(_, field)| is_named(field)).ok_or_else(|| {
            let names: Vec<_> = self.kind.fields.iter().map(Field::spelling).collect();
            let message = format!("the fact `{}` has no field `{name}`", self.kind.name);
            self.error(span, message).suggesting(name, names.iter().map(String::as_str))
        })
    }

    /// A field that a label can be put on.
    pub fn placed_field(&self, name: &str, span: Span) -> Result<usize> {
        let (index, field) = self.field(name, span)?;
        if field.shape.has_place {
            return Ok(index);
        }
        let placed: Vec<_> =
            self.kind.fields.iter().filter(|field| field.shape.has_place).map(Field::spelling).collect();
        let message = format!("the field `{name}` is not written anywhere, so it can't be pointed at");
        Err(self.error(span, message).with_help(format!("use one of `{}`", placed.join("`, `"))))
    }
}
