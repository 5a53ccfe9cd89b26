//! Whom a name stands for: a role of a profile, the registry or the policy, a host's own agent, a kind, a person.

use std::borrow::Cow;
use std::hash::Hasher;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use crate::keyword::{Keyword, closest};
use crate::model::registry::Row;
use crate::model::{Host, RoleKind, fold_name};
use crate::setup::Setup;
use crate::{hosts, instructions, paths};

/// In a shorter name, one letter makes another word.
const MISSPELT_LENGTHS: std::ops::Range<usize> = 5..64;

pub struct Roster<'a> {
    setup: &'a Setup<'a>,
    /// The first row of each folded name.
    rows: FxHashMap<Cow<'a, str>, &'a Row>,
    unparsed: OnceLock<FxHashSet<String>>,
    kinds: OnceLock<FxHashSet<RoleKind>>,
    defined_elsewhere: OnceLock<FxHashSet<String>>,
    slips: OnceLock<FxHashMap<u64, &'a str>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Addressee {
    /// By its folded name.
    Role(String, RoleKind),
    Kind(RoleKind),
    /// A tester or a reviewer.
    Verifier,
    /// A person, or the main agent.
    Outsider,
}

impl<'a> Roster<'a> {
    pub fn new(setup: &'a Setup<'a>) -> Self {
        let rows = setup.instructions.registry.iter().flat_map(|registry| registry.rows.iter().rev());
        let rows = rows.map(|row| (fold_name(&row.name.value), row)).collect();
        Self {
            setup,
            rows,
            unparsed: OnceLock::new(),
            kinds: OnceLock::new(),
            defined_elsewhere: OnceLock::new(),
            slips: OnceLock::new(),
        }
    }

    pub fn row(&self, name: &str) -> Option<&'a Row> {
        self.rows.get(&*fold_name(name)).copied()
    }

    /// The policy decides, then the registry's own column, then the name.
    pub fn kind(&self, name: &str) -> RoleKind {
        let in_policy = self.setup.policy.role(name).and_then(|role| role.kind.as_ref());
        in_policy.or_else(|| self.row(name)?.kind.as_ref()).map_or_else(|| RoleKind::of_name(name), |kind| kind.value)
    }

    /// A profile that doesn't parse stands for its file name, and for any name that it seems to give itself.
    pub fn has_profile(&self, name: &str) -> bool {
        let unparsed = || {
            let broken = self.setup.roles().filter(|role| !role.is_readable);
            let sources: FxHashMap<_, _> = broken.map(|role| (role.path(), &role.name.place.source)).collect();
            let values = sources
                .into_values()
                .flat_map(|source| source.text.lines())
                .filter_map(|line| line.trim_start().strip_prefix("name")?.trim_start().strip_prefix([':', '=']));
            values.map(|value| fold_name(value.trim_matches([' ', '"', '\''])).into_owned()).collect()
        };
        self.setup.roles_named(name).next().is_some() || self.unparsed.get_or_init(unparsed).contains(&*fold_name(name))
    }

    /// Whether a config that can't be read may declare more roles.
    pub fn is_partial(&self) -> bool {
        self.setup.sessions.iter().any(|session| session.is_partly_unread)
    }

    pub fn has_kind(&self, kind: RoleKind) -> bool {
        let of_profiles = self.setup.roles().map(|role| role.standing.kind);
        let kinds = || of_profiles.chain(self.listed_names().map(|name| self.kind(name))).collect();
        self.kinds.get_or_init(kinds).contains(&kind)
    }

    fn listed_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let rows = self.setup.instructions.registry.iter().flat_map(|registry| &registry.rows);
        let in_policy = self.setup.policy.stated_roles().map(|(name, _)| name);
        rows.map(|row| &row.name).chain(in_policy).map(|name| name.value.as_str())
    }

    /// Whether a profile, the registry or the policy has a role of this name.
    pub fn has(&self, name: &str) -> bool {
        // The default policy speaks of a role that a team need not have.
        let in_policy = || {
            self.setup.policy.role(name).is_some_and(|role| {
                let is_default = role.critical.as_ref().is_some_and(|critical| critical.place.is_built_in());
                !is_default || self.setup.policy.stated_roles().any(|(own, _)| fold_name(&own.value) == fold_name(name))
            })
        };
        self.row(name).is_some() || self.has_profile(name) || in_policy()
    }

    /// What a word stands for among the team's roles and the words for kinds and people.
    pub fn in_team(&self, word: &str) -> Option<Addressee> {
        let role = |name: &str| self.has(name).then(|| Addressee::Role(fold_name(name).into_owned(), self.kind(name)));
        role(word).or_else(|| match instructions::usual_name(word) {
            Some("verifier") => Some(Addressee::Verifier),
            Some(usual) => role(usual).or_else(|| {
                // «архитектору» speaks of whoever does that job, while `architect` is a name.
                let kind = RoleKind::parse(usual).or_else(|| (!word.is_ascii()).then(|| RoleKind::of_name(usual)))?;
                (!kind.is_verifier() || self.has_kind(kind)).then_some(Addressee::Kind(kind))
            }),
            None => instructions::is_no_role(word).then_some(Addressee::Outsider),
        })
    }

    /// As [`Self::in_team`], with the agents that hosts bring along.
    pub fn addressee(&self, name: &str) -> Option<Addressee> {
        let built_in = || is_built_in(name).then(|| Addressee::Role(fold_name(name).into_owned(), self.kind(name)));
        self.in_team(name).or_else(built_in)
    }

    /// Whether the repository has an agent or a skill of this name that is no host's role, such as one of its product.
    pub fn is_defined_elsewhere(&self, name: &str) -> bool {
        let collect = || {
            let files = &self.setup.files;
            let is_for_agents =
                |folder: &str| ["agent", "skill", "persona", "prompt"].iter().any(|word| folder.contains(word));
            let profiles: FxHashSet<_> = self.setup.roles().map(|role| role.path()).collect();
            let mut names = FxHashSet::default();
            for folder in files.folders().filter(|folder| is_for_agents(folder)) {
                let entries = files.list(folder).filter(|(name, _)| !profiles.contains(&*paths::join(folder, name)));
                names.extend(entries.map(|(name, _)| without_agent(name.split('.').next().unwrap_or(name))));
            }
            names
        };
        self.defined_elsewhere.get_or_init(collect).contains(&without_agent(name))
    }

    /// The role whose name differs from this one by a single slip of the finger.
    pub fn one_slip_from(&self, name: &str) -> Option<&'a str> {
        let index = || {
            let names = self
                .setup
                .roles()
                .map(|role| role.name.value.as_str())
                .filter(|name| MISSPELT_LENGTHS.contains(&name.len()));
            names.flat_map(|name| less_a_letter(name).map(move |short| (short, name))).collect()
        };
        let index = self.slips.get_or_init(index);
        less_a_letter(name)
            .filter_map(|short| index.get(&short).copied())
            .find(|own| strsim::osa_distance(own, name) == 1)
    }

    /// The role that a name is most likely a misspelling or a short form of.
    pub fn closest(&self, name: &str) -> Option<&'a str> {
        let names = || self.setup.roles().map(|role| role.name.value.as_str());
        let same_file = || self.setup.roles().find(|role| paths::stem(role.path()).eq_ignore_ascii_case(name));
        let longer = || names().find(|other| other.strip_suffix(name).is_some_and(|start| start.ends_with(['-', '_'])));
        closest(name, names()).or_else(|| Some(same_file()?.name.value.as_str())).or_else(longer)
    }
}

/// Hashes of the name, and of it without each of its letters. Two names that one slip parts have one in common.
fn less_a_letter(name: &str) -> impl Iterator<Item = u64> {
    let without = |gap| {
        let mut hasher = FxHasher::default();
        name.char_indices().filter(|(at, _)| *at != gap).for_each(|(_, letter)| hasher.write_u32(letter.into()));
        hasher.finish()
    };
    name.char_indices().map(|(at, _)| at).chain([name.len()]).map(without)
}

fn without_agent(name: &str) -> String {
    fold_name(name).trim_end_matches("-agent").to_owned()
}

pub fn is_built_in(name: &str) -> bool {
    let name = fold_name(name);
    Host::ALL.iter().flat_map(|&host| hosts::built_in_roles(host)).any(|own| fold_name(own) == name)
}

impl Addressee {
    /// Whether work that goes here may reach a role of this kind.
    pub fn may_be(&self, kind: RoleKind) -> bool {
        match self {
            Self::Role(_, own) | Self::Kind(own) => *own == kind,
            Self::Verifier => kind.is_verifier(),
            Self::Outsider => false,
        }
    }
}
