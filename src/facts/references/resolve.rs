//! Where a path leads, and for one that leads nowhere, how far it gets.

use crate::instructions::words;
use crate::keyword::closest;
use crate::workspace::{Files, Kind, Lookup};
use crate::{keywords, paths};

keywords! {
    /// What became of looking for a reference's target.
    pub enum State {
        Found = "found",
        Missing = "missing",
        /// The file is there, but not the place in it.
        MissingAnchor = "missing-anchor",
        /// The path is the end of a longer one, or lacks only its extension.
        Shortened = "shortened",
        /// Git ignores the path, so it may be there on one machine and not on another.
        Ignored = "ignored",
        Outside = "outside",
        /// It lies in a submodule, or in something else that can't be seen.
        Unknown = "unknown",
        /// A blank to fill in, or a word that only looks like a path.
        Placeholder = "placeholder",
    }
}

#[derive(Clone)]
pub enum Resolution {
    /// The real path.
    Found(String),
    Missing(Gap),
    Other(State),
}

/// The reading of a missing path that gets furthest.
#[derive(Clone)]
pub struct Gap {
    /// From the root.
    pub path: String,
    /// The length of the part of it that exists.
    known: usize,
    pub missing_parts: usize,
    /// Whether the first folder that is written exists.
    pub is_anchored: bool,
}

/// Entries of one folder among which a likely spelling is looked for.
const MOST_COMPARED: usize = 2000;

pub fn resolve(files: &Files<'_>, bases: &[&str], written: &str) -> Resolution {
    if paths::is_absolute(written) && !written.starts_with('/') {
        return Resolution::Other(State::Outside);
    }
    if named_parts(written).next() == Some(".git") {
        return Resolution::Other(State::Ignored);
    }
    let (mut tried, mut unseen) = (Vec::new(), None);
    for (position, &base) in bases.iter().enumerate() {
        let Some(path) = paths::resolve(base, written) else {
            unseen = unseen.or((position == 0).then_some(State::Outside));
            continue;
        };
        match files.lookup(&path) {
            Lookup::File(real) | Lookup::Folder(real) => return Resolution::Found(real),
            Lookup::Outside => unseen = Some(State::Outside),
            Lookup::Unknown => unseen = Some(State::Unknown),
            Lookup::Missing => tried.push((base, path)),
        }
    }
    if let Some(state) = unseen {
        return Resolution::Other(state);
    }
    if words::is_made_up(written) {
        return Resolution::Other(State::Placeholder);
    }
    // A tracked file in an ignored folder doesn't make all that it names ignored.
    if tried
        .iter()
        .any(|(base, path)| files.is_ignored(path) && !(paths::is_within(path, base) && files.is_ignored(base)))
    {
        return Resolution::Other(State::Ignored);
    }
    let parts = named_parts(written).count();
    let gaps = tried.into_iter().rev().map(|(_, path)| Gap::new(files, path, parts));
    match gaps.min_by_key(|gap| gap.missing_parts) {
        // `/home/me/notes.md` is a place on some machine, and `/pricing` one on a web site.
        Some(gap) if written.starts_with('/') && !gap.is_anchored && parts > 1 => Resolution::Other(State::Outside),
        Some(gap) if written.starts_with('/') && words::extension(written).is_none() => Resolution::Other(gap.route()),
        Some(gap) if !gap.is_out_of_sight(files) => Resolution::Missing(gap),
        _ => Resolution::Other(State::Unknown),
    }
}

/// Long names share much by chance, so a share of their length is too wide a margin.
fn is_slip(one: &str, other: &str) -> bool {
    strsim::osa_distance(&one.to_lowercase(), &other.to_lowercase()) <= 2
}

fn named_parts(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|part| !matches!(*part, "" | "." | ".."))
}

impl Gap {
    pub fn new(files: &Files<'_>, path: String, written_parts: usize) -> Self {
        let folders = paths::from_root(paths::parent(&path)).skip(1);
        let known = folders.take_while(|folder| files.is_folder(folder)).last().map_or(0, str::len);
        let missing_parts = named_parts(&path[known..]).count();
        Self { path, known, missing_parts, is_anchored: missing_parts < written_parts }
    }

    fn route(&self) -> State {
        if self.is_anchored { State::Unknown } else { State::Outside }
    }

    fn folder(&self) -> &str {
        &self.path[..self.known]
    }

    /// The first name that is missing, and what follows it.
    fn rest(&self) -> (&str, &str) {
        let rest = self.path[self.known..].trim_start_matches('/');
        rest.split_at(rest.find('/').unwrap_or(rest.len()))
    }

    /// Git keeps no empty folder, so one is a submodule or a mount. A dead link may wait for a build.
    fn is_out_of_sight(&self, files: &Files<'_>) -> bool {
        let is_dead_link = || files.kind(&paths::join(self.folder(), self.rest().0)) == Some(Kind::Symlink);
        self.is_anchored && (files.list(self.folder()).next().is_none() || is_dead_link())
    }

    /// Whether the folder is only kept for what will be put there.
    pub fn is_in_kept_folder(&self, files: &Files<'_>) -> bool {
        self.is_anchored && files.list(self.folder()).take(MOST_COMPARED).all(|(name, _)| name.starts_with('.'))
    }

    /// The path that exists and is spelled most like this one. A different number is no misspelling.
    pub fn respelled(&self, files: &Files<'_>) -> Option<String> {
        let digits = |name: &str| name.bytes().filter(u8::is_ascii_digit).collect::<Vec<_>>();
        let mut path = self.folder().to_owned();
        for part in named_parts(&self.path[self.known..]) {
            let names = || files.list(&path).take(MOST_COMPARED).map(|(name, _)| name);
            let stem = paths::stem(part);
            let same_stem = || names().find(|name| name.contains('.') && paths::stem(name).eq_ignore_ascii_case(stem));
            let similar = || {
                let extension = words::extension(part);
                let alike =
                    || names().filter(|name| words::extension(name) == extension && digits(name) == digits(part));
                let stem = closest(stem, alike().map(paths::stem)).filter(|own| is_slip(own, stem))?;
                alike().find(|name| paths::stem(name) == stem)
            };
            let name = names().find(|name| name.eq_ignore_ascii_case(part)).or_else(same_stem).or_else(similar)?;
            path = paths::join(&path, name);
        }
        Some(path).filter(|path| *path != self.path && files.is_visible(path))
    }
}
