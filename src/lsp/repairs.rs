//! Repairs as edits. As with `check --fix`, one that would widen a right or break a file is withheld.

use std::sync::Arc;

use super::analysis::{Analysis, Standard};
use super::overlay::Overlay;
use crate::compare;
use crate::engine::Finding;
use crate::engine::fix::{self, Repair, Repaired};
use crate::source::Source;
use crate::syntax::edit::Splice;

pub fn harmless(analysis: &mut Analysis, repairs: &[Repair]) -> Option<Vec<Splice>> {
    let files = fix::repair(repairs);
    let is_sound = !files.is_empty() && does_no_harm(&mut analysis.overlay, analysis.standard.as_ref()?, &files)?;
    is_sound.then(|| fix::splices(repairs).concat())
}

/// What `check --fix` would make of this one file.
pub fn of_file(analysis: &mut Analysis, path: &str) -> Option<Vec<Splice>> {
    let Analysis { overlay, standard, verdict, .. } = analysis;
    let standard = standard.as_ref().filter(|_| verdict.failure.is_none())?;
    let (mut by_rule, mut latest) = (repairs_by_rule(&verdict.findings, path), None::<String>);
    for _ in 0..fix::MOST_ROUNDS {
        let all = by_rule.concat();
        let mut tries = std::iter::once(&all).chain(&by_rule).filter_map(|repairs| fix::repair(repairs).pop());
        let sound = tries.find(|file| does_no_harm(overlay, standard, std::slice::from_ref(file)) == Some(true));
        let Some(file) = sound else { return Some(changed_lines(&overlay.source(path)?, &latest?)) };
        let (_, trial) = overlay.supposing([(path.to_owned(), file.stored())]);
        by_rule = repairs_by_rule(&standard.judge(&standard.setup(trial).ok()?).findings, path);
        latest = Some(file.text);
    }
    None
}

fn repairs_by_rule(findings: &[Finding], path: &str) -> Vec<Vec<Repair>> {
    fix::by_rule(findings, |repair| repair.place.path() == path).into_values().collect()
}

fn does_no_harm(overlay: &mut Overlay, standard: &Standard, files: &[Repaired]) -> Option<bool> {
    let (actual, trial) = overlay.supposing(files.iter().map(|file| (file.before.path.clone(), file.stored())));
    let (before, after) = (standard.setup(actual).ok()?, standard.setup(trial).ok()?);
    Some(compare::harm(&before.into(), &after.into()).is_empty())
}

/// Only the lines that differ are replaced, so that the cursor and marks stay where they are.
fn changed_lines(before: &Arc<Source>, after: &str) -> Vec<Splice> {
    let [old, new] = [&before.text, after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let start = |line: usize| before.line_starts().get(line).copied().unwrap_or(before.text.len());
    let steps = similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new);
    let changes = steps.iter().map(similar::DiffOp::as_tag_tuple).filter(|(tag, ..)| *tag != similar::DiffTag::Equal);
    changes
        .map(|(_, gone, come)| Splice {
            place: before.place(start(gone.start)..start(gone.end)),
            text: new[come].concat(),
        })
        .collect()
}
