//! Makes other people's text safe to show.

use std::borrow::Cow;

/// Spells out the characters that could steer a terminal, reorder its text or start a new line.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut shown = String::new();
    for c in text.chars() {
        if is_unsafe(c) {
            shown.extend(c.escape_default())
        } else {
            shown.push(c)
        }
    }
    shown.into()
}

/// The start of `text`, printable and in double quotes.
pub fn quote(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(80)];
    let ellipsis = if start.len() < text.len() { "..." } else { "" };
    format!("\"{}{ellipsis}\"", printable(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_spelled_out_and_long_text_is_cut() {
        assert_eq!(
            quote("é\x1b[2J\r\u{9b}\u{202e}"),
            r#""é\u{1b}[2J\r\u{9b}\u{202e}""#
        );
        assert_eq!(quote(&"é".repeat(99)), format!("\"{}...\"", "é".repeat(40)));
    }
}
