//! How cards stand to each other: dependencies and parallel work.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::card::placed;
use super::team::Team;
use crate::cards::{Task, parallel};
use crate::facts::{Sink, fact};
use crate::model::card::Status;
use crate::setup::Setup;
use crate::source::{Located, Place};

fact! {
    /// Each id under a card's `depends_on` or `parallel_with`.
    private "card-link" about (path, card) from links;
    pub struct Link<'a> {
        other: Located<&'a str>,
        card: &'a str,
        path: &'a str,
        /// `depends_on` or `parallel_with`.
        field: crate::model::card::Field,
        strict: bool,
        status: Option<Located<Status>>,
        /// Whether any card has that id.
        exists: bool,
        /// The other card's status, as it is written.
        other_word: Option<Place>,
        other_status: Option<Status>,
        other_strict: bool,
        /// The same for all dependencies that make up one cycle.
        cycle: Option<usize>,
    }
}

fact! {
    /// Two patterns of unfinished parallel cards that aren't provably apart.
    private "card-overlap" about (path, card) and (other) from overlaps;
    pub struct Overlap<'a> {
        pattern: Place,
        card: &'a str,
        path: &'a str,
        other: &'a str,
        other_path: &'a str,
        other_pattern: Place,
        /// A path that both match; unset if they are too complex to tell.
        example: Option<&'a str>,
        /// What declares the cards parallel.
        declared: Place,
        /// Whether either card is strict.
        strict: bool,
    }
}

fact! {
    /// What leaves the paths of an unfinished parallel card open: an entry that is no pattern, or no paths at all.
    private "card-unclear-path" about (path, card) from unclear_paths;
    pub struct ParallelPath<'a> {
        entry: Option<Place>,
        card: Located<&'a str>,
        path: &'a str,
        status: Option<Status>,
        strict: bool,
        /// A parallel card; a strict one if there is any.
        other: Located<&'a str>,
        other_strict: bool,
    }
}

fact! {
    /// Two unfinished cards that one of them declares parallel, either of them strict. Also each strict card in
    /// progress with the first other one that is in progress and not linked to it.
    private "card-pair" about (path, card) and (other) from pairs;
    pub struct Pair<'a> {
        /// The id in `parallel_with`.
        declared: Option<Place>,
        card: Located<&'a str>,
        path: &'a str,
        status: Option<Located<Status>>,
        other: Located<&'a str>,
        other_status: Option<Located<Status>>,
        /// Whether either card names an integration verifier.
        has_integration_verifier: bool,
        /// A criterion of the card whose text the other has too.
        shared: Option<Place>,
        other_shared: Option<Place>,
        /// Whether the card depends on the other, directly or through further cards.
        depends: bool,
        other_depends: bool,
    }
}

/// Which cards are strict, which unfinished, and whom each is declared parallel with.
struct Board<'a> {
    tasks: &'a [Task],
    is_strict: Vec<bool>,
    is_open: Vec<bool>,
    partners: Vec<Vec<(usize, &'a Place)>>,
}

impl<'a> Board<'a> {
    fn new(setup: &'a Setup<'a>) -> Self {
        let tasks = &setup.cards.tasks[..];
        let is_strict: Vec<_> = tasks.iter().map(|task| Team(setup).strict(task).is_some()).collect();
        let each = tasks.iter().zip(&is_strict);
        let is_open: Vec<_> = each.map(|(task, strict)| task.card.is_readable && !task.is_finished(*strict)).collect();
        Self { tasks, partners: parallel::partners(tasks, &is_open), is_strict, is_open }
    }

    fn are_partners(&self, one: usize, other: usize) -> bool {
        self.partners[one].binary_search_by_key(&other, |(at, _)| *at).is_ok()
    }

    /// The pair with nothing yet said of its criteria and dependencies.
    fn pair(&self, at: usize, other: usize, declared: Option<&Place>) -> Pair<'a> {
        let (card, other) = (&*self.tasks[at].card, &*self.tasks[other].card);
        Pair {
            declared: declared.cloned(),
            card: card.id.as_str(),
            path: card.path(),
            status: placed(card, card.status()),
            other: other.id.as_str(),
            other_status: placed(other, other.status()),
            has_integration_verifier: !(card.integration_verifiers.is_empty()
                && other.integration_verifiers.is_empty()),
            shared: None,
            other_shared: None,
            depends: false,
            other_depends: false,
        }
    }
}

fn links(setup: &Setup<'_>, emit: Sink<'_>) {
    use crate::model::card::Field::{DependsOn, ParallelWith};
    let (team, cards) = (Team(setup), &setup.cards);
    cards.tasks.par_iter().enumerate().for_each(|(at, task)| {
        let (card, strict) = (&*task.card, team.strict(task).is_some());
        let fields =
            [(DependsOn, &card.depends_on, &task.depends_on), (ParallelWith, &card.parallel_with, &task.parallel_with)];
        for (field, ids, found) in fields {
            for (id, &found) in ids.iter().zip(found) {
                let other = found.map(|found| &cards.tasks[found]);
                emit(&Link {
                    other: id.as_str(),
                    card: &card.id.value,
                    path: card.path(),
                    field,
                    strict,
                    status: placed(card, card.status()),
                    exists: found.is_some() || cards.has(&id.value),
                    other_word: other.and_then(|other| other.card.statuses.first()).map(|word| word.place.clone()),
                    other_status: other.and_then(|other| other.card.status()),
                    other_strict: other.is_some_and(|other| team.strict(other).is_some()),
                    cycle: found.filter(|_| field == DependsOn).and_then(|found| cards.graph.cycle(at, found)),
                });
            }
        }
    });
}

fn overlaps(setup: &Setup<'_>, emit: Sink<'_>) {
    let board = Board::new(setup);
    for meeting in parallel::meetings(board.tasks, &board.is_open, &board.partners) {
        let [card, other] = meeting.cards.map(|at| &*board.tasks[at].card);
        emit(&Overlap {
            pattern: meeting.patterns[0].clone(),
            card: &card.id.value,
            path: card.path(),
            other: &other.id.value,
            other_path: other.path(),
            other_pattern: meeting.patterns[1].clone(),
            example: meeting.path.as_deref(),
            declared: meeting.declared.clone(),
            strict: meeting.cards.iter().any(|&at| board.is_strict[at]),
        });
    }
}

fn unclear_paths(setup: &Setup<'_>, emit: Sink<'_>) {
    let board = Board::new(setup);
    for (at, (task, partners)) in board.tasks.iter().zip(&board.partners).enumerate() {
        let Some(&(other, _)) = partners.iter().find(|(other, _)| board.is_strict[*other]).or(partners.first()) else {
            continue;
        };
        let entries = task.reach.unclear.iter().cloned().map(Some);
        for entry in entries.chain(task.card.writes().is_none().then_some(None)) {
            emit(&ParallelPath {
                entry,
                card: task.card.id.as_str(),
                path: task.card.path(),
                status: task.card.status(),
                strict: board.is_strict[at],
                other: board.tasks[other].card.id.as_str(),
                other_strict: board.is_strict[other],
            });
        }
    }
}

fn pairs(setup: &Setup<'_>, emit: Sink<'_>) {
    let board = Board::new(setup);
    let tasks = board.tasks;
    let prepare = |(at, partners): (usize, &Vec<(usize, &Place)>)| {
        let others: Vec<_> = partners.iter().map(|(other, _)| *other).collect();
        let criteria = tasks[at].card.criteria.iter().filter(|it| !others.is_empty() && !it.wording.is_empty());
        let wordings: FxHashSet<_> = criteria.map(|criterion| criterion.wording.as_str()).collect();
        (setup.cards.graph.reached(at, &others), wordings)
    };
    let (reached, wordings): (Vec<_>, Vec<_>) = board.partners.par_iter().enumerate().map(prepare).unzip();
    board.partners.par_iter().enumerate().for_each(|(first, partners)| {
        for &(second, declared) in
            partners.iter().filter(|(it, _)| *it > first && (board.is_strict[first] || board.is_strict[*it]))
        {
            // A finding belongs on the card that declares the pair.
            let (at, other) =
                if declared.path() == tasks[first].card.path() { (first, second) } else { (second, first) };
            let shared = tasks[at].card.criteria.iter().find(|it| wordings[other].contains(it.wording.as_str()));
            let twin = shared.and_then(|own| tasks[other].card.criteria.iter().find(|it| it.wording == own.wording));
            emit(&Pair {
                shared: shared.map(|criterion| criterion.place.clone()),
                other_shared: twin.map(|criterion| criterion.place.clone()),
                depends: reached[at].contains(&other),
                other_depends: reached[other].contains(&at),
                ..board.pair(at, other, Some(declared))
            });
        }
    });
    let is_active = |at: &usize| board.is_strict[*at] && tasks[*at].card.status() == Some(Status::InProgress);
    let active: Vec<_> = (0..tasks.len()).filter(is_active).collect();
    active.par_iter().enumerate().for_each(|(position, &at)| {
        let follows = |one: usize, other| tasks[one].depends_on.contains(&Some(other));
        let is_unlinked =
            |&&other: &&usize| !board.are_partners(at, other) && !follows(at, other) && !follows(other, at);
        active[..position].iter().find(is_unlinked).inspect(|&&other| emit(&board.pair(at, other, None)));
    });
}
