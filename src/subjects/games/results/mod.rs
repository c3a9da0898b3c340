//! The results of searching games and trees.

mod census;
mod search;
mod strategy;
mod trace;

pub use census::CensusResult;
pub use search::SearchResult;
pub use strategy::StrategyResult;
pub use trace::trace;

use crate::base::{Diagnostic, Fallible, grouped};
use crate::language::value::Value;

/// A longer list is cut short in a report.
const LISTED: usize = 50;

/// A count with its noun, such as "1 leaf" or "1,024 leaves".
fn counted(count: impl Into<u128>, one: &str, many: &str) -> String {
    match count.into() {
        1 => format!("1 {one}"),
        u128::MAX => format!("more than 10^38 {many}"),
        count => format!("{} {many}", grouped(count)),
    }
}

/// The first of `count` names, and how many more there are.
fn listed(names: impl Iterator<Item = String>, count: usize) -> String {
    let shown = names.take(LISTED).collect::<Vec<_>>().join(", ");
    if count > LISTED { format!("{shown} and {} more", grouped(count - LISTED)) } else { shown }
}

/// The size of a tree as an Int.
fn size_field(name: &str, count: u128) -> Fallible<Value> {
    let too_large = |_| Diagnostic::runtime(format!("`{name}` is too large for an Int")).help("the report shows it");
    i64::try_from(count).map(Value::Int).map_err(too_large)
}
