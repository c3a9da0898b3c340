//! Counting a game: its move sequences, its states, and the class that it belongs to.

use rustc_hash::{FxHashMap, FxHashSet};

use super::game::{Game, Turn};
use super::graph::Graph;
use super::halt::Walked;
use super::plan::Task;
use super::score::{Number, Payoff, Score};
use super::walk::{Walk, Walker};
use crate::base::{Fallible, Limits};
use crate::engine::StateSet;

/// How many sequences of exactly `depth` moves, nature's included, start at `root`.
pub fn perft<V: Score>(game: &mut dyn Game<V>, root: &[u64], depth: usize, limits: &Limits) -> Fallible<u64> {
    let mut walk = Walk::new(game, limits);
    walk.progress.headline = "counting".to_owned();
    if depth == 0 { Ok(1) } else { sequences(&mut walk, root, depth).map_err(|halt| halt.explain(game, root, limits)) }
}

fn sequences<V: Score>(walk: &mut Walk<V>, state: &[u64], depth: usize) -> Walked<u64> {
    walk.enter()?;
    if depth == 1 {
        let count = walk.game.count_moves(state)?;
        walk.counts.nodes += count;
        return Ok(count);
    }
    walk.descend(state, 1, |walk, _, level| {
        (0..level.moves.len()).try_fold(0, |count, ordinal| {
            Ok(count + sequences(walk, level.moves.child(ordinal), depth - 1).map_err(|halt| halt.through(ordinal))?)
        })
    })
}

/// Every state that play can reach, nearest first.
pub fn reachable<V: Score>(game: &mut dyn Game<V>, root: &[u64], limits: &Limits) -> Fallible<StateSet> {
    Graph::explore(Task::new(game, root, limits), usize::MAX)
        .map(|graph| graph.trail.states)
        .map_err(|halt| halt.explain(game, root, limits))
}

/// The size of a game's tree. The counts stop at `u128::MAX`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TreeSize {
    pub nodes: u128,
    pub leaves: u128,
    /// The nodes at which a player moves.
    pub choices: u128,
    /// The moves of the longest play.
    pub depth: u32,
}

impl TreeSize {
    /// The size of a tree from those of the trees below its root, where it is this `turn`.
    pub fn above(turn: Turn, children: impl Iterator<Item = TreeSize>) -> TreeSize {
        let choices = matches!(turn, Turn::Player(_)).into();
        let size = children.fold(TreeSize { nodes: 1, leaves: 0, choices, depth: 0 }, |size, child| TreeSize {
            nodes: size.nodes.saturating_add(child.nodes),
            leaves: size.leaves.saturating_add(child.leaves),
            choices: size.choices.saturating_add(child.choices),
            depth: size.depth.max(child.depth + 1),
        });
        TreeSize { leaves: size.leaves.max(1), ..size }
    }
}

#[derive(Clone, Debug)]
pub struct Census {
    pub states: usize,
    /// The distinct states in which the game is over.
    pub endings: usize,
    /// There is none if play can repeat a state.
    pub tree: Option<TreeSize>,
    pub most_moves: usize,
    /// Every player's move is followed by one of the next player's, whatever nature does in between.
    pub alternating: bool,
    pub zero_sum: bool,
    pub deterministic: bool,
}

pub fn census<V: Score>(game: &mut dyn Game<V>, root: &[u64], limits: &Limits) -> Fallible<Census> {
    count(game, root, limits).map_err(|halt| halt.explain(game, root, limits))
}

fn count<V: Score>(game: &mut dyn Game<V>, root: &[u64], limits: &Limits) -> Walked<Census> {
    let graph = Graph::explore(Task::new(game, root, limits), usize::MAX)?;
    let zero_sum = !game.traits().has_payoffs || sums_to_zero(&graph, game, limits)?;
    Ok(Census {
        states: graph.len(),
        endings: graph.endings().count(),
        tree: tree_size(&graph, limits)?,
        most_moves: (0..graph.len()).map(|node| graph.children.of(node).len()).max().unwrap_or(0),
        alternating: alternates(&graph, game.traits().players),
        zero_sum,
        deterministic: !graph.turns.has_chance(),
    })
}

/// Whether the players' results, rewards included, add up to 0 in every play.
fn sums_to_zero<V: Score>(graph: &Graph, game: &mut dyn Game<V>, limits: &Limits) -> Walked<bool> {
    let on_paper =
        |number: &Number| number.exact().map_or_else(|| Number::on_paper(number.to_f64()), |_| number.clone());
    let add = |start: Number, payoff: &Payoff| {
        payoff.numbers().iter().try_fold(start, |sum, number| sum.plus(&on_paper(number)))
    };
    // What all have earned on the way to each state, where any have.
    let mut earned = FxHashMap::default();
    let mut reached = 1;
    for node in 0..graph.len() {
        limits.check()?;
        let so_far = |earned: &FxHashMap<usize, Number>, node| earned.get(&node).cloned().unwrap_or(Number::from(0));
        let here = so_far(&earned, node);
        if graph.turns[node] == Turn::Over && !add(here.clone(), &graph.utility(node, game)?.to_payoff())?.is_zero() {
            return Ok(false);
        }
        for (place, child) in graph.children.of(node).enumerate() {
            let there = graph.move_reward(node, place).map_or(Ok(here.clone()), |reward| add(here.clone(), reward))?;
            if child == reached {
                reached += 1;
                earned.extend((!there.is_zero()).then_some((child, there)));
            } else if there != so_far(&earned, child) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

fn tree_size(graph: &Graph, limits: &Limits) -> Walked<Option<TreeSize>> {
    limits.reserve(graph.len(), size_of::<TreeSize>())?;
    let mut sizes = vec![TreeSize::default(); graph.len()];
    let mut is_cyclic = false;
    graph.for_each_component(limits, |component| {
        is_cyclic |= graph.is_cyclic(component);
        let node = component[0] as usize;
        sizes[node] = TreeSize::above(graph.turns[node], graph.children.of(node).map(|child| sizes[child]));
        Ok(())
    })?;
    Ok((!is_cyclic).then_some(sizes[0]))
}

fn alternates(graph: &Graph, players: usize) -> bool {
    let mut through_chance = FxHashSet::default();
    let mut pending = Vec::new();
    for (node, turn) in graph.turns.iter().enumerate() {
        let Turn::Player(mover) = turn else { continue };
        let due = (mover + 1) % players;
        pending.extend(graph.children.of(node));
        while let Some(next) = pending.pop() {
            match graph.turns[next] {
                Turn::Player(player) if player != due => return false,
                Turn::Chance if through_chance.insert((next, due)) => pending.extend(graph.children.of(next)),
                _ => {}
            }
        }
    }
    true
}
