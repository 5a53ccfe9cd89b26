//! Hook tables, which have one shape on all hosts: events, then groups, then commands.

use super::Found;
use super::settings::Setting;
use crate::model::{Defect, DefectKind, Door, DoorKind, FileKind, Host, Outcome, Session};
use crate::source::Located;
use crate::syntax::{Document, Node};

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
        let detail = "a `PermissionRequest` hook can approve requests in place of a person";
        Defect::new(DefectKind::Computed, FileKind::Config, detail, hook.command.place.clone())
            .on(host, Outcome::Unknown)
    }));
    hooks.into_iter().map(|hook| hook.command).collect()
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
