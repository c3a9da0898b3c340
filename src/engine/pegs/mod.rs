//! Proofs and plays on peg boards.
//!
//! A [`Board`]'s regions are [`Formula`]s and a potential's weights are a [`Weight`]. Both become simple on a small
//! enough `tile`, so [`check`] settles every move of an infinite board in finitely many cases. [`find`] only proposes
//! potentials, and [`solve`] looks for a play. They share with the checker only the files beside this one, which say
//! what a board and a weight mean. The checker's sweeps are private to it, and only it can make a [`Checked`].

mod board;
mod cell;
mod check;
mod find;
mod formula;
mod play;
mod series;
#[cfg(test)]
mod tests;
mod tile;
mod weight;

pub use board::{Board, Extent, Placement, Rewrite};
pub use cell::{Cell, CellSet, cell_text, grid, neighbours};
pub use check::{Bound, Checked, Conclusion, Evident, MoveKind, Potential, Side, check};
pub use find::{Combine, Exponent, Finding, Found, Method, find};
pub use formula::Formula;
pub use play::{Play, Solved, solve};
pub use series::{ClosedForm, Total};
pub use tile::{Cases, Obstacle};
pub use weight::{Monomial, Shape, Weight};
