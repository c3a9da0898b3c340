//! IDA*: rounds of depth-first search, each of which follows every line for as long as g + h is within a bound. The next
//! bound is the least g + h that was beyond it. Only the present line is remembered, and it never repeats a state.
//!
//! No bound cuts off free moves, so the lines among them would all be tried. Instead, each state that free moves lead to
//! from the end of one paid move is generated once.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::record::{Record, RecordedNode};
use super::{Allowance, Cost, Outcome, StateSpace, Steps};
use crate::base::{Fallible, Limits};
use crate::engine::{Ending, StateSet};

/// A node on the present line.
#[derive(Default)]
struct Frame {
    state: Vec<u64>,
    hash: u64,
    steps: Steps,
    /// Its children within the bound that are still to be visited, the next one last.
    waiting: Vec<Child>,
}

struct Child {
    choice: usize,
    cost: Cost,
    /// How many moves of its line cost something, and whether the last did not.
    paid_moves: usize,
    is_free: bool,
    /// Its number in the record.
    node: usize,
}

/// It can be run again with a larger allowance, and then goes on from where it was.
pub struct Deepening<'a> {
    limits: &'a Limits,
    start: Vec<u64>,
    /// The first `depth` are in use, and the rest keep their memory.
    frames: Vec<Frame>,
    depth: usize,
    /// The places of those frames, by their states.
    on_line: HashTable<usize>,
    /// The states that free moves have reached after each number of the line's paid moves.
    freely_reached: Vec<StateSet>,
    /// The moves to the state whose rules ran last.
    choices: Vec<usize>,
    bound: Cost,
    /// `None` while no node of this round has been beyond the bound.
    next_bound: Option<Cost>,
    states: u64,
    expanded: u64,
    pub record: Record,
}

impl<'a> Deepening<'a> {
    pub fn new(start: &[u64], limits: &'a Limits) -> Self {
        Deepening {
            limits,
            start: start.to_vec(),
            frames: Vec::new(),
            depth: 0,
            on_line: HashTable::new(),
            freely_reached: Vec::new(),
            choices: Vec::new(),
            bound: Cost::ZERO,
            next_bound: Some(Cost::ZERO),
            states: 0,
            expanded: 0,
            record: Record::default(),
        }
    }

    pub fn run(&mut self, space: &mut dyn StateSpace, allowance: Allowance) -> Outcome {
        let ending = self.search(space, allowance);
        let Deepening { states, expanded, .. } = *self;
        Outcome { ending, choices: self.choices.clone(), states, expanded, bound: self.bound.clone() }
    }

    fn search(&mut self, space: &mut dyn StateSpace, mut allowance: Allowance) -> Fallible<Ending<Cost>> {
        loop {
            self.limits.check()?;
            if let Some(ending) = allowance.ending(self.states) {
                return Ok(ending);
            }
            if self.frames.len() == self.depth {
                self.frames.push(Frame::default());
            }
            let visited = match self.next_child() {
                Some(child) => child,
                None => match self.next_bound.take() {
                    Some(bound) => self.begin_round(space, bound)?,
                    None => return Ok(Ending::Finished),
                },
            };
            if space.is_goal(&self.frames[self.depth].state)? {
                self.record.end_at(visited.node);
                return Ok(Ending::Found(visited.cost));
            }
            self.expand(space, &visited)?;
            self.limits.progress(|| (format!("bound {}, {} states", self.bound, self.states), None));
        }
    }

    /// Backs up to the deepest node with a child to visit, and puts the child's state in the first free frame.
    fn next_child(&mut self) -> Option<Child> {
        loop {
            let place = self.depth.checked_sub(1)?;
            let (line, free) = self.frames.split_at_mut(self.depth);
            let frame = &mut line[place];
            if let Some(child) = frame.waiting.pop() {
                frame.steps.child(child.choice).clone_into(&mut free[0].state);
                self.choices.truncate(place);
                self.choices.push(child.choice);
                return Some(child);
            }
            if let Ok(entry) = self.on_line.find_entry(frame.hash, |&other| other == place) {
                entry.remove();
            }
            self.depth = place;
        }
    }

    fn begin_round(&mut self, space: &mut dyn StateSpace, bound: Cost) -> Fallible<Child> {
        self.choices.clear();
        let estimate = space.estimate(&self.start)?;
        self.bound = bound.max(Cost::ZERO.plus_estimate(&estimate)?);
        self.states += 1;
        self.frames[0].state.clone_from(&self.start);
        let start = || RecordedNode { state: self.start.clone(), arrival: None, cost: Cost::ZERO, estimate };
        Ok(Child { choice: 0, cost: Cost::ZERO, paid_moves: 0, is_free: false, node: self.record.add_node(start) })
    }

    /// Puts the node in the first free frame on the line, with its children.
    fn expand(&mut self, space: &mut dyn StateSpace, visited: &Child) -> Fallible<()> {
        let place = self.depth;
        let frame = &mut self.frames[place];
        frame.hash = FxBuildHasher.hash_one(&frame.state[..]);
        space.steps(&frame.state, &mut frame.steps)?;
        frame.steps.check()?;
        let mut waiting = std::mem::take(&mut frame.waiting);
        let frames = &self.frames;
        self.on_line.insert_unique(frames[place].hash, place, |&other| frames[other].hash);
        self.expanded += 1;
        self.depth += 1;
        self.freely_reached.truncate(visited.paid_moves + usize::from(visited.is_free));

        let first_recorded = self.record.nodes.len();
        for (choice, child, price) in frames[place].steps.iter() {
            if self.on_line.find(FxBuildHasher.hash_one(child), |&other| frames[other].state == child).is_some() {
                continue;
            }
            let is_free = *price == Cost::ZERO;
            let paid_moves = visited.paid_moves + usize::from(!is_free);
            if is_free {
                self.freely_reached.resize_with(paid_moves + 1, StateSet::default);
                if !self.freely_reached[paid_moves].insert(child, self.limits)?.1 {
                    continue;
                }
            }
            self.states += 1;
            let cost = visited.cost.plus(price)?;
            let estimate = space.estimate(child).inspect_err(|_| self.choices.push(choice))?;
            let total = cost.plus_estimate(&estimate)?;
            let arrival = Some((visited.node, choice));
            let node =
                self.record.add_node(|| RecordedNode { state: child.to_vec(), arrival, cost: cost.clone(), estimate });
            if total <= self.bound {
                waiting.push(Child { choice, cost, paid_moves, is_free, node });
            } else if self.next_bound.as_ref().is_none_or(|next| total < *next) {
                self.next_bound = Some(total);
            }
        }
        waiting.reverse();
        self.frames[place].waiting = waiting;
        if self.record.is_open() {
            let children = (first_recorded..self.record.nodes.len()).collect();
            self.record.add_step(visited.node, children, Some(self.bound.clone()));
        }
        Ok(())
    }
}
