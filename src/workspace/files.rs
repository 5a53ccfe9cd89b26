//! One run's view of a snapshot: what readers may discover, and which files they read.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::ignore::IgnoreRules;
use super::snapshot::{Folder, Item, Loaded};
use super::{FaultKind, File, Kind, Lookup, POLICY_FILE, Snapshot};
use crate::globs::Globs;
use crate::source::Source;
use crate::{limits, paths};

/// Discovery skips what the policy excludes, nested projects, and untracked files that git ignores.
/// Any path can still be looked up or read by name.
pub struct Files<'a> {
    snapshot: &'a Snapshot,
    excluded: Globs,
    /// Paths from the command line, which count even if git ignores them.
    named: &'a [String],
    folders: Vec<Walked<'a>>,
    read: Mutex<Vec<Arc<Source>>>,
}

struct Walked<'a> {
    path: String,
    folder: &'a Folder,
}

/// Whether a listing goes through symbolic links to folders.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FolderLinks {
    Follow,
    Skip,
}

/// The ignore rules in force in a folder, each with the length of its own folder's path.
#[derive(Clone, Default)]
struct Ignoring<'a> {
    rules: Vec<(usize, &'a IgnoreRules)>,
    is_ignored: bool,
}

impl<'a> Files<'a> {
    /// A view that has walked nothing: only the root is among its [`Self::folders`].
    pub fn shallow(snapshot: &'a Snapshot, excluded: Globs, named: &'a [String]) -> Self {
        let root = snapshot.folder(snapshot.root(), "").map(|folder| Walked { path: String::new(), folder });
        Self { snapshot, excluded, named, folders: root.into_iter().collect(), read: Mutex::default() }
    }

    pub fn walked(mut self) -> Self {
        self.folders = self.walk(self.snapshot.root(), String::new(), &Ignoring::default(), 0);
        self
    }

    fn walk(&self, item: &'a Item, path: String, above: &Ignoring<'a>, depth: usize) -> Vec<Walked<'a>> {
        let Some(folder) = self.snapshot.folder(item, &path) else { return Vec::new() };
        if depth > 0 && self.is_own_project(folder, &path) {
            return Vec::new();
        }
        let mut ignoring = above.clone();
        ignoring.rules.extend(self.snapshot.ignore_rules(folder, &path).map(|rules| (path.len(), rules)));
        let is_open = |item: &&Item| item.kind == Kind::Folder && &*item.name != ".git" && depth < limits::FOLDER_DEPTH;
        let subfolders: Vec<_> = folder.items.iter().filter(is_open).collect();
        let enter = |item: &&'a Item| {
            let path = paths::join(&path, &item.name);
            let is_ignored = ignoring.is_ignored || self.snapshot.is_matched(&ignoring.rules, &path, true);
            match is_ignored {
                _ if self.is_skipped(&path, is_ignored) => Vec::new(),
                true => self.walk(item, path, &Ignoring { rules: Vec::new(), is_ignored }, depth + 1),
                false => self.walk(item, path, &ignoring, depth + 1),
            }
        };
        let below: Vec<_> = subfolders.par_iter().map(enter).collect();
        std::iter::once(Walked { path, folder }).chain(below.into_iter().flatten()).collect()
    }

    fn is_own_project(&self, folder: &Folder, path: &str) -> bool {
        self.snapshot.is_checkout(folder, path) || folder.get(POLICY_FILE).is_some()
    }

    fn is_skipped(&self, path: &str, is_ignored: bool) -> bool {
        let is_named = |named: &String| {
            !named.is_empty()
                && (paths::is_within(path, named) && self.is_ignored(named) || paths::is_within(named, path))
        };
        self.excluded.covers(path)
            || (is_ignored && !self.snapshot.is_tracked(path) && !self.named.iter().any(is_named))
    }

    /// The folders that discovery enters, parents first and otherwise by name.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.folders.iter().map(|walked| walked.path.as_str())
    }

    /// The folders that the system would not list, or that lie too deep to be entered.
    pub fn unlisted_folders(&self) -> impl Iterator<Item = &str> {
        let is_too_deep =
            |path: &str| path.len() > limits::FOLDER_DEPTH && path.split('/').count() >= limits::FOLDER_DEPTH;
        let unlisted =
            self.folders.iter().filter(move |walked| walked.folder.is_unreadable || is_too_deep(&walked.path));
        unlisted.map(|walked| walked.path.as_str())
    }

    /// Every discoverable file, folder or link with one of these names.
    pub fn named(&self, names: &[&str]) -> Vec<String> {
        let found = self.folders.iter().flat_map(|walked| {
            let present = names.iter().filter(|name| walked.folder.get(name).is_some());
            present.map(|name| paths::join(&walked.path, name))
        });
        found.filter(|path| self.is_visible(path)).collect()
    }

    /// The folder and name of everything but folders in [`Self::folders`], ignored files included.
    pub fn all(&self) -> impl Iterator<Item = (&str, &str)> {
        self.folders.iter().flat_map(|walked| {
            let files = walked.folder.items.iter().filter(|item| item.kind != Kind::Folder);
            files.map(|item| (walked.path.as_str(), &*item.name))
        })
    }

    /// The discoverable files that `globs` cover.
    pub fn matching(&self, globs: &Globs) -> Vec<String> {
        if globs.is_empty() {
            return Vec::new();
        }
        let all = self.all().filter(|(folder, _)| globs.may_cover_files_in(folder));
        let covered: Vec<_> = all.map(|(folder, name)| paths::join(folder, name)).collect();
        covered.into_par_iter().filter(|path| globs.covers(path) && self.is_visible(path)).collect()
    }

    /// The names in a folder, discoverable or not, sorted.
    pub fn list(&self, path: &str) -> impl Iterator<Item = (&'a str, Kind)> + use<'a> {
        let items = self.open(path).map_or(&[][..], |(folder, _)| &folder.items);
        items.iter().map(|item| (&*item.name, item.kind))
    }

    /// The discoverable files at any depth below a folder whose names end in `suffix`, sorted by path component.
    pub fn below(&self, path: &str, suffix: &str, links: FolderLinks) -> Vec<String> {
        let mut found = Vec::new();
        self.collect_below(path, suffix, links, &mut FxHashSet::default(), &mut found);
        found
    }

    fn collect_below(
        &self,
        path: &str,
        suffix: &str,
        links: FolderLinks,
        seen: &mut FxHashSet<String>,
        found: &mut Vec<String>,
    ) {
        let Some((folder, real)) = self.open(path) else { return };
        let is_too_deep = path.split('/').count() > limits::FOLDER_DEPTH;
        if is_too_deep || (!seen.is_empty() && self.is_own_project(folder, &real)) || !seen.insert(real) {
            return;
        }
        let (ignoring, _) = self.ignoring_in(path);
        let is_visible = |path: &str, is_folder| {
            !self.is_skipped(path, ignoring.is_ignored || self.snapshot.is_matched(&ignoring.rules, path, is_folder))
        };
        for item in &folder.items {
            let path = || paths::join(path, &item.name);
            match item.kind {
                Kind::Folder if is_visible(&path(), true) => self.collect_below(&path(), suffix, links, seen, found),
                Kind::Folder => {}
                Kind::Symlink if self.is_folder(&path()) => match links {
                    FolderLinks::Follow => self.collect_below(&path(), suffix, links, seen, found),
                    FolderLinks::Skip => {}
                },
                _ if item.name.ends_with(suffix) => found.extend(Some(path()).filter(|path| is_visible(path, false))),
                _ => {}
            }
        }
    }

    fn open(&self, path: &str) -> Option<(&'a Folder, String)> {
        let (item, real) = self.snapshot.resolve(path).ok()?;
        Some((self.snapshot.folder(item, &real)?, real))
    }

    pub fn lookup(&self, path: &str) -> Lookup {
        match self.snapshot.resolve(path) {
            Ok((item, real)) if item.kind == Kind::Folder => Lookup::Folder(real),
            Ok((_, real)) => Lookup::File(real),
            Err(lookup) => lookup,
        }
    }

    pub fn is_folder(&self, path: &str) -> bool {
        matches!(self.lookup(path), Lookup::Folder(_))
    }

    /// What stands at `path`. A link there is not followed.
    pub fn kind(&self, path: &str) -> Option<Kind> {
        Some(self.open(paths::parent(path))?.0.get(paths::file_name(path))?.kind)
    }

    /// Whether something discoverable stands at `path`, be it only a broken link.
    pub fn has(&self, path: &str) -> bool {
        self.kind(path).is_some() && self.is_visible(path)
    }

    pub fn is_visible(&self, path: &str) -> bool {
        !self.is_skipped(path, self.is_ignored(path))
    }

    /// Whether git's patterns ignore `path` or a folder above it. It need not exist.
    pub fn is_ignored(&self, path: &str) -> bool {
        let (ignoring, folder) = self.ignoring_in(paths::parent(path));
        let item = folder.and_then(|folder| folder.get(paths::file_name(path)));
        let may_be_folder = item.is_none_or(|item| item.kind == Kind::Folder);
        ignoring.is_ignored || (!path.is_empty() && self.snapshot.is_matched(&ignoring.rules, path, may_be_folder))
    }

    /// What is in force in a folder, with its listing if it is a real one.
    fn ignoring_in(&self, path: &str) -> (Ignoring<'a>, Option<&'a Folder>) {
        let (mut ignoring, mut folder) = (Ignoring::default(), None::<&Folder>);
        for part in paths::from_root(path) {
            let item = match part {
                "" => Some(self.snapshot.root()),
                _ => folder.and_then(|folder| folder.get(paths::file_name(part))),
            };
            let may_be_folder = item.is_none_or(|item| item.kind == Kind::Folder);
            if !part.is_empty() && self.snapshot.is_matched(&ignoring.rules, part, may_be_folder) {
                return (Ignoring { rules: Vec::new(), is_ignored: true }, None);
            }
            folder = item.and_then(|item| self.snapshot.folder(item, part));
            let own = folder.and_then(|folder| self.snapshot.ignore_rules(folder, part));
            ignoring.rules.extend(own.map(|rules| (part.len(), rules)));
        }
        (ignoring, folder)
    }

    /// Reads a file through any links, and counts it as checked. Its source carries the real path.
    pub fn read(&self, path: &str) -> Arc<File> {
        self.with_loaded(path, true, |loaded| Arc::clone(&loaded.file))
    }

    /// Reads a file and parses it once for each `tag`, however many runs ask. `parse` may depend on nothing else.
    pub fn parse<T: Any + Send + Sync>(&self, path: &str, tag: &'static str, parse: impl FnOnce(&File) -> T) -> Arc<T> {
        self.with_loaded(path, true, |loaded| loaded.parsed(tag, parse))
    }

    /// [`Self::parse`] for a file that is only consulted, such as the target of a link.
    pub fn consult<T: Any + Send + Sync>(
        &self,
        path: &str,
        tag: &'static str,
        parse: impl FnOnce(&File) -> T,
    ) -> Arc<T> {
        self.with_loaded(path, false, |loaded| loaded.parsed(tag, parse))
    }

    fn with_loaded<T>(&self, path: &str, is_checked: bool, take: impl FnOnce(&Loaded) -> T) -> T {
        let stand_in;
        let found = self.snapshot.resolve(path).map(|(item, real)| self.snapshot.file(item, &real));
        let loaded = if let Ok(Some(loaded)) = found {
            loaded
        } else {
            let (kind, detail) = match found {
                Err(Lookup::Outside) => (FaultKind::Outside, "it leads out of the repository"),
                Err(Lookup::Unknown) => (FaultKind::Outside, "it leads to something that isn't checked out"),
                Err(_) => (FaultKind::Unreadable, "it is a symbolic link that leads nowhere"),
                Ok(_) => (FaultKind::Unreadable, "it is a folder"),
            };
            stand_in = Loaded::new(File::failed(path, kind, detail.into()));
            &stand_in
        };
        if is_checked {
            self.read.lock().unwrap_or_else(PoisonError::into_inner).push(Arc::clone(&loaded.file.source));
        }
        take(loaded)
    }

    pub fn has_checked_any(&self) -> bool {
        !self.read.lock().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    /// The files checked so far, sorted by path.
    pub fn checked(&self) -> Vec<Arc<Source>> {
        let mut sources = self.read.lock().unwrap_or_else(PoisonError::into_inner).clone();
        sources.sort_by(|a, b| a.path.cmp(&b.path));
        sources.dedup_by(|a, b| a.path == b.path);
        sources
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn discovery_skips_excluded_and_nested_projects() {
        let paths = ["AGENTS.md", "a/AGENTS.md", "examples/AGENTS.md", "sub/rolelint.toml", "sub/AGENTS.md"];
        let snapshot = Snapshot::in_memory(paths.map(|path| (path, "")));
        let mut excluded = Globs::default();
        excluded.add("examples/**").unwrap();
        let files = Files::shallow(&snapshot, excluded, &[]).walked();
        assert_eq!(files.named(&["AGENTS.md"]), ["AGENTS.md", "a/AGENTS.md"]);
        assert_eq!(files.lookup("examples/AGENTS.md"), Lookup::File("examples/AGENTS.md".into()));
    }

    #[test]
    fn the_nearest_ignore_file_decides() {
        let snapshot = Snapshot::in_memory([(".gitignore", "*.log\ndist/\n"), ("a/.gitignore", "!keep.log\n")]);
        let files = Files::shallow(&snapshot, Globs::default(), &[]);
        assert!(files.is_ignored("a/x.log") && files.is_ignored("web/dist/app.js") && files.is_ignored("dist"));
        assert!(!files.is_ignored("a/keep.log"));
    }

    #[test]
    fn a_buffer_reparses_only_its_own_file() {
        let mut snapshot = Snapshot::in_memory([("d/a", "1"), ("d/b", "2")]);
        let parse = |snapshot: &Snapshot, path| {
            Files::shallow(snapshot, Globs::default(), &[]).parse(path, "", |file| file.source.text.clone())
        };
        let untouched = parse(&snapshot, "d/b");
        assert_eq!(*parse(&snapshot, "d/a"), "1");
        snapshot.set_buffer("d/a", Some("3".into()));
        snapshot.set_buffer("d/new/c", Some("4".into()));
        assert_eq!((parse(&snapshot, "d/a").as_str(), parse(&snapshot, "d/new/c").as_str()), ("3", "4"));
        assert!(Arc::ptr_eq(&untouched, &parse(&snapshot, "d/b")));
        snapshot.set_buffer("d/a", None);
        assert_eq!(*parse(&snapshot, "d/a"), "1");
    }
}
