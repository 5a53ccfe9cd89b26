//! Settings files, and several of them laid over each other.

use std::sync::Arc;

use super::Site;
use crate::model::{Defect, DefectKind, FileKind};
use crate::source::{Located, Place};
use crate::syntax::json::{self, Dialect};
use crate::syntax::{Document, Entry, Node, Value, toml};
use crate::workspace::File;

#[derive(Debug, Clone, Copy)]
pub enum Format {
    Toml,
    Json,
    JsonWithComments,
}

/// A settings file. One that can't be read has no keys.
#[derive(Debug)]
pub struct SettingsFile {
    pub document: Arc<Document>,
    pub broken: Option<Defect>,
}

impl SettingsFile {
    pub fn read(site: &Site<'_>, path: &str, format: Format) -> Arc<Self> {
        let tag = ["toml", "json", "jsonc"][format as usize];
        site.files.parse(path, tag, |file| Self::parse(file, format, FileKind::Config))
    }

    pub fn parse(file: &File, format: Format, kind: FileKind) -> Self {
        let source = &file.source;
        let parse = || {
            let parsed = match format {
                Format::Toml => toml::parse(&source.text),
                Format::Json => json::parse(&source.text, Dialect::Strict),
                Format::JsonWithComments => json::parse(&source.text, Dialect::WithComments),
            };
            match parsed.map_err(|error| Defect::of_syntax(error, kind, source))? {
                root @ Node { value: Value::Map(_) | Value::Null, .. } => Ok(root),
                _ => Err(Defect::new(DefectKind::Syntax, kind, "its top level is not an object", source.top())),
            }
        };
        let (root, broken) = match file.utf8_fault().map_or_else(parse, |fault| Err(Defect::of_fault(fault, kind))) {
            Ok(root) => (root, None),
            Err(defect) => (Node::default(), Some(defect)),
        };
        Self { document: Arc::new(Document { source: Arc::clone(source), root }), broken }
    }
}

/// Configs from the weakest to the strongest. Tables merge; anything else replaces.
#[derive(Clone, Copy)]
pub struct Layers<'a>(pub &'a [Arc<Document>]);

/// An entry and the file that holds it.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub document: &'a Document,
    pub entry: &'a Entry,
}

impl<'a> Layers<'a> {
    /// The entry at these keys in each layer that has one.
    pub fn each(self, keys: &[&str]) -> impl DoubleEndedIterator<Item = Setting<'a>> {
        self.0.iter().filter_map(move |document| Setting::find(document, keys))
    }

    pub fn get(self, keys: &[&str]) -> Option<Setting<'a>> {
        self.each(keys).next_back()
    }

    /// The place of a switch, if it is set to `wanted`.
    pub fn switch(self, keys: &[&str], wanted: bool) -> Option<Place> {
        self.get(keys).filter(|setting| setting.node().as_bool() == Some(wanted)).map(Setting::place)
    }

    pub fn text(self, keys: &[&str]) -> Option<Located<&'a str>> {
        self.get(keys)?.text()
    }

    /// The entries of the merged table at these keys, each key once.
    pub fn table(self, keys: &[&str]) -> Vec<Setting<'a>> {
        let mut seen = rustc_hash::FxHashSet::default();
        let strongest_first = self.each(keys).rev().flat_map(|table| table.entries().rev());
        let mut merged: Vec<_> = strongest_first.filter(|setting| seen.insert(setting.key())).collect();
        merged.reverse();
        merged
    }
}

impl<'a> Setting<'a> {
    pub fn find(document: &'a Document, keys: &[&str]) -> Option<Self> {
        document.root.find(keys).map(|entry| Self { document, entry })
    }

    pub fn key(self) -> &'a str {
        &self.entry.key
    }

    pub fn node(self) -> &'a Node {
        &self.entry.node
    }

    pub fn place(self) -> Place {
        self.document.place(self.entry)
    }

    pub fn text(self) -> Option<Located<&'a str>> {
        self.node().as_str().map(|text| self.place().holding(text))
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.node().entry(key).map(|entry| Self { entry, ..self })
    }

    pub fn entries(self) -> impl DoubleEndedIterator<Item = Self> {
        self.node().entries().iter().map(move |entry| Self { entry, ..self })
    }

    /// The strings of a list, each with its own place.
    pub fn texts(self) -> impl Iterator<Item = Located<&'a str>> {
        self.node()
            .items()
            .iter()
            .filter_map(move |item| Some(self.document.source.place(item.span).holding(item.as_str()?)))
    }

    /// The table under this key as a document of its own, such as a role that a config defines.
    pub fn as_document(self) -> Arc<Document> {
        self.document_of(self.node())
    }

    /// Each item of a list as a document of its own.
    pub fn item_documents(self) -> impl Iterator<Item = Arc<Document>> {
        self.node().items().iter().map(move |item| self.document_of(item))
    }

    fn document_of(self, node: &Node) -> Arc<Document> {
        Arc::new(Document { source: Arc::clone(&self.document.source), root: node.clone() })
    }
}
