//! Who is what: each role's kind, and whether anything declares it read-only.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Setup;
use crate::model::{Declaration, Declarer, Role, Standing, WriteMode, fold_name};
use crate::paths;

impl Setup<'_> {
    pub(super) fn settle_standings(&mut self) {
        let rows = self.instructions.registry.iter().flat_map(|registry| &registry.rows);
        let mut listed = FxHashMap::default();
        for (row, mode) in rows.filter_map(|row| Some((row, row.mode.as_ref()?))) {
            let declaration = Declaration { mode: mode.value, by: Declarer::Registry, place: mode.place.clone() };
            let first = listed.entry(fold_name(&row.name.value)).or_insert_with(|| declaration.clone());
            if mode.value < first.mode {
                *first = declaration;
            }
        }
        let registry_scope = self.instructions.registry.as_ref().map_or("", |registry| &registry.scope);
        let standing = |role: &Role| {
            let name = &role.name.value;
            let in_policy = self.policy.role(name).and_then(|policy| policy.access.as_ref());
            let in_policy =
                in_policy.map(|mode| Declaration { mode: mode.value, by: Declarer::Policy, place: mode.place.clone() });
            let in_registry = listed.get(&fold_name(name)).filter(|_| paths::is_within(&role.scope, registry_scope));
            let is_twin = |other: &&Role| other.scope == role.scope && other.host != role.host;
            let in_profiles =
                std::iter::once(role).chain(self.roles_named(name).filter(is_twin)).filter_map(own_declaration);
            let declared =
                in_policy.into_iter().chain(in_registry.cloned()).chain(in_profiles).min_by_key(|one| one.mode);
            Standing { kind: self.policy.kind_of(name), declared }
        };
        let standings: Vec<_> = self.par_roles().map(standing).collect();
        drop(listed);
        for (role, standing) in self.sessions.iter_mut().flat_map(|session| &mut session.roles).zip(standings) {
            role.standing = standing;
        }
    }
}

/// How a profile itself declares its role read-only.
pub fn own_declaration(role: &Role) -> Option<Declaration> {
    let by_setting = role.restriction.as_ref().map(|restriction| (Declarer::Setting, restriction.place.clone()));
    let by_prose = || {
        let claim = role.writings().find_map(|writing| Some(writing.passage.place(writing.reading.read_only_claim?)));
        claim.map(|place| (Declarer::Prose, place))
    };
    by_setting.or_else(by_prose).map(|(by, place)| Declaration { mode: WriteMode::ReadOnly, by, place })
}
