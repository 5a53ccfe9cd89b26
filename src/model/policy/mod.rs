//! The team's policy: `rolelint.toml` over the built-in defaults.

mod values;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;

pub use values::{Date, Level, Pattern, Patterns, Routing};

use super::{Action, Host, RoleKind, Version, WriteMode, fold_name};
use crate::failure::{Failure, Result};
use crate::globs::Globs;
use crate::source::{Located, Source};
use crate::syntax::typed::{self, Table};
use crate::workspace::{Files, POLICY_FILE, Snapshot};

/// rolelint's policy file. Every key is optional.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Policy {
    /// The most subagents that may run at once.
    pub max_subagents: Located<u32>,
    /// With "on-demand", no role may invite automatic use.
    pub routing: Located<Routing>,
    /// The file whose table lists the roles.
    pub registry: Option<Located<String>>,
    /// Folders with the project's own rule files.
    pub rule_dirs: Located<Vec<Located<String>>>,
    /// Paths that are not checked.
    pub exclude: Patterns,
    /// The hosts in use, each with its version.
    pub hosts: Table<Host, Located<Version>>,
    /// More places with profiles, by host.
    pub profiles: Table<Host, Patterns>,
    /// What the team says of each role.
    pub roles: Table<String, RolePolicy>,
    pub main: MainPolicy,
    /// The team's own commands for each action, beside the built-in ones.
    pub actions: Table<Action, Vec<Located<String>>>,
    pub cards: CardPolicy,
    pub guard: GuardPolicy,
    /// The level of a rule or a group. A rule beats its group.
    pub rules: Table<String, Located<Level>>,
    /// Exceptions.
    pub allow: Vec<Located<Exception>>,
    /// Positions in `roles`, by folded name.
    #[serde(skip)]
    role_index: FxHashMap<String, usize>,
}

#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct RolePolicy {
    /// What the role is for. By default its name tells.
    pub kind: Option<Located<RoleKind>>,
    /// Whether the role is read-only.
    pub access: Option<Located<WriteMode>>,
    /// The roles or kinds that get its work next.
    pub hands_off_to: Option<Located<Vec<Located<String>>>>,
    /// Actions that the role is deliberately given.
    pub may: Vec<Located<Action>>,
    /// Where its cards may write.
    pub paths: Option<Located<Patterns>>,
    /// What a read-only role or a verifier may still write, such as its reports.
    pub writes: Patterns,
    /// Its work always needs a tester and a reviewer.
    pub critical: Option<Located<bool>>,
    /// Texts that its profile must hold.
    pub must_say: Vec<Located<String>>,
}

/// What is for the main agent alone.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MainPolicy {
    /// Commands that no role may run.
    pub may: Vec<Located<String>>,
}

/// Task cards.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct CardPolicy {
    /// Where cards are. By default: the usual folders, and those of GSD, spec-kit and Backlog.md.
    pub paths: Option<Located<Patterns>>,
    /// Holds every card to the whole verification flow.
    pub strict: Located<bool>,
    /// A card that can write one of these paths needs a reviewer.
    pub critical_paths: Patterns,
    /// More labels for each field of a card.
    pub labels: Table<String, Vec<Located<String>>>,
    /// More words for each status.
    pub statuses: Table<String, Vec<Located<String>>>,
}

/// What `rolelint guard` lets a read-only role use, beside what it knows.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct GuardPolicy {
    /// Commands that only read, each by its first words.
    pub read_commands: Vec<Located<String>>,
    /// MCP and other tools that only read; `*` stands for any text.
    pub read_tools: Vec<Located<String>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Exception {
    /// The rule or group that is excepted.
    pub rule: Located<String>,
    /// Why. Without a reason the exception hides nothing.
    #[serde(default)]
    pub reason: String,
    /// Only for this role.
    pub role: Option<String>,
    /// Only in this file, folder or glob.
    pub path: Option<Pattern>,
    /// The last day on which it holds.
    pub until: Option<Date>,
}

impl Policy {
    pub fn load(snapshot: &Snapshot) -> Result<Self> {
        let files = Files::shallow(snapshot, Globs::default(), &[]);
        if files.kind(POLICY_FILE).is_none() {
            return Self::built_in();
        }
        Self::parse(typed::source_of(&files.read(POLICY_FILE))?)
    }

    pub fn built_in() -> Result<Self> {
        Self::default().over_defaults()
    }

    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        typed::read::<Self>(source)?.over_defaults()
    }

    fn over_defaults(mut self) -> Result<Self> {
        fn fill<T>(own: &mut Located<T>, default: Located<T>) {
            if own.place.is_built_in() {
                *own = default;
            }
        }
        let defaults: Self = typed::built_in(crate::data::json!("model/policy/defaults"));
        fill(&mut self.max_subagents, defaults.max_subagents);
        fill(&mut self.routing, defaults.routing);
        fill(&mut self.rule_dirs, defaults.rule_dirs);
        fill(&mut self.cards.strict, defaults.cards.strict);
        self.roles.0.extend(defaults.roles.0);
        for index in 0..self.roles.0.len() {
            let (name, role) = self.roles.0[index].clone();
            let first = *self.role_index.entry(fold_name(&name.value).into_owned()).or_insert(index);
            let (first_name, own) = &mut self.roles.0[first];
            if first != index && !name.place.is_built_in() {
                let message = format!("`{}` and `{}` name the same role", first_name.value, name.value);
                return Err(Failure::in_file(name.place, message).with_help("keep one table for it"));
            }
            own.critical = own.critical.take().or(role.critical);
        }
        let commands = self.actions.0.iter().flat_map(|(_, commands)| commands).chain(&self.main.may);
        match commands.chain(&self.guard.read_commands).find(|command| command.value.trim().is_empty()) {
            Some(blank) => Err(Failure::in_file(blank.place.clone(), "a command can't be empty")),
            None => Ok(self),
        }
    }

    pub fn role(&self, name: &str) -> Option<&RolePolicy> {
        self.role_index.get(&*fold_name(name)).map(|&index| &self.roles.0[index].1)
    }

    /// The roles that the project's own file names.
    pub fn stated_roles(&self) -> impl Iterator<Item = &(Located<String>, RolePolicy)> {
        self.roles.0.iter().filter(|(name, _)| !name.place.is_built_in())
    }

    pub fn kind_of(&self, name: &str) -> RoleKind {
        self.role(name).and_then(|role| role.kind.as_ref()).map_or_else(|| RoleKind::of_name(name), |kind| kind.value)
    }

    /// Whether a role is deliberately given an action.
    pub fn gives(&self, name: &str, action: Action) -> bool {
        self.role(name).is_some_and(|role| role.may.iter().any(|given| given.value == action))
    }

    /// The stated version of a host, if that is not simply the latest.
    pub fn version(&self, host: Host) -> Option<&Version> {
        self.hosts.get(&host).map(|version| &version.value).filter(|version| !version.is_latest())
    }
}

#[cfg(test)]
mod tests {
    use miette::Diagnostic;

    use super::*;

    fn parse(text: &str) -> Result<Policy> {
        Policy::parse(&Source::new(POLICY_FILE, text))
    }

    #[test]
    fn defaults_fill_what_the_file_leaves_out() {
        let policy = parse("routing = 'on-demand'\nroles.Production_Release.may = ['push']\n").unwrap();
        assert_eq!((policy.max_subagents.value, policy.routing.value), (3, Routing::OnDemand));
        assert!(policy.gives("production-release", Action::Push));
        assert!(policy.role("production-release").unwrap().critical.as_ref().unwrap().value);
        assert_eq!(policy.stated_roles().count(), 1);
    }

    #[test]
    fn mistakes_get_a_span_and_a_suggestion() {
        let cases = [
            ("max-subagent = 6", "max-subagent", "max-subagents"),
            ("[hosts]\nclaud = '2'", "claud", "claude"),
            ("[roles.a]\nmay = ['psh']", "'psh'", "push"),
        ];
        for (text, marked, meant) in cases {
            let failure = parse(text).unwrap_err();
            assert_eq!(failure.place().unwrap().text(), marked);
            assert_eq!(failure.help().unwrap().to_string(), format!("did you mean `{meant}`?"));
        }
        assert_eq!(parse("exclude = ['ok', 'a[']").unwrap_err().place().unwrap().text(), "'a['");
    }

    #[test]
    fn a_date_may_be_quoted() {
        let until = |text| parse(&format!("[[allow]]\nrule = 'r'\nuntil = {text}")).unwrap().allow[0].value.until;
        assert_eq!(until("2030-06-30"), until("'2030-06-30'"));
        assert_eq!(until("2030-06-30").unwrap().to_string(), "2030-06-30");
    }
}
