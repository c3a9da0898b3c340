//! A*, which takes up larger databases as it goes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::OperatorSolver;
use crate::base::{Fallible, Limits, grouped};
use crate::engine::puzzles::bounds::packing::Packing;
use crate::engine::puzzles::bounds::{Allowance, Bounded, DEAD_END};
use crate::engine::{Ending, StateSet};

const EXPANSIONS_BETWEEN_POLLS: u64 = 1 << 12;

/// The least bound on a whole line comes first, and of those the one that has come farthest.
type Waiting = (Reverse<u64>, u64, u32);

pub struct AStar<'a> {
    solver: &'a mut OperatorSolver,
    packing: Packing,
    states: StateSet,
    /// By state, the cheapest way to it so far.
    costs: Vec<u64>,
    parents: Vec<u32>,
    open: BinaryHeap<Waiting>,
    bound: u64,
    expanded: u64,
}

impl<'a> AStar<'a> {
    pub fn new(solver: &'a mut OperatorSolver) -> AStar<'a> {
        let (costs, parents, open) = Default::default();
        let packing = Packing::new(&solver.table.sizes);
        AStar { solver, packing, states: StateSet::default(), costs, parents, open, bound: 0, expanded: 0 }
    }

    pub fn run(mut self, start: &[u8], allowance: &mut Allowance) -> Option<Bounded<Vec<u8>>> {
        let ending = self.search(start, allowance).unwrap_or_else(|fault| Some(Ending::Stopped(fault)))?;
        Some(Bounded { ending, bound: self.bound, generated: self.states.len() as u64, expanded: self.expanded })
    }

    fn search(&mut self, start: &[u8], allowance: &mut Allowance) -> Fallible<Option<Ending<Vec<Vec<u8>>>>> {
        let (table, limits) = (self.solver.table.clone(), allowance.limits);
        let (mut cells, mut child, mut met) = (start.to_vec(), start.to_vec(), Vec::new());
        let mut words = vec![0; self.packing.words()];
        self.reach(start, &mut words, 0, 0, limits)?;
        while let Some((Reverse(bound), cost, state)) = self.open.pop() {
            if cost > self.costs[state as usize] {
                continue;
            }
            self.bound = self.bound.max(bound);
            self.unpack(state, &mut cells);
            self.solver.matcher.find(&cells, &mut met);
            match met.iter().find(|&&number| number >= table.operators.len()) {
                Some(number) if *number >= table.operators.len() + table.goals.len() => return Ok(None),
                Some(_) => return Ok(Some(Ending::Found(self.line_to(state)))),
                None if self.states.len() as u64 > allowance.states => return Ok(Some(Ending::Budget)),
                None => {}
            }
            for operator in met.iter().map(|&number| &table.operators[number]) {
                child.copy_from_slice(&cells);
                operator.changes.iter().for_each(|&(cell, value)| child[cell] = value);
                self.reach(&child, &mut words, cost + operator.cost, state, limits)?;
            }
            self.expanded += 1;
            self.solver.generated += met.len() as u64;
            if self.expanded.is_multiple_of(EXPANSIONS_BETWEEN_POLLS) {
                limits.check()?;
                limits.progress(|| (format!("A*: {} states", grouped(self.states.len())), None));
                if (allowance.gives_up)(self.states.len() as u64, self.bound)? {
                    return Ok(None);
                }
            }
            if let Some(entries) = self.solver.next_entries.filter(|_| self.solver.has_outgrown()) {
                self.solver.enlarge(entries, limits)?;
                for (_, cost, state) in std::mem::take(&mut self.open) {
                    self.unpack(state, &mut cells);
                    self.enqueue(&cells, cost, state);
                }
            }
        }
        Ok(Some(Ending::Finished))
    }

    fn reach(&mut self, cells: &[u8], words: &mut [u64], cost: u64, parent: u32, limits: &Limits) -> Fallible<()> {
        self.packing.pack(cells, words);
        let (state, is_new) = self.states.insert(words, limits)?;
        if is_new {
            if self.costs.len() == self.costs.capacity() {
                limits.reserve(self.costs.len(), size_of::<(u64, u32)>())?;
            }
            self.costs.push(u64::MAX);
            self.parents.push(parent);
        }
        if cost < self.costs[state] {
            (self.costs[state], self.parents[state]) = (cost, parent);
            self.enqueue(cells, cost, state as u32);
        }
        Ok(())
    }

    fn enqueue(&mut self, cells: &[u8], cost: u64, state: u32) {
        let bound = self.solver.bound(cells);
        if bound < DEAD_END {
            self.open.push((Reverse(cost + bound), cost, state));
        }
    }

    fn unpack(&self, state: u32, cells: &mut Vec<u8>) {
        self.packing.unpack(self.states.get(state as usize), cells);
    }

    fn line_to(&self, goal: u32) -> Vec<Vec<u8>> {
        let states = std::iter::successors(Some(goal), |&state| (state != 0).then(|| self.parents[state as usize]));
        let cells = |state| {
            let mut cells = Vec::new();
            self.unpack(state, &mut cells);
            cells
        };
        states.map(cells).collect::<Vec<_>>().into_iter().rev().collect()
    }
}
