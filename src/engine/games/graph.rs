//! The whole state graph of a game, and its strongly connected components.
//!
//! For solving, each move with a reward is led through a *reward node*, whose value is the reward plus that of its one
//! child. No such node may lie on a cycle, so the methods for cycles need know nothing of rewards.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::ops::Index;

use rustc_hash::FxHashMap;

use super::game::{Game, Moves, Turn};
use super::halt::{Halt, Halted, Reason, Walked};
use super::plan::Task;
use super::score::{Number, Payoff, Score};
use crate::base::{Fallible, Fault, Limits, counted};
use crate::engine::{StateSet, Trail};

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
    fn reversed(&self, limits: &Limits) -> Fallible<Adjacency> {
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

/// What happens at each node, in four bytes for each.
pub struct Turns {
    /// For each node, its place in `kinds`.
    kind_of: Vec<u32>,
    /// The end of the game, each player's turn, and then nature's with each list of probabilities that differs from
    /// the one before it. Those are nearly always few.
    kinds: Vec<(Turn, Vec<Number>)>,
}

impl Turns {
    fn new(players: usize) -> Turns {
        let kinds = [Turn::Over].into_iter().chain((0..players).map(Turn::Player));
        Turns { kind_of: Vec::new(), kinds: kinds.map(|turn| (turn, Vec::new())).collect() }
    }

    #[inline]
    fn push(&mut self, turn: Turn, probabilities: &[Number]) {
        let possible = || probabilities.iter().filter(|probability| !probability.is_zero());
        let kind = match turn {
            Turn::Over => 0,
            Turn::Player(mover) => 1 + mover,
            Turn::Chance => {
                if !self.kinds.last().is_some_and(|(_, last)| last.iter().eq(possible())) {
                    self.kinds.push((turn, possible().cloned().collect()));
                }
                self.kinds.len() - 1
            }
        };
        self.kind_of.push(kind as u32);
    }

    pub fn iter(&self) -> impl Iterator<Item = Turn> {
        self.kind_of.iter().map(|&kind| self.kinds[kind as usize].0)
    }

    pub fn has_chance(&self) -> bool {
        self.kinds.last().is_some_and(|(turn, _)| *turn == Turn::Chance)
    }

    /// A number that two nodes share only if they have the same turn and the same probabilities.
    #[inline]
    pub fn kind(&self, node: usize) -> u32 {
        self.kind_of[node]
    }
}

impl Index<usize> for Turns {
    type Output = Turn;

    #[inline]
    fn index(&self, node: usize) -> &Turn {
        &self.kinds[self.kind_of[node] as usize].0
    }
}

/// Every state that play can reach, numbered breadth first from the root, which is 0. Reward nodes come last.
pub struct Graph {
    pub trail: Trail,
    states: usize,
    pub turns: Turns,
    /// A player's are in written order. A chance node's leave out what cannot happen.
    pub children: Adjacency,
    parents: OnceCell<Adjacency>,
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
        Graph::explore_where(starts, task, most_states, |_| true)
    }

    /// What play can reach by the moves of the states that `is_followed`. The others count as endings.
    pub fn explore_part<V: Score>(task: Task<V>, is_followed: impl Fn(&[u64]) -> bool) -> Walked<Graph> {
        Graph::explore_where(&[task.root], task, usize::MAX, is_followed)
    }

    fn explore_where<V: Score>(
        starts: &[&[u64]],
        task: Task<V>,
        most_states: usize,
        is_followed: impl Fn(&[u64]) -> bool,
    ) -> Walked<Graph> {
        let Task { game, mut deadline, limits, .. } = task;
        let mut graph = Graph {
            trail: Trail::default(),
            states: 0,
            turns: Turns::new(game.traits().players),
            children: Adjacency { starts: vec![0], targets: Vec::new() },
            parents: OnceCell::new(),
            rewards: Vec::new(),
        };
        starts.iter().try_for_each(|start| graph.trail.reach(start, None, limits).map(drop))?;
        graph.states = graph.trail.states.len();
        let mut moves = Moves::default();
        while graph.len() < graph.trail.states.len() {
            let node = graph.len();
            let found = graph.trail.states.len();
            let with_count = |fault: Fault| Halt::from(fault).after_finding(found);
            limits.check().map_err(with_count)?;
            limits.progress(|| (format!("{} found", counted(found, "state")), None));
            if found.max(graph.children.edges() / MOVES_PER_STATE) > most_states || deadline.poll() {
                return Err(Halted::new(Reason::Paused));
            }
            if !is_followed(graph.state(node)) {
                graph.add(Turn::Over, &Moves::default(), limits)?;
                continue;
            }
            let turn = game.expand(graph.state(node), &mut moves).map_err(|fault| {
                let is_general = fault.is_stop() && !limits.is_rule_to_blame();
                if is_general { with_count(fault) } else { graph.halt_at(node, with_count(fault), game) }
            })?;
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
        self.children.starts.push(self.children.targets.len());
        self.turns.push(turn, &moves.probabilities);
        self.states = self.trail.states.len();
        Ok(())
    }

    pub fn with_reward_nodes(mut self, limits: &Limits) -> Fallible<Graph> {
        limits.reserve(self.rewards.len(), size_of::<usize>() + 2 * size_of::<u32>())?;
        for &(edge, _) in &self.rewards {
            let child = std::mem::replace(&mut self.children.targets[edge], self.turns.kind_of.len() as u32);
            self.children.targets.push(child);
            self.children.starts.push(self.children.targets.len());
            self.turns.push(Turn::Player(0), &[]);
        }
        Ok(self)
    }

    /// How many nodes there are.
    pub fn len(&self) -> usize {
        self.turns.kind_of.len()
    }

    /// How many of them are states.
    pub fn states(&self) -> usize {
        self.states
    }

    /// The nodes where the game is over.
    pub fn endings(&self) -> impl Iterator<Item = usize> {
        (0..self.states).filter(|&node| self.turns[node] == Turn::Over)
    }

    /// Frees the words of every state but the root, which are often most of the memory.
    pub fn forget_states(&mut self, limits: &Limits) -> Fallible<()> {
        let mut root = StateSet::default();
        root.insert(self.state(0), limits)?;
        self.trail.states = root;
        Ok(())
    }

    /// The edges the other way, which are made when they are first needed.
    pub fn parents(&self, limits: &Limits) -> Fallible<&Adjacency> {
        match self.parents.get() {
            Some(parents) => Ok(parents),
            None => self.children.reversed(limits).map(|parents| self.parents.get_or_init(|| parents)),
        }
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
        if child < self.states() { child } else { self.children.of(child).next().unwrap_or(child) }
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
        &self.turns.kinds[self.turns.kind(node) as usize].1
    }

    /// The result at a state where the game is over.
    pub fn utility<V: Score>(&self, node: usize, game: &mut dyn Game<V>) -> Walked<V> {
        game.utility(self.state(node)).map_err(|fault| self.halt_at(node, fault.into(), game))
    }

    /// Gives `halt` a shortest line from a start to `node`.
    #[cold]
    pub fn halt_at<V: Score>(&self, node: usize, halt: Halt, game: &mut dyn Game<V>) -> Halt {
        let path = self.trail.path_to(self.before_reward(node));
        let (mut state, mut moves, mut line) = (self.state(path[0]).to_vec(), Moves::default(), Vec::new());
        for step in path.windows(2) {
            if let Err(fault) = game.expand(&state, &mut moves) {
                return fault.into();
            }
            let mut edges = moves.possible().zip(self.children.of(step[0]));
            let (ordinal, _) =
                edges.find(|&(_, child)| self.past_reward(child) == step[1]).expect("a trail is made of moves");
            state = moves.child(ordinal).to_vec();
            line.push(ordinal);
        }
        halt.through_line(&line).starting_at(path[0], self.state(path[0]))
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

    /// Visits the strongly connected components, each after all that it leads to (Tarjan's algorithm). Members
    /// come in reverse postorder, so from the last to the first each follows its children, but for a few edges back.
    pub fn for_each_component(&self, limits: &Limits, mut visit: impl FnMut(&[u32]) -> Walked<()>) -> Walked<()> {
        limits.reserve(self.len(), size_of::<u32>())?;
        // For a node in `open`, the earliest place there that it is known to reach.
        let mut earliest = vec![UNSEEN; self.len()];
        let finished = UNSEEN - 1;
        let mut open: Vec<u32> = Vec::new();
        // The nodes of `open` that the search has left, in that order.
        let mut left: Vec<u32> = Vec::new();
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
                    left.push(node as u32);
                    if earliest[node] as usize == place {
                        let first = left.len() - (open.len() - place);
                        left[first..].reverse();
                        visit(&left[first..])?;
                        left.truncate(first);
                        open.drain(place..).for_each(|member| earliest[member as usize] = finished);
                    } else if let Some(&(parent, ..)) = path.last() {
                        earliest[parent] = earliest[parent].min(earliest[node]);
                    }
                }
            }
        }
    }
}
