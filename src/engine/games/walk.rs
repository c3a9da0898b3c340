//! What every depth-first search needs: buffers, counts, the clock, and the check for endless play.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::close_calls::RoundingWatch;
use super::game::{Game, Horizon, Moves, Turn};
use super::halt::{Halted, Reason, Walked};
use super::outcome::{Counts, FinishedMove, Leaves};
use super::score::{Judged, Score};
use crate::base::{Deadline, Fallible, Limits, Stopwatch, with_stack};

/// The longest play that a depth-first search follows, chance moves included.
pub const MAX_PLIES: usize = 100_000;
/// How many moves past the depth limit quiescence search may go.
pub const MAX_QUIESCENCE_PLIES: i32 = 32;
/// The depth that is left when there is no limit. It is never reduced.
pub const UNLIMITED: i32 = i32::MAX;

const PLIES_PER_STACK_CHECK: usize = 64;
const PATH_BUCKETS: usize = 1 << 10;
/// How many nodes a first pass of unknown size may take after its time is up.
const SPARED_NODES: u64 = 1 << 11;

/// The depth that is left after a player's move.
#[inline]
pub fn below(depth: i32) -> i32 {
    if depth == UNLIMITED { depth } else { depth - 1 }
}

pub fn depth_left(limit: Option<usize>) -> i32 {
    limit.map_or(UNLIMITED, |limit| limit.min(MAX_PLIES + 1) as i32)
}

/// The states between the root and the current one, in a hash table whose chains run back along the path.
struct Path {
    /// For each bucket, one more than the index of its latest state.
    latest: Vec<u32>,
    steps: Vec<PathStep>,
    words: Vec<u64>,
}

struct PathStep {
    hash: u64,
    previous: u32,
    start: usize,
}

impl Path {
    /// Adds `state`, unless it is there already.
    #[inline]
    fn push(&mut self, state: &[u64]) -> bool {
        let hash = FxBuildHasher.hash_one(state);
        let latest = &mut self.latest[hash as usize % PATH_BUCKETS];
        let mut link = *latest as usize;
        while link != 0 {
            let step = &self.steps[link - 1];
            if step.hash == hash {
                let end = self.steps.get(link).map_or(self.words.len(), |next| next.start);
                if self.words[step.start..end] == *state {
                    return false;
                }
            }
            link = step.previous as usize;
        }
        self.steps.push(PathStep { hash, previous: *latest, start: self.words.len() });
        *latest = self.steps.len() as u32;
        self.words.extend_from_slice(state);
        true
    }

    #[inline]
    fn pop(&mut self) {
        if let Some(step) = self.steps.pop() {
            self.latest[step.hash as usize % PATH_BUCKETS] = step.previous;
            self.words.truncate(step.start);
        }
    }
}

/// Says what a search has found so far and how fast it is going.
#[derive(Clone)]
pub struct Progress {
    began: Stopwatch,
    pub headline: String,
    /// How many threads are counting nodes at about this one's pace.
    pub threads: u64,
}

impl Progress {
    #[inline]
    pub fn offer(&self, limits: &Limits, nodes: u64) {
        limits.progress(|| {
            let millions = (nodes * self.threads) as f64 / 1e6;
            let millions_a_second = millions / self.began.elapsed().as_secs_f64();
            (format!("{}  ({millions:.1} million nodes, {millions_a_second:.1} million a second)", self.headline), None)
        });
    }
}

/// The buffers of one level of a search.
#[derive(Default)]
pub struct Level {
    pub moves: Moves,
    /// Ordinals, in the order in which they are tried.
    pub order: Vec<usize>,
}

/// One thread's place in a depth-first search.
pub struct Walk<V> {
    pub game: Box<dyn Game<V>>,
    pub limits: Limits,
    pub counts: Counts,
    pub leaves: Leaves<V>,
    /// How many moves, nature's included, lead from the root to the current state.
    pub ply: usize,
    pub deepest: usize,
    /// The root's moves that the pass in hand has finished.
    pub finished: Vec<FinishedMove>,
    /// A chance node was averaged.
    pub averaged: bool,
    pub rounding: RoundingWatch,
    /// A repeated state is an error even under a depth limit, which is only a step of deepening without end.
    pub forbids_cycles: bool,
    pub deadline: Deadline,
    /// The deadline waits until this many nodes have been entered.
    pub spared_nodes: u64,
    pub progress: Progress,
    path: Path,
    #[expect(clippy::vec_box, reason = "a level is taken and given back at every node, so it should be one word")]
    spare: Vec<Box<Level>>,
}

impl<V: Score> Walk<V> {
    pub fn new(game: &dyn Game<V>, limits: &Limits) -> Walk<V> {
        Walk {
            game: game.fork(),
            limits: limits.clone(),
            counts: Counts::default(),
            leaves: Leaves::new(),
            ply: 0,
            deepest: 0,
            finished: Vec::new(),
            averaged: false,
            rounding: RoundingWatch::default(),
            forbids_cycles: false,
            deadline: Deadline::default(),
            spared_nodes: 0,
            progress: Progress { began: Stopwatch::start(), headline: "searching".to_owned(), threads: 1 },
            path: Path { latest: vec![0; PATH_BUCKETS], steps: Vec::new(), words: Vec::new() },
            spare: Vec::new(),
        }
    }

    /// Counts a state as entered, and halts if the search must stop.
    #[inline]
    pub fn enter(&mut self) -> Walked<()> {
        self.counts.nodes += 1;
        self.deepest = self.deepest.max(self.ply);
        self.poll()
    }

    /// Halts if the search must stop.
    #[inline]
    pub fn poll(&mut self) -> Walked<()> {
        self.limits.check()?;
        if self.deadline.poll() && self.counts.nodes >= self.spared_nodes {
            return Err(Halted::new(Reason::Paused));
        }
        Ok(())
    }

    /// Sets the deadline, sparing the first pass so that there is an answer. If it `may_be_vast`, only its start is.
    pub fn start_clock(&mut self, deadline: Deadline, may_be_vast: bool) {
        self.deadline = deadline;
        self.spared_nodes = if may_be_vast { SPARED_NODES } else { u64::MAX };
    }

    pub fn is_out_of_time(&self) -> bool {
        self.counts.nodes >= self.spared_nodes && self.deadline.has_passed()
    }

    #[inline]
    pub fn ending(&mut self, utility: V) -> Judged<V> {
        self.counts.leaves += 1;
        self.leaves.endings.include(&utility);
        Judged::certain(utility)
    }

    #[inline]
    pub fn estimate(&mut self, estimate: V) -> Judged<V> {
        self.counts.leaves += 1;
        self.leaves.estimates.include(&estimate);
        Judged::estimated(estimate)
    }

    /// The value of a finished game.
    #[inline]
    pub fn utility(&mut self, state: &[u64]) -> Fallible<Judged<V>> {
        let utility = self.game.utility(state)?;
        Ok(self.ending(utility))
    }

    /// The value of a state at the depth limit, unless nature is to move.
    #[inline]
    pub fn horizon(&mut self, state: &[u64]) -> Fallible<Option<Judged<V>>> {
        Ok(match self.game.horizon(state)? {
            Horizon::Over(utility) => Some(self.ending(utility)),
            Horizon::Estimate(estimate, _) => Some(self.estimate(estimate)),
            Horizon::Chance => None,
        })
    }
}

/// A search that has a [`Walk`].
pub trait Walker<V: Score>: Sized {
    fn walk(&mut self) -> &mut Walk<V>;

    /// Expands `state` and passes its moves to `visit`, one ply further down. With `depth` unlimited, it halts if
    /// `state` is already on the path.
    #[inline(always)]
    fn descend<T>(
        &mut self,
        state: &[u64],
        depth: i32,
        visit: impl FnOnce(&mut Self, Turn, &mut Level) -> Walked<T>,
    ) -> Walked<T> {
        self.descend_by(state, depth, |game, moves| Ok(game.expand(state, moves)?), visit)
    }

    /// [`Walker::descend`] with another way to expand.
    #[inline(always)]
    fn descend_by<T>(
        &mut self,
        state: &[u64],
        depth: i32,
        expand: impl FnOnce(&mut dyn Game<V>, &mut Moves) -> Walked<Turn>,
        visit: impl FnOnce(&mut Self, Turn, &mut Level) -> Walked<T>,
    ) -> Walked<T> {
        let walk = self.walk();
        let mut level = walk.spare.pop().unwrap_or_default();
        let turn = expand(&mut *walk.game, &mut level.moves)?;
        let on_path = turn != Turn::Over && (depth == UNLIMITED || walk.forbids_cycles);
        if walk.ply > MAX_PLIES {
            return Err(Halted::new(Reason::TooLong));
        }
        if on_path && !walk.path.push(state) {
            return Err(Halted::new(Reason::Cycle));
        }
        walk.progress.offer(&walk.limits, walk.counts.nodes);
        walk.averaged |= turn == Turn::Chance;
        let chance_nodes = usize::from(!V::RANKED && turn == Turn::Chance);
        walk.rounding.chance_nodes_above += chance_nodes;
        walk.ply += 1;
        let result = match walk.ply % PLIES_PER_STACK_CHECK {
            0 => with_stack(|| visit(self, turn, &mut level)),
            _ => visit(self, turn, &mut level),
        };
        let walk = self.walk();
        walk.ply -= 1;
        walk.rounding.chance_nodes_above -= chance_nodes;
        if on_path {
            walk.path.pop();
        }
        walk.spare.push(level);
        result
    }
}

impl<V: Score> Walker<V> for Walk<V> {
    #[inline(always)]
    fn walk(&mut self) -> &mut Walk<V> {
        self
    }
}
