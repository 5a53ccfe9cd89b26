//! A command's words, sorted into options and operands.

use super::table::{self, Kind, Row};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Flag<'a> {
    /// Without its dashes.
    pub name: &'a str,
    pub value: Option<&'a str>,
    pub at: usize,
}

#[derive(Debug, Clone)]
pub struct Invocation<'a> {
    pub words: &'a [String],
    /// Empty for a program that the table doesn't know.
    pub program: &'static str,
    pub flags: Vec<Flag<'a>>,
    /// Positions in `words`.
    pub operands: Vec<usize>,
    /// The last word is an option that still needs its value.
    pub lacks_value: bool,
}

impl<'a> Invocation<'a> {
    /// `None` if the words hold nothing but `NAME=value`.
    pub fn read(words: &'a [String]) -> Option<Self> {
        let words = &words[words.iter().position(|word| !is_assignment(word))?..];
        let program = table::program(&words[0]).unwrap_or_default();
        let mut call = Self { words, program, flags: Vec::new(), operands: Vec::new(), lacks_value: false };
        let mut rest = words.iter().enumerate().skip(1);
        while let Some((at, word)) = rest.next() {
            if word == "--" {
                call.operands.extend(rest.by_ref().map(|(at, _)| at));
            } else if word.len() > 1 && word.starts_with('-') {
                if call.add_flags(word, at) {
                    let value = rest.next().map(|(_, value)| value.as_str());
                    call.lacks_value = value.is_none();
                    call.flags.last_mut().into_iter().for_each(|flag| flag.value = value);
                }
            } else if !(word.starts_with('+') && call.operands.is_empty()) {
                call.operands.push(at);
            }
        }
        Some(call)
    }

    /// Returns whether the next word is the value of the last flag.
    fn add_flags(&mut self, word: &'a str, at: usize) -> bool {
        let letters = word.trim_start_matches('-');
        if word.starts_with("--") || self.is_in("single-dash") {
            let (name, value) = letters.split_once('=').map_or((letters, None), |(name, value)| (name, Some(value)));
            self.flags.push(Flag { name, value, at });
            return value.is_none() && self.takes_value(name);
        }
        for (start, letter) in letters.char_indices() {
            let (name, rest) = letters[start..].split_at(letter.len_utf8());
            if self.takes_value(name) || rest.starts_with('=') {
                let value = (!rest.is_empty()).then(|| rest.strip_prefix('=').unwrap_or(rest));
                self.flags.push(Flag { name, value, at });
                return value.is_none();
            }
            self.flags.push(Flag { name, value: None, at });
        }
        false
    }

    fn takes_value(&self, name: &str) -> bool {
        self.rows().filter(|row| row.kind == Kind::Values).flat_map(Row::parts).any(|option| is_named(option, name))
    }

    pub fn rows(&self) -> impl Iterator<Item = &'static Row> + use<> {
        table::rows(self.program)
    }

    pub fn is_in(&self, set: &str) -> bool {
        table::set(set).any(|program| program == self.program)
    }

    pub fn operands(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.operands.iter().map(|at| self.words[*at].as_str())
    }

    /// The words from the operand with this number on.
    pub fn tail(&self, operand: usize) -> &'a [String] {
        self.operands.get(operand).map_or(&[], |at| &self.words[*at..])
    }

    /// The command without `tail(operand)`, whose options belong to another program.
    pub fn head(&self, operand: usize) -> Self {
        let end = self.words.len() - self.tail(operand).len();
        Self {
            words: &self.words[..end],
            program: self.program,
            flags: self.flags.iter().copied().take_while(|flag| flag.at < end).collect(),
            operands: self.operands.iter().copied().take(operand).collect(),
            lacks_value: self.lacks_value && end == self.words.len(),
        }
    }
}

/// Whether `option`, written with dashes, is the flag `name`. Letter case tells only single letters apart.
pub fn is_named(option: &str, name: &str) -> bool {
    let option = option.trim_start_matches('-');
    if name.len() == 1 { option == name } else { option.eq_ignore_ascii_case(name) }
}

pub fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    })
}
