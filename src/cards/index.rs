//! Cards by id.

use rustc_hash::FxHashMap;

use super::ids;
use crate::model::card::{Card, Format};
use crate::paths;

#[derive(Debug, Default)]
pub struct Index {
    /// By scope and key. Each card is under its scope and under the empty one.
    by_id: FxHashMap<(String, String), Vec<usize>>,
    by_alias: FxHashMap<String, Vec<usize>>,
}

/// Where an id is looked for first. Every task list counts from T001, so its ids mean nothing outside it.
fn scope(card: &Card) -> String {
    if card.format == Format::ListItem { card.path().to_owned() } else { [paths::parent(card.path()), "/"].concat() }
}

impl Index {
    pub fn add(&mut self, at: usize, card: &Card) {
        let key = ids::key(&card.id.value);
        for alias in card.aliases.iter().map(|alias| ids::key(alias)).filter(|alias| *alias != key) {
            let cards = self.by_alias.entry(alias).or_default();
            cards.extend((cards.last() != Some(&at)).then_some(at));
        }
        self.by_id.entry((scope(card), key.clone())).or_default().push(at);
        if card.format == Format::ListItem {
            self.by_alias.entry(key).or_default().push(at);
        } else {
            self.by_id.entry((String::new(), key)).or_default().push(at);
        }
    }

    fn in_scope(&self, scope: String, id: &str) -> Option<&[usize]> {
        self.by_id.get(&(scope, ids::key(id))).map(Vec::as_slice)
    }

    /// The cards with this id; failing that, those with such a title or file name.
    pub fn all(&self, id: &str) -> &[usize] {
        let by_alias = || self.by_alias.get(&ids::key(id)).map(Vec::as_slice);
        self.in_scope(String::new(), id).or_else(by_alias).unwrap_or_default()
    }

    pub fn find(&self, id: &str, from: &Card) -> Option<usize> {
        // A GSD plan may call another of its phase by its number alone.
        let phase = from.id.value.rsplit_once('-').filter(|_| from.format == Format::Plan);
        let in_phase = || self.in_scope(scope(from), &format!("{}-{id}", phase?.0));
        let anywhere = || (from.format != Format::ListItem).then(|| self.all(id));
        only(self.in_scope(scope(from), id).or_else(in_phase).or_else(anywhere)?)
    }

    /// An earlier card with the same id.
    pub fn twin(&self, at: usize, card: &Card) -> Option<usize> {
        let namesakes = self.in_scope(String::new(), &card.id.value).filter(|_| card.has_id)?;
        namesakes.first().copied().filter(|first| *first != at)
    }
}

pub fn only(found: &[usize]) -> Option<usize> {
    if let [only] = found { Some(*only) } else { None }
}
