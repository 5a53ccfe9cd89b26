//! Collects commands from the grammar's tree.
//!
//! The grammar is made for editors and sometimes reads a line differently from bash. So its tree is checked against
//! the text, and a line on which they may differ is not understood.

use tree_sitter::Node;

use super::word::{is_plain_expansion, unquote};
use super::{Assignment, Command, Direction, Line, Redirection, Word, WordKind, is_reserved};
use crate::limits;
use crate::source::Span;
use crate::syntax::starlark::grammar::{Parser, descendants, parts};

pub fn read(text: &str, code: &[u8]) -> Line {
    let Some(tree) = Parser::new(tree_sitter_bash::LANGUAGE.into()).parse(code) else {
        return Line { is_over_limit: true, ..Line::default() };
    };
    let root = tree.root_node();
    let mut walk = Walk { text, code, line: Line::default(), pending: Vec::new(), depth: 0 };
    walk.line.understood = !root.has_error() && walk.is_faithful(root);
    walk.queue(root, Vec::new());
    while let Some((node, redirects, depth)) = walk.pending.pop() {
        walk.depth = depth;
        walk.statement(node, redirects);
    }
    walk.line.commands.sort_by_key(|command| command.span.start);
    walk.line
}

struct Walk<'a, 't> {
    text: &'a str,
    code: &'a [u8],
    line: Line,
    /// Statements still to read, each with the redirections that follow it and its depth.
    pending: Vec<(Node<'t>, Vec<Node<'t>>, usize)>,
    depth: usize,
}

fn span(node: Node) -> Span {
    node.byte_range().into()
}

fn is_redirect(node: &Node) -> bool {
    node.kind().ends_with("_redirect")
}

fn is_word(node: &Node) -> bool {
    let kind = node.kind();
    hole_kind(node).is_some()
        || kind.ends_with("string")
        || matches!(kind, "word" | "number" | "concatenation" | "brace_expression" | "extglob_pattern" | "command_name")
}

fn hole_kind(node: &Node) -> Option<WordKind> {
    match node.kind() {
        "command_substitution" | "process_substitution" => Some(WordKind::Substitution),
        "simple_expansion" | "expansion" | "arithmetic_expansion" => Some(WordKind::Expansion),
        _ => None,
    }
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

/// The outermost nodes that `wanted` accepts, in order, from `root` down.
fn outermost<'t>(root: Node<'t>, wanted: impl Fn(&Node) -> bool) -> Vec<Node<'t>> {
    let (mut found, mut stack) = (Vec::new(), vec![root]);
    while let Some(node) = stack.pop() {
        if wanted(&node) { found.push(node) } else { stack.extend(children(node).into_iter().rev()) }
    }
    found
}

impl<'t> Walk<'_, 't> {
    fn require(&mut self, condition: bool) {
        self.line.understood &= condition;
    }

    fn source(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    /// Whether the grammar skipped only blanks, and took for comments only what bash does.
    fn is_faithful(&self, root: Node) -> bool {
        let is_blank = |start: usize, end: usize| {
            let gap = self.code.get(start..end).unwrap_or_default();
            // A continuation that touches the token before it may join two tokens into one.
            let continues = |at: usize| at > 0 && gap[at - 1] == b' ' && gap.get(at + 1) == Some(&b'\n');
            gap.iter().enumerate().all(|(at, byte)| byte.is_ascii_whitespace() || (*byte == b'\\' && continues(at)))
        };
        let mut end = 0;
        descendants(root).all(|node| {
            let kind = node.kind();
            let before = self.code[..node.start_byte()].last();
            if kind == "comment" && before.is_some_and(|byte| !b" \t\n;".contains(byte)) {
                return false;
            }
            if node.child_count() > 0 && !matches!(kind, "string" | "heredoc_body") {
                return true;
            }
            let skipped_blanks = is_blank(end, node.start_byte());
            end = end.max(node.end_byte());
            skipped_blanks && !matches!(kind, "``")
        }) && is_blank(end, self.code.len())
    }

    fn queue(&mut self, node: Node<'t>, redirects: Vec<Node<'t>>) {
        // A chain of `&&` is deep in the tree, but not to the person who wrote it.
        let depth = self.depth + usize::from(!matches!(node.kind(), "list" | "pipeline" | "redirected_statement"));
        self.require(depth <= limits::NESTING);
        if depth <= limits::NESTING {
            self.pending.push((node, redirects, depth));
        } else {
            self.line.is_over_limit = true;
        }
    }

    fn statement(&mut self, node: Node<'t>, mut redirects: Vec<Node<'t>>) {
        match node.kind() {
            "command" | "declaration_command" | "unset_command" | "variable_assignments" => {
                self.command([children(node), redirects].concat());
            }
            "variable_assignment" => self.command([vec![node], redirects].concat()),
            "test_command" => {
                let words = outermost(node, |part| is_word(part) || part.child_count() == 0);
                self.command([words, redirects].concat());
            }
            // The grammar hangs a redirection on a whole chain; bash gives it to the last command.
            "redirected_statement" | "list" | "pipeline" | "negated_command" => {
                let (mut own, mut bodies): (Vec<_>, Vec<_>) = parts(node).into_iter().partition(is_redirect);
                own.append(&mut redirects);
                match bodies.pop() {
                    Some(last) => self.queue(last, own),
                    None => self.command(own),
                }
                bodies.into_iter().for_each(|body| self.queue(body, Vec::new()));
            }
            _ => {
                self.group(node);
                self.require(redirects.iter().all(|redirect| parts(*redirect).len() <= 3));
                self.command(redirects);
            }
        }
    }

    fn group(&mut self, node: Node<'t>) {
        let kind = node.kind();
        let is_known = "program subshell compound_statement do_group if_statement elif_clause else_clause \
                        while_statement for_statement case_statement case_item command_substitution process_substitution";
        let opening = self.code[node.byte_range()].trim_ascii_start();
        self.require(is_known.split(' ').any(|known| known == kind) && !opening.starts_with(b"(("));
        match opening {
            // Within backticks, a backslash changes what the inner shell sees.
            [b'`', inside @ .., b'`'] if kind == "command_substitution" => {
                self.require(!inside.iter().any(|byte| b"\\`#".contains(byte)));
            }
            [b'$', b'`', ..] | [b'$', b'(', b'(', ..] => self.require(false),
            [b'{', next, ..] if kind == "compound_statement" => self.require(next.is_ascii_whitespace()),
            _ => {}
        }
        let (mut stray, mut variable, mut values) = (Vec::new(), None, Vec::new());
        for part in children(node) {
            if node.is_error() && is_word(&part) {
                stray.push(part);
                continue;
            }
            self.command(std::mem::take(&mut stray));
            match part.kind() {
                ";;" => self.require(kind == "case_item"),
                _ if !part.is_named() || part.kind() == "comment" => {}
                "variable_name" => variable = Some(span(part)),
                _ if is_word(&part) => values.push(self.word(&[part])),
                _ if is_redirect(&part) => self.command(vec![part]),
                _ => self.queue(part, Vec::new()),
            }
        }
        self.command(stray);
        if let Some(variable) = variable {
            self.loop_variable(variable, values);
        }
    }

    fn loop_variable(&mut self, span: Span, mut values: Vec<Word>) {
        if values.is_empty() {
            values.push(Word { text: "$@".into(), span, kind: WordKind::Expansion, holes: Vec::new() });
        }
        let assignments = values.into_iter().map(|value| Assignment { name: self.source(span).to_owned(), value });
        let command = Command { span, assignments: assignments.collect(), ..Command::default() };
        self.line.commands.push(command);
    }

    /// Makes one command of assignments, words and redirections.
    fn command(&mut self, pieces: Vec<Node<'t>>) {
        let Some(whole) = pieces.iter().map(|piece| span(*piece)).reduce(Span::join) else { return };
        let before = self.code[..whole.start].trim_ascii_end();
        let piped = before.ends_with(b"|&") || (before.ends_with(b"|") && !before.ends_with(b"||"));
        let mut command = Command { span: whole, piped, ..Command::default() };
        let mut words = Vec::new();
        self.require_one_line(&pieces);
        for piece in pieces {
            match piece.kind() {
                "variable_assignment" if words.is_empty() => command.assignments.push(self.assignment(piece)),
                "subshell" | "ERROR" => {
                    self.require(false);
                    self.queue(piece, Vec::new());
                }
                "comment" => {}
                _ if is_redirect(&piece) => self.redirect(piece, &mut command, &mut words),
                _ if piece.byte_range().is_empty() => self.require(false),
                _ => words.push(piece),
            }
        }
        for touching in words.chunk_by(|left, right| left.end_byte() == right.start_byte()) {
            command.words.push(self.word(touching));
        }
        self.require(command.words.first().is_none_or(|name| !is_reserved(&name.text)));
        // In `0<file` the digit is a descriptor, though the grammar may make a word of it.
        let starts: Vec<_> = command.redirections.iter().map(|redirection| redirection.span.start).collect();
        let is_descriptor =
            |word: &Word| word.text.bytes().all(|byte| byte.is_ascii_digit()) || word.text.ends_with('}');
        self.require(
            !command.words.iter().any(|word| is_descriptor(word) && starts.binary_search(&word.span.end).is_ok()),
        );
        self.line.commands.push(command);
    }

    /// The grammar sometimes reads on past a line break that ends the command.
    fn require_one_line(&mut self, pieces: &[Node]) {
        for pair in pieces.windows(2) {
            let gap = self.code.get(pair[0].end_byte()..pair[1].start_byte()).unwrap_or_default();
            self.require(memchr::memchr_iter(b'\n', gap).all(|at| gap[..at].ends_with(b"\\")));
        }
    }

    fn assignment(&mut self, node: Node<'t>) -> Assignment {
        let name = node.child_by_field_name("name").map(|name| self.source(span(name)).to_owned()).unwrap_or_default();
        let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        self.require(is_name && name.starts_with(|first: char| !first.is_ascii_digit()));
        let mut value = self.word(&[node]);
        let written = self.source(value.span).find('=').map_or(0, |at| at + 1);
        value.span.start += written;
        let cut = value.text.find('=').map_or(value.text.len(), |at| at + 1);
        value.text.drain(..cut);
        value.holes.retain(|hole| hole.within.start >= cut);
        value.holes.iter_mut().for_each(|hole| hole.within = Span::new(hole.within.start - cut, hole.within.end - cut));
        Assignment { name, value }
    }

    /// Adds a redirection. Words after its target belong to the command, wherever the grammar puts them.
    fn redirect(&mut self, node: Node<'t>, command: &mut Command, words: &mut Vec<Node<'t>>) {
        if node.kind() == "heredoc_redirect" {
            return self.heredoc(node, command, words);
        }
        let pieces = children(node);
        self.require_one_line(&pieces);
        let operator = pieces.iter().find(|piece| !piece.is_named()).map_or("", Node::kind);
        let mut rest: Vec<_> = pieces.into_iter().filter(is_word).collect();
        let closes = operator.ends_with('-');
        let first = rest.chunk_by(|left, right| left.end_byte() == right.start_byte()).next();
        let length = first.filter(|_| !closes).map_or(0, <[_]>::len);
        let target = self.word(&rest[..length]);
        words.extend(rest.drain(length..));
        let direction = match operator {
            "<<<" => Direction::Text,
            "<&" | ">&" if target.text == "-" || target.text.parse::<u8>().is_ok() => Direction::Descriptor,
            _ if closes => Direction::Descriptor,
            "<" | "<&" => Direction::Read,
            _ => Direction::Write,
        };
        let span = Span::new(node.start_byte(), if length == 0 { node.end_byte() } else { target.span.end });
        command.redirections.push(Redirection { direction, target, span });
    }

    fn heredoc(&mut self, node: Node<'t>, command: &mut Command, words: &mut Vec<Node<'t>>) {
        let (mut start, mut end) = (Span::default(), None);
        let mut body = None;
        let position = command.redirections.len();
        for part in parts(node) {
            match part.kind() {
                "heredoc_start" => start = span(part),
                "heredoc_body" => body = Some(part),
                "heredoc_end" => end = Some(span(part)),
                "file_descriptor" => {}
                "heredoc_redirect" => self.require(false),
                _ if is_redirect(&part) => self.redirect(part, command, words),
                _ if is_word(&part) => words.push(part),
                _ => self.queue(part, Vec::new()),
            }
        }
        let (delimiter, sound) = unquote(self.text, self.code, start, &[]);
        let is_quoted = self.source(start).contains(['\'', '"', '\\']);
        let strips_tabs = children(node).iter().any(|part| part.kind() == "<<-");

        // Bash starts the body on the next line, and ends it at the first line that is the delimiter alone.
        let rest = self.text.get(start.end..node.end_byte()).unwrap_or_default();
        let (first_line, lines) = rest.split_once('\n').unwrap_or_default();
        let is_delimiter =
            |line: &str| delimiter.text == if strips_tabs { line.trim_start_matches('\t') } else { line };
        let length: usize = lines.split('\n').take_while(|line| !is_delimiter(line)).map(|line| line.len() + 1).sum();
        let text = lines.get(..length).unwrap_or(lines).to_owned();
        let text_start = node.end_byte() - lines.len();
        let closing = lines.get(length..).is_some_and(is_delimiter)
            && self.code.get(node.end_byte()).is_none_or(|byte| *byte == b'\n');
        let body_is_next = body.is_none_or(|body| {
            self.code.get(text_start..body.start_byte()).is_some_and(|gap| gap.trim_ascii().is_empty())
        });
        let is_alone = !first_line.contains("<<") && !first_line.ends_with('\\');
        self.require(sound && end.is_some() && closing && body_is_next && is_alone);

        let mut kind = WordKind::Literal;
        if !is_quoted && text.contains(['$', '`', '\\']) {
            // The grammar finds only some of the substitutions in a body.
            self.require(!["`", "$(", "${", "$[", "\\\n"].iter().any(|opening| text.contains(opening)));
            let holes = body.map(|body| self.holes(body)).unwrap_or_default();
            kind = holes.iter().map(|(_, kind)| *kind).fold(WordKind::Expansion, Ord::max);
        }
        let target = Word { span: Span::new(text_start, text_start + text.len()), text, kind, holes: Vec::new() };
        command.redirections.insert(position, Redirection { direction: Direction::Text, target, span: span(node) });
    }

    /// The word that these touching nodes spell.
    fn word(&mut self, nodes: &[Node<'t>]) -> Word {
        let whole = nodes.iter().map(|node| span(*node)).reduce(Span::join).unwrap_or_default();
        let holes: Vec<_> = nodes.iter().flat_map(|node| self.holes(*node)).collect();
        let (word, sound) = unquote(self.text, self.code, whole, &holes);
        let starts_comment = self.code[whole.range()].starts_with(b"#");
        self.require(sound && !starts_comment);
        word
    }

    /// The expansions and substitutions in a node. The commands in them are queued.
    fn holes(&mut self, node: Node<'t>) -> Vec<(Span, WordKind)> {
        let mut holes = Vec::new();
        for hole in outermost(node, |part| hole_kind(part).is_some()) {
            let substitutions = outermost(hole, |part| hole_kind(part) == Some(WordKind::Substitution));
            let source = &self.code[hole.byte_range()];
            self.require(substitutions == [hole] || is_plain_expansion(source));
            let kind = if substitutions.is_empty() { WordKind::Expansion } else { WordKind::Substitution };
            let blanks = source.len() - source.trim_ascii_start().len();
            holes.push((Span::new(hole.start_byte() + blanks, hole.end_byte()), kind));
            substitutions.into_iter().for_each(|substitution| self.queue(substitution, Vec::new()));
        }
        holes
    }
}
