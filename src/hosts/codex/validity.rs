//! What makes Codex refuse a config, drop a role or ignore a key.

use std::cell::LazyCell;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::release::Release;
use super::{TABLE, hooks, shapes};
use crate::hosts::settings::{Layers, Setting};
use crate::hosts::table::each_match;
use crate::model::{Defect, DefectKind, FileKind, Host, Outcome};
use crate::syntax::Document;

/// `layers` ends with `config`.
pub fn of_config(config: &Arc<Document>, layers: Layers<'_>, release: Release<'_>) -> Vec<Defect> {
    let find = |keys: &[&str]| Setting::find(config, keys);
    let defect = |kind, key: &str, setting: Setting<'_>| Defect::new(kind, FileKind::Config, key, setting.place());
    let mut defects = of_keys(config, FileKind::Config, layers, release);
    defects.extend(TABLE.list("role-only").filter_map(|key| Some(defect(DefectKind::UnknownKey, key, find(&[key])?))));
    // These have a finding of their own, which says more than that the key is unknown.
    let mut restrictions = Vec::new();
    for role in find(&["agents"]).into_iter().flat_map(Setting::entries) {
        each_match(role.node(), TABLE.patterns("declared-restrictions"), |_, entry| restrictions.push(entry.span()));
    }
    defects.retain(|defect| !restrictions.contains(&defect.place.span));
    each_match(&config.root, TABLE.patterns("ignored-in-a-project"), |key, entry| {
        // Codex takes these out before it looks at their types. It reads the root markers, to no effect.
        defects.retain(|defect| key == "project_root_markers" || !entry.span().contains(defect.place.span.start));
        defects.push(defect(DefectKind::Misplaced, key, Setting { document: config, entry }));
    });

    let threads = [find(&["agents", "max_concurrent_threads_per_session"]), find(&["agents", "max_threads"])];
    for zero in threads.into_iter().flatten().filter(|limit| limit.node().as_integer() == Some(0)) {
        defects.push(
            defect(DefectKind::BadValue, &format!("agents.{}", zero.key()), zero).expecting("a whole number from 1"),
        );
    }
    let mut declarations = find(&["agents"]).into_iter().flat_map(Setting::entries);
    if let Some(second) =
        second_thread_key(config).filter(|_| declarations.any(|role| role.get("config_file").is_some()))
    {
        defects.push(Defect { file: FileKind::Config, ..second });
    }
    let is_built_in = |name: &str| [":read-only", ":workspace", ":danger-full-access"].contains(&name);
    if let Some(name) = find(&["default_permissions"]).filter(|name| {
        !release.is_newer_than_known()
            && name.node().as_str().is_some_and(|name| name.starts_with(':') && !is_built_in(name))
    }) {
        let expected = "`:read-only`, `:workspace` or a profile's name";
        defects.push(defect(DefectKind::BadValue, "default_permissions", name).expecting(expected));
    }
    defects.extend(hooks::misfit(config));
    if let Some(long) = threads[0].filter(|_| !release.has_long_thread_key()) {
        let key = format!("agents.{}", long.key());
        defects.push(defect(DefectKind::WrongType, &key, long).expecting("the spelling `max_threads` before 0.145"));
    }
    if let Some(policy) = find(&["approval_policy"])
        .filter(|policy| release.refuses_untrusted() && policy.node().as_str() == Some("untrusted"))
    {
        defects.push(defect(DefectKind::BadValue, "approval_policy", policy).expecting("`on-request` or `never`"));
    }
    let profile = find(&["permissions"]).and_then(|profiles| profiles.entries().next());
    if let Some(profile) =
        profile.filter(|_| layers.get(&["default_permissions"]).or(layers.get(&["sandbox_mode"])).is_none())
    {
        defects.push(defect(DefectKind::MissingKey, "default_permissions", profile));
    }
    let outcome = |defect: &Defect| match defect.kind {
        DefectKind::UnknownKey if shapes::is_fatal(defect) => Outcome::ConfigRefused,
        DefectKind::UnknownKey | DefectKind::Misplaced => Outcome::KeyIgnored,
        _ => Outcome::ConfigRefused,
    };
    defects
        .into_iter()
        .map(|defect| {
            let outcome = outcome(&defect);
            defect.on(Host::Codex, outcome)
        })
        .collect()
}

/// With both spellings of the thread limit, Codex can't read the roles that the config declares.
pub fn second_thread_key(config: &Document) -> Option<Defect> {
    Setting::find(config, &["agents", "max_concurrent_threads_per_session"])?;
    let short = Setting::find(config, &["agents", "max_threads"])?;
    let defect = Defect::new(DefectKind::BadValue, FileKind::Profile, "agents.max_threads", short.place());
    Some(defect.expecting("only one of `max_threads` and `max_concurrent_threads_per_session`"))
}

pub fn of_role_file(profile: &Arc<Document>, release: Release<'_>) -> Vec<Defect> {
    let mut defects = of_keys(profile, FileKind::Profile, Layers(std::slice::from_ref(profile)), release);
    defects.extend(
        Setting::find(profile, &["nickname_candidates"]).and_then(|names| of_nicknames(names, FileKind::Profile)),
    );
    let top_keys: LazyCell<FxHashSet<_>, _> =
        LazyCell::new(|| profile.root.entries().iter().map(|entry| &entry.key).collect());
    let on_codex = |defect: Defect| {
        // Only at the top level is an unknown key fatal.
        let is_nested =
            defect.kind == DefectKind::UnknownKey && !top_keys.contains(&defect.detail) && !shapes::is_fatal(&defect);
        defect.on(Host::Codex, if is_nested { Outcome::KeyIgnored } else { Outcome::RoleDropped })
    };
    defects.into_iter().map(on_codex).collect()
}

pub fn of_nicknames(names: Setting<'_>, file: FileKind) -> Option<Defect> {
    let mut seen = FxHashSet::default();
    let is_plain = |name: &str| {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" _-".contains(&byte))
    };
    let bad = names
        .texts()
        .find(|name| !is_plain(name.value.trim()) || !seen.insert(name.value.trim()))
        .map(|name| name.place);
    let is_empty = matches!(&names.node().value, crate::syntax::Value::List(items) if items.is_empty());
    let expected = "one or more different names of ASCII letters, digits, spaces, `_` and `-`";
    let place = bad.or_else(|| is_empty.then(|| names.place()))?;
    Some(Defect::new(DefectKind::BadValue, file, "nickname_candidates", place).expecting(expected))
}

fn of_keys(document: &Document, file: FileKind, layers: Layers<'_>, release: Release<'_>) -> Vec<Defect> {
    let mut defects = TABLE.keys("config").check(document, file);
    defects.retain(|defect| {
        defect.kind != DefectKind::UnknownKey || !release.extra_keys().any(|key| key == defect.detail)
    });
    shapes::check(document, file, &mut defects);
    let lacked = release.lacked_keys().filter_map(|key| Setting::find(document, &[key]));
    defects.extend(lacked.map(|setting| Defect::new(DefectKind::UnknownKey, file, setting.key(), setting.place())));
    if release.is_newer_than_known() {
        let unknown =
            defects.iter_mut().filter(|defect| matches!(defect.kind, DefectKind::UnknownKey | DefectKind::BadValue));
        unknown.for_each(|defect| defect.kind = DefectKind::NewerKey);
    }
    let servers = Setting::find(document, &["mcp_servers"]).into_iter().flat_map(Setting::entries);
    for server in servers.filter(|server| server.node().is_map()) {
        // A config may only adjust a server that the user's own config starts; a role file has to be complete.
        let has = |key| layers.get(&["mcp_servers", server.key(), key]).is_some();
        if file == FileKind::Profile && !has("command") && !has("url") {
            defects.push(Defect::new(
                DefectKind::MissingKey,
                file,
                format!("mcp_servers.{}.command", server.key()),
                server.place(),
            ));
        }
    }
    defects
}
