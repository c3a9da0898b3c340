//! Game-tree search.
//!
//! [`solve`] runs any of the searches on a [`Game`]. `minimax` is the definition, `alphabeta` is the textbook's
//! refinements one switch at a time, `tuned` is all that makes a solver fast, `retrograde` works on the whole state
//! graph, and `mcts` samples.

mod alphabeta;
mod census;
mod clock;
mod deepening;
mod game;
mod glance;
mod graph;
mod halt;
mod haste;
mod headway;
mod mcts;
mod memo;
mod minimax;
mod ordering;
mod outcome;
mod plan;
mod promises;
mod record;
mod retrograde;
mod score;
mod sprint;
mod states;
mod strategy;
mod tuned;
mod walk;

#[cfg(test)]
mod tests;

pub use alphabeta::{Pruning, Switches};
pub use census::{Census, census, perft, reachable};
pub use deepening::Reach;
pub use game::{Family, Frontier, Game, Horizon, Move, Moves, Preview, Traits, Turn, preview_one_by_one};
pub use halt::{Walked, blame, circumstances, false_promise, line_names};
pub use mcts::{MAX_PLAYOUT_MOVES, Sampling};
pub use ordering::Ordering;
pub use outcome::{Method, Outcome, Stop};
pub use plan::{Plan, solve, solve_after};
pub use promises::{Tested, testing_promises};
pub use record::{Cut, Event, Record, RecordedNode, Relation, Source, Step, Window};
pub use score::{Number, Payoff, Score};
pub use states::StateSet;
pub use strategy::{Strategy, strategy};
pub use tuned::Tuning;
pub use walk::MAX_QUIESCENCE_PLIES;
