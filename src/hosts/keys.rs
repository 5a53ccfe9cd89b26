//! Checks a file's keys and types against a host's table.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::keyword::closest;
use crate::model::{Defect, DefectKind, FileKind};
use crate::syntax::{Document, Entry, Node, Value};

/// Dotted keys by their type; `*` is any key. A type is one or more of these, joined by `|`: `any`, `text`, `bool`,
/// `integer`, `count`, `positive`, `number`, `list`, `texts`, `null`, `table` (any keys), `closed` (only the listed
/// keys), and `=word` for that text.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Keys {
    by_type: BTreeMap<String, String>,
    #[serde(skip)]
    by_key: OnceLock<FxHashMap<&'static str, &'static str>>,
}

impl Keys {
    #[allow(clippy::declare_interior_mutable_const, reason = "it only fills a static")]
    pub const NONE: Self = Self { by_type: BTreeMap::new(), by_key: OnceLock::new() };

    fn by_key(&'static self) -> &'static FxHashMap<&'static str, &'static str> {
        self.by_key.get_or_init(|| {
            let pairs = self
                .by_type
                .iter()
                .flat_map(|(types, keys)| keys.split_ascii_whitespace().map(move |key| (key, types.as_str())));
            pairs.collect()
        })
    }

    /// Unknown keys, wrong types and bad values, in the order written. What the host then does is left unknown.
    pub fn check(&'static self, document: &Document, file: FileKind) -> Vec<Defect> {
        let mut walk = Walk {
            types: self.by_key(),
            document,
            file,
            pattern: String::new(),
            written: Vec::new(),
            found: Vec::new(),
        };
        walk.table(&document.root, true);
        walk.found.sort_by_key(|defect| defect.place.span);
        walk.found
    }
}

/// A file with more faults than this is no matter of spelling.
const MOST_SUGGESTIONS: usize = 50;

struct Walk<'a> {
    types: &'static FxHashMap<&'static str, &'static str>,
    document: &'a Document,
    file: FileKind,
    /// The table's name for the current key, with `*` where any key may stand.
    pattern: String,
    written: Vec<&'a str>,
    found: Vec<Defect>,
}

impl<'a> Walk<'a> {
    fn table(&mut self, table: &'a Node, is_closed: bool) {
        let above = self.pattern.len();
        for entry in table.entries() {
            self.written.push(&entry.key);
            let types = [entry.key.as_str(), "*"].into_iter().filter(|name| !name.contains('.')).find_map(|name| {
                self.pattern.truncate(above);
                self.pattern.push_str(name);
                self.types.get(self.pattern.as_str())
            });
            match types {
                Some(types) => self.value(entry, types),
                None if is_closed => {
                    let siblings = self.types.keys().filter_map(|key| key.strip_prefix(&self.pattern[..above]));
                    let search = || closest(&entry.key, siblings.filter(|key| !key.contains('.')));
                    let meant = (self.found.len() < MOST_SUGGESTIONS).then(search).flatten();
                    self.report(DefectKind::UnknownKey, entry, meant.map(str::to_owned));
                }
                None => {}
            }
            self.written.pop();
        }
        self.pattern.truncate(above);
    }

    fn value(&mut self, entry: &'a Entry, types: &str) {
        match types.split('|').find(|one| fits(&entry.node, one)) {
            Some(one @ ("table" | "closed")) => {
                self.pattern.push('.');
                self.table(&entry.node, one == "closed");
            }
            Some(_) => {}
            None => {
                let is_near = (entry.node.as_str().is_some() && types.contains('='))
                    || (entry.node.as_integer().is_some() && (types.contains("count") || types.contains("positive")));
                self.report(
                    if is_near { DefectKind::BadValue } else { DefectKind::WrongType },
                    entry,
                    Some(describe(types)),
                );
            }
        }
    }

    fn report(&mut self, kind: DefectKind, entry: &Entry, expected: Option<String>) {
        self.found.push(Defect {
            expected,
            ..Defect::new(kind, self.file, self.written.join("."), self.document.place(entry))
        });
    }
}

fn fits(node: &Node, one: &str) -> bool {
    match (&node.value, one) {
        (_, "any")
        | (Value::Null, "null")
        | (Value::Bool(_), "bool")
        | (Value::String(_), "text")
        | (Value::List(_), "list")
        | (Value::Map(_), "table" | "closed")
        | (Value::Integer(_), "integer" | "number")
        | (Value::Float(_), "number")
        | (Value::Integer(0..), "count")
        | (Value::Integer(1..), "positive") => true,
        (Value::List(items), "texts") => items.iter().all(|item| item.as_str().is_some()),
        (Value::String(text), word) => word.strip_prefix('=') == Some(text),
        _ => false,
    }
}

fn describe(types: &str) -> String {
    let each = types.split('|').filter(|one| *one != "null").map(|one| match one {
        "bool" => "true or false".into(),
        "integer" => "a whole number".into(),
        "count" => "a whole number from 0".into(),
        "positive" => "a whole number from 1".into(),
        "number" => "a number".into(),
        "list" => "a list".into(),
        "texts" => "a list of strings".into(),
        "table" | "closed" => "a table".into(),
        "text" => "a string".into(),
        word => format!("`{}`", word.trim_start_matches('=')),
    });
    each.collect::<Vec<String>>().join(" or ")
}
