//! Which cards are declared parallel, and where their paths meet.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::search::{self, Found};
use super::{Area, Task};
use crate::paths;
use crate::source::{Located, Place};

/// Other cards that one card is shown to meet. Once those are dealt with, the next ones show.
const MOST_PARTNERS: usize = 3;

/// Two patterns of two cards that can, or may, match one path.
pub struct Meeting<'a> {
    /// The later card, then the earlier.
    pub cards: [usize; 2],
    pub patterns: [&'a Place; 2],
    /// `None` if the patterns are too complex to tell.
    pub path: Option<String>,
    /// What declares the cards parallel.
    pub declared: &'a Place,
}

/// For each open card, the open cards that it names as parallel or that name it, in order, each with that name.
pub fn partners<'a>(tasks: &'a [Task], is_open: &[bool]) -> Vec<Vec<(usize, &'a Place)>> {
    let mut partners = vec![Vec::new(); tasks.len()];
    for (at, task) in tasks.iter().enumerate().filter(|(at, _)| is_open[*at]) {
        for (other, name) in task.parallel_with.iter().zip(&task.card.parallel_with) {
            if let Some(other) = other.filter(|&other| is_open[other] && other != at) {
                partners[at].push((other, &name.place));
                partners[other].push((at, &name.place));
            }
        }
    }
    for named in &mut partners {
        named.sort_by_key(|(other, _)| *other);
        named.dedup_by_key(|(other, _)| *other);
    }
    partners
}

pub fn meetings<'a>(tasks: &'a [Task], is_open: &[bool], partners: &[Vec<(usize, &'a Place)>]) -> Vec<Meeting<'a>> {
    let named = partners.par_iter().enumerate().flat_map_iter(|(at, partners)| {
        let earlier = partners.iter().take_while(move |(other, _)| *other < at);
        let found = earlier.map(move |&(other, declared)| sweep(tasks, &[other, at], &|_, _| Some(declared)));
        found.filter(|found| !found.is_empty()).take(MOST_PARTNERS).flatten()
    });
    let mut waves: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (at, task) in tasks.iter().enumerate().filter(|(at, _)| is_open[*at]) {
        task.card.wave.iter().for_each(|wave| waves.entry(&wave.value).or_default().push(at));
    }
    let in_wave = |at: usize, other: usize| {
        let follows = |one: usize, other| tasks[one].depends_on.contains(&Some(other));
        let is_named = partners[at].binary_search_by_key(&other, |(other, _)| *other).is_ok();
        tasks[at]
            .card
            .wave
            .as_ref()
            .map(|wave| &wave.place)
            .filter(|_| !is_named && !follows(at, other) && !follows(other, at))
    };
    named.chain(waves.par_iter().flat_map_iter(|(_, members)| sweep(tasks, members, &in_wave))).collect()
}

/// Sorts the cards' areas by where they are rooted, so that each is compared only with those around it.
fn sweep<'a>(
    tasks: &'a [Task],
    members: &[usize],
    declared: &dyn Fn(usize, usize) -> Option<&'a Place>,
) -> Vec<Meeting<'a>> {
    type Claim<'a> = (usize, &'a Located<Area>);
    let mut claims: Vec<Claim<'a>> =
        members.iter().flat_map(|&at| tasks[at].reach.areas.iter().map(move |area| (at, area))).collect();
    // With the slash first, a folder's contents follow it directly.
    let order = |(_, area): &Claim<'a>| area.value.root().bytes().map(|byte| if byte == b'/' { 0 } else { byte });
    claims.sort_by(|one, other| order(one).cmp(order(other)));
    let (mut around, mut found) = (Vec::<Claim<'a>>::new(), Vec::new());
    for claim in claims {
        while around.pop_if(|(_, outer)| !paths::is_within(claim.1.value.root(), outer.value.root())).is_some() {}
        let mut met = FxHashSet::default();
        for &outer in around.iter().filter(|(at, outer)| *at != claim.0 && outer.value.may_meet(&claim.1.value)) {
            let [later, earlier] = if claim.0 > outer.0 { [claim, outer] } else { [outer, claim] };
            let Some(declared) = declared(later.0, earlier.0).filter(|_| !met.contains(&outer.0)) else { continue };
            let holes: Vec<_> =
                [later, earlier].iter().flat_map(|&(at, area)| tasks[at].reach.holes(&area.value)).collect();
            let answer = search::find(&[&later.1.value, &earlier.1.value], &holes);
            if answer != Found::Nothing {
                let (cards, patterns) = ([later.0, earlier.0], [&later.1.place, &earlier.1.place]);
                found.push(Meeting { cards, patterns, path: answer.path(), declared });
                met.insert(outer.0);
            }
            // A pile of cards on one path needs one finding for each card, not one for each pair.
            if met.len() == MOST_PARTNERS || (met.contains(&outer.0) && outer.1.value.text == claim.1.value.text) {
                break;
            }
        }
        around.push(claim);
    }
    found
}
