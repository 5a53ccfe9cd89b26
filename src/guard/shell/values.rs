//! What the words of a line can turn into when it runs.
//!
//! `sed -n 1p "$f"` reads, unless `f` is `-i`. So each variable gets the wildest value that any part of the line
//! gives it, and only the output of commands that list names counts as tame.

use rustc_hash::FxHashMap;

use super::options::Sorted;
use super::table::{Operands, TABLE, Usages, has};
use crate::guard::is_listed;
use crate::syntax::shell::{Command, Direction, Hole, Line, Word, WordKind};

/// Variables that pass a value on from one to the next more often than this are all taken to be wild.
const MOST_ROUNDS: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Value {
    Number,
    /// No word in it starts with a dash.
    Names,
    Wild,
}

#[derive(Debug, Clone)]
pub struct Argument {
    pub text: String,
    /// How many bytes at the start of `text` reach the command as they are.
    pub known: usize,
    pub is_one_word: bool,
    /// It can yield an option that `text` doesn't show.
    pub may_hide_option: bool,
    /// The text with a digit for each variable, if all of those hold numbers.
    pub with_numbers: Option<String>,
    /// The path that it most likely names, if the line tells.
    pub likely: Option<String>,
}

impl Argument {
    pub fn plain(text: &str) -> Self {
        let (known, likely) = (text.len(), Some(text.to_owned()));
        Self { text: text.to_owned(), known, is_one_word: true, may_hide_option: false, with_numbers: None, likely }
    }

    /// Words that `xargs` or `find` will supply.
    pub fn supplied(are_names: bool) -> Self {
        Self { known: 0, is_one_word: false, may_hide_option: !are_names, likely: None, ..Self::plain("{}") }
    }

    /// This word once another program has put its input in place of `marker`.
    pub fn filled(&self, marker: &str, are_names: bool) -> Self {
        let Some(at) = self.text.find(marker).or(self.literal().is_none().then_some(0)) else { return self.clone() };
        let may_hide_option = self.may_hide_option || (at == 0 && !are_names);
        Self { known: at.min(self.known), may_hide_option, with_numbers: None, likely: None, ..self.clone() }
    }

    pub fn literal(&self) -> Option<&str> {
        (self.known == self.text.len()).then_some(&self.text)
    }

    /// The rest of the word, from an offset within its known start.
    pub fn after(&self, at: usize) -> Self {
        let rest = |text: &String| text.get(at..).map(str::to_owned);
        let (with_numbers, likely) = (self.with_numbers.as_ref().and_then(rest), self.likely.as_ref().and_then(rest));
        Self { text: self.text[at..].to_owned(), known: self.known - at, with_numbers, likely, ..*self }
    }
}

pub struct Values<'a> {
    text: &'a str,
    line: &'a Line,
    variables: FxHashMap<&'a str, Value>,
    /// What each variable most likely holds, as a path.
    paths: FxHashMap<&'a str, Option<String>>,
}

impl<'a> Values<'a> {
    pub fn of(text: &'a str, line: &'a Line) -> Self {
        let mut values = Self { text, line, variables: FxHashMap::default(), paths: FxHashMap::default() };
        for set in line.commands.iter().flat_map(|command| &command.assignments) {
            values.variables.insert(&set.name, Value::Number);
            let path = values.likely(&set.value).filter(|_| !values.paths.contains_key(set.name.as_str()));
            values.paths.insert(&set.name, path);
        }
        if (0..MOST_ROUNDS).all(|_| values.widen()) {
            values.variables.values_mut().for_each(|value| *value = Value::Wild);
        }
        values
    }

    /// Returns whether any variable got wilder.
    fn widen(&mut self) -> bool {
        let mut has_changed = false;
        for command in &self.line.commands {
            let assigned = command.assignments.iter().map(|set| (set.name.as_str(), self.value(&set.value)));
            let mut given: Vec<_> = assigned.collect();
            if let Some(at) = command.words.iter().position(|word| word.text == "read" || word.text == "export") {
                let is_names = at == 0 && command.words[0].text == "read" && self.reads_names(command);
                let names = command.words[at + 1..].iter().filter_map(|word| word.text.split('=').next());
                given.extend(names.map(|name| (name, if is_names { Value::Names } else { Value::Wild })));
            }
            for (name, value) in given {
                let old = self.variables.get(name).copied();
                self.variables.insert(name, old.map_or(value, |old| old.max(value)));
                has_changed |= old.is_none_or(|old| old < value);
            }
        }
        has_changed
    }

    fn reads_names(&self, read: &Command) -> bool {
        let splits_lines = read.words.windows(2).all(|pair| pair[0].text != "-d" || pair[1].text.is_empty())
            && read.words.iter().all(|word| !word.text.starts_with('-') || has("-r -d", &word.text));
        let mut redirections = self.line.commands.iter().flat_map(|command| &command.redirections);
        splits_lines
            && redirections.all(|other| matches!(other.direction, Direction::Write | Direction::Descriptor))
            && self.is_fed_names(read)
    }

    fn value(&self, word: &Word) -> Value {
        if !word.text.is_empty() && word.text.bytes().all(|byte| byte.is_ascii_digit()) {
            return Value::Number;
        }
        let shape = filled(word, |hole| (self.of_hole(word, hole) != Value::Wild).then(|| " ".into()));
        let is_computed = |shape: &str| word.kind >= WordKind::Expansion && may_start_with_dash(shape);
        match shape {
            Some(shape) if !shape.split_whitespace().any(|piece| piece.starts_with('-') || is_computed(piece)) => {
                Value::Names
            }
            _ => Value::Wild,
        }
    }

    fn of_hole(&self, word: &Word, hole: &Hole) -> Value {
        let source = word.text.get(hole.within.range()).unwrap_or_default();
        if source.starts_with("$(") || source.starts_with('`') {
            let is_last = |command: &&Command| {
                hole.span.contains(command.span.start) && matches!(self.gap(command.span.end, hole.span.end), ")" | "`")
            };
            let first = self.line.commands.iter().find(is_last).and_then(|last| self.lister_behind(last));
            let is_all = first.is_some_and(|first| matches!(self.gap(hole.span.start, first.span.start), "$(" | "`"));
            return if is_all { Value::Names } else { Value::Wild };
        }
        if source.starts_with(['<', '>']) {
            return Value::Names;
        }
        // Cutting the end off a name leaves a name.
        let name = variable(source).split('%').next().unwrap_or_default();
        match self.variables.get(name) {
            _ if has(&TABLE.sets.name_variables, name) => Value::Names,
            Some(value) if !is_listed(&TABLE.sets.steering_variables, name) => *value,
            _ => Value::Wild,
        }
    }

    fn gap(&self, start: usize, end: usize) -> &str {
        self.text.get(start..end).map_or("?", str::trim)
    }

    /// Whether the command's standard input is a list of names.
    pub fn is_fed_names(&self, command: &Command) -> bool {
        let is_redirected =
            command.redirections.iter().any(|own| matches!(own.direction, Direction::Read | Direction::Text));
        !is_redirected && self.feeder(command).and_then(|feeder| self.lister_behind(feeder)).is_some()
    }

    fn feeder(&self, command: &Command) -> Option<&'a Command> {
        let before = self.text.get(..command.span.start)?.trim_end();
        let before = before.strip_suffix("while").unwrap_or(before).trim_end().strip_suffix('|')?.trim_end();
        self.line.commands.iter().find(|other| other.span.end == before.len())
    }

    /// The command at the head of the pipeline that ends in `last`, if all that comes out of it is names.
    fn lister_behind(&self, last: &'a Command) -> Option<&'a Command> {
        let mut command = last;
        while self.is_among(&TABLE.name_filters, command) {
            command = self.feeder(command)?;
        }
        self.is_among(&TABLE.name_lists, command).then_some(command)
    }

    fn is_among(&self, usages: &Usages, command: &Command) -> bool {
        let arguments = self.arguments(command);
        let Some((usage, length)) = usages.find(&arguments) else { return false };
        let sorted = Sorted::read(usage, &arguments[length..], false);
        let is_listed = |name: &str| has(&usage.flags, name) || has(&usage.values, name);
        let is_word = |operand: &Argument| operand.literal().is_some_and(|text| !text.contains([' ', '\t', '\n']));
        let options_fit = match usage.refused.as_str() {
            "" => sorted.doubt.is_none() && sorted.options.iter().all(|given| is_listed(&given.name)),
            refused => arguments.iter().all(|argument| !argument.may_hide_option && !has(refused, &argument.text)),
        };
        let operands_fit = match usage.operands {
            Some(Operands::None) => sorted.operands.is_empty(),
            Some(Operands::One) => matches!(&sorted.operands[..], [only] if only.is_one_word),
            Some(_) => sorted.operands.iter().all(is_word) && arguments.iter().all(|argument| argument.text != "--"),
            None => true,
        };
        options_fit
            && operands_fit
            && (usage.needs.is_empty() || sorted.has(&usage.needs))
            && command.redirections.iter().all(|own| own.direction == Direction::Write)
    }

    pub fn arguments(&self, command: &Command) -> Vec<Argument> {
        command.words.iter().map(|word| self.argument(word)).collect()
    }

    pub fn argument(&self, word: &Word) -> Argument {
        if word.kind == WordKind::Literal {
            return Argument::plain(&word.text);
        }
        let values: Vec<_> = word.holes.iter().map(|hole| self.of_hole(word, hole)).collect();
        let splits = |hole: &Hole| {
            let source = word.text.get(hole.within.range()).unwrap_or_default();
            source.contains('@') || !(hole.is_quoted || source.starts_with(['<', '>']))
        };
        let (mut each, mut open_at) = (values.iter(), 0);
        // A line break stands where a new word can start, and a dash for a wild value.
        let shape = filled(word, |hole| {
            let is_open = splits(hole) || hole.within.start == open_at;
            open_at = if is_open { hole.within.end } else { open_at };
            let is_wild = each.next() == Some(&Value::Wild);
            Some(String::from(if !is_open {
                "\0"
            } else if is_wild {
                "\n-"
            } else {
                "\n"
            }))
        });
        let shape = shape.unwrap_or_default();
        let known = word.text.find(['$', '`', '*', '?', '[', '{', '\\', '~', '<', '>']).unwrap_or(0);
        let is_pattern = self.has_unquoted_pattern(word);
        let hides = |(at, piece): (usize, &str)| (at > 0 && piece.starts_with('-')) || may_start_with_dash(piece);
        let are_numbers = values.iter().all(|value| *value == Value::Number) && !is_pattern;
        Argument {
            text: word.text.clone(),
            known,
            is_one_word: !is_pattern && !word.holes.iter().any(splits),
            may_hide_option: shape.split('\n').enumerate().any(hides),
            with_numbers: filled(word, |_| Some("1".into())).filter(|_| are_numbers),
            likely: self.likely(word),
        }
    }

    /// Whether a glob or braces may make several words of this one.
    fn has_unquoted_pattern(&self, word: &Word) -> bool {
        let source = self.text.get(word.span.range()).unwrap_or_default();
        let is_all_quoted = source.starts_with('"') && source.ends_with('"') && {
            let quotes = |text: &str| text.matches('"').count();
            let in_holes: usize = word.holes.iter().map(|hole| quotes(self.gap(hole.span.start, hole.span.end))).sum();
            quotes(source) == in_holes + 2
        };
        !is_all_quoted && filled(word, |_| Some(String::new())).is_none_or(|rest| rest.contains(['*', '?', '[', '{']))
    }

    fn likely(&self, word: &Word) -> Option<String> {
        let path = filled(word, |hole| match word.text.get(hole.within.range())? {
            "$TMPDIR" | "${TMPDIR}" | "${TMPDIR:-/tmp}" | "$(mktemp)" | "$(mktemp -d)" => Some("/tmp/scratch".into()),
            "$$" | "$RANDOM" => Some("1".into()),
            "$PWD" | "$(pwd)" => Some(".".into()),
            source => match self.paths.get(variable(source)) {
                Some(Some(path)) => Some(path.clone()),
                // A name within a folder that is spelled out.
                _ => (hole.within.start > 0).then(|| "_".into()),
            },
        });
        const LONGEST_PATH: usize = 4096;
        path.filter(|path| {
            path.len() <= LONGEST_PATH && (word.kind == WordKind::Literal || !path.starts_with(['~', '{', '$']))
        })
    }
}

/// The word's text with something else in each hole.
fn filled(word: &Word, mut filling: impl FnMut(&Hole) -> Option<String>) -> Option<String> {
    let (mut text, mut copied) = (String::new(), 0);
    for hole in &word.holes {
        text.extend([word.text.get(copied..hole.within.start)?, &filling(hole)?]);
        copied = hole.within.end;
    }
    Some(text + word.text.get(copied..)?)
}

fn variable(expansion: &str) -> &str {
    expansion.trim_start_matches(['$', '{']).trim_end_matches('}')
}

/// Whether braces, an escape or a parameter could put a dash at the start of this text.
fn may_start_with_dash(text: &str) -> bool {
    text.starts_with(['\\', '$']) || (text.starts_with('{') && text.contains(['-', '\\', '\0']))
}
