//! Breadth-first walks over the states of a puzzle: for a shortest solution, a census, or the check of a claim.

#[cfg(test)]
mod tests;

use num_bigint::BigInt;

use crate::base::{Fallible, Limits};
use crate::engine::Claim;
use crate::engine::store::{MAX_STATES, Store};
use crate::number::Exact;

/// A state is some words, and two are equal just when their words are.
pub trait Puzzle {
    /// The length of every state, if they all have one.
    fn state_words(&self) -> Option<usize>;

    /// Appends the state after each move: its words, preceded by their count if lengths vary. Gives how many moves
    /// there are, since a state may take no words at all.
    fn children(&mut self, state: &[u64], out: &mut Vec<u64>) -> Fallible<u64>;

    fn is_goal(&mut self, state: &[u64]) -> Fallible<bool>;
}

/// A puzzle with a potential.
pub trait Valued: Puzzle {
    fn value(&mut self, state: &[u64]) -> Fallible<Exact>;
}

/// How a walk ended.
#[derive(Debug, PartialEq)]
pub enum Ended<T> {
    /// It stopped at what it was looking for.
    At(T),
    /// It saw every reachable state.
    Everywhere,
    /// There are more states than its limit.
    OverLimit,
}

#[derive(Debug, PartialEq)]
pub struct Census {
    pub goals: u64,
    pub moves: u64,
    /// How many lines lead from the start to a goal; `None` if a state can come back.
    pub solutions: Option<BigInt>,
}

/// A move that breaks a claim, by the numbers and values of the states before and after it.
#[derive(Debug, PartialEq)]
pub struct Breach {
    pub states: [u32; 2],
    pub values: [Exact; 2],
}

/// What the check of a claim saw.
#[derive(Debug, Default)]
pub struct Survey {
    /// By state.
    pub values: Vec<Exact>,
    pub goals: u64,
    /// How many moves lowered the value, kept it and raised it.
    pub moves: [u64; 3],
}

pub struct Walk<'a> {
    limits: &'a Limits,
    limit: u64,
    states: Store,
    /// The state from which each was first reached. A start is its own parent.
    parents: Vec<u32>,
    /// The state whose rules ran last, which is where an error arose.
    pub at: u32,
    children: Vec<u64>,
}

impl<'a> Walk<'a> {
    pub fn new(puzzle: &impl Puzzle, starts: &[Vec<u64>], limit: u64, limits: &'a Limits) -> Fallible<Walk<'a>> {
        let mut states = Store::new(puzzle.state_words());
        starts.iter().try_for_each(|start| states.add(start, limits).map(drop))?;
        let parents = (0..states.len()).collect();
        Ok(Walk { limits, limit: limit.min(MAX_STATES), states, parents, at: 0, children: Vec::new() })
    }

    /// How many states have been seen.
    pub fn seen(&self) -> u32 {
        self.parents.len() as u32
    }

    pub fn state(&self, number: u32) -> &[u64] {
        self.states.get(number)
    }

    /// The states on a shortest line from a start to this one, both included.
    pub fn path_to(&self, number: u32) -> Vec<u32> {
        let parent = |&child: &u32| Some(self.parents[child as usize]).filter(|parent| *parent != child);
        let mut path: Vec<u32> = std::iter::successors(Some(number), parent).collect();
        path.reverse();
        path
    }

    /// Calls `visit` for each move from a state, with the number of the state after it and whether that is new.
    #[inline]
    fn expand<P: Puzzle, T>(
        &mut self,
        puzzle: &mut P,
        parent: u32,
        mut visit: impl FnMut(&mut P, &[u64], u32, bool) -> Fallible<Option<T>>,
    ) -> Fallible<Option<T>> {
        self.at = parent;
        self.limits.check()?;
        self.children.clear();
        let count = puzzle.children(self.states.get(parent), &mut self.children)?;
        let (width, mut rest) = (puzzle.state_words(), &self.children[..]);
        for _ in 0..count {
            let state;
            (state, rest) = width.map_or_else(|| rest[1..].split_at(rest[0] as usize), |width| rest.split_at(width));
            let (child, is_new) = self.states.add(state, self.limits)?;
            if is_new {
                self.parents.push(parent);
            }
            self.at = child;
            if let found @ Some(_) = visit(puzzle, state, child, is_new)? {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Expands every state in the order in which they are seen.
    #[inline]
    fn run<P: Puzzle, T>(
        &mut self,
        puzzle: &mut P,
        mut visit: impl FnMut(&mut P, u32, &[u64], u32, bool) -> Fallible<Option<T>>,
    ) -> Fallible<Ended<T>> {
        let mut parent = 0;
        while parent < self.seen() {
            if u64::from(self.seen()) > self.limit {
                return Ok(Ended::OverLimit);
            }
            let visit = |puzzle: &mut P, state: &[u64], child, is_new| visit(puzzle, parent, state, child, is_new);
            if let Some(found) = self.expand(puzzle, parent, visit)? {
                return Ok(Ended::At(found));
            }
            parent += 1;
            self.limits.progress(|| (format!("{} states", self.seen()), None));
        }
        Ok(Ended::Everywhere)
    }

    /// Stops at the nearest goal.
    pub fn solve(&mut self, puzzle: &mut impl Puzzle) -> Fallible<Ended<u32>> {
        for start in 0..self.seen() {
            self.at = start;
            if puzzle.is_goal(self.state(start))? {
                return Ok(Ended::At(start));
            }
        }
        self.run(puzzle, |puzzle, _, state, child, is_new| Ok((is_new && puzzle.is_goal(state)?).then_some(child)))
    }

    /// Counts from the first start; `None` if there are more states than the limit.
    pub fn census(&mut self, puzzle: &mut impl Puzzle) -> Fallible<Option<Census>> {
        let mut is_goal = vec![puzzle.is_goal(self.state(0))?];
        let mut arrivals = vec![0u64];
        let ended = self.run(puzzle, |puzzle, _, state, child, is_new| {
            if is_new {
                is_goal.push(puzzle.is_goal(state)?);
                arrivals.push(0);
            }
            arrivals[child as usize] += 1;
            Ok(None::<()>)
        })?;
        if ended == Ended::OverLimit {
            return Ok(None);
        }
        let (goals, moves) = (is_goal.iter().filter(|it| **it).count() as u64, arrivals.iter().sum());
        Ok(Some(Census { goals, moves, solutions: self.count_lines(puzzle, &is_goal, arrivals)? }))
    }

    /// Takes each state once every move into it has been counted. A cycle leaves some that never are.
    fn count_lines(
        &mut self,
        puzzle: &mut impl Puzzle,
        is_goal: &[bool],
        mut arrivals: Vec<u64>,
    ) -> Fallible<Option<BigInt>> {
        if arrivals[0] > 0 {
            return Ok(None);
        }
        self.limits.reserve(arrivals.len(), size_of::<BigInt>())?;
        let mut lines = vec![BigInt::ZERO; arrivals.len()];
        lines[0] = 1.into();
        let (mut ready, mut taken, mut solutions) = (vec![0], 0, BigInt::ZERO);
        while let Some(parent) = ready.pop() {
            let count = std::mem::take(&mut lines[parent as usize]);
            taken += 1;
            if is_goal[parent as usize] {
                solutions += &count;
            }
            self.expand(puzzle, parent, |_, _, child, _| {
                lines[child as usize] += &count;
                arrivals[child as usize] -= 1;
                ready.extend((arrivals[child as usize] == 0).then_some(child));
                Ok(None::<()>)
            })?;
        }
        Ok((taken == self.seen()).then_some(solutions))
    }

    /// Stops at a nearest move that breaks the claim.
    pub fn check(&mut self, puzzle: &mut impl Valued, claim: Claim) -> Fallible<(Ended<Breach>, Survey)> {
        let mut survey = Survey::default();
        for start in 0..self.seen() {
            self.at = start;
            survey.note(puzzle, self.state(start))?;
        }
        let ended = self.run(puzzle, |puzzle, parent, state, child, is_new| {
            if is_new {
                survey.note(puzzle, state)?;
            }
            let states = [parent, child];
            let [before, after] = states.map(|number| &survey.values[number as usize]);
            let change = after.cmp(before);
            survey.moves[(change as i8 + 1) as usize] += 1;
            Ok((!claim.allows(change)).then(|| Breach { states, values: [before.clone(), after.clone()] }))
        })?;
        Ok((ended, survey))
    }
}

impl Survey {
    fn note(&mut self, puzzle: &mut impl Valued, state: &[u64]) -> Fallible<()> {
        self.values.push(puzzle.value(state)?);
        self.goals += u64::from(puzzle.is_goal(state)?);
        Ok(())
    }
}
