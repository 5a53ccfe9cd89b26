//! What one host loads when it is started in one folder.

use std::sync::Arc;

use super::{Defect, Host, Rights, Role};
use crate::keywords;
use crate::source::{Located, Place};
use crate::syntax::Document;

#[derive(Debug, Clone)]
pub struct Session {
    pub host: Host,
    pub scope: String,
    /// The roles whose profiles lie in this scope.
    pub roles: Vec<Role>,
    /// Whether any role can be started from here, be it one of a scope above.
    pub has_roles: bool,
    /// A config can't be read, so settings and even roles may be missing here.
    pub is_partly_unread: bool,
    /// The project settings that apply, the weakest first.
    pub configs: Vec<Arc<Document>>,
    /// The rights of the main agent, and of the host's built-in subagents.
    pub main: Arc<Rights>,
    pub controls: Vec<Control>,
    pub limits: Vec<Limit>,
    pub open_defaults: Vec<OpenDefault>,
    /// Shell lines that the host runs by itself, each with the role that it belongs to, if any.
    pub hooks: Vec<(Option<String>, Located<String>)>,
    /// Where a hook calls `rolelint guard`, if hooks are on.
    pub guard: Option<Place>,
    /// Files that settings name, as paths from the root, and that aren't there.
    pub missing_files: Vec<Located<String>>,
    pub instructions: InstructionSettings,
    pub defects: Vec<Defect>,
}

impl Session {
    pub fn new(host: Host, scope: &str) -> Self {
        Self {
            host,
            scope: scope.to_owned(),
            roles: Vec::new(),
            has_roles: false,
            is_partly_unread: false,
            configs: Vec::new(),
            main: Arc::default(),
            controls: Vec::new(),
            limits: Vec::new(),
            open_defaults: Vec::new(),
            hooks: Vec::new(),
            guard: None,
            missing_files: Vec::new(),
            instructions: InstructionSettings::default(),
            defects: Vec::new(),
        }
    }

    /// Where to report something that no line says: the nearest config, else the first profile.
    pub fn home(&self) -> Option<Place> {
        let profile = || self.roles.first().map(|role| role.name.place.clone());
        self.configs.last().map(|config| config.source.top()).or_else(profile)
    }
}

/// A setting whose meaning is the same on every host, however each spells it.
#[derive(Debug, Clone)]
pub struct Control {
    pub effect: Effect,
    pub reach: Reach,
    pub role: Option<String>,
    pub key: String,
    pub value: String,
    /// Whether the host acts on it.
    pub is_honoured: bool,
    /// For a restriction that the host ignores, the spelling that works.
    pub instead: Option<String>,
    pub place: Place,
}

impl Control {
    pub fn new(
        effect: Effect,
        reach: Reach,
        role: Option<&str>,
        key: &str,
        value: impl Into<String>,
        place: Place,
    ) -> Self {
        let (role, key, value) = (role.map(str::to_owned), key.to_owned(), value.into());
        Self { effect, reach, role, key, value, is_honoured: true, instead: None, place }
    }

    pub fn ignored(self, instead: &str) -> Self {
        Self { is_honoured: false, instead: Some(instead.to_owned()), ..self }
    }
}

keywords! {
    pub enum Effect {
        Model = "model",
        Effort = "effort",
        /// Drops the sandbox.
        FullAccess = "full-access",
        /// Opens git's metadata to writes.
        WritesGit = "writes-git",
        /// Opens the hosts' or rolelint's own files to writes.
        WritesConfig = "writes-config",
        /// Opens a place outside the repository to writes.
        WritesOutside = "writes-outside",
        /// Opens a temporary folder, or a folder of the repository, to writes.
        WritesInside = "writes-inside",
        Network = "network",
        /// Edits need no approval.
        AcceptsEdits = "accepts-edits",
        /// Nothing needs approval.
        SkipsPrompts = "skips-prompts",
        /// A model or a program answers approval requests.
        MachineApproval = "machine-approval",
        /// Is meant to take a right away.
        Restriction = "restriction",
    }
}

keywords! {
    /// Whom a setting is meant for.
    pub enum Reach {
        Role = "role",
        Subagents = "subagents",
        Session = "session",
    }
}

/// One of the host's limits on subagents that run at once.
#[derive(Debug, Clone)]
pub struct Limit {
    /// `None` where the host has no limit.
    pub subagents: Option<i64>,
    /// The setting that gives it or would give it; `None` if a repository can't set it.
    pub key: Option<String>,
    /// `None` where the host's default applies.
    pub place: Option<Place>,
    /// Whether the setting's number includes the main agent.
    pub counts_main: bool,
}

keywords! {
    /// Something that a host allows until it is told otherwise.
    pub enum OpenDefault {
        /// Plain `rm` runs unasked.
        Remove = "remove",
        /// Variables such as `*_TOKEN` reach the shell.
        Tokens = "tokens",
    }
}

/// Settings that change which instruction files a host reads.
#[derive(Debug, Clone, Default)]
pub struct InstructionSettings {
    /// The bytes of instructions that the host delivers, if the project sets that.
    pub budget: Option<Located<usize>>,
    /// File names to look for: on Codex after its own, on Gemini CLI in place of its own.
    pub names: Vec<String>,
    /// Further files or globs, from the scope.
    pub paths: Vec<Located<String>>,
}
