//! Which roles Codex loads and which it drops, by the list that it gives the model.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use rolelint::hosts;
use rolelint::model::{Defect, Host, Outcome, Role, Session};
use rolelint::setup::Setup;
use rolelint::syntax::toml;

use crate::case::{Case, Choices, Scratch, fixtures, generated};
use crate::codex::{Codex, layers};
use crate::mock::{Mock, Request};
use crate::tally::{Answers, REMARKS, STARTS, UNKNOWN, compare, only, refusal};

const TASK: &str = "task-of-a-subagent";

#[test]
#[ignore = "needs Codex: use tests/conformance/run"]
fn roles_load_as_we_say() {
    compare("Codex roles", &[("fixtures", fixtures(&[".codex/"])), ("generated", generated(team))], ask);
}

/// Every key of our table with a value of each type, as one role each.
#[test]
#[ignore = "needs Codex: use tests/conformance/run"]
fn role_keys_have_the_types_that_we_say() {
    let one = |(number, line): (usize, String)| {
        let mut case = Case { name: line.clone(), ..Case::default() };
        let own = ["name", "description", "developer_instructions"].into_iter().filter(|key| !line.starts_with(key));
        let text: String = own.map(|key| format!("{key} = 'role-{number}'\n")).collect();
        case.add(format!(".codex/agents/{number}.toml"), text + &line);
        case
    };
    let cases: Vec<_> = key_lines().into_iter().filter(|line| !line.starts_with("name")).enumerate().map(one).collect();
    let mut answers = BTreeMap::new();
    for batch in cases.chunks(250) {
        let (ours, theirs) =
            ask(&Case { files: batch.iter().flat_map(|case| case.files.clone()).collect(), ..Case::default() });
        assert!(theirs[STARTS] == "yes", "{theirs:?}");
        for case in batch {
            let question = format!("role `role-{}`", rolelint::paths::stem(case.files.keys().next().unwrap()));
            let of = |side: &Answers| only("loads", &side.contains_key(&question).to_string());
            answers.insert(&case.name, (of(&ours), of(&theirs)));
        }
    }
    compare("Codex role keys", &[("generated", cases.clone())], |case| answers[&case.name].clone());
}

fn key_lines() -> Vec<String> {
    let table = toml::parse(include_str!("../../src/hosts/codex/table.toml")).unwrap();
    let values = ["'text'", "true", "3", "0", "-1", "1.5", "[]", "['text']", "[3]", "{}", "{ other = 3 }"];
    let mut lines = Vec::new();
    for entry in table.find(&["keys", "config"]).unwrap().node.entries() {
        let words = entry.key.split('|').filter_map(|kind| Some(format!("'{}'", kind.strip_prefix('=')?)));
        let values: Vec<_> = values.map(String::from).into_iter().chain(words).collect();
        for key in entry.node.as_str().unwrap().split_whitespace().map(|key| key.replace('*', "any")) {
            let is_of_server =
                key.starts_with("mcp_servers.any.") && !key.ends_with(".command") && !key.ends_with(".url");
            let server = if is_of_server { "\nmcp_servers.any.command = 'true'" } else { "" };
            lines.extend(values.iter().map(|value| format!("{key} = {value}{server}")));
        }
    }
    // A known gap: we don't have the keys of the experimental features' own tables.
    lines.retain(|line| {
        !line.starts_with("features.")
            || !line.contains("other")
            || line.contains(".any")
            || line.contains("multi_agent_v2")
    });
    lines.sort();
    lines.dedup();
    lines
}

fn ask(case: &Case) -> (Answers, Answers) {
    let scratch = case.on_disk();
    (scratch.ask(|setup| ours(setup, &case.folder)), theirs(case, &scratch))
}

fn ours(setup: &Setup<'_>, folder: &str) -> Answers {
    let has = |outcome| layers(setup, folder).flat_map(|layer| &layer.defects).any(|defect| defect.outcome == outcome);
    if has(Outcome::ConfigRefused) || has(Outcome::RulesDiscarded) {
        return only(STARTS, "no");
    }
    let mut answers = only(STARTS, "yes");
    for layer in layers(setup, folder) {
        if layer.defects.iter().any(|defect| defect.outcome == Outcome::Unknown && defect.role.is_some()) {
            return only(STARTS, UNKNOWN);
        }
        // Of duplicates the first counts, even if Codex then finds that it has no description.
        let mut names = BTreeSet::new();
        let firsts = layer.roles.iter().filter(|role| is_parsed(layer, role) && names.insert(&role.name.value));
        for role in firsts.filter(|role| !role.is_dropped) {
            let question = format!("role `{}`", role.name.value);
            match &role.description {
                Some(description) => drop(answers.insert(question, first_line(description.passage.text()))),
                None => drop(answers.entry(question).or_default()),
            }
        }
    }
    if layers(setup, folder).next_back().is_some_and(|layer| !layer.main.delegate.is_open()) {
        answers = only(STARTS, "yes");
    }
    answers
}

fn is_parsed(layer: &Session, role: &Role) -> bool {
    let is_own = |defect: &&Defect| {
        defect.role.as_ref() == Some(&role.name.value)
            && defect.outcome == Outcome::RoleDropped
            && (defect.place.path() == role.path() || defect.place.path().ends_with("config.toml"))
    };
    let is_left_out =
        |defect: &Defect| defect.detail == "description" && !defect.place.text().starts_with("description =");
    role.is_readable && (!role.is_dropped || layer.defects.iter().filter(is_own).all(is_left_out))
}

fn theirs(case: &Case, scratch: &Scratch) -> Answers {
    // Codex lists a linked role and then fails to start it, so where there are links each role is tried.
    // That takes a higher thread limit, which would hide one that Codex refuses.
    let has_no_threads = |(path, text): (&String, &Vec<u8>)| {
        path.ends_with("config.toml") && String::from_utf8_lossy(text).contains("max_threads = 0")
    };
    let is_tried = !case.links.is_empty() && !case.files.iter().any(has_no_threads);
    let mock = Mock::start(move |request| {
        let next = listed(request).into_iter().nth(request.results().len());
        next.filter(|_| is_tried && !request.mentions(&format!("\"text\":\"{TASK}")))
            .map(|(role, _)| request.spawn(&role, TASK))
    });
    let many = ["-c", "agents.max_concurrent_threads_per_session=20"];
    let mut command = Codex::new(scratch, &case.folder, &mock).command(&["exec", "--model", "mock"]);
    let errors = command.args(if is_tried { &many[..] } else { &[] }).arg("go").output().unwrap().stderr;
    let errors = String::from_utf8_lossy(&errors).replace(scratch.root().to_str().unwrap(), ".");
    let Some(last) = mock.requests().into_iter().max_by_key(|request| request.results().len()) else {
        return refusal(&errors);
    };
    let remarks: BTreeSet<_> = errors.lines().filter(|line| line.contains("agent role")).collect();
    let results = last.results();
    let started = listed(&last)
        .into_iter()
        .enumerate()
        .filter(|(at, _)| results.get(*at).is_none_or(|result| result.contains("_id") || result.contains("task_name")));
    started
        .map(|(_, (role, description))| (format!("role `{role}`"), description))
        .chain(only(STARTS, "yes"))
        .chain(only(REMARKS, &Vec::from_iter(remarks).join("\n")))
        .collect()
}

/// The roles on offer with the start of their descriptions, without the built-in ones that we know of.
fn listed(request: &Request) -> Vec<(String, String)> {
    let tool =
        request.tool("spawn_agent").map(|(_, tool)| &tool["parameters"]["properties"]["agent_type"]["description"]);
    let list = tool.and_then(|text| Some(text.as_str()?.split_once("Available roles:\n")?.1)).unwrap_or_default();
    let roles = list.split("\n}").filter_map(|entry| entry.trim_start_matches('\n').split_once(": {\n"));
    let is_built_in = |(name, text): &(&str, &str)| {
        hosts::built_in_roles(Host::Codex).any(|own| own == *name)
            && (text.starts_with("Use ") || text.starts_with("Default agent"))
    };
    // It lists a name with blanks around it, but trims the name that it is asked to start.
    roles
        .filter(|role| !is_built_in(role) && role.0.trim() == role.0)
        .map(|(name, text)| (name.to_owned(), first_line(text)))
        .collect()
}

fn first_line(text: &str) -> String {
    text.trim().lines().next().unwrap_or_default().trim().to_owned()
}

const NAMES: [&str; 7] = ["one", "two", "three", "Two", " one ", "explorer", "ревьюер"];

fn team(random: &mut Rng, case: &mut Case) {
    let scopes = if random.one_in(3) { &["", "api/"][..] } else { &[""] };
    case.folder = scopes[random.usize(..scopes.len())].trim_end_matches('/').to_owned();
    for scope in scopes {
        let places = ["a.toml", "b.toml", "a-b.toml", "a/z.toml", ".hidden.toml", "deep/er/c.toml", "d.TOML", "e.md"];
        for _ in 0..random.usize(1..4) {
            let path = format!("{scope}.codex/agents/{}", random.pick(&places));
            case.add(&path, profile(random, &path));
        }
        let outside = format!("{scope}team/x.toml");
        case.add(&outside, profile(random, &outside));
        if random.one_in(12) {
            let (link, target) = [("link.toml", "../../team/x.toml"), ("linked", "../../team"), ("link.toml", "gone")]
                [random.usize(..3)];
            case.links.insert(format!("{scope}.codex/agents/{link}"), target.to_owned());
        }
        if random.bool() {
            let text = config(random, scope);
            case.add(format!("{scope}.codex/config.toml"), random.saved(&text));
        }
    }
}

fn profile(random: &mut Rng, path: &str) -> Vec<u8> {
    let mut text = String::new();
    for (key, value) in [("name", random.pick(&NAMES)), ("description", path), ("developer_instructions", "Work.")] {
        match random.usize(..14) {
            0 => {}
            1 => text += &format!("{key} = ' '\n"),
            _ => text += &format!("{key} = '{value}'\n"),
        }
    }
    let extras = [
        "sandbox_mode = 'read-only'",
        "sandbox_mode = 'readonly'",
        "model = 'x'",
        "reasoning_effort = 'high'",
        "tools = ['Read']",
        "nickname_candidates = ['Ada', 'Ada']",
        "nickname_candidates = ['A-1', 'B 2']",
        "features = {\n  apps = false,\n}",
        "[mcp_servers.x]\nenabled = false",
        "[sandbox_workspace_write]\nother = 1",
        "name = 'again'",
        "broken =",
        "approval_policy = 'untrusted'",
        "compact_prompt = \"\\e\\x41\"",
        "[agents]\nmax_threads = 0",
    ];
    text += if random.one_in(3) { random.pick(&extras) } else { "" };
    [random.saved(&text), if random.one_in(30) { b"\n# \xff".to_vec() } else { Vec::new() }].concat()
}

fn config(random: &mut Rng, scope: &str) -> String {
    let settings = [
        "other = 1",
        "sandbox_mode = 'read-only'",
        "sandbox_mode = 'readonly'",
        "approval_policy = 'untrusted'",
        "approval_policy = 'on-failure'",
        "broken =",
        "notify = 3",
        "profile = 'p'",
        "permissions.p.extends = ':read-only'",
        "default_permissions = ':read-only'",
        "default_permissions = ':other'",
        "project_doc_max_bytes = -1",
        "[agents]\nmax_threads = 2",
        "[agents]\nmax_thread = 2",
        "[agents]\nmax_threads = 0",
        "[agents]\nenabled = false",
        "[agents]\nmax_depth = 2",
        "[agents]\nmax_threads = 2\nmax_concurrent_threads_per_session = 3",
    ];
    let mut text = format!("{}\n", if random.one_in(3) { random.pick(&settings) } else { "" });
    let first = random.usize(..NAMES.len());
    for name in NAMES.iter().skip(first).take(random.usize(..3)) {
        text += &format!("[agents.'{name}']\n");
        match random.usize(..8) {
            0 | 1 => {}
            2 => text += "description = ''\n",
            _ => text += &format!("description = 'declared as {} in ./{scope}'\n", name.trim()),
        }
        if !random.one_in(3) {
            let file = random.pick(&[
                "../team/x.toml",
                "../team/x.toml",
                "agents/a.toml",
                "./agents/b.toml",
                "gone.toml",
                "agents",
            ]);
            text += &format!("config_file = '{file}'\n");
        }
        text += if random.one_in(8) { random.pick(&["model = 'x'\n", "nickname_candidates = []\n"]) } else { "" };
    }
    text
}
