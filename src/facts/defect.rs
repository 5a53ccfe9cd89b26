//! What is wrong with files as files.

use super::{Kind, Sink, fact};
use crate::model::{DefectKind, FileKind, Host, Outcome};
use crate::setup::Setup;
use crate::source::Place;

pub const KINDS: &[Kind] = &[DefectFact::KIND];

fact! {
    /// Something in a file that its host refuses or ignores, or that rolelint can't analyse.
    private "defect" about (path) and (kind) from defects;
    struct DefectFact<'a> {
        text: Place,
        path: &'a str,
        kind: DefectKind,
        file: FileKind,
        /// What the host does about it.
        outcome: Outcome,
        host: Option<Host>,
        role: Option<&'a str>,
        /// The key concerned, or a clause that says what is the matter.
        detail: &'a str,
        /// The key, type or values that the host would take instead.
        expected: Option<&'a str>,
    }
}

fn defects(setup: &Setup<'_>, emit: Sink<'_>) {
    for defect in setup.defects() {
        emit(&DefectFact {
            text: defect.place.clone(),
            path: defect.place.path(),
            kind: defect.kind,
            file: defect.file,
            outcome: defect.outcome,
            host: defect.host,
            role: defect.role.as_deref(),
            detail: &defect.detail,
            expected: defect.expected.as_deref(),
        });
    }
}
