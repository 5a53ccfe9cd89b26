//! `rolelint diff`: what a change widens and narrows.

use std::borrow::Cow;
use std::io;

use codespan_reporting::term::termcolor::Color;
use serde::Serialize;

use super::escape::{code_span, for_markdown};
use super::json::{Position, write_lines};
use super::text::{clipped, in_color, location};
use super::{WriteColor, for_terminal};
use crate::compare::{Change, Direction, What};
use crate::keyword::Keyword;
use crate::model::{Access, Host};
use crate::setup::Capability;

const SHOWN_ROLES: usize = 8;

/// Forges refuse a comment of more than some 65,000 characters.
const CHANGES_IN_A_COMMENT: usize = 100;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    /// For a comment on a pull request
    Markdown,
}

/// `since` is the earlier revision as the user named it.
pub fn write(out: &mut dyn WriteColor, changes: &[Change], since: &str, format: Format) -> io::Result<()> {
    match format {
        Format::Text => text(out, changes, since),
        Format::Json => {
            write_lines(out, &format!("\"since\":{},\"changes\"", serde_json::json!(since)), changes, Entry::from)
        }
        Format::Markdown => markdown(out, changes, since),
    }
}

fn who(change: &Change) -> String {
    let Some((host, scope)) = &change.site else { return "the policy".into() };
    let mut names: Vec<Cow<'_, str>> = change.roles.iter().take(SHOWN_ROLES).map(Into::into).collect();
    names.extend(
        (change.roles.len() > SHOWN_ROLES).then(|| format!("{} more roles", change.roles.len() - SHOWN_ROLES).into()),
    );
    names.extend(change.for_main.then_some("the main agent".into()));
    let within = if scope.is_empty() { String::new() } else { format!(" in {scope}/") };
    format!("{} on {}{within}", names.join(", "), host.title())
}

/// One line for the capabilities that move alike.
fn what(change: &Change) -> Vec<String> {
    let moves = match &change.what {
        What::Text(text) => return vec![text.clone()],
        What::Rights(moves) => moves,
    };
    let line = |alike: &[crate::compare::Move]| {
        let names: Vec<_> = alike.iter().map(|one| one.capability.name()).collect();
        let example = alike.iter().find_map(|one| one.example.as_ref()).filter(|_| alike.len() <= 3);
        let example = example.map(|example| format!(", as in `{}`", clipped(example))).unwrap_or_default();
        alike.first().map(|first| format!("{}: {} -> {}{example}", names.join(", "), first.from, first.to))
    };
    moves.chunk_by(|a, b| (a.from, a.to) == (b.from, b.to)).filter_map(line).collect()
}

fn summary(changes: &[Change], since: &str) -> String {
    let count = |direction| changes.iter().filter(|change| change.direction == direction).count();
    match (count(Direction::Widened), count(Direction::Narrowed)) {
        (0, 0) => format!("No rights have changed since {since}."),
        (0, narrowed) => format!("Nothing widened since {since}; {narrowed} narrowed."),
        (widened, narrowed) => format!("{widened} widened and {narrowed} narrowed since {since}."),
    }
}

fn text(out: &mut dyn WriteColor, changes: &[Change], since: &str) -> io::Result<()> {
    for change in changes {
        let color = [Some(Color::Red), Some(Color::Green), None][change.direction as usize];
        in_color(out, color, change.direction.name())?;
        writeln!(out, ": {}", for_terminal(&who(change)))?;
        what(change).iter().try_for_each(|line| writeln!(out, "  {}", for_terminal(line)))?;
        if let Some(cause) = &change.cause {
            let sign = if cause.is_removed { '-' } else { '+' };
            writeln!(out, "  {sign} {}  {}", location(&cause.place), clipped(cause.place.visible().text()))?;
        }
        writeln!(out)?;
    }
    writeln!(out, "{}", for_terminal(&summary(changes, since)))
}

fn markdown(out: &mut dyn io::Write, changes: &[Change], since: &str) -> io::Result<()> {
    writeln!(out, "### Agent rights\n\n{}", for_markdown(&summary(changes, since)))?;
    let shown = changes.get(..CHANGES_IN_A_COMMENT).unwrap_or(changes);
    for alike in shown.chunk_by(|a, b| a.direction == b.direction) {
        let heading =
            alike.first().map_or("", |first| ["Widened", "Narrowed", "Also changed"][first.direction as usize]);
        writeln!(out, "\n**{heading}**\n")?;
        for change in alike {
            // Our own backticks mark users' text, which is escaped anew as code.
            let marked = |line: &String| -> String {
                let parts = line.split('`').enumerate();
                parts.map(|(at, part)| if at % 2 == 1 { code_span(part) } else { for_markdown(part) }).collect()
            };
            let what: Vec<_> = what(change).iter().map(marked).collect();
            writeln!(out, "- {}: {}", for_markdown(&who(change)), what.join("; "))?;
            if let Some(cause) = &change.cause {
                let verb = if cause.is_removed { "removed from" } else { "at" };
                let (line, at) =
                    (code_span(&clipped(cause.place.visible().text())), code_span(&location(&cause.place)));
                writeln!(out, "  - {line} {verb} {at}")?;
            }
        }
    }
    match changes.len() - shown.len() {
        0 => Ok(()),
        more => writeln!(out, "\n`rolelint diff` shows {more} more."),
    }
}

#[derive(Serialize)]
struct Entry<'a> {
    direction: Direction,
    message: String,
    host: Option<Host>,
    scope: Option<&'a str>,
    roles: &'a [String],
    main_agent: bool,
    rights: Vec<Right<'a>>,
    cause: Option<Line<'a>>,
}

#[derive(Serialize)]
struct Right<'a> {
    capability: Capability,
    from: Access,
    to: Access,
    example: Option<&'a str>,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    at: Position<'a>,
    removed: bool,
}

impl<'a> From<&'a Change> for Entry<'a> {
    fn from(change: &'a Change) -> Self {
        let moves = if let What::Rights(moves) = &change.what { &moves[..] } else { &[] };
        let right = |one: &'a crate::compare::Move| Right {
            capability: one.capability,
            from: one.from,
            to: one.to,
            example: one.example.as_deref(),
        };
        Self {
            direction: change.direction,
            message: format!("{}: {}", who(change), what(change).join("; ")),
            host: change.site.as_ref().map(|(host, _)| *host),
            scope: change.site.as_ref().map(|(_, scope)| scope.as_str()),
            roles: &change.roles,
            main_agent: change.for_main,
            rights: moves.iter().map(right).collect(),
            cause: change.cause.as_ref().map(|cause| Line { at: (&cause.place).into(), removed: cause.is_removed }),
        }
    }
}
