//! A snapshot of a repository's files: its work tree, its git index, a revision, or text in memory.
//!
//! This is the only module that touches the file system or git.
#![allow(clippy::disallowed_methods)]

mod checkout;
mod disk;
mod file;
mod files;
mod git;
mod ignore;
mod memory;
mod project;
mod snapshot;

use std::io;

pub use file::{Fault, FaultKind, File};
pub use files::{Files, FolderLinks};
pub use project::{POLICY_FILE, Project};
pub use snapshot::{Lookup, Snapshot};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Symlink,
    /// A pipe, socket or device, which is never opened.
    Special,
}

/// Where a snapshot's files come from. Paths are real: they lead through no symbolic link.
trait Store: Send + Sync {
    fn list(&self, folder: &str) -> io::Result<Vec<(String, Kind)>>;

    /// May stop reading once it is past [`limits::FILE_BYTES`](crate::limits::FILE_BYTES).
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    fn link_target(&self, path: &str) -> io::Result<String>;

    /// Whether a path that git ignores is part of the project all the same.
    fn is_tracked(&self, _path: &str) -> bool {
        true
    }

    /// Whether git has this path, but it isn't checked out: a submodule, or part of a sparse checkout.
    fn is_left_out(&self, _path: &str) -> bool {
        false
    }

    /// Ignore files that apply from above the root, outermost first, each with the way from its folder to the root.
    fn outer_ignores(&self) -> Vec<(String, Vec<u8>)> {
        Vec::new()
    }
}
