//! The commands in a fenced block.

use super::scan::{first_word, looks_like_command};
use super::stance::{self, Stance};
use super::tokens::Token;
use crate::commands::is_program;
use crate::model::statement::{Deed, Genre, Mood, Statement};
use crate::source::Span;

const SHELLS: [&str; 10] = ["sh", "bash", "zsh", "fish", "shell", "console", "powershell", "pwsh", "ps1", "cmd"];

/// Whether a fence in this language may hold commands. One with no language may hold anything.
pub fn may_be_shell(language: &str) -> bool {
    let name = language.split_ascii_whitespace().next();
    name.is_none_or(|name| SHELLS.iter().any(|shell| shell.eq_ignore_ascii_case(name)))
}

fn is_command(line: &str) -> bool {
    looks_like_command(line) || is_program(line)
}

pub fn has_command(body: &str) -> bool {
    body.lines().any(|line| is_command(line.trim_ascii()))
}

/// Whether each line starts with a known program, as the lines of a report or a tree of files don't.
pub fn is_all_commands(body: &str) -> bool {
    let mut lines = body.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.all(|line| looks_like_command(line) && is_program(first_word(line.trim_start_matches("$ "))))
}

pub fn read(text: &str, body: Span, outer: Stance, genre: Genre, tokens: &mut Vec<Token>, found: &mut Vec<Statement>) {
    // An instruction file lists its project's commands for reference; a profile shows its role's.
    let outer = if (outer.lists_deeds && !outer.is_manual) || genre != Genre::Instructions {
        outer
    } else {
        outer.mentioning()
    };
    let mut stance = outer;
    let mut comment = None;
    let mut heredoc_end = None;
    let mut at = body.start;
    for written in text[body.range()].split_inclusive('\n') {
        let line = written.trim_start();
        let line = line.strip_prefix("$ ").unwrap_or(line);
        let span = Span::new(0, line.trim_end().len()).shifted(at + written.len() - line.len());
        let line = line.trim_end();
        at += written.len();
        if let Some(end) = heredoc_end {
            heredoc_end = (line != end).then_some(end);
        } else if line.is_empty() {
            (stance, comment) = (outer, None);
        } else if line.starts_with('#') {
            comment = Some(span);
        } else if is_command(line) {
            if let Some(comment) = comment.take() {
                stance = stance::of_label(text, comment, outer, tokens);
            }
            let remark = line.find(" #").map(|start| Span::new(span.start + start, span.end));
            let own = remark.map_or(stance, |remark| stance::of_label(text, remark, stance, tokens));
            let command =
                line[..remark.map_or(line.len(), |remark| remark.start - span.start)].trim_end_matches([' ', '\\']);
            let span = Span::new(span.start, span.start + command.len());
            // A remark can ban or gate its command; otherwise it only describes it.
            let mood = if matches!(own.mood, Mood::Forbidden | Mood::Gated) { own.mood } else { stance.mood };
            let Stance { subject, actor, .. } = outer;
            found.push(Statement { deed: Deed::Command, mood, subject, actor, object: Some(span), span });
            heredoc_end = heredoc_word(command);
        }
    }
}

fn heredoc_word(command: &str) -> Option<&str> {
    let word = command.split_once("<<")?.1.trim_start_matches(['-', ' ', '\'', '"']);
    word.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().filter(|word| !word.is_empty())
}
