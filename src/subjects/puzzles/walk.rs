//! The searches that keep every state and need nothing from the rules but to run them: a breadth-first walk where all
//! moves cost the same, and otherwise A* or uniform cost. Also the census.

use super::attempt::{Attempt, too_many_states};
use super::replay::Replay;
use super::searches::Strategy;
use super::space::{Space, Traits};
use crate::analysis::symmetry::Symmetries;
use crate::base::{Fallible, Limits};
use crate::compile::kernel::Compiler;
use crate::engine::Ending;
use crate::engine::puzzles::{Allowance, BestFirst, Census, Cost, Order, Outcome, StateSpace, Walk};
use crate::language::value::ModelValue;

enum Search<'a> {
    /// With what each move costs.
    Walk(Box<Walk<'a, Space>>, Cost),
    BestFirst(Box<BestFirst<'a>>),
}

/// A search for a cheapest line that can be left and taken up again.
pub struct GraphSearch<'a> {
    space: Space,
    order: Order,
    search: Search<'a>,
    pub outcome: Outcome,
}

impl<'a> GraphSearch<'a> {
    pub fn new(space: &Space, symmetries: Option<&Symmetries>, limits: &'a Limits) -> Fallible<Self> {
        let tables = symmetries.map(|found| &found.tables);
        let (mut space, traits) = (space.fork(tables, limits), &space.traits);
        let best_first = |order| BestFirst::new(order, &space.start, limits);
        let (order, search) = match traits.shared_cost.clone() {
            Some(cost) if traits.is_plain() => {
                let (moves, start) = (space.fork(tables, limits), space.start.clone());
                let starts = [space.folded(&start).to_vec()];
                let walk = Walk::new(moves, space.kernel.state_words(), &starts, 0, limits)?;
                (Order::BreadthFirst, Search::Walk(Box::new(walk), cost))
            }
            _ if traits.promises.heuristic => {
                (Order::AStar, Search::BestFirst(Box::new(best_first(Order::AStar).newest_first())))
            }
            _ => (Order::UniformCost, Search::BestFirst(Box::new(best_first(Order::UniformCost)))),
        };
        let outcome =
            Outcome { ending: Ok(Ending::Budget), choices: Vec::new(), states: 0, expanded: 0, bound: Cost::ZERO };
        Ok(GraphSearch { space, order, search, outcome })
    }

    /// Goes on until it has seen more than so many states, and says whether it has ended before that.
    pub fn ends_within(&mut self, states: u64) -> Fallible<bool> {
        if self.outcome.ending == Ok(Ending::Budget) {
            self.outcome = match &mut self.search {
                Search::BestFirst(search) => search.run(&mut self.space, Allowance::of(states)),
                Search::Walk(walk, cost) => walk_on(walk, &mut self.space, cost, states)?,
            };
        }
        Ok(self.outcome.ending != Ok(Ending::Budget))
    }

    pub fn into_attempt(self) -> Attempt {
        Attempt::by(Strategy::BestFirst(self.order), &self.space.traits, self.outcome)
    }
}

fn walk_on(walk: &mut Walk<Space>, space: &mut Space, cost: &Cost, states: u64) -> Fallible<Outcome> {
    walk.limit = states;
    let ending = walk.solve(&mut |state| space.is_goal(state));
    let choices = match &ending {
        Ok(Ending::Found(_)) => line_to_last(walk, space)?,
        Err(fault) if !fault.is_stop() => line_to_last(walk, space)?,
        _ => Vec::new(),
    };
    let total = cost.times(choices.len())?;
    let ending = ending.map(|ending| match ending {
        Ending::Found(_) => Ending::Found(total),
        Ending::Finished => Ending::Finished,
        _ => Ending::Budget,
    });
    // No state as deep as the last that was expanded is a goal.
    let bound = match (&ending, walk.expanded.checked_sub(1)) {
        (Ok(Ending::Budget) | Err(_), Some(last)) => cost.times(walk.trail.path_to(last).len())?,
        _ => Cost::ZERO,
    };
    Ok(Outcome { ending, choices, states: walk.seen() as u64, expanded: walk.expanded as u64, bound })
}

/// The line to the state whose rules ran last.
fn line_to_last(walk: &Walk<Space>, space: &mut Space) -> Fallible<Vec<usize>> {
    space.choices_through(walk.trail.path_to(walk.at)[1..].iter().map(|&number| walk.trail.states.get(number)))
}

#[derive(Debug)]
pub struct PuzzleCensus(pub Census);

impl PuzzleCensus {
    pub fn new(compiler: &Compiler, start: &ModelValue, limit: u64) -> Fallible<PuzzleCensus> {
        let limits = &compiler.limits;
        let mut space = Space::new(compiler, start, Traits::PLAIN)?;
        let starts = std::slice::from_ref(&space.start);
        let mut walk = Walk::new(space.fork(None, limits), space.kernel.state_words(), starts, limit, limits)?;
        match walk.census(&mut |state| space.is_goal(state)) {
            Ok(Some(census)) => Ok(PuzzleCensus(census)),
            Ok(None) => Err(too_many_states(start, limit, "census").note("nothing was decided")),
            Err(fault) if fault.is_stop() => Err(fault),
            Err(fault) => Err(Replay::new(compiler, start).explain(fault, &line_to_last(&walk, &mut space)?)),
        }
    }

    pub fn states(&self) -> u64 {
        self.0.depths.iter().sum()
    }
}
