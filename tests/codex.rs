//! What Codex loads and refuses, in cases where only the real host could tell.

mod common;

use common::{Repository, codex_profile, findings, marked};
use rolelint::hosts::calls_guard;

const CONFIG: &str = ".codex/config.toml";
const LIMIT: &str = "[agents]\nmax_threads = 3\n";

fn loads(keys: &str) -> bool {
    marked("profile-not-loaded", &[(".codex/agents/a.toml", &codex_profile("a", keys))]).is_empty()
}

fn is_refused(path: &str, text: &str) -> bool {
    !marked("invalid-file", &[(path, text)]).is_empty()
}

#[test]
fn nested_values_can_drop_a_role() {
    for keys in [
        "approval_policy = {}",
        "approval_policy.granular.rules = true",
        "experimental_thread_store = 'local'",
        "mcp_enterprise_managed_auth = {}",
        "features.apps = {}",
        "features.other = {}",
        "features.multi_agent_v2.max_threads = 3",
        "mcp_servers.a = { command = 'a', env.PORT = 80 }",
        "mcp_servers.a = { command = 'a', env_vars = [3] }",
        "mcp_servers.a = { command = 'a', tool_timeout_sec = -1 }",
        "model_providers.a = {}",
        "permissions.a.filesystem.x = 3",
        "permissions.a.filesystem.x.y = 3",
        "permissions.a.workspace_roots.x = 3",
        "plugins.a = 3",
        "responses_api_metadata.a = 3",
        "shell_environment_policy.set.PORT = 80",
        "shell_environment_policy.filters.A = 'drop'",
        "skills.config = ['a']",
        "skills.config = [{ path = 'a' }]",
    ] {
        assert!(!loads(keys), "{keys}");
    }
    for keys in [
        "approval_policy.granular = { sandbox_approval = true, rules = true, mcp_elicitations = true }",
        "features.code_mode.enabled = true",
        "features.multi_agent_v2.tool_namespace = 'a'",
        "permissions.a.filesystem.glob_scan_max_depth = 3",
        "skills = []",
        "goals = [3]",
    ] {
        assert!(loads(keys), "{keys}");
    }
}

#[test]
fn a_config_is_refused_only_for_what_codex_reads() {
    let both = "[agents]\nmax_threads = 2\nmax_concurrent_threads_per_session = 3\n[agents.a]\ndescription = 'A.'\n";
    assert_eq!(marked("profile-not-loaded", &[(CONFIG, both)]), ["max_threads = 2"]);
    assert!(!is_refused(CONFIG, both) && is_refused(CONFIG, &format!("{both}config_file = 'a.toml'")));
    assert!(!is_refused(CONFIG, "notify = 3") && is_refused(CONFIG, "project_root_markers = 3"));
    assert!(is_refused(CONFIG, "default_permissions = ':other'") && is_refused(CONFIG, "hooks.Stop = 3"));
}

#[test]
fn a_blank_text_is_not_a_missing_one() {
    let declared = format!("{LIMIT}[agents.a]\ndescription = 'A.'\nconfig_file = 'a.toml'");
    for key in ["description", "developer_instructions"] {
        let blank = format!("{key} = ' '");
        assert_eq!(marked("profile-not-loaded", &[(CONFIG, &declared), (".codex/a.toml", &blank)]), [blank]);
    }
    let blank = declared.replace("'A.'", "''");
    let files = [(CONFIG, blank.as_str()), (".codex/a.toml", "description = 'A.'")];
    assert_eq!(marked("profile-not-loaded", &files), ["description = ''"]);
}

#[test]
#[cfg(unix)]
fn the_file_of_a_faulty_declaration_is_still_found_through_a_linked_folder() {
    let config = format!("{LIMIT}[agents.a]\ndescription = ''\nconfig_file = '../team/b.toml'");
    let repository = Repository::new(&[(CONFIG, &config), ("team/b.toml", &codex_profile("b", ""))]);
    std::os::unix::fs::symlink("../team", repository.path().join(".codex/agents")).unwrap();
    let report = repository.run(&["check", "--format", "short"]).stdout;
    assert!(report.contains("load role `a`") && !report.contains("load role `b`"), "{report}");
}

#[test]
fn only_a_role_that_loads_lends_its_description() {
    let lower = ("api/.codex/agents/a.toml", "name = 'a'\ndeveloper_instructions = 'Work.'");
    let dropped = |keys| marked("profile-not-loaded", &[(".codex/agents/a.toml", &codex_profile("a", keys)), lower]);
    assert_eq!((dropped("").len(), dropped("other = 1").len()), (0, 2));
}

#[test]
fn a_declared_name_with_blanks_is_another_role_that_never_starts() {
    let config = format!("{LIMIT}[agents.' a']\ndescription = 'A.'\n[agents.a]\ndescription = 'A.'");
    assert_eq!(findings(&[(CONFIG, &config)]).len(), 1);
    assert_eq!(marked("profile-not-loaded", &[(CONFIG, &config)]), ["[agents.' a']"]);
}

#[test]
fn a_blank_file_spends_the_budget_only_if_it_has_a_byte_order_mark() {
    let is_cut = |blank: &str| {
        let repository =
            Repository::new(&[(CONFIG, "project_doc_max_bytes = 6"), ("AGENTS.md", blank), ("api/AGENTS.md", "Test.")]);
        repository.run(&["check"]).stdout.contains("instructions-truncated")
    };
    assert!(is_cut("\u{feff}") && !is_cut("  \n"));
}

#[test]
fn one_bad_call_discards_the_rules() {
    let path = ".codex/rules/a.rules";
    for text in [
        "prefix_rule(['a'], decision = None)",
        "prefix_rule(['a'], match = 'a')",
        "prefix_rule(['a'], not_match = [('b', 'c')])",
        "prefix_rule(['a'], not_match = ['/bin/a'])",
        "prefix_rule(['a'], match = ['/bin/a'])\nhost_executable('a', ['/usr/bin/a'])",
        "network_rule('https://example.com', 'https', 'deny')",
        "network_rule('*.example.com', 'https', 'deny')",
        "network_rule('example.com', 'ftp', 'deny')",
        "network_rule('example.com', 'https', 'never')",
        "host_executable('a', ['a'])",
        "host_executable('a', ['/bin/b'])",
    ] {
        assert!(is_refused(path, text), "{text}");
    }
    for text in ["prefix_rule(['a'], match = ['/bin/a'])", "network_rule('[::1]:80', 'http', 'deny')", "len('a')"] {
        assert!(!is_refused(path, text), "{text}");
    }
}

#[test]
fn fallback_names_are_trimmed_and_bare() {
    let is_cut = |name: &str, path| {
        let config = format!("project_doc_max_bytes = 3\nproject_doc_fallback_filenames = ['{name}']");
        !marked("instructions-truncated", &[(CONFIG, &config), (path, "Keep it short.")]).is_empty()
    };
    assert!(is_cut(" TEAM.md ", "TEAM.md") && !is_cut("docs/TEAM.md", "docs/TEAM.md"));
}

#[test]
fn a_subfolders_fallback_name_holds_only_for_those_who_start_there() {
    let is_cut = |above: usize, below: usize| {
        let above = format!("project_doc_max_bytes = {above}");
        let below = format!("project_doc_max_bytes = {below}\nproject_doc_fallback_filenames = ['TEAM.md']");
        let files = [(CONFIG, above.as_str()), ("api/.codex/config.toml", &below), ("TEAM.md", "Keep it short.")];
        !marked("instructions-truncated", &files).is_empty()
    };
    assert!(is_cut(100, 3) && !is_cut(3, 100));
}

#[test]
fn a_guard_that_codex_does_not_load_guards_nothing() {
    let profile = codex_profile("a", "sandbox_mode = 'read-only'");
    let is_guarded = |hooks: &str| {
        marked("read-only-not-enforced", &[(".codex/agents/a.toml", &profile), (".codex/hooks.json", hooks)]).is_empty()
    };
    let good = r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "rolelint guard"}]}]}}"#;
    assert!(is_guarded(good));
    for bad in [
        format!("\u{feff}{good}"),
        good.replacen('{', r#"{"$schema": "x", "#, 1),
        good.replace(r#""type": "command", "#, ""),
        good.replace(r#""type""#, r#""timeout": "5", "type""#),
        good.replace(r#""PreToolUse""#, r#""Stop": {}, "PreToolUse""#),
    ] {
        assert!(!is_guarded(&bad) && is_refused(".codex/hooks.json", &bad), "{bad}");
    }
    assert!(!is_guarded(&good.replace(r#"{"hooks": [{"#, "{").replace("}]}]", "}]")));
}

#[test]
fn a_guard_whose_answer_is_thrown_away_guards_nothing() {
    for line in ["rolelint guard", "npx rolelint guard || exit 2", rolelint::guard::HOOK_COMMAND] {
        assert!(calls_guard(line), "{line}");
    }
    for line in
        ["rolelint guard || true", "rolelint guard; exit 0", "rolelint guard 2>/dev/null", "rolelint guard --install"]
    {
        assert!(!calls_guard(line), "{line}");
    }
}

#[test]
fn a_line_that_breaks_off_is_marked_whole() {
    for line in ["model = \"a", "model =", "[features"] {
        assert_eq!(marked("invalid-file", &[(CONFIG, &format!("{line}\r\n{LIMIT}"))]), [line]);
    }
}

#[test]
fn a_star_after_a_verb_is_no_wildcard() {
    let is_void = |words: &str| {
        let rule = format!("prefix_rule([{words}, '*'], 'forbidden')");
        !marked("ineffective-restriction", &[(".codex/rules/a.rules", &rule)]).is_empty()
    };
    assert_eq!(["'git', 'push'", "'git', 'add'", "'rm', '-rf'"].map(is_void), [true, false, false]);
}

#[test]
#[cfg(unix)]
fn a_link_that_codex_does_not_follow_is_reported_on_the_link() {
    let (profile, rule) = (codex_profile("a", ""), "prefix_rule(['rm'], 'prompt')");
    let repository = Repository::new(&[(CONFIG, LIMIT), ("a.toml", &profile), ("a.rules", rule)]);
    for (folder, name) in [(".codex/agents", "a.toml"), (".codex/rules", "a.rules")] {
        repository.write(&format!("{folder}/.keep"), "");
        std::os::unix::fs::symlink(format!("../../{name}"), repository.path().join(folder).join(name)).unwrap();
    }
    let report = repository.run(&["check", "--format", "short"]).stdout;
    assert!(report.contains(".codex/agents/a.toml:1:1: error[profile-not-loaded]"), "{report}");
    assert!(report.contains(".codex/rules/a.rules:1:1: error[ineffective-restriction]"), "{report}");
}
