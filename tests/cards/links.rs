//! Dependencies and parallel work, between cards of any format.

use crate::team::*;

const PAIRED: &str = "parallel_with: [T-2]\nintegration_verifier: tester";

fn two(first: &str, second: &str) -> Vec<String> {
    rules(&[("tasks/T-1.md", &card("T-1", first)), ("tasks/T-2.md", &card("T-2", second))])
}

#[test]
fn work_starts_only_on_what_is_verified() {
    let on = |status: &str, other: &str| {
        rules(&[
            ("tasks/T-1.md", &card("T-1", &format!("status: {status}\nreason: why\ndepends_on: t-02"))),
            ("tasks/T-2-x.md", other),
        ])
    };
    for other in ["Status: todo", "Status: done", "Статус: отменено"] {
        assert_eq!(on("IN_PROGRESS", other), ["card-unverified-dependency"], "{other}");
        assert_eq!([on("DRAFT", other), on("BLOCKED", other)].concat(), NONE, "{other}");
    }
    assert_eq!([on("IN_PROGRESS", "Status: verified"), on("IN_PROGRESS", "# No status")].concat(), NONE);
    assert_eq!(two("depends_on: [T-2]", ""), ["card-unverified-dependency"]);
}

#[test]
fn a_cycle_is_one_finding_on_any_cards() {
    let files = [
        ("tasks/1-a.md", "Depends on: 2"),
        ("tasks/2-b.md", "Depends on: 3-c.md"),
        ("tasks/3-c.md", "## Dependencies\n- 1"),
    ];
    assert_eq!(messages(&files), ["the dependencies of `1`, `2` and `3` run in a circle"]);
    assert_eq!(rules(&[("tasks/T-1.md", "Depends on: T-1")]), ["card-unverified-dependency"]);
    let reverse = "## Dependencies\n- Blocks: T-2\n- T-2 builds on this";
    assert_eq!(rules(&[("tasks/T-1.md", reverse), ("tasks/T-2.md", "Depends on: T-1, T-99")]), NONE);
}

#[test]
fn overlap_is_decided_on_the_patterns() {
    let shared = |first: &str, second: &str| {
        let (first, second) =
            (card("T-1", &format!("{PAIRED}\npaths: {first}")), card("T-2", &format!("paths: {second}")));
        messages(&[("tasks/T-1.md", &first), ("tasks/T-2.md", &second), ("api/Procfile", "")])
    };
    let both = |path| [format!("parallel cards `T-2` and `T-1` can both write `{path}`")];
    assert_eq!(shared("[**/*.css]", "[./api/]"), both("api/file.css"));
    assert_eq!(shared("[src/{a,b}/**]", "src/b/c.rs"), both("src/b/c.rs"));
    assert_eq!(shared("web/../api/x.py", "/api"), both("api/x.py"));
    assert_eq!(shared(".", "Makefile"), both("Makefile"));
    assert_eq!(shared("['api/**', '!api/v2/**']", "api/v2/"), NONE);
    assert_eq!(shared("api/\nforbidden_paths: api/v2", "api/v2/"), NONE);
    assert_eq!(shared("api/Procfile", "'**/*.py'"), NONE);
    for unproven in ["the rest", "everything", "api/...", "api/<name>/", "/home/me/api", "../other", "'api/[a'"] {
        assert!(matches!(&shared(unproven, "web")[..], [only] if only.contains("can't be proven apart")), "{unproven}");
    }
}

#[test]
fn everyday_cards_get_only_a_sure_overlap() {
    let beside = |second| rules(&[("tasks/T-1.md", "Parallel with: T-2\nPaths: api/"), ("tasks/T-2.md", second)]);
    assert_eq!(beside("## Files to touch\n- Modify: `api/a.py`"), ["card-parallel-overlap"]);
    for second in ["Paths: whatever it takes", "Paths: api/\nStatus: done", "Paths: api/\n## Done when\n- [x] It works"]
    {
        assert_eq!(beside(second), NONE, "{second}");
    }
}

#[test]
fn parallel_cards_are_set_up_for_it() {
    assert_eq!(two(PAIRED, ""), NONE);
    let unready = [
        "parallel_with: T-2",
        "parallel_with: T-2\nintegration_verifier: backend",
        &format!("{PAIRED}\nstatus: DRAFT\ndepends_on: T-2"),
        "",
    ];
    unready.iter().for_each(|first| assert_eq!(two(first, ""), ["card-parallel-unready"], "{first}"));
    assert_eq!(two("parallel_with: T-9\nstatus: DRAFT", ""), ["card-parallel-unready"]);
    let same = card("T-2", "").replace("AC1: T-2 works.", "AC4: t-1 Works");
    assert_eq!(rules(&[("tasks/T-1.md", &card("T-1", PAIRED)), ("tasks/T-2.md", &same)]), ["card-parallel-unready"]);
}

#[test]
fn plans_of_one_wave_are_parallel_until_they_are_reported() {
    let plan = |wave| format!("---\nwave: {wave}\nfiles_modified:\n  - src/a.ts\n---\nStatus: whatever\n");
    let with = |path: &str, wave, other: &str| {
        let (path, other) = (format!(".planning/phases/{path}"), format!(".planning/phases/01-a/{other}"));
        rules(&[(".planning/phases/01-a/01-01-PLAN.md", &plan(1)), (&path, &plan(wave)), (&other, "")])
    };
    assert_eq!(with("01-a/01-02-PLAN.md", 1, "01-CONTEXT.md"), ["card-parallel-overlap"]);
    assert_eq!(with("01-a/01-02-PLAN.md", 2, "01-CONTEXT.md"), NONE);
    assert_eq!(with("02-b/02-01-PLAN.md", 1, "01-CONTEXT.md"), NONE);
    assert_eq!(with("01-a/01-02-PLAN.md", 1, "01-VERIFICATION.md"), NONE);
    assert_eq!(with("01-a/01-02-PLAN.md", 1, "01-01-SUMMARY.md"), NONE);
}

#[test]
fn listed_tasks_are_parallel_while_they_follow_one_another() {
    let with = |rest: &str| {
        rules(&[("specs/001-a/tasks.md", &format!("## Phase 1\n- [ ] T001 [P] Add a model in `src/a.py`\n{rest}\n"))])
    };
    for rest in [
        "- [ ] T002 [P] Order model: src/a.py",
        "- [ ] T002 [P] Add checks (src/a.py)",
        "- [ ] T002 [P] [US1] Update src/b.py and src/a.py",
        "  - a detail\n\n- [ ] **T002** [P] Tests in src/a.py.",
    ] {
        assert_eq!(with(rest), ["card-parallel-overlap"], "{rest}");
    }
    let apart = [
        "- [x] T002 [P] Add checks in src/a.py",
        "## Phase 2\n- [ ] T002 [P] Add checks in src/a.py",
        "- [ ] T002 Build\n- [ ] T003 [P] Add checks in src/a.py",
        "- [ ] T002 [P] Write tests for src/a.py",
        "- [ ] T002 [P] Review the model in src/a.py",
        "- [ ] T002 [P] Add a view in src/b.py using the model in src/a.py",
        "- [ ] T002 [P] Test the model in src/a.py in tests/test_a.py",
        "- [ ] T002 [P] Add checks in src/a.py (depends on T001)",
    ];
    apart.iter().for_each(|rest| assert_eq!(with(rest), NONE, "{rest}"));
}

#[test]
fn findings_grow_with_the_cards_and_not_with_the_pairs() {
    const CARDS: usize = 300;
    let texts: Vec<_> =
        (1..=CARDS).map(|n| (format!("tasks/T-{n}.md"), card(&format!("T-{n}"), "wave: 1\npaths: api/a.py"))).collect();
    let found = rules(&texts.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>());
    assert_eq!(found.iter().filter(|rule| *rule == "card-parallel-overlap").count(), CARDS - 1);
    assert_eq!(found.len(), 2 * (CARDS - 1));
}
