//! `rolelint roles` in each of its formats.
#![allow(clippy::unwrap_used)]

mod common;

use common::{Repository, codex_profile};

fn team() -> Repository {
    Repository::new(&[
        (".codex/agents/reviewer.toml", &codex_profile("reviewer", "sandbox_mode = 'read-only'")),
        (".codex/agents/backend.toml", &codex_profile("backend", "")),
        (".claude/agents/reviewer.md", "---\nname: reviewer\ndescription: Reviews.\ntools: Read, Bash\n---\n"),
        (".claude/settings.json", r#"{"permissions": {"allow": ["Bash(git push:*)"]}}"#),
        ("rolelint.toml", "roles.backend.hands-off-to = ['reviewer']"),
    ])
}

#[test]
fn the_table_shows_declared_against_effective() {
    let table = team().run(&["roles"]).stdout;
    let expected = "\
role     host   declared  edit shell network delegate unasked
backend  codex  -         yes  yes   ask     yes      delete secrets
reviewer codex  read-only yes! yes   ask     yes      delete secrets
reviewer claude read-only no   ask!  no      no       push
";
    assert!(table.starts_with(expected), "{table}");
    assert!(table.lines().all(|line| line.chars().count() <= 80));
}

#[test]
fn a_name_shows_the_lines_behind_each_right() {
    let team = team();
    let text = team.run(&["roles", "Reviewer"]).stdout;
    assert!(text.contains("  push     yes     .claude/settings.json:1  \"Bash(git push:*)\"\n"), "{text}");
    assert!(text.contains("The host ignores its restriction: .codex/agents/reviewer.toml:1"), "{text}");
    let misspelt = team.run(&["roles", "reveiwer"]);
    assert!(misspelt.code == 2 && misspelt.stderr.contains("did you mean `reviewer`?"));
}

#[test]
fn json_has_every_capability() {
    let role = &team().run(&["roles", "--format", "json"]).json()["roles"][2];
    assert_eq!(
        (&role["host"], &role["kind"], &role["declared"]),
        (&"claude".into(), &"reviewer".into(), &"read-only".into())
    );
    assert_eq!(role["can"].as_object().unwrap().len(), 13);
    assert_eq!(
        (&role["can"]["edit"], &role["can"]["push"], &role["can"]["merge"]),
        (&"no".into(), &"yes".into(), &"ask".into())
    );
}

#[test]
fn the_markdown_table_is_a_registry_that_check_accepts() {
    let team = team();
    let (before, table) =
        (team.run(&["--format", "json"]).rules(), team.run(&["roles", "--format", "markdown"]).stdout);
    team.write("docs/AGENT_ROLES.md", &table);
    assert!(team.run(&[]).stdout.contains("registry: docs/AGENT_ROLES.md"));
    assert_eq!(team.run(&["--format", "json"]).rules(), before);
    assert_eq!(team.run(&["roles", "--format", "markdown"]).stdout, table);
}

#[test]
fn names_stay_text_in_a_diagram() {
    let team = team();
    team.write(".codex/agents/odd.toml", codex_profile(r#"end\"] --> x"#, ""));
    let diagram = team.run(&["roles", "--format", "mermaid"]).stdout;
    assert!(
        diagram.contains("  n0 -->|hands off| n2\n") && diagram.contains("[\"end#34;#93; --#62; x<br/>"),
        "{diagram}"
    );
}
