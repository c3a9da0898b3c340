//! Cheapest lines by lower bounds that are derived from a puzzle's table of moves.
//!
//! A *pattern database* holds the cost to a goal from every state of a smaller puzzle, in which only some of the tokens or
//! cells are told apart. Each line of the real puzzle is a line of the smaller one, so that cost is a lower bound.
//! Databases are added if no cost is counted by two of them, and otherwise the greatest is taken.
//!
//! | Module | Job |
//! |---|---|
//! | `tables` | the two forms of rules |
//! | `tokens` | databases over tokens, and IDA* |
//! | `operators` | databases over cells, and A* |
//! | `both_ends` | a search without bounds, which goes on beside either |
//! | `matcher`, `packing` | the conditions that some cells meet, and the cells as words |
//!
//! Both searches begin with small databases, and build larger ones once they have done about as much work as that takes.

mod both_ends;
mod matcher;
mod operators;
mod packing;
mod tables;
#[cfg(test)]
mod tests;
mod tokens;

pub use both_ends::{ReversibleOperators, ReversibleTokens, Winner, race};
pub use operators::OperatorSolver;
pub use tables::*;
pub use tokens::TokenSolver;

use crate::base::{Fallible, Limits};
use crate::engine::Ending;

/// The bound of a state that leads to no goal. Sums of a few stay far from overflow.
const DEAD_END: u64 = 1 << 48;

/// What a search may spend.
pub struct Allowance<'a> {
    pub limits: &'a Limits,
    /// The most states that it generates.
    pub states: u64,
    /// It is told now and then how many there have been and what a line costs at least, and says whether to give up.
    pub gives_up: &'a mut dyn FnMut(u64, u64) -> Fallible<bool>,
}

/// What a search found, unless it gave up.
#[derive(Debug)]
pub struct Bounded<State> {
    /// A cheapest line is found as its states, from the start to a goal. `Finished` proves that there is none.
    pub ending: Ending<Vec<State>>,
    /// No line costs less, and the one that was found costs this.
    pub bound: u64,
    pub generated: u64,
    pub expanded: u64,
}

/// The bounds that are in use.
#[derive(Debug, Default, PartialEq)]
pub struct Heuristic {
    /// The greatest of these is taken. Each is a sum of databases, given by how many tokens or cells they tell apart.
    pub sums: Vec<Vec<usize>>,
    /// Whether the last sum is the one before it, looked up in the state's mirror image.
    pub is_mirrored: bool,
    /// Whether wrong neighbours are counted too.
    pub counts_gaps: bool,
    pub entries: usize,
}
