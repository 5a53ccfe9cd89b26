//! The patterns of one ignore file.

use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};

#[derive(Debug, Default)]
pub(super) struct IgnoreRules(Vec<Pattern>);

impl IgnoreRules {
    pub fn parse(bytes: &[u8]) -> Self {
        Self(gix_ignore::parse(bytes, false).map(|(pattern, ..)| pattern).collect())
    }

    /// Whether the last pattern that matches `path`, seen from the ignore file's folder, ignores it.
    pub fn verdict(&self, path: &str, is_folder: bool) -> Option<bool> {
        let name_start = path.rfind('/').map(|slash| slash + 1);
        let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
        let matches = |pattern: &&Pattern| {
            pattern.matches_repo_relative_path(path.into(), name_start, Some(is_folder), Case::Sensitive, mode)
        };
        self.0.iter().rfind(matches).map(|pattern| !pattern.is_negative())
    }
}
