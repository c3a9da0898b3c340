//! The text as records of cells, for one choice of separator.

use std::io::Cursor;

use super::cell::{self, Kind};

/// How programs write a row whose only cell is lacking, so that it is not taken for an empty line.
pub const LONE_EMPTY_CELL: &str = "\"\"";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    Semicolon,
    Tab,
    Comma,
    /// Any run of spaces and tabs.
    Spaces,
}

impl Separator {
    pub fn character(self) -> char {
        match self {
            Separator::Semicolon => ';',
            Separator::Tab => '\t',
            Separator::Comma => ',',
            Separator::Spaces => ' ',
        }
    }
}

pub struct Record<'a> {
    /// The number of the line on which it starts, counted from 1.
    pub line: usize,
    /// That line, as it is written.
    pub text: &'a str,
    fields: csv::StringRecord,
    /// How many cells it has, without the empty ones at its end.
    pub width: usize,
}

impl Record<'_> {
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().take(self.width).map(str::trim)
    }

    pub fn first_cell(&self) -> &str {
        self.cells().next().unwrap_or_default()
    }

    /// How many cells it has, with the empty ones at its end.
    pub fn padded_width(&self) -> usize {
        self.fields.len()
    }

    /// Whether a cell goes on after its closing quote, as `"1"2` does, which `csv` reads as 12.
    pub fn runs_past_quote(&self, separator: Separator) -> bool {
        let ends_cell = |c: char| c == separator.character() || separator == Separator::Spaces && c.is_whitespace();
        let mut after_quotes = self.text.split('"').skip(2).step_by(2);
        after_quotes.any(|rest| rest.chars().take_while(|c| !ends_cell(*c)).any(|c| !c.is_whitespace()))
    }

    /// Whether it is a comment or an empty row, given that rows have `width` cells. Lines such as `#####` and `""` are
    /// so only if they do not fit.
    pub fn is_skipped(&self, width: usize) -> bool {
        let is_comment = self.text.trim_start().starts_with('#') && !cell::is_surely_error_value(self.first_cell());
        self.width != width && (is_comment || self.text == LONE_EMPTY_CELL)
    }
}

/// The records of `lines`, without empty ones and plain comments.
pub fn records<'a>(lines: &'a [&'a str], separator: Separator) -> impl Iterator<Item = Record<'a>> {
    let mut text = String::new();
    for line in lines {
        push_regular(&mut text, line, separator);
        text.push('\n');
    }
    split(text, lines, separator, Some(b'#'))
        .filter(|record| record.text == LONE_EMPTY_CELL || !record.cells().all(is_empty))
}

/// All the records of `text`, which is `lines` as `csv` should see them.
pub fn split<'a>(
    text: String,
    lines: &'a [&'a str],
    separator: Separator,
    comment: Option<u8>,
) -> impl Iterator<Item = Record<'a>> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator.character() as u8)
        .has_headers(false)
        .flexible(true)
        .comment(comment)
        .from_reader(Cursor::new(text));
    std::iter::from_fn(move || {
        let from = reader.position().clone();
        let mut fields = csv::StringRecord::new();
        reader.read_record(&mut fields).expect("text in memory, in rows of any length, can be read").then_some(())?;
        // The reader's position was ahead of the empty lines and comments that it has passed over.
        let passed = reader.get_ref().get_ref()[from.byte() as usize..].split('\n');
        let is_passed = |line: &&str| line.is_empty() || line.bytes().next() == comment;
        let line = from.line() as usize + passed.take_while(is_passed).count();
        let width = fields.len() - fields.iter().rev().take_while(|field| field.trim().is_empty()).count();
        Some(Record { line, text: lines.get(line - 1)?, fields, width: width.max(1) })
    })
}

/// Whether it holds nothing but what a spreadsheet writes for an empty row.
pub fn is_empty(text: &str) -> bool {
    text != LONE_EMPTY_CELL
        && text.chars().all(|character| character.is_whitespace() || matches!(character, ',' | ';' | '"'))
}

/// Whether the line starts with `#`, and not as a row does whose first cell is a spreadsheet's error.
pub fn is_plain_comment(line: &str) -> bool {
    let mut words = line.trim_start().split([',', ';', '\t', ' ']);
    let first = words.next().unwrap_or_default();
    let could_be_row = || {
        let rest: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let is_overflow = line.trim_start().trim_start_matches('#').starts_with([',', ';', '\t']);
        let is_marked = is_overflow || cell::is_tag(first) && line.trim().contains([',', ';', '\t']);
        let starts_cells = is_marked && !rest.is_empty();
        (cell::is_error_value(first) || starts_cells) && rest.iter().all(|word| cell::kind(word) != Kind::Name)
    };
    first.starts_with('#') && !cell::is_surely_error_value(first) && !could_be_row()
}

/// Writes a line so that `csv` understands it: with no spaces before a quote or a comment, and single ones as separators.
fn push_regular(text: &mut String, line: &str, separator: Separator) {
    if line.trim_start().starts_with('#') {
        if is_plain_comment(line) {
            return text.push_str(line.trim_start());
        }
        // A space that is no separator hides the `#` from the reader, and is trimmed from the cell.
        text.push('\u{a0}');
    }
    if separator == Separator::Spaces {
        for (index, word) in words(line).enumerate() {
            text.extend([if index == 0 { "" } else { " " }, word]);
        }
    } else {
        for piece in line.split_inclusive(separator.character()) {
            let trimmed = piece.trim_start_matches(' ');
            text.push_str(if trimmed.starts_with('"') { trimmed } else { piece });
        }
    }
}

/// Spaces that do not break a line separate words too, except where they group a number's thousands.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let pieces = line.split_ascii_whitespace().flat_map(|word| {
        let is_whole = word.is_ascii() || cell::is_number(word);
        word.split(move |character: char| !is_whole && character.is_whitespace())
    });
    pieces.filter(|word| !word.is_empty())
}
