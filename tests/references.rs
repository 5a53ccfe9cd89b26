//! Links, imports, paths and role names in what agents read.

mod common;

use common::{codex_profile, findings, marked, report};

const TREE: [(&str, &str); 7] = [
    ("docs/guide.md", "# Guide\n## Шаги & итоги\n"),
    ("docs/my notes.md", "# Notes\n"),
    ("src/core/limits.py", ""),
    ("src/core/index.ts", ""),
    ("notes/.gitkeep", ""),
    ("Makefile", ""),
    (".gitignore", "*.private.md\n"),
];

/// What one rule marks in an AGENTS.md with this text.
fn in_instructions(rule: &str, text: &str) -> Vec<String> {
    let (tester, reviewer) = (codex_profile("tester", ""), codex_profile("code-reviewer", ""));
    let own = [("AGENTS.md", text), (".codex/agents/t.toml", &tester), (".codex/agents/r.toml", &reviewer)];
    marked(rule, &[&TREE[..], &own].concat())
}

/// Each text marks with ⟦ ⟧ what the rule must report in it.
fn assert_marks(rule: &str, texts: &[&str]) {
    let wrong = texts.iter().filter_map(|text| {
        let expected: Vec<_> = text.split('⟦').skip(1).filter_map(|rest| rest.split('⟧').next()).collect();
        let clean = text.replace(['⟦', '⟧'], "");
        let found = [clean.replace('\n', "\r\n"), clean].map(|text| in_instructions(rule, &text));
        found.iter().any(|found| *found != expected).then(|| format!("{text:?} gave {found:?}"))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn dead_links_are_reported() {
    assert_marks(
        "broken-reference",
        &[
            "⟦[a](docs/gone.md)⟧, ⟦[b](docs/Guide.md)⟧ and ⟦![c](img/flow.png)⟧",
            "If you change the API, follow ⟦[the rules](rules/api.md?plain=1 \"API\")⟧.",
            "| Topic | Page |\n|---|---|\n| API | ⟦[api](<docs/the api.md>)⟧ |",
            "1. First:\n\n    - read ⟦[this](./GONE.md)⟧",
            "⟦[a](docs/guide.md#steps)⟧ ⟦[b](#nowhere)⟧ ⟦[c](/docs/gone.md)⟧ ⟦[d](LICENSE)⟧ ⟦[e](docs/old/)⟧",
            "See [steps].\n\n⟦[steps]: docs/steps.md⟧",
            "<a href=\"⟦docs/gone.md⟧\">x</a>",
        ],
    );
}

#[test]
fn live_links_and_blanks_are_not() {
    assert_marks(
        "broken-reference",
        &[
            "[a](docs/my%20notes.md) [b](docs\\guide.md) [c](docs/guide.md#шаги--итоги) [d](src/core/limits.py:3) [e](Makefile#L2)",
            "[a](URL) [b](docs/{id}.md) [c](<name>) [d](path/to/page.md) [e](docs/adr/NNNN-title.md) table[i](x)",
            "[a](me.private.md) [b](../../issues/3) [c](/home/me/plan.md) [d](/pricing) [e](example.com/a)",
            "`[a](gone.md)`\n\n<!-- [b](gone.md) -->\n\n~~~\n[c](gone.md)\n~~~\nText\n\n    [d](gone.md)\n",
            "Read [local notes](docs/local.md) if present.",
        ],
    );
}

#[test]
fn paths_that_are_surely_gone_are_stale() {
    assert_marks(
        "stale-path",
        &[
            "Before you write code, read `⟦docs/style.md⟧`.",
            "If you change a limit, update `⟦docs/limits.md⟧` too.",
            "The limits live in `⟦src/config/limits.py⟧:12`.",
            "Порядок выпуска описан в ⟦docs/release.md⟧.",
            "Перед работой прочитай «⟦docs/архитектура.md⟧».",
            "## Layout\n\n- `⟦src/api/⟧`: handlers\n- `src/core/`: the rest",
            "Read `⟦CONTRIBUTING.md⟧` and `⟦handbook/review.md⟧`, then `guide.md`.",
            "Run `python ⟦src/check.py⟧ --all` first.",
            "Follow ⟦@docs/style.md⟧.",
        ],
    );
}

#[test]
fn other_missing_paths_are_not() {
    assert_marks(
        "stale-path",
        &[
            "Write the plan to `docs/plan.md`.\n\nLater, read `docs/plan.md`.",
            "Read `docs/extra.md` when present. Прочитай `docs/ещё.md`, если он есть.",
            "Name tests like the module, e.g. `src/core/limits_test.py`.",
            "We removed `src/legacy.py`. There is no `src/main.py`.",
            "See `core/limits.py`, `src/core/index`, `lib/thing.rs`, `origin/main` and `docs/a.private.md`.",
            "Produce these:\n\n- `docs/summary.md`\n- `docs/risks.md`",
            "See `notes/today.md`, `src/dist/app.js`, `docs/<id>.md`, `docs/*.md` and `src/foo.py`.",
            "Use the branch `docs/fix-typo` and/or src/lib.",
        ],
    );
}

#[test]
fn the_likely_target_is_suggested() {
    let cases = [
        ("[a](docs/Guide.md)", "docs/guide.md"),
        ("[a](docs/gide.md)", "docs/guide.md"),
        ("[a](guide.md)", "docs/guide.md"),
        ("[a](docs/guide.md#guid)", "#guide"),
        ("See `src/limits.py`.", "src/core/limits.py"),
        ("See `src/core/index.js`.", "src/core/index.ts"),
    ];
    for (text, meant) in cases {
        let found = report(&[&TREE[..], &[("AGENTS.md", text)]].concat()).findings;
        assert_eq!(
            found.iter().map(|one| &*one.help).collect::<Vec<_>>(),
            [format!("did you mean `{meant}`?")],
            "{text}"
        );
    }
}

#[test]
fn names_given_as_agents_must_exist() {
    assert_marks(
        "unknown-role",
        &[
            "If it touches auth, ask the `⟦security⟧` agent.",
            "The `⟦perf-auditor⟧` agent checks each release.",
            "Use the `tester`, `⟦designer⟧` and `Code_Reviewer`\nsubagents.",
            "Route schema changes to `⟦db-architect⟧`. Pass the result to the `⟦qa⟧` role.",
            "Для макетов подключай роль `⟦designer⟧`.",
            "Hand the result to `⟦testr⟧`.",
            "Hand off to the `⟦reviewer⟧` role.",
            "Delegate audits to the ⟦security-auditor⟧ agent, and text to the **⟦docs-writer⟧** agent.",
            "Escalate to @⟦release-manager⟧.",
            "Call the tool with `subagent_type: \"⟦mapper⟧\"`.",
            "Проверку безопасности передай агенту `⟦security⟧`.",
            "Поручи вёрстку роли `⟦designer⟧`, а замеры — субагенту ⟦perf-tester⟧.",
            "Передай результат `⟦security-auditor⟧`.",
        ],
    );
}

#[test]
fn other_names_need_not() {
    assert_marks(
        "unknown-role",
        &[
            "Ask the `worker` agent, the `main` agent or any `verifier` agent. Передай работу агенту `тестировщик`.",
            "Use the `viewer` role for guests. В приложении есть роли `admin` и `operator`.",
            "Users with the `log-auditor` role see the log. Pass the row to `validator`. Send errors to `stderr`.",
            "Start the `ssh` agent. Use the `timeout` agent option. Pass the agent `task_id`.",
            "Use a read-only agent, or the **first** agent that is free.",
            "Call the tool with `subagent_type=\"review-kit:critic\"`.",
            "The handler delegates to `schema_validator`. Spawn `git` without a shell.",
            "Делегируй через `spawn_agent`. Передай данные в `schema_validator`. Use `delegate_task` subagents.",
            "There is no `designer` agent. Use the `linter` agent if available.",
            "Create a `docs-writer` agent when the docs grow.",
        ],
    );
}

#[test]
fn a_link_in_an_escaped_string_is_marked_where_it_is_written() {
    let profile =
        "name = 'a'\ndescription = 'b'\ndeveloper_instructions = \"Say \\\"\\u0434a\\\".\\nRead [it](gone.md).\"";
    assert_eq!(marked("broken-reference", &[(".codex/agents/a.toml", profile)]), ["[it](gone.md)"]);
}

#[test]
fn a_template_for_another_project_is_not_held_to_this_one() {
    assert_eq!(findings(&[("templates/app/AGENTS.md", "See [setup](docs/setup.md).")]), [""; 0]);
}

#[test]
fn imports_are_followed_as_each_host_does() {
    let chain =
        [("a.md", "@b.md"), ("b.md", "@c.md @a.md"), ("c.md", "@d.md"), ("d.md", "@e.md"), ("e.md", "@gone.md")];
    let from = |entry: &str| findings(&[&chain[..], &[(entry, "@a.md, thanks @someone, see @scope/package")]].concat());
    assert_eq!(from("CLAUDE.md"), ["instructions-truncated d.md: @e.md"]);
    assert_eq!(from("GEMINI.md"), ["broken-reference e.md: @gone.md"]);
    assert_eq!(from(".github/copilot-instructions.md"), ["broken-reference e.md: @gone.md"]);
    assert_eq!(from(".github/instructions/a.instructions.md"), [""; 0]);
    assert_eq!(from("AGENTS.md"), [""; 0]);
    assert_eq!(findings(&[("CLAUDE.md", "@~/.claude/mine.md")]), ["unchecked CLAUDE.md: @~/.claude/mine.md"]);
}

#[test]
fn each_hosts_files_are_read() {
    let paths = [
        "a/AGENTS.md",
        ".claude/CLAUDE.md",
        ".claude/rules/a/b.md",
        "a/GEMINI.md",
        ".cursor/rules/a.mdc",
        ".cursorrules",
    ];
    for path in paths {
        assert_eq!(marked("broken-reference", &[(path, "[a](gone.md)")]), ["[a](gone.md)"], "{path}");
    }
    let fallback =
        [(".codex/config.toml", "project_doc_fallback_filenames = ['TEAM.md']"), ("TEAM.md", "[a](gone.md)")];
    assert_eq!(marked("broken-reference", &fallback), ["[a](gone.md)"]);
}

#[test]
fn the_budget_counts_bytes_from_the_root_down() {
    let cut = |budget: usize| {
        let config = format!("project_doc_max_bytes = {budget}");
        let files = [
            (".codex/config.toml", &*config),
            ("AGENTS.md", "абвгд\n"),
            ("a/AGENTS.md", "one two"),
            ("b/AGENTS.md", "one two"),
        ];
        marked("instructions-truncated", &files)
    };
    assert_eq!((cut(18), cut(15), cut(4)), (vec![], vec!["two".to_owned()], vec!["вгд".to_owned()]));
}

#[test]
fn any_text_is_scanned_without_a_panic() {
    let pieces = [
        "`",
        "```",
        "[",
        "](",
        ")",
        "]:",
        "<!--",
        "-->",
        "<a href=\"",
        "\"",
        "\n",
        "\r\n",
        "    ",
        " ",
        "|",
        "\t",
        "@",
        "/",
        "..",
        "#",
        "docs/",
        "a.md",
        "я",
        "агенту ",
        " рол",
        " agent",
        "ask ",
        "_type:",
        "**",
        "«",
        "。",
        "%",
        "\\",
        ".",
        "- ",
        "e.g.",
        "a-tester",
        "| Role | Mode | Next |\n|--|--|--|\n| tester | ro | x |\n| code-reviewer | ro |",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..40 {
        let text: String = (0..1500).map(|_| pieces[random.usize(..pieces.len())]).collect();
        for link in in_instructions("broken-reference", &text) {
            assert!(text.contains(&link));
        }
    }
}

#[test]
fn a_folders_fallback_names_apply_from_the_root_down() {
    let config = "project_doc_fallback_filenames = ['TEAM.md']\nproject_doc_max_bytes = 10";
    let files = [("api/.codex/config.toml", config), ("TEAM.md", "123456"), ("api/AGENTS.md", "one two")];
    assert_eq!(marked("instructions-truncated", &files), ["two"]);
}

#[cfg(unix)]
#[test]
#[allow(clippy::disallowed_methods)]
fn a_link_to_nothing_hides_no_file() {
    let repository =
        common::Repository::new(&[(".codex/config.toml", "project_doc_max_bytes = 3"), ("AGENTS.md", "one two")]);
    std::os::unix::fs::symlink("gone.md", repository.path().join("AGENTS.override.md")).unwrap();
    assert_eq!(repository.run(&["check", "--format", "json"]).rules(), ["instructions-truncated", "invalid-file"]);
}

#[test]
fn files_that_settings_name_must_exist() {
    let config = r#"{"instructions": ["docs/gone.md", "docs/*.txt", "notes.md", "docs/guide.md"]}"#;
    let files = [(".opencode/opencode.json", config), (".opencode/notes.md", ""), ("docs/guide.md", "[a](lost.md)")];
    assert_eq!(marked("broken-reference", &files), ["\"docs/gone.md\"", "[a](lost.md)"]);
}
