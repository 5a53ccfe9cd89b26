//! What a role is for, as far as its name tells.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::{data, keywords};

keywords! {
    /// What a role is for. Testers and reviewers are the verifiers.
    #[derive(Default)]
    pub enum RoleKind {
        Coordinator = "coordinator",
        Advisor = "advisor",
        #[default]
        Executor = "executor",
        Tester = "tester",
        Reviewer = "reviewer",
        /// An agent outside the repository's profiles.
        External = "external",
    }
}

#[derive(Deserialize)]
struct Table {
    doers: BTreeMap<RoleKind, String>,
    activities: BTreeMap<RoleKind, String>,
    fillers: String,
    names: BTreeMap<RoleKind, String>,
}

enum Word {
    Doer(RoleKind),
    Activity(RoleKind),
    Filler,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| data::table!("model/kinds"));

static WORDS: LazyLock<FxHashMap<&str, Word>> = LazyLock::new(|| {
    let each = |lists: &'static BTreeMap<RoleKind, String>, word: fn(RoleKind) -> Word| {
        lists.iter().flat_map(move |(kind, words)| words.split_whitespace().map(move |text| (text, word(*kind))))
    };
    let fillers = TABLE.fillers.split_whitespace().map(|text| (text, Word::Filler));
    each(&TABLE.doers, Word::Doer).chain(each(&TABLE.activities, Word::Activity)).chain(fillers).collect()
});

static NAMES: LazyLock<FxHashMap<&str, RoleKind>> = LazyLock::new(|| {
    TABLE.names.iter().flat_map(|(kind, names)| names.split_whitespace().map(move |name| (name, *kind))).collect()
});

impl RoleKind {
    /// The last word that names a doer decides: a `review-fixer` fixes, and a `fix-reviewer` reviews. An activity
    /// decides only as the last word that says anything: `code-review-agent` reviews, `review-bot-config` needn't.
    pub fn of_name(name: &str) -> Self {
        let name = fold_name(&split_camel_case(name)).into_owned();
        if let Some(kind) = NAMES.get(name.as_str()) {
            return *kind;
        }
        let words =
            || name.rsplit(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(|word| WORDS.get(word));
        let doer = words().find_map(|word| if let Some(Word::Doer(kind)) = word { Some(*kind) } else { None });
        match words().find(|word| !matches!(word, Some(Word::Filler))) {
            Some(Some(Word::Activity(kind))) => doer.unwrap_or(*kind),
            _ => doer.unwrap_or_default(),
        }
    }

    pub fn is_verifier(self) -> bool {
        matches!(self, Self::Tester | Self::Reviewer)
    }
}

pub fn split_camel_case(name: &str) -> String {
    let mut split = String::with_capacity(name.len());
    for letter in name.chars() {
        if letter.is_uppercase() && split.ends_with(char::is_lowercase) {
            split.push('-');
        }
        split.push(letter);
    }
    split
}

/// The form in which names are compared across hosts, registries and cards.
pub fn fold_name(name: &str) -> Cow<'_, str> {
    if name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-') {
        return name.into();
    }
    name.trim().to_lowercase().replace(['_', ' '], "-").into()
}

#[cfg(test)]
mod tests {
    use super::RoleKind::{self, *};

    #[test]
    fn the_head_word_gives_the_kind() {
        let names = [
            ("Code_Reviewer", Reviewer),
            ("SecurityAuditor", Reviewer),
            ("code-review-agent", Reviewer),
            ("review-fixer", Executor),
            ("qa", Tester),
            ("qa-engineer", Tester),
            ("review-orchestrator", Coordinator),
            ("backend-architect", Advisor),
            ("production-release", Executor),
            ("test-data", Executor),
            ("тестировщик", Tester),
            ("Ревьюер кода", Reviewer),
            ("team_lead", Coordinator),
            ("backend-lead", Executor),
            ("review_guard", Reviewer),
        ];
        for (name, kind) in names {
            assert_eq!(RoleKind::of_name(name), kind, "{name}");
        }
    }
}
