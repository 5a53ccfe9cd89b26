//! A profile file, parsed without regard to any policy or other file.

use std::sync::Arc;

use super::Site;
use super::settings::{Format, Setting, SettingsFile};
use crate::model::statement::Genre;
use crate::model::{Defect, DefectKind, FileKind, Rights, Role, Writing};
use crate::source::{Located, Source};
use crate::syntax::{Document, Passage};
use crate::{instructions, paths};

#[derive(Debug, Clone)]
pub struct Profile {
    pub document: Arc<Document>,
    /// Why it can't be read at all.
    pub broken: Option<Defect>,
    pub description: Option<Arc<Writing>>,
    pub instructions: Option<Arc<Writing>>,
}

/// The text under `key`, read as prose.
pub fn writing_at(document: &Document, key: &str, genre: Genre) -> Option<Arc<Writing>> {
    let passage = Passage::of_string(&document.source, document.root.get(key)?)?;
    Some(Arc::new(instructions::writing(passage, genre)))
}

impl Profile {
    /// A profile whose keys, its instructions among them, are all in one table.
    pub fn of_table(document: Arc<Document>, instructions_key: &str) -> Self {
        let description = writing_at(&document, "description", Genre::Description);
        Self {
            instructions: writing_at(&document, instructions_key, Genre::Profile),
            description,
            document,
            broken: None,
        }
    }

    pub fn read_toml(site: &Site<'_>, path: &str, instructions_key: &'static str) -> Arc<Self> {
        site.files.parse(path, instructions_key, |file| {
            let SettingsFile { document, broken } = SettingsFile::parse(file, Format::Toml, FileKind::Profile);
            Self { broken, ..Self::of_table(document, instructions_key) }
        })
    }

    pub fn source(&self) -> &Arc<Source> {
        &self.document.source
    }

    pub fn get(&self, key: &str) -> Option<Setting<'_>> {
        Setting::find(&self.document, &[key])
    }

    /// The text under `key`, unless it is blank.
    pub fn filled(&self, key: &str) -> Option<Located<&str>> {
        let text = self.get(key)?.text()?;
        (!text.value.trim().is_empty()).then(|| text.place.holding(text.value.trim()))
    }

    /// Its `name`, or else `fallback` at the top of the file.
    pub fn name_or(&self, fallback: &str) -> Located<String> {
        self.filled("name").unwrap_or_else(|| self.source().top().holding(fallback)).map(|name| (*name).to_owned())
    }

    pub fn name_or_stem(&self, path: &str) -> Located<String> {
        self.name_or(paths::stem(path))
    }

    /// A defect for each of these keys that is absent or blank. One of the wrong type has its own.
    pub fn missing<'k>(&self, keys: impl IntoIterator<Item = &'k str>) -> Vec<Defect> {
        let missing = keys.into_iter().filter_map(|key| {
            let place = match self.get(key) {
                None => self.source().top(),
                Some(blank) if blank.node().display().trim().is_empty() => blank.place(),
                Some(_) => return None,
            };
            Some(Defect::new(DefectKind::MissingKey, FileKind::Profile, key, place))
        });
        missing.collect()
    }

    pub fn role(&self, site: &Site<'_>, name: Located<String>, rights: Arc<Rights>) -> Role {
        Role {
            is_readable: self.broken.is_none(),
            settings: vec![Arc::clone(&self.document)],
            description: self.description.clone(),
            instructions: self.instructions.clone(),
            ..Role::new(name, site.scope, site.host, rights)
        }
    }
}
