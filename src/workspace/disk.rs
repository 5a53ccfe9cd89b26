//! The work tree.

use std::fs;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::OnceLock;

use gix_index::entry::{Flags, Mode};

use super::checkout::Checkout;
use super::{Kind, Store};
use crate::{limits, paths};

pub(super) struct Disk {
    root: PathBuf,
    checkout: Option<Checkout>,
    /// Read only once something ignored or missing turns up.
    index: OnceLock<Option<gix_index::File>>,
    has_absent_entries: OnceLock<bool>,
}

impl Disk {
    pub fn new(root: PathBuf, checkout: Option<Checkout>) -> Self {
        Self { root, checkout, index: OnceLock::new(), has_absent_entries: OnceLock::new() }
    }

    /// The index, and `path` as it spells it.
    fn in_index(&self, path: &str) -> Option<(&gix_index::File, String)> {
        let checkout = self.checkout.as_ref()?;
        let index = self.index.get_or_init(|| checkout.index().ok()).as_ref()?;
        Some((index, paths::join(&checkout.way_to_root, path)))
    }
}

impl Store for Disk {
    fn list(&self, folder: &str) -> io::Result<Vec<(String, Kind)>> {
        let listed = fs::read_dir(self.root.join(folder))?.map(|entry| {
            let entry = entry?;
            let kind = match entry.file_type()? {
                kind if kind.is_file() => Kind::File,
                kind if kind.is_dir() => Kind::Folder,
                kind if kind.is_symlink() => Kind::Symlink,
                _ => Kind::Special,
            };
            let name = entry.file_name().into_string().unwrap_or_else(|name| name.to_string_lossy().into_owned());
            Ok((name, kind))
        });
        listed.collect()
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        const USUAL_BYTES: usize = 8 * 1024;
        let mut bytes = Vec::with_capacity(USUAL_BYTES);
        fs::File::open(self.root.join(path))?.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn link_target(&self, path: &str) -> io::Result<String> {
        Ok(fs::read_link(self.root.join(path))?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    }

    fn is_tracked(&self, path: &str) -> bool {
        match self.in_index(path) {
            Some((index, path)) => {
                index.entry_index_by_path(path.as_str().into()).is_ok() || index.path_is_directory(path.as_str().into())
            }
            // With no index to ask, as in an exported archive, a host's folder must not vanish behind .gitignore.
            None => path.starts_with('.') || path.ends_with(".md"),
        }
    }

    fn is_left_out(&self, path: &str) -> bool {
        let Some((index, path)) = self.in_index(path) else { return false };
        let is_absent =
            |entry: &gix_index::Entry| entry.mode == Mode::COMMIT || entry.flags.contains(Flags::SKIP_WORKTREE);
        if !self.has_absent_entries.get_or_init(|| index.entries().iter().any(is_absent)) {
            return false;
        }
        let entry = |path: &str| index.entry_by_path(path.into());
        let is_skipped = |entry: &gix_index::Entry| entry.flags.contains(Flags::SKIP_WORKTREE);
        let first_below = index.prefixed_entries(format!("{path}/").as_str().into()).and_then(<[_]>::first);
        first_below.is_some_and(is_skipped)
            || paths::from_root(&path)
                .skip(1)
                .any(|part| entry(part).or_else(|| entry(&format!("{part}/"))).is_some_and(is_absent))
    }

    fn outer_ignores(&self) -> Vec<(String, Vec<u8>)> {
        self.checkout.as_ref().map(Checkout::outer_ignores).unwrap_or_default()
    }
}
