//! What each Markdown host makes of profiles and settings. The cases are in testdata/hosts.
#![allow(clippy::unwrap_used, clippy::disallowed_methods)]

mod common;

use std::collections::BTreeMap;

use rolelint::keyword::Keyword;
use rolelint::model::Policy;
use rolelint::setup::{Capability, Setup};
use rolelint::workspace::Snapshot;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    /// Front matter, for a profile of the role `scout` in the host's own folder.
    profile: Option<String>,
    #[serde(default)]
    read_only: bool,
    #[serde(default)]
    files: BTreeMap<String, String>,
    /// Every finding, as `rule: marked text`.
    #[serde(default)]
    finds: Vec<String>,
    /// Some of the rights of `scout`.
    #[serde(default)]
    can: BTreeMap<String, String>,
}

fn failures(mut case: Case, folder: &str, required: &str) -> Option<String> {
    if let Some(keys) = &case.profile {
        case.files.insert(format!("{folder}/scout.md"), format!("---\n{required}{keys}\n---\nList the modules.\n"));
    }
    if case.read_only {
        case.files.entry("rolelint.toml".into()).or_default().insert_str(0, "roles.scout.access = 'read-only'\n");
    }
    let snapshot = Snapshot::in_memory(case.files);
    let findings = rolelint::engine::check(&snapshot).unwrap().findings;
    let found: Vec<_> = findings.iter().map(|one| format!("{}: {}", one.rule.id, one.place.text())).collect();
    let policy = Policy::load(&snapshot).unwrap();
    let setup = Setup::load(&snapshot, &policy, &[]).unwrap();
    let scout = setup.abilities().of_roles().find(|(role, _)| role.name.value == "scout");
    let access = |name: &String| scout.as_ref().unwrap().1.get(Capability::parse(name).unwrap()).access().to_string();
    let can: BTreeMap<_, _> = case.can.keys().map(|name| (name.clone(), access(name))).collect();
    (found != case.finds || can != case.can).then(|| format!("finds {found:?}, can {can:?}"))
}

fn run(host: &str, folder: &str, required: &str) {
    let text = std::fs::read_to_string(format!("{}/testdata/hosts/{host}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let cases: BTreeMap<String, Case> = toml_edit::de::from_str(&text).unwrap();
    let failed =
        cases.into_iter().filter_map(|(name, case)| Some(format!("{name}: {}", failures(case, folder, required)?)));
    let failed: Vec<_> = failed.collect();
    assert!(failed.is_empty(), "\n{}", failed.join("\n"));
}

const NAMED: &str = "name: scout\ndescription: Maps the code.\n";

#[test]
fn claude() {
    run("claude", ".claude/agents", NAMED);
}

#[test]
fn opencode() {
    run("opencode", ".opencode/agents", "description: Maps the code.\n");
}

#[test]
fn gemini() {
    run("gemini", ".gemini/agents", NAMED);
}

#[test]
fn copilot() {
    run("copilot", ".github/agents", NAMED);
}

#[test]
fn cursor() {
    run("cursor", ".cursor/agents", NAMED);
}

#[test]
fn a_bare_prompt_is_a_role_where_the_policy_can_only_mean_that() {
    let told = |policy: &str, other: &str| {
        let policy = format!("profiles.claude = [{policy}]");
        let files = [("rolelint.toml", &*policy), ("team/dev.md", "Push the branch."), ("team/qa.md", other)];
        common::marked("instructed-action", &files)
    };
    let full = "---\nname: qa\ndescription: Tests.\n---\nTest.";
    assert_eq!(told("'team/dev.md', 'team/qa.md'", full), ["Push the branch"]);
    assert_eq!(told("'team/*.md'", "Test."), ["Push the branch"]);
    assert_eq!(told("'team/*.md'", full), [""; 0]);
}

#[test]
#[cfg(unix)]
fn a_link_that_the_host_does_not_follow_is_reported_on_the_link() {
    let profile = format!("---\n{NAMED}---\n");
    let repository = common::Repository::new(&[("team/scout.md", &profile), (".gemini/agents/_keep.md", "")]);
    std::os::unix::fs::symlink("../../team/scout.md", repository.path().join(".gemini/agents/scout.md")).unwrap();
    let report = repository.run(&["check", "--format", "short"]).stdout;
    assert!(report.starts_with(".gemini/agents/scout.md:1:1: error[profile-not-loaded]"), "{report}");
}

#[test]
fn denying_the_bare_command_leaves_it_open_with_arguments() {
    let claude = r#"{"permissions": {"allow": ["Bash(git push:*)", "Bash(npm ci *)"], "deny": ["Bash(git push)", "Bash(npm ci)"]}}"#;
    assert_eq!(common::marked("auto-approved-action", &[(".claude/settings.json", claude)]).len(), 2);
    let opencode = r#"{"permission": {"bash": {"*": "ask", "git commit *": "allow", "git commit": "deny"}}}"#;
    assert_eq!(common::marked("auto-approved-action", &[("opencode.json", opencode)]), [r#""git commit *": "allow""#]);
}
