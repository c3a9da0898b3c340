//! Users' text, made fit to draw: cleaned, measured, shortened, and split by direction.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

const MAX_LABEL_COLUMNS: usize = 40;
const MAX_BLOCK_COLUMNS: usize = 64;
const MAX_BLOCK_LINES: usize = 24;

/// One line with nothing in it that a file format forbids, or that would reorder the text around it.
pub fn clean(text: &str) -> String {
    let replace = |c: char| match c {
        '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => Some(' '),
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => None,
        _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => Some(char::REPLACEMENT_CHARACTER),
        _ => Some(c),
    };
    text.chars().filter_map(replace).collect()
}

/// A name or a value, cleaned and kept short.
pub fn label(text: &str) -> String {
    shorten(text, MAX_LABEL_COLUMNS)
}

/// The lines of a state's text, cleaned and kept few and short.
pub fn block(text: &str) -> Vec<String> {
    let mut lines: Vec<String> =
        text.lines().take(MAX_BLOCK_LINES + 1).map(|line| shorten(line, MAX_BLOCK_COLUMNS)).collect();
    if let Some(extra) = lines.get_mut(MAX_BLOCK_LINES) {
        *extra = "…".to_owned();
    }
    lines
}

pub fn shorten(text: &str, columns: usize) -> String {
    let text = clean(text);
    // Combining marks take no column, so their number is bounded separately.
    if text.width() <= columns && text.len() <= 8 * columns {
        return text;
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used < columns
    };
    text.chars().take(2 * columns).take_while(fits).chain(['…']).collect()
}

/// The width in ems. The viewer picks the font, so this follows DejaVu, the widest that is common.
pub fn ems(text: &str, monospaced: bool) -> f64 {
    let of_char = |c: char| match (c, c.width().unwrap_or(0)) {
        (_, 0) => 0.0,
        (_, 2..) => 1.21,
        _ if monospaced => 0.603,
        (' ' | 'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | '|' | '/', _) => 0.33,
        ('f' | 'r' | 't' | '(' | ')' | '[' | ']' | '-' | '!', _) => 0.41,
        ('m' | 'W' | '%' | '@' | '…', _) => 1.0,
        ('w' | 'M' | '=' | '+' | '<' | '>' | '#' | '&' | '~' | '^' | '\u{2190}'.., _) => 0.86,
        _ if c.is_uppercase() => 0.76,
        _ => 0.64,
    };
    text.chars().map(of_char).sum()
}

/// Breaks `text` into lines at most `width` ems wide, but not inside short brackets such as `(0, 1)`.
pub fn wrap(text: &str, width: f64) -> Vec<String> {
    const LONGEST_UNBROKEN: usize = 12;
    let mut words: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match words.last_mut() {
            Some(open) if open.len() < LONGEST_UNBROKEN && open.ends_with(',') && open.contains('(') => {
                *open = format!("{open} {word}");
            }
            _ => words.push(word.to_owned()),
        }
    }
    fill(words.iter().map(|word| shorten(word, MAX_BLOCK_COLUMNS)), " ", width)
}

/// Joins as many pieces on each line as fit in `width` ems.
pub fn fill(pieces: impl Iterator<Item = impl AsRef<str>>, gap: &str, width: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for piece in pieces {
        let piece = piece.as_ref();
        match lines.last_mut() {
            Some(line) if ems(line, false) + ems(gap, false) + ems(piece, false) <= width => line.extend([gap, piece]),
            _ => lines.push(piece.to_owned()),
        }
    }
    lines
}

pub fn is_right_to_left(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}

/// Whether `text` is words, numbers and punctuation that begin with a right-to-left word.
fn is_right_to_left_sentence(text: &str) -> bool {
    let fits = |c: char| is_right_to_left(c) || c.is_ascii_digit() || " .,:;?!-/'_".contains(c);
    text.chars().take_while(|&c| is_right_to_left(c)).count() > 1 && text.chars().all(fits)
}

/// Splits `text` into pieces, each marked true if it reads from right to left.
///
/// Formulas read from left to right even where their names do not: left to itself, a viewer would turn `ב = -3`
/// around. So a right-to-left piece is only a name or a phrase. Single letters are never a phrase, since they are
/// more likely the squares of a board.
pub fn directed_pieces(text: &str) -> Vec<(&str, bool)> {
    if is_right_to_left_sentence(text) {
        return vec![(text, true)];
    }
    let word_length = |rest: &str| match rest.starts_with(is_right_to_left) {
        true => rest.find(|c: char| !is_right_to_left(c) && !c.is_ascii_digit() && c != '_').unwrap_or(rest.len()),
        false => 0,
    };
    let is_long = |word: &str| word.chars().nth(1).is_some();
    let mut pieces = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let mut end = word_length(rest);
        let turned = end > 0;
        while turned && let Some(after) = rest[end..].strip_prefix(' ') {
            let next = &after[..word_length(after)];
            if next.is_empty() || !(is_long(next) || is_long(&rest[..end])) {
                break;
            }
            end += 1 + next.len();
        }
        if !turned {
            end = rest.find(is_right_to_left).unwrap_or(rest.len());
        }
        pieces.push((&rest[..end], turned));
        rest = &rest[end..];
    }
    pieces
}

/// `text` with the invisible marks that make a viewer show it as [`directed_pieces`] has it.
pub fn with_direction_marks(text: &str) -> String {
    let marked = |(piece, turned): (&str, bool)| match turned {
        // The mark before a minus keeps it to the left of its number.
        true => format!("\u{200e}\u{202b}{}\u{202c}\u{200e}", piece.replace(" -", " \u{200e}-")),
        false => piece.to_owned(),
    };
    directed_pieces(text).into_iter().map(marked).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_turns_but_a_formula_and_a_board_do_not() {
        assert_eq!(directed_pieces("עץ גדול = -3"), [("עץ גדול", true), (" = -3", false)]);
        assert_eq!(directed_pieces("f(צומת_2)"), [("f(", false), ("צומת_2", true), (")", false)]);
        assert_eq!(directed_pieces("נותרו 3 אבנים!"), [("נותרו 3 אבנים!", true)]);
        assert_eq!(directed_pieces("א ב"), [("א", true), (" ", false), ("ב", true)]);
    }

    #[test]
    fn labels_lose_control_characters_and_excess_length() {
        assert_eq!(label("a\u{1b}[2J\u{202e}\nb"), "a\u{fffd}[2J b");
        assert_eq!(shorten("abcdefgh", 5), "abcd…");
        assert!(label(&"\u{301}".repeat(10_000)).len() < 200);
    }
}
