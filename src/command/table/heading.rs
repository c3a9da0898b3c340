//! The lines above the first row of numbers: titles and a header, which are skipped, or rows with a fault, which never are.

use super::cell::{self, Kind};
use super::records::{Record, Separator};

/// What the line just above the numbers says about them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Heading {
    Absent,
    /// One piece of text, which is a title or else the name of the only column.
    Caption,
    /// It names each column, or else is the name of one, as `Unit Price` and `Price (EUR, net)` may be.
    Phrase,
    /// It names each column, or otherwise shows that there are several.
    Columns,
}

pub enum Objection<'a> {
    CouldBeRow(&'a Record<'a>),
    /// The header, and how many columns it names.
    Width(&'a Record<'a>, usize),
}

/// Judges the records `above` rows that have `width` cells and start at line `first_row`.
pub fn judge<'a>(
    above: &'a [Record<'a>],
    width: usize,
    first_row: usize,
    separator: Separator,
) -> Result<Heading, Objection<'a>> {
    let above: Vec<&Record> = above.iter().filter(|record| !record.is_skipped(width) && !is_rule(record)).collect();
    let is_header = |record: &Record| names(record, separator, width) == width && !could_be_row(record, width);
    // A title may hold numbers more freely if a header stands between it and the rows.
    let header = above.iter().rposition(|record| is_header(record)).unwrap_or(0);
    let (titles, rest) = above.split_at(header);
    let among_titles = titles.iter().find(|record| starts_as_row(record, width) && could_be_row(record, width));
    if let Some(row) = among_titles.or_else(|| rest.iter().find(|record| could_be_row(record, width))) {
        return Err(Objection::CouldBeRow(row));
    }
    // Other words under a header are units, or the header itself under a title.
    let is_first_row = |[upper, lower]: &&[&Record; 2]| {
        let is_under_header =
            is_header(upper) && !is_sentence(upper.text) && (is_header(lower) || separator != Separator::Spaces);
        upper.line + 1 == lower.line && (is_failure(lower) || is_under_header && holds_number(lower))
    };
    if let Some([_, lower]) = above.array_windows().find(is_first_row) {
        return Err(Objection::CouldBeRow(lower));
    }
    let Some(&last) = above.last() else { return Ok(Heading::Absent) };
    let named = names(last, separator, width);
    let is_spaced = separator == Separator::Spaces;
    let is_padded = !is_spaced && named < width && width <= last.padded_width();
    let is_set_off = last.line + 1 < first_row;
    let is_spaced_title = is_spaced
        && separated_names(last.text) == 1
        && (width == 1 || is_phrase(last, separator) && last.first_cell().starts_with(char::is_uppercase));
    // TSPLIB puts a keyword such as `NODE_COORD_SECTION` above its rows.
    if is_padded || last.text.trim_end().ends_with("_SECTION") {
        Ok(Heading::Columns)
    } else if named == 1 || is_spaced && is_sentence(last.text) {
        Ok(Heading::Caption)
    } else if named == width {
        Ok(if is_phrase(last, separator) { Heading::Phrase } else { Heading::Columns })
    } else if is_spaced_title || is_set_off && !has_bare_separator(last.text) {
        Ok(Heading::Caption)
    } else {
        Err(Objection::Width(last, named))
    }
}

/// Whether a record that is not all numbers may be meant as a row of `width` numbers.
pub fn could_be_row(record: &Record, width: usize) -> bool {
    let count = |wanted| record.cells().filter(|cell| cell::kind(cell) == wanted).count();
    let (numbers, figures, names) = (count(Kind::Number), count(Kind::Figure), count(Kind::Name));
    let first = record.first_cell();
    let is_phrase = record.width == 1 && width > 1 && first.contains(' ') && first.contains(char::is_alphabetic);
    if swallows_rows(record) || cell::is_surely_error_value(first) {
        true
    } else if record.cells().take(width).all(|cell| cell::kind(cell) != Kind::Name) {
        !is_phrase
    } else if let Some(values) = after_label(record) {
        width > 1 && values.split_whitespace().count() >= width && values.split_whitespace().all(cell::is_number)
    } else if record.width == width {
        numbers > 0 || figures >= names || repeats_one_word(record)
    } else {
        2 * (numbers + figures) >= record.width.max(width)
    }
}

/// Whether one word, perhaps among marks for gaps, stands in several columns, as in `x,x,x`. That names none of them.
fn repeats_one_word(record: &Record) -> bool {
    let mut words = record.cells().filter(|cell| cell::kind(cell) != Kind::Gap);
    let is_repeated =
        words.next().is_some_and(|word| !cell::is_unit(word) && words.all(|other| other.eq_ignore_ascii_case(word)));
    is_repeated && record.cells().filter(|cell| !cell.is_empty()).count() > 1
}

fn is_failure(record: &Record) -> bool {
    cell::is_failure(record.text) || record.cells().all(|cell| cell::is_failure(cell) || cell::kind(cell) == Kind::Gap)
}

/// Whether a word of it is a number, other than in a wrapped name.
fn holds_number(record: &Record) -> bool {
    let mut words = record.cells().filter(|cell| !cell.contains('\n')).flat_map(str::split_whitespace);
    words.any(|word| matches!(cell::kind(word), Kind::Number | Kind::Figure))
}

fn starts_as_row(record: &Record, width: usize) -> bool {
    record.width == width && cell::kind(record.first_cell()) != Kind::Name || swallows_rows(record)
}

/// A stray quote makes one cell of the lines after it. A wrapped header has one line of numbers at most, such as a year.
fn swallows_rows(record: &Record) -> bool {
    let is_numeric = |line: &&str| line.contains(char::is_numeric) && !line.contains(char::is_alphabetic);
    record.cells().any(|cell| cell.lines().filter(is_numeric).count() > 1)
}

/// What follows the label of a line such as `DIMENSION : 280`, which gives a fact about the file unless that is a row.
fn after_label<'a>(record: &Record<'a>) -> Option<&'a str> {
    let (label, values) = record.text.split_once([':', '=']).filter(|_| !record.text.contains([',', ';']))?;
    (cell::kind(record.first_cell()) == Kind::Name && !label.contains(char::is_numeric)).then_some(values)
}

/// Whether it is a line drawn under a title or a header.
fn is_rule(record: &Record) -> bool {
    let is_long = |stroke| record.text.contains(stroke);
    record.text.chars().all(|character| "-=_+| \t".contains(character))
        && ["----", "====", "____"].into_iter().any(is_long)
        || record.text.trim().bytes().all(|byte| byte == b'#')
}

/// How many columns a header names. Between spaces, a unit in brackets belongs to the word before it, and names that are
/// lined up over `width` columns may have several words.
fn names(record: &Record, separator: Separator, width: usize) -> usize {
    let lined_up = record.text.split("  ").filter(|name| !name.trim().is_empty()).count();
    match (separator, separated_names(record.text)) {
        (Separator::Spaces, 1) if width > 1 && lined_up == width => width,
        (Separator::Spaces, 1) => 1 + record.cells().skip(1).filter(|cell| !cell.starts_with(['(', '['])).count(),
        (Separator::Spaces, separated) => separated,
        _ => record.width,
    }
}

/// How many names a line has between commas, semicolons or tabs that are not in quotes.
fn separated_names(line: &str) -> usize {
    let unquoted = line.split('"').step_by(2).collect::<Vec<_>>().join("name");
    unquoted.split([',', ';', '\t']).filter(|name| !name.trim().is_empty()).count().max(1)
}

/// Whether a comma, semicolon or tab stands between names as it would not in prose.
fn has_bare_separator(line: &str) -> bool {
    separated_names(&line.replace(", ", " ").replace("; ", " ")) > 1
}

/// Whether its cells could be the parts of one name. Those as short as `x y` could not.
fn is_phrase(record: &Record, separator: Separator) -> bool {
    let line = record.text.trim();
    let is_prose = line.contains(' ') && !line.contains("  ") && !line.contains('"') && !has_bare_separator(line);
    let is_short = |cell: &str| cell.chars().count() <= 2 || cell.starts_with(['(', '[']);
    let splits_brackets = |cell: &str| cell.matches(['(', '[']).count() > cell.matches([')', ']']).count();
    is_prose && !record.cells().all(is_short) || separator == Separator::Comma && record.cells().any(splits_brackets)
}

/// Whether words are written as a title is, and not as a list of names. Either way they hold no row.
fn is_sentence(line: &str) -> bool {
    let line = line.trim();
    let mut words = line.split_whitespace();
    let starts_sentence = words.next().is_some_and(|word| !word.starts_with(char::is_lowercase));
    let goes_on =
        |word: &str| word.len() > 1 && word.starts_with(|first: char| first.is_alphabetic() && !first.is_uppercase());
    let is_list = line.contains([';', '\t']) || line.contains("  ") || line.replace(", ", "").contains(',');
    let has_figure = line.split_whitespace().any(|word| word.starts_with(char::is_numeric));
    line.contains([':', '=']) && !line.contains(['\t', ',', ';'])
        || !is_list && (has_figure || starts_sentence && words.any(goes_on))
}
