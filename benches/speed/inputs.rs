//! The repositories that are timed. Each has one planted breach.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use fastrand::Rng;

use crate::{ROLELINT, Result};

/// The model that the planted profile is pinned to. A run counts only if it reports this.
pub const PLANTED: &str = "planted-model";

const TEXT_BYTES: usize = 2048;

/// Stand-ins for real instructions, with about as many action words, code spans and lists.
const LINES: [&str; 16] = [
    "You look after one part of the service, and you know how its callers use it.",
    "## Working method",
    "1. Map the entry points and the data that flows through them.",
    "2. Find the cause before you propose a change, and keep the change small.",
    "- Check one usual path, one failure path and one edge at a boundary.",
    "- Keep contracts as they are unless the task says otherwise.",
    "- Say what you could not confirm, and what a person should look at next.",
    "Focus on error handling, on timeouts and retries, and on what the logs would show.",
    "Prefer the conventions that the code already follows over new abstractions.",
    "Never commit or push without the owner's approval.",
    "Run `make test` and report the exact output of what fails.",
    "Consider how a deployment would be rolled back if the change misbehaves.",
    "Return the files that you changed, the risks that are left, and the evidence for each claim.",
    "Weigh latency against memory, and state the assumption behind every estimate.",
    "Держи изменения в пределах задачи и опиши, как их проверить.",
    "",
];

pub struct Inputs {
    folder: tempfile::TempDir,
    texts: Vec<String>,
}

fn write(path: PathBuf, text: &str) -> Result {
    path.parent().map(fs::create_dir_all).transpose()?;
    Ok(fs::write(path, text)?)
}

pub fn run(folder: &Path, program: &str, args: &[&str]) -> Result {
    let output = Command::new(program).args(args).current_dir(folder).output()?;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}

fn codex_profile(name: &str, text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace("\"\"\"", "\"\"\\\"");
    format!(
        "name = \"{name}\"\ndescription = \"Does one bounded task.\"\ndeveloper_instructions = \"\"\"\n{text}\n\"\"\"\n"
    )
}

fn commit(root: PathBuf) -> Result<PathBuf> {
    let planted = format!("model = \"{PLANTED}\"\n{}", codex_profile("planted", "Work."));
    write(root.join(".codex/agents/planted.toml"), &planted)?;
    run(&root, "git", &["init", "-q"])?;
    run(&root, "git", &["add", "-f", ".codex/agents/planted.toml"])?;
    run(&root, "git", &["add", "-A"])?;
    let settings = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"];
    run(&root, "git", &[&settings[..], &["commit", "-q", "--no-gpg-sign", "--no-verify", "-m", "Input"]].concat())?;
    // As in a clone, the objects are in a pack.
    run(&root, "git", &["repack", "-adq"])?;
    Ok(root)
}

/// The instructions of the Codex profiles in these repositories, end to end.
fn real_lines(repositories: &[PathBuf]) -> Vec<String> {
    let files = repositories.iter().filter_map(|root| fs::read_dir(root.join(".codex/agents")).ok()).flatten();
    let mut paths: Vec<_> = files.filter_map(|file| Some(file.ok()?.path())).collect();
    paths.sort();
    let profiles =
        paths.iter().filter_map(|path| fs::read_to_string(path).ok()?.parse::<toml_edit::DocumentMut>().ok());
    let texts = profiles.filter_map(|profile| Some(profile.get("developer_instructions")?.as_str()?.to_owned()));
    texts.flat_map(|text| text.lines().map(str::to_owned).collect::<Vec<_>>()).collect()
}

impl Inputs {
    /// Profiles get their texts from `repositories`, if there are any.
    pub fn new(repositories: &[PathBuf]) -> Result<Self> {
        let (mut lines, mut random) = (real_lines(repositories), Rng::with_seed(1));
        if lines.is_empty() {
            lines = (0..10_000).map(|_| LINES[random.usize(..LINES.len())].to_owned()).collect();
        }
        let mut texts = vec![String::new()];
        for line in lines {
            match texts.last_mut().filter(|text| text.len() < TEXT_BYTES) {
                Some(text) => text.extend([&line, "\n"]),
                None => texts.push(line + "\n"),
            }
        }
        Ok(Self { folder: tempfile::tempdir()?, texts })
    }

    /// Leaves the inputs on disk, for a profiler.
    pub fn keep(self) -> PathBuf {
        self.folder.keep()
    }

    fn root(&self, name: &str) -> Result<PathBuf> {
        let root = self.folder.path().join(name);
        fs::create_dir_all(&root)?;
        Ok(root)
    }

    fn with_team(&self, name: &str) -> Result<PathBuf> {
        let root = self.root(name)?;
        run(&root, "git", &["init", "-q"])?;
        run(&root, ROLELINT, &["init", "--team"])?;
        Ok(root)
    }

    pub fn team(&self) -> Result<PathBuf> {
        commit(self.with_team("team")?)
    }

    pub fn copy_of(&self, repository: &Path) -> Result<PathBuf> {
        let root = self.root(&format!("real/{}", repository.file_name().unwrap_or_default().to_string_lossy()))?;
        run(repository, "cp", &["-RP", ".", &root.to_string_lossy()])?;
        commit(root)
    }

    pub fn codex_profiles(&self, count: usize) -> Result<PathBuf> {
        let root = self.root(&format!("codex-{count}"))?;
        for (number, text) in (0..count).zip(self.texts.iter().cycle()) {
            write(
                root.join(format!(".codex/agents/role-{number}.toml")),
                &codex_profile(&format!("role-{number}"), text),
            )?;
        }
        commit(root)
    }

    pub fn claude_profiles(&self, count: usize) -> Result<PathBuf> {
        let root = self.root(&format!("claude-{count}"))?;
        for (number, text) in (0..count).zip(self.texts.iter().cycle()) {
            let tools = ["Read, Grep, Glob", "Read, Edit, Write, Bash"][number % 2];
            let profile =
                format!("---\nname: role-{number}\ndescription: Does one bounded task.\ntools: {tools}\n---\n{text}");
            write(root.join(format!(".claude/agents/role-{number}.md")), &profile)?;
        }
        commit(root)
    }

    /// One in 25 is in progress, and all of those run in parallel. The others are accepted, in one long chain.
    pub fn cards(&self, count: usize) -> Result<PathBuf> {
        let root = self.with_team(&format!("cards-{count}"))?;
        let parallel = count / 25;
        for number in 0..count {
            let (state, rest) = if number < parallel {
                let others: Vec<_> =
                    (0..parallel).filter(|other| *other != number).map(|other| format!("T-{other}")).collect();
                (
                    format!(
                        "status: IN_PROGRESS\nparallel_with: [{}]\nintegration_verifier: tester",
                        others.join(", ")
                    ),
                    "",
                )
            } else {
                let before = if number > parallel { format!("T-{}", number - 1) } else { String::new() };
                let history = "## Evidence\n| Criterion | Evidence | Result |\n|---|---|---|\n| AC1 | `make test` | pass |\n\n\
                    ## History\n| Role | Status | Note |\n|---|---|---|\n| backend | READY_FOR_VERIFICATION | |\n\
                    | tester | VERIFIED | |\n| orchestrator | ACCEPTED_FOR_HANDOFF | The test passes. |\n";
                (format!("status: ACCEPTED_FOR_HANDOFF\ndepends_on: [{before}]"), history)
            };
            let card = format!(
                "---\nid: T-{number}\n{state}\nexecutor: backend\nrisk: [low]\npaths: [api/m{number}/**, tests/m{number}_*.rs]\n---\n\
                # Task {number}\n\n## Acceptance criteria\n- AC1: Module {number} answers.\n\n{rest}"
            );
            write(root.join(format!("docs/tasks/T-{number}.md")), &card)?;
        }
        commit(root)
    }

    /// The team, among source files that lie twenty to a folder.
    pub fn other_files(&self, count: usize) -> Result<PathBuf> {
        let root = self.with_team(&format!("files-{count}"))?;
        for number in 0..count {
            write(root.join(format!("src/p{}/m{}/f{number}.rs", number / 2000, number / 20)), "")?;
        }
        commit(root)
    }
}
