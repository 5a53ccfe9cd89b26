//! `roles` and `diff`.

use super::args::{Diff, Roles};
use super::check::require_setup;
use super::{Exit, current_project, note, print};
use crate::compare::{self, Direction, Side};
use crate::failure::{Failure, Result};
use crate::model::Policy;
use crate::report::{changes, roles};
use crate::setup::Setup;

pub fn roles(args: &Roles) -> Result<Exit> {
    let project = current_project()?;
    let snapshot = project.work_tree();
    let policy = Policy::load(&snapshot)?;
    let setup = Setup::load(&snapshot, &policy, &[])?;
    require_setup(&setup, &project)?;
    let entries = roles::entries(&setup, args.name.as_deref());
    if let Some(name) = args.name.as_ref().filter(|_| entries.is_empty()) {
        let failure = Failure::request(format!("no role is named `{name}`")).with_help("`rolelint roles` lists them");
        return Err(failure.suggesting(name, setup.roles().map(|role| role.name.value.as_str())));
    }
    print(|out| roles::write(out, &setup, &entries, args.format, args.name.is_some()))?;
    // The process ends here, and freeing every file first would only take time.
    std::mem::forget(entries);
    std::mem::forget(setup);
    std::mem::forget(snapshot);
    Ok(Exit::Clean)
}

pub fn diff(args: &Diff) -> Result<Exit> {
    let project = current_project()?;
    let now = project.work_tree();
    let policy = Policy::load(&now)?;
    let (then, after) = rayon::join(|| project.revision(&args.since), || Side::load(&now, &policy));
    let (then, after) = (then?, after?);
    // A change that mends the policy must not be blocked by the fault that it mends.
    let (old_policy, defaults) = (Policy::load(&then), Policy::built_in()?);
    let stated = old_policy.as_ref().ok().and_then(|policy| Side::load(&then, policy).ok());
    if stated.is_none() {
        note(&format!("note: rolelint's own files at {} can't be read, so its defaults stand for them", args.since));
    }
    let before = stated.map_or_else(|| Setup::load(&then, &defaults, &[]).map(Side::from), Ok)?;
    if before.setup.is_empty() {
        require_setup(&after.setup, &project)?;
    }
    let found = compare::compare(&before, &after);
    print(|out| changes::write(out, &found, &args.since, args.format))?;
    std::mem::forget((before, after));
    std::mem::forget((then, now));
    Ok(Exit::found_if(found.iter().any(|change| change.direction == Direction::Widened)))
}
