//! Cursor's allow and deny lists. The editor and the CLI each read their own file, so what either allows counts.

use std::sync::Arc;

use crate::hosts::settings::Setting;
use crate::hosts::tools::split_call;
use crate::hosts::{mcp, places};
use crate::model::{Access, CommandRule, CommandRules, Control, Grant, Matcher, Precedence, Right, Rights, Via};
use crate::source::Located;
use crate::syntax::Document;

pub struct Files<'a> {
    pub cli: Option<&'a Document>,
    pub editor: Option<&'a Document>,
    pub sandbox: Option<&'a Document>,
}

fn texts<'a>(file: Option<&'a Document>, keys: &[&str]) -> impl Iterator<Item = Located<&'a str>> + use<'a> {
    file.and_then(|file| Setting::find(file, keys)).into_iter().flat_map(Setting::texts)
}

impl<'a> Files<'a> {
    /// The CLI's rules for one tool, each with what stands in its parentheses.
    fn rules(&self, list: &str, tool: &'static str) -> impl Iterator<Item = (&'a str, Located<&'a str>)> + use<'a> {
        texts(self.cli, &["permissions", list]).filter_map(move |rule| {
            let (own, specifier) = split_call(rule.value);
            (own == tool).then(|| (specifier.unwrap_or("*"), rule))
        })
    }

    fn allowing(&self, tool: &'static str) -> impl Iterator<Item = (&'a str, Located<&'a str>)> {
        self.rules("allow", tool)
            .filter(move |(allowed, _)| !self.rules("deny", tool).any(|(denied, _)| Matcher::wildcard(denied, allowed)))
    }

    pub fn rights(&self) -> Rights {
        let asks = Grant::by_default(Access::Ask, "it needs approval");
        let of_editor = texts(self.editor, &["terminalAllowlist"])
            .map(|entry| CommandRule::new(matcher(entry.value), Access::Yes, &entry));
        let of_cli = [("deny", Access::No), ("allow", Access::Yes)].into_iter().flat_map(|(list, access)| {
            self.rules(list, "Shell").map(move |(command, rule)| CommandRule::new(matcher(command), access, &rule))
        });
        let commands = CommandRules::new(of_editor.chain(of_cli).collect(), Precedence::First, asks.clone());
        let open_network = self.sandbox.and_then(|file| Setting::find(file, &["networkPolicy", "default"])?.text());
        let domains =
            self.allowing("WebFetch").map(|(_, rule)| rule).chain(texts(self.sandbox, &["networkPolicy", "allow"]));
        let domains = domains.chain(open_network.filter(|default| default.value == "allow"));
        let domains = domains.map(|domain| Grant::new(Access::Yes, Via::Rule, domain.value, domain.place));
        let mcp_tools =
            self.allowing("Mcp").chain(texts(self.editor, &["mcpAllowlist"]).map(|entry| (entry.value, entry)));
        let mcp_tools = mcp_tools.filter_map(|(name, rule)| {
            let (server, tool) = name.split_once(':').map_or((name, None), |(server, tool)| (server, Some(tool)));
            mcp::approved(server, tool, rule.place)
        });
        Rights {
            edit: Grant::by_default(Access::Yes, "edits apply with no prompt").into(),
            shell: asks.clone().into(),
            network: Right { grants: std::iter::once(asks).chain(domains).collect() },
            delegate: Grant::by_default(Access::Yes, "subagents can be started").into(),
            commands: Arc::new(commands),
            tools: mcp_tools
                .chain(self.allowing("Read").filter_map(|(path, rule)| places::secret_read(path, &rule)))
                .collect(),
            ..Rights::default()
        }
    }

    /// The settings that open places to writes.
    pub fn controls(&self, scope: &str) -> Vec<Control> {
        let of_rules =
            self.allowing("Write").map(|(path, rule)| places::control(rule.value, rule.place.holding(path), scope));
        let of_sandbox = texts(self.sandbox, &["additionalReadwritePaths"])
            .map(|path| places::control("additionalReadwritePaths", path, scope));
        of_rules.chain(of_sandbox).collect()
    }
}

/// A command's first words, or `command:arguments` with wildcards.
fn matcher(text: &str) -> Matcher {
    match text.split_once(':').filter(|(command, _)| !command.contains(' ')) {
        Some((command, arguments)) => Matcher::Wildcard(format!("{command} {arguments}")),
        None if text.contains(['*', '?']) => Matcher::Wildcard(text.to_owned()),
        None => Matcher::prefix(text),
    }
}
