//! Findings and failures for people.

use std::collections::BTreeMap;
use std::error::Error;
use std::io;

use codespan_reporting::diagnostic::Diagnostic;
use codespan_reporting::term::termcolor::{Color, ColorSpec, WriteColor};

use super::escape::for_terminal;
use super::snippet;
use crate::engine::{Finding, Report, Severity};
use crate::failure::Failure;
use crate::source::Place;

/// Findings of one rule that get a snippet, so that no rule buries the others.
const SHOWN_PER_RULE: usize = 5;

const SHOWN_LABELS: usize = 5;

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `path:line`
pub(super) fn location(place: &Place) -> String {
    format!("{}:{}", for_terminal(place.path()), place.start().line)
}

/// The start of a text, on one line.
pub(super) fn clipped(text: &str) -> String {
    const CHARACTERS: usize = 60;
    let words = text.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut start: String = words.take(CHARACTERS + 1).collect();
    if start.chars().count() > CHARACTERS {
        start.pop();
        start.push('…');
    }
    for_terminal(&start).into_owned()
}

pub fn full(out: &mut dyn WriteColor, report: &Report, all: bool) -> io::Result<()> {
    let mut by_rule: BTreeMap<_, usize> = BTreeMap::new();
    for finding in &report.findings {
        let count = by_rule.entry((std::cmp::Reverse(finding.severity), finding.rule.id.as_str())).or_default();
        *count += 1;
        if all || *count <= SHOWN_PER_RULE {
            draw(out, finding)?;
        }
    }
    let width = by_rule.values().max().map_or(0, |most| most.to_string().len());
    for (&(severity, rule), &count) in &by_rule {
        write!(out, "  {count:>width$} ")?;
        painted(out, severity.0, &format!("{:7}", severity.0))?;
        let is_cut = !all && count > SHOWN_PER_RULE;
        let note = if is_cut { format!(" ({SHOWN_PER_RULE} shown; --all shows the rest)") } else { String::new() };
        writeln!(out, " {}{note}", for_terminal(rule))?;
    }
    writeln!(out, "{}", for_terminal(&summary(report)))
}

pub(super) fn draw(out: &mut dyn WriteColor, finding: &Finding) -> io::Result<()> {
    let diagnostic = if finding.severity == Severity::Error { Diagnostic::error() } else { Diagnostic::warning() };
    let unshown = finding.related.len().saturating_sub(SHOWN_LABELS);
    let more = (unshown > 0).then(|| format!("and in {}", counted(unshown, "more place")));
    let help = (!finding.help.is_empty()).then(|| format!("help: {}", for_terminal(&finding.help)));
    let diagnostic = diagnostic
        .with_code(for_terminal(&finding.rule.id))
        .with_message(for_terminal(&finding.message))
        .with_notes_iter(more.into_iter().chain(help));
    let related = finding.related.iter().take(SHOWN_LABELS).map(|label| (&label.place, label.message.as_str()));
    snippet::draw(out, diagnostic, &std::iter::once((&finding.place, "")).chain(related).collect::<Vec<_>>())
}

pub(super) fn summary(report: &Report) -> String {
    let (errors, warnings) = (report.count(Severity::Error), report.count(Severity::Warning));
    let found = match errors + warnings {
        0 => "No findings".to_owned(),
        _ => format!("{} and {}", counted(errors, "error"), counted(warnings, "warning")),
    };
    let fixable = report.findings.iter().filter(|finding| finding.has_repair()).count();
    let notes = [
        Some(report.registry.as_ref().map_or_else(|| "no registry".into(), |path| format!("registry: {path}"))),
        (report.excepted > 0).then(|| format!("{} excepted", report.excepted)),
        (report.baselined > 0).then(|| format!("{} in the baseline", report.baselined)),
        (report.fixed_since_baseline > 0)
            .then(|| format!("{} fixed since it was written", report.fixed_since_baseline)),
        (fixable > 0).then(|| format!("--fix can repair {fixable}")),
    ];
    let notes: Vec<_> = notes.into_iter().flatten().collect();
    format!("{found} in {} ({}).", counted(report.files_checked, "file"), notes.join("; "))
}

pub fn short(out: &mut dyn WriteColor, report: &Report) -> io::Result<()> {
    for finding in &report.findings {
        let at = finding.place.start();
        write!(out, "{}:{}:{}: ", for_terminal(finding.place.path()), at.line, at.column)?;
        painted(out, finding.severity, &format!("{}[{}]", finding.severity, for_terminal(&finding.rule.id)))?;
        writeln!(out, ": {}", for_terminal(&finding.message))?;
    }
    Ok(())
}

fn painted(out: &mut dyn WriteColor, severity: Severity, text: &str) -> io::Result<()> {
    in_color(out, Some(if severity == Severity::Error { Color::Red } else { Color::Yellow }), text)
}

pub(super) fn in_color(out: &mut dyn WriteColor, color: Option<Color>, text: &str) -> io::Result<()> {
    out.set_color(ColorSpec::new().set_fg(color).set_bold(color.is_some()))?;
    out.write_all(text.as_bytes())?;
    out.reset()
}

/// Why rolelint could not run, with its causes and the line at fault.
pub fn failure(out: &mut dyn WriteColor, failure: &Failure) -> io::Result<()> {
    let causes = std::iter::successors(failure.source(), |&cause| cause.source()).map(|cause| format!(": {cause}"));
    let message: String = std::iter::once(failure.to_string()).chain(causes).collect();
    let help = miette::Diagnostic::help(failure).map(|help| format!("help: {}", for_terminal(&help.to_string())));
    let diagnostic = Diagnostic::error().with_message(for_terminal(&message.replace('\n', " "))).with_notes_iter(help);
    let place = failure.place().map(Place::visible);
    snippet::draw(out, diagnostic, &place.iter().map(|place| (place, "")).collect::<Vec<_>>())
}
