//! How well each move has done lately, anywhere in the tree.
//!
//! Threads that order moves alike meet the same states, and so save each other work. But counters that all of them
//! wrote at every node would travel between cores all the time, so each thread keeps a copy and settles up at times.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use super::super::ordering::{HISTORY_SLOTS, history_slot};

/// The most that a score can reach, either way.
pub const CEILING: i32 = 1 << 14;
/// One step takes a score this share of the way to the ceiling or the floor, so old results fade.
const STEPS_TO_CEILING: i32 = 256;

/// A finer name for a move than its id: the id, and the small changes that it makes to the state. It tells a stone
/// that is dropped onto the second row of a column from one that is dropped onto the fifth.
#[inline(always)]
pub fn footprint(id: u64, before: &[u64], after: &[u64]) -> u64 {
    const MOST_CHANGED_BITS: u32 = 2;
    before.iter().zip(after).fold(id, |print, (before, after)| {
        let change = before ^ after;
        let rest = (0..MOST_CHANGED_BITS).fold(change, |rest, _| rest & rest.wrapping_sub(1));
        print.rotate_left(21) ^ if rest == 0 { change } else { 0 }
    })
}

/// One thread's copy.
pub struct History {
    scores: Vec<i32>,
    is_changed: Vec<bool>,
    /// The slots that have changed since the last settling, with the scores that they had then.
    changed: Vec<(usize, i32)>,
}

impl History {
    pub fn new() -> History {
        History { scores: vec![0; HISTORY_SLOTS], is_changed: vec![false; HISTORY_SLOTS], changed: Vec::new() }
    }

    #[inline(always)]
    pub fn score(&self, mover: usize, footprint: u64) -> i64 {
        self.scores[history_slot(mover, footprint)].into()
    }

    /// Moves a score some `steps` up or down.
    #[inline(always)]
    pub fn nudge(&mut self, mover: usize, footprint: u64, steps: i32) {
        let slot = history_slot(mover, footprint);
        let score = &mut self.scores[slot];
        if !std::mem::replace(&mut self.is_changed[slot], true) {
            self.changed.push((slot, *score));
        }
        *score += (steps.signum() * CEILING - *score) * steps.abs().min(STEPS_TO_CEILING) / STEPS_TO_CEILING;
    }

    /// Adds this thread's changes to the `common` scores, and takes the others' changes to the same moves.
    pub fn settle_with(&mut self, common: &[AtomicI32]) {
        for (slot, before) in self.changed.drain(..) {
            let score = (common[slot].load(Relaxed) + self.scores[slot] - before).clamp(-CEILING, CEILING);
            common[slot].store(score, Relaxed);
            (self.scores[slot], self.is_changed[slot]) = (score, false);
        }
    }

    /// Settles, and takes the others' changes to every move.
    pub fn catch_up_with(&mut self, common: &[AtomicI32]) {
        self.settle_with(common);
        self.scores.iter_mut().zip(common).for_each(|(score, common)| *score = common.load(Relaxed));
    }
}
