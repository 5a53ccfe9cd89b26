//! The verification flow of task cards, on a team of five.

use crate::team::*;

const READY: &str = "backend | READY_FOR_VERIFICATION |";
const TESTED: &str = "tester | VERIFIED |";
const REVIEWED: &str = "reviewer | VERIFIED |";
const ACCEPTED: &str = "orchestrator | ACCEPTED_FOR_HANDOFF | proven";
const FAILED: &str = "tester | REJECTED | AC1 fails";
const STUCK: &str = "tester | BLOCKED | no test account";
const FINAL: &str = "ACCEPTED_FOR_HANDOFF";

fn with_history(status: &str, risk: &str, rows: &[&str]) -> String {
    let rows: String = rows.iter().map(|row| format!("| {row} |\n")).collect();
    let head = card("T-1", &format!("status: {status}\nrisk: {risk}"));
    format!("{head}{EVIDENCE}\n## History\n| Role | Status | Note |\n|---|---|---|\n{rows}")
}

fn flow(status: &str, risk: &str, rows: &[&str]) -> Vec<String> {
    rules(&[("tasks/T-1.md", &with_history(status, risk, rows))])
}

#[test]
fn histories_that_the_flow_allows() {
    let cases: &[(&str, &[&str])] = &[
        (FINAL, &["orchestrator | DRAFT |", "backend | IN_PROGRESS |", READY, TESTED, ACCEPTED]),
        (FINAL, &[READY, FAILED, READY, TESTED, ACCEPTED]),
        (FINAL, &[READY, TESTED, READY, REVIEWED, TESTED, ACCEPTED]),
        (FINAL, &[READY, STUCK, TESTED, ACCEPTED]),
        (FINAL, &[READY, STUCK, READY, TESTED, ACCEPTED]),
        (FINAL, &["backend | BLOCKED | no spec", READY, TESTED, ACCEPTED]),
        (FINAL, &[READY, TESTED, "orchestrator | REJECTED | wrong scope", READY, TESTED, ACCEPTED]),
        ("REJECTED", &[READY, FAILED, REVIEWED]),
        ("BLOCKED", &[READY, TESTED, "architect | BLOCKED | the contract changed"]),
        ("IN_PROGRESS", &["orchestrator | DRAFT |"]),
        ("IN_PROGRESS", &[READY, FAILED]),
        ("CANCELLED", &[READY, "orchestrator | CANCELLED |"]),
    ];
    for (status, rows) in cases {
        assert_eq!(flow(status, "low", rows), NONE, "{rows:?}");
    }
}

#[test]
fn each_step_that_it_does_not_is_one_finding() {
    let cases: &[(&str, &[&str])] = &[
        (FINAL, &["orchestrator | DRAFT |", TESTED, ACCEPTED]),
        (FINAL, &[READY, FAILED, ACCEPTED]),
        (FINAL, &[READY, FAILED, TESTED, ACCEPTED]),
        (FINAL, &[READY, FAILED, REVIEWED, ACCEPTED]),
        (FINAL, &[READY, STUCK, REVIEWED, ACCEPTED]),
        (FINAL, &[READY, TESTED, "backend | BLOCKED | found a gap", ACCEPTED]),
        (FINAL, &[READY, TESTED, ACCEPTED, READY]),
        (FINAL, &[READY, "tester | VERIFYED |", ACCEPTED]),
        (FINAL, &["tester | READY_FOR_VERIFICATION |", TESTED, ACCEPTED]),
        ("READY_FOR_VERIFICATION", &["orchestrator | CANCELLED |", READY]),
        ("VERIFIED", &[READY, FAILED, REVIEWED]),
        ("IN_PROGRESS", &[READY]),
        ("done", &[READY, TESTED, ACCEPTED]),
    ];
    for (status, rows) in cases {
        assert_eq!(flow(status, "low", rows), ["card-bad-status"], "{status} {rows:?}");
    }
}

#[test]
fn a_submission_voids_the_verdicts_before_it() {
    assert_eq!(flow(FINAL, "security", &[READY, TESTED, REVIEWED, READY, TESTED, ACCEPTED]), ["card-needs-reviewer"]);
    assert_eq!(flow(FINAL, "low", &[READY, TESTED, READY, REVIEWED, ACCEPTED]), ["card-needs-tester"]);
    let unseen = flow(FINAL, "security", &[READY, TESTED, REVIEWED, READY, ACCEPTED]);
    assert_eq!(unseen, ["card-needs-tester", "card-bad-status"]);
}

#[test]
fn the_risk_says_who_is_needed() {
    let needs = |risk| flow(FINAL, risk, &[READY, TESTED, ACCEPTED]);
    for risk in ["security", "migration", "deploy", "critical", "High", "безопасность", "[low, security, high]"]
    {
        assert_eq!(needs(risk), ["card-needs-reviewer"], "{risk}");
    }
    for risk in ["boundaries", "data", "contracts", "dependencies", "medium (данные)"] {
        assert_eq!(needs(risk), ["card-needs-architect"], "{risk}");
    }
    for risk in ["architecture", "permissions"] {
        assert_eq!(needs(risk), ["card-needs-architect", "card-needs-reviewer"], "{risk}");
    }
    assert_eq!(needs("low (no security impact)"), NONE);
    assert_eq!(needs("securty"), ["card-missing-field"]);
    assert_eq!(needs("performance"), ["unchecked"]);
}

#[test]
fn the_advisor_comes_before_the_first_submission() {
    let advice = "architect | | agreed the format";
    assert_eq!(flow(FINAL, "data", &[advice, READY, TESTED, ACCEPTED]), NONE);
    assert_eq!(flow(FINAL, "data", &[READY, FAILED, advice, READY, TESTED, ACCEPTED]), ["card-needs-architect"]);
}

#[test]
fn only_a_verifier_verifies() {
    for role in ["backend", "frontend", "orchestrator", "architect", "codex"] {
        assert_eq!(flow(FINAL, "low", &[READY, &format!("{role} | VERIFIED |"), ACCEPTED]), ["card-self-verified"]);
    }
    assert_eq!(flow(FINAL, "low", &[READY, "Тестировщик | ПРОВЕРЕНО |", ACCEPTED]), NONE);
}

#[test]
fn a_decision_needs_its_reason_and_its_author() {
    assert_eq!(flow("REJECTED", "low", &[READY, "tester | REJECTED | -"]), ["card-missing-field"]);
    assert_eq!(flow(FINAL, "low", &[READY, TESTED, " | ACCEPTED_FOR_HANDOFF | fine"]), ["card-missing-field"]);
    let with = |fields: &str| rules(&[("tasks/T-1.md", &(card("T-1", fields) + EVIDENCE))]);
    assert_eq!(with("status: BLOCKED"), ["card-missing-field"]);
    assert_eq!(with("status: BLOCKED\nreason: no spec"), NONE);
    assert_eq!(with("status: BLOCKED (no spec)"), NONE);
    assert_eq!(with("status: VERIFIED"), ["card-missing-field"]);
    assert_eq!(with("status: ACCEPTED_FOR_HANDOFF\nverified_by: tester"), ["card-missing-field"]);
    let signed = "status: ACCEPTED_FOR_HANDOFF\nverified_by: [tester]\naccepted_by: orchestrator";
    assert_eq!(with(signed), ["card-missing-field"]);
    assert_eq!(with(&format!("{signed}\nreason: proven")), NONE);
    assert_eq!(with(&format!("{signed}, the criterion is proven")), NONE);
}

#[test]
fn what_makes_a_card_strict() {
    let is_strict = |text: &str| rules(&[("tasks/T-1.md", text)]).contains(&"card-missing-field".to_owned());
    let marks = [
        "Verification: true",
        "Grants: push",
        "Integration verifier: tester",
        "Verified by: backend",
        "Принял: orchestrator",
        "Статус: готово к верификации",
        "Status: READY_FOR_VERIFY",
        "## Grants\n- push to origin",
        "Status: redy for verification",
        "Status: Accepted for hand-off",
        "| Role | Status |\n|---|---|\n| backend | READY_FOR_VERIFICATION |",
    ];
    marks.iter().for_each(|text| assert!(is_strict(text), "{text}"));
    let everyday = [
        "Verification: run the tests",
        "Grants: []",
        "Grants: no extra rights",
        "Verified by: Sam",
        "Status: ready for review",
        "Status: accepted",
        "## Permissions\n- The file is mode 644",
        "Return READY_FOR_VERIFICATION when done.",
    ];
    everyday.iter().for_each(|text| assert_eq!(rules(&[("tasks/T-1.md", text)]), NONE, "{text}"));
    assert_eq!(
        rules(&[("tasks/T-1.md", "Status: wip"), ("rolelint.toml", "cards.strict = true")]),
        ["card-missing-field"]
    );
}

#[test]
fn the_policy_can_make_work_critical() {
    let accepted = with_history(FINAL, "low", &[READY, TESTED, ACCEPTED]);
    let under = |policy| rules(&[("tasks/T-1.md", &accepted), ("rolelint.toml", policy)]);
    assert_eq!(under("roles.backend.critical = true"), ["card-needs-reviewer"]);
    assert_eq!(under("cards.critical-paths = ['**/*.sql']"), ["card-needs-reviewer"]);
    assert_eq!(under("cards.critical-paths = ['db/**']"), NONE);
}

#[test]
fn an_executor_stays_within_its_role() {
    let under = |fields, policy| rules(&[("tasks/T-1.md", &card("T-1", fields)), ("rolelint.toml", policy)]);
    assert_eq!(under("paths: [api, 'lib/*.py']", "roles.backend.paths = ['api/**', 'lib/*']"), NONE);
    assert_eq!(under("paths: ['**/*.py']", "roles.backend.paths = ['api/**']"), ["card-wrong-executor"]);
    assert_eq!(under("paths: whatever it takes", "roles.backend.paths = ['api/**']"), ["unchecked"]);
    assert_eq!(under("executor: tester", ""), ["card-wrong-executor"]);
    assert_eq!(under("executor: frontend и backend", ""), ["card-wrong-executor"]);
    assert_eq!(under("executor: architect\npaths: [docs/adr/7.md]", "roles.architect.writes = ['docs/adr']"), NONE);
}

#[test]
fn only_a_person_approves_a_grant() {
    let approved = |name| rules(&[("tasks/T-1.md", &card("T-1", &format!("grants: [push]\napproved_by: {name}")))]);
    ["owner", "Sam Lee", "'@sam'", "владелец"].into_iter().for_each(|name| assert_eq!(approved(name), NONE, "{name}"));
    for name in [
        "",
        "TBD",
        "pending owner approval",
        "<person>",
        "Orchestrator",
        "backend agent",
        "оркестратор",
        "main agent",
        "Claude",
    ] {
        assert_eq!(approved(name), ["card-unapproved-right"], "{name}");
    }
}

#[test]
fn a_report_beside_the_card_gives_verdict_and_evidence() {
    let verified = card("T-1", "status: VERIFIED");
    let report = format!("# Check of the export\n\nVerifier: tester\nVerdict: PASS\n{EVIDENCE}");
    for path in
        ["tasks/T-1-VERIFICATION.md", "tasks/T-1.review.md", "tasks/reports/T-1.md", "docs/reviews/REVIEW-T-1-r2.md"]
    {
        assert_eq!(rules(&[("tasks/T-1.md", &verified), (path, &report)]), NONE, "{path}");
    }
    assert_eq!(rules(&[("tasks/T-1/task.md", &verified), ("tasks/T-1/final-review.md", &report)]), NONE);
    let with = |report: String| rules(&[("tasks/T-1.md", &verified), ("tasks/T-1-REVIEW.md", &report)]);
    assert_eq!(with(report.replace("tester", "backend")), ["card-self-verified"]);
    assert_eq!(with(report.replace("Verdict: PASS", "Verdict: REJECTED")), ["card-bad-status"]);
    assert_eq!(
        with(report.replace("Verdict: PASS", "## Round 1\nВердикт: красный\n## Round 2\nВердикт: зелёный")),
        NONE
    );
    assert_eq!(with(report.replace("| PASS |", "| NOT-RUN |")), ["card-missing-evidence"]);
}

#[test]
fn the_last_evidence_for_a_criterion_stands() {
    let with = |rows: &str| {
        let text = format!(
            "{}\n| Criterion | Evidence | Result |\n|---|---|---|\n{rows}",
            card("T-1", "status: VERIFIED\nverified_by: tester")
        );
        rules(&[("tasks/T-1.md", &text)])
    };
    let (pass, fail) = ("| AC1 | `make test | tail` | PASS |\n", "| AC1 | `make test` | ❌ |\n");
    assert_eq!(with(&format!("{fail}{pass}")), NONE);
    assert_eq!(with("| 1 | `make test` | ok |\n"), NONE);
    assert_eq!(with("| T-1 works. | `make test` | ok |\n"), NONE);
    let lacking =
        [&format!("{pass}{fail}"), "| AC10 | `make test` | PASS |", "| AC1 | | PASS |", "| AC1 | `make test` | |"];
    lacking.iter().for_each(|rows| assert_eq!(with(rows), ["card-missing-evidence"], "{rows}"));
    assert_eq!(with(&format!("<!--\n{pass}-->")), ["card-missing-evidence"]);
}

#[test]
fn the_teams_template_is_held_to_the_flow_once_it_is_filled_in() {
    let repository = crate::common::Repository::new(&[]);
    assert_eq!(repository.run(&["init", "--team"]).code, 0);
    let filled_in = |executor: &str| {
        let template = repository.read("docs/tasks/TEMPLATE.md").replace("DRAFT", "IN_PROGRESS");
        let text = template.replace("executor:", &format!("executor: {executor}")).replace("paths: []", "paths: [api]");
        repository.write("docs/tasks/T-1.md", text.replace("T-000", "T-1"));
        repository.run(&["check", "--format", "json"]).rules()
    };
    assert_eq!(filled_in("backend"), NONE);
    assert_eq!(filled_in(""), ["card-missing-field"]);
}
