//! Giving a key a value, in the style of the table that holds it.

use super::{Aim, Edit, Editor, Splice, Syntax};
use crate::source::Span;
use crate::syntax::front_matter::{self, FrontMatter};
use crate::syntax::{Entry, Node, Value, yaml};

impl Editor {
    /// `key` is dotted, and `value` is spelled in the file's syntax. The key starts at the table whose own key is at
    /// `within`, and at the top of the file if that is anything else.
    pub fn set(&self, within: Span, key: &str, value: &str) -> Option<Edit> {
        let mut path = way_to_table(&self.root, within).unwrap_or_default();
        let mut keys: Vec<_> = path.iter().map(|entry| entry.key.as_str()).collect();
        keys.extend(key.split('.'));
        for key in &keys[path.len()..] {
            let Some(entry) = path.last().map_or(&self.root, |table| &table.node).entry(key) else { break };
            path.push(entry);
        }
        let value = if self.syntax == Syntax::Markdown { unquoted(value) } else { value };
        let (table, missing) = (path.last().map_or(&self.root, |table| &table.node), &keys[path.len()..]);
        let splice = match self.syntax {
            _ if missing.is_empty() => self.replace(path.last()?, value)?,
            _ if !table.is_map() && (table.value != Value::Null || !path.is_empty()) => return None,
            _ if self.text()[table.span.range()].starts_with('{') => self.add_in_braces(table, missing, value),
            Syntax::Toml => self.add_to_toml(path.last().copied(), &keys, missing, value)?,
            Syntax::Markdown => self.add_to_yaml(table, path.is_empty(), missing, value)?,
            Syntax::Json | Syntax::Starlark => return None,
        };
        let aim = Aim::Set(keys.into_iter().map(str::to_owned).collect());
        (splice.place.text() != splice.text).then_some(Edit { splice, aim })
    }

    /// A table, or a comment inside the value, is more than a repair should throw away.
    fn replace(&self, entry: &Entry, value: &str) -> Option<Splice> {
        let (key, old) = (entry.key_span, entry.node.span);
        let written = self.text().get(key.end..old.end)?;
        if entry.node.is_map() || (written.contains('\n') && written.contains(['#', '/'])) {
            return None;
        }
        Some(match self.syntax {
            Syntax::Markdown if old == key => {
                let at = key.end + self.text()[key.end..].find(':')? + 1;
                self.splice(at..at, format!(" {value}"))
            }
            Syntax::Markdown if written.contains('\n') => self.splice(key.end..old.end, format!(": {value}")),
            _ => self.splice(old, value),
        })
    }

    /// It goes last, where it wins on hosts for which the order counts.
    fn add_in_braces(&self, table: &Node, keys: &[&str], value: &str) -> Splice {
        let nested = |key: &dyn Fn(&str) -> String| {
            let opening: Vec<_> = keys.iter().map(|own| key(own)).collect();
            format!("{}: {value}{}", opening.join(": { "), " }".repeat(keys.len() - 1))
        };
        let entry = match self.syntax {
            Syntax::Toml => format!("{} = {value}", keys.join(".")),
            Syntax::Json => nested(&|key| serde_json::Value::from(key).to_string()),
            _ => nested(&str::to_owned),
        };
        let Some((last, end)) = table.entries().last().zip(last_end(table)) else {
            return self.splice(table.span.start + 1..table.span.start + 1, entry);
        };
        let (indent, starts_line) = self.spaces_before(last.key_span.start);
        let line_end = if starts_line { self.source.line_around(end).end } else { table.span.end };
        if line_end >= table.span.end {
            return self.splice(end..end, format!(", {entry}"));
        }
        let (text, line_break) = (self.text(), self.line_break(line_end));
        let (rest, indent) = (&text[end..line_end], &text[indent..last.key_span.start]);
        let (before, after) = if rest.trim_start().starts_with(',') { ("", ",") } else { (",", "") };
        self.splice(end..line_end, [before, rest, line_break, indent, &entry, after].concat())
    }

    /// `table` is the innermost that exists, and `missing` the end of `keys` that lies below it.
    fn add_to_toml(&self, table: Option<&Entry>, keys: &[&str], missing: &[&str], value: &str) -> Option<Splice> {
        let (text, line) = (self.text(), format!("{} = {value}", missing.join(".")));
        let node = table.map_or(&self.root, |table| &table.node);
        let before_key =
            |entry: &Entry| &text[self.source.line_around(entry.key_span.start).start..entry.key_span.start];
        let has_header = |entry: &Entry| before_key(entry).trim_start().starts_with('[');
        let own = || node.entries().iter().filter(|entry| !entry.node.is_map() && !has_header(entry));
        let short = own().take_while(|entry| !text[entry.span().range()].contains('\n'));
        let neighbour = short.last().or_else(|| own().next()).map(|entry| entry.node.span.end);
        match (table, keys.split_last()?) {
            (Some(table), _) if !has_header(table) => Some(
                self.after_line(neighbour?, &format!("{}{}.{line}", before_key(table), &text[table.key_span.range()])),
            ),
            (Some(table), _) if table.node.span != table.key_span => {
                Some(self.after_line(neighbour.unwrap_or(table.node.span.end), &line))
            }
            (_, (_, [])) => Some(match neighbour {
                Some(end) => self.after_line(end, &line),
                None => self.splice(0..0, line + self.line_break(0)),
            }),
            (_, (key, tables)) => {
                let line_break = self.line_break(text.len());
                let last_lines = text.rsplit('\n').take(2).take_while(|line| line.trim().is_empty()).count();
                let gap = if text.trim().is_empty() { 0 } else { 2 - last_lines };
                let end = if last_lines == 0 { "" } else { line_break };
                let table = format!("[{}]{line_break}{key} = {value}{end}", tables.join("."));
                Some(self.splice(text.len()..text.len(), line_break.repeat(gap) + &table))
            }
        }
    }

    fn add_to_yaml(&self, table: &Node, is_root: bool, keys: &[&str], value: &str) -> Option<Splice> {
        let FrontMatter::Closed { yaml, .. } = front_matter::find(self.text(), 0) else { return None };
        let end = if is_root { yaml.end - 1 } else { table.span.end };
        let indent = table.entries().last().map_or(0, |last| self.source.position(last.key_span.start).column - 1);
        let lines = keys.iter().enumerate().map(|(depth, key)| format!("{}{key}:", " ".repeat(indent + 2 * depth)));
        let lines = lines.collect::<Vec<_>>().join(self.line_break(end));
        Some(self.after_line(end, &format!("{lines} {value}")))
    }

    fn after_line(&self, offset: usize, line: &str) -> Splice {
        let end = self.source.line_around(offset).end;
        self.splice(end..end, [self.line_break(end), line].concat())
    }

    /// How the line at `offset` ends, or else the last line that has an end.
    fn line_break(&self, offset: usize) -> &'static str {
        let text = self.text();
        let end = text[offset..].find('\n').map(|at| offset + at).or_else(|| text.rfind('\n'));
        if end.is_some_and(|end| text[..end].ends_with('\r')) { "\r\n" } else { "\n" }
    }
}

/// The entries that lead to the table whose key is at `key`.
fn way_to_table(node: &Node, key: Span) -> Option<Vec<&Entry>> {
    let may_hold = |entry: &&Entry| entry.node.is_map() && entry.key_span.start <= key.start;
    node.entries().iter().rev().filter(may_hold).find_map(|entry| {
        let mut way = if entry.key_span == key { Vec::new() } else { way_to_table(&entry.node, key)? };
        way.insert(0, entry);
        Some(way)
    })
}

/// Where the last value in a table ends. The span of a dotted TOML table is only its key.
fn last_end(table: &Node) -> Option<usize> {
    table.entries().iter().map(|entry| last_end(&entry.node).unwrap_or_default().max(entry.node.span.end)).max()
}

/// YAML reads a plain word as the same text without its quotes.
fn unquoted(value: &str) -> &str {
    let word = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let is_plain = |word: &&str| {
        word.chars().all(|c| c.is_alphabetic() || c == '-')
            && yaml::parse(word, 0).is_ok_and(|node| node.as_str() == Some(word))
    };
    word.filter(is_plain).unwrap_or(value)
}
