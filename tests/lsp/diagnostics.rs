//! Findings, as buffers change.

use serde_json::{Value, json};

use crate::common::Repository;
use crate::editor::Editor;
use crate::{NOTHING, POLICY, REGISTRY, WRITER, pinned, team, writer};

const BACKEND: &str = ".codex/agents/backend.toml";

fn assert_same_as_check(editor: &Editor, repository: &Repository) {
    let of_check = |one: &Value| {
        let point = |line: &str, column: &str| json!({ "line": one[line].as_u64().unwrap() - 1, "character": one[column].as_u64().unwrap() - 1 });
        json!([one["path"], { "start": point("line", "column"), "end": point("end_line", "end_column") }])
    };
    let all = |list: &Value| list.as_array().cloned().unwrap_or_default().into_iter();
    let expected = all(&repository.run(&["--format", "json"]).json()["findings"]).map(|one| {
        let related: Vec<_> = all(&one["related"]).map(|label| json!([of_check(&label), label["message"]])).collect();
        let message = format!("{}\nhelp: {}", one["message"].as_str().unwrap(), one["help"].as_str().unwrap());
        json!([of_check(&one), one["rule"], if one["severity"] == "error" { 1 } else { 2 }, message, related])
    });
    let shown = editor.diagnostics().map(|(path, one)| {
        let label = |it: Value| json!([[editor.path(&it["location"]["uri"]), it["location"]["range"]], it["message"]]);
        let related: Vec<_> = all(&one["relatedInformation"]).map(label).collect();
        json!([[path, one["range"]], one["code"], one["severity"], one["message"], related])
    });
    assert_eq!(shown.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
}

#[test]
fn the_server_and_check_give_the_same_findings() {
    let repository = team();
    let edits = [
        (BACKEND, format!("model = \"модель 😀\"\n{}", repository.read(BACKEND))),
        (".codex/agents/tester.toml", "name = \"tes".into()),
        (".claude/agents/reviewer.md", writer("tools: Read, Bash\n").replace("writer", "reviewer")),
        (WRITER, writer("") + "Закончив 😀, сделай git push.\n"),
        ("AGENTS.md", repository.read("AGENTS.md") + "\nSee [the plan](docs/plan.md).\n"),
        ("docs/tasks/T-1.md", "---\nid: T-1\nstatus: ACCEPTED_FOR_HANDOFF\nexecutor: reviewer\n---\n".into()),
    ];
    let mut unsaved = Editor::on(&repository);
    assert_eq!(unsaved.summary(), NOTHING);
    edits.iter().for_each(|(path, text)| unsaved.open(path, text));
    edits.iter().for_each(|(path, text)| repository.write(path, text));
    for rule in ["pinned-model", "invalid-file", "instructed-action", "broken-reference", "card-wrong-executor"] {
        assert_eq!(unsaved.of_rule(rule)["source"], "rolelint");
    }
    assert!(unsaved.of_rule("read-only-role-can-write")["relatedInformation"].is_array());
    assert_same_as_check(&unsaved, &repository);
    assert_same_as_check(&Editor::on(&repository), &repository);
}

#[test]
fn exceptions_and_the_baseline_hide_what_they_hide_from_check() {
    let repository = pinned();
    assert_eq!(repository.run(&["baseline"]).code, 0);
    let mut editor = Editor::on(&repository);
    assert_eq!(editor.summary(), NOTHING);
    editor.open(WRITER, &writer("model: opus\neffort: high\n"));
    assert_eq!(editor.summary(), [format!("pinned-effort {WRITER}")]);
    editor.replace(WRITER, &writer("model: opus\neffort: high # rolelint: allow(pinned-effort) -- hard work\n"));
    assert_eq!(editor.summary(), NOTHING);
}

#[test]
fn an_unsaved_registry_reaches_the_profiles() {
    let repository = team();
    let (mut editor, registry) = (Editor::on(&repository), repository.read(REGISTRY));
    let without_row: String = registry.split_inclusive('\n').filter(|line| !line.starts_with("| `backend`")).collect();
    editor.open(REGISTRY, &without_row);
    assert_eq!(editor.summary(), [format!("unregistered-role {BACKEND}")]);
    editor.replace(REGISTRY, &registry);
    assert_eq!(editor.summary(), NOTHING);
}

#[test]
fn an_unsaved_policy_reaches_the_profiles_until_it_is_closed() {
    let repository = Repository::new(&[(WRITER, &writer("tools: Read, Edit\n"))]);
    let mut editor = Editor::on(&repository);
    editor.open(POLICY, "");
    assert_eq!(editor.summary(), NOTHING);
    editor.replace(POLICY, "[roles.writer]\naccess = \"read-only\"\n");
    assert_eq!(editor.summary(), [format!("read-only-role-can-write {WRITER}")]);
    assert_eq!(
        editor.path(&editor.of_rule("read-only-role-can-write")["relatedInformation"][0]["location"]["uri"]),
        POLICY
    );
    editor.close(POLICY);
    assert_eq!(editor.summary(), NOTHING);
}

#[test]
fn an_unsaved_rule_runs() {
    let repository = Repository::new(&[(WRITER, &writer("color: red\n"))]);
    let (mut editor, path) = (Editor::on(&repository), ".rolelint/rules/no-red.toml");
    let rule = "severity = 'warning'\nsummary = 's'\nwhy = 'w'\nfact = 'setting'\nmessage = 'm'\nhelp = 'h'\n\
        when = { key = 'color', value = 'red' }\n";
    editor.open(path, rule);
    assert_eq!(editor.summary(), [format!("no-red {WRITER}")]);
    editor.replace(path, &rule.replace("key =", "kye ="));
    assert_eq!(editor.summary(), [format!("no-red {WRITER}"), format!("- {path}")]);
    editor.replace(path, &rule.replace("'red'", "'blue'"));
    assert_eq!(editor.summary(), NOTHING);
}

#[test]
fn a_broken_policy_is_one_diagnostic_and_the_last_good_one_stays_in_use() {
    let repository = pinned();
    repository.write(POLICY, "[rules]\npinned-model = \"off\"\n");
    let mut editor = Editor::on(&repository);
    for broken in
        ["[rules]\npinned-model = \"of", "[rules]\npinned-mo = \"off\"", "registry = \"docs/AG\"", "max-sub = 1"]
    {
        editor.open(POLICY, broken);
        assert_eq!(editor.summary().iter().filter(|one| one.ends_with(POLICY)).count(), 1, "{broken}");
        assert_eq!(editor.summary().len(), 1, "{broken}");
    }
    editor.open(WRITER, &writer("model: opus\neffort: high\n"));
    assert_eq!(editor.summary(), [format!("pinned-effort {WRITER}"), format!("- {POLICY}")]);
}

#[test]
fn a_policy_that_is_broken_from_the_start_can_be_mended() {
    let repository = pinned();
    repository.write(POLICY, "[rules");
    let mut editor = Editor::on(&repository);
    assert_eq!(editor.summary(), [format!("- {POLICY}")]);
    editor.open(POLICY, "[rules]");
    assert_eq!(editor.summary(), [format!("pinned-model {WRITER}")]);
}

#[test]
fn a_half_typed_profile_troubles_no_other_file() {
    let repository = team();
    let (mut editor, text) = (Editor::on(&repository), repository.read(BACKEND));
    editor.open(BACKEND, "");
    for (end, _) in text.char_indices().filter(|(at, _)| *at < 20 || at % 29 == 0) {
        editor.replace(BACKEND, &text[..end]);
        let summary = editor.summary();
        let is_calm = summary.iter().all(|one| one.ends_with(BACKEND)) && (1..=2).contains(&summary.len());
        assert!(is_calm, "{summary:?} for {:?}", &text[..end]);
    }
}

#[test]
fn no_half_typed_file_stops_the_server() {
    let repository = team();
    repository.write("tasks/T-7.md", include_str!("../../testdata/cards/russian.md"));
    let (mut editor, mut random) = (Editor::on(&repository), fastrand::Rng::with_seed(1));
    for path in [POLICY, REGISTRY, BACKEND, "AGENTS.md", ".codex/config.toml", ".codex/hooks.json", "tasks/T-7.md"] {
        let text = repository.read(path);
        for what in ["hover", "definition", "completion"].repeat(3) {
            let [a, b] = [(); 2].map(|()| text.floor_char_boundary(random.usize(..=text.len())));
            editor.ask(what, path, &[&text[..a.min(b)], "‸", &text[a.max(b)..]].concat());
        }
        editor.close(path);
    }
    assert_eq!(editor.complaints, NOTHING);
    assert_same_as_check(&editor, &repository);
}

#[test]
fn only_diagnostics_that_change_are_sent() {
    let repository = pinned();
    let mut editor = Editor::on(&repository);
    editor.open("AGENTS.md", "");
    editor.published.clear();
    editor.replace("AGENTS.md", "Be brief.");
    editor.replace("AGENTS.md", "Be [brief](gone.md).");
    assert_eq!(editor.published, ["AGENTS.md"]);
}

#[test]
fn opening_a_file_does_not_hide_its_encoding() {
    let (rules, rule) = (".codex/rules/default.rules", "prefix_rule(pattern = [\"rm\"], decision = \"prompt\")\n");
    let repository = Repository::new(&[(rules, &format!("\u{FEFF}{rule}"))]);
    let wide: Vec<_> = format!("\u{FEFF}{}", writer("")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    repository.write(WRITER, wide);
    let mut editor = Editor::on(&repository);
    editor.open(rules, rule);
    editor.open(WRITER, &writer(""));
    assert_eq!(editor.summary(), [format!("invalid-file {WRITER}"), format!("invalid-file {rules}")]);
    repository.write(rules, rule);
    repository.write(WRITER, writer(""));
    editor.report_changed(&[rules, WRITER]);
    assert_eq!(editor.summary(), NOTHING);
}
