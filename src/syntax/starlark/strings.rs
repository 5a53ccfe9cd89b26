//! String literals.

use std::str::Chars;

use crate::syntax::SyntaxError;

pub struct Literal {
    /// `None` for bytes, and for an f-string with holes.
    pub value: Option<String>,
    pub end: usize,
}

/// Reads the literal whose opening quote is at `quote`, heeding the letters before it.
pub fn read(text: &str, quote: usize) -> Result<Literal, SyntaxError> {
    let before = &text[..quote];
    let prefix = &before[before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_').len()..];
    let prefix = if matches!(prefix, "r" | "f" | "fr" | "b" | "br" | "rb") { prefix } else { "" };
    let rest = &text[quote..];
    let fence = &rest[..if rest.starts_with("\"\"\"") || rest.starts_with("'''") { 3 } else { 1 }];
    let unclosed = || SyntaxError::new("this string is never closed", quote..quote + fence.len());

    let mut chars = rest[fence.len()..].chars();
    let offset = |chars: &Chars| text.len() - chars.as_str().len();
    let mut value = String::new();
    while !chars.as_str().starts_with(fence) {
        let start = offset(&chars);
        match chars.next().ok_or_else(unclosed)? {
            '\n' if fence.len() == 1 => return Err(unclosed()),
            '\r' => {}
            '\\' if prefix.contains('r') => match chars.next().ok_or_else(unclosed)? {
                quote @ ('"' | '\'') => value.push(quote),
                other => value.extend(['\\', other]),
            },
            '\\' => unescape(&mut chars, &mut value).ok_or_else(|| {
                SyntaxError::new("this escape is not valid; write `\\\\` for a backslash", start..offset(&chars))
            })?,
            other => value.push(other),
        }
    }
    let value = match prefix {
        "f" | "fr" => {
            let has_holes = value.replace("{{", "").replace("}}", "").contains(['{', '}']);
            (!has_holes).then(|| value.replace("{{", "{").replace("}}", "}"))
        }
        _ => (!prefix.contains('b')).then_some(value),
    };
    Ok(Literal { value, end: offset(&chars) + fence.len() })
}

/// Adds what the text after a backslash stands for.
fn unescape(chars: &mut Chars, value: &mut String) -> Option<()> {
    let rest = chars.as_str();
    let octal_digits = rest.bytes().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
    if octal_digits > 0 {
        value.push(code_point(chars, octal_digits, 8)?);
        return Some(());
    }
    match chars.next()? {
        '\n' => {}
        '\r' => *chars = chars.as_str().strip_prefix('\n')?.chars(),
        'a' => value.push('\x07'),
        'b' => value.push('\x08'),
        'f' => value.push('\x0c'),
        'n' => value.push('\n'),
        'r' => value.push('\r'),
        't' => value.push('\t'),
        'v' => value.push('\x0b'),
        'x' => value.push(code_point(chars, 2, 16)?),
        'u' => value.push(code_point(chars, 4, 16)?),
        'U' => value.push(code_point(chars, 8, 16)?),
        itself @ ('"' | '\'' | '\\') => value.push(itself),
        other => value.extend(['\\', other]),
    }
    Some(())
}

fn code_point(chars: &mut Chars, digits: usize, radix: u32) -> Option<char> {
    char::from_u32((0..digits).try_fold(0, |number, _| Some(number * radix + chars.next()?.to_digit(radix)?))?)
}
