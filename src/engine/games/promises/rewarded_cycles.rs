//! Looks for a cycle that carries a reward before a search that cuts or samples, which might not meet it.

use super::super::graph::Graph;
use super::super::halt::Walked;
use super::super::plan::Task;
use super::super::score::Score;
use super::super::survey::Survey;
use super::{FULL_ATTEMPTS, REMEMBERED_STATES};
use crate::base::Fallible;
use crate::engine::StateSet;

/// How many moves are followed breadth first.
const MOVES: u64 = 1 << 19;
/// The same once several roots of the game have proved too large for that, so that a loop of searches stays quick.
const LATER_MOVES: u64 = 1 << 14;

/// What has been looked over of one game.
#[derive(Default)]
pub struct RewardedCycles {
    /// Roots that have been looked from, and states from which all that play can reach is known to have no such cycle.
    cleared: StateSet,
    partial_looks: u32,
}

impl RewardedCycles {
    /// An error that shows such a cycle, if one is found.
    pub fn refuse<V: Score>(&mut self, task: &mut Task<V>) -> Fallible<()> {
        let Task { root, limits, .. } = *task;
        if !task.game.traits().has_rewards || self.cleared.find(root).is_some() {
            return Ok(());
        }
        let most_moves = if self.partial_looks < FULL_ATTEMPTS { MOVES } else { LATER_MOVES };
        let survey = Survey::from(task.at(root), root, most_moves)?;
        if survey.steps_back {
            refuse_among(&survey, task).map_err(|halt| halt.explain(task.game, root, task.limits))?;
        }
        self.partial_looks += u32::from(!survey.is_whole);
        if survey.is_whole && survey.seen.len() <= REMEMBERED_STATES {
            self.cleared = survey.seen;
        } else if !task.deadline.has_passed() && self.cleared.len() < REMEMBERED_STATES {
            self.cleared.insert(root, limits)?;
        }
        Ok(())
    }
}

fn refuse_among<V: Score>(survey: &Survey, task: &mut Task<V>) -> Walked<()> {
    let Ok(graph) = Graph::explore_part(task.at(task.root), |state| survey.has_expanded(state)) else {
        return Ok(task.limits.check()?);
    };
    let graph = graph.with_reward_nodes(task.limits)?;
    graph.for_each_component(task.limits, |component| graph.refuse_rewarded_cycle(component, task.game))
}
