//! Reading rows of numbers as people and spreadsheets save them.
//!
//! The last line that holds anything is taken to be data, and shows the separator. Lines above the first row of numbers
//! are titles or a header. From that row on, anything that could be read in two ways is an error and never a guess.

use crate::diagnostic::{Diagnostic, Fallible, Fault};
use crate::limits::Limits;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Separator {
    Character(u8),
    Spaces,
}

/// A line's number, counted from 1, and its cells.
type Row = (usize, Vec<String>);

pub fn read(text: &str, limits: &Limits) -> Fallible<Vec<Vec<f64>>> {
    let text: String = text.chars().filter(|character| !is_invisible(*character)).map(narrowed).collect();
    let lines: Vec<(usize, &str)> = (1..).zip(text.lines()).filter(|(_, line)| !is_blank(line)).collect();
    let Some(&(_, last)) = lines.last() else { return Ok(Vec::new()) };
    limits.reserve(text.len(), size_of::<String>())?;
    let separator = separator(last, &lines)?;
    let mut rows = Vec::new();
    for &(number, line) in &lines {
        limits.check()?;
        rows.push((number, cells(line, separator)));
    }

    let is_data = |(_, cells): &Row| cells.iter().all(|cell| looks_numeric(cell));
    let width = rows.last().map_or(0, |(_, cells)| cells.len());
    // A line just above the numbers that is half numbers itself is data with a fault in it, and must not be skipped.
    let first_data = rows.iter().position(is_data).unwrap_or(rows.len() - 1);
    let is_faulty_data = |(_, cells): &&Row| {
        2 * cells.iter().filter(|cell| looks_numeric(cell) || is_missing(cell)).count() >= width.max(cells.len())
    };
    let start = first_data - rows[..first_data].iter().rev().take_while(is_faulty_data).count();
    let rows = &rows[start..];

    let has_decimal_commas = decimal_commas(rows)?;
    let (first_line, first_cells) = &rows[0];
    let numbers = |(line, cells): &Row| -> Fallible<Vec<f64>> {
        let numbers = cells
            .iter()
            .zip(1..)
            .map(|(cell, column)| number(cell, has_decimal_commas).ok_or_else(|| not_a_number(cell, *line, column)));
        let numbers = numbers.collect::<Fallible<Vec<f64>>>()?;
        if cells.len() != first_cells.len() {
            let counts =
                format!("line {line} has {}, but line {first_line} has {}", counted(cells.len()), first_cells.len());
            return Err(Diagnostic::runtime(counts)
                .help("a table's rows have one length; read other files with `lines` and `split`"));
        }
        Ok(numbers)
    };
    rows.iter().map(numbers).collect()
}

fn counted(numbers: usize) -> String {
    format!("{numbers} number{}", if numbers == 1 { "" } else { "s" })
}

/// Direction marks and zero-width spaces come along with pasted text.
fn is_invisible(character: char) -> bool {
    matches!(character, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// What spreadsheets and programs write for a number that they lack.
fn is_missing(cell: &str) -> bool {
    const MARKS: [&str; 11] =
        ["nan", "na", "n/a", "null", "none", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!"];
    MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(cell))
}

/// The ASCII character for a full-width one, as East Asian keyboards type them.
fn narrowed(character: char) -> char {
    if matches!(character, '！'..='～') {
        char::from((character as u32 - '！' as u32) as u8 + b'!')
    } else {
        character
    }
}

/// An empty row, however a spreadsheet writes it, or a comment.
fn is_blank(line: &str) -> bool {
    (line.trim_start().starts_with('#')
        && !line.trim_start().split([',', ';', '\t', ' ']).next().is_some_and(is_missing))
        || line.chars().all(|character| character.is_whitespace() || matches!(character, ',' | ';' | '"'))
}

fn separator(last: &str, lines: &[(usize, &str)]) -> Fallible<Separator> {
    let unquoted: String = last.trim().split('"').step_by(2).collect::<Vec<_>>().join("0");
    if let Some(found) = [';', '\t'].into_iter().find(|candidate| unquoted.contains(*candidate)) {
        // Tabs may also only line columns up, together with spaces.
        let lines_up = found == '\t'
            && !last.contains('"')
            && cells(last, Separator::Character(b'\t')).iter().any(|cell| !looks_numeric(cell));
        let by_spaces =
            lines_up && last.contains(' ') && cells(last, Separator::Spaces).iter().all(|cell| looks_numeric(cell));
        return Ok(if by_spaces { Separator::Spaces } else { Separator::Character(found as u8) });
    }
    if !unquoted.contains(',') {
        return Ok(Separator::Spaces);
    }
    // In `1,5 2,5` the commas are decimal, since a space stands between two digits.
    if cells(last, Separator::Character(b',')).iter().any(|cell| cell.split_whitespace().count() > 1)
        && cells(last, Separator::Spaces).iter().all(|cell| looks_numeric(cell))
    {
        return Ok(Separator::Spaces);
    }
    // `1,5` alone on each line is two columns, unless the header has only one.
    let is_pair = |line: &str| {
        line.trim().split_once(',').is_some_and(|(whole, part)| {
            whole.parse::<i64>().is_ok() && part.bytes().all(|digit| digit.is_ascii_digit())
        })
    };
    if let Some(first) = lines.iter().position(|(_, line)| is_pair(line) || looks_numeric(line))
        && first > 0
        && !lines[first - 1].1.contains(',')
        && lines[first - 1].1.split_whitespace().count() == 1
        && lines[first..].iter().all(|(_, line)| is_pair(line) || line.trim().parse::<i64>().is_ok())
    {
        let (number, line) = lines[first..].iter().find(|(_, line)| is_pair(line)).unwrap_or(&lines[first]);
        return Err(Diagnostic::runtime(format!(
            "on line {number}, `{}` could be two numbers or one with a decimal comma",
            line.trim()
        ))
        .help("write decimals with a point, or give each column a name in the header"));
    }
    Ok(Separator::Character(b','))
}

/// A line's cells, trimmed and without the empty ones at its end.
fn cells(line: &str, separator: Separator) -> Vec<String> {
    let mut cells: Vec<String> = match separator {
        Separator::Spaces => line.split_whitespace().map(|cell| cell.trim_matches('"').to_owned()).collect(),
        Separator::Character(delimiter) if line.contains('"') => {
            let mut reader = csv::ReaderBuilder::new()
                .delimiter(delimiter)
                .has_headers(false)
                .buffer_capacity(line.len())
                .from_reader(line.as_bytes());
            let record = reader.records().next().and_then(Result::ok).unwrap_or_default();
            record.iter().map(|cell| cell.trim().trim_matches('"').trim().to_owned()).collect()
        }
        Separator::Character(delimiter) => {
            line.split(char::from(delimiter)).map(|cell| cell.trim().to_owned()).collect()
        }
    };
    while cells.last().is_some_and(String::is_empty) {
        cells.pop();
    }
    cells
}

fn looks_numeric(cell: &str) -> bool {
    number(cell, false).or_else(|| number(cell, true)).is_some()
}

/// Whether commas inside the cells are decimal, as opposed to grouping thousands.
fn decimal_commas(rows: &[Row]) -> Fallible<bool> {
    let all = || rows.iter().flat_map(|(line, cells)| cells.iter().map(move |cell| (*line, cell)));
    let only = |commas: bool| all().find(|(_, cell)| number(cell, commas).is_some() && number(cell, !commas).is_none());
    match (only(true), only(false), all().find(|(_, cell)| cell.contains(',') && looks_numeric(cell))) {
        (Some((line, comma)), Some((other, point)), _) => Err(Diagnostic::runtime(format!(
            "line {line} has a decimal comma in `{comma}`, but line {other} has `{point}`"
        ))
        .help("write all the decimals in one way")),
        (None, None, Some((line, cell))) => Err(Diagnostic::runtime(format!(
            "on line {line}, the comma in `{cell}` could be decimal or could group thousands"
        ))
        .help("save the file with decimal points and without grouping")),
        (commas, ..) => Ok(commas.is_some()),
    }
}

/// A cell's number. Thousands may be grouped by the mark that is not the decimal one, or by spaces.
fn number(cell: &str, has_decimal_comma: bool) -> Option<f64> {
    let (decimal, grouping) = if has_decimal_comma { (',', '.') } else { ('.', ',') };
    let cell = cell.trim().replace(['−', '–'], "-");
    let (whole, fraction) = cell.split_once(decimal).unwrap_or((&cell, ""));
    let mut groups = whole.split([grouping, '\u{a0}', '\u{202f}', '\'']);
    let lead = groups.next()?;
    let lead_digits = lead.trim_start_matches(['-', '+']);
    let may_group = (1..=3).contains(&lead_digits.len()) && !lead_digits.starts_with('0');
    let mut plain = lead.to_owned();
    for group in groups {
        (may_group && group.len() == 3 && group.bytes().all(|digit| digit.is_ascii_digit())).then_some(())?;
        plain.push_str(group);
    }
    if whole.len() < cell.len() {
        plain = format!("{plain}.{fraction}");
    }
    // Words such as `nan` and `infinity` are more likely a header's than a number's.
    let is_written =
        plain.contains(|character: char| character.is_ascii_digit()) || plain.trim_start_matches('-') == "inf";
    plain.parse().ok().filter(|_| is_written)
}

fn not_a_number(cell: &str, line: usize, column: usize) -> Fault {
    if cell.is_empty() {
        return Diagnostic::runtime(format!("on line {line}, column {column} is empty"));
    }
    let shown = crate::value::Value::string(cell).brief();
    Diagnostic::runtime(format!("on line {line}, column {column} holds {shown}, which is not a number"))
        .help("`table` reads only numbers; read a file with text in its rows with `lines` and `split`")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str) -> Result<Vec<Vec<f64>>, String> {
        read(text, &Limits::default()).map_err(|error| error.message)
    }

    #[test]
    fn every_way_of_saving_gives_the_same_rows() {
        for text in [
            "1.5,-2\n1000,0.25",
            "x,y\n1.5, -2\n\n1000, 0.25\n,\n",
            "Survey of 2024\n\nx;y;\n1,5;−2;\n1.000;0,25;\n;;",
            "\"x\",\"y\"\n\"1,5\",\"-2\"\n\"1000\",\"0,25\"",
            "x\ty\n1.5\t-2\n\"1,000\"\t.25",
            "# two points\n  x     y\n  1.5  -2\n  1e3   0.25",
            "1,5 -2\n1000 0,25",
            "Table 1\nx y\n１.５ -2\n1000 0.25",
            "1.5 \t -2\n1000 \t\t 0.25",
            "sep=;\n1,5;-2\n1\u{a0}000;\u{200e}0,25",
        ] {
            assert_eq!(rows(text), Ok(vec![vec![1.5, -2.0], vec![1000.0, 0.25]]), "{text}");
        }
    }

    #[test]
    fn one_column_and_no_rows() {
        assert_eq!(rows("weight\n3\n4.5"), Ok(vec![vec![3.0], vec![4.5]]));
        assert_eq!(rows("1,5\n2,5"), Ok(vec![vec![1.0, 5.0], vec![2.0, 5.0]]));
        assert_eq!(rows("\n\n"), Ok(vec![]));
    }

    #[test]
    fn doubt_names_the_line_and_the_cause() {
        for (text, expected) in [
            ("1,2\n3,,4\n5,6", "on line 2, column 2 is empty"),
            ("x,y\n,2\n3,4", "on line 2, column 1 is empty"),
            ("x\n#DIV/0!\n3", "on line 2, column 1 holds \"#DIV/0!\", which is not a number"),
            ("x,y\nabout 1,2\n3,4", "on line 2, column 1 holds \"about 1\", which is not a number"),
            ("1,2\n3\n5,6", "line 2 has 1 number, but line 1 has 2"),
            ("x,y\n1,2\n3,n/a", "on line 3, column 2 holds \"n/a\", which is not a number"),
            ("1,2,x\n3,4,5", "on line 1, column 3 holds \"x\", which is not a number"),
            ("1,5;2\n3.5;4", "line 1 has a decimal comma in `1,5`, but line 2 has `3.5`"),
            ("1,500;2\n3;4", "on line 1, the comma in `1,500` could be decimal or could group thousands"),
            ("weight\n1,5\n2,5", "on line 2, `1,5` could be two numbers or one with a decimal comma"),
            ("name,x\nOslo,3", "on line 2, column 1 holds \"Oslo\", which is not a number"),
        ] {
            assert_eq!(rows(text), Err(expected.to_owned()), "{text}");
        }
    }
}
