//! Matches a command against one row of the table.

use super::invocation::{Invocation, is_named};
use super::table::{self, Kind, Row, choices};

/// The parts of a row that speak of operands, in order.
pub fn verbs(row: &Row) -> impl Iterator<Item = &'static str> + Clone + use<> {
    row.parts().filter(|part| !part.starts_with(['-', '!']))
}

pub fn options(row: &Row) -> impl Iterator<Item = &'static str> + use<> {
    row.parts().filter(|part| part.starts_with('-'))
}

pub fn matches(row: &Row, call: &Invocation) -> bool {
    leads(verbs(row), call.operands()) && options(row).all(|option| has_option(call, option)) && !is_excepted(row, call)
}

pub fn is_harmless(call: &Invocation) -> bool {
    call.rows().chain(table::rows("*")).any(|row| row.kind == Kind::Harmless && matches(row, call))
}

fn leads<'a>(
    mut verbs: impl Iterator<Item = &'static str> + Clone,
    mut operands: impl Iterator<Item = &'a str> + Clone,
) -> bool {
    while let Some(verb) = verbs.next() {
        match verb {
            "$" => return operands.next().is_none(),
            "..." => {
                while !leads(verbs.clone(), operands.clone()) {
                    if operands.next().is_none() {
                        return false;
                    }
                }
                return true;
            }
            _ if operands.next().is_some_and(|operand| is_one_of(verb, operand)) => {}
            _ => return false,
        }
    }
    true
}

fn is_excepted(row: &Row, call: &Invocation) -> bool {
    row.parts().filter_map(|part| part.strip_prefix('!')).any(|part| {
        if part.starts_with('-') { has_option(call, part) } else { call.operands().any(|word| is_one_of(part, word)) }
    })
}

fn has_option(call: &Invocation, option: &str) -> bool {
    let (names, values) = option.split_once('=').map_or((option, None), |(names, values)| (names, Some(values)));
    let mut given = call.flags.iter().filter(|flag| choices(names).any(|name| is_named(name, flag.name)));
    given.any(|flag| values.is_none_or(|values| flag.value.is_some_and(|value| is_one_of(values, value))))
}

pub fn is_one_of(alternatives: &str, word: &str) -> bool {
    alternatives.starts_with('<')
        || choices(alternatives).any(|choice| match choice.strip_prefix('@') {
            Some(set) => is_in_set(set, word),
            None => glob_matches(choice, word),
        })
}

pub fn is_in_set(set: &str, word: &str) -> bool {
    table::set(set).any(|glob| glob_matches(glob, word))
        && !table::set(set).filter_map(|entry| entry.strip_prefix('!')).any(|glob| glob_matches(glob, word))
}

/// `*` is any text and `?` a blank; letter case is ignored. Compiling real globs would cost more than a whole run may.
pub fn glob_matches(glob: &str, word: &str) -> bool {
    let (glob, word) = (glob.as_bytes(), word.as_bytes());
    let (mut in_glob, mut in_word) = (0, 0);
    let mut last_star = None;
    while let Some(byte) = word.get(in_word) {
        match (glob.get(in_glob), last_star) {
            (Some(b'*'), _) => (in_glob, last_star) = (in_glob + 1, Some((in_glob + 1, in_word))),
            (Some(wanted), _)
                if wanted.eq_ignore_ascii_case(byte) || (*wanted == b'?' && byte.is_ascii_whitespace()) =>
            {
                (in_glob, in_word) = (in_glob + 1, in_word + 1);
            }
            (_, Some((after, tried))) => (in_glob, in_word, last_star) = (after, tried + 1, Some((after, tried + 1))),
            (_, None) => return false,
        }
    }
    glob[in_glob..].iter().all(|byte| *byte == b'*')
}

/// Each way to add verbs and options to `call` so that it spells the row, up to where an example must take over.
/// There is none if `call` has gone another way, or has operands of its own and so says what it is for.
pub fn endings(row: &Row, call: &Invocation) -> Vec<Vec<&'static str>> {
    let mut verbs = verbs(row).take_while(|verb| !matches!(*verb, "..." | "$"));
    let on_the_way = call.operands().all(|operand| verbs.next().is_some_and(|verb| is_one_of(verb, operand)));
    if !on_the_way || is_excepted(row, call) {
        return Vec::new();
    }
    let mut endings = vec![if call.lacks_value { vec!["value"] } else { Vec::new() }];
    for verb in verbs {
        let words = choices(verb).filter(|word| !word.contains(['*', '@'])).map(|word| word.trim_matches(['<', '>']));
        endings = endings.iter().flat_map(|ending| words.clone().map(|word| [ending, &[word][..]].concat())).collect();
    }
    for option in options(row).filter(|option| !has_option(call, option)) {
        let names = option.split('=').next().unwrap_or(option);
        if !has_option(call, names) {
            endings.iter_mut().for_each(|ending| ending.extend(choices(names).next()));
        } else if call.lacks_value {
            endings.iter_mut().for_each(|ending| ending.retain(|word| *word != "value"));
        } else {
            return Vec::new();
        }
    }
    endings
}

/// The first row by which `call` hands over to other commands, with the number of operands that are its own.
pub fn handover(call: &Invocation, kinds: &[Kind]) -> Option<(&'static Row, usize)> {
    call.rows().filter(|row| kinds.contains(&row.kind)).find_map(|row| {
        let own = verbs(row).count();
        let mut excepted = row.parts().filter_map(|part| part.strip_prefix('!')).filter(|part| !part.starts_with('-'));
        let is_own_verb = call.operands().nth(own).is_some_and(|next| excepted.any(|part| is_one_of(part, next)));
        (leads(verbs(row), call.operands()) && !is_own_verb && matches(row, &call.head(own))).then_some((row, own))
    })
}
