//! Hover, go to definition and completion.

use serde_json::{Value, json};

use crate::common::Repository;
use crate::editor::{Editor, edited};
use crate::{POLICY, REGISTRY, WRITER, team, writer};

const CARD: &str = "docs/tasks/T-2.md";

fn team_with_card() -> Repository {
    let repository = team();
    repository.write("docs/tasks/T-1.md", "---\nid: T-1\nstatus: DRAFT\nexecutor: backend\n---\n# Store tokens\n");
    repository
}

#[test]
fn a_roles_name_leads_to_its_rights_and_its_profile() {
    let (repository, profile) = (team(), ".codex/agents/reviewer.toml");
    let mut editor = Editor::on(&repository);
    let places = [
        (profile, repository.read(profile).replacen("\"reviewer\"", "\"rev‸iewer\"", 1)),
        (REGISTRY, repository.read(REGISTRY).replacen("| `reviewer`", "| `‸reviewer`", 1)),
        (POLICY, repository.read(POLICY).replacen("[roles.reviewer]", "[roles.reviewer‸]", 1)),
        (CARD, "---\nid: T-2\nverified_by: [tester, rev‸iewer]\n---\n".into()),
        ("AGENTS.md", "Сначала 😀 спроси rev‸iewer.\n".into()),
    ];
    for (path, marked) in places {
        let hover = editor.ask("hover", path, &marked);
        let text = hover["contents"]["value"].as_str().unwrap_or_else(|| panic!("no hover in {path}"));
        assert!(text.starts_with("**reviewer** on Codex") && text.contains("**guarded**: edit"), "{path}: {text}");
        let without = edited(&marked.replace('‸', ""), &json!([{ "range": hover["range"], "newText": "" }]));
        assert_eq!(without.matches("reviewer").count() + 1, marked.replace('‸', "").matches("reviewer").count());
        let found = editor.ask("definition", path, &marked);
        assert_eq!(editor.path(&found[0]["uri"]), profile);
        editor.close(path);
    }
}

#[test]
fn hover_follows_the_unsaved_profile() {
    let repository = Repository::new(&[(WRITER, &writer("tools: Read\n"))]);
    let mut editor = Editor::on(&repository);
    let hover =
        |editor: &mut Editor| editor.ask("hover", "AGENTS.md", "Ask `wri‸ter`.")["contents"]["value"].to_string();
    assert!(hover(&mut editor).contains("**no**: edit"));
    editor.open(WRITER, &writer("tools: Read, Edit\n"));
    assert!(!hover(&mut editor).contains("**no**: edit"));
}

#[test]
fn other_words_and_other_files_have_no_hover() {
    let repository = team();
    let mut editor = Editor::on(&repository);
    for (path, marked) in
        [("AGENTS.md", "Be br‸ief."), ("AGENTS.md", "In back‸end/src."), ("notes.md", "The back‸end.")]
    {
        assert_eq!(editor.ask("hover", path, marked), Value::Null, "{marked}");
    }
}

#[test]
fn a_cards_id_leads_to_the_card() {
    let repository = team_with_card();
    let mut editor = Editor::on(&repository);
    for marked in ["---\nid: T-2\ndepends_on: [T-‸001]\n---\n", "---\nid: T-2\n---\nAs in T‸-1.\n"] {
        let found = editor.ask("definition", CARD, marked);
        assert_eq!(editor.path(&found[0]["uri"]), "docs/tasks/T-1.md");
        let hover = editor.ask("hover", CARD, marked).to_string();
        assert!(hover.contains("Store tokens") && hover.contains("DRAFT"), "{hover}");
    }
}

#[test]
fn roles_ids_and_statuses_complete_in_every_layout() {
    let repository = team_with_card();
    let mut editor = Editor::on(&repository);
    let history = "# T-2: Title\n## History\n| Role | Status | Note |\n|---|---|---|\n";
    let cases = [
        ("---\nid: T-2\nexecutor: ‸\n---\n", "backend"),
        ("---\nid: T-2\nverified_by: [tester, re‸\n---\n", "reviewer"),
        ("---\nid: T-2\nstatus: READY_‸\n---\n", "READY_FOR_VERIFICATION"),
        ("---\nid: T-2\ndepends_on: [‸]\n---\n", "T-1"),
        ("---\nid: T-2\nparallel_with:\n  - T-‸\n---\n", "T-1"),
        ("---\nstatus: ‸", "DRAFT"),
        ("# T-2: Title\n**Исполнитель:** prod‸\n", "production-release"),
        ("# T-2: Title\n## Status\n‸\n", "BLOCKED"),
        ("# T-2: Title\n\n| Field | Value |\n|---|---|\n| Depends on | ‸ |\n", "T-1"),
        (&format!("{history}| te‸"), "tester"),
        (&format!("{history}| tester | V‸ | |\n"), "VERIFIED"),
    ];
    for (marked, wanted) in cases {
        let items = editor.ask("completion", CARD, marked).as_array().cloned().unwrap_or_default();
        let item = items.iter().find(|item| item["label"] == wanted).unwrap_or_else(|| panic!("{marked}: {items:?}"));
        let (before, after) = marked.split_once('‸').unwrap();
        let kept = &before[..before.rfind([' ', '[', '\n']).unwrap() + 1];
        assert_eq!(edited(&[before, after].concat(), &json!([item["textEdit"]])), [kept, wanted, after].concat());
        assert!(items.iter().all(|other| other["kind"] == item["kind"] && other["label"] != "T-2"));
    }
    assert_eq!(editor.ask("completion", CARD, "---\nid: T-2\n---\nSome te‸"), Value::Null);
    assert_eq!(editor.ask("completion", "notes.md", "status: ‸"), Value::Null);
}
