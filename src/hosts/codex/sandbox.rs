//! The sandbox that a set of configs selects, by `sandbox_mode` or by a permission profile.

use crate::hosts::places::opened_by;
use crate::hosts::settings::{Layers, Setting};
use crate::model::Effect;
use crate::paths;
use crate::source::{Located, Place};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    ReadOnly,
    Workspace,
    Full,
    /// A permission profile that the repository doesn't define.
    Unknown,
}

pub struct Sandbox<'a> {
    pub mode: Mode,
    /// The setting that selects it.
    pub setting: Option<Setting<'a>>,
    pub network: Option<Place>,
    /// Further places that may be written.
    pub roots: Vec<(Effect, Located<&'a str>)>,
    /// Something may not be read, which keeps allow rules inside the sandbox.
    pub denies_reads: bool,
}

impl<'a> Sandbox<'a> {
    pub fn of(layers: Layers<'a>, scope: &str) -> Self {
        let selecting = |document| {
            Setting::find(document, &["default_permissions"]).or_else(|| Setting::find(document, &["sandbox_mode"]))
        };
        let setting = layers.0.iter().rev().find_map(|document| selecting(document));
        let mut sandbox =
            Self { mode: Mode::Workspace, setting, network: None, roots: Vec::new(), denies_reads: false };
        match setting.map(|setting| (setting.key(), setting.node().as_str().unwrap_or_default())) {
            Some(("default_permissions", name)) => sandbox.apply_profile(layers, name, scope, &mut Vec::new()),
            Some((_, "read-only")) => sandbox.mode = Mode::ReadOnly,
            Some((_, "danger-full-access")) => sandbox.mode = Mode::Full,
            _ => {
                sandbox.network = layers.switch(&["sandbox_workspace_write", "network_access"], true);
                sandbox.roots = writable_roots(layers);
            }
        }
        sandbox
    }

    fn apply_profile(&mut self, layers: Layers<'a>, name: &'a str, scope: &str, seen: &mut Vec<&'a str>) {
        let is_defined = layers.get(&["permissions", name]).is_some()
            && !seen.contains(&name)
            && seen.len() < crate::limits::NESTING;
        self.mode = match name {
            ":workspace" => Mode::Workspace,
            ":danger-full-access" => Mode::Full,
            _ if name == ":read-only" || is_defined => Mode::ReadOnly,
            _ => Mode::Unknown,
        };
        if !is_defined {
            return;
        }
        seen.push(name);
        if let Some(base) = layers.text(&["permissions", name, "extends"]) {
            self.apply_profile(layers, base.value, scope, seen);
        }
        if let Some(network) = layers.get(&["permissions", name, "network", "enabled"]) {
            self.network = (network.node().as_bool() == Some(true)).then(|| network.place());
        }
        for entry in layers.table(&["permissions", name, "filesystem"]) {
            let in_workspace = matches!(entry.key(), ":workspace_roots" | ":project_roots" | ":cwd");
            let base = if in_workspace { "." } else { entry.key() };
            self.apply_access(entry, base, scope);
            for inner in layers.table(&["permissions", name, "filesystem", entry.key()]) {
                self.apply_access(inner, &paths::join(base, inner.key()), scope);
            }
        }
        let extra = layers.table(&["permissions", name, "workspace_roots"]).into_iter();
        for root in
            extra.filter(|root| self.mode == Mode::Workspace && root.node().as_bool() == Some(true)).collect::<Vec<_>>()
        {
            self.roots.push((opened_by(root.key(), scope), root.place().holding(root.key())));
        }
    }

    fn apply_access(&mut self, entry: Setting<'a>, path: &str, scope: &str) {
        let is_whole_workspace =
            !paths::is_absolute(path) && paths::resolve("", path).is_some_and(|path| path.is_empty());
        match entry.node().as_str() {
            Some("write") if is_whole_workspace && self.mode == Mode::ReadOnly => self.mode = Mode::Workspace,
            Some("read") if is_whole_workspace && self.mode == Mode::Workspace => self.mode = Mode::ReadOnly,
            Some("write") if !is_whole_workspace => {
                self.roots.push((opened_by(path, scope), entry.place().holding(entry.key())))
            }
            Some("deny" | "none") => self.denies_reads = true,
            _ => {}
        }
    }

    pub fn opens(&self, effect: Effect) -> Option<&Located<&'a str>> {
        self.roots.iter().find(|(own, _)| *own == effect).map(|(_, root)| root)
    }
}

/// A relative root starts at the folder of the file that names it.
pub fn writable_roots(layers: Layers<'_>) -> Vec<(Effect, Located<&str>)> {
    let roots = layers.get(&["sandbox_workspace_write", "writable_roots"]).into_iter().flat_map(Setting::texts);
    roots.map(|root| (opened_by(root.value, paths::parent(root.place.path())), root)).collect()
}
