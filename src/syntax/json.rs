//! JSON and JSONC to a [`Node`] tree.

use jsonc_parser::ast;
use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::{CollectOptions, ParseOptions};

use super::{Entry, Node, SyntaxError, Value};
use crate::limits;
use crate::source::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Strict,
    /// Comments and trailing commas are allowed.
    WithComments,
}

/// A file with no value in it reads as null.
pub fn parse(text: &str, dialect: Dialect) -> Result<Node, SyntaxError> {
    let options = ParseOptions {
        allow_comments: dialect == Dialect::WithComments,
        allow_trailing_commas: dialect == Dialect::WithComments,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options).map_err(|error| {
        let message = error.kind().to_string().to_lowercase();
        if message.contains("nesting") {
            return SyntaxError::too_deep(span(error.range()));
        }
        SyntaxError::new(message, span(error.range()))
    })?;
    parsed.value.map_or_else(|| Ok(Node::default()), |value| node(value, 0))
}

fn span(range: Range) -> Span {
    Span::new(range.start, range.end)
}

fn node(written: ast::Value<'_>, depth: usize) -> Result<Node, SyntaxError> {
    let whole = span(written.range());
    if depth > limits::NESTING {
        return Err(SyntaxError::too_deep(whole));
    }
    let value = match written {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(flag) => Value::Bool(flag.value),
        ast::Value::StringLit(text) => Value::String(text.value.into_owned()),
        ast::Value::NumberLit(number) => {
            number.value.parse().map_or_else(|_| Value::Float(number.value.parse().unwrap_or(f64::NAN)), Value::Integer)
        }
        ast::Value::Array(array) => {
            Value::List(array.elements.into_iter().map(|item| node(item, depth + 1)).collect::<Result<_, _>>()?)
        }
        ast::Value::Object(object) => {
            let entries = object.properties.into_iter().map(|property| {
                let key_span = span(property.name.range());
                Ok(Entry { key: property.name.into_string(), key_span, node: node(property.value, depth + 1)? })
            });
            Value::Map(entries.collect::<Result<_, _>>()?)
        }
    };
    Ok(Node { value, span: whole })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_jsonc_takes_comments() {
        let text = "{ // note\n \"a\": [1,], }";
        assert!(parse(text, Dialect::Strict).is_err());
        let root = parse(text, Dialect::WithComments).unwrap();
        assert_eq!(&text[root.entry("a").unwrap().span().range()], "\"a\": [1,]");
        assert!(parse("{a: 'x'}", Dialect::WithComments).is_err());
    }

    #[test]
    fn deep_nesting_is_over_the_limit() {
        assert!(parse(&"[".repeat(50_000), Dialect::Strict).unwrap_err().over_limit);
    }
}
