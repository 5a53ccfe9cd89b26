//! Reads each instruction file once, and follows its imports.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::discovery::{Entry, habits, listed_path};
use super::target::Target;
use super::{Depth, InstructionFile, Instructions, Unfollowed, words};
use crate::model::reference::Form;
use crate::model::statement::Genre;
use crate::model::{Defect, DefectKind, FileKind, Host, Session, Writing};
use crate::paths;
use crate::source::Place;
use crate::syntax::Passage;
use crate::workspace::{Fault, File, Files, Lookup};

type Parsed = Arc<Result<Arc<Writing>, Fault>>;

pub fn gather(files: &Files<'_>, sessions: &[Session], entries: &[Entry], depth: Depth) -> Instructions {
    let mut found: BTreeMap<String, InstructionFile> = BTreeMap::new();
    let mut instructions = Instructions::default();
    let mut followed: FxHashSet<(String, Host)> = FxHashSet::default();
    let mut too_far = Vec::new();
    // Breadth first, so that each file is reached by its fewest hops.
    let (mut wave, mut hops) = (entries.to_vec(), 0);
    while !wave.is_empty() {
        let parsed: Vec<_> = wave.par_iter().map(|entry| parse(files, &entry.path, depth)).collect();
        for (entry, parsed) in std::mem::take(&mut wave).into_iter().zip(parsed) {
            let writing = match &*parsed {
                Ok(writing) => writing,
                Err(fault) => {
                    instructions.defects.push(Defect::of_fault(fault.clone(), FileKind::Instructions));
                    continue;
                }
            };
            let (real, most_hops) = (&writing.passage.source().path, habits(entry.host).hops);
            let expands = habits(entry.host).expands(&entry.path);
            note(&mut found, writing, &entry, expands);
            if !expands || !followed.insert((real.clone(), entry.host)) {
                continue;
            }
            for (place, import) in imports(files, writing, &entry) {
                match import {
                    None => instructions.defects.push(outside(place)),
                    Some(path) if hops < most_hops => wave.push(Entry { path, ..entry.clone() }),
                    Some(path) => too_far.push((path, Unfollowed { place, host: entry.host, hops: most_hops })),
                }
            }
        }
        hops += 1;
    }
    too_far.retain(|(path, import)| !followed.contains(&(path.clone(), import.host)));
    instructions.unfollowed = too_far.into_iter().map(|(_, import)| import).collect();
    instructions.defects.extend(listed_outside(sessions));
    instructions.defects.sort_by(|a, b| a.place.cmp(&b.place));
    instructions.defects.dedup_by(|a, b| a.place == b.place);
    instructions.files = found.into_values().collect();
    for file in &mut instructions.files {
        file.homes.sort();
        file.homes.dedup();
    }
    instructions
}

fn parse(files: &Files<'_>, path: &str, depth: Depth) -> Parsed {
    let read = |file: &File| match (file.utf8_fault(), depth) {
        (Some(fault), _) => Err(fault),
        (None, Depth::References) => Ok(Arc::new(super::references_only(Passage::whole(&file.source)))),
        (None, Depth::Statements) => Ok(Arc::new(super::writing(Passage::whole(&file.source), Genre::Instructions))),
    };
    files.parse(path, if depth == Depth::Statements { "instructions" } else { "instruction references" }, read)
}

fn note(found: &mut BTreeMap<String, InstructionFile>, writing: &Arc<Writing>, entry: &Entry, has_imports: bool) {
    let file = found.entry(writing.passage.source().path.clone()).or_insert_with(|| InstructionFile {
        writing: Arc::clone(writing),
        hosts: Vec::new(),
        homes: Vec::new(),
        has_imports,
    });
    if let Err(at) = file.hosts.binary_search(&entry.host) {
        file.hosts.insert(at, entry.host);
    }
    file.homes.push(entry.home.clone());
    file.has_imports |= has_imports;
}

/// The real path of each imported text, or `None` for one outside the repository.
fn imports(files: &Files<'_>, writing: &Writing, entry: &Entry) -> Vec<(Place, Option<String>)> {
    let (passage, mut imports) = (&writing.passage, Vec::new());
    for import in writing.references.iter().filter(|reference| reference.form == Form::Import) {
        let Some(Target { path, .. }) = Target::parse(import.target(passage.text())) else { continue };
        let from = |folder: &str| {
            let inside = paths::resolve(folder, &path).filter(|_| !paths::is_absolute(&path));
            inside.map_or(Lookup::Outside, |path| files.lookup(&path))
        };
        let fallbacks = [paths::parent(&entry.path), &entry.home, ""].into_iter().map(from);
        let mut tried = [from(paths::parent(&passage.source().path))]
            .into_iter()
            .chain(fallbacks.filter(|one| *one != Lookup::Outside));
        match tried.find(|one| *one != Lookup::Missing).unwrap_or(Lookup::Missing) {
            Lookup::File(real) if words::is_prose_file(&real) && files.is_visible(&real) => {
                imports.push((passage.place(import.span), Some(real)));
            }
            // In code, `@/lib/a.ts` is an alias.
            Lookup::Outside if words::is_document(&path) || path.starts_with("~/") => {
                imports.push((passage.place(import.span), None))
            }
            _ => {}
        }
    }
    imports
}

/// The instructions that settings take from a URL or from outside the repository.
fn listed_outside(sessions: &[Session]) -> impl Iterator<Item = Defect> {
    sessions.iter().flat_map(|session| {
        let listed =
            session.instructions.paths.iter().filter(|path| listed_path(&session.scope, &path.value).is_none());
        listed.map(|path| outside(path.place.clone()))
    })
}

fn outside(place: Place) -> Defect {
    Defect::new(DefectKind::Outside, FileKind::Instructions, "it leads out of the repository", place)
}
