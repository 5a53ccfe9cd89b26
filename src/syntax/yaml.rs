//! YAML to a [`Node`] tree.

use granit_parser::{Event, Parser, ScalarStyle};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Entry, Node, SyntaxError, Value};
use crate::limits;
use crate::source::Span;

/// Parses the first document of `text`, which starts at `offset` in its file. A repeated key is an error.
pub fn parse(text: &str, offset: usize) -> Result<Node, SyntaxError> {
    let mut builder = Builder::default();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            let at = offset + error.marker().byte_offset().unwrap_or_default();
            let message = error.info();
            if message.contains("recursion") {
                SyntaxError::too_deep(at..at)
            } else {
                SyntaxError::new(message, at..at)
            }
        })?;
        let range = span.byte_range().unwrap_or_default();
        let length = text.get(range.clone()).unwrap_or_default().trim_end().len();
        if let Some(root) = builder.take(event, Span::new(0, length).shifted(offset + range.start))? {
            builder.root.get_or_insert(root);
        }
    }
    Ok(builder.root.unwrap_or_default())
}

#[derive(Default)]
struct Builder {
    open: Vec<Open>,
    anchors: FxHashMap<usize, Node>,
    copied: Weight,
    root: Option<Node>,
}

/// A list or map whose end hasn't come yet. A map's children are its keys and values in turn.
struct Open {
    anchor: usize,
    span: Span,
    children: Vec<Node>,
}

impl Builder {
    /// Takes one event, and returns a document's root once it is complete.
    fn take(&mut self, event: Event<'_>, span: Span) -> Result<Option<Node>, SyntaxError> {
        let (node, anchor) = match event {
            Event::Scalar { value, style, anchor_id, .. } => {
                let value = if matches!(style, ScalarStyle::Plain { .. }) {
                    plain(&value)
                } else {
                    Value::String(value.into_owned())
                };
                (Node { value, span }, anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let node = self.anchors.get(&anchor_id).cloned().unwrap_or_default();
                self.count_copy(&node, span)?;
                (Node { span, ..node }, 0)
            }
            Event::UnresolvedAlias { name, .. } => {
                return Err(SyntaxError::new(
                    format!("`*{name}` reads as an alias, and no anchor has that name"),
                    span,
                ));
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                if self.open.len() >= limits::NESTING {
                    return Err(SyntaxError::too_deep(span));
                }
                self.open.push(Open { anchor: anchor_id, span, children: Vec::new() });
                return Ok(None);
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(open) = self.open.pop() else { return Ok(None) };
                // A block ends with no token of its own, at the start of whatever follows it.
                let last = if span.start < span.end { Some(span) } else { open.children.last().map(|last| last.span) };
                let span = open.span.join(last.unwrap_or(open.span));
                let is_map = matches!(event, Event::MappingEnd { .. });
                let value = if is_map { map(open.children)? } else { Value::List(open.children) };
                (Node { value, span }, open.anchor)
            }
            _ => return Ok(None),
        };
        if anchor != 0 {
            self.count_copy(&node, span)?;
            self.anchors.insert(anchor, node.clone());
        }
        let Some(parent) = self.open.last_mut() else { return Ok(Some(node)) };
        parent.children.push(node);
        Ok(None)
    }

    fn count_copy(&mut self, node: &Node, span: Span) -> Result<(), SyntaxError> {
        self.copied.add(node, self.open.len());
        if self.copied.depth > limits::NESTING {
            return Err(SyntaxError::too_deep(span));
        }
        if self.copied.values > limits::YAML_ALIAS_VALUES || self.copied.bytes > limits::FILE_BYTES {
            let message = format!("its aliases expand past {} values or the size of a file", limits::YAML_ALIAS_VALUES);
            return Err(SyntaxError::limit(message, span));
        }
        Ok(())
    }
}

#[derive(Default)]
struct Weight {
    values: usize,
    bytes: usize,
    depth: usize,
}

impl Weight {
    fn add(&mut self, node: &Node, depth: usize) {
        self.values += 1;
        self.bytes += node.as_str().map_or(0, str::len);
        self.depth = self.depth.max(depth);
        node.items().iter().for_each(|item| self.add(item, depth + 1));
        for entry in node.entries() {
            self.bytes += entry.key.len();
            self.add(&entry.node, depth + 1);
        }
    }
}

fn map(children: Vec<Node>) -> Result<Value, SyntaxError> {
    let (mut entries, mut merged) = (Vec::with_capacity(children.len() / 2), Vec::new());
    let mut keys = FxHashSet::default();
    let mut children = children.into_iter();
    while let (Some(key), Some(mut node)) = (children.next(), children.next()) {
        let name = key.display().into_owned();
        if node.span.start == node.span.end {
            node.span = key.span;
        }
        if name == "<<" {
            merged.extend(node.items().iter().chain([&node]).flat_map(Node::entries).cloned());
        } else if keys.insert(name.clone()) {
            entries.push(Entry { key: name, key_span: key.span, node });
        } else {
            return Err(SyntaxError::new(format!("the key `{name}` is there twice"), key.span));
        }
    }
    merged.retain(|entry| keys.insert(entry.key.clone()));
    entries.splice(0..0, merged);
    Ok(Value::Map(entries))
}

/// An unquoted scalar by the YAML 1.2 core schema, which JavaScript hosts follow: `yes` and `no` are text.
fn plain(text: &str) -> Value {
    let is_numeric = text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first))
        && text.ends_with(|last: char| last.is_ascii_digit());
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ if is_numeric && let Ok(number) = text.parse() => Value::Integer(number),
        _ if is_numeric && let Ok(number) = text.parse() => Value::Float(number),
        _ => Value::String(text.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_are_bytes_and_end_with_the_value() {
        let text = "имя: я\r\ntools:\r\n  - read\r\n  - edit\r\nflow: [a, b]\r\nempty:\r\nn: 3\r\n";
        let root = parse(text, 0).unwrap();
        let written = |key| &text[root.entry(key).unwrap().span().range()];
        assert_eq!(written("tools"), "tools:\r\n  - read\r\n  - edit");
        assert_eq!(written("flow"), "flow: [a, b]");
        assert_eq!(written("empty"), "empty");
        assert_eq!(root.get("n").unwrap().as_integer(), Some(3));
    }

    #[test]
    fn aliases_and_merge_keys_expand() {
        let root = parse("base: &b {edit: deny, bash: ask}\nown:\n  <<: *b\n  bash: deny\n", 0).unwrap();
        assert_eq!(root.get("own").unwrap().display(), "{edit: deny, bash: deny}");
    }

    #[test]
    fn refuses_repeated_keys_bombs_and_depth() {
        assert!(!parse("a: 1\na: 2\n", 0).unwrap_err().over_limit);
        let mut bomb = String::from("a0: &a0 [x, x, x, x]\n");
        (1..30).for_each(|n| bomb += &format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
        assert!(parse(&bomb, 0).unwrap_err().over_limit);
        assert!(parse(&"[".repeat(50_000), 0).unwrap_err().over_limit);
    }
}
