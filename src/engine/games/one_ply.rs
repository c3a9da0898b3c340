//! The answer when `time` runs out within depth 1, which quiescence search and nature's moves can make of any size.

use super::game::{Game, Horizon, Moves, Turn};
use super::halt::{Halt, Walked};
use super::outcome::{Counts, Outcome};
use super::plan::{Method, Task};
use super::score::{Judged, Score};
use crate::base::Fallible;
use crate::engine::Ending;

/// Judges the state after each move as it stands or, if no move may be made, the root.
pub fn search<V: Score>(task: &mut Task<V>, method: Method) -> Walked<Outcome> {
    let Task { game, root, depth, .. } = task.at(task.root);
    let mut moves = Moves::default();
    let mut best = None;
    let mut line = Vec::new();
    let mut counts = Counts { nodes: 1, leaves: 1, ..Counts::default() };
    if depth != Some(0)
        && let Turn::Player(mover) = game.expand(root, &mut moves)?
    {
        for ordinal in 0..moves.len() {
            let value = static_value(game, moves.child(ordinal)).map_err(|fault| Halt::from(fault).through(ordinal))?;
            if Judged::offer(&mut best, Judged::estimated(moves.with_reward(ordinal, value)?), mover) {
                line = vec![ordinal];
            }
        }
        counts.leaves = moves.len() as u64;
        counts.nodes += counts.leaves;
    }
    let value = best.map_or_else(|| static_value(game, root), |best| Ok(best.value))?;
    Ok(Outcome {
        depth: line.len(),
        depth_limited: true,
        counts,
        ending: Ending::Time,
        ..Outcome::new(method, value.to_payoff(), line)
    })
}

fn static_value<V: Score>(game: &mut dyn Game<V>, state: &[u64]) -> Fallible<V> {
    match game.horizon(state)? {
        Horizon::Over(value) | Horizon::Estimate(value, _) => Ok(value),
        Horizon::Chance => game.estimate(state),
    }
}
