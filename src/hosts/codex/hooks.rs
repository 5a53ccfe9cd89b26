//! Codex's hooks, and whether the guard is among those that it loads.

use super::TABLE;
use crate::hosts::Site;
use crate::hosts::hooks::{self, Hook};
use crate::hosts::settings::{Format, Layers, Setting, SettingsFile};
use crate::model::{Defect, DefectKind, FileKind, Host, Outcome, Session};
use crate::source::{Encoding, Place};
use crate::syntax::{Document, Entry, Node, Value};

const HOOKS: &str = ".codex/hooks.json";

/// Returns whether the scope has a hooks file of its own.
pub fn read(site: &Site<'_>, layers: Layers<'_>, session: &mut Session) -> bool {
    let paths = site.lineage().filter_map(|layer| layer.find(HOOKS));
    let mut files: Vec<_> = paths.map(|path| SettingsFile::read(site, &path, Format::Json)).collect();
    files.retain(|file| {
        let refusal = file.broken.clone().or_else(|| of_file(&file.document));
        session.defects.extend(refusal.clone().map(|defect| defect.on(Host::Codex, Outcome::FileSkipped)));
        refusal.is_none()
    });
    let is_off = ["hooks", "codex_hooks"].iter().any(|feature| layers.switch(&["features", feature], false).is_some());
    let documents = files.iter().map(|file| &file.document).chain(layers.0).filter(|_| !is_off);
    for table in documents.filter_map(|document| Setting::find(document, &["hooks"])) {
        let guards = guards_in(table);
        let others = hooks::lines(Some(table), Host::Codex, &mut session.defects).into_iter();
        session.hooks.extend(others.filter(|line| !guards.contains(&line.place)).map(|line| (None, line)));
        session.guard = guards.into_iter().next().or(session.guard.take());
    }
    site.find(HOOKS).is_some()
}

/// Why Codex skips a hooks file that parses.
fn of_file(document: &Document) -> Option<Defect> {
    if document.source.encoding == Encoding::Utf8WithBom {
        let detail = "it starts with a byte order mark";
        return Some(Defect::new(DefectKind::Encoding, FileKind::Config, detail, document.source.top()));
    }
    let unknown = document.root.entries().iter().find(|entry| entry.key != "hooks" && entry.key != "description");
    let defect =
        |entry: &Entry| Defect::new(DefectKind::UnknownKey, FileKind::Config, &entry.key, document.place(entry));
    unknown.map(defect).or_else(|| misfit(document))
}

/// The first value under `hooks` that Codex can't read.
pub fn misfit(document: &Document) -> Option<Defect> {
    let wrong = |entry: &Entry, expected: &str| {
        Defect::new(DefectKind::WrongType, FileKind::Config, &entry.key, document.place(entry)).expecting(expected)
    };
    let unless = |holder: &Node, key: &str, fits: fn(&Node) -> bool, expected: &str| {
        holder.entry(key).filter(|entry| !fits(&entry.node)).map(|entry| wrong(entry, expected))
    };
    let is_table_list = |node: &Node| matches!(&node.value, Value::List(items) if items.iter().all(Node::is_map));
    let is_text = |node: &Node| matches!(node.value, Value::String(_) | Value::Null);
    let of_handler = |handler: &Node| {
        let needed = if handler.get("type").and_then(Node::as_str) == Some("command") { "command" } else { "type" };
        let missing =
            || Defect::new(DefectKind::MissingKey, FileKind::Config, needed, document.source.place(handler.span));
        let is_type = |node: &Node| matches!(node.as_str(), Some("command" | "prompt" | "agent" | "mcp_tool"));
        let of_command = || {
            unless(handler, "command", |node| node.as_str().is_some(), "a string")
                .or_else(|| {
                    unless(
                        handler,
                        "timeout",
                        |node| matches!(node.value, Value::Integer(0..) | Value::Null),
                        "a whole number from 0",
                    )
                })
                .or_else(|| unless(handler, "async", |node| node.as_bool().is_some(), "true or false"))
        };
        handler
            .get(needed)
            .is_none()
            .then(missing)
            .or_else(|| unless(handler, "type", is_type, "`command`"))
            .or_else(|| of_command().filter(|_| needed == "command"))
    };
    let of_group = |group: &Node| {
        unless(group, "matcher", is_text, "a string")
            .or_else(|| unless(group, "hooks", is_table_list, "a list of hooks"))
            .or_else(|| group.get("hooks")?.items().iter().find_map(of_handler))
    };
    let table = document.root.entry("hooks")?;
    // In a config, the table of keys has said so already.
    if !table.node.is_map() && document.source.path.ends_with(".json") {
        return Some(wrong(table, "an object"));
    }
    let mut events = table.node.entries().iter().filter(|event| TABLE.lists("hook-events", &event.key));
    events.find_map(|event| match is_table_list(&event.node) {
        true => event.node.items().iter().find_map(of_group),
        false => Some(wrong(event, "a list of groups of hooks")),
    })
}

/// Whether a hooks file has the guard check the calls of all tools.
pub fn guards_every_call(file: &Document) -> bool {
    Setting::find(file, &["hooks"]).is_some_and(|table| !guards_in(table).is_empty())
}

fn guards_in(table: Setting<'_>) -> Vec<Place> {
    let groups = table.node().get("PreToolUse").map_or(&[][..], Node::items);
    let is_guard = |hook: &Hook<'_>| {
        hook.event == "PreToolUse"
            && hook.matcher.is_none()
            && calls_guard(&hook.command.value)
            && hook.handler.get("type").and_then(Node::as_str) == Some("command")
            && hook.handler.get("async").and_then(Node::as_bool) != Some(true)
            // Codex takes a hook that stands in no group for an empty group.
            && !groups.as_ptr_range().contains(&std::ptr::from_ref(hook.handler))
    };
    hooks::commands(table).into_iter().filter(is_guard).map(|hook| hook.command.place).collect()
}

/// Whether a hook's shell line runs `rolelint guard`, and lets its exit code and its reason get to Codex.
pub fn calls_guard(line: &str) -> bool {
    let words: Vec<_> =
        line.split(|c: char| c.is_whitespace() || "\"';|&()".contains(c)).filter(|word| !word.is_empty()).collect();
    let is_rolelint =
        |word: &str| word.rsplit(['/', '\\']).next().is_some_and(|name| name.trim_end_matches(".exe") == "rolelint");
    let Some(at) = words.windows(2).position(|pair| is_rolelint(pair[0]) && pair[1] == "guard") else { return false };
    let rest = &words[at + 2..];
    let is_muted = matches!(rest, ["true" | ":", ..] | ["exit", "0" | "1", ..])
        || rest.iter().take(2).any(|word| word.starts_with("2>") || word.starts_with("--"));
    !matches!(words[0], "echo" | "#" | "true" | ":") && !is_muted
}
