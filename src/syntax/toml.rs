//! TOML to a [`Node`] tree.

use toml_edit::{Document, Item, Key, TableLike};

use super::{Entry, Node, SyntaxError, Value};
use crate::limits;
use crate::source::Span;

pub fn parse(text: &str) -> Result<Node, SyntaxError> {
    around_long_string(text).map_or_else(|| whole(text), Ok)
}

/// A profile is mostly one plain string, which the parser would decode byte by byte. This parses the file without
/// that text and puts it back. `None` unless the parser too finds a string there and nothing wrong.
fn around_long_string(text: &str) -> Option<Node> {
    const SHORTEST: usize = 256;
    let opening = memchr::memchr2_iter(b'"', b'\'', text.as_bytes())
        .find(|&at| matches!(text.as_bytes()[at..], [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..]))?;
    let (head, rest) = text.split_at(opening + 3);
    let quotes = &head[opening..];
    let (body, tail) = rest.split_at(memchr::memmem::find(rest.as_bytes(), quotes.as_bytes())?);
    // Without a branch, so that the compiler can test many bytes at once.
    let is_special = |byte: u8| ((byte < b' ') & (byte != b'\n') & (byte != b'\t')) | (byte == b'\\') | (byte == 0x7F);
    if body.len() < SHORTEST || body.bytes().fold(false, |found, byte| found | is_special(byte)) {
        return None;
    }
    let mut root = whole(&[head, tail].concat()).ok()?;
    let Value::Map(entries) = &mut root.value else { return None };
    let is_emptied = |entry: &&mut Entry| entry.node.span == Span::new(opening, head.len() + quotes.len());
    entries.iter_mut().find(is_emptied)?.node.value = Value::String(body.strip_prefix('\n').unwrap_or(body).to_owned());
    make_room(&mut root, head.len(), body.len());
    Some(root)
}

/// Moves the spans as inserting `length` bytes at `at` does.
fn make_room(node: &mut Node, at: usize, length: usize) {
    let moved = |offset: usize| if offset > at { offset + length } else { offset };
    node.span = Span::new(moved(node.span.start), moved(node.span.end));
    match &mut node.value {
        Value::List(items) => items.iter_mut().for_each(|item| make_room(item, at, length)),
        Value::Map(entries) => entries.iter_mut().for_each(|entry| {
            entry.key_span = Span::new(moved(entry.key_span.start), moved(entry.key_span.end));
            make_room(&mut entry.node, at, length);
        }),
        _ => {}
    }
}

fn whole(text: &str) -> Result<Node, SyntaxError> {
    let document = Document::parse(text).map_err(|error| {
        let span = error.span().unwrap_or_default();
        if error.message().contains("recurs") {
            return SyntaxError::too_deep(span);
        }
        SyntaxError::new(error.message().trim().replace('\n', "; "), span)
    })?;
    table(document.as_table(), Span::default(), 0)
}

fn table(table: &dyn TableLike, span: Span, depth: usize) -> Result<Node, SyntaxError> {
    if depth > limits::NESTING {
        return Err(SyntaxError::too_deep(span));
    }
    let mut entries = Vec::with_capacity(table.len());
    for (key, value) in table.iter() {
        let key_span = table.key(key).and_then(Key::span).map_or(span, Span::from);
        let span = value.span().map_or(key_span, Span::from);
        entries.push(Entry { key: key.to_owned(), key_span, node: item(value, span, depth + 1)? });
    }
    Ok(Node { value: Value::Map(entries), span })
}

fn item(item: &Item, span: Span, depth: usize) -> Result<Node, SyntaxError> {
    match item {
        Item::None => Ok(Node { value: Value::Null, span }),
        Item::Value(inner) => value(inner, span, depth),
        Item::Table(inner) => table(inner, span, depth),
        Item::ArrayOfTables(tables) => {
            let items = tables.iter().map(|inner| table(inner, inner.span().map_or(span, Span::from), depth + 1));
            Ok(Node { value: Value::List(items.collect::<Result<_, _>>()?), span })
        }
    }
}

fn value(written: &toml_edit::Value, span: Span, depth: usize) -> Result<Node, SyntaxError> {
    use toml_edit::Value as Toml;
    let value = match written {
        Toml::String(text) => Value::String(text.value().clone()),
        Toml::Integer(number) => Value::Integer(*number.value()),
        Toml::Float(number) => Value::Float(*number.value()),
        Toml::Boolean(flag) => Value::Bool(*flag.value()),
        Toml::Datetime(date) => Value::String(date.value().to_string()),
        Toml::InlineTable(inner) => return table(inner, span, depth),
        Toml::Array(_) if depth > limits::NESTING => return Err(SyntaxError::too_deep(span)),
        Toml::Array(items) => {
            let items = items.iter().map(|inner| value(inner, inner.span().map_or(span, Span::from), depth + 1));
            Value::List(items.collect::<Result<_, _>>()?)
        }
    };
    Ok(Node { value, span })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_span_key_and_value() {
        let text = "a.b = 1\n[t]\nlist = ['x', { y = true }]\n";
        let root = parse(text).unwrap();
        assert_eq!(&text[root.find(&["a", "b"]).unwrap().span().range()], "b = 1");
        assert_eq!(&text[root.entry("t").unwrap().span().range()], "[t]");
        assert_eq!(root.find(&["t", "list"]).unwrap().node.display(), "x, {y: true}");
    }

    #[test]
    fn leaving_a_long_string_out_changes_nothing() {
        let long = "Слово \"word\" it's\n".repeat(20);
        let parts =
            ["\"\"\"", "'''", "\"", "'", "\n", "\r\n", "\\", "# ", "\u{7}", "\nb = [1]\n", "\n[t]\nc = ", &long];
        let (mut random, mut shortened) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..5000 {
            let quotes = parts[random.usize(..2)];
            let mut some = || if random.bool() { parts[random.usize(..parts.len())] } else { "" };
            let text = [some(), "a = ", some(), quotes, some(), &long, some(), quotes, some(), some()].concat();
            if let Some(root) = around_long_string(&text) {
                assert_eq!(whole(&text).ok(), Some(root), "{text}");
                shortened += 1;
            }
        }
        assert!(shortened > 200, "{shortened}");
    }

    #[test]
    fn deep_nesting_is_over_the_limit() {
        for text in [format!("a = {}", "[".repeat(50_000)), format!("{}b = 1", "a.".repeat(50_000))] {
            assert!(parse(&text).unwrap_err().over_limit);
        }
    }
}
