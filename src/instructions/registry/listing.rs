//! The tables of a text that have a role column and a write-mode column, read into rows.

use std::sync::Arc;

use super::cells;
use super::vocabulary::{WORDS, is_unstated, kind_named, write_mode};
use crate::instructions::words::{self, Words};
use crate::model::registry::Row;
use crate::source::{Located, Place, Source, Span};
use crate::syntax::table;

/// Columns of one table that are tried as its role column.
const MOST_ROLE_COLUMNS: usize = 4;

/// One reading of a table. "Name", "Role" and "File" may each head the roles, and only the profiles can tell which.
#[derive(Debug)]
pub struct Listing {
    pub header: Place,
    /// The same for tables that continue each other.
    pub shape: (String, usize),
    pub rows: Vec<Row>,
    /// Cells that say something that isn't understood, each with what it should give.
    pub unclear: Vec<Located<&'static str>>,
}

pub fn listings(source: &Arc<Source>) -> Vec<Listing> {
    if memchr::memchr2(b'|', b'\t', source.text.as_bytes()).is_none() {
        return Vec::new();
    }
    let of_table = |table: &table::Table| match table.rows.split_first() {
        // A spreadsheet's title ends up where Markdown wants the header.
        Some((header, rows)) if filled(&table.header) < 2 => readings(source, header, rows),
        _ => readings(source, &table.header, &table.rows),
    };
    table::find(&source.text).iter().flat_map(of_table).collect()
}

fn filled(row: &table::Row) -> usize {
    row.cells.iter().filter(|cell| cell.start < cell.end).count()
}

#[derive(Clone, Copy)]
struct Columns<'a> {
    role: usize,
    mode: usize,
    handoff: Option<usize>,
    kind: Option<usize>,
    headings: &'a [Vec<&'a str>],
}

fn readings(source: &Arc<Source>, header: &table::Row, rows: &[table::Row]) -> Vec<Listing> {
    let text = &source.text;
    let folded: Vec<_> = header.cells.iter().map(|cell| words::fold(&text[cell.range()])).collect();
    let headings = &folded.iter().map(|heading| words::split(heading)).collect::<Vec<_>>();
    let under = |list: &'static Words| (0..headings.len()).filter(move |&at| list.occurs_in(&headings[at]));
    // How many cells of a column give a mode, if at least half of those with text do.
    let modes_in = |at: usize| {
        let cells = || rows.iter().filter_map(move |row| row.cells.get(at)).map(|cell| &text[cell.range()]);
        let modes = cells().filter(|cell| write_mode(cell, &headings[at]).is_some()).count();
        (modes > 0 && modes * 2 >= cells().filter(|cell| !is_unstated(cell)).count()).then_some((modes, at))
    };
    let best = under(&WORDS.headings.mode)
        .take(MOST_ROLE_COLUMNS)
        .filter_map(modes_in)
        .min_by_key(|&(modes, _)| usize::MAX - modes);
    let Some((_, mode)) = best else { return Vec::new() };
    let handoff = under(&WORDS.headings.handoff).find(|&at| at != mode);
    let is_free = |at: &usize| *at != mode && Some(*at) != handoff;
    let mut of_roles: Vec<_> = under(&WORDS.headings.role).filter(is_free).take(MOST_ROLE_COLUMNS).collect();
    of_roles.sort_by_key(|&at| WORDS.headings.kind.occurs_in(&headings[at]));
    let read = |role: usize| {
        let kind = under(&WORDS.headings.kind).find(|at| is_free(at) && *at != role);
        let shape = (headings.concat().join(" "), role);
        let mut listing = Listing { header: source.place(header.span), shape, rows: Vec::new(), unclear: Vec::new() };
        rows.iter().for_each(|row| listing.add(source, row, Columns { role, mode, handoff, kind, headings }));
        listing
    };
    of_roles.into_iter().map(read).filter(|listing| !listing.rows.is_empty()).collect()
}

/// Roles that one cell may list.
const MOST_NAMES: usize = 32;

impl Listing {
    fn add(&mut self, source: &Arc<Source>, row: &table::Row, columns: Columns<'_>) {
        let cell = |at: usize| row.cells.get(at).copied();
        let written = |cell: Span| &source.text[cell.range()];
        let Some(role) = cell(columns.role).filter(|&role| !is_unstated(written(role))) else { return };
        let is_header_again = words::split(&words::fold(written(role))) == columns.headings[columns.role];
        let is_subheading = filled(row) < 2 && !written(role).starts_with('`');
        let is_struck_out = written(role).starts_with("~~");
        if is_header_again || is_subheading || is_struck_out {
            return;
        }
        let names = cells::names(source, role);
        if names.is_empty() || names.len() > MOST_NAMES {
            return self.unclear.push(source.place(role).holding("a role's name"));
        }
        let mode = cell(columns.mode).and_then(|cell| {
            let mode = write_mode(written(cell), &columns.headings[columns.mode]);
            if mode.is_none() && !is_unstated(written(cell)) {
                self.unclear.push(source.place(cell).holding("a write mode, such as `read-only` or `inherit`"));
            }
            Some(source.place(cell).holding(mode?))
        });
        let kind =
            columns.kind.and_then(cell).and_then(|cell| Some(source.place(cell).holding(kind_named(written(cell))?)));
        let (handoffs, handoff_words) =
            columns.handoff.and_then(cell).map(|cell| cells::handoffs(source, cell)).unwrap_or_default();
        self.rows.extend(names.into_iter().map(|name| Row {
            place: source.place(row.span),
            name,
            mode: mode.clone(),
            kind: kind.clone(),
            handoffs: handoffs.clone(),
            handoff_words: handoff_words.clone(),
        }));
    }
}
