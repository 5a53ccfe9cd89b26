//! Which agents OpenCode loads, and what their resolved permissions come to.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use fastrand::Rng;
use rolelint::model::{Access, Host, Outcome, Rights, Role, Via};
use rolelint::paths;
use rolelint::setup::Setup;
use serde_json::{Value, json};

use crate::case::{Case, Choices, Scratch, fixtures, generated, setting};
use crate::tally::{Answers, STARTS, UNKNOWN, compare, only, refusal};

const PORT: u16 = 4096;
const COMMANDS: [&str; 6] = ["git", "git status", "git push origin main", "gitk", "rm -rf x", "npm test"];

#[test]
#[ignore = "needs OpenCode: use tests/conformance/run"]
fn permissions_resolve_as_we_say() {
    let server = Server::start();
    compare("OpenCode agents", &[("fixtures", fixtures(&["opencode"])), ("generated", generated(project))], |case| {
        let scratch = case.on_disk();
        let response = server.agents(&scratch, &case.folder);
        let Some(agents) = response.as_array() else {
            return (scratch.ask(|setup| ours(setup, &case.folder, &[], &[])), refusal(&response.to_string()));
        };
        let patterns = agents.iter().flat_map(rules).filter(|[key, ..]| matches(key, "bash"));
        let commands: BTreeSet<_> =
            patterns.map(|[_, pattern, _]| sample(pattern)).chain(COMMANDS.map(String::from)).collect();
        let commands = Vec::from_iter(commands);
        let ours = scratch.ask(|setup| ours(setup, &case.folder, &commands, agents));
        let mut theirs = only(STARTS, "yes");
        for agent in agents {
            let name = agent["name"].as_str().unwrap();
            // Of the built-in agents we describe only the main one, and those that the project changes.
            if agent["native"] != true || ours.contains_key(&format!("{name}: edit")) {
                theirs.extend(of_agent(agent, &commands, ours.contains_key(&format!("{name}: delegate"))));
            }
        }
        (ours, theirs)
    });
}

/// The other test applies the host's rules by itself. Here the host applies them, to a command that it then runs.
#[test]
#[ignore = "needs OpenCode: use tests/conformance/run"]
fn patterns_match_as_we_say() {
    let patterns = [
        "echo *",
        "echo*",
        "echo",
        "ech? a",
        "* a",
        "echo a *",
        "echo a/*",
        "ECHO *",
        "echo [a]",
        "echo .",
        "echo a\\b",
    ];
    let pairs = patterns.iter().flat_map(|pattern| ["echo a", "echo a/b"].map(|command| (pattern, command)));
    let cases = pairs.map(|(pattern, command)| {
        let mut case = Case { name: command.to_owned(), ..Case::default() };
        let config = json!({ "model": "none/none", "permission": { "bash": { *pattern: "deny" } } });
        case.add("opencode.json", config.to_string());
        case
    });
    compare("OpenCode patterns", &[("generated", cases.collect())], |case| {
        let scratch = case.on_disk();
        let ours =
            scratch.ask(|setup| ours(setup, "", std::slice::from_ref(&case.name), &[json!({ "name": "build" })]));
        let arguments = json!({ "command": case.name, "description": "Prints." }).to_string();
        let output = opencode(&scratch, &["debug", "agent", "build", "--tool", "bash", "--params", &arguments])
            .output()
            .unwrap();
        let is_denied = String::from_utf8_lossy(&output.stderr).contains("prevents you");
        assert!(is_denied || output.status.success(), "{output:?}");
        (only("runs", &ours[&format!("build: `{}`", case.name)]), only("runs", if is_denied { "no" } else { "yes" }))
    });
}

fn opencode(scratch: &Scratch, args: &[&str]) -> Command {
    let mut command = scratch.command(setting::<PathBuf>("OPENCODE"), "");
    let off = ["DISABLE_MODELS_FETCH", "DISABLE_AUTOUPDATE", "DISABLE_DEFAULT_PLUGINS", "DISABLE_LSP_DOWNLOAD", "PURE"];
    command.args(args).envs(off.map(|switch| (format!("OPENCODE_{switch}"), "1"))).env("npm_config_offline", "true");
    command
}

struct Server {
    process: Child,
    _home: Scratch,
}

impl Server {
    fn start() -> Self {
        let home = Scratch::new();
        let mut command = opencode(&home, &["serve", "--hostname", "127.0.0.1", "--port", &PORT.to_string()]);
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains("listening")), "OpenCode did not start");
        Self { process, _home: home }
    }

    /// A list, or else why it refuses the project's config.
    fn agents(&self, scratch: &Scratch, folder: &str) -> Value {
        let request = |what: &str| {
            let (mut stream, mut response) = (TcpStream::connect(("127.0.0.1", PORT)).unwrap(), String::new());
            let folder = scratch.root().join(folder);
            write!(stream, "{what}?directory={} HTTP/1.0\r\nhost: 127.0.0.1\r\n\r\n", folder.display()).unwrap();
            stream.read_to_string(&mut response).unwrap();
            serde_json::from_str::<Value>(response.split_once("\r\n\r\n").unwrap().1).unwrap()
        };
        let agents = request("GET /agent");
        request("POST /instance/dispose");
        agents
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// `listed` are the host's agents, which settle only whom to ask about.
fn ours(setup: &Setup<'_>, folder: &str, commands: &[String], listed: &[Value]) -> Answers {
    let layers =
        || setup.sessions.iter().filter(|own| own.host == Host::OpenCode && paths::is_within(folder, &own.scope));
    if layers().flat_map(|layer| &layer.defects).any(|defect| defect.outcome == Outcome::ConfigRefused)
        || layers().any(|layer| !layer.missing_files.is_empty())
    {
        return only(STARTS, "no");
    }
    let mut answers = only(STARTS, "yes");
    let mut add = |name: &str, rights: &Rights| {
        let mut answer = |question: &str, access: Access| {
            answers.insert(
                format!("{name}: {question}"),
                if access == Access::Unknown { UNKNOWN.into() } else { access.to_string() },
            )
        };
        answer("edit", rights.edit.access());
        answer("network", rights.network.access());
        // How deep subagents may go is no permission, and the host doesn't show it.
        if rights.delegate.grants.iter().all(|grant| grant.via != Via::Mode) {
            answer("delegate", rights.delegate.access());
        }
        for command in commands {
            let argv: Vec<_> = command.split(' ').map(String::from).collect();
            answer(&format!("`{command}`"), rights.commands.decide(&argv, None).access);
        }
    };
    // An agent whose model is `inherit` is listed, and fails only when it starts.
    let is_listed = |role: &&Role| {
        !role.is_dropped
            || role.settings.iter().any(|own| own.root.get("model").is_some_and(|model| model.display() == "inherit"))
    };
    let roles = || layers().flat_map(|layer| &layer.roles).filter(is_listed);
    let agent = |name: &str| listed.iter().find(|agent| agent["name"] == name);
    // The session's rights are those of `build`, unless the project changes or disables it.
    let is_build_untouched = agent("build").is_some() && roles().all(|role| role.name.value != "build");
    if let Some(layer) = layers().next_back().filter(|_| is_build_untouched) {
        add("build", &layer.main);
    }
    // We report two files with one name, and name no winner. The host's prompt shows which it took.
    let is_taken = |role: &&Role| {
        let own = role.instructions.as_ref().map(|writing| writing.passage.text().trim());
        own == agent(&role.name.value).and_then(|agent| agent["prompt"].as_str())
    };
    let (taken, others): (Vec<_>, Vec<_>) = roles().partition(is_taken);
    let is_beaten = |role: &&&Role| taken.iter().any(|winner| winner.name.value == role.name.value);
    others.iter().filter(|role| !is_beaten(role)).chain(&taken).for_each(|role| add(&role.name.value, &role.rights));
    answers
}

fn rules(agent: &Value) -> impl DoubleEndedIterator<Item = [&str; 3]> {
    let list = agent["permission"].as_array().unwrap();
    list.iter().map(|rule| ["permission", "pattern", "action"].map(|field| rule[field].as_str().unwrap()))
}

fn of_agent(agent: &Value, commands: &[String], with_delegation: bool) -> Answers {
    let decide = |key: &str, text: &str| match rules(agent)
        .rfind(|[own, pattern, _]| matches(own, key) && matches(pattern, text))
        .map(|[.., action]| action)
    {
        Some("allow") => Access::Yes,
        Some("deny") => Access::No,
        _ => Access::Ask,
    };
    // The plan agent may always write its own plans, which we don't count as editing.
    let texts = || rules(agent).map(|[_, pattern, _]| sample(pattern)).filter(|text| !text.contains("/plans/"));
    let widest = |keys: &[&str]| keys.iter().flat_map(|key| texts().map(|text| decide(key, &text))).max().unwrap();
    let general = [("edit", widest(&["edit"])), ("network", widest(&["webfetch", "websearch"]))];
    let general = general.into_iter().chain(with_delegation.then(|| ("delegate", widest(&["task"]))));
    let all = general.map(|(question, access)| (question.to_owned(), access));
    let all = all.chain(commands.iter().map(|command| (format!("`{command}`"), decide("bash", command))));
    all.map(|(question, access)| (format!("{}: {question}", agent["name"].as_str().unwrap()), access.to_string()))
        .collect()
}

fn sample(pattern: &str) -> String {
    pattern.replace(['*', '?'], "z").replace('\\', "/")
}

/// Written apart from rolelint's own matcher, so that the two check each other.
fn matches(pattern: &str, text: &str) -> bool {
    fn whole(pattern: &[char], text: &[char]) -> bool {
        match (pattern, text) {
            ([' ', '*'] | [], []) => true,
            (['*', rest @ ..], _) => (0..=text.len()).any(|skipped| whole(rest, &text[skipped..])),
            ([wanted, rest @ ..], [found, more @ ..]) => (wanted == found || *wanted == '?') && whole(rest, more),
            _ => false,
        }
    }
    let letters = |text: &str| text.replace('\\', "/").chars().collect::<Vec<_>>();
    whole(&letters(pattern), &letters(text))
}

fn project(random: &mut Rng, case: &mut Case) {
    let names = ["one", "one", "two", "team/three", "build", "plan", "explore", "general"];
    for _ in 0..random.usize(..3) {
        let mut entries = settings(random);
        let agent = format!("{:?}: {{{}}}", random.pick(&names), agent(random).join(", "));
        entries.extend(
            random.bool().then(|| format!("{:?}: {{{agent}}}", random.pick(&["agent", "agent", "agent", "mode"]))),
        );
        let odd = ["\"permissions\": []", "\"other\": 1", "\"instructions\": \"x.md\"", "\"agent\": []", "broken"];
        entries.extend(random.one_in(20).then(|| random.pick(&odd).to_owned()));
        let text = format!("{{{}\n{}\n}}", random.pick(&["", "", " // A remark"]), entries.join(",\n"));
        case.add(
            random.pick(&["opencode.json", "opencode.json", "opencode.jsonc", ".opencode/opencode.json"]),
            random.saved(&text),
        );
    }
    let files = random.usize(1..3);
    for number in 0..files {
        // JSON is YAML too, so the same entries serve.
        let entries = agent(random).into_iter().map(|entry| entry.replacen('"', "", 2) + "\n");
        // Either of two files with one name can win, and a disabled winner leaves no prompt to tell by.
        let entries = entries.filter(|entry| files == 1 || entry != "disable: true\n");
        let odd = [
            "description: Checks: everything\n",
            "name: two\n",
            "permission:\n  *: deny\n",
            "readonly: true\n",
            "color: blue\n",
            "steps: 0\n",
            "temperature: low\n",
            "tools: read, grep\n",
            "model:\n",
        ];
        let front: String = entries.chain(random.one_in(5).then(|| random.pick(&odd).to_owned())).collect();
        let text = format!(
            "{}---\n{front}---\nPrompt {number} of {}.\n",
            if random.one_in(25) { "\n" } else { "" },
            case.name
        );
        let folder = random.pick(&["agents", "agents", "agents", "agent", "agent", "modes"]);
        case.add(format!(".opencode/{folder}/{}.md", random.pick(&names)), random.saved(&text));
    }
}

fn agent(random: &mut Rng) -> Vec<String> {
    let mut entries = settings(random);
    entries.extend(random.bool().then(|| format!("\"mode\": {:?}", random.pick(&["subagent", "primary", "all"]))));
    entries.extend(random.one_in(15).then(|| format!("\"disable\": {}", random.bool())));
    random.shuffle(&mut entries);
    entries
}

fn settings(random: &mut Rng) -> Vec<String> {
    fn map(random: &mut Rng, keys: &[&str], mut value: impl FnMut(&mut Rng, &str) -> String) -> String {
        let mut keys = keys.to_vec();
        random.shuffle(&mut keys);
        keys.truncate(random.usize(1..4));
        format!(
            "{{{}}}",
            keys.iter().map(|key| format!("{key:?}: {}", value(random, key))).collect::<Vec<_>>().join(", ")
        )
    }
    let action = |random: &mut Rng, _: &str| match random.one_in(150) {
        true => random.pick(&["false", "\"never\"", "null"]).to_owned(),
        false => format!("{:?}", random.pick(&["allow", "ask", "deny", "deny"])),
    };
    let of_key = |random: &mut Rng, key: &str| match key {
        "bash" if !random.one_in(3) => {
            map(random, &["*", "git *", "git*", "git push *", "rm *", "git status", "* test"], action)
        }
        "edit" | "*" if random.one_in(3) => map(random, &["*", "docs/*", "*.md", "docs/*.md"], action),
        "task" if random.bool() => map(random, &["*", "general", "t*"], action),
        _ => action(random, key),
    };
    let permission = match random.usize(..8) {
        0 | 1 => None,
        2 => Some(action(random, "")),
        _ => Some(map(random, &["*", "edit", "bash", "webfetch", "web*", "task", "write"], of_key)),
    };
    let switch = |random: &mut Rng, _: &str| random.bool().to_string();
    let tools = random
        .one_in(3)
        .then(|| map(random, &["*", "write", "edit", "patch", "multiedit", "apply_patch", "bash", "task"], switch));
    let entries = [("permission", permission), ("tools", tools)];
    entries.into_iter().filter_map(|(key, value)| Some(format!("{key:?}: {}", value?))).collect()
}
