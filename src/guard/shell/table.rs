//! The table of what commands do to files.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::values::Argument;
use crate::data;

pub static TABLE: LazyLock<Table> = LazyLock::new(|| data::table!("guard/shell/table"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Table {
    pub sets: Sets,
    pub prefixes: Usages,
    pub readers: Usages,
    pub editors: Usages,
    pub name_lists: Usages,
    pub name_filters: Usages,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Sets {
    pub plain: String,
    pub versioned: String,
    pub system_folders: String,
    pub harmless_variables: String,
    pub steering_variables: String,
    pub name_variables: String,
    pub interpreters: String,
    pub writing_code: String,
    pub scratch_code: String,
}

#[derive(Deserialize)]
pub struct Usages(BTreeMap<String, Usage>);

/// Lists of options, kept apart by blanks.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Usage {
    pub closed: bool,
    pub flags: String,
    pub values: String,
    pub refused: String,
    pub outputs: String,
    pub in_place: String,
    pub needs: String,
    pub unless: String,
    /// Before the first operand, these make it read any operands.
    pub lists_with: String,
    /// These change the folder that it runs in.
    pub moves: String,
    /// The values of these must be among `choices`.
    pub limited: String,
    pub choices: String,
    pub operands: Option<Operands>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Operands {
    Read,
    None,
    /// A second one would be written.
    One,
    /// One, with a dot in it.
    Key,
    /// Literal, and without blanks.
    Words,
    DateFormat,
    Format,
    Expression,
    SedScript,
    AwkProgram,
    FindExpression,
    Test,
    Folder,
    Variables,
    Exports,
    Command,
    DurationAndCommand,
    /// A command that gets more arguments from standard input.
    FedCommand,
    Line,
    Written,
    /// All but the first are written.
    RestWritten,
    MadeFolders,
    Copied,
    Moved,
    Dd,
}

impl Operands {
    /// Whether options after the first operand are someone else's.
    pub fn ends_options(self) -> bool {
        use Operands::*;
        matches!(self, Format | AwkProgram | Command | DurationAndCommand | FedCommand | Line)
    }
}

impl Usages {
    /// The entry with the longest key that the command starts with, and the number of that key's words.
    pub fn find(&self, command: &[Argument]) -> Option<(&Usage, usize)> {
        let length = |key: &str| {
            let mut words = command.iter().map(Argument::literal);
            key.split(' ').try_fold(0, |count, choices| {
                let word = words.next()??;
                choices.split('|').any(|choice| choice == word).then_some(count + 1)
            })
        };
        self.0.iter().filter_map(|(key, usage)| Some((usage, length(key)?))).max_by_key(|(_, length)| *length)
    }
}

pub fn has(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}
