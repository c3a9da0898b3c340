//! The null-window search past the depth limit, where the mover may rest on the estimate or make a noisy move.

use std::cmp::Reverse;

use super::super::game::{Game, Horizon, Moves};
use super::super::halt::{Halt, Walked};
use super::super::score::Score;
use super::super::walk::{MAX_QUIESCENCE_PLIES, Walker};
use super::worker::{Probe, better, worst};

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
                    let found = probe.enter().and_then(|()| probe.quiesce(child, depth - 1));
                    rank = better(
                        mover,
                        rank,
                        found.map_err(|halt| through(halt, &mut *probe.walk().game, state, child))?,
                    );
                    if probe.suits(mover, rank) {
                        break;
                    }
                }
                Ok(rank)
            },
        )
    }
}

/// Adds to `halt` the move from `state` to `child`, whose ordinal a list of noisy moves does not give.
#[cold]
fn through<V: Score>(halt: Halt, game: &mut dyn Game<V>, state: &[u64], child: &[u64]) -> Halt {
    let mut moves = Moves::default();
    match game.expand(state, &mut moves) {
        Ok(_) => halt.through((0..moves.len()).find(|&ordinal| moves.child(ordinal) == child).unwrap_or(0)),
        Err(fault) => fault.into(),
    }
}
