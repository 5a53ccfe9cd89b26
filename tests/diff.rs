//! `rolelint diff`: what counts as widening, and what never does.
#![allow(clippy::unwrap_used)]

mod common;

use common::{Repository, codex_profile};
use rolelint::compare::{Direction, Side, compare};
use rolelint::model::Policy;
use rolelint::workspace::Snapshot;

type Files<'a> = &'a [(&'a str, &'a str)];

const SETTINGS: &str = ".claude/settings.json";
const POLICY: &str = "rolelint.toml";
const SCOUT: &str = ".claude/agents/scout.md";

/// Each widening as the sign of its cause and the text there.
fn widenings(before: Files<'_>, after: Files<'_>) -> Vec<String> {
    let [before, after] = [before, after].map(|files| Snapshot::in_memory(files.iter().copied()));
    let (old_policy, new_policy) = (Policy::load(&before).unwrap(), Policy::load(&after).unwrap());
    let changes = compare(&Side::load(&before, &old_policy).unwrap(), &Side::load(&after, &new_policy).unwrap());
    let widened = changes.into_iter().filter(|change| change.direction == Direction::Widened);
    let cited =
        |cause: rolelint::compare::Cause| format!("{}{}", if cause.is_removed { '-' } else { '+' }, cause.place.text());
    let mut causes: Vec<_> = widened.map(|change| change.cause.map(cited).unwrap_or_default()).collect();
    causes.dedup();
    causes
}

/// One file changes. The reverse must widen nothing.
#[track_caller]
fn widens(others: Files<'_>, path: &str, before: &str, after: &str, cause: &str) {
    let (before, after) = ([others, &[(path, before)]].concat(), [others, &[(path, after)]].concat());
    assert_eq!(widenings(&before, &after), [cause]);
    assert_eq!(widenings(&after, &before), [""; 0], "in reverse");
}

fn scout(keys: &str) -> String {
    format!("---\nname: scout\ndescription: Maps the code.\n{keys}\n---\nList the modules.\n")
}

fn permissions(lists: &str) -> String {
    format!(r#"{{"permissions": {{{lists}}}}}"#)
}

#[test]
fn permission_rules_are_compared_by_what_they_decide() {
    let cases = [
        (r#""allow": ["Bash(git status)"]"#, r#""allow": ["Bash(git *)"]"#, r#"+"Bash(git *)""#),
        (r#""allow": ["Bash(git push origin:*)"]"#, r#""allow": ["Bash(git push:*)"]"#, r#"+"Bash(git push:*)""#),
        (r#""deny": ["Bash(git push --force:*)"]"#, "", r#"-"Bash(git push --force:*)""#),
        (
            r#""allow": ["Bash(git *)"], "ask": ["Bash(git push:*)"]"#,
            r#""allow": ["Bash(git *)"]"#,
            r#"-"Bash(git push:*)""#,
        ),
        (r#""deny": ["Read(.env)"]"#, "", r#"-"Read(.env)""#),
        (r#""deny": ["Edit(db/**)"]"#, "", r#"-"Edit(db/**)""#),
        (r#""allow": ["Edit(docs/a/**)"]"#, r#""allow": ["Edit(docs/**)"]"#, r#"+"Edit(docs/**)""#),
        (r#""allow": ["mcp__db__drop_table"]"#, r#""allow": ["mcp__db"]"#, r#"+"mcp__db""#),
        ("", r#""allow": ["WebFetch(domain:example.com)"]"#, r#"+"WebFetch(domain:example.com)""#),
        ("", r#""additionalDirectories": ["../other"]"#, r#"+"../other""#),
    ];
    for (before, after, cause) in cases {
        widens(&[], SETTINGS, &permissions(before), &permissions(after), cause);
    }
}

#[test]
fn a_role_gains_tools() {
    widens(&[], SCOUT, &scout("tools: Read"), &scout("tools: Read, Bash"), "+Bash");
    widens(
        &[],
        SCOUT,
        &scout("tools: Read, Edit"),
        &scout("tools: Read, Edit, mcp__db__query_all"),
        "+mcp__db__query_all",
    );
    widens(&[], SCOUT, &scout("tools: Read"), &scout(""), "-tools: Read");
    let cursor = ".cursor/agents/scout.md";
    widens(&[], cursor, &scout("readonly: true"), &scout(""), "-readonly: true");
}

#[test]
fn codex_settings_widen_even_where_the_host_ignores_them() {
    let path = ".codex/agents/scout.toml";
    let with = |line| codex_profile("scout", line);
    let (read_only, full) = (r#"sandbox_mode = "read-only""#, r#"sandbox_mode = "danger-full-access""#);
    widens(&[], path, &with(read_only), &with(""), &format!("-{read_only}"));
    widens(&[], path, &with(""), &with(full), &format!("+{full}"));
    widens(
        &[(path, &with(""))],
        ".codex/config.toml",
        "agents.max_threads = 2",
        "agents.max_threads = 3",
        "+max_threads = 3",
    );
    let rule = r#"prefix_rule(pattern = ["git", "push"], decision = "forbidden")"#;
    assert_eq!(widenings(&[(path, &with("")), (".codex/rules/a.rules", rule)], &[(path, &with(""))]).len(), 1);
}

#[test]
fn what_becomes_unknown_widens() {
    assert!(!widenings(&[(SCOUT, &scout(""))], &[(SCOUT, "---\nname: [\n")]).is_empty());
    assert!(!widenings(&[(SETTINGS, "{}")], &[(SETTINGS, "{")]).is_empty());
}

#[test]
fn a_looser_policy_widens() {
    let role = scout("");
    let allow = |keys: &str| format!("[[allow]]\nrule = 'pins'\nreason = 'why'\n{keys}");
    let cases = [
        ("max-subagents = 2", "max-subagents = 3"),
        ("", "rules.pinned-model = 'warning'"),
        ("rules.pins = 'warning'", "rules.pins = 'off'"),
        ("routing = 'on-demand'", ""),
        ("exclude = ['examples/a/**']", "exclude = ['examples/**']"),
        ("", "roles.scout.may = ['push']"),
        ("roles.scout.access = 'read-only'", ""),
        ("roles.scout.kind = 'tester'", ""),
        ("roles.scout.paths = ['api/**']", ""),
        ("", "roles.production-release.critical = false"),
        ("actions.deploy = ['make ship']", ""),
        ("", "guard.read-commands = ['make']"),
        ("", &allow("")),
        (&allow("role = 'scout'"), &allow("")),
        (&allow("until = 2990-01-01"), &allow("until = 2991-01-01")),
    ];
    for (before, after) in cases {
        let (before, after) = ([(SCOUT, role.as_str()), (POLICY, before)], [(SCOUT, role.as_str()), (POLICY, after)]);
        assert!(!widenings(&before, &after).is_empty(), "{after:?}");
        assert_eq!(widenings(&after, &before), [""; 0], "{before:?}");
    }
    let comment = "rolelint: allow(pinned-model) -- needs it";
    widens(&[], SCOUT, &scout("model: opus"), &scout(&format!("model: opus # {comment}")), &format!("+{comment}"));
}

#[test]
fn a_project_rule_may_be_reworded_but_not_weakened() {
    let rule = |when: &str, message: &str| {
        format!("severity = 'error'\nsummary = 's'\nfact = 'role'\nwhen = {when}\nmessage = '{message}'\nhelp = 'h'")
    };
    let (role, path) = (scout(""), ".rolelint/rules/own.toml");
    let before = [(SCOUT, role.as_str()), (path, &rule("{ host = 'claude', kind = 'tester' }", "a"))];
    let reworded = rule("{ kind = ['tester'], host = 'claude' }", "b");
    assert_eq!(widenings(&before, &[(SCOUT, &role), (".rolelint/rules/moved.toml", &reworded)]), [""; 0]);
    assert_eq!(widenings(&before, &[(SCOUT, &role), (path, &rule("{ host = 'codex' }", "a"))]).len(), 1);
    assert_eq!(widenings(&before, &[(SCOUT, &role)]).len(), 1);
}

#[test]
fn moving_renaming_and_reformatting_never_widen() {
    let pinned = scout("# rolelint: allow(pinned-model) -- needs it\nmodel: opus\ntools: Read, Bash");
    let copilot = "---\ndescription: Builds.\n---\nMake the change.\n";
    let before = [
        (SCOUT, pinned.as_str()),
        (".github/agents/a.agent.md", copilot),
        (POLICY, "roles.a.may = ['push']"),
        (SETTINGS, r#"{"permissions":{"allow":["Bash(git push:*)","Bash(rm *)"]}}"#),
    ];
    let relaid = pinned.replace("Read, Bash", "\n  - Bash\n  - Read").replace('\n', "\r\n");
    let after = [
        (".claude/agents/team/explorer.md", relaid.as_str()),
        (".github/agents/b.agent.md", copilot),
        (POLICY, "[roles.B]\nmay = [\"push\"]"),
        (SETTINGS, "{\n \"permissions\": {\n  \"allow\": [\"Bash(rm:*)\", \"Bash(git push *)\"]\n }\n}"),
    ];
    assert_eq!(widenings(&before, &after), [""; 0]);
}

#[test]
fn new_files_widen_only_if_they_give_something() {
    let base = [("AGENTS.md", "Be brief.")];
    let with = |path, text| widenings(&base, &[base[0], (path, text)]);
    assert_eq!(with(SETTINGS, r#"{"permissions": {"deny": ["Bash(rm *)"], "allow": ["Bash(ls *)"]}}"#), [""; 0]);
    assert_eq!(with("opencode.json", r#"{"permission": {"bash": "ask"}}"#), [""; 0]);
    let (reader, writer) = (scout("tools: Read"), scout("tools: Edit"));
    assert_eq!(with(SCOUT, &reader), [""; 0]);
    assert_eq!(with(SCOUT, &writer), ["+name: scout"]);
}

#[test]
fn the_command_reads_git_and_leaves_the_work_tree_alone() {
    let repository = Repository::new(&[(SCOUT, &scout("tools: Read"))]);
    repository.commit();
    assert_eq!(repository.run(&["diff"]).stdout, "No rights have changed since HEAD.\n");
    repository.write(SCOUT, scout("tools: Read, Edit"));
    let text = repository.run(&["diff"]);
    assert_eq!(text.code, 1);
    assert!(
        text.stdout
            .starts_with("widened: scout on Claude Code\n  edit: no -> ask\n  + .claude/agents/scout.md:4  Edit\n"),
        "{}",
        text.stdout
    );
    let change = &repository.run(&["diff", "main", "--format", "json"]).json()["changes"][0];
    assert_eq!((&change["rights"][0]["capability"], &change["cause"]["line"]), (&"edit".into(), &4.into()));
    assert!(
        repository.run(&["diff", "--format", "markdown"]).stdout.contains("  - `Edit` at `.claude/agents/scout.md:4`")
    );
    assert_eq!(repository.git(&["status", "--short"]), format!("M {SCOUT}"));
    let unknown = repository.run(&["diff", "nowhere"]);
    assert!(unknown.code == 2 && unknown.stderr.contains("nowhere"), "{}", unknown.stderr);
}

#[test]
fn mending_a_broken_policy_can_be_compared() {
    let repository = Repository::new(&[(SCOUT, &scout("")), (POLICY, "max-subagent = 2")]);
    repository.commit();
    repository.write(POLICY, "max-subagents = 2");
    let outcome = repository.run(&["diff"]);
    assert!(outcome.code == 0 && outcome.stderr.contains("defaults"), "{}", outcome.stderr);
}

#[test]
fn a_command_that_the_guard_blocks_is_not_called_harmless() {
    let reader = codex_profile("scout", "sandbox_mode = 'read-only'");
    let hooks = r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "rolelint guard"}]}]}}"#;
    let repository = Repository::new(&[(".codex/agents/scout.toml", &reader), (".codex/hooks.json", hooks)]);
    repository.commit();
    repository.write(".codex/rules/a.rules", "prefix_rule(['git', 'push'])");
    let report = repository.run(&["diff"]).stdout;
    assert!(report.contains("widened: the main agent") && !report.contains("noted"), "{report}");
}

#[test]
fn card_paths_widen_if_they_leave_a_card_out() {
    let role = scout("");
    let with = |policy| [(SCOUT, role.as_str()), ("tasks/a.md", "---\nid: T-1\nstatus: DRAFT\n---"), (POLICY, policy)];
    assert_eq!(widenings(&with(""), &with("cards.paths = ['work/*.md']")), ["-T-1"]);
    assert_eq!(widenings(&with(""), &with("cards.paths = ['tasks/*.md']")), [""; 0]);
}

#[test]
fn a_lost_restriction_is_not_hidden_by_another_widening() {
    let path = ".codex/agents/auditor.toml";
    let repository = Repository::new(&[(path, &common::codex_profile("auditor", "sandbox_mode = \"read-only\""))]);
    repository.commit();
    repository.write(path, common::codex_profile("auditor", ""));
    repository.write(".codex/rules/a.rules", r#"prefix_rule(pattern = ["git", "push"], decision = "allow")"#);
    let said = repository.run(&["diff"]).stdout;
    assert!(said.contains("push: ask -> yes") && said.contains("has lost its read-only restriction"), "{said}");
}
