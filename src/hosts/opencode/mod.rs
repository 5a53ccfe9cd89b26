//! OpenCode. Each agent has its own rules, which follow the project's and so beat them.

mod agents;
mod definitions;
mod permission;
mod rights;

use std::sync::{Arc, LazyLock};

use self::permission::{Permission, Ruleset};
use super::settings::{Format, Layers, Setting, SettingsFile};
use super::table::HostTable;
use super::{Reader, Site};
use crate::model::{Defect, DefectKind, FileKind, Host, Outcome, Session};
use crate::source::Source;
use crate::syntax::Document;
use crate::workspace::FolderLinks;
use crate::{data, paths};

pub(super) const READER: Reader =
    Reader { markers: &[".opencode", "opencode.json", "opencode.jsonc"], borrows: &[], table: || &TABLE, read };

static TABLE: LazyLock<HostTable> = LazyLock::new(|| data::table!("hosts/opencode/table"));

const CONFIGS: [&str; 4] = ["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"];

fn read(site: &Site<'_>) -> Option<Session> {
    let mut session = Session::new(Host::OpenCode, site.scope);
    let above = site.lineage().filter(|layer| layer.scope != site.scope);
    for path in above.flat_map(|layer| CONFIGS.map(|path| layer.find(path))).flatten() {
        session.configs.push(Arc::clone(&SettingsFile::read(site, &path, Format::JsonWithComments).document));
    }
    let inherited = session.configs.len();
    for path in CONFIGS {
        if let Some(config) = site.config(path, Format::JsonWithComments, Outcome::ConfigRefused, &mut session) {
            session.defects.extend(misfits(site, "settings", &config, FileKind::Config));
            // The host refuses rules under this name, so what runs is not what its defaults say.
            session.is_partly_unread |=
                config.root.get("permissions").is_some() && config.root.get("permission").is_none();
        }
    }
    let configs = session.configs.clone();
    let layers = Layers(&configs);
    let of_project = Permission::of_project(configs.iter().map(Arc::as_ref)).into_rules();
    let defaults: Vec<_> = permission::built_in("rules").collect();
    let rules = Ruleset(defaults.iter().chain(&of_project).collect());
    let is_on = |server: &Setting<'_>| layers.switch(&["mcp", server.key(), "enabled"], false).is_none();
    let servers: Vec<_> = layers.table(&["mcp"]).into_iter().filter(is_on).map(Setting::key).collect();
    session.main = match session.is_partly_unread {
        true => crate::model::Rights::unknown("the config can't be read"),
        false => Arc::new(rights::of(&rules, &servers, None)),
    };
    session.controls.extend(rights::controls(&of_project, &rules, None, site.scope));
    let listed = layers.each(&["instructions"]).flat_map(Setting::texts);
    session.instructions.paths = listed.map(|path| path.map(|path| (*path).to_owned())).collect();
    let project = agents::Project { site, layers, defaults: &defaults, rules: &of_project, servers: &servers };
    let roles = project.agents(&configs[inherited..], &mut session);
    if roles.is_empty() && configs.len() == inherited && !site.is_wanted {
        return None;
    }
    session.defects.extend(plugins(site));
    site.finish(session, roles)
}

/// A key of the wrong type makes the whole config fail. One that it doesn't know is passed on to the provider.
fn misfits(site: &Site<'_>, keys: &str, document: &Document, file: FileKind) -> Vec<Defect> {
    let mut defects = site.misfits(keys, document, file, |defect| match defect.kind {
        DefectKind::UnknownKey if file == FileKind::Config && defect.detail == "permissions" => {
            Some(Outcome::ConfigRefused)
        }
        DefectKind::UnknownKey => defect.expected.as_ref().filter(|meant| meant.len() > 4).map(|_| Outcome::KeyIgnored),
        _ => Some(Outcome::ConfigRefused),
    });
    let is_hex =
        |color: &str| color.strip_prefix('#').is_some_and(|hex| hex.len() == 6 && u32::from_str_radix(hex, 16).is_ok());
    let color = Setting::find(document, &["color"]).and_then(Setting::text).filter(|_| file == FileKind::Profile);
    defects.extend(color.filter(|color| !is_hex(color.value) && !TABLE.lists("colors", color.value)).map(|color| {
        let defect = Defect::new(DefectKind::BadValue, file, "color", color.place);
        defect.expecting("`\"#RRGGBB\"` or a theme colour such as `primary`").on(Host::OpenCode, Outcome::ConfigRefused)
    }));
    defects
}

/// The host runs this code, which can add tools and answer permission requests.
fn plugins(site: &Site<'_>) -> Option<Defect> {
    let folders =
        ["plugin", "plugins", "tool", "tools"].map(|name| paths::join(site.scope, &format!(".opencode/{name}")));
    let mut files = folders.iter().flat_map(|folder| site.files.below(folder, "s", FolderLinks::Skip));
    let first = files.find(|path| path.ends_with(".js") || path.ends_with(".ts"))?;
    let detail = "OpenCode runs the project's plugins and custom tools, which can do anything";
    Some(
        Defect::new(DefectKind::Computed, FileKind::Other, detail, Source::new(first, "").top())
            .on(Host::OpenCode, Outcome::Unknown),
    )
}
