//! Fields in Markdown: labelled lines, sections, and the lists and tables below them.

use super::grid::Grid;
use super::labelled::{self, Pair};
use super::{Carrier, Reader, Zone};
use crate::cards::ids;
use crate::cards::text;
use crate::cards::vocabulary::{self, Fit, List};
use crate::model::card::Field;
use crate::source::Span;
use crate::syntax::front_matter::lines_from;
use crate::syntax::markdown::Fences;
use crate::syntax::table;

struct Section {
    level: usize,
    /// That of the lines in it.
    zone: Zone,
    block: Option<Block>,
}

/// An entry that the following lines may add to.
#[derive(Clone, Copy)]
struct Block {
    entry: usize,
    /// The indentation of the label, if it is a list item itself.
    label_indent: Option<usize>,
    /// The indentation of the last item, if it has a bullet.
    item_indent: Option<usize>,
    /// The last item is a heading such as `### AC1`, so all that follows belongs to it.
    is_headed: bool,
    /// How many of the last items are plain prose, which may turn out to introduce a list or a table.
    prose_items: usize,
}

impl Block {
    fn new(entry: usize, label_indent: Option<usize>) -> Self {
        Self { entry, label_indent, item_indent: None, is_headed: false, prose_items: 0 }
    }
}

#[derive(Clone, Copy)]
struct Line<'t> {
    /// Without indentation, quote marks and bullet.
    text: &'t str,
    /// The same with its bullet.
    whole: &'t str,
    indent: usize,
    has_bullet: bool,
    follows_gap: bool,
}

struct Scan<'r, 't, 'v> {
    reader: &'r mut Reader<'t, 'v>,
    zone: Zone,
    sections: Vec<Section>,
    /// The block of a labelled line, which comes before its section's.
    block: Option<Block>,
}

impl<'t> Reader<'t, '_> {
    pub(super) fn read_lines(&mut self, span: Span, zone: Zone) {
        let body = self.slice(span);
        let mut grids = table::find(body).into_iter().map(|table| Grid::of_table(body, &table)).peekable();
        let mut scan = Scan { reader: self, zone, sections: Vec::new(), block: None };
        let (mut fences, mut fence_start, mut follows_gap, mut skip_to) = (Fences::default(), None, true, 0);
        let mut lines = lines_from(body, 0).peekable();
        while let Some((at, raw)) = lines.next() {
            let line = Line::new(raw, follows_gap);
            let is_code = fences.is_code(raw);
            follows_gap = line.whole.is_empty();
            if at.start < skip_to || follows_gap {
                continue;
            }
            if is_code {
                // An empty line tells whether the fence is still open, and changes nothing.
                match (fence_start, fences.is_code("")) {
                    (None, _) => fence_start = Some((line.whole, at.end)),
                    (Some((opening, start)), false) => {
                        scan.take_fence(opening, &body[start..at.start], line.whole);
                        fence_start = None;
                    }
                    _ => {}
                }
                continue;
            }
            while grids.next_if(|grid| text::span_in(body, grid.header.whole).start < at.start).is_some() {}
            let grid = grids.next_if(|grid| text::span_in(body, grid.header.whole).start < at.end);
            if let Some(grid) = grid.filter(|grid| scan.is_table(grid, line)) {
                skip_to = grid.rows.last().map_or(0, |row| text::span_in(body, row.whole).end);
                scan.take_table(grid);
            } else if let Some((level, heading)) = line.heading(lines.peek().map(|(_, next)| next.trim())) {
                scan.take_heading(level, heading);
            } else if scan.take_definition(line, &body[at.end..]) {
                continue;
            } else if line.whole.contains(|c: char| !"-=*_+ ".contains(c)) || line.has_bullet && line.text == "**" {
                scan.take_line(line);
            } else if !line.has_bullet {
                scan.block = None;
            }
        }
    }

    /// Lines of front matter that aren't YAML. There a `#` starts a comment.
    pub(super) fn read_loose_lines(&mut self, span: Span, zone: Zone) {
        let lines = self.slice(span).lines().map(|raw| raw.split(" # ").next().unwrap_or(raw));
        let mut scan = Scan { reader: self, zone, sections: Vec::new(), block: None };
        let filled = lines.map(|raw| Line::new(raw, false)).filter(|line| !line.text.is_empty());
        filled.filter(|line| !line.whole.starts_with('#')).for_each(|line| scan.take_line(line));
    }
}

/// As `trim_matches` with a text does, but with no searcher to set up for each line.
fn without_all(mut text: &str, strip: impl Fn(&str) -> Option<&str>) -> &str {
    while let Some(rest) = strip(text) {
        text = rest;
    }
    text
}

impl<'t> Line<'t> {
    fn new(raw: &'t str, follows_gap: bool) -> Self {
        let unindented = raw.trim_start_matches(|c: char| c.is_whitespace() || c == '>');
        let whole =
            without_all(unindented.trim_end().trim_end_matches('\\'), |text| text.strip_suffix("<br>")).trim_end();
        let item = text::after_bullet(whole);
        let indent = without_all(&raw[..raw.len() - unindented.len()], |text| text.strip_prefix("> ")).len();
        Self { text: item.unwrap_or(whole), whole, indent, has_bullet: item.is_some(), follows_gap }
    }

    fn heading(&self, next: Option<&str>) -> Option<(usize, &'t str)> {
        let rest = self.whole.trim_start_matches('#');
        let level = self.whole.len() - rest.len();
        if level > 0 && !rest.starts_with(|c: char| c.is_ascii_digit() && level == 1) {
            return Some((level, rest.trim_end_matches('#').trim()));
        }
        let is_underlined = |mark| next.is_some_and(|next| next.len() > 2 && next.bytes().all(|byte| byte == mark));
        let level = if is_underlined(b'=') { 1 } else { 2 };
        let may_be_one = self.follows_gap && !self.has_bullet && (level == 1 || !self.whole.contains(':'));
        (may_be_one && (level == 1 || is_underlined(b'-'))).then_some((level, self.whole))
    }
}

impl<'t> Scan<'_, 't, '_> {
    fn zone(&self) -> Zone {
        self.sections.last().map_or(self.zone, |section| section.zone)
    }

    fn open(&mut self) -> Option<&mut Block> {
        self.block.as_mut().or(self.sections.last_mut().and_then(|section| section.block.as_mut()))
    }

    fn field_of(&self, block: Block) -> Field {
        self.reader.layout.entries[block.entry].label.field
    }

    fn open_field(&mut self) -> Option<Field> {
        self.open().copied().map(|block| self.field_of(block))
    }

    /// Lines that merely hold pipes or tabs are none.
    fn is_table(&mut self, grid: &Grid<'t>, line: Line<'t>) -> bool {
        let is_known = || grid.purpose(None).is_some() || !line.whole.contains([':', '\t']);
        line.whole.starts_with('|') || (!line.has_bullet && !line.whole.starts_with('#') && is_known())
    }

    fn take_table(&mut self, grid: Grid<'t>) {
        self.block = self.block.filter(|block| self.reader.layout.entries[block.entry].items.is_empty());
        self.drop_introduction();
        let (open, zone) = (self.open().map(|block| block.entry), self.zone());
        self.reader.take_grid(grid, open, zone);
        self.block = None;
    }

    /// Prose above a list or a table of criteria is no criterion itself.
    fn drop_introduction(&mut self) {
        let is_criteria = self.open_field() == Some(Field::Criteria);
        if let Some(block) = self.open().filter(|_| is_criteria) {
            let (entry, count) = (block.entry, std::mem::take(&mut block.prose_items));
            let items = &mut self.reader.layout.entries[entry].items;
            items.truncate(items.len().saturating_sub(count));
        }
    }

    fn take_fence(&mut self, opening: &str, code: &'t str, closing: &'t str) {
        let is_yaml = matches!(opening.trim_start_matches(['`', '~', ' ']), "yaml" | "yml");
        let (zone, text) = (self.zone(), self.reader.text);
        match self.open().copied().map(|block| (self.field_of(block), block.entry)) {
            Some((Field::Paths | Field::PlannedPaths | Field::ForbiddenPaths, at)) => {
                let lines = code.lines().map(|raw| Line::new(raw, false).text);
                let paths = lines.filter(|line| !line.is_empty() && !line.starts_with('#') && !line.ends_with(':'));
                self.reader.layout.entries[at].items.extend(paths);
            }
            Some((Field::Evidence, at)) => {
                if let Some(item) = self.reader.layout.entries[at].items.last_mut() {
                    *item = text::through(text, item, closing);
                }
            }
            _ if is_yaml && zone == Zone::Top => self.reader.read_yaml(text::span_in(text, code), zone),
            _ => {}
        }
    }

    fn take_heading(&mut self, level: usize, heading: &'t str) {
        self.block = None;
        let pair = labelled::pairs(heading, self.reader.vocabulary).into_iter().next();
        let pair = pair.and_then(|pair| Some((pair.label?, pair.written, pair.value)));
        let pair = pair.or_else(|| self.reader.vocabulary.label(heading).map(|label| (label, text::bare(heading), "")));
        let may_be_title = level == 1 || self.reader.layout.entries.is_empty() || ids::leading(heading).is_some();
        let is_first = may_be_title && self.sections.is_empty() && self.reader.layout.title.is_none();
        if is_first
            && pair.is_none_or(|(label, _, value)| label.field == Field::Id || (level == 1 && !value.is_empty()))
        {
            self.reader.layout.title = Some(heading);
            return;
        }
        self.sections.truncate(self.sections.partition_point(|section| section.level < level));
        let (outer, mut inherited) = (self.zone(), self.sections.last().and_then(|section| section.block));
        let folded = text::fold(heading);
        let name = folded.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_');
        let is_aside = name.split('_').take(2).any(|word| vocabulary::meaning(word).is_in(List::OtherSections));
        let zone = match pair {
            _ if vocabulary::meaning(name).is_in(List::OwnSections) => outer,
            Some((label, ..)) if label.field == Field::Evidence => Zone::Aside,
            _ if is_aside || ids::leading(heading).is_some_and(|id| id.contains(char::is_alphabetic)) => Zone::Aside,
            _ => outer.max(Zone::Section),
        };
        if let Some((label, written, value)) = pair {
            let carrier = if value.is_empty() { Carrier::Heading } else { Carrier::Line };
            let entry = self.reader.add(label, written, value, carrier, outer);
            inherited = (label.field != Field::Id && value.is_empty()).then(|| Block::new(entry, None));
        } else if vocabulary::meaning(name).is_in(List::Remarks) {
            inherited = inherited.filter(|block| self.field_of(*block) != Field::Criteria);
        } else if let Some(block) = &mut inherited {
            *block = Block { is_headed: ids::criterion_label(heading).is_some(), ..Block::new(block.entry, None) };
            self.reader.layout.entries[block.entry].items.extend(block.is_headed.then_some(heading));
        }
        self.sections.push(Section { level, zone, block: inherited });
    }

    /// A definition list has a label on a line of its own, and each value after a `: ` below it.
    fn take_definition(&mut self, line: Line<'t>, below: &str) -> bool {
        let definition = |line: &'t str| line.strip_prefix(':').filter(|rest| rest.starts_with([' ', '\t']));
        if let Some(value) = definition(line.whole).filter(|_| self.block.is_some()) {
            let value = Line::new(value, false);
            self.add_item(Line { indent: line.indent + 1 + value.indent, has_bullet: true, ..value });
            return true;
        }
        let is_term = !line.has_bullet && matches!(below.trim_start().as_bytes(), [b':', b' ' | b'\t', ..]);
        if is_term {
            self.block = None;
        }
        let Some(label) = is_term.then(|| self.reader.vocabulary.label(line.text)).flatten() else { return false };
        let entry = self.reader.add(label, text::bare(line.text), "", Carrier::Line, self.zone());
        self.block = Some(Block::new(entry, None));
        true
    }

    fn take_line(&mut self, line: Line<'t>) {
        let is_nested = |block: &Block| block.label_indent.is_none_or(|indent| line.indent > indent);
        if line.has_bullet {
            self.block = self.block.filter(|block| is_nested(block) && self.takes_list(*block));
        }
        let pairs = labelled::pairs(line.text, self.reader.vocabulary);
        let is_field = |pair: &Pair<'_>| pair.label.is_some_and(|label| label.fit != Fit::Lookalike);
        let names_signer = |pair: &Pair<'_>| {
            pair.label.is_some_and(|label| matches!(label.field, Field::VerifiedBy | Field::AcceptedBy))
        };
        let is_item = match self.open_field() {
            _ if pairs.is_empty() => true,
            Some(Field::Criteria | Field::Evidence | Field::History) if line.has_bullet || line.indent > 0 => {
                !pairs.iter().any(names_signer)
            }
            _ if pairs.iter().any(is_field) => false,
            Some(_) => line.has_bullet || self.block.is_none(),
            None => false,
        };
        if is_item {
            return self.add_item(line);
        }
        let zone = self.zone();
        for Pair { label, written, value } in pairs {
            let entry = label.map(|label| self.reader.add(label, written, value, Carrier::Line, zone));
            self.block = entry.map(|entry| Block::new(entry, line.has_bullet.then_some(line.indent)));
        }
    }

    /// After `Key: value` a list is about something else.
    fn takes_list(&self, block: Block) -> bool {
        let items = &self.reader.layout.entries[block.entry].items;
        items.is_empty() || block.item_indent.is_some() || block.label_indent.is_some()
    }

    fn add_item(&mut self, line: Line<'t>) {
        let (text, is_labelled_line) = (self.reader.text, self.block.is_some());
        let has_label = ids::criterion_label(text::checkbox(line.text).1).is_some();
        if line.has_bullet || has_label {
            self.drop_introduction();
        }
        let Some(mut block) = self.open().copied() else { return };
        let is_prose = matches!(self.field_of(block), Field::Criteria | Field::Evidence | Field::Reason);
        let entry = &mut self.reader.layout.entries[block.entry];
        let is_below = block.item_indent.is_some_and(|indent| line.indent > indent);
        // A line such as "Backend:" only introduces the items below it.
        let introduces =
            |item: &&str| item.trim_end_matches('*').ends_with(':') && ids::criterion_label(item).is_none();
        if !block.is_headed
            && entry.items.last().is_some_and(introduces)
            && (line.has_bullet || line.text.starts_with('`'))
        {
            entry.items.pop();
            block.prose_items = block.prose_items.saturating_sub(1);
            block.item_indent = None;
        }
        let continues = entry.items.last().is_some_and(|last| match block.item_indent {
            _ if block.is_headed => true,
            Some(_) if line.has_bullet => is_below && !has_label,
            Some(_) => is_below || !(line.follows_gap || has_label),
            None if line.has_bullet || line.follows_gap || has_label => false,
            None => {
                let is_unfinished = last.ends_with(',') || (last.starts_with('[') && line.text == "]");
                is_unfinished || last.ends_with('[') || (is_prose && line.text.starts_with(char::is_lowercase))
            }
        });
        let is_after_list = block.item_indent.is_some() && !line.has_bullet && !has_label;
        let is_after_value = is_labelled_line && !line.has_bullet && !has_label && !entry.items.is_empty();
        match entry.items.last_mut() {
            Some(last) if continues => *last = text::through(text, last, line.text),
            _ if is_after_list || (is_after_value && (line.follows_gap || line.text.contains(' '))) => {
                self.block = None;
                return;
            }
            _ => {
                // A number is the item's label, and evidence may refer to it.
                let is_numbered = is_prose && !has_label && line.whole.starts_with(|c: char| c.is_ascii_digit());
                entry.items.push(if is_numbered { line.whole } else { line.text });
                block.item_indent = line.has_bullet.then_some(line.indent);
                block.prose_items += usize::from(!line.has_bullet && !has_label);
            }
        }
        if let Some(open) = self.open() {
            *open = block;
        }
    }
}
