//! Puzzles, peg boards and potentials.

use crate::case::Case;

pub fn cases() -> Vec<Case> {
    vec![]
}
