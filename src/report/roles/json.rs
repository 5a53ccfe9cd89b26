//! `roles --format json`.

use std::io;

use serde::{Serialize, Serializer};

use super::{Entry, detail};
use crate::model::{Access, Host, RoleKind, Via, WriteMode};
use crate::report::json::{Position, write_lines};
use crate::setup::RoleAbilities;

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    scope: &'a str,
    host: Host,
    kind: RoleKind,
    path: &'a str,
    declared: Option<WriteMode>,
    loaded: bool,
    #[serde(serialize_with = "accesses")]
    can: &'a RoleAbilities,
    #[serde(serialize_with = "grants", skip_serializing_if = "Option::is_none")]
    grants: Option<&'a RoleAbilities>,
}

#[derive(Serialize)]
struct Reason<'a> {
    access: Access,
    via: Via,
    what: &'a str,
    #[serde(flatten)]
    at: Option<Position<'a>>,
}

fn accesses<S: Serializer>(abilities: &&RoleAbilities, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(abilities.iter().map(|(capability, right)| (capability, right.access())))
}

fn grants<S: Serializer>(abilities: &Option<&RoleAbilities>, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(abilities.iter().flat_map(|abilities| abilities.iter()).map(|(capability, right)| {
        let reasons = detail::deciding(right).into_iter().map(|grant| Reason {
            access: grant.access,
            via: grant.via,
            what: &grant.what,
            at: grant.place.as_ref().map(Position::from),
        });
        (capability, reasons.collect::<Vec<_>>())
    }))
}

pub fn write(out: &mut dyn io::Write, entries: &[Entry<'_>], in_detail: bool) -> io::Result<()> {
    write_lines(out, "\"roles\"", entries, |Entry { role, abilities }| Row {
        name: &role.name.value,
        scope: &role.scope,
        host: role.host,
        kind: role.standing.kind,
        path: role.path(),
        declared: role.standing.declared.as_ref().map(|declared| declared.mode),
        loaded: !role.is_dropped,
        can: abilities,
        grants: in_detail.then_some(abilities),
    })
}
