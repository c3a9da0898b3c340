//! The null-window search past the depth limit, where the mover may rest on the estimate or make a noisy move.

use std::cmp::Reverse;

use super::super::game::Horizon;
use super::super::halt::Walked;
use super::super::score::Score;
use super::super::walk::{MAX_QUIESCENCE_PLIES, Walker};
use super::worker::{Probe, better, gain, worst};

impl<V: Score> Probe<'_, V> {
    pub fn quiesce(&mut self, state: &[u64], depth: i32) -> Walked<i64> {
        let walk = self.walk();
        let (estimate, mover) = match walk.game.horizon(state)? {
            Horizon::Estimate(estimate, mover) => (estimate, mover),
            _ => return Ok(walk.utility(state)?.value.rank()),
        };
        if depth <= -MAX_QUIESCENCE_PLIES {
            walk.counts.capped += 1;
            return Ok(self.estimate(estimate));
        }
        let may_rest = !walk.game.forced(state)?;
        let mut rank = if may_rest { self.estimate(estimate) } else { worst(mover) };
        if may_rest && self.suits(mover, rank) {
            return Ok(rank);
        }
        self.descend_by(
            state,
            depth,
            |game, moves| {
                Ok(if may_rest { game.expand_noisy(state, moves)? } else { game.expand_described(state, moves)? })
            },
            |probe, _, level| {
                let moves = &level.moves;
                level.order.clear();
                level.order.extend((0..moves.len()).filter(|&place| !may_rest || moves.list[place].noisy));
                level.order.sort_by_key(|&place| Reverse(moves.list[place].priority));
                // What a forced mover is spared here is not spared at a greater depth.
                probe.worker.horizons += 1;
                for &place in &level.order {
                    let child = moves.child(place);
                    let found = probe.after_gain(gain(moves, place), |probe| {
                        probe.enter()?;
                        probe.quiesce(child, depth - 1)
                    });
                    // A place among the noisy moves is not an ordinal.
                    let found = found.map_err(|halt| halt.through_child(&mut *probe.walk().game, state, child))?;
                    rank = better(mover, rank, found);
                    if probe.suits(mover, rank) {
                        break;
                    }
                }
                Ok(rank)
            },
        )
    }
}
