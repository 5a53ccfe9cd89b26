//! Claude Code. Permission rules hold for the whole session, and a role's tool list narrows them.

mod permissions;
mod roles;

use std::sync::{Arc, LazyLock};

use self::permissions::Permissions;
use super::settings::{Format, Layers};
use super::table::HostTable;
use super::{Reader, Site, hooks};
use crate::data;
use crate::model::{DefectKind, FileKind, Host, Limit, Outcome, Session};

pub(super) const READER: Reader = Reader { markers: &[".claude"], borrows: &[], table: || &TABLE, read };

static TABLE: LazyLock<HostTable> = LazyLock::new(|| data::table!("hosts/claude/table"));

pub(super) const AGENTS: &str = ".claude/agents";

const DEFAULT_SUBAGENTS: i64 = 20;

fn read(site: &Site<'_>) -> Option<Session> {
    let mut session = Session::new(Host::Claude, site.scope);
    for path in [".claude/settings.json", ".claude/settings.local.json"] {
        let Some(settings) = site.config(path, Format::Json, Outcome::FileSkipped, &mut session) else { continue };
        session.defects.extend(site.misfits("settings", &settings, FileKind::Config, |defect| {
            Some(if defect.kind == DefectKind::WrongType { Outcome::ConfigRefused } else { Outcome::KeyIgnored })
        }));
    }
    let configs = session.configs.clone();
    let layers = Layers(&configs);
    if layers.switch(&["disableAllHooks"], true).is_none() {
        configs.iter().for_each(|settings| hooks::of_session(settings, &mut session));
    }
    let permissions = Permissions::read(layers, site.scope);
    session.controls.extend(permissions.controls());
    session.main = Arc::new(permissions.rights(layers.text(&["permissions", "defaultMode"])));
    if !session.is_partly_unread {
        session.limits.push(subagent_limit(layers));
    }
    let roles = roles::read(site, layers, &permissions, &session.main);
    site.finish(session, roles)
}

/// A variable that the settings give a number, be it written as a string.
fn number(layers: Layers<'_>, variable: &str) -> Option<crate::source::Located<i64>> {
    let setting = layers.get(&["env", variable])?;
    Some(setting.place().holding(setting.node().display().trim().parse().ok()?))
}

fn subagent_limit(layers: Layers<'_>) -> Limit {
    const VARIABLE: &str = "CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS";
    let stated = number(layers, VARIABLE);
    Limit {
        subagents: Some(stated.as_ref().map_or(DEFAULT_SUBAGENTS, |stated| stated.value)),
        key: Some(format!("env.{VARIABLE}")),
        place: stated.map(|stated| stated.place),
        counts_main: false,
    }
}
