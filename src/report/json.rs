//! `check --format json`.

use std::io;

use rayon::prelude::*;
use serde::Serialize;

use crate::engine::{Finding, Report, Severity};
use crate::source::Place;

#[derive(Serialize)]
struct Entry<'a> {
    rule: &'a str,
    severity: Severity,
    message: &'a str,
    help: &'a str,
    #[serde(flatten)]
    at: Position<'a>,
    related: Vec<Related<'a>>,
    fields: Fields<'a>,
}

#[derive(Serialize)]
pub(super) struct Position<'a> {
    path: &'a str,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize)]
struct Related<'a> {
    #[serde(flatten)]
    at: Position<'a>,
    message: &'a str,
}

#[derive(Serialize)]
struct Fields<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    host: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    action: Vec<String>,
}

impl<'a> From<&'a Place> for Position<'a> {
    fn from(place: &'a Place) -> Self {
        let (start, end) = (place.start(), place.end());
        Self { path: place.path(), line: start.line, column: start.column, end_line: end.line, end_column: end.column }
    }
}

impl<'a> From<&'a Finding> for Entry<'a> {
    fn from(finding: &'a Finding) -> Self {
        Self {
            rule: &finding.rule.id,
            severity: finding.severity,
            message: &finding.message,
            help: &finding.help,
            at: (&finding.place).into(),
            related: finding
                .related
                .iter()
                .map(|label| Related { at: (&label.place).into(), message: &label.message })
                .collect(),
            fields: Fields { role: finding.field("role"), host: finding.field("host"), action: finding.actions() },
        }
    }
}

/// One finding to a line, so that the output also reads and diffs well.
pub fn write(out: &mut dyn io::Write, report: &Report) -> io::Result<()> {
    const FINDINGS_PER_TASK: usize = 128;
    let chunks = report.findings.par_chunks(FINDINGS_PER_TASK).map(|findings| {
        let mut bytes = Vec::new();
        for finding in findings {
            bytes.extend(b",\n");
            serde_json::to_writer(&mut bytes, &Entry::from(finding))?;
        }
        Ok(bytes)
    });
    let chunks: Vec<_> = chunks.collect::<io::Result<_>>()?;
    write!(out, "{{\"version\":1,\"files_checked\":{},\"findings\":[", report.files_checked)?;
    for (position, bytes) in chunks.iter().enumerate() {
        out.write_all(&bytes[usize::from(position == 0)..])?;
    }
    writeln!(out, "\n]}}")
}
