//! A look over the states that play can reach, for the cycles that a search which cuts or samples might not meet.
//!
//! It is breadth first while that is cheap, which covers a small game whole. Then it dives, a narrow beam at a time and
//! backing up where play ends, so that a way round is not missed for being long. Long plays are what cycles make, so the
//! deeper it gets the longer it may go on.

use std::cmp::Reverse;
use std::collections::VecDeque;

use super::game::Moves;
use super::plan::Task;
use super::score::Score;
use crate::base::Fallible;
use crate::engine::StateSet;

/// How many states a dive follows side by side: those that differ least from the root.
const BEAM_WIDTH: usize = 16;
/// A dive makes one move for this many of the breadth-first part.
const DIVE_SHARE: u64 = 4;
/// Past this many moves a play is long, and each further move earns a dive [`MOVES_PER_LEVEL`].
const LONG_PLAY: usize = 1 << 8;
const MOVES_PER_LEVEL: u64 = 1 << 8;
/// A dive is given up when the states that its moves have made come to this many words.
const DIVE_WORDS: usize = 1 << 24;
/// How many states are expanded between two looks at the free memory.
const STATES_PER_MEMORY_CHECK: usize = 1 << 12;
/// About what a state costs beyond its words, here and in a graph that is made of the same states.
const STATE_OVERHEAD_BYTES: usize = 128;

/// What a dive that has made plays of this `length` may spend, after a breadth-first part of `most_moves`.
pub fn dive_moves(most_moves: u64, length: usize) -> u64 {
    most_moves / DIVE_SHARE + length.saturating_sub(LONG_PLAY) as u64 * MOVES_PER_LEVEL
}

/// Whether a dive whose moves have made this many `words` of states must stop, however deep it is.
pub fn is_dive_spent(words: usize) -> bool {
    words >= DIVE_WORDS
}

#[derive(Default)]
pub struct Survey {
    pub seen: StateSet,
    /// For each state, the length of the play by which it was first reached.
    depths: Vec<u32>,
    is_expanded: Vec<bool>,
    /// Some move leads to the task's root, which ends the survey unless it started there.
    pub meets_root: bool,
    /// Some move leads to a state that was reached no later than its own. Every cycle has such a move.
    pub steps_back: bool,
    /// Every state was seen.
    pub is_whole: bool,
    moves_made: u64,
    words_made: usize,
    expansions: usize,
}

impl Survey {
    /// Looks at what play can reach from `start`, breadth first for about `most_moves`.
    pub fn from<V: Score>(mut task: Task<V>, start: &[u64], most_moves: u64) -> Fallible<Survey> {
        let mut survey = Survey { meets_root: start == task.root, ..Survey::default() };
        let seeks_root = !survey.meets_root;
        let (mut moves, mut found) = (Moves::default(), Vec::new());
        let mut waiting = VecDeque::from_iter(survey.reach(start, 0, &task)?);
        let mut expand = |survey: &mut Survey, task: &mut Task<V>, number: u32, found: &mut Vec<u32>| {
            let goes_on = survey.expand(task, number as usize, &mut moves, found)?;
            Fallible::Ok(goes_on && !(seeks_root && survey.meets_root))
        };
        while survey.moves_made < most_moves
            && let Some(number) = waiting.pop_front()
        {
            if !expand(&mut survey, &mut task, number, &mut found)? {
                return Ok(survey);
            }
            waiting.extend(found.drain(..));
        }

        (survey.moves_made, survey.words_made) = (0, 0);
        let (mut stack, mut deepest) = (Vec::new(), 0);
        found = waiting.into();
        while !(found.is_empty() && stack.is_empty()) {
            let depth = |number: u32| survey.depths[number as usize] as usize;
            let reached = found.iter().map(|&number| depth(number)).max().unwrap_or(0);
            let is_spent = reached <= deepest && survey.moves_made >= dive_moves(most_moves, deepest);
            if is_spent || is_dive_spent(survey.words_made) {
                return Ok(survey);
            }
            deepest = deepest.max(reached);
            found.sort_by_cached_key(|&number| {
                (depth(number), Reverse(bits_apart(survey.seen.get(number as usize), task.root)))
            });
            stack.append(&mut found);
            for number in stack.drain(stack.len().saturating_sub(BEAM_WIDTH)..) {
                if !expand(&mut survey, &mut task, number, &mut found)? {
                    return Ok(survey);
                }
            }
        }
        Ok(Survey { is_whole: true, ..survey })
    }

    /// Whether the moves of `state` were followed.
    pub fn has_expanded(&self, state: &[u64]) -> bool {
        self.seen.find(state).is_some_and(|number| self.is_expanded[number])
    }

    /// The number of `state`, if it is new.
    fn reach<V>(&mut self, state: &[u64], depth: u32, task: &Task<V>) -> Fallible<Option<u32>> {
        let (number, is_new) = self.seen.insert(state, task.limits)?;
        if is_new {
            self.depths.push(depth);
            self.is_expanded.push(false);
        }
        self.steps_back |= self.depths[number] < depth;
        Ok(is_new.then_some(number as u32))
    }

    /// Adds a state's new children to `found`, unless time or memory has run short. Says whether it did.
    fn expand<V: Score>(
        &mut self,
        task: &mut Task<V>,
        number: usize,
        moves: &mut Moves,
        found: &mut Vec<u32>,
    ) -> Fallible<bool> {
        task.limits.check()?;
        self.expansions += 1;
        let held = self.seen.len() * (2 * size_of_val(task.root) + STATE_OVERHEAD_BYTES);
        let is_checked = self.expansions.is_multiple_of(STATES_PER_MEMORY_CHECK);
        if task.deadline.poll() || (is_checked && held > task.limits.memory_left() / 2) {
            return Ok(false);
        }
        // A rule that fails is left for the search to meet, if it goes there. Play does not go on from such a state.
        if task.game.expand(self.seen.get(number), moves).is_err() {
            return task.limits.check().map(|()| true);
        }
        self.is_expanded[number] = true;
        for child in moves.possible().map(|ordinal| moves.child(ordinal)) {
            self.meets_root |= child == task.root;
            match self.reach(child, self.depths[number] + 1, task) {
                Ok(new) => found.extend(new),
                Err(_) => return task.limits.check().map(|()| false),
            }
        }
        self.moves_made += moves.len() as u64;
        self.words_made += moves.words.len();
        Ok(true)
    }
}

fn bits_apart(one: &[u64], other: &[u64]) -> usize {
    let shared: usize = one.iter().zip(other).map(|(one, other)| (one ^ other).count_ones() as usize).sum();
    shared + one.len().abs_diff(other.len()) * u64::BITS as usize
}
