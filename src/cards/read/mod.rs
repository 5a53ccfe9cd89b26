//! One file's labelled values as a card.

mod evidence;
mod history;
mod paths;
mod task_list;
mod values;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::layout::{self, Carrier, Entry, Extent, Layout, Zone};
use super::vocabulary::{self, Fit, List, Vocabulary};
use super::{ids, text};
use crate::model::card::{Card, Field, Format, StatusWord};
use crate::source::{Located, Place, Source};

/// What a file is read as.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Genre {
    Card,
    /// Its statuses are verdicts on a card.
    Report,
}

/// The cards in a file: one, several for a task list, and none for a template or a text with no trace of a card.
pub fn cards(source: &Arc<Source>, genre: Genre, vocabulary: &Vocabulary) -> Vec<Card> {
    let text = layout::masked(&source.text);
    let page = Page { source, text: &text, vocabulary };
    let (path, stem) = (source.path.as_str(), crate::paths::stem(&source.path));
    if stem.eq_ignore_ascii_case("tasks") {
        let listed = page.listed_tasks();
        if !listed.is_empty() {
            return listed;
        }
    }
    let is_plan = stem.ends_with("PLAN") && path.split('/').any(|folder| folder == ".planning");
    let extent = match path.rsplit('.').next() {
        Some("yaml" | "yml" | "json") => Extent::Yaml,
        _ if is_plan => Extent::FrontMatter,
        _ => Extent::Markdown,
    };
    let reader = Reader { layout: &layout::read(&text, extent, vocabulary), page };
    let card = reader.card(genre, if is_plan { Format::Plan } else { Format::Card });
    let has_fields =
        reader.layout.entries.iter().any(|entry| entry.label.fit == Fit::Sure && entry.zone != Zone::Aside);
    // The README in a card's folder may be the card, or only a guide to it.
    let is_guide = vocabulary::is_in(List::IndexNames, stem) && card.statuses.is_empty();
    let is_card = genre == Genre::Report || ((card.has_id || has_fields) && !is_guide && !reader.is_template());
    is_card.then_some(card).into_iter().collect()
}

/// What stands for a card whose file can't be read, so that other cards may still name it.
pub fn unreadable(source: &Arc<Source>) -> Card {
    let vocabulary = &Vocabulary::default();
    let reader = Reader { page: Page { source, text: "", vocabulary }, layout: &Layout::default() };
    reader.identified()
}

/// A file's text, without comments, of which every value is a slice.
#[derive(Clone, Copy)]
struct Page<'t> {
    source: &'t Arc<Source>,
    text: &'t str,
    vocabulary: &'t Vocabulary,
}

impl Page<'_> {
    fn place(&self, part: &str) -> Place {
        self.source.place(text::span_in(self.text, part))
    }

    fn located(&self, part: &str) -> Located<String> {
        self.place(part).holding(part.to_owned())
    }

    /// The place of a note, unless it says nothing.
    fn note(&self, part: &str) -> Option<Place> {
        (!vocabulary::is_nothing(part)).then(|| self.place(part))
    }
}

struct Reader<'t> {
    page: Page<'t>,
    layout: &'t Layout<'t>,
}

impl<'t> Reader<'t> {
    fn card(&self, genre: Genre, format: Format) -> Card {
        let page = &self.page;
        let mut card = Card {
            format,
            is_readable: true,
            statuses: self.statuses(),
            executors: self.names(Field::Executor),
            integration_verifiers: self.names(Field::IntegrationVerifier),
            approvers: self.approvers(),
            risks: self.risks(),
            grants: self.grants(),
            paths: self.path_list(Field::Paths),
            planned: self.path_list(Field::PlannedPaths),
            forbidden: self.path_list(Field::ForbiddenPaths),
            history: self.history(genre),
            claims: self.claims(genre),
            reason: self.reason(),
            wave: self.first(Field::Wave).map(text::bare).and_then(|wave| {
                let folder = crate::paths::parent(&page.source.path);
                wave.parse::<u32>().ok().map(|number| page.place(wave).holding(format!("{folder}/{number}")))
            }),
            ..self.identified()
        };
        card.depends_on = self.references(Field::DependsOn, &card.id.value, &mut card.doubts);
        card.parallel_with = self.references(Field::ParallelWith, &card.id.value, &mut card.doubts);
        self.add_criteria_and_evidence(&mut card);
        let lookalikes = self.layout.entries.iter().filter(|entry| {
            entry.zone != Zone::Aside && (entry.label.fit == Fit::Lookalike || entry.label.field == Field::PlannedPaths)
        });
        card.lookalikes = lookalikes.map(|entry| page.place(entry.written).holding(entry.label.field)).collect();
        card.doubts.extend(self.layout.odd_grids.iter().map(|header| {
            let why = "the table has neither the columns Criterion, Evidence and Result, nor Role and Status";
            page.place(header).holding(why.to_owned())
        }));
        card.strict_mark = self.strict_mark(&card);
        card
    }

    /// A card with nothing but its id and title.
    fn identified(&self) -> Card {
        let (page, path) = (&self.page, self.page.source.path.as_str());
        let is_id = |entry: &Entry<'_>, value: &str| {
            let is_certain = !vocabulary::is_in(List::IdWords, entry.written) && !value.contains(' ');
            !value.is_empty() && (is_certain || ids::leading(value).is_some_and(|id| id.len() == value.len()))
        };
        let stated = self.entries(Field::Id).filter(|entry| entry.zone == Zone::Top).find_map(|entry| {
            Some(text::bare(text::pieces(entry.items.first()?).first()?.text)).filter(|value| is_id(entry, value))
        });
        let stem = crate::paths::stem(path);
        let folder = crate::paths::file_name(crate::paths::parent(path));
        let is_generic = [List::CardNames, List::IndexNames].iter().any(|list| vocabulary::is_in(*list, stem));
        let in_name = ids::leading(if is_generic { folder } else { stem });
        // A title may well start with something like `HTTP2`, so it has to agree with the file name or be set off.
        let in_title = self.layout.title.and_then(|title| {
            let id = ids::leading(title)?;
            let number = |id: &str| ids::key(id.trim_start_matches(|c: char| !c.is_ascii_digit()));
            let is_set_off =
                || !text::after(title, id).trim_start().starts_with(char::is_alphanumeric) || id.contains('-');
            in_name.map_or_else(is_set_off, |other| number(other) == number(id)).then_some(id)
        });
        let by_name = || page.source.top().holding(in_name.unwrap_or(stem).to_owned());
        Card {
            id: stated.or(in_title).map_or_else(by_name, |id| page.located(id)),
            has_id: stated.or(in_title).or(in_name).is_some(),
            aliases: [in_title, in_name, Some(stem)].into_iter().flatten().map(str::to_owned).collect(),
            title: self.first(Field::Title).or(self.layout.title).map(|title| page.located(title)),
            ..Card::default()
        }
    }

    /// A `Note` field may be one, but a section of notes is not.
    fn reason(&self) -> Option<Place> {
        let is_field = |entry: &Entry<'_>| entry.carrier != Carrier::Heading && entry.zone == Zone::Top;
        let stated = self.anywhere(Field::Reason).filter(|entry| entry.label.fit == Fit::Sure || is_field(entry));
        stated.flat_map(|entry| &entry.items).find_map(|item| self.page.note(item))
    }

    fn is_template(&self) -> bool {
        let offers_choice = |value: &str| {
            let is_status = |part: &&str| self.page.vocabulary.status(&text::fold(part)).is_some();
            value.split(['|', '/']).filter(is_status).count() > 2
        };
        let in_title =
            self.layout.title.and_then(|title| title.split_whitespace().next()).filter(|it| it.contains('-'));
        self.first(Field::Id).or(in_title).is_some_and(|id| !id.contains(' ') && text::is_placeholder(id))
            || self.first(Field::Status).is_some_and(offers_choice)
    }

    /// Each entry of a field, in reports and steps too.
    fn anywhere(&self, field: Field) -> impl Iterator<Item = &'t Entry<'t>> + Clone + use<'t> {
        self.layout.entries.iter().filter(move |entry| entry.label.field == field && entry.label.fit != Fit::Lookalike)
    }

    /// The card's own entries of a field: those with the surest label, nearest the top.
    fn entries(&self, field: Field) -> impl Iterator<Item = &'t Entry<'t>> + use<'t> {
        let own = self.anywhere(field).filter(|entry| entry.zone != Zone::Aside);
        let rank = |entry: &Entry<'_>| (entry.items.is_empty(), entry.label.fit, entry.zone);
        let best = own.clone().map(rank).min();
        own.filter(move |entry| Some(rank(entry)) == best)
    }

    fn first(&self, field: Field) -> Option<&'t str> {
        self.entries(field).next()?.items.first().copied()
    }

    fn statuses(&self) -> Vec<StatusWord> {
        let word = |entry: &Entry<'_>| self.page.status(entry.items.first()?);
        let (top, inner): (Vec<_>, Vec<_>) =
            self.anywhere(Field::Status).filter(|entry| entry.zone != Zone::Aside).partition(|it| it.zone == Zone::Top);
        let mut words: Vec<_> = top.into_iter().filter_map(word).collect();
        // Further down, statuses under one label are those of the task's parts, and `status: failed` is sample data.
        let mut uses: FxHashMap<_, usize> = FxHashMap::default();
        inner.iter().for_each(|entry| *uses.entry(text::fold(entry.written)).or_default() += 1);
        for entry in inner.iter().filter(|entry| uses[&text::fold(entry.written)] == 1) {
            let is_label = entry.carrier != Carrier::Yaml && !entry.written.starts_with(char::is_lowercase);
            let copy = word(entry).filter(|word| words.is_empty() || (is_label && word.status.is_some()));
            words.extend(copy);
        }
        words
    }

    fn strict_mark(&self, card: &Card) -> Option<Place> {
        let switch = self
            .first(Field::Verification)
            .filter(|value| text::pieces(value).first().is_some_and(|piece| vocabulary::is_in(List::Yes, piece.text)));
        let words = card.statuses.iter().chain(card.history.iter().filter_map(|step| step.word.as_ref()));
        let formal = words.filter(|word| word.is_formal).map(|word| &word.place);
        let named = card.grants.iter().chain(&card.integration_verifiers).map(|name| &name.place);
        switch.map(|value| self.page.place(value)).or_else(|| formal.chain(named).next().cloned())
    }
}
