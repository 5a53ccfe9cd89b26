//! Hover and go to definition, on the name of a role or the id of a card.

use gen_lsp_types::{Hover, Location, MarkupContent, MarkupKind, Range, TextDocumentPositionParams as At};

use super::lines::Unit;
use super::projects::{Open, Projects};
use crate::model::Role;
use crate::model::card::{Card, Format};
use crate::report::{code_span, for_markdown, roles};
use crate::setup::Setup;
use crate::source::{Located, Place, Span};
use crate::workspace::POLICY_FILE;
use crate::{instructions, paths};

/// A name that a collection repeats in every folder would fill the screen.
const MOST_SHOWN: usize = 12;

enum Named<'a> {
    /// One for each host and scope that has the name.
    Roles(Vec<&'a Role>),
    Card(&'a Card),
}

pub fn hover(projects: &mut Projects, at: &At, unit: Unit) -> Option<Hover> {
    let open = projects.holding(&at.text_document.uri)?;
    let (value, place) = with_named(open, at, unit, |setup, named| match named {
        Named::Roles(roles) => described(setup, &roles),
        Named::Card(card) => summary(card),
    })?;
    let contents = MarkupContent::new(MarkupKind::Markdown, value).into();
    Some(Hover { contents, range: Some(open.locator(unit).range(&place)) })
}

pub fn definition(projects: &mut Projects, at: &At, unit: Unit) -> Option<Vec<Location>> {
    let open = projects.holding(&at.text_document.uri)?;
    let (mut places, _): (Vec<_>, _) = with_named(open, at, unit, |_, named| match named {
        Named::Roles(roles) => roles.iter().map(|role| role.name.place.clone()).collect(),
        Named::Card(card) => vec![card.id.place.clone()],
    })?;
    // One profile can serve several hosts.
    places.sort();
    places.dedup_by(|a, b| a.path() == b.path());
    let mut locator = open.locator(unit);
    Some(places.iter().map(|place| locator.location(place)).collect())
}

fn described(setup: &Setup<'_>, roles: &[&Role]) -> String {
    let entries = roles::entries(setup, roles.first().map(|role| role.name.value.as_str()));
    let shown =
        roles.iter().take(MOST_SHOWN).filter_map(|role| entries.iter().find(|one| std::ptr::eq(one.role, *role)));
    let mut parts: Vec<_> = shown.map(roles::role_as_markdown).collect();
    parts.extend((roles.len() > MOST_SHOWN).then(|| format!("and {} more", roles.len() - MOST_SHOWN)));
    parts.join("\n---\n\n")
}

fn summary(card: &Card) -> String {
    let title = card.title.iter().map(|title| for_markdown(&title.value));
    let status = card.statuses.first().map(|word| format!("Status: {}", code_span(word.place.text())));
    let executor = card.executors.first().map(|name| format!("Executor: {}", code_span(&name.value)));
    let lines: Vec<_> =
        title.chain(status).chain(executor).chain([format!("Card: {}", code_span(card.path()))]).collect();
    format!("**{}**\n\n- {}\n", for_markdown(&card.id.value), lines.join("\n- "))
}

/// Answers for what is named under the cursor, and says where the name stands.
fn with_named<T>(
    open: &Open,
    at: &At,
    unit: Unit,
    answer: impl FnOnce(&Setup<'_>, Named<'_>) -> T,
) -> Option<(T, Place)> {
    let document = open.document(&at.text_document.uri)?;
    let (path, offset) = (document.path.as_str(), document.span(Range::new(at.position, at.position), unit).start);
    let (source, setup) = (open.analysis.overlay.source(path)?, open.analysis.setup()?);
    if path != POLICY_FILE && setup.files.checked().iter().all(|checked| checked.path != path) {
        return None;
    }
    let is_here = |name: &Located<String>| stands_at(&name.place, path, offset);
    let word = source.place(word_around(&source.text, offset));
    let is_in_path = source.text[..word.span.start].ends_with('/') || source.text[word.span.end..].starts_with('/');
    let word = (!is_in_path).then(|| word.clone().holding(word.text().to_owned()));
    let own = setup.cards.in_file(path);
    let linked = own.iter().find_map(|task| {
        let id = task.card.card_ids().find(|id| is_here(id))?;
        Some((Named::Card(&setup.cards.find(&id.value, task)?.card), id.place.clone()))
    });
    let mut names = role_names(&setup, path).filter(is_here).chain(word);
    let meant = |name: &str| roles_meant(&setup, name, path).or_else(|| card_meant(&setup, name, path));
    let (named, place) = linked.or_else(|| names.find_map(|name| Some((meant(&name.value)?, name.place))))?;
    Some((answer(&setup, named), place))
}

/// Whether a cursor touches the place.
pub fn stands_at(place: &Place, path: &str, offset: usize) -> bool {
    let Span { start, end } = place.span;
    place.path() == path && start < end && (start..=end).contains(&offset)
}

/// In running text only the id as its card writes it counts, and no bare number does.
fn card_meant<'a>(setup: &'a Setup<'_>, word: &str, path: &str) -> Option<Named<'a>> {
    let is_id = |card: &&Card| card.has_id && card.id.value == word && word.contains(char::is_alphabetic);
    let near = setup.cards.in_file(path).iter().map(|task| &*task.card);
    let far = setup.cards.tasks.iter().map(|task| &*task.card).filter(|card| card.format != Format::ListItem);
    near.chain(far).find(is_id).map(Named::Card)
}

/// The places where the readers saw a role's name, which may have several words.
fn role_names<'a>(setup: &'a Setup<'_>, path: &'a str) -> impl Iterator<Item = Located<String>> {
    let in_profile = setup.roles().filter(move |role| role.path() == path).flat_map(|role| {
        let stated = std::iter::once(&role.name).chain(&role.handoffs).cloned();
        stated.chain(role.writings().flat_map(instructions::names_in))
    });
    let in_policy = setup.policy.stated_roles().map(|(name, _)| name.clone());
    let in_cards = setup.cards.in_file(path).iter().flat_map(|task| task.card.role_names()).cloned();
    in_profile.chain(in_cards).chain(in_policy).chain(setup.instructions.names())
}

/// Those that a host would load where the file is, if there are any; the file's own role first.
fn roles_meant<'a>(setup: &'a Setup<'_>, name: &str, path: &str) -> Option<Named<'a>> {
    let (near, far): (Vec<_>, Vec<_>) = setup.roles_named(name).partition(|role| paths::is_within(path, &role.scope));
    let mut roles = if near.is_empty() { far } else { near };
    roles.sort_by_key(|role| role.path() != path);
    (!roles.is_empty()).then_some(Named::Roles(roles))
}

/// The name or id that `offset` is in or at the end of; empty if there is none.
pub fn word_around(text: &str, offset: usize) -> Span {
    let is_part = |character: char| character.is_alphanumeric() || matches!(character, '-' | '_');
    let (before, after) = text.split_at(text.floor_char_boundary(offset));
    let (start, end) = (before.trim_end_matches(is_part).len(), text.len() - after.trim_start_matches(is_part).len());
    // At its ends, those two marks are a bullet or emphasis.
    let start = (end - text[start..end].trim_start_matches(['-', '_']).len()).min(before.len());
    Span::new(start, (start + text[start..end].trim_end_matches(['-', '_']).len()).max(before.len()))
}
