//! Best-first graph search, as in Russell and Norvig. The order of the frontier makes it five searches.
//!
//! A node is a state as one line reaches it. A state that a cheaper line reaches gets a new node even if it has been
//! expanded, so A* finds a cheapest line with any admissible heuristic, consistent or not.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::record::{Record, RecordedNode};
use super::{Allowance, Cost, Outcome, StateSpace, Steps};
use crate::base::{Diagnostic, Fallible, Limits};
use crate::engine::{Ending, StateSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The shallowest node first. A goal is noticed as soon as it is generated.
    BreadthFirst,
    /// The deepest first.
    DepthFirst,
    /// The least cost so far, g.
    UniformCost,
    /// The least estimate, h.
    Greedy,
    /// The least g + h.
    AStar,
}

struct Node {
    state: u32,
    /// The number of the state's key, or of the state if there are no keys.
    class: u32,
    parent: u32,
    choice: u32,
    cost: Cost,
}

/// What is known of a class of states.
struct Reached {
    /// The node that stands for it. Any other on the frontier has been superseded.
    node: u32,
    is_expanded: bool,
}

/// It can be run again with a larger allowance, and then goes on from where it was.
pub struct BestFirst<'a> {
    order: Order,
    limits: &'a Limits,
    start: Vec<u64>,
    states: StateSet,
    keys: StateSet,
    key: Vec<u64>,
    nodes: Vec<Node>,
    reached: Vec<Reached>,
    /// Each node's priority, and its number flipped by `tie_mask`.
    frontier: BinaryHeap<Reverse<(Cost, u32)>>,
    tie_mask: u32,
    expanded: u64,
    /// What the nodes that were taken show a solution to cost at least. For breadth first, if all moves cost the same.
    level: Cost,
    /// The node whose rules ran last.
    at: usize,
    pub record: Record,
}

impl<'a> BestFirst<'a> {
    /// Of nodes with equal priorities it takes the oldest.
    pub fn new(order: Order, start: &[u64], limits: &'a Limits) -> Self {
        BestFirst {
            order,
            limits,
            start: start.to_vec(),
            states: StateSet::default(),
            keys: StateSet::default(),
            key: Vec::new(),
            nodes: Vec::new(),
            reached: Vec::new(),
            frontier: BinaryHeap::new(),
            tie_mask: 0,
            expanded: 0,
            level: Cost::ZERO,
            at: 0,
            record: Record::default(),
        }
    }

    /// Takes the newest instead, by which A* crosses a plateau without filling it.
    pub fn newest_first(self) -> Self {
        BestFirst { tie_mask: u32::MAX, ..self }
    }

    pub fn run(&mut self, space: &mut dyn StateSpace, allowance: Allowance) -> Outcome {
        let ending = self.search(space, allowance);
        let bound = if self.order == Order::BreadthFirst { Cost::ZERO } else { self.level.clone() };
        let (states, expanded) = (self.reached.len() as u64, self.expanded);
        Outcome { ending, choices: self.choices_to(self.at), states, expanded, bound }
    }

    /// What a solution costs at least by a breadth-first search, if each move has this price.
    pub fn bound_by_depth(&self, price: &Cost) -> Fallible<Cost> {
        // Every state as deep as one that is expanded has been generated, and is no goal.
        if self.expanded == 0 { Ok(Cost::ZERO) } else { self.level.plus(price) }
    }

    fn search(&mut self, space: &mut dyn StateSpace, mut allowance: Allowance) -> Fallible<Ending<Cost>> {
        let tests_early = self.order == Order::BreadthFirst;
        if self.nodes.is_empty() {
            let start = std::mem::take(&mut self.start);
            self.reach(space, &start, None, &Cost::ZERO, &Cost::ZERO)?;
            if tests_early && space.is_goal(&start)? {
                return Ok(self.found());
            }
        }
        let mut steps = Steps::default();
        loop {
            self.limits.check()?;
            if let Some(ending) = allowance.ending(self.reached.len() as u64) {
                return Ok(ending);
            }
            let Some((priority, node)) = self.take() else { return Ok(Ending::Finished) };
            self.at = node;
            let state = self.states.get(self.nodes[node].state as usize);
            if !tests_early && space.is_goal(state)? {
                return Ok(self.found());
            }
            space.steps(state, &mut steps)?;
            steps.check()?;
            self.expanded += 1;
            for (choice, child, cost) in steps.iter() {
                self.at = node;
                let is_added = self.reach(space, child, Some((node, choice)), cost, &priority)?;
                if is_added && tests_early && space.is_goal(child)? {
                    self.note_expansion(node);
                    return Ok(self.found());
                }
            }
            self.note_expansion(node);
            self.limits.progress(|| (format!("{} states", self.reached.len()), None));
        }
    }

    /// The first node of the frontier that still stands for its class, after its priority.
    fn take(&mut self) -> Option<(Cost, usize)> {
        loop {
            let Reverse((priority, tie)) = self.frontier.pop()?;
            let node = tie ^ self.tie_mask;
            let reached = &mut self.reached[self.nodes[node as usize].class as usize];
            if reached.node == node {
                reached.is_expanded = true;
                let level = match self.order {
                    Order::UniformCost | Order::AStar => &priority,
                    Order::BreadthFirst => &self.nodes[node as usize].cost,
                    Order::Greedy if node == 0 => &priority,
                    Order::Greedy | Order::DepthFirst => &self.level,
                };
                if *level > self.level {
                    self.level = level.clone();
                }
                return Some((priority, node as usize));
            }
        }
    }

    /// Puts a state on the frontier unless it is known as well already, and says whether it did. `arrival` is the
    /// parent and the move's place, `price` is what the move costs, and `earlier` is the parent's priority.
    fn reach(
        &mut self,
        space: &mut dyn StateSpace,
        state: &[u64],
        arrival: Option<(usize, usize)>,
        price: &Cost,
        earlier: &Cost,
    ) -> Fallible<bool> {
        let (parent, choice) = arrival.unwrap_or_default();
        let cost = arrival.map_or(Ok(Cost::ZERO), |_| self.nodes[parent].cost.plus(price))?;
        if self.nodes.len() == self.nodes.capacity() {
            self.limits.reserve(self.nodes.len(), size_of::<Node>())?;
        }
        let node = u32::try_from(self.nodes.len()).map_err(|_| Diagnostic::limit("the search has too many nodes"))?;
        let (class, number) = match space.has_key() {
            false => self.states.insert(state, self.limits).map(|(number, _)| (number, Some(number)))?,
            true => (self.class_of(space, state, arrival.is_some() && *price == Cost::ZERO, arrival)?, None),
        };
        if self.reached.get(class).is_some_and(|known| !self.supersedes(known, parent, &cost)) {
            return Ok(false);
        }
        let number = number.map_or_else(|| self.states.insert(state, self.limits).map(|(number, _)| number), Ok)?;
        let reached = Reached { node, is_expanded: false };
        match self.reached.get_mut(class) {
            Some(known) => *known = reached,
            None => self.reached.push(reached),
        }
        let [state_number, class, parent, choice] = [number, class, parent, choice].map(|number| number as u32);
        self.nodes.push(Node { state: state_number, class, parent, choice, cost: cost.clone() });
        self.at = node as usize;

        let is_informed = matches!(self.order, Order::Greedy | Order::AStar);
        let estimate = if is_informed { space.estimate(state)? } else { Cost::ZERO };
        let priority = match self.order {
            Order::BreadthFirst => Cost::ZERO,
            Order::DepthFirst => earlier.plus(&Cost::Whole(-1))?,
            Order::UniformCost => cost.clone(),
            Order::Greedy => estimate.clone(),
            Order::AStar => cost.plus_estimate(&estimate)?,
        };
        self.frontier.push(Reverse((priority, node ^ self.tie_mask)));
        self.record.add_node(|| RecordedNode { state: state.to_vec(), arrival, cost, estimate });
        Ok(true)
    }

    /// A state that a free move reaches is in a class of its own. It may have its parent's key, and yet be the only way on.
    fn class_of(
        &mut self,
        space: &mut dyn StateSpace,
        state: &[u64],
        is_free: bool,
        arrival: Option<(usize, usize)>,
    ) -> Fallible<usize> {
        self.key.clear();
        self.key.push(is_free.into());
        if is_free {
            self.key.extend_from_slice(state);
        } else if let Err(fault) = space.key(state, &mut self.key) {
            // The fault belongs to the state after the move, which has no node yet.
            let (parent, choice) = arrival.unwrap_or_default();
            self.at = self.nodes.len();
            self.nodes.push(Node {
                state: 0,
                class: 0,
                parent: parent as u32,
                choice: choice as u32,
                cost: Cost::ZERO,
            });
            return Err(fault);
        }
        Ok(self.keys.insert(&self.key, self.limits)?.0)
    }

    fn supersedes(&self, known: &Reached, parent: usize, cost: &Cost) -> bool {
        let node = &self.nodes[known.node as usize];
        match self.order {
            Order::BreadthFirst => false,
            Order::DepthFirst => !known.is_expanded && node.parent as usize != parent,
            // Opening a state again for a gain that is only rounding could repeat most of the search.
            Order::Greedy | Order::AStar if known.is_expanded => node.cost.exceeds(cost),
            Order::UniformCost | Order::Greedy | Order::AStar => *cost < node.cost,
        }
    }

    fn found(&mut self) -> Ending<Cost> {
        self.record.end_at(self.at);
        Ending::Found(self.nodes[self.at].cost.clone())
    }

    fn choices_to(&self, mut node: usize) -> Vec<usize> {
        let mut choices = Vec::new();
        while node != 0 {
            choices.push(self.nodes[node].choice as usize);
            node = self.nodes[node].parent as usize;
        }
        choices.reverse();
        choices
    }

    fn note_expansion(&mut self, node: usize) {
        if self.record.is_open() {
            let mut entries: Vec<&(Cost, u32)> = self.frontier.iter().map(|entry| &entry.0).collect();
            entries.sort_unstable();
            let nodes = entries.into_iter().map(|(_, tie)| (tie ^ self.tie_mask) as usize);
            let stands = |node: &usize| self.reached[self.nodes[*node].class as usize].node as usize == *node;
            self.record.add_step(node, nodes.filter(stands).collect(), None);
        }
    }
}
