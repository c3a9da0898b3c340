//! The results of searching games and trees.

mod census;
mod option;
mod race;
mod search;
mod strategy;
mod tablebase;
mod trace;
mod verdict;

pub use census::CensusResult;
pub use option::SolvedOption;
pub use race::{RaceResult, RaceRow};
pub use search::SearchResult;
pub use strategy::StrategyResult;
pub use tablebase::{GameTypes, LookupResult, TablebaseResult};
pub use trace::trace;

use crate::base::{Diagnostic, Fallible, counted, grouped};

/// A longer list is cut short in a report.
const LISTED: usize = 50;

/// The size of a tree with its noun. Counting stops at the largest `u128`.
fn size_text(count: u128, noun: &str) -> String {
    let text = counted(count, noun);
    if count == u128::MAX { text.replace(&grouped(count), "more than 10^38") } else { text }
}

/// The first of `names`, and how many more there are.
fn listed(names: impl ExactSizeIterator<Item = String>) -> String {
    let count = names.len();
    let shown = names.take(LISTED).collect::<Vec<_>>().join(", ");
    if count > LISTED { format!("{shown} and {} more", grouped(count - LISTED)) } else { shown }
}

/// The size of a tree as an Int.
fn size_field(name: &str, count: u128) -> Fallible<i64> {
    let too_large = |_| Diagnostic::runtime(format!("`{name}` is too large for an Int")).help("the report shows it");
    i64::try_from(count).map_err(too_large)
}
