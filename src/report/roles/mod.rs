//! `rolelint roles`: what each role can do.

mod detail;
mod json;
mod table;
mod team;

use std::io;
use std::sync::Arc;

pub use detail::markdown as role_as_markdown;

use super::WriteColor;
use crate::model::{Access, Role, fold_name};
use crate::setup::{Capability, RoleAbilities, Setup};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A table; with a name, the lines that give each right
    #[default]
    Text,
    Json,
    /// A registry table that `check` accepts
    Markdown,
    /// A diagram of hand-offs and delegation
    Mermaid,
}

/// A role on one host, with what it can do there.
pub struct Entry<'a> {
    pub role: &'a Role,
    pub abilities: Arc<RoleAbilities>,
}

impl Entry<'_> {
    fn access(&self, capability: Capability) -> Access {
        self.abilities.get(capability).access()
    }

    /// Whether it is declared read-only and yet has this way to write.
    fn is_at_odds(&self, capability: Capability) -> bool {
        let is_way_to_write = match capability {
            Capability::Edit => true,
            Capability::Shell => self.role.doors.iter().any(|door| door.kind == crate::model::DoorKind::Shell),
            _ => false,
        };
        is_way_to_write && self.role.is_read_only() && self.access(capability) > Access::Guarded
    }
}

/// Every role, or those of one name. The same role on several hosts stands together.
pub fn entries<'a>(setup: &'a Setup<'_>, name: Option<&str>) -> Vec<Entry<'a>> {
    let wanted = name.map(fold_name);
    let is_wanted = |role: &Role| wanted.as_ref().is_none_or(|wanted| *wanted == fold_name(&role.name.value));
    let mut entries: Vec<_> =
        setup.abilities_where(&is_wanted).of_roles().map(|(role, abilities)| Entry { role, abilities }).collect();
    entries.sort_by_cached_key(|entry| (&entry.role.scope, fold_name(&entry.role.name.value), entry.role.host));
    entries
}

/// `in_detail` adds the lines behind each right, in the formats that can show them.
pub fn write(
    out: &mut dyn WriteColor,
    setup: &Setup<'_>,
    entries: &[Entry<'_>],
    format: Format,
    in_detail: bool,
) -> io::Result<()> {
    match format {
        Format::Text if in_detail => detail::text(out, entries),
        Format::Text => table::write(out, entries),
        Format::Json => json::write(out, entries, in_detail),
        Format::Markdown => team::registry(out, setup, entries),
        Format::Mermaid => team::diagram(out, setup, entries),
    }
}
