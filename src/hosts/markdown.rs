//! Profiles in Markdown with YAML front matter, which all hosts but Codex use.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::profile::{Profile, writing_at};
use super::{Found, Site, tools};
use crate::model::statement::Genre;
use crate::model::{Defect, DefectKind, FileKind, Outcome, Rights, Role};
use crate::source::{Place, Source, Span};
use crate::syntax::front_matter::{self, FrontMatter};
use crate::syntax::{Document, Node, Passage, SyntaxError, Value};
use crate::workspace::{File, FolderLinks, Kind};
use crate::{instructions, paths};

#[derive(Debug)]
pub struct MarkdownProfile {
    /// As far as it can be read, however faulty its front matter.
    pub profile: Profile,
    pub has_front_matter: bool,
    flaw: Option<Flaw>,
}

#[derive(Debug)]
struct Flaw {
    defect: Defect,
    /// The one-line entries that only lack quotes, if nothing else is wrong. Some hosts mend those.
    unquoted: Vec<Span>,
}

impl MarkdownProfile {
    pub fn read(site: &Site<'_>, path: &str) -> Arc<Self> {
        site.files.parse(path, "markdown profile", Self::parse)
    }

    fn parse(file: &File) -> Self {
        let source = &file.source;
        let text = source.text.as_str();
        let whole = Span::new(0, text.len());
        let flaw =
            |error, unquoted| Some(Flaw { defect: Defect::of_syntax(error, FileKind::Profile, source), unquoted });
        let faulty = |message: &str, at: usize| flaw(SyntaxError::new(message, at..at + 3), Vec::new());
        let blank = text.len() - text.trim_start().len();
        let (root, body, flaw) = match front_matter::find(text, 0) {
            _ if let Some(fault) = file.utf8_fault() => {
                let defect = Defect::of_fault(fault, FileKind::Profile);
                (None, Span::default(), Some(Flaw { defect, unquoted: Vec::new() }))
            }
            FrontMatter::Absent if is_displaced(text, blank) => {
                (None, whole, faulty("the front matter must start at the very top", blank))
            }
            FrontMatter::Absent => (None, whole, None),
            FrontMatter::Unclosed => (None, whole, faulty("no `---` line closes the front matter", 0)),
            FrontMatter::Closed { yaml, body } => match front_matter::parse(text, yaml) {
                Ok(root @ Node { value: Value::Map(_) | Value::List(_) | Value::Null, .. }) => (Some(root), body, None),
                Ok(_) => (None, body, faulty("the front matter has no `key: value` lines", 0)),
                Err(error) if error.over_limit => (None, body, flaw(error, Vec::new())),
                Err(error) => {
                    let (root, unquoted) = with_quotes_added(source, yaml);
                    let lacks_quotes =
                        unquoted.first().map(|&entry| SyntaxError::new("this value needs quotes", entry));
                    (Some(root), body, flaw(lacks_quotes.unwrap_or(error), unquoted))
                }
            },
        };
        let has_front_matter = root.is_some() || flaw.is_some();
        let document = Arc::new(Document { source: Arc::clone(source), root: root.unwrap_or_default() });
        let profile = Profile {
            description: writing_at(&document, "description", Genre::Description),
            instructions: Some(Arc::new(instructions::writing(Passage::verbatim(source, body), Genre::Profile))),
            document,
            broken: None,
        };
        Self { profile, has_front_matter, flaw }
    }

    /// Why a host can't read it. `mends` says whether the host adds the quotes that a `key: value` line lacks.
    pub fn fault(&self, mends: impl Fn(&str) -> bool) -> Option<&Defect> {
        let flaw = self.flaw.as_ref()?;
        let text = &self.profile.source().text;
        let is_mended = |entry: &Span| mends(text.get(entry.range()).unwrap_or_default());
        (flaw.unquoted.is_empty() || !flaw.unquoted.iter().all(is_mended)).then_some(&flaw.defect)
    }
}

fn is_displaced(text: &str, blank: usize) -> bool {
    let FrontMatter::Closed { yaml, .. } = front_matter::find(text, blank) else { return false };
    !front_matter::salvage(text, yaml).root.entries().is_empty()
}

fn with_quotes_added(source: &Source, yaml: Span) -> (Node, Vec<Span>) {
    let salvaged = front_matter::salvage(&source.text, yaml);
    let text = |span: Span| source.text.get(span.range()).unwrap_or_default();
    let entries = salvaged.root.entries();
    let before_keys = text(Span::new(yaml.start, entries.first().map_or(yaml.end, |first| first.key_span.start)));
    let mut keys = FxHashSet::default();
    let is_all_that_is_wrong = before_keys.lines().all(|line| line.trim().is_empty() || line.trim().starts_with('#'))
        && entries.iter().all(|entry| keys.insert(&entry.key))
        && salvaged.as_text.iter().all(|&entry| !text(entry).contains('\n') && !is_left_open(text(entry)));
    let unquoted = if is_all_that_is_wrong { salvaged.as_text } else { Vec::new() };
    (salvaged.root, unquoted)
}

/// Whether an entry's value opens a list, a map or a string that it never closes. Quotes aren't what that lacks.
fn is_left_open(entry: &str) -> bool {
    let value = entry.split_once(':').map_or("", |(_, value)| value.trim_start());
    let pairs = [('[', ']'), ('{', '}'), ('"', '"'), ('\'', '\'')];
    pairs.into_iter().any(|(open, close)| value.strip_prefix(open).is_some_and(|rest| !rest.contains(close)))
}

/// A profile file, and its place in the folder that the host searches.
pub struct Candidate<'a> {
    pub path: &'a str,
    /// From the host's folder for profiles; only the file name for a profile in a collection.
    pub relative: &'a str,
    pub is_collected: bool,
    /// The policy leaves no doubt that it is meant as a profile.
    is_vouched_for: bool,
}

impl Candidate<'_> {
    /// Whether a file with no front matter is plainly a document that lies among the profiles.
    pub fn is_document(&self, profile: &MarkdownProfile) -> bool {
        let stem = paths::stem(self.path);
        let is_named_so = stem.starts_with('_')
            || !stem.contains(char::is_lowercase)
            || ["readme", "index", "template"].iter().any(|word| stem.to_lowercase().contains(word));
        let lies_apart = (self.is_collected && !self.is_vouched_for) || self.relative.contains('/');
        !profile.has_front_matter && (is_named_so || lies_apart)
    }
}

impl Site<'_> {
    /// Reads each Markdown file below these folders of the scope, then those of the policy's `[profiles]`.
    pub(super) fn each_markdown<T: Send, Many: IntoIterator<Item = T>>(
        &self,
        folders: &[&str],
        read: impl Fn(&Candidate<'_>) -> Many + Sync,
    ) -> Vec<T> {
        let below = |folder: &&str| {
            let folder = paths::join(self.scope, folder);
            let found = self.files.below(&folder, ".md", FolderLinks::Follow);
            found.into_iter().map(move |path| (path, Some(folder.len() + 1)))
        };
        let mut files: Vec<_> = folders.iter().flat_map(below).collect();
        if !self.collected.is_empty() {
            let own: FxHashSet<_> = files.iter().map(|(path, _)| path.clone()).collect();
            let more = self.collected.iter().filter(|path| path.ends_with(".md") && !own.contains(*path));
            files.extend(more.map(|path| (path.clone(), None)));
        }
        // A pattern may catch a collection's documents too, unless the collection has nothing but bare prompts.
        let has_front_matter =
            |path: &String| *self.files.consult(path, "opens", |file| file.source.text.starts_with("---"));
        let is_all_bare = !self.collected.iter().any(has_front_matter);
        let is_named = |path: &str| self.policy.profiles.get(&self.host).is_some_and(|listed| listed.globs.names(path));
        let read = |(path, start): &(String, Option<usize>)| {
            let relative = start.map_or_else(|| paths::file_name(path), |start| &path[start..]);
            let is_vouched_for = start.is_none() && (is_all_bare || is_named(path));
            read(&Candidate { path, relative, is_collected: start.is_none(), is_vouched_for })
        };
        files.par_iter().flat_map_iter(read).collect()
    }

    /// A profile that the host can't read still stands for the role of its file name.
    pub(super) fn unreadable(&self, name: &str, fault: &Defect, outcome: Outcome) -> Found {
        let name = fault.place.source.top().holding(name.to_owned());
        let role = Role::new(name, self.scope, self.host, Rights::unknown("the profile can't be read"));
        let mut found = Found::new(Role { is_readable: false, ..role });
        found.defects.push(fault.clone().on(self.host, outcome));
        found
    }

    /// The same where the host loads the role all the same, without the restrictions under `key`.
    pub(super) fn unrestricted(&self, name: &str, fault: &Defect, rights: &Arc<Rights>, key: &str) -> Found {
        let mut found = self.unreadable(name, fault, Outcome::RoleUnrestricted);
        if found.defects.iter().all(|defect| defect.outcome == Outcome::RoleUnrestricted) {
            found.role.rights = Arc::clone(rights);
            if rights.edit.is_open() || rights.shell.is_open() {
                tools::leave_unrestricted(&mut found.role, key);
            }
        }
        found
    }

    /// The link at `path`, which is the thing to replace where a host follows none.
    pub(super) fn link(&self, path: &str) -> Option<Place> {
        (self.files.kind(path) == Some(Kind::Symlink)).then(|| Source::new(path, "").top())
    }

    pub(super) fn dropped(&self, kind: DefectKind, detail: &str, place: Place) -> Defect {
        Defect::new(kind, FileKind::Profile, detail, place).on(self.host, Outcome::RoleDropped)
    }
}
