//! Whether a winner's move might go round in a circle.
//!
//! A search that cuts, or that trusts `key` and `bounds`, can finish without meeting the game's cycles. Its move then
//! keeps the win, but may bring it no nearer. If every move after which play can come back is the quickest way to
//! win, following the best moves never repeats a state.
//!
//! Only the whole graph could prove that there is no way back. The look for one is breadth first while that is cheap,
//! and then keeps to a narrow beam for as long as play goes on, so that a way back is not missed for being long.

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
/// How many states of each later level are followed: those that differ least from the root.
const BEAM_WIDTH: usize = 16;
/// The beam is given up when the states that its moves have made come to this many words.
const BEAM_WORDS: usize = 1 << 23;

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

/// Whether the root is met by a breadth-first walk of about `most_moves` from `start`, or by the beam that follows it.
fn leads_to_root<V: Score>(task: &mut Task<V>, start: &[u64], most_moves: u64) -> Walked<bool> {
    let Task { game, root, mut deadline, limits, .. } = task.at(task.root);
    let mut seen = StateSet::default();
    let mut level = vec![seen.insert(start, limits)?.0];
    let mut moves = Moves::default();
    let mut moves_made = 0;
    let mut beam_words = 0;
    while !level.is_empty() && beam_words < BEAM_WORDS {
        let mut next_level = Vec::new();
        for (place, &number) in level.iter().enumerate() {
            limits.check()?;
            if deadline.poll() {
                return Ok(start == root);
            } else if moves_made >= most_moves && place >= BEAM_WIDTH {
                break;
            }
            // The search had no need of a state whose rules fail, and play does not go on from there.
            if game.expand(seen.get(number), &mut moves).is_err() {
                continue;
            }
            for ordinal in moves.possible() {
                if moves.child(ordinal) == root {
                    return Ok(true);
                }
                let (child, is_new) = seen.insert(moves.child(ordinal), limits)?;
                next_level.extend(is_new.then_some(child));
            }
            moves_made += moves.len() as u64;
            beam_words += if moves_made > most_moves { moves.words.len() } else { 0 };
        }
        next_level.sort_by_cached_key(|&number| bits_apart(seen.get(number), root));
        level = next_level;
    }
    Ok(start == root)
}

fn bits_apart(one: &[u64], other: &[u64]) -> usize {
    let shared: usize = one.iter().zip(other).map(|(one, other)| (one ^ other).count_ones() as usize).sum();
    shared + one.len().abs_diff(other.len()) * u64::BITS as usize
}
