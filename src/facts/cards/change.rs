//! The change that `check --card` holds to a card.

use crate::facts::{Sink, fact};
use crate::setup::Setup;
use crate::source::{Located, Place, Source};

fact! {
    /// Each file that differs from the `--since` revision, other than the card and its reports.
    private "change" about (path, card) and (file) from changed_files;
    pub struct ChangedFile<'a> {
        /// The label of the card's paths.
        paths: Option<Place>,
        card: Located<&'a str>,
        path: &'a str,
        file: Located<&'a str>,
        since: &'a str,
        /// Whether the card's paths cover it.
        covered: bool,
        /// An entry among those that is no pattern.
        unclear: Option<Place>,
    }
}

fact! {
    /// The card's last verdict in its favour that names a commit.
    private "change-verdict" about (path, card) from verdicts;
    pub struct VerdictFact<'a> {
        rev: Located<&'a str>,
        card: &'a str,
        path: &'a str,
        /// Whether git knows the commit.
        known: bool,
        /// The files within the card's paths that differ from it.
        changed: Vec<&'a str>,
        /// The label of those paths.
        paths: Option<Place>,
    }
}

fn changed_files(setup: &Setup<'_>, emit: Sink<'_>) {
    let Some(change) = &setup.change else { return };
    let task = &setup.cards.tasks[change.task];
    for file in change.changed.iter().filter(|_| task.card.is_readable) {
        emit(&ChangedFile {
            paths: task.card.writes().map(|list| list.place.clone()),
            card: task.card.id.as_str(),
            path: task.card.path(),
            file: Source::new(file, "").top().holding(file),
            since: &change.since,
            covered: task.reach.covers(file),
            unclear: task.reach.unclear.first().cloned(),
        });
    }
}

fn verdicts(setup: &Setup<'_>, emit: Sink<'_>) {
    let Some((change, verdict)) = setup.change.as_ref().and_then(|it| Some((it, it.verdict.as_ref()?))) else { return };
    let task = &setup.cards.tasks[change.task];
    emit(&VerdictFact {
        rev: verdict.rev.as_str(),
        card: &task.card.id.value,
        path: task.card.path(),
        known: verdict.changed.is_some(),
        changed: verdict.changed.iter().flatten().map(String::as_str).filter(|file| task.reach.covers(file)).collect(),
        paths: task.card.writes().map(|list| list.place.clone()),
    });
}
