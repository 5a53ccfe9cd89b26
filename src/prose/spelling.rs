//! Letters and words, eight bytes at a time: where a word ends, and the number that stands for it in any letter case.

const LOW: u64 = 0x0101_0101_0101_0101;
const HIGH: u64 = LOW << 7;
const SMALL: u64 = LOW * 0x20;

const MIX: u64 = 0x9E37_79B9_7F4A_7C15;

/// The bits of a slot that hold a word's position. The others hold its key.
const POSITION: u64 = 0xFFFF;

pub const FILTER_BYTES: usize = 1 << 16;

/// A 64-bit hash of a folded spelling.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(u64);

impl Key {
    fn with(self, letters: u64) -> Self {
        Self((self.0.rotate_left(23) ^ letters).wrapping_mul(MIX))
    }

    /// The key of a word or phrase as a language file spells it.
    #[allow(dead_code, reason = "for the build script")]
    pub fn of_phrase(spelling: &str) -> Self {
        word_at(spelling, 0, Self::default()).0
    }

    /// Where the search starts, in a table of a power of two slots.
    pub fn first_slot(self, slots: usize) -> usize {
        (self.0 >> (u64::BITS - slots.ilog2())) as usize
    }

    #[allow(dead_code, reason = "for the build script")]
    pub fn slot(self, position: usize) -> u64 {
        self.mark() | position as u64
    }

    /// The position that a slot gives for this key: 0 if it is empty, and none if it is another key's.
    pub fn position_in(self, slot: u64) -> Option<usize> {
        (slot == 0 || slot & !POSITION == self.mark()).then_some((slot & POSITION) as usize)
    }

    fn mark(self) -> u64 {
        self.0 & !POSITION
    }

    /// With the gap between two words of a phrase.
    pub fn with_gap(self) -> Self {
        self.with(u64::from(b' '))
    }
}

fn fold(letter: char) -> char {
    match letter {
        'а'..='я' => letter,
        '-' | '_' | '‑' => ' ',
        'ё' | 'Ё' => 'е',
        '’' => '\'',
        _ => letter.to_lowercase().next().unwrap_or(letter),
    }
}

/// Whether a UTF-8 byte begins a letter of two bytes: accented Latin, Greek, Cyrillic, Armenian, Hebrew or Arabic.
fn leads_letter(byte: u8) -> bool {
    (0xC3..=0xDF).contains(&byte)
}

pub fn starts_word(bytes: &[u8], at: usize) -> bool {
    bytes.get(at).is_some_and(|&byte| byte.is_ascii_alphanumeric() || leads_letter(byte))
}

/// Eight bytes from `at`, with zeros past the end.
#[inline]
pub fn eight_at(bytes: &[u8], at: usize) -> u64 {
    let rest = bytes.get(at..).unwrap_or_default();
    let short = || rest.iter().rev().fold(0, |eight, &byte| eight << 8 | u64::from(byte));
    rest.first_chunk().map_or_else(short, |eight| u64::from_le_bytes(*eight))
}

/// Sets the top bit of each byte whose low seven bits lie in the range.
fn in_range(eight: u64, first: u8, last: u8) -> u64 {
    let low = eight & !HIGH;
    (low + LOW * u64::from(0x80 - first)) & !(low + LOW * u64::from(0x7F - last))
}

const fn first_bytes(eight: u64, count: u32) -> u64 {
    eight & !u64::MAX.unbounded_shl(8 * count)
}

/// Adds the word at `start` to `key` and returns its end. Hyphens, dots and apostrophes inside it belong to it.
#[inline(always)]
pub fn word_at(text: &str, start: usize, key: Key) -> (Key, usize) {
    let eight = eight_at(text.as_bytes(), start);
    let count = alphanumeric_count(eight);
    if (1..8).contains(&count) && !may_go_on((eight >> (8 * count)) as u8) {
        return (key.with(first_bytes(eight | SMALL, count)), start + count as usize);
    }
    long_word_at(text, start, key)
}

/// How many of the bytes, from the first, are ASCII letters or digits.
fn alphanumeric_count(eight: u64) -> u32 {
    let is_alphanumeric = (in_range(eight | SMALL, b'a', b'z') | in_range(eight, b'0', b'9')) & !eight;
    (!is_alphanumeric & HIGH).trailing_zeros() / 8
}

fn may_go_on(byte: u8) -> bool {
    matches!(byte, b'-' | b'_' | b'.' | b'\'' | 0x80..)
}

fn long_word_at(text: &str, start: usize, mut key: Key) -> (Key, usize) {
    let bytes = text.as_bytes();
    let mut at = start;
    loop {
        let eight = eight_at(bytes, at);
        let count = alphanumeric_count(eight);
        if count > 0 {
            key = key.with(first_bytes(eight | SMALL, count));
            at += count as usize;
        }
        if count == 8 {
            continue;
        }
        let byte = (eight >> (8 * count)) as u8;
        if !may_go_on(byte) {
            return (key, at);
        }
        if leads_letter(byte) {
            while let Some(&[lead, tail]) = bytes[at..].first_chunk()
                && leads_letter(lead)
                && let Some(letter) = char::from_u32(u32::from(lead & 0x1F) << 6 | u32::from(tail & 0x3F))
            {
                (key, at) = (key.with(u64::from(fold(letter))), at + 2);
            }
            continue;
        }
        let Some(next) = text.get(at..).and_then(|rest| rest.chars().next()) else { return (key, at) };
        let joins = matches!(next, '-' | '_' | '.' | '\'' | '’' | '‑') && starts_word(bytes, at + next.len_utf8());
        if !joins {
            return (key, at);
        }
        key = key.with(u64::from(fold(next)));
        at += next.len_utf8();
    }
}

/// One bit for each byte, set where it belongs to a letter.
pub fn letter_bits(window: &[u8; 64], byte_before: u8) -> u64 {
    let ascii = bits(window, |byte| byte.is_ascii_alphabetic());
    if window.iter().fold(0, |all, byte| all | byte).is_ascii() {
        return ascii;
    }
    let leads = bits(window, leads_letter);
    ascii | leads | leads << 1 | u64::from(leads_letter(byte_before))
}

/// The compiler turns the test into vector instructions; one multiplication then gathers eight of its answers.
fn bits(block: &[u8; 64], test: impl Fn(u8) -> bool) -> u64 {
    let mut answers = [0; 64];
    answers.iter_mut().zip(block).for_each(|(answer, &byte)| *answer = u8::from(test(byte)));
    let gather = |eight: &[u8; 8]| (u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    let answers = std::hint::black_box(&answers).as_chunks().0;
    u64::from_le_bytes(std::array::from_fn(|index| gather(&answers[index])))
}

/// When the scanner looks a word up.
pub mod notice {
    pub const ALWAYS: u8 = 1;
    /// It matters only as an object.
    pub const AFTER_VERB: u8 = 2;
}

/// A word's place in the scanner's filter, by its first eight bytes and a bit for each that is a letter.
pub fn filter_place(eight: u64, letters: u8) -> usize {
    const MASKS: [u64; 256] = {
        let (mut masks, mut letters) = ([0; 256], 0);
        while letters < masks.len() {
            masks[letters] = first_bytes(u64::MAX, letters.trailing_ones());
            letters += 1;
        }
        masks
    };
    (((eight | SMALL) & MASKS[usize::from(letters)]).wrapping_mul(MIX) >> (u64::BITS - FILTER_BYTES.ilog2())) as usize
}
