//! The one value tree that TOML, YAML and JSON are all read into.

use std::borrow::Cow;
use std::sync::Arc;

use crate::source::{Place, Source, Span};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Node {
    pub value: Value,
    pub span: Span,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    String(String),
    List(Vec<Node>),
    /// In the order written, duplicates included.
    Map(Vec<Entry>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

impl Entry {
    /// From the key to the end of the value.
    pub fn span(&self) -> Span {
        self.key_span.join(self.node.span)
    }
}

impl Node {
    pub fn entries(&self) -> &[Entry] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    /// The entry with this key; of duplicates the last, as JSON readers take it.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().rfind(|entry| entry.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.node)
    }

    /// The entry at a path of keys.
    pub fn find(&self, keys: &[&str]) -> Option<&Entry> {
        let (last, tables) = keys.split_last()?;
        tables.iter().try_fold(self, |node, key| node.get(key))?.entry(last)
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = &self.value { Some(text) } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(flag) = self.value { Some(flag) } else { None }
    }

    pub fn as_integer(&self) -> Option<i64> {
        if let Value::Integer(number) = self.value { Some(number) } else { None }
    }

    pub fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    /// The value as a message shows it: strings bare, list items joined by commas.
    pub fn display(&self) -> Cow<'_, str> {
        match &self.value {
            Value::Null => "".into(),
            Value::Bool(flag) => if *flag { "true" } else { "false" }.into(),
            Value::Integer(number) => number.to_string().into(),
            Value::Float(number) => number.to_string().into(),
            Value::String(text) => text.into(),
            Value::List(items) => items.iter().map(Node::display).collect::<Vec<_>>().join(", ").into(),
            Value::Map(entries) => {
                let pairs = entries.iter().map(|entry| format!("{}: {}", entry.key, entry.node.display()));
                format!("{{{}}}", pairs.collect::<Vec<_>>().join(", ")).into()
            }
        }
    }
}

/// Parsed settings together with their file.
#[derive(Debug, Clone)]
pub struct Document {
    pub source: Arc<Source>,
    pub root: Node,
}

impl Document {
    /// The place of an entry, from its key to the end of its value.
    pub fn place(&self, entry: &Entry) -> Place {
        self.source.place(entry.span())
    }
}
