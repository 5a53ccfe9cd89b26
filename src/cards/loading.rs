//! Reads the files that may be cards, and gives each report to its card.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::discovery::{self, Name};
use super::index::{Index, only};
use super::read::{self, Genre};
use super::vocabulary::Vocabulary;
use crate::model::card::{Card, Format, Origin};
use crate::model::{Defect, FileKind};
use crate::paths;
use crate::source::Source;
use crate::workspace::{Fault, Files};

pub struct Loaded {
    /// Each with its reports.
    pub cards: Vec<(Arc<Card>, Vec<Arc<Card>>)>,
    pub index: Index,
    pub defects: Vec<Defect>,
}

/// What a snapshot keeps of a file: its last reading, which holds until the policy's words change.
struct Kept {
    source: Arc<Source>,
    fault: Option<Fault>,
    reading: Mutex<Option<(u64, Vec<Arc<Card>>)>>,
}

struct Loader<'a> {
    files: &'a Files<'a>,
    vocabulary: &'a Vocabulary,
}

impl Loader<'_> {
    fn cards(&self, path: &str, genre: Genre) -> Vec<Arc<Card>> {
        let tag = if genre == Genre::Card { "card" } else { "card-report" };
        let kept = self.files.consult(path, tag, |file| Kept {
            source: Arc::clone(&file.source),
            fault: file.fault.clone(),
            reading: Mutex::default(),
        });
        let mut reading = kept.reading.lock().unwrap_or_else(PoisonError::into_inner);
        let fingerprint = self.vocabulary.fingerprint();
        reading.take_if(|(read_with, _)| *read_with != fingerprint);
        let read = || match kept.fault {
            Some(_) => vec![read::unreadable(&kept.source)],
            None => read::cards(&kept.source, genre, self.vocabulary),
        };
        reading.get_or_insert_with(|| (fingerprint, read().into_iter().map(Arc::new).collect())).1.clone()
    }
}

pub fn load(files: &Files<'_>, candidates: &[String], vocabulary: &Vocabulary) -> Loaded {
    let loader = Loader { files, vocabulary };
    let named = candidates.par_iter().map(|path| (path, Name::of(path))).filter(|(_, name)| *name != Name::NoCard);
    let read: Vec<_> = named.map(|(path, name)| (path, name, loader.cards(path, Genre::Card))).collect();
    let (mut cards, mut index, mut reports) = (Vec::new(), Index::default(), Vec::new());
    let mut seen = FxHashSet::default();
    for (path, name, found) in read {
        // Links may lead to one file more than once.
        if found.first().is_some_and(|card| !seen.insert(card.path().to_owned())) {
            continue;
        }
        let assigns_work =
            |card: &Arc<Card>| card.paths.is_some() || !(card.executors.is_empty() || card.criteria.is_empty());
        let gives_verdict = |card: &Arc<Card>| card.claims.iter().any(|step| step.origin == Origin::Verdict);
        match name {
            Name::Report { subject, is_certain } if !found.iter().any(assigns_work) => {
                reports.push((path.clone(), subject, if is_certain { Vec::new() } else { found }));
            }
            // A report may repeat its card's fields.
            Name::Report { subject, is_certain } if is_certain || found.iter().any(gives_verdict) => {
                let own_id = found.first().map(|card| card.id.value.clone());
                reports.push((path.clone(), own_id.unwrap_or(subject), found));
            }
            _ => cards.extend(found),
        }
    }
    cards.iter().enumerate().for_each(|(at, card)| index.add(at, card));
    // A file that may be a report, but whose card is nowhere, is a card itself.
    let mut own = Vec::new();
    reports.retain_mut(|(_, subject, as_cards)| {
        let has_owner =
            as_cards.is_empty() || [&as_cards[0].id.value, subject].iter().any(|id| !index.all(id).is_empty());
        own.extend(as_cards.drain(..).filter(|_| !has_owner));
        has_owner
    });
    if !own.is_empty() || !cards.is_sorted_by_key(|card| card.id.place.clone()) {
        cards.extend(own);
        cards.sort_by(|one, other| one.id.place.cmp(&other.id.place));
        index = Index::default();
        cards.iter().enumerate().for_each(|(at, card)| index.add(at, card));
    }
    let distant = discovery::distant_reports(files).filter(|path| candidates.binary_search(path).is_err());
    let distant = distant.filter_map(|path| match Name::of(&path) {
        Name::Report { subject, .. } => (!index.all(&subject).is_empty()).then_some((path, subject)),
        _ => None,
    });
    let reports: Vec<_> = reports.into_iter().map(|(path, subject, _)| (path, subject)).chain(distant).collect();
    let cards = with_reports(cards, &reports, &index, &loader);
    let mut checked: Vec<_> = cards.iter().flat_map(|(card, reports)| reports.iter().chain([card])).collect();
    checked.dedup_by_key(|card| card.path());
    let faults = checked.par_iter().filter_map(|card| files.read(card.path()).fault.clone());
    let defects = faults.map(|fault| Defect::of_fault(fault, FileKind::Card)).collect();
    Loaded { cards, index, defects }
}

/// A report belongs to the card that its name or its text names, or else to the only card in its folder.
fn with_reports(
    cards: Vec<Arc<Card>>,
    reports: &[(String, String)],
    index: &Index,
    loader: &Loader<'_>,
) -> Vec<(Arc<Card>, Vec<Arc<Card>>)> {
    let mut by_folder: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (at, card) in cards.iter().enumerate().filter(|(_, card)| !reports.is_empty() && card.format == Format::Card) {
        by_folder.entry(paths::parent(card.path())).or_default().push(at);
    }
    let owned = reports.par_iter().filter_map(|(path, subject)| {
        let report = loader.cards(path, Genre::Report).pop()?;
        let beside = || only(by_folder.get(paths::parent(path)).filter(|_| subject.is_empty() && !report.has_id)?);
        let named = |id: &str| index.find(id, &report).filter(|_| !id.is_empty());
        Some((named(subject).or_else(|| named(&report.id.value)).or_else(beside)?, report))
    });
    let owned: Vec<_> = owned.collect();
    let mut cards: Vec<_> = cards.into_iter().map(|card| (card, Vec::new())).collect();
    owned.into_iter().for_each(|(at, report)| cards[at].1.push(report));
    cards
}
