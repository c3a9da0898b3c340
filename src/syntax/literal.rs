//! The values of names, numbers and strings, from their text.

use std::ops::Range;
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

use super::lexer::TRIPLE_QUOTE;
use crate::base::is_invisible;

/// Names that look the same are the same, however they were typed.
pub fn name(text: &str) -> Arc<str> {
    match text {
        _ if text.is_ascii() => text.into(),
        "∞" => "inf".into(),
        _ => text.chars().filter(|c| !is_invisible(*c)).nfc().collect::<String>().into(),
    }
}

/// A decimal literal must fit with its sign; a hex or binary one may fill all 64 bits.
pub fn int(text: &str, negative: bool) -> Option<i64> {
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        _ => (10, text),
    };
    let mut digits = digits.chars().filter_map(|c| c.to_digit(radix));
    let bits = digits.try_fold(0u64, |bits, digit| bits.checked_mul(radix.into())?.checked_add(digit.into()))?;
    let value = if radix == 10 { i128::from(bits) } else { i128::from(bits as i64) };
    i64::try_from(if negative { -value } else { value }).ok()
}

pub fn float(text: &str) -> Option<f64> {
    text.replace('_', "").replace('−', "-").parse().ok().filter(|value: &f64| value.is_finite())
}

/// Where the text of a string literal lies between its quotes.
pub fn between_quotes(literal: &str) -> Range<usize> {
    if literal.starts_with(TRIPLE_QUOTE) {
        return TRIPLE_QUOTE.len()..literal.len() - TRIPLE_QUOTE.len();
    }
    literal.ceil_char_boundary(1)..literal.floor_char_boundary(literal.len() - 1)
}

/// The characters that `text` stands for, or the place of an escape that means nothing.
pub fn unescape(text: &str, doubled_braces: bool) -> Result<String, Range<usize>> {
    let mut value = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let at = text.len() - rest.len();
        rest = &rest[c.len_utf8()..];
        let (meant, taken) = match c {
            '\\' => escape(rest).ok_or_else(|| at..at + 1 + rest.ceil_char_boundary(1))?,
            '{' | '}' if doubled_braces && rest.starts_with(c) => (c, 1),
            '\r' => ('\n', usize::from(rest.starts_with('\n'))),
            _ => (c, 0),
        };
        value.push(meant);
        rest = &rest[taken..];
    }
    Ok(value)
}

/// The character that the text after a backslash stands for, and that text's length.
fn escape(rest: &str) -> Option<(char, usize)> {
    match rest.chars().next()? {
        'n' => Some(('\n', 1)),
        't' => Some(('\t', 1)),
        'r' => Some(('\r', 1)),
        '0' => Some(('\0', 1)),
        c @ ('\\' | '"' | '\'' | '“' | '”' | '„') => Some((c, c.len_utf8())),
        'u' => {
            let (digits, _) = rest.strip_prefix("u{")?.split_once('}')?;
            Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, digits.len() + "u{}".len()))
        }
        _ => None,
    }
}
