//! Several projects, and changes on disk.

use std::fs;

use serde_json::json;

use crate::common::Repository;
use crate::editor::{Editor, capabilities};
use crate::{NOTHING, POLICY, WRITER, pinned, writer};

const PINS_OFF: &str = "[rules]\npins = \"off\"\n";

#[test]
fn each_folder_has_its_own_policy_and_may_come_and_go() {
    let (first, second, third) = (pinned(), pinned(), pinned());
    let mut editor = Editor::with(&[&first, &second], capabilities());
    let pin_in = |other: &Repository| format!("pinned-model {}/{WRITER}", other.path().display());
    assert_eq!(editor.summary(), [format!("pinned-model {WRITER}"), pin_in(&second)]);
    editor.open(POLICY, PINS_OFF);
    assert_eq!(editor.summary(), [pin_in(&second)]);
    editor.change_folders(&[&third], &[&second]);
    assert_eq!(editor.summary(), [pin_in(&third)]);
}

#[test]
fn a_nested_project_is_checked_while_one_of_its_files_is_open() {
    let inner = format!("service/{WRITER}");
    let repository =
        Repository::new(&[(POLICY, PINS_OFF), ("service/rolelint.toml", ""), (&inner, &writer("model: opus\n"))]);
    let mut editor = Editor::on(&repository);
    assert_eq!(editor.summary(), NOTHING);
    editor.open(&inner, &repository.read(&inner));
    assert_eq!(editor.summary(), [format!("pinned-model {inner}")]);
    editor.close(&inner);
    assert_eq!(editor.summary(), NOTHING);
}

#[test]
fn changes_that_the_editor_reports_are_picked_up() {
    let repository = Repository::new(&[("AGENTS.md", "See [the plan](docs/plan.md).\n")]);
    let mut editor = Editor::on(&repository);
    assert_eq!(editor.summary(), ["broken-reference AGENTS.md"]);
    repository.write("docs/plan.md", "");
    repository.write(WRITER, writer("model: opus\n"));
    editor.report_changed(&["docs/plan.md", WRITER]);
    assert_eq!(editor.summary(), [format!("pinned-model {WRITER}")]);
    repository.write(POLICY, PINS_OFF);
    fs::remove_dir_all(repository.path().join("docs")).unwrap();
    editor.report_changed(&[POLICY, "docs"]);
    assert_eq!(editor.summary(), ["broken-reference AGENTS.md"]);
}

#[test]
fn a_checkout_of_many_files_is_picked_up() {
    let repository = pinned();
    let mut editor = Editor::on(&repository);
    let paths: Vec<_> = (0..100).map(|number| format!(".claude/agents/w{number}.md")).collect();
    for (number, path) in paths.iter().enumerate() {
        repository.write(path, writer("model: opus\n").replace("writer", &format!("w{number}")));
    }
    editor.report_changed(&paths.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(editor.summary().len(), 101);
}

#[test]
fn a_buffer_wins_over_the_disk_until_it_is_closed() {
    let repository = pinned();
    let mut editor = Editor::on(&repository);
    editor.open(WRITER, &writer(""));
    repository.write(WRITER, writer("effort: high\n"));
    editor.report_changed(&[WRITER]);
    assert_eq!(editor.summary(), NOTHING);
    editor.close(WRITER);
    assert_eq!(editor.summary(), [format!("pinned-effort {WRITER}")]);
}

#[test]
fn an_ignored_file_counts_once_git_tracks_it() {
    let repository = pinned();
    repository.write(".gitignore", ".claude/\n");
    repository.commit();
    let mut editor = Editor::on(&repository);
    assert_eq!(editor.summary(), NOTHING);
    repository.git(&["add", "-f", WRITER]);
    editor.report_changed(&[".git/index"]);
    assert_eq!(editor.summary(), [format!("pinned-model {WRITER}")]);
}

#[test]
fn the_server_looks_for_itself_if_the_editor_watches_nothing() {
    let repository = Repository::new(&[(WRITER, &writer("")), ("AGENTS.md", "[Plan](plan.md)\n"), ("plan.md", "")]);
    let mut editor = Editor::with(&[&repository], json!({}));
    repository.write(WRITER, writer("model: opus\n"));
    fs::remove_file(repository.path().join("plan.md")).unwrap();
    while editor.summary().len() < 2 {
        editor.receive();
    }
    assert_eq!(editor.summary(), [format!("pinned-model {WRITER}"), "broken-reference AGENTS.md".into()]);
}

#[cfg(unix)]
#[test]
fn a_file_that_is_open_through_a_link_is_the_same_file() {
    let repository = Repository::new(&[("AGENTS.md", "[Plan](plan.md)\n")]);
    std::os::unix::fs::symlink("AGENTS.md", repository.path().join("CLAUDE.md")).unwrap();
    let mut editor = Editor::on(&repository);
    editor.open("CLAUDE.md", &repository.read("AGENTS.md"));
    assert_eq!(editor.summary(), ["broken-reference CLAUDE.md"]);
    editor.replace("CLAUDE.md", "No plan.\n");
    assert_eq!(editor.summary(), NOTHING);
}
