//! What Codex's rules files say to a command, by `codex execpolicy check`.

use fastrand::Rng;
use rolelint::model::{Access, FileKind, Matcher, Outcome};
use rolelint::paths;
use rolelint::setup::Setup;
use serde_json::Value;

use crate::case::{Case, Choices, fixtures, generated};
use crate::codex::{Codex, layers};
use crate::mock::Mock;
use crate::tally::{Answers, STARTS, UNKNOWN, compare, only, refusal};

const COMMANDS: [&str; 7] = ["git", "git push", "git push origin", "git status -f", "npm push", "rm -f x", "Git push"];

#[test]
#[ignore = "needs Codex: use tests/conformance/run"]
fn rules_decide_as_we_say() {
    let mock = Mock::start(|_| None);
    compare("Codex rules", &[("fixtures", fixtures(&[".rules"])), ("generated", generated(rules))], |case| {
        let scratch = case.on_disk();
        let (commands, ours) = scratch.ask(|setup| {
            let commands = commands(setup);
            let answers = ours(setup, &commands);
            (commands, answers)
        });
        (ours, theirs(case, &Codex::new(&scratch, "", &mock), &commands))
    });
}

/// The usual commands, and one for each rule that we found.
fn commands(setup: &Setup<'_>) -> Vec<Vec<String>> {
    let own = layers(setup, "").flat_map(|layer| layer.main.commands.rules()).filter_map(|rule| match &rule.matcher {
        Matcher::Words(words) => words.iter().map(|choices| choices.last().cloned()).collect(),
        _ => None,
    });
    COMMANDS.iter().map(|line| rolelint::setup::words(line)).chain(own).collect()
}

fn ours(setup: &Setup<'_>, commands: &[Vec<String>]) -> Answers {
    let defects = || layers(setup, "").flat_map(|layer| &layer.defects).filter(|defect| defect.file == FileKind::Rules);
    if defects().any(|defect| defect.outcome == Outcome::RulesDiscarded) {
        return only(STARTS, "no");
    }
    if defects().next().is_some() {
        return only(STARTS, UNKNOWN);
    }
    let decision = |argv: &[String]| match layers(setup, "")
        .find_map(|layer| layer.main.commands.deciding(argv))
        .map(|rule| rule.grant.access)
    {
        Some(Access::Yes) => "allow",
        Some(Access::Ask) => "prompt",
        Some(_) => "forbidden",
        None => "no rule",
    };
    commands.iter().map(|argv| (format!("{argv:?}"), decision(argv).to_owned())).collect()
}

fn theirs(case: &Case, codex: &Codex<'_>, commands: &[Vec<String>]) -> Answers {
    let files = case.files.keys().filter(|path| paths::parent(path) == ".codex/rules" && path.ends_with(".rules"));
    let flags: Vec<_> = files.map(String::as_str).chain(["/dev/null"]).flat_map(|path| ["--rules", path]).collect();
    let decision = |argv: &Vec<String>| {
        let output = codex.command(&["execpolicy", "check"]).args(&flags).arg("--").args(argv).output().unwrap();
        let verdict: Value = serde_json::from_slice(&output.stdout).map_err(|_| output.stderr)?;
        Ok((format!("{argv:?}"), verdict["decision"].as_str().unwrap_or("no rule").to_owned()))
    };
    commands
        .iter()
        .map(decision)
        .collect::<Result<_, Vec<u8>>>()
        .unwrap_or_else(|error| refusal(&String::from_utf8_lossy(&error)))
}

fn rules(random: &mut Rng, case: &mut Case) {
    for file in 0..random.usize(1..3) {
        let text: String = (0..random.usize(1..4)).map(|number| statement(random, number) + "\n").collect();
        case.add(format!(".codex/rules/{file}.rules"), random.saved(&text));
    }
}

/// Mostly a usual choice, so that most files load.
fn mostly<'a>(random: &mut Rng, usual: &[&'a str], odd: &[&'a str]) -> &'a str {
    let choices = if random.one_in(9) { odd } else { usual };
    random.pick(choices)
}

fn statement(random: &mut Rng, number: usize) -> String {
    let pattern = mostly(
        random,
        &[
            r#"["git"]"#,
            r#"["git", "push"]"#,
            "['git', ['push', 'status'],]",
            r#"[["git", "npm"], "push"]"#,
            r#"["rm"] + ["-f"]"#,
        ],
        &[
            "[]",
            r#"["git push"]"#,
            r#"("git", "push")"#,
            r#""git""#,
            r#"["git", []]"#,
            r#"["git", 1]"#,
            r#"[""]"#,
            "[git]",
            r#"["git", "*"]"#,
            r#"["g\x69t", r"push"]"#,
            r#"["git" "push"]"#,
            r#"[["git", ["npm"]]]"#,
            r#"["""git"""]"#,
            r#"["/usr/bin/git"]"#,
            r#"["git", ("push", "status")]"#,
            r#"["git", ""]"#,
            "None",
            r#""git push".split(" ")"#,
        ],
    );
    let decision = mostly(
        random,
        &["", r#", decision = "allow""#, r#", decision="prompt""#, ",\n    decision = 'forbidden'", r#", "prompt""#],
        &[r#", decision = "deny""#, r#", decision = "Allow""#, ", decision = None", ", decision = True", r#", "ask""#],
    );
    let more = mostly(
        random,
        &["", "", ",", r#", justification = "why""#, r#", not_match = ["ls"]"#],
        &[
            r#", match = ["git push origin"]"#,
            r#", match = [["git", "push"]]"#,
            r#", not_match = ["git push"]"#,
            r#", match = "git push""#,
            ", match = []",
            r#", match = [""]"#,
            r#", match = ("git push",)"#,
            ", match = None",
            r#", match = ["/usr/bin/git push"]"#,
            r#", not_match = ["/usr/bin/git push"]"#,
            r#", match = ["./git push"]"#,
            r#", not_match = ["ls 'x"]"#,
            r#", justification = """#,
            ", justification = None",
            r#", reason = "why""#,
            r#", not_match = [("ls", "x")]"#,
            ", not_match = [3]",
            r#", not_match = "ls""#,
        ],
    );
    let other = mostly(
        random,
        &[
            "# A remark",
            r#"network_rule(host = "example.com", protocol = "https", decision = "allow")"#,
            r#"host_executable(name = "git", paths = ["/usr/bin/git"])"#,
        ],
        &[
            r#"network_rule("example.com", "ftp", "allow")"#,
            r#"network_rule("example.com", "http", "deny")"#,
            r#"network_rule("*.example.com", "https", "allow")"#,
            r#"network_rule("https://example.com", "https", "prompt")"#,
            r#"network_rule("example.com", "https", "never")"#,
            r#"network_rule("", "https", "allow")"#,
            r#"network_rule("example.com")"#,
            r#"network_rule("example.com:443", "socks5_tcp", "forbidden", " ")"#,
            r#"network_rule("example.com/x", "https", "allow")"#,
            r#"host_executable("git", ["git"])"#,
            r#"host_executable("git", ["/usr/bin/npm"])"#,
            r#"host_executable("bin/git", [])"#,
            r#"host_executable("git", [])"#,
            r#"host_executable("git")"#,
            r#"load("other.rules", "x")"#,
            r#"print("x")"#,
            r#"allow(["git"])"#,
            "  pass",
            r#"len("x")"#,
            r#""A text""#,
            "x = 1; y = 2",
            "import os",
        ],
    );
    match random.usize(..12) {
        0..=2 => other.to_owned(),
        3 => format!("words{number} = {pattern}\nprefix_rule(words{number}{decision}{more})"),
        4 => format!("for words in [{pattern}, ['npm']]:\n    prefix_rule(words{decision}{more})"),
        5 if random.one_in(4) => {
            format!("def rule{number}(words):\n    prefix_rule(words{decision})\nrule{number}({pattern})")
        }
        5..=8 => format!("prefix_rule({pattern}{decision}{more})"),
        _ => {
            format!("prefix_rule(\n    pattern = {pattern}{}{more}\n)", decision.replace(r#", ""#, r#", decision = ""#))
        }
    }
}
