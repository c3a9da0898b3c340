//! Game-tree search.
//!
//! [`solve`] runs any of the searches on a [`Game`]. `minimax` is the definition, `alphabeta` is the textbook's
//! refinements one switch at a time, `tuned` is all that makes a solver fast, `retrograde` works on the whole state
//! graph, and `mcts` samples. None of them may see a game that hides something, which is for [`hidden`].

mod alphabeta;
mod census;
mod close_calls;
mod deepening;
mod delegation;
mod game;
mod graph;
mod halt;
pub mod hidden;
mod mcts;
mod minimax;
mod one_ply;
mod ordering;
mod outcome;
mod plan;
mod promises;
mod random_play;
mod record;
mod repetition;
mod retrograde;
mod score;
mod star;
mod strategy;
mod survey;
mod tablebase;
mod tie_break;
mod transpositions;
mod tuned;
mod walk;

#[cfg(test)]
mod tests;

pub use alphabeta::{Pruning, Switches};
pub use census::{Census, TreeSize, census, perft, reachable};
pub use game::{Frontier, Game, Horizon, Move, Moves, Preview, Subtree, Traits, Turn, preview_one_by_one};
pub use halt::{Walked, blame, false_promise, line_names};
pub use mcts::{MAX_PLAYOUT_MOVES, Sampling};
pub use ordering::Ordering;
pub use outcome::{Counts, Outcome, Rounding};
pub use plan::{Method, Plan, Task, solve, solve_after, solve_knowing};
pub use promises::{Tested, testing_promises};
pub use record::{Cut, Event, Record, RecordedNode, Recording, Relation, Source, Step, Window};
pub use score::{Judged, Number, Payoff, Score, WHOLE_FLOATS};
pub use star::ValueRange;
pub use strategy::{Strategy, strategy};
pub use tablebase::{Tablebase, Tally, tablebase};
pub use tie_break::{draw_value, standing, verdict};
pub use tuned::Tuning;
pub use walk::MAX_QUIESCENCE_PLIES;
