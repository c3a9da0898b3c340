//! One thread's null-window search: is a state's value at least the pivot?
//!
//! The answer is fail-soft: a rank at or above the pivot is a lower bound on the value, and one below it an upper
//! bound.
//!
//! A rank is always of what is still to come. So below a move with a reward the pivot is less by that reward, and the
//! table needs no score.

use super::super::game::{Game, Horizon, Moves, Preview, Turn};
use super::super::halt::{Halt, Halted, Reason, Walked, false_bounds, false_promise};
use super::super::ordering::Killers;
use super::super::score::Score;
use super::super::walk::{UNLIMITED, Walk, Walker, below};
use super::candidates::{Candidate, Choice};
use super::policy::{Features, Row};
use super::pool::{Answer, Mode, Question, Quota, Shared};
use super::table::{Entry, Fingerprint, Stored};
use crate::base::Limits;

/// Threads repeat each other's work until they see each other's marks, so this is small.
const NODES_PER_POLL: u64 = 32;
/// A search with fewer nodes than this is not worth making [`Game::finish`] ready for.
const NODES_BEFORE_THREATS: u64 = if cfg!(test) { 0 } else { 1 << 18 };

/// A state on the path.
#[derive(Clone, Copy)]
pub struct Frame {
    pub fingerprint: Fingerprint,
    pub depth: i32,
    pub pivot: i64,
    /// The player whom the answer is expected to suit, going by the moves that have failed on the way here.
    pub favourite: Option<usize>,
    /// The moves that led here, the last first.
    pub last_moves: [Row; 2],
}

/// What the search of a state has come upon, besides its rank.
#[derive(Default)]
struct Finding {
    /// The move that suits the mover, or that was in hand at a halt.
    best: Option<usize>,
    /// The move to try first the next time, if none suits the mover.
    fallback: Option<usize>,
    /// The id of that move, if it ends the game.
    finisher: Option<u64>,
}

/// What a worker keeps from one question to the next.
pub struct Worker<V> {
    pub walk: Walk<V>,
    /// How often the depth limit has mattered, here or behind a table entry.
    pub horizons: u64,
    /// How many of the table's slots it has filled.
    pub slots_filled: u64,
    /// How many states it has searched, other than those that are won in one move.
    searched: u64,
    /// The most moves that a state has had.
    pub widest: u64,
    pub killers: Killers,
    /// How many states the solver has searched at each ply.
    pub states_by_ply: Vec<u64>,
    /// The candidates of every state on the path.
    pub candidates: Vec<Candidate>,
    pub frames: Vec<Frame>,
}

impl<V: Score> Worker<V> {
    pub fn new(game: &dyn Game<V>, limits: &Limits) -> Worker<V> {
        Worker {
            walk: Walk::new(game, limits),
            horizons: 0,
            slots_filled: 0,
            searched: 0,
            states_by_ply: Vec::new(),
            widest: 0,
            killers: Killers::default(),
            candidates: Vec::new(),
            frames: Vec::new(),
        }
    }

    /// Answers `question`, unless the quota runs out or another thread is quicker.
    pub fn answer(&mut self, shared: &Shared, question: &Question, quota: Quota) -> Walked<Answer> {
        let horizons = self.horizons;
        let quota = Quota {
            nodes: quota.nodes.saturating_add(self.walk.counts.nodes),
            slots: quota.slots.saturating_add(self.slots_filled),
        };
        let Question { state, fingerprint, depth, pivot, .. } = *question;
        self.walk.enter()?;
        let mut probe =
            Probe { worker: self, shared, question: *question, quota, next_poll: 0, marked: 0, finishes_seen: 0 };
        let (rank, best) = match depth {
            0 => (probe.leaf(state)?, None),
            _ => {
                let frame = Frame { fingerprint, depth, pivot, favourite: None, last_moves: Default::default() };
                let (entry, mut finding) = (probe.look_up(&frame), Finding::default());
                (probe.search_frame(state, &frame, entry, &mut finding)?, finding.best)
            }
        };
        Ok(Answer { rank, best, settled: self.horizons == horizons })
    }
}

/// A worker at work on one question.
pub struct Probe<'a, V> {
    pub worker: &'a mut Worker<V>,
    pub shared: &'a Shared,
    pub question: Question<'a>,
    quota: Quota,
    next_poll: u64,
    /// How many of the first frames are marked as busy.
    pub marked: usize,
    pub finishes_seen: u64,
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
pub fn decide(low: i64, high: i64, pivot: i64) -> Option<i64> {
    if low >= pivot { Some(low) } else { (high < pivot).then_some(high) }
}

/// A move's reward. Only games whose values are Ints come here with any.
#[inline(always)]
pub fn gain(moves: &Moves, ordinal: usize) -> i64 {
    moves.rewards.get(ordinal).map_or(0, i64::from_payoff)
}

/// The rank of a move, from that of its child. The ends of the scale stand for no bound, and stay where they are.
#[inline(always)]
pub fn gained(rank: i64, gain: i64) -> i64 {
    if gain == 0 || rank == i64::MIN || rank == i64::MAX { rank } else { rank.saturating_add(gain) }
}

/// The measure of a search of so many `nodes` in the table.
#[inline(always)]
fn work_of(nodes: u64) -> u32 {
    (nodes + 1).ilog2() + 1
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
    pub fn recall(&mut self, entry: Option<Entry>, pivot: i64) -> Option<i64> {
        let entry = entry?;
        let rank = decide(entry.low, entry.high, pivot)?;
        self.worker.horizons += u64::from(!entry.settled);
        Some(rank)
    }

    /// What the table knows of a state. If that is nothing, the search to one depth less may have left a move to try,
    /// or bounds that no depth can change.
    #[inline(always)]
    fn look_up(&mut self, &Frame { fingerprint, depth, .. }: &Frame) -> Option<Entry> {
        let table = &self.shared.table;
        let entry = table.find(fingerprint);
        if entry.is_some() || depth == UNLIMITED || depth == 1 {
            return entry;
        }
        let shallower = table.find(fingerprint.at(depth).at(depth - 1))?;
        if !shallower.settled {
            return Some(Entry { low: i64::MIN, high: i64::MAX, ..shallower });
        }
        self.worker.slots_filled += table.store(fingerprint, shallower).new_slots();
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

    /// The rank of a child. If one move has ended the game after a sibling, that is the `threat`: most moves do nothing
    /// about it, and it refutes them without a look at the other replies.
    #[inline(always)]
    fn search(&mut self, state: &[u64], frame: &Frame, threat: &mut Option<u64>) -> Walked<i64> {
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
        if let Some(id) = *threat
            && let Some((mover, result)) = self.worker.walk.game.finish(state, id)
            && self.suits(mover, result.rank())
        {
            self.worker.walk.counts.nodes += 1;
            return Ok(self.worker.walk.ending(result).value.rank());
        }
        let mut finding = Finding::default();
        let rank = self.search_frame(state, frame, entry, &mut finding)?;
        if self.worker.walk.counts.nodes > NODES_BEFORE_THREATS {
            *threat = finding.finisher.or(*threat);
        }
        Ok(rank)
    }

    /// Searches the children of a state, and keeps the result in the table.
    fn search_frame(
        &mut self,
        state: &[u64],
        frame: &Frame,
        entry: Option<Entry>,
        finding: &mut Finding,
    ) -> Walked<i64> {
        let (nodes, horizons) = (self.worker.walk.counts.nodes, self.worker.horizons);
        let (ply, first) = (self.worker.frames.len(), self.worker.candidates.len());
        let promises = self.question.mode == Mode::Exact;
        self.worker.frames.push(*frame);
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
            |probe, turn, level| {
                let Turn::Player(mover) = turn else { return Ok(probe.worker.walk.utility(state)?.value.rank()) };
                let mut choice = Choice {
                    state,
                    mover,
                    moves: &level.moves,
                    frame,
                    first,
                    rank: worst(mover),
                    serious_failures: 0,
                    features: Features::NONE,
                };
                probe.choose(&mut choice, entry, finding).map(|()| choice.rank)
            },
        );
        self.worker.frames.pop();
        self.worker.candidates.truncate(first);

        let (low, high) = match result {
            // A win in one is found again about as quickly as it is looked up. No child was entered, so there is no mark.
            Ok(_) if finding.finisher.is_some() => return result,
            Ok(rank) if rank >= frame.pivot => (rank, i64::MAX),
            Ok(rank) => (i64::MIN, rank),
            // The move in hand is kept, so that a search that was paused goes on where it was.
            Err(_) => (i64::MIN, i64::MAX),
        };
        let work = work_of(self.worker.walk.counts.nodes - nodes);
        let settled = self.worker.horizons == horizons;
        let stored = self
            .shared
            .table
            .store(frame.fingerprint, Entry { low, high, settled, best: finding.best.or(finding.fallback), work });
        self.worker.slots_filled += stored.new_slots();
        if self.marked > ply {
            self.marked = ply;
            self.shared.marks.leave(frame.fingerprint);
        }
        match result {
            _ if stored == Stored::Contradicted => Err(false_promise(self.worker.walk.game.traits()).into()),
            Ok(rank) => Ok(rank),
            Err(halt) => match halt.reason {
                Reason::Overtaken { ply: answered, rank } if answered == ply => Ok(rank),
                _ => Err(halt),
            },
        }
    }

    /// Leaves the mover's best rank in `choice`.
    #[inline(always)]
    fn choose(&mut self, choice: &mut Choice, entry: Option<Entry>, finding: &mut Finding) -> Walked<()> {
        let Choice { moves, mover, frame, first, .. } = *choice;
        let (depth, hint) = (below(frame.depth), entry.and_then(|entry| entry.best));
        self.worker.widest = self.worker.widest.max(moves.len() as u64);
        if let Some(ordinal) = self.settle_by_preview(choice) {
            finding.best = Some(ordinal);
            finding.finisher = moves.previews[ordinal].is_over.then_some(moves.list[ordinal].id);
            return Ok(());
        }
        self.worker.searched += 1;
        if depth > 0 {
            self.fingerprint(choice);
        }
        self.rate(choice, hint);
        if depth > 0 {
            finding.best = self.settle_by_table(choice);
            if finding.best.is_some() {
                return Ok(());
            }
        }

        let mut threat = None;
        for next in first..self.worker.candidates.len() {
            self.pick(next);
            let favourite = if self.shared.marks.are_kept() { self.share_out(choice, next) } else { None };
            let Candidate { ordinal, fingerprint, row, .. } = self.worker.candidates[next];
            let (ordinal, last_moves) = (ordinal as usize, [row, frame.last_moves[0]]);
            let (nodes, searched) = (self.worker.walk.counts.nodes, self.worker.searched);
            finding.best = Some(ordinal);
            let found = self
                .after_gain(gain(moves, ordinal), |probe| {
                    let frame = Frame { fingerprint, depth, pivot: probe.question.pivot, favourite, last_moves };
                    let found = probe.search(moves.child(ordinal), &frame, &mut threat)?;
                    probe.within_bounds(found, moves, ordinal)
                })
                .map_err(|halt| halt.through(ordinal))?;
            choice.offer(found);
            self.worker.candidates[next].cost = if depth == 0 { 1.0 } else { (self.worker.searched - searched) as f32 };
            if self.suits(mover, found) {
                self.learn(choice, next);
                return Ok(());
            }
            choice.count_failure(work_of(self.worker.walk.counts.nodes - nodes));
        }
        // A move that has cut for another pivot is still worth a try. One that was only in hand at a pause is not.
        let has_cut = entry.is_some_and(|entry| [entry.low, entry.high][mover] != worst(mover));
        finding.fallback = hint.filter(|_| has_cut);
        finding.best = None;
        Ok(())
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

    /// Halts if the quota is used up or the work has become needless.
    #[cold]
    fn poll(&mut self) -> Walked<()> {
        let nodes = self.worker.walk.counts.nodes;
        self.next_poll = nodes + NODES_PER_POLL;
        if nodes >= self.quota.nodes || self.worker.slots_filled >= self.quota.slots || self.shared.is_done() {
            return Err(Halted::new(Reason::Paused));
        }
        if self.shared.marks.are_kept() { self.keep_in_touch() } else { Ok(()) }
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
