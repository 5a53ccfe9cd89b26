//! What a card states about itself.

use rayon::prelude::*;

use super::team::Team;
use crate::facts::{Sink, fact};
use crate::model::card::{Basis, Card, Field, Format, Mark, Risk, Status};
use crate::setup::Setup;
use crate::source::{Located, Place};

fact! {
    /// Each task card, GSD plan and spec-kit task.
    public "card" about (path, card) from cards;
    pub struct CardFact<'a> {
        /// Its id: the stated one, else that in its title or file name.
        card: Located<&'a str>,
        /// Its file.
        path: &'a str,
        /// Its `title` field or first heading.
        title: Option<Located<&'a str>>,
        /// A file of its own, a GSD plan, or a line of a task list.
        format: Format,
        /// Whether the whole verification flow applies to it.
        strict: bool,
        /// Its status, if the word is known. `DONE` stands for everyday words such as "completed".
        status: Option<Located<Status>>,
        /// The status as it is written.
        status_word: Option<Place>,
        /// Whether its status, its boxes, its folder or a report show that the work is over.
        finished: bool,
        /// The roles that do the work.
        executor: Vec<Located<&'a str>>,
        /// The known words under `risk`.
        risk: Vec<Located<Risk>>,
        /// The files, folders and globs that it may write; failing those, the ones that it plans to.
        paths: Vec<Located<&'a str>>,
        /// Its acceptance criteria, as written.
        criteria: Vec<Place>,
        /// The ids of the cards that it builds on.
        depends_on: Vec<Located<&'a str>>,
        /// The ids of the cards that it names as parallel.
        parallel_with: Vec<Located<&'a str>>,
        /// Who verifies it together with those.
        integration_verifier: Vec<Located<&'a str>>,
        /// The actions that it grants.
        grants: Vec<Located<&'a str>>,
        /// Who approved those.
        approved_by: Vec<Located<&'a str>>,
        /// Who gave VERIFIED on the last submission.
        verified_by: Vec<Located<&'a str>>,
        /// Who gave ACCEPTED_FOR_HANDOFF.
        accepted_by: Option<Located<&'a str>>,
    }
}

fact! {
    /// Each of the six basic fields of each strict card, stated or not.
    private "card-field" about (path, card) and (field) from fields;
    pub struct FieldFact<'a> {
        card: Located<&'a str>,
        path: &'a str,
        field: Field,
        stated: bool,
        status: Option<Status>,
        /// What makes the card strict.
        strict: Place,
        /// A label such as `Owner`, which may have been meant as this field.
        lookalike: Option<Place>,
    }
}

fact! {
    /// Each word under `risk` on a strict card.
    private "card-risk" about (path, card) from risks;
    pub struct RiskFact<'a> {
        word: Place,
        card: &'a str,
        path: &'a str,
        risk: Option<Risk>,
        /// The risk that an unknown word is a near miss of.
        meant: Option<Risk>,
    }
}

fact! {
    /// Each acceptance criterion of a strict card, with the evidence that stands for it.
    private "card-criterion" about (path, card) and (label) from criteria;
    pub struct CriterionFact<'a> {
        criterion: Place,
        label: &'a str,
        card: &'a str,
        path: &'a str,
        /// Unset where the card's copies of it or its history disagree.
        status: Option<Located<Status>>,
        evidence: Option<Place>,
        basis: Option<Basis>,
        result: Option<Mark>,
    }
}

pub fn texts(values: &[Located<String>]) -> Vec<Located<&str>> {
    values.iter().map(Located::as_str).collect()
}

/// A status, at the place where the card states its own.
pub fn placed(card: &Card, status: Option<Status>) -> Option<Located<Status>> {
    Some(card.statuses.first()?.place.clone().holding(status?))
}

fn cards(setup: &Setup<'_>, emit: Sink<'_>) {
    let team = Team(setup);
    setup.cards.tasks.par_iter().filter(|task| task.card.is_readable).for_each(|task| {
        let (card, strict, replay) = (&*task.card, team.strict(task).is_some(), team.replay(task));
        let verified = replay.verdicts.iter().filter(|step| step.status() == Some(Status::Verified));
        let accepted = replay.outcome.filter(|(status, _)| *status == Status::Accepted);
        emit(&CardFact {
            card: card.id.as_str(),
            path: card.path(),
            title: card.title.as_ref().map(Located::as_str),
            format: card.format,
            strict,
            status: placed(card, card.status()),
            status_word: card.statuses.first().map(|word| word.place.clone()),
            finished: task.is_finished(strict),
            executor: texts(&card.executors),
            risk: card.risks.iter().filter_map(|word| Some(word.place.clone().holding(word.risk?))).collect(),
            paths: card.writes().map(|list| texts(&list.patterns)).unwrap_or_default(),
            criteria: card.criteria.iter().map(|criterion| criterion.place.clone()).collect(),
            depends_on: texts(&card.depends_on),
            parallel_with: texts(&card.parallel_with),
            integration_verifier: texts(&card.integration_verifiers),
            grants: texts(&card.grants),
            approved_by: texts(&card.approvers),
            verified_by: verified.filter_map(|step| step.role.as_ref()).map(Located::as_str).collect(),
            accepted_by: accepted.and_then(|(_, step)| step.role.as_ref()).map(Located::as_str),
        });
    });
}

fn fields(setup: &Setup<'_>, emit: Sink<'_>) {
    Team(setup).strict_tasks().for_each(|(task, strict)| {
        let card = &*task.card;
        let basics = [
            (Field::Id, card.has_id),
            (Field::Status, !card.statuses.is_empty()),
            (Field::Executor, !card.executors.is_empty()),
            (Field::Risk, !card.risks.is_empty()),
            (Field::Paths, card.paths.is_some()),
            (Field::Criteria, !card.criteria.is_empty()),
        ];
        for (field, stated) in basics {
            let is_like = |like: Field| like == field || (like, field) == (Field::PlannedPaths, Field::Paths);
            emit(&FieldFact {
                card: card.id.as_str(),
                path: card.path(),
                field,
                stated,
                status: card.statuses.first().and_then(|word| word.status.or(word.meant)),
                strict: strict.clone(),
                lookalike: card.lookalikes.iter().find(|like| is_like(like.value)).map(|like| like.place.clone()),
            });
        }
    });
}

fn risks(setup: &Setup<'_>, emit: Sink<'_>) {
    Team(setup).strict_tasks().for_each(|(task, _)| {
        let (card, path) = (task.card.id.value.as_str(), task.card.path());
        for word in &task.card.risks {
            emit(&RiskFact { word: word.place.clone(), card, path, risk: word.risk, meant: word.meant });
        }
    });
}

fn criteria(setup: &Setup<'_>, emit: Sink<'_>) {
    let team = Team(setup);
    // A report that can't be read may hold the evidence.
    team.strict_tasks().filter(|(task, _)| task.reports.iter().all(|report| report.is_readable)).for_each(
        |(task, _)| {
            let status = placed(&task.card, Team::settled_status(task, &team.replay(task)));
            for (criterion, evidence) in task.proofs() {
                emit(&CriterionFact {
                    criterion: criterion.place.clone(),
                    label: &criterion.label,
                    card: &task.card.id.value,
                    path: task.card.path(),
                    status: status.clone(),
                    evidence: evidence.map(|row| row.place.clone()),
                    basis: evidence.map(|row| row.basis),
                    result: evidence.and_then(|row| row.result),
                });
            }
        },
    );
}
