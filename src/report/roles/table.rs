//! All roles at a glance.

use std::io;

use codespan_reporting::term::termcolor::Color;
use unicode_width::UnicodeWidthStr;

use super::Entry;
use crate::keyword::Keyword;
use crate::model::{Access, Action};
use crate::report::text::in_color;
use crate::report::{WriteColor, for_terminal};
use crate::setup::Capability;

const WIDTH: usize = 80;

/// A longer name gets a line of its own, so that it doesn't push every row to the right.
const NAME_WIDTH: usize = 20;

const GENERAL: [Capability; 4] = [Capability::Edit, Capability::Shell, Capability::Network, Capability::Delegate];

const HEADINGS: [&str; 7] = ["role", "host", "declared", "edit", "shell", "network", "delegate"];

pub fn write(out: &mut dyn WriteColor, entries: &[Entry<'_>]) -> io::Result<()> {
    if entries.is_empty() {
        return writeln!(out, "No roles.");
    }
    let rows: Vec<_> = entries.iter().map(cells).collect();
    let fitting = |column: usize| rows.iter().map(move |row| row[column].width()).filter(|width| *width <= NAME_WIDTH);
    let widths: [usize; 7] = std::array::from_fn(|column| fitting(column).fold(HEADINGS[column].len(), usize::max) + 1);
    let indent: usize = widths.iter().sum();
    write_cells(out, &HEADINGS, &widths)?;
    writeln!(out, "unasked")?;
    let mut scope = "";
    for (entry, row) in entries.iter().zip(&rows) {
        if std::mem::replace(&mut scope, &entry.role.scope) != scope {
            writeln!(out, "\nin {}/", for_terminal(scope))?;
        }
        write_cells(out, row, &widths)?;
        let mut column = indent;
        for word in last_cell(entry) {
            if column > indent && column + 1 + word.len() > WIDTH {
                write!(out, "\n{:indent$}", "")?;
                column = indent;
            }
            let gap = if column > indent { " " } else { "" };
            write!(out, "{gap}{word}")?;
            column += gap.len() + word.len();
        }
        writeln!(out)?;
    }
    writeln!(out, "\nunasked: which of the nine actions run with no prompt; ? marks one that may.")?;
    if rows.iter().any(|row| row[1..].iter().any(|cell| cell.ends_with('!'))) {
        writeln!(out, "! The role is declared read-only, and can write this way.")?;
    }
    writeln!(out, "`rolelint roles NAME` shows the lines that give each right.")
}

fn cells(entry: &Entry<'_>) -> [String; 7] {
    let role = entry.role;
    let declared = role.standing.declared.as_ref().map_or("-", |declared| declared.mode.name());
    let [edit, shell, network, delegate] = GENERAL.map(|capability| {
        [entry.access(capability).name(), if entry.is_at_odds(capability) { "!" } else { "" }].concat()
    });
    [
        for_terminal(&role.name.value).into_owned(),
        role.host.name().into(),
        declared.into(),
        edit,
        shell,
        network,
        delegate,
    ]
}

fn last_cell(entry: &Entry<'_>) -> Vec<String> {
    let with = |access| Action::ALL.iter().filter(move |&&action| entry.access(Capability::of(action)) == access);
    let named = |access, mark: &str| match with(access).count() {
        count if count == Action::ALL.len() => vec![format!("all{mark}")],
        _ => with(access).map(|action| format!("{action}{mark}")).collect(),
    };
    match [named(Access::Yes, ""), named(Access::Unknown, "?")].concat() {
        _ if entry.role.is_dropped => vec!["(not loaded)".into()],
        none if none.is_empty() => vec!["-".into()],
        some => some,
    }
}

fn write_cells(out: &mut dyn WriteColor, cells: &[impl AsRef<str>; 7], widths: &[usize; 7]) -> io::Result<()> {
    for (column, (cell, &width)) in cells.iter().map(AsRef::as_ref).zip(widths).enumerate() {
        in_color(out, (column > 0 && cell.ends_with('!')).then_some(Color::Red), cell)?;
        match width.checked_sub(cell.width()).filter(|gap| *gap > 0) {
            Some(gap) => write!(out, "{:gap$}", "")?,
            None => write!(out, "\n{:width$}", "")?,
        }
    }
    Ok(())
}
