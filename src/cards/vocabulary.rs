//! The labels and words of cards: one built-in file per language, and what the policy adds.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::LazyLock;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Deserialize;

use super::text::{self, fold};
use crate::data;
use crate::failure::{Failure, Result};
use crate::keyword::Keyword;
use crate::model::card::{Field, Mark, Risk, Status};
use crate::model::policy::CardPolicy;
use crate::model::split_camel_case;
use crate::source::Located;
use crate::syntax::typed::Table;

const LANGUAGES: &[data::Embedded] = include!(concat!(env!("OUT_DIR"), "/card-words.rs"));

/// Bytes in a label, with its markup and notes.
pub const LONGEST_LABEL: usize = 120;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Label {
    pub field: Field,
    pub fit: Fit,
}

/// How surely a label means its field.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Sure,
    Fallback,
    Lookalike,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Column {
    Criterion,
    Number,
    Proof,
    Result,
    Status,
    Role,
    Note,
    Rev,
    Date,
    /// The status that a step leaves behind.
    Earlier,
}

/// The word lists of `words/en.toml`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum List {
    Formal,
    Approval,
    AfterStatus,
    Yes,
    Nothing,
    Awaited,
    Negations,
    Giving,
    Joiners,
    RoleFillers,
    RiskFillers,
    Actions,
    Agents,
    IdWords,
    All,
    OwnSections,
    OtherSections,
    Remarks,
    ReadOnly,
    Edits,
    Reads,
    Into,
    Sources,
    Tellers,
    Telling,
    Confirming,
    Failures,
    Counted,
    Foreseen,
    Vague,
    Tools,
    TemplateNames,
    CardNames,
    IndexNames,
    ReportNames,
    ReportAuthors,
    ReportFolders,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Language {
    labels: BTreeMap<Field, String>,
    lookalikes: BTreeMap<Field, String>,
    fallbacks: BTreeMap<Field, String>,
    statuses: BTreeMap<Status, String>,
    risks: BTreeMap<Risk, String>,
    results: BTreeMap<Mark, String>,
    columns: BTreeMap<Column, String>,
    lists: BTreeMap<List, String>,
}

/// Everything that one word or phrase can mean.
#[derive(Debug, Clone, Copy, Default)]
pub struct Meaning {
    label: Option<Label>,
    pub status: Option<Status>,
    pub risk: Option<Risk>,
    pub result: Option<Mark>,
    pub column: Option<Column>,
    lists: u64,
}

impl Meaning {
    pub fn is_in(self, list: List) -> bool {
        self.lists & (1 << list as u32) != 0
    }
}

static FILES: LazyLock<Vec<Language>> = LazyLock::new(|| LANGUAGES.iter().map(|file| data::load(file.json)).collect());

static STATUS_NAMES: LazyLock<Vec<String>> = LazyLock::new(|| Status::NAMES.iter().map(|name| fold(name)).collect());

static MEANINGS: LazyLock<FxHashMap<&str, Meaning>> = LazyLock::new(|| {
    fn each<K: Copy>(lists: &BTreeMap<K, String>) -> impl Iterator<Item = (&str, K)> {
        lists.iter().flat_map(|(key, words)| words.split_ascii_whitespace().map(|word| (word, *key)))
    }
    fn named<K: Keyword>() -> impl Iterator<Item = (&'static str, K)> {
        K::ALL.iter().map(|key| (key.name(), *key))
    }
    let mut all: FxHashMap<&str, Meaning> = FxHashMap::with_capacity_and_hasher(1500, FxBuildHasher);
    let mut set = |word, change: &dyn Fn(&mut Meaning)| change(all.entry(word).or_default());
    named().for_each(|(word, field)| set(word, &|it| it.label = Some(Label { field, fit: Fit::Sure })));
    named().for_each(|(word, risk)| set(word, &|it| it.risk = Some(risk)));
    STATUS_NAMES.iter().zip(Status::ALL).for_each(|(word, status)| set(word, &|it| it.status = Some(*status)));
    for file in FILES.iter() {
        let labels = [(&file.labels, Fit::Sure), (&file.fallbacks, Fit::Fallback), (&file.lookalikes, Fit::Lookalike)];
        for (lists, fit) in labels {
            each(lists).for_each(|(word, field)| set(word, &|it| it.label = Some(Label { field, fit })));
        }
        each(&file.statuses).for_each(|(word, status)| set(word, &|it| it.status = Some(status)));
        each(&file.risks).for_each(|(word, risk)| set(word, &|it| it.risk = Some(risk)));
        each(&file.results).for_each(|(word, result)| set(word, &|it| it.result = Some(result)));
        each(&file.columns).for_each(|(word, column)| set(word, &|it| it.column = Some(column)));
        each(&file.lists).for_each(|(word, list)| set(word, &|it| it.lists |= 1 << list as u32));
    }
    all
});

/// The built-in meaning of a folded word or phrase.
pub fn meaning(folded: &str) -> Meaning {
    MEANINGS.get(folded).copied().unwrap_or_default()
}

/// Whether the whole text is one of a list's entries.
pub fn is_in(list: List, text: &str) -> bool {
    text.len() <= LONGEST_LABEL && meaning(&fold(text)).is_in(list)
}

/// Whether the first word of a text is one of a list's entries.
pub fn starts_with(list: List, text: &str) -> bool {
    text::words(text).next().is_some_and(|word| is_in(list, word))
}

/// Whether a value says that there is none: it is empty, a dash, `none` and the like.
pub fn is_nothing(text: &str) -> bool {
    !text.contains(char::is_alphanumeric) || is_in(List::Nothing, text)
}

/// The policy's labels and status words, over the built-in ones.
#[derive(Debug, Default)]
pub struct Vocabulary {
    labels: BTreeMap<String, Field>,
    statuses: BTreeMap<String, Status>,
}

impl Vocabulary {
    pub fn new(policy: &CardPolicy) -> Result<Self> {
        Ok(Self { labels: added(&policy.labels, "field")?, statuses: added(&policy.statuses, "status")? })
    }

    /// Differs between vocabularies that may read a card differently.
    pub fn fingerprint(&self) -> u64 {
        FxBuildHasher.hash_one((&self.labels, &self.statuses))
    }

    /// Numbering, markup and a note in brackets don't count, and of `Owner / Implementer` the surer half does.
    pub fn label(&self, written: &str) -> Option<Label> {
        let find = |part: &str| {
            let folded = fold(text::before_brackets(part));
            let folded = folded.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_');
            let own = self.labels.get(folded).map(|&field| Label { field, fit: Fit::Sure });
            own.or_else(|| meaning(folded).label)
        };
        if written.len() > LONGEST_LABEL {
            return None;
        }
        let halves = || written.split_once('/').map(|(left, right)| [left, right].map(find));
        let in_camel_case = || (!written.contains(' ')).then(|| find(&split_camel_case(written)))?;
        find(written).or_else(in_camel_case).or_else(|| halves()?.into_iter().flatten().min_by_key(|label| label.fit))
    }

    pub fn status(&self, folded: &str) -> Option<Status> {
        self.statuses.get(folded).copied().or_else(|| meaning(folded).status)
    }
}

fn added<K: Keyword>(table: &Table<String, Vec<Located<String>>>, what: &str) -> Result<BTreeMap<String, K>> {
    let mut added = BTreeMap::new();
    for (name, words) in &table.0 {
        let key = K::ALL.iter().find(|key| fold(key.name()) == fold(&name.value)).ok_or_else(|| {
            Failure::in_file(name.place.clone(), format!("a card has no {what} `{}`", name.value))
                .suggesting(&name.value, K::NAMES.iter().copied())
        })?;
        for word in words {
            let fault = |message: String| Err(Failure::in_file(word.place.clone(), message));
            match fold(&word.value) {
                folded if folded.is_empty() => return fault("this has no letter or digit to match".into()),
                folded => match added.insert(folded, *key) {
                    Some(other) if other.name() != key.name() => {
                        return fault(format!("`{}` already stands for `{}`", word.value, other.name()));
                    }
                    _ => {}
                },
            }
        }
    }
    Ok(added)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_word_is_in_folded_form() {
        let unfolded: Vec<_> = MEANINGS.keys().filter(|word| fold(word) != **word).collect();
        assert!(unfolded.is_empty(), "{unfolded:?}");
    }

    #[test]
    fn a_label_is_matched_whole() {
        let field = |label| Vocabulary::default().label(label).map(|label| label.field);
        assert_eq!(field("2.1 **Разрешённые пути** (запись)"), Some(Field::Paths));
        assert_eq!(field("Owner / Implementer"), Some(Field::Executor));
        assert_eq!(field("Dependencies added"), None);
    }
}
