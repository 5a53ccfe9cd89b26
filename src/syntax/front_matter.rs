//! The YAML block at the top of a Markdown file.

use super::{Entry, Node, SyntaxError, Value, yaml};
use crate::source::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FrontMatter {
    Absent,
    /// `---` opens a block that nothing closes.
    Unclosed,
    Closed {
        yaml: Span,
        body: Span,
    },
}

/// Finds a block whose opening `---` is the line at `start`.
pub fn find(text: &str, start: usize) -> FrontMatter {
    let mut lines = lines_from(text, start);
    let Some((opening, _)) = lines.next().filter(|(_, line)| line.trim_end() == "---") else {
        return FrontMatter::Absent;
    };
    lines.find(|(_, line)| line.trim_end() == "---").map_or(FrontMatter::Unclosed, |(closing, _)| FrontMatter::Closed {
        yaml: Span::new(opening.end, closing.start),
        body: Span::new(closing.end, text.len()),
    })
}

/// Everything after the front matter, or the whole text if there is none.
pub fn body(text: &str) -> Span {
    match find(text, 0) {
        FrontMatter::Closed { body, .. } => body,
        _ => Span::new(0, text.len()),
    }
}

pub fn parse(text: &str, block: Span) -> Result<Node, SyntaxError> {
    yaml::parse(text.get(block.range()).unwrap_or_default(), block.start)
}

/// A block that isn't valid YAML, read one top-level key at a time.
#[derive(Debug, Default)]
pub struct Salvaged {
    pub root: Node,
    /// The entries that didn't parse by themselves either. Each holds the text after its colon.
    pub as_text: Vec<Span>,
}

pub fn salvage(text: &str, block: Span) -> Salvaged {
    let text = text.get(..block.end).unwrap_or_default();
    let starts: Vec<_> =
        lines_from(text, block.start).filter_map(|(span, line)| Some((span.start, key_of(line)?))).collect();
    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([block.end]);
    let (mut entries, mut as_text) = (Vec::new(), Vec::new());
    for (&(start, key), end) in starts.iter().zip(ends) {
        if let Ok(Node { value: Value::Map(parsed), .. }) = yaml::parse(&text[start..end], start) {
            entries.extend(parsed);
            continue;
        }
        let after_colon = text[start + key.len() + 1..end].trim_start();
        let value = after_colon.trim_end();
        let span = Span::new(0, value.len()).shifted(end - after_colon.len());
        let node = Node { value: Value::String(value.to_owned()), span };
        let entry = Entry { key: key.to_owned(), key_span: Span::new(start, start + key.len()), node };
        as_text.push(entry.span());
        entries.push(entry);
    }
    Salvaged { root: Node { value: Value::Map(entries), span: block }, as_text }
}

/// The key of an unindented `key: value` line.
fn key_of(line: &str) -> Option<&str> {
    let (key, rest) = line.split_once(':')?;
    let is_key = key.starts_with(char::is_alphabetic) && key.chars().all(|c| c.is_alphanumeric() || "_- ".contains(c));
    (is_key && rest.chars().next().is_none_or(char::is_whitespace)).then_some(key)
}

/// Each line from `start` on, with its line end.
pub fn lines_from(text: &str, start: usize) -> impl Iterator<Item = (Span, &str)> {
    text.get(start..).unwrap_or_default().split_inclusive('\n').scan(start, |at, line| {
        let span = Span::new(*at, *at + line.len());
        *at = span.end;
        Some((span, line))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_line_opens_a_block() {
        assert_eq!(find("\n---\na: 1\n---\n", 0), FrontMatter::Absent);
        assert_eq!(find("---\na: 1\n", 0), FrontMatter::Unclosed);
        let text = "--- \r\na: 1\r\n---\r\nBody";
        assert_eq!(&text[body(text).range()], "Body");
    }

    #[test]
    fn salvage_keeps_the_entries_that_parse() {
        let text = "---\ndescription: Use when: ready\ntools:\n  - Read\nassignee: @x\n---\n";
        let FrontMatter::Closed { yaml, .. } = find(text, 0) else { panic!("no block") };
        assert!(parse(text, yaml).is_err());
        let Salvaged { root, as_text } = salvage(text, yaml);
        assert_eq!(root.display(), "{description: Use when: ready, tools: Read, assignee: @x}");
        assert_eq!(as_text.len(), 2);
    }
}
