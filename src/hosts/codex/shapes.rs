//! Checks on values that the table's types can't express.

use super::TABLE;
use crate::model::{Defect, DefectKind, FileKind};
use crate::syntax::{Document, Entry, Node, Value};

const NEWER_BACKEND: &str = "features.multi_agent_v2";

/// Adds to the `defects` that the types gave, and takes back those that Codex puts up with.
pub fn check(document: &Document, file: FileKind, defects: &mut Vec<Defect>) {
    // A usual role file has only texts.
    if document.root.entries().iter().all(|entry| entry.node.as_str().is_some()) {
        return;
    }
    let each = |list| TABLE.list(list).flat_map(|pattern| found(&document.root, pattern));
    let is_empty = |entry: &Entry| matches!(&entry.node.value, Value::List(items) if items.is_empty());
    let is_number =
        |entry: &Entry| matches!(entry.node.items(), [only] if only.as_integer().is_some_and(|number| number > 0));
    let empty = each("takes-an-empty-list").filter(|(_, entry)| is_empty(entry));
    let tolerated = empty.chain(each("takes-a-list-of-one-number").filter(|(_, entry)| is_number(entry)));
    let tolerated: rustc_hash::FxHashSet<_> = tolerated.map(|(key, _)| key).collect();
    defects.retain(|defect| !tolerated.contains(&defect.detail));

    let defect = |kind, key: &str, entry| Defect::new(kind, file, key, document.place(entry));
    for (table, key) in TABLE.list("required").filter_map(|dotted| dotted.rsplit_once('.')) {
        let lacks = |node: &Node| node.is_map() && node.get(key).is_none();
        let lacking = found(&document.root, table).into_iter().filter(|(table, entry)| {
            (lacks(&entry.node) || entry.node.items().iter().any(lacks)) && !TABLE.lists("requires-nothing", table)
        });
        defects.extend(lacking.map(|(table, entry)| defect(DefectKind::MissingKey, &format!("{table}.{key}"), entry)));
    }
    let mut refuse = |list, is_bad: fn(&Node) -> bool, expected: &str| {
        let bad = each(list).filter(|(_, entry)| is_bad(&entry.node));
        defects.extend(bad.map(|(key, entry)| defect(DefectKind::BadValue, &key, entry).expecting(expected)));
    };
    refuse("not-negative", |node| matches!(node.value, Value::Integer(..0) | Value::Float(..0.0)), "a number from 0");
    refuse("lists-of-tables", |node| !node.items().iter().all(Node::is_map), "a list of tables");
    refuse(
        "lists-of-names-or-tables",
        |node| node.items().iter().any(|item| !item.is_map() && item.as_str().is_none()),
        "a list of names",
    );

    for entry in found(&document.root, NEWER_BACKEND).into_iter().flat_map(|(_, table)| table.node.entries()) {
        if !TABLE.lists("keys-of-multi-agent-v2", &entry.key) {
            let expected = crate::keyword::closest(&entry.key, TABLE.list("keys-of-multi-agent-v2")).map(str::to_owned);
            let key = format!("{NEWER_BACKEND}.{}", entry.key);
            defects.push(Defect { expected, ..defect(DefectKind::UnknownKey, &key, entry) });
        }
    }
}

/// Whether an unknown key lies in the one table that has no room for such.
pub fn is_fatal(unknown: &Defect) -> bool {
    unknown.detail.starts_with(NEWER_BACKEND)
}

/// The entries at a dotted key, where `*` is any key, each with its own dotted key. Empty values count too.
fn found<'a>(root: &'a Node, pattern: &str) -> Vec<(String, &'a Entry)> {
    let (first, rest) = pattern.split_once('.').unwrap_or((pattern, ""));
    let below = |entry: &'a Entry| match rest {
        "" => vec![(entry.key.clone(), entry)],
        _ => found(&entry.node, rest).into_iter().map(|(key, inner)| (format!("{}.{key}", entry.key), inner)).collect(),
    };
    root.entries().iter().filter(|entry| first == "*" || first == entry.key).flat_map(below).collect()
}
