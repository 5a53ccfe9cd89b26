//! A change that is held to one card.

use super::{Cards, Task, flow};
use crate::failure::{Failure, Result};
use crate::model::card::Status;
use crate::source::Located;

/// Cards that an error lists when several have the id.
const MOST_LISTED: usize = 5;

#[derive(Debug)]
pub struct Change {
    /// The card's position.
    pub task: usize,
    pub since: String,
    pub changed: Vec<String>,
    pub verdict: Option<Verdict>,
}

/// The card's last verdict in its favour that names a commit.
#[derive(Debug)]
pub struct Verdict {
    pub rev: Located<String>,
    /// The paths that differ from that commit; `None` if git doesn't know it.
    pub changed: Option<Vec<String>>,
}

impl Change {
    /// `changed_since` gives the paths that differ from a revision, untracked files included.
    pub fn new(
        cards: &Cards,
        id: &str,
        since: &str,
        changed_since: &dyn Fn(&str) -> Result<Vec<String>>,
    ) -> Result<Self> {
        let at = position(cards, id)?;
        let task = &cards.tasks[at];
        let replay = flow::replay(&task.steps(), |_| None);
        let acceptance = replay.outcome.filter(|(status, _)| *status == Status::Accepted).map(|(_, step)| step);
        // After a rejection, changes are the point.
        let favourable =
            replay.verdicts.iter().rev().copied().take_while(|step| step.status() == Some(Status::Verified));
        let verdict = favourable.chain(acceptance).find_map(|step| step.rev.clone()).map(|rev| {
            let changed = match changed_since(&rev.value) {
                Err(Failure::UnknownRevision { .. }) => None,
                other => Some(without_own_files(task, other?)),
            };
            Ok::<_, Failure>(Verdict { rev, changed })
        });
        let changed = without_own_files(task, changed_since(since)?);
        Ok(Self { task: at, since: since.to_owned(), changed, verdict: verdict.transpose()? })
    }
}

/// Work on a card goes with entries in the card and in its reports.
fn without_own_files(task: &Task, mut changed: Vec<String>) -> Vec<String> {
    let name = crate::paths::file_name(task.card.path());
    let home = crate::paths::parent(crate::paths::parent(task.card.path()));
    // A card that moves from one status folder to another leaves its old path behind.
    let is_old_place = |path: &str| {
        let folder = crate::paths::parent(path);
        let status = super::vocabulary::meaning(&super::text::fold(crate::paths::file_name(folder))).status;
        crate::paths::file_name(path) == name
            && crate::paths::is_within(path, home)
            && (status.is_some() || folder == home)
    };
    changed
        .retain(|path| !is_old_place(path) && !task.reports.iter().chain([&task.card]).any(|own| own.path() == path));
    changed
}

/// `id` is a card's id, the path of its file, or `PATH#ID`.
fn position(cards: &Cards, id: &str) -> Result<usize> {
    let (path, wanted) = id.rsplit_once('#').filter(|(path, _)| !path.is_empty()).unwrap_or((id, ""));
    let is_meant = |task: &Task| {
        task.card.path() == crate::globs::trim(path)
            && (wanted.is_empty() || task.card.id.value.eq_ignore_ascii_case(wanted))
    };
    let by_path: Vec<_> = (0..cards.tasks.len()).filter(|&at| is_meant(&cards.tasks[at])).collect();
    match if by_path.is_empty() { cards.index.all(id) } else { &by_path } {
        [only] => Ok(*only),
        [] => Err(Failure::request(format!("there is no card `{id}`"))
            .with_help("cards are looked for under tasks/ and docs/tasks/, or where `cards.paths` in the policy says")
            .suggesting(id, cards.tasks.iter().map(|task| task.card.id.value.as_str()))),
        several => {
            let spelt = |&at: &usize| format!("`{}#{}`", cards.tasks[at].card.path(), cards.tasks[at].card.id.value);
            let choices: Vec<_> = several.iter().take(MOST_LISTED).map(spelt).collect();
            Err(Failure::request(format!("{} cards answer to `{id}`", several.len()))
                .with_help(format!("name one as {}", choices.join(" or "))))
        }
    }
}
