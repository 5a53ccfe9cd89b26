//! Who set which status: a history as a table or a list, and the fields and verdict lines that stand in for one.

use super::{Genre, Page, Reader};
use crate::cards::layout::{Entry, Grid, Purpose, Zone};
use crate::cards::text;
use crate::cards::vocabulary::{self, Column, Fit, List};
use crate::model::card::{Field, Origin, Status, StatusWord, Step};
use crate::source::Located;

/// Words of a list item within which its role and status come.
const MOST_LEADING_WORDS: usize = 6;

impl Reader<'_> {
    /// A report's history may well start with the verdict.
    pub(super) fn history(&self, genre: Genre) -> Vec<Step> {
        let origin = if genre == Genre::Report { Origin::Verdict } else { Origin::History };
        self.recorded_steps().into_iter().map(|step| Step { origin, ..step }).collect()
    }

    fn recorded_steps(&self) -> Vec<Step> {
        let grids = self.layout.grids.iter().filter(|(purpose, _)| *purpose == Purpose::History);
        let tabled: Vec<_> = grids.flat_map(|(_, grid)| self.page.tabled_steps(grid)).collect();
        if !tabled.is_empty() {
            return tabled;
        }
        let items = self.anywhere(Field::History).flat_map(|entry| &entry.items);
        oldest_first(
            items.filter_map(|item| Some((item.split([' ', ':']).next(), self.page.listed_step(item)?))).collect(),
        )
    }

    pub(super) fn claims(&self, genre: Genre) -> Vec<Step> {
        let mut claims = Vec::new();
        let rev = self.anywhere(Field::Rev).filter_map(|entry| self.page.rev(entry.items.first()?)).last();
        let signed = [
            (Field::AdvisedBy, None),
            (Field::VerifiedBy, Some(Status::Verified)),
            (Field::AcceptedBy, Some(Status::Accepted)),
        ];
        let verdicts = self.verdicts(genre);
        let has_verdicts = genre == Genre::Report && !verdicts.is_empty();
        for (field, status) in signed.into_iter().filter(|(field, _)| !has_verdicts || *field != Field::VerifiedBy) {
            let names = self.anywhere(field).flat_map(|entry| &entry.items).flat_map(|item| self.page.names(item));
            claims.extend(names.map(|(role, note)| {
                let place = role.place.clone();
                let word = StatusWord { place: place.clone(), status, meant: None, is_formal: false, note: None };
                let (word, note, rev) = (status.map(|_| word), self.page.reason(note), rev.clone());
                Step { place, origin: Origin::Field, role: Some(role), word, note, rev }
            }));
        }
        claims.extend(verdicts);
        claims
    }

    /// Each verdict line, with the verifier, commit and reason that are named around it.
    fn verdicts(&self, genre: Genre) -> Vec<Step> {
        let counts = |entry: &&Entry<'_>| entry.label.fit == Fit::Sure || is_verdict(entry, genre);
        let entries = || self.layout.entries.iter().filter(counts).filter(|entry| !entry.items.is_empty());
        let mut signatures = self.anywhere(Field::Verifier).chain(self.anywhere(Field::VerifiedBy));
        let is_unsigned_report = genre == Genre::Report && signatures.next().is_none();
        let names_author = |entry: &Entry<'_>| match entry.label.field {
            Field::Verifier => true,
            Field::VerifiedBy => genre == Genre::Report,
            Field::Executor => is_unsigned_report && vocabulary::is_in(List::RoleFillers, entry.written),
            _ => false,
        };
        // A report names its authors either before their verdicts or after them.
        let author_leads = entries().find(|it| names_author(it) || is_verdict(it, genre)).is_some_and(names_author);
        let (mut steps, mut author, mut rev) = (Vec::<Step>::new(), None, None);
        for entry in entries() {
            let value = entry.items[0];
            if names_author(entry) {
                author = self.page.names(value).into_iter().next().map(|(name, _)| name);
                let unsigned = steps.iter_mut().rev().take_while(|step| step.role.is_none());
                unsigned.for_each(|step| step.role.clone_from(&author));
            } else if is_verdict(entry, genre) {
                let Some(word) = self.page.verdict(value) else { continue };
                let (role, note) = (author.clone().filter(|_| author_leads), word.note.clone());
                let place = word.place.clone();
                steps.push(Step { place, origin: Origin::Verdict, role, word: Some(word), note, rev: rev.take() });
            } else if entry.label.field == Field::Rev {
                rev = self.page.rev(value);
            } else if let (Field::Reason, Some(last)) = (entry.label.field, steps.last_mut()) {
                last.note = self.page.note(value);
            }
        }
        if let Some(last) = steps.last_mut() {
            last.rev = last.rev.take().or(rev);
        }
        let mut in_name = text::words(crate::paths::stem(&self.page.source.path));
        let in_name = in_name.find(|word| genre == Genre::Report && vocabulary::is_in(List::ReportAuthors, word));
        for step in steps.iter_mut().filter(|step| step.role.is_none()) {
            step.role = author.clone().or_else(|| Some(step.place.clone().holding(in_name?.to_owned())));
        }
        steps
    }
}

/// `Result` is a verdict only at the top of a report. Further down it is that of one check.
fn is_verdict(entry: &Entry<'_>, genre: Genre) -> bool {
    match (entry.label.field, entry.label.fit) {
        (Field::Verdict, Fit::Lookalike) => genre == Genre::Report && entry.zone == Zone::Top,
        (Field::Verdict, _) => true,
        (field, _) => genre == Genre::Report && field == Field::Status,
    }
}

/// Turns a history whose dates run backwards.
fn oldest_first(dated: Vec<(Option<&str>, Step)>) -> Vec<Step> {
    let day = |written: Option<&str>| {
        let numbers: Vec<u32> = text::words(written?).map_while(|word| word.parse().ok()).take(6).collect();
        match numbers[..] {
            [year, _, _, ..] if year > 999 => Some(numbers),
            [day, month, year, ..] if written?.contains('.') => Some([&[year, month, day], &numbers[3..]].concat()),
            _ => None,
        }
    };
    let days: Option<Vec<_>> = dated.iter().map(|(written, _)| day(*written)).collect();
    let mut steps: Vec<_> = dated.into_iter().map(|(_, step)| step).collect();
    if days.is_some_and(|days| days.first() > days.last() && days.is_sorted_by(|a, b| a >= b)) {
        steps.reverse();
    }
    steps
}

impl Page<'_> {
    fn tabled_steps(&self, grid: &Grid<'_>) -> Vec<Step> {
        let mut steps = Vec::new();
        for row in grid.rows.iter().filter(|row| row.cells != grid.header.cells) {
            let status = grid.cell(row, Column::Status).or(grid.cell(row, Column::Result));
            // Of `DRAFT -> IN_PROGRESS`, the second is the step.
            let status =
                status.and_then(|cell| cell.rsplit(['→', '>']).next()).filter(|cell| !text::bare(cell).is_empty());
            let word =
                status.filter(|cell| !vocabulary::is_in(List::Nothing, cell) || self.leading_status(cell).is_some());
            let word = word.and_then(|cell| self.verdict(cell).or_else(|| self.status(cell)));
            let note = grid.cells_or_spare(row, Column::Note).find_map(|cell| self.note(cell));
            let step = Step {
                place: self.place(row.whole),
                origin: Origin::History,
                role: None,
                note: note.or_else(|| word.as_ref()?.note.clone()),
                word,
                rev: grid.cell(row, Column::Rev).and_then(|cell| self.rev(cell)),
            };
            let date = grid.cell(row, Column::Date);
            let roles = grid.cell(row, Column::Role).map(|cell| self.names(cell)).unwrap_or_default();
            if roles.is_empty() && step.word.is_some() {
                steps.push((date, step.clone()));
            }
            steps.extend(roles.into_iter().map(|(role, _)| (date, Step { role: Some(role), ..step.clone() })));
        }
        oldest_first(steps)
    }

    /// `2030-01-02 tester: VERIFIED — note`, `VERIFIED by tester`, or `architect: note`. Other prose is no step.
    fn listed_step(&self, item: &str) -> Option<Step> {
        let words = item.split_whitespace().filter(|word| text::bare(word).starts_with(char::is_alphabetic));
        let words: Vec<_> = words.take(MOST_LEADING_WORDS).filter(|it| !vocabulary::is_in(List::Giving, it)).collect();
        let from = |word: &str| text::through(item, word, &item[item.len()..]);
        let name = |word: &str| self.names(text::bare(word)).into_iter().next().map(|(name, _)| name);
        let is_shouted = |word: &StatusWord| !word.place.text().contains(char::is_lowercase);
        let status_at = |index: usize| {
            let word = self.status(from(words.get(index)?))?;
            let is_set_off = index == 0
                || !text::through(item, words[0], words[1]).replace(' ', "").chars().all(char::is_alphanumeric);
            let is_known = word.status.or(word.meant).is_some();
            (is_known && (is_set_off || is_shouted(&word)) || is_shouted(&word) && word.place.text().contains('_'))
                .then_some(word)
        };
        let (role, word) = if let Some(word) = status_at(1).filter(|_| self.leading_status(from(words[0])).is_none()) {
            (name(words[0]), Some(word))
        } else if let Some(mut word) = status_at(0) {
            let rest = item.get(word.place.span.end - text::span_in(self.text, item).start..).unwrap_or_default();
            let author = rest
                .split_whitespace()
                .find(|it| !text::bare(it).is_empty() && !vocabulary::is_in(List::AfterStatus, it));
            word.note = author.and_then(|author| self.reason(text::after(item, author)));
            (Some(author.and_then(name)?), Some(word))
        } else {
            (
                Some(words.first().filter(|word| word.trim_end_matches('*').ends_with(':')).and_then(|it| name(it))?),
                None,
            )
        };
        let marked = item.split_whitespace().zip(item.split_whitespace().skip(1));
        let rev =
            marked.filter(|(mark, _)| Grid::column_named(mark) == Some(Column::Rev)).find_map(|(_, rev)| self.rev(rev));
        let note = word.as_ref().and_then(|word| word.note.clone());
        Some(Step { place: self.place(item), origin: Origin::History, role, word, note, rev })
    }

    /// The word, if it is VERIFIED, REJECTED or BLOCKED.
    fn verdict(&self, value: &str) -> Option<StatusWord> {
        let mut word = self.status(value)?;
        if word.status.is_none() && vocabulary::is_in(List::Approval, word.place.text()) {
            (word.status, word.meant) = (Some(Status::Verified), None);
        }
        word.status.is_some_and(Status::is_verdict).then_some(word)
    }

    fn rev(&self, value: &str) -> Option<Located<String>> {
        let rev = text::bare(text::link_text(value).split_whitespace().next()?);
        (!vocabulary::is_nothing(rev) && !text::is_placeholder(value)).then(|| self.located(rev))
    }
}
