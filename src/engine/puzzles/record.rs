//! The beginning of a search, step by step, for a trace or a picture.

use super::Cost;

/// How many expansions are kept.
const MAX_STEPS: usize = 1000;
/// No step is added once the nodes take this many words.
const MAX_WORDS: usize = 1 << 20;
/// How many nodes of each frontier are kept.
const FRONTIER_KEPT: usize = 16;

/// The default keeps nothing.
#[derive(Default)]
pub struct Record {
    pub nodes: Vec<RecordedNode>,
    pub steps: Vec<Expansion>,
    /// The node at which the search ended, if that is a goal and was kept.
    pub goal: Option<usize>,
    is_open: bool,
    words: usize,
}

/// A state as one line reaches it.
pub struct RecordedNode {
    pub state: Vec<u64>,
    /// The node before it, and the move's place among those of that node. A start has none.
    pub arrival: Option<(usize, usize)>,
    pub cost: Cost,
    pub estimate: Cost,
}

pub struct Expansion {
    pub node: usize,
    /// The first nodes that wait afterwards, in the order in which they would be taken.
    pub frontier: Vec<usize>,
    /// How many wait in all.
    pub waiting: usize,
    /// For IDA*, the bound of the round.
    pub bound: Option<Cost>,
}

impl Record {
    pub fn open() -> Record {
        Record { is_open: true, ..Record::default() }
    }

    /// Once it is closed it stays so, and thus a node's number is its place among all that the search made.
    #[inline]
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    #[inline]
    pub(super) fn add_node(&mut self, node: impl FnOnce() -> RecordedNode) -> usize {
        if self.is_open {
            let node = node();
            self.words += node.state.len() + size_of::<RecordedNode>() / size_of::<u64>();
            self.nodes.push(node);
        }
        self.nodes.len().saturating_sub(1)
    }

    pub(super) fn add_step(&mut self, node: usize, mut frontier: Vec<usize>, bound: Option<Cost>) {
        let waiting = frontier.len();
        frontier.truncate(FRONTIER_KEPT);
        frontier.shrink_to_fit();
        self.steps.push(Expansion { node, frontier, waiting, bound });
        self.is_open = self.steps.len() < MAX_STEPS && self.words < MAX_WORDS;
    }

    pub(super) fn end_at(&mut self, goal: usize) {
        self.goal = self.is_open.then_some(goal);
    }
}
