//! Output for other programs: SARIF, GitHub, GitLab, JSON Schemas and completions.
#![allow(clippy::disallowed_methods, clippy::unwrap_used)]

mod common;

use common::{Outcome, Repository, codex_profile};
use serde_json::{Value, json};

const PROFILE: &str = "---\nname: писатель\ndescription: Пишет.\nmodel: \"{0},%\\n::error::x\"\n---\nWork.\n";

/// A project below the top of its checkout, with an error, a warning and a finding with two labels.
fn project() -> Repository {
    Repository::new(&[
        ("my app/rolelint.toml", "max-subagents = 2\n"),
        ("my app/.claude/agents/a,b.md", PROFILE),
        ("my app/.claude/settings.json", "{\"env\": {\"CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS\": \"9\"}}"),
        ("my app/AGENTS.md", "<!-- rolelint: allow(pins) -- old -->\n\nСм. [a](a.md)\nСм. [a](a.md)\n"),
    ])
}

fn run(repository: &Repository, format: &str) -> Outcome {
    let outcome = repository.run(&["--format", format, "my app"]);
    assert_eq!((outcome.code, outcome.stderr.as_str()), (1, ""));
    outcome
}

#[test]
fn sarif_has_rules_places_and_labels() {
    let log = run(&project(), "sarif").json();
    let (run, results) = (&log["runs"][0], log["runs"][0]["results"].as_array().unwrap());
    assert_eq!((&log["version"], &run["columnKind"]), (&json!("2.1.0"), &json!("unicodeCodePoints")));
    for result in results {
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!(rule["id"], result["ruleId"]);
        assert!(rule["help"]["text"].as_str().unwrap().contains("rolelint explain"));
    }
    let place = |at: usize, key: &str| &results[at][key][0]["physicalLocation"];
    assert_eq!(place(0, "locations")["artifactLocation"]["uri"], "my%20app/.claude/agents/a%2Cb.md");
    assert!(results[0]["message"]["text"].as_str().unwrap().contains("`{{0}},%"));
    assert_eq!(place(1, "relatedLocations")["artifactLocation"]["uri"], "my%20app/rolelint.toml");
    assert_eq!(results[2]["level"], "warning");
    assert_eq!(
        place(3, "locations")["region"],
        json!({"startLine": 3, "startColumn": 5, "endLine": 3, "endColumn": 14})
    );
}

#[test]
fn a_sarif_fix_does_what_the_flag_does() {
    let path = ".codex/agents/a.toml";
    let keys = "sandbox_mode = 'danger-full-access'\nnickname_candidates = ['A']\napprovals_reviewer = 'auto_review'";
    let repository = Repository::new(&[(path, &codex_profile("a", keys))]);
    let log = repository.run(&["--format", "sarif"]).json();
    let result = &log["runs"][0]["results"][0];
    assert_eq!((&result["ruleId"], result["fixes"].as_array().unwrap().len()), (&json!("profile-widens-sandbox"), 1));
    let mut text = repository.read(path);
    for replacement in result["fixes"][0]["artifactChanges"][0]["replacements"].as_array().unwrap().iter().rev() {
        let number = |key: String| replacement["deletedRegion"][key].as_u64().unwrap() as usize - 1;
        let [start, end] = ["start", "end"].map(|side| {
            let lines = text.split_inclusive('\n').take(number(format!("{side}Line")));
            lines.map(str::len).sum::<usize>() + number(format!("{side}Column"))
        });
        text.replace_range(start..end, replacement["insertedContent"]["text"].as_str().unwrap());
    }
    repository.run(&["--fix"]);
    assert_eq!(text, repository.read(path));
}

#[test]
fn fingerprints_differ_between_findings_and_survive_moved_lines() {
    let repository = project();
    let prints = || {
        let of_each = |list: &Value, pointer| -> Vec<_> {
            list.as_array().unwrap().iter().map(|one| one.pointer(pointer).unwrap().to_string()).collect()
        };
        let of_sarif =
            of_each(&run(&repository, "sarif").json()["runs"][0]["results"], "/partialFingerprints/rolelint~1v1");
        assert_eq!(of_sarif, of_each(&run(&repository, "gitlab").json(), "/fingerprint"));
        of_sarif
    };
    let before = prints();
    assert_eq!(before.iter().collect::<std::collections::BTreeSet<_>>().len(), before.len());
    repository.write("my app/AGENTS.md", format!("# Title\n\n{}", repository.read("my app/AGENTS.md")));
    assert_eq!(prints(), before);
}

#[test]
fn github_gets_one_escaped_command_for_each_finding() {
    let said = run(&project(), "github").stdout;
    let lines: Vec<_> = said.lines().collect();
    let first = "::error file=my app/.claude/agents/a%2Cb.md,line=4,endLine=4,col=1,endColumn=27,title=rolelint(pinned-model)::";
    assert!(lines[0].starts_with(first) && lines[0].contains("{0},%25"), "{said}");
    assert!(lines[1].contains("%0Amy app/rolelint.toml:1: ") && lines[2].starts_with("::warning "), "{said}");
    assert!(lines.iter().all(|line| line.contains(" file=my app/")), "{said}");
}

#[test]
fn gitlab_gets_paths_from_the_top_of_the_checkout() {
    let issues = run(&project(), "gitlab").json();
    assert_eq!(issues[0]["location"], json!({"path": "my app/.claude/agents/a,b.md", "lines": {"begin": 4, "end": 4}}));
    assert_eq!(
        [&issues[0]["check_name"], &issues[0]["severity"], &issues[2]["severity"]],
        ["pinned-model", "major", "minor"]
    );
}

#[test]
fn a_clean_run_still_gives_a_whole_report() {
    let repository = Repository::new(&[("AGENTS.md", "Be kind.\n")]);
    let run = |format| repository.run(&["--format", format]);
    assert_eq!(run("sarif").json()["runs"][0]["results"], json!([]));
    assert_eq!((run("gitlab").json(), run("github").stdout, run("github").code), (json!([]), String::new(), 0));
}

#[test]
fn the_schemas_in_the_docs_are_current() {
    let repository = Repository::new(&[]);
    for kind in ["policy", "rule"] {
        let path = format!("docs/schemas/{kind}.json");
        let stored = std::fs::read_to_string(std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(&path)).unwrap();
        let is_current = repository.run(&["schema", kind]).json() == serde_json::from_str::<Value>(&stored).unwrap();
        assert!(is_current, "run `cargo run -- schema {kind} > {path}`");
    }
}

#[test]
fn completions_know_the_commands_and_flags() {
    let repository = Repository::new(&[]);
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = repository.run(&["completions", shell]).stdout;
        assert!(script.contains("baseline") && script.contains("staged"), "{shell}");
    }
}
