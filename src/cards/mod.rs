//! Task cards: found, read, and linked to their reports and to each other.

mod area;
mod change;
mod discovery;
pub mod flow;
mod graph;
mod ids;
mod index;
mod layout;
mod loading;
pub mod parallel;
mod reach;
mod read;
mod search;
mod task;
mod text;
mod vocabulary;

use std::sync::Arc;

use rayon::prelude::*;

pub use area::Area;
pub use change::Change;
pub use graph::Graph;
pub use reach::Reach;
pub use task::Task;

use crate::failure::Result;
use crate::keyword::Keyword;
use crate::model::card::Status;
use crate::model::{Defect, DefectKind, FileKind, Policy};
use crate::workspace::Files;
use index::Index;
use vocabulary::{List, Vocabulary};

#[derive(Debug, Default)]
pub struct Cards {
    /// Sorted by path and position.
    pub tasks: Vec<Task>,
    pub graph: Graph,
    pub defects: Vec<Defect>,
    index: Index,
}

impl Cards {
    /// The card that an id means where `from` names it. `None` if none has it, or several do.
    pub fn find(&self, id: &str, from: &Task) -> Option<&Task> {
        self.index.find(id, &from.card).map(|at| &self.tasks[at])
    }

    /// Whether any card has this id.
    pub fn has(&self, id: &str) -> bool {
        !self.index.all(id).is_empty()
    }

    /// The cards in one file.
    pub fn in_file(&self, path: &str) -> &[Task] {
        let from = self.tasks.partition_point(|task| task.card.path() < path);
        let rest = &self.tasks[from..];
        &rest[..rest.partition_point(|task| task.card.path() == path)]
    }
}

/// The statuses of the flow in its order, then the policy's own words.
pub fn status_words(policy: &Policy) -> impl Iterator<Item = &str> {
    let own = policy.cards.statuses.0.iter().flat_map(|(_, words)| words).map(|word| word.value.as_str());
    Status::FLOW.into_iter().map(|status| -> &str { status.name() }).chain(own)
}

/// Whether a name stands for an agent that is no role, such as `codex` or `main`.
pub fn names_agent(name: &str) -> bool {
    vocabulary::is_in(List::Agents, name)
}

pub fn read(files: &Files<'_>, policy: &Policy) -> Result<Cards> {
    let vocabulary = Vocabulary::new(&policy.cards)?;
    let candidates = discovery::candidates(files, &policy.cards);
    if candidates.is_empty() {
        return Ok(Cards::default());
    }
    let loading::Loaded { cards, index, mut defects } = loading::load(files, &candidates, &vocabulary);
    let link = |(card, reports): (_, Vec<Arc<_>>)| Task::new(card, reports, files, &index);
    let tasks: Vec<_> = cards.into_par_iter().map(link).collect();
    let bounds_paths =
        !policy.cards.critical_paths.each.is_empty() || policy.stated_roles().any(|(_, role)| role.paths.is_some());
    for (at, task) in tasks.iter().enumerate().filter(|(_, task)| task.stated_strict(policy).is_some()) {
        let twin = index.twin(at, &task.card).map(|twin| {
            let why = format!("{} has the same id, so links to it are ambiguous", tasks[twin].card.path());
            task.card.id.place.clone().holding(why)
        });
        // On a parallel card this is an error of its own.
        let unclear = task.reach.unclear.iter().filter(|_| bounds_paths && task.parallel_with.is_empty());
        let why = "it is no path in the repository, so it can't be held to the policy's paths";
        let doubts = task.doubts().chain(twin).chain(unclear.map(|entry| entry.clone().holding(why.to_owned())));
        defects
            .extend(doubts.map(|doubt| Defect::new(DefectKind::Ambiguous, FileKind::Card, doubt.value, doubt.place)));
    }
    Ok(Cards { graph: Graph::new(&tasks), tasks, defects, index })
}
