//! Tests the `range` of `alphabeta` or `tuned`, whose cuts may skip the very values that break it.

use super::super::game::Turn;
use super::super::graph::Graph;
use super::super::plan::Task;
use super::super::retrograde;
use super::super::score::{Payoff, Score};
use super::super::star::{ValueRange, outside};
use super::compare::{Comparison, unless_it_fails};
use crate::base::Fallible;

/// Whether the range is proved to hold the value of every state that play can reach, and their estimates too if the
/// search `may_estimate`. It is not if there are more than `most_states`, or if they cannot be solved.
pub fn test<V: Score>(task: Task<V>, range: ValueRange, may_estimate: bool, most_states: usize) -> Fallible<bool> {
    if range.is_proved(task.game.traits()) {
        return Ok(true);
    }
    let Comparison { mut task, affordable_states, .. } = Comparison::new(task, Default::default());
    let solved = Graph::explore(task.at(task.root), most_states.min(affordable_states)).and_then(|graph| {
        let graph = graph.with_reward_nodes(task.limits)?;
        Ok((retrograde::values(&graph, &mut task)?, graph))
    });
    let Ok((values, graph)) = solved else { return task.limits.check().map(|()| false) };
    let ends = range.ends();
    // Endings come first, since the other values follow from theirs.
    let (endings, others): (Vec<_>, Vec<_>) = (0..graph.states()).partition(|&node| graph.turns[node] == Turn::Over);
    for node in endings.into_iter().chain(others) {
        task.limits.check()?;
        let is_estimated = may_estimate && matches!(graph.turns[node], Turn::Player(_));
        let estimate = if is_estimated { unless_it_fails(task.game.estimate(graph.state(node)))? } else { None };
        let is_outside = |estimate: &Payoff| *estimate.first() < ends[0] || *estimate.first() > ends[1];
        let breach = match estimate.as_ref().map(V::to_payoff).filter(is_outside) {
            _ if !values[node].may_lie_between(&ends) => outside(&ends, format_args!("a value is {}", values[node])),
            Some(estimate) => outside(&ends, format_args!("an estimate is {estimate}")),
            None => Ok(()),
        };
        breach
            .map_err(|fault| graph.halt_at(node, fault.into(), task.game).explain(task.game, task.root, task.limits))?;
    }
    Ok(true)
}
