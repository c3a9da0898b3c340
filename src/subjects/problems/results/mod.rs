//! The results of searching, racing and surveying a problem, with their fields and their reports.

mod race;
mod solution;
mod survey;
mod trace;

pub use race::{Entrant, Race};
pub use solution::Solution;
pub use survey::{Surroundings, Survey};
pub use trace::trace_text;
use unicode_width::UnicodeWidthStr;

use crate::base::{Diagnostic, Fault, counted, grouped};
use crate::engine::problems::{Amount, Space};
use crate::language::ir::RuleName;
use crate::language::value::{ModelValue, Value};
use crate::subjects::problems::rules::{CompiledProblem, value_of};

/// The significant figures of a value in a report. Its field has them all.
const FIGURES: usize = 6;

/// A state that keeps the requirement, with its value and its text.
#[derive(Clone, Debug)]
pub struct Found {
    pub state: ModelValue,
    pub value: Value,
    pub text: String,
}

/// How many states a space has, such as `1,024` or `about 1.3 × 10^30`.
pub fn size_text(space: &Space) -> String {
    match (space.size(), space.magnitude()) {
        (Some(size), _) => grouped(size),
        (None, f64::INFINITY) => "infinitely many".to_owned(),
        (None, magnitude) => {
            let leading = (10f64.powf(magnitude.fract()) * 10.0).round() / 10.0;
            let (leading, power) = if leading < 10.0 { (leading, magnitude.floor()) } else { (1.0, magnitude.ceil()) };
            format!("about {leading:.1} × 10^{power}")
        }
    }
}

fn rounded(number: f64, figures: usize) -> f64 {
    format!("{number:.*e}", figures - 1).parse().unwrap_or(number)
}

/// A number with no more figures than are worth reading. Whole numbers keep all their digits.
fn figure(number: f64, figures: usize) -> String {
    let whole_digits = number.abs().log10().ceil().clamp(0.0, 15.0) as usize;
    match number.abs() {
        0.0 | 1e-4..1e15 | f64::INFINITY => (rounded(number, figures.max(whole_digits)) + 0.0).to_string(),
        _ => format!("{:e}", rounded(number, figures)),
    }
}

fn value_text(value: &Value) -> String {
    match value {
        Value::Float(number) => figure(*number, FIGURES),
        other => other.brief(),
    }
}

/// The value of a state in a table.
fn score_text(value: Option<&Amount>) -> String {
    value.map_or("breaks require".to_owned(), |value| value_text(&value_of(value)))
}

/// It never rounds to 0% or 100% what is not exactly that.
fn percent(share: f64) -> String {
    match share * 100.0 {
        0.0 => "0%".to_owned(),
        100.0 => "100%".to_owned(),
        ..0.05 => "<0.1%".to_owned(),
        99.95.. => ">99.9%".to_owned(),
        points => format!("{}%", (points * 10.0).round() / 10.0),
    }
}

fn indented(text: &str) -> impl Iterator<Item = String> {
    text.lines().map(|line| format!("  {line}"))
}

/// Indented rows in columns. Each character of `sides` is `<` or `>`, the side that its column is set against.
fn table(sides: &str, rows: &[Vec<String>]) -> Vec<String> {
    let width =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..sides.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(sides.chars().zip(&widths)).map(|(cell, (side, width))| {
            let padding = " ".repeat(width - cell.width());
            if side == '<' { format!("  {cell}{padding}") } else { format!("  {padding}{cell}") }
        });
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

fn heading(cells: &[&str]) -> Vec<String> {
    cells.iter().map(|&cell| cell.to_owned()).collect()
}

/// The error for a field that needs a state that keeps the requirement.
fn nothing_feasible(problem: &CompiledProblem, field: &str, why: &str) -> Fault {
    let error = Diagnostic::runtime(format!("there is no `{field}`, because {why}"));
    match problem.rules.clause(RuleName::Require) {
        Some(require) => error.label(require.span, "the requirement"),
        None => error,
    }
}
