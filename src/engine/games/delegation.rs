//! Decides which subtrees minimax hands to [`Game::subtree`](super::Game::subtree) whole.
//!
//! Meanwhile the search reads no clock, shows no progress and keeps no path, so each must be small. Minimax walks the
//! first subtree of each level itself, and hands over the others of that level for as long as none has been large. A
//! subtree that is refused costs its budget at most, and its level is not handed over again.

use super::walk::{UNLIMITED, Walk};

/// A smaller search is over before the game could have prepared its short cut.
const FEWEST_NODES_BEFORE: u64 = 1000;
const MAX_BUDGET: u64 = 1 << 20;
/// The budget is this many times the largest subtree that the level has had, or more.
const HEADROOM: u64 = 4;
/// Under a deadline, a budget is at most one part in this many of the nodes so far, and so of the time.
const PARTS_UNDER_DEADLINE: u64 = 64;
const MAX_REFUSALS: usize = 16;

/// What one pass has learnt of its subtrees.
#[derive(Default)]
pub struct Delegation {
    /// The nodes of the largest at each ply, or 0 before the first.
    largest: Vec<u64>,
    refusals: usize,
}

impl Delegation {
    /// The most nodes that may be spent on the subtree in hand, if it is to be handed over.
    pub fn budget<V>(&self, walk: &Walk<V>, depth: i32) -> Option<u64> {
        let nodes = walk.counts.nodes;
        // A depth limit would hide a cycle.
        let needs_path = walk.forbids_cycles && depth != UNLIMITED;
        if depth < 2 || needs_path || nodes < FEWEST_NODES_BEFORE || self.refusals == MAX_REFUSALS {
            return None;
        }
        let budget = if walk.deadline.is_set() { MAX_BUDGET.min(nodes / PARTS_UNDER_DEADLINE) } else { MAX_BUDGET };
        (1..=budget / HEADROOM).contains(self.largest.get(walk.ply)?).then_some(budget)
    }

    pub fn note_size(&mut self, ply: usize, nodes: u64) {
        if self.largest.len() <= ply {
            self.largest.resize(ply + 1, 0);
        }
        self.largest[ply] = self.largest[ply].max(nodes);
    }

    pub fn note_refusal(&mut self, ply: usize) {
        self.refusals += 1;
        self.note_size(ply, u64::MAX);
    }
}
