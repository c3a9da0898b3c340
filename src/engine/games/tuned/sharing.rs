//! How threads share one tree (ABDADA).
//!
//! All search from the root, and each marks the states on its path that are taking long. Where one move is expected to
//! cut, a thread joins the move that another has marked. Where all will have to be tried, it leaves that one until
//! last. A thread that finds a state on its path answered by another goes back to there.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::super::halt::{Halted, Reason, Walked};
use super::super::score::Score;
use super::candidates::Choice;
use super::table::Fingerprint;
use super::worker::{Frame, Probe};

const COUNTERS: usize = 1 << 12;
/// The bits of a counter that count its marks.
const COUNT: u64 = (1 << 20) - 1;
/// A move that fails with less work than this, as the table measures it, says little about the other moves.
const SERIOUS_WORK: u32 = 5;
/// After this many serious failures, a state is expected to need all its moves tried.
const FAVOURITES_FAILURES: usize = 3;
const OTHERS_FAILURES: usize = 1;
/// How many of the next candidates a thread chooses among, which keeps a wide node's cost in step with its width.
const SHARED_CANDIDATES: usize = 64;

/// The states that threads are in.
#[derive(Default)]
pub struct Marks {
    /// Sums of marks, by fingerprint. There are none until there are several threads.
    counters: Vec<AtomicU64>,
    /// How often a thread has finished with a state that another was still in.
    finishes: AtomicU64,
}

/// A count of 1 under the state's own bits. A thread that took one state for another would join a move that nobody chose.
#[inline(always)]
fn mark(fingerprint: Fingerprint) -> u64 {
    fingerprint.0 & !COUNT | 1
}

impl Marks {
    pub fn start(&mut self) {
        self.counters.resize_with(COUNTERS, AtomicU64::default);
    }

    #[inline(always)]
    pub fn are_kept(&self) -> bool {
        !self.counters.is_empty()
    }

    #[inline(always)]
    fn counter(&self, fingerprint: Fingerprint) -> &AtomicU64 {
        &self.counters[fingerprint.0 as usize % COUNTERS]
    }

    #[inline(always)]
    fn is_busy(&self, fingerprint: Fingerprint) -> bool {
        let sum = self.counter(fingerprint).load(Relaxed);
        sum != 0 && sum == mark(fingerprint).wrapping_mul(sum & COUNT)
    }

    pub fn leave(&self, fingerprint: Fingerprint) {
        if self.counter(fingerprint).fetch_sub(mark(fingerprint), Relaxed) & COUNT > 1 {
            self.finishes.fetch_add(1, Relaxed);
        }
    }
}

impl Choice<'_> {
    /// Notes a move that has failed after this much `work`.
    #[inline(always)]
    pub fn count_failure(&mut self, work: u32) {
        self.serious_failures += usize::from(work >= SERIOUS_WORK);
    }
}

impl<V: Score> Probe<'_, V> {
    /// Picks the candidate to try at place `next`, and gives the player whom its answer is expected to suit.
    pub fn share_out(&mut self, choice: &Choice, next: usize) -> Option<usize> {
        let patience = match choice.frame.favourite {
            Some(favourite) if favourite == choice.mover => FAVOURITES_FAILURES,
            Some(_) | None => OTHERS_FAILURES,
        };
        let will_try_all = choice.serious_failures >= patience;
        let (marks, rest) = (&self.shared.marks, &mut self.worker.candidates[next..]);
        let shared = rest.len().min(SHARED_CANDIDATES);
        if marks.is_busy(rest[0].fingerprint) == will_try_all {
            let wanted = (1..shared).filter(|&place| marks.is_busy(rest[place].fingerprint) != will_try_all);
            if let Some(place) = wanted.max_by_key(|&place| rest[place].merit) {
                rest[..=place].rotate_right(1);
            }
        }
        if will_try_all { Some(1 - choice.mover) } else { choice.frame.favourite }
    }

    /// Tells other threads where this one is, and halts if one of them has answered a state on its path.
    pub fn keep_in_touch(&mut self) -> Walked<()> {
        let marks = &self.shared.marks;
        for frame in &self.worker.frames[self.marked..] {
            marks.counter(frame.fingerprint).fetch_add(mark(frame.fingerprint), Relaxed);
        }
        self.marked = self.worker.frames.len();
        let finishes = marks.finishes.load(Relaxed);
        if std::mem::replace(&mut self.finishes_seen, finishes) != finishes {
            for ply in 1..self.marked {
                let Frame { fingerprint, pivot, .. } = self.worker.frames[ply];
                if let Some(rank) = self.recall(self.shared.table.find(fingerprint), pivot) {
                    return Err(Halted::new(Reason::Overtaken { ply, rank }));
                }
            }
        }
        Ok(())
    }
}
