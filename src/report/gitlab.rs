//! A GitLab code quality report.

use std::io;

use serde::Serialize;

use crate::engine::{Report, Severity};
use crate::paths;

#[derive(Serialize)]
struct Issue<'a> {
    description: &'a str,
    check_name: &'a str,
    fingerprint: String,
    severity: &'static str,
    location: Location,
}

#[derive(Serialize)]
struct Location {
    path: String,
    lines: Lines,
}

#[derive(Serialize)]
struct Lines {
    begin: usize,
    end: usize,
}

pub fn write(out: &mut dyn io::Write, report: &Report, way_to_root: &str) -> io::Result<()> {
    let issues = report.findings.iter().zip(report.fingerprints()).map(|(finding, fingerprint)| Issue {
        description: &finding.message,
        check_name: &finding.rule.id,
        fingerprint,
        severity: if finding.severity == Severity::Error { "major" } else { "minor" },
        location: Location {
            path: paths::join(way_to_root, finding.place.path()),
            lines: Lines { begin: finding.place.start().line, end: finding.place.end().line },
        },
    });
    super::write_json(out, &issues.collect::<Vec<_>>())
}
