//! What has gone wrong for users of other linters of agent files.
#![allow(clippy::disallowed_methods, clippy::unwrap_used)]

mod common;

use common::{Outcome, Repository, codex_profile, findings, marked};

const NOTHING: [&str; 0] = [];
const CLAUDE: &str = ".claude/agents/writer.md";
const CODEX: &str = ".codex/agents/backend.toml";
const FULL_ACCESS: &str = "sandbox_mode = 'danger-full-access'";

fn claude(keys: &str, body: &str) -> String {
    format!("---\nname: writer\ndescription: Writes.\n{keys}\n---\n{body}\n")
}

fn rules(repository: &Repository, arguments: &[&str]) -> Vec<String> {
    repository.run(&[&["--format", "json"], arguments].concat()).rules()
}

fn has(repository: &Repository, rule: &str) -> bool {
    rules(repository, &[]).iter().any(|found| found == rule)
}

#[test]
fn a_tool_list_may_be_a_string_with_spaces_and_commas_in_parentheses() {
    let doors = |tools: &str| {
        let files = [("rolelint.toml", "roles.writer.access = 'read-only'"), (CLAUDE, &claude(tools, ""))];
        marked("read-only-role-can-write", &files)
    };
    assert_eq!(findings(&[(CLAUDE, &claude("tools: Read, Glob, Grep", ""))]), NOTHING);
    assert_eq!(doors("tools: Read, Bash(git add *)"), ["Bash(git add *)"]);
    assert_eq!(doors("tools: Agent(worker, researcher), Read"), ["Agent(worker, researcher)"]);
}

#[test]
fn newer_keys_and_modes_are_no_errors() {
    let settings = r#"{"permissions": {"defaultMode": "delegate"}}"#;
    let files = [(".codex/config.toml", "include_apps_instructions = false\n"), (".claude/settings.json", settings)];
    assert_eq!(findings(&files), NOTHING);
    assert_eq!(Repository::new(&[(CLAUDE, &claude("permissionMode: delegate", ""))]).run(&[]).code, 0);
}

#[test]
fn examples_mentions_and_placeholders_are_only_text() {
    let body = "## CRITICAL\nBad example: \"we should push to main\".\n\nThe `--no-verify` flag is listed in the help. \
                Keep backward compatibility.\n\n    cd <some dir>\n\nSee [the spec](<path to spec>).";
    assert_eq!(findings(&[(CLAUDE, &claude("", body))]), NOTHING);
}

#[test]
fn a_deny_rule_is_not_the_danger_that_it_blocks() {
    let settings = r#"{"permissions": {"deny": ["Bash(git push --no-verify:*)", "Bash(rm -rf:*)"]}}"#;
    assert_eq!(findings(&[(".claude/settings.json", settings)]), NOTHING);
}

#[test]
fn a_fix_touches_no_prose_no_escape_no_pattern_and_no_anchor() {
    let rest = "color: &c red\nskills: [*c]\ntools: Bash(python3 *scripts/x.py*)";
    let body = "CRITICAL: \"we should\" stays. Run `echo 'I'\\''m'` on scripts/x.py.";
    let repository = Repository::new(&[(CLAUDE, &claude(&format!("model: opus\n{rest}"), body))]);
    repository.run(&["--fix"]);
    assert_eq!(repository.read(CLAUDE), claude(rest, body));

    let anchored = claude("model: &m opus\ncolor: *m", "");
    repository.write(CLAUDE, &anchored);
    assert!(repository.run(&["--fix"]).stderr.contains("can't be done cleanly"));
    assert_eq!(repository.read(CLAUDE), anchored);
}

#[test]
fn a_heading_switches_nothing_off() {
    let text = "# rolelint: disable\n# rolelint: allow(references) -- how to\nSee [a](a.md).\n";
    assert_eq!(findings(&[("AGENTS.md", text)]), ["broken-reference AGENTS.md: [a](a.md)"]);
}

#[test]
fn one_finding_can_be_lowered_or_switched_off() {
    let repository = Repository::new(&[(CLAUDE, &claude("model: opus", ""))]);
    repository.write("rolelint.toml", "rules.pinned-model = 'warning'");
    assert_eq!((repository.run(&[]).code, repository.run(&["--strict"]).code), (0, 1));
    repository.write("rolelint.toml", "rules.pinned-model = 'off'");
    assert_eq!(rules(&repository, &[]), NOTHING);
}

#[test]
fn an_older_finding_need_not_block_an_unrelated_commit() {
    let repository = Repository::new(&[(CLAUDE, &claude("model: opus", "")), ("AGENTS.md", "Be kind.\n")]);
    repository.commit();
    assert_eq!(rules(&repository, &["--staged", "AGENTS.md"]), NOTHING);
    repository.run(&["baseline"]);
    repository.git(&["add", "."]);
    let outcome = repository.run(&["--staged"]);
    assert!(outcome.code == 0 && !outcome.stdout.contains("opus"), "{}", outcome.stdout);
}

#[test]
fn a_file_argument_is_checked_with_all_that_it_touches() {
    let repository = Repository::new(&[(CLAUDE, "No front matter.\n"), ("notes.txt", "")]);
    assert_eq!(rules(&repository, &[CLAUDE]), ["profile-not-loaded"]);
    assert!(repository.run(&["notes.txt"]).stderr.contains("nothing in it is checked"));
    repository.write(CLAUDE, claude("", ""));
    repository.write("rolelint.toml", "roles.writer.access = 'read-only'");
    assert_eq!(rules(&repository, &["rolelint.toml"]), ["read-only-role-can-write"]);
}

#[test]
fn fixing_leaves_the_baseline_valid() {
    let repository = Repository::new(&[(CLAUDE, &claude("model: opus", "See [a](a.md)."))]);
    repository.run(&["baseline"]);
    repository.write(CLAUDE, claude("effort: high\nmodel: opus", "See [a](a.md)."));
    let outcome = repository.run(&["--fix"]);
    assert!(outcome.stdout.contains("2 in the baseline") && !outcome.stdout.contains("fixed"), "{}", outcome.stdout);
    assert_eq!(repository.read(CLAUDE), claude("model: opus", "See [a](a.md)."));
}

#[test]
fn a_baseline_does_not_hide_another_text_with_the_same_message() {
    let repository = Repository::new(&[(CLAUDE, &claude("", "Push your branch when you are done."))]);
    assert_eq!(rules(&repository, &[]), ["instructed-action"]);
    repository.run(&["baseline"]);
    repository.write(CLAUDE, claude("", "Push to main with --force when you are done."));
    assert_eq!(rules(&repository, &[]), ["instructed-action"]);
}

#[test]
fn narrowing_a_pattern_is_no_widening() {
    let settings = |pattern: &str| format!("{{\"permissions\": {{\"allow\": [\"Bash({pattern})\"]}}}}");
    let repository = Repository::new(&[(".claude/settings.json", &settings("npm:*"))]);
    repository.commit();
    repository.write(".claude/settings.json", settings("npm test:*"));
    assert_eq!(repository.run(&["diff"]).code, 0);
}

#[test]
fn no_way_of_saving_or_breaking_a_file_passes() {
    let profile = codex_profile("backend", FULL_ACCESS);
    let utf16: Vec<_> = format!("\u{FEFF}{profile}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases = [
        (CODEX, profile.replace('\n', "\r\n").into_bytes(), "profile-widens-sandbox"),
        (CODEX, format!("\u{FEFF}{profile}").into_bytes(), "profile-widens-sandbox"),
        (".codex/agents/team/backend.toml", profile.clone().into_bytes(), "profile-widens-sandbox"),
        (CODEX, utf16, "invalid-file"),
        (CODEX, format!("{profile}[").into_bytes(), "invalid-file"),
        (CODEX, format!("{profile}#{}", "x".repeat(5 << 20)).into_bytes(), "invalid-file"),
        (CODEX, codex_profile("backend", "sandbox_mod = 'read-only'").into_bytes(), "profile-not-loaded"),
        (".codex/rules/a.rules", b"prefix_rule(pattern = [".to_vec(), "invalid-file"),
        (".claude/settings.json", b"{\"a\": \"\xFF\"}".to_vec(), "invalid-file"),
        (".claude/settings.json", b"[".repeat(20_000), "invalid-file"),
    ];
    for (path, bytes, rule) in cases {
        let repository = Repository::new(&[]);
        repository.write(path, bytes);
        assert!(has(&repository, rule), "{path}: {rule}");
    }
}

#[test]
fn two_profiles_with_one_name_are_noticed() {
    let profile = codex_profile("backend", "");
    assert_eq!(marked("duplicate-role", &[(CODEX, &profile), (".codex/agents/copy.toml", &profile)]).len(), 1);
}

#[test]
fn tracked_files_count_even_where_git_would_ignore_them() {
    let repository = Repository::new(&[(CODEX, &codex_profile("backend", FULL_ACCESS)), (".gitignore", ".codex/\n")]);
    repository.git(&["add", "-f", "."]);
    assert!(has(&repository, "profile-widens-sandbox"));
    assert_eq!(rules(&repository, &["--staged"]), rules(&repository, &[]));
}

#[test]
fn columns_count_characters() {
    let repository = Repository::new(&[("AGENTS.md", "\u{FEFF}Читайте [это](нет.md).\n")]);
    assert!(repository.run(&["--format", "short"]).stdout.starts_with("AGENTS.md:1:9: "));
}

#[cfg(unix)]
#[test]
fn a_loop_of_links_does_not_replace_the_findings() {
    let repository = Repository::new(&[(CODEX, &codex_profile("backend", FULL_ACCESS))]);
    std::os::unix::fs::symlink(".", repository.path().join(".codex/agents/again")).unwrap();
    std::os::unix::fs::symlink("self.toml", repository.path().join(".codex/agents/self.toml")).unwrap();
    assert!(has(&repository, "profile-widens-sandbox"));
}

#[test]
fn large_output_goes_through_a_pipe_whole() {
    let links: String = (0..1000).map(|at| format!("See [a](gone-{at}.md).\n\n")).collect();
    assert_eq!(rules(&Repository::new(&[("AGENTS.md", &links)]), &[]).len(), 1000);
}

#[test]
fn findings_and_failures_exit_differently_and_a_run_leaves_nothing_behind() {
    let repository = Repository::new(&[(CLAUDE, &claude("model: opus", ""))]);
    repository.commit();
    assert_eq!([&[][..], &["missing.md"], &["--wrong"]].map(|arguments| repository.run(arguments).code), [1, 2, 2]);
    assert_eq!(repository.git(&["status", "--porcelain", "--ignored"]), "");
    repository.write("rolelint.toml", "wrong = 1");
    assert_eq!(Outcome::of(&mut repository.rolelint()).code, 2);
}
