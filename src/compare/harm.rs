//! Whether a repair does harm. One that does is withheld, on the command line and in editors alike.

use std::collections::{BTreeMap, BTreeSet};

use super::{Direction, Side, compare};
use crate::model::Role;

const WIDENS: &str = "that would widen a right";
const BREAKS: &str = "the host would not accept the result";

/// The files in which a change does harm, each with the kind of harm.
pub type Harm = BTreeMap<String, &'static str>;

pub fn harm(before: &Side<'_>, after: &Side<'_>) -> Harm {
    let mut harm = Harm::new();
    for change in compare(before, after).iter().filter(|change| change.direction == Direction::Widened) {
        let is_there = |role: &&Role| change.site == Some((role.host, role.scope.clone()));
        let roles = change.roles.iter().flat_map(|name| after.setup.roles_named(name)).filter(is_there);
        let cause = change.cause.as_ref().map_or("", |cause| cause.place.path());
        harm.extend(roles.map(Role::path).chain([cause]).map(|path| (path.to_owned(), WIDENS)));
    }
    let defects = |side: &Side<'_>| -> BTreeSet<_> {
        side.setup.defects().map(|one| (one.place.path().to_owned(), one.kind, one.detail.clone())).collect()
    };
    harm.extend(defects(after).difference(&defects(before)).map(|(path, ..)| (path.clone(), BREAKS)));
    harm
}
