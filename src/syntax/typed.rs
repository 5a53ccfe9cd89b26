//! rolelint's own TOML files to serde types whose [`Located`] fields know their place.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_spanned::Spanned;

use super::{Entry, Node, Value};
use crate::failure::{Failure, Result};
use crate::source::{Located, Source};
use crate::workspace::File;

thread_local! {
    /// The file being read. serde has no other way to hand context to a nested field.
    static READING: RefCell<Option<Arc<Source>>> = const { RefCell::new(None) };
}

/// The text of a policy, rule or baseline file, which must decode.
pub fn source_of(file: &File) -> Result<&Arc<Source>> {
    match &file.fault {
        Some(fault) => Err(Failure::in_file(fault.place.clone(), format!("can't use this file: {}", fault.detail))),
        None => Ok(&file.source),
    }
}

/// A file that ships inside rolelint, as the build script left it. It has no spans, since no finding may point at it.
pub fn built_in<T: DeserializeOwned>(json: &'static str) -> T {
    reading(&Source::new(Source::BUILT_IN, ""), || crate::data::load(json))
}

fn reading<T>(source: &Arc<Source>, parse: impl FnOnce() -> T) -> T {
    let outer = READING.replace(Some(Arc::clone(source)));
    let parsed = parse();
    READING.set(outer);
    parsed
}

pub fn read<T: DeserializeOwned>(source: &Arc<Source>) -> Result<T> {
    reading(source, || toml_edit::de::from_str(&source.text)).map_err(|error| {
        let place = source.place(error.span().unwrap_or_default());
        // serde words these as "unknown field `x`, expected one of `a`, `b`".
        let mut quoted = error.message().split('`').skip(1).step_by(2);
        let (what, typed) = match (error.message().split(" `").next(), quoted.next()) {
            (Some("unknown field"), Some(typed)) => ("key", typed),
            (Some("unknown variant"), Some(typed)) => ("value", typed),
            _ => return Failure::in_file(place, error.message().trim().replace("missing field", "missing key")),
        };
        Failure::in_file(place, format!("unknown {what} `{typed}`")).suggesting(typed, quoted)
    })
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Located<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let source = READING.with_borrow(Option::clone).ok_or_else(|| de::Error::custom("no file is being read"))?;
        if source.path == Source::BUILT_IN {
            return Ok(source.top().holding(T::deserialize(deserializer)?));
        }
        let spanned = Spanned::<T>::deserialize(deserializer)?;
        Ok(source.place(spanned.span()).holding(spanned.into_inner()))
    }
}

impl<T: JsonSchema> JsonSchema for Located<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

/// A table whose keys are data, in the order written.
#[derive(Debug, Clone)]
pub struct Table<K, V>(pub Vec<(Located<K>, V)>);

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: PartialEq, V> Table<K, V> {
    pub fn get(&self, key: &K) -> Option<&V> {
        self.0.iter().find(|(had, _)| had.value == *key).map(|(_, value)| value)
    }
}

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Deserialize<'de> for Table<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Visitor<'de> for Table<K, V> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a table")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

impl<K: JsonSchema, V: JsonSchema> JsonSchema for Table<K, V> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Table".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let (keys, values) = (generator.subschema_for::<K>(), generator.subschema_for::<V>());
        json_schema!({ "type": "object", "propertyNames": keys, "additionalProperties": values })
    }
}

/// For parts of a file whose shape depends on other parts, such as a rule's conditions.
impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Located { value, place } = Located::deserialize(deserializer)?;
        Ok(Self { span: place.span, value })
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, a whole number, true, false, a list or a table")
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Integer(number))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Value, E> {
        i64::try_from(number).map(Value::Integer).map_err(E::custom)
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::String(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let entry = |(key, node): (Located<String>, Node)| Entry { key_span: key.place.span, key: key.value, node };
        let entries = std::iter::from_fn(|| map.next_entry().transpose()).map(|pair| pair.map(entry));
        entries.collect::<Result<_, _>>().map(Value::Map)
    }
}
