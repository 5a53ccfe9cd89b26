//! Messages with `{field}` in them.

use std::borrow::Cow;

use super::scope::Scope;
use crate::facts::{Type, Value};
use crate::failure::Result;
use crate::keyword::Keyword;
use crate::model::Host;
use crate::source::Located;
use crate::syntax::typed::Table;

/// Values of one field that a message spells out before it counts the rest.
const MOST_LISTED: usize = 9;

/// Characters of one value that a message shows.
const LONGEST_VALUE: usize = 160;

pub(super) type Words = Table<String, Table<String, Located<String>>>;

#[derive(Debug, Default)]
pub(super) struct Template(Vec<Part>);

#[derive(Debug)]
enum Part {
    Text(String),
    Field(usize, Style),
}

#[derive(Debug)]
enum Style {
    Plain,
    /// Each value in backticks.
    Code,
    /// A host's product name.
    Name,
    /// Only the first value, where a group has several.
    First,
    /// The rule's own wording for each value.
    Words(Vec<(String, Template)>),
}

impl Template {
    pub fn compile(text: &Located<String>, scope: Scope<'_>, words: &Words) -> Result<Self> {
        let span = text.place.span;
        let (mut parts, mut rest) = (Vec::new(), text.value.as_str());
        while let Some(at) = rest.find(['{', '}']) {
            let (before, marked) = rest.split_at(at);
            parts.push(Part::Text(before.to_owned()));
            if marked.starts_with("{{") || marked.starts_with("}}") {
                parts.push(Part::Text(marked[..1].to_owned()));
                rest = &marked[2..];
                continue;
            }
            let (inside, after) = marked.strip_prefix('{').and_then(|open| open.split_once('}')).ok_or_else(|| {
                scope.error(span, "a brace has no partner").with_help("write `{{` or `}}` for the brace itself")
            })?;
            let (name, style) = inside.split_once(':').unwrap_or((inside, ""));
            let (index, field) = scope.field(name.trim(), span)?;
            let style = match style {
                "" => Style::Plain,
                "code" => Style::Code,
                "name" => Style::Name,
                "first" => Style::First,
                "words" => Style::Words(Self::wording(name, name, field.shape.item, scope, words, text)?),
                table => Style::Words(Self::wording(table, name, field.shape.item, scope, words, text)?),
            };
            parts.push(Part::Field(index, style));
            rest = after;
        }
        parts.push(Part::Text(rest.to_owned()));
        Ok(Self(parts))
    }

    fn wording(
        table: &str,
        name: &str,
        item: Type,
        scope: Scope<'_>,
        words: &Words,
        user: &Located<String>,
    ) -> Result<Vec<(String, Self)>> {
        let missing = || {
            let styles = words.0.iter().map(|(name, _)| name.value.as_str()).chain(["code", "name", "first"]);
            scope.error(user.place.span, format!("the rule has no `words.{table}` table")).suggesting(table, styles)
        };
        let each = words.get(&table.to_owned()).ok_or_else(missing)?.0.iter().map(|(value, text)| match item {
            Type::Keyword(names) if !names.contains(&value.value.as_str()) => {
                let failure = scope.error(value.place.span, format!("`{name}` is never `{}`", value.value));
                Err(failure.suggesting(&value.value, names.iter().copied()))
            }
            _ => Ok((value.value.clone(), Self::compile(text, scope, &Words::default())?)),
        });
        each.collect()
    }

    /// Adds the fields that it reads.
    pub fn fields(&self, found: &mut Vec<usize>) {
        for part in &self.0 {
            if let Part::Field(index, style) = part {
                found.push(*index);
                if let Style::Words(wording) = style {
                    wording.iter().for_each(|(_, template)| template.fields(found));
                }
            }
        }
    }

    /// `facts` holds the field values of each match in a group; a field shows each distinct value once.
    pub fn render(&self, facts: &[&[Value<'static>]]) -> String {
        let mut rendered = String::new();
        for part in &self.0 {
            match part {
                Part::Text(text) => rendered.push_str(text),
                Part::Field(index, style) => {
                    let mut seen = rustc_hash::FxHashSet::default();
                    let values = facts.iter().flat_map(|&fact| {
                        fact.get(*index).into_iter().flat_map(Value::items).map(move |item| (fact, item))
                    });
                    let shown = values.map(|(fact, item)| style.show(item.text(), fact));
                    let distinct: Vec<_> = shown.filter(|text| facts.len() == 1 || seen.insert(text.clone())).collect();
                    let most = if matches!(style, Style::First) { distinct.len().min(1) } else { distinct.len() };
                    push_list(&mut rendered, &distinct[..most]);
                }
            }
        }
        rendered
    }
}

impl Style {
    fn show<'a>(&self, value: Cow<'a, str>, fact: &[Value<'static>]) -> Cow<'a, str> {
        match self {
            Self::Plain | Self::First => clipped(value),
            Self::Code => format!("`{}`", clipped(value)).into(),
            Self::Name => Host::parse(&value).map_or(value, |host| host.title().into()),
            Self::Words(wording) => wording
                .iter()
                .find(|(had, _)| *had == value)
                .map_or(value, |(_, template)| template.render(&[fact]).into()),
        }
    }
}

fn clipped(value: Cow<'_, str>) -> Cow<'_, str> {
    let one_line =
        if value.contains('\n') { value.split_whitespace().collect::<Vec<_>>().join(" ").into() } else { value };
    match one_line.char_indices().nth(LONGEST_VALUE) {
        Some((end, _)) => format!("{}…", &one_line[..end]).into(),
        None => one_line,
    }
}

fn push_list(rendered: &mut String, items: &[Cow<'_, str>]) {
    match items {
        [] => {}
        [only] => rendered.push_str(only),
        [first @ .., last] if items.len() <= MOST_LISTED => {
            rendered.push_str(&format!("{} and {last}", first.join(", ")))
        }
        _ => {
            let (listed, rest) = items.split_at(MOST_LISTED / 2);
            rendered.push_str(&format!("{} and {} more", listed.join(", "), rest.len()));
        }
    }
}
