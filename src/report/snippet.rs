//! Draws labelled source lines with codespan, which is shown only clipped and harmless copies of them.

use std::io;
use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::termcolor::WriteColor;
use codespan_reporting::term::{self, Config};

use super::escape::for_terminal;
use crate::source::Place;

/// Bytes of a line that are shown on each side of a label, and of the label itself.
const CONTEXT: usize = 60;
const LONGEST_LABEL: usize = 160;

/// `places` are labelled in order; the first is the primary one.
pub fn draw(out: &mut dyn WriteColor, mut diagnostic: Diagnostic<usize>, places: &[(&Place, &str)]) -> io::Result<()> {
    let mut excerpts = Excerpts(Vec::new());
    for (place, _) in places {
        if !excerpts.0.iter().any(|excerpt| excerpt.path == place.path()) {
            excerpts.0.push(Excerpt {
                path: place.path(),
                text: String::new(),
                lines: Vec::new(),
                columns: Vec::new(),
            });
        }
    }
    let mut in_order: Vec<_> = places.iter().enumerate().collect();
    in_order.sort_by_key(|(position, (place, _))| {
        (excerpts.0.iter().position(|excerpt| excerpt.path == place.path()), place.span, *position)
    });
    for (position, (place, message)) in in_order {
        let Some((file, excerpt)) = excerpts.0.iter_mut().enumerate().find(|(_, excerpt)| excerpt.path == place.path())
        else {
            continue;
        };
        let make = if position == 0 { Label::primary } else { Label::secondary };
        diagnostic.labels.push(make(file, excerpt.add(place)).with_message(for_terminal(message)));
    }
    let config = Config { before_label_lines: 0, after_label_lines: 0, ..Config::default() };
    term::emit_to_write_style(
        &mut term::StylesWriter::new(out, &term::Styles::default()),
        &config,
        &excerpts,
        &diagnostic,
    )
    .map_err(|error| match error {
        Error::Io(error) => error,
        other => io::Error::other(other),
    })
}

struct Excerpts<'a>(Vec<Excerpt<'a>>);

struct Excerpt<'a> {
    path: &'a str,
    text: String,
    lines: Vec<Line>,
    /// The real column of each offset at which a label starts.
    columns: Vec<(usize, usize)>,
}

struct Line {
    number: usize,
    shown: Range<usize>,
    /// The part of the source that it shows.
    window: Range<usize>,
    lead: &'static str,
}

impl Excerpt<'_> {
    /// Adds the first line of a place unless it is there already, and returns the place's range in the excerpt.
    fn add(&mut self, place: &Place) -> Range<usize> {
        let (text, position) = (&place.source.text, place.start());
        let line = place.source.line_around(place.span.start);
        let start = place.span.start.min(line.end);
        let end = text.floor_char_boundary(place.span.end.min(line.end).min(start + LONGEST_LABEL)).max(start);
        if !self
            .lines
            .last()
            .is_some_and(|last| last.number == position.line && last.window.start <= start && end <= last.window.end)
        {
            let is_short = line.end - line.start <= LONGEST_LABEL + CONTEXT;
            let around = text.ceil_char_boundary(start.saturating_sub(CONTEXT)).max(line.start)
                ..text.floor_char_boundary(end + CONTEXT).min(line.end);
            let window = if is_short { line.range() } else { around };
            // codespan marks a gap only where it leaves out two lines or more.
            if self.lines.last().is_some_and(|last| last.number + 1 < position.line) {
                (0..2).for_each(|_| self.push(0, "", 0..0, ""));
            }
            let (lead, tail) =
                (if window.start > line.start { "…" } else { "" }, if window.end < line.end { "…" } else { "" });
            self.push(position.line, lead, window.clone(), &[&*for_terminal(&text[window]), tail].concat());
        }
        let Some(line) = self.lines.last() else { return 0..0 };
        let shown =
            |offset: usize| line.shown.start + line.lead.len() + for_terminal(&text[line.window.start..offset]).len();
        self.columns.push((shown(start), position.column));
        shown(start)..shown(end)
    }

    fn push(&mut self, number: usize, lead: &'static str, window: Range<usize>, text: &str) {
        let start = self.text.len();
        self.text.extend([lead, text, "\n"]);
        self.lines.push(Line { number, shown: start..self.text.len(), window, lead });
    }
}

impl Excerpts<'_> {
    fn get(&self, file: usize) -> Result<&Excerpt<'_>, Error> {
        self.0.get(file).ok_or(Error::FileMissing)
    }

    fn line(&self, file: usize, line: usize) -> Result<&Line, Error> {
        self.get(file)?.lines.get(line).ok_or(Error::FileMissing)
    }
}

impl<'a> Files<'a> for Excerpts<'a> {
    type FileId = usize;
    type Name = std::borrow::Cow<'a, str>;
    type Source = &'a str;

    fn name(&'a self, file: usize) -> Result<Self::Name, Error> {
        Ok(for_terminal(self.get(file)?.path))
    }

    fn source(&'a self, file: usize) -> Result<&'a str, Error> {
        Ok(&self.get(file)?.text)
    }

    fn line_index(&'a self, file: usize, offset: usize) -> Result<usize, Error> {
        Ok(self.get(file)?.lines.partition_point(|line| line.shown.start <= offset).saturating_sub(1))
    }

    fn line_number(&'a self, file: usize, line: usize) -> Result<usize, Error> {
        Ok(self.line(file, line)?.number)
    }

    fn column_number(&'a self, file: usize, _line: usize, offset: usize) -> Result<usize, Error> {
        Ok(self.get(file)?.columns.iter().find(|(start, _)| *start == offset).map_or(1, |(_, column)| *column))
    }

    fn line_range(&'a self, file: usize, line: usize) -> Result<Range<usize>, Error> {
        Ok(self.line(file, line)?.shown.clone())
    }
}
