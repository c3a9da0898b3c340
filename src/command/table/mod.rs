//! Reading tables as people and spreadsheets save them: rows of numbers here, and rows of text in `sheet`.
//!
//! For numbers, the text is read once with each separator that it holds. A reading stands if the lines above its first row of numbers
//! are titles and a header, and all after it are rows of one length. If two readings stand and the header does not choose
//! between them, that is an error and never a guess: under `Price`, `1,50` is one number or two.

mod cell;
mod heading;
mod reading;
mod records;
pub mod sheet;
#[cfg(test)]
mod tests;

use crate::base::{Diagnostic, Fallible, Fault, Limits, is_invisible};
use heading::Heading;
use reading::{Misfit, Reading};
use records::{Separator, is_empty, is_plain_comment};

pub fn read(text: &str, limits: &Limits) -> Fallible<Vec<Vec<f64>>> {
    limits.reserve(text.len(), size_of::<String>())?;
    let text: String = text.chars().filter(|character| !is_invisible(*character)).map(narrowed).collect();
    let lines = without_ending(&text);
    let Some(last) = lines.last() else { return Ok(Vec::new()) };
    let (mut readings, mut furthest) = (Vec::new(), None::<Misfit>);
    let last_row = lines.iter().rfind(|line| !line.trim_start().starts_with('#')).unwrap_or(last);
    for separator in separators(&text, last_row) {
        match reading::read(&lines, separator, limits)? {
            Ok(reading) if is_ragged_in_disguise(&reading) => {}
            Ok(reading) => readings.push(reading),
            Err(misfit) if furthest.as_ref().is_some_and(|furthest| furthest.progress >= misfit.progress) => {}
            Err(misfit) => furthest = Some(misfit),
        }
    }
    match furthest {
        Some(misfit) if readings.is_empty() => Err(misfit.fault),
        _ => choose(readings)?.into_rows(),
    }
}

/// The lines, as far as the last that holds anything but a comment or a closing `EOF`.
fn without_ending(text: &str) -> Vec<&str> {
    let mut lines: Vec<&str> = text.lines().collect();
    let trim = |lines: &mut Vec<&str>| while lines.pop_if(|line| is_empty(line) || is_plain_comment(line)).is_some() {};
    trim(&mut lines);
    lines.pop_if(|line| line.split_once("EOF").is_some_and(|(before, after)| is_empty(before) && is_empty(after)));
    trim(&mut lines);
    lines
}

/// The separators to try. Tabs with no spaces among them do not merely line columns up, so two in a row leave a gap.
fn separators(text: &str, last_row: &str) -> Vec<Separator> {
    let is_tabbed = last_row.trim().contains('\t') && !last_row.contains(' ');
    let marks = [Separator::Semicolon, Separator::Tab, Separator::Comma].into_iter();
    marks.filter(|mark| text.contains(mark.character())).chain((!is_tabbed).then_some(Separator::Spaces)).collect()
}

/// `1,5` above `2` is a row and a short row, unless a header names just one column. `1 200` above `950` always is.
fn is_ragged_in_disguise(reading: &Reading) -> bool {
    let is_named = reading.heading == Heading::Caption && !reading.is_under_comma;
    reading.width == 1 && (reading.has_bare_space || reading.has_bare_comma && !is_named)
}

/// The reading that is meant, of one or more that stand.
fn choose(mut readings: Vec<Reading>) -> Fallible<Reading> {
    let mut prefer = |is_better: fn(&Reading) -> bool| {
        if readings.iter().any(is_better) {
            readings.retain(is_better);
        }
    };
    // Whether several columns could be one is asked below.
    prefer(|reading| reading.width > 1);
    prefer(|reading| reading.heading == Heading::Columns);
    prefer(|reading| reading.heading == Heading::Phrase);
    let reading = readings.swap_remove(0);
    let may_be_one_column = match reading.heading {
        Heading::Absent => reading.has_leading_zero,
        Heading::Caption | Heading::Phrase => true,
        Heading::Columns => reading.has_leading_zero && reading.separator == Separator::Spaces,
    };
    if reading.could_be_one_column && may_be_one_column {
        let what = match (reading.separator, reading.width) {
            (Separator::Comma, 2) => "two numbers or one with a decimal comma",
            _ => "several numbers or one with its thousands grouped",
        };
        Err(doubt(&reading, what)
            .help("write numbers with a decimal point and no grouping, or name each column in a header such as `x,y`"))
    } else if readings.iter().any(|other| !other.agrees_with(&reading)) {
        Err(doubt(&reading, "divided into numbers in two ways")
            .help("separate the numbers with semicolons, or name each column in a header"))
    } else {
        Ok(reading)
    }
}

fn doubt(reading: &Reading, what: &str) -> Fault {
    let (line, text) = &reading.first_row;
    Diagnostic::runtime(format!("on line {line}, `{text}` could be {what}"))
}

/// The ASCII character for a full-width one, as East Asian keyboards type them.
fn narrowed(character: char) -> char {
    if matches!(character, '！'..='～') {
        char::from((character as u32 - '！' as u32) as u8 + b'!')
    } else {
        character
    }
}
