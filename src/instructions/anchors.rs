//! The places in a Markdown text that a link can name after `#`.

use pulldown_cmark::{Event, Tag, TagEnd};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{scan, words};
use crate::syntax::{front_matter, markdown};

#[derive(Debug, Default)]
pub struct Anchors {
    /// As GitHub spells them.
    pub names: Vec<String>,
    keys: FxHashSet<String>,
}

impl Anchors {
    pub fn of(text: &str) -> Self {
        let text = &text[front_matter::body(text).range()];
        let (mut names, mut heading) = (Vec::new(), None::<String>);
        let mut repeats: FxHashMap<String, usize> = FxHashMap::default();
        for (event, _) in markdown::events(text) {
            match event {
                Event::Start(Tag::Heading { .. }) => heading = Some(String::new()),
                Event::Text(part) | Event::Code(part) => heading.iter_mut().for_each(|title| title.push_str(&part)),
                Event::End(TagEnd::Heading(_)) => {
                    let title = heading.take().unwrap_or_default();
                    let own = title.strip_suffix('}').and_then(|title| title.rsplit_once("{#"));
                    names.extend(own.into_iter().flat_map(|(title, id)| [id.to_owned(), slug(title)]));
                    let name = slug(&title);
                    let repeat = *repeats.entry(name.clone()).and_modify(|count| *count += 1).or_default();
                    names.push(if repeat == 0 { name } else { format!("{name}-{repeat}") });
                }
                Event::Html(html) | Event::InlineHtml(html) => {
                    let ids = scan::attributes(&html, "id").chain(scan::attributes(&html, "name"));
                    names.extend(ids.map(|id| html[id.range()].to_owned()));
                    names.extend(html_heading(&html).map(slug));
                }
                _ => {}
            }
        }
        Self { keys: names.iter().map(|name| key(name)).collect(), names }
    }

    pub fn has(&self, anchor: &str) -> bool {
        let anchor = anchor.strip_prefix("user-content-").unwrap_or(anchor);
        let is_line = anchor.strip_prefix('L').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let is_built_in = matches!(anchor, "top" | "readme") || anchor.starts_with(":~:");
        is_line || is_built_in || self.keys.contains(&key(anchor))
    }
}

fn html_heading(html: &str) -> Option<&str> {
    html.split_once("</h")?.0.rsplit_once('>').map(|(_, title)| title)
}

fn slug(title: &str) -> String {
    let kept = title.trim().chars().filter(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    kept.collect::<String>().replace(' ', "-").to_lowercase()
}

/// Forges and editors differ in what they make of punctuation, so only letters and digits are compared.
fn key(anchor: &str) -> String {
    words::split(&words::fold(anchor)).concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_ids_and_repeats_are_anchors() {
        let text =
            "# Build & `run`\nШаги\n---\n## Notes\n## Notes\n## Own {#mine}\n<a id=\"spot\"></a>\n\n```\n# Code\n```\n";
        let anchors = Anchors::of(text);
        for anchor in ["build--run", "build-run", "шаги", "notes-1", "mine", "own", "spot", "L3-L9"] {
            assert!(anchors.has(anchor), "{anchor}");
        }
        assert!(!anchors.has("notes-2") && !anchors.has("code"));
    }
}
