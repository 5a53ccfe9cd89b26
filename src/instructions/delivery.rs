//! What Codex keeps from its agents: text past its byte budget, and files that an override hides.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::discovery::{Entry, Scopes, habits, is_there};
use crate::model::{Host, Policy, Session};
use crate::paths;
use crate::source::{Encoding, Place, Source};
use crate::workspace::{File, Files};

/// Where the instructions end for an agent that starts in some folder.
#[derive(Debug)]
pub struct Cut {
    /// From the first character that is lost to the end of its line.
    pub place: Place,
    pub budget: usize,
    /// `None` where the host's default applies.
    pub setting: Option<Place>,
    /// The bytes from the root down to the end of this file.
    pub total: usize,
    /// The file on that way that spends the most.
    pub largest: Place,
}

/// An override file, and the file beside it that is not read.
#[derive(Debug)]
pub struct Hidden {
    pub by: Place,
    pub file: Place,
}

pub fn of_codex(
    files: &Files<'_>,
    policy: &Policy,
    sessions: &[Session],
    entries: &[Entry],
) -> (Vec<Cut>, Vec<Hidden>) {
    // By folder, each name with its file.
    let mut by_folder: BTreeMap<&str, Vec<(&str, Arc<File>)>> = BTreeMap::new();
    for entry in entries.iter().filter(|entry| entry.host == Host::Codex && is_there(files, &entry.path)) {
        let (name, present) = (paths::file_name(&entry.path), by_folder.entry(&entry.home).or_default());
        if present.iter().all(|(other, _)| *other != name) {
            present.push((name, files.read(&entry.path)));
        }
    }
    let hidden: Vec<_> = by_folder.values().filter_map(|files| hidden_among(files)).collect();
    let of_codex = || sessions.iter().filter(|session| session.host == Host::Codex);
    if of_codex().next().is_none() && policy.hosts.get(&Host::Codex).is_none() {
        // Only Codex knows override files, and a lone AGENTS.md may be for any host.
        let is_open = policy.hosts.0.is_empty() && (sessions.is_empty() || !hidden.is_empty());
        if !is_open {
            return Default::default();
        }
    }
    let scopes = Scopes::new(sessions);
    let starts: BTreeSet<_> =
        by_folder.keys().copied().chain(of_codex().map(|session| session.scope.as_str())).collect();
    let cut_from = |start: &str| {
        let session = scopes.nearest(Host::Codex, start);
        let is_read = |(name, _): &&(&str, _)| {
            habits(Host::Codex).looks_for(name)
                || session.is_some_and(|session| session.instructions.names.iter().any(|own| own == name))
        };
        let chain = paths::from_root(start).filter_map(|folder| by_folder.get(folder)?.iter().find(is_read));
        cut(chain.map(|(_, file)| &**file), session)
    };
    let mut cuts: Vec<_> = starts.into_iter().filter_map(cut_from).collect();
    cuts.sort_by(|a, b| a.place.cmp(&b.place));
    cuts.dedup_by(|a, b| a.place.path() == b.place.path());
    (cuts, hidden)
}

fn hidden_among(files: &[(&str, Arc<File>)]) -> Option<Hidden> {
    let [(_, first), (name, second), ..] = files else { return None };
    let is_lost = habits(Host::Codex).looks_for(name)
        && !first.source.text.contains(second.source.text.trim())
        && first.fault.is_none();
    is_lost.then(|| Hidden { by: first.source.top(), file: second.source.top() })
}

fn cut<'a>(chain: impl Iterator<Item = &'a File>, session: Option<&Session>) -> Option<Cut> {
    // A config that can't be read may raise the budget.
    if session.is_some_and(|session| session.is_partly_unread) {
        return None;
    }
    let setting = session.and_then(|session| session.instructions.budget.as_ref());
    let budget = setting.map_or(habits(Host::Codex).budget, |setting| setting.value);
    let (mut total, mut largest) = (0, None::<&Arc<Source>>);
    // To Codex a byte order mark is no blank.
    let is_blank = |file: &File| file.source.encoding == Encoding::Utf8 && file.source.text.trim().is_empty();
    for File { source, .. } in chain.filter(|file| file.utf8_fault().is_none() && !is_blank(file)) {
        let mark = if source.encoding == Encoding::Utf8WithBom { '\u{feff}'.len_utf8() } else { 0 };
        let kept = (budget - total).saturating_sub(mark);
        total += mark + source.text.len();
        let most = *largest.insert(largest.filter(|most| most.text.len() > source.text.len()).unwrap_or(source));
        if total > budget {
            let place = source.place(kept..source.line_around(kept).end.max(kept));
            let setting = setting.map(|setting| setting.place.clone());
            return Some(Cut { place, budget, setting, total, largest: most.top() });
        }
    }
    None
}
