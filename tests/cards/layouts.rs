//! One card in every layout, and the files beside cards that are none.

use crate::team::*;
use rolelint::model::Policy;
use rolelint::model::card::Status;
use rolelint::setup::Setup;
use rolelint::source::Located;
use rolelint::workspace::Snapshot;

const LAYOUTS: [(&str, &str); 9] = [
    ("front matter", include_str!("../../testdata/cards/front-matter.md")),
    ("broken YAML", include_str!("../../testdata/cards/broken-yaml.md")),
    ("all YAML", include_str!("../../testdata/cards/all-yaml.md")),
    ("lines", include_str!("../../testdata/cards/lines.md")),
    ("bold", include_str!("../../testdata/cards/bold.md")),
    ("table", include_str!("../../testdata/cards/table.md")),
    ("headings", include_str!("../../testdata/cards/headings.md")),
    ("definitions", include_str!("../../testdata/cards/definitions.md")),
    ("Russian", include_str!("../../testdata/cards/russian.md")),
];

#[expect(clippy::unwrap_used, reason = "a test fails by panicking")]
fn with_setup<T>(files: &[(&str, &str)], take: impl FnOnce(&Setup<'_>) -> T) -> T {
    let snapshot = Snapshot::in_memory(files.iter().copied());
    take(&Setup::load(&snapshot, &Policy::load(&snapshot).unwrap(), &[]).unwrap())
}

fn judged(text: &str) -> Vec<String> {
    let earlier = "Status: verified";
    rules(&[("tasks/rotate.md", text), ("tasks/T-5.md", earlier), ("tasks/T-6.md", earlier)])
}

#[test]
fn every_layout_gives_the_same_fields_however_it_is_saved() {
    let values =
        |list: &[Located<String>]| list.iter().map(|it| it.value.trim_matches('@')).collect::<Vec<_>>().join(" ");
    for (name, text) in LAYOUTS {
        let padded: String = text.lines().map(|line| format!("{line}  \n")).collect();
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for text in [text.to_owned(), windows, text.replace('\n', "\r"), format!("\n\n{padded}")] {
            with_setup(&[("tasks/rotate.md", &text)], |setup| {
                let card = &setup.cards.tasks[0].card;
                let paths = card.paths.as_ref().unwrap_or_else(|| panic!("{name}"));
                let risks: Vec<_> =
                    card.risks.iter().map(|word| word.risk.map(|risk| risk.to_string()).unwrap_or_default()).collect();
                let lists = [&card.executors, &paths.patterns, &card.depends_on, &card.grants, &card.approvers]
                    .map(|it| values(it));
                assert_eq!(lists, ["backend", "api/tokens/** docs/tokens.md", "T-5 T-6", "commit", "owner"], "{name}");
                assert_eq!(
                    (card.id.place.text(), card.status(), card.criteria.len()),
                    ("T-7", Some(Status::Accepted), 2),
                    "{name}"
                );
                assert_eq!(risks, ["security", "data"], "{name}");
            });
            assert_eq!(judged(&text), NONE, "{name}");
        }
    }
}

#[test]
fn every_layout_gives_the_same_findings() {
    let changes: [(&[(&str, &str)], &str); 5] = [
        (&[("reviewer", "tester"), ("ревьюер", "tester")], "card-needs-reviewer"),
        (&[("architect", "frontend"), ("архитектор", "frontend")], "card-needs-architect"),
        (&[("owner", "tester")], "card-unapproved-right"),
        (&[("T-6", "T-60")], "card-unverified-dependency"),
        (
            &[("PASS", "FAIL"), ("pass", "fail"), ("| ✅", "| ❌"), ("| ❌ да", "| нет"), ("пройден", "не пройден")],
            "card-missing-evidence",
        ),
    ];
    for (name, text) in LAYOUTS {
        for (replacements, rule) in changes {
            let mut found =
                judged(&replacements.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new)));
            found.dedup();
            assert_eq!(found, [rule], "{name}");
        }
    }
}

#[test]
fn no_cut_or_splice_of_a_card_panics() {
    let mut random = fastrand::Rng::with_seed(3);
    let marks =
        ["", "`", "**", "|", ":", "\n", " — ", "(", "[", "\t", "я", "<!--", "---\n", "#", "\n- ", "\\", "{", "'"];
    for round in 0..1500 {
        let mut text = LAYOUTS[round % LAYOUTS.len()].1.to_owned();
        for _ in 0..random.usize(1..12) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let end = text.ceil_char_boundary((start + random.usize(..8)).min(text.len()));
            text.replace_range(start..end, marks[random.usize(..marks.len())]);
        }
        with_setup(&[("tasks/T-7.md", &text), ("tasks/T-7-REVIEW.md", &text)], |setup| {
            for task in &setup.cards.tasks {
                assert_eq!(task.proofs().len(), task.card.criteria.len());
                assert!(task.steps().len() >= task.card.history.len());
                task.card.role_names().for_each(|name| assert_eq!(name.place.text(), name.value, "{text}"));
            }
        });
    }
}

#[test]
fn templates_indexes_and_reports_are_no_cards() {
    let unfinished = "---\nverification: true\nstatus: IN_PROGRESS\n---\n";
    for path in ["TEMPLATE.md", "_task-template.md", "templates/bug.md", "README.md", "BOARD.md", "T-9-VERIFICATION.md"]
    {
        assert_eq!(rules(&[(&format!("docs/tasks/{path}"), unfinished)]), NONE, "{path}");
    }
    assert_eq!(rules(&[("tasks/a.md", "id: T-NNN\nverification: true")]), NONE);
    assert_eq!(rules(&[("tasks/a.md", "verification: true\nstatus: DRAFT | VERIFIED | REJECTED")]), NONE);
    assert_eq!(rules(&[("tasks/all.md", "| Id | Status |\n|--|--|\n| T-1 | ACCEPTED_FOR_HANDOFF |\n")]), NONE);
    for path in ["T-9-email-template.md", "T-9-daily-report.md", "done/T-9-code-review.md"] {
        assert!(rules(&[(&format!("docs/tasks/{path}"), unfinished)]).contains(&"card-missing-field".into()), "{path}");
    }
}

#[test]
fn what_is_ambiguous_is_named() {
    let owned = card("T-1", "owner: backend").replace("executor: backend\n", "");
    let [finding] = &findings(&[("tasks/T-1.md", &owned)])[..] else { panic!("not one finding") };
    assert_eq!(finding.message, "card `T-1` has no `executor`");
    assert!(finding.related.iter().any(|label| label.place.text() == "owner"));
    assert_eq!(rules(&[("tasks/T-1.md", &card("T-1", "depends_on: the new schema"))]), ["unchecked"]);
    assert_eq!(rules(&[("tasks/done/T-1.md", &card("T-1", ""))]), ["unchecked"]);
    let draft = card("T-1", "status: DRAFT");
    assert_eq!(rules(&[("tasks/a.md", &draft), ("tasks/b.md", &draft)]), ["unchecked"]);
}

#[test]
fn copies_of_a_status_must_agree_on_any_card() {
    let with = |body: &str| rules(&[("tasks/1-a.md", &format!("---\nstatus: completed\n---\n# A\n{body}"))]);
    for body in ["**Status:** Draft", "## Status\nв работе", "## Goal\nText.\n\nStatus: todo"] {
        assert_eq!(with(body), ["card-bad-status"], "{body}");
    }
    assert_eq!(with("## Item\nStatus: draft\n## End\nBrief status: done"), ["card-bad-status"]);
    let agreeing = [
        "## Server\nStatus: done\n## Client\nStatus: todo",
        "## Response\n- status: failed",
        "Status: ✅ Done (2030-01-02)",
        "## Review\nStatus: failed",
        "## Step 1\nStatus: todo",
        "```\nStatus: todo\n```",
    ];
    agreeing.iter().for_each(|body| assert_eq!(with(body), NONE, "{body}"));
}

#[test]
fn the_policy_adds_places_labels_and_status_words() {
    let policy = "[cards]\npaths = ['work']\nlabels.executor = ['Zuständig']\nstatuses.IN_PROGRESS = ['in Arbeit']\n";
    let text = card("T-1", "status: In Arbeit").replace("executor: backend", "zuständig: architect");
    assert_eq!(
        rules(&[("rolelint.toml", policy), ("work/T-1.md", &text), ("tasks/T-2.md", &text)]),
        ["card-wrong-executor"]
    );
    let misspelt = Snapshot::in_memory([("rolelint.toml", "cards.labels.excutor = ['who']")]);
    assert_eq!(rolelint::engine::check(&misspelt).err().unwrap().place().unwrap().text(), "excutor");
}

#[test]
fn a_card_that_does_not_decode_still_has_its_id() {
    let dependent = card("T-2", "depends_on: [T-1]");
    assert_eq!(rules(&[("tasks/T-1.md", "a\0b"), ("tasks/T-2.md", &dependent)]), ["invalid-file"]);
}
