//! Tool lists: what a role's list leaves of the session's rights, and the ways to write that stay open.

use std::sync::Arc;

use super::mcp::{self, Use};
use super::settings::Setting;
use crate::keywords;
use crate::model::{Access, Action, Door, DoorKind, Grant, Restriction, Right, Rights, Role, Via};
use crate::source::{Located, Place};
use crate::syntax::{Node, Passage};

keywords! {
    pub enum ToolKind {
        Read = "read",
        Edit = "edit",
        Shell = "shell",
        Network = "network",
        Delegate = "delegate",
        /// It starts work whose rights the profile doesn't show, such as a skill.
        Opaque = "opaque",
        /// It changes something outside the repository.
        External = "external",
        Other = "other",
    }
}

pub struct Tool {
    pub kind: ToolKind,
    pub name: Located<String>,
}

pub struct McpTool {
    /// `*` for every server.
    pub server: String,
    /// `None` for all of the server's tools.
    pub tool: Option<String>,
    pub name: Located<String>,
}

impl McpTool {
    pub fn new(server: &str, tool: Option<&str>, name: Located<String>) -> Self {
        Self { server: server.to_owned(), tool: tool.filter(|tool| *tool != "*").map(str::to_owned), name }
    }

    /// Each server in a table of them, or in a list of such tables and names.
    pub fn of_servers(servers: Setting<'_>) -> Vec<Self> {
        let whole = |server: &str, place: Place| Self::new(server, None, place.holding(server.to_owned()));
        let tables = std::iter::once(servers.node()).chain(servers.node().items()).flat_map(Node::entries);
        let defined = tables.map(|entry| whole(&entry.key, servers.document.source.place(entry.key_span)));
        defined.chain(servers.texts().map(|name| whole(name.value, name.place))).collect()
    }

    fn is_approved_by(&self, grant: &Grant) -> bool {
        let (server, tool) =
            grant.what.split_once('/').map_or((&*grant.what, None), |(server, tool)| (server, Some(tool)));
        (self.server == "*" || server == "*" || self.server == server)
            && (tool.is_none() || self.tool.is_none() || self.tool.as_deref() == tool)
            && mcp::use_of(&self.server, self.tool.as_deref()) != Use::Reads
    }

    /// Gives the role this tool, which runs with `access` unless it only reads.
    pub fn give(&self, access: Access, doors: &mut Vec<Door>, rights: &mut Rights) {
        let kind = match mcp::use_of(&self.server, self.tool.as_deref()) {
            Use::Reads => return,
            Use::Changes => DoorKind::McpWrite,
            Use::Unknown => DoorKind::Mcp,
        };
        doors.push(Door::new(kind, &self.name.value, self.name.place.clone()));
        rights.tools.push((Action::External, Grant::new(access, Via::Mcp, &self.name.value, self.name.place.clone())));
    }
}

/// The tools of a role whose profile limits them.
pub struct Toolbox {
    /// The setting that limits them.
    pub limit: Located<String>,
    pub tools: Vec<Tool>,
    pub mcp: Vec<McpTool>,
}

impl Toolbox {
    pub fn new(limit: Setting<'_>) -> Self {
        Self { limit: limit.place().holding(limit.key().to_owned()), tools: Vec::new(), mcp: Vec::new() }
    }

    fn first(&self, kind: ToolKind) -> Option<&Located<String>> {
        self.tools.iter().find(|tool| tool.kind == kind).map(|tool| &tool.name)
    }

    /// What the session allows, if the role has a tool for it.
    fn narrow(&self, of_session: &Right, kind: ToolKind) -> Right {
        let Some(tool) = self.first(kind) else {
            return Grant::new(Access::No, Via::Tool, &self.limit.value, self.limit.place.clone()).into();
        };
        let own = |grant: &Grant| match grant.via {
            Via::Default if grant.access != Access::No => {
                Grant::new(grant.access, Via::Tool, &tool.value, tool.place.clone())
            }
            _ => grant.clone(),
        };
        Right { grants: of_session.grants.iter().map(own).collect() }
    }

    /// Narrows the role's rights, which are the session's so far.
    pub fn equip(&self, role: &mut Role) {
        let session = Arc::clone(&role.rights);
        let is_kept = |(action, grant): &&(Action, Grant)| match grant.via {
            Via::Mcp => self.mcp.iter().any(|tool| tool.is_approved_by(grant)),
            _ => self.first(if *action == Action::Secrets { ToolKind::Read } else { ToolKind::External }).is_some(),
        };
        let mut rights = Rights {
            edit: self.narrow(&session.edit, ToolKind::Edit),
            shell: self.narrow(&session.shell, ToolKind::Shell),
            network: self.narrow(&session.network, ToolKind::Network),
            delegate: self.narrow(&session.delegate, ToolKind::Delegate),
            targets: session.targets.clone(),
            commands: Arc::clone(&session.commands),
            tools: session.tools.iter().filter(is_kept).cloned().collect(),
        };
        for Tool { kind, name } in &self.tools {
            let grant = |access| Grant::new(access, Via::Tool, &name.value, name.place.clone());
            let door = match kind {
                ToolKind::Edit if rights.edit.is_open() => DoorKind::Edit,
                ToolKind::Shell if rights.shell.is_open() => DoorKind::Shell,
                ToolKind::Delegate if rights.delegate.is_open() => DoorKind::Delegation,
                ToolKind::Opaque => DoorKind::Opaque,
                ToolKind::External => {
                    rights.tools.push((Action::External, grant(Access::Ask)));
                    continue;
                }
                _ => continue,
            };
            if !role.doors.iter().any(|had| had.kind == door && had.place == name.place) {
                role.doors.push(Door::new(door, &name.value, name.place.clone()));
            }
        }
        self.mcp.iter().for_each(|tool| tool.give(Access::Ask, &mut role.doors, &mut rights));
        role.restriction = Some(Restriction { place: self.limit.place.clone(), is_enforced: true });
        role.rights = Arc::new(rights);
    }
}

/// For a role that has every tool: `key` is the setting that would limit it.
pub fn leave_unrestricted(role: &mut Role, key: &str) {
    role.doors.push(Door::new(DoorKind::Unrestricted, key, role.name.place.clone()));
}

/// `Tool` or `Tool(specifier)`.
pub fn split_call(text: &str) -> (&str, Option<&str>) {
    match text.trim().split_once('(') {
        Some((tool, rest)) => (tool.trim_end(), Some(rest.strip_suffix(')').unwrap_or(rest))),
        None => (text.trim(), None),
    }
}

/// The names in a list, or in a string in which `separators` outside parentheses part them.
pub fn names(setting: Setting<'_>, separators: &[char]) -> Vec<Located<String>> {
    let mut found = Vec::new();
    let strings = std::iter::once(setting.node()).chain(setting.node().items());
    for passage in strings.filter_map(|node| Passage::of_string(&setting.document.source, node)) {
        let (text, mut depth, mut start) = (passage.text(), 0usize, 0);
        for (at, c) in text.char_indices().chain([(text.len(), ',')]) {
            depth = if c == '(' { depth + 1 } else { depth.saturating_sub(usize::from(c == ')')) };
            if at == text.len() || (depth == 0 && separators.contains(&c)) {
                let name = text[start..at].trim_start();
                let name_start = at - name.len();
                let name = name.trim_end();
                if !name.is_empty() {
                    found.push(passage.place(name_start..name_start + name.len()).holding(name.to_owned()));
                }
                start = at + c.len_utf8();
            }
        }
    }
    found
}
