//! The whole state graph of a game, and its strongly connected components.

use std::time::Instant;

use super::clock::Clock;
use super::game::{Game, Moves, Turn};
use super::halt::{Halt, Halted, Reason, Walked};
use super::score::{Number, Score};
use super::states::StateSet;
use crate::base::{Diagnostic, Fallible, Limits};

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

/// Every state that play can reach, numbered breadth first from the root, which is 0.
pub struct Graph {
    pub states: StateSet,
    pub turns: Vec<Turn>,
    /// A player's are in written order. A chance node's leave out what cannot happen.
    pub children: Adjacency,
    /// The distinct lists of probabilities in a row, which are nearly always few, and each chance node's place in them.
    distributions: Vec<Vec<Number>>,
    distribution_of: Vec<u32>,
    /// The state from which each was first reached.
    parents: Vec<u32>,
}

impl Graph {
    /// It is paused at the deadline, or once it has found more than `most_states`.
    pub fn explore<V: Score>(
        game: &mut dyn Game<V>,
        root: &[u64],
        deadline: Option<Instant>,
        most_states: usize,
        limits: &Limits,
    ) -> Walked<Graph> {
        let mut graph = Graph {
            states: StateSet::default(),
            turns: Vec::new(),
            children: Adjacency { starts: vec![0], targets: Vec::new() },
            distributions: Vec::new(),
            distribution_of: Vec::new(),
            parents: vec![0],
        };
        graph.states.insert(root);
        let mut moves = Moves::default();
        let mut clock = Clock::default();
        while graph.len() < graph.states.len() {
            let node = graph.len();
            limits.check().map_err(|fault| fault.note(format!("{} states had been found", graph.states.len())))?;
            limits.progress(|| (format!("{} states found", graph.states.len()), None));
            let size = graph.states.len().max(graph.children.edges() / MOVES_PER_STATE);
            if size > most_states || clock.is_past(deadline) {
                return Err(Halted::new(Reason::Paused));
            }
            let turn = game
                .expand(graph.states.get(node), &mut moves)
                .map_err(|fault| graph.halt_at(node, fault.into(), game))?;
            graph.add(turn, &moves)?;
        }
        Ok(graph)
    }

    fn add(&mut self, turn: Turn, moves: &Moves) -> Fallible<()> {
        if self.states.len() + moves.len() >= StateSet::CAPACITY {
            return Err(Diagnostic::limit(format!("this game has more than {} states", StateSet::CAPACITY)));
        }
        let node = self.len();
        for ordinal in (0..moves.len()).filter(|&ordinal| moves.can_happen(ordinal)) {
            let (child, is_new) = self.states.insert(moves.child(ordinal));
            self.children.targets.push(child as u32);
            if is_new {
                self.parents.push(node as u32);
            }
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

    pub fn len(&self) -> usize {
        self.turns.len()
    }

    /// The probabilities of a chance node's children.
    pub fn probabilities(&self, node: usize) -> &[Number] {
        &self.distributions[self.distribution_of[node] as usize]
    }

    /// The result at a state where the game is over.
    pub fn utility<V: Score>(&self, node: usize, game: &mut dyn Game<V>) -> Walked<V> {
        game.utility(self.states.get(node)).map_err(|fault| self.halt_at(node, fault.into(), game))
    }

    /// Gives `halt` a shortest line from the root to `node`.
    #[cold]
    pub fn halt_at<V: Score>(&self, mut node: usize, mut halt: Halt, game: &mut dyn Game<V>) -> Halt {
        let mut moves = Moves::default();
        while node != 0 {
            let parent = self.parents[node] as usize;
            if let Err(fault) = game.expand(self.states.get(parent), &mut moves) {
                return fault.into();
            }
            let leads_there =
                |&ordinal: &usize| moves.can_happen(ordinal) && moves.child(ordinal) == self.states.get(node);
            halt = halt.through((0..moves.len()).find(leads_there).unwrap_or(0));
            node = parent;
        }
        halt
    }

    pub fn is_cyclic(&self, component: &[u32]) -> bool {
        component.len() > 1 || self.children.of(component[0] as usize).any(|child| child == component[0] as usize)
    }

    /// Visits the strongly connected components, each after all that it leads to (Tarjan's algorithm).
    pub fn for_each_component(&self, limits: &Limits, mut visit: impl FnMut(&[u32]) -> Walked<()>) -> Walked<()> {
        limits.reserve(self.len(), size_of::<u32>())?;
        // For a node in `open`, the earliest place there that it is known to reach.
        let mut earliest = vec![UNSEEN; self.len()];
        let finished = UNSEEN - 1;
        let mut open: Vec<u32> = vec![0];
        let mut path = vec![(0, 0, self.children.of(0))];
        earliest[0] = 0;
        while let Some((node, place, children)) = path.last_mut() {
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
        Ok(())
    }
}
