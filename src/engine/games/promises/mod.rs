//! Tests `key`, `bounds` and `range` before a search trusts them, by solving states without them. That no cycle
//! carries a reward is tested here too.
//!
//! A small game is tested whole, and the answer then assumes nothing. A large one is sampled, before the search and
//! again after it, for a small share of its work. Work is counted in moves, so a search on one thread and with no
//! `time` meets the same breach on every run.

mod compare;
mod range;
mod rewarded_cycles;
mod sample;

use super::alphabeta::Switches;
use super::game::Promises;
use super::outcome::Outcome;
use super::plan::{Plan, Task};
use super::score::Score;
use super::star::ValueRange;
use super::tuned::Tuning;
use crate::base::{Deadline, Fallible};
use crate::engine::StateSet;
use compare::Comparison;
pub use rewarded_cycles::RewardedCycles;

/// A game of at most this many states is tested whole.
const WHOLE_GAME_STATES: u64 = 100_000;
/// After this many roots have proved too large for that, a loop of small searches pays only in step with their work.
const FULL_ATTEMPTS: u32 = 4;
/// A later root may still take this many states, and then as many moves for its sample.
const LEAST_ATTEMPT: u64 = 1 << 11;
/// The moves that sampling may make before a search.
const FIRST_SAMPLE_MOVES: u64 = 1 << 16;
/// Afterwards it makes one move for this many of the search's nodes.
const NODES_PER_SAMPLED_MOVE: u64 = 16;
/// A search with a `time` gives at most one part in this many of it to the test that comes first.
const TIME_SHARE: u32 = 4;
/// The most states that are remembered as tested.
const REMEMBERED_STATES: usize = 1 << 20;

/// What has been tested of one game, so that a loop of searches does not test it again.
#[derive(Default)]
pub struct Tested {
    promises: Promises,
    /// The states from which all that play can reach has been tested.
    whole: StateSet,
    /// The last root that could only be sampled.
    sampled: Option<Vec<u64>>,
    /// How many roots could only be sampled.
    sampled_roots: u32,
    /// The nodes that searches have entered since the last test.
    nodes_since: u64,
    /// The last range that was tested and whether with estimates, the root, and whether it was proved.
    range: Option<((ValueRange, bool), Vec<u64>, bool)>,
    cycles: RewardedCycles,
}

/// Runs `search`, which follows `plan` from the root or from a child of it, and tests the promises that it trusts.
pub fn testing_promises<V: Score>(
    task: &mut Task<V>,
    plan: Plan,
    tested: &mut Tested,
    search: impl FnOnce(&mut Task<V>) -> Fallible<Outcome>,
) -> Fallible<Outcome> {
    if task.depth.is_none() && !matches!(plan, Plan::Retrograde | Plan::RandomPlay(_)) {
        tested.cycles.refuse(&mut Task { deadline: share_of_time(task), ..task.at(task.root) })?;
    }
    let traits = task.game.traits();
    let (range, deepening, recording) = match plan {
        _ if traits.has_payoffs => return testing_key_and_bounds(task, plan, tested, search),
        Plan::AlphaBeta(Switches { range: Some(range), deepening, recording, .. }) => (range, deepening, recording),
        Plan::Tuned(Tuning { range: Some(range), recording, .. }) => (range, false, recording),
        _ => return testing_key_and_bounds(task, plan, tested, search),
    };
    let has_chance = traits.has_chance;
    let may_estimate = task.depth.is_some() || task.deadline.is_set() || deepening;
    let is_proved = match &tested.range {
        // A game that was too large is not tried again at every move of a play.
        Some((asked, root, is_proved)) if *asked == (range, may_estimate) && (root == task.root || !is_proved) => {
            *is_proved
        }
        _ => {
            // A tree, whose leaves are listed, is no larger than its text.
            let most_states = if recording.lists_leaves { usize::MAX } else { WHOLE_GAME_STATES as usize };
            range::test(Task { deadline: share_of_time(task), ..task.at(task.root) }, range, may_estimate, most_states)?
        }
    };
    let mut outcome = testing_key_and_bounds(task, plan, tested, search)?;
    tested.range = Some(((range, may_estimate), task.root.to_vec(), is_proved));
    outcome.assumes.range = has_chance && !is_proved;
    Ok(outcome)
}

fn share_of_time<V>(task: &Task<V>) -> Deadline {
    Deadline::after(task.deadline.time_left().map(|time| time / TIME_SHARE))
}

fn testing_key_and_bounds<V: Score>(
    task: &mut Task<V>,
    plan: Plan,
    tested: &mut Tested,
    search: impl FnOnce(&mut Task<V>) -> Fallible<Outcome>,
) -> Fallible<Outcome> {
    let promises = plan.trusts(task.game.traits().promises());
    if task.depth.is_some() || !promises.any() {
        return search(task);
    }
    let deadline = share_of_time(task);
    let is_whole = tested.test(Task { deadline, ..task.at(task.root) }, promises)?;
    let mut outcome = search(task)?;
    tested.nodes_since += outcome.counts.nodes;
    if is_whole {
        outcome.assumes = Promises::default();
    } else if outcome.is_finished() && outcome.assumes.any() {
        let moves = outcome.counts.nodes / NODES_PER_SAMPLED_MOVE;
        sample::sample(&mut Comparison::new(task.at(task.root), promises), moves, 1)?;
    }
    Ok(outcome)
}

impl Tested {
    /// Tests all that play can reach from the task's root, or else a sample, and says whether it was all.
    fn test<V: Score>(&mut self, task: Task<V>, promises: Promises) -> Fallible<bool> {
        let Task { root, limits, .. } = task;
        if self.promises != promises || self.whole.len() > REMEMBERED_STATES {
            *self = Tested { promises, cycles: std::mem::take(&mut self.cycles), ..Tested::default() };
        }
        if self.whole.find(root).is_some() {
            return Ok(true);
        }
        if self.sampled.as_deref() == Some(root) {
            return Ok(false);
        }
        let mut comparison = Comparison::new(task, promises);
        let earned = LEAST_ATTEMPT + std::mem::take(&mut self.nodes_since) / NODES_PER_SAMPLED_MOVE;
        let allowed = if self.sampled_roots < FULL_ATTEMPTS { u64::MAX } else { earned };
        let most_states = allowed.min(WHOLE_GAME_STATES) as usize;
        if let Some(graph) = comparison.compare(&[(root, &[])], most_states)?.and_then(|mut all| all.pop()) {
            if graph.states() > comparison.affordable_states / 2 {
                // There is no room for a copy.
                self.whole = graph.trail.states;
            } else {
                (0..graph.states()).try_for_each(|node| self.whole.insert(graph.state(node), limits).map(drop))?;
            }
            return Ok(true);
        }
        sample::sample(&mut comparison, allowed.min(FIRST_SAMPLE_MOVES), 0)?;
        self.sampled_roots += 1;
        self.sampled = Some(root.to_vec());
        Ok(false)
    }
}
