//! OpenCode's agents: entries in the config and Markdown files, which merge where they share a name.

use std::sync::Arc;

use rayon::prelude::*;

use super::definitions::{self, Definition};
use super::permission::{self, Permission, Rule, Ruleset};
use super::{TABLE, rights};
use crate::hosts::settings::Layers;
use crate::hosts::{Found, Site, mcp};
use crate::model::statement::Genre;
use crate::model::{
    Access, Defect, DefectKind, Door, DoorKind, Effect, FileKind, Grant, Outcome, Reach, Restriction, Rights, Role,
    Session, Targets, Via,
};
use crate::source::Located;
use crate::syntax::{Document, Passage};
use crate::workspace::Lookup;
use crate::{instructions, paths};

/// What all agents of a scope share.
pub struct Project<'a> {
    pub site: &'a Site<'a>,
    pub layers: Layers<'a>,
    pub defaults: &'a [Rule<'a>],
    pub rules: &'a [Rule<'a>],
    pub servers: &'a [&'a str],
}

impl Project<'_> {
    /// `own` are the configs of this scope.
    pub fn agents(&self, own: &[Arc<Document>], session: &mut Session) -> Vec<Found> {
        let agents = definitions::of_each_agent(self.site, own);
        let names: Vec<_> = agents.iter().filter_map(|agent| agent.last()).map(|last| &last.name).collect();
        let main = Arc::clone(&session.main);
        // A disabled agent's file must still be valid.
        let disabled = agents.iter().filter(|agent| is_disabled(agent)).flatten().flat_map(|one| &one.defects);
        session.defects.extend(disabled.filter(|defect| defect.outcome == Outcome::ConfigRefused).cloned());
        let found: Vec<_> = agents
            .par_iter()
            .filter(|agent| !is_disabled(agent))
            .filter_map(|agent| self.agent(agent, &main, &names))
            .collect();
        let (hidden, found): (Vec<_>, _) =
            found.into_iter().partition(|found| TABLE.lists("hidden-agents", &found.role.name.value));
        session.defects.extend(hidden.into_iter().flat_map(|found| found.defects));
        found
    }

    fn agent(&self, definitions: &[Definition], main: &Arc<Rights>, names: &[&Located<String>]) -> Option<Found> {
        let last = definitions.iter().rfind(|one| one.is_file).or(definitions.last())?;
        let read = || definitions.iter().filter(|one| one.fault.is_none()).map(|one| &one.profile);
        let documents: Vec<_> = read().map(|profile| Arc::clone(&profile.document)).collect();
        let own = Layers(&documents);
        let name = &last.name.value;
        let mut found = Found::new(Role {
            is_readable: last.fault.is_none(),
            is_collected: last.is_collected,
            settings: documents.clone(),
            description: read().rev().find_map(|profile| profile.description.clone()),
            instructions: read().rev().find_map(|profile| profile.instructions.clone()),
            ..Role::new(last.name.clone(), self.site.scope, self.site.host, Arc::clone(main))
        });
        found.defects.extend(definitions.iter().flat_map(|one| one.fault.iter().chain(&one.defects)).cloned());
        for document in &documents {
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
        if last.fault.as_ref().is_some_and(|fault| fault.outcome == Outcome::RoleDropped) {
            found.role.rights = Rights::unknown("the profile can't be read");
        } else if main.edit.access() != Access::Unknown {
            self.apply_rules(own, definitions.iter().any(|one| one.is_mode), names, &mut found);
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

    fn apply_rules(&self, settings: Layers<'_>, is_mode: bool, names: &[&Located<String>], found: &mut Found) {
        let role = &mut found.role;
        let own = Permission::of_agent(settings.0.iter().map(Arc::as_ref)).into_rules();
        let built_in: Vec<_> = permission::built_in(&format!("rules-of-{}", role.name.value)).collect();
        let rules = Ruleset(self.defaults.iter().chain(&built_in).chain(self.rules).chain(&own).collect());
        let shares_commands = !built_in.iter().chain(&own).any(|rule| rule.is_for("bash"));
        let mut rights = rights::of(&rules, self.servers, shares_commands.then(|| Arc::clone(&role.rights.commands)));
        if let Some(mode) = self.keeps_from_delegating(settings, &own, &role.name.value).filter(|_| !is_mode) {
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

fn is_disabled(definitions: &[Definition]) -> bool {
    let mut read = definitions.iter().rev().filter(|one| one.fault.is_none());
    read.find_map(|one| one.profile.document.root.get("disable")).is_some_and(|switch| switch.as_bool() == Some(true))
}
