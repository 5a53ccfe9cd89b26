//! Sorts a command's arguments into options and operands.

use super::table::{Operands, Usage, has};
use super::values::Argument;
use crate::guard::{is_listed, quoted};

#[derive(Default)]
pub struct Sorted {
    pub options: Vec<Given>,
    pub operands: Vec<Argument>,
    /// The first reason why the command isn't known to just read.
    pub doubt: Option<String>,
}

pub struct Given {
    /// With its dashes.
    pub name: String,
    pub value: Option<Argument>,
    pub is_after_operand: bool,
}

impl Sorted {
    /// With `stops`, the first operand ends the options.
    pub fn read(usage: &Usage, arguments: &[Argument], stops: bool) -> Self {
        let stops = stops || usage.operands.is_some_and(Operands::ends_options);
        let mut sorted = Self::default();
        let mut rest = arguments.iter();
        // After an unknown option, a word that looks like `--` or takes a value may itself be only a value.
        let mut is_sure = true;
        while let Some(argument) = rest.next() {
            let was_sure = std::mem::replace(&mut is_sure, true);
            if argument.may_hide_option {
                sorted.suspect(argument);
            }
            if argument.literal() == Some("--") {
                if was_sure {
                    break;
                }
            } else if argument.text.len() < 2 || !argument.text.starts_with('-') {
                is_sure = was_sure || argument.is_one_word;
                sorted.operands.push(argument.clone());
                if stops {
                    break;
                }
            } else {
                let next = sorted.add_options(usage, argument);
                let is_output =
                    sorted.options.last().is_some_and(|last| has(&usage.outputs, &last.name) && last.value.is_none());
                match next {
                    Next::Own => {}
                    _ if is_output => is_sure = sorted.add_value(usage, rest.next()),
                    Next::Value if was_sure || usage.closed => is_sure = sorted.add_value(usage, rest.next()),
                    _ => is_sure = false,
                }
            }
        }
        sorted.operands.extend(rest.cloned());
        let is_chosen = |value: &Argument| value.literal().is_some_and(|value| is_listed(&usage.choices, value));
        let odd = sorted.among(&usage.limited).find(|given| !given.value.as_ref().is_some_and(is_chosen));
        if let Some(name) = odd.map(|given| given.name.clone()) {
            sorted.doubt(format!("with this value of `{name}` is not known to just read"));
        }
        sorted
    }

    pub fn among<'a>(&'a self, list: &'a str) -> impl Iterator<Item = &'a Given> {
        self.options.iter().filter(move |given| has(list, &given.name))
    }

    pub fn has(&self, list: &str) -> bool {
        self.among(list).next().is_some()
    }

    fn doubt(&mut self, reason: String) {
        self.doubt.get_or_insert(reason);
    }

    fn suspect(&mut self, argument: &Argument) {
        self.doubt(hidden_option(argument));
    }

    /// Returns whether it is certain which word comes next.
    fn add_value(&mut self, usage: &Usage, value: Option<&Argument>) -> bool {
        let Some(value) = value else { return true };
        if !value.is_one_word && (usage.closed || value.may_hide_option || value.text.starts_with('-')) {
            self.suspect(value);
        }
        self.options.last_mut().into_iter().for_each(|given| given.value = Some(value.clone()));
        value.is_one_word
    }

    fn add_options(&mut self, usage: &Usage, argument: &Argument) -> Next {
        let known = &argument.text[..argument.known];
        if let Some((name, _)) = known.split_once('=').filter(|_| known.starts_with("--")) {
            self.add(usage, name, Some(argument.after(name.len() + 1)));
            return Next::Own;
        }
        let is_whole = known.starts_with("--") || has(&usage.flags, known) || has(&usage.unless, known);
        if is_whole && argument.literal().is_some() {
            return self.add(usage, known, None);
        }
        let mut next = Next::Own;
        for (at, letter) in known.char_indices().skip(1).filter(|_| !known.starts_with("--")) {
            let name = format!("-{}", if letter.is_ascii_digit() { '0' } else { letter });
            let end = at + letter.len_utf8();
            let takes_rest = [&usage.values, &usage.outputs, &usage.in_place].iter().any(|list| has(list, &name));
            if takes_rest && end < argument.text.len() {
                self.add(usage, &name, Some(argument.after(end)));
                // A value that turns out empty makes the option take the next word.
                if end == known.len() && usage.closed {
                    self.suspect(argument);
                }
                return if end < known.len() { Next::Own } else { Next::Unknown };
            }
            // An unknown letter may have taken the rest as its value.
            next = match (self.add(usage, &name, None), next) {
                (_, Next::Unknown) => Next::Unknown,
                (own, _) => own,
            };
        }
        if argument.literal().is_none() {
            self.suspect(argument);
        }
        next
    }

    fn add(&mut self, usage: &Usage, name: &str, value: Option<Argument>) -> Next {
        let is_known =
            [&usage.flags, &usage.values, &usage.outputs, &usage.in_place].iter().any(|list| has(list, name));
        // Many programs take any start of a long option for the option.
        let stands_for = |full: &str| full == name || (name.starts_with("--") && full.starts_with(name));
        let is_risky = [&usage.refused, &usage.outputs].iter().any(|list| list.split(' ').any(stands_for));
        if !is_known && (usage.closed || is_risky) {
            self.doubt(format!("with {} is not known to just read", quoted(name)));
        }
        self.options.push(Given { name: name.to_owned(), value, is_after_operand: !self.operands.is_empty() });
        match is_known {
            true if has(&usage.values, name) || has(&usage.outputs, name) => Next::Value,
            true => Next::Own,
            false => Next::Unknown,
        }
    }
}

/// What the word after an option is.
#[derive(Clone, Copy)]
enum Next {
    Own,
    Value,
    Unknown,
}

pub fn hidden_option(argument: &Argument) -> String {
    format!("could get an option that writes from {}; write the value out", quoted(&argument.text))
}
