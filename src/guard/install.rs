//! Adds the hook to `.codex/hooks.json`.

use std::sync::Arc;

use crate::failure::{Failure, Result};
use crate::globs::Globs;
use crate::hosts;
use crate::model::{Host, Outcome, Policy};
use crate::source::{Encoding, Source, Span};
use crate::syntax::edit::{self, Splice};
use crate::syntax::json::{self, Dialect};
use crate::syntax::{Document, Node, Value, typed};
use crate::workspace::{Files, Project};

pub const HOOKS_FILE: &str = ".codex/hooks.json";

pub const TRUST_NOTICE: &str = "Each user must trust the hook once, with /hooks in Codex, and have rolelint on their \
                                PATH. Codex skips an untrusted hook without a word.";

/// Codex lets a call through on any failure but exit 2. So if rolelint is missing or dies, the shell blocks a call
/// that names its subagent outside `tool_input`. Users trust this very text, and a change makes them do so again.
pub const HOOK_COMMAND: &str = concat!(
    r#"call=$(command -p cat); printf %s "$call" | rolelint guard; case $?:$call in 0:*) ;; 2:*) exit 2;; "#,
    r#"*'"agent_'*'"tool_input"'*|*'}'*'"agent_id"'*) "#,
    "echo 'Subagents are blocked until rolelint is installed and on the PATH. Tell the user.' >&2; exit 2;; esac",
);

pub struct Installed {
    /// The file that had the hook before.
    pub already_in: Option<String>,
    /// Why Codex still won't run it, if that is so.
    pub obstacle: Option<String>,
}

pub fn install(project: &Project) -> Result<Installed> {
    let read = |files: &Files<'_>| hosts::read_scope(files, &Policy::default(), Host::Codex, "");
    let (mut snapshot, named) = (project.work_tree(), [HOOKS_FILE.to_owned(), ".codex/config.toml".to_owned()]);
    let files = Files::shallow(&snapshot, Globs::default(), &named);
    if let Some(place) = read(&files).and_then(|session| session.guard) {
        return Ok(Installed { already_in: Some(place.path().to_owned()), obstacle: None });
    }
    let file = files.kind(HOOKS_FILE).map(|_| files.read(HOOKS_FILE));
    let present = file.as_deref().map(typed::source_of).transpose()?;
    let merged = with_hook(present.map(|source| source.text.as_str()))?;
    // Codex skips a file with a byte order mark, so that goes.
    let is_new = present.is_none_or(|source| source.text != merged || source.encoding != Encoding::Utf8);
    if is_new {
        project.write(HOOKS_FILE, merged.as_bytes())?;
    }
    drop(files);
    snapshot.set_buffer(HOOKS_FILE, Some(merged));
    let unguarded =
        read(&Files::shallow(&snapshot, Globs::default(), &named)).filter(|session| session.guard.is_none());
    let obstacle =
        unguarded.map(|session| match session.defects.iter().find(|defect| defect.outcome == Outcome::FileSkipped) {
            Some(defect) => format!(
                "Codex skips all of {HOOKS_FILE} because of `{}` in line {}",
                defect.detail,
                defect.place.start().line
            ),
            None => ".codex/config.toml turns hooks off under [features]".to_owned(),
        });
    Ok(Installed { already_in: (!is_new).then(|| HOOKS_FILE.to_owned()), obstacle })
}

/// The text of `.codex/hooks.json` with the guard in it. All else stays as it is, byte for byte. The guard comes
/// last, because Codex remembers by position which hooks a user trusts.
pub fn with_hook(present: Option<&str>) -> Result<String> {
    let source = Source::new(HOOKS_FILE, present.filter(|text| !text.trim().is_empty()).unwrap_or("{}\n"));
    let refuse = |span: Span, message: String| {
        Failure::in_file(source.place(span), message).with_help("repair the file, then install the guard again")
    };
    let root = json::parse(&source.text, Dialect::Strict).map_err(|error| refuse(error.span, error.message))?;
    let (mut holder, mut missing) = (&root, &["hooks", "PreToolUse"][..]);
    while let [key, rest @ ..] = missing {
        if !holder.is_map() {
            return Err(refuse(holder.span, format!("this must be an object, to hold `{key}`")));
        }
        let Some(inner) = holder.get(key) else { break };
        (holder, missing) = (inner, rest);
    }
    if missing.is_empty() && !matches!(holder.value, Value::List(_)) {
        return Err(refuse(holder.span, "`PreToolUse` must be a list".into()));
    }
    if hosts::guards_every_call(&Document { source: Arc::clone(&source), root: root.clone() }) {
        return Ok(source.text.clone());
    }
    Ok(edit::spliced(&source, &[appended(&source, holder, addition(missing))]))
}

/// The guard's group within the keys that are missing. Tabs stand for levels of indentation.
fn addition(missing: &[&str]) -> String {
    let within = |open: &str, inner: &str, close: &str| format!("{open}\n\t{}\n{close}", inner.replace('\n', "\n\t"));
    let command = serde_json::Value::from(HOOK_COMMAND);
    let handler = within("{", &format!("\"type\": \"command\",\n\"command\": {command}"), "}");
    let group = within("{", &within("\"hooks\": [", &handler, "]"), "}");
    missing.iter().rev().fold(group, |inner, key| match *key {
        "PreToolUse" => within("\"PreToolUse\": [", &inner, "]"),
        _ => within(&format!("\"{key}\": {{"), &inner, "}"),
    })
}

/// Adds a last member to an object or a list, indented as the file is.
fn appended(source: &Arc<Source>, holder: &Node, member: String) -> Splice {
    let indent_of = |line: &str| line[..line.len() - line.trim_start().len()].to_owned();
    let step = source.text.lines().map(indent_of).find(|indent| !indent.is_empty()).unwrap_or_else(|| "  ".into());
    let outer = indent_of(&source.text[source.line_around(holder.span.start).range()]);
    let last = holder.entries().last().map(|entry| entry.node.span).or(holder.items().last().map(|item| item.span));
    let line_end = if source.text.contains("\r\n") { "\r\n" } else { "\n" };
    let text = format!("{}\n{step}{}\n", if last.is_some() { "," } else { "" }, member.replace('\n', "\n\t"));
    let span = Span::new(last.map_or(holder.span.start + 1, |last| last.end), holder.span.end - 1);
    let indented = |line: &str| {
        let body = line.trim_start_matches('\t');
        step.repeat(line.len() - body.len()) + body
    };
    let lines: Vec<_> = text.split('\n').map(indented).collect();
    Splice { place: source.place(span), text: lines.join(&format!("{line_end}{outer}")) }
}
