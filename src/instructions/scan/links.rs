//! Links and images, in Markdown and in HTML.

use memchr::{memchr2_iter, memrchr};
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};
use rustc_hash::FxHashSet;

use super::layout::Layout;
use crate::model::reference::{Form, Link, Reference};
use crate::source::Span;
use crate::syntax::front_matter;

/// The links, and the sorted stretches of text that they take up.
pub fn find(text: &str, layout: &Layout) -> (Vec<Reference>, Vec<Span>) {
    let mut found = Vec::new();
    let Some(candidates) = candidates(text, layout) else {
        parse(text, front_matter::body(text), &mut found);
        return with_stretches(found);
    };
    let mut done = 0;
    for at in candidates {
        if at >= done {
            let lines = lines_around(text, at, done);
            parse(text, lines, &mut found);
            done = lines.end;
        }
    }
    with_stretches(found)
}

/// Where links may be; `None` if the text defines link labels, so that it can only be parsed whole.
fn candidates(text: &str, layout: &Layout) -> Option<Vec<usize>> {
    let (bytes, mut found) = (text.as_bytes(), Vec::new());
    for at in memchr2_iter(b']', b'=', bytes) {
        let is_definition = bytes[at..].starts_with(b"]:");
        let is_attribute = bytes[at] == b'=' && (bytes[..at].ends_with(b"href") || bytes[..at].ends_with(b"src"));
        let is_marked = is_definition || is_attribute || bytes[at..].starts_with(b"](");
        if !is_marked || layout.is_inert(at) || layout.code_at(at).is_some() {
            continue;
        }
        if !is_definition {
            found.push(at);
        } else if memrchr(b'[', &bytes[at.saturating_sub(LONGEST_LABEL)..at]).is_some_and(|open| {
            let before = &bytes[..at.saturating_sub(LONGEST_LABEL) + open];
            before.iter().rev().find(|byte| !b" >".contains(byte)).is_none_or(|&byte| byte == b'\n')
        }) {
            return None;
        }
    }
    Some(found)
}

const LONGEST_LABEL: usize = 200;

/// The paragraph around `at`, from `floor` on. Indentation that the whole text has is not taken for a code block.
fn lines_around(text: &str, at: usize, floor: usize) -> Span {
    let is_filled = |line: &&str| !line.trim().is_empty();
    let before: usize = text[floor..at].split_inclusive('\n').rev().take_while(is_filled).map(str::len).sum();
    let after: usize = text[at..].split_inclusive('\n').take_while(is_filled).map(str::len).sum();
    let (start, paragraph) = (at - before, &text[at - before..at]);
    let indent = paragraph.len() - paragraph.trim_start().len();
    let is_code_block = (indent >= 4 || paragraph.starts_with('\t')) && follows_plain_text(&text[floor..start]);
    Span::new(if is_code_block { at + after } else { start + indent }, at + after)
}

/// Whether the last line with text is neither indented nor a list item, so that indented text after it is code.
fn follows_plain_text(before: &str) -> bool {
    let last = before.trim_end().rsplit('\n').next().unwrap_or_default();
    last.starts_with(|c: char| c.is_alphabetic() || c == '#')
}

fn parse(text: &str, part: Span, found: &mut Vec<Reference>) {
    let source = &text[part.range()];
    let mut events = Parser::new_ext(source, Options::empty()).into_offset_iter();
    let mut defined = FxHashSet::default();
    while let Some((event, range)) = events.next() {
        let span = Span::from(range).shifted(part.start);
        let (form, kind, destination, label) = match event {
            Event::Start(Tag::Link { link_type, dest_url, id, .. }) => (Form::Link, link_type, dest_url, id),
            Event::Start(Tag::Image { link_type, dest_url, id, .. }) => (Form::Image, link_type, dest_url, id),
            Event::Html(_) | Event::InlineHtml(_) => {
                found.extend(in_html(text, span));
                continue;
            }
            _ => continue,
        };
        match events.reference_definitions().get(&label).filter(|_| kind != LinkType::Inline) {
            Some(definition) if !label.starts_with('^') && defined.insert(definition.span.start) => {
                let place = Span::from(definition.span.clone()).shifted(part.start);
                found.push(link(form, place, &destination, Some(span)));
            }
            // `<name>` alone is a blank to fill in, though Markdown reads it as `name`.
            None if kind == LinkType::Inline
                && text[span.range()].ends_with(">)")
                && !destination.contains(['.', '/']) => {}
            None if kind == LinkType::Inline => found.push(link(form, span, &destination, None)),
            _ => {}
        }
    }
}

fn link(form: Form, span: Span, destination: &str, used_at: Option<Span>) -> Reference {
    let link = Link { destination: destination.to_owned(), used_at };
    Reference { link: Some(Box::new(link)), ..Reference::new(form, span, false) }
}

fn in_html(text: &str, html: Span) -> Vec<Reference> {
    let mut found = Vec::new();
    let tags = &text[html.range()];
    for (opening, attribute, form) in [("<a ", "href", Form::Link), ("<img ", "src", Form::Image)] {
        let values = attributes(tags, attribute).filter(|_| tags.contains(opening) && !tags.contains("<!--"));
        found.extend(values.map(|value| link(form, value.shifted(html.start), &tags[value.range()], None)));
    }
    found
}

/// The quoted values of one attribute in some HTML.
pub fn attributes<'a>(html: &'a str, name: &'a str) -> impl Iterator<Item = Span> + 'a {
    html.match_indices(name).filter(|(at, _)| html[..*at].ends_with(char::is_whitespace)).filter_map(move |(at, _)| {
        let quoted = html[at + name.len()..].strip_prefix('=')?;
        let quote = quoted.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
        let start = html.len() - quoted.len() + 1;
        Some(Span::new(start, start + html[start..].find(quote)?))
    })
}

fn with_stretches(links: Vec<Reference>) -> (Vec<Reference>, Vec<Span>) {
    let spans = links.iter().flat_map(|one| [Some(one.span), one.link.as_ref().and_then(|link| link.used_at)]);
    let mut stretches: Vec<_> = spans.flatten().collect();
    stretches.sort_unstable();
    stretches.dedup_by(|inner, outer| inner.start < outer.end);
    (links, stretches)
}
