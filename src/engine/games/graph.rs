//! The whole state graph of a game, and its strongly connected components.
//!
//! For solving, each move with a reward is led through a *reward node*, whose value is the reward plus that of its one
//! child. No such node may lie on a cycle, so the methods for cycles need know nothing of rewards.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::game::{Game, Moves, Turn};
use super::halt::{Halt, Halted, Reason, Walked};
use super::plan::Task;
use super::score::{Number, Payoff, Score};
use crate::base::{Fallible, Fault, Limits};
use crate::engine::Trail;

/// A graph that is limited to some number of states may have this many moves for each.
const MOVES_PER_STATE: usize = 512;
const UNSEEN: u32 = u32::MAX;

/// For each node, a list of nodes.
#[derive(Debug)]
pub struct Adjacency {
    /// Where each node's list starts in `targets`, and where the last ends.
    starts: Vec<usize>,
    targets: Vec<u32>,
}

impl Adjacency {
    #[inline]
    pub fn of(&self, node: usize) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator + Clone {
        self.targets[self.starts[node]..self.starts[node + 1]].iter().map(|&target| target as usize)
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn edges(&self) -> usize {
        self.targets.len()
    }

    /// The same edges, the other way.
    pub fn reversed(&self, limits: &Limits) -> Fallible<Adjacency> {
        limits.reserve(self.targets.len() + 2 * self.starts.len(), size_of::<u32>())?;
        let mut starts = vec![0; self.starts.len()];
        self.targets.iter().for_each(|&target| starts[target as usize] += 1);
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut targets = vec![0; self.targets.len()];
        for node in (0..self.len()).rev() {
            limits.check()?;
            for target in self.of(node) {
                starts[target] -= 1;
                targets[starts[target]] = node as u32;
            }
        }
        Ok(Adjacency { starts, targets })
    }
}

/// Every state that play can reach, numbered breadth first from the root, which is 0. Reward nodes come last.
pub struct Graph {
    pub trail: Trail,
    pub turns: Vec<Turn>,
    /// A player's are in written order. A chance node's leave out what cannot happen.
    pub children: Adjacency,
    /// The distinct lists of probabilities in a row, which are nearly always few, and each chance node's place in them.
    distributions: Vec<Vec<Number>>,
    distribution_of: Vec<u32>,
    /// The moves that have a reward, by their place among all the edges.
    rewards: Vec<(usize, Payoff)>,
}

impl Graph {
    /// It is paused at the deadline, or once it has found more than `most_states`.
    pub fn explore<V: Score>(task: Task<V>, most_states: usize) -> Walked<Graph> {
        Graph::explore_from(&[task.root], task, most_states)
    }

    /// All that play can reach from any of `starts`, which are numbered first.
    pub fn explore_from<V: Score>(starts: &[&[u64]], task: Task<V>, most_states: usize) -> Walked<Graph> {
        let Task { game, mut deadline, limits, .. } = task;
        let mut graph = Graph {
            trail: Trail::default(),
            turns: Vec::new(),
            children: Adjacency { starts: vec![0], targets: Vec::new() },
            distributions: Vec::new(),
            distribution_of: Vec::new(),
            rewards: Vec::new(),
        };
        starts.iter().try_for_each(|start| graph.trail.reach(start, None, limits).map(drop))?;
        let mut moves = Moves::default();
        while graph.len() < graph.trail.states.len() {
            let node = graph.len();
            let found = graph.trail.states.len();
            let with_count = |fault: Fault| fault.note(format!("{found} states had been found"));
            limits.check().map_err(with_count)?;
            limits.progress(|| (format!("{found} states found"), None));
            if found.max(graph.children.edges() / MOVES_PER_STATE) > most_states || deadline.poll() {
                return Err(Halted::new(Reason::Paused));
            }
            let turn =
                game.expand(graph.state(node), &mut moves).map_err(|fault| graph.halt_at(node, fault.into(), game))?;
            graph.add(turn, &moves, limits).map_err(with_count)?;
        }
        Ok(graph)
    }

    fn add(&mut self, turn: Turn, moves: &Moves, limits: &Limits) -> Fallible<()> {
        let node = self.len();
        for ordinal in moves.possible() {
            let (child, _) = self.trail.reach(moves.child(ordinal), Some(node), limits)?;
            self.rewards.extend(moves.reward(ordinal).map(|reward| (self.children.edges(), reward.clone())));
            self.children.targets.push(child as u32);
        }
        if turn == Turn::Chance {
            let possible = || moves.probabilities.iter().filter(|probability| !probability.is_zero());
            if !self.distributions.last().is_some_and(|last| last.iter().eq(possible())) {
                self.distributions.push(possible().cloned().collect());
            }
            self.distribution_of.resize(node + 1, self.distributions.len() as u32 - 1);
        }
        self.children.starts.push(self.children.targets.len());
        self.turns.push(turn);
        Ok(())
    }

    pub fn with_reward_nodes(mut self, limits: &Limits) -> Fallible<Graph> {
        limits.reserve(self.rewards.len(), size_of::<Turn>() + size_of::<usize>() + size_of::<u32>())?;
        for &(edge, _) in &self.rewards {
            let child = std::mem::replace(&mut self.children.targets[edge], self.turns.len() as u32);
            self.children.targets.push(child);
            self.children.starts.push(self.children.targets.len());
            self.turns.push(Turn::Player(0));
        }
        Ok(self)
    }

    /// How many nodes there are.
    pub fn len(&self) -> usize {
        self.turns.len()
    }

    /// How many of them are states.
    pub fn states(&self) -> usize {
        self.trail.states.len()
    }

    pub fn has_rewards(&self) -> bool {
        !self.rewards.is_empty()
    }

    /// The reward of a reward node.
    #[inline]
    pub fn reward(&self, node: usize) -> Option<&Payoff> {
        node.checked_sub(self.states()).map(|place| &self.rewards[place].1)
    }

    /// The reward of the move to the child at this `place` among a state's children.
    pub fn move_reward(&self, node: usize, place: usize) -> Option<&Payoff> {
        let found = self.rewards.binary_search_by_key(&(self.children.starts[node] + place), |&(edge, _)| edge);
        found.ok().map(|found| &self.rewards[found].1)
    }

    /// The state to which a move to `child` leads.
    pub fn past_reward(&self, child: usize) -> usize {
        self.children.of(child).next().filter(|_| child >= self.states()).unwrap_or(child)
    }

    /// The node itself if it is a state, and otherwise the state in which its move is made.
    fn before_reward(&self, node: usize) -> usize {
        let Some(place) = node.checked_sub(self.states()) else { return node };
        self.children.starts.partition_point(|&start| start <= self.rewards[place].0) - 1
    }

    pub fn state(&self, node: usize) -> &[u64] {
        self.trail.states.get(node)
    }

    /// The probabilities of a chance node's children.
    pub fn probabilities(&self, node: usize) -> &[Number] {
        &self.distributions[self.distribution_of[node] as usize]
    }

    /// The result at a state where the game is over.
    pub fn utility<V: Score>(&self, node: usize, game: &mut dyn Game<V>) -> Walked<V> {
        game.utility(self.state(node)).map_err(|fault| self.halt_at(node, fault.into(), game))
    }

    /// Gives `halt` a shortest line from a start to `node`.
    #[cold]
    pub fn halt_at<V: Score>(&self, node: usize, halt: Halt, game: &mut dyn Game<V>) -> Halt {
        let path = self.trail.path_to(self.before_reward(node));
        halt.along(&path, &self.trail.states, game)
    }

    pub fn is_cyclic(&self, component: &[u32]) -> bool {
        component.len() > 1 || self.children.of(component[0] as usize).any(|child| child == component[0] as usize)
    }

    /// Halts at the end of a shortest way round through a reward node of `component`, if it has one and is a cycle.
    pub fn refuse_rewarded_cycle<V: Score>(&self, component: &[u32], game: &mut dyn Game<V>) -> Walked<()> {
        let mut nodes = component.iter().map(|&member| member as usize);
        let Some(reward_node) = nodes.find(|&node| component.len() > 1 && node >= self.states()) else { return Ok(()) };
        let mut reached_from = FxHashMap::default();
        let mut queue = VecDeque::from([reward_node]);
        while let Some(node) = queue.pop_front().filter(|_| !reached_from.contains_key(&reward_node)) {
            for (place, child) in self.children.of(node).enumerate() {
                reached_from.entry(child).or_insert_with(|| {
                    queue.push_back(child);
                    (node, place)
                });
            }
        }
        let mut steps = vec![reached_from[&reward_node]];
        while let Some(&(node, _)) = steps.last().filter(|(node, _)| *node != reward_node) {
            steps.push(reached_from[&node]);
        }
        // The way round starts with the rewarded move, so the first state that it repeats closes a cycle through that.
        steps.rotate_left(1);
        let mut halt = Halted::new(Reason::Cycle);
        let mut moves = Moves::default();
        for (node, place) in steps.into_iter().filter(|&(node, _)| node < self.states()) {
            game.expand(self.state(node), &mut moves)?;
            halt = halt.through(moves.possible().nth(place).expect("an edge is a move that can happen"));
        }
        Err(self.halt_at(reward_node, halt, game))
    }

    /// Visits the strongly connected components, each after all that it leads to (Tarjan's algorithm).
    pub fn for_each_component(&self, limits: &Limits, mut visit: impl FnMut(&[u32]) -> Walked<()>) -> Walked<()> {
        limits.reserve(self.len(), size_of::<u32>())?;
        // For a node in `open`, the earliest place there that it is known to reach.
        let mut earliest = vec![UNSEEN; self.len()];
        let finished = UNSEEN - 1;
        let mut open: Vec<u32> = Vec::new();
        let mut path = Vec::new();
        let mut starts = 0..self.len();
        loop {
            let Some((node, place, children)) = path.last_mut() else {
                let Some(start) = starts.find(|&start| earliest[start] == UNSEEN) else { return Ok(()) };
                earliest[start] = 0;
                path.push((start, 0, self.children.of(start)));
                open.push(start as u32);
                continue;
            };
            let (node, place) = (*node, *place);
            match children.next() {
                Some(child) if earliest[child] == UNSEEN => {
                    earliest[child] = open.len() as u32;
                    path.push((child, open.len(), self.children.of(child)));
                    open.push(child as u32);
                }
                Some(child) => earliest[node] = earliest[node].min(earliest[child]),
                None => {
                    limits.check()?;
                    path.pop();
                    if earliest[node] as usize == place {
                        visit(&open[place..])?;
                        open.drain(place..).for_each(|member| earliest[member as usize] = finished);
                    } else if let Some(&(parent, ..)) = path.last() {
                        earliest[parent] = earliest[parent].min(earliest[node]);
                    }
                }
            }
        }
    }
}
