//! The registry as people write it, against the profiles and the policy.

mod common;

use common::{codex_profile, findings, marked, report};

const REGISTRY: &str = "docs/ROLES.md";

/// Runs `check` on a team of four with these further files.
fn with_team<T>(more: &[(&str, &str)], check: impl FnOnce(&[(&str, &str)]) -> T) -> T {
    let read_only = "sandbox_mode = \"read-only\"";
    let roles = [("orchestrator", read_only), ("backend", ""), ("tester", ""), ("code-reviewer", read_only)];
    let profiles = roles.map(|(name, extra)| (format!(".codex/agents/{name}.toml"), codex_profile(name, extra)));
    let profiles = profiles.iter().map(|(path, text)| (path.as_str(), text.as_str()));
    let config = (".codex/config.toml", "agents.max_threads = 3");
    check(&profiles.chain([config]).chain(more.iter().copied()).collect::<Vec<_>>())
}

/// A registry that fits the team, but for the row of `backend`.
fn table(backend: &str) -> String {
    let others = "| orchestrator | read-only | executor |\n| tester | inherit | reviewer |\n| code-reviewer | read-only | owner |";
    format!("| Role | Write mode | Hands off to |\n|---|---|---|\n{others}\n{backend}\n")
}

/// Each finding as `rule: marked text`.
fn of_row(backend: &str, policy: &str) -> Vec<String> {
    let found = with_team(&[(REGISTRY, &table(backend)), ("rolelint.toml", policy)], report).findings;
    let own = found.iter().filter(|one| !matches!(&*one.rule.id, "read-only-not-enforced" | "permissive-host-default"));
    own.map(|one| format!("{}: {}", one.rule.id, one.place.text())).collect()
}

#[test]
fn every_layout_declares_the_same() {
    let layouts = [
        "| Role | Kind | Write mode | Hands off to | Hosts |\n|---|---|---|---|---|\n| `orchestrator` | coordinator | read-only | — | codex |\n| `backend` | executor | inherit | — | codex |\n| `tester` | tester | read-only | `code-reviewer`, coordinator | codex |\n| `code-reviewer` | reviewer | read-only | — | codex |\n",
        "Команда\r\n\r\nРОЛЬ\tРежим записи\tКому передаёт\r\nOrchestrator\tтолько чтение\tисполнителю\r\n\t\t\r\nbackend\tнаследует\tтестировщику\r\ntester\tбез права записи\tревьюеру или оркестратору\r\ncode_reviewer\tRead‑only\tвладельцу\r\n",
        "| ID | Can write | Agent | Role |\n|-|-|-|-|\n| R1 | ❌ | **Orchestrator** | Routing |\n| R2 | ✅ | [backend](../.codex/agents/backend.toml) | Code |\n| R3 | no | tester (runs `make`) | Proof |\n| R4 | no | Code Reviewer | Verdict |\n",
        "| Our team | |\n|---|---|\n| File | Sandbox |\n| `.codex/agents/orchestrator.toml` | `read-only` |\n| **Makers** | |\n| backend.toml | workspace-write |\n| `tester`, `code-reviewer` | edit: deny |\n| ~~intern~~ | inherit |\n",
        "| Role | Access |\n|---|---|\n| orchestrator | RO |\n| backend | read/write |\n\n## Verifiers\n\n| Role | Access |\n|---|---|\n| tester | read |\n| code-reviewer | read |\n",
    ];
    for layout in layouts {
        let found = with_team(&[(REGISTRY, layout)], findings);
        assert!(
            matches!(&found[..], [one] if one.starts_with("read-only-role-can-write .codex/agents/tester")),
            "{found:?}\n{layout}"
        );
    }
}

#[test]
fn a_hand_off_is_read_however_it_is_worded() {
    let cells = [
        "tester",
        "`tester/code-reviewer`",
        "Tester → Orchestrator",
        "the tester (logs, diff)",
        "tester<br>owner",
        "orchestrator<br/>tester",
        "[tester](../.codex/agents/tester.toml)",
        "`tester` with `READY_FOR_VERIFICATION`",
        "Code Reviewer",
        "any verifier",
        "профильному проверяющему",
        "—",
        "n/a",
    ];
    for cell in cells {
        assert_eq!(of_row(&format!("| backend | inherit | {cell} |"), ""), [""; 0], "{cell}");
    }
    for cell in ["orchestrator", "оркестратору", "the owner", "nobody"] {
        assert_eq!(of_row(&format!("| backend | inherit | {cell} |"), ""), [format!("handoff-skips-verifier: {cell}")]);
    }
}

#[test]
fn a_misspelt_hand_off_is_one_finding() {
    assert_eq!(of_row("| backend | inherit | testr |", ""), ["unknown-role: testr"]);
    assert_eq!(
        of_row("| backend | inherit | — |", "roles.backend.hands-off-to = ['testr']"),
        ["unknown-role: 'testr'"]
    );
}

#[test]
fn a_cell_that_is_not_understood_is_named() {
    assert_eq!(of_row("| backend | raed-only | tester |", ""), ["unchecked: raed-only"]);
    assert_eq!(of_row("| backend | inherit | куда скажут |", ""), ["unchecked: куда скажут"]);
}

#[test]
fn a_critical_role_needs_both_kinds() {
    let policy = "roles.backend.critical = true";
    assert_eq!(of_row("| backend | inherit | tester |", policy), ["handoff-skips-verifier: tester"]);
    assert_eq!(of_row("| backend | inherit | tester, code-reviewer |", policy), [""; 0]);
}

#[test]
fn sources_conflict_only_where_both_cannot_hold() {
    let row = "| backend | inherit | tester, orchestrator |";
    assert_eq!(of_row(row, "roles.backend.hands-off-to = ['tester']"), [""; 0]);
    assert_eq!(of_row("| backend | inherit | code-reviewer |", "roles.backend.hands-off-to = ['reviewer']"), [""; 0]);
    assert_eq!(of_row(row, "roles.backend.hands-off-to = ['reviewer']"), ["conflicting-sources: tester, orchestrator"]);
    let twice = format!("{row}\n| code-reviewer | inherits | owner |");
    assert_eq!(of_row(&twice, ""), ["conflicting-sources: inherits"]);
}

#[test]
fn people_built_ins_and_external_roles_need_no_profile() {
    let rows = "| backend | inherit | tester |\n| Main agent | inherit | — |\n| explorer | read-only | — |\n| painter | inherit | — |";
    assert_eq!(of_row(rows, "roles.painter.kind = 'external'"), [""; 0]);
    assert_eq!(of_row(rows, "roles.painter.may = ['push']").len(), 1);
    assert_eq!(of_row(rows, ""), ["role-without-profile: painter"]);
}

#[test]
fn a_broken_profile_causes_no_cascade() {
    let registry = table("| backend | inherit | tester |\n| painter | inherit | tester |");
    let files = [(REGISTRY, &*registry), (".codex/agents/art.toml", "name = \"painter\"\nmodel = oops")];
    assert!(matches!(&with_team(&files, findings)[..], [one] if one.starts_with("invalid-file")));
}

#[test]
fn a_row_may_give_the_file_of_a_role_with_another_name() {
    let (registry, profile) =
        (table("| backend | inherit | — |\n| `art.toml` | read-only | — |"), codex_profile("painter", ""));
    let found = with_team(&[(REGISTRY, &registry), (".codex/agents/art.toml", &profile)], findings);
    assert!(matches!(&found[..], [one] if one.starts_with("read-only-role-can-write .codex/agents/art")), "{found:?}");
}

#[test]
fn the_registry_is_found_where_the_instructions_lead() {
    let registry = table("");
    let used = |files: &[(&str, &str)]| with_team(files, report).registry;
    assert_eq!(used(&[("AGENTS.md", &registry)]).as_deref(), Some("AGENTS.md"));
    assert_eq!(
        used(&[("AGENTS.md", "See `team/who.md`."), ("team/who.md", &registry)]).as_deref(),
        Some("team/who.md")
    );
    assert_eq!(used(&[("team/who.md", &registry)]), None);
    let named = [("rolelint.toml", "registry = 'team/who.md'"), ("team/who.md", &registry)];
    assert_eq!(with_team(&named, |files| marked("unregistered-role", files)).len(), 1);
}

#[test]
fn a_roles_page_in_another_layout_is_not_passed_over() {
    for page in
        ["Role,Mode\nbackend,inherit\ntester,read-only\n", "- `backend`: writes code\n- **tester**: read-only\n"]
    {
        let found = with_team(&[(REGISTRY, page)], |files| marked("unchecked", files));
        assert_eq!(found, [page.lines().last().unwrap()]);
    }
}
