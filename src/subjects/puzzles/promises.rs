//! When a puzzle's costs and promises are tested: all of a small puzzle before its search, and of a large one the states
//! around its start and then those around the goal that was found.

use std::sync::Arc;

use super::replay::Replay;
use super::space::Space;
use crate::base::{Deadline, Fallible, Limits};
use crate::compile::kernel::Kernel;
use crate::engine::StateSet;
use crate::engine::puzzles::promises::{Verdict, test};
use crate::engine::puzzles::{Allowance, Flaw, Outcome, Promises};

/// A puzzle of at most this many states is tested whole.
const WHOLE_STATES: u64 = 100_000;
/// After this many starts have proved too large for that, a loop of small searches pays only for samples.
const FULL_ATTEMPTS: u32 = 4;
const LEAST_SAMPLE: u64 = 1 << 11;
/// The sample around the goal has one state for this many of the search's.
const STATES_PER_SAMPLED: u64 = 32;
/// It begins this many moves before the goal, which may have no moves of its own.
const MOVES_BEFORE_GOAL: usize = 3;
/// A search with a `time` gives at most one part in this many of it to the test that comes first.
const TIME_SHARE: u32 = 4;

/// What has been tested of the last puzzle, so that a loop of searches does not test it again.
#[derive(Default)]
pub struct Tested {
    kernel: Option<Arc<Kernel>>,
    /// All that these states can reach keeps these promises.
    whole: (StateSet, Promises),
    sampled_starts: u32,
}

impl Tested {
    /// Whether every state that the start can reach has been tested.
    pub fn before_search(
        &mut self,
        space: &mut Space,
        replay: &mut Replay,
        promises: Promises,
        deadline: Deadline,
        limits: &Limits,
    ) -> Fallible<bool> {
        if promises == Promises::default() && space.traits.shared_cost.is_some() {
            return Ok(true);
        }
        if self.kernel.as_ref().is_none_or(|kernel| !Arc::ptr_eq(kernel, &space.kernel)) {
            *self = Tested { kernel: Some(space.kernel.clone()), ..Tested::default() };
        }
        let start = space.start.clone();
        if self.whole.1.covers(promises) && self.whole.0.find(&start).is_some() {
            return Ok(true);
        }
        let states = if self.sampled_starts < FULL_ATTEMPTS { WHOLE_STATES } else { LEAST_SAMPLE };
        let deadline = Deadline::after(deadline.time_left().map(|time| time / TIME_SHARE));
        match test(space, &start, promises, Allowance { states, deadline }, limits)? {
            Verdict::Broken(flaw) => Err(replay.flaw(flaw)),
            Verdict::Kept(states) => {
                self.whole = (states, promises);
                Ok(true)
            }
            Verdict::Sampled => {
                self.sampled_starts = self.sampled_starts.saturating_add(1);
                Ok(false)
            }
        }
    }
}

/// Tests the states around the end of a search's line.
pub fn around_goal(
    space: &mut Space,
    replay: &mut Replay,
    promises: Promises,
    found: &Outcome,
    limits: &Limits,
) -> Fallible<()> {
    let approach = &found.choices[..found.choices.len().saturating_sub(MOVES_BEFORE_GOAL)];
    let allowance = Allowance::of((found.states / STATES_PER_SAMPLED).clamp(LEAST_SAMPLE, WHOLE_STATES));
    let start = space.after(approach)?;
    let Verdict::Broken(mut flaw) = test(space, &start, promises, allowance, limits)? else { return Ok(()) };
    let lines = match &mut flaw {
        Flaw::Cost(state) | Flaw::Overestimate { state, .. } => vec![state],
        Flaw::Key { near, far, .. } => vec![near, far],
    };
    lines.into_iter().for_each(|line| *line = [approach, line].concat());
    Err(replay.flaw(flaw))
}
