//! Choices that rounding may have decided.
//!
//! In a game of Floats, averages are rounded once their fractions grow long, and a chance such as 1e-100 is then lost
//! in a sum. That moves the value by no more than rounding, but it can make a worse move look as good as the best. So a
//! depth-first search that has rounded, and then chosen between close values, is run again in fractions.
//!
//! Estimates in Floats are rounded in every average and often tie, so after one that is done only if some play that
//! the search followed may have been unlikely enough to be lost.

use super::alphabeta::{AlphaBeta, Pruning, Switches};
use super::deepening;
use super::game::{Game, Moves, Traits, Turn};
use super::halt::{Halted, Reason, Walked};
use super::outcome::Outcome;
use super::plan::Task;
use super::record::Recording;
use super::score::{Judged, Number, Score};
use super::walk::Walk;
use crate::base::Fallible;

/// Values are close if they differ by at most this, or by this share of their size.
const CLOSE: f64 = 1e-9;
/// A play with a smaller chance than this may be lost among estimates.
const UNLIKELY: f64 = 1e-9;
/// Fractions can grow without end, so they get this many steps, and some more for each node of the first search.
const STEPS: u64 = 1 << 22;
const STEPS_PER_NODE: u64 = 16;

/// What a search notes of its averages.
#[derive(Default)]
pub struct RoundingWatch {
    pub chance_nodes_above: usize,
    pub has_rounded: bool,
    has_close_call: bool,
    /// The least probability of an outcome, by the number of chance nodes above its own.
    least_chances: Vec<f64>,
    steps_left: Option<u64>,
}

impl RoundingWatch {
    /// Takes in the value of a chance node. A search on a budget is paused once that is spent.
    pub fn note_mean<V: Score>(&mut self, mean: Judged<V>, outcomes: &Moves) -> Walked<Judged<V>> {
        let numbers = mean.value.wide_numbers();
        if numbers.iter().any(|number| !matches!(number, Number::Exact(_))) {
            let level = self.chance_nodes_above;
            self.least_chances.resize(self.least_chances.len().max(level + 1), 1.0);
            let chances = outcomes.possible().map(|ordinal| outcomes.probabilities[ordinal].to_f64());
            self.least_chances[level] = chances.fold(self.least_chances[level], f64::min);
        }
        self.has_rounded |= numbers.iter().any(Number::is_rounded);
        if let Some(left) = &mut self.steps_left {
            let steps = numbers.iter().map(Number::steps).sum::<u64>() * outcomes.len() as u64;
            *left = left.checked_sub(steps).ok_or_else(|| Halted::new(Reason::Paused))?;
        }
        Ok(mean)
    }

    /// Whether rounding may have decided between moves, in a search that `has_estimates` or not.
    pub fn may_have_decided(&self, has_estimates: bool) -> bool {
        self.has_close_call && (!has_estimates || self.least_chances.iter().product::<f64>() < UNLIKELY)
    }

    /// Takes in a move that is about to be compared with the `best` so far. Below a chance node the choice is no part
    /// of the line, and matters only if it changes what the other players get.
    #[inline(always)]
    pub fn note_option<V: Score>(&mut self, best: &Option<Judged<V>>, option: &V, mover: usize) {
        if !V::RANKED
            && self.has_rounded
            && (self.chance_nodes_above == 0 || !option.is_single())
            && let Some(best) = best
        {
            self.has_close_call |= are_close(best.value.result_for(mover), option.result_for(mover));
        }
    }
}

pub fn are_close(one: f64, other: f64) -> bool {
    (one - other).abs() <= CLOSE * one.abs().max(1.0)
}

/// Gives `outcome` the line that a search with these `switches` finds in fractions, if it needs them and they do not
/// grow too long. It takes their value too, if that differs by more than rounding.
pub fn settle<V: Score>(task: &Task<V>, switches: Switches, outcome: Outcome) -> Walked<Outcome> {
    if !outcome.has_close_call || !outcome.is_finished() {
        return Ok(outcome);
    }
    let game = &mut InFractions(task.game.fork());
    let mut walk = Walk::new(game, task.limits);
    walk.rounding.steps_left = Some(STEPS + STEPS_PER_NODE * outcome.counts.nodes);
    let switches = Switches {
        pruning: Pruning::OnTies,
        table_bytes: Some(Switches::TABLE_BYTES.min(task.limits.memory_left() / 4)),
        ignores_key: true,
        deepening: false,
        recording: Recording::default(),
        ..switches
    };
    let depth = outcome.depth_limited.then_some(outcome.depth);
    let again = Task { game, root: task.root, depth, deadline: task.deadline, limits: task.limits };
    match deepening::run(&mut AlphaBeta::new(walk, switches), &again, outcome.method, false) {
        Ok(exact) if exact.is_finished() => {
            // Which searches meet a close call depends on their order and cuts, and the last digits must not.
            let (rounded, unrounded) = (outcome.value.result_for(0), exact.value.result_for(0));
            let is_near =
                outcome.value.is_single() && (rounded - unrounded).abs() <= CLOSE * rounded.abs().min(unrounded.abs());
            let value = if is_near { outcome.value } else { exact.value.map(Number::shown_as_float) };
            Ok(Outcome { value, line: exact.line, ..outcome })
        }
        _ => Ok(task.limits.check().map(|()| outcome)?),
    }
}

/// A game whose Floats are the decimals that they stand for.
struct InFractions<V>(Box<dyn Game<V>>);

impl<V: Score> Game<V> for InFractions<V> {
    fn traits(&self) -> &Traits {
        self.0.traits()
    }

    fn fork(&self) -> Box<dyn Game<V>> {
        Box::new(InFractions(self.0.fork()))
    }

    fn expand(&mut self, state: &[u64], moves: &mut Moves) -> Fallible<Turn> {
        let turn = self.0.expand_described(state, moves)?;
        moves.probabilities = Number::exact_shares(&moves.probabilities)?;
        moves.rewards = moves.rewards.drain(..).map(|reward| reward.in_fractions()).collect();
        Ok(turn)
    }

    fn utility(&mut self, state: &[u64]) -> Fallible<V> {
        Ok(V::from_payoff(&self.0.utility(state)?.to_payoff().in_fractions()))
    }

    fn estimate(&mut self, state: &[u64]) -> Fallible<V> {
        Ok(V::from_payoff(&self.0.estimate(state)?.to_payoff().in_fractions()))
    }

    fn forced(&mut self, state: &[u64]) -> Fallible<bool> {
        self.0.forced(state)
    }

    fn move_name(&mut self, state: &[u64], ordinal: usize) -> Fallible<String> {
        self.0.move_name(state, ordinal)
    }

    fn show(&mut self, state: &[u64]) -> Fallible<String> {
        self.0.show(state)
    }
}
