//! `file:` URIs.

use std::path::PathBuf;

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// `None` for what is no file here, such as an editor's view of an old revision.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    path_text(&uri.0, cfg!(windows)).map(PathBuf::from)
}

pub fn is_same(one: &Uri, other: &Uri) -> bool {
    to_path(one) == to_path(other)
}

fn path_text(uri: &str, is_windows: bool) -> Option<String> {
    let (_, rest) = uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", rest),
    };
    let path = percent_decode_str(path).decode_utf8().ok()?;
    match (host, path.strip_prefix('/')?) {
        ("" | "localhost", from_drive) if is_windows => Some(from_drive.to_owned()),
        ("" | "localhost", _) => Some(path.into_owned()),
        _ => is_windows.then(|| format!("//{host}{path}")),
    }
}

pub fn of_path(path: &str) -> Uri {
    let path = if cfg!(windows) { path.trim_start_matches(r"\\?\").replace('\\', "/") } else { path.to_owned() };
    join(&"file://".into(), path.trim_start_matches('/'))
}

/// `path` has forward slashes.
pub fn join(folder: &Uri, path: &str) -> Uri {
    Uri(format!("{}/{}", folder.0, utf8_percent_encode(path, ESCAPED)))
}

/// The URI itself and each folder above it, spelled as it is, with no slash at the end.
pub fn ancestors(uri: &Uri) -> impl Iterator<Item = Uri> {
    std::iter::successors(Some(uri.0.trim_end_matches('/')), |uri| Some(uri.rsplit_once('/')?.0)).map(Uri::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_editors_spelling_gives_the_path() {
        assert_eq!(path_text("file:///a%20b/%D1%8F.md", false).unwrap(), "/a b/я.md");
        assert_eq!(path_text("file:/a/я.md", false).unwrap(), "/a/я.md");
        assert_eq!(path_text("file://localhost/a", false).unwrap(), "/a");
        assert_eq!(path_text("file:///c%3A/a", true).unwrap(), "c:/a");
        assert_eq!(path_text("file://server/share/a", true).unwrap(), "//server/share/a");
        assert_eq!(path_text("git:/a/b.toml?ref", false), None);
        assert_eq!(path_text("untitled:Untitled-1", false), None);
    }

    #[test]
    fn a_path_stays_a_path() {
        assert_eq!(join(&of_path("/r"), "a #1/50%?.md").0, "file:///r/a%20%231/50%25%3F.md");
    }
}
