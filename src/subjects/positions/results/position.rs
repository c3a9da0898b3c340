//! A Position, explained: its value and who wins, the winning moves, then what each part is worth.
//!
//! ```text
//! *2: the first player wins
//!   take(2) in nim(3)  →  nim(1) + nim(4) + nim(5)
//!
//!   nim(3)   *3  011
//!   nim(4)   *4  100
//!   nim(5)   *5  101
//!   nim-sum  *2  010
//! ```

use unicode_width::UnicodeWidthStr;

use crate::base::grouped;
use crate::engine::positions::Outcome;
use crate::language::value::{Position, Value};
use crate::subjects::positions::rules::{Basis, Explanation, PartValue};

/// A longer canonical form is cut short.
const LONGEST_VALUE: usize = 2000;

pub fn explained(explanation: &Explanation) -> String {
    let Explanation { position, value, outcome, thermograph, assumes, .. } = explanation;
    let winner = match outcome {
        Outcome::First => "the first player wins",
        Outcome::Second => "the second player wins",
        Outcome::Left => "Left wins, whoever starts",
        Outcome::Right => "Right wins, whoever starts",
    };
    let value = match value.as_nimber().filter(|_| position.is_impartial()) {
        Some(1) => "*1".to_owned(),
        _ => Value::from(value.clone()).text_within(LONGEST_VALUE).unwrap_or_else(|start| start + "…"),
    };
    let mut lines = vec![format!("{value}: {winner}{}", assuming(assumes))];
    lines.extend(plans(explanation));
    lines.extend(thermograph.iter().map(|heat| format!("  temperature {}, mean {}", heat.temperature, heat.mean)));
    let details = if position.is_impartial() { nim_sum(explanation) } else { values(explanation) };
    if !details.is_empty() {
        lines.push(String::new());
        lines.extend(aligned(&details));
    }
    lines.join("\n")
}

/// The end of a line that states something which rests on these promises.
pub fn assuming(promises: &[&str]) -> String {
    promises.iter().map(|promise| format!(", assuming that `{promise}` holds (it was tested only in part)")).collect()
}

fn plans(explanation: &Explanation) -> Vec<String> {
    let position = &explanation.position;
    let mut lines = Vec::new();
    for plan in &explanation.plans {
        let mover = if position.is_impartial() { String::new() } else { format!("{}: ", plan.side.name()) };
        for made in &plan.moves {
            let to = made.to.brief();
            let part = Position::sum_of(vec![position.parts[made.part].clone()]).brief();
            let name = &made.name;
            lines.push(match (position.parts.len(), position.parts[made.part].kind.has_rules()) {
                (1, true) => format!("  {mover}{name}  →  {to}"),
                (_, true) => format!("  {mover}{name} in {part}  →  {to}"),
                (1, false) => format!("  {mover}move to {to}"),
                (_, false) => format!("  {mover}move in {part}  →  {to}"),
            });
        }
        lines.extend(plan.has_more.then(|| format!("  {mover}and more, which `winning_moves` lists")));
    }
    lines
}

/// Each part's Grundy number and its source, and in a sum their binary digits.
fn nim_sum(explanation: &Explanation) -> Vec<Vec<String>> {
    let parts = &explanation.parts;
    let total = explanation.value.as_nimber().unwrap_or_default();
    let digits =
        parts.iter().filter_map(|part| part.grundy).fold(total | 1, |all, number| all | number).ilog2() as usize + 1;
    let row = |name: String, number: u64| vec![name, format!("*{number}"), format!("{number:0digits$b}")];
    if let [only] = &parts[..] {
        let name = || only.part.brief();
        return Vec::from_iter(basis(only).map(|basis| vec![name(), format!("*{total}"), basis]));
    }
    let part_row = |part: &PartValue| {
        [row(part.part.brief(), part.grundy.unwrap_or_default()), Vec::from_iter(basis(part))].concat()
    };
    let mut rows: Vec<_> = parts.iter().map(part_row).chain(omitted(explanation)).collect();
    rows.extend((!parts.is_empty()).then(|| row("nim-sum".to_owned(), total)));
    rows
}

fn basis(part: &PartValue) -> Option<String> {
    Some(match part.basis.as_ref()? {
        Basis::Mex(numbers) if numbers.is_empty() => "no moves".to_owned(),
        Basis::Mex(numbers) => format!("mex {{{}}}", numbers.iter().map(u64::to_string).collect::<Vec<_>>().join(", ")),
        Basis::Period(period) => {
            format!("period {} from heap {}, proved", grouped(period.length), grouped(period.start))
        }
    })
}

/// Each part's value, unless the parts are their own values.
fn values(explanation: &Explanation) -> Vec<Vec<String>> {
    let parts = &explanation.parts;
    if parts.len() < 2 || parts.iter().all(|part| part.part.brief() == part.value.brief()) {
        return Vec::new();
    }
    parts.iter().map(|part| vec![part.part.brief(), part.value.brief()]).chain(omitted(explanation)).collect()
}

fn omitted(explanation: &Explanation) -> Option<Vec<String>> {
    let shown: usize = explanation.parts.iter().map(|part| part.part.parts.len()).sum();
    let more = explanation.position.parts.len() - shown;
    (more > 0).then(|| vec![format!("{} more", grouped(more))])
}

fn aligned(rows: &[Vec<String>]) -> Vec<String> {
    let width = |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.width())).max().unwrap_or(0);
    let padded = |(column, cell): (usize, &String)| format!("  {cell}{}", " ".repeat(width(column) - cell.width()));
    rows.iter().map(|row| row.iter().enumerate().map(padded).collect::<String>().trim_end().to_owned()).collect()
}
