//! The session's rights, which Codex copies to every role.

use std::sync::Arc;

use super::TABLE;
use super::exec_rules::ExecRules;
use super::sandbox::{Mode, Sandbox};
use crate::hosts::settings::{Layers, Setting};
use crate::hosts::table::{control, each_match};
use crate::hosts::{Site, mcp};
use crate::keyword::Keyword;
use crate::model::{
    Access, Action, CommandRules, Control, Defect, DefectKind, Effect, FileKind, Grant, Host, Matcher, OpenDefault,
    Outcome, Precedence, Reach, Right, Rights, Session, Via,
};
use crate::source::Place;

pub fn settle(site: &Site<'_>, layers: Layers<'_>, rules: ExecRules, session: &mut Session) {
    let mut sandbox = Sandbox::of(layers, site.scope);
    report(&sandbox, session);
    if session.is_partly_unread {
        sandbox.mode = Mode::Unknown;
    }
    let confinement = Confinement { sandbox, layers };
    let mut network: Right = confinement.network().into();
    network.grants.extend(rules.hosts.iter().cloned());
    network.grants.extend(
        layers
            .text(&["web_search"])
            .filter(|mode| mode.value == "live")
            .map(|mode| Grant::new(Access::Yes, Via::Tool, "web_search", mode.place)),
    );
    let commands = confinement.commands(rules);
    let is_known = confinement.sandbox.mode != Mode::Unknown && confinement.sandbox.mode != Mode::Full;
    let is_open =
        |action| commands.otherwise_for.iter().any(|(own, grant)| *own == action && grant.access == Access::Yes);
    let defaults = [
        (OpenDefault::Remove, is_open(Action::Delete) && commands.unanalysed.is_none()),
        (OpenDefault::Tokens, is_open(Action::Secrets)),
    ];
    session
        .open_defaults
        .extend(defaults.into_iter().filter(|(_, is_open)| is_known && *is_open).map(|(what, _)| what));
    let switched_off =
        |place: Option<Place>, what: &str| place.map(|place| Grant::new(Access::No, Via::Tool, what, place));
    session.main = Arc::new(Rights {
        edit: confinement.writing().into(),
        shell: switched_off(layers.switch(&["features", "shell_tool"], false), "shell_tool")
            .unwrap_or_else(|| Grant::by_default(Access::Yes, "commands run in the sandbox"))
            .into(),
        network,
        delegate: switched_off(spawning_off(layers), "agents")
            .unwrap_or_else(|| Grant::by_default(Access::Yes, "subagents can spawn"))
            .into(),
        commands: Arc::new(commands),
        tools: mcp_tools(layers),
        ..Rights::default()
    });
}

fn report(sandbox: &Sandbox<'_>, session: &mut Session) {
    match sandbox.setting {
        Some(setting) if sandbox.mode == Mode::Full => {
            session.controls.push(control(
                Effect::FullAccess,
                Reach::Session,
                None,
                setting.key(),
                setting.entry,
                setting.document,
            ));
        }
        Some(setting) if sandbox.mode == Mode::Unknown => {
            let detail = "it selects a permission profile that the repository doesn't define";
            session.defects.push(
                Defect::new(DefectKind::Outside, FileKind::Config, detail, setting.place())
                    .on(Host::Codex, Outcome::Unknown),
            );
        }
        _ => {}
    }
    let roots = sandbox.roots.iter().filter(|_| sandbox.mode != Mode::Full);
    session.controls.extend(roots.map(|(effect, root)| {
        Control::new(*effect, Reach::Session, None, "writable root", root.value, root.place.clone())
    }));
}

/// The setting that turns subagents off on both backends.
pub fn spawning_off(layers: Layers<'_>) -> Option<Place> {
    let newer_on = layers
        .switch(&["features", "multi_agent_v2"], true)
        .or_else(|| layers.switch(&["features", "multi_agent_v2", "enabled"], true));
    layers.switch(&["agents", "enabled"], false).filter(|_| newer_on.is_none())
}

/// What the MCP servers and apps of these configs can do unasked, or might.
pub fn mcp_tools(layers: Layers<'_>) -> Vec<(Action, Grant)> {
    let mut tools = Vec::new();
    for document in layers.0 {
        each_match(&document.root, TABLE.patterns("unasked-tools"), |key, entry| {
            let keys: Vec<_> = key.split('.').collect();
            let (server, tool) = match keys[..] {
                [.., "tools", tool, "approval_mode"] => (&keys[..keys.len() - 3], Some(tool)),
                _ => (&keys[..keys.len() - 1], None),
            };
            let of_server = |key: &'static str| layers.get(&[server, &[key]].concat());
            let is_overridden = layers.get(&keys).is_some_and(|strongest| !std::ptr::eq(strongest.entry, entry));
            if is_overridden || of_server("enabled").is_some_and(|enabled| enabled.node().as_bool() == Some(false)) {
                return;
            }
            let listed = |key| of_server(key).map(|list| list.texts().map(|tool| tool.value).collect::<Vec<_>>());
            let (enabled, disabled) = (listed("enabled_tools"), listed("disabled_tools").unwrap_or_default());
            let named = tool.map(|tool| vec![tool]).or(enabled.clone()).map(|mut named| {
                named.retain(|tool| {
                    !disabled.contains(tool) && enabled.as_ref().is_none_or(|enabled| enabled.contains(tool))
                });
                named
            });
            let name = server.last().copied().unwrap_or_default();
            let place = document.place(entry);
            match named {
                Some(named) => {
                    tools.extend(named.into_iter().filter_map(|tool| mcp::approved(name, Some(tool), place.clone())))
                }
                None => tools.extend(mcp::approved(name, None, place)),
            }
        });
    }
    // In the default mode a server's own claims about its tools decide whether Codex asks.
    for server in layers.table(&["mcp_servers"]) {
        let mode = layers.text(&["mcp_servers", server.key(), "default_tools_approval_mode"]).map(|mode| mode.value);
        if layers.switch(&["mcp_servers", server.key(), "enabled"], false).is_none() && mode != Some("approve") {
            let access = if mode == Some("prompt") { Access::Ask } else { Access::Unknown };
            tools.push((Action::External, Grant::new(access, Via::Mcp, server.key(), server.place())));
        }
    }
    tools
}

struct Confinement<'a> {
    sandbox: Sandbox<'a>,
    layers: Layers<'a>,
}

impl Confinement<'_> {
    /// What happens when something needs approval. `kind` is its switch in a granular policy.
    fn approval(&self, kind: &str) -> Grant {
        let never =
            self.layers.text(&["approval_policy"]).filter(|policy| policy.value == "never").map(|policy| policy.place);
        let by_model = self
            .layers
            .text(&["approvals_reviewer"])
            .filter(|reviewer| matches!(reviewer.value, "auto_review" | "guardian_subagent"));
        match (never.or_else(|| self.layers.switch(&["approval_policy", "granular", kind], false)), by_model) {
            (Some(place), _) => Grant::new(Access::No, Via::Mode, "requests for approval are rejected", place),
            (None, Some(reviewer)) => {
                Grant::new(Access::Unknown, Via::Mode, "a model answers requests for approval", reviewer.place)
            }
            (None, None) => self.by_sandbox(Access::Ask, "leaving the sandbox needs approval"),
        }
    }

    fn by_sandbox(&self, access: Access, what: &str) -> Grant {
        Grant::new(access, Via::Sandbox, what, self.sandbox.setting.map(Setting::place))
    }

    /// `opening` lets it happen inside the sandbox; without one it has to leave.
    fn through(&self, opening: Option<Grant>) -> Grant {
        match self.sandbox.mode {
            Mode::Full => self.by_sandbox(Access::Yes, "there is no sandbox"),
            Mode::Unknown => self.by_sandbox(Access::Unknown, "the sandbox is not known"),
            Mode::ReadOnly | Mode::Workspace => opening.unwrap_or_else(|| self.approval("sandbox_approval")),
        }
    }

    fn is_writable(&self) -> bool {
        self.sandbox.mode == Mode::Workspace
    }

    fn writing(&self) -> Grant {
        let in_root = self.sandbox.roots.iter().find(|(_, root)| !root.value.starts_with([':', '/', '$']));
        let in_root = in_root.map(|(_, root)| Grant::new(Access::Yes, Via::Sandbox, root.value, root.place.clone()));
        self.through(self.is_writable().then(|| self.by_sandbox(Access::Yes, "the workspace is writable")).or(in_root))
    }

    fn network(&self) -> Grant {
        self.through(
            self.sandbox.network.clone().map(|place| Grant::new(Access::Yes, Via::Network, "network access", place)),
        )
    }

    fn commands(&self, rules: ExecRules) -> CommandRules {
        let mut list = rules.commands;
        list.retain(|rule| rule.grant.access != Access::Yes || !self.sandbox.denies_reads);
        let prompt = self.approval("rules").access;
        list.iter_mut()
            .filter(|rule| rule.grant.access == Access::Ask && prompt == Access::No)
            .for_each(|rule| rule.grant.access = prompt);
        let mut commands = CommandRules::new(list, Precedence::Strictest, self.through(None));
        commands.unanalysed =
            rules.unanalysed.map(|place| Grant::new(Access::Unknown, Via::Rule, "rules that can't be analysed", place));
        let is_removal_ruled = commands.deciding(&["rm".into(), "file".into()]).is_some();
        let git = self
            .sandbox
            .opens(Effect::WritesGit)
            .map(|root| Grant::new(Access::Yes, Via::Sandbox, root.value, root.place.clone()));
        let of_action = |action| match action {
            Action::Commit | Action::Merge => self.through(git.clone()),
            Action::Delete => self.through(
                (self.is_writable() && !is_removal_ruled)
                    .then(|| self.by_sandbox(Access::Yes, "plain `rm` runs in the sandbox")),
            ),
            Action::Secrets => self.through(
                (!self.hides_tokens())
                    .then(|| Grant::new(Access::Yes, Via::Sandbox, "`*_TOKEN` variables reach the shell", None)),
            ),
            Action::Install if !self.is_writable() => self.through(None),
            _ => self.network(),
        };
        commands.otherwise_for = Action::ALL.iter().map(|&action| (action, of_action(action))).collect();
        commands
    }

    fn hides_tokens(&self) -> bool {
        let get = |key| self.layers.get(&["shell_environment_policy", key]);
        let lists_token = |pattern: &str| Matcher::wildcard(&pattern.to_uppercase(), "SOME_TOKEN");
        let filters = self.layers.table(&["shell_environment_policy", "filters"]);
        let filtered = |verdict| {
            filters.iter().filter(move |filter| filter.node().as_str() == Some(verdict)).map(|filter| filter.key())
        };
        let listed = |key| get(key).into_iter().flat_map(Setting::texts).map(|pattern| pattern.value);
        let only: Vec<_> = listed("include_only").chain(filtered("include")).collect();
        get("ignore_default_excludes").is_some_and(|ignore| ignore.node().as_bool() == Some(false))
            || get("inherit").is_some_and(|inherit| matches!(inherit.node().as_str(), Some("core" | "none")))
            || listed("exclude").chain(filtered("exclude")).any(lists_token)
            || (!only.is_empty() && !only.into_iter().any(lists_token))
    }
}
