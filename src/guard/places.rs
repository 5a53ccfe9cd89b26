//! Where a guarded role may still write.

use std::path::{Component, Path, PathBuf};

use super::{Hold, Verdict, quoted};
use crate::globs::Globs;
use crate::workspace::{Files, Kind, Lookup, Project, Snapshot};
use crate::{hosts, limits, paths};

const TEMPORARY_FOLDERS: [&str; 5] = ["/tmp", "/var/tmp", "/private/tmp", "/var/folders", "/private/var/folders"];

pub struct Places<'a> {
    pub project: &'a Project,
    pub files: &'a Files<'a>,
    /// Asked only whether git ignores a path that a verifier writes.
    pub checkout: &'a Snapshot,
    /// The role's `writes`.
    pub writes: Option<&'a Globs>,
    pub hold: Hold,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Write {
    Patch,
    File,
    /// An empty folder, which may also be one on the way to the role's files.
    Folder,
    /// A file that gets another name. A folder or a link could take a way out along.
    Moved,
}

impl Places<'_> {
    /// `Err` is a clause such as "would write `a.txt`".
    pub fn check(&self, folder: &Path, path: &str, write: Write) -> Verdict {
        let whole = folder.join(path);
        let refusal = |detail: &str| Err(format!("would write {}{detail}", quoted(path)));
        if whole.components().count() > limits::FOLDER_DEPTH {
            return refusal("");
        }
        // The system follows a link before it applies `..`, and some programs don't.
        for way in [&without_dots(&whole), &whole] {
            let Some(spelled) = self.project.relative(way) else {
                if self.is_scratch(way, write) {
                    continue;
                }
                return refusal(", which is outside the repository");
            };
            let Some(real) = self.real(&spelled) else { return refusal(" through a link that leads elsewhere") };
            let is_ignored = || !Files::shallow(self.checkout, Globs::default(), &[]).is_visible(&real);
            if self.hold == Hold::NoEdits && write != Write::Patch && !is_reserved(&real) && is_ignored() {
                continue;
            }
            let is_covered =
                |writes: &Globs| writes.covers(&real) || (write == Write::Folder && writes.may_cover_files_in(&real));
            if !(self.writes.is_some_and(is_covered) || (write == Write::Folder && self.hold == Hold::NoEdits)) {
                return refusal(&if real == spelled { String::new() } else { format!(", which is {}", quoted(&real)) });
            }
            if is_reserved(&real) || real.is_empty() {
                return refusal(", a name that could change what commands or agents do");
            }
            if write == Write::Moved && self.hold == Hold::ReadOnly && self.files.kind(&spelled) != Some(Kind::File) {
                return refusal(", which is not a plain file");
            }
        }
        Ok(())
    }

    /// Whether `path` is a folder of the repository that no link leads to.
    pub fn is_plain_folder(&self, path: &Path) -> bool {
        let spelled = self.project.relative(&without_dots(path));
        spelled == self.project.relative(path)
            && spelled.is_some_and(|spelled| self.files.lookup(&spelled) == Lookup::Folder(spelled))
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.project.relative(path).is_some_and(|path| matches!(self.files.lookup(&path), Lookup::File(_)))
    }

    /// Running tests takes logs and scratch files.
    fn is_scratch(&self, outside: &Path, write: Write) -> bool {
        let is_below = |temporary: &Path| outside.starts_with(temporary);
        self.hold == Hold::NoEdits
            && write != Write::Patch
            && !self.project.root().starts_with(outside)
            && outside.components().all(|part| part != Component::ParentDir)
            && (TEMPORARY_FOLDERS.iter().map(Path::new).any(is_below) || is_below(&std::env::temp_dir()))
    }

    /// The path with its links followed; `None` if one leads out of the repository or to nothing.
    fn real(&self, path: &str) -> Option<String> {
        path.split('/').try_fold(String::new(), |folder, name| {
            let next = paths::resolve(&folder, name)?;
            // Some file systems find a link by its name in any letter case.
            let is_link =
                |(own, kind): (&str, Kind)| kind == Kind::Symlink && own.to_lowercase() == name.to_lowercase();
            if !self.files.list(&folder).any(is_link) {
                return Some(next);
            }
            match self.files.lookup(&next) {
                Lookup::File(real) | Lookup::Folder(real) => Some(real),
                _ => None,
            }
        })
    }
}

/// No `writes` opens these. With a repository of its own making, or a file whose name is an option, a role could
/// turn a command that reads into one that writes; with the settings it could free itself.
fn is_reserved(path: &str) -> bool {
    let is_setting = |name: &str| name == ".git" || hosts::is_config_name(name);
    let is_option = |name: &str| name.split(char::is_whitespace).any(|word| word.starts_with('-') && word != "-");
    path.to_lowercase().split('/').any(|name| is_setting(name) || is_option(name))
        || paths::file_name(path).eq_ignore_ascii_case("HEAD")
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        if part == Component::ParentDir { _ = plain.pop() } else { plain.push(part) }
    }
    plain
}
