//! The git checkout around a project: where its parts are, and the few questions that go to the git program.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use gix_hash::ObjectId;

use crate::failure::{Failure, Result};
use crate::paths;

#[derive(Debug, Clone)]
pub(super) struct Checkout {
    top: PathBuf,
    /// From the top of the checkout down to the project's root.
    pub way_to_root: String,
}

impl Checkout {
    /// Git passes over an empty `.git` folder, and so must we: Codex's sandbox leaves one in each writable folder.
    pub fn is_top(folder: &Path) -> bool {
        let dot_git = folder.join(".git");
        fs::read_dir(&dot_git).map_or_else(|_| dot_git.exists(), |mut entries| entries.next().is_some())
    }

    pub fn around(root: &Path) -> Option<Self> {
        let top = root.ancestors().find(|folder| Self::is_top(folder))?;
        Some(Self { top: top.to_owned(), way_to_root: super::project::slashed(root.strip_prefix(top).ok()?) })
    }

    /// This work tree's own git folder. In a linked work tree or a submodule, `.git` is a file that names it.
    fn git_folder(&self) -> PathBuf {
        let dot_git = self.top.join(".git");
        let pointer = fs::read_to_string(&dot_git).unwrap_or_default();
        pointer.strip_prefix("gitdir:").map_or(dot_git, |path| self.top.join(path.trim()))
    }

    /// The folder that all work trees of the repository share.
    pub fn common_folder(&self) -> PathBuf {
        let own = self.git_folder();
        own.join(fs::read_to_string(own.join("commondir")).unwrap_or_default().trim())
    }

    pub fn hash_kind(&self) -> gix_hash::Kind {
        let config = fs::read_to_string(self.common_folder().join("config")).unwrap_or_default().to_lowercase();
        let is_sha256 = config.lines().any(|line| line.trim().starts_with("objectformat") && line.contains("sha256"));
        if is_sha256 { gix_hash::Kind::Sha256 } else { gix_hash::Kind::Sha1 }
    }

    /// Empty before anything has been added.
    pub fn index(&self) -> io::Result<gix_index::File> {
        // While it runs hooks for `commit -a` or `commit PATH`, git stages into a temporary index.
        let named = env::var_os("GIT_INDEX_FILE").map(|path| self.top.join(path));
        let path = named.unwrap_or_else(|| self.git_folder().join("index"));
        let options = gix_index::decode::Options { thread_limit: Some(1), ..Default::default() };
        gix_index::File::at_or_default(path, self.hash_kind(), true, options).map_err(super::git::as_io)
    }

    pub fn outer_ignores(&self) -> Vec<(String, Vec<u8>)> {
        let above = paths::from_root(&self.way_to_root).filter(|folder| *folder != self.way_to_root).map(|folder| {
            (self.way_to_root[folder.len()..].trim_start_matches('/'), self.top.join(folder).join(".gitignore"))
        });
        let local = (self.way_to_root.as_str(), self.common_folder().join("info/exclude"));
        let files = std::iter::once(local).chain(above);
        files.filter_map(|(way, path)| Some((way.to_owned(), fs::read(path).ok()?))).collect()
    }

    /// The tree of a commit, branch or tag.
    pub fn tree_of(&self, revision: &str) -> Result<ObjectId> {
        let found =
            self.git(&["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{revision}^{{tree}}")])?;
        found.and_then(|hex| ObjectId::from_hex(hex.trim().as_bytes()).ok()).ok_or_else(|| {
            let help = if self.common_folder().join("shallow").exists() {
                "this is a shallow clone: run `git fetch --unshallow`, or check out with `fetch-depth: 0` in CI"
            } else if revision == "HEAD" {
                "the repository has no commit yet"
            } else {
                "name a commit, tag or branch that this clone has, or fetch it first"
            };
            Failure::UnknownRevision { revision: revision.to_owned(), help }
        })
    }

    /// The paths below the root that differ from `revision` in the work tree, untracked files included.
    pub fn changed_since(&self, revision: &str) -> Result<Vec<String>> {
        let tree = self.tree_of(revision)?.to_string();
        let changed = ["diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--relative", &tree, "--"];
        let untracked = ["-c", "core.excludesFile=", "ls-files", "-z", "--others", "--exclude-standard"];
        let mut paths = Vec::new();
        for arguments in [&changed[..], &untracked[..]] {
            let listed =
                self.git(arguments)?.ok_or_else(|| Failure::request("git could not list the changed files"))?;
            paths.extend(listed.split_terminator('\0').map(str::to_owned));
        }
        paths.sort();
        paths.dedup();
        Ok(paths)
    }

    /// What git prints, or `None` if it answers no.
    fn git(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = Command::new("git")
            .args(["--no-optional-locks", "-c", "core.fsmonitor=false"])
            .args(arguments)
            .env("GIT_NO_LAZY_FETCH", "1")
            // A hook in a linked work tree gets GIT_DIR, with which git would take the root for the top.
            .env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE")
            .current_dir(self.top.join(&self.way_to_root))
            .stdin(Stdio::null())
            .output()
            .map_err(Failure::io("run git"))?;
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).into_owned())),
            Some(1) => Ok(None),
            _ => {
                let said = String::from_utf8_lossy(&output.stderr).trim().to_owned();
                Err(Failure::io("run git")(io::Error::other(said)))
            }
        }
    }
}
