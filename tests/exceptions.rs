//! Exceptions in comments and in the policy.

mod common;

const NOTHING: [&str; 0] = [];

fn rules(files: &[(&str, &str)]) -> Vec<String> {
    common::findings(files).iter().filter_map(|finding| Some(finding.split_once(' ')?.0.to_owned())).collect()
}

fn claude(keys: &str) -> String {
    format!("---\nname: writer\ndescription: Writes.\n{keys}\n---\nWork.\n")
}

fn with_keys(keys: &str) -> Vec<String> {
    rules(&[(".claude/agents/writer.md", &claude(keys))])
}

#[test]
fn a_comment_works_in_every_syntax_however_the_file_is_saved() {
    let profile = claude("model: opus # MARK");
    let cases = [
        (".codex/config.toml", "[agents]\n# MARK\nmax_threads = 9", "too-many-subagents"),
        (".codex/rules/a.rules", "prefix_rule(pattern = ['git', 'push'], decision = 'allow')  # MARK", "rights"),
        (".claude/agents/writer.md", &profile, "pinned-model"),
        ("opencode.jsonc", "{\"permission\": \"ask\", // MARK\n\"agent\": {\"a\": {\"model\": \"a/b\"}}}", "pins"),
        ("opencode.jsonc", "{\"permission\": \"ask\", \"agent\": {\"a\": {/* MARK */\"model\": \"a/b\"}}}", "pins"),
        ("AGENTS.md", "See [a](a.md). <!-- MARK -->", "broken-reference"),
        ("AGENTS.md", "<!--\n  MARK\n  and more\n-->\nSee [a](a.md).", "broken-reference"),
    ];
    for (path, text, rule) in cases {
        assert_ne!(rules(&[(path, text)]), NOTHING, "{text}");
        let text = text.replace("MARK", &format!("rolelint: allow({rule}) -- agreed"));
        // Codex refuses a rules file that starts with a byte order mark.
        let mark = if path.ends_with(".rules") { "" } else { "\u{FEFF}" };
        for saved in [format!("{mark}{}\r\n", text.replace('\n', "\r\n")), text] {
            assert_eq!(rules(&[(path, &saved)]), NOTHING, "{saved}");
        }
    }
}

#[test]
fn a_comment_may_be_typed_in_several_ways() {
    let comments = [
        "rolelint:allow(pinned-model)--agreed",
        "rolelint: allow ( pinned-model, ) — нужен длинный контекст",
        "rolelint: allow(pinned-model) – faster -- for now",
        "rolelint: allow(pinned-model) until 2999-01-01 -- a trial",
    ];
    for comment in comments {
        assert_eq!(with_keys(&format!("# {comment}\nmodel: opus")), NOTHING, "{comment}");
    }
}

#[test]
fn a_faulty_comment_hides_nothing_and_says_why() {
    let cases = [
        ("allow(pinned-model)", "gives no reason"),
        ("allow(pinned-model) -- ...", "gives no reason"),
        ("allow(pinned-model) because we can", "gives no reason"),
        ("allow(pinned-model) until 2020-01-01 -- a trial", "ended on 2020-01-01"),
        ("allow(pinned-model) until June -- a trial", "can't be read"),
        ("allow(pinned-model) expires 2020-01-01 -- a trial", "can't be read"),
        ("allow pinned-model -- agreed", "can't be read"),
        ("ignore(pinned-model) -- agreed", "can't be read"),
        ("disable-next-line", "can't be read"),
        ("allow(pinned-modle) -- agreed", "no rule is named"),
    ];
    for (comment, said) in cases {
        let profile = claude(&format!("# rolelint: {comment}\nmodel: opus"));
        let found = common::report(&[(".claude/agents/writer.md", &profile)]).findings;
        assert!(found.len() == 2 && found[0].message.contains(said), "{comment}: {}", found[0].message);
    }
}

#[test]
fn a_comment_covers_its_line_and_the_next_and_only_its_rules() {
    let comment = "# rolelint: allow(pins) -- agreed";
    assert_eq!(with_keys(&format!("{comment}\nmodel: opus\neffort: high")), ["pinned-effort"]);
    assert_eq!(with_keys(&format!("{comment}\n\nmodel: opus")), ["bad-exception", "pinned-model"]);
    assert_eq!(with_keys(&format!("model: opus\n{comment}")), ["pinned-model", "bad-exception"]);
    assert_eq!(with_keys(&format!("{comment}\npermissionMode: auto")), ["bad-exception", "profile-widens-sandbox"]);
    let list = format!("---\ndescription: Writes.\nmodel: [\n  a,\n  b] {comment}\n---\nWork.\n");
    assert_eq!(rules(&[(".github/agents/writer.agent.md", &list)]), NOTHING);
}

#[test]
fn the_first_comment_in_front_matter_covers_the_profile_as_a_whole() {
    let profile = "---\n# rolelint: allow(profile-not-loaded) -- a draft\nname: writer\n---\nWork.\n";
    assert_eq!(rules(&[(".claude/agents/writer.md", profile)]), NOTHING);
}

#[test]
fn text_that_only_shows_or_mentions_an_exception_is_none() {
    assert_eq!(with_keys("# rolelint: allows no pins"), NOTHING);
    assert_eq!(with_keys("color: '# rolelint: allow(pins) -- x'\nmodel: opus"), ["pinned-model"]);
    let shown = "Write `<!-- rolelint: allow(references) -- x -->` like so.\nSee [a](a.md).\n";
    assert_eq!(rules(&[("AGENTS.md", shown)]), ["broken-reference"]);
    let rule = "prefix_rule(pattern = ['git', 'push'], justification = '# rolelint: allow(rights) -- x')\n";
    assert_eq!(rules(&[(".codex/rules/a.rules", rule)]), ["auto-approved-action"]);
}

#[test]
fn the_policy_narrows_an_exception_by_role_path_and_date() {
    let (writer, editor) = (claude("model: opus"), claude("model: opus").replace("writer", "Doc_Editor"));
    let left = |keys: &str| {
        let policy = format!("[[allow]]\nrule = 'pinned-model'\n{keys}\n");
        rules(&[("rolelint.toml", &policy), (".claude/agents/a/w.md", &writer), (".claude/agents/b/e.md", &editor)])
    };
    assert_eq!(left("reason = 'r'\nuntil = 2999-01-01"), NOTHING);
    for keys in ["role = 'doc-editor'", "path = '.claude/agents/a'", "path = '**/w.md'", "path = './.claude/agents/a/'"]
    {
        assert_eq!(left(&format!("reason = 'r'\n{keys}")), ["pinned-model"], "{keys}");
    }
    for keys in ["reason = ' '", "reason = 'r'\nuntil = '2020-01-01'", "reason = 'r'\nrole = 'writer'\npath = 'docs'"] {
        assert_eq!(left(keys), ["pinned-model", "pinned-model", "bad-exception"], "{keys}");
    }
}

#[test]
fn an_exception_for_a_rule_that_is_off_is_not_unused() {
    let profile = claude("model: opus # rolelint: allow(pinned-model) -- agreed");
    assert_eq!(rules(&[("rolelint.toml", "rules.pins = 'off'"), (".claude/agents/writer.md", &profile)]), NOTHING);
}

#[test]
fn the_words_of_a_reason_are_not_read_as_part_of_the_text() {
    let comment = "<!-- rolelint: allow(broken-reference) -- optional, will be created later -->";
    for text in [format!("See [here](gone.md) {comment}"), format!("{comment}\nSee [here](gone.md)")] {
        let report = common::report(&[("AGENTS.md", &text)]);
        assert_eq!((report.findings.len(), report.excepted), (0, 1), "{text}");
    }
}
