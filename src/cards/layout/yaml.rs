//! Fields in YAML: front matter, a fenced block or a whole file.

use super::grid::{Grid, Row};
use super::{Carrier, Reader, Zone};
use crate::cards::text;
use crate::cards::vocabulary::{self, Fit, Label, List};
use crate::model::card::Field;
use crate::source::Span;
use crate::syntax::{Entry, Node, Value, front_matter};

impl<'t> Reader<'t, '_> {
    pub(super) fn read_yaml(&mut self, block: Span, zone: Zone) {
        match front_matter::parse(self.text, block) {
            Ok(root) if root.is_map() => root.entries().iter().for_each(|entry| self.take_key(entry, zone)),
            _ => self.read_broken_yaml(block, zone),
        }
    }

    /// Keys that parse by themselves are YAML, and the lines between them are read as any others.
    fn read_broken_yaml(&mut self, block: Span, zone: Zone) {
        let salvaged = front_matter::salvage(self.text, block);
        let mut read_to = block.start;
        for entry in
            salvaged.root.entries().iter().filter(|entry| salvaged.as_text.binary_search(&entry.span()).is_err())
        {
            self.read_loose_lines(Span::new(read_to, entry.span().start.max(read_to)), zone);
            self.take_key(entry, zone);
            read_to = read_to.max(entry.span().end);
        }
        self.read_loose_lines(Span::new(read_to, block.end.max(read_to)), zone);
    }

    fn take_key(&mut self, entry: &Entry, zone: Zone) {
        self.take_key_under("", entry, zone);
    }

    /// A key may be half of a label, as in `risk: {level: low}` and `paths: {allowed: [api]}`.
    fn take_key_under(&mut self, parent: &str, entry: &Entry, zone: Zone) {
        let joined = |first, second| self.vocabulary.label(&format!("{first} {second}"));
        let (key, node) = (entry.key.as_str(), &entry.node);
        let with_parent = || joined(key, parent).or_else(|| joined(parent, key)).filter(|_| !parent.is_empty());
        let label = self.vocabulary.label(key).or_else(with_parent);
        if let Some(label) = label.filter(|label| label.field == Field::Grants) {
            let records = node.items().iter().chain([node]);
            let details: Vec<_> = records.flat_map(Node::entries).collect();
            if !details.is_empty() {
                return self.take_grants(label, entry, &details, zone);
            }
        }
        let holds_rows = |field| matches!(field, Field::Criteria | Field::Evidence | Field::History);
        let Some(label) = label.filter(|label| !node.is_map() || holds_rows(label.field)) else {
            let inner = match vocabulary::meaning(&text::fold(&entry.key)) {
                key if key.is_in(List::OwnSections) => zone,
                key if key.is_in(List::OtherSections) => Zone::Aside,
                _ => zone.max(Zone::Section),
            };
            return node.entries().iter().for_each(|entry| self.take_key_under(key, entry, inner));
        };
        let at = self.add(label, self.slice(entry.key_span), "", Carrier::Yaml, zone);
        let is_record = |item: &&Node| item.entries().len() > 1;
        if holds_rows(label.field) && label.fit == Fit::Sure && node.items().iter().any(|item| is_record(&item)) {
            let grid = self.grid_of(entry, node.items().iter().filter(is_record));
            self.take_grid(grid, Some(at), zone);
        }
        let items: Vec<_> = match &node.value {
            Value::Null => Vec::new(),
            Value::Map(entries) => entries.iter().map(|entry| self.slice(entry.span())).collect(),
            Value::List(items) if holds_rows(label.field) => {
                items.iter().filter(|item| !is_record(item)).map(|item| self.scalar(item)).collect()
            }
            Value::List(items) => {
                let first =
                    |item: &Node| item.entries().first().filter(|_| is_record(&item)).map(|it| self.scalar(&it.node));
                items.iter().map(|item| first(item).unwrap_or_else(|| self.scalar(item))).collect()
            }
            Value::String(value) if value.trim_end().contains('\n') => {
                let lines =
                    self.scalar(node).lines().map(str::trim).filter(|line| line.len() > 2 || !line.starts_with('|'));
                lines.map(|line| text::after_bullet(line).unwrap_or(line)).collect()
            }
            _ => vec![self.scalar(node)],
        };
        self.layout.entries[at].items.extend(items.into_iter().filter(|item| !item.is_empty()));
    }

    /// Grants as maps: `push: true`, `actions: [push]` or `action: push`, with their approver among them.
    fn take_grants(&mut self, label: Label, grants: &Entry, details: &[&Entry], zone: Zone) {
        let at = self.add(label, self.slice(grants.key_span), "", Carrier::Yaml, zone);
        for detail in details {
            let (key, value) = (self.slice(detail.key_span), self.scalar(&detail.node));
            if self.vocabulary.label(key).is_some() {
                self.take_key(detail, zone);
            } else if !vocabulary::is_in(List::Actions, key) {
                let names_action = text::words(value).any(|word| vocabulary::is_in(List::Actions, word));
                let is_granted = label.fit == Fit::Sure && vocabulary::is_in(List::Yes, value);
                self.layout.entries[at].items.extend(names_action.then_some(value).or(is_granted.then_some(key)));
            } else if vocabulary::is_in(List::Yes, value) || vocabulary::is_in(List::Approval, value) {
                self.layout.entries[at].items.push(key);
            }
        }
    }

    /// A value as it is written, without its quotes.
    fn scalar(&self, node: &Node) -> &'t str {
        let written = if node.value == Value::Null { "" } else { self.slice(node.span).trim() };
        ['"', '\''].iter().find_map(|&quote| written.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(written)
    }

    /// A list of maps as a table, with a column for each key that names one.
    fn grid_of<'n>(&self, list: &Entry, records: impl Iterator<Item = &'n Node>) -> Grid<'t> {
        let (mut header, mut columns, mut rows) = (Vec::new(), Vec::new(), Vec::new());
        for record in records {
            let mut cells = Vec::new();
            for entry in record.entries() {
                let column = Grid::column_named(&entry.key);
                let at = columns.iter().position(|had| *had == column).unwrap_or_else(|| {
                    header.push(self.slice(entry.key_span));
                    columns.push(column);
                    columns.len() - 1
                });
                cells.resize(cells.len().max(at + 1), "");
                cells[at] = self.scalar(&entry.node);
            }
            rows.push(Row { whole: self.slice(record.span), cells });
        }
        Grid::new(Row { whole: self.slice(list.key_span), cells: header }, rows)
    }
}
