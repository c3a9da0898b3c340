//! Whether a winner's move might go round in a circle.
//!
//! A search that cuts, or that trusts `key` and `bounds`, can finish without meeting the game's cycles. Its move then
//! keeps the win, but may bring it no nearer. If every move after which play can come back is the quickest way to
//! win, following the best moves never repeats a state.

use std::cmp::Ordering;
use std::time::Instant;

use super::clock::Clock;
use super::game::{Game, Moves, Turn};
use super::halt::Walked;
use super::haste::standing;
use super::outcome::Outcome;
use super::score::{Number, Score};
use super::states::StateSet;
use crate::base::Limits;

/// How many moves are looked at for a way back where a promise may have hidden it, and at least how many elsewhere.
const MOVES_BEHIND_PROMISES: u64 = 1 << 18;
const FEWEST_MOVES: u64 = 1 << 13;
/// After a large search, one move is looked at for this many of its nodes.
const NODES_PER_MOVE: u64 = 16;

/// Whether `outcome` is a win for the mover, with a best move after which play can come back to `root`.
pub fn may_go_round<V: Score>(
    game: &mut dyn Game<V>,
    root: &[u64],
    outcome: &Outcome,
    deadline: Option<Instant>,
    limits: &Limits,
) -> Walked<bool> {
    // Deepening meets the quickest win first.
    if outcome.depth_limited || outcome.stop.is_some() || game.traits().has_payoffs {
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
    let has_promises = game.traits().key.or(game.traits().bounds).is_some();
    let fewest = if has_promises { MOVES_BEHIND_PROMISES } else { FEWEST_MOVES };
    let most_moves = fewest.max(outcome.counts.nodes / NODES_PER_MOVE);
    leads_to(game, moves.child(best), root, most_moves, deadline, limits)
}

/// Whether a breadth-first walk of about `most_moves` from `start` meets `goal`.
fn leads_to<V: Score>(
    game: &mut dyn Game<V>,
    start: &[u64],
    goal: &[u64],
    most_moves: u64,
    deadline: Option<Instant>,
    limits: &Limits,
) -> Walked<bool> {
    let mut seen = StateSet::default();
    seen.insert(start);
    let mut moves = Moves::default();
    let mut clock = Clock::default();
    let mut moves_made = 0;
    let mut next = 0;
    while next < seen.len() && moves_made < most_moves && !clock.is_past(deadline) {
        limits.check()?;
        // The search had no need of a state whose rules fail, and play does not go on from there.
        if game.expand(seen.get(next), &mut moves).is_ok() {
            for ordinal in (0..moves.len()).filter(|&ordinal| moves.can_happen(ordinal)) {
                if moves.child(ordinal) == goal {
                    return Ok(true);
                }
                seen.insert(moves.child(ordinal));
            }
            moves_made += moves.len() as u64;
        }
        next += 1;
    }
    Ok(start == goal)
}
