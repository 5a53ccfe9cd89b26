//! A project on disk: its root, the snapshots that can be taken of it, and writing to it.

use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::{fs, path};

use rayon::prelude::*;

use super::Snapshot;
use super::checkout::Checkout;
use super::disk::Disk;
use super::git::Git;
use crate::failure::{Failure, Result};

pub const POLICY_FILE: &str = "rolelint.toml";

#[derive(Debug, Clone)]
pub struct Project {
    root: PathBuf,
    checkout: Option<Checkout>,
}

impl Project {
    /// The project whose root is the nearest folder, from `start` upward, with a policy file or `.git`.
    pub fn find(start: &Path) -> Result<Self> {
        let start = real_path(start)?;
        let folder = start.ancestors().find(|path| path.is_dir()).unwrap_or(&start);
        // With neither marker, a path inside `.codex` or the like belongs to the folder that holds it.
        let is_hidden = |path: &&Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let holder =
            || folder.ancestors().take(3).find(|path| is_hidden(path) && path.join("agents").is_dir())?.parent();
        let root = folder.ancestors().find(|folder| has_marker(folder)).or_else(holder).unwrap_or(folder);
        Ok(Self { root: root.to_owned(), checkout: Checkout::around(root) })
    }

    /// Whether a policy file or `.git` marks its root.
    pub fn is_marked(&self) -> bool {
        has_marker(&self.root)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// From the top of the git checkout to the root, for tools that want paths from the top.
    pub fn way_to_root(&self) -> &str {
        self.checkout.as_ref().map_or("", |checkout| &checkout.way_to_root)
    }

    /// `path` from the root; `None` if it lies outside. It need not exist.
    pub fn relative(&self, path: &Path) -> Option<String> {
        let below_root = |path: &Path| path.strip_prefix(&self.root).ok().map(slashed);
        let plain =
            path::absolute(path).ok().filter(|path| !path.components().any(|part| part == Component::ParentDir));
        plain.and_then(|path| below_root(&path)).or_else(|| below_root(&real_path(path).ok()?))
    }

    /// `path` for a person: from the current folder if it lies below that, and otherwise in full.
    pub fn shown(&self, path: &str) -> PathBuf {
        let whole = self.root.join(path);
        let below = real_path(Path::new(".")).ok().and_then(|here| Some(whole.strip_prefix(here).ok()?.to_owned()));
        below.unwrap_or(whole)
    }

    /// Whether anything stands at `path`, as the file system sees it: some don't tell letter case apart.
    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    /// A file's time of change and size. A link is not followed.
    pub fn stamp(&self, path: &str) -> Option<(std::time::SystemTime, u64)> {
        self.root.join(path).symlink_metadata().and_then(|found| Ok((found.modified()?, found.len()))).ok()
    }

    pub fn work_tree(&self) -> Snapshot {
        Snapshot::new(Disk::new(self.root.clone(), self.checkout.clone()))
    }

    /// The work tree as if it were no checkout. Reading git's index takes longer the more files there are.
    pub fn work_tree_without_git(&self) -> Snapshot {
        Snapshot::new(Disk::new(self.root.clone(), None))
    }

    /// Exactly what a commit made now would hold.
    pub fn staged(&self) -> Result<Snapshot> {
        Ok(Snapshot::new(Git::staged(self.checkout()?).map_err(Failure::io("read the git index"))?))
    }

    pub fn revision(&self, revision: &str) -> Result<Snapshot> {
        let checkout = self.checkout()?;
        let git = Git::tree(checkout, checkout.tree_of(revision)?);
        Ok(Snapshot::new(git.map_err(Failure::io(format!("read `{revision}` from git")))?))
    }

    /// The sorted paths that differ from `revision` in the work tree, untracked files included.
    pub fn changed_since(&self, revision: &str) -> Result<Vec<String>> {
        self.checkout()?.changed_since(revision)
    }

    fn checkout(&self) -> Result<&Checkout> {
        self.checkout.as_ref().ok_or_else(|| Failure::NotACheckout { root: self.root.display().to_string() })
    }

    pub fn write_all(&self, files: Vec<(&str, String)>) -> Result<()> {
        files.into_par_iter().try_for_each(|(path, text)| self.write(path, text.as_bytes()))
    }

    /// Creates or replaces a file in one step, keeping its mode. Never writes outside the root.
    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let target = real_path(&self.root.join(path))?;
        let write = || {
            let folder = target.parent().filter(|folder| folder.starts_with(&self.root));
            let folder = folder.ok_or_else(|| io::Error::other("a symbolic link leads out of the repository"))?;
            fs::create_dir_all(folder)?;
            let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
            if let Ok(old) = fs::metadata(&target) {
                keep_owner(draft.as_file(), &old);
                draft.as_file().set_permissions(old.permissions())?;
            }
            draft.write_all(bytes)?;
            draft.as_file().sync_all()?;
            draft.persist(&target).map(drop).map_err(io::Error::from)
        };
        write().map_err(Failure::io(format!("write {path}")))
    }
}

fn has_marker(folder: &Path) -> bool {
    folder.join(POLICY_FILE).exists() || Checkout::is_top(folder)
}

/// In a container, root often repairs the files of the user who mounted them. Nobody else may give a file away.
#[cfg(unix)]
fn keep_owner(new: &fs::File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    _ = fchown(new, Some(old.uid()), Some(old.gid()));
}

#[cfg(not(unix))]
fn keep_owner(_: &fs::File, _: &fs::Metadata) {}

/// An absolute path through no symbolic link. Its end need not exist.
fn real_path(path: &Path) -> Result<PathBuf> {
    let failed = || Failure::io(format!("find {}", path.display()));
    let whole = path::absolute(path).map_err(failed())?;
    let found = whole.ancestors().find_map(|part| Some((part.canonicalize().ok()?, whole.strip_prefix(part).ok()?)));
    let (mut real, rest) = found.ok_or(io::ErrorKind::NotFound.into()).map_err(failed())?;
    real.extend(rest);
    Ok(real)
}

pub(super) fn slashed(path: &Path) -> String {
    path.components().map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}
