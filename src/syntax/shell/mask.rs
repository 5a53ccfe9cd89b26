//! Replaces bytes that would mislead the grammar. Offsets never change.

use memchr::memmem;

/// A byte that is only ever part of a word, and never of a variable's name.
const FILLER: u8 = b'%';

/// The grammar's scanner keeps pending heredoc delimiters in a buffer of 1,024 bytes, and overruns it.
const HEREDOC_BYTES: usize = 900;

pub fn without_prompts_and_placeholders(text: &str) -> Vec<u8> {
    let mut code = text.as_bytes().to_vec();
    let mut start = 0;
    let mut continued = false;
    for line in text.split_inclusive('\n') {
        let body = line.trim_start();
        let prompt = ["$ ", "% ", "> ", "❯ ", "PS> "].into_iter().find(|prompt| body.starts_with(prompt));
        if let Some(prompt) = prompt.filter(|_| !continued) {
            code[start + line.len() - body.len()..][..prompt.len()].fill(b' ');
        }
        for (open, _) in line.match_indices('<') {
            if let Some(length) = placeholder_length(&line[open + 1..]) {
                code[start + open..][..length + 2].fill(FILLER);
            }
        }
        if let Some(remark) = remark(line) {
            code[start + remark..start + line.trim_end().len()].fill(b' ');
        }
        continued = line.trim_end().ends_with('\\');
        start += line.len();
    }
    code
}

/// Where a closing remark starts, as in `git push (once reviewed)`.
fn remark(line: &str) -> Option<usize> {
    let (command, rest) = line.split_once(" (")?;
    let last_word = command.split_whitespace().next_back()?;
    let is_remark = rest.trim_end().ends_with(')') && !command.contains(['"', '\'', '(', '`']);
    (is_remark && !last_word.ends_with(['&', '|', ';', '$']) && !super::is_reserved(last_word)).then_some(command.len())
}

/// The length of `name` in a text that starts with `name>`. `sort <in >out` holds no placeholder.
fn placeholder_length(rest: &str) -> Option<usize> {
    let length = rest.find(|c: char| !c.is_alphanumeric() && !" _-./:|#@,=+*…".contains(c))?;
    let name = &rest[..length];
    (rest[length..].starts_with('>') && !name.is_empty() && name.trim() == name).then_some(length)
}

/// Returns whether the shell would still see the same structure in `code`.
pub fn for_grammar(code: &mut [u8]) -> bool {
    let mut faithful = true;
    for at in 0..code.len() {
        match code[at] {
            b'\t' | b'\n' | b' '..=b'~' => {}
            // The scanner looks characters up in C's tables, which end at 255.
            0x80.. => code[at] = FILLER,
            b'\r' if code[..at].ends_with(b"\\") && code.get(at + 1) == Some(&b'\n') => {
                code[at..at + 2].copy_from_slice(b"\n ");
                faithful = false;
            }
            _ => (code[at], faithful) = (b' ', false),
        }
    }
    let mut room = HEREDOC_BYTES;
    for at in memmem::find_iter(code, b"<<").collect::<Vec<_>>() {
        room = room.saturating_sub(8 + delimiter_bound(&code[at + 2..code.len().min(at + 2 + room)]));
        if room == 0 {
            (code[at + 1], faithful) = (b' ', false);
        }
    }
    faithful
}

/// How long the heredoc delimiter at the start of `rest` can be at most.
fn delimiter_bound(rest: &[u8]) -> usize {
    let word = rest.iter().position(|byte| !b"-<= \t\n".contains(byte)).unwrap_or(rest.len());
    let line = memchr::memchr(b'\n', &rest[word..]).map_or(rest.len(), |length| word + length);
    if rest[word..line].ends_with(b"\\") { rest.len() } else { line }
}
