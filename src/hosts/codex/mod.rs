//! Codex CLI. Every `.codex` folder from the root down to the scope is a layer, and roles get the session's rights.

mod exec_rules;
mod hooks;
mod release;
mod rights;
mod roles;
mod sandbox;
mod shapes;
mod validity;

use std::sync::{Arc, LazyLock};

use self::exec_rules::ExecRules;
pub use self::hooks::{calls_guard, guards_every_call};
use self::release::Release;
use super::settings::{Format, Layers, Setting, SettingsFile};
use super::table::HostTable;
use super::{Reader, Site};
use crate::data;
use crate::model::{Host, InstructionSettings, Limit, Outcome, Session};

pub(super) const READER: Reader = Reader { markers: &[".codex"], borrows: &[], table: || &TABLE, read };

static TABLE: LazyLock<HostTable> = LazyLock::new(|| data::table!("hosts/codex/table"));

const CONFIG: &str = ".codex/config.toml";

/// Subagents at once on the older spawning backend and on the newer, where nothing is set.
const DEFAULT_THREADS: (i64, i64) = (6, 3);

fn read(site: &Site<'_>) -> Option<Session> {
    let release = Release::of(site.policy);
    let mut session = Session::new(Host::Codex, site.scope);
    for layer in site.lineage() {
        let Some(path) = layer.find(CONFIG) else { continue };
        let file = SettingsFile::read(site, &path, Format::Toml);
        session.is_partly_unread |= file.broken.is_some();
        session.configs.push(Arc::clone(&file.document));
        if layer.scope == site.scope {
            session.defects.extend(file.broken.clone().map(|defect| defect.on(Host::Codex, Outcome::ConfigRefused)));
            session.defects.extend(validity::of_config(&file.document, Layers(&session.configs), release));
            session.controls.extend(TABLE.controls(&file.document, None));
        }
    }
    let configs = session.configs.clone();
    let layers = Layers(&configs);
    let has_hooks = hooks::read(site, layers, &mut session);
    let rules = ExecRules::read(site, &mut session);
    let has_rules = rules.has_files;
    rights::settle(site, layers, rules, &mut session);
    roles::read(site, layers, release, &mut session);
    if !session.is_partly_unread {
        session.limits = thread_limits(layers, release);
    }
    session.instructions = InstructionSettings {
        budget: layers
            .get(&["project_doc_max_bytes"])
            .and_then(|setting| Some(setting.place().holding(usize::try_from(setting.node().as_integer()?).ok()?))),
        names: layers
            .get(&["project_doc_fallback_filenames"])
            .iter()
            .flat_map(|names| names.texts())
            .map(|name| name.value.trim().to_owned())
            .filter(|name| !name.is_empty() && !name.contains(['/', '\\']))
            .collect(),
        paths: Vec::new(),
    };
    let is_used = site.is_wanted
        || site.find(CONFIG).is_some()
        || has_hooks
        || has_rules
        || !session.roles.is_empty()
        || !session.defects.is_empty();
    is_used.then_some(session)
}

/// The model picks the backend, so the limits of both count.
fn thread_limits(layers: Layers<'_>, release: Release<'_>) -> Vec<Limit> {
    const LONG: &str = "max_concurrent_threads_per_session";
    if rights::spawning_off(layers).is_some() {
        return Vec::new();
    }
    let stated = |setting: Setting<'_>, table: &str, counts_main: bool| {
        let subagents = setting.node().as_integer()? - i64::from(counts_main);
        let key = Some(format!("{table}.{}", setting.key()));
        Some(Limit { subagents: Some(subagents), key, place: Some(setting.place()), counts_main })
    };
    let of_newer = layers
        .get(&["features", "multi_agent_v2", LONG])
        .and_then(|setting| stated(setting, "features.multi_agent_v2", true));
    let has_older = layers.switch(&["features", "multi_agent"], false).is_none();
    let long = |agents: Setting<'_>| agents.get(LONG).filter(|_| release.has_long_thread_key()).is_some();
    let shared =
        layers.each(&["agents"]).rev().find_map(|agents| agents.get(if long(agents) { LONG } else { "max_threads" }));
    let unset = || {
        let subagents = Some(if has_older { DEFAULT_THREADS.0 } else { DEFAULT_THREADS.1 });
        Some(Limit { subagents, key: Some("agents.max_threads".into()), place: None, counts_main: false })
    };
    // A value that Codex refuses has its own finding.
    let is_refused = shared.is_none() && layers.get(&["agents", LONG]).is_some();
    let shared = shared.map_or_else(unset, |setting| stated(setting, "agents", false));
    shared.filter(|_| !is_refused && (has_older || of_newer.is_none())).into_iter().chain(of_newer).collect()
}
