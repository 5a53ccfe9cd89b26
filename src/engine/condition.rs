//! A rule's `when`: checked against the fact's types at load, so that it can't silently match nothing.

use std::cmp::Ordering;

use regex::Regex;

use super::scope::Scope;
use crate::facts::{Fact, Field, Read, Shape, Type, Value};
use crate::failure::Result;
use crate::globs::Globs;
use crate::syntax::{self, Entry, Node};

pub(super) const OPERATORS: [&str; 13] =
    ["is", "not", "field", "set", "contains", "regex", "glob", "gt", "ge", "lt", "le", "only", "count"];

#[derive(Debug)]
pub(super) enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    Field(usize, Test),
    /// A field that has few values, and one bit for each that passes.
    Among(usize, u64),
}

/// On a list, a test of values holds if it holds for any item.
#[derive(Debug)]
pub(super) enum Test {
    All(Vec<Test>),
    Not(Box<Test>),
    OneOf(Vec<Operand>),
    /// Every item passes.
    Only(Box<Test>),
    Set(bool),
    Contains(Vec<String>),
    Regex(Regex),
    Glob(Globs),
    Compare(fn(Ordering) -> bool, Operand),
    Count(Box<Test>),
}

#[derive(Debug)]
pub(super) enum Operand {
    Literal(Value<'static>),
    Field(usize),
}

impl Condition {
    pub fn compile(node: &Node, scope: Scope<'_>) -> Result<Self> {
        if !node.is_map() {
            return Err(scope.error(node.span, "conditions are a table, such as `{ key = \"model\" }`"));
        }
        let each = |entry: &Entry| match &entry.node.value {
            syntax::Value::List(items) if !items.is_empty() => {
                items.iter().map(|item| Self::compile(item, scope)).collect()
            }
            _ => Err(scope.error(entry.node.span, format!("`{}` takes a list of conditions", entry.key))),
        };
        let parts = node.entries().iter().map(|entry| match entry.key.as_str() {
            "any" => each(entry).map(Self::Any),
            "all" => each(entry).map(Self::all),
            "not" => Ok(Self::Not(Box::new(Self::compile(&entry.node, scope)?))),
            name => {
                let (index, field) = scope.field(name, entry.key_span)?;
                let test = Tested { scope, name, shape: field.shape }.test(&entry.node)?;
                Ok(test.as_bits(field.shape).map_or(Self::Field(index, test), |bits| Self::Among(index, bits)))
            }
        });
        parts.collect::<Result<_>>().map(Self::all)
    }

    /// Flat, and with the cheapest tests first, since it is tried on every fact.
    pub fn all(parts: Vec<Self>) -> Self {
        let flat = parts.into_iter().flat_map(|part| if let Self::All(inner) = part { inner } else { vec![part] });
        let mut flat: Vec<_> = flat.collect();
        flat.sort_by_key(|part| !matches!(part, Self::Among(..)));
        match <[Self; 1]>::try_from(flat) {
            Ok([only]) => only,
            Err(flat) => Self::All(flat),
        }
    }

    pub fn holds(&self, fact: &dyn Fact) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds(fact)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(fact)),
            Self::Not(inner) => !inner.holds(fact),
            Self::Field(index, test) => test.holds(&value_of(fact, *index), fact),
            Self::Among(index, bits) => fact.field(*index).is_some_and(|field| field.bits() & bits != 0),
        }
    }
}

pub(super) fn value_of(fact: &dyn Fact, index: usize) -> Value<'_> {
    fact.field(index).map_or(Value::Unset, Read::value)
}

impl Test {
    /// Most tests pick among a field's keywords, or true and false. Those need no comparing of text.
    fn as_bits(&self, shape: Shape) -> Option<u64> {
        let Self::OneOf(operands) = self else { return None };
        let position = |operand: &Operand| match (operand, shape.item) {
            (Operand::Literal(Value::Bool(flag)), Type::Bool) => Some(usize::from(*flag)),
            (Operand::Literal(Value::Text(text)), Type::Keyword(names)) => names.iter().position(|name| name == text),
            _ => None,
        };
        operands.iter().try_fold(0, |bits, operand| Some(bits | 1_u64.checked_shl(position(operand)? as u32)?))
    }

    fn holds(&self, value: &Value<'_>, fact: &dyn Fact) -> bool {
        let any_text = |test: &dyn Fn(&str) -> bool| value.items().iter().any(|item| test(&item.text()));
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds(value, fact)),
            Self::Not(inner) => !inner.holds(value, fact),
            Self::OneOf(operands) => operands.iter().any(|operand| {
                operand.with(fact, |other| {
                    other.items().iter().any(|other| value.items().iter().any(|item| is_same(item, other)))
                })
            }),
            Self::Only(inner) => value.items().iter().all(|item| inner.holds(item, fact)),
            Self::Set(wanted) => value.items().is_empty() != *wanted,
            Self::Contains(parts) => any_text(&|text| parts.iter().any(|part| text.contains(part))),
            Self::Regex(regex) => any_text(&|text| regex.is_match(text)),
            Self::Glob(globs) => any_text(&|text| globs.covers(text)),
            Self::Compare(accepts, operand) => operand.with(fact, number).is_some_and(|bound| {
                value.items().iter().filter_map(number).any(|item| item.partial_cmp(&bound).is_some_and(accepts))
            }),
            Self::Count(inner) => inner.holds(&value.items().len().value(), fact),
        }
    }
}

fn is_same(one: &Value<'_>, other: &Value<'_>) -> bool {
    match (one, other) {
        (Value::Text(one), Value::Text(other)) => one == other,
        _ => one.text() == other.text(),
    }
}

fn number(value: &Value<'_>) -> Option<f64> {
    if let Value::Number(number) = value { Some(*number as f64) } else { value.text().parse().ok() }
}

impl Operand {
    fn with<T>(&self, fact: &dyn Fact, take: impl FnOnce(&Value<'_>) -> T) -> T {
        match self {
            Self::Literal(value) => take(value),
            Self::Field(index) => take(&value_of(fact, *index)),
        }
    }
}

/// The field that a test is being compiled for.
#[derive(Clone, Copy)]
struct Tested<'a> {
    scope: Scope<'a>,
    name: &'a str,
    shape: Shape,
}

impl Tested<'_> {
    fn test(&self, node: &Node) -> Result<Test> {
        if !node.is_map() {
            return self.each(node, |item| self.operand(item)).map(Test::OneOf);
        }
        if node.entries().is_empty() {
            return Err(self.scope.error(node.span, "an empty table tests nothing"));
        }
        node.entries().iter().map(|entry| self.operator(entry, node)).collect::<Result<_>>().map(Test::All)
    }

    fn operator(&self, entry: &Entry, table: &Node) -> Result<Test> {
        let (node, is_any) = (&entry.node, self.shape.item == Type::Any);
        let needs = |fits: bool, what: &str| {
            let message = || format!("`{}` is for {what}, and `{}` is {}", entry.key, self.name, self.shape);
            if fits || is_any { Ok(()) } else { Err(self.scope.error(entry.key_span, message())) }
        };
        let on_text = || needs(matches!(self.shape.item, Type::Text | Type::Keyword(_)), "text");
        let compare = |accepts| {
            needs(self.shape.item == Type::Number, "numbers")?;
            Ok(Test::Compare(accepts, self.as_number().operand(node)?))
        };
        match entry.key.as_str() {
            "is" => self.test(node),
            "not" => Ok(Test::Not(Box::new(self.test(node)?))),
            "field" => Ok(Test::OneOf(vec![self.operand(table)?])),
            "set" => {
                needs(self.shape.is_optional || self.shape.is_list, "optional fields and lists")?;
                node.as_bool().map(Test::Set).ok_or_else(|| self.scope.error(node.span, "`set` takes true or false"))
            }
            "contains" if self.shape.is_list => self.test(node),
            "contains" => {
                on_text().and_then(|()| self.each(node, |item| self.text(item).map(str::to_owned))).map(Test::Contains)
            }
            "regex" => on_text().and_then(|()| self.regex(node)),
            "glob" => on_text().and_then(|()| self.glob(node)),
            "gt" => compare(Ordering::is_gt),
            "ge" => compare(Ordering::is_ge),
            "lt" => compare(Ordering::is_lt),
            "le" => compare(Ordering::is_le),
            "only" => needs(self.shape.is_list, "lists").and_then(|()| Ok(Test::Only(Box::new(self.test(node)?)))),
            "count" => needs(self.shape.is_list, "lists")
                .and_then(|()| Ok(Test::Count(Box::new(self.as_number().test(node)?)))),
            other => Err(self
                .scope
                .error(entry.key_span, format!("unknown operator `{other}`"))
                .suggesting(other, OPERATORS)),
        }
    }

    fn as_number(&self) -> Self {
        Self { shape: <usize as crate::facts::Typed>::SHAPE, ..*self }
    }

    /// One value, or each of a list.
    fn each<T>(&self, node: &Node, take: impl FnMut(&Node) -> Result<T>) -> Result<Vec<T>> {
        match &node.value {
            syntax::Value::List(items) if items.is_empty() => Err(self
                .scope
                .error(node.span, "an empty list matches nothing")
                .with_help("to test for no value, write `{ set = false }`")),
            syntax::Value::List(items) => items.iter().map(take).collect(),
            _ => [node].into_iter().map(take).collect(),
        }
    }

    fn text<'n>(&self, node: &'n Node) -> Result<&'n str> {
        node.as_str().ok_or_else(|| self.scope.error(node.span, "expected text in quotes"))
    }

    fn regex(&self, node: &Node) -> Result<Test> {
        Regex::new(self.text(node)?).map(Test::Regex).map_err(|error| {
            let cause = error.to_string();
            self.scope.error(node.span, format!("bad regex: {}", cause.rsplit("error: ").next().unwrap_or_default()))
        })
    }

    fn glob(&self, node: &Node) -> Result<Test> {
        let mut globs = Globs::default();
        self.each(node, |item| {
            globs.add(self.text(item)?).map_err(|cause| self.scope.error(item.span, format!("bad glob: {cause}")))
        })?;
        Ok(Test::Glob(globs))
    }

    fn operand(&self, node: &Node) -> Result<Operand> {
        let mismatch =
            || self.scope.error(node.span, format!("`{}` is {}, so it is never equal to this", self.name, self.shape));
        let value = match (&node.value, self.shape.item) {
            (syntax::Value::Map(_), own) => {
                let name = node.get("field").ok_or_else(mismatch)?;
                let (index, Field { shape, .. }) = self.scope.field(self.text(name)?, name.span)?;
                let is_comparable = own == shape.item || own == Type::Any || shape.item == Type::Any;
                return is_comparable.then_some(Operand::Field(index)).ok_or_else(mismatch);
            }
            (syntax::Value::String(text), Type::Keyword(names)) if !names.contains(&text.as_str()) => {
                let message = format!("`{}` is never `{text}`", self.name);
                return Err(self.scope.error(node.span, message).suggesting(text, names.iter().copied()));
            }
            (syntax::Value::String(text), Type::Text | Type::Keyword(_) | Type::Any) => {
                Value::Text(text.clone().into())
            }
            (syntax::Value::Bool(flag), Type::Bool | Type::Any) => Value::Bool(*flag),
            (syntax::Value::Integer(number), Type::Number | Type::Any) => Value::Number(*number),
            _ => return Err(mismatch()),
        };
        Ok(Operand::Literal(value))
    }
}
