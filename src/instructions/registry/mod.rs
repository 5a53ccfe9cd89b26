//! Finds the table in which a team lists its roles.

mod cells;
mod listing;
mod vocabulary;

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::listing::Listing;
pub use self::vocabulary::{is_no_role, usual_name};
use super::target::Target;
use super::words::is_document;
use super::{InstructionFile, Instructions};
use crate::failure::{Failure, Result};
use crate::model::reference::Form;
use crate::model::registry::{Registry, Row};
use crate::model::{Defect, DefectKind, FileKind, Policy, Session, WriteMode, fold_name};
use crate::paths;
use crate::source::{Located, Place};
use crate::syntax::Passage;
use crate::workspace::{Files, Lookup};

/// The rows that must match profiles before a table that no policy names is taken for the registry.
const LEAST_MATCHES: usize = 2;

/// Reads all hosts of a scope, for a caller that has read only some.
pub type LeftOut<'a> = &'a dyn Fn(&str) -> Vec<Session>;

pub fn find(
    files: &Files<'_>,
    policy: &Policy,
    sessions: &[Session],
    instructions: &mut Instructions,
    left_out: Option<LeftOut<'_>>,
) -> Result<()> {
    let mut search = Search { files, policy, sessions, left_out, defects: Vec::new() };
    let found = match &policy.registry {
        Some(named) => search.named(named)?,
        None => search.discovered(&instructions.files),
    };
    instructions.registry = found.and_then(|found| search.registry(&found, &instructions.files));
    let reported: BTreeSet<_> =
        instructions.defects.iter().map(|defect| (defect.place.path(), defect.place.span)).collect();
    search.defects.retain(|defect| !reported.contains(&(defect.place.path(), defect.place.span)));
    instructions.defects.extend(search.defects);
    Ok(())
}

struct Search<'a> {
    files: &'a Files<'a>,
    policy: &'a Policy,
    sessions: &'a [Session],
    left_out: Option<LeftOut<'a>>,
    defects: Vec<Defect>,
}

struct Found {
    scope: String,
    listings: Arc<Vec<Listing>>,
    /// Which of the file's tables make up the registry.
    chosen: Vec<usize>,
}

impl Search<'_> {
    fn named(&mut self, named: &Located<String>) -> Result<Option<Found>> {
        let refuse = |message: String| Failure::in_file(named.place.clone(), message);
        let path = paths::resolve("", &named.value.replace('\\', "/"));
        let real = match path.as_ref().map_or(Lookup::Outside, |path| self.files.lookup(path)) {
            Lookup::File(real) => real,
            Lookup::Outside | Lookup::Unknown => {
                return Err(refuse(format!("the registry `{}` is not part of the repository", named.value)));
            }
            Lookup::Missing | Lookup::Folder(_) => {
                let folder = paths::parent(path.as_deref().unwrap_or_default());
                let beside: Vec<_> = self.files.list(folder).map(|(name, _)| paths::join(folder, name)).collect();
                let documents = beside.iter().map(String::as_str).filter(|path| is_document(path));
                let failure = refuse(format!("the registry `{}` is not a file", named.value));
                return Err(failure.with_help("give its path from the root").suggesting(&named.value, documents));
            }
        };
        if !self.is_readable(&real) {
            return Ok(None);
        }
        let listings = self.listings(&real);
        if listings.is_empty() {
            let message = format!("`{real}` has no table with a role column and a write-mode column");
            return Err(refuse(message).with_help("`rolelint roles --format markdown` prints such a table"));
        }
        let chosen = Some(choose(&listings, &Names::within(self.sessions, "")).1).filter(|chosen| !chosen.is_empty());
        Ok(Some(Found { scope: String::new(), chosen: chosen.unwrap_or_else(|| vec![0]), listings }))
    }

    /// The registry of the outermost scope that has one.
    fn discovered(&mut self, instruction_files: &[InstructionFile]) -> Option<Found> {
        let with_roles = self.sessions.iter().filter(|session| !session.roles.is_empty());
        let mut scopes: Vec<_> = with_roles.map(|session| session.scope.as_str()).collect();
        if scopes.is_empty() {
            return None;
        }
        scopes.insert(0, "");
        scopes.dedup();
        let mut by_home: FxHashMap<&str, Vec<_>> = Default::default();
        for file in instruction_files {
            file.homes.iter().for_each(|home| by_home.entry(home).or_default().push(file));
        }
        let found =
            scopes.into_iter().find_map(|scope| self.in_scope(scope, by_home.get(scope).map_or(&[], Vec::as_slice)));
        if found.is_none() && self.left_out.is_none() {
            let pages = self.role_pages("");
            let unread: Vec<_> = pages.iter().filter_map(|page| self.declaration_outside_table(page)).collect();
            self.defects.extend(unread);
        }
        found
    }

    /// A roles page that lists roles and calls one read-only, in a layout that gives no registry.
    fn declaration_outside_table(&self, page: &str) -> Option<Defect> {
        let source = Arc::clone(&*self.files.consult(page, "text", |file| Arc::clone(&file.source)));
        let names = Names::within(self.sessions, "");
        let starts_with_role = |line: &&str| {
            let mut words = line.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_');
            words.find(|word| word.contains(char::is_alphabetic)).is_some_and(|word| names.has(word))
        };
        let lines: Vec<_> = source.text.split(['\n', '\r']).filter(starts_with_role).collect();
        let is_read_only = |line: &&&str| vocabulary::write_mode(line, &[]) == Some(WriteMode::ReadOnly);
        let line = lines.iter().find(is_read_only).filter(|_| lines.len() >= LEAST_MATCHES)?;
        // Counts the page as checked, so that an exception in it is seen.
        self.files.read(page);
        let detail = "only a table with pipes or tabs, a role column and a write-mode column is read as a registry";
        Some(Defect::new(DefectKind::Ambiguous, FileKind::Other, detail, cells::located(&source, line).place))
    }

    fn in_scope(&mut self, scope: &str, instruction_files: &[&InstructionFile]) -> Option<Found> {
        let mut candidates = self.role_pages(scope);
        candidates.extend(instruction_files.iter().map(|file| file.path().to_owned()));
        candidates.extend(instruction_files.iter().flat_map(|file| self.referred_to(file, scope)));
        let mut seen = FxHashSet::default();
        let read = candidates.iter().filter(|path| seen.insert(*path)).map(|path| self.listings(path));
        let with_tables: Vec<_> = read.filter(|listings| !listings.is_empty()).collect();
        let best = |names: &Names| {
            let scored = with_tables.iter().rev().map(|listings| (choose(listings, names), listings));
            let ((_, chosen), listings) = scored
                .filter(|((matches, _), _)| *matches >= LEAST_MATCHES)
                .max_by_key(|((matches, _), _)| *matches)?;
            Some(Found { scope: scope.to_owned(), listings: Arc::clone(listings), chosen })
        };
        let tables: usize = with_tables.iter().map(|listings| listings.len()).sum();
        let mut names = if tables == 0 { return None } else { Names::within(self.sessions, scope) };
        let found = best(&names);
        let Some(left_out) = self.left_out.filter(|_| found.is_none() || tables > 1) else { return found };
        // The roles of hosts that the caller left out may decide.
        names.add(&left_out(scope), scope);
        best(&names)
    }

    fn registry(&mut self, found: &Found, instruction_files: &[InstructionFile]) -> Option<Registry> {
        let chosen = || found.chosen.iter().map(|&at| &found.listings[at]);
        let place = chosen().next()?.header.clone();
        let names = Names::within(self.sessions, &found.scope);
        let rows: Vec<_> = chosen().flat_map(|listing| &listing.rows).map(|row| names.settle(row.clone())).collect();
        let is_someone = |word: &Located<String>| {
            names.has(&word.value)
                || self.policy.role(&word.value).is_some()
                || is_no_role(&word.value)
                || usual_name(&word.value).is_some()
        };
        let vague =
            rows.iter().filter(|row| !row.handoff_words.is_empty() && !row.handoff_words.iter().any(is_someone));
        let vague = vague.filter_map(|row| row.handoffs.as_ref()).filter(|cell| cell.value.is_empty());
        self.defects.extend(vague.map(|cell| unclear(&cell.place, "a role or a kind to hand off to")));
        self.defects.extend(chosen().flat_map(|listing| &listing.unclear).map(|cell| unclear(&cell.place, cell.value)));
        let writing = match instruction_files.iter().find(|file| file.path() == place.path()) {
            Some(file) => Arc::clone(&file.writing),
            None => self
                .files
                .parse(place.path(), "references", |file| super::references_only(Passage::whole(&file.source))),
        };
        Some(Registry { place, scope: found.scope.clone(), rows, writing })
    }

    /// `docs/*ROLES*.md`, in any letter case.
    fn role_pages(&mut self, scope: &str) -> Vec<String> {
        let folder = paths::join(scope, "docs");
        let names = self.files.list(&folder).map(|(name, _)| name).filter(|name| {
            let name = name.to_ascii_lowercase();
            name.contains("roles") && name.ends_with(".md")
        });
        let pages = names.map(|name| paths::join(&folder, name));
        let pages: Vec<_> = pages.filter(|path| self.files.is_visible(path) && !self.files.is_folder(path)).collect();
        pages.into_iter().filter(|path| self.is_readable(path)).collect()
    }

    fn referred_to(&self, file: &InstructionFile, scope: &str) -> Vec<String> {
        let text = file.writing.passage.text();
        let named = file.writing.references.iter().filter(|one| !matches!(one.form, Form::Role | Form::Image));
        let targets =
            named.filter_map(|one| Target::parse(one.target(text))).filter(|target| is_document(&target.path));
        let find = |target: Target<'_>| {
            [paths::parent(file.path()), scope, ""].into_iter().find_map(|base| {
                match self.files.lookup(&paths::resolve(base, &target.path)?) {
                    Lookup::File(real) => self.files.is_visible(&real).then_some(real),
                    _ => None,
                }
            })
        };
        targets.filter_map(find).collect()
    }

    /// A file that may well be the registry and can't be read is reported, or its declarations would be lost unseen.
    fn is_readable(&mut self, path: &str) -> bool {
        let is_readable = *self.files.consult(path, "readable", |file| file.fault.is_none());
        if !is_readable {
            let fault = self.files.read(path).fault.clone();
            self.defects.extend(fault.map(|fault| Defect::of_fault(fault, FileKind::Other)));
        }
        is_readable
    }

    fn listings(&self, path: &str) -> Arc<Vec<Listing>> {
        self.files.consult(path, "registry", |file| listing::listings(&file.source))
    }
}

/// The roles of a scope and of those below it.
#[derive(Default)]
struct Names {
    folded: FxHashSet<String>,
    /// Each role's name, by the folded stem of its file.
    by_file: FxHashMap<String, String>,
}

impl Names {
    fn within(sessions: &[Session], scope: &str) -> Self {
        let mut names = Self::default();
        names.add(sessions, scope);
        names
    }

    fn add(&mut self, sessions: &[Session], scope: &str) {
        for role in
            sessions.iter().filter(|session| paths::is_within(&session.scope, scope)).flat_map(|session| &session.roles)
        {
            let (name, file) = (fold_name(&role.name.value), fold_name(cells::file_stem(role.path())));
            if file != name {
                self.by_file.entry(file.into_owned()).or_insert_with(|| role.name.value.clone());
            }
            self.folded.insert(name.into_owned());
        }
    }

    fn has(&self, name: &str) -> bool {
        self.folded.contains(&*fold_name(name))
    }

    /// The role of a row that gives the profile's file, where the role is named otherwise.
    fn of_file(&self, name: &Located<String>) -> Option<&String> {
        let is_file = name.place.source.text[name.place.span.end..].starts_with('.') && !self.has(&name.value);
        self.by_file.get(&*fold_name(&name.value)).filter(|_| is_file)
    }

    /// Decides what only the profiles can: which role a file is, and whether `a/b` is one name or two.
    fn settle(&self, mut row: Row) -> Row {
        if let Some(name) = self.of_file(&row.name) {
            row.name.value.clone_from(name);
        }
        if let Some(cell) = &mut row.handoffs {
            let split = |name: &Located<String>| {
                if self.has(&name.value) { vec![name.clone()] } else { cells::listed_in(name) }
            };
            cell.value = cell.value.iter().flat_map(split).collect();
        }
        row
    }
}

/// The table with the most rows that match profiles, and any others with its headings, as a team may list its roles
/// in groups. Also gives the number of those rows.
fn choose(listings: &[Listing], names: &Names) -> (usize, Vec<usize>) {
    let is_match = |row: &&Row| names.has(&row.name.value) || names.of_file(&row.name).is_some();
    let matches: Vec<_> = listings.iter().map(|listing| listing.rows.iter().filter(is_match).count()).collect();
    let Some(best) = (0..listings.len()).rev().max_by_key(|&at| matches[at]) else { return (0, Vec::new()) };
    let is_chosen = |&at: &usize| matches[at] > 0 && listings[at].shape == listings[best].shape;
    let chosen: Vec<_> = (0..listings.len()).filter(is_chosen).collect();
    (chosen.iter().map(|&at| matches[at]).sum(), chosen)
}

fn unclear(cell: &Place, wanted: &str) -> Defect {
    let detail = format!("this cell of the registry doesn't give {wanted}");
    Defect::new(DefectKind::Ambiguous, FileKind::Other, detail, cell.clone())
}
