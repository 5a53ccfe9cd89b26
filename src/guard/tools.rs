//! Tools other than the shell and patches.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Hold, Verdict, is_listed, quoted};
use crate::data;
use crate::model::policy::GuardPolicy;
use crate::model::{Matcher, RoleKind};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    Shell,
    Patch,
    Spawn,
    Direct,
    Edit,
    Read,
    Unknown,
}

#[derive(Deserialize)]
struct Table {
    namespaces: String,
    purposes: BTreeMap<Purpose, String>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| data::table!("guard/tools"));

pub fn purpose(tool: &str) -> Purpose {
    let bare = TABLE.namespaces.split(' ').find_map(|namespace| tool.strip_prefix(namespace)).unwrap_or(tool);
    TABLE.purposes.iter().find(|(_, names)| is_listed(names, bare)).map_or(Purpose::Unknown, |(purpose, _)| *purpose)
}

pub fn review(tool: &str, hold: Hold, kind: RoleKind, policy: &GuardPolicy) -> Verdict {
    // People write `mcp__docs__search` as `docs/search` too.
    let short = tool.strip_prefix("mcp__").map(|rest| rest.replacen("__", "/", 1));
    let is_meant =
        |pattern: &str| short.as_deref().into_iter().chain([tool]).any(|name| Matcher::wildcard(pattern, name));
    let cause = match (purpose(tool), hold) {
        _ if policy.read_tools.iter().any(|pattern| is_meant(pattern.value.trim())) => return Ok(()),
        (Purpose::Edit, _) => "edits files",
        (Purpose::Read, _) | (_, Hold::NoEdits) => return Ok(()),
        (Purpose::Direct, _) if kind == RoleKind::Coordinator => return Ok(()),
        (Purpose::Direct, _) => "could hand work to a writer",
        _ => "is not among the policy's `guard.read-tools`",
    };
    Err(format!("the tool {} {cause}", quoted(tool)))
}
