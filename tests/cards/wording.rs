//! The many ways in which teams write one and the same value.

use crate::team::*;

const SIGNED: &str = "status: ACCEPTED_FOR_HANDOFF\nverified_by: tester\naccepted_by: orchestrator\nnote: proven";

fn judged(text: &str) -> Vec<String> {
    rules(&[("tasks/T-1.md", text)])
}

#[test]
fn a_short_phrase_names_its_risk_unless_it_denies_it() {
    let needs = |risk| judged(&(card("T-1", &format!("{SIGNED}\nrisk: {risk}")) + EVIDENCE));
    for risk in ["db migration", "миграция БД", "security-sensitive", "{level: high, why: money}"] {
        assert_eq!(needs(risk), ["card-needs-reviewer"], "{risk}");
    }
    assert_eq!(needs("API contracts"), ["card-needs-architect"]);
    assert_eq!(needs("low, no migration"), NONE);
    assert_eq!(needs("no migration"), ["unchecked"]);
}

#[test]
fn evidence_is_judged_by_what_it_says() {
    let with = |row: &str| {
        judged(&format!("{}## Evidence\n| AC | Shown by | Result |\n|-|-|-|\n| {row} |", card("T-1", SIGNED)))
    };
    for row in ["АС1 | `make test` | соответствует", "AC1 | backend test `pytest -k x` reports 3 passed | exit 0"]
    {
        assert_eq!(with(row), NONE, "{row}");
    }
    for row in [
        "AC1 | `make test` | not yet verified",
        "AC1 | `make test` | не успешно",
        "AC1 | verified by the executor | PASS",
    ] {
        assert_eq!(with(row), ["card-missing-evidence"], "{row}");
    }
}

#[test]
fn prose_around_the_criteria_is_no_criterion() {
    let around = "All of these must hold.\n\n- AC1: It works.\n\n### Notes\n- Seen in May.";
    assert_eq!(judged(&(card("T-1", SIGNED).replace("- AC1: T-1 works.", around) + EVIDENCE)), NONE);
    let table =
        "All of these must hold.\n\n| Id | Criterion | Evidence | Result |\n|-|-|-|-|\n| AC7 | Works | `a` | PASS |";
    assert_eq!(judged(&card("T-1", SIGNED).replace("- AC1: T-1 works.", table)), NONE);
}

#[test]
fn a_history_may_be_a_list_or_have_other_columns() {
    let histories = [
        "- backend set READY_FOR_VERIFICATION\n- tester returned VERIFIED\n- orchestrator gave ACCEPTED_FOR_HANDOFF: proven",
        "- backend | READY_FOR_VERIFICATION\n- tester | VERIFIED\n- orchestrator | ACCEPTED_FOR_HANDOFF | proven",
        "| Role | Status | Grounds |\n|-|-|-|\n| backend | READY_FOR_VERIFICATION |\n| tester | VERIFIED |\n\
         | orchestrator | ACCEPTED_FOR_HANDOFF | proven |",
    ];
    let head = card("T-1", "status: ACCEPTED_FOR_HANDOFF");
    histories
        .iter()
        .for_each(|rows| assert_eq!(judged(&format!("{head}{EVIDENCE}## History\n{rows}")), NONE, "{rows}"));
}

#[test]
fn a_signature_is_judged_before_its_turn_too() {
    assert_eq!(judged(&card("T-1", "verified_by: tester\naccepted_by: orchestrator")), NONE);
    assert_eq!(judged(&card("T-1", "verified_by: backend")), ["card-self-verified"]);
    for name in ["backend", "tester", "owner"] {
        assert_eq!(judged(&card("T-1", &format!("accepted_by: {name}"))), ["wrong-acceptor"], "{name}");
    }
}

#[test]
fn executors_are_told_apart() {
    let with = |names| judged(&card("T-1", &format!("executor: {names}")));
    assert_eq!([with("frontend+backend"), with("frontend or backend")], [["card-wrong-executor"]; 2]);
    assert_eq!(with(".codex/agents/backend.toml"), NONE);
}

#[test]
fn grants_may_be_maps() {
    let with = |grants| judged(&card("T-1", &format!("grants: {grants}")));
    assert_eq!([with("{push: true}"), with("{actions: [push], approved_by: backend}")], [["card-unapproved-right"]; 2]);
    assert_eq!([with("{push: false}"), with("[{action: push, approved_by: owner}]")].concat(), NONE);
}

#[test]
fn fields_are_found_in_further_layouts() {
    let layouts = [
        "## Summary\n| | |\n|-|-|\n| Status | READY_FOR_VERIFICATION |\n| Executor | tester |\n| Risk | low |\n| Paths | a |",
        "Status/Статус: READY_FOR_VERIFICATION\nExecutor/Исполнитель: tester\nRisk/Риск: low\nPaths/Пути: a",
    ];
    for (path, fields) in ["tasks/T-1/README.md", "tasks/T-1.md"].into_iter().zip(layouts) {
        let text = format!("# Export\n{fields}\n## Done when\n- It works.\n## Dependencies\n- oauth2\n");
        assert_eq!(rules(&[(path, &text)]), ["card-wrong-executor"], "{fields}");
    }
}

#[test]
fn a_report_may_repeat_its_card_or_hold_a_history() {
    let reports = [
        "Task: T-1\nExecutor: backend\nPaths: api/\nVerifier: tester\nVerdict: VERIFIED",
        "Verifier: tester\nResult: VERIFIED",
        "Тестировщик: tester\nИтог: VERIFIED",
        "## History\n| Role | Status |\n|-|-|\n| tester | VERIFIED |",
    ];
    for report in reports {
        let files = [
            ("tasks/T-1.md", &*card("T-1", "status: VERIFIED")),
            ("tasks/T-1-results.md", &format!("{report}\n{EVIDENCE}")),
        ];
        assert_eq!(rules(&files), NONE, "{report}");
    }
}

#[test]
fn evidence_may_stand_under_its_criterion_or_shorten_its_text() {
    let with = |criteria| judged(&card("T-1", SIGNED).replace("- AC1: T-1 works.", criteria));
    assert_eq!(with("- It works.\n  - **Evidence:** `make test`, PASS"), NONE);
    assert_eq!(with("- It works.\n  - **Evidence:** `make test`, FAIL"), ["card-missing-evidence"]);
    let table = "- Idle sessions end at night.\n## Evidence\n|AC|Proof|Result|\n|-|-|-|\n|idle sessions end|`a`|PASS|";
    assert_eq!(with(table), NONE);
}

#[test]
fn a_blank_is_no_value() {
    assert_eq!(judged(&card("T-1", "paths: [<paths>]")), ["card-missing-field"]);
    assert_eq!(judged(&card("T-1", "").replace("T-1 works.", "TBD")), ["card-missing-field"]);
}

#[test]
fn a_count_of_failures_beats_the_result_beside_it() {
    let with = |proof: &str| {
        let tabled = format!("## Evidence\n| AC | Evidence | Result |\n|-|-|-|\n| AC1 | {proof} | PASS |");
        let listed = format!("## Evidence\n- AC1: {proof} — PASS");
        [tabled, listed].map(|evidence| judged(&(card("T-1", SIGNED) + &evidence)))
    };
    for proof in ["`make test`: 2 failed", "`jest`: 5 passed, 1 test failed in 2s", "`make test`: 2 теста упало"]
    {
        assert_eq!(with(proof), [["card-missing-evidence"]; 2], "{proof}");
    }
    for proof in [
        "`make test`: 4 passed, 0 failed",
        "`make test`: 3 failed logins lock the account",
        "`make test` before the change: 2 failed; now 2 passed",
        "`make test`: 2 failed → 2 passed",
    ] {
        assert_eq!(with(proof), [NONE; 2], "{proof}");
    }
}

#[test]
fn an_agent_may_second_a_proof_but_not_be_its_source() {
    let with = |proof: &str| judged(&(card("T-1", SIGNED) + &EVIDENCE.replace("`make test`", proof)));
    assert_eq!(with("`make test`: 4 passed, confirmed by the agent log"), NONE);
    for proof in ["the agent confirmed that `make test` passes", "`make test` passes, according to the executor"] {
        assert_eq!(with(proof), ["card-missing-evidence"], "{proof}");
    }
}

#[test]
fn an_approval_may_close_the_grants() {
    let with = |grants: &str| judged(&card("T-1", &format!("grants: {grants}")));
    for grants in ["push (approved by owner)", "commit, push, approved by @ann", "push — одобрено владельцем"]
    {
        assert_eq!(with(grants), NONE, "{grants}");
    }
    for grants in
        ["push (approved by orchestrator)", "push (not approved by owner)", "[push (approved by owner), deploy]"]
    {
        assert_eq!(with(grants), ["card-unapproved-right"], "{grants}");
    }
}

#[test]
fn a_report_may_be_signed_by_its_file_name() {
    let verified = card("T-1", "status: VERIFIED");
    let with = |path| rules(&[("tasks/T-1.md", &verified), (path, &format!("Verdict: VERIFIED\n{EVIDENCE}"))]);
    for path in ["tasks/T-1.tester.md", "tasks/T-1-REVIEWER-REPORT.md", "tasks/reports/T-1-тестировщик.md"] {
        assert_eq!(with(path), NONE, "{path}");
    }
    assert_eq!(with("tasks/T-1.report.md"), ["card-missing-field"]);
}

#[test]
fn a_profile_that_contradicts_the_policy_is_not_held_against_its_cards() {
    let work = card("T-1", "executor: architect");
    let policy = ("rolelint.toml", "roles.architect.access = 'inherit'");
    assert_eq!(judged(&work), ["card-wrong-executor"]);
    assert_eq!(rules(&[policy, ("tasks/T-1.md", &work)]), ["conflicting-sources"]);
}
