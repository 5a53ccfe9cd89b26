//! The built-in table, indexed by program. Rows stay text until a command of their program comes up.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::data;
use crate::model::Action;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Shells,
    Runners,
    LineLists,
    ScriptVerbs,
    Scripts,
    ScriptLists,
    Harmless,
    Values,
    #[serde(skip)]
    Performs(Action),
}

#[derive(Debug, Clone, Copy)]
pub struct Row {
    pub kind: Kind,
    pub typical: bool,
    /// It counts when written out, but no shorter prefix is completed to it.
    pub exotic: bool,
    pub programs: &'static str,
    rest: &'static str,
}

impl Row {
    fn read(kind: Kind, line: &'static str) -> Self {
        let (typical, exotic) = (line.starts_with('+'), line.starts_with('?'));
        let line = if typical || exotic { &line[2..] } else { line };
        let (programs, rest) = line.split_at(line.bytes().position(|byte| byte == b' ').unwrap_or(line.len()));
        Self { kind, typical, exotic, programs, rest }
    }

    pub fn parts(&self) -> impl Iterator<Item = &'static str> + Clone + use<> {
        self.rest.split_ascii_whitespace().take_while(|part| *part != ":")
    }

    /// Arguments that make a natural command of the row.
    pub fn examples(&self) -> Vec<Vec<String>> {
        let examples = self.rest.split_once(" : ").map(|(_, examples)| examples.split(", "));
        examples.into_iter().flatten().filter_map(shlex::split).collect()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Text {
    actions: BTreeMap<Action, String>,
    rows: BTreeMap<Kind, String>,
    sets: BTreeMap<String, String>,
}

static TEXT: LazyLock<Text> = LazyLock::new(|| data::table!("commands/table"));

struct Index {
    rows: Vec<Row>,
    /// Each program's rows form a list in `links`, which spares an allocation for each program.
    first: FxHashMap<&'static str, u16>,
    links: Vec<(u16, Option<u16>)>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let actions = TEXT.actions.iter().map(|(action, text)| (Kind::Performs(*action), text));
    let sections = TEXT.rows.iter().map(|(kind, text)| (*kind, text)).chain(actions);
    let rows: Vec<_> = sections.flat_map(|(kind, text)| text.lines().map(move |line| Row::read(kind, line))).collect();
    let mut first = FxHashMap::with_capacity_and_hasher(rows.len(), Default::default());
    let mut links = Vec::with_capacity(rows.len() * 3);
    for (number, row) in rows.iter().enumerate().rev() {
        for program in choices(row.programs) {
            let next = first.insert(program, links.len() as u16);
            links.push((number as u16, next));
        }
    }
    Index { rows, first, links }
});

/// The alternatives of `a|b|c`.
pub fn choices(text: &str) -> impl Iterator<Item = &str> + Clone {
    // On pieces this short, a set of characters splits faster than a single one.
    text.split(['|'])
}

pub fn all_rows() -> &'static [Row] {
    &INDEX.rows
}

/// The rows of a program, by kind and then as written.
pub fn rows(program: &str) -> impl Iterator<Item = &'static Row> + use<> {
    let link = |at: u16| INDEX.links[usize::from(at)];
    std::iter::successors(INDEX.first.get(program).copied().map(link), move |(_, next)| next.map(link))
        .map(|(row, _)| &INDEX.rows[usize::from(row)])
}

pub fn set(name: &str) -> impl Iterator<Item = &'static str> + Clone + use<> {
    TEXT.sets.get(name).map_or("", String::as_str).split_ascii_whitespace()
}

/// The table's name for the program that a word starts: `C:\bin\NPM.cmd`, `vercel@latest` and `python3.12` have one.
pub fn program(word: &str) -> Option<&'static str> {
    let mut buffer = [0; 32];
    let file = word.rsplit(['/', '\\']).next()?.split('@').next().filter(|file| *file != "*")?;
    let lower = buffer.get_mut(..file.len())?;
    lower.copy_from_slice(file.as_bytes());
    lower.make_ascii_lowercase();
    let name = str::from_utf8(lower).ok()?;
    let name = [".exe", ".cmd", ".bat"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let has_version = name.ends_with(|c: char| c.is_ascii_digit()) && name.contains('.');
    let find = |name| INDEX.first.get_key_value::<str>(name).map(|(name, _)| *name);
    find(name).or_else(|| find(unversioned).filter(|_| has_version))
}
