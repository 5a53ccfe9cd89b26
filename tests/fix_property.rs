//! On generated setups of all six hosts, the built-in repairs converge, keep every other byte and widen nothing.
//!
//! They are made here as an editor makes them, without the comparison by which `--fix` would withhold a bad one.
#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use rayon::prelude::*;
use rolelint::compare::{self, Direction, Side};
use rolelint::engine::{self, Finding, Report, fix};
use rolelint::model::Policy;
use rolelint::workspace::Snapshot;

const SETUPS: u64 = 120;
const MOST_ROUNDS: usize = 8;

/// Each line of a file's template lists its choices, parted by `|`. `;` breaks a line. A choice that starts with `!`
/// may be repaired; the others must come out as they went in.
const TEMPLATES: &[(&str, &str)] = &[
    (
        ".codex/config.toml",
        r#"|model = "main"
|sandbox_mode = "read-only"|sandbox_mode = "workspace-write"
|!agents = { max_threads = 9, default_subagent_model = "m" }|!agents.max_depth = 1;agents.default_subagent_model = 'm'|![agents];max_threads = 12;default_subagent_reasoning_effort = "low"|[agents.helper];description = "Helps."
|![features.multi_agent_v2];max_concurrent_threads_per_session = 9"#,
    ),
    (
        ".codex/agents/NAME.toml",
        r#"|!model = "m"|!"model"='m'|!  model = """;m"""
name = "NAME"
description = "Does its part."
|!model_reasoning_effort = "high"
|!sandbox_mode = "workspace-write"|!sandbox_mode = 'danger-full-access'|sandbox_mode = "read-only"|!default_permissions = ":workspace"
developer_instructions = """;model = "stays";"""|developer_instructions = 'Work.'
|!approvals_reviewer = "auto_review"
|!sandbox_workspace_write = { network_access = true, writable_roots = ["/a", "/b"] }|![sandbox_workspace_write];writable_roots = [;  "/a",;  "/b";];network_access = true|!sandbox_workspace_write.network_access = true
|![mcp_servers."our db"];command = "db";tools.drop.approval_mode = "approve""#,
    ),
    (
        ".claude/settings.json",
        r#"{
|!  "env": { "CLAUDE_CODE_SUBAGENT_MODEL": "m" },|!  "env": {;    "CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS": 9,;    "CLAUDE_CODE_SUBAGENT_MODEL": "m";  },
|  "permissions": { "allow": ["Bash", "Edit"], "deny": ["Bash(rm:*)"] },|  "permissions": { "defaultMode": "dontAsk" },|  "permissions": { "defaultMode": "plan", "allow": ["Bash(npm:*)"] },
!  "theme": "dark"
}"#,
    ),
    (
        ".claude/agents/NAME.md",
        r#"---
name: NAME
|!model: opus|!model: "opus"|!model: >-;  opus|model: inherit
description: Does its part.|description: >;  Does its part.
|!effort: high
|!permissionMode: acceptEdits|!permissionMode: bypassPermissions|!permissionMode: auto|permissionMode: dontAsk
|tools: Read, Bash|tools:;  - Read;  - Grep|!tools: "*"|disallowedTools: [Grep, Write]
---
model: stays"#,
    ),
    (
        "opencode.jsonc",
        r#"{
|  "permission": { "bash": "ask", "read": { "*.key": "deny" } },|  "permission": "deny",
|!  "agent": { "auditor": { "model": "a/b", "permission": { "webfetch": "ask" } } },|!  "agent": {;    "builder": {;      "variant": "max",;      "permission": { "external_directory": { "*": "deny", "/data/*": "allow" } },;      "model": "a/b";    };  },
  "theme": "dark"|  "theme": "dark",
}"#,
    ),
    (
        ".opencode/agents/NAME.md",
        r#"---
description: Does its part.
|mode: subagent|mode: primary
|!model: a/b
|!options:;  reasoningEffort: high|!options: { effort: low, other: 1 }|!thinking:;    budgetTokens: 9;    type: enabled
|!permission:;  external_directory: allow|!permission: { "*": allow, bash: ask }|permission:;  bash:;    "*": deny;    "git diff*": allow|tools:;  write: false
---
Work."#,
    ),
    (
        ".gemini/settings.json",
        r#"{
|!  "agents": { "overrides": { "builder": { "modelConfig": { "model": "m" } } } },
  "ui": { "theme": "dark" }
}"#,
    ),
    (
        ".gemini/agents/NAME.md",
        r#"---
name: NAME
description: Does its part.
|!model: m
|tools: [read_file, write_file]|!tools:;- "*"
---
Work."#,
    ),
    (
        ".github/agents/NAME.agent.md",
        r#"---
|!model: [a, b]|!model:;  - a;  - b
description: Does its part.
|tools: [read, edit]|!tools: ['*']
|!handoffs:;  - model: m;    label: Next;    agent: builder|!handoffs:;  - { label: Next, agent: builder, model: m }
---
Work."#,
    ),
    (".cursor/cli.json", r#"{}|{ "permissions": { "allow": ["Shell(cat)"], "deny": ["Shell(rm)", "Read(.env)"] } }"#),
    (
        ".cursor/agents/NAME.md",
        r#"---
name: NAME
|!model: m[effort=high]|!model: fast
|!readonly: false|readonly: true
description: Does its part.
---
Work."#,
    ),
];

const POLICY: &str = "|max-subagents = 2\n|roles.auditor.access = 'read-only'|roles.auditor.access = 'read-only'";

struct File {
    text: String,
    /// What no repair may touch, in order.
    kept: Vec<String>,
}

fn generate(path: &str, template: &str, random: &mut Rng) -> File {
    let line_end = if random.bool() { "\n" } else { "\r\n" };
    let opener = [(".toml", "#"), (".md", "#"), (".jsonc", "//")].into_iter().find(|(end, _)| path.ends_with(end));
    let (mut lines, mut kept) = (Vec::new(), Vec::new());
    for (at, choices) in template.lines().enumerate() {
        let choices: Vec<_> = choices.split('|').collect();
        let choice = choices[random.usize(..choices.len())];
        let mut line = choice.trim_start_matches('!').replace(';', line_end);
        kept.extend((!choice.starts_with('!')).then(|| line.clone()));
        if let Some((_, opener)) = opener.filter(|_| at > 0 && choice != "---" && random.u8(..4) == 0) {
            // After a block of text, a comment on the same line would be more text.
            let own_line = random.bool() || choice.contains('>');
            let comment = format!("{opener} примечание {at}");
            line += &[if own_line { line_end } else { " " }, &comment].concat();
            kept.push(comment);
        }
        lines.extend((!line.is_empty() || (at > 0 && random.u8(..8) == 0)).then_some(line));
    }
    let (mark, last) = (if random.u8(..4) == 0 { "\u{FEFF}" } else { "" }, if random.bool() { line_end } else { "" });
    File { text: [mark, &lines.join(line_end), last].concat(), kept }
}

fn setup(seed: u64) -> BTreeMap<String, File> {
    let mut random = Rng::with_seed(seed);
    let mut files = BTreeMap::from([("rolelint.toml".to_owned(), generate("", POLICY, &mut random))]);
    for (path, template) in TEMPLATES {
        for name in ["auditor", "builder"] {
            let (path, template) = (path.replace("NAME", name), template.replace("NAME", name));
            if random.bool() {
                files.insert(path.clone(), generate(&path, &template, &mut random));
            }
        }
    }
    files
}

/// The files that don't parse or load, or that have keys of no use.
fn faulty(report: &Report) -> BTreeSet<(String, String)> {
    let of_files = report.findings.iter().filter(|finding| finding.rule.group == "files");
    of_files.map(|finding| (finding.rule.id.clone(), finding.place.path().to_owned())).collect()
}

/// Returns the paths that were repaired.
fn try_setup(seed: u64) -> Vec<String> {
    let files = setup(seed);
    let snapshot = || Snapshot::in_memory(files.iter().map(|(path, file)| (path.clone(), file.text.clone())));
    let (before, mut after) = (snapshot(), snapshot());
    let (mut report, mut texts) = (engine::check(&before).unwrap(), BTreeMap::new());
    let faulty_before = faulty(&report);
    for round in 0.. {
        let repairs: Vec<_> = report.findings.iter().flat_map(Finding::repairs).collect();
        if repairs.is_empty() {
            break;
        }
        let repaired = fix::repair(&repairs);
        assert!(round < MOST_ROUNDS && !repaired.is_empty(), "seed {seed}: {repairs:?} in {texts:#?}");
        for file in repaired {
            after.set_buffer(&file.before.path, Some(file.stored()));
            texts.insert(file.before.path.clone(), file.stored());
        }
        report = engine::check(&after).unwrap();
    }
    assert!(faulty(&report).is_subset(&faulty_before), "seed {seed}: {:?} in {texts:#?}", faulty(&report));
    for (path, text) in &texts {
        assert_is_kept(&files[path], text);
    }
    let policy = Policy::load(&before).unwrap();
    let changes = compare::compare(&Side::load(&before, &policy).unwrap(), &Side::load(&after, &policy).unwrap());
    let widened: Vec<_> = changes.iter().filter(|change| change.direction == Direction::Widened).collect();
    assert!(widened.is_empty(), "seed {seed}: {widened:?}");
    texts.into_keys().collect()
}

fn assert_is_kept(file: &File, text: &str) {
    let rest = file.kept.iter().try_fold(text, |rest, part| Some(rest.split_once(part.as_str())?.1));
    let marks =
        |text: &str| (text.starts_with('\u{FEFF}'), text.replace("\r\n", "").contains('\n'), text.contains('\r'));
    let has_line_end = file.text.contains('\n') && text.contains('\n');
    assert!(rest.is_some() && (!has_line_end || marks(&file.text) == marks(text)), "{:?} became {text:?}", file.text);
}

#[test]
fn repairs_converge_keep_the_rest_and_widen_nothing() {
    let repaired: BTreeSet<_> = (0..SETUPS).into_par_iter().flat_map_iter(try_setup).collect();
    for (path, _) in TEMPLATES.iter().filter(|(_, template)| template.contains('!')) {
        assert!(repaired.contains(&path.replace("NAME", "auditor")), "{path} was never repaired");
    }
}
