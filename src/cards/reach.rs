//! The paths that one card can write.

use super::area::Area;
use super::search::{self, Found};
use crate::model::card::{Card, PathList};
use crate::paths;
use crate::source::{Located, Place};
use crate::workspace::Files;

#[derive(Debug, Default)]
pub struct Reach {
    pub areas: Vec<Located<Area>>,
    /// Entries that are prose, placeholders, malformed or outside the repository.
    pub unclear: Vec<Place>,
    exceptions: Vec<Area>,
    forbidden: Vec<Area>,
}

impl Reach {
    pub(super) fn of(card: &Card, files: &Files<'_>) -> Self {
        let Some(list) = card.writes() else { return Self::default() };
        let usable =
            |patterns: &[Located<String>]| patterns.iter().filter_map(|it| Area::new(&it.value, files)).collect();
        let mut reach = Self {
            areas: Vec::with_capacity(list.patterns.len()),
            unclear: list.unclear.clone(),
            exceptions: usable(&list.exceptions),
            forbidden: card.forbidden.as_ref().map(|PathList { patterns, .. }| usable(patterns)).unwrap_or_default(),
        };
        for pattern in &list.patterns {
            match Area::new(&pattern.value, files) {
                Some(area) => reach.areas.push(pattern.place.clone().holding(area)),
                None => reach.unclear.push(pattern.place.clone()),
            }
        }
        reach
    }

    /// What is taken out of one of its areas. A forbidden folder around an allowed one means "the rest of it".
    pub(super) fn holes<'a>(&'a self, area: &'a Area) -> impl Iterator<Item = &'a Area> {
        let surrounds = |outer: &&Area| outer.is_plain() && paths::is_within(area.root(), outer.root());
        self.exceptions.iter().chain(self.forbidden.iter().filter(move |outer| !surrounds(outer)))
    }

    pub fn covers(&self, path: &str) -> bool {
        let holds = |area: &Area| search::covers(area, path) == Some(true);
        self.areas.iter().any(|area| holds(&area.value) && !self.holes(&area.value).any(holds))
    }

    /// Each of its areas that reaches outside all of `bounds`, with such a path.
    pub fn beyond<'a>(&'a self, bounds: &'a [Area]) -> impl Iterator<Item = Located<String>> {
        self.areas.iter().filter_map(|area| {
            let except: Vec<_> = bounds.iter().chain(self.holes(&area.value)).collect();
            Some(area.place.clone().holding(search::find(&[&area.value], &except).path()?))
        })
    }

    /// The first of its areas that may meet `other`, with a path in both if one was found.
    pub fn meeting(&self, other: &Area) -> Option<Located<String>> {
        self.areas.iter().find_map(|area| {
            match search::find(&[&area.value, other], &self.holes(&area.value).collect::<Vec<_>>()) {
                Found::Path(path) => Some(area.place.clone().holding(path)),
                Found::Unknown => Some(area.place.clone().holding(area.place.text().to_owned())),
                Found::Nothing => None,
            }
        })
    }
}
