//! Code actions: a finding's repairs, an exception for it, and all the repairs of a file.

use gen_lsp_types::{CodeAction, CodeActionKind, CodeActionParams, CodeActionTriggerKind, Uri, WorkspaceEdit};
use serde_json::json;

use super::client::Abilities;
use super::diagnostics::diagnostic;
use super::lines::Unit;
use super::locator::Locator;
use super::projects::{Open, Projects};
use super::{exception, repairs};
use crate::engine::Finding;
use crate::report::{counted, for_terminal};
use crate::source::Source;
use crate::syntax::edit::Splice;
use crate::workspace::POLICY_FILE;

pub const QUICK_FIX: &str = "quickfix";
pub const FIX_ALL: &str = "source.fixAll.rolelint";

/// Each offer parses its file to see that it is sound, and no menu has room for more.
const MOST_OFFERS: usize = 20;

pub fn offer(projects: &mut Projects, params: &CodeActionParams, abilities: Abilities) -> Option<Vec<CodeAction>> {
    let (uri, context) = (&params.text_document.uri, &params.context);
    let open = projects.holding(uri)?;
    let covers = |asked: &CodeActionKind, kind: &str| {
        let rest = kind.strip_prefix(&asked.to_string());
        *asked == CodeActionKind::Empty || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    let is_wanted = |kind| context.only.as_ref().is_none_or(|only| only.iter().any(|asked| covers(asked, kind)));
    let mut actions = Vec::new();
    if is_wanted(QUICK_FIX) {
        let document = open.document(uri)?;
        let asked = document.span(params.range, abilities.unit);
        let is_near = |finding: &&Finding| {
            let (source, span) = (&finding.place.source, finding.place.span);
            source.path == document.path
                && source.line_around(span.start).start <= asked.end
                && asked.start <= source.line_around(span.end).end
        };
        let findings = open.analysis.verdict.findings.iter().enumerate();
        let near: Vec<_> =
            findings.filter(|(_, finding)| is_near(finding)).map(|(at, _)| at).take(MOST_OFFERS).collect();
        actions.extend(near.iter().filter_map(|&at| quick_fix(open, at, abilities.unit)));
        actions.extend(near.iter().flat_map(|&at| exceptions(open, &open.analysis.verdict.findings[at], abilities)));
    }
    // An editor asks unprompted whenever the cursor moves, and this one takes a whole check.
    let is_asked = context.only.is_some() || context.trigger_kind != Some(CodeActionTriggerKind::Automatic);
    if is_asked && is_wanted(FIX_ALL) {
        actions.extend(fix_all(open, uri, abilities.unit));
    }
    Some(actions)
}

/// The repairs of the verdict's finding at this position, as one action.
fn quick_fix(open: &mut Open, at: usize, unit: Unit) -> Option<CodeAction> {
    let wanted = open.analysis.verdict.findings[at].repairs();
    let title = match &wanted[..] {
        [] => return None,
        [only] => only.title.clone(),
        [first, rest @ ..] => format!("{}, and {}", first.title, counted(rest.len(), "more repair")),
    };
    let splices = repairs::harmless(&mut open.analysis, &wanted)?;
    let diagnostic = diagnostic(&open.analysis.verdict.findings[at], &mut open.locator(unit));
    let action = action(QUICK_FIX, &title, edit_of(&splices, open.locator(unit)));
    Some(CodeAction { diagnostics: Some(vec![diagnostic]), is_preferred: Some(true), ..action })
}

fn exceptions(open: &Open, finding: &Finding, abilities: Abilities) -> Vec<CodeAction> {
    let (unit, rule) = (abilities.unit, &finding.rule.id);
    let offer = |title: &str, edit| CodeAction {
        diagnostics: Some(vec![diagnostic(finding, &mut open.locator(unit))]),
        ..action(QUICK_FIX, title, edit)
    };
    let mut actions = Vec::new();
    if !exception::makes_sense_for(finding) {
        return actions;
    }
    let comments = exception::in_comments(finding).map(|splices| edit_of(&splices, open.locator(unit)));
    actions.extend(comments.map(|edit| offer(&format!("Allow `{rule}` here"), edit)));
    let in_policy = match open.analysis.overlay.source(POLICY_FILE) {
        Some(policy) => exception::in_policy(finding, &policy).map(|splice| edit_of(&[splice], open.locator(unit))),
        None if abilities.creates_files => exception::in_policy(finding, &Source::new(POLICY_FILE, ""))
            .and_then(|splice| creation_of(&splice, open.locator(unit))),
        None => None,
    };
    actions.extend(in_policy.map(|edit| offer(&format!("Allow `{rule}` in {POLICY_FILE}"), edit)));
    actions
}

fn fix_all(open: &mut Open, uri: &Uri, unit: Unit) -> Option<CodeAction> {
    let path = open.document(uri)?.path.clone();
    let splices = repairs::of_file(&mut open.analysis, &path)?;
    Some(action(FIX_ALL, "Make all of rolelint's repairs in this file", edit_of(&splices, open.locator(unit))))
}

fn action(kind: &str, title: &str, edit: WorkspaceEdit) -> CodeAction {
    let title = for_terminal(title);
    let (first, rest) = title.split_at(title.ceil_char_boundary(1));
    CodeAction {
        title: first.to_uppercase() + rest,
        kind: Some(kind.to_owned().into()),
        edit: Some(edit),
        ..CodeAction::default()
    }
}

fn edit_of<'a>(splices: &'a [Splice], mut locator: Locator<'a>) -> WorkspaceEdit {
    let mut changes = std::collections::HashMap::<_, Vec<_>>::new();
    for splice in splices {
        changes.entry(locator.uri(splice.place.path())).or_default().push(locator.edit(splice));
    }
    WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() }
}

fn creation_of<'a>(splice: &'a Splice, mut locator: Locator<'a>) -> Option<WorkspaceEdit> {
    let uri = locator.uri(splice.place.path());
    let steps = json!([
        { "kind": "create", "uri": uri, "options": { "ignoreIfExists": true } },
        { "textDocument": { "uri": uri, "version": null }, "edits": [locator.edit(splice)] },
    ]);
    Some(WorkspaceEdit { document_changes: Some(serde_json::from_value(steps).ok()?), ..WorkspaceEdit::default() })
}
