//! Prose that remembers where each of its characters was written.

use std::sync::{Arc, OnceLock};

use super::Node;
use crate::source::{Place, Source, Span};

/// A stretch of a Markdown file, or the decoded text of a TOML, YAML or JSON string.
#[derive(Debug)]
pub struct Passage {
    source: Arc<Source>,
    origin: Span,
    /// Only where escapes or folding make the text differ from what is written.
    decoded: Option<Decoded>,
}

#[derive(Debug)]
struct Decoded {
    text: String,
    /// (offset in the text, offset in the written form), wherever the two stop running in step.
    anchors: OnceLock<Vec<(usize, usize)>>,
}

impl Passage {
    pub fn verbatim(source: &Arc<Source>, span: Span) -> Self {
        Self { source: Arc::clone(source), origin: source.place(span).span, decoded: None }
    }

    pub fn whole(source: &Arc<Source>) -> Self {
        Self::verbatim(source, Span::new(0, source.text.len()))
    }

    /// The text of a string value; `None` for any other value.
    pub fn of_string(source: &Arc<Source>, node: &Node) -> Option<Self> {
        let text = node.as_str()?;
        let written = source.text.get(node.span.range())?;
        let unquoted = written.trim_end_matches(['"', '\'']);
        if let Some(lead) = unquoted.strip_suffix(text).filter(|lead| lead.len() <= "\"\"\"\r\n".len()) {
            return Some(Self::verbatim(source, Span::new(lead.len(), unquoted.len()).shifted(node.span.start)));
        }
        let decoded = Decoded { text: text.to_owned(), anchors: OnceLock::new() };
        Some(Self { source: Arc::clone(source), origin: node.span, decoded: Some(decoded) })
    }

    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    pub fn text(&self) -> &str {
        self.decoded.as_ref().map_or_else(|| self.written(), |decoded| &decoded.text)
    }

    /// Where a span of [`Self::text`] is written in the file.
    pub fn place(&self, span: impl Into<Span>) -> Place {
        let mut span = span.into();
        if let Some(decoded) = &self.decoded {
            let anchors = decoded.anchors.get_or_init(|| align(self.written(), &decoded.text));
            let from = |index: usize, offset: usize| {
                anchors.get(index).map_or(offset, |&(text, written)| written + offset.saturating_sub(text))
            };
            // An offset has two anchors where written text was skipped: a span starts after that and ends before it.
            let last_at_start = anchors.partition_point(|&(text, _)| text <= span.start).saturating_sub(1);
            let next = anchors.partition_point(|&(text, _)| text < span.end);
            let is_anchored = anchors.get(next).is_some_and(|&(text, _)| text == span.end);
            let first_at_end = if is_anchored { next } else { next.saturating_sub(1) };
            span = Span::new(from(last_at_start, span.start), from(first_at_end, span.end));
        }
        self.source.place(span.shifted(self.origin.start))
    }

    pub fn whole_place(&self) -> Place {
        self.source.place(self.origin)
    }

    fn written(&self) -> &str {
        self.source.text.get(self.origin.range()).unwrap_or_default()
    }
}

/// Walks a string's written and decoded forms side by side. One walk serves all three syntaxes,
/// because each only drops characters, swaps one space for another, or uses backslash escapes.
fn align(written: &str, text: &str) -> Vec<(usize, usize)> {
    let has_escapes = written.starts_with('"');
    let mut at = match written.as_bytes() {
        [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => 3,
        [b'"' | b'\'', ..] => 1,
        _ => 0,
    };
    let mut anchors = vec![(0, at)];
    let mut offset = 0;
    loop {
        // Up to the next escape, the two are usually the same.
        let rest = written.as_bytes().get(at..).unwrap_or_default();
        let pairs = rest.iter().zip(&text.as_bytes()[offset..]);
        let same = pairs.take_while(|(found, wanted)| found == wanted && **found != b'\\').count();
        let skipped = text.floor_char_boundary(offset + same) - offset;
        (offset, at) = (offset + skipped, at + skipped);
        let Some(wanted) = text[offset..].chars().next() else { return anchors };
        while let Some(found) = written.get(at..).and_then(|rest| rest.chars().next()) {
            let (length, is_match) = if has_escapes && found == '\\' {
                escape_length(&written[at + 1..], wanted)
            } else {
                (found.len_utf8(), found == wanted || (found == '\n' && wanted == ' '))
            };
            at += length;
            if !is_match {
                anchors.push((offset, at));
                continue;
            }
            if length != wanted.len_utf8() {
                anchors.push((offset + wanted.len_utf8(), at));
            }
            break;
        }
        offset += wanted.len_utf8();
    }
}

/// The bytes that an escape takes up, and whether it yields a character (a line continuation doesn't).
fn escape_length(after_backslash: &str, wanted: char) -> (usize, bool) {
    let spaces = after_backslash.len() - after_backslash.trim_start().len();
    match after_backslash.chars().next() {
        _ if after_backslash[..spaces].contains('\n') => (1 + spaces, false),
        Some('x') => (4, true),
        Some('u') => (6 * wanted.len_utf16(), true),
        Some('U') => (10, true),
        other => (1 + other.map_or(0, char::len_utf8), true),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{json, toml, yaml};

    fn written_as(file: &str, root: &Node, part: &str) -> String {
        let passage = Passage::of_string(&Source::new("f", file), root.get("k").unwrap()).unwrap();
        let start = passage.text().find(part).unwrap();
        passage.place(start..start + part.len()).text().to_owned()
    }

    #[test]
    fn spans_survive_toml_escapes_and_line_ends() {
        let file = "k = \"\"\"\r\nSay \\\"\\u0433o\\\".\\nThen \\\r\n   push it.\r\nDone\r\n\"\"\"";
        let root = toml::parse(file).unwrap();
        assert_eq!(written_as(file, &root, "push it."), "push it.");
        assert_eq!(written_as(file, &root, "гo"), "\\u0433o");
        assert_eq!(written_as(file, &root, "Then"), "Then");
        assert_eq!(written_as(file, &root, "Done"), "Done");
    }

    #[test]
    fn spans_survive_yaml_folding_and_json_pairs() {
        for file in ["k: >\n  one two\n  три four\n", "k: 'it''s two\n  три four'\n", "k: one\n  три four\n"] {
            let root = yaml::parse(file, 0).unwrap();
            assert_eq!(written_as(file, &root, "три four"), "три four", "{file}");
        }
        let file = r#"{"k": "\ud83d\ude00\tpush"}"#;
        assert_eq!(written_as(file, &json::parse(file, json::Dialect::Strict).unwrap(), "push"), "push");
    }
}
