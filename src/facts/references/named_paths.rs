//! Follows links, imports and paths.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::namesakes::Namesakes;
use super::reference::{Mention, ReferenceFact, Suggestions};
use super::resolve::{Gap, Resolution, State, resolve};
use super::texts::{Origin, Text};
use crate::facts::Sink;
use crate::instructions::anchors::Anchors;
use crate::instructions::target::Target;
use crate::instructions::{self, cues, words};
use crate::keyword::closest;
use crate::model::reference::{Cue, Form};
use crate::paths;
use crate::setup::Setup;
use crate::workspace::Files;

/// What takes a look at the whole repository, or a search for a likely spelling.
enum Open<'a> {
    Path(Missing<'a>),
    /// With the file that lacks it, and that file's anchors.
    Anchor(Mention<'a>, String, Arc<Anchors>),
}

struct Missing<'a> {
    mention: Mention<'a>,
    target: Target<'a>,
    gap: Gap,
    cues: Vec<Cue>,
}

pub fn in_texts(files: &Files<'_>, texts: &[Text<'_>], emit: Sink<'_>) {
    // Profiles of one folder name the same paths again and again, so each share of them has its own memory.
    let shares = texts.par_chunks(texts.len().div_ceil(2 * rayon::current_num_threads()).max(1));
    let open = shares.flat_map_iter(|texts| {
        let (mut resolved, mut open) = (FxHashMap::default(), Vec::new());
        for text in texts {
            let (own_anchors, known) = (OnceCell::new(), resolved.entry(&text.bases).or_default());
            let mentions = text.mentions().filter(|mention| mention.reference.form != Form::Role);
            open.extend(mentions.filter_map(|mention| look_up(files, mention, known, &own_anchors, emit)));
        }
        open
    });
    let (mut missing, mut suggestions) = (Vec::new(), Suggestions::default());
    for open in open.collect::<Vec<_>>() {
        match open {
            Open::Path(one) => missing.push(one),
            Open::Anchor(mention, file, known) => {
                let Some(Target { anchor: Some(anchor), .. }) = Target::parse(mention.target()) else { continue };
                let search = || closest(&anchor, known.names.iter().map(String::as_str)).map(str::to_owned);
                let meant = suggestions.of(&format!("{file}#{anchor}"), search);
                mention.fact(State::MissingAnchor, |fact| {
                    emit(&ReferenceFact { resolved: Some(&file), anchor: Some(&anchor), ..fact.meaning(meant) });
                });
            }
        }
    }
    missing_paths(files, &missing, emit);
}

fn look_up<'a>(
    files: &Files<'_>,
    mention: Mention<'a>,
    known: &mut FxHashMap<Cow<'a, str>, Resolution>,
    own_anchors: &OnceCell<Arc<Anchors>>,
    emit: Sink<'_>,
) -> Option<Open<'a>> {
    let (target, form) = (Target::parse(mention.target())?, mention.reference.form);
    let own = &mention.text.writing.passage.source().path;
    let resolution = if target.path.is_empty() {
        Resolution::Found(own.clone())
    } else {
        known.entry(target.path.clone()).or_insert_with(|| resolve(files, &mention.text.bases, &target.path)).clone()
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
            return Some(Open::Anchor(mention, real.clone(), anchors?));
        }
    }
    mention.fact(state, |fact| {
        emit(&ReferenceFact { resolved: resolved.as_deref(), anchor: target.anchor.as_deref(), ..fact })
    });
    None
}

/// `None` where they can't be known: in other formats, and in a file that is ignored, unreadable or still empty.
fn anchors_of(files: &Files<'_>, path: &str) -> Option<Arc<Anchors>> {
    let is_markdown = matches!(words::extension(path), Some("md" | "markdown" | "mdc"));
    let is_known = || *files.consult(path, "has text", |file| file.fault.is_none() && !file.source.text.is_empty());
    let is_read = is_markdown && files.is_visible(path) && is_known();
    is_read.then(|| files.consult(path, "anchors", |file| Anchors::of(&file.source.text)))
}

fn cues_of(files: &Files<'_>, mention: Mention<'_>, gap: &Gap) -> Vec<Cue> {
    let Mention { reference, .. } = mention;
    match reference.form {
        // Most missing paths are such, and no reading of their sentence could make them sure.
        Form::Path if !gap.is_anchored && (mention.text.role.is_some() || !words::is_document(mention.target())) => {
            Vec::new()
        }
        Form::Path | Form::Import => {
            let mut cues = cues::in_section(mention.prose(), reference.span);
            cues.extend(cues::of_path(mention.target(), gap.missing_parts));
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
            emit(&ReferenceFact {
                anchor: target.anchor.as_deref(),
                namesake,
                cues,
                ..fact.with_gap(gap).meaning(meant)
            });
        });
    });
}

pub fn in_settings(setup: &Setup<'_>, emit: Sink<'_>) {
    let mut respelled = Suggestions::default();
    for session in &setup.sessions {
        let listed = instructions::missing_listed(&setup.files, session);
        for path in session.missing_files.iter().cloned().chain(listed) {
            let gap = Gap::new(&setup.files, path.value.clone(), path.value.split('/').count());
            let fact = ReferenceFact::new(&path.place, Form::Setting, &path.value, Origin::Config, None).with_gap(&gap);
            let meant = respelled.of(&gap.path, || gap.respelled(&setup.files));
            emit(&ReferenceFact { host: Some(session.host), binding: true, ..fact.meaning(meant) });
        }
    }
}
