//! Refuses a tree that will not fit, long before it has been written out.
//!
//! Knuth's estimate plays at random and multiplies the numbers of moves on the way. Its mean is the tree's size, so by
//! Markov's inequality a trial comes out above four times that size at most one time in four.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::base::{Diagnostic, Fallible, Fault, Limits, grouped};
use crate::engine::games::{Game, Moves, Payoff};

const MAX_NODES: usize = 30_000_000;
/// With its share of the leaves, the memories and the strategies, and the room in which they grow.
const BYTES_PER_NODE: usize = 80;

/// A tree is refused only if all the trials agree.
const TRIALS: usize = 10;
const PLAYS_PER_TRIAL: usize = 32;
const MARGIN: f64 = 4.0;
const LONGEST_PLAY: usize = 500;

pub fn most_nodes(limits: &Limits) -> usize {
    MAX_NODES.min(limits.memory_left() / BYTES_PER_NODE)
}

/// Fails if the tree is all but sure to have more than `most` nodes.
pub fn foresee(game: &mut dyn Game<Payoff>, root: &[u64], most: usize, limits: &Limits) -> Fallible<()> {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(0);
    let enough = MARGIN * (most * PLAYS_PER_TRIAL) as f64;
    for _ in 0..TRIALS {
        let total: f64 = (0..PLAYS_PER_TRIAL).map(|_| estimate(game, root, enough, random)).sum();
        limits.check()?;
        if total < enough {
            return Ok(());
        }
    }
    Err(too_large(most).note("random plays show that, without writing it out"))
}

/// It stops at `enough`, and at a rule that fails, which is left for the walk to report.
fn estimate(game: &mut dyn Game<Payoff>, root: &[u64], enough: f64, random: &mut Xoshiro256PlusPlus) -> f64 {
    let (mut state, mut moves) = (root.to_vec(), Moves::default());
    let (mut width, mut nodes) = (1.0, 1.0);
    for _ in 0..LONGEST_PLAY {
        if nodes >= enough || game.expand(&state, &mut moves).is_err() || moves.len() == 0 {
            break;
        }
        let possible: Vec<usize> = moves.possible().collect();
        width *= possible.len() as f64;
        nodes += width;
        state = moves.child(possible[random.random_range(0..possible.len())]).to_vec();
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
