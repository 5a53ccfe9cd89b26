//! Repairs and exceptions.

use serde_json::{Value, json};

use crate::common::{Repository, codex_profile};
use crate::editor::{Editor, edited};
use crate::{NOTHING, POLICY, WRITER, pinned, writer};

fn actions(editor: &mut Editor, path: &str, rule: &str, kind: &str) -> Vec<Value> {
    let diagnostic = editor.of_rule(rule);
    let context = json!({ "diagnostics": [diagnostic], "only": [kind] });
    let params =
        json!({ "textDocument": { "uri": editor.uri(path) }, "range": diagnostic["range"], "context": context });
    editor.request("textDocument/codeAction", params).unwrap().as_array().unwrap().clone()
}

fn titles(actions: &[Value]) -> Vec<&str> {
    actions.iter().map(|action| action["title"].as_str().unwrap()).collect()
}

/// The one file's text after the action.
fn applied(action: &Value, text: &str) -> String {
    let changes = action["edit"]["changes"].as_object().unwrap();
    assert_eq!(changes.len(), 1);
    edited(text, changes.values().next().unwrap())
}

#[test]
fn a_finding_can_be_repaired_or_excepted_in_place() {
    let (repository, text) = (pinned(), writer("# Модель 😀\nmodel: opus\n"));
    let mut editor = Editor::on(&repository);
    editor.open(WRITER, &text);
    let offered = actions(&mut editor, WRITER, "pinned-model", "quickfix");
    assert_eq!(
        titles(&offered),
        ["Remove `model`", "Allow `pinned-model` here", "Allow `pinned-model` in rolelint.toml"]
    );
    assert_eq!(editor.summary().len(), 1);
    assert_eq!(applied(&offered[0], &text), writer("# Модель 😀\n"));
    let excepted = applied(&offered[1], &text);
    assert_eq!(
        excepted,
        writer("# Модель 😀\n# rolelint: allow(pinned-model) -- FIXME: give the reason\nmodel: opus\n")
    );
    editor.replace(WRITER, &excepted);
    assert_eq!(editor.summary(), NOTHING);
}

#[test]
fn an_exception_in_prose_keeps_the_table_whole() {
    let text = "| Topic | Where |\n|---|---|\n| Plan | [here](gone.md) |\n";
    let repository = Repository::new(&[("AGENTS.md", text)]);
    let mut editor = Editor::on(&repository);
    editor.open("AGENTS.md", text);
    let excepted = applied(&actions(&mut editor, "AGENTS.md", "broken-reference", "quickfix")[0], text);
    assert!(
        excepted.ends_with("(gone.md) <!-- rolelint: allow(broken-reference) -- FIXME: give the reason --> |\n"),
        "{excepted}"
    );
    editor.replace("AGENTS.md", &excepted);
    assert_eq!(editor.summary(), NOTHING);
}

#[test]
fn an_exception_for_a_whole_profile_stays_inside_its_front_matter() {
    let text = "---\r\nname: writer\r\n---\r\nWork.\r\n";
    let repository = Repository::new(&[(WRITER, text)]);
    let mut editor = Editor::on(&repository);
    editor.open(WRITER, text);
    let excepted = applied(&actions(&mut editor, WRITER, "profile-not-loaded", "quickfix")[0], text);
    assert!(excepted.starts_with("---\r\n# rolelint: allow(") && !excepted.contains("\r\r"), "{excepted:?}");
    editor.replace(WRITER, &excepted);
    assert_eq!(editor.summary(), NOTHING);
}

#[test]
fn strict_json_is_excepted_in_the_policy() {
    let (path, text) = (".claude/settings.json", r#"{ "permissions": { "allow": ["Bash(git push:*)"] } }"#);
    let policy = "max-subagents = 30";
    let repository = Repository::new(&[(path, text), (POLICY, policy)]);
    let mut editor = Editor::on(&repository);
    editor.open(path, text);
    let offered = actions(&mut editor, path, "auto-approved-action", "quickfix");
    assert_eq!(titles(&offered), ["Allow `auto-approved-action` in rolelint.toml"]);
    editor.open(POLICY, &applied(&offered[0], policy));
    assert_eq!(editor.summary(), NOTHING);
}

#[test]
fn an_exception_creates_the_policy_if_there_is_none() {
    let repository = pinned();
    let mut editor = Editor::on(&repository);
    editor.open(WRITER, &repository.read(WRITER));
    let steps = actions(&mut editor, WRITER, "pinned-model", "quickfix")[2]["edit"]["documentChanges"].take();
    assert_eq!((&steps[0]["kind"], editor.path(&steps[0]["uri"])), (&json!("create"), POLICY.into()));
    editor.open(POLICY, &edited("", &steps[1]["edits"]));
    assert_eq!(editor.summary(), NOTHING);
}

#[test]
fn fix_all_makes_what_check_fix_makes() {
    let path = ".codex/agents/auditor.toml";
    let text =
        codex_profile("auditor", "model = \"м😀\" # why\nmodel_reasoning_effort = \"high\"").replace('\n', "\r\n");
    let repository = Repository::new(&[(path, &text), (POLICY, "[roles.auditor]\naccess = \"read-only\"\n")]);
    let mut editor = Editor::on(&repository);
    editor.open(path, &text);
    let repaired = applied(&actions(&mut editor, path, "pinned-model", "source.fixAll")[0], &text);
    assert!(!repaired.contains("model") && repaired.contains("sandbox_mode"), "{repaired}");
    repository.run(&["--fix"]);
    assert_eq!(repaired, repository.read(path));
}

#[test]
fn a_repair_that_would_widen_a_right_is_not_offered() {
    let rule = "severity = 'error'\nsummary = 's'\nwhy = 'w'\nfact = 'setting'\nmessage = 'm'\nhelp = 'h'\n\
        when = { key = 'tools' }\nfix = { title = 'Drop it', remove = 'key' }\n";
    let text = writer("model: opus\ntools: Read\n");
    let repository = Repository::new(&[(".rolelint/rules/no-tools.toml", rule), (WRITER, &text)]);
    let mut editor = Editor::on(&repository);
    editor.open(WRITER, &text);
    let offered = actions(&mut editor, WRITER, "no-tools", "quickfix");
    assert_eq!(titles(&offered), ["Allow `no-tools` here", "Allow `no-tools` in rolelint.toml"]);
    assert_eq!(applied(&actions(&mut editor, WRITER, "no-tools", "source.fixAll")[0], &text), writer("tools: Read\n"));
}
