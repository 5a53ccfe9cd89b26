//! Files as git stores them: a revision, or what is staged.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, RwLock};

use gix_hash::ObjectId;
use gix_index::entry::{Flags, Mode, Stage};
use gix_object::tree::EntryKind;
use gix_object::{Exists, FindExt, FindHeader};
use rustc_hash::FxHashMap;

use super::checkout::Checkout;
use super::{Kind, Store};
use crate::{limits, paths};

#[derive(Clone, Copy)]
enum Object {
    Blob(ObjectId),
    Link(ObjectId),
    Tree(ObjectId),
    /// A folder of the index, whose entries are already listed.
    Staged,
    Submodule,
}

type Listing = BTreeMap<String, Object>;

pub(super) struct Git {
    objects: Arc<gix_odb::Store>,
    checkout: Checkout,
    /// Some of the index isn't checked out, and a partial clone may never have fetched it.
    is_sparse: bool,
    /// By path from the top of the checkout. Trees are added as they are first asked for.
    folders: RwLock<FxHashMap<String, Arc<Listing>>>,
}

pub(super) fn as_io(error: impl std::fmt::Display) -> io::Error {
    io::Error::other(error.to_string())
}

impl Git {
    fn open(checkout: &Checkout) -> io::Result<Self> {
        let objects = gix_odb::at(checkout.common_folder().join("objects"), checkout.hash_kind())?.store();
        Ok(Self { objects, checkout: checkout.clone(), is_sparse: false, folders: RwLock::default() })
    }

    pub fn tree(checkout: &Checkout, tree: ObjectId) -> io::Result<Self> {
        let git = Self::open(checkout)?;
        git.remember("", git.read_tree(tree)?)?;
        Ok(git)
    }

    pub fn staged(checkout: &Checkout) -> io::Result<Self> {
        let index = checkout.index()?;
        let is_sparse = index.entries().iter().any(|entry| entry.flags.contains(Flags::SKIP_WORKTREE));
        let git = Self { is_sparse, ..Self::open(checkout)? };
        let mut folders = FxHashMap::from_iter([(String::new(), Listing::new())]);
        for entry in index.entries().iter().filter(|entry| !entry.flags.contains(Flags::INTENT_TO_ADD)) {
            let path = entry.path(&index).to_string();
            if entry.stage() != Stage::Unconflicted {
                return Err(io::Error::other(format!("{path} has an unresolved merge conflict")));
            }
            let mut object = match entry.mode {
                Mode::SYMLINK => Object::Link(entry.id),
                Mode::COMMIT => Object::Submodule,
                Mode::DIR => Object::Tree(entry.id),
                _ => Object::Blob(entry.id),
            };
            for part in paths::from_root(path.trim_end_matches('/')).rev().take_while(|part| !part.is_empty()) {
                let listing = folders.entry(paths::parent(part).to_owned()).or_default();
                if listing.insert(paths::file_name(part).to_owned(), object).is_some() {
                    break;
                }
                object = Object::Staged;
            }
        }
        for (folder, listing) in folders {
            git.remember(&folder, listing)?;
        }
        Ok(git)
    }

    fn remember(&self, folder: &str, listing: Listing) -> io::Result<Arc<Listing>> {
        let listing = Arc::new(listing);
        self.folders.write().map_err(as_io)?.insert(folder.to_owned(), Arc::clone(&listing));
        Ok(listing)
    }

    fn read_tree(&self, tree: ObjectId) -> io::Result<Listing> {
        let mut buffer = Vec::new();
        let tree = self.objects.to_handle_arc().find_tree(&tree, &mut buffer).map_err(as_io)?;
        let entries = tree.entries.iter().map(|entry| {
            let object = match entry.mode.kind() {
                EntryKind::Tree => Object::Tree(entry.oid.to_owned()),
                EntryKind::Link => Object::Link(entry.oid.to_owned()),
                EntryKind::Commit => Object::Submodule,
                EntryKind::Blob | EntryKind::BlobExecutable => Object::Blob(entry.oid.to_owned()),
            };
            (entry.filename.to_string(), object)
        });
        Ok(entries.collect())
    }

    fn listing(&self, folder: &str) -> io::Result<Arc<Listing>> {
        if let Some(known) = self.folders.read().map_err(as_io)?.get(folder) {
            return Ok(Arc::clone(known));
        }
        match self.object(folder)? {
            Some(Object::Tree(tree)) => self.remember(folder, self.read_tree(tree)?),
            _ => Ok(Arc::default()),
        }
    }

    fn object(&self, path: &str) -> io::Result<Option<Object>> {
        Ok(self.listing(paths::parent(path))?.get(paths::file_name(path)).copied())
    }

    fn contents(&self, path: &str) -> io::Result<Vec<u8>> {
        let Some(Object::Blob(id) | Object::Link(id)) = self.object(path)? else {
            return Err(io::ErrorKind::NotFound.into());
        };
        let objects = self.objects.to_handle_arc();
        if objects.try_header(&id).map_err(as_io)?.is_some_and(|header| header.size > limits::FILE_BYTES as u64) {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Ok(objects.find_blob(&id, &mut Vec::new()).map_err(as_io)?.data.to_vec())
    }

    /// A test for the files that a sparse checkout of a partial clone leaves on the server.
    fn unfetched(&self) -> impl Fn(&Object) -> bool {
        let mut objects = self.is_sparse.then(|| self.objects.to_handle_arc());
        objects.iter_mut().for_each(|objects| objects.refresh_never());
        move |object| match (object, &objects) {
            (Object::Blob(id) | Object::Link(id), Some(objects)) => !objects.exists(id),
            _ => false,
        }
    }

    fn below_root(&self, path: &str) -> String {
        paths::join(&self.checkout.way_to_root, path).trim_end_matches('/').to_owned()
    }
}

impl Store for Git {
    fn list(&self, folder: &str) -> io::Result<Vec<(String, Kind)>> {
        let listing = self.listing(&self.below_root(folder))?;
        let kind = |object: &Object| match object {
            Object::Blob(_) => Kind::File,
            Object::Link(_) => Kind::Symlink,
            Object::Tree(_) | Object::Staged | Object::Submodule => Kind::Folder,
        };
        let is_unfetched = self.unfetched();
        let present = listing.iter().filter(|(_, object)| !is_unfetched(object));
        Ok(present.map(|(name, object)| (name.clone(), kind(object))).collect())
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.contents(&self.below_root(path))
    }

    fn link_target(&self, path: &str) -> io::Result<String> {
        Ok(String::from_utf8_lossy(&self.read(path)?).into_owned())
    }

    fn is_left_out(&self, path: &str) -> bool {
        let (path, is_unfetched) = (self.below_root(path), self.unfetched());
        let mut objects = paths::from_root(&path).skip(1).filter_map(|part| self.object(part).ok()?);
        objects.any(|object| matches!(object, Object::Submodule) || is_unfetched(&object))
    }

    fn outer_ignores(&self) -> Vec<(String, Vec<u8>)> {
        self.checkout.outer_ignores()
    }
}
