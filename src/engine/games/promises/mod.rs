//! Tests `key` and `bounds` before a search trusts them, by solving states without them.
//!
//! A small game is tested whole, and the answer then assumes nothing. A large one is sampled, before the search and
//! again after it, for a small share of its work. Work is counted in moves and not timed, so the same program meets
//! the same breach on every run.

mod compare;
mod sample;

use std::time::Instant;

use super::alphabeta::Switches;
use super::deepening::Reach;
use super::game::{Game, Traits};
use super::outcome::Outcome;
use super::plan::Plan;
use super::score::Score;
use super::states::StateSet;
use crate::base::{Fallible, Limits};
use compare::Comparison;

/// A game of at most this many states is tested whole.
const WHOLE_GAME_STATES: usize = 100_000;
/// The moves that sampling may make before a search.
const FIRST_SAMPLE_MOVES: u64 = 1 << 16;
/// Afterwards it makes one move for this many of the search's nodes.
const NODES_PER_SAMPLED_MOVE: u64 = 16;
/// A search with a `time` gives at most one part in this many of it to the test that comes first.
const TIME_SHARE: u32 = 4;
/// The most states that are remembered as tested.
const REMEMBERED_STATES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Promises {
    key: bool,
    bounds: bool,
}

impl Promises {
    fn trusted_by(plan: Plan, reach: Reach, traits: &Traits) -> Promises {
        let (key, bounds) = (traits.key.is_some(), traits.bounds.is_some());
        match plan {
            _ if reach.depth.is_some() => Promises::default(),
            Plan::Tuned(_) | Plan::Automatic(_) => Promises { key, bounds },
            Plan::AlphaBeta(Switches { table_bytes, .. }) => {
                Promises { key: key && table_bytes.is_some(), bounds: false }
            }
            Plan::Minimax(_) | Plan::Retrograde | Plan::MonteCarlo(_) => Promises::default(),
        }
    }
}

/// What has been tested of one game, so that a loop of searches does not test it again.
#[derive(Default)]
pub struct Tested {
    promises: Promises,
    /// The states from which all that play can reach has been tested.
    whole: StateSet,
    /// The last root that could only be sampled.
    sampled: Option<Vec<u64>>,
}

/// Runs `search`, which follows `plan` from `root` or from a child of it, and tests the promises that it trusts.
pub fn testing_promises<V: Score>(
    game: &mut dyn Game<V>,
    root: &[u64],
    tested: &mut Tested,
    (plan, mut reach): (Plan, Reach),
    limits: &Limits,
    search: impl FnOnce(&mut dyn Game<V>, Reach) -> Fallible<Outcome>,
) -> Fallible<Outcome> {
    let promises = Promises::trusted_by(plan, reach, game.traits());
    if promises == Promises::default() {
        return search(game, reach);
    }
    let began = Instant::now();
    let deadline = reach.time.and_then(|time| began.checked_add(time / TIME_SHARE));
    let is_whole = tested.test(Comparison::new(game, root, promises, deadline, limits))?;
    reach.time = reach.time.map(|time| time.saturating_sub(began.elapsed()));

    let deadline = reach.deadline();
    let mut outcome = search(game, reach)?;
    outcome.assumes_key &= !is_whole;
    outcome.assumes_bounds &= !is_whole;
    if outcome.stop.is_none() && (outcome.assumes_key || outcome.assumes_bounds) {
        let moves = outcome.counts.nodes / NODES_PER_SAMPLED_MOVE;
        sample::sample(&mut Comparison::new(game, root, promises, deadline, limits), moves, 1)?;
    }
    Ok(outcome)
}

impl Tested {
    /// Tests all that play can reach from the comparison's root, or else a sample, and says whether it was all.
    fn test<V: Score>(&mut self, mut comparison: Comparison<V>) -> Fallible<bool> {
        let root = comparison.root;
        if self.promises != comparison.promises || self.whole.len() > REMEMBERED_STATES {
            *self = Tested { promises: comparison.promises, ..Tested::default() };
        }
        if self.whole.find(root).is_some() {
            return Ok(true);
        }
        if self.sampled.as_deref() == Some(root) {
            return Ok(false);
        }
        if let Some(graph) = comparison.compare(&[(root, &[])], WHOLE_GAME_STATES)?.and_then(|mut all| all.pop()) {
            (0..graph.len()).for_each(|node| _ = self.whole.insert(graph.states.get(node)));
            return Ok(true);
        }
        sample::sample(&mut comparison, FIRST_SAMPLE_MOVES, 0)?;
        self.sampled = Some(root.to_vec());
        Ok(false)
    }
}
