//! The roles that a strict card names.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::team::{Identity, Team};
use crate::cards::Area;
use crate::facts::{Sink, fact};
use crate::keyword::closest;
use crate::model::card::{Field, Status};
use crate::model::policy::Patterns;
use crate::model::{RoleKind, fold_name};
use crate::setup::Setup;
use crate::source::{Located, Place};

/// Roles among which a misspelt name is looked for.
const MOST_COMPARED: usize = 500;

fact! {
    /// Each name in a field, the history or a report of a strict card.
    private "card-name" about (path, card) and (field) from names;
    pub struct NameFact<'a> {
        role: Located<&'a str>,
        card: &'a str,
        path: &'a str,
        /// `history` also for verdicts, `verified_by` and `accepted_by`.
        field: Field,
        status: Option<Status>,
        identity: Identity,
        /// Whether a profile, the policy or the registry has a role of this name.
        listed: bool,
        kind: Option<RoleKind>,
        /// What declares the role read-only.
        read_only: Option<Place>,
        /// Whether all the card's paths lie within the `writes` that the policy gives the role.
        within_writes: bool,
        /// The role that an unknown name is a near miss of.
        meant: Option<&'a str>,
        /// The actions that the card grants.
        grants: Vec<Located<&'a str>>,
    }
}

fact! {
    /// A pattern of a strict card that reaches outside the `paths` that the policy gives its executor.
    private "card-path-beyond-role" about (path, card) from executor_paths;
    pub struct ExecutorPath<'a> {
        pattern: Place,
        /// A path that the pattern matches and the role's don't.
        example: &'a str,
        role: &'a str,
        /// The role's paths.
        allowed: Place,
        card: &'a str,
        path: &'a str,
        status: Option<Status>,
    }
}

fn areas(patterns: &Patterns) -> Vec<Area> {
    patterns.each.iter().filter_map(|pattern| Area::covering(crate::globs::trim(&pattern.value))).collect()
}

fn names(setup: &Setup<'_>, emit: Sink<'_>) {
    let team = Team(setup);
    team.strict_tasks().for_each(|(task, _)| {
        let card = &*task.card;
        let steps = task.reports.iter().chain([&task.card]).flat_map(|file| file.history.iter().chain(&file.claims));
        let in_steps = steps.filter_map(|step| Some((Field::History, step.role.as_ref()?)));
        let fields = [
            (Field::Executor, &card.executors),
            (Field::IntegrationVerifier, &card.integration_verifiers),
            (Field::ApprovedBy, &card.approvers),
        ];
        let in_fields = fields.into_iter().flat_map(|(field, names)| names.iter().map(move |name| (field, name)));
        for (field, name) in in_fields.chain(in_steps) {
            let who = team.who(&name.value);
            let writes = setup.policy.role(who.name).map(|role| &role.writes).filter(|_| field == Field::Executor);
            let is_clear = !task.reach.areas.is_empty() && task.reach.unclear.is_empty();
            let roles = setup.roles().take(MOST_COMPARED).map(|role| role.name.value.as_str());
            emit(&NameFact {
                role: name.as_str(),
                card: &card.id.value,
                path: card.path(),
                field,
                status: card.status(),
                identity: who.identity,
                listed: team.listed(who.name).is_some(),
                kind: who.kind,
                read_only: who.read_only,
                within_writes: writes
                    .is_some_and(|writes| is_clear && task.reach.beyond(&areas(writes)).next().is_none()),
                meant: (who.identity == Identity::Unknown).then(|| closest(who.name, roles)).flatten(),
                grants: if field == Field::ApprovedBy {
                    card.grants.iter().take(1).map(Located::as_str).collect()
                } else {
                    Vec::new()
                },
            });
        }
    });
}

fn executor_paths(setup: &Setup<'_>, emit: Sink<'_>) {
    let bounded = setup.policy.roles.0.iter().filter_map(|(name, role)| Some((name, role.paths.as_ref()?)));
    let bounds: FxHashMap<_, _> =
        bounded.map(|(name, paths)| (fold_name(&name.value), (areas(&paths.value), &paths.place))).collect();
    if bounds.is_empty() {
        return;
    }
    let team = Team(setup);
    team.strict_tasks().for_each(|(task, _)| {
        let [executor] = &task.card.executors[..] else { return };
        let role = team.who(&executor.value).name;
        let Some((areas, allowed)) = bounds.get(&fold_name(role)) else { return };
        for Located { value, place } in task.reach.beyond(areas) {
            let (card, path, status) = (task.card.id.value.as_str(), task.card.path(), task.card.status());
            emit(&ExecutorPath {
                pattern: place,
                example: &value,
                role,
                allowed: (*allowed).clone(),
                card,
                path,
                status,
            });
        }
    });
}
