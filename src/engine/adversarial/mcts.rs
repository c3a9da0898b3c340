//! Monte Carlo tree search: UCT with uniformly random playouts.
//!
//! Each player picks by their own mean result, so it serves any number of players, extra turns and chance. Results
//! are scaled by the span of those seen so far, so that one exploration constant fits every game.

use std::ops::Range;
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::deepening::excuse;
use super::game::{Game, Moves, Turn};
use super::halt::{Halt, Halted, Reason, Walked};
use super::outcome::{Counts, Method, Outcome};
use super::score::{Number, Payoff, Score};
use crate::diagnostic::Diagnostic;
use crate::limits::Limits;

/// A playout that has not ended after this many moves is given the estimate.
pub const MAX_PLAYOUT_MOVES: usize = 1000;
/// The tree stops growing at this many nodes, and the playouts go on.
const MAX_TREE_NODES: usize = 1 << 24;

#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    pub playouts: u64,
    pub exploration: f64,
    pub seed: u64,
}

impl Sampling {
    /// The constant of UCB1.
    pub const EXPLORATION: f64 = std::f64::consts::SQRT_2;
}

/// States are not kept: each playout makes its moves again from the root.
#[derive(Clone, Default)]
struct Node {
    visits: u64,
    children: Range<u32>,
    /// Who chooses among the children, unless nature does.
    mover: Option<u32>,
}

struct Sampler<'a, V> {
    game: &'a mut dyn Game<V>,
    sampling: Sampling,
    random: Xoshiro256PlusPlus,
    nodes: Vec<Node>,
    /// How many numbers a result has.
    width: usize,
    /// For each node, the sum of each number of its results.
    sums: Vec<f64>,
    least: f64,
    greatest: f64,
    counts: Counts,
    moves: Moves,
    state: Vec<u64>,
    /// The nodes and the ordinals of the playout in hand.
    visited: Vec<usize>,
    played: Vec<usize>,
}

pub fn solve<V: Score>(
    game: &mut dyn Game<V>,
    root: &[u64],
    sampling: Sampling,
    deadline: Option<Instant>,
    limits: &Limits,
) -> Walked<Outcome> {
    let width = if game.traits().has_payoffs { game.traits().players } else { 1 };
    let mut sampler = Sampler {
        game,
        sampling,
        random: Xoshiro256PlusPlus::seed_from_u64(sampling.seed),
        nodes: vec![Node::default()],
        width,
        sums: vec![0.0; width],
        least: f64::INFINITY,
        greatest: f64::NEG_INFINITY,
        counts: Counts::default(),
        moves: Moves::default(),
        state: Vec::new(),
        visited: Vec::new(),
        played: Vec::new(),
    };
    let mut stop = None;
    for done in 0..sampling.playouts {
        limits.progress(|| {
            (format!("{done} playouts"), deadline.is_none().then_some(done as f64 / sampling.playouts as f64))
        });
        let played = match limits.check() {
            Err(fault) => Err(fault.into()),
            Ok(()) if done > 0 && deadline.is_some_and(|deadline| Instant::now() >= deadline) => {
                Err(Halted::new(Reason::Paused))
            }
            Ok(()) => sampler.playout(root).map_err(|halt| halt.through_line(&sampler.played)),
        };
        if let Err(halt) = played {
            stop = Some(if done == 0 { return Err(halt) } else { excuse(halt)? });
            break;
        }
    }
    Ok(Outcome { stop, ..sampler.outcome() })
}

impl<V: Score> Sampler<'_, V> {
    /// Goes down the tree to a state that is new, plays on at random, and adds the result to the nodes on the way.
    fn playout(&mut self, root: &[u64]) -> Walked<()> {
        self.state.clear();
        self.state.extend_from_slice(root);
        self.visited.clear();
        self.played.clear();
        let mut in_tree = Some(0);
        let result = loop {
            self.counts.nodes += 1;
            self.visited.extend(in_tree);
            let turn = self.game.expand(&self.state, &mut self.moves)?;
            let children = in_tree.and_then(|node| self.children(node, turn));
            let ordinal = match (turn, &children) {
                (Turn::Over, _) => break self.game.utility(&self.state)?,
                _ if self.played.len() >= MAX_PLAYOUT_MOVES => {
                    self.counts.capped += 1;
                    break self.game.estimate(&self.state)?;
                }
                (Turn::Chance, _) => self.roll(),
                (Turn::Player(mover), Some(children)) => self.select(mover, children.clone()),
                (Turn::Player(_), None) => self.random.random_range(0..self.moves.len()),
            };
            in_tree = children.map(|children| children.start + ordinal);
            self.played.push(ordinal);
            self.state.clear();
            self.state.extend_from_slice(self.moves.child(ordinal));
        };
        self.counts.leaves += 1;
        self.learn(&result)
    }

    /// The children of the node whose moves are in hand. They are made on its second visit.
    fn children(&mut self, node: usize, turn: Turn) -> Option<Range<usize>> {
        let first = self.nodes.len();
        let is_due = node == 0 || (self.nodes[node].visits > 0 && first + self.moves.len() <= MAX_TREE_NODES);
        if self.nodes[node].children.is_empty() && is_due {
            self.nodes.resize(first + self.moves.len(), Node::default());
            self.sums.resize(self.nodes.len() * self.width, 0.0);
            self.nodes[node].children = first as u32..self.nodes.len() as u32;
            self.nodes[node].mover = if let Turn::Player(mover) = turn { Some(mover as u32) } else { None };
        }
        let Range { start, end } = self.nodes[node].children;
        (start < end).then_some(start as usize..end as usize)
    }

    fn roll(&mut self) -> usize {
        let mut left: f64 = self.random.random();
        let possible = (0..self.moves.len()).filter(|&ordinal| self.moves.can_happen(ordinal));
        let hit = possible.clone().find(|&ordinal| {
            left -= self.moves.probabilities[ordinal].to_f64();
            left < 0.0
        });
        hit.or_else(|| possible.clone().next_back()).unwrap_or(0)
    }

    /// An untried move at random, or else the one with the highest upper confidence bound.
    fn select(&mut self, mover: usize, children: Range<usize>) -> usize {
        let nodes = &self.nodes[children.clone()];
        let untried = || (0..nodes.len()).filter(|&ordinal| nodes[ordinal].visits == 0);
        if untried().next().is_some() {
            return untried().nth(self.random.random_range(0..untried().count())).unwrap_or(0);
        }
        let span = if self.greatest > self.least { self.greatest - self.least } else { 1.0 };
        let log_visits = (nodes.iter().map(|node| node.visits).sum::<u64>() as f64).ln();
        let bound = |ordinal: usize| {
            let doubt = (log_visits / nodes[ordinal].visits as f64).sqrt();
            self.mean_for(mover, children.start + ordinal) / span + self.sampling.exploration * doubt
        };
        first_greatest((0..nodes.len()).map(bound))
    }

    fn mean(&self, node: usize, number: usize) -> f64 {
        self.sums[node * self.width + number] / self.nodes[node].visits.max(1) as f64
    }

    fn mean_for(&self, player: usize, node: usize) -> f64 {
        if player < self.width { self.mean(node, player) } else { -self.mean(node, 0) }
    }

    fn learn(&mut self, result: &V) -> Walked<()> {
        for number in 0..self.width {
            let reward = result.reward(number);
            if !reward.is_finite() {
                return Err(Halt::from(Diagnostic::runtime("`mcts` averages results, so it needs finite utilities")));
            }
            (self.least, self.greatest) = (self.least.min(reward), self.greatest.max(reward));
            self.visited.iter().for_each(|node| self.sums[node * self.width + number] += reward);
        }
        self.visited.iter().for_each(|&node| self.nodes[node].visits += 1);
        Ok(())
    }

    /// The line follows the most visited moves, and the value is the mean result of its first.
    fn outcome(&self) -> Outcome {
        let children_of = |node: &Node| node.children.start as usize..node.children.end as usize;
        let (mut node, mut judged_by, mut line) = (0, 0, Vec::new());
        while let Some(mover) = self.nodes[node].mover {
            let children = children_of(&self.nodes[node]);
            let merit = |child: usize| (self.nodes[child].visits, self.mean_for(mover as usize, child));
            line.push(first_greatest(children.clone().map(merit)));
            node = children.start + line[line.len() - 1];
            if line.len() == 1 {
                judged_by = node;
            }
        }
        let mut means = (0..self.width).map(|number| Number::Float(shortened(self.mean(judged_by, number))));
        let value = match self.game.traits().has_payoffs {
            true => Payoff::Each(means.collect()),
            false => Payoff::One(means.next().expect("a result has a number")),
        };
        Outcome {
            rounded: true,
            depth: line.len(),
            counts: self.counts,
            samples: children_of(&self.nodes[0]).map(|child| (self.nodes[child].visits, self.mean(child, 0))).collect(),
            ..Outcome::new(Method::MonteCarlo, value, line)
        }
    }
}

/// A mean, without the digits that are only noise.
fn shortened(mean: f64) -> f64 {
    format!("{mean:.3e}").parse().unwrap_or(mean)
}

fn first_greatest<T: PartialOrd>(items: impl Iterator<Item = T>) -> usize {
    items.enumerate().reduce(|best, item| if item.1 > best.1 { item } else { best }).map_or(0, |(place, _)| place)
}
