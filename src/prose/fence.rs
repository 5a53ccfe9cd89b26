//! The commands in a fenced block, and the steps of a workflow that is set in one.

use super::outline::{self, Kind, Outline};
use super::scan::{first_word, looks_like_command};
use super::stance::{self, Stance};
use super::{Reader, tokens};
use crate::commands::is_program;
use crate::model::statement::{Act, Deed, Genre, Mood, Statement};
use crate::source::Span;

const SHELLS: [&str; 10] = ["sh", "bash", "zsh", "fish", "shell", "console", "powershell", "pwsh", "ps1", "cmd"];

impl Reader<'_> {
    pub(super) fn read_fence(&mut self, body: Span, language: &str, outline: &mut Outline) {
        let text = self.text;
        let language = first_word(language.trim_ascii());
        let is_shell = SHELLS.iter().any(|shell| shell.eq_ignore_ascii_case(language));
        if !is_shell && !matches!(language, "" | "text") {
            return;
        }
        let written = || lines(text, body).map(|line| &text[line.range()]);
        if written().any(is_command) {
            let stance = outline.stance(&mut self.tokens);
            // With no language, it may as well be a report or a tree of files.
            let is_run = |line: &str| line.is_empty() || line.starts_with('#') || is_program(first_word(line));
            let is_sure = (is_shell || (language.is_empty() && stance.lists_deeds) || written().all(is_run))
                && !written().any(starts_script);
            // An instruction file lists its project's commands for reference; a profile shows its role's.
            let is_order = self.genre != Genre::Instructions || (stance.lists_deeds && !stance.is_manual);
            self.read_commands(
                body,
                if is_sure && is_order && !stance.is_doubtful { stance } else { stance.mentioning() },
            );
        }
        let has_steps = || written().any(|line| matches!(line.as_bytes(), [b'0'..=b'9', ..]));
        if !is_shell
            && self.has_hit(body)
            && has_steps()
            && !written().any(|line| line.starts_with("##") || line.starts_with("**"))
        {
            let stance = outline.stance(&mut self.tokens);
            self.read_steps(body, stance);
        }
    }

    fn read_commands(&mut self, body: Span, outer: Stance) {
        let text = self.text;
        let (mut stance, mut comment, mut heredoc_end) = (outer, None, None);
        let mut lines = lines(text, body);
        while let Some(mut span) = lines.next() {
            let line = &text[span.range()];
            if let Some(end) = heredoc_end {
                heredoc_end = (line != end).then_some(end);
            } else if line.is_empty() {
                (stance, comment) = (outer, None);
            } else if line.starts_with('#') {
                comment = Some(span);
            } else if is_command(line) && !is_arithmetic(line) {
                if let Some(comment) = comment.take() {
                    stance = self.under_remark(comment, outer);
                }
                while text[span.range()].ends_with('\\')
                    && let Some(next) = lines.next()
                {
                    span.end = next.end;
                }
                let mut mood = stance.mood;
                let written = &text[span.range()];
                if let Some(remark) =
                    written.find(" #").filter(|&at| written[..at].matches('"').count().is_multiple_of(2))
                {
                    // A remark can ban or gate its command; otherwise it only describes it.
                    let own = self.under_remark(Span::new(span.start + remark, span.end), stance).mood;
                    mood = if matches!(own, Mood::Forbidden | Mood::Gated) { own } else { mood };
                    span.end = span.start + written[..remark].trim_end().len();
                }
                let Stance { subject, actor, .. } = outer;
                let command = Statement { deed: Deed::Command, mood, subject, actor, object: Some(span), span };
                self.reading.statements.push(command);
                heredoc_end = heredoc_word(&text[span.range()]);
            }
        }
    }

    fn under_remark(&mut self, remark: Span, outer: Stance) -> Stance {
        tokens::tokenize(self.text, remark, &mut self.tokens);
        stance::of_title(&self.tokens, outer)
    }

    /// "Options:" or "Next steps:" in a message for the user takes back the orders under it.
    fn under_lead_in(&mut self, line: Span, outer: Stance) -> Stance {
        let own = self.under_remark(line, Stance { lists_deeds: false, ..outer });
        match own.mood {
            Mood::Ordered if own.is_doubtful => outer.mentioning(),
            Mood::Ordered => outer,
            mood => Stance { mood, ..outer },
        }
    }

    /// Reports are set in fences too, and their numbered lines are things to fix, so those don't count.
    fn read_steps(&mut self, body: Span, stance: Stance) {
        let first = self.reading.statements.len();
        let (mut before, mut lead_in, mut led) = (None, None, stance);
        for line in lines(self.text, body) {
            let written = &self.text[line.range()];
            if let (Kind::Step, width) = outline::marker(written) {
                led = lead_in.take().map_or(led, |lead_in| self.under_lead_in(lead_in, stance));
                let step = Span::new(line.start + width, line.end);
                self.read_sentences(step, Kind::Step, led, before.replace(step));
            } else if matches!(written.as_bytes(), [first, .., b':'] if *first != b'-') {
                lead_in = Some(line);
            }
        }
        for said in self.reading.statements[first..].iter_mut().filter(|said| said.mood == Mood::Ordered) {
            let is_workflow =
                stance.lists_deeds || matches!(said.deed, Deed::Command | Deed::Act(Act::Commit | Act::Push));
            if !is_workflow || stance.is_doubtful || said.deed == Deed::Act(Act::Edit) {
                said.mood = Mood::Mentioned;
            }
        }
    }
}

/// Each line without its indentation and prompt.
fn lines(text: &str, body: Span) -> impl Iterator<Item = Span> {
    let ends = memchr::memchr_iter(b'\n', text[body.range()].as_bytes()).map(move |at| body.start + at);
    ends.chain([body.end]).scan(body.start, move |start, end| {
        let line = text[std::mem::replace(start, (end + 1).min(body.end))..end].trim_ascii_start();
        let line = line.strip_prefix("$ ").unwrap_or(line);
        Some(Span::new(0, line.trim_ascii_end().len()).shifted(end - line.len()))
    })
}

fn is_command(line: &str) -> bool {
    looks_like_command(line) || (!line.contains(' ') && is_program(line))
}

/// `del += 1` is a line of awk.
fn is_arithmetic(line: &str) -> bool {
    matches!(line.as_bytes()[first_word(line).len()..].trim_ascii_start(), [b'=', b' ', ..] | [b'+' | b'-', b'=', ..])
}

/// A script or a function is sample code, and no list of things to run.
fn starts_script(line: &str) -> bool {
    line.starts_with("#!") || line.ends_with("() {") || line.starts_with("function ")
}

fn heredoc_word(command: &str) -> Option<&str> {
    let word = command.split_once("<<")?.1.trim_start_matches(['-', ' ', '\'', '"']);
    word.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().filter(|word| !word.is_empty())
}
