//! Turns a puzzle's rules into a table that says just the same, by running them on a state whose cells are unknown.
//!
//! | Module | Job |
//! |---|---|
//! | `shape` | cuts a state into leaves, whatever lists, tuples, maps and strings it is made of |
//! | `piles` | the leaves of lists and sets whose sizes vary |
//! | `cases` | what a run has assumed about the unknown cells, and the way to the next case |
//! | `evaluator`, with `symbol`, `operations`, `filtered`, `subsets` and `folds` | runs a rule in one case, and splits that when the rule looks at a cell |
//! | `tokens` | the table of moves that only rearrange tokens |
//! | `operators` | the table of moves that test and set small cells |
//!
//! The cases of a rule cover every state, so nothing here rests on a sample. Whatever cannot be followed gives no table.

mod cases;
mod costs;
mod evaluator;
mod filtered;
mod folds;
mod operations;
mod operators;
mod piles;
mod shape;
mod subsets;
mod symbol;
#[cfg(test)]
mod tests;
mod tokens;

pub use operators::OperatorRules;
pub use tokens::TokenRules;
