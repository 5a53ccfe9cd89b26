//! GitHub Copilot. VS Code's workspace settings approve commands, and an agent's tool list narrows what it has.

mod agents;

use std::sync::{Arc, LazyLock};

use super::settings::{Format, Layers, Setting};
use super::table::{HostTable, each_match};
use super::{Found, Reader, Site, claude, hooks};
use crate::model::{
    Access, CommandRule, CommandRules, Defect, DefectKind, FileKind, Grant, Host, Matcher, Outcome, Precedence, Right,
    Rights, Session, Via,
};
use crate::syntax::Node;
use crate::workspace::FolderLinks;
use crate::{data, paths};

pub(super) const READER: Reader =
    Reader { markers: &[".github", ".vscode"], borrows: &[".claude"], table: || &TABLE, read };

static TABLE: LazyLock<HostTable> = LazyLock::new(|| data::table!("hosts/copilot/table"));

const AGENTS: &str = ".github/agents";
const SETTINGS: &str = ".vscode/settings.json";

fn read(site: &Site<'_>) -> Option<Session> {
    // Most repositories have these folders for other reasons, and their settings are none of our business.
    let is_for_chat = |path: String| *site.files.consult(&path, "chat", |file| file.source.text.contains("\"chat."));
    let has_settings = site.find(SETTINGS).is_some_and(is_for_chat);
    let is_in_use = site.uses(Host::Copilot, &[AGENTS]);
    let has_files = has_settings || [AGENTS, ".github/hooks"].iter().any(|own| site.find(own).is_some());
    if !has_files && !is_in_use && site.collected.is_empty() && !site.is_wanted {
        return None;
    }
    let mut session = Session::new(Host::Copilot, site.scope);
    if has_settings {
        site.config(SETTINGS, Format::JsonWithComments, Outcome::FileSkipped, &mut session);
    }
    let configs = session.configs.clone();
    let layers = Layers(&configs);
    for settings in &configs {
        each_match(&settings.root, TABLE.patterns("ignored-in-a-project"), |key, entry| {
            let defect = Defect::new(DefectKind::Misplaced, FileKind::Config, key, settings.place(entry));
            session.defects.push(defect.on(Host::Copilot, Outcome::KeyIgnored));
        });
    }
    for path in site.files.below(&paths::join(site.scope, ".github/hooks"), ".json", FolderLinks::Skip) {
        let file = super::settings::SettingsFile::read(site, &path, Format::Json);
        session.defects.extend(file.broken.clone().map(|defect| defect.on(Host::Copilot, Outcome::FileSkipped)));
        hooks::of_session(&file.document, &mut session);
    }
    session.main = Arc::new(rights(layers, &mut session));
    let more =
        layers.table(&["chat.agentFilesLocations"]).into_iter().filter(|folder| folder.node().as_bool() == Some(true));
    let more =
        more.filter(|folder| !paths::is_absolute(folder.key())).filter_map(|folder| paths::resolve("", folder.key()));
    let more: Vec<_> = more.filter(|folder| !["", AGENTS, claude::AGENTS].contains(&folder.as_str())).collect();
    let folders: Vec<_> = std::iter::once(AGENTS).chain(more.iter().map(String::as_str)).collect();
    let mut roles = agents::read(site, &folders, &session.main);
    if is_in_use {
        Found::add_borrowed(&mut roles, agents::of_claude(site, &session.main));
    }
    site.finish(session, roles)
}

fn rights(layers: Layers<'_>, session: &mut Session) -> Rights {
    let bypass = session.controls.iter().find(|control| control.effect == crate::model::Effect::SkipsPrompts);
    let bypass = bypass.map(|mode| Grant::new(Access::Yes, Via::Mode, &mode.value, mode.place.clone()));
    let has_rules = bypass.is_none() && layers.switch(&["chat.tools.terminal.enableAutoApprove"], false).is_none();
    let unlisted = bypass.unwrap_or_else(|| Grant::by_default(Access::Ask, "it needs approval"));
    let entries = if has_rules { layers.table(&["chat.tools.terminal.autoApprove"]) } else { Vec::new() };
    let mut commands = CommandRules::new(Vec::new(), Precedence::Strictest, unlisted.clone());
    for (entry, is_approved) in entries.into_iter().filter_map(|entry| Some((entry, approval(entry.node())?))) {
        let written = entry.place().holding(entry.key());
        match matcher(entry.key()) {
            // `false` makes a command ask. Nothing here denies one.
            Some(matcher) => {
                commands.push(CommandRule::new(matcher, if is_approved { Access::Yes } else { Access::Ask }, &written))
            }
            None if is_approved => {
                commands.unanalysed = Some(Grant::new(Access::Unknown, Via::Rule, entry.key(), entry.place()));
                let detail = "rolelint can't tell which commands this pattern approves";
                let defect = Defect::new(DefectKind::Computed, FileKind::Config, detail, entry.place());
                session.defects.push(defect.on(Host::Copilot, Outcome::Unknown));
            }
            None => {}
        }
    }
    let urls =
        layers.table(&["chat.tools.urls.autoApprove"]).into_iter().filter(|url| url.node().as_bool() != Some(false));
    let urls = urls.map(|url: Setting<'_>| Grant::new(Access::Yes, Via::Rule, url.key(), url.place()));
    Rights {
        edit: Grant::by_default(Access::Yes, "edits apply with no prompt").into(),
        shell: unlisted.clone().into(),
        network: Right { grants: std::iter::once(unlisted).chain(urls).collect() },
        delegate: Grant::by_default(Access::Yes, "subagents can be started").into(),
        commands: Arc::new(commands),
        ..Rights::default()
    }
}

fn approval(value: &Node) -> Option<bool> {
    value.as_bool().or_else(|| value.get("approve")?.as_bool())
}

/// A key is a command's first words, or `/regex/flags`.
fn matcher(key: &str) -> Option<Matcher> {
    let regex = key.strip_prefix('/').and_then(|rest| rest.rsplit_once('/'));
    match regex.filter(|(_, flags)| flags.chars().all(|flag| "dgimsuvy".contains(flag))) {
        Some((pattern, flags)) => Matcher::regex(&[if flags.contains('i') { "(?i)" } else { "" }, pattern].concat()),
        None => Some(Matcher::prefix(key)),
    }
}
