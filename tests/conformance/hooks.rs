//! Whether Codex loads the guard wherever we say that a role is guarded.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::case::{Case, Choices, fixtures, generated};
use crate::codex::{Codex, layers};
use crate::mock::Mock;
use crate::tally::{REMARKS, compare, only};

#[test]
#[ignore = "needs Codex: use tests/conformance/run"]
fn hooks_load_as_we_say() {
    let mock = Mock::start(|_| None);
    compare(
        "Codex hooks",
        &[("fixtures", fixtures(&[".codex/hooks.json"])), ("generated", generated(hooks))],
        |case| {
            let scratch = case.on_disk();
            let ours = scratch.ask(|setup| layers(setup, "").any(|layer| layer.guard.is_some()));
            let listed = Codex::new(&scratch, "", &mock).hooks();
            let is_guard = |hook: &Value| {
                hook["command"].as_str().is_some_and(|line| line.contains("rolelint guard"))
                    && hook["eventName"] == "preToolUse"
                    && hook["async"] != true
                    && hook["matcher"] != "Bash"
            };
            let mut theirs =
                only("guarded", &listed["hooks"].as_array().is_some_and(|all| all.iter().any(is_guard)).to_string());
            theirs.extend(only(REMARKS, &listed["warnings"].to_string()));
            (only("guarded", &ours.to_string()), theirs)
        },
    );
}

/// Sets one entry of an object, or with `null` removes it.
fn spoil(random: &mut Rng, object: &mut Value, entries: &[&str]) {
    let (key, value) = random.pick(entries).split_once('=').unwrap();
    match serde_json::from_str(value).unwrap() {
        _ if !random.one_in(5) => {}
        Value::Null => drop(object.as_object_mut().unwrap().remove(key)),
        value => object[key] = value,
    }
}

fn hooks(random: &mut Rng, case: &mut Case) {
    let mut group = |command: &str| {
        let mut handler = json!({ "type": "command", "command": command });
        let entries = [
            "type=null",
            "type=\"prompt\"",
            "type=\"shell\"",
            "command=null",
            "command=[\"ls\"]",
            "async=true",
            "async=\"no\"",
            "timeout=5",
            "timeout=\"5\"",
            "timeout=1.5",
            "other=1",
        ];
        spoil(random, &mut handler, &entries);
        let mut group = json!({ "hooks": [handler] });
        spoil(
            random,
            &mut group,
            &["matcher=\"*\"", "matcher=\"\"", "matcher=\"Bash\"", "matcher=[]", "hooks={}", "other=1"],
        );
        group
    };
    let mut events = json!({ "PreToolUse": [group("rolelint guard")], "Stop": [group("true")] });
    spoil(random, &mut events, &["Stop=3", "Stop={}", "Other=3", "PreToolUse=null", "preToolUse=[]"]);
    let mut file = json!({ "hooks": events });
    spoil(random, &mut file, &["description=\"Ours\"", "$schema=\"x\"", "version=1", "hooks=[]"]);
    case.add(".codex/hooks.json", random.saved(&format!("{file:#}")));
    case.add(
        ".codex/config.toml",
        random.pick(&[
            "",
            "",
            "",
            "",
            "",
            "features.hooks = false",
            "features.hooks = true",
            "features.codex_hooks = false",
        ]),
    );
}
