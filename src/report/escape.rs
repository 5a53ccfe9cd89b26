//! Users' text stays text, wherever it is written.

use std::borrow::Cow;

/// Characters that would move the cursor, start an escape sequence or reorder a line.
fn is_active(character: char) -> bool {
    (character.is_control() && character != '\t')
        || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{200E}' | '\u{200F}' | '\u{061C}')
}

pub fn for_terminal(text: &str) -> Cow<'_, str> {
    if text.contains(is_active) { text.replace(is_active, "\u{FFFD}").into() } else { text.into() }
}

/// A workflow command's message.
pub fn for_annotation(text: &str) -> String {
    text.split('\n').map(|line| for_terminal(line).replace('%', "%25")).collect::<Vec<_>>().join("%0A")
}

/// A workflow command's `file` or `title`.
pub fn for_annotation_property(text: &str) -> String {
    for_annotation(text).replace(':', "%3A").replace(',', "%2C")
}

/// Text in a line of Markdown, where it can't become markup, a link or a mention.
pub fn for_markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in for_terminal(text).chars() {
        match character {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '|' | '~' | '&' | '$' => escaped.extend(['\\', character]),
            // Forges find mentions and issue numbers after they have undone escapes, so a word joiner breaks those.
            '@' | '#' => escaped.extend([character, '\u{2060}']),
            _ => escaped.push(character),
        }
    }
    escaped.replace("://", ":\u{2060}//").replace("www.", "www\u{2060}.")
}

pub fn code_span(text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or_default();
    let (fence, padding) = ("`".repeat(longest_run + 1), if longest_run > 0 || text.is_empty() { " " } else { "" });
    [&fence, padding, &for_terminal(text), padding, &fence].concat()
}

/// A code span in the cell of a table.
pub fn table_code(text: &str) -> String {
    code_span(text).replace('|', "\\|")
}

/// Text in a quoted Mermaid label.
pub fn for_mermaid(text: &str) -> String {
    let escape = |character: char| match character {
        _ if character.is_alphanumeric() || " -.".contains(character) => character.to_string(),
        _ => format!("#{};", u32::from(character)),
    };
    for_terminal(text).chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_become_markup() {
        assert_eq!(for_markdown("[a](b) <i> @c"), "\\[a\\](b) \\<i> @\u{2060}c");
        assert_eq!(table_code("a`|\nb"), "`` a`\\|\u{FFFD}b ``");
        assert_eq!(for_mermaid("a\"] --> b"), "a#34;#93; --#62; b");
    }

    #[test]
    fn text_cannot_start_a_command() {
        assert_eq!(for_terminal("a\u{1b}[2Jb\r\u{202E}"), "a\u{FFFD}[2Jb\u{FFFD}\u{FFFD}");
        assert_eq!(for_annotation_property("a,b\n::error::100%"), "a%2Cb%0A%3A%3Aerror%3A%3A100%25");
    }
}
