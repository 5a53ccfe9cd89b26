//! Tables in a card: of fields, criteria, evidence or history.

use super::{Carrier, Reader, Zone};
use crate::cards::text;
use crate::cards::vocabulary::{self, Column, Fit, LONGEST_LABEL};
use crate::model::card::Field;
use crate::syntax::table;

#[derive(Debug)]
pub struct Grid<'t> {
    pub header: Row<'t>,
    pub rows: Vec<Row<'t>>,
    columns: Vec<Option<Column>>,
}

#[derive(Debug)]
pub struct Row<'t> {
    pub whole: &'t str,
    pub cells: Vec<&'t str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// It may hold their evidence as well.
    Criteria,
    Evidence,
    History,
}

impl<'t> Grid<'t> {
    pub(super) fn new(header: Row<'t>, rows: Vec<Row<'t>>) -> Self {
        Self { columns: header.cells.iter().map(|cell| Self::column_named(cell)).collect(), header, rows }
    }

    pub(super) fn of_table(text: &'t str, table: &table::Table) -> Self {
        let row = |row: &table::Row| {
            let mut cells: Vec<&str> = Vec::new();
            let whole = &text[row.span.range()];
            let (is_balanced, mut in_code) = (whole.matches('`').count().is_multiple_of(2), false);
            for cell in row.cells.iter().map(|cell| &text[cell.range()]) {
                // People leave the pipe of a shell command unescaped.
                match cells.last_mut() {
                    Some(open) if in_code && is_balanced => *open = text::through(text, open, cell),
                    _ => cells.push(cell),
                }
                in_code ^= !cell.matches('`').count().is_multiple_of(2);
            }
            Row { whole, cells }
        };
        Self::new(row(&table.header), table.rows.iter().map(row).collect())
    }

    pub fn column_named(heading: &str) -> Option<Column> {
        let find = |part: &str| vocabulary::meaning(&text::fold(text::before_brackets(part))).column;
        match heading {
            "#" | "№" => Some(Column::Number),
            _ if heading.len() > LONGEST_LABEL => None,
            _ => find(heading).or_else(|| heading.split('/').find_map(find)),
        }
    }

    pub fn has(&self, column: Column) -> bool {
        self.columns.contains(&Some(column))
    }

    /// A row's cells under every heading of this kind.
    pub fn cells(&self, row: &Row<'t>, column: Column) -> impl Iterator<Item = &'t str> {
        row.cells.iter().zip(&self.columns).filter(move |(_, had)| **had == Some(column)).map(|(cell, _)| *cell)
    }

    /// The first of those cells that isn't empty.
    pub fn cell(&self, row: &Row<'t>, column: Column) -> Option<&'t str> {
        self.cells(row, column).find(|cell| !cell.is_empty())
    }

    /// A row's cells under this heading, or if the table lacks it, under those that mean nothing else.
    pub fn cells_or_spare(&self, row: &Row<'t>, column: Column) -> impl Iterator<Item = &'t str> {
        let wanted = self.has(column).then_some(column);
        row.cells.iter().zip(&self.columns).filter(move |(_, had)| **had == wanted).map(|(cell, _)| *cell)
    }

    pub fn has_results(&self) -> bool {
        self.has(Column::Result) || self.has(Column::Status)
    }

    /// What the table is for, given the field that it stands under.
    pub(super) fn purpose(&self, under: Option<Field>) -> Option<Purpose> {
        let names_criteria =
            self.has(Column::Criterion) || (self.has(Column::Number) && under == Some(Field::Evidence));
        let has_steps = self.has(Column::Role) && self.has_results();
        match under {
            _ if names_criteria && self.has_results() && under != Some(Field::Criteria) => Some(Purpose::Evidence),
            Some(Field::Evidence) if names_criteria && self.has(Column::Proof) => Some(Purpose::Evidence),
            Some(Field::History) if has_steps => Some(Purpose::History),
            // With an id, the rows are tasks; with a risk or paths, the row holds the card's fields.
            _ if has_steps && self.columns.iter().all(|it| it.is_some_and(|it| it != Column::Number)) => {
                Some(Purpose::History)
            }
            Some(Field::Criteria) => Some(Purpose::Criteria),
            _ => None,
        }
    }
}

impl<'t> Reader<'t, '_> {
    /// Takes a table that stands under the entry at `open`, if any.
    pub(super) fn take_grid(&mut self, grid: Grid<'t>, open: Option<usize>, zone: Zone) {
        let open = open.filter(|&at| self.layout.entries[at].label.fit != Fit::Lookalike);
        let under = open.map(|at| self.layout.entries[at].label.field);
        let labels: Vec<_> = grid.header.cells.iter().map(|cell| self.vocabulary.label(cell)).collect();
        // An id, a title and a status make an index, even with one row.
        let fields = labels.iter().flatten().filter(|label| !matches!(label.field, Field::Id | Field::Title));
        let is_row_of_fields = zone == Zone::Top && under.is_none() && grid.rows.len() == 1 && fields.count() > 1;
        match (grid.purpose(under), under, open) {
            (None | Some(Purpose::History), ..) if is_row_of_fields => {
                let pairs = labels.iter().zip(&grid.header.cells).zip(&grid.rows[0].cells);
                for ((label, written), value) in pairs {
                    label.map(|label| self.add(label, written, value, Carrier::Line, zone));
                }
            }
            (Some(purpose), ..) => self.layout.grids.push((purpose, grid)),
            (None, Some(Field::Evidence | Field::History), _) => self.layout.odd_grids.push(grid.header.whole),
            (None, Some(_), Some(at)) => {
                self.layout.entries[at].items.extend(grid.rows.iter().filter_map(|row| row.cells.first()));
            }
            _ => {
                // A table of fields may have no header, but `Risk | Mitigation` further down is one.
                let lists_fields = || {
                    grid.rows.iter().filter_map(|row| row.cells.first()).any(|it| self.vocabulary.label(it).is_some())
                };
                let is_headless = (zone == Zone::Top || lists_fields()) && labels.get(1).is_some_and(Option::is_none);
                for row in is_headless.then_some(&grid.header).into_iter().chain(&grid.rows) {
                    if let [written, value, ..] = row.cells[..] {
                        self.vocabulary
                            .label(written)
                            .map(|label| self.add(label, written, value, Carrier::Line, zone));
                    }
                }
            }
        }
    }
}
