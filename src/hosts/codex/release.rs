//! What differs between releases of Codex.

use super::TABLE;
use crate::model::{Host, Policy, Version};

/// The release that the policy names, or else the newest known.
#[derive(Clone, Copy)]
pub struct Release<'a>(Option<&'a Version>);

impl<'a> Release<'a> {
    pub fn of(policy: &'a Policy) -> Self {
        Self(policy.version(Host::Codex))
    }

    fn compare(self, other: &str, test: fn(&Version, &Version) -> bool) -> bool {
        self.0.is_some_and(|own| Version::try_from(other.to_owned()).is_ok_and(|other| test(own, &other)))
    }

    fn is_before(self, other: &str) -> bool {
        self.compare(other, Version::is_before)
    }

    pub fn is_newer_than_known(self) -> bool {
        self.0.is_some_and(|own| own.is_after(&TABLE.version))
    }

    /// Up to 0.148 a role's MCP servers, environment and web search replace the session's.
    pub fn applies_role_tools(self) -> bool {
        self.is_before("0.149")
    }

    pub fn spawns_linked_roles(self) -> bool {
        self.is_before("0.149")
    }

    /// Whether a role's `profile` key still selects a `[profiles.*]` table.
    pub fn applies_role_profile(self) -> bool {
        self.is_before("0.144")
    }

    pub fn has_long_thread_key(self) -> bool {
        !self.is_before("0.145")
    }

    /// Only the newest release is known to refuse `approval_policy = "untrusted"`.
    pub fn refuses_untrusted(self) -> bool {
        !self.is_before("0.177")
    }

    /// Top-level keys of the newest release that this one lacks.
    pub fn lacked_keys(self) -> impl Iterator<Item = &'static str> {
        self.listed("absent up to ", |own, last| !own.is_after(last))
    }

    /// Top-level keys that this release has and the newest one lacks.
    pub fn extra_keys(self) -> impl Iterator<Item = &'static str> {
        self.listed("present before ", Version::is_before)
    }

    fn listed(self, heading: &'static str, test: fn(&Version, &Version) -> bool) -> impl Iterator<Item = &'static str> {
        let lists = self.0.into_iter().flat_map(|_| &TABLE.lists);
        let applying =
            lists.filter(move |(name, _)| name.strip_prefix(heading).is_some_and(|other| self.compare(other, test)));
        applying.flat_map(|(_, keys)| keys.items.iter().map(String::as_str))
    }
}
