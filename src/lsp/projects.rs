//! Which projects the editor has open, and which of them each document belongs to.

use std::path::Path;

use gen_lsp_types::{TextDocumentContentChangeEvent as Change, Uri};
use rustc_hash::FxHashMap;

use super::analysis::Analysis;
use super::client::Client;
use super::diagnostics::Published;
use super::lines::{Lines, Unit};
use super::locator::{Document, Locator};
use super::uri;
use super::watch::Stamps;
use crate::workspace::{POLICY_FILE, Project};

/// The project of each workspace folder and of each open document.
#[derive(Default)]
pub struct Projects {
    folders: Vec<Uri>,
    open: Vec<Open>,
    /// The text of open documents that lie in no project.
    strays: FxHashMap<Uri, String>,
    /// The diagnostics of projects that were closed, until they are cleared.
    left_behind: Vec<Published>,
    /// The client reports changes on disk, though only those within its folders.
    pub is_watched: bool,
}

pub struct Open {
    pub analysis: Analysis,
    /// The root, as the client spells it. That may lead through symbolic links.
    base: Uri,
    /// The one last edited comes last.
    documents: Vec<Document>,
    published: Published,
    /// The disk at the last look, unless the client watches it.
    stamps: Option<Stamps>,
    is_due: bool,
}

impl Open {
    fn new(project: Project, way_in: &Uri) -> Self {
        let is_root =
            |uri: &Uri| uri::to_path(uri).and_then(|path| project.relative(&path)).is_some_and(|rest| rest.is_empty());
        let base = uri::ancestors(way_in).find(is_root);
        let base = base.unwrap_or_else(|| uri::of_path(&project.root().to_string_lossy()));
        Self {
            analysis: Analysis::new(project),
            base,
            documents: Vec::new(),
            published: Published::default(),
            stamps: None,
            is_due: true,
        }
    }

    fn project(&self) -> &Project {
        &self.analysis.overlay.project
    }

    pub fn locator(&self, unit: Unit) -> Locator<'_> {
        Locator::new(&self.base, &self.documents, unit)
    }

    pub fn document(&self, uri: &Uri) -> Option<&Document> {
        self.documents.iter().find(|document| document.uri == *uri)
    }

    fn add(&mut self, uri: Uri, path: &str, text: String) {
        let path = self.analysis.overlay.real_path(path);
        self.analysis.set_text(&path, Some(text.clone()));
        self.published.repeat(&uri);
        self.documents.push(Document { uri, path, text });
        self.is_due = true;
    }

    fn take(&mut self, uri: &Uri) -> Option<Document> {
        let at = self.documents.iter().position(|document| document.uri == *uri)?;
        self.is_due = true;
        Some(self.documents.remove(at))
    }

    fn close(&mut self, uri: &Uri) -> Option<Document> {
        let closed = self.take(uri)?;
        // The file may still be open under another name, such as a link's.
        let other = self.documents.iter().rfind(|other| other.path == closed.path);
        self.analysis.set_text(&closed.path, other.map(|other| other.text.clone()));
        Some(closed)
    }
}

impl Projects {
    pub fn holding(&mut self, uri: &Uri) -> Option<&mut Open> {
        self.open.iter_mut().find(|open| open.document(uri).is_some())
    }

    pub fn change_folders(&mut self, added: Vec<Uri>, removed: &[Uri]) {
        self.folders.retain(|folder| !removed.iter().any(|gone| uri::is_same(gone, folder)));
        self.folders.extend(added);
        self.regroup();
    }

    pub fn open(&mut self, uri: Uri, text: String) {
        self.holding(&uri).and_then(|open| open.close(&uri));
        self.strays.insert(uri, text);
        self.regroup();
    }

    pub fn close(&mut self, uri: &Uri) {
        self.holding(uri).and_then(|open| open.close(uri));
        self.strays.remove(uri);
        self.regroup();
    }

    pub fn edit(&mut self, uri: &Uri, changes: Vec<Change>, unit: Unit) {
        if let Some(text) = self.strays.get_mut(uri) {
            apply(text, changes, unit);
        } else if let Some(open) = self.holding(uri)
            && let Some(mut document) = open.take(uri)
        {
            apply(&mut document.text, changes, unit);
            open.analysis.edit(&document.path, document.text.clone());
            open.documents.push(document);
        }
    }

    pub fn changed_on_disk(&mut self, uris: &[Uri]) {
        let changed: Vec<_> = uris.iter().filter_map(uri::to_path).collect();
        for open in &mut self.open {
            let within: Vec<_> = changed.iter().filter_map(|path| open.project().relative(path)).collect();
            open.is_due |= open.analysis.changed_on_disk(within);
        }
        if changed.iter().any(|path| path.ends_with(POLICY_FILE) || path.ends_with(".git")) {
            self.regroup();
        }
    }

    pub fn need_looks(&self) -> bool {
        self.open.iter().any(|open| open.stamps.is_some())
    }

    /// Finds out for itself what has changed on disk.
    pub fn look_at_disk(&mut self) {
        for open in &mut self.open {
            if let Some(before) = open.stamps.take() {
                let now = Stamps::of(open.project());
                open.is_due |= open.analysis.changed_on_disk(now.changes_since(&before));
                open.stamps = Some(now);
            }
        }
        self.regroup();
    }

    /// Checks one project that needs it, and sends the diagnostics that changed. Returns whether there was one.
    pub fn publish_next(&mut self, client: &mut Client) -> bool {
        self.left_behind.drain(..).for_each(|published| published.clear(client));
        let Some(open) = self.open.iter_mut().find(|open| open.is_due) else { return false };
        open.is_due = false;
        let Open { analysis, base, documents, published, .. } = open;
        analysis
            .check(|verdict| published.update(verdict, Locator::new(base, documents, client.abilities.unit), client));
        true
    }

    /// Opens and closes projects, and moves documents between them, as roots come and go.
    pub fn regroup(&mut self) {
        let found = |folder: &Uri| Some((folder.clone(), Project::find(&uri::to_path(folder)?).ok()?));
        let of_folders: Vec<_> = self.folders.iter().filter_map(found).collect();
        let home = |uri: &Uri| home_of(&uri::to_path(uri)?, &of_folders);
        for open in &mut self.open {
            let root = open.project().root();
            let has_moved = |uri: &&Uri| home(uri).is_none_or(|(project, _)| project.root() != root);
            let moved: Vec<_> =
                open.documents.iter().map(|document| &document.uri).filter(has_moved).cloned().collect();
            self.strays.extend(moved.iter().filter_map(|uri| open.close(uri)).map(|closed| (closed.uri, closed.text)));
        }
        for (folder, project) in &of_folders {
            self.opened(project, folder);
        }
        for (uri, text) in std::mem::take(&mut self.strays) {
            match home(&uri) {
                Some((project, path)) => self.opened(&project, &uri).add(uri, &path, text),
                None => _ = self.strays.insert(uri, text),
            }
        }
        let is_unused = |open: &mut Open| {
            let root = open.project().root();
            open.documents.is_empty() && of_folders.iter().all(|(_, project)| project.root() != root)
        };
        self.left_behind.extend(self.open.extract_if(.., is_unused).map(|open| open.published));
        for open in &mut self.open {
            let holds_root = |folder: &Uri| uri::ancestors(&open.base).any(|above| uri::is_same(&above, folder));
            let is_watched = self.is_watched && self.folders.iter().any(holds_root);
            // The first stamps are taken before any file is read, so that no change falls between the two.
            open.stamps = (!is_watched).then(|| open.stamps.take().unwrap_or_else(|| Stamps::of(open.project())));
        }
    }

    fn opened(&mut self, project: &Project, way_in: &Uri) -> &mut Open {
        let at = self.open.iter().position(|open| open.project().root() == project.root());
        let at = at.unwrap_or_else(|| {
            self.open.push(Open::new(project.clone(), way_in));
            self.open.len() - 1
        });
        &mut self.open[at]
    }
}

/// A file's project, and its path there. Where nothing marks a root, a workspace folder stands in for one.
fn home_of(file: &Path, of_folders: &[(Uri, Project)]) -> Option<(Project, String)> {
    let within = |project: &Project| Some((project.clone(), project.relative(file)?));
    let own = within(&Project::find(file.parent()?).ok()?)?;
    if own.0.is_marked() {
        return Some(own);
    }
    let innermost = of_folders.iter().filter_map(|(_, project)| within(project)).min_by_key(|(_, path)| path.len());
    // A loose note must not make a project of its folder, which may be the user's whole home.
    innermost.or_else(|| Some(own).filter(|(_, path)| path.contains('/')))
}

fn apply(text: &mut String, changes: Vec<Change>, unit: Unit) {
    for change in changes {
        match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => *text = whole.text,
            Change::TextDocumentContentChangePartial(part) => {
                let span = Lines::new(text, unit).span(part.range);
                text.replace_range(span.range(), &part.text);
            }
        }
    }
}
