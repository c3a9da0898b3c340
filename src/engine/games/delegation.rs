//! Decides which subtrees minimax hands to [`Game::subtree`](super::Game::subtree) whole.
//!
//! Meanwhile the search reads no clock, shows no progress and keeps no path, so each must be small. A subtree is
//! expected to be if all those before it at its ply were, or else if the sibling before it was. One that turns out too
//! large is refused once it has spent its budget, and only a small share of the search may be lost in that way.

use super::walk::{UNLIMITED, Walk};

/// A smaller search is over before the game could have prepared its short cut.
const FEWEST_NODES_BEFORE: u64 = 1000;
const MAX_BUDGET: u64 = 1 << 20;
/// The budget is this many times the size that is expected, or more.
const HEADROOM: u64 = 4;
/// Under a deadline, a budget is at most one part in this many of the nodes so far, and so of the time.
const PARTS_UNDER_DEADLINE: u64 = 64;
/// Refusals may cost this many nodes, and one part in so many of the others. Each counts as at least a few.
const FIRST_LOSSES: u64 = 8 * MAX_BUDGET;
const PARTS_PER_LOSS: u64 = 8;
const LEAST_LOSS: u64 = MAX_BUDGET / 16;

/// The sizes of subtrees at one ply, which are 0 before the first.
#[derive(Clone, Copy, Default)]
struct Sizes {
    largest: u64,
    last_sibling: u64,
}

/// What one pass has learnt of its subtrees.
#[derive(Default)]
pub struct Delegation {
    plies: Vec<Sizes>,
    lost_nodes: u64,
}

impl Delegation {
    /// The most nodes that may be spent on the subtree in hand, if it is to be handed over.
    pub fn budget<V>(&self, walk: &Walk<V>, depth: i32) -> Option<u64> {
        let nodes = walk.counts.nodes;
        // A depth limit would hide a cycle.
        let needs_path = walk.forbids_cycles && depth != UNLIMITED;
        let has_lost_much = self.lost_nodes >= FIRST_LOSSES + nodes / PARTS_PER_LOSS;
        if depth < 2 || needs_path || nodes < FEWEST_NODES_BEFORE || has_lost_much {
            return None;
        }
        let budget = if walk.deadline.is_set() { MAX_BUDGET.min(nodes / PARTS_UNDER_DEADLINE) } else { MAX_BUDGET };
        let (Sizes { largest, last_sibling }, small) = (self.plies.get(walk.ply)?, 1..=budget / HEADROOM);
        (small.contains(largest) || small.contains(last_sibling)).then_some(budget)
    }

    /// Notes a subtree that has been searched, in either way.
    pub fn note_size(&mut self, ply: usize, nodes: u64) {
        if self.plies.len() < ply + 2 {
            self.plies.resize(ply + 2, Sizes::default());
        }
        self.plies[ply] = Sizes { largest: self.plies[ply].largest.max(nodes), last_sibling: nodes };
        self.plies[ply + 1].last_sibling = 0;
    }

    pub fn note_refusal(&mut self, budget: u64) {
        self.lost_nodes += budget.max(LEAST_LOSS);
    }
}
