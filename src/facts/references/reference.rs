//! Each link, import, path and role name, with what it leads to.

use rustc_hash::FxHashMap;

use super::resolve::{Gap, State};
use super::texts::{self, Origin, Text};
use super::{MOST_SUGGESTIONS, named_paths, named_roles};
use crate::facts::{Sink, fact};
use crate::model::reference::{Cue, Form, Reference};
use crate::model::{Host, Role};
use crate::setup::Setup;
use crate::source::Place;

fact! {
    /// Each link, import, path and role name in instruction files, the registry's file and profiles; each name in a
    /// hand-off; and each file that a host's settings name and that is missing. URLs are left out.
    public "reference" about (path, target) from references;
    pub struct ReferenceFact<'a> {
        /// The whole link or import, or exactly the path or name.
        text: Place,
        form: Form,
        /// What it names, as it is written.
        target: &'a str,
        /// What became of looking for that.
        state: State,
        /// The file that holds the reference.
        path: &'a str,
        /// What sort of file that is.
        origin: Origin,
        /// The role whose profile or hand-off holds it.
        role: Option<&'a str>,
        /// The host of that profile or setting.
        host: Option<Host>,
        /// Whether it is written in a code span.
        code: bool,
        /// Whether a host acts on it: an import that is expanded, a setting, a hand-off.
        binding: bool,
        /// The file that holds it lies among templates, examples or test data.
        sample: bool,
        /// The profile that holds it lies in a collection.
        collected: bool,
        /// The file or folder that it leads to, from the root.
        resolved: Option<&'a str>,
        /// What a link names after `#`.
        anchor: Option<&'a str>,
        /// Where a link with a label is first used; `text` is then its definition.
        used: Option<Place>,
        /// Whether the target ends in a slash.
        folder: bool,
        /// For a missing path: whether the first folder that it names exists.
        anchored: bool,
        /// For a missing path: how many of its last names don't exist.
        missing_parts: usize,
        /// For a missing path: the only file elsewhere that ends like it.
        namesake: Option<&'a str>,
        /// For what is missing: the path, anchor or role that was probably meant.
        meant: Option<&'a str>,
        /// Whether `meant` is set, for choosing words in a message.
        suggests: bool,
        /// For what is missing: what the words around it say of it. They are not read for a path that isn't
        /// anchored, except for a document's outside profiles.
        cues: Vec<Cue>,
    }
}

impl<'a> ReferenceFact<'a> {
    pub fn new(place: &'a Place, form: Form, target: &'a str, origin: Origin, role: Option<&'a Role>) -> Self {
        Self {
            text: place.clone(),
            form,
            target,
            state: State::Missing,
            path: place.path(),
            origin,
            role: role.map(|role| role.name.value.as_str()),
            host: role.map(|role| role.host),
            code: false,
            binding: false,
            sample: false,
            collected: role.is_some_and(|role| role.is_collected),
            resolved: None,
            anchor: None,
            used: None,
            folder: target.ends_with('/'),
            anchored: false,
            missing_parts: 0,
            namesake: None,
            meant: None,
            suggests: false,
            cues: Vec::new(),
        }
    }

    pub fn meaning(self, meant: Option<&'a str>) -> Self {
        Self { meant, suggests: meant.is_some(), ..self }
    }

    pub fn with_gap(self, gap: &Gap) -> Self {
        Self { anchored: gap.is_anchored, missing_parts: gap.missing_parts, ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Mention<'a> {
    pub text: &'a Text<'a>,
    pub reference: &'a Reference,
}

impl<'a> Mention<'a> {
    pub fn prose(self) -> &'a str {
        self.text.writing.passage.text()
    }

    pub fn target(self) -> &'a str {
        self.reference.target(self.prose())
    }

    /// Makes its fact, and passes it on to be filled in.
    pub fn fact(self, state: State, take: impl FnOnce(ReferenceFact<'_>)) {
        let Self { text, reference } = self;
        let passage = &text.writing.passage;
        let place = passage.place(reference.span);
        take(ReferenceFact {
            state,
            code: reference.is_code,
            binding: reference.form == Form::Import && text.has_imports,
            sample: text.is_sample,
            used: reference.link.as_ref().and_then(|link| link.used_at).map(|span| passage.place(span)),
            ..ReferenceFact::new(&place, reference.form, self.target(), text.origin, text.role)
        });
    }
}

/// Likely spellings, each looked for once and only for the first few.
#[derive(Default)]
pub struct Suggestions(FxHashMap<String, Option<String>>);

impl Suggestions {
    pub fn of(&mut self, wrong: &str, search: impl FnOnce() -> Option<String>) -> Option<&str> {
        if self.0.len() < MOST_SUGGESTIONS && !self.0.contains_key(wrong) {
            self.0.insert(wrong.to_owned(), search());
        }
        self.get(wrong)
    }

    pub fn get(&self, wrong: &str) -> Option<&str> {
        self.0.get(wrong)?.as_deref()
    }
}

fn references(setup: &Setup<'_>, emit: Sink<'_>) {
    let texts = texts::all(setup);
    named_paths::in_settings(setup, emit);
    rayon::join(|| named_paths::in_texts(&setup.files, &texts, emit), || named_roles::everywhere(setup, &texts, emit));
}
