//! The kinds of value that a policy file holds.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

use crate::globs::Globs;
use crate::keywords;
use crate::source::Located;

keywords! {
    #[derive(Default)]
    pub enum Routing {
        #[default]
        Any = "any",
        OnDemand = "on-demand",
    }
}

keywords! {
    pub enum Level {
        Off = "off",
        Warning = "warning",
        Error = "error",
    }
}

/// A file, a folder or a glob, from the root.
#[derive(Debug, Clone, Default, JsonSchema)]
#[schemars(with = "String")]
pub struct Pattern {
    pub text: String,
    pub globs: Globs,
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Self::default())
    }
}

/// Failing inside the visitor puts the error on the one pattern, not on the list that holds it.
impl de::Visitor<'_> for Pattern {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a path or a glob")
    }

    fn visit_str<E: de::Error>(mut self, text: &str) -> Result<Self, E> {
        self.globs
            .add(text)
            .map_err(|cause| E::custom(format!("`{text:.80}` is not a usable path pattern: {cause}")))?;
        Ok(Self { text: text.to_owned(), ..self })
    }
}

/// Files, folders or globs, from the root.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(from = "Vec<Located<Pattern>>")]
#[schemars(with = "Vec<String>")]
pub struct Patterns {
    pub each: Vec<Located<String>>,
    pub globs: Globs,
}

impl From<Vec<Located<Pattern>>> for Patterns {
    fn from(patterns: Vec<Located<Pattern>>) -> Self {
        let mut all = Self::default();
        for Located { value, place } in patterns {
            all.globs.extend(value.globs);
            all.each.push(place.holding(value.text));
        }
        all
    }
}

/// A day, such as 2030-06-30.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, JsonSchema)]
pub struct Date(#[schemars(with = "String")] jiff::civil::Date);

impl Date {
    /// In UTC, so that a laptop and CI agree.
    pub fn today() -> Self {
        Self(jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date())
    }

    pub fn parse(text: &str) -> Option<Self> {
        text.trim().parse().ok().map(Self)
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<'de> Deserialize<'de> for Date {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "a date such as 2030-06-30")]
        enum Written {
            Quoted(String),
            Bare(toml_edit::Datetime),
        }
        let text = match Written::deserialize(deserializer)? {
            Written::Quoted(text) => text,
            Written::Bare(date) => date.date.map(|day| day.to_string()).unwrap_or_default(),
        };
        Self::parse(&text).ok_or_else(|| de::Error::custom(format!("`{text}` is not a date such as 2030-06-30")))
    }
}
