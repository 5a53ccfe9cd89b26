//! A rule, checked against the facts' types and ready to run.

use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;

use super::condition::Condition;
use super::rule_file::{CaseFile, Example, FieldNames, FixFile, Head, RuleFile};
use super::scope::Scope;
use super::template::{Template, Words};
use crate::data::Embedded;
use crate::facts::{self, Kind};
use crate::failure::{Failure, Result};
use crate::model::policy::Level;
use crate::source::{Located, Place, Source, Span};
use crate::syntax::{Node, Value, typed};

/// The fields that every finding reports, where its fact has them.
pub(super) const REPORTED_FIELDS: [&str; 3] = ["role", "host", "action"];

pub struct Rule {
    pub id: String,
    pub group: String,
    /// Its level where the policy says nothing.
    pub level: Level,
    pub summary: Located<String>,
    pub why: String,
    pub can_be_baselined: bool,
    /// The whole rule file.
    pub text: Text,
    pub(super) yields_to: Vec<Located<String>>,
    /// The kinds of fact that it tests.
    pub(super) kinds: Vec<String>,
    cases: OnceLock<Vec<Case>>,
}

#[derive(Debug, Clone)]
pub enum Text {
    BuiltIn(&'static Embedded),
    Project(Arc<Source>),
}

pub(super) struct Case {
    pub kind: &'static Kind,
    pub when: Condition,
    pub message: Template,
    pub help: Template,
    pub at: Vec<usize>,
    pub related: Vec<(usize, Template)>,
    pub group_by: Option<Vec<usize>>,
    pub also: Option<Template>,
    pub fix: Option<Fix>,
    /// The fields whose values a match has to keep.
    pub kept: Vec<usize>,
}

pub(super) struct Fix {
    pub title: Template,
    /// The field whose entry is removed, or in whose file a key is set.
    pub field: usize,
    pub set: Option<(Template, Template)>,
}

impl Text {
    pub fn as_str(&self) -> &str {
        match self {
            Self::BuiltIn(file) => file.toml,
            Self::Project(source) => &source.text,
        }
    }

    fn read<T: DeserializeOwned>(&self) -> Result<T> {
        match self {
            Self::BuiltIn(file) => Ok(typed::built_in(file.json)),
            Self::Project(source) => typed::read(source),
        }
    }

    fn cases(&self) -> Result<Vec<Case>> {
        let file: RuleFile = self.read()?;
        let RuleFile { fact, when, message, help, at, related, group_by, also, fix, .. } = file;
        let shared = CaseFile { fact, when, message, help, at, related, group_by, also, fix };
        let compiler = Compiler { shared: &shared, words: &file.words, is_built_in: matches!(self, Self::BuiltIn(_)) };
        if file.case.is_empty() {
            return Ok(vec![compiler.case(None, &file.summary.place.source.top())?]);
        }
        file.case.iter().map(|case| compiler.case(Some(&case.value), &case.place)).collect()
    }
}

impl Rule {
    /// `name` is the rule's path below its rule folder, without `.toml`.
    pub fn compile(name: &str, text: Text) -> Result<Self> {
        // A built-in rule is tested before it ships, so its cases can wait until there is a fact for them.
        let cases = if matches!(text, Text::Project(_)) { OnceLock::from(text.cases()?) } else { OnceLock::new() };
        let file: Head = text.read()?;
        let of_cases = file.case.into_iter().filter_map(|case| case.fact);
        let kinds = file.fact.into_iter().chain(of_cases).collect();
        let (group, id) = name.rsplit_once('/').unwrap_or(("project", name));
        Ok(Self {
            id: id.to_owned(),
            group: crate::paths::file_name(group).to_owned(),
            level: file.severity,
            summary: file.summary,
            why: file.why,
            can_be_baselined: file.baseline.unwrap_or(true),
            text,
            yields_to: file.yields_to,
            kinds,
            cases,
        })
    }

    pub(super) fn cases(&self) -> &[Case] {
        // The text is fixed at compile time and tests run every rule, so no input can get to the panic.
        self.cases.get_or_init(|| self.text.cases().unwrap_or_else(|error| panic!("{}: {error}", self.id)))
    }

    pub fn examples(&self) -> Result<Vec<Located<Example>>> {
        let source = match &self.text {
            Text::BuiltIn(file) => Source::new(format!("rules/{}.toml", file.name), file.toml),
            Text::Project(source) => Arc::clone(source),
        };
        Ok(typed::read::<RuleFile>(&source)?.example)
    }

    pub fn has_fix(&self) -> bool {
        self.cases().iter().any(|case| case.fix.is_some())
    }
}

struct Compiler<'a> {
    shared: &'a CaseFile,
    words: &'a Words,
    is_built_in: bool,
}

impl Compiler<'_> {
    fn case(&self, own: Option<&CaseFile>, place: &Place) -> Result<Case> {
        let layers = || own.into_iter().chain([self.shared]);
        let missing = |key: &str| Failure::in_file(place.clone(), format!("missing key `{key}`"));
        let fact = layers().find_map(|layer| layer.fact.as_ref()).ok_or_else(|| missing("fact"))?;
        let scope = Scope { source: &place.source, kind: self.kind(fact)? };
        let template = |text: &Located<String>| Template::compile(text, scope, self.words);
        let conditions = layers().rev().filter_map(|layer| layer.when.as_ref());
        let mut case = Case {
            kind: scope.kind,
            when: Condition::all(conditions.map(|when| Condition::compile(&when.0, scope)).collect::<Result<_>>()?),
            message: template(layers().find_map(|layer| layer.message.as_ref()).ok_or_else(|| missing("message"))?)?,
            help: layers().find_map(|layer| layer.help.as_ref()).map(template).transpose()?.unwrap_or_default(),
            at: Vec::new(),
            related: Vec::new(),
            group_by: None,
            also: layers().find_map(|layer| layer.also.as_ref()).map(template).transpose()?,
            fix: layers().find_map(|layer| layer.fix.as_ref()).map(|fix| self.fix(fix, scope)).transpose()?,
            kept: Vec::new(),
        };
        for (name, span, _) in names(layers().find_map(|layer| layer.at.as_ref()), scope)? {
            case.at.push(scope.placed_field(name, span)?);
        }
        // Whatever the rule names, a finding has to stand somewhere.
        case.at.extend((0..scope.kind.fields.len()).filter(|&index| scope.kind.fields[index].shape.has_place));
        for (name, span, label) in names(layers().find_map(|layer| layer.related.as_ref()), scope)? {
            let (text, text_span) =
                label.map_or((name.replace('-', " "), span), |label| (label.display().into_owned(), label.span));
            case.related
                .push((scope.placed_field(name, span)?, template(&place.source.place(text_span).holding(text))?));
        }
        if let Some(group_by) = layers().find_map(|layer| layer.group_by.as_ref()) {
            let fields =
                names(Some(group_by), scope)?.into_iter().map(|(name, span, _)| Ok(scope.field(name, span)?.0));
            case.group_by = Some(fields.collect::<Result<_>>()?);
        }
        case.kept = case.fields_to_keep();
        Ok(case)
    }

    fn kind(&self, name: &Located<String>) -> Result<&'static Kind> {
        facts::kinds().find(|kind| kind.name == name.value).ok_or_else(|| {
            let offered = facts::kinds().filter(|kind| kind.is_public || self.is_built_in).map(|kind| kind.name);
            Failure::in_file(name.place.clone(), format!("unknown fact `{}`", name.value))
                .suggesting(&name.value, offered)
        })
    }

    fn fix(&self, fix: &Located<FixFile>, scope: Scope<'_>) -> Result<Fix> {
        let template = |text| Template::compile(text, scope, self.words);
        let (field, set) = match &fix.value {
            FixFile { remove: Some(field), set: None, to: None, in_file_of: None, .. } => (field, None),
            FixFile { remove: None, set: Some(key), to: Some(value), in_file_of: Some(field), .. } => {
                (field, Some((template(key)?, template(value)?)))
            }
            _ => return Err(scope.error(fix.place.span, "a fix has either `remove`, or `set`, `to` and `in`")),
        };
        Ok(Fix { title: template(&fix.value.title)?, field: scope.placed_field(&field.value, field.place.span)?, set })
    }
}

/// A name, a list of names, or a table from name to label.
fn names<'a>(names: Option<&'a FieldNames>, scope: Scope<'_>) -> Result<Vec<(&'a str, Span, Option<&'a Node>)>> {
    let named = |node: &'a Node| {
        node.as_str()
            .map(|name| (name, node.span, None))
            .ok_or_else(|| scope.error(node.span, "expected a field's name"))
    };
    match names.map(|names| (&names.0, &names.0.value)) {
        None => Ok(Vec::new()),
        Some((_, Value::List(items))) => items.iter().map(named).collect(),
        Some((_, Value::Map(entries))) => {
            Ok(entries.iter().map(|entry| (&*entry.key, entry.key_span, Some(&entry.node))).collect())
        }
        Some((node, _)) => Ok(vec![named(node)?]),
    }
}

impl Case {
    fn fields_to_keep(&self) -> Vec<usize> {
        let identifying = self.kind.subject.iter().chain(self.kind.detail).chain(&REPORTED_FIELDS);
        let mut kept: Vec<_> = identifying.filter_map(|name| self.kind.field(name)).collect();
        kept.extend(self.group_by.iter().flatten());
        let of_fix =
            self.fix.iter().flat_map(|fix| fix.set.iter().flat_map(|(key, value)| [key, value]).chain([&fix.title]));
        let labels = self.related.iter().map(|(_, label)| label).chain(&self.also);
        [&self.message, &self.help]
            .into_iter()
            .chain(labels)
            .chain(of_fix)
            .for_each(|template| template.fields(&mut kept));
        kept.sort_unstable();
        kept.dedup();
        kept
    }
}
