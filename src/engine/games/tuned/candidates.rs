//! The children of a state that have to be searched, and their order.
//!
//! Before any is searched, all are previewed and looked up in the table, since one may settle the question for nothing.

use std::cmp::Reverse;

use super::super::game::Moves;
use super::super::score::Score;
use super::super::walk::below;
use super::policy::{self, Features, Row};
use super::pool::Mode;
use super::table::Fingerprint;
use super::worker::{Frame, Probe, Worker, better, decide, gain, gained};

/// Up to this many candidates are picked one at a time, since the first often cuts. More are sorted.
const MOST_UNSORTED: usize = 24;

/// What one point of `priority` is worth in the score when a game is being solved.
const PRIORITY_POINT: i32 = policy::SCORE_UNIT / 2;
/// The score is learnt deep in the tree, and a poor move near the root costs most. So until this many states of a ply
/// have been searched, a point of `priority` is worth far more there.
const FAMILIAR_STATES: u64 = 100;
const UNFAMILIAR_PRIORITY_POINT: i32 = 64 * PRIORITY_POINT;

/// How much there is to learn from a move that was not tried, and from one that failed without a search. A move that
/// failed at the same cost as the cut has 1.
const UNTRIED_IMPORTANCE: f32 = 0.15;
const GLANCED_IMPORTANCE: f32 = 0.05;
/// Each doubling of a cut's cost makes it this much more important, up to a limit.
const IMPORTANCE_PER_DOUBLING: f32 = 0.5;
const MOST_DOUBLINGS: u32 = 4;

// A merit has the ordinal in its low bits. Under a depth limit, killers and priority lie above the score.
const SCORE_SHIFT: u32 = 32;
const KILLER_SHIFT: u32 = 24;
const PRIORITY_SHIFT: u32 = 27;

#[derive(Clone, Copy)]
pub struct Candidate {
    /// Higher is tried first. No two of a state's candidates have the same.
    pub merit: i128,
    pub fingerprint: Fingerprint,
    pub ordinal: u32,
    pub row: Row,
    /// Once it has been tried, how many states were searched for it.
    pub cost: f32,
}

/// A state whose children are being tried.
pub struct Choice<'a> {
    pub state: &'a [u64],
    pub mover: usize,
    pub moves: &'a Moves,
    pub frame: &'a Frame,
    /// Where its candidates start among the worker's.
    pub first: usize,
    /// The best for the mover of the children that are settled.
    pub rank: i64,
    pub serious_failures: usize,
    pub features: Features,
}

impl Choice<'_> {
    #[inline(always)]
    pub fn offer(&mut self, rank: i64) {
        self.rank = better(self.mover, self.rank, rank);
    }
}

impl<V: Score> Probe<'_, V> {
    /// Settles the children that end the game, or whose `bounds` answer the question, and makes candidates of the rest.
    /// It gives a move that suits the mover if there is one, and prefers the best that ends the game.
    #[inline(always)]
    pub fn settle_by_preview(&mut self, choice: &mut Choice) -> Option<usize> {
        let Choice { moves, mover, frame, .. } = *choice;
        let (mut ending, mut bounded) = (None, None);
        for ordinal in 0..moves.len() {
            if let Some(preview) = moves.previews.get(ordinal) {
                let gain = gain(moves, ordinal);
                // Bounds that hold nothing are left for the search to refute.
                let bound = decide(preview.low, preview.high, frame.pivot.saturating_sub(gain));
                if let Some(bound) = bound.filter(|_| preview.low <= preview.high) {
                    let found = gained(bound, gain);
                    self.worker.walk.counts.nodes += 1;
                    if preview.is_over {
                        self.worker.walk.ending(V::from_rank(bound));
                    }
                    let suiting = if preview.is_over { &mut ending } else { &mut bounded };
                    if !self.suits(mover, found) {
                        choice.offer(found);
                    } else if suiting.is_none_or(|(_, best)| better(mover, best, found) != best) {
                        *suiting = Some((ordinal, found));
                    }
                    continue;
                }
            }
            self.worker.candidates.push(Candidate {
                merit: 0,
                fingerprint: Fingerprint::default(),
                ordinal: ordinal as u32,
                row: Row::default(),
                cost: 0.0,
            });
        }
        let (ordinal, found) = ending.or(bounded)?;
        choice.rank = found;
        Some(ordinal)
    }

    /// Starts to fetch the candidates' entries, which then arrive while the candidates are being rated.
    #[inline(always)]
    pub fn fingerprint(&mut self, choice: &Choice) {
        let Choice { moves, frame, first, .. } = *choice;
        for candidate in &mut self.worker.candidates[first..] {
            let key = moves.key(&moves.previews[candidate.ordinal as usize]);
            candidate.fingerprint = Fingerprint::of(key, self.question.mode as u64).at(below(frame.depth));
            self.shared.table.prefetch(candidate.fingerprint);
        }
    }

    /// Drops the candidates that the table answers, and gives one that suits the mover as soon as it sees it.
    #[inline(always)]
    pub fn settle_by_table(&mut self, choice: &mut Choice) -> Option<usize> {
        let mut kept = choice.first;
        for place in choice.first..self.worker.candidates.len() {
            let candidate = self.worker.candidates[place];
            let entry = self.shared.table.find(candidate.fingerprint);
            let gain = gain(choice.moves, candidate.ordinal as usize);
            let Some(bound) = self.recall(entry, choice.frame.pivot.saturating_sub(gain)) else {
                self.worker.candidates[kept] = candidate;
                kept += 1;
                continue;
            };
            self.worker.walk.counts.nodes += 1;
            self.worker.walk.counts.table_hits += 1;
            choice.offer(gained(bound, gain));
            if self.suits(choice.mover, choice.rank) {
                return Some(candidate.ordinal as usize);
            }
            choice.count_failure(entry.map_or(0, |entry| entry.work));
        }
        self.worker.candidates.truncate(kept);
        None
    }

    /// Gives each candidate its merit. The table's move comes first. When a game is being solved, a move with a far
    /// better score goes before one whose priority is a little higher. Under a depth limit priority decides, then
    /// killers, then the score.
    #[inline(always)]
    pub fn rate(&mut self, choice: &mut Choice, hint: Option<usize>) {
        let point = self.priority_point();
        let Worker { candidates, killers, walk, .. } = &mut *self.worker;
        let (candidates, policy) = (&mut candidates[choice.first..], self.shared.policy(self.question.mode));
        let has_rivals = candidates.len() > 1;
        if has_rivals {
            policy.describe(choice.state, choice.frame.last_moves, &mut choice.features);
        }
        for candidate in candidates.iter_mut() {
            let ordinal = candidate.ordinal as usize;
            let entry = &choice.moves.list[ordinal];
            candidate.row = Row::of(choice.mover, entry.id, choice.state, choice.moves.child(ordinal));
            if !has_rivals {
                return;
            }
            let priority = i128::from(entry.priority);
            let standing = match point {
                _ if hint == Some(ordinal) => i128::MAX >> (SCORE_SHIFT + 2),
                Some(point) => priority * i128::from(point),
                None => priority << PRIORITY_SHIFT | i128::from(killers.rank(walk.ply, entry.id)) << KILLER_SHIFT,
            };
            let score = policy.score(candidate.row, &choice.features);
            candidate.merit = (standing + i128::from(score)) << SCORE_SHIFT | i128::from(!candidate.ordinal);
        }
        if candidates.len() > MOST_UNSORTED {
            candidates.sort_unstable_by_key(|candidate| Reverse(candidate.merit));
        }
    }

    /// Counts a state of this ply, and gives what a point of `priority` is worth there if a game is being solved.
    #[inline(always)]
    fn priority_point(&mut self) -> Option<i32> {
        let Worker { states_by_ply, walk, .. } = &mut *self.worker;
        (self.question.mode == Mode::Exact).then(|| {
            if states_by_ply.len() <= walk.ply {
                states_by_ply.resize(walk.ply + 1, 0);
            }
            states_by_ply[walk.ply] += 1;
            if states_by_ply[walk.ply] < FAMILIAR_STATES { UNFAMILIAR_PRIORITY_POINT } else { PRIORITY_POINT }
        })
    }

    /// Brings the best of the candidates from `next` on to that place.
    #[inline(always)]
    pub fn pick(&mut self, next: usize) {
        let rest = &mut self.worker.candidates[next..];
        if rest.len() <= MOST_UNSORTED {
            rest.swap(0, best_of(rest));
        }
    }

    /// The candidate at `place` has cut. It gains on the runner-up, and on each that was tried before it by the share of
    /// the work that was wasted: a forcing move that fails quickly was still worth a try.
    #[inline(always)]
    pub fn learn(&mut self, choice: &Choice, place: usize) {
        let Worker { candidates, killers, walk, .. } = &mut *self.worker;
        let (failed, cutter, untried) =
            (&candidates[choice.first..place], &candidates[place], &candidates[place + 1..]);
        let entry = &choice.moves.list[cutter.ordinal as usize];
        if self.question.mode != Mode::Exact && !entry.noisy {
            killers.remember(walk.ply, entry.id);
        }
        let spent: f32 = failed.iter().fold(cutter.cost + 1.0, |spent, rival| spent + rival.cost);
        let weight = 1.0 + (spent as u32).ilog2().min(MOST_DOUBLINGS) as f32 * IMPORTANCE_PER_DOUBLING;
        let policy = self.shared.policy(self.question.mode);
        let mut gained = 0i16;
        let mut outdo = |rival: &Candidate, importance: f32| {
            let lead = ((cutter.merit - rival.merit) >> SCORE_SHIFT).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
            let dice = (choice.frame.fingerprint.0 as u8).wrapping_add(rival.ordinal as u8);
            let step = policy::step(lead, importance * weight, dice);
            if step > 0 {
                policy.nudge(rival.row, &choice.features, -step);
                gained = gained.saturating_add(step);
            }
        };
        for rival in failed.iter().rev().take(MOST_UNSORTED) {
            let wasted_share = rival.cost / (rival.cost + cutter.cost);
            outdo(rival, if rival.cost > 0.0 { 2.0 * wasted_share } else { GLANCED_IMPORTANCE });
        }
        if !untried.is_empty() {
            walk.counts.count_cut(choice.mover);
            outdo(&untried[best_of(&untried[..untried.len().min(MOST_UNSORTED)])], UNTRIED_IMPORTANCE);
        }
        if gained > 0 {
            policy.nudge(cutter.row, &choice.features, gained);
        }
    }
}

#[inline(always)]
fn best_of(candidates: &[Candidate]) -> usize {
    let mut best = (0, i128::MIN);
    for (place, candidate) in candidates.iter().enumerate() {
        best = std::hint::select_unpredictable(candidate.merit > best.1, (place, candidate.merit), best);
    }
    best.0
}
