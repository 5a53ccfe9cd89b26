//! Claude Code's subagents: Markdown files at any depth below `.claude/agents`, known by their `name`.

use std::sync::Arc;

use super::permissions::{Permissions, canonical, mcp_name, miscased};
use super::{AGENTS, TABLE, number};
use crate::hosts::markdown::{Candidate, MarkdownProfile};
use crate::hosts::profile::Profile;
use crate::hosts::settings::{Layers, Setting};
use crate::hosts::tools::{self, McpTool, Tool, ToolKind, Toolbox, split_call};
use crate::hosts::{Found, Site, cursor, hooks};
use crate::model::{
    Access, Control, Defect, DefectKind, Door, DoorKind, Effect, FileKind, Grant, Host, Matcher, Outcome, Reach,
    Rights, Targets, Via,
};
use crate::paths;
use crate::source::{Encoding, Located};

const SEPARATORS: &[char] = &[',', ' ', '\n'];

pub fn read(site: &Site<'_>, layers: Layers<'_>, permissions: &Permissions<'_>, main: &Arc<Rights>) -> Vec<Found> {
    let mut inherited = Arc::clone(main);
    if let Some(depth) = number(layers, "CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH").filter(|depth| depth.value <= 1) {
        Arc::make_mut(&mut inherited).delegate = Grant::new(Access::No, Via::Tool, "spawn depth", depth.place).into();
    }
    let reader = RoleReader { site, layers, permissions, inherited, with_cursor: cursor::is_in_use(site) };
    site.each_markdown(&[AGENTS], |file| reader.role(file))
}

struct RoleReader<'a> {
    site: &'a Site<'a>,
    layers: Layers<'a>,
    permissions: &'a Permissions<'a>,
    inherited: Arc<Rights>,
    with_cursor: bool,
}

impl RoleReader<'_> {
    fn role(&self, file: &Candidate<'_>) -> Option<Found> {
        let parsed = MarkdownProfile::read(self.site, file.path);
        if file.is_document(&parsed) {
            return None;
        }
        let is_in_plugin = file.is_collected
            && paths::from_root(file.path)
                .any(|folder| self.site.files.is_folder(&paths::join(folder, ".claude-plugin")));
        let source = parsed.profile.source();
        let mends =
            |line: &str| !source.text.contains('\r') && line.split(':').next().is_some_and(|key| !key.contains(' '));
        let mut found = match parsed.fault(mends) {
            Some(fault) if is_in_plugin => {
                self.site.unrestricted(paths::stem(file.path), fault, &self.inherited, "tools")
            }
            Some(fault) => self.site.unreadable(paths::stem(file.path), fault, Outcome::RoleDropped),
            None => self.of_profile(&parsed.profile, file.path, is_in_plugin),
        };
        found.role.is_collected = file.is_collected;
        Some(found)
    }

    fn of_profile(&self, profile: &Profile, path: &str, is_in_plugin: bool) -> Found {
        let applied =
            |key: &str| profile.get(key).filter(|_| !(is_in_plugin && TABLE.lists("ignored-in-a-plugin", key)));
        let rights = self.rights_in_mode(applied("permissionMode").and_then(Setting::text));
        let mut found = Found::new(profile.role(self.site, profile.name_or_stem(path), rights));
        found.defects = self.defects(profile, is_in_plugin);
        found.controls = TABLE.controls(&profile.document, Some(&found.role.name.value));
        if self.with_cursor {
            found.controls.retain(|control| !TABLE.lists("keys-of-cursor", &control.key));
        }
        match self.toolbox(profile, &mut found) {
            Some(toolbox) => toolbox.equip(&mut found.role),
            None => tools::leave_unrestricted(&mut found.role, "tools"),
        }
        let role = &mut found.role;
        let is_memory = |memory: &Setting<'_>| matches!(memory.node().as_str(), Some("user" | "project" | "local"));
        if let Some(memory) = profile.get("memory").filter(is_memory).filter(|_| self.inherited.edit.is_open()) {
            role.doors.push(Door::new(DoorKind::Memory, "memory", memory.place()));
            let grant = Grant::new(self.inherited.edit.access(), Via::Tool, "memory", memory.place());
            Arc::make_mut(&mut role.rights).edit.grants.push(grant);
        }
        for server in applied("mcpServers").map(McpTool::of_servers).unwrap_or_default() {
            server.give(Access::Ask, &mut role.doors, Arc::make_mut(&mut role.rights));
        }
        if applied("hooks").is_some() {
            hooks::of_role(&profile.document, &mut found);
        }
        found
    }

    /// A role's own mode counts, unless the session's already skips prompts.
    fn rights_in_mode(&self, own: Option<Located<&str>>) -> Arc<Rights> {
        let of_session = self.layers.text(&["permissions", "defaultMode"]);
        let is_overridden =
            of_session.is_some_and(|mode| matches!(mode.value, "acceptEdits" | "auto" | "bypassPermissions"));
        let counts = |mode: &Located<&str>| match mode.value {
            "bypassPermissions" => self.site.is_before("2.1.267"),
            mode => matches!(mode, "acceptEdits" | "auto" | "dontAsk"),
        };
        let Some(mode) = own.filter(|mode| !is_overridden && counts(mode)) else { return Arc::clone(&self.inherited) };
        let keeps_commands = mode.value == "acceptEdits";
        let mut rights = Rights { delegate: self.inherited.delegate.clone(), ..self.permissions.rights(Some(mode)) };
        if keeps_commands {
            rights.commands = Arc::clone(&self.inherited.commands);
        }
        Arc::new(rights)
    }

    fn defects(&self, profile: &Profile, is_in_plugin: bool) -> Vec<Defect> {
        let mut defects = self.site.misfits("profile", &profile.document, FileKind::Profile, |defect| {
            let is_cursors = self.with_cursor && TABLE.lists("keys-of-cursor", &defect.detail);
            let is_required = matches!(defect.detail.as_str(), "name" | "description");
            (!is_cursors).then_some(if is_required { Outcome::RoleDropped } else { Outcome::KeyIgnored })
        });
        let missing = profile.missing(["name", "description"]).into_iter().filter(|_| !is_in_plugin);
        defects.extend(missing.map(|defect| defect.on(Host::Claude, Outcome::RoleDropped)));
        if let Some(name) =
            profile.filled("name").filter(|name| name.value.starts_with('-') || name.value.contains(':'))
        {
            let expected = "a name that has no `:` and doesn't start with `-`";
            defects.push(self.site.dropped(DefectKind::BadValue, "name", name.place).expecting(expected));
        }
        if profile.source().encoding == Encoding::Utf8WithBom && self.site.is_before("2.1.239") {
            let top = profile.source().top();
            let defect = self.site.dropped(DefectKind::Misplaced, "it starts with a byte order mark", top);
            defects.push(defect.expecting("UTF-8 without one"));
        }
        defects
    }

    /// `None` for a role that has every tool.
    fn toolbox(&self, profile: &Profile, found: &mut Found) -> Option<Toolbox> {
        let is_list = |list: &Setting<'_>| list.node().as_str().is_some() || list.node().is_list();
        let (listed, denying) = (profile.get("tools").filter(is_list), profile.get("disallowedTools").filter(is_list));
        let names = listed
            .map(|list| tools::names(list, SEPARATORS))
            .filter(|names| names.iter().all(|name| name.value != "*"));
        let denied = denying.map(|list| tools::names(list, SEPARATORS)).unwrap_or_default();
        let is_left = |tool: &str| {
            let denies = |name: &Located<String>| {
                let name = canonical(split_call(&name.value).0);
                Matcher::wildcard(name, canonical(tool))
                    || tool.strip_prefix(name).is_some_and(|rest| rest.starts_with("__"))
            };
            !denied.iter().any(denies) && !self.permissions.denies(tool)
        };
        let ignored = |name: &Located<String>, instead: &str| {
            let role = Some(found.role.name.value.as_str());
            Control::new(Effect::Restriction, Reach::Role, role, &name.value, &name.value, name.place.clone())
                .ignored(instead)
        };
        let mut controls: Vec<_> =
            denied.iter().filter_map(|name| Some(ignored(name, &format!("`{}`", miscased(&name.value)?)))).collect();
        let mut toolbox = Toolbox::new(listed.filter(|_| names.is_some()).or(denying)?);
        let everything = || {
            let all = TABLE.all_tools().map(|(_, tool)| tool).filter(|tool| !TABLE.lists("retired-tools", tool));
            all.chain(["mcp__*"]).map(|tool| toolbox.limit.place.clone().holding(tool.to_owned())).collect()
        };
        let (is_listed, names) = (names.is_some(), names.unwrap_or_else(everything));
        let mut targets = Vec::new();
        for name in &names {
            let (tool, specifier) = split_call(&name.value);
            match (TABLE.tool(tool), mcp_name(tool)) {
                _ if !is_left(tool) => {}
                (Some(kind), _) => {
                    let specifier = specifier.filter(|specifier| *specifier != "*");
                    if matches!(kind, ToolKind::Shell | ToolKind::Edit) && specifier.is_some() {
                        controls.push(ignored(
                            name,
                            "permission rules in .claude/settings.json; here it grants the whole tool",
                        ));
                    }
                    let listed =
                        specifier.filter(|_| kind == ToolKind::Delegate).into_iter().flat_map(|list| list.split(','));
                    targets.extend(listed.map(|target| name.place.clone().holding(target.trim().to_owned())));
                    toolbox.tools.push(Tool { kind, name: name.clone() });
                }
                (None, Some((server, tool))) => toolbox.mcp.push(McpTool::new(server, tool, name.clone())),
                (None, None) => {}
            }
        }
        found.controls.append(&mut controls);
        found.role.subagents.clone_from(&targets);
        // A list of targets binds only the main agent.
        if !targets.is_empty() && self.layers.text(&["agent"]).is_some_and(|main| main.value == found.role.name.value) {
            Arc::make_mut(&mut found.role.rights).targets = Targets::Only(targets);
        }
        if is_listed && names_no_tool(&names) {
            let defect = self.site.dropped(DefectKind::BadValue, "tools", toolbox.limit.place.clone());
            found.defects.push(defect.expecting("tool names as Claude Code spells them, such as `Read, Grep, Glob`"));
            found.role.doors.push(Door::new(DoorKind::Unusable, "tools", toolbox.limit.place.clone()));
        }
        Some(toolbox)
    }
}

/// The host won't launch a role with such a list. A name in the host's own style may be a tool that is new to us.
fn names_no_tool(names: &[Located<String>]) -> bool {
    let is_foreign =
        |name: &Located<String>| !name.value.starts_with(char::is_uppercase) && mcp_name(&name.value).is_none();
    names.iter().any(is_foreign)
        && names.iter().all(|name| TABLE.tool(split_call(&name.value).0).is_none() && mcp_name(&name.value).is_none())
}
