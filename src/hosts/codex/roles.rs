//! Codex roles: declared in `config.toml`, or standalone files below `.codex/agents`.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::release::Release;
use super::sandbox::{Mode, Sandbox, writable_roots};
use super::{CONFIG, TABLE, rights, validity};
use crate::hosts::profile::{Profile, writing_at};
use crate::hosts::settings::{Layers, Setting};
use crate::hosts::table::{control, each_match};
use crate::hosts::{Found, Site};
use crate::model::statement::Genre;
use crate::model::{
    Access, Control, Defect, DefectKind, Door, DoorKind, Effect, FileKind, Grant, Host, Outcome, Reach, Restriction,
    Rights, Role, Session, Via,
};
use crate::paths;
use crate::workspace::{FolderLinks, Lookup};

const INSTRUCTIONS: &str = "developer_instructions";

pub fn read(site: &Site<'_>, layers: Layers<'_>, release: Release<'_>, session: &mut Session) {
    let mut loaded_above = FxHashSet::default();
    let mut found = in_layer(site, layers, release, &loaded_above, session);
    // A role may borrow its description from one that loads in a layer above.
    if !site.scope.is_empty() && found.iter().flat_map(|one| &one.defects).any(|defect| defect.detail == "description")
    {
        let mut configs = 0;
        for layer in site.lineage().filter(|layer| layer.scope != site.scope) {
            configs += usize::from(layer.find(CONFIG).is_some());
            let above = in_layer(&layer, Layers(&layers.0[..configs]), release, &loaded_above, session);
            loaded_above.extend(above.into_iter().filter(loads).map(|one| one.role.name.value));
        }
        found = in_layer(site, layers, release, &loaded_above, session);
    }
    Found::add_all(found, session);
    let is_declared = |agents: Setting<'_>| agents.entries().any(|role| role.node().is_map());
    session.has_roles = session.has_roles
        || layers.each(&["agents"]).any(is_declared)
        || site.lineage().any(|layer| !role_files(&layer).is_empty());
}

fn loads(found: &Found) -> bool {
    found.role.is_readable && found.defects.iter().all(|defect| defect.outcome != Outcome::RoleDropped)
}

fn in_layer(
    site: &Site<'_>,
    layers: Layers<'_>,
    release: Release<'_>,
    loaded_above: &FxHashSet<String>,
    session: &Session,
) -> Vec<Found> {
    let mut reader = RoleReader {
        site,
        layers,
        release,
        main: Arc::clone(&session.main),
        is_session_read_only: Sandbox::of(layers, site.scope).mode == Mode::ReadOnly,
        is_config_unread: session.is_partly_unread,
        loaded_above,
        discovered: FxHashMap::default(),
    };
    let own_config = layers.0.last().filter(|_| site.find(CONFIG).is_some());
    let declarations =
        own_config.and_then(|config| Setting::find(config, &["agents"])).into_iter().flat_map(Setting::entries);
    let mut declarations: Vec<_> = declarations.filter(|declaration| declaration.node().is_map()).collect();
    declarations.sort_by_key(|declaration| declaration.key());
    let mut standalone = role_files(site);
    for path in standalone.iter().filter(|_| !declarations.is_empty()) {
        if let Lookup::File(real) = site.files.lookup(path) {
            reader.discovered.entry(real).or_insert_with(|| path.clone());
        }
    }
    let mut declared: Vec<_> = declarations.par_iter().map(|&declaration| reader.declared(declaration)).collect();
    let mut taken: FxHashSet<_> = declared.iter().map(|found| found.role.path().to_owned()).collect();
    if !taken.is_empty() {
        standalone.retain(|path| !matches!(site.files.lookup(path), Lookup::File(real) if taken.contains(&real)));
    }
    if !site.collected.is_empty() {
        taken.extend(standalone.iter().cloned());
    }
    let collected = site.collected.par_iter().filter(|path| path.ends_with(".toml") && !taken.contains(*path));
    let of_files = standalone
        .par_iter()
        .map(|path| reader.standalone(path))
        .chain(collected.map(|path| reader.standalone(path).collected()));
    declared.par_extend(of_files);
    declared
}

/// Files that Codex skips for the letter case of `.toml` are listed too, so that this can be reported.
fn role_files(site: &Site<'_>) -> Vec<String> {
    let mut found = site.files.below(&paths::join(site.scope, ".codex/agents"), "", FolderLinks::Follow);
    found.retain(|path| path.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("toml")));
    found
}

struct RoleReader<'a> {
    site: &'a Site<'a>,
    layers: Layers<'a>,
    release: Release<'a>,
    main: Arc<Rights>,
    is_session_read_only: bool,
    is_config_unread: bool,
    loaded_above: &'a FxHashSet<String>,
    /// The files below `.codex/agents`, by their real paths. Empty where nothing is declared.
    discovered: FxHashMap<String, String>,
}

impl RoleReader<'_> {
    fn standalone(&self, path: &str) -> Found {
        let profile = Profile::read_toml(self.site, path, INSTRUCTIONS);
        let mut found = self.of_profile(
            &profile,
            profile.role(self.site, profile.name_or_stem(path), Arc::clone(&self.main)),
            path,
        );
        // A config that can't be read may declare this file, which then needs none of these.
        if profile.broken.is_none() && !self.is_config_unread {
            let mut missing = profile.missing(["name", "description", INSTRUCTIONS]);
            missing.retain(|defect| {
                defect.detail != "description"
                    || profile.get("description").is_some()
                    || !self.loaded_above.contains(&found.role.name.value)
            });
            found.defects.extend(missing.into_iter().map(dropped));
        }
        if !path.ends_with(".toml") {
            found.defects.push(dropped(Defect::new(
                DefectKind::Misplaced,
                FileKind::Profile,
                "its extension is not `.toml` in lower case",
                profile.source().top(),
            )));
        }
        found
    }

    fn declared(&self, declaration: Setting<'_>) -> Found {
        let table = declaration.as_document();
        let named = declaration.place().holding(declaration.key().to_owned());
        let nicknames =
            declaration.get("nickname_candidates").and_then(|names| validity::of_nicknames(names, FileKind::Profile));
        let blank = declaration.get("description").and_then(if_blank);
        let faults: Vec<_> =
            [nicknames, blank, validity::second_thread_key(declaration.document)].into_iter().flatten().collect();
        let reference = declaration.get("config_file").and_then(Setting::text);
        let mut found = Found::new(Role::new(named.clone(), self.site.scope, Host::Codex, Arc::clone(&self.main)));
        if let Some(reference) = reference {
            let folder = paths::join(self.site.scope, ".codex");
            let path = paths::resolve(&folder, &reference.value.replace('\\', "/"))
                .filter(|_| !paths::is_absolute(reference.value));
            match path.map(|path| (self.site.files.lookup(&path), path)) {
                // Codex gives up on the declaration, and then finds the file by itself.
                Some((Lookup::File(real), _)) if !faults.is_empty() && self.loads_alone(&real) => {}
                Some((Lookup::File(_), path)) => {
                    let profile = Profile::read_toml(self.site, &path, INSTRUCTIONS);
                    found = self.of_profile(
                        &profile,
                        profile.role(self.site, profile.name_or(&named.value), Arc::clone(&self.main)),
                        &path,
                    );
                    let blanks =
                        ["description", INSTRUCTIONS].into_iter().filter_map(|key| if_blank(profile.get(key)?));
                    found.defects.extend(blanks.map(dropped));
                }
                Some((Lookup::Missing | Lookup::Folder(_), path)) if !self.site.files.is_ignored(&path) => {
                    found.role.is_readable = false;
                    found.missing_file = Some(reference.place.holding(path));
                }
                _ => {
                    found.role.is_readable = false;
                    let detail = "its `config_file` is not part of the repository";
                    found.defects.push(dropped(Defect::new(
                        DefectKind::Outside,
                        FileKind::Profile,
                        detail,
                        reference.place,
                    )));
                }
            }
        } else {
            found.role.doors.push(Door::new(DoorKind::Unrestricted, "sandbox_mode", named.place.clone()));
        }
        found.role.description =
            found.role.description.take().or_else(|| writing_at(&table, "description", Genre::Description));
        found.defects.extend(faults.into_iter().map(dropped));
        if found.role.name.value.trim() != found.role.name.value {
            let defect = Defect::new(DefectKind::BadValue, FileKind::Profile, "name", named.place.clone());
            found.defects.push(dropped(defect.expecting("no blanks around the name, or Codex can't start the role")));
        }
        let is_described =
            found.role.description.is_some() || found.defects.iter().any(|defect| defect.detail == "description");
        if found.role.is_readable && !is_described && !self.loaded_above.contains(&found.role.name.value) {
            found.defects.push(dropped(Defect::new(
                DefectKind::MissingKey,
                FileKind::Profile,
                "description",
                named.place,
            )));
        }
        each_match(&table.root, TABLE.patterns("declared-restrictions"), |key, entry| {
            let restriction =
                control(Effect::Restriction, Reach::Role, Some(&found.role.name.value), key, entry, &table);
            found.controls.push(restriction.ignored("`sandbox_mode` in the role's `config_file`"));
        });
        found
    }

    fn loads_alone(&self, real: &str) -> bool {
        self.discovered.get(real).is_some_and(|path| loads(&self.standalone(path)))
    }

    fn of_profile(&self, profile: &Profile, role: Role, path: &str) -> Found {
        let mut found = Found::new(role);
        if let Some(broken) = &profile.broken {
            found.defects.push(dropped(broken.clone()));
            return found;
        }
        found.defects = validity::of_role_file(&profile.document, self.release);
        let link =
            self.site.link(path).filter(|_| profile.source().path != path && !self.release.spawns_linked_roles());
        found.defects.extend(link.map(|link| self.site.dropped(DefectKind::Misplaced, "it is a symbolic link", link)));
        let own = Layers(std::slice::from_ref(&profile.document));
        let sandbox = Sandbox::of(own, self.site.scope);
        match sandbox.setting {
            Some(setting) if sandbox.mode == Mode::ReadOnly => {
                found.role.restriction =
                    Some(Restriction { place: setting.place(), is_enforced: self.is_session_read_only });
            }
            // A value that Codex refuses has its own finding.
            Some(setting) if found.defects.iter().any(|defect| defect.place == setting.place()) => {}
            Some(setting) => {
                found.role.doors.push(Door::new(DoorKind::Setting, setting.node().display(), setting.place()))
            }
            None => {
                found.role.doors.push(Door::new(DoorKind::Unrestricted, "sandbox_mode", found.role.name.place.clone()))
            }
        }
        found.controls = self.controls(profile, &found.role.name.value, own);
        if let Some(rights) = self.own_rights(&profile.document, own) {
            found.role.rights = Arc::new(rights);
        }
        found
    }

    fn controls(&self, profile: &Profile, name: &str, own: Layers<'_>) -> Vec<Control> {
        let document = &profile.document;
        let mut controls = TABLE.controls(document, Some(name));
        let roots = writable_roots(own).into_iter();
        controls.extend(roots.map(|(effect, root)| {
            Control::new(effect, Reach::Role, Some(name), "writable_roots", root.value, root.place)
        }));
        if !self.release.applies_role_tools() {
            each_match(&document.root, TABLE.patterns("unasked-tools"), |key, entry| {
                controls.push(control(Effect::SkipsPrompts, Reach::Role, Some(name), key, entry, document));
            });
            each_match(&document.root, TABLE.patterns("restrictions-dropped-in-0-149"), |key, entry| {
                let restriction = control(Effect::Restriction, Reach::Role, Some(name), key, entry, document);
                controls
                    .push(restriction.ignored("the same key in `.codex/config.toml`, where it holds for every agent"));
            });
        }
        if let Some(selected) = profile.filled("profile").filter(|_| self.release.applies_role_profile()) {
            for (key, effect) in [("model", Effect::Model), ("model_reasoning_effort", Effect::Effort)] {
                let keys = ["profiles", selected.value, key];
                let pin = own.get(&keys).or_else(|| self.layers.get(&keys));
                controls.extend(
                    pin.map(|pin| control(effect, Reach::Role, Some(name), &keys.join("."), pin.entry, pin.document)),
                );
            }
        }
        controls
            .iter_mut()
            .for_each(|control| control.is_honoured = matches!(control.effect, Effect::Model | Effect::Effort));
        controls
    }

    /// The few rights that a role file can change; `None` where it changes none.
    fn own_rights(&self, document: &Arc<crate::syntax::Document>, own: Layers<'_>) -> Option<Rights> {
        let no_shell = own.switch(&["features", "shell_tool"], false);
        let has_tools =
            self.release.applies_role_tools() && (own.get(&["mcp_servers"]).is_some() || own.get(&["apps"]).is_some());
        let mut rights = (no_shell.is_some() || has_tools).then(|| Rights::clone(&self.main))?;
        if let Some(place) = no_shell {
            rights.shell = Grant::new(Access::No, Via::Tool, "shell_tool", place).into();
        }
        if has_tools {
            rights.tools = rights::mcp_tools(Layers(&[self.layers.0, std::slice::from_ref(document)].concat()));
        }
        Some(rights)
    }
}

fn if_blank(setting: Setting<'_>) -> Option<Defect> {
    let is_blank = setting.node().as_str()?.trim().is_empty();
    is_blank.then(|| Defect::new(DefectKind::MissingKey, FileKind::Profile, setting.key(), setting.place()))
}

fn dropped(defect: Defect) -> Defect {
    defect.on(Host::Codex, Outcome::RoleDropped)
}
