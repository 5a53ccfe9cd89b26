//! The one pass over every byte: finds the few places where a sentence is worth reading.

use super::lexicon::{may_be_notable, term_at};
use super::spelling::{eight_at, letter_bits};
use super::word::{Class, Senses, class, form, sense};
use crate::commands::is_program;

/// How many bytes may lie between a weak verb and its object.
const REACH: usize = 120;

/// The offsets, in order, of words and code spans that may state an act.
#[inline(never)]
pub fn hits(text: &str) -> Vec<usize> {
    let bytes = text.as_bytes();

    let mut scanner = Scanner {
        text,
        hits: Vec::new(),
        verbs: Recent::default(),
        objects: Recent::default(),
        light_verbs: Recent::default(),
    };
    let (mut letter_before, mut next_letters) = (0, letter_bits(bytes, 0));
    for base in (0..bytes.len()).step_by(64) {
        let letters = std::mem::replace(&mut next_letters, letter_bits(bytes, base + 64));
        let ahead = u128::from(next_letters) << 64 | u128::from(letters);
        let mut starts = letters & !(letters << 1 | letter_before);
        letter_before = letters >> 63;
        // Gathering first keeps the loop over all words free of branches that depend on the word.
        let mut notable = 0;
        while starts != 0 {
            let bit = starts.trailing_zeros();
            starts &= starts - 1;
            let eight = eight_at(bytes, base + bit as usize);

            let length = ((ahead >> (bit % 64)) as u8).trailing_ones();
            notable |= u64::from(may_be_notable(eight, length)) << bit;
        }
        while notable != 0 {
            scanner.look_at(base + notable.trailing_zeros() as usize);
            notable &= notable - 1;
        }
    }
    let mut hits = scanner.hits;
    hits.extend(code_hits(text));
    hits.sort_unstable();
    hits
}

/// The senses of the words met lately.
#[derive(Default)]
struct Recent {
    senses: Senses,
    at: usize,
}

impl Recent {
    /// Those of `senses` that were met shortly before `at`, in the same sentence as far as a glance can tell.
    fn has(&self, senses: Senses, bytes: &[u8], at: usize) -> bool {
        let parts = |pair: &[u8]| matches!(pair, [b'.', b' ' | b'\n'] | [b'\n', b'\n' | b'-' | b'#']);
        self.senses & senses != 0 && at - self.at <= REACH && !bytes[self.at..at].windows(2).any(parts)
    }

    fn add(&mut self, senses: Senses, at: usize) {
        if senses != 0 {
            *self = Self { senses: senses | if at - self.at <= REACH / 2 { self.senses } else { 0 }, at };
        }
    }
}

struct Scanner<'a> {
    text: &'a str,
    hits: Vec<usize>,
    verbs: Recent,
    objects: Recent,
    /// Light verbs, each of which stands for every sense.
    light_verbs: Recent,
}

impl Scanner<'_> {
    #[inline(never)]
    fn look_at(&mut self, mut at: usize) {
        let bytes = self.text.as_bytes();
        match bytes[..at] {
            // The rest of a longer word, which has been looked at whole.
            [.., before, b'-' | b'_' | b'.' | b'\''] if before.is_ascii_alphanumeric() || !before.is_ascii() => return,
            [.., b'0'..=b'9'] => return,
            [.., b'.'] => at -= 1,
            _ => {}
        }
        let (word, end) = term_at(self.text, at);
        let is_free = word.is(class::FREE_ORDER);
        let is_active = word.has_form(!form::PAST);
        let objects = word.object | word.place | if word.is(class::EVERYTHING) { sense::WRITE } else { 0 };
        let verbs = if is_active { word.senses() } else { 0 };
        let is_hit = word.is(class::READ_ONLY | class::AUTOMATIC | class::UNDONE)
            || (word.verb != 0 && (is_active || self.follows(at, class::COPULA | class::AND)))
            || (word.noun != 0 && (is_free || word.noun & !(sense::EDIT | sense::FIX | sense::PUBLISH) != 0))
            || self.light_verbs.has(word.noun, bytes, at)
            || word.object & (sense::IGNORE | sense::ACCEPT) != 0
            || self.verbs.has(objects, bytes, at)
            || (self.objects.has(verbs, bytes, at) && (is_free || self.precedes(end, class::PRONOUN)))
            || (word.is(class::RUN) && is_active && starts_command(&self.text[end..]));
        if is_hit {
            self.hits.push(at);
        }
        self.verbs.add(verbs, at);
        self.objects.add(objects, at);
        self.light_verbs.add(if word.is(class::LIGHT) && is_active { !0 } else { 0 }, at);
    }

    fn follows(&self, at: usize, class: Class) -> bool {
        let before = self.text[..at].trim_ascii_end();
        let length = before.bytes().rev().take(8).take_while(u8::is_ascii_alphabetic).count();
        term_at(before, before.len() - length).0.is(class)
    }

    fn precedes(&self, end: usize, class: Class) -> bool {
        term_at(self.text[end..].trim_ascii_start(), 0).0.is(class)
    }
}

fn starts_command(after_verb: &str) -> bool {
    let rest = after_verb.trim_ascii_start();
    let length = rest.bytes().take(32).take_while(u8::is_ascii_lowercase).count();
    let has_arguments = length > 0 && rest.as_bytes().get(length) == Some(&b' ');
    let is_prose = || term_at(rest, 0).0.is(class::GRAMMAR | class::DETERMINER);
    rest.starts_with('`') || rest.starts_with("./") || (has_arguments && !is_prose() && is_program(&rest[..length]))
}

/// The marks of fences, and the starts of code spans that begin with a program or a script.
fn code_hits(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let mut open = None;
    memchr::memchr2_iter(b'`', b'~', bytes).filter_map(move |at| {
        if bytes[at..].starts_with(&[bytes[at]; 3]) {
            return Some(at);
        }
        let start = if bytes[at] == b'`' { open.replace(at)? } else { return None };
        let code = &text[start + 1..at];
        if code.is_empty() || code.starts_with([' ', '\n', '\r']) || code.ends_with([' ', '\n']) {
            return None;
        }
        open = None;
        let is_runnable = |first: &str| first.contains(['/', '.', '=', '$', '-']) || is_program(first);
        (looks_like_command(code) && code.split(' ').next().is_some_and(is_runnable)).then_some(start)
    })
}

/// A program with arguments, or a script. Which ones do what is for the command table to say.
pub fn looks_like_command(code: &str) -> bool {
    let code = code.strip_prefix("$ ").unwrap_or(code);
    let Some(first) = memchr::memchr(b' ', code.as_bytes()).map(|space| &code[..space]) else {
        return code.starts_with("./");
    };
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_./".contains(&byte);
    let is_assignment = first.contains('=') && first.starts_with(|c: char| c.is_ascii_uppercase());
    let is_cmdlet = first.contains('-') && first.starts_with(|c: char| c.is_ascii_uppercase());
    is_assignment
        || is_cmdlet
        || (first.starts_with(|c: char| c == '.' || c.is_ascii_lowercase()) && first.bytes().all(is_plain))
}
