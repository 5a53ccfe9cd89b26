//! One host in one scope, and the steps that its reader shares with the others.

use std::sync::Arc;

use super::settings::{Format, SettingsFile};
use super::table::HostTable;
use super::{Found, delegation, reader};
use crate::model::{Control, Defect, DefectKind, Effect, FileKind, Host, Limit, Outcome, Policy, Reach, Session};
use crate::paths;
use crate::syntax::Document;
use crate::workspace::Files;

#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub(super) files: &'a Files<'a>,
    pub(super) policy: &'a Policy,
    pub(super) host: Host,
    pub(super) scope: &'a str,
    /// Profiles that the policy lists outside the host's own folders.
    pub(super) collected: &'a [String],
    /// The caller wants the session even if the scope holds nothing for the host.
    pub(super) is_wanted: bool,
}

impl Site<'_> {
    pub(super) fn table(&self) -> &'static HostTable {
        (reader(self.host).table)()
    }

    /// `path` from the scope, if something is there.
    pub(super) fn find(&self, path: &str) -> Option<String> {
        Some(paths::join(self.scope, path)).filter(|path| self.files.has(path))
    }

    /// This host in each folder from the root down to the scope.
    pub(super) fn lineage(&self) -> impl DoubleEndedIterator<Item = Site<'_>> {
        paths::from_root(self.scope).map(|scope| Site { scope, collected: &[], ..*self })
    }

    /// Whether the team uses `host` here: the policy lists it, or lists none and one of `own` is there.
    pub(super) fn uses(&self, host: Host, own: &[&str]) -> bool {
        let hosts = &self.policy.hosts;
        hosts.get(&host).is_some() || (hosts.0.is_empty() && own.iter().any(|path| self.find(path).is_some()))
    }

    /// Whether the policy names a release of this host that is older than `release`.
    pub(super) fn is_before(&self, release: &str) -> bool {
        let release = release.to_owned().try_into().unwrap_or_default();
        self.policy.version(self.host).is_some_and(|stated| stated.is_before(&release))
    }

    /// Whether the policy names a release that is newer than the host's table.
    pub(super) fn is_newer(&self) -> bool {
        self.policy.version(self.host).is_some_and(|stated| stated.is_after(&self.table().version))
    }

    /// Adds a settings file of the scope to the session. `if_broken` is what the host does when it can't read it.
    pub(super) fn config(
        &self,
        path: &str,
        format: Format,
        if_broken: Outcome,
        session: &mut Session,
    ) -> Option<Arc<Document>> {
        let file = SettingsFile::read(self, &self.find(path)?, format);
        session.is_partly_unread |= file.broken.is_some();
        session.defects.extend(file.broken.clone().map(|defect| defect.on(self.host, if_broken)));
        session.controls.extend(self.table().controls(&file.document, None));
        session.configs.push(Arc::clone(&file.document));
        Some(Arc::clone(&file.document))
    }

    /// What doesn't fit the table's `keys`, each with what `outcome` says that the host does; `None` is no matter.
    pub(super) fn misfits(
        &self,
        keys: &str,
        document: &Document,
        file: FileKind,
        outcome: impl Fn(&Defect) -> Option<Outcome>,
    ) -> Vec<Defect> {
        let judged = self.table().keys(keys).check(document, file).into_iter().filter_map(|mut defect| {
            let outcome = outcome(&defect)?;
            if self.is_newer() && matches!(defect.kind, DefectKind::UnknownKey | DefectKind::BadValue) {
                defect.kind = DefectKind::NewerKey;
            }
            Some(defect.on(self.host, outcome))
        });
        judged.collect()
    }

    /// An ignored key that is one slip away from a key that restricts was meant as that.
    fn add_misspelt_restrictions(&self, defects: &[Defect], role: Option<&str>, controls: &mut Vec<Control>) {
        let reach = if role.is_some() { Reach::Role } else { Reach::Session };
        let ignored =
            defects.iter().filter(|it| (it.kind, it.outcome) == (DefectKind::UnknownKey, Outcome::KeyIgnored));
        for Defect { detail: key, place, expected, .. } in ignored {
            let is_slip = |meant: &&str| {
                self.table().lists("restricting-keys", meant)
                    && strsim::osa_distance(&key.to_lowercase(), &meant.to_lowercase()) <= 1
                    && controls.iter().all(|control| control.place != *place)
            };
            if let Some(meant) = expected.as_deref().filter(is_slip) {
                let control = Control::new(Effect::Restriction, reach, role, key, "", place.clone());
                controls.push(control.ignored(&format!("`{meant}`")));
            }
        }
    }

    /// Adds the roles to the session, unless there is then nothing in it.
    pub(super) fn finish(&self, mut session: Session, mut roles: Vec<Found>) -> Option<Session> {
        for found in &mut roles {
            self.add_misspelt_restrictions(&found.defects, Some(&found.role.name.value), &mut found.controls);
            // Beside a restriction that works, one that doesn't is only a key that the host ignores.
            let is_restricted = found.role.restriction.is_some() && found.role.doors.is_empty();
            let is_ignored_key = |place| found.defects.iter().any(|defect: &Defect| defect.place == place);
            found.controls.retain(|control| {
                control.effect != Effect::Restriction || !is_restricted || !is_ignored_key(control.place.clone())
            });
            drop_explained(&mut found.defects, &found.controls);
        }
        self.add_misspelt_restrictions(&session.defects, None, &mut session.controls);
        drop_explained(&mut session.defects, &session.controls);
        Found::add_all(roles, &mut session);
        delegation::settle(&mut session.roles, self.table());
        if session.limits.is_empty() && !self.table().has_subagent_limit {
            session.limits.push(Limit { subagents: None, key: None, place: None, counts_main: false });
        }
        let is_empty = session.roles.is_empty() && session.configs.is_empty() && session.defects.is_empty();
        (self.is_wanted || !is_empty || !session.controls.is_empty() || !session.hooks.is_empty()).then_some(session)
    }
}

/// An ignored key that was meant as a restriction is reported as that.
fn drop_explained(defects: &mut Vec<Defect>, controls: &[Control]) {
    let explained: rustc_hash::FxHashSet<_> = controls.iter().map(|control| &control.place).collect();
    defects.retain(|defect| defect.outcome != Outcome::KeyIgnored || !explained.contains(&defect.place));
}
