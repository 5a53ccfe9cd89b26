//! Which text of AGENTS.md reaches the model, by `codex debug prompt-input`.

use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;
use rolelint::model::{Host, Session};
use rolelint::paths;
use rolelint::setup::Setup;
use serde_json::Value;

use crate::case::{Case, Choices, fixtures, generated};
use crate::codex::{Codex, layers};
use crate::mock::Mock;
use crate::tally::{Answers, compare, only};

#[test]
#[ignore = "needs Codex: use tests/conformance/run"]
fn instructions_arrive_as_we_say() {
    let mut fixtures = fixtures(&["AGENTS."]);
    for case in &mut fixtures {
        let folders = case.files.keys().filter(|path| path.contains("AGENTS.")).map(|path| paths::parent(path));
        case.folder = folders.max_by_key(|folder| folder.len()).unwrap_or_default().to_owned();
    }
    let mock = Mock::start(|_| None);
    compare("Codex AGENTS.md", &[("fixtures", fixtures), ("generated", generated(documents))], |case| {
        let scratch = case.on_disk();
        let ours = scratch.ask(|setup| ours(setup, &case.folder));
        (summary(&ours), summary(&theirs(&Codex::new(&scratch, &case.folder, &mock))))
    });
}

/// Each file on the way down that we don't report as hidden, up to the place where we report a cut.
fn ours(setup: &Setup<'_>, folder: &str) -> String {
    let instructions = &setup.instructions;
    let session = layers(setup, folder).next_back();
    let budget = session.and_then(|session| session.instructions.budget.as_ref());
    // Our list of files is for all sessions, and a fallback name holds only in those that set it.
    let is_for_others = |name: &str| {
        let sets = |session: &Session| session.instructions.names.iter().any(|own| own == name);
        !name.starts_with("AGENTS.") && setup.sessions.iter().any(sets) && !session.is_some_and(sets)
    };
    let mut text = String::new();
    for home in paths::from_root(folder) {
        let is_there = |homes: &[String]| homes.iter().any(|own| own == home);
        for file in instructions.files.iter().filter(|file| file.hosts.contains(&Host::Codex) && is_there(&file.homes))
        {
            if instructions.hidden.iter().any(|hidden| hidden.file.path() == file.path())
                || is_for_others(paths::file_name(file.path()))
            {
                continue;
            }
            let whole = &file.writing.passage.source().text;
            let mut cuts = instructions.cuts.iter().filter(|cut| cut.place.path() == file.path());
            match cuts.find(|cut| cut.setting.as_ref() == budget.map(|budget| &budget.place)) {
                Some(cut) => return text + &whole[..cut.place.span.start],
                None => text += whole,
            }
        }
    }
    text
}

fn theirs(codex: &Codex<'_>) -> String {
    let output = codex.command(&["debug", "prompt-input"]).output().unwrap();
    let input: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let mut texts =
        input.iter().filter_map(|item| item["content"].as_array()).flatten().filter_map(|part| part["text"].as_str());
    let text = texts.find(|text| text.starts_with("# AGENTS.md instructions"));
    let inner = text.and_then(|text| Some(text.split_once("<INSTRUCTIONS>")?.1.rsplit_once("</INSTRUCTIONS>")?.0));
    inner.unwrap_or_default().to_owned()
}

/// Blanks between files, byte order marks and the half of a cut character don't count.
fn summary(text: &str) -> Answers {
    let letters: Vec<_> =
        text.chars().filter(|c| !c.is_whitespace() && !['\u{feff}', '\u{fffd}'].contains(c)).collect();
    let mut hash = DefaultHasher::new();
    letters.hash(&mut hash);
    let end: String = letters[letters.len().saturating_sub(30)..].iter().collect();
    only("text", &format!("{} letters up to `{end}` ({:x})", letters.len(), hash.finish()))
}

fn documents(random: &mut Rng, case: &mut Case) {
    let budget = random.choice([None, None, Some(0), Some(100), Some(101), Some(400), Some(40_000)]).unwrap();
    let mut config = budget.map_or(String::new(), |bytes| format!("project_doc_max_bytes = {bytes}\n"));
    if random.bool() {
        let names = random.pick(&[
            "'TEAM.md'",
            "'CLAUDE.md', 'TEAM.md'",
            "'', ' TEAM.md '",
            "'docs/TEAM.md'",
            "'AGENTS.md', 'TEAM.md'",
        ]);
        config += &format!("project_doc_fallback_filenames = [{names}]\n");
    }
    case.add(random.pick(&[".codex/config.toml", ".codex/config.toml", "api/.codex/config.toml"]), config);
    case.add(".codex/rules/none.rules", "");
    case.folder = random.pick(&["", "api", "api/v2", "api/v2"]).to_owned();
    let names = [
        "AGENTS.md",
        "AGENTS.md",
        "AGENTS.md",
        "AGENTS.override.md",
        "TEAM.md",
        "CLAUDE.md",
        "agents.md",
        "docs/TEAM.md",
    ];
    for folder in ["", "api", "api/v2", "web"] {
        for _ in 0..random.usize(..3) {
            let path = paths::join(folder, random.pick(&names));
            let line = random.pick(&["Keep changes small.\n", "Пиши тесты.\n", "😀 "]);
            let lines = random.usize(..=budget.unwrap_or(32_768) / line.len());
            let text = if random.one_in(7) {
                random.pick(&["", " \n\n"]).to_owned()
            } else {
                format!("# {path}\n{}", line.repeat(lines))
            };
            case.add(&path, random.saved(&text));
        }
    }
    if random.one_in(6) && !case.files.contains_key("api/AGENTS.md") {
        case.add("shared.md", "From a link.\n");
        case.links.insert("api/AGENTS.md".into(), random.pick(&["../shared.md", "gone.md"]).into());
    }
}
