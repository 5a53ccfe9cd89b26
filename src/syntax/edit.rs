//! Removes or sets one entry of a settings file. An edit counts only if parsing the result shows just that change.

use std::sync::Arc;

use super::comments::Syntax;
use super::front_matter::{self, FrontMatter};
use super::{Node, Value, json, toml};
use crate::source::{Place, Source, Span};

/// Replaces the text at a place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Splice {
    pub place: Place,
    pub text: String,
}

/// `splices` are in order and don't overlap.
pub fn spliced(source: &Source, splices: &[Splice]) -> String {
    let (mut text, mut copied) = (String::with_capacity(source.text.len()), 0);
    for splice in splices {
        text.extend([source.text.get(copied..splice.place.span.start).unwrap_or_default(), &splice.text]);
        copied = splice.place.span.end;
    }
    text + source.text.get(copied..).unwrap_or_default()
}

pub fn parses(path: &str, text: &str) -> bool {
    settings(path, text).is_some()
}

fn settings(path: &str, text: &str) -> Option<Node> {
    match (Syntax::of(path), front_matter::find(text, 0)) {
        (Syntax::Toml, _) => toml::parse(text).ok(),
        (Syntax::Json, _) => json::parse(text, json::Dialect::WithComments).ok(),
        (Syntax::Markdown, FrontMatter::Closed { yaml, .. }) => {
            Some(front_matter::parse(text, yaml).unwrap_or_else(|_| front_matter::salvage(text, yaml).root))
        }
        _ => None,
    }
}

/// Each value that is no table or list, with the keys that lead to it, sorted.
fn leaves(root: &Node) -> Vec<(String, String, Span)> {
    fn collect(node: &Node, path: &str, found: &mut Vec<(String, String, Span)>) {
        match &node.value {
            Value::Map(entries) => {
                entries.iter().for_each(|entry| collect(&entry.node, &[path, ".", &entry.key].concat(), found))
            }
            Value::List(items) => items.iter().for_each(|item| collect(item, path, found)),
            Value::Null if path.is_empty() => {}
            _ => found.push((path.to_owned(), node.display().into_owned(), node.span)),
        }
    }
    let mut found = Vec::new();
    collect(root, "", &mut found);
    found.sort();
    found
}

/// The first candidate after which the file holds the old values that `stays` accepts, and `added` new ones.
fn first_sound(
    source: &Arc<Source>,
    old: &Node,
    candidates: Vec<(Span, String)>,
    stays: impl Fn(&str, Span) -> bool,
    added: Option<&str>,
) -> Option<Splice> {
    let expected: Vec<_> = leaves(old)
        .into_iter()
        .filter(|(key, _, span)| stays(key, *span))
        .map(|(key, value, _)| (key, value))
        .collect();
    candidates.into_iter().map(|(span, text)| Splice { place: source.place(span), text }).find(|splice| {
        let Some(new) = settings(&source.path, &spliced(source, std::slice::from_ref(splice))) else { return false };
        let (set, others): (Vec<_>, Vec<_>) = leaves(&new)
            .into_iter()
            .map(|(key, value, _)| (key, value))
            .partition(|(key, _)| Some(key.as_str()) == added);
        others == expected && set.is_empty() == added.is_none()
    })
}

/// Removes the entry or list item at a place, with its line if nothing else is on it.
pub fn remove(place: &Place) -> Option<Splice> {
    let (source, text, span) = (&place.source, place.source.text.as_str(), place.span);
    let (first, last) = (source.line_around(span.start), source.line_around(span.end));
    let (before, after) = (text.get(first.start..span.start)?, text.get(span.end..last.end)?);
    let next_line = text[last.end..].find('\n').map_or(text.len(), |at| last.end + at + 1);
    let indent = before.len() - before.trim_start().len();
    let past_comma = after.trim_start().strip_prefix(',').map(|rest| last.end - rest.trim_start().len());
    let rest = past_comma.map_or(after.trim(), |end| &text[end..last.end]);
    // A dotted TOML key starts before the place, which covers only its last part.
    let key_start = first.start + before.trim_end_matches(|c: char| c.is_alphanumeric() || "._-\"'".contains(c)).len();
    let mut spans = Vec::new();
    spans.extend(rest.is_empty().then(|| Span::new(first.start, next_line)));
    spans.extend(rest.starts_with(['#', '/']).then(|| Span::new(first.start + indent, last.end - rest.len())));
    spans.extend(past_comma.map(|end| Span::new(key_start, end)));
    let earlier_comma = text[..key_start].trim_end().strip_suffix(',').map(|kept| Span::new(kept.len(), span.end));
    // In strict JSON the comma before the last entry has to go with it.
    let is_last_in_json = Syntax::of(&source.path) == Syntax::Json && past_comma.is_none();
    spans.splice(if is_last_in_json { 0..0 } else { spans.len()..spans.len() }, earlier_comma);
    if is_last_in_json && earlier_comma.is_none() && !text[..key_start].trim_end().ends_with(['{', '[']) {
        return None;
    }
    spans.push(Span::new(key_start, span.end));
    let candidates = spans.into_iter().map(|span| (span, String::new())).collect();
    first_sound(source, &settings(&source.path, text)?, candidates, |_, value| !span.contains(value.start), None)
}

/// Gives a dotted key a value, which is spelled in the file's syntax.
pub fn set(source: &Arc<Source>, key: &str, value: &str) -> Option<Splice> {
    let text = source.text.as_str();
    let root = settings(&source.path, text)?;
    let keys: Vec<_> = key.split('.').collect();
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let after_line = |offset: usize, line: String| {
        let end = source.line_around(offset).end;
        (Span::new(end, end), [line_end, &line].concat())
    };
    let candidates = match (root.find(&keys), Syntax::of(&source.path), front_matter::find(text, 0)) {
        (Some(entry), ..) if entry.node.span == entry.key_span => {
            vec![(source.line_around(entry.key_span.start), format!("{key}: {value}"))]
        }
        (Some(entry), ..) => {
            let is_quoted = text[entry.node.span.range()].starts_with('"') && !value.starts_with('"');
            vec![(entry.node.span, if is_quoted { format!("\"{value}\"") } else { value.to_owned() })]
        }
        (None, Syntax::Toml, _) => {
            let mut candidates = Vec::new();
            for depth in (1..keys.len()).rev() {
                let Some(table) = root.find(&keys[..depth]) else { continue };
                let (line, start) = (format!("{} = {value}", keys[depth..].join(".")), table.node.span.start);
                let comma = if table.node.entries().is_empty() { " " } else { "," };
                candidates.push((Span::new(start + 1, start + 1), format!(" {line}{comma}")));
                candidates.push(after_line(start, line));
            }
            let short = root
                .entries()
                .iter()
                .take_while(|entry| !entry.node.is_map() && !text[entry.span().range()].contains('\n'));
            candidates.extend(short.last().map(|entry| after_line(entry.span().end, format!("{key} = {value}"))));
            candidates.push((Span::default(), format!("{key} = {value}{line_end}")));
            candidates
        }
        (None, Syntax::Markdown, FrontMatter::Closed { yaml, .. }) => {
            vec![(Span::new(yaml.end, yaml.end), format!("{key}: {value}{line_end}"))]
        }
        _ => Vec::new(),
    };
    let dotted = format!(".{key}");
    first_sound(source, &root, candidates, |own, _| own != dotted, Some(&dotted))
        .filter(|splice| splice.place.text() != splice.text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without(path: &str, text: &str, entry: &str) -> Option<String> {
        let (source, start) = (Source::new(path, text), text.find(entry).unwrap());
        remove(&source.place(start..start + entry.len())).map(|splice| spliced(&source, &[splice]))
    }

    fn with(path: &str, text: &str, key: &str) -> String {
        let source = Source::new(path, text);
        spliced(&source, &[set(&source, key, "3").unwrap()])
    }

    #[test]
    fn removing_keeps_comments_and_line_ends() {
        let cases = [
            ("a.toml", "a = 1\r\nm = 'x'\r\nb = 2", "m = 'x'", "a = 1\r\nb = 2"),
            ("a.toml", "m = 'x' # why\n", "m = 'x'", "# why\n"),
            ("a.toml", "t.m = 'x'\nt.n = 1\n", "m = 'x'", "t.n = 1\n"),
            ("a.toml", "t = { n = 1, m = 'x' }\n", "m = 'x'", "t = { n = 1 }\n"),
            ("a.json", "{\n  \"a\": 1,\n  \"m\": 2\n}", "\"m\": 2", "{\n  \"a\": 1\n}"),
            ("a.json", "{\"m\": 2, \"a\": 1}", "\"m\": 2", "{\"a\": 1}"),
            ("a.md", "---\nm:\n  - x\n  - y\nb: 1\n---\nm: text\n", "m:\n  - x\n  - y", "---\nb: 1\n---\nm: text\n"),
        ];
        for (path, text, entry, expected) in cases {
            assert_eq!(without(path, text, entry).as_deref(), Some(expected), "{text}");
        }
    }

    #[test]
    fn an_anchor_that_others_use_stays() {
        assert_eq!(without("a.md", "---\nm: &m x\nn: *m\n---\n", "m: &m x"), None);
    }

    #[test]
    fn setting_finds_the_right_table() {
        let cases = [
            ("[t]\nk = 9 # note\n", "[t]\nk = 3 # note\n"),
            ("a = 1\r\n[t]\r\nb = 2\r\n", "a = 1\r\n[t]\r\nk = 3\r\nb = 2\r\n"),
            ("a = 1\n[t.x]\nb = 2\n", "a = 1\nt.k = 3\n[t.x]\nb = 2\n"),
            ("t = { b = 2 }\n", "t = { k = 3, b = 2 }\n"),
            ("", "t.k = 3\n"),
        ];
        for (text, expected) in cases {
            assert_eq!(with("a.toml", text, "t.k"), expected);
        }
        assert_eq!(with("a.md", "---\na: 1\n---\nBody", "k"), "---\na: 1\nk: 3\n---\nBody");
    }
}
