//! GitHub Actions annotations.

use std::fmt::Write;
use std::io;

use super::escape::{for_annotation, for_annotation_property};
use crate::engine::Report;
use crate::paths;

pub fn write(out: &mut dyn io::Write, report: &Report, way_to_root: &str) -> io::Result<()> {
    for finding in &report.findings {
        let (start, end) = (finding.place.start(), finding.place.end());
        let file = for_annotation_property(&paths::join(way_to_root, finding.place.path()));
        write!(out, "::{} file={file},line={},endLine={}", finding.severity, start.line, end.line)?;
        // GitHub drops an annotation that has columns and spans lines.
        if start.line == end.line {
            write!(out, ",col={},endColumn={}", start.column, end.column)?;
        }
        let mut message = finding.message.clone();
        for label in &finding.related {
            _ = write!(
                message,
                "\n{}:{}: {}",
                paths::join(way_to_root, label.place.path()),
                label.place.start().line,
                label.message
            );
        }
        if !finding.help.is_empty() {
            _ = write!(message, "\nhelp: {}", finding.help);
        }
        let title = for_annotation_property(&format!("rolelint({})", finding.rule.id));
        writeln!(out, ",title={title}::{}", for_annotation(&message))?;
    }
    Ok(())
}
