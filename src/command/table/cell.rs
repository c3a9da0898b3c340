//! What one cell holds.

use std::borrow::Cow;

/// What spreadsheets and programs write for a number that they lack, in lower case and without punctuation.
const MISSING: [&str; 18] = [
    "na",
    "nan",
    "nat",
    "nd",
    "nv",
    "nb",
    "ka",
    "nil",
    "null",
    "none",
    "missing",
    "unknown",
    "undefined",
    "undef",
    "empty",
    "tbd",
    "true",
    "false",
];
/// Words for a number that is lacking which, on a file's first line, could as well name a column.
const FAILURES: [&str; 14] = [
    "err",
    "error",
    "fail",
    "failed",
    "invalid",
    "timeout",
    "nodata",
    "novalue",
    "notavailable",
    "blank",
    "free",
    "fehlt",
    "fehler",
    "keinedaten",
];
/// The error values that, like a comment, are only a `#` and a word.
const WORD_ERRORS: [&str; 7] =
    ["#error", "#fehler", "#brak", "#yok", "#hiányzik", "#není_k_dispozici", "#getting_data"];
/// The units that may stand over several columns, beside those in brackets and the currencies.
const UNITS: &str = "% m km cm mm µm nm in ft yd mi m2 m3 m² m³ ha l ml g kg mg t lb lbs oz s ms µs ns sec min h hr hours \
                     days years m/s km/h mph ° deg rad °c °f k n j w kw kwh v hz pa px pcs meters metres miles seconds minutes";
const CURRENCY_CODES: [&str; 12] = ["usd", "eur", "gbp", "chf", "jpy", "cny", "inr", "cad", "aud", "sek", "kr", "rs"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

/// The cell's number, if its decimal mark is `mark`. Thousands may be grouped by the other mark, spaces or apostrophes.
pub fn number(cell: &str, mark: Mark) -> Option<f64> {
    let (decimal, grouping) = if mark == Mark::Comma { (',', '.') } else { ('.', ',') };
    let cell = if cell.is_ascii() { Cow::Borrowed(cell) } else { Cow::Owned(cell.replace(['−', '–'], "-")) };
    let unsigned = cell.strip_prefix(['-', '+']).unwrap_or(&cell);
    let size = if ["inf", "infinity", "∞"].iter().any(|word| word.eq_ignore_ascii_case(unsigned)) {
        f64::INFINITY
    } else {
        let plain = plain(unsigned, decimal, grouping)?;
        plain.parse().ok().filter(|size: &f64| size.is_finite())?
    };
    Some(if cell.starts_with('-') { -size } else { size })
}

/// An unsigned number with a decimal point and no grouping.
fn plain(unsigned: &str, decimal: char, grouping: char) -> Option<Cow<'_, str>> {
    let groups_digits = |character| [grouping, ' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '’'].contains(&character);
    if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == decimal) || unsigned.ends_with(',') {
        return None;
    } else if !unsigned.contains(|character| character == ',' || groups_digits(character)) {
        return Some(Cow::Borrowed(unsigned));
    }
    let (whole, fraction) = unsigned.split_once(decimal).unwrap_or((unsigned, ""));
    let mut groups = whole.split(groups_digits);
    let lead = groups.next()?;
    let is_digits = |group: &str| group.bytes().all(|digit| digit.is_ascii_digit());
    let may_group = (1..=3).contains(&lead.len()) && !lead.starts_with('0');
    let is_grouped_well = is_digits(lead) && groups.all(|group| may_group && group.len() == 3 && is_digits(group));
    is_grouped_well.then(|| Cow::Owned(format!("{}.{fraction}", whole.replace(groups_digits, ""))))
}

pub fn is_number(cell: &str) -> bool {
    number(cell, Mark::Point).or_else(|| number(cell, Mark::Comma)).is_some()
}

/// Whether it is written as a number, but is beyond the largest Float.
pub fn is_too_large(cell: &str) -> bool {
    cell.replace(',', ".").parse().is_ok_and(f64::is_infinite) && !is_number(cell)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Number,
    /// A number with something else, such as `$1.50`, `5 kg` or `2024-01-31`.
    Figure,
    /// What stands where a number is lacking, such as nothing, `-`, `NaN` or `#DIV/0!`.
    Gap,
    Name,
}

pub fn kind(cell: &str) -> Kind {
    let (before, digits) = cell.split_at(cell.find(char::is_numeric).unwrap_or(cell.len()));
    let letters = letters(before);
    let has_letters_after = digits.contains(char::is_alphabetic);
    let is_ordinal = ["st", "nd", "rd", "th"].iter().any(|end| after_digits(digits).starts_with(end));
    let is_unit = cell == "%" || has_letters_after && before.starts_with(['(', '[']);
    let is_wrapped = cell.contains('\n') && cell.contains(char::is_alphabetic);
    let is_price = CURRENCY_CODES.contains(&&*letters) || letters.len() <= 2 && before.contains(['$', '€', '£', '¥']);
    if is_number(cell) {
        Kind::Number
    } else if is_ordinal || is_unit || is_wrapped {
        Kind::Name
    } else if is_error_value(cell) || digits.is_empty() && (letters.is_empty() || MISSING.contains(&&*letters)) {
        Kind::Gap
    } else if !digits.is_empty() && (letters.is_empty() || is_price && !has_letters_after) {
        Kind::Figure
    } else {
        Kind::Name
    }
}

/// Whether it says, once or several times, that there is no number, as `no data` and `ERR ERR` do.
pub fn is_failure(text: &str) -> bool {
    let letters = letters(text);
    !letters.is_empty() && FAILURES.iter().any(|word| letters.trim_start_matches(word).is_empty())
}

pub fn is_unit(cell: &str) -> bool {
    let is_known = |word: &str| UNITS.split(' ').chain(CURRENCY_CODES).any(|unit| unit == word);
    cell.starts_with(['(', '[']) || is_known(&cell.to_lowercase())
}

fn letters(text: &str) -> String {
    text.chars().filter(|character| character.is_alphabetic()).flat_map(char::to_lowercase).collect()
}

fn after_digits(text: &str) -> &str {
    text.trim_start_matches(char::is_numeric)
}

/// Whether it has the shape of a spreadsheet's error in any language, such as `#N/A`, `#WERT!`, `#####` or `Err:502`.
pub fn is_error_value(cell: &str) -> bool {
    let is_overflow = cell.len() >= 3 && cell.bytes().all(|byte| byte == b'#');
    let is_marked = is_tag(cell) && (cell.ends_with(['!', '?']) || WORD_ERRORS.contains(&&*cell.to_lowercase()));
    is_marked || is_surely_error_value(cell) || is_overflow || cell.starts_with("Err:")
}

/// Whether it is an error value that nobody would write as a comment.
pub fn is_surely_error_value(cell: &str) -> bool {
    let is_marked = !cell.contains(char::is_lowercase) && (cell.ends_with(['!', '?']) || cell.contains('/'));
    is_tag(cell) && is_marked || ["#n/a", "#nv", "#nb"].iter().any(|known| known.eq_ignore_ascii_case(cell))
}

/// Whether it is a `#` with a word joined to it.
pub fn is_tag(cell: &str) -> bool {
    let word = cell.strip_prefix('#').unwrap_or_default().trim_start_matches(['¡', '¿']);
    word.starts_with(char::is_alphabetic) && !word.contains(':')
}
