//! The program as a process: its root, its exit codes, and surroundings that are out of the ordinary.
#![allow(clippy::disallowed_methods, clippy::unwrap_used)]

mod common;

use std::fs;
use std::process::Stdio;

use common::{Outcome, Repository, codex_profile};

const PINNED: &str = "---\nname: a\ndescription: Works.\nmodel: opus\n---\nWork.\n";
const PROFILE: &str = ".claude/agents/a.md";
const JSON: [&str; 2] = ["--format", "json"];

#[test]
fn warnings_fail_only_when_asked_to() {
    let repository = Repository::new(&[(PROFILE, &PINNED.replace("model", "colour"))]);
    assert_eq!([&[][..], &["--strict"]].map(|args| repository.run(args).code), [0, 1]);
}

#[test]
fn what_cannot_run_is_exit_2_with_its_cause() {
    let repository = Repository::new(&[(PROFILE, PINNED)]);
    let causes =
        [(&["gone.md"][..], "gone.md"), (&["--format", "xml"], "xml"), (&["explain", "pined-model"], "pinned-model")];
    for (args, cause) in causes {
        let outcome = repository.run(args);
        assert!(outcome.code == 2 && outcome.stderr.contains(cause) && outcome.stdout.is_empty(), "{args:?}");
    }
    repository.write("rolelint.toml", "max-subagent = 2");
    let outcome = repository.run(&[]);
    assert!(outcome.code == 2 && outcome.stderr.contains("rolelint.toml:1:1"), "{}", outcome.stderr);
    assert_eq!(Repository::new(&[("README.md", "")]).run(&[]).code, 2);
}

#[test]
fn an_empty_git_folder_is_neither_a_root_nor_a_nested_checkout() {
    let repository = Repository::new(&[(PROFILE, PINNED), (&format!("web/{PROFILE}"), PINNED)]);
    fs::create_dir(repository.path().join("web/.git")).unwrap();
    for folder in ["", "web"] {
        let outcome = Outcome::of(repository.rolelint().args(JSON).current_dir(repository.path().join(folder)));
        assert_eq!(outcome.rules(), ["pinned-model"; 2]);
    }
    repository.write("web/.git/HEAD", "");
    assert_eq!(repository.run(&JSON).rules(), ["pinned-model"]);
}

#[test]
fn only_revisions_need_the_git_program() {
    let repository = Repository::new(&[(PROFILE, PINNED)]);
    repository.commit();
    let run = |args: &[&str]| Outcome::of(repository.rolelint().args(args).env("PATH", ""));
    assert_eq!([run(&[]).code, run(&["--staged"]).code], [1, 1]);
    let diff = run(&["diff", "main~0"]);
    assert!(diff.code == 2 && diff.stderr.contains("git"), "{}", diff.stderr);
}

#[test]
fn a_closed_pipe_keeps_the_exit_code() {
    let repository = Repository::new(&[(PROFILE, PINNED)]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = repository.rolelint().stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &[][..]));
}

#[test]
fn a_file_past_a_limit_is_one_finding_and_the_rest_is_checked() {
    let deep = "[".repeat(50_000);
    let files = [
        (".codex/agents/b.toml", "#".repeat(rolelint::limits::FILE_BYTES + 1)),
        (".codex/agents/b.toml", format!("x = {deep}")),
        (".codex/rules/b.rules", format!("x = {deep}")),
        (".claude/agents/b.md", format!("---\nx: {deep}\n---\n")),
        (".claude/settings.json", deep.clone()),
        ("AGENTS.md", "\0\u{1}binary".to_owned()),
    ];
    for (path, text) in &files {
        let files = [(PROFILE, PINNED), (*path, text.as_str())];
        let counts = ["invalid-file", "pinned-model"].map(|rule| common::marked(rule, &files).len());
        assert_eq!(counts, [1, 1], "{path}");
    }
}

#[test]
fn a_huge_line_is_clipped_and_control_characters_are_not_passed_on() {
    let profile = codex_profile("a", &format!("model = \"\\u001b[2J{}\"", "я".repeat(100_000)));
    let said = Repository::new(&[(".codex/agents/a.toml", &profile)]).run(&[]).stdout;
    assert!(said.contains("pinned-model") && said.len() < 5000 && !said.contains('\u{1b}'), "{}", said.len());
}

#[cfg(unix)]
#[test]
fn a_named_pipe_is_never_opened() {
    let repository = Repository::new(&[(PROFILE, PINNED)]);
    assert!(repository.command("mkfifo").args(["AGENTS.md", ".gitignore"]).status().unwrap().success());
    assert_eq!(repository.run(&JSON).rules(), ["pinned-model", "invalid-file"]);
}
