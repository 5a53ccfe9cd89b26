//! Gemini CLI. Settings and policy files become rules by rank, and a role's tool list narrows what they allow.

mod policy;
mod roles;

use std::sync::{Arc, LazyLock};

use self::policy::Rules;
use super::settings::{Format, Layers, Setting};
use super::table::HostTable;
use super::{Reader, Site, hooks, places, tools};
use crate::data;
use crate::model::{Control, Effect, Host, Outcome, Reach, Session};

pub(super) const READER: Reader = Reader { markers: &[".gemini"], borrows: &[], table: || &TABLE, read };

static TABLE: LazyLock<HostTable> = LazyLock::new(|| data::table!("hosts/gemini/table"));

fn read(site: &Site<'_>) -> Option<Session> {
    let mut session = Session::new(Host::Gemini, site.scope);
    if let Some(settings) =
        site.config(".gemini/settings.json", Format::JsonWithComments, Outcome::ConfigRefused, &mut session)
    {
        hooks::of_session(&settings, &mut session);
    }
    let configs = session.configs.clone();
    let layers = Layers(&configs);
    let rules = Rules::read(site, layers, &mut session);
    session.main = Arc::new(rules.rights(None));
    let opened = layers.each(&["tools", "sandboxAllowedPaths"]).flat_map(Setting::texts);
    session.controls.extend(opened.map(|path| places::control("sandboxAllowedPaths", path, site.scope)));
    session.controls.extend(scoped_pins(layers));
    let names = layers.get(&["context", "fileName"]).map(|names| tools::names(names, &[])).unwrap_or_default();
    session.instructions.names = names.into_iter().map(|name| name.value).collect();
    let roles = roles::read(site, layers, &rules, &mut session);
    site.finish(session, roles)
}

/// Entries of `modelConfigs.overrides` that are for one agent.
fn scoped_pins(layers: Layers<'_>) -> Vec<Control> {
    let overrides = layers.each(&["modelConfigs", "overrides"]).flat_map(Setting::item_documents);
    let pins = overrides.filter_map(|item| {
        let agent = item.root.find(&["match", "overrideScope"])?.node.as_str().filter(|scope| *scope != "core")?;
        Some(TABLE.controls(&item, Some(agent)))
    });
    let is_pin = |control: &Control| matches!(control.effect, Effect::Model | Effect::Effort);
    pins.flatten().filter(is_pin).map(|pin| Control { reach: Reach::Subagents, ..pin }).collect()
}
