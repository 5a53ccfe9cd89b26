//! The files that an `apply_patch` call touches.

use std::path::Path;

use super::Verdict;
use super::places::{Places, Write};

const FILE_HEADINGS: [&str; 4] = ["Add File:", "Update File:", "Delete File:", "Move to:"];
const OTHER_HEADINGS: [&str; 3] = ["Begin Patch", "End Patch", "End of File"];

pub fn review(patch: &str, folder: &Path, places: &Places<'_>) -> Verdict {
    let mut has_files = false;
    for line in patch.lines() {
        // Codex trims a heading, so an indented one counts, even if it might be a line of context.
        let Some(heading) = line.trim().strip_prefix("***").map(str::trim_start) else { continue };
        match FILE_HEADINGS.iter().find_map(|known| heading.strip_prefix(known)) {
            Some(path) => {
                has_files = true;
                let path = path.strip_prefix(' ').unwrap_or(path);
                places.check(folder, path, Write::Patch).map_err(|cause| format!("the patch {cause}"))?;
            }
            None if line.starts_with("***") && !OTHER_HEADINGS.contains(&heading) => {
                return Err(format!("the patch has the unknown heading {}", super::quoted(line)));
            }
            None => {}
        }
    }
    if has_files { Ok(()) } else { Err("the patch names no file".into()) }
}
