//! Take-and-break games: a move removes some counters from a heap and leaves none, one or two heaps.
//!
//! [`HeapRules`] describes such a game, [`Sequence`] computes its Grundy numbers, and [`Period`] says how they repeat.

mod period;
mod rules;
mod sequence;
mod settle;
mod sparse;
mod table;
#[cfg(test)]
mod tests;
mod vector;

pub use period::{Period, Proof, Theorem, observed_period};
pub use rules::{HeapMove, HeapRules, Leaves};
pub use sequence::Sequence;
