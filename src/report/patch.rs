//! Repairs as a unified diff.

use std::io;

use similar::TextDiff;

use super::escape::for_terminal;
use crate::engine::fix::Repaired;

pub fn write(out: &mut dyn io::Write, file: &Repaired) -> io::Result<()> {
    let before = Repaired { before: file.before.clone(), text: file.before.text.clone(), repairs: 0 }.stored();
    let (after, path) = (file.stored(), for_terminal(&file.before.path));
    let patch = TextDiff::from_lines(&before, &after)
        .unified_diff()
        .header(&format!("a/{path}"), &format!("b/{path}"))
        .to_string();
    // Line ends stay as they are, so that the patch applies.
    patch.split_inclusive('\n').try_for_each(|line| {
        let text = line.trim_end_matches(['\r', '\n']);
        write!(out, "{}{}", for_terminal(text), &line[text.len()..])
    })
}
