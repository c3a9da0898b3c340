//! Refuses a tree that will not fit, long before it has been written out.
//!
//! Chen's stratified sampling goes down level by level, and lets one random node stand for all that have as many moves.
//! Single random plays would miss the few long ones that hold most of an auction's tree. The estimate's mean is the tree's
//! size, so by Markov's inequality a trial comes out above four times that size at most one time in four.

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::base::{Diagnostic, Fallible, Fault, Limits, grouped};
use crate::engine::games::{Game, Moves, Payoff};

const MAX_NODES: usize = 30_000_000;
/// With its share of the leaves, the memories and the strategies, and the room in which they grow.
const BYTES_PER_NODE: usize = 160;

/// A tree is refused only if all the trials agree.
const TRIALS: usize = 10;
const NODES_PER_TRIAL: usize = 20_000;
const MARGIN: f64 = 4.0;
/// Nodes with more moves than this are told apart only by the logarithm.
const KINDS: u64 = 32;

pub fn most_nodes(limits: &Limits) -> usize {
    MAX_NODES.min(limits.memory_left() / BYTES_PER_NODE)
}

/// Fails if the tree is all but sure to have more than `most` nodes.
pub fn foresee(game: &mut dyn Game<Payoff>, root: &[u64], most: usize, limits: &Limits) -> Fallible<()> {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(0);
    let enough = MARGIN * most as f64;
    if (0..TRIALS).all(|_| estimate(game, root, enough, random) >= enough) {
        return Err(too_large(most).note("random plays show that, without writing it out"));
    }
    limits.check()
}

/// It leaves out what lies past `enough`, past its work, or past a rule that fails, which is for the walk to report.
fn estimate(game: &mut dyn Game<Payoff>, root: &[u64], enough: f64, random: &mut Xoshiro256PlusPlus) -> f64 {
    // By their number of moves, how many nodes of a level there seem to be, and the one that stands for them.
    let mut level = BTreeMap::from([(0, (1.0, root.to_vec()))]);
    let (mut moves, mut nodes, mut work) = (Moves::default(), 1.0, 0);
    while !level.is_empty() {
        for (weight, state) in std::mem::take(&mut level).into_values() {
            if nodes >= enough || work > NODES_PER_TRIAL || game.expand(&state, &mut moves).is_err() {
                return nodes;
            }
            for child in moves.possible().map(|ordinal| moves.child(ordinal)) {
                (nodes, work) = (nodes + weight, work + 1);
                let Ok(count @ 1..) = game.count_moves(child) else { continue };
                let kind = if count < KINDS { count } else { KINDS + u64::from(count.ilog2()) };
                let (total, delegate) = level.entry(kind).or_insert((0.0, Vec::new()));
                *total += weight;
                if random.random_bool(weight / *total) {
                    child.clone_into(delegate);
                }
            }
        }
    }
    nodes
}

pub fn too_large(most: usize) -> Fault {
    let room = if most < MAX_NODES { "fit in the memory limit" } else { "are the limit" };
    Diagnostic::limit("this game's tree is too large to write out")
        .note(format!("{} nodes {room}, and it has more", grouped(most)))
        .help(
            "information sets need the whole tree: try fewer cards, bets or rounds; if nothing is hidden, use `solve`",
        )
}
