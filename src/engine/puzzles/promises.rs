//! Tests a puzzle's costs, `heuristic` and `key` on the states nearest to one, which in a small puzzle are all.
//!
//! Lines within that region bound each state's distance from above. Lines that end at a goal or at the region's edge
//! bound it from below. A flaw is reported only if those bounds prove it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Allowance, Cost, StateSpace, Steps};
use crate::base::{Diagnostic, Fallible, Limits};
use crate::engine::{StateSet, Trail};

/// The region stops growing at this size, or at this share of the memory that is left.
const MAX_BYTES: usize = 512 << 20;
const MEMORY_SHARE: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Promises {
    pub heuristic: bool,
    pub key: bool,
}

impl Promises {
    pub fn names(self) -> Vec<&'static str> {
        [("heuristic", self.heuristic), ("key", self.key)].into_iter().filter(|it| it.1).map(|it| it.0).collect()
    }

    pub fn covers(self, other: Promises) -> bool {
        (self.heuristic || !other.heuristic) && (self.key || !other.key)
    }
}

/// A state is given as the moves that lead to it, each by its place.
#[derive(Debug, PartialEq)]
pub enum Flaw {
    /// One of its moves has a negative cost.
    Cost(Vec<usize>),
    /// A line from it to a goal costs `distance`.
    Overestimate { state: Vec<usize>, estimate: Cost, distance: Cost },
    /// A line from `near` costs `distance`. None from `far` costs less than `at_least`, or without that, there is none.
    Key { near: Vec<usize>, distance: Cost, far: Vec<usize>, at_least: Option<Cost> },
}

pub enum Verdict {
    /// These are all the states that the start can reach, and each keeps the promises.
    Kept(StateSet),
    /// There are more states than were tested.
    Sampled,
    Broken(Flaw),
}

struct Arrival {
    from: u32,
    to: u32,
    cost: Cost,
}

#[derive(Default)]
struct Region {
    trail: Trail,
    /// The place of the move that first reached each state.
    choices: Vec<usize>,
    /// Costs alone are tested without them.
    keeps_arrivals: bool,
    arrivals: Vec<Arrival>,
    goals: Vec<usize>,
    /// The states whose moves, or whether they are goals, are not known.
    edge: Vec<usize>,
}

/// A rule that fails here is left for the search to meet, since it may never come this way.
fn attempted<T>(result: Fallible<T>, limits: &Limits) -> Fallible<Option<T>> {
    limits.check().map(|()| result.ok())
}

pub fn test(
    space: &mut dyn StateSpace,
    start: &[u64],
    promises: Promises,
    allowance: Allowance,
    limits: &Limits,
) -> Fallible<Verdict> {
    let mut region = Region { keeps_arrivals: promises != Promises::default(), ..Region::default() };
    if let Some(state) = region.explore(space, start, allowance, limits)? {
        return Ok(Verdict::Broken(Flaw::Cost(region.line_to(state))));
    }
    if region.keeps_arrivals && !region.goals.is_empty() {
        region.arrivals.sort_unstable_by_key(|arrival| arrival.to);
        match attempted(region.flaw(space, promises, limits), limits)? {
            Some(None) => {}
            Some(Some(flaw)) => return Ok(Verdict::Broken(flaw)),
            None => return Ok(Verdict::Sampled),
        }
    }
    Ok(if region.edge.is_empty() { Verdict::Kept(region.trail.states) } else { Verdict::Sampled })
}

impl Region {
    /// Breadth first. It stops at a state with a negative cost, and gives that.
    fn explore(
        &mut self,
        space: &mut dyn StateSpace,
        start: &[u64],
        mut allowance: Allowance,
        limits: &Limits,
    ) -> Fallible<Option<usize>> {
        let mut bytes_left = MAX_BYTES.min(limits.memory_left() / MEMORY_SHARE);
        self.trail.reach(start, None, limits)?;
        self.choices.push(0);
        let (mut steps, mut next) = (Steps::default(), 0);
        while next < self.choices.len() {
            let (number, state) = (next, self.trail.states.get(next));
            next += 1;
            let is_goal = attempted(space.is_goal(state), limits)?;
            self.goals.extend((is_goal == Some(true)).then_some(number));
            let has_room = bytes_left > 0 && allowance.ending::<()>(self.choices.len() as u64).is_none();
            if !has_room || is_goal.is_none() || attempted(space.steps(state, &mut steps), limits)?.is_none() {
                self.edge.push(number);
                continue;
            } else if steps.check().is_err() {
                return Ok(Some(number));
            }
            for (choice, child, cost) in steps.iter() {
                let (to, is_new) = self.trail.reach(child, Some(number), limits)?;
                self.choices.extend(is_new.then_some(choice));
                if self.keeps_arrivals {
                    self.arrivals.push(Arrival { from: number as u32, to: to as u32, cost: cost.clone() });
                }
                bytes_left = bytes_left.saturating_sub(size_of::<Arrival>() + usize::from(is_new) * size_of_val(child));
            }
        }
        Ok(None)
    }

    fn line_to(&self, state: usize) -> Vec<usize> {
        self.trail.path_to(state)[1..].iter().map(|&number| self.choices[number]).collect()
    }

    /// What the cheapest line from each state to one of `ends` costs: Dijkstra's algorithm, against the moves.
    fn distances(&self, ends: &[usize], limits: &Limits) -> Fallible<Vec<Option<Cost>>> {
        let mut distances = vec![None; self.choices.len()];
        ends.iter().for_each(|&end| distances[end] = Some(Cost::ZERO));
        let mut frontier: BinaryHeap<_> = ends.iter().map(|&end| Reverse((Cost::ZERO, end as u32))).collect();
        while let Some(Reverse((distance, state))) = frontier.pop() {
            limits.check()?;
            if distances[state as usize].as_ref() != Some(&distance) {
                continue;
            }
            let first = self.arrivals.partition_point(|arrival| arrival.to < state);
            for arrival in self.arrivals[first..].iter().take_while(|arrival| arrival.to == state) {
                let (through, known) = (distance.plus(&arrival.cost)?, &mut distances[arrival.from as usize]);
                if known.as_ref().is_none_or(|known| through < *known) {
                    *known = Some(through.clone());
                    frontier.push(Reverse((through, arrival.from)));
                }
            }
        }
        Ok(distances)
    }

    fn flaw(&self, space: &mut dyn StateSpace, promises: Promises, limits: &Limits) -> Fallible<Option<Flaw>> {
        let at_most = self.distances(&self.goals, limits)?;
        for (state, distance) in at_most.iter().enumerate().filter(|_| promises.heuristic) {
            if let Some(distance) = distance
                && let Some(estimate) = attempted(space.estimate(self.trail.states.get(state)), limits)?
                && estimate.exceeds(distance)
            {
                let (state, distance) = (self.line_to(state), distance.clone());
                return Ok(Some(Flaw::Overestimate { state, estimate, distance }));
            }
        }
        if promises.key { self.key_flaw(space, &at_most, limits) } else { Ok(None) }
    }

    fn key_flaw(
        &self,
        space: &mut dyn StateSpace,
        at_most: &[Option<Cost>],
        limits: &Limits,
    ) -> Fallible<Option<Flaw>> {
        let at_least = self.distances(&[&self.goals[..], &self.edge].concat(), limits)?;
        // A search drops a move between equal keys unless it is free, so no move's cost may pass for rounding.
        let prices = self.arrivals.iter().map(|arrival| &arrival.cost).filter(|cost| **cost > Cost::ZERO);
        let least = prices.min().filter(|cost| matches!(cost, Cost::Float(_))).map_or(f64::INFINITY, Cost::to_f64);
        let is_further = |further: &Cost, distance: &Cost| {
            further.exceeds(distance) || least.is_finite() && further.to_f64() - distance.to_f64() > least / 2.0
        };
        // No line at all is the greatest distance.
        let rank = |distance: &'_ Option<Cost>| (distance.is_none(), distance.clone());
        let (mut keys, mut key) = (StateSet::default(), Vec::new());
        // For each key, its state that is surely nearest and the one that is surely furthest.
        let mut extremes: Vec<[usize; 2]> = Vec::new();
        for state in 0..self.choices.len() {
            key.clear();
            if attempted(space.key(self.trail.states.get(state), &mut key), limits)?.is_none() {
                continue;
            }
            let (class, is_new) = keys.insert(&key, limits)?;
            extremes.extend(is_new.then_some([state; 2]));
            let [near, far] = &mut extremes[class];
            if rank(&at_most[state]) < rank(&at_most[*near]) {
                *near = state;
            }
            if rank(&at_least[state]) > rank(&at_least[*far]) {
                *far = state;
            }
            if let Some(distance) = at_most[*near].clone()
                && at_least[*far].as_ref().is_none_or(|further| is_further(further, &distance))
            {
                let at_least = at_least[*far].clone();
                return Ok(Some(Flaw::Key { near: self.line_to(*near), distance, far: self.line_to(*far), at_least }));
            }
        }
        match at_most.iter().flatten().any(|distance| distance.to_f64() * f64::EPSILON > least) {
            true => Err(Diagnostic::runtime("a move's cost is lost in rounding, so the key cannot be tested")),
            false => Ok(None),
        }
    }
}
