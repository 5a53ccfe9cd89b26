//! Which role and which file before a change is which after it.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Role, fold_name};
use crate::setup::Setup;

pub struct Pairing<'a> {
    /// Before and after. A role that is new or gone has only one.
    pub roles: Vec<(Option<&'a Role>, Option<&'a Role>)>,
    /// The new path of each file that has moved.
    moved: FxHashMap<String, String>,
    /// The new name of each role that has one, both folded.
    pub renamed: FxHashMap<String, String>,
}

impl<'a> Pairing<'a> {
    pub fn new(before: &'a Setup<'_>, after: &'a Setup<'_>) -> Self {
        let (mut old, mut new): (Vec<_>, Vec<_>) = (before.roles().collect(), after.roles().collect());
        let said = |text: &'a Option<std::sync::Arc<crate::model::Writing>>| {
            Some(text.as_ref()?.passage.text().trim()).filter(|text| !text.is_empty())
        };
        // From the surest sign to the weakest.
        let pairs = [
            take_alike(&mut old, &mut new, |role| Some((role.host, role.path(), fold_name(&role.name.value)))),
            take_alike(&mut old, &mut new, |role| Some((role.host, &role.scope, fold_name(&role.name.value)))),
            take_alike(&mut old, &mut new, |role| {
                Some((role.host, said(&role.instructions)?, said(&role.description)))
            }),
            take_alike(&mut old, &mut new, |role| (!is_in_config(role)).then(|| (role.host, role.path()))),
        ]
        .concat();
        let is_gone = |path: &str| after.files.kind(path).is_none();
        let mut moved: FxHashMap<_, _> = pairs
            .iter()
            .map(|(old, new)| (old.path(), new.path()))
            .filter(|(old, new)| old != new && is_gone(old))
            .collect();
        let (old_files, new_files) = (before.files.checked(), after.files.checked());
        let old_paths: FxHashSet<_> = old_files.iter().map(|file| &file.path).collect();
        let mut added: Vec<_> = new_files.iter().filter(|file| !old_paths.contains(&file.path)).collect();
        let mut gone: Vec<_> = old_files.iter().filter(|file| !added.is_empty() && is_gone(&file.path)).collect();
        let same_text = take_alike(&mut gone, &mut added, |file| Some(&file.text));
        moved.extend(same_text.into_iter().map(|(old, new)| (old.path.as_str(), new.path.as_str())));
        let roles = pairs.iter().map(|&(old, new)| (Some(old), Some(new)));
        let alone = old.into_iter().map(|old| (Some(old), None)).chain(new.into_iter().map(|new| (None, Some(new))));
        let moved = moved.into_iter().map(|(old, new)| (old.to_owned(), new.to_owned())).collect();
        let folded = |role: &Role| fold_name(&role.name.value).into_owned();
        let lost_name = pairs.iter().filter(|(old, _)| after.roles_named(&old.name.value).next().is_none());
        let renamed = lost_name.map(|(old, new)| (folded(old), folded(new))).collect();
        Self { roles: roles.chain(alone).collect(), moved, renamed }
    }

    /// Folded.
    pub fn new_name(&self, old: &str) -> String {
        let old = fold_name(old);
        self.renamed.get(&*old).map_or_else(|| old.to_string(), String::clone)
    }

    pub fn new_path<'p>(&'p self, old: &'p str) -> &'p str {
        self.moved.get(old).map_or(old, String::as_str)
    }

    pub fn moves(&self) -> impl Iterator<Item = (&str, &str)> {
        self.moved.iter().map(|(old, new)| (old.as_str(), new.as_str()))
    }
}

/// Such a role shares its file with others.
fn is_in_config(role: &Role) -> bool {
    role.path().ends_with("config.toml") || role.path().contains(".json")
}

/// Takes the items with equal keys out of both lists, in pairs.
fn take_alike<T: Copy, K: Hash + Eq>(old: &mut Vec<T>, new: &mut Vec<T>, key: impl Fn(T) -> Option<K>) -> Vec<(T, T)> {
    let mut waiting: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
    for (at, key) in old.iter().enumerate().filter(|_| !new.is_empty()).filter_map(|(at, &item)| Some((at, key(item)?)))
    {
        waiting.entry(key).or_default().push_back(at);
    }
    let (mut pairs, mut is_taken) = (Vec::new(), vec![false; old.len()]);
    new.retain(|&item| {
        let found = key(item).and_then(|key| waiting.get_mut(&key)?.pop_front());
        pairs.extend(found.map(|at| (old[at], item)));
        found.map(|at| is_taken[at] = true).is_none()
    });
    let mut is_taken = is_taken.into_iter();
    old.retain(|_| is_taken.next() != Some(true));
    pairs
}
