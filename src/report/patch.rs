//! Repairs as a unified diff.

use std::io;

use similar::TextDiff;

use super::escape::for_terminal;
use crate::engine::fix::Repaired;

pub fn write(out: &mut dyn io::Write, file: &Repaired) -> io::Result<()> {
    let (before, after, path) = (file.stored_before(), file.stored(), for_terminal(&file.before.path));
    // `patch` takes a name to end at its first space, unless a tab follows it.
    let end = if path.contains(' ') { "\t" } else { "" };
    let patch = TextDiff::from_lines(&before, &after)
        .unified_diff()
        .header(&format!("a/{path}{end}"), &format!("b/{path}{end}"))
        .to_string();
    // Line ends stay as they are, so that the patch applies.
    patch.split_inclusive('\n').try_for_each(|line| {
        let text = line.trim_end_matches(['\r', '\n']);
        write!(out, "{}{}", for_terminal(text), &line[text.len()..])
    })
}
