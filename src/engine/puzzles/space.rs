//! What the searches that heed costs ask of a puzzle, and what they give back.

use std::ops::Range;

use super::Cost;
use crate::base::{Deadline, Diagnostic, Fallible};
use crate::engine::Ending;

/// A state is some words, and two are equal just when their words are.
pub trait StateSpace {
    /// Replaces `steps` with the moves of a state, in written order.
    fn steps(&mut self, state: &[u64], steps: &mut Steps) -> Fallible<()>;

    fn is_goal(&mut self, state: &[u64]) -> Fallible<bool>;

    /// The heuristic, which is never below 0.
    fn estimate(&mut self, state: &[u64]) -> Fallible<Cost>;

    /// Whether there is a `key`.
    fn has_key(&self) -> bool;

    /// Appends words that are equal only for states which are equally far from a goal.
    fn key(&mut self, state: &[u64], out: &mut Vec<u64>) -> Fallible<()>;
}

/// The moves of one state.
#[derive(Default)]
pub struct Steps {
    pub words: Vec<u64>,
    /// Where the state after each move lies in `words`, and what the move costs.
    pub moves: Vec<(Range<usize>, Cost)>,
}

impl Steps {
    /// Each move's place, the state after it, and its cost. A move whose cost is infinite is never made.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &[u64], &Cost)> {
        let finite = self.moves.iter().enumerate().filter(|(_, (_, cost))| !cost.is_infinite());
        finite.map(|(choice, (words, cost))| (choice, &self.words[words.clone()], cost))
    }

    pub fn child(&self, choice: usize) -> &[u64] {
        &self.words[self.moves[choice].0.clone()]
    }

    /// Fails if a cost is negative. Only the caller can say which move that is.
    pub fn check(&self) -> Fallible<()> {
        match self.moves.iter().all(|(_, cost)| *cost >= Cost::ZERO) {
            true => Ok(()),
            false => Err(Diagnostic::runtime("a move's cost is negative")),
        }
    }
}

/// How far a search may go.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    pub states: u64,
    pub deadline: Deadline,
}

impl Allowance {
    pub fn of(states: u64) -> Allowance {
        Allowance { states, deadline: Deadline::default() }
    }

    /// The ending, if it is used up once so many states have been seen.
    #[inline]
    pub(super) fn ending<T>(&mut self, seen: u64) -> Option<Ending<T>> {
        if seen > self.states { Some(Ending::Budget) } else { self.deadline.poll().then_some(Ending::Time) }
    }
}

#[derive(Debug)]
pub struct Outcome {
    /// What is found is the cost of a line.
    pub ending: Fallible<Ending<Cost>>,
    /// The line to the goal, or to the state whose rules failed: each move's place among those of its state.
    pub choices: Vec<usize>,
    pub states: u64,
    pub expanded: u64,
    /// No line to a goal is cheaper, if the promises that the search used are true.
    pub bound: Cost,
}
