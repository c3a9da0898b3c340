//! Puzzles, peg boards and proofs by potential.
