//! `rolelint guard`: what it lets each role do, how it fails, and how it is installed.
#![cfg(unix)]
#![allow(clippy::disallowed_methods, clippy::unwrap_used)]

mod common;

use std::io::{Seek, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use common::{Outcome, Repository, codex_profile};
use rolelint::guard::{self, Call, HOOK_COMMAND, HOOKS_FILE};
use serde_json::{Value, json};

const POLICY: &str = r#"
roles.reviewer.writes = ["reports/**", "notes/*.md"]
roles.tester.writes = ["reports/**", "notes/*.md"]
roles.orchestrator.access = "read-only"
roles.explorer.access = "read-only"
main.may = ["make deploy-stage", "./scripts/ship.sh", "git push"]
guard = { read-commands = ["make list-targets"], read-tools = ["mcp__docs__*", "tracker/get_*"] }
"#;

const REGISTRY: &str = "| Role | Write mode |\n|---|---|\n| architect | read-only |\n| backend | inherit |\n";

fn team() -> Repository {
    let repository = Repository::new(&[
        ("rolelint.toml", POLICY),
        ("docs/AGENT_ROLES.md", REGISTRY),
        (".gitignore", "target/\n"),
        ("package.json", r#"{"scripts": {"stage": "make deploy-stage"}}"#),
        (".codex/agents/reviewer.toml", &codex_profile("reviewer", "sandbox_mode = 'read-only'")),
    ]);
    for role in ["architect", "backend", "orchestrator", "tester"] {
        repository.write(&format!(".codex/agents/{role}.toml"), codex_profile(role, ""));
    }
    for path in ["src/a.rs", "list.txt", "reports/old.md", "reports/deep/a.md"] {
        repository.write(path, "a\n");
    }
    for (link, target) in [("src", "../src"), ("file", "../src/a.rs"), ("nothing", "../src/b.rs"), ("outside", "../..")]
    {
        symlink(target, repository.path().join(format!("reports/to-{link}"))).unwrap();
    }
    repository.git(&["add", "-A"]);
    repository
}

/// The input as Codex writes it, keys in its order. An empty role is the main thread.
fn input(role: &str, folder: &Path, tool: &str, arguments: &Value) -> String {
    let agent = if role.is_empty() { String::new() } else { format!(r#""agent_id":"1","agent_type":"{role}","#) };
    let folder = json!(folder);
    format!(r#"{{{agent}"cwd":{folder},"hook_event_name":"PreToolUse","tool_name":"{tool}","tool_input":{arguments}}}"#)
}

fn verdict_in(session: &Path, folder: &Path, role: &str, tool: &str, arguments: Value) -> Result<(), String> {
    let call = Call::read(input(role, folder, tool, &arguments).as_bytes())?;
    call.map_or(Ok(()), |call| guard::judge(&call, session))
}

fn verdict(team: &Repository, role: &str, tool: &str, arguments: Value) -> Result<(), String> {
    verdict_in(team.path(), team.path(), role, tool, arguments)
}

fn shell(team: &Repository, role: &str, line: &str) -> Result<(), String> {
    verdict(team, role, "Bash", json!({ "command": line }))
}

fn patch(team: &Repository, role: &str, body: &str) -> Result<(), String> {
    verdict(team, role, "apply_patch", json!({ "command": format!("*** Begin Patch\n{body}\n*** End Patch\n") }))
}

/// `lines` has one shell line on each of its own, with `⏎` for a line break.
fn assert_all(role: &str, lines: &str, are_allowed: bool) {
    let team = team();
    let verdicts = lines.lines().map(|line| (line, shell(&team, role, &line.replace('⏎', "\n"))));
    let wrong = verdicts.filter(|(_, verdict)| verdict.is_ok() != are_allowed);
    let wrong: Vec<_> = wrong.map(|(line, verdict)| format!("{line}\n    {verdict:?}")).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn fed(command: &mut Command, input: impl AsRef<[u8]>) -> Outcome {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).and_then(|()| file.rewind()).unwrap();
    Outcome::of(command.stdin(file))
}

#[test]
fn a_read_only_role_can_do_its_everyday_reading() {
    assert_all("reviewer", include_str!("../testdata/guard/reading.txt"), true);
}

#[test]
fn a_read_only_role_has_no_way_to_write() {
    assert_all("reviewer", include_str!("../testdata/guard/writing.txt"), false);
}

#[test]
fn a_tester_runs_tests_but_does_not_edit() {
    assert_all("tester", include_str!("../testdata/guard/testing.txt"), true);
    assert_all("tester", include_str!("../testdata/guard/reading.txt"), true);
    assert_all("tester", include_str!("../testdata/guard/editing.txt"), false);
}

#[test]
fn an_executor_and_the_main_thread_are_untouched() {
    assert_all("backend", include_str!("../testdata/guard/editing.txt"), true);
    assert_all("", include_str!("../testdata/guard/writing.txt"), true);
}

#[test]
fn main_commands_are_kept_from_every_subagent() {
    let lines = "make deploy-stage\nmake -j4 test deploy-stage\nA=1 sudo make deploy-stage\nls && git -C . push origin\n\
                 bash -lc 'make deploy-stage'\necho $(make deploy-stage)\nnpm run stage\nbash scripts/ship.sh\n\
                 cd scripts && ./ship.sh";
    ["backend", "default", "tester"].iter().for_each(|role| assert_all(role, lines, false));
    assert_all("", lines, true);
    assert_all("backend", "make deploy-stage-docs\necho make deploy-stage\ncat scripts/ship.sh\ngit stash push", true);
}

#[test]
fn a_patch_stays_within_writes() {
    let team = team();
    let absolute = format!("*** Add File: {}/reports/new.md\n+x", team.path().display());
    for role in ["reviewer", "tester"] {
        for body in ["*** Add File: reports/new.md\n+*** Add File: x", "*** Delete File: reports/old.md", &absolute] {
            assert_eq!(patch(&team, role, body), Ok(()));
        }
        for body in [
            "*** Add File: x\n+x",
            "*** Add File: target/x\n+x",
            "*** Add File: /tmp/x\n+x",
            "*** Delete File: src/a.rs",
            "*** Update File: reports/old.md\n*** Move to: src/b.rs\n@@\n-a\n+b",
            "*** Update File: src/a.rs\n*** Move to: reports/a.rs\n@@\n-a\n+b",
            "*** Add File: reports/new.md\n+x\n  *** Add File: x\r\n+x",
            "*** Add File:  reports/new.md\n+x",
            "*** Add File: reports/../x\n+x",
            "*** Update File: reports/to-file\n@@\n-a\n+b",
            "*** Add File: reports/new.md\n+x\n*** Copy to: x",
            "",
        ] {
            assert!(patch(&team, role, body).is_err(), "{role}: {body}");
        }
    }
    assert_eq!(patch(&team, "backend", "*** Add File: x\n+x"), Ok(()));
}

#[test]
fn the_reason_says_what_to_do_instead() {
    assert_eq!(
        shell(&team(), "reviewer", "ls > x").unwrap_err(),
        "role `reviewer` is read-only (.codex/agents/reviewer.toml:1), and a redirection would write `x`. You may write \
         to `reports/**`, `notes/*.md`. Keep to commands that only read, and return any text or change to the main \
         agent instead."
    );
}

#[test]
fn any_source_can_declare_a_role_read_only() {
    let team = team();
    team.write(".gitignore", ".codex/\n");
    team.write(".codex/agents/local.toml", codex_profile("local", "sandbox_mode = 'read-only'"));
    for (role, source) in
        [("architect", "AGENT_ROLES.md:3"), ("explorer", "rolelint.toml:5"), ("local", "local.toml:1")]
    {
        assert!(shell(&team, role, "touch x").unwrap_err().contains(source), "{role}");
    }
    assert_eq!(shell(&team, "worker", "touch x"), Ok(()));
}

#[test]
fn tools_need_the_policys_word() {
    let team = team();
    let allows = |role, tool| verdict(&team, role, tool, json!({})).is_ok();
    for tool in ["view_image", "collaborationwait_agent", "mcp__docs__search", "mcp__tracker__get_issue"] {
        assert!(allows("reviewer", tool), "{tool}");
    }
    for tool in ["mcp__tracker__close_issue", "mcp__other__get_issue", "js_repl", "collaborationfollowup_task"] {
        assert!(!allows("reviewer", tool) && allows("tester", tool), "{tool}");
    }
    assert!(!allows("tester", "mcp__files__write_file") && allows("orchestrator", "collaborationfollowup_task"));
}

#[test]
fn only_a_coordinator_starts_a_writer() {
    let team = team();
    for tool in ["spawn_agent", "collaborationspawn_agent"] {
        let starts = |role, other: Option<&str>| verdict(&team, role, tool, json!({ "agent_type": other })).is_ok();
        assert!(starts("reviewer", Some("architect")) && starts("orchestrator", Some("backend")));
        assert!(
            !starts("reviewer", Some("backend")) && !starts("reviewer", Some("tester")) && !starts("reviewer", None)
        );
    }
}

#[test]
fn the_folder_of_a_call_moves_its_paths_but_not_its_rules() {
    let (team, elsewhere) = (team(), Repository::new(&[]));
    team.write("other/rolelint.toml", "roles.reviewer.writes = ['**']");
    let touches = |session: &Path, folder: &Path| {
        verdict_in(session, folder, "reviewer", "Bash", json!({ "command": "touch x" })).is_ok()
    };
    assert!(touches(team.path(), &team.path().join("reports")));
    for folder in [&team.path().join("other"), &team.path().join("reports/to-src"), elsewhere.path()] {
        assert!(!touches(team.path(), folder), "{}", folder.display());
    }
    assert!(!touches(&team.path().join("other"), &team.path().join("other")));
    assert!(!touches(elsewhere.path(), team.path()));
}

#[test]
fn a_role_of_a_subfolder_counts_there() {
    let team = team();
    team.write("api/.codex/agents/backend.toml", codex_profile("backend", "sandbox_mode = 'read-only'"));
    let api = team.path().join("api");
    let touches = |session| verdict_in(session, &api, "backend", "Bash", json!({ "command": "touch x" })).is_ok();
    assert!(touches(team.path()) && !touches(&api));
}

#[test]
fn every_failure_blocks_a_subagent_and_spares_the_main_thread() {
    let team = team();
    let code = |flags: &[&str], role, arguments: &Value| {
        let outcome = fed(team.rolelint().arg("guard").args(flags), input(role, team.path(), "Bash", arguments));
        assert_eq!((outcome.stdout.is_empty(), outcome.stderr.is_empty()), (true, outcome.code == 0));
        outcome.code
    };
    let codes = |flags: &[&str], arguments: Value| (code(flags, "backend", &arguments), code(flags, "", &arguments));
    assert_eq!(codes(&[], json!({ "command": "touch x" })), (0, 0));
    assert_eq!(codes(&["--no-such-flag"], json!({ "command": "ls" })), (2, 0));
    assert_eq!(codes(&[], json!({ "command": 7 })), (2, 0));
    assert_eq!(codes(&[], json!({ "command": "x".repeat(5 << 20) })), (2, 0));
    team.write(".codex/agents/backend.toml", "name = ");
    assert_eq!(codes(&[], json!({ "command": "touch x" })), (2, 0));
    team.write("rolelint.toml", "no-such-key = 1");
    assert_eq!(codes(&[], json!({ "command": "ls" })), (2, 0));
    for garbage in [&b""[..], b"[]", b"{\"agent_type\":", b"\xff", b"{\"agent_type\":1}"] {
        assert_eq!(fed(team.rolelint().arg("guard"), garbage).code, 2);
    }
}

#[test]
fn a_call_does_not_open_the_git_index() {
    let team = team();
    let index = team.path().join(".git/index");
    // Whoever opens a pipe that has no writer waits for ever.
    std::fs::remove_file(&index).unwrap();
    assert!(Command::new("mkfifo").arg(index).status().unwrap().success());
    let (answer, answers) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        answer.send(
            ["git diff", "touch reports/new.md", "touch src/new.rs"].map(|line| shell(&team, "reviewer", line).is_ok()),
        )
    });
    assert_eq!(answers.recv_timeout(std::time::Duration::from_secs(120)), Ok([true, true, false]));
}

#[test]
fn the_installed_command_covers_a_missing_or_dying_binary() {
    let team = team();
    team.write("dying/rolelint", "#!/bin/sh\nkill -9 $$\n");
    std::fs::set_permissions(team.path().join("dying/rolelint"), PermissionsExt::from_mode(0o755)).unwrap();
    let codes = |path: &Path| {
        let arguments = json!({ "agent_type": "backend", "command": "echo '{}\"agent_id\"' > x" });
        ["reviewer", "backend", ""].map(|role| {
            let mut hook = team.command("/bin/sh");
            let outcome =
                fed(hook.args(["-c", HOOK_COMMAND]).env("PATH", path), input(role, team.path(), "Bash", &arguments));
            assert!(outcome.code == 0 || !outcome.stderr.is_empty());
            outcome.code
        })
    };
    assert_eq!(codes(Path::new(env!("CARGO_BIN_EXE_rolelint")).parent().unwrap()), [2, 0, 0]);
    assert_eq!(codes(&team.path().join("missing")), [2, 2, 0]);
    assert_eq!(codes(&team.path().join("dying")), [2, 2, 0]);
}

#[test]
fn installing_ends_the_warning_and_can_be_repeated() {
    let team = team();
    let is_warned = || team.run(&["--format", "json"]).rules().contains(&"read-only-not-enforced".to_owned());
    assert!(is_warned());
    let first = team.run(&["guard", "--install"]);
    assert!(first.code == 0 && first.stdout.contains("trust") && !is_warned());
    let installed = team.read(HOOKS_FILE);
    assert!(team.run(&["guard", "--install"]).stdout.contains("already"));
    assert_eq!(team.read(HOOKS_FILE), installed);
    team.write(".codex/config.toml", "features.hooks = false");
    assert!(team.run(&["guard", "--install"]).stderr.contains("turns hooks off"));
    team.write(HOOKS_FILE, r#"{"$schema": "x"}"#);
    assert!(team.run(&["guard", "--install"]).stderr.contains("because of `$schema` in line 1"));
    for broken in ["{", "[]", r#"{"hooks": []}"#, r#"{"hooks": {"PreToolUse": {}}}"#] {
        team.write(HOOKS_FILE, broken);
        assert_eq!((team.run(&["guard", "--install"]).code, team.read(HOOKS_FILE).as_str()), (2, broken));
    }
}

#[test]
fn installing_keeps_what_is_there() {
    let own = json!({ "matcher": "Bash", "hooks": [{ "type": "command", "command": "rolelint guard" }] });
    let ours = json!({ "hooks": [{ "type": "command", "command": HOOK_COMMAND }] });
    for (before, after) in [
        (json!({}), json!({ "hooks": { "PreToolUse": [ours] } })),
        (json!({ "hooks": { "PreToolUse": [] } }), json!({ "hooks": { "PreToolUse": [ours] } })),
        (json!({ "hooks": { "Stop": [own] } }), json!({ "hooks": { "Stop": [own], "PreToolUse": [ours] } })),
        (json!({ "hooks": { "PreToolUse": [own] } }), json!({ "hooks": { "PreToolUse": [own, ours] } })),
    ] {
        for text in [
            before.to_string(),
            format!("{before:#}"),
            format!("{before:#}\n").replace("  ", "\t").replace('\n', "\r\n"),
        ] {
            let merged = guard::with_hook(Some(&text)).unwrap();
            assert_eq!(serde_json::from_str::<Value>(&merged).unwrap(), after);
            assert_eq!(guard::with_hook(Some(&merged)).unwrap(), merged);
            let mut kept = merged.chars();
            assert!(text.chars().all(|old| kept.any(|new| new == old)), "{merged}");
        }
    }
    let fresh = guard::with_hook(None).unwrap();
    assert!(
        fresh.starts_with("{\n  \"hooks\": {\n    \"PreToolUse\": [\n      {\n") && fresh.ends_with("    ]\n  }\n}\n")
    );
}

#[test]
fn no_line_makes_it_panic() {
    let team = team();
    let words: Vec<_> =
        include_str!("../testdata/guard/writing.txt").split_inclusive([' ', '=', '-', '$', '\n']).collect();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..400 {
        let start = random.usize(..words.len() - 8);
        let pick = |word| [word, word, word, word, words[random.usize(..words.len())], "é"][random.usize(..6)];
        let line: String = words[start..start + 8].iter().copied().map(pick).collect();
        let with_write = format!("touch x\n{line}");
        assert!(shell(&team, "tester", &line).is_ok() || shell(&team, "reviewer", &line).is_err(), "{line}");
        assert!(shell(&team, "reviewer", &with_write).is_err(), "{with_write}");
    }
}
