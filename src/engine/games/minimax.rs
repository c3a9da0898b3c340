//! The plain recursion: minimax, expectiminimax at chance nodes, and max-n when each player has a payoff.
//!
//! It is the definition that the other searches are tested against. Nearly all of a tree's nodes are on its last
//! level, so a game may judge a whole family of them in one call (see `Game::frontier`).

use super::deepening::{DepthFirst, Pass};
use super::fast_minimax;
use super::game::{Frontier, Moves, Turn};
use super::halt::Walked;
use super::score::{Judged, Score};
use super::walk::{Walk, Walker, below};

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
}

impl<V: Score> Walker<V> for Minimax<V> {
    #[inline(always)]
    fn walk(&mut self) -> &mut Walk<V> {
        &mut self.walk
    }
}

impl<V: Score> DepthFirst<V> for Minimax<V> {
    fn pass(&mut self, root: &[u64], depth: i32) -> Walked<Pass<V>> {
        if let Some(pass) = fast_minimax::search(&mut self.walk, root, depth)? {
            return Ok(pass);
        }
        let judged = self.search(root, depth)?;
        Ok(Pass { judged, line: self.lines.of_root() })
    }
}

impl<V: Score> Minimax<V> {
    pub fn new(walk: Walk<V>) -> Minimax<V> {
        Minimax { walk, lines: Lines::default() }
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
            Turn::Player(mover) => search.choose(mover, &level.moves, below(depth)),
            Turn::Chance => average(&level.moves, |_, child| search.search(child, depth)),
        })
    }

    #[inline(always)]
    fn choose(&mut self, mover: usize, moves: &Moves, depth: i32) -> Walked<Judged<V>> {
        let mut best = None;
        for ordinal in 0..moves.len() {
            let option = self.search(moves.child(ordinal), depth).map_err(|halt| halt.through(ordinal))?;
            if Judged::offer(&mut best, moves.judge(ordinal, option)?, mover) {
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
