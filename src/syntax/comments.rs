//! The comments of a file, in whichever syntax its name says.

use super::front_matter::{self, FrontMatter};
use super::{Node, json, markdown, toml};
use crate::source::{Source, Span};

/// The syntax of a file that rolelint reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Toml,
    Json,
    Starlark,
    /// With YAML front matter.
    Markdown,
}

impl Syntax {
    pub fn of(path: &str) -> Self {
        match path.rsplit('.').next() {
            Some("toml") => Self::Toml,
            Some("json" | "jsonc") => Self::Json,
            Some("rules") => Self::Starlark,
            _ => Self::Markdown,
        }
    }
}

/// The inside of each comment that holds `mark`. Prose in a string is Markdown, so its comments are `<!-- -->`.
pub fn holding(source: &Source, mark: &str) -> Vec<Span> {
    let text = source.text.as_str();
    let whole = Span::new(0, text.len());
    let (settings, root, openers): (_, _, &[&str]) = match (Syntax::of(&source.path), front_matter::find(text, 0)) {
        (Syntax::Toml, _) => (whole, toml::parse(text).ok(), &["#"]),
        (Syntax::Json, _) => (whole, json::parse(text, json::Dialect::WithComments).ok(), &["//", "/*"]),
        (Syntax::Starlark, _) => (whole, None, &["#"]),
        (Syntax::Markdown, FrontMatter::Closed { yaml, .. }) => (yaml, front_matter::parse(text, yaml).ok(), &["#"]),
        (Syntax::Markdown, _) => (Span::default(), None, &[]),
    };
    let mut prose = Vec::new();
    match &root {
        Some(root) => strings(root, &mut prose),
        None => prose.extend(quoted(text, settings)),
    }
    prose.push(Span::new(settings.end, text.len()));
    prose.sort();
    let is_prose = |at: usize| {
        prose[..prose.partition_point(|span| span.start <= at)].last().is_some_and(|span| span.contains(at))
    };

    let lines = front_matter::lines_from(&text[..settings.end], settings.start).filter(|(_, line)| line.contains(mark));
    let in_settings = lines.filter_map(|(span, line)| {
        let starts = openers.iter().flat_map(|opener| line.match_indices(opener));
        let (at, opener) = starts.filter(|(at, _)| !is_prose(span.start + at)).min()?;
        let inside = &line[at + opener.len()..];
        let inside = if opener == "/*" { inside.split("*/").next()? } else { inside.trim_end() };
        Some(Span::new(0, inside.len()).shifted(span.start + at + opener.len()))
    });
    let in_prose = prose.iter().filter(|span| text[span.range()].contains(mark)).flat_map(|span| {
        markdown::comments(&text[span.range()]).into_iter().map(|comment| {
            let inside = &text[comment.shifted(span.start).range()]["<!--".len()..];
            Span::new(0, inside.trim_end_matches("-->").len()).shifted(span.start + comment.start + "<!--".len())
        })
    });
    in_settings.chain(in_prose).filter(|span| text[span.range()].contains(mark)).collect()
}

fn strings(node: &Node, found: &mut Vec<Span>) {
    found.extend(node.as_str().map(|_| node.span));
    found.extend(node.entries().iter().map(|entry| entry.key_span));
    node.items().iter().chain(node.entries().iter().map(|entry| &entry.node)).for_each(|inner| strings(inner, found));
}

/// The strings of a part that has no value tree: what stands between quotes on one line, before any `#`.
fn quoted(text: &str, part: Span) -> Vec<Span> {
    let mut found = Vec::new();
    for (span, line) in front_matter::lines_from(&text[..part.end], part.start) {
        let (mut open, mut bytes) = (None, line.bytes().enumerate());
        while let Some((at, byte)) = bytes.next() {
            match (open, byte) {
                (None, b'#') => break,
                (None, b'"' | b'\'') => open = Some((at, byte)),
                (Some(_), b'\\') => _ = bytes.next(),
                (Some((start, quote)), _) if byte == quote => {
                    found.push(Span::new(start, at + 1).shifted(span.start));
                    open = None;
                }
                _ => {}
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(path: &str, text: &str) -> Vec<String> {
        holding(&Source::new(path, text), "X").iter().map(|span| text[span.range()].trim().to_owned()).collect()
    }

    #[test]
    fn a_string_or_a_heading_is_no_comment() {
        assert_eq!(found("a.toml", "a = '#X0' # X1\nb = '''\n# X2\n<!-- X3 -->\n'''\n"), ["X1", "X3"]);
        assert_eq!(found("a.md", "---\n# X1\nb: 1\n---\n# X2\n<!-- X3 -->\n"), ["X1", "X3"]);
        assert_eq!(found("a.json", "{\"u\": \"//X0\", // X1\r\n /* X2 */ \"b\": 1}"), ["X1", "X2"]);
        assert_eq!(found("a.json", "{\"// X0\": 1}"), [""; 0]);
        assert_eq!(found("a.rules", "rule(why = \"\\\" #X0\") # it's X1, it's\n"), ["it's X1, it's"]);
    }
}
