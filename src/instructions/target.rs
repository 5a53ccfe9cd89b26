//! What a link or an import names, apart from how it is spelled.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

/// Bytes past which a destination is data, not a path.
const LONGEST_TARGET: usize = 1024;

#[derive(Debug, PartialEq, Eq)]
pub struct Target<'a> {
    /// Empty for a place in the same file.
    pub path: Cow<'a, str>,
    pub anchor: Option<Cow<'a, str>>,
}

impl<'a> Target<'a> {
    /// `None` for a URL, and for text that is still to be filled in.
    pub fn parse(written: &'a str) -> Option<Self> {
        let written = written.trim();
        // Cursor's own scheme for a path from the root.
        let written = written.strip_prefix("mdc:").unwrap_or(written);
        // Most targets are plain paths, with none of the marks that are looked for below.
        let is_plain =
            written.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'/' | b'.' | b'-' | b'_'));
        if is_plain && (1..=LONGEST_TARGET).contains(&written.len()) && !written.contains("...") {
            return (!is_url(written)).then_some(Self { path: written.into(), anchor: None });
        }
        let (path, anchor) = written.split_once('#').map_or((written, None), |(path, anchor)| (path, Some(anchor)));
        let path = path.split_once('?').map_or(path, |(path, _)| path);
        let has_blank = written.contains(['{', '}', '<', '>', '$', '*', '|', '…', '[']) || written.contains("...");
        let path = without_line(path);
        if written.is_empty() || path.len() > LONGEST_TARGET || has_blank || is_url(path) {
            return None;
        }
        let decode = |text| percent_decode_str(text).decode_utf8().unwrap_or(Cow::Borrowed(text));
        let path = if path.contains('\\') { path.replace('\\', "/").into() } else { decode(path) };
        Some(Self { path, anchor: anchor.filter(|anchor| !anchor.is_empty()).map(decode) })
    }
}

/// `a.rs:12` and `a.rs:12-20` name a file.
fn without_line(path: &str) -> &str {
    let is_position = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_digit() || b":-".contains(&byte));
    path.split_once(':')
        .filter(|(file, rest)| file.contains(['.', '/']) && is_position(rest))
        .map_or(path, |(file, _)| file)
}

fn is_url(path: &str) -> bool {
    let first = path.split('/').next().unwrap_or_default();
    let is_site =
        || first.rsplit_once('.').is_some_and(|(name, end)| !name.is_empty() && super::words::is_domain_end(end));
    path.starts_with("//") || first.contains(':') || first.starts_with("www.") || is_site()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_is_undone() {
        let target = Target::parse("docs/my%20plan.md?plain=1#%D1%88%D0%B0%D0%B3").unwrap();
        assert_eq!((&*target.path, target.anchor.as_deref()), ("docs/my plan.md", Some("шаг")));
        assert_eq!(Target::parse("src/app.rs:10-12").unwrap().path, "src/app.rs");
    }

    #[test]
    fn urls_and_blanks_are_no_targets() {
        for written in ["https://a.example/x", "mailto:a@b", "//a/b", "example.com/x", "docs/{id}.md", "tel:12", ""] {
            assert_eq!(Target::parse(written), None, "{written}");
        }
    }
}
