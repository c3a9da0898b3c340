//! Reading rows of text under a header.
//!
//! Any line could be a row of text, so what a line is must show in its shape. The separator is the one that divides most
//! lines. The header is the first line that is not plainly a title, every row must then fit it, and a line that could be
//! either a title or the header is an error.

use super::cell::{self, Kind};
use super::records::{LONE_EMPTY_CELL, Record, Separator, split};
use crate::base::{Diagnostic, Fallible, Fault, Limits, counted, is_invisible};
use crate::language::library::map_of;
use crate::language::value::Value;

/// How many records are looked at to find the separator and the header.
const SAMPLED_RECORDS: usize = 1000;
/// Of those that divide as many lines, the last wins, since it is the least likely to be text.
const SEPARATORS: [Separator; 3] = [Separator::Comma, Separator::Semicolon, Separator::Tab];
const MARK_TITLES: &str = "start each title with `# `, and leave no empty row under the header";

/// A map from column name to text for each row.
pub fn read(text: &str, limits: &Limits) -> Fallible<Vec<Value>> {
    limits.reserve(text.len(), 4)?;
    let lines: Vec<&str> = text.lines().collect();
    let separator = separator_of(&lines);
    let (regular, misquoted) = regular(&lines, separator);
    misquoted.map_or(Ok(()), Err)?;
    let mut records = filled(regular, &lines, separator);
    let mut sample: Vec<Record> = records.by_ref().take(SAMPLED_RECORDS).collect();
    let start = header_place(&sample, separator)?;
    let body = sample.split_off(start + 1);
    let header = &sample[start];
    if header.line > 1 && could_be_header(lines[header.line - 2], header, separator) {
        return Err(Diagnostic::runtime(format!("line {} could be the header, or a comment", header.line - 1))
            .help("put a name that starts with `# ` in quotes, or leave an empty row under the comment"));
    }
    let names = names(header)?;
    let mut rows = Vec::new();
    for record in body.into_iter().chain(records).filter(|record| header.width == 1 || record.text != LONE_EMPTY_CELL) {
        limits.check()?;
        if record.width > header.width || record.padded_width() < header.width {
            return Err(misfit(&record, header));
        }
        let mut pairs = Vec::with_capacity(names.len());
        for (column, (name, cell)) in names.iter().zip(record.cells().chain(std::iter::repeat(""))).enumerate() {
            match name {
                Some(name) => pairs.push(Value::tuple([name.clone(), trimmed(cell).into()])),
                None if cell.is_empty() => {}
                None => return Err(unnamed(&record, column, header)),
            }
        }
        rows.push(map_of(pairs));
    }
    Ok(rows)
}

fn separator_of(lines: &[&str]) -> Separator {
    let is_declared = |separator: &Separator| {
        let declared = lines.first().and_then(|line| line.strip_prefix("sep="));
        declared.is_some_and(|rest| rest.starts_with(separator.character()))
    };
    let evidence = |separator: &Separator| {
        let (regular, misquoted) = regular(lines, *separator);
        let records = filled(regular, lines, *separator).take(SAMPLED_RECORDS);
        let divided = records.filter(|record| record.padded_width() > 1 && !is_comment(record.text)).count();
        (is_declared(separator), divided, misquoted.is_none())
    };
    let present = SEPARATORS.into_iter().filter(|mark| lines.iter().any(|line| line.contains(mark.character())));
    present.max_by_key(evidence).unwrap_or(Separator::Comma)
}

/// The text without spaces around its quoted cells, and the first fault in its quotes, which `csv` would pass over.
fn regular(lines: &[&str], separator: Separator) -> (String, Option<Fault>) {
    #[derive(Clone, Copy)]
    enum Within {
        Start,
        Bare,
        Quotes,
        AfterQuote,
    }
    let (mut text, mut fault) = (String::new(), None);
    let (mut within, mut opened_on, mut has_header) = (Within::Start, 0, false);
    for (line, number) in lines.iter().zip(1..) {
        // A title that is marked as one may hold anything.
        let line = if !has_header && is_comment(line) { "" } else { line };
        has_header |= line.contains(char::is_alphanumeric);
        for character in line.chars().chain(['\n']) {
            within = match (within, character) {
                (Within::Quotes, '"') => Within::AfterQuote,
                (Within::Quotes, _) | (Within::AfterQuote, '"') => Within::Quotes,
                _ if character == '\n' || character == separator.character() => Within::Start,
                (Within::Start | Within::AfterQuote, _) if character.is_whitespace() || is_invisible(character) => {
                    continue;
                }
                (Within::Start, '"') => {
                    opened_on = number;
                    Within::Quotes
                }
                (Within::AfterQuote, _) => {
                    fault.get_or_insert_with(|| misquoted(opened_on, "goes on after its closing quote"));
                    Within::Bare
                }
                (Within::Start | Within::Bare, _) => Within::Bare,
            };
            text.push(character);
        }
    }
    (text, fault.or_else(|| matches!(within, Within::Quotes).then(|| misquoted(opened_on, "has no closing quote"))))
}

fn misquoted(line: usize, fault: &str) -> Fault {
    Diagnostic::runtime(format!("the quoted cell that starts on line {line} {fault}"))
        .help("put the whole cell in quotes, and write each quote inside it twice")
}

/// The records, without empty rows.
fn filled<'a>(regular: String, lines: &'a [&'a str], separator: Separator) -> impl Iterator<Item = Record<'a>> {
    split(regular, lines, separator, None).filter(|record| record.text == LONE_EMPTY_CELL || filled_cells(record) > 0)
}

fn filled_cells(record: &Record) -> usize {
    record.cells().filter(|cell| !cell.is_empty()).count()
}

fn is_comment(line: &str) -> bool {
    line.starts_with("# ") || line.starts_with("sep=")
}

/// Whether a comment has the shape of the header under it, as `# of seats,name` has.
fn could_be_header(line: &str, header: &Record, separator: Separator) -> bool {
    let cells = || line.split(separator.character()).filter(|cell| !cell.is_empty());
    line.starts_with("# ") && cells().count() == header.width && cells().skip(1).any(|cell| !cell.starts_with(' '))
}

/// Which of the first records is the header.
fn header_place(records: &[Record], separator: Separator) -> Fallible<usize> {
    let is_wide = records.iter().any(|record| record.width > 1 && !is_comment(record.text));
    let mut place = 0;
    while let Some(count) = titles(&records[place..], is_wide, separator)? {
        place += count;
    }
    let (titles, [header, body @ ..]) = records.split_at(place) else {
        return Err(Diagnostic::runtime("it has no header"));
    };
    // With the wrong separator, or none, the header and some rows look like titles.
    let shares_mark = |title: &&Record| {
        let is_in_both = |mark: char| title.first_cell().contains(mark) && header.text.contains(mark);
        SEPARATORS
            .iter()
            .any(|other| *other != separator && *other != Separator::Comma && is_in_both(other.character()))
    };
    let unmarked = || titles.iter().filter(|title| !is_comment(title.text) && title.padded_width() == 1);
    let is_listed = is_prose(header, separator) && unmarked().any(|title| !is_set_off(title, header));
    if let Some(title) =
        unmarked().find(|title| body.is_empty() || is_listed && header.width == 2 || shares_mark(title))
    {
        return Err(doubtful(title, header));
    }
    if header.cells().all(|cell| cell::kind(cell) != Kind::Name) && header.cells().any(cell::is_number) {
        return Err(Diagnostic::runtime(format!("line {} holds numbers where the header should be", header.line))
            .help("name the columns in a line above it, or read a file of numbers with `table`"));
    }
    Ok(place)
}

/// How many of the first records are titles for sure, if the first is one.
fn titles(records: &[Record], is_wide: bool, separator: Separator) -> Fallible<Option<usize>> {
    let [first, rest @ ..] = records else { return Ok(None) };
    // `,name` is a header whose first column has no name.
    let is_alone = is_wide && filled_cells(first) == 1 && (first.width == 1 || first.padded_width() > 2);
    if is_comment(first.text) || is_alone || filled_cells(first) == 0 {
        return Ok(Some(1));
    }
    let [next, later @ ..] = rest else { return Ok(None) };
    let is_named = |record: &Record| record.cells().all(|cell| cell.is_empty() || cell::kind(cell) == Kind::Name);
    if is_prose(first, separator) && rest.iter().filter(|record| is_prose(record, separator)).count() * 2 < rest.len() {
        let is_below =
            |header: &Record| is_named(header) && (header.width != first.width || !later.iter().all(is_named));
        match rest.iter().find(|record| !is_prose(record, separator) && filled_cells(record) > 1) {
            Some(header) if is_below(header) || is_set_off(first, next) => return Ok(Some(1)),
            Some(header) if is_named(header) => return Err(doubtful(first, header)),
            _ => {}
        }
    }
    // A block of facts such as `Exported,2024-01-31`, with an empty row and a wider header under it.
    let block = records.array_windows().take_while(|[upper, lower]| !is_set_off(upper, lower)).count() + 1;
    if let (block, [header, _, ..]) = records.split_at(block)
        && is_named(header)
        && block.iter().all(|record| record.width < header.width)
        && filled_cells(header) == header.width
    {
        return Ok(Some(block.len()));
    }
    // A line as wide as the rows is in doubt if the next looks more like a header.
    let heads_numbers = |column: usize| {
        let kinds = || later.iter().filter_map(|row| row.cells().nth(column)).map(cell::kind);
        kinds().all(|kind| kind != Kind::Name) && kinds().any(|kind| kind != Kind::Gap)
    };
    let is_followed = later.first().is_some_and(|row| !is_set_off(next, row));
    let looks_like_header = is_named(next) && (0..next.width).any(heads_numbers);
    // In a single column, an empty row is written as an empty cell.
    match (is_set_off(first, next) || next.text == LONE_EMPTY_CELL && !is_wide, is_named(first)) {
        (true, false) if looks_like_header => Ok(Some(1)),
        (true, true) if is_followed && (looks_like_header || !is_wide && is_named(next)) => Err(doubtful(first, next)),
        (true, false) if is_followed && is_named(next) => Err(doubtful(first, next)),
        (false, false) if looks_like_header => Err(doubtful(first, next)),
        _ => Ok(None),
    }
}

/// Whether each separator in it has a space after it, as in a sentence.
fn is_prose(record: &Record, separator: Separator) -> bool {
    let mut pieces = record.text.trim_end_matches(separator.character()).split(separator.character()).skip(1);
    record.width > 1 && separator != Separator::Tab && pieces.all(|piece| piece.starts_with(' '))
}

/// Whether an empty row stands between them.
fn is_set_off(upper: &Record, lower: &Record) -> bool {
    lower.line > upper.line + 1 + upper.cells().map(|cell| cell.matches('\n').count()).sum::<usize>()
}

/// The key of each column. One without a name has none, unless it is the first, where programs write row labels.
fn names(header: &Record) -> Fallible<Vec<Option<Value>>> {
    let mut seen = rustc_hash::FxHashSet::default();
    if let Some(name) = header.cells().map(trimmed).find(|name| !name.is_empty() && !seen.insert(*name)) {
        let name = Value::from(name).brief();
        return Err(Diagnostic::runtime(format!("the header on line {} names two columns {name}", header.line))
            .help("give each column a name of its own"));
    }
    let key = |(column, name): (usize, &str)| (column == 0 || !name.is_empty()).then(|| name.into());
    Ok(header.cells().map(trimmed).enumerate().map(key).collect())
}

fn trimmed(cell: &str) -> &str {
    cell.trim_matches(|character: char| character.is_whitespace() || is_invisible(character))
}

fn doubtful(upper: &Record, lower: &Record) -> Fault {
    Diagnostic::runtime(format!("line {} could be the header, or a title above line {}", upper.line, lower.line))
        .help(MARK_TITLES)
}

fn misfit(row: &Record, header: &Record) -> Fault {
    let found = counted(if row.width > header.width { row.width } else { row.padded_width() }, "cell");
    let named = counted(header.width, "column");
    Diagnostic::runtime(format!("line {} has {found}, but the header on line {} names {named}", row.line, header.line))
        .help("give each row a cell for each column, put text that holds the separator in quotes, and start a title with `# `")
}

fn unnamed(row: &Record, column: usize, header: &Record) -> Fault {
    let (line, column) = (row.line, column + 1);
    Diagnostic::runtime(format!("line {line} fills column {column}, which has no name on line {}", header.line))
        .help("give each column a name")
}
