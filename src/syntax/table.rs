//! Tables as people type them: with pipes, or pasted with tabs. Looser than Markdown, which ends a table at an
//! empty line and has no tabs.

use super::front_matter::lines_from;
use super::markdown::{Fences, trimmed};
use crate::source::Span;

#[derive(Debug, PartialEq, Eq)]
pub struct Table {
    pub header: Row,
    pub rows: Vec<Row>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Row {
    pub span: Span,
    /// Trimmed, with their inline markup. Rows of one table may differ in length.
    pub cells: Vec<Span>,
}

/// The tables outside code fences. Empty rows and rules are left out.
pub fn find(text: &str) -> Vec<Table> {
    let mut tables = Vec::new();
    let (mut rows, mut separator, mut fences) = (Vec::<Row>::new(), b'|', Fences::default());
    for (span, line) in lines_from(text, 0) {
        let is_code = fences.is_code(line);
        if !is_code && line.trim().is_empty() {
            continue;
        }
        let splits_at = |mark: &u8| line.trim_ascii().as_bytes().contains(mark);
        let Some(mark) = [b'|', b'\t'].into_iter().find(splits_at).filter(|_| !is_code) else {
            close(&mut rows, &mut tables);
            continue;
        };
        if mark != separator {
            close(&mut rows, &mut tables);
            separator = mark;
        }
        let row = split(text, span, mark);
        let is_rule = |cell: &Span| text[cell.range()].bytes().all(|byte| b"-: ".contains(&byte));
        if !row.cells.iter().all(is_rule) {
            rows.push(row);
        } else if line.contains("--") || (rows.len() == 1 && line.contains('-')) {
            // The row above a rule is a header, even where nothing but an empty line parts two tables.
            let header = rows.pop();
            close(&mut rows, &mut tables);
            rows.extend(header);
        }
    }
    close(&mut rows, &mut tables);
    tables
}

fn close(rows: &mut Vec<Row>, tables: &mut Vec<Table>) {
    let mut taken = std::mem::take(rows).into_iter();
    if let Some(header) = taken.next().filter(|_| taken.len() > 0) {
        tables.push(Table { header, rows: taken.collect() });
    }
}

fn split(text: &str, line: Span, separator: u8) -> Row {
    let span = trimmed(text, line);
    let (bytes, whole) = (text.as_bytes(), if separator == b'|' { span } else { line });
    let (mut cells, mut start) = (Vec::new(), whole.start);
    for at in whole.range().filter(|&at| bytes[at] == separator && (at == 0 || bytes[at - 1] != b'\\')) {
        let is_opening_pipe = separator == b'|'
            && start == whole.start
            && text[whole.start..at].bytes().all(|byte| b"> ".contains(&byte));
        if !is_opening_pipe {
            cells.push(trimmed(text, Span::new(start, at)));
        }
        start = at + 1;
    }
    if start < whole.end {
        cells.push(trimmed(text, Span::new(start, whole.end)));
    }
    Row { span, cells }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(text: &str) -> Vec<Vec<String>> {
        let row = |row: &Row| row.cells.iter().map(|cell| &text[cell.range()]).collect::<Vec<_>>().join(",");
        find(text).iter().map(|table| [&table.header].into_iter().chain(&table.rows).map(row).collect()).collect()
    }

    #[test]
    fn reads_pipes_and_tabs_alike() {
        let clean = cells("| a | b |\n|---|---|\n| 1 | |\n| x \\| y | 2 |\n");
        assert_eq!(clean, [["a,b", "1,", "x \\| y,2"]]);
        assert_eq!(cells("Title\r\na | b\r\n:-: | -\r\n\r\n| 1 | |\r\n| | |\r\nx \\| y | 2\r\n"), clean);
        assert_eq!(cells("Title\n\na\tb\n1\t2\n"), [["a,b", "1,2"]]);
    }

    #[test]
    fn a_rule_starts_a_new_table_and_code_holds_none() {
        let text = "|a|b|\n|--|--|\n|1|2|\n\n|c|d|\n|--|--|\n|3|4|\n```\n|e|f|\n|--|--|\n|5|6|\n```\n";
        assert_eq!(cells(text), [["a,b", "1,2"], ["c,d", "3,4"]]);
    }
}
