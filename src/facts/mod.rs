//! The linked setup as facts. Facts describe; what is forbidden, and in what words, is for the rules to say.

mod approval;
mod cards;
mod defect;
mod exception;
mod references;
mod role;
mod schema;
mod session;
mod setting;
mod statement;

pub use exception::{ExceptionFact, ExceptionState};
pub(crate) use schema::fact;
pub use schema::{Fact, Field, Kind, Read, Shape, Sink, Type, Typed, Value};

/// Every kind of fact.
pub fn kinds() -> impl Iterator<Item = &'static Kind> {
    const BY_MODULE: [&[Kind]; 9] = [
        setting::KINDS,
        role::KINDS,
        approval::KINDS,
        session::KINDS,
        statement::KINDS,
        references::KINDS,
        cards::KINDS,
        defect::KINDS,
        exception::KINDS,
    ];
    BY_MODULE.into_iter().flatten()
}
