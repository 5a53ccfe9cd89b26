//! A team and a card for the tests of task cards.

use rolelint::engine::Finding;

use crate::common;

pub const NONE: [&str; 0] = [];

pub const EVIDENCE: &str =
    "\n## Evidence\n| Criterion | Evidence | Result |\n|---|---|---|\n| AC1 | `make test` | PASS |\n";

/// A strict card in progress that is in order. `fields` replace or join its own.
pub fn card(id: &str, fields: &str) -> String {
    let own = [
        "verification: true",
        "status: IN_PROGRESS",
        "executor: backend",
        "risk: low",
        &format!("paths: [api/{id}/**]"),
    ]
    .map(|line| line.split_inclusive(':').next().is_some_and(|key| !fields.contains(key)).then(|| format!("{line}\n")));
    let own: String = own.into_iter().flatten().collect();
    format!("---\nid: {id}\n{own}{fields}\n---\n# Export\n\n## Acceptance criteria\n- AC1: {id} works.\n")
}

/// The findings in and about cards, with a team around them.
pub fn findings(files: &[(&str, &str)]) -> Vec<Finding> {
    let profiles = ["orchestrator", "architect", "frontend", "backend", "tester", "reviewer"].map(|name| {
        let only_reads = ["orchestrator", "architect", "reviewer"].contains(&name);
        let restriction = if only_reads { "sandbox_mode = \"read-only\"" } else { "" };
        (format!(".codex/agents/{name}.toml"), common::codex_profile(name, restriction))
    });
    let all: Vec<_> =
        profiles.iter().map(|(path, text)| (path.as_str(), text.as_str())).chain(files.iter().copied()).collect();
    let found = common::report(&all).findings.into_iter();
    found.filter(|finding| !finding.place.path().starts_with(".codex")).collect()
}

pub fn rules(files: &[(&str, &str)]) -> Vec<String> {
    findings(files).iter().map(|finding| finding.rule.id.clone()).collect()
}

pub fn messages(files: &[(&str, &str)]) -> Vec<String> {
    findings(files).into_iter().map(|finding| finding.message).collect()
}
