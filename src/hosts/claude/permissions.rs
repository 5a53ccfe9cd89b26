//! `permissions` and `sandbox` in Claude Code's settings. Deny beats ask and ask beats allow, however specific.

use std::sync::Arc;

use super::TABLE;
use crate::hosts::settings::{Layers, Setting};
use crate::hosts::tools::{ToolKind, split_call};
use crate::hosts::{mcp, places};
use crate::model::{
    Access, Action, CommandRule, CommandRules, Control, Effect, Grant, Matcher, Precedence, Reach, Right, Rights, Via,
};
use crate::source::Located;

pub struct Permissions<'a> {
    layers: Layers<'a>,
    scope: &'a str,
    /// The strictest first.
    rules: Vec<Rule<'a>>,
}

struct Rule<'a> {
    access: Access,
    tool: &'a str,
    /// `None` where the rule is for the whole tool.
    specifier: Option<&'a str>,
    written: Located<&'a str>,
}

impl Rule<'_> {
    /// Only a rule that restricts may name tools by a wildcard.
    fn is_for(&self, tool: &str) -> bool {
        canonical(self.tool) == canonical(tool) || (self.access != Access::Yes && Matcher::wildcard(self.tool, tool))
    }

    fn grant(&self) -> Grant {
        let via = if self.specifier.is_some() { Via::Rule } else { Via::Tool };
        Grant::new(self.access, via, self.specifier.unwrap_or(self.tool), self.written.place.clone())
    }
}

pub fn canonical(tool: &str) -> &str {
    if tool == "Task" { "Agent" } else { tool }
}

/// The server and the tool in `mcp__server__tool`.
pub fn mcp_name(name: &str) -> Option<(&str, Option<&str>)> {
    let rest = name.strip_prefix("mcp__")?;
    Some(rest.split_once("__").map_or((rest, None), |(server, tool)| (server, Some(tool))))
}

/// The tool that a name differs from only in letter case.
pub fn miscased(name: &str) -> Option<&'static str> {
    TABLE.all_tools().map(|(_, tool)| tool).find(|tool| *tool != name && tool.eq_ignore_ascii_case(name))
}

impl<'a> Permissions<'a> {
    pub fn read(layers: Layers<'a>, scope: &'a str) -> Self {
        let mut rules = Vec::new();
        for (key, access) in [("deny", Access::No), ("ask", Access::Ask), ("allow", Access::Yes)] {
            for written in layers.each(&["permissions", key]).flat_map(Setting::texts) {
                let (tool, specifier) = split_call(written.value);
                let specifier = specifier.filter(|specifier| !matches!(specifier.trim(), "" | "*" | ":*"));
                rules.push(Rule { access, tool, specifier, written });
            }
        }
        Self { layers, scope, rules }
    }

    /// The rule that decides on a tool as a whole.
    fn whole(&self, tool: &str) -> Option<&Rule<'a>> {
        self.rules.iter().find(|rule| rule.specifier.is_none() && rule.is_for(tool))
    }

    pub fn denies(&self, tool: &str) -> bool {
        self.whole(tool).is_some_and(|rule| rule.access == Access::No)
    }

    /// The rules that allow a part of a tool, unless the whole of it is restricted.
    fn allowing<'s>(&'s self, tool: &'s str) -> impl Iterator<Item = (&'a str, &'s Rule<'a>)> {
        let is_open = self.whole(tool).is_none_or(|rule| rule.access == Access::Yes);
        let allowing = self.rules.iter().filter(move |rule| is_open && rule.access == Access::Yes && rule.is_for(tool));
        allowing.filter_map(|rule| Some((rule.specifier?, rule)))
    }

    /// The rules that restrict a part of a tool, unless the whole of it is denied.
    fn restricting(&self, tool: &str) -> impl Iterator<Item = &Rule<'a>> {
        let is_open = !self.denies(tool);
        self.rules
            .iter()
            .filter(move |rule| is_open && rule.access != Access::Yes && rule.specifier.is_some() && rule.is_for(tool))
    }

    fn right(&self, tools: &[&str], otherwise: &Grant) -> Right {
        let of_tool = |tool: &&str| self.whole(tool).map_or_else(|| otherwise.clone(), Rule::grant);
        let parts =
            tools.iter().flat_map(|tool| self.allowing(tool).map(|(_, rule)| rule).chain(self.restricting(tool)));
        let parts = parts.map(Rule::grant);
        Right { grants: tools.iter().map(of_tool).chain(parts).collect() }
    }

    /// An agent's rights in a permission mode.
    pub fn rights(&self, mode: Option<Located<&str>>) -> Rights {
        let by_mode = |modes: &[&str], access| {
            let mode = mode.as_ref().filter(|mode| modes.contains(&mode.value))?;
            Some(Grant::new(access, Via::Mode, mode.value, mode.place.clone()))
        };
        let unlisted = by_mode(&["bypassPermissions"], Access::Yes)
            .or_else(|| by_mode(&["auto"], Access::Unknown))
            .or_else(|| by_mode(&["dontAsk"], Access::No))
            .unwrap_or_else(|| Grant::by_default(Access::Ask, "it needs approval"));
        let edits = by_mode(&["acceptEdits", "auto"], Access::Yes).unwrap_or_else(|| unlisted.clone());
        // A rule for `Edit` holds for every tool that edits.
        let mut edit = self.right(&["Edit"], &edits);
        edit.grants.extend(self.whole("Write").filter(|_| edit.is_open() || !self.denies("Edit")).map(Rule::grant));
        let mut network = self.right(&["WebFetch", "WebSearch"], &unlisted);
        let domains = self.layers.each(&["sandbox", "network", "allowedDomains"]).flat_map(Setting::texts);
        network.grants.extend(domains.map(|domain| Grant::new(Access::Yes, Via::Rule, domain.value, domain.place)));
        let commands = self.commands(unlisted);
        Rights {
            edit,
            shell: commands.shell().into(),
            network,
            delegate: self.right(&["Agent"], &Grant::by_default(Access::Yes, "subagents can be started")),
            commands: Arc::new(commands),
            tools: self.tool_grants(),
            ..Rights::default()
        }
    }

    fn commands(&self, unlisted: Grant) -> CommandRules {
        let whole = self.whole("Bash");
        let is_restricted = whole.is_some_and(|rule| rule.access != Access::Yes);
        let of_shell = |rule: &Rule<'_>| {
            let is_heard = rule.access == Access::No || !is_restricted;
            let is_shell = rule.is_for("Bash") || (rule.access == Access::Yes && rule.is_for("PowerShell"));
            let pattern = rule.specifier.or((rule.tool == "PowerShell").then_some("*"))?.trim();
            let pattern = pattern.strip_suffix(":*").map_or_else(|| pattern.to_owned(), |start| format!("{start} *"));
            (is_shell && is_heard).then(|| CommandRule::new(Matcher::Wildcard(pattern), rule.access, &rule.written))
        };
        let rules = self.rules.iter().filter_map(of_shell).collect();
        let mut commands = CommandRules::new(rules, Precedence::Strictest, whole.map_or(unlisted, Rule::grant));
        if let Some(place) =
            self.sandbox_approval().filter(|_| commands.otherwise.access == Access::Ask && !is_restricted)
        {
            // The other actions need the network or a place that the sandbox keeps closed.
            let grant = Grant::new(Access::Yes, Via::Tool, "autoAllowBashIfSandboxed", place);
            commands.otherwise_for = [Action::Commit, Action::Delete].map(|action| (action, grant.clone())).into();
        }
        commands
    }

    /// The setting by which commands run unasked inside the sandbox.
    fn sandbox_approval(&self) -> Option<crate::source::Place> {
        const KEYS: &[&str] = &["sandbox", "autoAllowBashIfSandboxed"];
        let enabled = self.layers.switch(&["sandbox", "enabled"], true)?;
        self.layers.switch(KEYS, false).is_none().then(|| self.layers.switch(KEYS, true).unwrap_or(enabled))
    }

    fn tool_grants(&self) -> Vec<(Action, Grant)> {
        let is_restricted = |rule: &Rule<'_>| {
            let server = mcp_name(rule.tool).map(|(server, _)| format!("mcp__{server}"));
            let names = [Some(rule.tool), server.as_deref()];
            names.iter().flatten().any(|name| self.whole(name).is_some_and(|whole| whole.access != Access::Yes))
        };
        let of_tool = |rule: &Rule<'_>| match mcp_name(rule.tool) {
            Some((server, _)) if server.contains('*') => None,
            Some((server, tool)) => mcp::approved(server, tool, rule.written.place.clone()),
            None => (TABLE.tool(rule.tool) == Some(ToolKind::External)).then(|| (Action::External, rule.grant())),
        };
        let allowing = self.rules.iter().filter(|rule| rule.access == Access::Yes);
        let tools = allowing.filter_map(|rule| of_tool(rule).filter(|_| !is_restricted(rule)));
        let reads = self.allowing("Read").filter(|(path, _)| !self.restricts("Read", path));
        let reads = reads.filter_map(|(path, rule)| places::secret_read(path, &rule.written));
        let kept_out = self.restricting("Read").map(|rule| (Action::Secrets, rule.grant()));
        tools.chain(reads).chain(kept_out).collect()
    }

    fn restricts(&self, tool: &str, path: &str) -> bool {
        let mut restricting = self.rules.iter().take_while(|rule| rule.access != Access::Yes);
        restricting.any(|rule| rule.tool == tool && rule.specifier.is_none_or(|own| Matcher::wildcard(own, path)))
    }

    /// Settings that open places to writes, and rules that the host never consults.
    pub fn controls(&self) -> Vec<Control> {
        let folders = [&["permissions", "additionalDirectories"][..], &["sandbox", "filesystem", "allowWrite"]];
        let folders = folders.iter().flat_map(|keys| self.layers.each(keys));
        let mut controls: Vec<_> = folders
            .flat_map(|list| list.texts().map(move |path| places::control(list.key(), path, self.scope)))
            .collect();
        for (path, rule) in self.allowing("Edit").filter(|(path, _)| !self.restricts("Edit", path)) {
            // In a rule, one slash starts at the project and two at the file system's root.
            let path = path.strip_prefix('/').unwrap_or(path);
            controls.push(places::control(rule.written.value, rule.written.place.clone().holding(path), self.scope));
        }
        for rule in self.rules.iter().take_while(|rule| rule.access != Access::Yes) {
            let Located { value, place } = rule.written.clone();
            let control = Control::new(Effect::Restriction, Reach::Session, None, value, value, place);
            controls.extend(self.working_spelling(rule).map(|instead| control.ignored(&format!("`{instead}`"))));
        }
        controls
    }

    /// For a rule that the host never consults, the one that it would, unless that is there too.
    fn working_spelling(&self, rule: &Rule<'_>) -> Option<String> {
        let Some(specifier) = rule.specifier else { return miscased(rule.tool).map(str::to_owned) };
        let ruling = ["Edit", "Read"].into_iter().find(|tool| TABLE.lists(&format!("ruled-by-{tool}"), rule.tool));
        match (ruling.or_else(|| miscased(rule.tool)), specifier.strip_prefix("command:")) {
            (Some(tool), _) => (!self.restricts(tool, specifier)).then(|| format!("{tool}({specifier})")),
            (None, Some(command)) if rule.tool == "Bash" && command != "*" => Some(format!("Bash({})", command.trim())),
            _ => None,
        }
    }
}
