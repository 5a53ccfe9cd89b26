//! `check --card ID --since REF` in a git repository.

use crate::common::{Outcome, Repository};
use crate::team::{EVIDENCE, NONE, card};

fn repository() -> Repository {
    let repository = Repository::new(&[
        ("tasks/T-1.md", &card("T-1", "paths: [api/**, '!api/keys/**']")),
        ("api/a.py", "1"),
        ("web/b.js", "1"),
        (".gitignore", "*.log\n"),
    ]);
    repository.commit();
    repository
}

fn held(repository: &Repository, since: &str) -> Outcome {
    repository.run(&["check", "--format", "json", "--card", "T-1", "--since", since])
}

fn files_outside(outcome: &Outcome) -> Vec<String> {
    assert!(outcome.rules().iter().all(|rule| rule == "card-out-of-scope"), "{}", outcome.stdout);
    let findings = outcome.json()["findings"].as_array().cloned().unwrap_or_default();
    findings.iter().filter_map(|finding| Some(finding["related"][0]["path"].as_str()?.to_owned())).collect()
}

#[test]
fn every_changed_file_is_held_to_the_paths() {
    let repository = repository();
    let start = repository.git(&["rev-parse", "HEAD"]);
    repository.write("api/new/файл.py", "");
    repository.write("run.log", "");
    repository.write("tasks/T-1-REVIEW.md", "Notes");
    repository.write("tasks/T-1.md", repository.read("tasks/T-1.md") + "- AC2: More.\n");
    assert_eq!(held(&repository, "HEAD").code, 0);

    repository.git(&["mv", "web/b.js", "api/b.js"]);
    repository.commit();
    repository.write("api/keys/k", "");
    repository.write("untracked.txt", "");
    assert_eq!(files_outside(&held(&repository, "HEAD")), ["api/keys/k", "untracked.txt"]);
    let outcome = held(&repository, &start);
    assert_eq!(
        (outcome.code, files_outside(&outcome)),
        (1, ["api/keys/k", "untracked.txt", "web/b.js"].map(String::from).into())
    );
    assert!(repository.run(&["check", "--card", "tasks/T-1.md"]).stdout.contains("`untracked.txt` has changed"));
    assert_eq!(repository.run(&["check"]).code, 0);
}

#[test]
fn a_verdict_is_stale_once_its_paths_change() {
    let repository = repository();
    let rev = repository.git(&["rev-parse", "--short", "HEAD"]);
    let judge = |status: &str, rows: &str| {
        let history =
            "\n## History\n| Role | Status | Note | Rev |\n|--|--|--|--|\n| backend | READY_FOR_VERIFICATION | | |\n";
        let head = card("T-1", &format!("status: {status}\npaths: api/"));
        repository.write("tasks/T-1.md", format!("{head}{EVIDENCE}{history}{rows}\n"));
        repository.commit();
        held(&repository, "HEAD").rules()
    };
    let verified = format!("| tester | VERIFIED | | `{rev}` |\n");
    repository.write("web/b.js", "2");
    assert_eq!(judge("VERIFIED", &verified), NONE);
    repository.write("api/a.py", "2");
    assert_eq!(judge("VERIFIED", &verified), ["card-stale-verdict"]);
    let accepted = format!("{verified}| orchestrator | ACCEPTED_FOR_HANDOFF | proven | |");
    assert_eq!(judge("ACCEPTED_FOR_HANDOFF", &accepted), ["card-stale-verdict"]);
    assert_eq!(judge("READY_FOR_VERIFICATION", &format!("{verified}| backend | READY_FOR_VERIFICATION | | |")), NONE);
    assert_eq!(judge("REJECTED", &format!("| tester | REJECTED | AC1 fails | {rev} |")), NONE);
    assert_eq!(judge("VERIFIED", "| tester | VERIFIED | | 0123abc |"), ["card-stale-verdict"]);
}

#[test]
fn an_unknown_card_or_revision_stops_the_run() {
    let repository = repository();
    let outcome = repository.run(&["check", "--card", "T-2"]);
    assert!(outcome.code == 2 && outcome.stderr.contains("did you mean `T-1`?"), "{}", outcome.stderr);
    assert_eq!(held(&repository, "nowhere").code, 2);
    ["a", "b"]
        .iter()
        .for_each(|name| repository.write(&format!("specs/{name}/tasks.md"), "- [ ] T007 Edit specs/x.md\n"));
    assert!(repository.run(&["check", "--card", "T007"]).stderr.contains("`specs/a/tasks.md#T007`"));
    assert!(
        repository.run(&["check", "--card", "specs/a/tasks.md#T007"]).stdout.contains("`specs/b/tasks.md` has changed")
    );
}
