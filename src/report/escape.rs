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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_start_a_command() {
        assert_eq!(for_terminal("a\u{1b}[2Jb\r\u{202E}"), "a\u{FFFD}[2Jb\u{FFFD}\u{FFFD}");
        assert_eq!(for_annotation_property("a,b\n::error::100%"), "a%2Cb%0A%3A%3Aerror%3A%3A100%25");
    }
}
