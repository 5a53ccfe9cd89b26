//! Markdown, with byte spans.

use pulldown_cmark::{Event, Options, Parser};

use crate::source::Span;

/// The CommonMark events of `text`, with GitHub's tables and task lists.
pub fn events(text: &str) -> impl Iterator<Item = (Event<'_>, Span)> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    Parser::new_ext(text, options).into_offset_iter().map(|(event, range)| (event, range.into()))
}

/// Each `<!-- -->` comment. One that is shown in a code span or block is none.
pub fn comments(text: &str) -> Vec<Span> {
    let mut found: Vec<Span> = Vec::new();
    for (_, html) in events(text).filter(|(event, _)| matches!(event, Event::Html(_) | Event::InlineHtml(_))) {
        for (at, _) in text[html.range()].match_indices("<!--") {
            let start = html.start + at;
            if found.last().is_none_or(|last| last.end <= start) {
                found.push(Span::new(start, text[start..].find("-->").map_or(text.len(), |end| start + end + 3)));
            }
        }
    }
    found
}

/// Follows fenced code blocks for readers that go line by line.
#[derive(Debug, Default)]
pub struct Fences {
    open: Option<(char, usize)>,
}

impl Fences {
    /// Takes the next line, and says whether it is part of a fenced block, the fences included.
    pub fn is_code(&mut self, line: &str) -> bool {
        let line = line.trim_start_matches([' ', '\t', '>']);
        let Some(mark) = line.chars().next().filter(|mark| matches!(mark, '`' | '~')) else {
            return self.open.is_some();
        };
        let rest = line.trim_start_matches(mark);
        let length = line.len() - rest.len();
        match self.open {
            Some((opener, opened)) if opener == mark && length >= opened && rest.trim().is_empty() => self.open = None,
            None if length >= 3 && !rest.contains('`') => self.open = Some((mark, length)),
            open => return open.is_some(),
        }
        true
    }
}

/// `span` without the white space at its ends.
pub fn trimmed(text: &str, span: Span) -> Span {
    let part = text.get(span.range()).unwrap_or_default();
    let start = span.start + part.len() - part.trim_start().len();
    Span::new(start, start + part.trim().len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_in_code_is_no_comment() {
        let text = "a <!-- one --> `<!-- two -->`\n\n<!--\nthree\n-->\n\n```\n<!-- four -->\n```\n";
        let found: Vec<_> = comments(text).iter().map(|span| &text[span.range()]).collect();
        assert_eq!(found, ["<!-- one -->", "<!--\nthree\n-->"]);
    }

    #[test]
    fn a_fence_closes_only_with_its_own_mark() {
        let mut fences = Fences::default();
        let lines = ["````md", "```", "~~~", "````", "text", "```a``` b"];
        assert_eq!(lines.map(|line| fences.is_code(line)), [true, true, true, true, false, false]);
    }
}
