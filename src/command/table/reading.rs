//! One way of reading the text: the table that it is with one separator, or the line at which it stops being one.

use super::cell::{self, Mark};
use super::heading::{self, Heading, Objection};
use super::records::{Record, Separator, records};
use crate::base::{Diagnostic, Fallible, Fault, Limits, counted};
use crate::language::value::Value;

/// How far down the first row of numbers is looked for.
const MAX_HEADING_RECORDS: usize = 1000;

/// A piece of the text, with the number of its line.
pub type Quotation = (usize, String);

pub struct Reading {
    pub separator: Separator,
    pub heading: Heading,
    /// Whether a line above the rows has a comma.
    pub is_under_comma: bool,
    pub width: usize,
    /// Each cell with a decimal point and with a decimal comma, or NaN where that does not fit.
    numbers: Vec<[f64; 2]>,
    /// The first cell that needs a decimal point, that needs a decimal comma, and whose comma could be either kind.
    with_point: Option<Quotation>,
    with_comma: Option<Quotation>,
    with_either: Option<Quotation>,
    pub first_row: Quotation,
    /// Whether a line is one cell, without quotes, that has a comma or a space in it.
    pub has_bare_comma: bool,
    pub has_bare_space: bool,
    /// Whether each line is also a single number, as `1,50` and `1 200` are.
    pub could_be_one_column: bool,
    /// Whether a cell after the first starts as the `05` of `2,05` does.
    pub has_leading_zero: bool,
}

/// Why the text is no table with some separator.
pub struct Misfit {
    /// Whether there was a row of numbers; then the line of the fault, or else how many cells were numbers. The reading
    /// that got furthest is the one that was meant.
    pub progress: (bool, usize),
    pub fault: Fault,
}

pub fn read(lines: &[&str], separator: Separator, limits: &Limits) -> Fallible<Result<Reading, Misfit>> {
    let mut records = records(lines, separator);
    let mut above = Vec::new();
    let first = loop {
        limits.check()?;
        match records.next() {
            Some(record) if record.cells().all(|cell| numbers(cell, separator).is_some()) => break record,
            Some(record) if above.len() < MAX_HEADING_RECORDS => above.push(record),
            _ => return Ok(Err(no_rows(&above, separator))),
        }
    };
    let misfit = |line, fault| Ok(Err(Misfit { progress: (true, line), fault }));
    let heading = match heading::judge(&above, first.width, first.line, separator) {
        Ok(heading) => heading,
        Err(Objection::CouldBeRow(record)) => {
            let help = "if this line is a title or a header, start it with `# `; otherwise give it only numbers";
            return misfit(record.line, not_numbers(record, separator).help(help));
        }
        Err(Objection::Width(header, named)) => return misfit(header.line, wrong_header(header, named, &first)),
    };
    let mut reading = Reading {
        separator,
        heading,
        is_under_comma: above.iter().any(|record| record.text.contains(',')),
        width: first.width,
        numbers: Vec::new(),
        with_point: None,
        with_comma: None,
        with_either: None,
        first_row: (first.line, first.text.trim().to_owned()),
        has_bare_comma: false,
        has_bare_space: false,
        could_be_one_column: first.width > 1,
        has_leading_zero: false,
    };
    let width = first.width;
    for record in [first].into_iter().chain(records).filter(|record| !record.is_skipped(width)) {
        limits.check()?;
        if let Err(fault) = reading.add(&record) {
            return misfit(record.line, fault);
        }
    }
    Ok(Ok(reading))
}

impl Reading {
    fn add(&mut self, record: &Record) -> Fallible<()> {
        for cell in record.cells() {
            let [point, comma] = numbers(cell, self.separator).ok_or_else(|| not_numbers(record, self.separator))?;
            let witness = match (point.is_nan(), comma.is_nan()) {
                (false, true) => Some(&mut self.with_point),
                (true, false) => Some(&mut self.with_comma),
                _ => cell.contains(',').then_some(&mut self.with_either),
            };
            witness.into_iter().for_each(|witness| _ = witness.get_or_insert_with(|| (record.line, cell.to_owned())));
            self.numbers.push([point, comma]);
        }
        if record.runs_past_quote(self.separator) {
            return Err(Diagnostic::runtime(format!(
                "on line {}, a cell goes on after its closing quote",
                record.line
            )));
        }
        if record.width != self.width {
            let (line, first, found) = (record.line, self.first_row.0, counted(record.width, "number"));
            return Err(Diagnostic::runtime(format!("line {line} has {found}, but line {first} has {}", self.width))
                .help("a table's rows have one length; read other files with `lines` and `split`"));
        }
        if record.first_cell() == record.text.trim() {
            self.has_bare_comma |= record.first_cell().contains(',');
            self.has_bare_space |= record.first_cell().contains(' ');
        }
        if self.could_be_one_column {
            self.could_be_one_column = cell::is_number(record.text.trim());
            self.has_leading_zero |=
                record.cells().skip(1).any(|cell| matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]));
        }
        Ok(())
    }

    pub fn agrees_with(&self, other: &Reading) -> bool {
        let bits = |numbers: &[f64; 2]| numbers.map(f64::to_bits);
        self.width == other.width && self.numbers.iter().map(bits).eq(other.numbers.iter().map(bits))
    }

    /// The rows, with the one decimal mark that fits all their cells.
    pub fn into_rows(self) -> Fallible<Vec<Vec<f64>>> {
        match (&self.with_comma, &self.with_point, &self.with_either) {
            (Some((line, comma)), Some((other, point)), _) => Err(Diagnostic::runtime(format!(
                "line {line} has a decimal comma in `{comma}`, but line {other} has `{point}`"
            ))
            .help("write all the decimals in one way")),
            (None, None, Some((line, cell))) => Err(Diagnostic::runtime(format!(
                "on line {line}, the comma in `{cell}` could be decimal or could group thousands"
            ))
            .help("save the file with decimal points and without grouping")),
            (with_comma, ..) => {
                let chosen = |numbers: &[f64; 2]| numbers[usize::from(with_comma.is_some())];
                Ok(self.numbers.chunks(self.width).map(|row| row.iter().map(chosen).collect()).collect())
            }
        }
    }
}

fn numbers(cell: &str, separator: Separator) -> Option<[f64; 2]> {
    // Among spaces, `,5` is more likely a 5 after an empty cell than a half.
    if separator == Separator::Spaces && cell.starts_with(',') {
        return None;
    }
    let both = [Mark::Point, Mark::Comma].map(|mark| cell::number(cell, mark));
    both.iter().any(Option::is_some).then(|| both.map(|number| number.unwrap_or(f64::NAN)))
}

fn no_rows(records: &[Record], separator: Separator) -> Misfit {
    let width = records.last().map_or(0, |last| last.width);
    let likeliest = records.iter().find(|record| heading::could_be_row(record, width)).or(records.last());
    let fault =
        likeliest.map_or(Diagnostic::runtime("it has no row of numbers"), |record| not_numbers(record, separator));
    Misfit {
        progress: (false, records.iter().flat_map(Record::cells).filter(|cell| cell::is_number(cell)).count()),
        fault,
    }
}

fn not_numbers(record: &Record, separator: Separator) -> Fault {
    let wrong = record.cells().zip(1..).find(|(cell, _)| numbers(cell, separator).is_none());
    let (cell, column) = wrong.expect("the record has a cell that is no number");
    let (place, shown) = (format!("on line {}, column {column}", record.line), Value::string(cell).brief());
    if cell.is_empty() {
        Diagnostic::runtime(format!("{place} is empty"))
    } else if cell::is_too_large(cell) {
        Diagnostic::runtime(format!("{place} holds {shown}, which is too large for a Float"))
    } else {
        Diagnostic::runtime(format!("{place} holds {shown}, which is not a number"))
            .help("`table` reads only numbers; `rows` reads a file that has a header and text")
    }
}

fn wrong_header(header: &Record, named: usize, row: &Record) -> Fault {
    let (named, found) = (counted(named, "column"), counted(row.width, "number"));
    Diagnostic::runtime(format!("the header on line {} names {named}, but line {} has {found}", header.line, row.line))
        .help("give each column one name; if this line is a title, start it with `# `")
}
