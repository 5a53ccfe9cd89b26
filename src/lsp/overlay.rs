//! The work tree with the editor's text laid over it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::locator::BOM;
use crate::globs::Globs;
use crate::paths;
use crate::source::{Encoding, Source};
use crate::workspace::{File, Files, Lookup, Project, Snapshot};

/// Each path that is forgotten has its folder listed again, so past this many the whole folder goes.
const MOST_FORGOTTEN_IN_A_FOLDER: usize = 64;

pub struct Overlay {
    pub project: Project,
    pub snapshot: Snapshot,
    buffers: FxHashMap<String, Buffer>,
    /// A second snapshot, to try changes on. It reads nothing until one is tried.
    trial: Snapshot,
    /// Where `trial` may differ from `snapshot`.
    astray: FxHashSet<String>,
}

struct Buffer {
    text: String,
    saved: Arc<File>,
}

impl Buffer {
    /// Editors keep a file's encoding to themselves, and hosts refuse some, so the saved file tells it.
    fn as_saved(&self) -> Option<String> {
        let Source { text, encoding, .. } = &*self.saved.source;
        match encoding {
            Encoding::Utf8WithBom if !self.text.starts_with(BOM) => Some([BOM, &self.text].concat()),
            _ if !text.is_empty() && *text == self.text && self.saved.utf8_fault().is_some() => None,
            _ => Some(self.text.clone()),
        }
    }
}

impl Overlay {
    pub fn new(project: Project) -> Self {
        let (snapshot, trial) = (project.work_tree(), project.work_tree());
        Self { project, snapshot, buffers: FxHashMap::default(), trial, astray: FxHashSet::default() }
    }

    /// `None` closes the file.
    pub fn set_text(&mut self, path: &str, text: Option<String>) {
        let saved = self.buffers.remove(path).map(|buffer| buffer.saved);
        if let Some(text) = text {
            let saved = saved.unwrap_or_else(|| files(&self.project.work_tree()).read(path));
            self.buffers.insert(path.to_owned(), Buffer { text, saved });
        }
        self.snapshot.set_buffer(path, self.buffers.get(path).and_then(Buffer::as_saved));
        self.astray.insert(path.to_owned());
    }

    /// Drops what is known of paths that have changed on disk.
    pub fn forget(&mut self, changed: &[String]) {
        let mut by_folder: FxHashMap<_, Vec<_>> = FxHashMap::default();
        changed.iter().for_each(|path| by_folder.entry(paths::parent(path)).or_default().push(path.as_str()));
        for (folder, inside) in by_folder {
            for path in if inside.len() > MOST_FORGOTTEN_IN_A_FOLDER { vec![folder] } else { inside } {
                self.snapshot.forget(path);
                self.trial.forget(path);
            }
        }
        for path in changed {
            if let Some(buffer) = self.buffers.remove(path) {
                self.set_text(path, Some(buffer.text));
            }
        }
    }

    /// Asks git anew which files it tracks and ignores.
    pub fn forget_git(&mut self) {
        for snapshot in [&mut self.snapshot, &mut self.trial] {
            snapshot.renew_store(self.project.work_tree());
        }
    }

    /// The files as they are, and as they would be with these texts.
    pub fn supposing(&mut self, texts: impl IntoIterator<Item = (String, String)>) -> (&Snapshot, &Snapshot) {
        for path in self.astray.drain() {
            self.trial.set_buffer(&path, self.buffers.get(&path).and_then(Buffer::as_saved));
        }
        for (path, text) in texts {
            self.trial.set_buffer(&path, Some(text));
            self.astray.insert(path);
        }
        (&self.snapshot, &self.trial)
    }

    /// The file's text as it stands now, if there is such a file.
    pub fn source(&self, path: &str) -> Option<Arc<Source>> {
        let files = files(&self.snapshot);
        files.kind(path).map(|_| Arc::clone(&files.read(path).source))
    }

    /// Where a file is, or would be, with the links on the way to it followed.
    pub fn real_path(&self, path: &str) -> String {
        let files = files(&self.snapshot);
        let resolved = paths::from_root(path).rev().find_map(|part| match files.lookup(part) {
            Lookup::File(real) | Lookup::Folder(real) => paths::resolve(&real, &path[part.len()..]),
            _ => None,
        });
        resolved.unwrap_or_else(|| path.to_owned())
    }
}

pub fn files(snapshot: &Snapshot) -> Files<'_> {
    Files::shallow(snapshot, Globs::default(), &[])
}
