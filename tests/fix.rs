//! `check --fix` and `--diff`, as a user runs them.
#![allow(clippy::disallowed_methods, clippy::unwrap_used)]

mod common;

use std::fs;

use common::{Outcome, Repository};

const READ_ONLY: (&str, &str) = ("rolelint.toml", "roles.auditor.access = 'read-only'\n");
const CODEX: &str = "name = 'auditor'\ndescription = 'Audits.'\ndeveloper_instructions = 'Work.'\n";

fn markdown(keys: &str) -> String {
    format!("---\nname: auditor\ndescription: Audits.\n{keys}---\nKeep model: opus as it is.\n")
}

/// Repairs one file beside `others`, in each way of saving it, and checks that a second run changes nothing.
fn repairs(others: &[(&str, &str)], path: &str, before: &str, after: &str) {
    let savings: [fn(&str) -> String; 2] =
        [str::to_owned, |text| format!("\u{FEFF}{}", text.trim_end().replace('\n', "\r\n"))];
    for save in savings {
        let repository = Repository::new(&[others, &[(path, &save(before))]].concat());
        let first = repository.run(&["--fix"]);
        assert_eq!(repository.read(path), save(after), "{}{}", first.stdout, first.stderr);
        assert!(!first.stderr.contains("not repaired") && !first.stdout.contains("--fix"), "{}", first.stderr);
        assert_eq!(repository.run(&["--diff"]).code, 0);
    }
}

#[test]
fn pins_go_on_every_host() {
    let pinned = format!("# Why\nmodel = 'a' # for now\nmodel_reasoning_effort = 'high'\n{CODEX}");
    repairs(&[], ".codex/agents/auditor.toml", &pinned, &format!("# Why\n# for now\n{CODEX}"));
    let cases = [
        (".claude/agents/auditor.md", "model: >-\n  opus\neffort: high\n"),
        (".opencode/agents/auditor.md", "model: a/b\noptions:\n  reasoningEffort: high\n  effort: high\n"),
        (".gemini/agents/auditor.md", "model: 'gemini-pro'\n"),
        (".github/agents/auditor.agent.md", "model:\n  - a\n  - b\n"),
        (".cursor/agents/auditor.md", "model: inherit[effort=high]\n"),
    ];
    for (path, keys) in cases {
        repairs(&[], path, &markdown(keys), &markdown(""));
    }
    let settings = "{\n  \"env\": {\n    \"A\": \"1\",\n    \"CLAUDE_CODE_SUBAGENT_MODEL\": \"haiku\"\n  }\n}\n";
    repairs(&[], ".claude/settings.json", settings, "{\n  \"env\": {\n    \"A\": \"1\"\n  }\n}\n");
    let agents = "{\"agent\": {\"a\": {\"mode\": \"all\", /* x */ \"model\": \"a/b\", \"variant\": \"max\"}}}\n";
    repairs(&[], "opencode.jsonc", agents, "{\"agent\": {\"a\": {\"mode\": \"all\" /* x */ }}}\n");
}

#[test]
fn a_read_only_role_gets_its_hosts_restriction() {
    let path = ".codex/agents/auditor.toml";
    repairs(&[READ_ONLY], path, CODEX, &format!("{CODEX}sandbox_mode = \"read-only\"\n"));
    let selecting = |name: &str| format!("default_permissions = \"{name}\"\n{CODEX}");
    repairs(&[READ_ONLY], path, &selecting(":workspace"), &selecting(":read-only"));
    let remembering = markdown("tools: Read\nmemory: project\n");
    repairs(&[READ_ONLY], ".claude/agents/auditor.md", &remembering, &markdown("tools: Read\n"));
    let cases = [
        (".claude/agents/auditor.md", "tools: Read, Grep, Glob\n"),
        (".opencode/agents/auditor.md", "permission:\n  edit: deny\n  bash: deny\n  task: deny\n"),
        (".gemini/agents/auditor.md", "tools: [read_file, glob, grep_search]\n"),
        (".github/agents/auditor.agent.md", "tools: [read, search]\n"),
        (".cursor/agents/auditor.md", "readonly: true\n"),
    ];
    for (path, keys) in cases {
        repairs(&[READ_ONLY], path, &markdown(""), &markdown(keys));
    }
    let config =
        |more: &str| format!("{{\"agent\": {{\"auditor\": {{\"mode\": \"subagent\"{more}}}, \"b\": {{}}}}}}\n");
    let denying = config(r#", "permission": { "edit": "deny", "bash": "deny" }"#);
    repairs(&[READ_ONLY], "opencode.json", &config(""), &denying);
}

#[test]
fn limits_are_lowered_or_stated() {
    let team = [(".codex/agents/auditor.toml", CODEX)];
    repairs(&team, ".codex/config.toml", "agents = { max_threads = 8 }\n", "agents = { max_threads = 3 }\n");
    repairs(&team, ".codex/config.toml", "# Ours\n# Empty\n", "# Ours\n# Empty\n\n[agents]\nmax_threads = 3\n");
    let (profile, variable) = (markdown(""), "CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS");
    let team = [("rolelint.toml", "max-subagents = 2"), (".claude/agents/auditor.md", &profile)];
    repairs(&team, ".claude/settings.json", "{}", &format!("{{\"env\": {{ \"{variable}\": \"2\" }}}}"));
}

#[test]
fn a_wider_sandbox_goes_and_the_rest_of_its_table_stays() {
    let table = |keys: &str| format!("{CODEX}[sandbox_workspace_write]\n{keys}exclude_slash_tmp = true\n");
    let before = table("network_access = true\nwritable_roots = ['/a', '/b']\n");
    repairs(&[], ".codex/agents/auditor.toml", &before, &table("writable_roots = []\n"));
}

fn project_rule(key: &str, fix: &str) -> String {
    format!(
        "severity = 'error'\nsummary = 's'\nfact = 'setting'\nwhen = {key}\nmessage = 'm'\nfix = {{ title = 't', {fix} }}\n"
    )
}

#[test]
fn a_repair_that_would_widen_is_withheld_and_the_others_are_made() {
    let rule = project_rule("{ key = 'tools' }", "remove = 'key'");
    let (limited, open) = (markdown("tools: Read\n"), markdown("").replace("auditor", "other"));
    let repository = Repository::new(&[
        (".rolelint/rules/no-tools.toml", &rule),
        (".claude/agents/auditor.md", &markdown("model: opus\ntools: Read\n")),
        (".claude/agents/other.md", &markdown("tools: '*'\n").replace("auditor", "other")),
    ]);
    let outcome = repository.run(&["--fix"]);
    assert_eq!(repository.read(".claude/agents/auditor.md"), limited);
    assert_eq!(repository.read(".claude/agents/other.md"), open);
    assert!(outcome.stderr.contains("auditor.md:4: `no-tools` is not repaired, because that would widen a right"));
    assert!(outcome.code == 1 && !outcome.stdout.contains("--fix"), "{}", outcome.stdout);
}

#[test]
fn a_repair_that_the_host_would_refuse_is_withheld() {
    let config = "[agents]\nmax_threads = 2\n";
    let repository = Repository::new(&[("rolelint.toml", "max-subagents = 0"), (".codex/config.toml", config)]);
    let outcome = repository.run(&["--fix"]);
    assert_eq!(repository.read(".codex/config.toml"), config);
    assert!(outcome.stderr.contains("the host would not accept the result"), "{}", outcome.stderr);
}

#[test]
fn fixes_that_undo_each_other_change_nothing() {
    let flip = |from: &str, to: &str| {
        project_rule(
            &format!("{{ key = 'color', value = '{from}' }}"),
            &format!("set = 'color', to = '{to}', in = 'key'"),
        )
    };
    let profile = markdown("color: red\n");
    let repository = Repository::new(&[
        (".rolelint/rules/a.toml", &flip("red", "blue")),
        (".rolelint/rules/b.toml", &flip("blue", "red")),
        (".claude/agents/auditor.md", &profile),
    ]);
    let outcome = repository.run(&["--fix"]);
    assert!(outcome.code == 2 && outcome.stderr.contains("never settle"), "{}", outcome.stderr);
    assert_eq!(repository.read(".claude/agents/auditor.md"), profile);
}

#[test]
fn excepted_findings_and_other_paths_are_left_alone() {
    let (pinned, excepted) = (markdown("model: opus\n"), markdown("model: opus # rolelint: allow(pins) -- agreed\n"));
    let paths = [".claude/agents/a.md", ".cursor/agents/b.md", ".gemini/agents/c.md"];
    let repository = Repository::new(&[(paths[0], &pinned), (paths[1], &pinned), (paths[2], &excepted)]);
    assert_eq!(repository.run(&["--fix", ".claude", ".gemini"]).code, 0);
    assert_eq!(paths.map(|path| repository.read(path)), [markdown(""), pinned, excepted]);
}

#[test]
fn the_diff_changes_nothing_and_applies_as_a_patch() {
    let (path, pinned) =
        (".claude/agents/an auditor.md", format!("\u{FEFF}{}", markdown("model: opus\n").replace('\n', "\r\n")));
    let files = [(path, pinned.as_str()), (".codex/config.toml", "[agents]\nmax_threads = 9")];
    let (patched, fixed) = (Repository::new(&files), Repository::new(&files));
    let diff = patched.run(&["--diff"]);
    assert_eq!((diff.code, patched.read(path)), (1, pinned.clone()));
    patched.write("repairs.patch", &diff.stdout);
    patched.git(&["apply", "repairs.patch"]);
    let said = "Repaired .claude/agents/an auditor.md\nRepaired .codex/config.toml\nMade 2 repairs in 2 files.\n";
    assert_eq!(fixed.run(&["--fix"]).stderr.replace('\\', "/"), said);
    for (path, before) in files {
        assert!(patched.read(path) == fixed.read(path) && fixed.read(path) != before, "{path}");
    }
}

#[test]
fn thousands_of_pins_in_one_file_all_go() {
    let config = |keys: &str| {
        let agents: Vec<_> = (0..2000).map(|at| format!("\"a{at}\":{{{keys}\"mode\":\"all\"}}")).collect();
        format!("{{\"permission\":\"ask\",\"agent\":{{{}}}}}", agents.join(","))
    };
    let repository = Repository::new(&[("opencode.json", &config("\"model\":\"a/b\","))]);
    repository.run(&["--fix", "--format", "short"]);
    assert_eq!(repository.read("opencode.json"), config(""));
}

#[cfg(unix)]
#[test]
fn modes_and_links_are_kept_and_nothing_outside_is_written() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let pinned = markdown("model: opus\n");
    let repository = Repository::new(&[("app/rolelint.toml", ""), ("app/team/a.md", &pinned), ("outside.md", &pinned)]);
    let (app, agents) = (repository.path().join("app"), repository.path().join("app/.claude/agents"));
    fs::create_dir_all(&agents).unwrap();
    symlink("../../team/a.md", agents.join("a.md")).unwrap();
    symlink("../../../outside.md", agents.join("b.md")).unwrap();
    fs::set_permissions(app.join("team/a.md"), fs::Permissions::from_mode(0o540)).unwrap();
    Outcome::of(repository.rolelint().current_dir(&app).arg("--fix"));
    assert_eq!([repository.read("app/team/a.md"), repository.read("outside.md")], [markdown(""), pinned]);
    assert!(agents.join("a.md").is_symlink());
    assert_eq!(fs::metadata(app.join("team/a.md")).unwrap().permissions().mode() & 0o777, 0o540);
    assert_eq!(fs::read_dir(app.join("team")).unwrap().count(), 1);
}

#[test]
fn a_repair_above_the_current_folder_is_named_in_full() {
    let repository = Repository::new(&[(".claude/agents/a.md", &markdown("model: opus\n")), ("web/index.html", "")]);
    let said =
        common::Outcome::of(repository.rolelint().arg("--fix").current_dir(repository.path().join("web"))).stderr;
    let whole = repository.path().canonicalize().unwrap().join(".claude/agents/a.md");
    assert!(said.starts_with(&format!("Repaired {}\n", whole.display())), "{said}");
}
