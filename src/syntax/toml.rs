//! TOML to a [`Node`] tree.

use toml_edit::{Document, Item, Key, TableLike};

use super::{Entry, Node, SyntaxError, Value};
use crate::limits;
use crate::source::Span;

pub fn parse(text: &str) -> Result<Node, SyntaxError> {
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
    fn deep_nesting_is_over_the_limit() {
        for text in [format!("a = {}", "[".repeat(50_000)), format!("{}b = 1", "a.".repeat(50_000))] {
            assert!(parse(&text).unwrap_err().over_limit);
        }
    }
}
