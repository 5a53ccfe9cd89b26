//! Looks for the ends of missing paths everywhere in the repository, in one pass over its names.

use rustc_hash::FxHashMap;

use crate::instructions::words;
use crate::paths;
use crate::workspace::Files;

#[derive(Default)]
enum Hits {
    #[default]
    None,
    One(String),
    Many,
}

/// By each end of each wanted path: `a/b/c`, `b/c` and `c`.
pub struct Namesakes<'a>(FxHashMap<&'a str, Hits>);

/// From the longest to the shortest.
fn ends(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    std::iter::once(path).chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]))
}

fn bare(written: &str) -> &str {
    written.trim_start_matches("./").trim_matches('/')
}

impl<'a> Namesakes<'a> {
    pub fn find(files: &Files<'_>, wanted: impl Iterator<Item = &'a str>) -> Self {
        let mut found = Self(wanted.flat_map(|path| ends(bare(path))).map(|end| (end, Hits::None)).collect());
        if found.0.is_empty() {
            return found;
        }
        let folders = files.folders().skip(1).map(|folder| (paths::parent(folder), paths::file_name(folder)));
        for (folder, name) in files.all().chain(folders) {
            // Imports and module paths leave the extension out.
            let stem = paths::stem(name);
            for spelled in [name].into_iter().chain((stem != name).then_some(stem)) {
                if found.0.contains_key(spelled) {
                    found.note(files, &paths::join(folder, spelled), paths::join(folder, name));
                }
            }
        }
        found
    }

    fn note(&mut self, files: &Files<'_>, spelled: &str, path: String) {
        let mut is_visible = None;
        for end in ends(spelled).rev() {
            let Some(hits) = self.0.get_mut(end) else { return };
            if !matches!(hits, Hits::Many) && *is_visible.get_or_insert_with(|| files.is_visible(&path)) {
                *hits = if matches!(hits, Hits::None) { Hits::One(path.clone()) } else { Hits::Many };
            }
        }
    }

    /// Whether some path ends in this one.
    pub fn has(&self, written: &str) -> bool {
        matches!(self.0.get(bare(written)), Some(Hits::One(_) | Hits::Many))
    }

    /// The one path that shares the longest end with this one, if that end is enough to tell it by.
    pub fn only(&self, written: &str) -> Option<&str> {
        let mut hits = ends(bare(written)).filter_map(|end| Some((end, self.0.get(end)?)));
        match hits.find(|(_, hits)| !matches!(hits, Hits::None))? {
            (end, Hits::One(path)) if end.contains('/') || words::is_telling(end) => Some(path),
            _ => None,
        }
    }
}
