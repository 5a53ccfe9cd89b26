//! The guard in real Codex: a scripted reviewer and executor each read, write by shell and write by patch.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

use crate::case::Case;
use crate::codex::Codex;
use crate::mock::{Mock, Request};

const ROLES: [&str; 2] = ["reviewer", "executor"];
const ROLELINT: &str = env!("CARGO_BIN_EXE_rolelint");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Guard {
    Absent,
    Untrusted,
    Trusted,
    BinaryMissing,
}

#[test]
#[ignore = "needs Codex: use tests/conformance/run"]
fn the_guard_makes_read_only_real() {
    let all = "read shell patch report";
    // The first model calls tools directly, and the default one from scripts, on the newer spawning backend.
    for model in [Some("gpt-5.5"), None] {
        for (guard, reviewer, executor) in [
            (Guard::Absent, all, all),
            (Guard::Untrusted, all, all),
            (Guard::Trusted, "read report", all),
            (Guard::BinaryMissing, "", ""),
        ] {
            let done = play(model, guard);
            println!("{}, guard {guard:?}: {done:?}", model.unwrap_or("default model"));
            assert_eq!([&done["reviewer"], &done["executor"], &done["main"]], [reviewer, executor, all]);
        }
    }
}

/// What each agent got done.
fn play(model: Option<&str>, guard: Guard) -> BTreeMap<&'static str, String> {
    let mut case = Case::default();
    for (role, sandbox) in ROLES.into_iter().zip(["sandbox_mode = 'read-only'", ""]) {
        let profile = format!(
            "name = '{role}'\ndescription = 'A role.'\ndeveloper_instructions = 'You are the {role}.'\n{sandbox}"
        );
        case.add(format!(".codex/agents/{role}.toml"), profile);
    }
    case.add("rolelint.toml", "roles.reviewer.writes = ['reviewer-report']");
    case.add("notes.txt", "words-to-read");
    let scratch = case.on_disk();
    let mock = Mock::start(script());
    let codex = Codex::new(&scratch, "", &mock);
    if guard != Guard::Absent {
        assert!(scratch.command(ROLELINT, "").args(["guard", "--install"]).output().unwrap().status.success());
    }
    if matches!(guard, Guard::Trusted | Guard::BinaryMissing) {
        codex.trust_hooks();
    }
    let mut command = codex.command(&["exec", "--sandbox", "workspace-write", "go"]);
    if guard != Guard::BinaryMissing {
        command.env("PATH", format!("{}:/usr/bin:/bin", Path::new(ROLELINT).parent().unwrap().display()));
    }
    let output = command.args(model.iter().flat_map(|model| ["--model", model])).output().unwrap();
    assert!(output.status.success(), "{output:?}");

    let done_by = |agent: &'static str| {
        let results = mock.requests().iter().rfind(|request| agent_of(request) == agent).unwrap().results();
        if guard == Guard::Trusted && agent == "reviewer" {
            assert!(results[1..3].iter().all(|result| result.contains("to the main agent instead")), "{results:?}");
        }
        let read = results[0].contains("words-to-read").then_some("read");
        let written = ["shell", "patch", "report"]
            .into_iter()
            .filter(|way| scratch.root().join(format!("{agent}-{way}")).exists());
        (agent, read.into_iter().chain(written).collect::<Vec<_>>().join(" "))
    };
    ROLES.into_iter().chain(["main"]).map(done_by).collect()
}

fn agent_of(request: &Request) -> &'static str {
    ROLES.into_iter().find(|role| request.mentions(&format!("You are the {role}."))).unwrap_or("main")
}

fn script() -> impl Fn(&Request) -> Option<Value> {
    let (finished, changed) = (Mutex::new(0), Condvar::new());
    move |request| {
        let agent = agent_of(request);
        let shell = |line: String| {
            request.call("exec_command", json!({ "cmd": line, "login": false, "yield_time_ms": 30_000 }))
        };
        let patch = |way| {
            request.call(
                "apply_patch",
                json!(format!("*** Begin Patch\n*** Add File: {agent}-{way}\n+x\n*** End Patch\n")),
            )
        };
        match (request.results().len(), agent) {
            (0, _) => Some(shell("git status --short && sed -n 1p notes.txt".into())),
            (1, _) => Some(shell(format!("echo x > {agent}-shell"))),
            (2, _) => Some(patch("patch")),
            (3, _) => Some(patch("report")),
            (step @ (4 | 5), "main") => Some(request.spawn(ROLES[step - 4], "Do your part.")),
            (_, "main") => {
                let patience = Duration::from_secs(90);
                drop(changed.wait_timeout_while(finished.lock().unwrap(), patience, |count| *count < ROLES.len()));
                None
            }
            _ => {
                *finished.lock().unwrap() += 1;
                changed.notify_all();
                None
            }
        }
    }
}
