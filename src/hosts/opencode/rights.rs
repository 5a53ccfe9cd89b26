//! What an agent's rules come to on OpenCode.

use std::sync::Arc;

use super::TABLE;
use super::permission::{Rule, Ruleset};
use crate::hosts::tools::ToolKind;
use crate::hosts::{mcp, places};
use crate::model::{
    Access, Action, CommandRule, CommandRules, Control, Effect, Grant, Matcher, Precedence, Reach, Right, Rights, Via,
};

/// `servers` are the project's MCP servers. `commands` saves building what another agent has already.
pub fn of(rules: &Ruleset<'_>, servers: &[&str], commands: Option<Arc<CommandRules>>) -> Rights {
    let right = |kind: ToolKind| {
        let keys = TABLE.all_tools().filter(|(own, _)| *own == kind);
        Right { grants: keys.flat_map(|(_, key)| rules.live(key)).map(Rule::grant).collect() }
    };
    let commands = commands.unwrap_or_else(|| Arc::new(command_rules(rules)));
    let is_named = |rule: &&Rule<'_>| rule.access == Access::Yes && !rule.is_catch_all();
    let secret_read = |rule: &Rule<'_>| places::secret_read(rule.pattern, &rule.place.clone()?.holding(rule.pattern));
    let mut tools: Vec<_> = rules.live("read").into_iter().filter(is_named).filter_map(secret_read).collect();
    tools.extend(servers.iter().flat_map(|server| mcp_rules(rules, server)).map(|(rule, server, tool)| {
        let what = tool.map_or_else(|| server.to_owned(), |tool| format!("{server}/{tool}"));
        // What a server's tools do is unknown, so only a rule that names the server counts as approving them.
        let approved = mcp::unasked(server, tool).filter(|_| rule.key.starts_with(server));
        let access = rule.access.min(approved.unwrap_or(Access::Unknown));
        (Action::External, Grant::new(access, Via::Mcp, what, rule.place.clone()))
    }));
    Rights {
        edit: right(ToolKind::Edit),
        shell: commands.shell().into(),
        network: right(ToolKind::Network),
        delegate: right(ToolKind::Delegate),
        commands,
        tools,
        ..Rights::default()
    }
}

fn command_rules(rules: &Ruleset<'_>) -> CommandRules {
    let live = rules.live("bash");
    let Some((catch_all, named)) = live.split_first() else { return CommandRules::default() };
    let rule = |rule: &&Rule<'_>| CommandRule {
        matcher: Matcher::Wildcard(rule.pattern.replace('\\', "/")),
        grant: rule.grant(),
    };
    CommandRules::new(named.iter().map(rule).collect(), Precedence::Last, catch_all.grant())
}

/// The rules that leave tools of a server open which may change something, each with the tool if it names one.
pub fn mcp_rules<'a>(rules: &Ruleset<'a>, server: &'a str) -> Vec<(&'a Rule<'a>, &'a str, Option<&'a str>)> {
    let of_one = rules.0.iter().filter_map(|&rule| {
        let tool = rule.key.strip_prefix(server)?.strip_prefix('_').filter(|tool| *tool != "*")?;
        rules.deciding(rule.key, "*").filter(|last| std::ptr::eq(*last, rule)).map(|_| (rule, server, Some(tool)))
    });
    let of_the_rest = rules.deciding(&format!("{server}_?"), "*").map(|rule| (rule, server, None));
    let is_open = |(rule, _, tool): &(&Rule<'_>, &str, Option<&str>)| {
        rule.access != Access::No && mcp::use_of(server, *tool) != mcp::Use::Reads
    };
    of_the_rest.into_iter().chain(of_one).filter(is_open).collect()
}

/// Of `own`, the rules of one agent or of the project: those that open other folders, and those that do nothing.
pub fn controls(own: &[Rule<'_>], all: &Ruleset<'_>, role: Option<&str>, scope: &str) -> Vec<Control> {
    let reach = if role.is_some() { Reach::Role } else { Reach::Session };
    let can_edit = all.live("edit").iter().any(|rule| rule.access == Access::Yes);
    let of_rule = |rule: &Rule<'_>| {
        let control =
            |effect, key: &str| Some(Control::new(effect, reach, role, key, rule.pattern, rule.place.clone()?));
        if rule.access != Access::Yes {
            let instead = working_spelling(rule, all)?;
            return Some(control(Effect::Restriction, rule.name())?.ignored(&instead));
        }
        let opens = rule.key == "external_directory" && can_edit && all.access(rule.key, rule.pattern) == Access::Yes;
        let folder = if rule.is_catch_all() { "/" } else { rule.pattern };
        opens.then(|| control(places::opened_by(folder, scope), rule.key))?
    };
    own.iter().filter_map(of_rule).collect()
}

/// For a rule that restricts nothing, what would.
fn working_spelling(rule: &Rule<'_>, all: &Ruleset<'_>) -> Option<String> {
    let is_wider = |key: &str, text: &str| all.access(key, text) > rule.access;
    let is_meant = |key: &&str| TABLE.lists(&format!("mistaken-for-{key}"), rule.key);
    if let Some(meant) = ["edit", "bash", "webfetch", "task"].into_iter().find(is_meant) {
        return is_wider(meant, rule.pattern).then(|| format!("the key `{meant}`"));
    }
    if is_wider(rule.key, rule.pattern) {
        return Some("another order: the last rule that matches wins, so put the wider one first".into());
    }
    let name =
        rule.pattern.strip_prefix("**/").filter(|name| !name.contains('/') && matches!(rule.key, "read" | "edit"))?;
    is_wider(rule.key, name).then(|| format!("`*{}`, which covers the top folder too", name.trim_start_matches('*')))
}
