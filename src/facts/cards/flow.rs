//! A card's way through the verification flow.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::card::placed;
use super::team::{Identity, Team};
use crate::cards::Area;
use crate::cards::flow::{Replay, Stage};
use crate::facts::{Sink, fact};
use crate::model::card::{Origin, Risk, Status, Step};
use crate::model::{RoleKind, fold_name};
use crate::setup::Setup;
use crate::source::{Located, Place};

fact! {
    /// Each copy of a card's status.
    private "card-status" about (path, card) from statuses;
    pub struct StatusFact<'a> {
        word: Place,
        card: &'a str,
        path: &'a str,
        strict: Option<Place>,
        status: Option<Status>,
        /// The status that an unknown word is a near miss of.
        meant: Option<Status>,
        /// On a further copy, the first.
        first: Option<Located<Status>>,
        /// On the first copy, the step that leaves the card with another status.
        reached: Option<Located<Status>>,
        /// On the first copy, where all agree: whether a step records who set it.
        recorded: Option<bool>,
        /// Whether the status line or a `reason` field gives a reason.
        has_reason: bool,
    }
}

fact! {
    /// Each step of a strict card: a history row, a verdict line, or a name in `verified_by` or `accepted_by`.
    private "card-step" about (path, card) and (role, status) from steps;
    pub struct StepFact<'a> {
        step: Place,
        card: &'a str,
        path: &'a str,
        origin: Origin,
        role: Option<Located<&'a str>>,
        identity: Option<Identity>,
        kind: Option<RoleKind>,
        /// The card's `executor` field, if it names this role.
        executor: Option<Place>,
        /// The status as it is written.
        word: Option<Place>,
        status: Option<Status>,
        /// The status that an unknown word is a near miss of.
        meant: Option<Status>,
        /// Where the work stood; unset if the step is still to come, or the history has a status that the flow lacks.
        before: Option<Stage>,
        /// The step that brought that about.
        cause: Option<Place>,
        /// Whether its role has rejected this very submission.
        has_rejected: bool,
        /// Whether its note, or for the card's present status a `reason` field, gives a reason.
        has_reason: bool,
        team_has_coordinator: bool,
    }
}

fact! {
    /// Each accepted strict card, with who has seen it: one fact for each of its risks, or one if it has none.
    private "card-acceptance" about (path, card) from acceptances;
    pub struct Acceptance<'a> {
        status: Located<Status>,
        card: &'a str,
        path: &'a str,
        /// Where the work stood when it was accepted, if a step records that.
        before: Option<Stage>,
        /// The kinds of the roles with a verdict on the last submission.
        judged_by: Vec<RoleKind>,
        /// Whether one of those verdicts is by a name that no role has, by nobody, or in a report that can't be read.
        has_unknown_judge: bool,
        team_has_tester: bool,
        risk: Option<Located<Risk>>,
        /// The policy's mark, if the executor's work is critical.
        critical_role: Option<Located<&'a str>>,
        /// The card's pattern that can write one of the policy's critical paths, with such a path.
        critical_path: Option<Located<String>>,
        /// That critical path in the policy.
        critical_pattern: Option<Place>,
        /// The first step of an advisor.
        advice: Option<Place>,
        /// Whether that came before the first submission.
        advised_first: bool,
        first_submission: Option<Place>,
    }
}

fn statuses(setup: &Setup<'_>, emit: Sink<'_>) {
    let team = Team(setup);
    setup.cards.tasks.par_iter().for_each(|task| {
        let (card, strict) = (&*task.card, team.strict(task));
        let replay = strict.as_ref().map(|_| team.replay(task)).filter(|replay| replay.is_legible);
        let agree = card.statuses.iter().all(|copy| copy.status == card.status());
        let has_reason = card.gives_reason();
        for (index, word) in card.statuses.iter().enumerate() {
            let judged = replay.as_ref().zip(word.in_flow()).filter(|_| index == 0 && agree);
            let reached = judged.and_then(|(replay, status)| replay.contradiction(status));
            let is_recorded = |(replay, status): (&Replay<'_>, _)| {
                replay.has_sequel
                    || replay.outcome.is_some_and(|(last, _)| last == status)
                    || task.reports.iter().any(|it| !it.is_readable)
            };
            emit(&StatusFact {
                word: word.place.clone(),
                card: &card.id.value,
                path: card.path(),
                strict: strict.clone(),
                status: word.status,
                meant: word.meant,
                first: placed(card, card.status()).filter(|_| index > 0),
                reached: reached.map(|(status, step)| step.place.clone().holding(status)),
                recorded: judged.filter(|_| reached.is_none()).map(is_recorded),
                has_reason,
            });
        }
    });
}

fn steps(setup: &Setup<'_>, emit: Sink<'_>) {
    let team = Team(setup);
    let team_has_coordinator = team.has(RoleKind::Coordinator);
    team.strict_tasks().for_each(|(task, _)| {
        let (card, replay) = (&*task.card, team.replay(task));
        let noted = card.claims.iter().filter(|step| step.note.is_some()).map(Step::status);
        let explained: FxHashSet<_> = noted.chain(card.gives_reason().then(|| card.status())).collect();
        let executor = card.executors.first().map(|name| (fold_name(team.who(&name.value).name), &name.place));
        let made = replay.moves.iter().map(|one| (one.step, Some(one)));
        for (step, one) in made.chain(task.pending_signatures().map(|step| (step, None))) {
            let who = team.author(step);
            let is_author = |(name, _): &&(std::borrow::Cow<'_, str>, _)| {
                who.as_ref().is_some_and(|who| fold_name(who.name) == *name)
            };
            emit(&StepFact {
                step: step.place.clone(),
                card: &card.id.value,
                path: card.path(),
                origin: step.origin,
                role: step.role.as_ref().map(Located::as_str),
                identity: who.as_ref().map(|who| who.identity),
                kind: who.as_ref().and_then(|who| who.kind),
                executor: executor.as_ref().filter(is_author).map(|(_, place)| (*place).clone()),
                word: step.word.as_ref().map(|word| word.place.clone()),
                status: step.word.as_ref().and_then(|word| word.status),
                meant: step.word.as_ref().and_then(|word| word.meant),
                before: one.filter(|_| replay.is_legible).map(|one| one.before),
                cause: one.and_then(|one| one.cause).map(|cause| cause.place.clone()),
                has_rejected: one.is_some_and(|one| one.has_rejected),
                // A report is its verdict's reason.
                has_reason: step.note.is_some()
                    || one.is_none()
                    || explained.contains(&step.status())
                    || step.place.path() != card.path(),
                team_has_coordinator,
            });
        }
    });
}

fn acceptances(setup: &Setup<'_>, emit: Sink<'_>) {
    if setup.cards.tasks.is_empty() {
        return;
    }
    let team = Team(setup);
    let team_has_tester = team.has(RoleKind::Tester);
    let critical = setup.policy.cards.critical_paths.each.iter();
    let critical: Vec<_> = critical.filter_map(|it| Some((Area::new(&it.value, &setup.files)?, &it.place))).collect();
    team.strict_tasks().filter(|(task, _)| task.card.status() == Some(Status::Accepted)).for_each(|(task, _)| {
        let (card, replay) = (&*task.card, team.replay(task));
        let Some(status) = placed(card, Team::settled_status(task, &replay)) else { return };
        let kind = |step| team.author(step).and_then(|who| who.kind);
        let is_unknown = |step: &&Step| team.author(step).is_none_or(|who| who.identity == Identity::Unknown);
        let advice = replay.moves.iter().position(|one| kind(one.step) == Some(RoleKind::Advisor));
        let critical_role = card.executors.iter().find_map(|name| {
            let mark = setup.policy.role(team.who(&name.value).name)?.critical.as_ref().filter(|mark| mark.value)?;
            Some(if mark.place.is_built_in() { name.as_str() } else { mark.place.clone().holding(name.value.as_str()) })
        });
        let meeting = critical.iter().find_map(|(area, place)| Some((task.reach.meeting(area)?, (*place).clone())));
        let (critical_path, critical_pattern) = meeting.unzip();
        let place_of = |at: usize| replay.moves[at].step.place.clone();
        let mut fact = Acceptance {
            status,
            card: &card.id.value,
            path: card.path(),
            before: replay.moves.iter().find(|one| one.step.status() == Some(Status::Accepted)).map(|one| one.before),
            judged_by: replay.verdicts.iter().filter_map(|step| kind(step)).collect(),
            has_unknown_judge: replay.verdicts.iter().any(is_unknown) || task.reports.iter().any(|it| !it.is_readable),
            team_has_tester,
            risk: None,
            critical_role,
            critical_path,
            critical_pattern,
            advice: advice.map(place_of),
            advised_first: advice.is_some_and(|at| replay.first_submission.is_none_or(|submitted| at < submitted)),
            first_submission: replay.first_submission.map(place_of),
        };
        let mut risks = card.risks.iter().filter_map(|word| Some(word.place.clone().holding(word.risk?)));
        for risk in std::iter::once(risks.next()).chain(risks.map(Some)) {
            fact.risk = risk;
            emit(&fact);
        }
    });
}
