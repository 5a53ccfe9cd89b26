//! Where cards are, and what a file's name says that it is.

use super::vocabulary::{self, List};
use super::{ids, text};
use crate::model::policy::CardPolicy;
use crate::paths;
use crate::workspace::{Files, FolderLinks};

/// Each folder, with the end of the names of the cards in it.
const USUAL_PLACES: [(&str, &str); 8] = [
    ("tasks", ""),
    ("docs/tasks", ""),
    ("backlog/tasks", ""),
    ("backlog/completed", ""),
    (".backlog/tasks", ""),
    (".planning/phases", "PLAN.md"),
    ("specs", "tasks.md"),
    (".specify/specs", "tasks.md"),
];

/// Where reports are that don't lie beside their cards.
const REPORT_PLACES: [&str; 3] = ["docs/reviews", "docs/reports", "docs/verification"];

const MARKDOWN: [&str; 3] = ["md", "markdown", "mdx"];

/// What else is read as a card where the policy names it.
const DATA: [&str; 4] = ["yaml", "yml", "json", "txt"];

#[derive(Debug, PartialEq, Eq)]
pub enum Name {
    Card,
    /// A template or an index.
    NoCard,
    /// It has a word such as `review` at one end, which a card's title may have too.
    Report {
        /// The key of the rest of the name.
        subject: String,
        /// Capitals, the folder or the lack of any other word show that it is no card.
        is_certain: bool,
    },
}

pub fn candidates(files: &Files<'_>, policy: &CardPolicy) -> Vec<String> {
    let mut found = match &policy.paths {
        Some(stated) => files.matching(&stated.value.globs),
        None => USUAL_PLACES.iter().flat_map(|(folder, end)| files.below(folder, end, FolderLinks::Follow)).collect(),
    };
    found.retain(|path| has_extension(path, &MARKDOWN) || (policy.paths.is_some() && has_extension(path, &DATA)));
    found.sort_unstable();
    found
}

pub fn distant_reports(files: &Files<'_>) -> impl Iterator<Item = String> {
    REPORT_PLACES.iter().flat_map(|folder| files.below(folder, ".md", FolderLinks::Skip))
}

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|one| one.eq_ignore_ascii_case(own)))
}

impl Name {
    pub fn of(path: &str) -> Self {
        let (stem, folder) = (paths::stem(path), paths::file_name(paths::parent(path)));
        let words: Vec<_> = text::words(stem).collect();
        let is = |list| move |word: &&str| vocabulary::is_in(list, word);
        let is_shouted = |word: &&str| !word.contains(char::is_lowercase);
        let is_zero = |word: &&str| word.bytes().all(|byte| byte == b'0');
        // `T-7-email-template.md` is a card.
        let is_generic = |word: &&str| is(List::TemplateNames)(word) || is(List::CardNames)(word) || is_zero(word);
        let names_template = words.iter().any(is(List::TemplateNames)) && words.iter().all(is_generic);
        let shouts_template = words.iter().filter(|word| is_shouted(word)).any(is(List::TemplateNames));
        let is_template =
            names_template || (shouts_template && ids::leading(stem).is_none()) || is(List::TemplateNames)(&folder);
        let is_index = words.iter().any(is(List::IndexNames))
            && words.iter().all(|word| {
                is(List::IndexNames)(word) || is(List::CardNames)(word) || is_zero(word) || word.len() == 2
            });
        let is_cards_folder = ids::leading(folder).is_some_and(|id| id.starts_with(char::is_uppercase));
        let is_index = is_index && !(is_cards_folder && ["readme", "index"].contains(&text::fold(stem).as_str()));
        if is_template || (is_index && ids::leading(stem).is_none_or(|id| is_zero(&id))) {
            return Self::NoCard;
        }
        let is_round = |word: &&str| word.strip_prefix(['r', 'v']).is_some_and(|number| number.parse::<u8>().is_ok());
        let is_telling = |word: &&&str| is(List::ReportNames)(word) || is_round(word);
        let lead = words.iter().take_while(is_telling).count();
        let end = words.len() - words[lead..].iter().rev().take_while(is_telling).count();
        let in_report_folder = is(List::ReportFolders)(&folder);
        let mut telling = words[..lead].iter().chain(&words[end..]).filter(|word| !is_round(word)).peekable();
        if telling.peek().is_none() && !in_report_folder {
            return Self::Card;
        }
        let is_certain = in_report_folder || lead == end || telling.any(|word| is_shouted(word) && word.len() > 2);
        Self::Report { subject: ids::key(&words[lead..end].join("-")), is_certain }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_in_a_cards_title_does_not_hide_it() {
        for path in ["TEMPLATE.md", "task_template.md", "templates/bug.md", "README.ru.md", "000-index.md"] {
            assert_eq!(Name::of(path), Name::NoCard, "{path}");
        }
        for path in ["T-7-email-template.md", "fix-status.md", "12-status.md"] {
            assert_eq!(Name::of(path), Name::Card, "{path}");
        }
        assert_eq!(Name::of("CODE-REVIEW-204-r1.md"), Name::Report { subject: "204".into(), is_certain: true });
        assert_eq!(Name::of("T-7.report.md"), Name::Report { subject: "t7".into(), is_certain: false });
    }
}
