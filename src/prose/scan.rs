//! The one pass over every byte: finds the few places where a sentence is worth reading.

use super::lexicon::{notice_of, term_at};
use super::spelling::{letter_bits, notice};
use super::word::{Class, Senses, class, form, sense};
use crate::commands::is_program;

/// How many bytes may lie between a weak verb and its object.
const REACH: usize = 120;

/// The offsets, in order, of words and code spans that may state an act.
pub fn hits(text: &str) -> Vec<usize> {
    // A window holds the first eight bytes of each word that starts in its step.
    const STEP: usize = 56;
    let bytes = text.as_bytes();
    let none = Recent::default();
    let mut scanner = Scanner {
        text,
        hits: Vec::with_capacity(16),
        verbs: none,
        objects: none,
        light_verbs: none,
        open_until: 0,
        seen_until: 0,
    };
    let mut last = [0; 64];
    let mut letter_before = 0;
    for base in (0..bytes.len()).step_by(STEP) {
        let window = bytes[base..].first_chunk().unwrap_or_else(|| {
            last = [0; 64];
            last[..bytes.len() - base].copy_from_slice(&bytes[base..]);
            &last
        });
        let letters = letter_bits(window, base.checked_sub(1).map_or(0, |before| bytes[before]));
        let mut starts = letters & !(letters << 1 | letter_before) & ((1 << STEP) - 1);
        letter_before = letters >> (STEP - 1) & 1;
        // Gathering first keeps the loop over all words free of branches that depend on the word.
        let (mut notable, mut objects) = (0, 0);
        while starts != 0 {
            let bit = starts.trailing_zeros();
            starts &= starts - 1;
            let eight = window[(bit as usize).min(STEP)..].first_chunk().map_or(0, |eight| u64::from_le_bytes(*eight));
            let notice = notice_of(eight, (letters >> bit) as u8);
            notable |= u64::from(notice & notice::ALWAYS) << bit;
            objects |= u64::from(notice / notice::AFTER_VERB) << bit;
        }
        let mut either = notable | objects;
        while either != 0 {
            let bit = either.trailing_zeros();
            either &= either - 1;
            if notable >> bit & 1 != 0 || base + (bit as usize) < scanner.open_until {
                scanner.look_at(base + bit as usize);
            }
        }
    }
    let mut hits = scanner.hits;
    hits.extend(code_hits(text));
    hits.sort_unstable();
    hits
}

/// The senses of the words met lately.
#[derive(Default, Clone, Copy)]
struct Recent {
    senses: Senses,
    at: usize,
}

impl Recent {
    /// Those of `senses` that were met shortly before `at`, in the same sentence as far as a glance can tell.
    fn has(&self, senses: Senses, bytes: &[u8], at: usize) -> bool {
        let parts = |pair: &[u8]| matches!(pair, [b'.', b' ' | b'\n']) || matches!(pair, [b'\n', b'\n' | b'-' | b'#']);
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
    /// How far the last verb reaches.
    open_until: usize,
    /// The end of the last word that was looked up.
    seen_until: usize,
}

impl Scanner<'_> {
    #[inline(never)]
    fn look_at(&mut self, mut at: usize) {
        let bytes = self.text.as_bytes();
        match bytes[..at] {
            _ if at < self.seen_until => return,
            // "4.Push"
            [.., b'0'..=b'9', b'.'] => {}
            // The rest of a longer word, which has been looked at whole.
            [.., before, b'-' | b'_' | b'.' | b'\''] if before.is_ascii_alphanumeric() || !before.is_ascii() => return,
            [.., b'0'..=b'9'] => return,
            [.., b'.'] => at -= 1,
            _ => {}
        }
        let (word, end) = term_at(self.text, at);
        self.seen_until = end;
        let is_free = word.is(class::FREE_ORDER);
        let is_active = word.has_form(!form::PAST);
        let objects = word.object | word.place | if word.is(class::EVERYTHING) { sense::WRITE } else { 0 };
        let verbs = if is_active { word.senses() & !sense::RARE_OBJECTS } else { 0 };
        let is_hit = word.stands_out()
            || (word.verb != 0
                && (is_active
                    || word.verb & (sense::COMMIT | sense::PUSH) != 0
                    || self.follows(at, class::COPULA | class::AND)))
            || self.light_verbs.has(word.noun, bytes, at)
            || self.verbs.has(objects, bytes, at)
            || (is_free && self.objects.has(verbs, bytes, at))
            || (verbs != 0 && self.precedes(end, class::PRONOUN))
            || (word.is(class::RUN) && is_active && starts_command(&self.text[end..]));
        if is_hit {
            self.hits.push(at);
        }
        let is_light = word.is(class::LIGHT) && is_active;
        self.verbs.add(verbs, at);
        self.objects.add(objects, at);
        self.light_verbs.add(if is_light { !0 } else { 0 }, at);
        if verbs != 0 || is_light {
            self.open_until = end + REACH;
        }
    }

    fn follows(&self, at: usize, class: Class) -> bool {
        let before = self.text[..at].trim_ascii_end();
        let length = before.bytes().rev().take(8).take_while(u8::is_ascii_alphabetic).count();
        term_at(before, before.len() - length).0.is(class)
    }

    fn precedes(&self, end: usize, class: Class) -> bool {
        // Pronouns are short, which spares most look-ups.
        let rest = self.text[end..].trim_ascii_start();
        rest.bytes().take(5).any(|byte| !byte.is_ascii_alphabetic()) | (rest.len() < 5) && term_at(rest, 0).0.is(class)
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
        (looks_like_command(code) && is_runnable(first_word(code))).then_some(start)
    })
}

pub fn first_word(code: &str) -> &str {
    &code[..code.bytes().position(|byte| byte == b' ').unwrap_or(code.len())]
}

/// A program with arguments, or a script. Which ones do what is for the command table to say.
pub fn looks_like_command(code: &str) -> bool {
    let code = code.strip_prefix("$ ").unwrap_or(code);
    let first = first_word(code);
    if first.len() == code.len() {
        return code.starts_with("./");
    }
    match first.as_bytes() {
        // An assignment or a cmdlet.
        [b'A'..=b'Z', rest @ ..] => rest.iter().any(|byte| matches!(byte, b'=' | b'-')),
        [b'.' | b'a'..=b'z', rest @ ..] => rest.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'-'..=b'9' | b'_')),
        _ => false,
    }
}
