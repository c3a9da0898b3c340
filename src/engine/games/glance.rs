//! The answer when `time` runs out within depth 1, which quiescence search and nature's moves can make of any size.

use super::game::{Game, Horizon, Moves, Turn};
use super::halt::{Halt, Walked};
use super::outcome::{Counts, Method, Outcome, Stop};
use super::score::{Judged, Score};
use crate::base::Fallible;

/// Judges the state after each move as it stands or, if no move may be made, the root.
pub fn glance<V: Score>(game: &mut dyn Game<V>, root: &[u64], method: Method, may_move: bool) -> Walked<Outcome> {
    let mut moves = Moves::default();
    let mut best = None;
    let mut line = Vec::new();
    let mut counts = Counts { nodes: 1, leaves: 1, ..Counts::default() };
    if may_move && let Turn::Player(mover) = game.expand(root, &mut moves)? {
        for ordinal in 0..moves.len() {
            let value = as_it_stands(game, moves.child(ordinal)).map_err(|fault| Halt::from(fault).through(ordinal))?;
            if Judged::offer(&mut best, Judged::estimated(value), mover) {
                line = vec![ordinal];
            }
        }
        counts.leaves = moves.len() as u64;
        counts.nodes += counts.leaves;
    }
    let value = best.map_or_else(|| as_it_stands(game, root), |best| Ok(best.value))?;
    Ok(Outcome {
        depth: line.len(),
        depth_limited: true,
        counts,
        stop: Some(Stop::Time),
        ..Outcome::new(method, value.to_payoff(), line)
    })
}

fn as_it_stands<V: Score>(game: &mut dyn Game<V>, state: &[u64]) -> Fallible<V> {
    match game.horizon(state)? {
        Horizon::Over(value) | Horizon::Estimate(value, _) => Ok(value),
        Horizon::Chance => game.estimate(state),
    }
}
