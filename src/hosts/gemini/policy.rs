//! Gemini CLI's policy engine: rules from settings and policy files, of which the highest rank decides.

use std::sync::Arc;

use super::TABLE;
use crate::hosts::settings::{Format, Layers, Setting, SettingsFile};
use crate::hosts::tools::{self, ToolKind, split_call};
use crate::hosts::{Site, mcp};
use crate::model::{
    Access, CommandRule, CommandRules, Control, Defect, DefectKind, Effect, FileKind, Grant, Host, Matcher, Outcome,
    Precedence, Reach, Right, Rights, Session, Via,
};
use crate::paths;
use crate::source::{Located, Place};
use crate::syntax::Document;
use crate::workspace::{FolderLinks, Lookup};

const SHELL: &str = "run_shell_command";

/// The ranks that the host gives its settings among the priorities of policy files.
const LISTS: [(&str, Access, i64); 4] = [
    ("exclude", Access::No, 400),
    ("confirmationRequired", Access::Ask, 350),
    ("allowed", Access::Yes, 300),
    ("core", Access::Yes, 250),
];
const TRUSTED_SERVER: i64 = 200;

pub struct Rules {
    /// The highest rank first; of equals the first written.
    rules: Vec<Rule>,
    auto_edit: Option<Place>,
    /// `tools.core`, which switches every other tool off.
    core: Option<(Place, Vec<String>)>,
}

struct Rule {
    tool: String,
    server: Option<String>,
    /// `None` where it is for every call.
    commands: Option<Matcher>,
    subagent: Option<String>,
    rank: i64,
    grant: Grant,
}

impl Rule {
    fn new(tool: &str, commands: Option<Matcher>, rank: i64, access: Access, written: &Located<String>) -> Self {
        let via = if commands.is_some() { Via::Rule } else { Via::Tool };
        let grant = Grant::new(access, via, &written.value, written.place.clone());
        Self { tool: tool.to_owned(), server: None, commands, subagent: None, rank, grant }
    }

    fn is_for(&self, tool: &str) -> bool {
        self.server.is_none() && (self.tool == tool || self.tool == "*" || (self.tool == "ShellTool" && tool == SHELL))
    }
}

/// The server and the tool in `mcp_server_tool`.
pub fn mcp_name(name: &str) -> Option<(&str, Option<&str>)> {
    let rest = name.strip_prefix("mcp_").filter(|rest| !rest.is_empty())?;
    Some(rest.split_once('_').map_or((rest, None), |(server, tool)| (server, Some(tool))))
}

impl Rules {
    pub fn read(site: &Site<'_>, layers: Layers<'_>, session: &mut Session) -> Self {
        let mut rules = from_settings(layers, session);
        let loaded = policy_files(site, layers, session);
        for path in &loaded {
            let file =
                site.files.parse(path, "policy", |file| SettingsFile::parse(file, Format::Toml, FileKind::Rules));
            session.defects.extend(file.broken.clone().map(|defect| defect.on(Host::Gemini, Outcome::FileSkipped)));
            rules.extend(from_file(site, &file.document, session));
        }
        let unloaded = site.files.below(&paths::join(site.scope, ".gemini/policies"), ".toml", FolderLinks::Skip);
        for path in unloaded.iter().filter(|path| !loaded.contains(path)) {
            let document = &SettingsFile::read(site, path, Format::Toml).document;
            let items = Setting::find(document, &["rule"]).into_iter().flat_map(Setting::item_documents);
            let mut decisions = items
                .filter_map(|item| Some(Setting::find(&item, &["decision"])?.text()?.map(|text| *text != "allow")));
            session.controls.extend(decisions.find(|restricts| restricts.value).map(|decision| {
                ignored(".gemini/policies", decision.place, "`policyPaths` in .gemini/settings.json to load the file")
            }));
        }
        rules.sort_by_key(|rule| std::cmp::Reverse(rule.rank));
        let mode = layers.text(&["general", "defaultApprovalMode"]);
        let core = layers.get(&["tools", "core"]).map(|core| {
            (core.place(), core.texts().map(|name| split_call(name.value).0.replace("ShellTool", SHELL)).collect())
        });
        Self { rules, auto_edit: mode.filter(|mode| mode.value == "auto_edit").map(|mode| mode.place), core }
    }

    pub fn has_own_for(&self, subagent: &str) -> bool {
        self.rules.iter().any(|rule| rule.subagent.as_deref() == Some(subagent))
    }

    pub fn rights(&self, subagent: Option<&str>) -> Rights {
        let rules = || self.rules.iter().filter(|rule| rule.subagent.is_none() || rule.subagent.as_deref() == subagent);
        let whole = |tool: &str| {
            let is_left_out = |(_, core): &&(Place, Vec<String>)| !core.iter().any(|listed| listed == tool);
            let left_out = self
                .core
                .as_ref()
                .filter(is_left_out)
                .map(|(place, _)| Grant::new(Access::No, Via::Tool, "core", place.clone()));
            let ruled =
                || rules().find(|rule| rule.is_for(tool) && rule.commands.is_none()).map(|rule| rule.grant.clone());
            left_out.or_else(ruled).unwrap_or_else(|| self.unruled(tool))
        };
        let right = |kind| Right {
            grants: TABLE.all_tools().filter(|(own, _)| *own == kind).map(|(_, tool)| whole(tool)).collect(),
        };
        let before_catch_all = rules()
            .filter(|rule| rule.is_for(SHELL))
            .map_while(|rule| Some(CommandRule { matcher: rule.commands.clone()?, grant: rule.grant.clone() }));
        let commands = CommandRules::new(before_catch_all.collect(), Precedence::First, whole(SHELL));
        let approved = rules().filter(|rule| rule.grant.access == Access::Yes).filter_map(|rule| {
            let (server, tool) =
                rule.server.as_deref().map(|server| (server, Some(&*rule.tool))).or_else(|| mcp_name(&rule.tool))?;
            mcp::approved(server, tool, rule.grant.place.clone()?)
        });
        Rights {
            edit: right(ToolKind::Edit),
            shell: commands.shell().into(),
            network: right(ToolKind::Network),
            delegate: Grant::by_default(Access::Yes, "subagents can be started").into(),
            commands: Arc::new(commands),
            tools: approved.collect(),
            ..Rights::default()
        }
    }

    fn unruled(&self, tool: &str) -> Grant {
        match &self.auto_edit {
            Some(place) if TABLE.lists("auto-edit-allows", tool) => {
                Grant::new(Access::Yes, Via::Mode, "auto_edit", place.clone())
            }
            _ if TABLE.lists("asks", tool) => Grant::by_default(Access::Ask, "it needs approval"),
            _ => Grant::by_default(Access::Yes, format!("`{tool}` needs no approval")),
        }
    }
}

fn ignored(key: &str, place: Place, instead: &str) -> Control {
    Control::new(Effect::Restriction, Reach::Session, None, key, key, place).ignored(instead)
}

fn from_settings(layers: Layers<'_>, session: &mut Session) -> Vec<Rule> {
    let mut rules = Vec::new();
    for (key, access, rank) in LISTS {
        for name in layers.each(&["tools", key]).flat_map(|list| tools::names(list, &[])) {
            let (tool, prefix) = split_call(&name.value);
            if prefix.is_some() && access == Access::No {
                let instead = "a `[[rule]]` with `commandPrefix`, in a file that `policyPaths` names";
                session.controls.push(ignored(&name.value, name.place.clone(), instead));
                continue;
            }
            rules.push(Rule::new(tool, prefix.map(Matcher::prefix), rank, access, &name));
            // Allowing some commands denies the others.
            rules.extend(
                prefix
                    .filter(|_| access == Access::Yes)
                    .map(|_| Rule::new(tool, None, TRUSTED_SERVER, Access::No, &name)),
            );
        }
    }
    let trusted = layers.table(&["mcpServers"]).into_iter().filter_map(|server| {
        let trust = server.get("trust").filter(|trust| trust.node().as_bool() == Some(true))?;
        Some(trust.place().holding(server.key().to_owned()))
    });
    let allowed = layers.each(&["mcp", "allowed"]).flat_map(|list| tools::names(list, &[]));
    rules.extend(trusted.chain(allowed).map(|server| Rule {
        server: Some(server.value.clone()),
        ..Rule::new("*", None, TRUSTED_SERVER, Access::Yes, &server)
    }));
    rules
}

fn policy_files(site: &Site<'_>, layers: Layers<'_>, session: &mut Session) -> Vec<String> {
    let mut files = Vec::new();
    for written in layers.each(&["policyPaths"]).flat_map(Setting::texts) {
        let path = paths::resolve(site.scope, written.value).filter(|_| !paths::is_absolute(written.value));
        match path.map(|path| (site.files.lookup(&path), path)) {
            Some((Lookup::File(_), path)) => files.push(path),
            Some((Lookup::Folder(_), path)) => files.extend(site.files.below(&path, ".toml", FolderLinks::Skip)),
            Some((Lookup::Missing, path)) if !site.files.is_ignored(&path) => {
                session.missing_files.push(written.place.holding(path))
            }
            _ => {
                let defect = Defect::new(
                    DefectKind::Outside,
                    FileKind::Rules,
                    "the policy file is not part of the repository",
                    written.place,
                );
                session.defects.push(defect.on(Host::Gemini, Outcome::Unknown));
            }
        }
    }
    files
}

/// One faulty rule drops the whole file.
fn from_file(site: &Site<'_>, document: &Document, session: &mut Session) -> Vec<Rule> {
    session.controls.extend(
        Setting::find(document, &["rules"]).map(|rules| ignored("rules", rules.place(), "`[[rule]]` with `decision`")),
    );
    let items: Vec<_> = Setting::find(document, &["rule"]).into_iter().flat_map(Setting::item_documents).collect();
    let known = session.defects.len();
    for item in &items {
        session.defects.extend(site.misfits("rule", item, FileKind::Rules, |defect| {
            Some(if defect.kind == DefectKind::UnknownKey { Outcome::KeyIgnored } else { Outcome::FileSkipped })
        }));
        let missing = ["toolName", "decision", "priority"].into_iter().filter(|key| item.root.get(key).is_none());
        session.defects.extend(missing.map(|key| {
            Defect::new(DefectKind::MissingKey, FileKind::Rules, key, item.source.place(item.root.span))
                .on(Host::Gemini, Outcome::FileSkipped)
        }));
    }
    if session.defects[known..].iter().any(|defect| defect.outcome == Outcome::FileSkipped) {
        return Vec::new();
    }
    items.iter().flat_map(|item| of_item(item, session)).collect()
}

fn of_item(item: &Document, session: &mut Session) -> Vec<Rule> {
    let get = |key| Setting::find(item, &[key]);
    let list = |key| get(key).map(|list| tools::names(list, &[])).unwrap_or_default();
    let text = |key| get(key).and_then(Setting::text).map(|text| text.map(|text| (*text).to_owned()));
    let access = match text("decision").as_ref().map(|decision| decision.value.as_str()) {
        Some("allow") => Access::Yes,
        Some("deny") => Access::No,
        _ => Access::Ask,
    };
    if get("modes").is_some() && !list("modes").iter().any(|mode| matches!(mode.value.as_str(), "default" | "autoEdit"))
    {
        return Vec::new();
    }
    let mut narrowed: Vec<_> =
        list("commandPrefix").into_iter().map(|prefix| (Matcher::prefix(&prefix.value), prefix)).collect();
    if let Some(pattern) = text("commandRegex").or_else(|| text("argsPattern")) {
        // The host puts the pattern after the start of the command, where `^` can't match.
        let is_dead = get("commandRegex").is_some() && pattern.value.starts_with('^');
        let regex = get("commandRegex").and_then(|_| Matcher::regex(&format!("^(?:{})", pattern.value)));
        let is_for_shell = list("toolName").iter().any(|tool| tool.value == SHELL || tool.value == "*");
        match regex {
            Some(regex) if !is_dead => narrowed.push((regex, pattern)),
            _ => {
                if is_dead && access != Access::Yes {
                    session.controls.push(ignored("commandRegex", pattern.place, "the pattern without `^`"));
                } else if !is_dead && access == Access::Yes && is_for_shell {
                    let detail = "rolelint can't tell which commands this pattern allows";
                    let defect = Defect::new(DefectKind::Computed, FileKind::Rules, detail, pattern.place);
                    session.defects.push(defect.on(Host::Gemini, Outcome::Unknown));
                }
                return Vec::new();
            }
        }
    }
    let rank = item.root.get("priority").and_then(|priority| priority.as_integer()).unwrap_or_default();
    let mut rules = Vec::new();
    for tool in list("toolName") {
        let for_commands = narrowed
            .iter()
            .map(|(matcher, written)| Rule::new(&tool.value, Some(matcher.clone()), rank, access, written));
        let whole = narrowed.is_empty().then(|| Rule::new(&tool.value, None, rank, access, &tool));
        let own = |key| text(key).map(|text| text.value);
        rules.extend(for_commands.chain(whole).map(|rule| Rule {
            server: own("mcpName"),
            subagent: own("subagent"),
            ..rule
        }));
    }
    rules
}
