//! Minimax without its bookkeeping, for games without chance whose states all have one length.
//!
//! It keeps no path, so it cannot say where a rule failed or show a cycle. When it meets either it declines, and
//! `minimax` does the search again. A finished game is judged in the call that makes it, and values stay ranks.

use super::deepening::Pass;
use super::game::{ChildLayout, Horizon};
use super::halt::{Halt, Walked};
use super::minimax::Lines;
use super::score::{Judged, Score};
use super::walk::{UNLIMITED, Walk, below};

/// Longer play is left to `minimax`, which can grow its stack.
const MAX_FAST_PLIES: usize = 256;
const NODES_PER_POLL: u64 = 1 << 10;

/// A judged rank, in a form that is returned in registers. With `DECLINED` it has no meaning.
#[derive(Clone, Copy)]
struct Packed(i64, u8);

const DECLINED: Packed = Packed(0, u8::MAX);

impl From<Judged<i64>> for Packed {
    #[inline(always)]
    fn from(Judged { value, at_least, at_most }: Judged<i64>) -> Packed {
        Packed(value, u8::from(at_least) | u8::from(at_most) << 1)
    }
}

impl Packed {
    #[inline(always)]
    fn judged(self) -> Option<Judged<i64>> {
        (self.1 != DECLINED.1).then_some(Judged { value: self.0, at_least: self.1 & 1 != 0, at_most: self.1 & 2 != 0 })
    }
}

/// The least and the greatest rank seen, the wrong way round if there is none.
#[derive(Clone, Copy)]
struct Extent(i64, i64);

impl Extent {
    const EMPTY: Extent = Extent(i64::MAX, i64::MIN);

    #[inline(always)]
    fn include(&mut self, least: i64, greatest: i64) {
        *self = Extent(self.0.min(least), self.1.max(greatest));
    }

    fn values<V: Score>(self) -> Option<(V, V)> {
        (self.0 <= self.1).then(|| (V::from_rank(self.0), V::from_rank(self.1)))
    }
}

struct FastMinimax<'a, V> {
    walk: &'a mut Walk<V>,
    lines: Lines,
    endings: Extent,
    estimates: Extent,
    next_poll: u64,
    halt: Option<Halt>,
}

/// The same as a pass of `minimax`, counts included, unless it declines.
pub fn search<V: Score>(walk: &mut Walk<V>, root: &[u64], depth: i32) -> Walked<Option<Pass<V>>> {
    let needs_path = walk.forbids_cycles && depth != UNLIMITED;
    if !V::RANKED || depth < 2 || needs_path || !matches!(walk.game.count_moves(root), Ok(1..)) {
        return Ok(None);
    }
    let before = (walk.counts, walk.deepest);
    walk.counts.nodes += 1;
    let (endings, estimates) = (Extent::EMPTY, Extent::EMPTY);
    let mut fast = FastMinimax { walk, lines: Lines::default(), endings, estimates, next_poll: 0, halt: None };
    let judged = fast.search(root, depth, &[], &mut vec![Vec::new(); MAX_FAST_PLIES]).judged();
    let FastMinimax { walk, lines, endings, estimates, halt, .. } = fast;
    halt.map_or(Ok(()), Err)?;
    let Some(Judged { value, at_least, at_most }) = judged else {
        (walk.counts, walk.deepest) = before;
        return Ok(None);
    };
    walk.leaves.endings.include_range(&endings.values());
    walk.leaves.estimates.include_range(&estimates.values());
    Ok(Some(Pass { judged: Judged { value: V::from_rank(value), at_least, at_most }, line: lines.of_root() }))
}

impl<V: Score> FastMinimax<'_, V> {
    /// The value of a state that has been counted and where the game goes on. `buffers` has one for each ply that is
    /// left. Endless play comes back to the `checkpoint`, which moves down to each ply that is a power of two.
    fn search(&mut self, state: &[u64], depth: i32, checkpoint: &[u64], buffers: &mut [Vec<u64>]) -> Packed {
        let ply = MAX_FAST_PLIES - buffers.len();
        let Some((words, buffers)) = buffers.split_first_mut() else { return DECLINED };
        if depth == UNLIMITED && state.first() == checkpoint.first() && state == checkpoint {
            return DECLINED;
        }
        let checkpoint = if ply & ply.wrapping_sub(1) == 0 { state } else { checkpoint };
        let Some(ChildLayout { mover, state_words }) = self.walk.game.family(state, words) else { return DECLINED };
        self.walk.deepest = self.walk.deepest.max(ply + 1);
        let (mut best, mut rest, mut ordinal) = (None, &words[..], 0);
        while let Some(([is_over, utility, child @ ..], later)) = rest.split_at_checked(2 + state_words) {
            self.walk.counts.nodes += 1;
            let leaf = match (*is_over, depth) {
                (1, _) => Some(self.ending(*utility as i64)),
                _ if !self.may_go_on() => return DECLINED,
                (_, 1) => self.estimate(child),
                (_, 2) => self.frontier(child),
                _ => None,
            };
            let is_leaf = leaf.is_some();
            let searched =
                || if depth == 1 { None } else { self.search(child, below(depth), checkpoint, buffers).judged() };
            let Some(option) = leaf.or_else(searched) else { return DECLINED };
            if Judged::offer(&mut best, option, mover) {
                if is_leaf {
                    self.lines.start(ply + 1);
                }
                self.lines.adopt(ply + 1, ordinal);
            }
            (rest, ordinal) = (later, ordinal + 1);
        }
        best.map_or(DECLINED, Packed::from)
    }

    #[inline(always)]
    fn may_go_on(&mut self) -> bool {
        self.walk.counts.nodes < self.next_poll || self.poll()
    }

    #[cold]
    fn poll(&mut self) -> bool {
        // Under a deadline the clock decides how often it is read.
        self.next_poll = self.walk.counts.nodes + if self.walk.deadline.is_set() { 0 } else { NODES_PER_POLL };
        self.walk.progress.offer(&self.walk.limits, self.walk.counts.nodes);
        self.halt = self.walk.poll().err();
        self.halt.is_none()
    }

    #[inline(always)]
    fn ending(&mut self, utility: i64) -> Judged<i64> {
        self.walk.counts.leaves += 1;
        self.endings.include(utility, utility);
        Judged::certain(utility)
    }

    fn estimate(&mut self, state: &[u64]) -> Option<Judged<i64>> {
        let Ok(Horizon::Estimate(estimate, _)) = self.walk.game.horizon(state) else { return None };
        self.walk.counts.leaves += 1;
        self.estimates.include(estimate.rank(), estimate.rank());
        Some(Judged::estimated(estimate.rank()))
    }

    /// The value of a state one move short of the limit, if a summary of its children settles it.
    #[inline(always)]
    fn frontier(&mut self, state: &[u64]) -> Option<Judged<i64>> {
        let frontier = self.walk.game.frontier(state)?;
        let favourite = |seen: &Option<(V, V)>, all: &mut Extent| {
            let (least, greatest) = seen.as_ref().map(|(least, greatest)| (least.rank(), greatest.rank()))?;
            all.include(least, greatest);
            Some(if frontier.mover == 0 { greatest } else { least })
        };
        let ending = favourite(&frontier.endings, &mut self.endings);
        let estimate = favourite(&frontier.estimates, &mut self.estimates);
        let best = Judged::best_of(ending, estimate, frontier.mover)?;
        self.walk.counts.nodes += frontier.children;
        self.walk.counts.leaves += frontier.children;
        Some(best)
    }
}
