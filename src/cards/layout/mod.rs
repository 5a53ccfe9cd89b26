//! Finds a card's labelled values, whether front matter, lines, bold labels, tables or headings carry them.

mod grid;
mod labelled;
mod lines;
mod yaml;

use std::borrow::Cow;

pub use grid::{Grid, Purpose};

use super::vocabulary::{Label, Vocabulary};
use crate::source::Span;
use crate::syntax::front_matter::{self, FrontMatter};
use crate::syntax::markdown;

/// Every text in it is a slice of the one that was read.
#[derive(Debug, Default)]
pub struct Layout<'t> {
    pub title: Option<&'t str>,
    /// In the order written.
    pub entries: Vec<Entry<'t>>,
    /// The tables of criteria, evidence and history.
    pub grids: Vec<(Purpose, Grid<'t>)>,
    /// The headers of tables that stand under evidence or history, but lack the columns for it.
    pub odd_grids: Vec<&'t str>,
}

#[derive(Debug)]
pub struct Entry<'t> {
    pub label: Label,
    pub written: &'t str,
    /// The value on the label's line, and each list item or line below it.
    pub items: Vec<&'t str>,
    pub carrier: Carrier,
    pub zone: Zone,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Carrier {
    Yaml,
    Line,
    /// A section, which may well hold prose.
    Heading,
}

/// Whose field an entry is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Zone {
    /// The card's own.
    Top,
    /// Inside some section: the card's own, unless the top has one.
    Section,
    /// That of a report, step or example within the card.
    Aside,
}

/// Which parts of a file hold fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Markdown,
    FrontMatter,
    /// The whole file is YAML or JSON.
    Yaml,
}

/// The text with spaces in place of its comments, and line feeds if carriage returns alone end its lines.
pub fn masked(text: &str) -> Cow<'_, str> {
    let text = if text.contains('\n') { Cow::from(text) } else { text.replace('\r', "\n").into() };
    if !text.contains("<!--") {
        return text;
    }
    let mut masked = text.to_string();
    for comment in markdown::comments(&text) {
        let blank = text[comment.range()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' });
        masked.replace_range(comment.range(), &blank.collect::<String>());
    }
    masked.into()
}

pub fn read<'t>(text: &'t str, extent: Extent, vocabulary: &Vocabulary) -> Layout<'t> {
    let mut reader = Reader { text, vocabulary, layout: Layout::default() };
    let whole = Span::new(0, text.len());
    match (extent, front_matter::find(text, text.len() - text.trim_start().len())) {
        (Extent::Yaml, _) => reader.read_yaml(whole, Zone::Top),
        (_, FrontMatter::Closed { yaml, body }) => {
            reader.read_yaml(yaml, Zone::Top);
            if extent == Extent::Markdown {
                reader.read_lines(body, Zone::Top);
            }
        }
        _ => reader.read_lines(whole, Zone::Top),
    }
    reader.layout
}

struct Reader<'t, 'v> {
    text: &'t str,
    vocabulary: &'v Vocabulary,
    layout: Layout<'t>,
}

impl<'t> Reader<'t, '_> {
    fn slice(&self, span: Span) -> &'t str {
        self.text.get(span.range()).unwrap_or_default()
    }

    /// Adds an entry, and returns its position.
    fn add(&mut self, label: Label, written: &'t str, value: &'t str, carrier: Carrier, zone: Zone) -> usize {
        let items = if value.is_empty() { Vec::new() } else { vec![value] };
        self.layout.entries.push(Entry { label, written, items, carrier, zone });
        self.layout.entries.len() - 1
    }
}
