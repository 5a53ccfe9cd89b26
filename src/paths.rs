//! Paths as text: from the root, with forward slashes. The root itself is `""`.

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, "/", name].concat() }
}

/// On text this short, a plain loop is several times as fast as the standard searcher.
fn slashes(path: &str) -> impl DoubleEndedIterator<Item = usize> {
    path.bytes().enumerate().filter(|(_, byte)| *byte == b'/').map(|(at, _)| at)
}

pub fn parent(path: &str) -> &str {
    slashes(path).next_back().map_or("", |at| &path[..at])
}

pub fn file_name(path: &str) -> &str {
    slashes(path).next_back().map_or(path, |at| &path[at + 1..])
}

/// The file name without its last extension.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map_or(name, |(stem, _)| stem)
}

/// Whether `path` is `folder` or lies below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The root, then each folder on the way to `path`, then `path`.
pub fn from_root(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    let folders = slashes(path).map(|at| &path[..at]);
    std::iter::once("").chain(folders).chain((!path.is_empty()).then_some(path))
}

/// `relative` seen from `folder`, with `.` and `..` worked out; `None` if it leaves the root.
pub fn resolve(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

/// Whether `text` names a place by itself: from a file system root, a drive or a home folder.
pub fn is_absolute(text: &str) -> bool {
    let has_drive = matches!(text.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
    text.starts_with(['/', '\\', '~']) || has_drive
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolving_stays_inside_the_root() {
        assert_eq!(resolve(".codex", "../team/./ui.toml").as_deref(), Some("team/ui.toml"));
        assert_eq!(resolve(".codex", "..").as_deref(), Some(""));
        assert_eq!(resolve(".codex", "../../x"), None);
    }

    #[test]
    fn a_shared_prefix_is_not_a_parent() {
        assert!(is_within("api/x", "api") && is_within("api", "api") && is_within("api", ""));
        assert!(!is_within("api-v2/x", "api"));
        assert_eq!(from_root("a/b").collect::<Vec<_>>(), ["", "a", "a/b"]);
    }
}
