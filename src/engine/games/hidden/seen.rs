//! Games in which every information set is one node: each player takes the first best move, from the leaves up.

use num_bigint::BigInt;

use super::replies::{Odds, Stakes, best_of, insist};
use super::unfolded::Unfolded;
use crate::base::{Fallible, Limits};
use crate::engine::games::Turn;

pub fn backed_up(game: &Unfolded, limits: &Limits) -> Fallible<Odds> {
    let (stakes, mut odds) = (Stakes::whole(game, limits)?, Odds::uniform(game)?);
    let players = game.seats.len();
    // Each player's weights below the nodes whose parents are still to come. A first child is nearest the top.
    let mut pending: Vec<Vec<BigInt>> = Vec::new();
    for node in (0..game.nodes.len()).rev() {
        limits.check()?;
        let mut below = pending.split_off(pending.len() - game.children(node).count());
        below.reverse();
        pending.push(match game.turn(node) {
            Turn::Over => {
                let stake = game.leaves[game.nodes[node].place as usize * (1 + players)] as usize;
                stakes.weights.iter().map(|weights| weights[stake].clone()).collect()
            }
            Turn::Chance => (0..players).map(|player| below.iter().map(|child| &child[player]).sum()).collect(),
            Turn::Player(player) => {
                let best = best_of(&below.iter().map(|child| &child[player]).collect::<Vec<_>>(), 0..below.len());
                let moves = game.set(node).moves();
                insist(&mut odds.0[player], moves.clone(), moves.start + best);
                below.swap_remove(best)
            }
        });
    }
    Ok(odds)
}
