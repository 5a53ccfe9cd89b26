//! Copilot's custom agents: Markdown files that are known by their file names.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::TABLE;
use crate::hosts::markdown::{Candidate, MarkdownProfile};
use crate::hosts::profile::Profile;
use crate::hosts::settings::Setting;
use crate::hosts::tools::{self, McpTool, Tool, Toolbox, split_call};
use crate::hosts::{Found, Site, claude, hooks};
use crate::model::{Access, Door, DoorKind, FileKind, Grant, Host, Outcome, Rights, Targets, Via, fold_name};
use crate::paths;
use crate::source::Located;

pub fn read(site: &Site<'_>, folders: &[&str], main: &Arc<Rights>) -> Vec<Found> {
    let mut agents = site.each_markdown(folders, |file| agent(site, file, main));
    name_by_id(&mut agents);
    agents
}

/// VS Code loads Claude Code's subagents too, and knows the names of their tools.
pub fn of_claude(site: &Site<'_>, main: &Arc<Rights>) -> Vec<Found> {
    let site = Site { collected: &[], ..*site };
    site.each_markdown(&[claude::AGENTS], |file| {
        let parsed = MarkdownProfile::read(&site, file.path);
        let profile = &parsed.profile;
        (parsed.has_front_matter && parsed.fault(|_| true).is_none()).then(|| {
            with_tools(profile, Found::new(profile.role(&site, profile.name_or_stem(file.path), Arc::clone(main))))
        })
    })
}

fn agent(site: &Site<'_>, file: &Candidate<'_>, main: &Arc<Rights>) -> Option<Found> {
    let parsed = MarkdownProfile::read(site, file.path);
    let stem = paths::stem(file.path);
    let id = stem.strip_suffix(".agent").unwrap_or(stem);
    if id == stem && file.is_document(&parsed) {
        return None;
    }
    let profile = &parsed.profile;
    let mut found = match parsed.fault(|_| true) {
        // With nothing on its first line, the whole file is the prompt.
        Some(fault) if profile.source().text.starts_with(char::is_whitespace) => {
            site.unrestricted(id, fault, main, "tools")
        }
        Some(fault) => site.unreadable(id, fault, Outcome::Unknown),
        None => of_profile(site, profile, id, main),
    };
    found.role.is_collected = file.is_collected;
    Some(found)
}

fn of_profile(site: &Site<'_>, profile: &Profile, id: &str, main: &Arc<Rights>) -> Found {
    let name = profile.name_or(id).place.holding(id.to_owned());
    let mut found = with_tools(profile, Found::new(profile.role(site, name, Arc::clone(main))));
    found.defects = site.misfits("profile", &profile.document, FileKind::Profile, |_| Some(Outcome::KeyIgnored));
    // Only VS Code does without a description.
    if profile.filled("target").is_none_or(|target| target.value != "vscode") {
        let missing = profile.missing(["description"]).into_iter();
        found.defects.extend(missing.map(|defect| defect.on(Host::Copilot, Outcome::RoleDropped)));
    }
    found.controls = TABLE.controls(&profile.document, Some(id));
    let role = &mut found.role;
    let listed = profile.get("agents").map(|agents| (agents, tools::names(agents, &[','])));
    if let Some((agents, names)) = listed.filter(|(_, names)| names.iter().all(|name| name.value != "*")) {
        let rights = Arc::make_mut(&mut role.rights);
        if names.is_empty() {
            rights.delegate = Grant::new(Access::No, Via::Tool, "agents", agents.place()).into();
            role.doors.retain(|door| door.kind != DoorKind::Delegation);
        }
        role.subagents.clone_from(&names);
        rights.targets = Targets::Only(names);
    }
    for handoff in profile.get("handoffs").into_iter().flat_map(Setting::item_documents) {
        found.controls.extend(TABLE.controls(&handoff, Some(id)));
        let Some(target) = Setting::find(&handoff, &["agent"]).and_then(|agent| tools::names(agent, &[]).pop()) else {
            continue;
        };
        // A hand-off that sends at once starts the next agent's work with one click.
        if let Some(send) = Setting::find(&handoff, &["send"]).filter(|send| send.node().as_bool() == Some(true)) {
            let rights = Arc::make_mut(&mut role.rights);
            match &mut rights.targets {
                _ if !rights.delegate.is_open() => rights.targets = Targets::Only(vec![target.clone()]),
                Targets::Only(targets) => targets.push(target.clone()),
                Targets::Any => {}
            }
            rights.delegate.grants.push(Grant::new(Access::Ask, Via::Tool, "handoffs", send.place()));
            role.doors.push(Door::new(DoorKind::Delegation, "handoffs", send.place()));
        }
        role.handoffs.push(target);
    }
    // With a tool list, a server's tools count only as far as the list names them.
    if role.restriction.is_none() {
        for server in profile.get("mcp-servers").map(McpTool::of_servers).unwrap_or_default() {
            server.give(Access::Ask, &mut role.doors, Arc::make_mut(&mut role.rights));
        }
    }
    hooks::of_role(&profile.document, &mut found);
    found
}

fn with_tools(profile: &Profile, mut found: Found) -> Found {
    match profile.get("tools").and_then(toolbox) {
        Some(toolbox) => toolbox.equip(&mut found.role),
        None => tools::leave_unrestricted(&mut found.role, "tools"),
    }
    found
}

/// `None` for a list that has every tool.
fn toolbox(list: Setting<'_>) -> Option<Toolbox> {
    let mut toolbox = Toolbox::new(list);
    let mut names = tools::names(list, &[',']);
    // In a map, every key is on, whatever its value.
    names.extend(list.entries().map(|entry| entry.place().holding(entry.key().to_owned())));
    if names.iter().any(|name| name.value == "*") || (names.is_empty() && !list.node().is_list()) {
        return None;
    }
    for name in names {
        let lower = split_call(&name.value).0.to_lowercase();
        let kind = match lower.split_once('/') {
            Some((set, tool)) if TABLE.lists("tool-sets", set) => {
                let of_set = || TABLE.tool(set).filter(|_| set != "vscode" || tool == "*");
                TABLE.tool(tool).or_else(of_set)
            }
            Some(_) => {
                let (server, tool) = name.value.rsplit_once('/').unwrap_or_default();
                toolbox.mcp.push(McpTool::new(server, Some(tool), name.clone()));
                None
            }
            None => TABLE.tool(&lower),
        };
        toolbox.tools.extend(kind.map(|kind| Tool { kind, name }));
    }
    Some(toolbox)
}

/// Agents refer to each other by the `name` that VS Code shows, which needn't be the file's.
fn name_by_id(agents: &mut [Found]) {
    let shown = |found: &Found| Some(fold_name(found.role.settings.first()?.root.get("name")?.as_str()?).into_owned());
    let ids: FxHashMap<_, _> =
        agents.iter().filter_map(|found| Some((shown(found)?, found.role.name.value.clone()))).collect();
    let rename = |name: &mut Located<String>| {
        if let Some(id) = ids.get(&*fold_name(&name.value)) {
            name.value.clone_from(id);
        }
    };
    for role in agents.iter_mut().map(|found| &mut found.role) {
        role.handoffs.iter_mut().chain(&mut role.subagents).for_each(rename);
        if matches!(role.rights.targets, Targets::Only(_))
            && let Targets::Only(targets) = &mut Arc::make_mut(&mut role.rights).targets
        {
            targets.iter_mut().for_each(rename);
        }
    }
}
