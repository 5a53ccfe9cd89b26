//! Changes that bear on rights and don't show in any capability: declarations, sandbox settings, limits and hooks.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{Cause, Direction, Move, Step, What};
use crate::model::{Defect, DefectKind, Effect, FileKind, Matcher, Role, Session, fold_name};
use crate::paths;
use crate::setup::{Capability, Setup};
use crate::source::Place;

fn step(direction: Direction, cause: Option<Cause>, text: impl Into<String>) -> Step {
    (direction, cause, What::Text(text.into()))
}

/// `told` are the steps in the role's rights, which may say enough already.
pub fn of_role(old: &Role, new: &Role, told: &[Step]) -> Vec<Step> {
    // A step on editing or the shell already shows what the profile's change does. One on a command rule doesn't.
    let is_on_writing = |one: &Move| matches!(one.capability, Capability::Edit | Capability::Shell);
    let is_told = |wanted| {
        told.iter().any(|(direction, _, what)| {
            *direction == wanted && matches!(what, What::Rights(moves) if moves.iter().any(is_on_writing))
        })
    };
    let declared =
        |role: &Role| role.standing.declared.as_ref().filter(|_| role.is_read_only()).map(|one| one.place.clone());
    let restricted = |role: &Role| role.restriction.as_ref().map(|restriction| restriction.place.clone());
    let change = match ((declared(old), declared(new)), (restricted(old), restricted(new))) {
        _ if old.is_readable && !new.is_readable && !is_told(Direction::Widened) => step(
            Direction::Widened,
            Cause::added(&new.name.place),
            "has a profile that can't be read, so its limits are unknown",
        ),
        (_, (Some(_), None)) if is_told(Direction::Widened) => return Vec::new(),
        (_, (None, Some(_))) if is_told(Direction::Narrowed) => return Vec::new(),
        (_, (Some(place), None)) => {
            step(Direction::Widened, Cause::removed(&place), "has lost its read-only restriction")
        }
        ((Some(place), None), _) => step(Direction::Widened, Cause::removed(&place), "is no longer declared read-only"),
        (_, (None, Some(place))) => step(Direction::Narrowed, Cause::added(&place), "now has a read-only restriction"),
        ((None, Some(place)), _) => step(Direction::Narrowed, Cause::added(&place), "is now declared read-only"),
        _ => return Vec::new(),
    };
    vec![change]
}

/// Each step with its role, unless it is for the whole session. `new_name` gives a role's name after the change.
pub fn of_session(
    old: &Session,
    new: &Session,
    setup: &Setup<'_>,
    new_name: &dyn Fn(&str) -> String,
) -> Vec<(Option<String>, Step)> {
    let (had, has) = (openings(old, setup, new_name), openings(new, setup, &|name| fold_name(name).into_owned()));
    let added = beyond(&has, &had).map(|one| {
        let direction = if one.widens { Direction::Widened } else { Direction::Noted };
        (one, step(direction, Cause::added(one.place), format!("now has {}", one.text)))
    });
    let dropped = beyond(&had, &has).filter(|one| one.widens);
    let dropped = dropped
        .map(|one| (one, step(Direction::Narrowed, Cause::removed(one.place), format!("no longer has {}", one.text))));
    let steps = added.chain(dropped).map(|(one, step)| (one.role.map(str::to_owned), step));
    steps.chain(limit(old, new).map(|step| (None, step))).collect()
}

/// Something that a setting opens.
struct Opening<'a> {
    text: String,
    /// For one that opens a place to writes.
    path: Option<&'a str>,
    role: Option<&'a str>,
    place: &'a Place,
    widens: bool,
}

/// By the folded name of their role.
type Openings<'a> = BTreeMap<Option<String>, Vec<Opening<'a>>>;

fn beyond<'o>(own: &'o Openings<'o>, other: &'o Openings<'o>) -> impl Iterator<Item = &'o Opening<'o>> {
    own.iter().flat_map(|(role, openings)| {
        let others = other.get(role).map_or(&[][..], Vec::as_slice);
        let texts: FxHashSet<_> = others.iter().map(|other| &other.text).collect();
        let is_within = move |path: &str| {
            !path.contains("/..")
                && others
                    .iter()
                    .filter_map(|other| other.path)
                    .any(|wide| Matcher::wildcard(wide, path) || paths::is_within(path, wide.trim_end_matches('/')))
        };
        openings.iter().filter(move |one| !texts.contains(&one.text) && !one.path.is_some_and(is_within))
    })
}

fn openings<'a>(session: &'a Session, setup: &Setup<'_>, key: &dyn Fn(&str) -> String) -> Openings<'a> {
    let mut all = Openings::new();
    let mut add = |text, path, role: &'a Option<String>, place, widens| {
        all.entry(role.as_deref().map(key)).or_default().push(Opening {
            text,
            path,
            role: role.as_deref(),
            place,
            widens,
        });
    };
    for control in &session.controls {
        let Some(what) = phrase(control.effect) else { continue };
        let path = (what == WRITES).then_some(control.value.as_str());
        let text = format!("a setting for {what}{}", path.map(|path| format!(" `{path}`")).unwrap_or_default());
        add(text, path, &control.role, &control.place, true);
    }
    for (role, line) in &session.hooks {
        let acts = !setup.commands(&session.scope).actions_in_line(&line.value).is_empty();
        let command = line.value.split_whitespace().collect::<Vec<_>>().join(" ");
        add(format!("a hook that runs `{command}`"), None, role, &line.place, acts);
    }
    let hides_rights = |defect: &&Defect| {
        let is_unread = matches!(
            defect.kind,
            DefectKind::Syntax | DefectKind::Encoding | DefectKind::Limit | DefectKind::Unreadable
        );
        let is_unanalysed = matches!(defect.kind, DefectKind::Computed | DefectKind::Outside);
        matches!(defect.file, FileKind::Config | FileKind::Rules) && (is_unread || is_unanalysed)
    };
    for defect in session.defects.iter().filter(hides_rights) {
        add(format!("settings that can't be analysed ({})", defect.kind), None, &defect.role, &defect.place, true);
    }
    all
}

const WRITES: &str = "writes to";

fn phrase(effect: Effect) -> Option<&'static str> {
    match effect {
        Effect::Model | Effect::Effort | Effect::Restriction => None,
        Effect::FullAccess => Some("full access"),
        Effect::WritesGit | Effect::WritesConfig | Effect::WritesOutside | Effect::WritesInside => Some(WRITES),
        Effect::Network => Some("network access"),
        Effect::AcceptsEdits => Some("edits with no prompt"),
        Effect::SkipsPrompts => Some("skipping prompts"),
        Effect::MachineApproval => Some("approvals by a model"),
    }
}

fn limit(old: &Session, new: &Session) -> Option<Step> {
    let widest = |session: &Session| {
        let limit = session.limits.iter().max_by_key(|limit| limit.subagents)?;
        Some((limit.subagents?, limit.place.clone()))
    };
    let ((from, old_place), (to, new_place)) = (widest(old)?, widest(new)?);
    let cause = new_place.as_ref().and_then(Cause::added).or_else(|| old_place.as_ref().and_then(Cause::removed));
    let direction = if to > from { Direction::Widened } else { Direction::Narrowed };
    (from != to).then(|| step(direction, cause, format!("can run {to} subagents at once, not {from}")))
}
