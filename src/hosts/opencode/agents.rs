//! OpenCode's agents: entries in the config and Markdown files, which merge where they share a name.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::permission::{self, Permission, Rule, Ruleset};
use super::{TABLE, misfits, rights};
use crate::hosts::markdown::MarkdownProfile;
use crate::hosts::profile::Profile;
use crate::hosts::settings::{Layers, Setting};
use crate::hosts::{Found, Site, mcp};
use crate::model::statement::Genre;
use crate::model::{
    Access, Defect, DefectKind, Door, DoorKind, Effect, FileKind, Grant, Reach, Restriction, Rights, Role, Session,
    Targets, Via,
};
use crate::source::Located;
use crate::syntax::{Document, Passage};
use crate::workspace::Lookup;
use crate::{instructions, paths};

const FOLDERS: [&str; 4] = [".opencode/agent", ".opencode/agents", ".opencode/mode", ".opencode/modes"];

/// What all agents of a scope share.
pub struct Project<'a> {
    pub site: &'a Site<'a>,
    pub layers: Layers<'a>,
    pub defaults: &'a [Rule<'a>],
    pub rules: &'a [Rule<'a>],
    pub servers: &'a [&'a str],
}

/// One place that defines an agent.
struct Definition {
    name: Located<String>,
    profile: Profile,
    fault: Option<Defect>,
    is_file: bool,
    is_collected: bool,
}

impl Project<'_> {
    /// `own` are the configs of this scope.
    pub fn agents(&self, own: &[Arc<Document>], session: &mut Session) -> Vec<Found> {
        let tables = ["mode", "agent", "agents"].iter().flat_map(|key| Layers(own).each(std::slice::from_ref(key)));
        let entries = tables.flat_map(Setting::entries).filter(|entry| entry.node().is_map()).map(|entry| Definition {
            name: entry.document.source.place(entry.entry.key_span).holding(entry.key().to_owned()),
            profile: Profile::of_table(entry.as_document(), "prompt"),
            fault: None,
            is_file: false,
            is_collected: false,
        });
        let (mut agents, mut positions): (Vec<Vec<Definition>>, _) = (Vec::new(), FxHashMap::default());
        for definition in entries.chain(self.files()) {
            let position = positions.entry(definition.name.value.clone()).or_insert(agents.len());
            // A file is laid over the config's entry, but a second file of that name replaces the first.
            match agents.get_mut(*position).filter(|had| !definition.is_collected && had.iter().all(|one| !one.is_file))
            {
                Some(had) => had.push(definition),
                None => agents.push(vec![definition]),
            }
        }
        let names: Vec<_> = agents.iter().filter_map(|agent| agent.last()).map(|last| &last.name).collect();
        let main = Arc::clone(&session.main);
        let found: Vec<_> = agents.par_iter().filter_map(|agent| self.agent(agent, &main, &names)).collect();
        let (hidden, found): (Vec<_>, _) =
            found.into_iter().partition(|found| TABLE.lists("hidden-agents", &found.role.name.value));
        session.defects.extend(hidden.into_iter().flat_map(|found| found.defects));
        found
    }

    /// Every Markdown file is an agent, a README too.
    fn files(&self) -> Vec<Definition> {
        self.site.each_markdown(&FOLDERS, |file| {
            let parsed = MarkdownProfile::read(self.site, file.path);
            let mends = |line: &str| {
                let (key, value) = line.split_once(':').unwrap_or_default();
                !key.contains(['-', ' ']) && value.contains(':') && !value.trim_start().starts_with(['"', '\''])
            };
            let fault = parsed.fault(mends).cloned();
            let id = file.relative.strip_suffix(".md").unwrap_or(file.relative);
            let name = match fault {
                Some(_) => parsed.profile.source().top().holding(id.to_owned()),
                None => parsed.profile.name_or(id),
            };
            let definition = Definition {
                name,
                profile: parsed.profile.clone(),
                fault,
                is_file: true,
                is_collected: file.is_collected,
            };
            (!file.is_collected || parsed.has_front_matter).then_some(definition)
        })
    }

    fn agent(&self, definitions: &[Definition], main: &Arc<Rights>, names: &[&Located<String>]) -> Option<Found> {
        let last = definitions.last()?;
        let read = || definitions.iter().filter(|one| one.fault.is_none()).map(|one| &one.profile);
        let documents: Vec<_> = read().map(|profile| Arc::clone(&profile.document)).collect();
        let own = Layers(&documents);
        if own.switch(&["disable"], true).is_some() {
            return None;
        }
        let name = &last.name.value;
        let mut found = Found::new(Role {
            is_readable: last.fault.is_none(),
            is_collected: last.is_collected,
            settings: documents.clone(),
            description: read().rev().find_map(|profile| profile.description.clone()),
            instructions: read().rev().find_map(|profile| profile.instructions.clone()),
            ..Role::new(last.name.clone(), self.site.scope, self.site.host, Arc::clone(main))
        });
        found
            .defects
            .extend(last.fault.clone().map(|fault| fault.on(self.site.host, crate::model::Outcome::RoleUnrestricted)));
        for document in &documents {
            found.defects.extend(misfits(self.site, "profile", document, FileKind::Profile));
            found.controls.extend(TABLE.controls(document, Some(name)));
        }
        if TABLE.lists("session-agents", name) {
            let pins =
                found.controls.iter_mut().filter(|control| matches!(control.effect, Effect::Model | Effect::Effort));
            pins.for_each(|pin| pin.reach = Reach::Session);
        }
        if let Some(model) = own.text(&["model"]).filter(|model| model.value == "inherit") {
            let defect = self.site.dropped(DefectKind::BadValue, "model", model.place);
            found.defects.push(defect.expecting("no `model` key: OpenCode takes `inherit` for the name of a model"));
        }
        if let Some(prompt) = own.text(&["prompt"]).filter(|_| !last.is_file) {
            self.read_prompt_file(&prompt, &mut found);
        }
        if main.edit.access() != Access::Unknown {
            self.apply_rules(own, names, &mut found);
        }
        Some(found)
    }

    /// A prompt of the form `{file:path}` stands for that file's text.
    fn read_prompt_file(&self, prompt: &Located<&str>, found: &mut Found) {
        let Some(written) = prompt.value.trim().strip_prefix("{file:").and_then(|rest| rest.strip_suffix('}')) else {
            return;
        };
        let files = self.site.files;
        let path = paths::resolve(paths::parent(prompt.place.path()), written).filter(|_| !paths::is_absolute(written));
        found.role.instructions = match path.map(|path| (files.lookup(&path), path)) {
            Some((Lookup::File(_), path)) => Some(
                files
                    .parse(&path, "prompt", |file| instructions::writing(Passage::whole(&file.source), Genre::Profile)),
            ),
            Some((Lookup::Missing, path)) if !files.is_ignored(&path) => {
                found.missing_file = Some(prompt.place.clone().holding(path));
                None
            }
            _ => {
                let detail = "the prompt file is not part of the repository";
                found.defects.push(Defect::new(
                    DefectKind::Outside,
                    FileKind::Instructions,
                    detail,
                    prompt.place.clone(),
                ));
                None
            }
        };
    }

    fn apply_rules(&self, settings: Layers<'_>, names: &[&Located<String>], found: &mut Found) {
        let role = &mut found.role;
        let own = Permission::merged(settings.0.iter().map(Arc::as_ref)).into_rules();
        let built_in: Vec<_> = permission::built_in(&format!("rules-of-{}", role.name.value)).collect();
        let rules = Ruleset(self.defaults.iter().chain(&built_in).chain(self.rules).chain(&own).collect());
        let shares_commands = !built_in.iter().chain(&own).any(|rule| rule.is_for("bash"));
        let mut rights = rights::of(&rules, self.servers, shares_commands.then(|| Arc::clone(&role.rights.commands)));
        if let Some(mode) = self.keeps_from_delegating(settings, &own, &role.name.value) {
            rights.delegate = mode.into();
        }
        let task = rules.live("task");
        if task.first().is_some_and(|catch_all| catch_all.access == Access::No) && task.len() > 1 {
            let built_ins = ["general", "explore"].map(|name| role.name.place.clone().holding(name.to_owned()));
            let candidates = names.iter().map(|&name| name.clone()).chain(built_ins);
            rights.targets =
                Targets::Only(candidates.filter(|name| rules.access("task", &name.value) != Access::No).collect());
        }
        role.doors = self.doors(&rules, &rights, role);
        let denying = own.iter().find(|rule| rule.access == Access::No).and_then(|rule| rule.place.clone());
        role.restriction = denying.map(|place| Restriction { place, is_enforced: true });
        role.rights = Arc::new(rights);
        found.controls.extend(rights::controls(&own, &rules, Some(&role.name.value), self.site.scope));
    }

    /// A subagent starts no others, unless the project allows more depth. A rule of its own for `task` is taken at its
    /// word, since a user's settings may allow that depth.
    fn keeps_from_delegating(&self, settings: Layers<'_>, own: &[Rule<'_>], name: &str) -> Option<Grant> {
        let depth = self.layers.get(&["subagent_depth"]).and_then(|depth| depth.node().as_integer());
        let mode = settings.text(&["mode"]);
        let is_subagent = mode.as_ref().map_or(matches!(name, "general" | "explore"), |mode| mode.value == "subagent");
        (is_subagent && depth.is_none_or(|depth| depth <= 1) && own.iter().all(|rule| rule.key != "task"))
            .then(|| Grant::new(Access::No, Via::Mode, "subagent", mode.map(|mode| mode.place)))
    }

    fn doors(&self, rules: &Ruleset<'_>, rights: &Rights, role: &Role) -> Vec<Door> {
        let is_own = |place: &&crate::source::Place| {
            role.settings.iter().any(|own| own.source.path == place.path() && own.root.span.contains(place.span.start))
        };
        let door = |kind, what: &str, rule: &Rule<'_>| {
            Door::new(kind, what, rule.place.as_ref().filter(is_own).unwrap_or(&role.name.place).clone())
        };
        let open = |key| rules.live(key).into_iter().filter(|rule| rule.access != Access::No);
        let writes = self.site.policy.role(&role.name.value).map(|policy| &policy.writes.globs);
        let is_given =
            |rule: &&Rule<'_>| !rule.is_catch_all() && writes.is_some_and(|writes| writes.covers(rule.pattern));
        let mut doors = Vec::new();
        doors.extend(open("edit").find(|rule| !is_given(rule)).map(|rule| door(DoorKind::Edit, "edit", rule)));
        // Whatever a wildcard lets through can be sent to a file with `>`.
        let shell = open("bash").find(|rule| rule.pattern.contains('*'));
        doors.extend(
            shell.map(|rule| door(DoorKind::Shell, if rule.is_catch_all() { "bash" } else { rule.pattern }, rule)),
        );
        doors.extend(
            open("task")
                .next()
                .filter(|_| rights.delegate.is_open())
                .map(|rule| door(DoorKind::Delegation, "task", rule)),
        );
        for (rule, server, tool) in self.servers.iter().flat_map(|server| rights::mcp_rules(rules, server)) {
            let changes = mcp::use_of(server, tool) == mcp::Use::Changes;
            doors.push(door(
                if changes { DoorKind::McpWrite } else { DoorKind::Mcp },
                tool.map_or(server, |_| rule.key),
                rule,
            ));
        }
        let is_bare =
            doors.iter().all(|door| door.place == role.name.place) && rights.edit.is_open() && rights.shell.is_open();
        if is_bare { vec![Door::new(DoorKind::Unrestricted, "permission", role.name.place.clone())] } else { doors }
    }
}
