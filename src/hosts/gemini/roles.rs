//! Gemini CLI's subagents: Markdown files right in `.gemini/agents`, whose front matter it checks strictly.

use std::sync::Arc;

use super::TABLE;
use super::policy::{Rules, mcp_name};
use crate::hosts::markdown::{Candidate, MarkdownProfile};
use crate::hosts::profile::Profile;
use crate::hosts::settings::{Layers, Setting};
use crate::hosts::tools::{self, McpTool, Tool, ToolKind, Toolbox};
use crate::hosts::{Found, Site, mcp};
use crate::keyword::closest;
use crate::model::{
    Access, Control, Defect, DefectKind, Door, DoorKind, FileKind, Grant, Host, Outcome, Reach, Rights, Session,
};
use crate::paths;
use crate::syntax::Document;

pub fn read(site: &Site<'_>, layers: Layers<'_>, rules: &Rules, session: &mut Session) -> Vec<Found> {
    let inherited = Arc::new(of_subagent(Rights::clone(&session.main)));
    let reader = RoleReader { site, layers, rules, inherited };
    let mut roles = site.each_markdown(&[".gemini/agents"], |file| reader.roles(file));
    for entry in layers.table(&["agents", "overrides"]) {
        let controls = TABLE.controls(&entry.as_document(), Some(entry.key()));
        match roles.iter_mut().find(|found| found.role.name.value == entry.key()) {
            Some(found) => found.controls.extend(controls),
            None => session.controls.extend(controls.into_iter().map(|pin| Control { reach: Reach::Subagents, ..pin })),
        }
    }
    roles
}

fn of_subagent(rights: Rights) -> Rights {
    Rights { delegate: Grant::by_default(Access::No, "subagents can't start others").into(), ..rights }
}

struct RoleReader<'a> {
    site: &'a Site<'a>,
    layers: Layers<'a>,
    rules: &'a Rules,
    inherited: Arc<Rights>,
}

impl RoleReader<'_> {
    fn roles(&self, file: &Candidate<'_>) -> Vec<Found> {
        let stem = paths::stem(file.path);
        if stem.starts_with('_') {
            return Vec::new();
        }
        let parsed = MarkdownProfile::read(self.site, file.path);
        let profile = &parsed.profile;
        let mut roles = match parsed.fault(|_| false) {
            _ if file.is_document(&parsed) => Vec::new(),
            Some(fault) => vec![self.site.unreadable(stem, fault, Outcome::RoleDropped)],
            None if profile.document.root.is_list() => {
                let items = profile.document.root.items().iter();
                let each = items.map(|item| Document { source: Arc::clone(profile.source()), root: item.clone() });
                each.map(|item| self.remote(&Profile::of_table(Arc::new(item), "prompt"), stem)).collect()
            }
            None if is_remote(profile) => vec![self.remote(profile, stem)],
            None => vec![self.local(profile, stem)],
        };
        let link = self.site.link(file.path).filter(|_| !file.is_collected);
        for found in roles.iter_mut().filter(|found| found.role.is_readable) {
            found.role.is_collected = file.is_collected;
            let misplaced = match file.relative.contains('/') {
                true => Some(("it lies in a subfolder of `.gemini/agents`", found.role.name.place.clone())),
                false => link.clone().map(|link| ("it is a symbolic link", link)),
            };
            found.defects.extend(misplaced.map(|(why, place)| self.site.dropped(DefectKind::Misplaced, why, place)));
        }
        roles
    }

    fn checked(&self, profile: &Profile, stem: &str, keys: &str, required: &[&str], rights: Arc<Rights>) -> Found {
        let mut found = Found::new(profile.role(self.site, profile.name_or(stem), rights));
        found.defects = self.site.misfits(keys, &profile.document, FileKind::Profile, |_| Some(Outcome::RoleDropped));
        let missing = profile.missing(required.iter().copied());
        found.defects.extend(missing.into_iter().map(|defect| defect.on(Host::Gemini, Outcome::RoleDropped)));
        let is_slug = |name: &str| name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'));
        found.defects.extend(profile.filled("name").filter(|name| !is_slug(name.value)).map(|name| {
            self.site.dropped(DefectKind::BadValue, "name", name.place).expecting("only a-z, 0-9, `-` and `_`")
        }));
        found
    }

    fn remote(&self, profile: &Profile, stem: &str) -> Found {
        let mut found = self.checked(profile, stem, "remote", &["name"], Rights::unknown("it is a remote agent"));
        found.role.doors.push(Door::new(DoorKind::Opaque, "remote", found.role.name.place.clone()));
        found
    }

    fn local(&self, profile: &Profile, stem: &str) -> Found {
        let mut found = self.checked(profile, stem, "profile", &["name", "description"], Arc::clone(&self.inherited));
        let name = found.role.name.value.clone();
        if self.rules.has_own_for(&name) {
            found.role.rights = Arc::new(of_subagent(self.rules.rights(Some(&name))));
        }
        found.controls = TABLE.controls(&profile.document, Some(&name));
        let overriding = |key| self.layers.get(&["agents", "overrides", &name, key]);
        // A comma string makes the host drop the role. It still shows what the role is meant to have.
        let list = overriding("tools").or_else(|| profile.get("tools"));
        match list
            .filter(|list| list.node().is_list() || list.node().as_str().is_some())
            .and_then(|list| self.toolbox(list, &mut found))
        {
            Some(toolbox) => toolbox.equip(&mut found.role),
            None => tools::leave_unrestricted(&mut found.role, "tools"),
        }
        for servers in profile.get("mcp_servers").into_iter().chain(overriding("mcpServers")) {
            let rights = Arc::make_mut(&mut found.role.rights);
            McpTool::of_servers(servers)
                .iter()
                .for_each(|server| server.give(Access::Ask, &mut found.role.doors, rights));
            let trust = servers.entries().filter_map(|server| Some((server.key(), server.get("trust")?)));
            let trusted = trust.filter(|(_, trust)| trust.node().as_bool() == Some(true));
            rights.tools.extend(trusted.filter_map(|(server, trust)| mcp::approved(server, None, trust.place())));
        }
        found
    }

    /// `None` for a list that has every tool.
    fn toolbox(&self, list: Setting<'_>, found: &mut Found) -> Option<Toolbox> {
        let mut toolbox = Toolbox::new(list);
        let mut has_all = false;
        for name in tools::names(list, &[',']) {
            match (TABLE.tool(&name.value), mcp_name(&name.value)) {
                (Some(kind), _) => toolbox.tools.push(Tool { kind, name }),
                (None, Some((server, tool))) => toolbox.mcp.push(McpTool::new(server, tool, name.clone())),
                _ if name.value == "*" => has_all = true,
                _ if name.value.starts_with("discovered_tool_") => {
                    toolbox.tools.push(Tool { kind: ToolKind::Opaque, name })
                }
                _ => {
                    found.role.doors.push(Door::new(DoorKind::Unusable, &name.value, name.place.clone()));
                    found.defects.extend(list.node().is_list().then(|| self.unknown_tool(&name)));
                }
            }
        }
        (!has_all).then_some(toolbox)
    }

    fn unknown_tool(&self, name: &crate::source::Located<String>) -> Defect {
        let meant = closest(&name.value, TABLE.all_tools().map(|(_, tool)| tool));
        let expected =
            meant.map_or("Gemini CLI's tool names, such as `read_file`".into(), |meant| format!("`{meant}`"));
        let kind = if self.site.is_newer() { DefectKind::NewerKey } else { DefectKind::BadValue };
        self.site.dropped(kind, "tools", name.place.clone()).expecting(expected)
    }
}

fn is_remote(profile: &Profile) -> bool {
    profile.filled("kind").is_some_and(|kind| kind.value == "remote")
        || ["agent_card_url", "agent_card_json"].iter().any(|key| profile.get(key).is_some())
}
