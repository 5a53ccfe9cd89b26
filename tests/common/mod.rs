//! Ways to run rolelint on a few files: in memory, or as a process in a scratch repository.
#![allow(dead_code, clippy::disallowed_methods, clippy::unwrap_used)]

use std::fs;
use std::path::Path;
use std::process::Command;

use rolelint::engine::{self, Report};
use rolelint::workspace::Snapshot;

pub fn report(files: &[(&str, &str)]) -> Report {
    engine::check(&Snapshot::in_memory(files.iter().copied())).unwrap()
}

/// Each finding as `rule path: marked text`, without the two that any bare Codex profile gets.
pub fn findings(files: &[(&str, &str)]) -> Vec<String> {
    let is_usual = |id: &str| matches!(id, "read-only-not-enforced" | "permissive-host-default");
    let found = report(files).findings.into_iter().filter(|finding| !is_usual(&finding.rule.id));
    found.map(|finding| format!("{} {}: {}", finding.rule.id, finding.place.path(), finding.place.text())).collect()
}

/// The text that each finding of one rule marks.
pub fn marked(rule: &str, files: &[(&str, &str)]) -> Vec<String> {
    let found = report(files).findings.into_iter().filter(|finding| finding.rule.id == rule);
    found.map(|finding| finding.place.text().to_owned()).collect()
}

/// A Codex profile that loads, with `extra` lines on top.
pub fn codex_profile(name: &str, extra: &str) -> String {
    format!("{extra}\nname = \"{name}\"\ndescription = \"Does its part.\"\ndeveloper_instructions = \"Work.\"\n")
}

/// A git repository in a temporary folder.
pub struct Repository(tempfile::TempDir);

pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Repository {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let repository = Self(tempfile::tempdir().unwrap());
        repository.git(&["init", "-q", "-b", "main"]);
        files.iter().for_each(|(path, text)| repository.write(path, text));
        repository
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path().join(path)).unwrap()
    }

    pub fn git(&self, args: &[&str]) -> String {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
        let outcome = Outcome::of(self.command("git").args(identity).args(args));
        assert_eq!(outcome.code, 0, "git {args:?}: {}", outcome.stderr);
        outcome.stdout.trim().to_owned()
    }

    pub fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "Change"]);
    }

    /// A command that starts here, and that no git hook around the test run can redirect.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path()).env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
        command
    }

    pub fn rolelint(&self) -> Command {
        self.command(env!("CARGO_BIN_EXE_rolelint"))
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        Outcome::of(self.rolelint().args(args))
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }

    /// The rule of each finding in `--format json`.
    pub fn rules(&self) -> Vec<String> {
        let findings = self.json()["findings"].as_array().unwrap().clone();
        findings.iter().map(|finding| finding["rule"].as_str().unwrap().to_owned()).collect()
    }
}
