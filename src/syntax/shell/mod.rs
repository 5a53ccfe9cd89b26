//! Shell lines, as the simple commands that they run.

mod mask;
#[cfg(test)]
mod tests;
mod walk;
mod word;

use crate::source::Span;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Line {
    /// Every simple command, however nested, in the order written.
    pub commands: Vec<Command>,
    /// Whether `commands` is sure to be all that the shell would do. False after a syntax error, a function
    /// definition, arithmetic and the like; `commands` then holds what could be made out.
    pub understood: bool,
    /// It is too long or too deep to be read to its end.
    pub is_over_limit: bool,
}

/// A command without words stands for a bare assignment, the values of a loop's variable, or the redirections of a group.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Command {
    pub span: Span,
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
    pub redirections: Vec<Redirection>,
    /// It stands right after a `|`.
    pub piped: bool,
}

impl Command {
    pub fn argv(&self) -> Vec<String> {
        self.words.iter().map(|word| word.text.clone()).collect()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Word {
    /// Without quotes and escapes. Expansions and substitutions stay as written.
    pub text: String,
    pub span: Span,
    pub kind: WordKind,
    pub holes: Vec<Hole>,
}

/// A `$...` expansion or a substitution within a word.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hole {
    pub span: Span,
    /// Where it stands in the word's text.
    pub within: Span,
    pub is_quoted: bool,
}

/// The least predictable part of a word.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum WordKind {
    #[default]
    Literal,
    /// An unquoted `*`, `?` or `[...]`.
    Glob,
    /// `$name`, `${name}`, `~` or `{a,b}`.
    Expansion,
    /// The output of other commands, which the line lists too.
    Substitution,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Assignment {
    pub name: String,
    pub value: Word,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Redirection {
    pub direction: Direction,
    pub target: Word,
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Read,
    /// Overwrites or appends.
    Write,
    /// Copies or closes a descriptor, as `2>&1` does.
    Descriptor,
    /// A heredoc or a here-string; the target is the text itself.
    Text,
}

/// Reads a line, or several, as bash would.
pub fn parse(text: &str) -> Line {
    read(text, text.as_bytes().to_vec())
}

/// Reads commands as documents show them, with prompts (`$ git push`), placeholders (`<remote>`) and remarks.
/// A placeholder is a literal word, or part of one.
pub fn parse_example(text: &str) -> Line {
    read(text, mask::without_prompts_and_placeholders(text))
}

/// `code` is `text` with some bytes replaced. It decides the structure, and `text` supplies the words.
fn read(text: &str, mut code: Vec<u8>) -> Line {
    let faithful = mask::for_grammar(&mut code);
    let line = plain(text, &code).unwrap_or_else(|| walk::read(text, &code));
    Line { understood: line.understood && faithful, ..line }
}

/// Reads a command of plain words, the usual case, without starting a parser.
fn plain(text: &str, code: &[u8]) -> Option<Line> {
    let code = code.trim_ascii_end();
    if !code.iter().all(|byte| byte.is_ascii_alphanumeric() || b" \t-_./:@%+,=^".contains(byte)) {
        return None;
    }
    let mut words = Vec::new();
    let mut start = 0;
    for piece in code.split(u8::is_ascii_whitespace) {
        let span = Span::new(start, start + piece.len());
        if !piece.is_empty() {
            words.push(Word { text: text.get(span.range())?.to_owned(), span, ..Word::default() });
        }
        start = span.end + 1;
    }
    let Some((first, last)) = words.first().zip(words.last()) else {
        return Some(Line { understood: true, ..Line::default() });
    };
    if first.text.contains('=') || is_reserved(&first.text) {
        return None;
    }
    let command = Command { span: first.span.join(last.span), words, ..Command::default() };
    Some(Line { commands: vec![command], understood: true, is_over_limit: false })
}

/// Whether the word is syntax, not a program, at the start of a command.
fn is_reserved(word: &str) -> bool {
    "if then elif else fi for select while until do done case esac in function coproc { } !"
        .split(' ')
        .any(|r| r == word)
}
