//! Hook tables, which have one shape on all hosts: events, then groups, then commands.

use super::settings::Setting;
use super::{Found, Site};
use crate::model::{Control, Defect, DefectKind, Door, DoorKind, Effect, FileKind, Host, Outcome, Reach, Session};
use crate::paths;
use crate::source::Located;
use crate::syntax::{Document, Node};

const MAY_APPROVE: &str = "a `PermissionRequest` hook can approve requests in place of a person";

pub struct Hook<'a> {
    pub event: &'a str,
    /// The tools that it is limited to, if any.
    pub matcher: Option<&'a str>,
    pub handler: &'a Node,
    pub command: Located<String>,
}

pub fn commands(hooks: Setting<'_>) -> Vec<Hook<'_>> {
    let mut found = Vec::new();
    for event in hooks.node().entries() {
        for group in event.node.items() {
            let matcher =
                group.get("matcher").and_then(Node::as_str).filter(|matcher| !matches!(*matcher, "" | "*" | ".*"));
            for handler in group.get("hooks").map_or(std::slice::from_ref(group), Node::items) {
                let Some(entry) = handler.entry("command").or_else(|| handler.entry("bash")) else { continue };
                let command = hooks.document.place(entry).holding(entry.node.display().into_owned());
                found.push(Hook { event: &event.key, matcher, handler, command });
            }
        }
    }
    found
}

/// The shell lines of a hook table. One that answers approval requests can grant any right, which is a defect.
pub fn lines(hooks: Option<Setting<'_>>, host: Host, defects: &mut Vec<Defect>) -> Vec<Located<String>> {
    let hooks = hooks.map(commands).unwrap_or_default();
    let approving = hooks.iter().filter(|hook| hook.event.eq_ignore_ascii_case("PermissionRequest"));
    defects.extend(approving.map(|hook| {
        Defect::new(DefectKind::Computed, FileKind::Config, MAY_APPROVE, hook.command.place.clone())
            .on(host, Outcome::Unknown)
    }));
    hooks.into_iter().map(|hook| hook.command).collect()
}

/// A hook that spells out the answer `allow`, in its line or in a script that the line names, is known to approve.
pub fn settle_approvals(site: &Site<'_>, session: &mut Session) {
    let answers_allow = |text: &str| {
        let words = || text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words().zip(words().skip(1)).any(|pair| pair == ("behavior", "allow"))
    };
    let is_approving_script = |word: &str| {
        // What stands before the path, such as `$CLAUDE_PROJECT_DIR`, is taken to be the project's folder.
        let path = paths::resolve(
            site.scope,
            word.split_once('/').filter(|_| word.starts_with(['$', '/'])).map_or(word, |it| it.1),
        );
        path.filter(|path| site.files.has(path) && !site.files.is_folder(path))
            .is_some_and(|path| *site.files.consult(&path, "approves", |file| answers_allow(&file.source.text)))
    };
    let approves = |defect: &mut Defect| {
        let line = defect.place.text();
        defect.detail == MAY_APPROVE
            && (answers_allow(line) || line.split([' ', '"', '\'', '\\', ')']).any(is_approving_script))
    };
    for Defect { role, place, .. } in session.defects.extract_if(.., approves) {
        let reach = if role.is_some() { Reach::Role } else { Reach::Session };
        session.controls.push(Control::new(Effect::MachineApproval, reach, role.as_deref(), "hooks", "allow", place));
    }
}

/// Adds the hooks of a settings file to its session.
pub fn of_session(document: &Document, session: &mut Session) {
    let lines = lines(Setting::find(document, &["hooks"]), session.host, &mut session.defects);
    session.hooks.extend(lines.into_iter().map(|line| (None, line)));
}

/// Adds the hooks of a profile to its role.
pub fn of_role(document: &Document, found: &mut Found) {
    found.hooks = lines(Setting::find(document, &["hooks"]), found.role.host, &mut found.defects);
    found.role.doors.extend(found.hooks.iter().map(|line| Door::new(DoorKind::Hooks, &line.value, line.place.clone())));
}
