//! Findings as diagnostics, sent only where they differ from what the client has.

use gen_lsp_types::{
    Code, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, PublishDiagnosticsNotification,
    PublishDiagnosticsParams, Range, Uri,
};
use rustc_hash::FxHashMap;

use super::analysis::Verdict;
use super::client::Client;
use super::locator::Locator;
use crate::engine::{Finding, Severity};
use crate::report::for_terminal;
use crate::source::Place;

/// What the client shows for one project.
#[derive(Default)]
pub struct Published {
    shown: FxHashMap<Uri, Vec<Diagnostic>>,
    /// Files that are sent next time, changed or not.
    asked: Vec<Uri>,
}

impl Published {
    /// Some editors take no diagnostics for a file until it is open.
    pub fn repeat(&mut self, uri: &Uri) {
        self.asked.push(uri.clone());
    }

    pub fn clear(self, client: &mut Client) {
        self.shown.into_keys().for_each(|uri| send(client, uri, Vec::new()));
    }

    pub fn update(&mut self, verdict: &Verdict, locator: Locator<'_>, client: &mut Client) {
        let failed_at = verdict.failure.as_ref().and_then(|failure| failure.place()).map(Place::visible);
        let mut locator: Locator<'_> = locator;
        let mut now: FxHashMap<Uri, Vec<Diagnostic>> = FxHashMap::default();
        if let Some(failure) = &verdict.failure {
            let help = miette::Diagnostic::help(failure).map(|help| help.to_string());
            let text = worded(&failure.to_string(), &help.unwrap_or_default());
            match failed_at.as_ref().filter(|place| !place.is_built_in()) {
                Some(place) => {
                    let diagnostic = plain(locator.range(place), Severity::Error, text);
                    now.extend(locator.uris(place.path()).into_iter().map(|uri| (uri, vec![diagnostic.clone()])));
                }
                None => client.complain(&text),
            }
        }
        for findings in verdict.findings.chunk_by(|a, b| a.place.path() == b.place.path()) {
            for uri in locator.uris(findings[0].place.path()) {
                now.entry(uri).or_default().extend(findings.iter().map(|finding| diagnostic(finding, &mut locator)));
            }
        }
        // Clearing comes first: the client may take two spellings of a URI for one file.
        for uri in self.shown.keys().chain(&self.asked).filter(|uri| !now.contains_key(uri)) {
            send(client, uri.clone(), Vec::new());
        }
        for (uri, diagnostics) in &now {
            if self.shown.get(uri) != Some(diagnostics) || self.asked.contains(uri) {
                send(client, uri.clone(), diagnostics.clone());
            }
        }
        *self = Self { shown: now, asked: Vec::new() };
    }
}

/// With no version: a client drops diagnostics for an old one, and unchanged ones are not sent again.
fn send(client: &mut Client, uri: Uri, diagnostics: Vec<Diagnostic>) {
    client.notify::<PublishDiagnosticsNotification>(PublishDiagnosticsParams { uri, version: None, diagnostics });
}

pub fn diagnostic<'a>(finding: &'a Finding, locator: &mut Locator<'a>) -> Diagnostic {
    let labels = finding.related.iter().filter(|label| !label.place.is_built_in());
    let related: Vec<_> = labels
        .map(|label| {
            DiagnosticRelatedInformation::new(locator.location(&label.place), for_terminal(&label.message).into())
        })
        .collect();
    Diagnostic {
        code: Some(Code::String(finding.rule.id.clone())),
        related_information: (!related.is_empty()).then_some(related),
        ..plain(locator.range(&finding.place), finding.severity, worded(&finding.message, &finding.help))
    }
}

fn plain(range: Range, severity: Severity, text: String) -> Diagnostic {
    Diagnostic {
        range,
        severity: Some(match severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
        }),
        code: None,
        code_description: None,
        source: Some("rolelint".into()),
        message: text.into(),
        tags: None,
        related_information: None,
        data: None,
    }
}

fn worded(message: &str, help: &str) -> String {
    let joint = if help.is_empty() { "" } else { "\nhelp: " };
    [&for_terminal(&message.replace('\n', " ")), joint, &for_terminal(help)].concat()
}
