//! A tree of files that fills in as it is asked about, and remembers what was parsed from each.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::ignore::IgnoreRules;
use super::memory::{self, Memory};
use super::{FaultKind, File, Kind, Store};
use crate::{limits, paths};

pub struct Snapshot {
    store: Box<dyn Store>,
    /// Unsaved editor text, laid over the store.
    buffers: BTreeMap<String, String>,
    root: Item,
    outer_ignores: OnceLock<Vec<(String, IgnoreRules)>>,
}

/// What a path leads to, with symbolic links followed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Lookup {
    /// The real path.
    File(String),
    Folder(String),
    Missing,
    /// It leaves the repository, so it is not looked at.
    Outside,
    /// It lies in a submodule, or in a part of the repository that isn't checked out.
    Unknown,
}

pub(super) struct Item {
    pub name: Box<str>,
    pub kind: Kind,
    contents: OnceLock<Box<Contents>>,
}

enum Contents {
    Folder(Folder),
    File(Loaded),
}

#[derive(Default)]
pub(super) struct Folder {
    /// Sorted by name.
    pub items: Vec<Item>,
    pub is_unreadable: bool,
    ignore: OnceLock<Option<IgnoreRules>>,
}

pub(super) struct Loaded {
    pub file: Arc<File>,
    parsed: Mutex<Vec<(&'static str, Arc<dyn Any + Send + Sync>)>>,
}

impl Item {
    fn new(name: String, kind: Kind) -> Self {
        Self { name: name.into(), kind, contents: OnceLock::new() }
    }
}

impl Folder {
    fn position(&self, name: &str) -> Option<usize> {
        self.items.binary_search_by(|item| (*item.name).cmp(name)).ok()
    }

    pub fn get(&self, name: &str) -> Option<&Item> {
        self.items.get(self.position(name)?)
    }
}

impl Loaded {
    pub fn new(file: File) -> Self {
        Self { file: Arc::new(file), parsed: Mutex::default() }
    }

    pub fn parsed<T: Any + Send + Sync>(&self, tag: &'static str, parse: impl FnOnce(&File) -> T) -> Arc<T> {
        let known = || self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        let found = known().iter().filter(|(had, _)| *had == tag).find_map(|(_, value)| value.clone().downcast().ok());
        found.unwrap_or_else(|| {
            let value = Arc::new(parse(&self.file));
            known().push((tag, value.clone()));
            value
        })
    }
}

impl Snapshot {
    pub(super) fn new(store: impl Store + 'static) -> Self {
        let root = Item::new(String::new(), Kind::Folder);
        Self { store: Box::new(store), buffers: BTreeMap::new(), root, outer_ignores: OnceLock::new() }
    }

    pub fn in_memory<P: Into<String>, T: Into<String>>(files: impl IntoIterator<Item = (P, T)>) -> Self {
        Self::new(Memory(files.into_iter().map(|(path, text)| (path.into(), text.into())).collect()))
    }

    /// Lays unsaved text over a path, or with `None` takes it away again.
    pub fn set_buffer(&mut self, path: &str, text: Option<String>) {
        let is_edit = match text {
            Some(text) => self.buffers.insert(path.to_owned(), text).is_some(),
            None => self.buffers.remove(path).is_none(),
        };
        if let Some(item) = self.item_mut(path).filter(|item| is_edit && item.kind == Kind::File) {
            item.contents.take();
        } else {
            self.forget(path);
        }
    }

    /// Drops what is known of a path that has changed, appeared or gone. The rest stays parsed.
    pub fn forget(&mut self, path: &str) {
        if let Some(item) = self.item_mut(path) {
            item.contents.take();
        }
        for folder in paths::from_root(paths::parent(path)) {
            if self.item_mut(folder).is_none_or(|item| item.contents.get().is_none()) {
                return;
            }
            let mut fresh = self.list(folder);
            let Some(Contents::Folder(old)) =
                self.item_mut(folder).and_then(|item| item.contents.get_mut().map(AsMut::as_mut))
            else {
                return;
            };
            for item in old.items.drain(..) {
                if let Some(at) = fresh.position(&item.name).filter(|&at| fresh.items[at].kind == item.kind) {
                    fresh.items[at] = item;
                }
            }
            *old = fresh;
        }
    }

    /// Drops what the store knows, such as the git index, for that of a new snapshot of the same files.
    pub fn renew_store(&mut self, new: Self) {
        (self.store, self.outer_ignores) = (new.store, new.outer_ignores);
    }

    fn item_mut(&mut self, path: &str) -> Option<&mut Item> {
        path.split('/').filter(|name| !name.is_empty()).try_fold(&mut self.root, |item, name| {
            let Contents::Folder(folder) = &mut **item.contents.get_mut()? else { return None };
            folder.position(name).map(|at| &mut folder.items[at])
        })
    }

    fn list(&self, path: &str) -> Folder {
        let listed = self.store.list(path);
        let is_unreadable = listed.as_ref().is_err_and(|error| error.kind() != std::io::ErrorKind::NotFound);
        let names = listed.unwrap_or_default().into_iter().chain(memory::children(self.buffers.keys(), path));
        let mut items: Vec<_> = names.map(|(name, kind)| Item::new(name, kind)).collect();
        items.sort_by(|a, b| a.name.cmp(&b.name));
        items.dedup_by(|a, b| a.name == b.name);
        Folder { items, is_unreadable, ignore: OnceLock::new() }
    }

    pub(super) fn root(&self) -> &Item {
        &self.root
    }

    /// The listing of `item`, whose real path is `path`, if it is a folder.
    pub(super) fn folder<'a>(&self, item: &'a Item, path: &str) -> Option<&'a Folder> {
        let list = || Box::new(Contents::Folder(self.list(path)));
        match (item.kind == Kind::Folder).then(|| &**item.contents.get_or_init(list))? {
            Contents::Folder(folder) => Some(folder),
            Contents::File(_) => None,
        }
    }

    pub(super) fn file<'a>(&self, item: &'a Item, path: &str) -> Option<&'a Loaded> {
        let read = || match self.buffers.get(path) {
            Some(text) => File::decode(path, Ok(text.clone().into_bytes())),
            None if item.kind == Kind::Special => {
                File::failed(path, FaultKind::Unreadable, "it is not a regular file".into())
            }
            None => File::decode(path, self.store.read(path)),
        };
        let load = || Box::new(Contents::File(Loaded::new(read())));
        match matches!(item.kind, Kind::File | Kind::Special).then(|| &**item.contents.get_or_init(load))? {
            Contents::File(loaded) => Some(loaded),
            Contents::Folder(_) => None,
        }
    }

    /// The item at `path` and its real path. Letter case counts, as it does on Linux.
    pub(super) fn resolve(&self, path: &str) -> Result<(&Item, String), Lookup> {
        let mut path = path.to_owned();
        for _ in 0..=limits::SYMLINK_HOPS {
            let (item, end) = self.descend(&path)?;
            if item.kind != Kind::Symlink {
                return Ok((item, path));
            }
            let (link, rest) = path.split_at(end);
            let target = self.store.link_target(link).map_err(|_| Lookup::Missing)?;
            let inside = paths::resolve(paths::parent(link), &[&target, rest].concat());
            path = inside.filter(|_| !paths::is_absolute(&target)).ok_or(Lookup::Outside)?;
        }
        Err(Lookup::Missing)
    }

    /// Goes down `path` to its end or to the first symbolic link, and says how much of it that took.
    fn descend(&self, path: &str) -> Result<(&Item, usize), Lookup> {
        let (mut item, mut end) = (&self.root, 0);
        for part in paths::from_root(path).skip(1) {
            let folder = self.folder(item, &path[..end]).ok_or(Lookup::Missing)?;
            item = folder.get(paths::file_name(part)).ok_or_else(|| self.absence(folder, &path[..end], path))?;
            end = part.len();
            if item.kind == Kind::Symlink {
                break;
            }
        }
        Ok((item, end))
    }

    fn absence(&self, folder: &Folder, folder_path: &str, path: &str) -> Lookup {
        let in_other_checkout = !folder_path.is_empty() && self.is_checkout(folder, folder_path);
        if folder.is_unreadable || in_other_checkout || self.store.is_left_out(path) {
            Lookup::Unknown
        } else {
            Lookup::Missing
        }
    }

    /// As for git, an empty `.git` folder makes none.
    pub(super) fn is_checkout(&self, folder: &Folder, path: &str) -> bool {
        let is_empty = |listed: &Folder| listed.items.is_empty() && !listed.is_unreadable;
        folder.get(".git").is_some_and(|item| !self.folder(item, &paths::join(path, ".git")).is_some_and(is_empty))
    }

    pub(super) fn is_tracked(&self, path: &str) -> bool {
        self.store.is_tracked(path)
    }

    /// The ignore rules of a folder, whose real path is `path`.
    pub(super) fn ignore_rules<'a>(&self, folder: &'a Folder, path: &str) -> Option<&'a IgnoreRules> {
        let read = || {
            folder.get(".gitignore").filter(|item| item.kind == Kind::File)?;
            Some(IgnoreRules::parse(&self.store.read(&paths::join(path, ".gitignore")).ok()?))
        };
        folder.ignore.get_or_init(read).as_ref()
    }

    /// Whether the patterns ignore `path` itself. `rules` are those of the folders above it, from the root down.
    pub(super) fn is_matched(&self, rules: &[(usize, &IgnoreRules)], path: &str, is_folder: bool) -> bool {
        let inner = rules
            .iter()
            .rev()
            .find_map(|(base, rules)| rules.verdict(path[*base..].trim_start_matches('/'), is_folder));
        let outer = || {
            let parse = |(way, bytes): (String, Vec<u8>)| (way, IgnoreRules::parse(&bytes));
            let files = self.outer_ignores.get_or_init(|| self.store.outer_ignores().into_iter().map(parse).collect());
            files.iter().rev().find_map(|(way, rules)| rules.verdict(&paths::join(way, path), is_folder))
        };
        inner.or_else(outer).unwrap_or(false)
    }
}
