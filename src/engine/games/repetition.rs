//! Whether a winner's move might go round in a circle.
//!
//! A search that cuts, or that trusts `key` and `bounds`, can finish without meeting the game's cycles. Its move then
//! keeps the win, but may bring it no nearer. If every move after which play can come back is the quickest way to
//! win, following the best moves never repeats a state.

use std::cmp::Ordering;

use super::game::{Moves, Turn};
use super::halt::Walked;
use super::outcome::Outcome;
use super::plan::Task;
use super::score::{Number, Score};
use super::tie_break::standing;
use crate::engine::StateSet;

/// How many moves are looked at for a way back where a promise may have hidden it, and at least how many elsewhere.
const MOVES_BEHIND_PROMISES: u64 = 1 << 18;
const FEWEST_MOVES: u64 = 1 << 13;
/// After a large search, one move is looked at for this many of its nodes.
const NODES_PER_MOVE: u64 = 16;

/// Whether `outcome` is a win for the mover, with a best move after which play can come back to the root.
pub fn may_repeat<V: Score>(task: &mut Task<V>, outcome: &Outcome) -> Walked<bool> {
    let Task { game, root, .. } = task.at(task.root);
    // Deepening meets the quickest win first.
    if outcome.depth_limited || !outcome.is_finished() || game.traits().has_payoffs {
        return Ok(false);
    }
    let mut moves = Moves::default();
    let (Turn::Player(mover), Some(&best)) = (game.expand(root, &mut moves)?, outcome.line.first()) else {
        return Ok(false);
    };
    let zero = Number::from(0);
    let beats_endless_play = if mover == 0 { *outcome.value.first() > zero } else { *outcome.value.first() < zero };
    if !beats_endless_play && standing(&outcome.value, mover, game.traits()) != Ordering::Greater {
        return Ok(false);
    }
    let fewest = if game.traits().promises().any() { MOVES_BEHIND_PROMISES } else { FEWEST_MOVES };
    let most_moves = fewest.max(outcome.counts.nodes / NODES_PER_MOVE);
    leads_to_root(task, moves.child(best), most_moves)
}

/// Whether a breadth-first walk of about `most_moves` from `start` meets the root.
fn leads_to_root<V: Score>(task: &mut Task<V>, start: &[u64], most_moves: u64) -> Walked<bool> {
    let Task { game, root, mut deadline, limits, .. } = task.at(task.root);
    let mut seen = StateSet::default();
    seen.insert(start, limits)?;
    let mut moves = Moves::default();
    let mut moves_made = 0;
    let mut next = 0;
    while next < seen.len() && moves_made < most_moves && !deadline.poll() {
        limits.check()?;
        // The search had no need of a state whose rules fail, and play does not go on from there.
        if game.expand(seen.get(next), &mut moves).is_ok() {
            for ordinal in moves.possible() {
                if moves.child(ordinal) == root {
                    return Ok(true);
                }
                seen.insert(moves.child(ordinal), limits)?;
            }
            moves_made += moves.len() as u64;
        }
        next += 1;
    }
    Ok(start == root)
}
