//! SARIF 2.1.0.

use std::collections::BTreeMap;
use std::io;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;

use crate::engine::{Finding, Report, Rule, Severity, fix};
use crate::paths;
use crate::source::Place;
use crate::syntax::edit::{Splice, TRIAL_BYTES};

const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'a str,
    version: &'a str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    tool: serde_json::Value,
    column_kind: &'a str,
    results: Vec<Box<RawValue>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outcome<'a> {
    rule_id: &'a str,
    rule_index: usize,
    level: Severity,
    message: Text,
    locations: [Location; 1],
    related_locations: Vec<Location>,
    partial_fingerprints: BTreeMap<&'a str, &'a str>,
    /// Several would be alternatives, so all of a finding's repairs make one.
    #[serde(skip_serializing_if = "Option::is_none")]
    fixes: Option<[Fix; 1]>,
}

#[derive(Serialize)]
struct Text {
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<usize>,
    physical_location: Physical,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Text>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Physical {
    artifact_location: Artifact,
    region: Region,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Artifact {
    uri: String,
    uri_base_id: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: usize,
    start_column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Fix {
    description: Text,
    artifact_changes: Vec<Change>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Change {
    artifact_location: Artifact,
    replacements: Vec<Replacement>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Replacement {
    deleted_region: Region,
    inserted_content: Text,
}

pub fn write(out: &mut dyn io::Write, report: &Report, way_to_root: &str) -> io::Result<()> {
    let rules: BTreeMap<_, _> =
        report.findings.iter().map(|finding| (&finding.rule.id, (&finding.rule, finding.severity))).collect();
    let each = report.findings.par_iter().zip(report.fingerprints()).zip(with_fixes(report));
    let results = each.map(|((finding, fingerprint), with_fix)| {
        let rule_index = rules.keys().position(|id| **id == finding.rule.id).unwrap_or_default();
        let fixes = with_fix.then(|| fix_of(finding, way_to_root)).flatten().map(|fix| [fix]);
        serde_json::value::to_raw_value(&Outcome { fixes, ..outcome(finding, rule_index, &fingerprint, way_to_root) })
    });
    let described: Vec<_> = rules.values().map(|(rule, severity)| describe(rule, *severity)).collect();
    let tool =
        json!({ "driver": { "name": "rolelint", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": described } });
    let run = Run { tool, column_kind: "unicodeCodePoints", results: results.collect::<Result<_, _>>()? };
    super::write_json(
        out,
        &Log { schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] },
    )
}

fn describe(rule: &Rule, level: Severity) -> serde_json::Value {
    let why = if rule.why.is_empty() { &rule.summary.value } else { &rule.why };
    json!({
        "id": rule.id,
        "shortDescription": { "text": rule.summary.value },
        "fullDescription": { "text": why },
        "help": { "text": format!("{why}\n\nRun `rolelint explain {}` for examples.", rule.id) },
        "defaultConfiguration": { "level": level },
        "properties": { "tags": [rule.group] },
    })
}

fn outcome<'a>(finding: &'a Finding, rule_index: usize, fingerprint: &'a str, way_to_root: &str) -> Outcome<'a> {
    let location = |place: &Place, id, message| Location {
        id,
        physical_location: Physical { artifact_location: artifact(place, way_to_root), region: region(place) },
        message,
    };
    let related = finding.related.iter().enumerate();
    let said = [finding.message.as_str(), &finding.help].join(if finding.help.is_empty() { "" } else { "\nhelp: " });
    Outcome {
        rule_id: &finding.rule.id,
        rule_index,
        level: finding.severity,
        message: message(&said),
        locations: [location(&finding.place, None, None)],
        related_locations: related
            .map(|(id, label)| location(&label.place, Some(id), Some(message(&label.message))))
            .collect(),
        partial_fingerprints: BTreeMap::from([("rolelint/v1", fingerprint)]),
        fixes: None,
    }
}

/// For each finding, whether its fix is worked out. Each is tried by parsing its file, so a huge file gets only some.
fn with_fixes(report: &Report) -> Vec<bool> {
    let mut parsed: FxHashMap<_, usize> = FxHashMap::default();
    let fits = |finding: &Finding, bytes: &mut usize| {
        *bytes = bytes.saturating_add(finding.place.source.text.len());
        *bytes <= TRIAL_BYTES
    };
    let findings = report.findings.iter();
    findings
        .map(|finding| finding.has_repair() && fits(finding, parsed.entry(finding.place.path()).or_default()))
        .collect()
}

fn fix_of(finding: &Finding, way_to_root: &str) -> Option<Fix> {
    let repairs = finding.repairs();
    let change = |splices: Vec<Splice>| {
        let artifact_location = artifact(&splices.first()?.place, way_to_root);
        let replacement =
            |Splice { place, text }| Replacement { deleted_region: region(&place), inserted_content: Text { text } };
        Some(Change { artifact_location, replacements: splices.into_iter().map(replacement).collect() })
    };
    let artifact_changes: Vec<_> = fix::splices(&repairs).into_iter().filter_map(change).collect();
    let mut titles: Vec<_> = repairs.iter().map(|repair| repair.title.as_str()).collect();
    titles.dedup();
    (!artifact_changes.is_empty()).then(|| Fix { description: message(&titles.join("; ")), artifact_changes })
}

fn artifact(place: &Place, way_to_root: &str) -> Artifact {
    let uri = utf8_percent_encode(&paths::join(way_to_root, place.path()), ESCAPED_IN_URI).to_string();
    Artifact { uri, uri_base_id: "%SRCROOT%" }
}

/// In a SARIF message, braces make a placeholder and square brackets a link.
fn message(text: &str) -> Text {
    let text = text.replace('{', "{{").replace('}', "}}");
    Text { text: if text.contains("](") { text.replace('[', "\\[").replace(']', "\\]") } else { text } }
}

fn region(place: &Place) -> Region {
    let (start, end) = (place.start(), place.end());
    Region { start_line: start.line, start_column: start.column, end_line: end.line, end_column: end.column }
}
