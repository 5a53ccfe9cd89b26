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

pub fn write(out: &mut dyn io::Write, report: &Report) -> io::Result<()> {
    write_lines(out, &format!("\"files_checked\":{},\"findings\"", report.files_checked), &report.findings, Entry::from)
}

/// A versioned object that ends with a list, one item to a line, so that the output also reads and diffs well.
/// `keys` is the JSON between the version and that list's colon.
pub(super) fn write_lines<'a, T: Sync, Line: Serialize>(
    out: &mut dyn io::Write,
    keys: &str,
    items: &'a [T],
    line: impl Fn(&'a T) -> Line + Sync,
) -> io::Result<()> {
    const ITEMS_PER_TASK: usize = 128;
    let chunks = items.par_chunks(ITEMS_PER_TASK).map(|items| {
        let mut bytes = Vec::new();
        for item in items {
            bytes.extend(b",\n");
            serde_json::to_writer(&mut bytes, &line(item))?;
        }
        Ok(bytes)
    });
    let chunks: Vec<_> = chunks.collect::<io::Result<_>>()?;
    write!(out, "{{\"version\":1,{keys}:[")?;
    for (position, bytes) in chunks.iter().enumerate() {
        out.write_all(&bytes[usize::from(position == 0)..])?;
    }
    writeln!(out, "\n]}}")
}
