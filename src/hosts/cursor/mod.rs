//! Cursor. A subagent has every tool, unless it is `readonly`.

mod permissions;

use std::sync::{Arc, LazyLock};

use super::markdown::{Candidate, MarkdownProfile};
use super::profile::Profile;
use super::settings::{Format, Setting, SettingsFile};
use super::table::HostTable;
use super::{Found, Reader, Site, claude, hooks, tools};
use crate::model::{
    Access, Action, CommandRules, Control, Door, DoorKind, Effect, FileKind, Grant, Host, Outcome, Precedence, Reach,
    Restriction, Rights, Session, Via,
};
use crate::source::Place;
use crate::{data, paths};

pub(super) const READER: Reader = Reader { markers: &[".cursor"], borrows: &[".claude"], table: || &TABLE, read };

static TABLE: LazyLock<HostTable> = LazyLock::new(|| data::table!("hosts/cursor/table"));

const AGENTS: &str = ".cursor/agents";
const CLI: &str = ".cursor/cli.json";
const EDITOR: &str = ".cursor/permissions.json";
const SANDBOX: &str = ".cursor/sandbox.json";

pub(super) fn is_in_use(site: &Site<'_>) -> bool {
    site.uses(Host::Cursor, &[AGENTS, CLI, EDITOR, SANDBOX])
}

fn read(site: &Site<'_>) -> Option<Session> {
    let mut session = Session::new(Host::Cursor, site.scope);
    let [cli, editor, sandbox] =
        [(CLI, Format::Json), (EDITOR, Format::JsonWithComments), (SANDBOX, Format::JsonWithComments)]
            .map(|(path, format)| site.config(path, format, Outcome::Unknown, &mut session));
    if let Some(path) = site.find(".cursor/hooks.json") {
        let file = SettingsFile::read(site, &path, Format::JsonWithComments);
        session.defects.extend(file.broken.clone().map(|defect| defect.on(Host::Cursor, Outcome::FileSkipped)));
        hooks::of_session(&file.document, &mut session);
    }
    let files = permissions::Files { cli: cli.as_deref(), editor: editor.as_deref(), sandbox: sandbox.as_deref() };
    session.controls.extend(files.controls(site.scope));
    session.main = Arc::new(files.rights());
    let mut roles = site.each_markdown(&[AGENTS], |file| role(site, file, &session.main));
    if is_in_use(site) {
        let site = Site { collected: &[], ..*site };
        let with_front_matter = |file: &Candidate<'_>| {
            role(&site, file, &session.main).filter(|_| MarkdownProfile::read(&site, file.path).has_front_matter)
        };
        Found::add_borrowed(&mut roles, site.each_markdown(&[claude::AGENTS, ".codex/agents"], with_front_matter));
    }
    site.finish(session, roles)
}

fn role(site: &Site<'_>, file: &Candidate<'_>, main: &Arc<Rights>) -> Option<Found> {
    let parsed = MarkdownProfile::read(site, file.path);
    let mut found = match parsed.fault(|_| true) {
        _ if file.is_document(&parsed) => return None,
        Some(fault) => site.unreadable(paths::stem(file.path), fault, Outcome::Unknown),
        None => of_profile(site, &parsed.profile, file.path, main),
    };
    found.role.is_collected = file.is_collected;
    Some(found)
}

fn of_profile(site: &Site<'_>, profile: &Profile, path: &str, main: &Arc<Rights>) -> Found {
    let mut found = Found::new(profile.role(site, profile.name_or_stem(path), Arc::clone(main)));
    let role = &mut found.role;
    found.defects = site.misfits("profile", &profile.document, FileKind::Profile, |_| Some(Outcome::KeyIgnored));
    found.controls = TABLE.controls(&profile.document, Some(&role.name.value));
    if let Some(model) = profile.filled("model") {
        // Options follow the model in brackets, as in `name[effort=high]`.
        let (name, options) = model.value.split_once('[').unwrap_or((model.value, ""));
        let effort = options.trim_end_matches(']').split(',').find_map(|option| option.trim().strip_prefix("effort="));
        let pin = |effect, value| {
            Control::new(effect, Reach::Role, Some(&role.name.value), "model", value, model.place.clone())
        };
        found.controls.extend(
            [pin(Effect::Model, name.trim())].into_iter().chain(effort.map(|effort| pin(Effect::Effort, effort))),
        );
    }
    match profile.get("readonly").map(|readonly: Setting<'_>| (readonly.node().as_bool(), readonly)) {
        Some((Some(true), readonly)) => {
            role.restriction = Some(Restriction { place: readonly.place(), is_enforced: true });
            role.rights = Arc::new(read_only(main, readonly.place()));
        }
        Some((_, other)) => role.doors.push(Door::new(DoorKind::Setting, other.place().text(), other.place())),
        None => tools::leave_unrestricted(role, "readonly"),
    }
    found
}

/// It blocks edits and commands that change anything. Its effect on the role's own subagents isn't documented.
fn read_only(main: &Rights, place: Place) -> Rights {
    let grant = |access| Grant::new(access, Via::Mode, "readonly", place.clone());
    let mut commands = CommandRules::new(Vec::new(), Precedence::First, grant(Access::No));
    commands.otherwise_for.push((Action::Secrets, main.commands.otherwise.clone()));
    Rights { edit: grant(Access::No).into(), commands: Arc::new(commands), tools: Vec::new(), ..main.clone() }
}
