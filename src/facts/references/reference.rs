//! Each link, import, path and role name, with what it leads to.

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::namesakes::Namesakes;
use super::resolve::{Gap, Resolution, State, resolve};
use super::roster::{Addressee, Roster};
use super::texts::{self, Origin, Text};
use super::{MOST_SUGGESTIONS, handoff};
use crate::facts::{Sink, fact};
use crate::instructions::anchors::Anchors;
use crate::instructions::target::Target;
use crate::instructions::{cues, words};
use crate::keyword::closest;
use crate::model::reference::{Cue, Form, Reference};
use crate::model::{Host, Role};
use crate::paths;
use crate::setup::Setup;
use crate::source::Place;
use crate::workspace::Files;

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
        /// For what is missing: what the words around it say of it.
        cues: Vec<Cue>,
    }
}

impl<'a> ReferenceFact<'a> {
    fn new(place: &'a Place, form: Form, target: &'a str, origin: Origin, role: Option<&'a Role>) -> Self {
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
            cues: Vec::new(),
        }
    }

    fn with_gap(self, gap: &Gap) -> Self {
        Self { anchored: gap.is_anchored, missing_parts: gap.missing_parts, ..self }
    }
}

#[derive(Clone, Copy)]
struct Mention<'a> {
    text: &'a Text<'a>,
    reference: &'a Reference,
}

impl<'a> Mention<'a> {
    fn prose(self) -> &'a str {
        self.text.writing.passage.text()
    }

    fn target(self) -> &'a str {
        self.reference.target(self.prose())
    }

    /// Makes its fact, and passes it on to be filled in.
    fn fact(self, state: State, take: impl FnOnce(ReferenceFact<'_>)) {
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

/// What takes a look at the whole repository, or a search for a likely spelling.
enum Open<'a> {
    Path(Missing<'a>),
    Anchor(Mention<'a>, String, Option<std::sync::Arc<Anchors>>),
    Role(Mention<'a>),
}

struct Missing<'a> {
    mention: Mention<'a>,
    target: Target<'a>,
    gap: Gap,
    cues: Vec<Cue>,
}

fn references(setup: &Setup<'_>, emit: Sink<'_>) {
    let (texts, roster, files) = (texts::all(setup), Roster::new(setup), &setup.files);
    let open = texts.par_iter().flat_map_iter(|text| {
        let own_anchors = OnceLock::new();
        let mentions = text.writing.references.iter().map(move |reference| Mention { text, reference });
        let roster = &roster;
        mentions.filter_map(move |mention| match mention.reference.form {
            Form::Role if names_a_role(roster, mention.target()) => {
                mention.fact(State::Found, |fact| emit(&fact));
                None
            }
            Form::Role => Some(Open::Role(mention)),
            _ => look_up(files, mention, &own_anchors, emit),
        })
    });
    let (mut missing, mut roles, mut anchors) = (Vec::new(), Vec::new(), Suggestions::default());
    for open in open.collect::<Vec<_>>() {
        match open {
            Open::Path(one) => missing.push(one),
            Open::Role(mention) => roles.push(mention),
            Open::Anchor(mention, file, known) => {
                let Some(Target { anchor: Some(anchor), .. }) = Target::parse(mention.target()) else { continue };
                let names = known.iter().flat_map(|known| &known.names).map(String::as_str);
                let meant = anchors.of(&format!("{file}#{anchor}"), || closest(&anchor, names).map(str::to_owned));
                mention.fact(State::MissingAnchor, |fact| {
                    emit(&ReferenceFact { resolved: Some(&file), anchor: Some(&anchor), meant, ..fact });
                });
            }
        }
    }
    missing_paths(files, &missing, emit);
    unknown_roles(setup, &roster, &roles, emit);
    missing_in_settings(setup, emit);
}

/// Likely spellings, each looked for once and only for the first few.
#[derive(Default)]
struct Suggestions(FxHashMap<String, Option<String>>);

impl Suggestions {
    fn of(&mut self, wrong: &str, search: impl FnOnce() -> Option<String>) -> Option<&str> {
        if self.0.len() < MOST_SUGGESTIONS && !self.0.contains_key(wrong) {
            self.0.insert(wrong.to_owned(), search());
        }
        self.get(wrong)
    }

    fn get(&self, wrong: &str) -> Option<&str> {
        self.0.get(wrong)?.as_deref()
    }
}

fn look_up<'a>(
    files: &Files<'_>,
    mention: Mention<'a>,
    own_anchors: &OnceLock<std::sync::Arc<Anchors>>,
    emit: Sink<'_>,
) -> Option<Open<'a>> {
    let (target, form) = (Target::parse(mention.target())?, mention.reference.form);
    let own = &mention.text.writing.passage.source().path;
    let resolution = if target.path.is_empty() {
        Resolution::Found(own.clone())
    } else {
        resolve(files, &mention.text.bases, &target.path)
    };
    // `@scope/package` and `@someone` are no imports.
    let is_handle =
        || form == Form::Import && !words::has_file_extension(&target.path) && !target.path.starts_with('.');
    let (state, resolved) = match resolution {
        Resolution::Found(real) => (State::Found, Some(real)),
        _ if is_handle() => return None,
        Resolution::Other(state) => (state, None),
        Resolution::Missing(gap) => {
            let cues = cues_of(files, mention, &gap);
            return Some(Open::Path(Missing { mention, target, gap, cues }));
        }
    };
    if let Some((anchor, real)) = target.anchor.as_ref().zip(resolved.as_ref()) {
        let anchors = match &*target.path {
            "" => Some(own_anchors.get_or_init(|| Anchors::of(mention.prose()).into()).clone()),
            _ => anchors_of(files, real),
        };
        if anchors.as_ref().is_some_and(|anchors| !anchors.has(anchor)) {
            return Some(Open::Anchor(mention, real.clone(), anchors));
        }
    }
    mention.fact(state, |fact| {
        emit(&ReferenceFact { resolved: resolved.as_deref(), anchor: target.anchor.as_deref(), ..fact })
    });
    None
}

/// `None` where they can't be known: in other formats, and in a file that is ignored, unreadable or still empty.
fn anchors_of(files: &Files<'_>, path: &str) -> Option<std::sync::Arc<Anchors>> {
    let is_markdown = matches!(words::extension(path), Some("md" | "markdown" | "mdc"));
    let is_known = || *files.consult(path, "has text", |file| file.fault.is_none() && !file.source.text.is_empty());
    let is_read = is_markdown && files.is_visible(path) && is_known();
    is_read.then(|| files.consult(path, "anchors", |file| Anchors::of(&file.source.text)))
}

fn cues_of(files: &Files<'_>, mention: Mention<'_>, gap: &Gap) -> Vec<Cue> {
    let Mention { reference, .. } = mention;
    match reference.form {
        // Most missing paths are such, and no reading of their sentence could make them sure.
        Form::Path if !gap.is_anchored && mention.target().contains('/') => Vec::new(),
        Form::Path | Form::Import => {
            let mut cues = cues::in_section(mention.prose(), reference.span);
            cues.extend(cues::of_path(mention.target()));
            cues.extend(gap.is_in_kept_folder(files).then_some(Cue::Output));
            cues
        }
        _ => cues::in_sentence(mention.prose(), reference.span),
    }
}

fn missing_paths(files: &Files<'_>, missing: &[Missing<'_>], emit: Sink<'_>) {
    let namesakes = Namesakes::find(files, missing.iter().map(|one| &*one.target.path));
    let is_shortened = |one: &Missing<'_>| {
        let is_exact = one.mention.reference.link.is_some()
            || (one.mention.reference.form == Form::Import && one.mention.text.has_imports);
        !is_exact && namesakes.has(&one.target.path)
    };
    // What one text has someone write, or calls optional, is so for every text that names it or a path below it.
    let with_cue = |cue| -> FxHashSet<_> {
        missing.iter().filter(|one| one.cues.contains(&cue)).map(|one| one.gap.path.as_str()).collect()
    };
    let shared = [Cue::Output, Cue::Optional].map(|cue| (cue, with_cue(cue)));
    let mut respelled = Suggestions::default();
    for Missing { gap, mention, .. } in missing.iter().filter(|one| !is_shortened(one)) {
        if gap.is_anchored || mention.reference.form != Form::Path {
            respelled.of(&gap.path, || gap.respelled(files));
        }
    }
    missing.par_iter().for_each(|one| {
        let Missing { mention, target, gap, .. } = one;
        let mut cues = one.cues.clone();
        if mention.reference.form == Form::Path {
            let applies = |named: &FxHashSet<&str>| paths::from_root(&gap.path).any(|part| named.contains(part));
            cues.extend(shared.iter().filter(|(_, named)| applies(named)).map(|(cue, _)| *cue));
        }
        cues.sort_unstable();
        cues.dedup();
        let (namesake, respelled) = (namesakes.only(&target.path), respelled.get(&gap.path));
        let meant = respelled.filter(|path| path.eq_ignore_ascii_case(&gap.path)).or(namesake).or(respelled);
        mention.fact(if is_shortened(one) { State::Shortened } else { State::Missing }, |fact| {
            emit(&ReferenceFact { anchor: target.anchor.as_deref(), namesake, meant, cues, ..fact.with_gap(gap) });
        });
    });
}

/// In a sentence, `reviewer` is a name that a host must know, though a hand-off may use it for a kind.
fn names_a_role(roster: &Roster<'_>, name: &str) -> bool {
    match roster.addressee(name) {
        Some(Addressee::Kind(kind)) => !kind.is_verifier() || !name.is_ascii(),
        other => other.is_some(),
    }
}

fn unknown_roles(setup: &Setup<'_>, roster: &Roster<'_>, mentions: &[Mention<'_>], emit: Sink<'_>) {
    let mut suggestions = Suggestions::default();
    // A repository without profiles speaks of agents that its users have.
    let is_partial = roster.is_partial() || setup.roles().next().is_none();
    let unknown = if is_partial { State::Unknown } else { State::Missing };
    for &mention in mentions {
        let name = mention.target();
        let meant = suggestions.of(name, || roster.closest(name).map(str::to_owned));
        let is_slip = meant.is_some_and(|meant| meant.len() > 4 && strsim::osa_distance(name, meant) == 1);
        if !mention.reference.is_doubtful || is_slip {
            let state = if roster.is_defined_elsewhere(name) { State::Unknown } else { unknown };
            let cues = cues::in_sentence(mention.prose(), mention.reference.span);
            mention.fact(state, |fact| emit(&ReferenceFact { meant, cues, ..fact }));
        }
    }
    for handoff in handoff::all(setup) {
        for name in handoff.names {
            let is_known = roster.addressee(&name.value).is_some();
            let search = || roster.closest(&name.value).map(str::to_owned);
            emit(&ReferenceFact {
                state: if is_known { State::Found } else { unknown },
                role: Some(handoff.role),
                binding: true,
                meant: if is_known { None } else { suggestions.of(&name.value, search) },
                ..ReferenceFact::new(&name.place, Form::Role, &name.value, handoff.origin, handoff.profile)
            });
        }
    }
}

fn missing_in_settings(setup: &Setup<'_>, emit: Sink<'_>) {
    let mut respelled = Suggestions::default();
    for session in &setup.sessions {
        let listed = crate::instructions::missing_listed(&setup.files, session);
        for path in session.missing_files.iter().cloned().chain(listed) {
            let gap = Gap::new(&setup.files, path.value.clone(), path.value.split('/').count());
            let fact = ReferenceFact::new(&path.place, Form::Setting, &path.value, Origin::Config, None).with_gap(&gap);
            let meant = respelled.of(&gap.path, || gap.respelled(&setup.files));
            emit(&ReferenceFact { host: Some(session.host), binding: true, meant, ..fact });
        }
    }
}
