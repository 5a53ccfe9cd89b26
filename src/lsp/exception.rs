//! Writes the exception that hides a finding. Each is read back before it is offered.

use std::sync::Arc;

use crate::engine::Finding;
use crate::model::Policy;
use crate::source::{Encoding, Source, Span};
use crate::syntax::comments::{self, Syntax};
use crate::syntax::edit::{self, Editor, Splice};

const REASON: &str = "FIXME: give the reason";

/// A finding on more lines than this is better excepted once, in the policy.
const MOST_COMMENTS: usize = 5;

pub fn makes_sense_for(finding: &Finding) -> bool {
    finding.rule.id != "bad-exception"
}

/// A comment for each line that the finding is about, if they all lie in one file that can hold comments.
pub fn in_comments(finding: &Finding) -> Option<Vec<Splice>> {
    let source = &finding.place.source;
    let is_settings = matches!(Syntax::of(&source.path), Syntax::Toml | Syntax::Json);
    // Most hosts refuse a `.json` file with a comment in it.
    if source.path.ends_with(".json")
        || (is_settings && !parses(source))
        || finding.matches.iter().any(|one| one.place.path() != source.path)
    {
        return None;
    }
    let mut lines: Vec<_> = finding.matches.iter().map(|one| source.line_around(one.place.span.start)).collect();
    lines.dedup();
    let text = format!("rolelint: allow({}) -- {REASON}", finding.rule.id);
    (lines.len() <= MOST_COMMENTS).then(|| lines.into_iter().map(|line| comment_for(source, line, &text)).collect())?
}

fn comment_for(source: &Arc<Source>, line: Span, comment: &str) -> Option<Splice> {
    let (text, end) = (&source.text[line.range()], line_end(source));
    let indent = &text[..text.len() - text.trim_start().len()];
    let above = |comment: String| (line.start, [indent, &comment, end].concat());
    // In prose a line of its own would end a table or a paragraph, so the comment joins the line or its last cell.
    let words = text.trim_end().trim_end_matches('|').trim_end();
    let mut candidates = vec![
        above(format!("# {comment}")),
        above(format!("// {comment}")),
        (line.start + words.len(), format!(" <!-- {comment} -->")),
        above(format!("<!-- {comment} -->")),
    ];
    if text.trim_end() == "---" {
        // Front matter must open the file, so there a comment covers the line above it too.
        candidates = vec![(line.end, format!("{end}# {comment}"))];
    }
    let parsed = parses(source);
    let mut splices = candidates.into_iter().map(|(at, text)| Splice { place: source.place(at..at), text });
    splices.find(|splice| {
        let after = Source::new(&source.path, edit::spliced(source, std::slice::from_ref(splice)));
        let added = Span::new(0, splice.text.len()).shifted(splice.place.span.start);
        comments::holding(&after, comment).iter().any(|found| added.contains(found.start)) && parses(&after) == parsed
    })
}

/// An `[[allow]]` table for the end of the policy, as narrow as the finding lets it be.
pub fn in_policy(finding: &Finding, policy: &Arc<Source>) -> Option<Splice> {
    let path = finding.place.path();
    let is_one_file = finding.matches.iter().all(|one| one.place.path() == path);
    let pattern = is_one_file.then(|| globset::escape(path));
    let entries = [
        ("rule", Some(finding.rule.id.as_str())),
        ("role", finding.field("role")),
        ("path", pattern.as_deref()),
        ("reason", Some(REASON)),
    ];
    let lines =
        entries.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", toml_edit::Value::from(value?))));
    let gap = match policy.text.replace('\r', "") {
        text if text.is_empty() || text.ends_with("\n\n") => "",
        text if text.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    let text = format!("{gap}[[allow]]\n{}", lines.collect::<String>()).replace('\n', line_end(policy));
    Policy::parse(&Source::new(&policy.path, [policy.text.as_str(), &text].concat())).ok()?;
    let end = policy.text.len();
    (policy.encoding != Encoding::Utf16).then(|| Splice { place: policy.place(end..end), text })
}

fn parses(source: &Arc<Source>) -> bool {
    Editor::open(source).is_some()
}

fn line_end(source: &Source) -> &'static str {
    if source.text.contains("\r\n") { "\r\n" } else { "\n" }
}
