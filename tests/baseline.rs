//! `rolelint baseline`, and what `check` then reports.

mod common;

use common::{Repository, codex_profile};

const BASELINE: &str = ".rolelint/baseline.toml";
const PROFILE: &str = ".codex/agents/backend.toml";
const NOTHING: [&str; 0] = [];

fn baselined(files: &[(&str, &str)]) -> Repository {
    let repository = Repository::new(files);
    assert_ne!(new(&repository), NOTHING);
    assert_eq!(repository.run(&["baseline"]).code, 0);
    assert_eq!(new(&repository), NOTHING);
    repository
}

fn new(repository: &Repository) -> Vec<String> {
    repository.run(&["--format", "json"]).rules()
}

#[test]
fn moving_and_reformatting_lines_changes_neither_the_result_nor_the_file() {
    let profile = codex_profile("backend", "model = \"a\"\nmodel_reasoning_effort = \"high\"");
    let repository = baselined(&[(PROFILE, &profile), ("AGENTS.md", "See [a](a.md).\nSee [b](b.md).\n")]);
    let first = repository.read(BASELINE);
    let moved = codex_profile("backend", "\u{FEFF}# Note\n  model_reasoning_effort='high'\nmodel   = 'a'");
    repository.write(PROFILE, moved.replace('\n', "\r\n"));
    repository.write("AGENTS.md", "# Title\n\n- See [b](b.md).\n- Then see [a](a.md).\n");
    assert_eq!(new(&repository), NOTHING);
    repository.run(&["baseline"]);
    assert_eq!(repository.read(BASELINE), first);
    assert!(first.contains("version = 1\n") && first.contains("\", # codex, backend, model\n"), "{first}");
}

#[test]
fn a_different_finding_is_never_hidden() {
    let settings = |allowed: &str| format!("{{\"permissions\": {{\"allow\": [{allowed}]}}}}");
    let (pinned, pushing) = (codex_profile("backend", "model = 'a'"), settings("\"Bash(git push:*)\""));
    let files = [(PROFILE, pinned.as_str()), ("AGENTS.md", "See [a](a.md).\n"), (".claude/settings.json", &pushing)];
    let changes = [
        (PROFILE, codex_profile("backend", "model = 'b'"), "pinned-model"),
        (".codex/agents/frontend.toml", codex_profile("frontend", "model = 'a'"), "pinned-model"),
        ("AGENTS.md", "See [a](b.md).\n".into(), "broken-reference"),
        ("AGENTS.md", "See [a](a.md).\nSee [a](a.md).\n".into(), "broken-reference"),
        (".claude/settings.json", settings("\"Bash(git:*)\""), "auto-approved-action"),
        (".claude/settings.json", settings("\"Bash(git push:*)\", \"Bash(rm:*)\""), "auto-approved-action"),
    ];
    for (path, text, rule) in changes {
        let repository = baselined(&files);
        repository.write(path, &text);
        assert_eq!(new(&repository), [rule], "{text}");
    }
}

#[test]
fn a_new_match_does_not_hide_in_an_accepted_group() {
    let repository =
        baselined(&[(PROFILE, &codex_profile("backend", "sandbox_workspace_write.writable_roots = ['/a']"))]);
    repository.write(PROFILE, codex_profile("backend", "sandbox_workspace_write.writable_roots = ['/a', '/b']"));
    let found = repository.run(&["--format", "json"]).json();
    assert_eq!(found["findings"][0]["message"], "role `backend` asks for writes to `/b`");
}

#[test]
fn a_finding_that_scopes_share_is_held_for_each() {
    let config = "sandbox_mode = 'danger-full-access'\n[agents]\nmax_threads = 9\n";
    let profile = codex_profile("backend", "");
    baselined(&[
        (".codex/config.toml", config),
        ("a/.codex/agents/b.toml", &profile),
        ("b/.codex/agents/b.toml", &profile),
    ]);
}

#[test]
fn what_is_fixed_is_counted_and_then_dropped() {
    let repository = baselined(&[(PROFILE, &codex_profile("backend", "model = 'a'"))]);
    repository.write(PROFILE, codex_profile("backend", ""));
    assert!(repository.run(&[]).stdout.contains("1 fixed since"));
    repository.run(&["baseline"]);
    assert!(!repository.read(BASELINE).contains("pinned-model") && !repository.run(&[]).stdout.contains("fixed"));
    repository.write(PROFILE, codex_profile("backend", "model = 'a'"));
    assert_eq!(new(&repository), ["pinned-model"]);
}

#[test]
fn a_file_that_cannot_be_read_stays_out() {
    let repository = Repository::new(&[(".claude/settings.json", "{")]);
    assert!(repository.run(&["baseline"]).stdout.contains("1 finding can't be baselined"));
    assert_eq!(new(&repository), ["invalid-file"]);
}

#[test]
fn any_path_and_any_text_can_be_stored() {
    baselined(&[("команда 'a' #1/AGENTS.md", "See [a](<a\u{7}\"b\\#c.md>) and [b](b%0A.md).\n")]);
}

#[test]
fn a_baseline_that_cannot_be_used_stops_the_check_and_can_be_written_anew() {
    let repository = baselined(&[("AGENTS.md", "See [a](a.md).\n")]);
    let cases =
        [("version = 2\nnew = 1\n", "upgrade rolelint"), ("<<<<<<< HEAD\n", "write it anew"), ("", "write it anew")];
    for (text, help) in cases {
        repository.write(BASELINE, text);
        let outcome = repository.run(&[]);
        assert!(outcome.code == 2 && outcome.stderr.contains(help), "{}", outcome.stderr);
    }
    repository.run(&["baseline"]);
    assert_eq!(new(&repository), NOTHING);
}

#[test]
fn writing_one_that_git_ignores_warns() {
    let repository = Repository::new(&[("AGENTS.md", "See [a](a.md).\n"), (".gitignore", ".rolelint/\n")]);
    assert!(repository.run(&["baseline"]).stderr.contains("git add -f"));
    repository.git(&["add", "-f", BASELINE]);
    assert_eq!((repository.run(&["baseline"]).stderr, new(&repository).len()), (String::new(), 0));
}
