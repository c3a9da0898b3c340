//! Proofs about peg boards and puzzles.
//!
//! A [`Board`]'s regions are [`Formula`]s and a potential's weights are a [`Weight`]. Both become simple on a small
//! enough `tile`, so [`check`] settles every move of an infinite board in finitely many cases. [`find`] only proposes
//! potentials: every `Impossible` comes from [`check`], or from a goal that no finite play could meet. [`solve`] looks
//! for a play, and [`puzzle`] walks the states of a puzzle.

mod board;
mod cell;
mod check;
mod find;
mod formula;

mod play;
mod series;
mod sign;
#[cfg(test)]
mod tests;
mod tile;
mod totals;
mod weight;

pub use board::{Board, Extent, Placement, Rewrite};
pub use cell::{Cell, CellSet, cell_text};
pub use check::{Checked, Conclusion, MoveKind, Potential, check};
pub use find::{Combine, Exponent, Finding, Found, Method, find};
pub use formula::Formula;
pub use play::{Army, Play, Solved, solve};
pub use series::{ClosedForm, Total};
pub use tile::{Cases, Obstacle};
pub use totals::{Bound, Side};
pub use weight::{Monomial, Shape, Weight};
