//! One thread's null-window search: is a state's value at least the pivot?
//!
//! The answer is fail-soft: a rank at or above the pivot is a lower bound on the value, and one below it an upper
//! bound. Before any child is searched, all are previewed and looked up in the table, since one may settle the
//! question for nothing.
//!
//! A rank is always of what is still to come. So below a move with a reward the pivot is less by that reward, and the
//! table needs no score.
//!
//! Threads search the same tree. Each marks the states on its path that are taking long. Where all moves
//! will have to be tried, it leaves those that another has marked until last (as in ABDADA).

use std::cmp::Reverse;
use std::sync::atomic::Ordering::Relaxed;

use super::super::game::{Game, Horizon, Moves, Preview, Turn};
use super::super::halt::{Halt, Halted, Reason, Walked, false_bounds, false_promise};
use super::super::ordering::Killers;
use super::super::score::Score;
use super::super::walk::{UNLIMITED, Walk, Walker, below};
use super::history::{self, History, footprint};
use super::pool::{Answer, Mode, Question, Quota, Shared};
use super::table::{Entry, Fingerprint, Stored};
use crate::base::Limits;

const NODES_PER_POLL: u64 = 128;
const NODES_PER_SETTLING: u64 = 1024;
/// A move that fails with less work than this, as the table measures it, says little about the other moves.
const SERIOUS_WORK: u32 = 5;
/// After this many serious failures, a state is expected to need all its moves tried.
const FAVOURITES_FAILURES: usize = 3;
const OTHERS_FAILURES: usize = 1;
/// How many of the next candidates a thread chooses among, which keeps a wide node's cost in step with its width.
const SHARED_CANDIDATES: usize = 64;
/// What one point of `priority` is worth in history when a game is being solved, so that a move with a far better
/// record may go before one whose priority is a little higher.
const PRIORITY_WEIGHT: i64 = history::CEILING as i64 / 4;

/// A child that has to be searched.
#[derive(Clone, Copy)]
struct Candidate {
    ordinal: usize,
    fingerprint: Fingerprint,
    /// What history knows the move by.
    footprint: u64,
    /// Higher is tried first.
    merit: (bool, i64, u8, i64),
}

/// A state on the path.
#[derive(Clone, Copy)]
struct Frame {
    fingerprint: Fingerprint,
    depth: i32,
    pivot: i64,
    /// The player whom the answer is expected to suit, going by the moves that have failed on the way here.
    favourite: Option<usize>,
}

/// What a worker keeps from one question to the next.
pub struct Worker<V> {
    pub walk: Walk<V>,
    /// How often the depth limit has mattered, here or behind a table entry.
    pub horizons: u64,
    /// How many states it has added to the table.
    pub states_stored: u64,
    /// The most moves that a state has had.
    pub widest: u64,
    killers: Killers,
    pub history: History,
    /// The candidates of every state on the path.
    candidates: Vec<Candidate>,
    frames: Vec<Frame>,
}

impl<V: Score> Worker<V> {
    pub fn new(game: &dyn Game<V>, limits: &Limits) -> Worker<V> {
        Worker {
            walk: Walk::new(game, limits),
            horizons: 0,
            states_stored: 0,
            widest: 0,
            killers: Killers::default(),
            history: History::new(),
            candidates: Vec::new(),
            frames: Vec::new(),
        }
    }

    /// Answers `question`, unless the quota runs out or another thread is quicker.
    pub fn answer(&mut self, shared: &Shared, question: &Question, quota: Quota) -> Walked<Answer> {
        let horizons = self.horizons;
        let quota = Quota {
            nodes: quota.nodes.saturating_add(self.walk.counts.nodes),
            states: quota.states.saturating_add(self.states_stored),
        };
        let Question { state, fingerprint, depth, pivot, .. } = *question;
        self.walk.enter()?;
        let mut probe = Probe {
            worker: self,
            shared,
            question: *question,
            quota,
            next_poll: 0,
            next_settling: 0,
            marked: 0,
            finishes_seen: 0,
        };
        let (rank, best) = match depth {
            0 => (probe.leaf(state)?, None),
            _ => {
                let frame = Frame { fingerprint, depth, pivot, favourite: None };
                let entry = probe.look_up(frame);
                probe.search_frame(state, frame, entry)?
            }
        };
        Ok(Answer { rank, best, settled: self.horizons == horizons })
    }
}

/// A worker at work on one question.
pub struct Probe<'a, V> {
    pub worker: &'a mut Worker<V>,
    shared: &'a Shared,
    question: Question<'a>,
    quota: Quota,
    next_poll: u64,
    next_settling: u64,
    /// How many of the first frames are marked as busy.
    marked: usize,
    finishes_seen: u64,
}

impl<V: Score> Walker<V> for Probe<'_, V> {
    #[inline(always)]
    fn walk(&mut self) -> &mut Walk<V> {
        &mut self.worker.walk
    }
}

/// The better of two ranks for `mover`.
#[inline(always)]
pub fn better(mover: usize, first: i64, second: i64) -> i64 {
    if mover == 0 { first.max(second) } else { first.min(second) }
}

#[inline(always)]
pub fn worst(mover: usize) -> i64 {
    if mover == 0 { i64::MIN } else { i64::MAX }
}

/// The bound that answers the question for `pivot`, if one of these does.
#[inline(always)]
fn decide(low: i64, high: i64, pivot: i64) -> Option<i64> {
    if low >= pivot { Some(low) } else { (high < pivot).then_some(high) }
}

/// A move's reward. Only games whose values are Ints come here with any.
#[inline(always)]
pub fn gain(moves: &Moves, ordinal: usize) -> i64 {
    moves.rewards.get(ordinal).map_or(0, i64::from_payoff)
}

/// The rank of a move, from that of its child. The ends of the scale stand for no bound, and stay where they are.
#[inline(always)]
fn gained(rank: i64, gain: i64) -> i64 {
    if gain == 0 || rank == i64::MIN || rank == i64::MAX { rank } else { rank.saturating_add(gain) }
}

impl<V: Score> Probe<'_, V> {
    /// The rank of a move with this `gain`. `search` gives that of its child, and is run with the child's pivot.
    #[inline(always)]
    pub fn after_gain(&mut self, gain: i64, search: impl FnOnce(&mut Self) -> Walked<i64>) -> Walked<i64> {
        let pivot = self.question.pivot;
        self.question.pivot = pivot.saturating_sub(gain);
        let found = search(self);
        self.question.pivot = pivot;
        found.map(|found| gained(found, gain))
    }

    /// Whether `rank` is on the mover's side of the pivot.
    #[inline(always)]
    pub fn suits(&self, mover: usize, rank: i64) -> bool {
        (rank >= self.question.pivot) == (mover == 0)
    }

    /// What the table's `entry` answers for `pivot`, if anything.
    #[inline(always)]
    fn recall(&mut self, entry: Option<Entry>, pivot: i64) -> Option<i64> {
        let entry = entry?;
        let rank = decide(entry.low, entry.high, pivot)?;
        self.worker.horizons += u64::from(!entry.settled);
        Some(rank)
    }

    /// What the table knows of a state. If that is nothing, the search to one depth less may have left a move to try,
    /// or bounds that no depth can change.
    #[inline(always)]
    fn look_up(&mut self, Frame { fingerprint, depth, .. }: Frame) -> Option<Entry> {
        let table = &self.shared.table;
        let entry = table.find(fingerprint);
        if entry.is_some() || depth == UNLIMITED || depth == 1 {
            return entry;
        }
        let shallower = table.find(fingerprint.at(depth).at(depth - 1))?;
        if !shallower.settled {
            return Some(Entry { low: i64::MIN, high: i64::MAX, ..shallower });
        }
        self.worker.states_stored += u64::from(table.store(fingerprint, shallower) == Stored::New);
        Some(shallower)
    }

    /// Counts a state as entered, and halts if this worker must stop.
    #[inline(always)]
    pub fn enter(&mut self) -> Walked<()> {
        self.worker.walk.enter()?;
        if self.worker.walk.counts.nodes >= self.next_poll {
            self.poll()?;
        }
        Ok(())
    }

    #[inline(always)]
    fn search(&mut self, state: &[u64], frame: Frame) -> Walked<i64> {
        self.enter()?;
        if frame.depth == 0 {
            return self.leaf(state);
        }
        // A sibling's search, or another thread, may have got here since the preview.
        let entry = self.look_up(frame);
        if let Some(rank) = self.recall(entry, frame.pivot) {
            self.worker.walk.counts.table_hits += 1;
            return Ok(rank);
        }
        Ok(self.search_frame(state, frame, entry)?.0)
    }

    /// Searches the children of a state, and keeps the result in the table.
    fn search_frame(&mut self, state: &[u64], frame: Frame, entry: Option<Entry>) -> Walked<(i64, Option<usize>)> {
        let (nodes, horizons) = (self.worker.walk.counts.nodes, self.worker.horizons);
        let (ply, first_candidate) = (self.worker.frames.len(), self.worker.candidates.len());
        let promises = self.question.mode == Mode::Exact;
        let mut best = None;
        self.worker.frames.push(frame);
        let result = self.descend_by(
            state,
            frame.depth,
            // The children of the last level are judged one at a time, as they are needed.
            |game, moves| {
                if frame.depth == 1 {
                    Ok(game.expand_described(state, moves)?)
                } else {
                    game.preview(state, promises, moves)
                }
            },
            |probe, turn, level| match turn {
                Turn::Player(mover) => {
                    let hint = entry.and_then(|entry| entry.best);
                    probe.choose(state, mover, &level.moves, frame, hint, &mut best)
                }
                _ => Ok(probe.worker.walk.utility(state)?.value.rank()),
            },
        );
        self.worker.frames.pop();
        self.worker.candidates.truncate(first_candidate);

        let (low, high) = match result {
            Ok(rank) if rank >= self.question.pivot => (rank, i64::MAX),
            Ok(rank) => (i64::MIN, rank),
            // The move in hand is kept, so that a search that was paused goes on where it was.
            Err(_) => (i64::MIN, i64::MAX),
        };
        let work = (self.worker.walk.counts.nodes - nodes + 1).ilog2() + 1;
        let settled = self.worker.horizons == horizons;
        let entry = Entry { low, high, settled, best, work };
        let stored = self.shared.table.store(frame.fingerprint, entry);
        self.worker.states_stored += u64::from(stored == Stored::New);
        if self.marked > ply {
            self.marked = ply;
            self.shared.leave(frame.fingerprint);
        }
        match result {
            _ if stored == Stored::Contradicted => Err(false_promise(self.worker.walk.game.traits()).into()),
            Ok(rank) => Ok((rank, best)),
            Err(halt) => match halt.reason {
                Reason::Overtaken { ply: answered, rank } if answered == ply => Ok((rank, None)),
                _ => Err(halt),
            },
        }
    }

    /// The mover's best rank. `best` is left at the move that suits the mover, or that was in hand at a halt.
    #[inline(always)]
    fn choose(
        &mut self,
        state: &[u64],
        mover: usize,
        moves: &Moves,
        frame: Frame,
        hint: Option<usize>,
        best: &mut Option<usize>,
    ) -> Walked<i64> {
        let (first, depth) = (self.worker.candidates.len(), below(frame.depth));
        let (mut rank, mut failures) = (worst(mover), 0);
        self.worker.widest = self.worker.widest.max(moves.len() as u64);
        *best = self.settle_by_preview(mover, moves, depth, &mut rank, &mut failures);
        if best.is_some() {
            return Ok(rank);
        }
        self.order(state, mover, moves, hint, first);

        let patience = match frame.favourite {
            None => 1,
            Some(favourite) if favourite == mover => FAVOURITES_FAILURES,
            Some(_) => OTHERS_FAILURES,
        };
        for next in first..self.worker.candidates.len() {
            let will_try_all = failures >= patience;
            if self.shared.is_parallel() {
                self.share_out(next, will_try_all);
            }
            let Candidate { ordinal, fingerprint, .. } = self.worker.candidates[next];
            let favourite = if will_try_all { Some(1 - mover) } else { frame.favourite };
            let nodes = self.worker.walk.counts.nodes;
            *best = Some(ordinal);
            let found = self
                .after_gain(gain(moves, ordinal), |probe| {
                    let frame = Frame { fingerprint, depth, pivot: probe.question.pivot, favourite };
                    let found = probe.search(moves.child(ordinal), frame)?;
                    probe.within_bounds(found, moves, ordinal)
                })
                .map_err(|halt| halt.through(ordinal))?;
            if self.suits(mover, found) {
                self.remember_cut(mover, moves, first..next + 1);
                return Ok(found);
            }
            rank = better(mover, rank, found);
            failures += usize::from((self.worker.walk.counts.nodes - nodes) >> (SERIOUS_WORK - 1) > 0);
        }
        *best = None;
        Ok(rank)
    }

    /// Picks the candidate to try at place `next`. Where every move will have to be tried, threads take different ones.
    /// Where one is expected to cut, they help each other with the same one.
    #[inline(always)]
    fn share_out(&mut self, next: usize, will_try_all: bool) {
        let rest = &mut self.worker.candidates[next..];
        if let Some(place) = rest
            .iter()
            .take(SHARED_CANDIDATES)
            .position(|candidate| self.shared.is_busy(candidate.fingerprint) != will_try_all)
        {
            rest[..=place].rotate_right(1);
        }
    }

    /// Settles the children that need no search into `rank`, and makes candidates of the rest. It gives a move that
    /// suits the mover as soon as it sees one, and looks first for the best that ends the game.
    #[inline(always)]
    fn settle_by_preview(
        &mut self,
        mover: usize,
        moves: &Moves,
        depth: i32,
        rank: &mut i64,
        failures: &mut usize,
    ) -> Option<usize> {
        let first = self.worker.candidates.len();
        let mut suiting = None;
        let mut settled = 0;
        for (ordinal, preview) in moves.previews.iter().enumerate() {
            if preview.is_over {
                self.worker.walk.ending(V::from_rank(preview.low));
                settled += 1;
                let result = gained(preview.low, gain(moves, ordinal));
                if self.suits(mover, result) && (suiting.is_none() || better(mover, *rank, result) != *rank) {
                    suiting = Some(ordinal);
                }
                *rank = better(mover, *rank, result);
            }
        }
        self.worker.walk.counts.nodes += settled;
        if suiting.is_some() {
            return suiting;
        }

        for ordinal in 0..moves.len() {
            let mut fingerprint = Fingerprint::default();
            if let Some(preview) = moves.previews.get(ordinal) {
                if preview.is_over {
                    continue;
                }
                // Bounds that hold nothing are left for the search to refute.
                let gain = gain(moves, ordinal);
                let bound = decide(preview.low, preview.high, self.question.pivot.saturating_sub(gain));
                if let Some(bound) = bound.filter(|_| preview.low <= preview.high) {
                    let bound = gained(bound, gain);
                    self.worker.walk.counts.nodes += 1;
                    *rank = better(mover, *rank, bound);
                    if self.suits(mover, bound) {
                        return Some(ordinal);
                    }
                    continue;
                }
                fingerprint = Fingerprint::of(moves.key(preview), self.question.mode as u64).at(depth);
            }
            let candidate = Candidate { ordinal, fingerprint, footprint: 0, merit: (false, 0, 0, 0) };
            self.worker.candidates.push(candidate);
        }
        if depth == 0 {
            return None;
        }

        self.worker.candidates[first..].iter().for_each(|candidate| self.shared.table.touch(candidate.fingerprint));
        let mut kept = first;
        for index in first..self.worker.candidates.len() {
            let candidate = self.worker.candidates[index];
            let entry = self.shared.table.find(candidate.fingerprint);
            let gain = gain(moves, candidate.ordinal);
            let Some(bound) = self.recall(entry, self.question.pivot.saturating_sub(gain)) else {
                self.worker.candidates[kept] = candidate;
                kept += 1;
                continue;
            };
            self.worker.walk.counts.nodes += 1;
            self.worker.walk.counts.table_hits += 1;
            let bound = gained(bound, gain);
            *rank = better(mover, *rank, bound);
            if self.suits(mover, bound) {
                return Some(candidate.ordinal);
            }
            *failures += usize::from(entry.is_some_and(|entry| entry.work >= SERIOUS_WORK));
        }
        self.worker.candidates.truncate(kept);
        None
    }

    /// Sorts the candidates from `first` on: the table's move, then by priority, killers and history.
    #[inline(always)]
    fn order(&mut self, state: &[u64], mover: usize, moves: &Moves, hint: Option<usize>, first: usize) {
        let Worker { candidates, killers, history, walk, .. } = &mut *self.worker;
        for candidate in &mut candidates[first..] {
            let entry = &moves.list[candidate.ordinal];
            candidate.footprint = footprint(entry.id, state, moves.child(candidate.ordinal));
            let (is_hint, score) = (hint == Some(candidate.ordinal), history.score(mover, candidate.footprint));
            candidate.merit = match self.question.mode {
                Mode::Exact => {
                    (is_hint, entry.priority.saturating_mul(PRIORITY_WEIGHT).saturating_add(score), 0, entry.priority)
                }
                _ => (is_hint, entry.priority, killers.rank(walk.ply, entry.id), score),
            };
        }
        candidates[first..].sort_by_key(|candidate| Reverse(candidate.merit));
    }

    /// The last of the `tried` candidates has cut. It gains what the others lose.
    #[inline(always)]
    fn remember_cut(&mut self, mover: usize, moves: &Moves, tried: std::ops::Range<usize>) {
        let Worker { candidates, killers, history, walk, .. } = &mut *self.worker;
        if tried.end < candidates.len() {
            walk.counts.count_cut(mover);
        }
        let Some((cutter, failed)) = candidates[tried].split_last() else { return };
        if self.question.mode != Mode::Exact && !moves.list[cutter.ordinal].noisy {
            killers.remember(walk.ply, moves.list[cutter.ordinal].id);
        }
        history.nudge(mover, cutter.footprint, failed.len().max(1) as i32);
        failed.iter().for_each(|candidate| history.nudge(mover, candidate.footprint, -1));
    }

    /// Checks a child's result against its `bounds`.
    #[inline(always)]
    fn within_bounds(&mut self, found: i64, moves: &Moves, ordinal: usize) -> Walked<i64> {
        match moves.previews.get(ordinal) {
            Some(preview) => {
                confine(&mut *self.worker.walk.game, moves.child(ordinal), preview, found, self.question.pivot)
            }
            None => Ok(found),
        }
    }

    /// A state at or past the depth limit.
    fn leaf(&mut self, state: &[u64]) -> Walked<i64> {
        if self.question.quiescence {
            return self.quiesce(state, 0);
        }
        match self.worker.walk.game.horizon(state)? {
            Horizon::Over(utility) => Ok(self.worker.walk.ending(utility).value.rank()),
            Horizon::Estimate(estimate, _) => Ok(self.estimate(estimate)),
            Horizon::Chance => unreachable!("a game with chance is searched by alpha-beta"),
        }
    }

    /// An estimate, as the question's mode sees it.
    #[inline(always)]
    pub fn estimate(&mut self, estimate: V) -> i64 {
        self.worker.horizons += 1;
        let rank = self.worker.walk.estimate(estimate).value.rank();
        match self.question.mode {
            Mode::Pessimistic => i64::MIN,
            Mode::Optimistic => i64::MAX,
            Mode::Exact | Mode::Heuristic => rank,
        }
    }

    /// Halts if the quota is used up or the work has become needless, and tells other threads where this one is.
    #[cold]
    fn poll(&mut self) -> Walked<()> {
        let nodes = self.worker.walk.counts.nodes;
        self.next_poll = nodes + NODES_PER_POLL;
        if nodes >= self.quota.nodes || self.worker.states_stored >= self.quota.states || self.shared.is_done() {
            return Err(Halted::new(Reason::Paused));
        }
        if !self.shared.is_parallel() {
            return Ok(());
        }
        if nodes >= self.next_settling {
            self.next_settling = nodes + NODES_PER_SETTLING;
            self.worker.history.settle_with(&self.shared.history);
        }
        self.worker.frames[self.marked..].iter().for_each(|frame| self.shared.enter(frame.fingerprint));
        self.marked = self.worker.frames.len();
        let finishes = self.shared.finishes.load(Relaxed);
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

/// Narrows the bound `found` on the value of `state` by what its preview promised, unless it breaks that promise.
#[inline(always)]
pub fn confine<V: Score>(
    game: &mut dyn Game<V>,
    state: &[u64],
    preview: &Preview,
    found: i64,
    pivot: i64,
) -> Walked<i64> {
    let is_lower_bound = found >= pivot;
    let is_breach = if is_lower_bound { found > preview.high } else { found < preview.low };
    if is_breach || preview.low > preview.high {
        return Err(breach(game, state, found, is_lower_bound));
    }
    Ok(found.clamp(preview.low, preview.high))
}

#[cold]
fn breach<V: Score>(game: &mut dyn Game<V>, state: &[u64], found: i64, is_lower_bound: bool) -> Halt {
    let side = if is_lower_bound { "at least" } else { "at most" };
    false_bounds(game, state, &format!("its value is {side} {}", V::from_rank(found).to_payoff())).into()
}
