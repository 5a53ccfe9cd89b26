//! Completion of role names, card ids and statuses in cards.

use std::collections::BTreeMap;

use gen_lsp_types::{CompletionItem, CompletionItemKind, Range, TextDocumentPositionParams as At, TextEdit};

use super::analysis::{Analysis, policy_of};
use super::lines::Unit;
use super::names::{stands_at, word_around};
use super::projects::Projects;
use crate::cards::{self, Task};
use crate::model::card::{Card, Format};
use crate::report::for_terminal;
use crate::setup::Setup;
use crate::source::{Place, Span};
use crate::workspace::Files;

/// A word that the card reader takes for a role, an id or a status, as its place demands.
const PROBE: &str = "T-1";

#[derive(Clone, Copy)]
enum Slot {
    Role,
    CardId,
    Status,
}

pub fn offer(projects: &mut Projects, at: &At, unit: Unit) -> Option<Vec<CompletionItem>> {
    let open = projects.holding(&at.text_document.uri)?;
    let document = open.document(&at.text_document.uri)?;
    let (path, offset) = (document.path.clone(), document.span(Range::new(at.position, at.position), unit).start);
    let source = open.analysis.overlay.source(&path)?;
    let word = source.place(word_around(&source.text, offset));
    let slot = slot_at(&mut open.analysis, &word)?;
    let setup = open.analysis.setup()?;
    let (kind, choices) = match slot {
        Slot::Role => (CompletionItemKind::Class, roles(&setup)),
        Slot::CardId => (CompletionItemKind::Reference, card_ids(&setup, &path)),
        Slot::Status => {
            (CompletionItemKind::EnumMember, cards::status_words(setup.policy).map(|word| (word, None)).collect())
        }
    };
    let range = open.locator(unit).range(&word);
    let item = |(at, (text, detail)): (usize, Choice<'_>)| CompletionItem {
        label: for_terminal(text).into(),
        kind: Some(kind),
        detail: detail.map(|detail| for_terminal(&detail).into()),
        sort_text: Some(format!("{at:07}")),
        text_edit: Some(TextEdit::new(range, for_terminal(text).into()).into()),
        ..CompletionItem::default()
    };
    Some(choices.into_iter().enumerate().map(item).collect())
}

/// Asks the card reader what a word in this place would be, which serves every layout and language that it knows.
fn slot_at(analysis: &mut Analysis, word: &Place) -> Option<Slot> {
    let (path, Span { start, end }) = (word.path(), word.span);
    let policy = policy_of(analysis.standard.as_ref())?;
    let text = [&word.source.text[..start], PROBE, &word.source.text[end..]].concat();
    let (_, trial) = analysis.overlay.supposing([(path.to_owned(), text)]);
    let cards = cards::read(&Files::shallow(trial, policy.exclude.globs.clone(), &[]).walked(), policy).ok()?;
    let is_here = |place: &Place| stands_at(place, path, start + 1);
    let in_card = |card: &Card| {
        let in_steps = card.history.iter().chain(&card.claims).filter_map(|step| step.word.as_ref());
        let slots = [
            (Slot::Role, card.role_names().any(|name| is_here(&name.place))),
            (Slot::CardId, card.card_ids().any(|id| is_here(&id.place))),
            (Slot::Status, card.statuses.iter().chain(in_steps).any(|word| is_here(&word.place))),
        ];
        slots.into_iter().find_map(|(slot, is_it)| is_it.then_some(slot))
    };
    cards.tasks.iter().flat_map(|task| task.reports.iter().chain([&task.card])).find_map(|card| in_card(card))
}

/// A word, and a remark to show beside it.
type Choice<'a> = (&'a str, Option<String>);

fn roles<'a>(setup: &'a Setup<'_>) -> Vec<Choice<'a>> {
    let stated = setup.policy.stated_roles().map(|(name, _)| (name.value.as_str(), setup.policy.kind_of(&name.value)));
    let with_profiles = setup.roles().map(|role| (role.name.value.as_str(), role.standing.kind));
    let kinds: BTreeMap<_, _> = stated.chain(with_profiles).collect();
    kinds.into_iter().map(|(name, kind)| (name, Some(kind.to_string()))).collect()
}

/// The items of a task list name each other; any other card names the other files.
fn card_ids<'a>(setup: &'a Setup<'_>, path: &str) -> Vec<Choice<'a>> {
    let is_item = |task: &Task| task.card.format == Format::ListItem;
    let others = setup.cards.tasks.iter().filter(|task| is_item(task) == (task.card.path() == path));
    others
        .map(|task| (task.card.id.value.as_str(), task.card.title.as_ref().map(|title| title.value.clone())))
        .collect()
}
