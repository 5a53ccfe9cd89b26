//! The places that define OpenCode's agents, in the order in which it merges them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::misfits;
use crate::hosts::Site;
use crate::hosts::markdown::{Candidate, MarkdownProfile};
use crate::hosts::profile::Profile;
use crate::hosts::settings::{Layers, Setting};
use crate::model::{Defect, DefectKind, FileKind, Outcome};
use crate::source::{Encoding, Located};
use crate::syntax::front_matter::{self, FrontMatter};
use crate::syntax::{Document, Entry};

const FOLDERS: [&str; 4] = [".opencode/agent", ".opencode/agents", ".opencode/mode", ".opencode/modes"];

/// One place that defines an agent.
#[derive(Clone)]
pub struct Definition {
    pub name: Located<String>,
    pub profile: Profile,
    /// Why none of its keys count.
    pub fault: Option<Defect>,
    pub defects: Vec<Defect>,
    pub is_file: bool,
    /// It is in the older form, which makes a primary agent.
    pub is_mode: bool,
    pub is_collected: bool,
}

impl Definition {
    fn stands_alone(&self) -> bool {
        self.is_collected || self.fault.iter().chain(&self.defects).any(|defect| defect.outcome == Outcome::RoleDropped)
    }
}

/// The definitions of each agent, the weakest first. `own` are the configs of this scope.
pub fn of_each_agent(site: &Site<'_>, own: &[Arc<Document>]) -> Vec<Vec<Definition>> {
    let entries = |key: &'static &'static str| {
        let entries = Layers(own).each(std::slice::from_ref(key)).flat_map(Setting::entries);
        entries.filter(|entry| entry.node().is_map()).map(|entry| of_entry(site, entry, *key == "mode"))
    };
    let files = site.each_markdown(&FOLDERS, |file| of_file(site, file));
    let (mut agents, mut positions): (Vec<Vec<Definition>>, _) = (Vec::new(), FxHashMap::default());
    for definition in entries(&"agent").chain(entries(&"agents")).chain(files).chain(entries(&"mode")) {
        let position = match definition.stands_alone() {
            true => agents.len(),
            false => *positions.entry(definition.name.value.clone()).or_insert(agents.len()),
        };
        match agents.get_mut(position) {
            Some(had) => had.push(definition),
            None => agents.push(vec![definition]),
        }
    }
    agents.into_iter().flat_map(without_rivals).collect()
}

/// A file merges with the config's entries, but replaces another file of its kind. Each such file is then an agent.
fn without_rivals(definitions: Vec<Definition>) -> Vec<Vec<Definition>> {
    let count = |is_mode| definitions.iter().filter(|one| one.is_file && one.is_mode == is_mode).count();
    if count(false) <= 1 && count(true) <= 1 {
        return vec![definitions];
    }
    let (files, entries): (Vec<_>, Vec<_>) = definitions.into_iter().partition(|one| one.is_file);
    let (after, before): (Vec<_>, Vec<_>) = entries.into_iter().partition(|one| one.is_mode);
    files.into_iter().map(|file| [&before[..], &[file], &after].concat()).collect()
}

fn of_entry(site: &Site<'_>, entry: Setting<'_>, is_mode: bool) -> Definition {
    let profile = Profile::of_table(entry.as_document(), "prompt");
    Definition {
        name: entry.document.source.place(entry.entry.key_span).holding(entry.key().to_owned()),
        defects: misfits(site, "profile", &profile.document, FileKind::Profile),
        profile,
        fault: None,
        is_file: false,
        is_mode,
        is_collected: false,
    }
}

/// Every Markdown file is an agent, a README too.
fn of_file(site: &Site<'_>, file: &Candidate<'_>) -> Option<Definition> {
    let parsed = MarkdownProfile::read(site, file.path);
    let (profile, source) = (&parsed.profile, parsed.profile.source());
    // The retry doesn't find front matter behind a byte order mark.
    let is_retried = source.encoding != Encoding::Utf8WithBom;
    let fault = parsed.fault(|line| is_retried && is_quoted_on_retry(line)).cloned().map(|fault| {
        // Front matter that the retry leaves as it was counts as empty. Any other fails for good.
        let is_rewritten = match front_matter::find(&source.text, 0) {
            FrontMatter::Closed { yaml, .. } if is_retried => {
                source.text[yaml.range()].trim_end().contains('\r')
                    || source.text[yaml.range()].lines().any(is_quoted_on_retry)
            }
            _ => false,
        };
        fault.on(site.host, if is_rewritten { Outcome::RoleDropped } else { Outcome::RoleUnrestricted })
    });
    let mut defects = Vec::new();
    if fault.is_none() {
        defects = misfits(site, "profile", &profile.document, FileKind::Profile);
        if parsed.fault(|_| false).is_some() {
            defects.extend(
                tables_turned_to_text(&profile.document).map(|defect| defect.on(site.host, Outcome::ConfigRefused)),
            );
        }
    }
    let folder = file.path.strip_suffix(file.relative).unwrap_or_default();
    let is_mode = !file.is_collected && (folder.ends_with("/mode/") || folder.ends_with("/modes/"));
    if is_mode {
        let refusals = defects.iter_mut().filter(|defect| defect.outcome == Outcome::ConfigRefused);
        refusals.for_each(|defect| defect.outcome = Outcome::RoleDropped);
        let detail = "it lies in a subfolder, and only those of `agents` are read";
        defects.extend(file.relative.contains('/').then(|| site.dropped(DefectKind::Misplaced, detail, source.top())));
    }
    let id = file.relative.strip_suffix(".md").unwrap_or(file.relative);
    let name = if fault.is_some() { source.top().holding(id.to_owned()) } else { profile.name_or(id) };
    let is_collected = file.is_collected;
    let definition =
        Definition { name, profile: profile.clone(), fault, defects, is_file: true, is_mode, is_collected };
    (!is_collected || parsed.has_front_matter).then_some(definition)
}

/// When front matter doesn't parse, OpenCode quotes the values of such lines and tries again.
fn is_quoted_on_retry(line: &str) -> bool {
    let (key, value) = line.split_once(':').unwrap_or_default();
    !key.contains(['-', ' ', '\t', '#', '"', '\''])
        && value.contains(':')
        && !value.trim_start().starts_with(['"', '\''])
}

/// The retry quotes a table on one line too.
fn tables_turned_to_text(document: &Document) -> impl Iterator<Item = Defect> {
    let is_turned = |entry: &&Entry| {
        let line = document.source.line_around(entry.key_span.start);
        ["permission", "tools", "options"].contains(&entry.key.as_str())
            && entry.node.is_map()
            && is_quoted_on_retry(&document.source.text[line.range()])
    };
    document.root.entries().iter().filter(is_turned).map(|entry| {
        Defect::new(DefectKind::WrongType, FileKind::Profile, &entry.key, document.place(entry)).expecting(
            "quotes around the other value that holds `: `; OpenCode's repair of it turns this table into text",
        )
    })
}
