//! spec-kit's task lists: `- [ ] T012 [P] [US1] Add the model in src/model.py`.

use super::Page;
use super::paths::{unmarked, with_forward_slashes};
use crate::cards::area::BARE_FILES;
use crate::cards::vocabulary::{self, List};
use crate::cards::{ids, text};
use crate::instructions::words::has_file_extension;
use crate::model::card::{Card, Field, Format, PathList};
use crate::source::Located;
use crate::syntax::markdown::Fences;

impl Page<'_> {
    /// Tasks marked `[P]` that follow one another under one heading make up a wave.
    pub(super) fn listed_tasks(&self) -> Vec<Card> {
        let (mut tasks, mut fences, mut wave) = (Vec::new(), Fences::default(), 0);
        for line in self.text.lines().filter(|line| !fences.is_code(line)).map(str::trim) {
            let task = text::after_bullet(line).and_then(|item| self.task(item, wave));
            if line.starts_with('#') || task.as_ref().is_some_and(|task| task.wave.is_none()) {
                wave += 1;
            }
            tasks.extend(task);
        }
        tasks
    }

    fn task(&self, item: &str, wave: usize) -> Option<Card> {
        let (tick, item) = text::checkbox(item);
        let id = ids::leading(item).filter(|id| tick.is_some() && id.starts_with(char::is_uppercase))?;
        let (mut rest, mut mark) = (text::after(item, id), None);
        while let Some((tag, after)) =
            rest.trim_start_matches(['*', ' ', ':', '`']).strip_prefix('[').and_then(|it| it.split_once(']'))
        {
            (rest, mark) = (after, mark.or((tag == "P").then_some(tag)));
        }
        let patterns = self.written_files(rest);
        let planned = patterns.first().map(|first| first.place.clone());
        Some(Card {
            id: self.located(id),
            has_id: true,
            title: Some(self.located(rest.trim())),
            format: Format::ListItem,
            is_readable: true,
            is_ticked: tick == Some(true),
            planned: planned.map(|place| PathList { place, patterns, exceptions: Vec::new(), unclear: Vec::new() }),
            depends_on: self.dependencies(rest),
            wave: mark.map(|mark| self.place(mark).holding(format!("{}/{wave}", self.source.path))),
            ..Card::default()
        })
    }

    /// The files that a task says it changes: not those that it reads, copies from or mentions in brackets.
    fn written_files(&self, task: &str) -> Vec<Located<String>> {
        let meaning = |word: &str| vocabulary::meaning(&text::fold(word));
        let mut files = Vec::new();
        if text::words(task).next().is_some_and(|verb| meaning(verb).is_in(List::Reads)) {
            return files;
        }
        let (mut is_target, mut is_source, mut in_brackets) = (false, false, false);
        // Of "test the model in a.py in b.py", only the last place is written.
        let mut is_new_place = false;
        for word in task.split_whitespace() {
            in_brackets |= word.starts_with('(');
            let path = unmarked(word.trim_end_matches([',', ';', ':']));
            let is_file = |path: &str| {
                (has_file_extension(path) || BARE_FILES.contains(&path))
                    && !text::is_placeholder(path)
                    && !path.contains("://")
            };
            let alone_in_brackets = path.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).map(unmarked);
            let word_meaning = meaning(word);
            if let Some(path) = alone_in_brackets.filter(|it| is_file(it) && it.contains('/')) {
                files.extend(
                    (files.is_empty() && !is_source).then(|| self.place(path).holding(with_forward_slashes(path))),
                );
            } else if is_file(path) && is_target && !in_brackets {
                if std::mem::take(&mut is_new_place) {
                    files.clear();
                }
                files.push(self.place(path).holding(with_forward_slashes(path)));
            } else if word_meaning.is_in(List::Sources) {
                (is_target, is_source) = (false, !in_brackets);
            } else if !word_meaning.is_in(List::Joiners) {
                is_new_place = word_meaning.is_in(List::Into) && (is_target || is_new_place);
                let leads_to_file = word_meaning.is_in(List::Into)
                    || word_meaning.is_in(List::Edits)
                    || (files.is_empty() && !is_source && word.ends_with([':', '—', '–', '-', '→']));
                is_target = leads_to_file && (!is_source || files.is_empty());
            }
            in_brackets &= !word.contains(')');
        }
        files
    }

    /// The ids in `(depends on T012, T013)`.
    fn dependencies(&self, task: &str) -> Vec<Located<String>> {
        let lists = task.split('(').skip(1).filter_map(|note| {
            let note = note.split(')').next()?;
            let (label, _) = note.split_once(|c: char| c.is_ascii_digit())?;
            let (label, _) = label.rsplit_once(' ')?;
            (self.vocabulary.label(label)?.field == Field::DependsOn).then(|| text::after(note, label))
        });
        lists.flat_map(text::pieces).filter_map(|piece| ids::leading(piece.text)).map(|id| self.located(id)).collect()
    }
}
