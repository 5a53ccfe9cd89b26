//! Places in a project, as the client's URIs and ranges.

use gen_lsp_types::{Location, Range, TextEdit, Uri};
use rustc_hash::FxHashMap;

use super::lines::{Lines, Unit};
use super::uri;
use crate::source::{Place, Source, Span};
use crate::syntax::edit::Splice;

pub const BOM: &str = "\u{FEFF}";

/// A file that is open in the editor.
pub struct Document {
    pub uri: Uri,
    /// From the root, through no symbolic link.
    pub path: String,
    pub text: String,
}

impl Document {
    /// Most editors keep a byte order mark to themselves, but one that sends it also counts it. Spans never do.
    fn mark(&self) -> &str {
        if self.text.starts_with(BOM) { BOM } else { "" }
    }

    pub fn span(&self, range: Range, unit: Unit) -> Span {
        let (span, mark) = (Lines::new(&self.text, unit).span(range), self.mark().len());
        Span::new(span.start.saturating_sub(mark), span.end.saturating_sub(mark))
    }
}

pub struct Locator<'a> {
    base: &'a Uri,
    documents: FxHashMap<&'a str, Vec<&'a Document>>,
    unit: Unit,
    lines: FxHashMap<*const Source, Lines<'a>>,
}

impl<'a> Locator<'a> {
    pub fn new(base: &'a Uri, open: &'a [Document], unit: Unit) -> Self {
        let mut documents: FxHashMap<_, Vec<_>> = FxHashMap::default();
        open.iter().rev().for_each(|document| documents.entry(document.path.as_str()).or_default().push(document));
        Self { base, documents, unit, lines: FxHashMap::default() }
    }

    fn document(&self, path: &str) -> Option<&'a Document> {
        self.documents.get(path)?.first().copied()
    }

    pub fn uri(&self, path: &str) -> Uri {
        self.document(path).map_or_else(|| uri::join(self.base, path), |document| document.uri.clone())
    }

    /// A file's own URI, and that of each link through which it is open.
    pub fn uris(&self, path: &str) -> Vec<Uri> {
        match self.documents.get(path) {
            Some(documents) => documents.iter().map(|document| document.uri.clone()).collect(),
            None => vec![self.uri(path)],
        }
    }

    pub fn range(&mut self, place: &'a Place) -> Range {
        let lines = self.lines.entry(&raw const *place.source);
        let mut range = lines.or_insert_with(|| Lines::new(&place.source.text, self.unit)).range(place.span);
        let mark = self.document(place.path()).map_or(0, |document| self.unit.count(document.mark().as_bytes()));
        for position in [&mut range.start, &mut range.end].into_iter().filter(|position| position.line == 0) {
            position.character += mark as u32;
        }
        range
    }

    pub fn location(&mut self, place: &'a Place) -> Location {
        Location::new(self.uri(place.path()), self.range(place))
    }

    pub fn edit(&mut self, splice: &'a Splice) -> TextEdit {
        TextEdit::new(self.range(&splice.place), splice.text.clone())
    }
}
