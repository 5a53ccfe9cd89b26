//! SARIF 2.1.0.

use std::collections::BTreeMap;
use std::io;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;

use crate::engine::{Finding, Report, Rule, Severity};
use crate::paths;
use crate::source::Place;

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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fixes: Vec<Fix>,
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
    artifact_changes: [Change; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Change {
    artifact_location: Artifact,
    replacements: [Replacement; 1],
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
    let results = report.findings.par_iter().zip(report.fingerprints()).map(|(finding, fingerprint)| {
        let rule_index = rules.keys().position(|id| **id == finding.rule.id).unwrap_or_default();
        serde_json::value::to_raw_value(&outcome(finding, rule_index, &fingerprint, way_to_root))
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
    let artifact = |place: &Place| Artifact {
        uri: utf8_percent_encode(&paths::join(way_to_root, place.path()), ESCAPED_IN_URI).to_string(),
        uri_base_id: "%SRCROOT%",
    };
    let location = |place: &Place, id, message| Location {
        id,
        physical_location: Physical { artifact_location: artifact(place), region: region(place) },
        message,
    };
    let fixes = finding.repairs().into_iter().filter_map(|repair| {
        let splice = repair.splice()?;
        let replacement =
            Replacement { deleted_region: region(&splice.place), inserted_content: Text { text: splice.text } };
        let change = Change { artifact_location: artifact(&splice.place), replacements: [replacement] };
        Some(Fix { description: message(&repair.title), artifact_changes: [change] })
    });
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
        fixes: fixes.collect(),
    }
}

/// In a SARIF message, square brackets make a link.
fn message(text: &str) -> Text {
    Text { text: if text.contains("](") { text.replace('[', "\\[").replace(']', "\\]") } else { text.to_owned() } }
}

fn region(place: &Place) -> Region {
    let (start, end) = (place.start(), place.end());
    Region { start_line: start.line, start_column: start.column, end_line: end.line, end_column: end.column }
}
