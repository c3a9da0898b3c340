//! Keeps a program's text from giving orders to the terminal.

use std::borrow::Cow;

/// Control characters move the cursor or start escape sequences, and direction overrides reorder what is shown.
pub fn is_dangerous(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t') || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text`, with each dangerous character written as it would be in a string literal.
pub fn for_terminal(text: &str) -> Cow<'_, str> {
    replace_dangerous(text, |c| if c == '\r' { "\\r".to_owned() } else { c.escape_unicode().to_string() })
}

/// The same JSON value, with no dangerous character left raw.
pub fn for_json(json: &str) -> Cow<'_, str> {
    replace_dangerous(json, |c| format!("\\u{:04x}", u32::from(c)))
}

fn replace_dangerous(text: &str, spell: fn(char) -> String) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n')) || !text.contains(is_dangerous) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_dangerous(c) { safe.push_str(&spell(c)) } else { safe.push(c) }
    }
    safe.into()
}
