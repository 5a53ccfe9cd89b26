//! The texts whose references are checked.

use super::reference::Mention;
use crate::instructions::words;
use crate::model::{Role, Writing};
use crate::setup::Setup;
use crate::{keywords, paths};

keywords! {
    /// The sort of file that says something.
    pub enum Origin {
        Policy = "policy",
        Registry = "registry",
        Profile = "profile",
        Instructions = "instructions",
        /// A host's settings.
        Config = "config",
    }
}

pub struct Text<'a> {
    pub writing: &'a Writing,
    pub origin: Origin,
    pub role: Option<&'a Role>,
    /// The folders from which its paths are tried: its own, those that it speaks for, and the root.
    pub bases: Vec<&'a str>,
    /// Whether a host expands its `@path` imports.
    pub has_imports: bool,
    /// It lies among templates, examples or test data.
    pub is_sample: bool,
}

/// A file that many folders import is tried from only so many of them.
const MOST_HOMES: usize = 8;

impl<'a> Text<'a> {
    fn new(writing: &'a Writing, origin: Origin, homes: &'a [String]) -> Self {
        let folder = paths::parent(&writing.passage.source().path);
        let mut bases = vec![folder];
        for home in homes.iter().take(MOST_HOMES).map(String::as_str).chain([""]) {
            if !bases.contains(&home) {
                bases.push(home);
            }
        }
        let is_sample = homes.iter().all(|home| !home.is_empty() && words::is_sample_folder(home));
        Self { writing, origin, role: None, bases, has_imports: false, is_sample }
    }

    pub fn mentions(&'a self) -> impl Iterator<Item = Mention<'a>> {
        self.writing.references.iter().map(move |reference| Mention { text: self, reference })
    }
}

/// Those that have any reference. A profile that two hosts load comes once.
pub fn all<'a>(setup: &'a Setup<'_>) -> Vec<Text<'a>> {
    let instructions = &setup.instructions;
    let files = instructions.files.iter().map(|file| Text {
        has_imports: file.has_imports,
        ..Text::new(&file.writing, Origin::Instructions, &file.homes)
    });
    let registry = instructions.writings().skip(instructions.files.len()).zip(&instructions.registry);
    let registry =
        registry.map(|(writing, registry)| Text::new(writing, Origin::Registry, std::slice::from_ref(&registry.scope)));
    let profiles = setup.roles().filter(|role| !role.is_borrowed).flat_map(|role| {
        role.writings().filter(|writing| !writing.references.is_empty()).map(move |writing| Text {
            role: Some(role),
            ..Text::new(writing, Origin::Profile, std::slice::from_ref(&role.scope))
        })
    });
    files.chain(registry).chain(profiles).collect()
}
