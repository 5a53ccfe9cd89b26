//! Replays a card's steps through the verification flow.

use rustc_hash::FxHashMap;

use crate::keywords;
use crate::model::card::{Origin, Status, Step};
use crate::model::{RoleKind, fold_name};

keywords! {
    /// Where the work stands.
    pub enum Stage {
        /// Nothing but drafting has happened.
        New = "new",
        /// Work has begun, and no submission is waiting.
        Working = "working",
        Submitted = "submitted",
        /// The last submission has verdicts, and all are VERIFIED.
        Verified = "verified",
        /// A BLOCKED verdict on the last submission stands.
        Blocked = "blocked",
        /// A REJECTED verdict on the last submission stands.
        Rejected = "rejected",
        /// Accepted or cancelled.
        Closed = "closed",
    }
}

/// One step, and where it found the work.
pub struct Move<'a> {
    pub step: &'a Step,
    pub before: Stage,
    /// The step that brought that stage about.
    pub cause: Option<&'a Step>,
    /// Its role has rejected this very submission.
    pub has_rejected: bool,
}

pub struct Replay<'a> {
    pub moves: Vec<Move<'a>>,
    /// The status that the steps lead to, and the step that sets it.
    pub outcome: Option<(Status, &'a Step)>,
    /// The verdicts on the last submission, in order.
    pub verdicts: Vec<&'a Step>,
    /// The position in `moves` of the first submission or verdict.
    pub first_submission: Option<usize>,
    /// Whether every status among the steps is one of the flow.
    pub is_legible: bool,
    /// Steps follow the one that closes the card, so that either may be the mistake.
    pub has_sequel: bool,
}

impl<'a> Replay<'a> {
    /// The step that leaves the card with another status than the stated one.
    pub fn contradiction(&self, stated: Status) -> Option<(Status, &'a Step)> {
        self.outcome.filter(|&(reached, step)| match (stated, reached) {
            _ if self.has_sequel => false,
            // A history may leave this one out.
            (Status::InProgress, _) => reached.is_closed() || reached == Status::Ready,
            // Without a history, it is the acceptance that is missing, not the status that is wrong.
            (Status::Accepted, Status::Verified) => step.origin == Origin::History,
            _ => stated != reached,
        })
    }
}

#[derive(Default)]
struct Round<'a> {
    submission: Option<&'a Step>,
    verdicts: Vec<&'a Step>,
    /// By role.
    rejections: FxHashMap<String, &'a Step>,
    /// Each role's BLOCKED that it hasn't withdrawn, with its position among the verdicts.
    blocks: FxHashMap<String, usize>,
}

impl<'a> Round<'a> {
    fn stage(&self, first_rejection: Option<&'a Step>) -> Option<(Stage, &'a Step)> {
        let block = || self.blocks.values().next().and_then(|&at| self.verdicts.get(at).copied());
        let rejected = first_rejection.map(|step| (Stage::Rejected, step));
        let verified = || self.verdicts.last().map(|step| (Stage::Verified, *step));
        let judged = rejected.or_else(|| Some((Stage::Blocked, block()?))).or_else(verified);
        judged.or(self.submission.map(|step| (Stage::Submitted, step)))
    }
}

/// `kind_of` gives the kind of a step's role.
pub fn replay<'a>(steps: &[&'a Step], kind_of: impl Fn(&'a Step) -> Option<RoleKind>) -> Replay<'a> {
    let mut replay = Replay {
        moves: Vec::new(),
        outcome: None,
        verdicts: Vec::new(),
        first_submission: None,
        is_legible: true,
        has_sequel: false,
    };
    let (mut round, mut rejection, mut stage, mut cause) = (Round::default(), None, Stage::New, None);
    for &step in steps {
        let role = step.role.as_ref().map(|role| fold_name(&role.value).into_owned()).unwrap_or_default();
        // A verdict that is stated outside a history implies its submission.
        if step.origin != Origin::History && stage <= Stage::Working && step.status().is_some_and(Status::is_verdict) {
            (stage, round.submission) = (Stage::Submitted, Some(step));
        }
        replay.moves.push(Move { step, before: stage, cause, has_rejected: round.rejections.contains_key(&role) });
        replay.is_legible &= step.word.is_none() || step.status().is_some();
        let Some(status) = step.status() else { continue };
        if stage == Stage::Closed {
            replay.has_sequel = true;
            continue;
        }
        let is_verdict =
            status != Status::Blocked || (stage > Stage::Working && kind_of(step).is_some_and(RoleKind::is_verifier));
        match status {
            Status::Draft | Status::InProgress | Status::Ready => (round, rejection) = (Round::default(), None),
            Status::Verified => {
                round.blocks.remove(&role);
                // The flow doesn't allow this, but that is said once, of this step.
                if round.rejections.remove(&role).is_some() && round.rejections.is_empty() {
                    rejection = None;
                }
            }
            Status::Rejected => _ = round.rejections.insert(role, rejection.get_or_insert(step)),
            Status::Blocked if is_verdict => _ = round.blocks.insert(role, round.verdicts.len()),
            _ => {}
        }
        round.submission = round.submission.or((status == Status::Ready).then_some(step));
        round.verdicts.extend((status.is_verdict() && is_verdict).then_some(step));
        let (now, by) = match status {
            Status::Draft => (Stage::New, step),
            Status::Accepted | Status::Cancelled => (Stage::Closed, step),
            Status::Blocked if stage == Stage::New => (stage, step),
            // The coordinator lifts its own block by deciding.
            Status::Blocked if stage == Stage::Verified && kind_of(step) != Some(RoleKind::Coordinator) => {
                (Stage::Blocked, step)
            }
            _ => round.stage(rejection).unwrap_or((Stage::Working, step)),
        };
        (stage, cause) = (now, Some(by));
        if stage > Stage::Working {
            replay.first_submission.get_or_insert(replay.moves.len() - 1);
        }
        // One verifier's VERIFIED doesn't outweigh another's objection.
        let deciding = if status == Status::Verified { by } else { step };
        replay.outcome = deciding.status().map(|status| (status, deciding));
    }
    replay.verdicts = round.verdicts;
    replay
}
