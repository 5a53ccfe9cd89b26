//! One role, with the lines that give each of its rights.

use std::fmt::Write;
use std::io;

use super::Entry;
use crate::model::{Access, Grant, Right, Via};
use crate::report::escape::{code_span, for_markdown};
use crate::report::text::{clipped, location};
use crate::report::{WriteColor, for_terminal};
use crate::setup::Capability;
use crate::source::Place;

const SHOWN_GRANTS: usize = 6;

/// The grants that make a right what it is, each once.
pub fn deciding(right: &Right) -> Vec<&Grant> {
    let access = right.access();
    let mut seen = rustc_hash::FxHashSet::default();
    let deciding = right.grants.iter().filter(|grant| grant.access == access);
    deciding.filter(|grant| seen.insert((&grant.place, &grant.what))).collect()
}

fn cited(place: &Place) -> String {
    format!("{}  {}", location(place), clipped(place.visible().text()))
}

fn reason(grant: &Grant) -> String {
    match &grant.place {
        None => format!("by default, {}", clipped(&grant.what)),
        // A sandbox setting doesn't itself say what follows from it.
        Some(place) if matches!(grant.via, Via::Sandbox | Via::Mode) && grant.what.contains(' ') => {
            format!("{} ({})", cited(place), clipped(&grant.what))
        }
        Some(place) => cited(place),
    }
}

/// What holds for the role as a whole.
fn remarks(entry: &Entry<'_>) -> Vec<(&'static str, Option<Place>)> {
    let role = entry.role;
    let declared = role.standing.declared.as_ref().filter(|_| role.is_read_only());
    let ignored = role.restriction.as_ref().filter(|restriction| !restriction.is_enforced);
    let remarks = [
        declared.map(|declared| ("Declared read-only", Some(declared.place.clone()))),
        ignored.map(|restriction| ("The host ignores its restriction", Some(restriction.place.clone()))),
        role.is_dropped.then_some(("The host doesn't load it; `rolelint check` says why", None)),
        role.is_borrowed.then_some(("The host loads it from another host's folder", None)),
    ];
    remarks.into_iter().flatten().collect()
}

pub fn text(out: &mut dyn WriteColor, entries: &[Entry<'_>]) -> io::Result<()> {
    let mut text = String::new();
    for entry in entries {
        let role = entry.role;
        let gap = if text.is_empty() { "" } else { "\n" };
        let (name, path) = (for_terminal(&role.name.value), for_terminal(role.path()));
        _ = writeln!(text, "{gap}{name} on {}: {}, in {path}", role.host.title(), role.standing.kind);
        for (remark, place) in remarks(entry) {
            _ = writeln!(text, "{remark}{}", place.map_or_else(|| ".".into(), |place| format!(": {}", cited(&place))));
        }
        for (capability, right) in entry.abilities.iter() {
            let grants = deciding(right);
            let mut reasons: Vec<_> = grants.iter().take(SHOWN_GRANTS).map(|grant| reason(grant)).collect();
            reasons.extend((grants.len() > SHOWN_GRANTS).then(|| format!("and {} more", grants.len() - SHOWN_GRANTS)));
            reasons.extend(example(entry, capability).map(|command| format!("as in `{}`", clipped(&command))));
            let line = format!("  {capability:9}{:8}{}", right.access(), reasons.join(&format!("\n{:19}", "")));
            _ = writeln!(text, "{}", line.trim_end());
        }
    }
    out.write_all(text.as_bytes())
}

/// A command that a rule lets run unasked.
fn example(entry: &Entry<'_>, capability: Capability) -> Option<String> {
    let mut rulings = entry.abilities.rulings.iter().filter(|_| entry.access(capability) == Access::Yes);
    let is_allowed = |grant: &Grant| grant.access == Access::Yes && grant.via == Via::Rule;
    rulings.find(|ruling| Some(ruling.action) == capability.action() && is_allowed(&ruling.grant))?.example()
}

/// A short account of one role, as an editor shows it on hover.
pub fn markdown(entry: &Entry<'_>) -> String {
    let role = entry.role;
    let mut text = format!("**{}** on {}: {}", for_markdown(&role.name.value), role.host.title(), role.standing.kind);
    remarks(entry).iter().for_each(|(remark, _)| _ = write!(text, ". {remark}"));
    _ = write!(text, ". Profile: {}\n\n", code_span(role.path()));
    for access in [Access::Yes, Access::Unknown, Access::Ask, Access::Guarded, Access::No] {
        let with = entry.abilities.iter().filter(|(_, right)| right.access() == access);
        let names: Vec<_> = with.map(|(capability, _)| capability.to_string()).collect();
        if !names.is_empty() {
            _ = writeln!(text, "- **{access}**: {}", names.join(", "));
        }
    }
    text
}
