//! Every reachable state solved once, and kept for looking up.
//!
//! A game of two players without chance or rewards is solved by `compact`, in a few words for each state. Any other
//! takes its values from `retrograde`'s graph.

mod compact;
mod numbering;
mod parents;

use std::cmp::Ordering;

use super::game::{Game, Moves, Traits, Turn};
use super::outcome::{Counts, Outcome};
use super::plan::{Method, Task};
use super::retrograde;
use super::score::{Payoff, Score};
use crate::base::{Diagnostic, Fallible};
use numbering::Numbering;

/// A distance or a move that a state does not have.
pub const NONE: u32 = u32::MAX;

/// A value that some states have.
#[derive(Debug)]
pub struct Worth {
    pub value: Payoff,
    /// `Greater` if it is a win for the first player, and `Less` if it is a loss.
    pub verdict: Ordering,
    pub is_rounded: bool,
    pub error_bound: Option<f64>,
}

#[derive(Debug)]
pub struct Tablebase {
    /// The starts come first.
    pub states: Numbering,
    pub(super) worths: Vec<Worth>,
    /// For each state, its place in `worths`.
    pub(super) worth_of: Vec<u32>,
    pub(super) distances: Vec<u32>,
    /// Each state's best ordinal. It is empty where the children's values and distances tell that.
    pub(super) best_moves: Vec<u32>,
    pub endings: usize,
    pub is_cyclic: bool,
}

/// How many states the first player wins, draws and loses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
}

impl Tally {
    pub fn add(&mut self, verdict: Ordering) {
        match verdict {
            Ordering::Greater => self.wins += 1,
            Ordering::Equal => self.draws += 1,
            Ordering::Less => self.losses += 1,
        }
    }
}

/// Solves all that play can reach from `starts`, the first of which is the task's root.
pub fn tablebase(task: &mut Task<Payoff>, starts: &[&[u64]]) -> Fallible<Tablebase> {
    let is_compact = Tablebase::is_compact_for(task.game.traits());
    let solved = if is_compact { compact::solve(starts, task) } else { retrograde::tabulate(starts, task) };
    solved.map_err(|halt| halt.explain(task.game, task.root, task.limits))
}

impl Tablebase {
    pub fn is_compact_for(traits: &Traits) -> bool {
        !(traits.has_chance || traits.has_rewards || traits.has_payoffs)
    }

    fn worth(&self, number: usize) -> &Worth {
        &self.worths[self.worth_of[number] as usize]
    }

    pub fn value(&self, number: usize) -> &Payoff {
        &self.worth(number).value
    }

    pub fn verdict(&self, number: usize) -> Ordering {
        self.worth(number).verdict
    }

    pub fn distance(&self, number: usize) -> Option<u32> {
        Some(self.distances[number]).filter(|&distance| distance != NONE)
    }

    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        (0..self.states.len()).for_each(|number| tally.add(self.verdict(number)));
        tally
    }

    /// The greatest distance, if any state has one.
    pub fn longest(&self) -> Option<u32> {
        (0..self.states.len()).filter_map(|number| self.distance(number)).max()
    }

    /// The number of a state that a move of one of the table's states leads to.
    pub fn child(&self, state: &[u64]) -> Fallible<usize> {
        self.states.find(state).ok_or_else(|| Diagnostic::internal("a move leads out of the tablebase"))
    }

    /// The ordinal of a best move, if a player is to move. `moves` is left with the state's moves.
    pub fn best_move(&self, number: usize, game: &mut dyn Game<Payoff>, moves: &mut Moves) -> Fallible<Option<usize>> {
        let Turn::Player(mover) = game.expand(self.states.get(number), moves)? else { return Ok(None) };
        if let Some(&best) = self.best_moves.get(number) {
            return Ok((best != NONE).then_some(best as usize));
        }
        let is_winner = self.verdict(number) == if mover == 0 { Ordering::Greater } else { Ordering::Less };
        let mut best = Vec::new();
        for ordinal in 0..moves.len() {
            let child = self.child(moves.child(ordinal))?;
            if !self.value(number).beats(self.value(child), mover) {
                best.push((if is_winner { self.distances[child] } else { NONE - self.distances[child] }, ordinal));
            }
        }
        Ok(best.into_iter().min().map(|(_, ordinal)| ordinal))
    }

    /// What `retrograde` says of a state, without the line and with the counts of the whole table.
    pub fn outcome(&self, number: usize) -> Outcome {
        let Worth { value, is_rounded, error_bound, .. } = self.worth(number);
        Outcome {
            exact: !is_rounded,
            rounded: *is_rounded,
            error_bound: *error_bound,
            distance: self.distance(number),
            cyclic: self.is_cyclic,
            counts: Counts { nodes: self.states.len() as u64, leaves: self.endings as u64, ..Counts::default() },
            ..Outcome::new(Method::Retrograde, value.clone(), Vec::new())
        }
    }

    /// The best moves from a state that has a distance, to the end of the game.
    pub fn line(&self, mut number: usize, game: &mut dyn Game<Payoff>) -> Fallible<Vec<usize>> {
        let (mut line, mut moves) = (Vec::new(), Moves::default());
        while self.distance(number).is_some()
            && let Some(ordinal) = self.best_move(number, game, &mut moves)?
        {
            line.push(ordinal);
            number = self.child(moves.child(ordinal))?;
        }
        Ok(line)
    }
}
