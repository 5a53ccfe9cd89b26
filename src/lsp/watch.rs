//! Finds changes on disk where the editor reports none.

use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::overlay::files;
use crate::paths;
use crate::workspace::Project;

pub const GIT_INDEX: &str = ".git/index";

/// Each file's time of change and size. A folder has neither: only its being there counts.
pub struct Stamps(FxHashMap<String, Option<(SystemTime, u64)>>);

impl Stamps {
    pub fn of(project: &Project) -> Self {
        let snapshot = project.work_tree();
        let files = files(&snapshot).walked();
        let paths = files.all().map(|(folder, name)| paths::join(folder, name)).chain([GIT_INDEX.into()]);
        let of_files = paths.map(|path| (project.stamp(&path), path)).map(|(stamp, path)| (path, stamp));
        Self(of_files.chain(files.folders().map(|folder| (folder.to_owned(), None))).collect())
    }

    /// The paths that have changed, appeared or gone.
    pub fn changes_since(&self, before: &Self) -> Vec<String> {
        let differing = self.0.iter().filter(|(path, stamp)| before.0.get(*path) != Some(stamp)).map(|(path, _)| path);
        differing.chain(before.0.keys().filter(|path| !self.0.contains_key(*path))).cloned().collect()
    }
}
