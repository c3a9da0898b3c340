//! Breadth-first walks over the states of a puzzle: for a shortest solution, a census, or the check of a claim.

mod claims;
mod cost;
#[cfg(test)]
mod tests;

use num_bigint::BigInt;

pub use claims::Breach;
pub use cost::Cost;

use super::{Ending, Trail};
use crate::base::{Fallible, Limits};
use crate::number::Exact;

/// A state is some words, and two are equal just when their words are.
pub trait Moves {
    /// Appends the state after each move: its words, preceded by their count if lengths vary. Gives how many moves
    /// there are, since a state may take no words at all.
    fn children(&mut self, state: &[u64], out: &mut Vec<u64>) -> Fallible<u64>;
}

pub trait Evaluator {
    fn is_goal(&mut self, state: &[u64]) -> Fallible<bool>;

    /// The potential.
    fn value(&mut self, state: &[u64]) -> Fallible<Exact>;
}

#[derive(Debug, PartialEq)]
pub struct Census {
    pub goals: u64,
    pub moves: u64,
    /// How many lines lead from the start to a goal; `None` if a state can come back.
    pub solutions: Option<BigInt>,
}

pub struct Walk<'a, M> {
    moves: M,
    /// The length of every state, if they all have one.
    width: Option<usize>,
    /// The most states.
    limit: u64,
    limits: &'a Limits,
    pub trail: Trail,
    /// The state whose rules ran last, which is where an error arose.
    pub at: usize,
    children: Vec<u64>,
}

impl<'a, M: Moves> Walk<'a, M> {
    pub fn new(moves: M, width: Option<usize>, starts: &[Vec<u64>], limit: u64, limits: &'a Limits) -> Fallible<Self> {
        let mut trail = Trail::default();
        starts.iter().try_for_each(|start| trail.reach(start, None, limits).map(drop))?;
        Ok(Walk { moves, width, limit, limits, trail, at: 0, children: Vec::new() })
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
            let state;
            (state, rest) = width.map_or_else(|| rest[1..].split_at(rest[0] as usize), |width| rest.split_at(width));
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
        let mut parent = 0;
        while parent < self.seen() {
            if self.seen() as u64 > self.limit {
                return Ok(Ending::Budget);
            }
            if let Some(found) = self.expand(parent, &mut visit)? {
                return Ok(Ending::Found(found));
            }
            parent += 1;
            self.limits.progress(|| (format!("{} states", self.seen()), None));
        }
        Ok(Ending::Finished)
    }

    /// Stops at the nearest goal. The walk has one start.
    pub fn solve(&mut self, puzzle: &mut impl Evaluator) -> Fallible<Ending<usize>> {
        if puzzle.is_goal(self.trail.states.get(0))? {
            return Ok(Ending::Found(0));
        }
        self.run(|[_, child], new| Ok(new.map_or(Ok(false), |state| puzzle.is_goal(state))?.then_some(child)))
    }

    /// `None` if there are more states than the limit. The walk has one start.
    pub fn census(&mut self, puzzle: &mut impl Evaluator) -> Fallible<Option<Census>> {
        let mut is_goal = vec![puzzle.is_goal(self.trail.states.get(0))?];
        let mut arrivals = vec![0u64];
        let ending = self.run(|[_, child], new| {
            if let Some(state) = new {
                is_goal.push(puzzle.is_goal(state)?);
                arrivals.push(0);
            }
            arrivals[child] += 1;
            Ok(None::<()>)
        })?;
        if ending != Ending::Finished {
            return Ok(None);
        }
        let (goals, moves) = (is_goal.iter().filter(|it| **it).count() as u64, arrivals.iter().sum());
        Ok(Some(Census { goals, moves, solutions: self.count_lines(&is_goal, arrivals)? }))
    }

    /// Takes each state once every move into it has been counted. A cycle leaves some that never are.
    fn count_lines(&mut self, is_goal: &[bool], mut arrivals: Vec<u64>) -> Fallible<Option<BigInt>> {
        if arrivals[0] > 0 {
            return Ok(None);
        }
        self.limits.reserve(arrivals.len(), size_of::<BigInt>())?;
        let mut lines = vec![BigInt::ZERO; arrivals.len()];
        lines[0] = 1.into();
        let (mut ready, mut taken, mut solutions) = (vec![0], 0, BigInt::ZERO);
        while let Some(parent) = ready.pop() {
            let count = std::mem::take(&mut lines[parent]);
            taken += 1;
            if is_goal[parent] {
                solutions += &count;
            }
            self.expand(parent, |[_, child], _| {
                lines[child] += &count;
                arrivals[child] -= 1;
                ready.extend((arrivals[child] == 0).then_some(child));
                Ok(None::<()>)
            })?;
        }
        Ok((taken == self.seen()).then_some(solutions))
    }
}
