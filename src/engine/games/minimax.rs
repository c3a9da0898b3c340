//! The plain recursion: minimax, expectiminimax at chance nodes, and max-n when each player has a payoff.
//!
//! It is the definition that the other searches are tested against. Nearly all of a tree's nodes are on its last
//! level, so a game may judge a whole family of them in one call (see `Game::frontier`), and it may search small
//! subtrees by itself (see `delegation`). Where it declines, as it does when a rule fails, they are walked here.

use super::deepening::{DepthFirst, Pass};
use super::delegation::Delegation;
use super::game::{Frontier, Moves, Subtree, Turn};
use super::halt::{Halted, Reason, Walked};
use super::outcome::FinishedMove;
use super::record::Relation;
use super::score::{Judged, Score};
use super::walk::{MAX_PLIES, Walk, Walker, below};

/// The best line below each ply, last move first, so that a parent extends its child's line by one push.
#[derive(Default)]
pub struct Lines(Vec<Vec<usize>>);

impl Lines {
    /// Empties the line of a state that is being entered at `ply`.
    #[inline]
    pub fn start(&mut self, ply: usize) {
        if self.0.len() < ply + 2 {
            self.0.resize_with(ply + 2, Vec::new);
        }
        self.0[ply].clear();
    }

    /// Makes the child just searched at `child_ply` its parent's best.
    #[inline]
    pub fn adopt(&mut self, child_ply: usize, ordinal: usize) {
        self.0.swap(child_ply - 1, child_ply);
        self.0[child_ply - 1].push(ordinal);
    }

    pub fn of_root(&self) -> Vec<usize> {
        self.0[0].iter().rev().copied().collect()
    }
}

pub struct Minimax<V> {
    walk: Walk<V>,
    lines: Lines,
    delegation: Delegation,
}

impl<V: Score> Walker<V> for Minimax<V> {
    #[inline(always)]
    fn walk(&mut self) -> &mut Walk<V> {
        &mut self.walk
    }
}

impl<V: Score> DepthFirst<V> for Minimax<V> {
    fn pass(&mut self, root: &[u64], depth: i32) -> Walked<Pass<V>> {
        self.delegation = Delegation::default();
        self.walk.finished.clear();
        let judged = self.search(root, depth)?;
        Ok(Pass { judged, line: self.lines.of_root() })
    }
}

impl<V: Score> Minimax<V> {
    pub fn new(walk: Walk<V>) -> Minimax<V> {
        Minimax { walk, lines: Lines::default(), delegation: Delegation::default() }
    }

    #[inline(always)]
    fn search(&mut self, state: &[u64], depth: i32) -> Walked<Judged<V>> {
        self.walk.enter()?;
        self.lines.start(self.walk.ply);
        if depth == 0
            && let Some(leaf) = self.walk.horizon(state)?
        {
            return Ok(leaf);
        }
        if depth == 1
            && self.walk.ply > 0
            && let Some(frontier) = self.walk.game.frontier(state)
            && let Some(best) = self.judge_frontier(frontier)
        {
            return Ok(best);
        }
        self.search_children(state, depth)
    }

    fn search_children(&mut self, state: &[u64], depth: i32) -> Walked<Judged<V>> {
        self.descend(state, depth, |search, turn, level| match turn {
            Turn::Over => Ok(search.walk.utility(state)?),
            Turn::Player(mover) => {
                let (ply, nodes) = (search.walk.ply, search.walk.counts.nodes);
                let judged = match search.delegate(state, depth)? {
                    Some(judged) => judged,
                    None => search.choose(mover, &level.moves, below(depth))?,
                };
                search.delegation.note_size(ply, search.walk.counts.nodes - nodes);
                Ok(judged)
            }
            Turn::Chance => {
                let mean = average(&level.moves, |_, child| search.search(child, depth))?;
                search.walk.rounding.note_mean(mean, &level.moves)
            }
        })
    }

    /// The value of a state whose moves have been listed, if the game searches below it by itself.
    fn delegate(&mut self, state: &[u64], depth: i32) -> Walked<Option<Judged<V>>> {
        let walk = &mut self.walk;
        let Some(budget) = self.delegation.budget(walk, depth) else { return Ok(None) };
        let subtree = walk.game.subtree(state, depth, budget).filter(|subtree| walk.ply + subtree.height <= MAX_PLIES);
        if walk.is_out_of_time() {
            return Err(Halted::new(Reason::Paused));
        }
        let Some(Subtree { judged, nodes, leaves, height, endings, estimates }) = subtree else {
            self.delegation.note_refusal(budget);
            return Ok(None);
        };
        walk.counts.nodes += nodes;
        walk.counts.leaves += leaves;
        walk.deepest = walk.deepest.max(walk.ply - 1 + height);
        walk.leaves.endings.include_range(&endings);
        walk.leaves.estimates.include_range(&estimates);
        Ok(Some(judged))
    }

    #[inline(always)]
    fn choose(&mut self, mover: usize, moves: &Moves, depth: i32) -> Walked<Judged<V>> {
        let mut best = None;
        for ordinal in 0..moves.len() {
            let option = self.search(moves.child(ordinal), depth).map_err(|halt| halt.through(ordinal))?;
            let option = moves.judge(ordinal, option)?;
            self.walk.rounding.note_option(&best, &option.value, mover);
            if self.walk.ply == 1 {
                let value = option.value.to_payoff();
                self.walk.finished.push(FinishedMove { ordinal, mover, value, relation: Relation::Equal });
            }
            if Judged::offer(&mut best, option, mover) {
                self.lines.adopt(self.walk.ply, ordinal);
            }
        }
        Ok(best.expect("a player to move has a move"))
    }

    #[inline(always)]
    fn judge_frontier(&mut self, frontier: Frontier<V>) -> Option<Judged<V>> {
        let Frontier { mover, children, endings, estimates } = frontier;
        self.walk.leaves.endings.include_range(&endings);
        self.walk.leaves.estimates.include_range(&estimates);
        let favourite = |(least, greatest)| if mover == 0 { greatest } else { least };
        let best = Judged::best_of(endings.map(favourite), estimates.map(favourite), mover)?;
        self.walk.counts.nodes += children;
        self.walk.counts.leaves += children;
        Some(best)
    }
}

/// The expected value of a chance node, given how to find each outcome's value.
pub fn average<V: Score>(
    moves: &Moves,
    mut value_of: impl FnMut(usize, &[u64]) -> Walked<Judged<V>>,
) -> Walked<Judged<V>> {
    let mut sum = None;
    for ordinal in moves.possible() {
        let outcome = value_of(ordinal, moves.child(ordinal)).map_err(|halt| halt.through(ordinal))?;
        sum = Some(moves.judge(ordinal, outcome)?.add_share(&moves.probabilities[ordinal], sum)?);
    }
    Ok(sum.expect("probabilities sum to 1"))
}
