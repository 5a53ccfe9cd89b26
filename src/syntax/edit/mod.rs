//! Removes and sets entries of a settings file. Edits count only if parsing the result shows just those changes.

mod remove;
mod set;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use self::remove::Layout;
use super::comments::Syntax;
use super::front_matter::{self, FrontMatter};
use super::{Node, Value, json, toml};
use crate::source::{Encoding, Place, Source, Span};

/// The bytes that may be parsed to find out which of a file's edits are sound.
pub const TRIAL_BYTES: usize = 32 * 1024 * 1024;

/// Replaces the text at a place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Splice {
    pub place: Place,
    pub text: String,
}

/// `splices` are in order and don't overlap.
pub fn spliced<'a>(source: &Source, splices: impl IntoIterator<Item = &'a Splice>) -> String {
    let (mut text, mut copied) = (String::with_capacity(source.text.len()), 0);
    for splice in splices {
        text.extend([source.text.get(copied..splice.place.span.start).unwrap_or_default(), &splice.text]);
        copied = splice.place.span.end;
    }
    text + source.text.get(copied..).unwrap_or_default()
}

/// A splice and what it is meant to do. [`Editor::accept`] finds out whether it does.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    splice: Splice,
    aim: Aim,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Aim {
    Remove(Span),
    Set(Vec<String>),
}

/// One parsed file, for any number of edits.
pub struct Editor {
    source: Arc<Source>,
    syntax: Syntax,
    root: Node,
    /// The front matter isn't valid YAML, and was read key by key as some hosts do.
    is_salvaged: bool,
    layout: Layout,
}

impl Editor {
    /// `None` for a file that has no settings, or whose other bytes could not be written back as they are.
    pub fn open(source: &Arc<Source>) -> Option<Self> {
        if source.encoding == Encoding::Utf16 || source.text.contains(char::REPLACEMENT_CHARACTER) {
            return None;
        }
        let syntax = Syntax::of(&source.path);
        let (root, is_salvaged) = settings(syntax, &source.text)?;
        Some(Self { source: Arc::clone(source), syntax, layout: Layout::of(&root), root, is_salvaged })
    }

    /// The splices of those edits that can be made at once, in order. One that touches another has to wait.
    pub fn accept(&self, mut edits: Vec<Edit>) -> Vec<Splice> {
        edits.sort_by_key(|edit| edit.splice.place.span);
        edits.dedup();
        let mut trials = TRIAL_BYTES / self.source.text.len().max(1);
        while !edits.is_empty() {
            let mut clear: Vec<Edit> = Vec::new();
            edits.retain(|edit| {
                let is_clear = clear.last().is_none_or(|last| last.splice.is_clear_of(&edit.splice));
                clear.extend(is_clear.then(|| edit.clone()));
                !is_clear
            });
            let sound = self.sound_part(&clear, &mut trials);
            if !sound.is_empty() {
                return sound.into_iter().map(|edit| edit.splice).collect();
            }
        }
        Vec::new()
    }

    fn sound_part(&self, edits: &[Edit], trials: &mut usize) -> Vec<Edit> {
        let Some(left) = trials.checked_sub(1) else { return Vec::new() };
        *trials = left;
        match edits.split_at(edits.len() / 2) {
            _ if self.is_sound(edits) => edits.to_vec(),
            ([], _) => Vec::new(),
            (first, second) => {
                let halves = [first, second].map(|half| self.sound_part(half, trials));
                let both = halves.concat();
                let [first, second] = halves;
                if first.is_empty() || second.is_empty() || self.is_sound(&both) { both } else { first }
            }
        }
    }

    fn is_sound(&self, edits: &[Edit]) -> bool {
        let text = spliced(&self.source, edits.iter().map(|edit| &edit.splice));
        let Some((new, is_salvaged)) = settings(self.syntax, &text) else { return false };
        let aims: FxHashSet<_> = edits.iter().map(|edit| edit.aim.clone()).collect();
        let (mut set, sets) = (0, aims.iter().filter(|aim| matches!(aim, Aim::Set(_))).count());
        let is_set = |keys: &[String]| sets > 0 && aims.contains(&Aim::Set(keys.to_vec()));
        let expected =
            outline(&self.root, &mut Vec::new(), &mut |keys, span| aims.contains(&Aim::Remove(span)) || is_set(keys));
        let found = outline(&new, &mut Vec::new(), &mut |keys, _| is_set(keys).then(|| set += 1).is_some());
        found == expected && set == sets && (self.is_salvaged || !is_salvaged)
    }

    fn text(&self) -> &str {
        &self.source.text
    }

    fn splice(&self, span: impl Into<Span>, text: impl Into<String>) -> Splice {
        Splice { place: self.source.place(span), text: text.into() }
    }

    /// The first offset from `start` on that holds no white space and no comment.
    fn next_token(&self, start: usize) -> usize {
        let comments: &[_] = if self.syntax == Syntax::Json { &[("//", "\n"), ("/*", "*/")] } else { &[("#", "\n")] };
        let mut rest = self.text()[start..].trim_start();
        while let Some((inside, end)) = comments.iter().find_map(|(open, end)| Some((rest.strip_prefix(open)?, end))) {
            rest = inside.split_once(end).map_or("", |(_, after)| after.trim_start());
        }
        self.text().len() - rest.len()
    }

    /// Where the spaces before `offset` start, and whether the line starts there too.
    fn spaces_before(&self, offset: usize) -> (usize, bool) {
        let before = self.text()[..offset].trim_end_matches([' ', '\t']);
        (before.len(), before.is_empty() || before.ends_with('\n'))
    }
}

impl Splice {
    /// Two removals may meet. Where text is added, their order would be a guess.
    fn is_clear_of(&self, next: &Self) -> bool {
        let (end, start) = (self.place.span.end, next.place.span.start);
        end < start || (end == start && self.text.is_empty() && next.text.is_empty())
    }
}

/// A file's settings, and whether they had to be salvaged.
fn settings(syntax: Syntax, text: &str) -> Option<(Node, bool)> {
    match (syntax, front_matter::find(text, 0)) {
        (Syntax::Toml, _) => Some((toml::parse(text).ok()?, false)),
        (Syntax::Json, _) => Some((json::parse(text, json::Dialect::WithComments).ok()?, false)),
        (Syntax::Markdown, FrontMatter::Closed { yaml, .. }) => Some(match front_matter::parse(text, yaml) {
            Ok(root) => (root, false),
            Err(_) => (front_matter::salvage(text, yaml).root, true),
        }),
        _ => None,
    }
}

/// What a tree says, without the entries and items that `is_left_out` picks by their keys or span. A table with nothing
/// in it says nothing.
fn outline(node: &Node, keys: &mut Vec<String>, is_left_out: &mut dyn FnMut(&[String], Span) -> bool) -> String {
    let mut parts = Vec::new();
    match &node.value {
        Value::Null if keys.is_empty() => {}
        Value::Map(entries) => {
            for entry in entries {
                keys.push(entry.key.clone());
                let inner = (!is_left_out(keys, entry.span())).then(|| outline(&entry.node, keys, is_left_out));
                parts.extend(inner.filter(|inner| !inner.is_empty()).map(|inner| format!("{:?}({inner})", entry.key)));
                keys.pop();
            }
            parts.sort();
        }
        Value::List(items) => {
            keys.push(String::new());
            parts.push("list".into());
            for item in items {
                if !is_left_out(keys, item.span) {
                    parts.push(format!("({})", outline(item, keys, is_left_out)));
                }
            }
            keys.pop();
        }
        scalar => parts.push(format!("{scalar:?}")),
    }
    parts.concat()
}
