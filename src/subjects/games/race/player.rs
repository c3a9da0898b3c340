//! One player of a race: a search, and the rules by which it judges.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;

use super::super::haste::{is_won, move_to_play};
use super::super::rules::{Budget, Rules, Table};
use super::super::searches::{carelessness, plan};
use crate::base::{Deadline, Fallible, Limits};
use crate::command::Context;
use crate::engine::games::{Moves, Outcome, Payoff, Plan, Sampling, Score};
use crate::language::value::{Search, Value};

/// A player remembers what it found in at most this many states, since the same openings come again and again.
const REMEMBERED_STATES: usize = 1 << 16;

pub struct Player {
    pub name: String,
    pub rules: Rules,
    /// Whether they are the race's own, and not the same game's with other parameters.
    pub has_own_rules: bool,
    plan: Plan,
    budget: Budget,
    carelessness: f64,
    /// `retrograde` solves every state once.
    table: Option<Arc<Table>>,
    decisions: FxHashMap<Vec<u64>, Decision>,
}

/// What a search has found in one state.
struct Decision {
    value: Payoff,
    depth: Option<usize>,
    /// For each move, whether it is among the best, once that is known.
    is_best: Vec<Option<bool>>,
}

fn finished(outcome: Outcome) -> Fallible<Outcome> {
    outcome.ending.stop().cloned().map_or(Ok(outcome), Err)
}

impl Player {
    /// `rules` are those of `game`.
    pub fn new(
        context: &mut Context,
        name: String,
        game: &Value,
        search: &Search,
        rules: Rules,
        has_own_rules: bool,
    ) -> Fallible<Player> {
        let (plan, budget) = plan(context, game, Some(search), None)?;
        let table = match plan {
            Plan::Retrograde => Some(Table::from_root(context, &rules, Deadline::after(budget.time))?),
            _ => None,
        };
        let carelessness = carelessness(Some(search));
        Ok(Player {
            name,
            rules,
            has_own_rules,
            plan: plan.unrecorded(),
            budget,
            carelessness,
            table,
            decisions: FxHashMap::default(),
        })
    }

    /// The ordinal of one of the `moves` of `state`, where it is the turn of `mover`.
    pub fn choose(
        &mut self,
        state: &[u64],
        moves: &Moves,
        mover: usize,
        random: &mut Xoshiro256PlusPlus,
        limits: &Limits,
    ) -> Fallible<usize> {
        let mut order = Vec::from_iter(0..moves.len());
        order.shuffle(random);
        if moves.len() == 1 || random.random_bool(self.carelessness) {
            return Ok(order[0]);
        }
        let rules = self.rules.at(state);
        match (self.plan, &self.table) {
            (_, Some(table)) => from_table(table, state, moves, mover, &order, limits),
            (Plan::Mcts(sampling), _) => {
                let plan = Plan::Mcts(Sampling { seed: random.random(), ..sampling });
                Ok(finished(rules.solve(plan, self.budget, limits)?)?.line.first().copied().unwrap_or(order[0]))
            }
            _ => self.first_of_the_best(&rules, moves, mover, &order, limits),
        }
    }

    /// The first move in `order` that is as good as any. Only as many are searched as it takes to find it.
    fn first_of_the_best(
        &mut self,
        rules: &Rules,
        moves: &Moves,
        mover: usize,
        order: &[usize],
        limits: &Limits,
    ) -> Fallible<usize> {
        let mut decision = match self.decisions.remove(&rules.root) {
            Some(decision) => decision,
            None => self.decide(rules, moves.len(), limits)?,
        };
        let budget = Budget { depth: decision.depth, time: self.budget.time.map(|time| time / moves.len() as u32) };
        let mut choice = order[0];
        for &ordinal in order {
            if decision.is_best[ordinal].is_none() {
                let after = finished(rules.solve_after(Some((moves, ordinal)), self.plan, budget, limits)?)?;
                decision.is_best[ordinal] = Some(after.is_finished() && !decision.value.beats(&after.value, mover));
            }
            if decision.is_best[ordinal] == Some(true) {
                choice = ordinal;
                break;
            }
        }
        if self.budget.time.is_none() && self.decisions.len() < REMEMBERED_STATES {
            self.decisions.insert(rules.root.clone(), decision);
        }
        Ok(choice)
    }

    fn decide(&self, rules: &Rules, moves: usize, limits: &Limits) -> Fallible<Decision> {
        let outcome = finished(rules.solve(self.plan, self.budget, limits)?)?;
        // Among wins, only the one that was searched for is sure to bring the end nearer.
        let mut is_best = vec![is_won(rules, &outcome, limits)?.then_some(false); moves];
        match move_to_play(rules, self.plan, &outcome, limits)? {
            Some(best) => is_best[best] = Some(true),
            None => is_best.fill(Some(true)),
        }
        Ok(Decision { value: outcome.value, depth: outcome.depth_limited.then_some(outcome.depth), is_best })
    }
}

/// The table's own move in a game that is won or lost, and otherwise the first in `order` that keeps the value.
fn from_table(
    table: &Table,
    state: &[u64],
    moves: &Moves,
    mover: usize,
    order: &[usize],
    limits: &Limits,
) -> Fallible<usize> {
    let Table { rules, solved } = table;
    let number = solved.child(state)?;
    if solved.verdict(number).is_eq() {
        for &ordinal in order {
            if !solved.value(number).beats(&table.outcome_after(moves, ordinal)?.value, mover) {
                return Ok(ordinal);
            }
        }
    }
    Ok(solved.best_move(number, &mut *rules.game(limits), &mut Moves::default())?.unwrap_or(order[0]))
}
