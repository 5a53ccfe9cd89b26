//! `rolelint init`, with and without `--team`.
#![allow(clippy::unwrap_used, clippy::disallowed_methods)]

mod common;

use common::{Repository, codex_profile};

#[track_caller]
fn assert_clean(repository: &Repository) {
    let outcome = repository.run(&["check", "--strict"]);
    assert_eq!(outcome.code, 0, "{}{}", outcome.stdout, outcome.stderr);
}

#[test]
fn the_team_passes_as_written_and_is_guarded() {
    let repository = Repository::new(&[]);
    assert!(repository.run(&["init", "--team"]).stdout.contains("Wrote .codex/hooks.json"));
    assert_clean(&repository);
    let roles = repository.run(&["roles", "--format", "json"]).json()["roles"].as_array().unwrap().clone();
    let guarded =
        roles.iter().filter(|role| role["can"]["edit"] == "guarded").map(|role| role["name"].as_str().unwrap());
    assert_eq!(
        (roles.len(), guarded.collect::<Vec<_>>()),
        (7, vec!["architect", "orchestrator", "reviewer", "tester"])
    );
    assert_eq!(repository.run(&["init", "--team"]).code, 2);
}

#[test]
fn a_card_made_from_the_template_is_a_clean_draft() {
    let repository = Repository::new(&[]);
    repository.run(&["init", "--team"]);
    repository.write("docs/tasks/T-1.md", repository.read("docs/tasks/TEMPLATE.md").replace("T-000", "T-1"));
    assert_clean(&repository);
}

#[test]
fn plain_init_writes_the_same_policy_for_the_same_roles() {
    let repository = Repository::new(&[]);
    repository.run(&["init", "--team"]);
    let policy = repository.read("rolelint.toml");
    std::fs::remove_file(repository.path().join("rolelint.toml")).unwrap();
    repository.run(&["init"]);
    assert!(policy.contains("routing = \"on-demand\"") && policy.contains("must-say"));
    assert_eq!(repository.read("rolelint.toml"), policy);
}

#[test]
fn nothing_is_overwritten_and_other_roles_join_the_registry() {
    let own = [("AGENTS.md", "Be brief.\n"), (".codex/agents/w.toml", &codex_profile("docs writer", ""))];
    let repository = Repository::new(&own);
    assert!(repository.run(&["init", "--team"]).stdout.contains("Kept  AGENTS.md"));
    own.iter().for_each(|(path, text)| assert_eq!(repository.read(path), *text));
    assert_clean(&repository);
    let again = repository.run(&["init"]);
    assert!(again.code == 2 && again.stderr.contains("already there"));
}

#[test]
fn the_policy_records_what_is_declared_and_changes_no_finding() {
    let repository = Repository::new(&[
        (".codex/agents/a.toml", &codex_profile("api.notes", "sandbox_mode = 'read-only'")),
        (".claude/agents/qa.md", "---\nname: qa\ndescription: Tests.\nmodel: opus\n---\n"),
    ]);
    let before = repository.run(&["--format", "json"]).rules();
    repository.run(&["init"]);
    let policy = repository.read("rolelint.toml");
    assert!(policy.contains("[roles.\"api.notes\"]\nkind = \"executor\"\naccess = \"read-only\"\n"), "{policy}");
    assert!(
        policy.contains("codex = \"latest\"\nclaude = \"latest\"\n")
            && policy.contains("[roles.qa]\nkind = \"tester\"")
    );
    assert_eq!(repository.run(&["--format", "json"]).rules(), before);
}
