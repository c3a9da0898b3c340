//! Searches over the states of a puzzle. This file has the breadth-first walk, which is for moves that all cost the
//! same, and on which the census and the check of a claim run. `best_first` and `deepening` heed costs.

mod best_first;
pub mod bounds;
mod census;
mod claims;
mod cost;
mod deepening;
pub mod invariants;
pub mod linear;
pub mod promises;
mod record;
mod space;
mod sweep;
#[cfg(test)]
mod tests;

pub use best_first::{BestFirst, Order};
pub use census::Census;
pub use claims::{Evaluator, Survey};
pub use cost::Cost;
pub use deepening::Deepening;
pub use promises::{Flaw, Promises};
pub use record::{Expansion, Record};
pub use space::{Allowance, Outcome, StateSpace, Steps};

use super::{Ending, Trail};
use crate::base::{Fallible, Limits};

/// A state is some words, and two are equal just when their words are.
pub trait Moves {
    /// Appends the state after each move: its words, preceded by their count if lengths vary. Gives how many moves
    /// there are, since a state may take no words at all.
    fn children(&mut self, state: &[u64], out: &mut Vec<u64>) -> Fallible<u64>;
}

/// Takes one state, as [`Moves::children`] wrote it, from the front of `words`.
#[inline]
fn take_state<'w>(words: &mut &'w [u64], width: Option<usize>) -> &'w [u64] {
    let state;
    (state, *words) = width.map_or_else(|| words[1..].split_at(words[0] as usize), |width| words.split_at(width));
    state
}

pub struct Walk<'a, M> {
    moves: M,
    /// The length of every state, if they all have one.
    width: Option<usize>,
    /// The most states. A walk that has met it goes on from there once it is raised.
    pub limit: u64,
    limits: &'a Limits,
    pub trail: Trail,
    /// The state whose rules ran last, which is where an error arose.
    pub at: usize,
    /// How many states have been expanded, which are the first.
    pub expanded: usize,
    children: Vec<u64>,
}

impl<'a, M: Moves> Walk<'a, M> {
    pub fn new(moves: M, width: Option<usize>, starts: &[Vec<u64>], limit: u64, limits: &'a Limits) -> Fallible<Self> {
        let mut trail = Trail::default();
        starts.iter().try_for_each(|start| trail.reach(start, None, limits).map(drop))?;
        Ok(Walk { moves, width, limit, limits, trail, at: 0, expanded: 0, children: Vec::new() })
    }

    /// How many states have been seen.
    pub fn seen(&self) -> usize {
        self.trail.states.len()
    }

    /// Calls `visit` for each move from a state, with the numbers before and after it, and the state if it is new.
    #[inline]
    fn expand<T>(
        &mut self,
        parent: usize,
        mut visit: impl FnMut([usize; 2], Option<&[u64]>) -> Fallible<Option<T>>,
    ) -> Fallible<Option<T>> {
        self.at = parent;
        self.limits.check()?;
        self.children.clear();
        let count = self.moves.children(self.trail.states.get(parent), &mut self.children)?;
        let (width, mut rest) = (self.width, &self.children[..]);
        for _ in 0..count {
            let state = take_state(&mut rest, width);
            let (child, is_new) = self.trail.reach(state, Some(parent), self.limits)?;
            self.at = child;
            if let found @ Some(_) = visit([parent, child], is_new.then_some(state))? {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Expands every state in the order in which they are seen, until a visit gives `Some`.
    #[inline]
    pub fn run<T>(
        &mut self,
        mut visit: impl FnMut([usize; 2], Option<&[u64]>) -> Fallible<Option<T>>,
    ) -> Fallible<Ending<T>> {
        while self.expanded < self.seen() {
            if self.seen() as u64 > self.limit {
                return Ok(Ending::Budget);
            }
            self.expanded += 1;
            if let Some(found) = self.expand(self.expanded - 1, &mut visit)? {
                return Ok(Ending::Found(found));
            }
            self.limits.progress(|| (format!("{} states", self.seen()), None));
        }
        Ok(Ending::Finished)
    }

    /// Stops at the nearest goal. The walk has one start.
    pub fn solve(&mut self, is_goal: &mut impl FnMut(&[u64]) -> Fallible<bool>) -> Fallible<Ending<usize>> {
        if self.expanded == 0 && is_goal(self.trail.states.get(0))? {
            return Ok(Ending::Found(0));
        }
        self.run(|[_, child], new| Ok(new.map_or(Ok(false), &mut *is_goal)?.then_some(child)))
    }
}
