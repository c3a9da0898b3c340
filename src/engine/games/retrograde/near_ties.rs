//! Where bounds cannot tell which move is best, the states that decide it are solved again in fractions.
//!
//! Only those that best play may reach matter. Any other may stand at the middle of its bounds, since the moves that
//! lead to it are worse wherever in them it lies.

use super::super::game::Turn;
use super::super::graph::Graph;
use super::super::halt::{Halted, Reason, Walked};
use super::super::score::{Number, Payoff, Score};
use super::attractor::Component;
use super::elimination::StepBudget;
use super::improvement::{self, Arithmetic};
use super::intervals::Interval;
use super::value::Values;
use super::{Analysis, backed_up, first_number, poller};
use crate::base::{Deadline, Limits};

/// Fractions can grow without end, so they get this many steps, and some more for each state.
const STEPS: u64 = 1 << 22;
const STEPS_PER_STATE: u64 = 16;
/// Bounds are too far apart if they differ by more than this, and by more than this share of the value.
const VAGUE: f64 = 1e-9;

impl<V: Score> Analysis<'_, V> {
    /// Leaves only the bounds of the values that were rounded, so that their near ties are seen.
    pub(super) fn forget_rounded_values(&mut self) {
        if self.is_rounded.contains(&true) && self.intervals.iter().all(|interval| interval.width().is_finite()) {
            (0..self.is_rounded.len()).filter(|&node| self.is_rounded[node]).for_each(|node| self.values[node] = None);
        }
    }

    /// Whether the root's bounds are vague, or a move of `line` has a rival that the bounds do not rule out.
    pub(super) fn has_near_tie(&self, line: &[usize]) -> bool {
        if self.values[0].is_some() {
            return false;
        }
        let mut node = 0;
        self.intervals[0].width() > VAGUE * self.intervals[0].middle().abs().max(1.0)
            || line.iter().any(|&ordinal| {
                let mut children = self.graph.children.of(node);
                let chosen = children.clone().nth(ordinal).expect("a line is made of moves");
                let from = std::mem::replace(&mut node, self.graph.past_reward(chosen));
                children.any(|rival| rival != chosen && self.keeps_value(from, rival))
            })
    }

    /// Gives every state a value, unless that takes too long. Says whether it did.
    pub(super) fn settle_near_ties(&mut self, deadline: Deadline, limits: &Limits) -> Walked<bool> {
        let graph = self.graph;
        limits.reserve(graph.len(), size_of::<Option<V>>())?;
        let matters = self.reached_by_best_play();
        let mut values = self.values.clone();
        let poll = &mut poller(deadline, limits);
        let mut budget = StepBudget { steps_left: STEPS + STEPS_PER_STATE * graph.len() as u64, poll };
        let settled = graph.for_each_component(limits, |members| {
            self.settle_in_fractions(members, &matters, &mut values, &mut budget)
                .ok_or_else(|| Halted::new(Reason::Paused))
        });
        limits.check()?;
        if settled.is_err() {
            return Ok(false);
        }
        let is_unrounded = |node: usize| {
            let weights = if graph.turns[node] == Turn::Chance { graph.probabilities(node) } else { &[] };
            values[node].iter().all(|value| first_number(value).exact().is_some())
                && weights.iter().all(|weight| weight.exact().is_some())
        };
        if let Some(value) = &values[0]
            && (0..graph.len()).filter(|&node| matters[node]).all(is_unrounded)
        {
            self.intervals[0] = Interval::around(value.result_for(0));
        }
        self.values = values;
        Ok(true)
    }

    fn reached_by_best_play(&self) -> Vec<bool> {
        let mut is_reached = vec![false; self.graph.len()];
        is_reached[0] = true;
        let mut pending = vec![0];
        while let Some(node) = pending.pop() {
            for child in self.graph.children.of(node) {
                if !is_reached[child] && (self.graph.turns[node] == Turn::Chance || self.keeps_value(node, child)) {
                    is_reached[child] = true;
                    pending.push(child);
                }
            }
        }
        is_reached
    }

    fn settle_in_fractions(
        &mut self,
        members: &[u32],
        matters: &[bool],
        values: &mut Values<V>,
        budget: &mut StepBudget,
    ) -> Option<()> {
        let graph = self.graph;
        let first = members[0] as usize;
        let nodes = || members.iter().map(|&member| member as usize);
        let score = |number| Some(V::from_payoff(&Payoff::One(number)));
        if values[first].is_some() {
            return Some(());
        }
        if !nodes().any(|node| matters[node]) {
            nodes().for_each(|node| values[node] = score(Number::Float(self.intervals[node].middle())));
        } else if graph.is_cyclic(members) {
            nodes().zip(0..).for_each(|(node, place)| self.places[node] = place);
            let component =
                Component { graph, parents: graph.parents(self.limits).ok()?, members, places: &self.places };
            let exit_value = |exit: usize| first_number(values[exit].as_ref().expect("exits are settled first"));
            let solution = improvement::solve(&component, &exit_value, Arithmetic::Fractions, budget)?;
            nodes().zip(solution.results).for_each(|(node, result)| values[node] = score(result));
        } else {
            let value = backed_up_in_fractions(graph, first, values)?;
            let number = first_number(&value);
            graph.children.of(first).try_for_each(|_| budget.pay_for(&number))?;
            values[first] = Some(value);
        }
        Some(())
    }
}

/// The value of a state from those of its children, with no rounding.
fn backed_up_in_fractions<V: Score>(graph: &Graph, node: usize, values: &Values<V>) -> Option<V> {
    if graph.turns[node] != Turn::Chance {
        return backed_up(graph, node, values).ok();
    }
    let mut sum = None;
    for (child, share) in graph.children.of(node).zip(Number::exact_shares(graph.probabilities(node)).ok()?) {
        sum = Some(values[child].as_ref()?.to_payoff().in_fractions().add_share(&share, sum).ok()?);
    }
    sum.as_ref().map(V::from_payoff)
}
