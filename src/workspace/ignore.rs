//! The patterns of one ignore file.

use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};

#[derive(Debug, Default)]
pub(super) struct IgnoreRules(Vec<(Pattern, Letters)>);

/// A set of bytes, folded into few bits.
type Letters = u64;

fn letters(text: &[u8]) -> Letters {
    text.iter().fold(0, |set, byte| set | 1 << (byte % 64))
}

/// What every path that a pattern matches must hold. It rules out most patterns at a glance.
fn needed_by(pattern: &Pattern) -> Letters {
    let before_class = pattern.text.split(|&byte| byte == b'[').next().unwrap_or_default();
    before_class.split(|byte| b"*?\\/".contains(byte)).fold(0, |set, part| set | letters(part))
}

impl IgnoreRules {
    pub fn parse(bytes: &[u8]) -> Self {
        let with_letters = |pattern: Pattern| {
            let needed = needed_by(&pattern);
            (pattern, needed)
        };
        Self(gix_ignore::parse(bytes, false).map(|(pattern, ..)| with_letters(pattern)).collect())
    }

    /// Whether the last pattern that matches `path`, seen from the ignore file's folder, ignores it.
    pub fn verdict(&self, path: &str, is_folder: bool) -> Option<bool> {
        let name_start = path.rfind('/').map(|slash| slash + 1);
        let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
        let present = letters(path.as_bytes());
        let matches = |(pattern, needed): &&(Pattern, Letters)| {
            needed & !present == 0
                && pattern.matches_repo_relative_path(path.into(), name_start, Some(is_folder), Case::Sensitive, mode)
        };
        self.0.iter().rfind(matches).map(|(pattern, _)| !pattern.is_negative())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_and_escapes_need_no_letters_of_their_own() {
        let rules = IgnoreRules::parse(b"*.py[cod]\n**/out\nlog?\n\\#tmp\na/**/b\n");
        for path in ["x.pyc", "out", "logs", "#tmp", "a/b"] {
            assert_eq!(rules.verdict(path, false), Some(true), "{path}");
        }
        assert_eq!(rules.verdict("x.py", false), None);
    }
}
