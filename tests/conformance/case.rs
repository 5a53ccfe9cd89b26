//! A small repository to put questions about, and its copy on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fmt, fs};

use fastrand::Rng;
use rolelint::engine::Rules;
use rolelint::globs::Globs;
use rolelint::model::Policy;
use rolelint::setup::Setup;
use rolelint::syntax::{Entry, Node, toml};
use rolelint::workspace::{Files, Project, Snapshot};
use rolelint::{guard, init, paths};

#[derive(Clone, Default)]
pub struct Case {
    pub name: String,
    pub files: BTreeMap<String, Vec<u8>>,
    pub links: BTreeMap<String, String>,
    /// Where the host starts.
    pub folder: String,
}

impl Case {
    pub fn add(&mut self, path: impl Into<String>, contents: impl Into<Vec<u8>>) {
        self.files.insert(path.into(), contents.into());
    }

    pub fn on_disk(&self) -> Scratch {
        let scratch = Scratch::new();
        let make_parent = |path: &str| {
            let path = scratch.root().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            path
        };
        self.files.iter().for_each(|(path, contents)| fs::write(make_parent(path), contents).unwrap());
        self.links.iter().for_each(|(path, target)| std::os::unix::fs::symlink(target, make_parent(path)).unwrap());
        fs::create_dir_all(scratch.root().join(&self.folder)).unwrap();
        assert!(scratch.command("git", "").args(["init", "-q"]).status().unwrap().success());
        scratch
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "    started in ./{}", self.folder)?;
        for (path, contents) in &self.files {
            let start: String = String::from_utf8_lossy(contents).chars().take(500).collect();
            writeln!(f, "    {path} ({} bytes): {start:?}", contents.len())?;
        }
        self.links.iter().try_for_each(|(path, target)| writeln!(f, "    {path} -> {target}"))
    }
}

/// A repository with an empty home folder beside it.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        let interfaces = fs::read_to_string("/proc/self/net/route").unwrap();
        assert_eq!(interfaces.lines().skip(1).count(), 0, "hosts run only offline: use tests/conformance/run");
        let scratch = Self(tempfile::Builder::new().prefix("case").tempdir_in(setting::<PathBuf>("SCRATCH")).unwrap());
        [scratch.root(), scratch.home()].iter().for_each(|folder| fs::create_dir(folder).unwrap());
        scratch
    }

    pub fn root(&self) -> PathBuf {
        self.0.path().join("repository")
    }

    pub fn home(&self) -> PathBuf {
        self.0.path().join("home")
    }

    pub fn command(&self, program: impl AsRef<Path>, folder: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", self.home());
        command.current_dir(self.root().join(folder)).stdin(Stdio::null());
        command
    }

    /// What rolelint makes of the repository.
    pub fn ask<T>(&self, question: impl FnOnce(&Setup<'_>) -> T) -> T {
        let (snapshot, policy) = (Project::find(&self.root()).unwrap().work_tree(), Policy::default());
        question(&Setup::load(&snapshot, &policy, &[]).unwrap())
    }
}

pub fn setting<T: std::str::FromStr>(name: &str) -> T {
    let value = env::var(name).ok().and_then(|value| value.parse().ok());
    value.unwrap_or_else(|| panic!("{name} is not set: use tests/conformance/run"))
}

/// Each case has its own seed, so that it stays the same however many are asked for.
pub fn generated(make: impl Fn(&mut Rng, &mut Case)) -> Vec<Case> {
    let one = |number: u64| {
        let mut case = Case { name: format!("case {number}"), ..Case::default() };
        make(&mut Rng::with_seed(setting::<u64>("SEED") << 32 | number), &mut case);
        case
    };
    (0..setting("CASES")).map(one).collect()
}

/// The rules' examples and the sample repositories that have a file whose path holds one of `markers`.
pub fn fixtures(markers: &[&str]) -> Vec<Case> {
    let rules = Rules::built_in();
    let cases = rules.iter().flat_map(|rule| rule.examples().unwrap()).map(|example| {
        let name = format!("{}:{}", example.place.path(), example.place.start().line);
        let files = example.value.files.0.into_iter().map(|(path, text)| (path.value, text.into_bytes()));
        Case { name, files: files.collect(), ..Case::default() }
    });
    let mut cases: Vec<_> =
        cases.chain(opencode_samples()).chain(["compliant", "drifted"].map(sample_repository)).collect();
    cases.push(starter_team());
    let is_wanted = |case: &Case| case.files.keys().any(|path| markers.iter().any(|marker| path.contains(marker)));
    // A host would start these servers and plugins, or call these addresses.
    let reaches_out = |path: &str, contents: &[u8]| {
        let is_config = path.ends_with("config.toml") || path.contains("opencode.json");
        let text = String::from_utf8_lossy(contents);
        path.ends_with(".js")
            || path.ends_with(".ts")
            || is_config && ["://", "mcp", "plugin"].iter().any(|word| text.contains(word))
    };
    cases.iter_mut().for_each(|case| case.files.retain(|path, contents| !reaches_out(path, contents)));
    cases.into_iter().filter(is_wanted).collect()
}

fn sample_repository(name: &str) -> Case {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata").join(name);
    let snapshot = Project::find(&root).unwrap().work_tree();
    let mut case = Case { name: format!("testdata/{name}"), ..Case::default() };
    for (folder, file) in Files::shallow(&snapshot, Globs::default(), &[]).walked().all() {
        let path = paths::join(folder, file);
        case.add(&path, fs::read(root.join(&path)).unwrap());
    }
    case
}

fn starter_team() -> Case {
    let (snapshot, policy) = (Snapshot::in_memory([("README.md", "")]), Policy::default());
    let files = init::team(&Setup::load(&snapshot, &policy, &[]).unwrap()).unwrap();
    let mut case = Case { name: "init --team".into(), ..Case::default() };
    files.into_iter().for_each(|(path, text)| case.add(path, text));
    case.add(guard::HOOKS_FILE, guard::with_hook(None).unwrap());
    case
}

/// The cases of `tests/hosts.rs`.
fn opencode_samples() -> Vec<Case> {
    let samples = toml::parse(include_str!("../../testdata/hosts/opencode.toml")).unwrap();
    let one = |sample: &Entry| {
        let mut case = Case { name: sample.key.clone(), ..Case::default() };
        for file in sample.node.get("files").map_or(&[][..], Node::entries) {
            case.add(&file.key, file.node.as_str().unwrap());
        }
        if let Some(keys) = sample.node.get("profile").and_then(Node::as_str) {
            case.add(".opencode/agents/scout.md", format!("---\n{keys}\n---\nDo `{}`.\n", sample.key));
        }
        case
    };
    samples.entries().iter().map(one).collect()
}

pub trait Choices {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str;

    fn one_in(&mut self, odds: usize) -> bool;

    /// The text as some editor might save it.
    fn saved(&mut self, text: &str) -> Vec<u8> {
        let text = if self.one_in(8) { text.replace('\n', "\r\n") } else { text.to_owned() };
        [if self.one_in(16) { "\u{feff}" } else { "" }, &text].concat().into_bytes()
    }
}

impl Choices for Rng {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.usize(..choices.len())]
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.usize(..odds) == 0
    }
}
