//! Counts a puzzle's states, goals and solutions.

use num_bigint::BigInt;

use super::sweep::sweep;
use super::{Moves, Walk};
use crate::base::Fallible;
use crate::engine::Ending;

/// A walk that has seen this many states, and has been back at its start, hands over to a sweep.
const SWEEP_FROM: u64 = 1 << 14;

#[derive(Debug, PartialEq)]
pub struct Census {
    pub goals: u64,
    pub moves: u64,
    /// How many lines lead from the start to a goal; `None` if a state can come back.
    pub solutions: Option<BigInt>,
    /// How many states are each number of moves from the start.
    pub depths: Vec<u64>,
}

/// What a walk has counted so far.
struct Tally {
    is_goal: Vec<bool>,
    moves: u64,
    /// How many moves lead to each state. It is dropped once one leads to the start.
    arrivals: Option<Vec<u64>>,
    depths: Vec<u64>,
    /// The number of the first state at the greatest depth.
    deepest: usize,
}

impl<M: Moves> Walk<'_, M> {
    /// `None` if there are more states than the limit. The walk has one start.
    pub fn census(&mut self, is_goal: &mut impl FnMut(&[u64]) -> Fallible<bool>) -> Fallible<Option<Census>> {
        let start = self.trail.states.get(0).to_vec();
        let mut tally =
            Tally { is_goal: vec![is_goal(&start)?], moves: 0, arrivals: Some(vec![0]), depths: vec![1], deepest: 0 };
        let limit = self.limit;
        self.limit = limit.min(SWEEP_FROM);
        if self.count(&mut tally, is_goal)? == Ending::Budget && limit > SWEEP_FROM && tally.arrivals.is_none() {
            match sweep(&mut self.moves, is_goal, self.width, &start, limit, self.limits) {
                Ok(Ending::Found(census)) => return Ok(Some(census)),
                Ok(Ending::Budget) => return Ok(None),
                Err(fault) if fault.is_stop() => return Err(fault),
                // The walk meets the same fault, and knows the line to it.
                Ok(_) | Err(_) => {}
            }
        }
        self.limit = limit;
        if self.count(&mut tally, is_goal)? == Ending::Budget {
            return Ok(None);
        }
        let Tally { is_goal, moves, arrivals, depths, .. } = tally;
        let goals = is_goal.iter().filter(|it| **it).count() as u64;
        let solutions = arrivals.map_or(Ok(None), |arrivals| self.count_lines(&is_goal, arrivals))?;
        Ok(Some(Census { goals, moves, solutions, depths }))
    }

    fn count(&mut self, tally: &mut Tally, is_goal: &mut impl FnMut(&[u64]) -> Fallible<bool>) -> Fallible<Ending<()>> {
        self.run(|[parent, child], new| {
            if let Some(state) = new {
                tally.is_goal.push(is_goal(state)?);
                tally.arrivals.iter_mut().for_each(|arrivals| arrivals.push(0));
                if parent >= tally.deepest {
                    tally.deepest = child;
                    tally.depths.push(0);
                }
                *tally.depths.last_mut().expect("the start has a depth") += 1;
            }
            tally.moves += 1;
            match &mut tally.arrivals {
                Some(_) if child == 0 => tally.arrivals = None,
                Some(arrivals) => arrivals[child] += 1,
                None => {}
            }
            Ok(None)
        })
    }

    /// Takes each state once every move into it has been counted. A cycle leaves some that never are.
    fn count_lines(&mut self, is_goal: &[bool], mut arrivals: Vec<u64>) -> Fallible<Option<BigInt>> {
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
