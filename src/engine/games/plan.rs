//! Which search to run, and running it.

use std::time::Instant;

use super::alphabeta::{AlphaBeta, Pruning, Switches};
use super::deepening::{self, Reach, excuse};
use super::game::{Game, Moves};
use super::glance::glance;
use super::halt::{Halt, Halted, Reason, Walked, false_bounds, false_promise};
use super::headway::may_go_round;
use super::mcts::{self, Sampling};
use super::minimax::Minimax;
use super::ordering::Ordering;
use super::outcome::{Method, Outcome, Stop};
use super::retrograde;
use super::score::{Number, Score};
use super::tuned::{self, Tuning};
use super::walk::Walk;
use crate::base::{Fallible, Limits};

/// With no search named, a game with cycles and at most this many states goes straight to `retrograde`.
const SMALL_GRAPH_STATES: usize = 1 << 17;
/// A larger one is first searched for a forced win, for this many nodes.
const NEAR_WIN_NODES: u64 = 1 << 21;
/// A game with a very long play and more states than this is taken never to end.
const LONG_GAME_STATES: usize = 1 << 21;

#[derive(Clone, Copy, Debug)]
pub enum Plan {
    /// Of the switches, only those that record are used.
    Minimax(Switches),
    AlphaBeta(Switches),
    Tuned(Tuning),
    Retrograde,
    MonteCarlo(Sampling),
    /// `tuned`, and `retrograde` if play turns out to repeat a state.
    Automatic(Tuning),
}

pub fn solve<V: Score>(
    game: &mut dyn Game<V>,
    root: &[u64],
    plan: Plan,
    reach: Reach,
    limits: &Limits,
) -> Fallible<Outcome> {
    let deadline = reach.deadline();
    let mut outcome = run(game, root, plan, reach, limits)
        .and_then(|outcome| make_headway(game, root, plan, outcome, deadline, limits))
        .map_err(|halt| halt.explain(game, root))?;
    if let Some(record) = &mut outcome.record {
        record.name_moves(game)?;
    }
    Ok(outcome)
}

/// The value of the state after one of the `moves` of `root`. The move uses up depth, unless it is nature's.
pub fn solve_after<V: Score>(
    game: &mut dyn Game<V>,
    root: &[u64],
    (moves, ordinal): (&Moves, usize),
    plan: Plan,
    mut reach: Reach,
    limits: &Limits,
) -> Fallible<Outcome> {
    if moves.probabilities.is_empty() {
        reach.depth = reach.depth.map(|depth| depth.saturating_sub(1));
    }
    run(game, moves.child(ordinal), plan, reach, limits).map_err(|halt| halt.through(ordinal).explain(game, root))
}

fn run<V: Score>(game: &mut dyn Game<V>, root: &[u64], plan: Plan, reach: Reach, limits: &Limits) -> Walked<Outcome> {
    let method = match plan {
        Plan::Minimax(_) => Method::Minimax,
        Plan::AlphaBeta(_) => Method::AlphaBeta,
        Plan::Tuned(_) | Plan::Automatic(_) => Method::Tuned,
        Plan::Retrograde | Plan::MonteCarlo(_) => return search(game, root, plan, reach, limits),
    };
    match search(game, root, plan, reach, limits) {
        Err(halt) if halt.is_paused() => glance(game, root, method, reach.depth != Some(0)),
        result => result,
    }
}

fn search<V: Score>(
    game: &mut dyn Game<V>,
    root: &[u64],
    plan: Plan,
    reach: Reach,
    limits: &Limits,
) -> Walked<Outcome> {
    match plan {
        Plan::Minimax(Switches { record: None, list_leaves: false, .. }) => {
            deepening::run(&mut Minimax::new(Walk::new(game, limits)), root, Method::Minimax, reach, false)
        }
        Plan::Minimax(Switches { record, list_leaves, .. }) => {
            let switches = Switches { pruning: Pruning::Off, record, list_leaves, ..Switches::default() };
            textbook(game, root, Method::Minimax, switches, reach, limits)
        }
        Plan::AlphaBeta(switches) => textbook(game, root, Method::AlphaBeta, switches, reach, limits),
        Plan::Tuned(tuning) => {
            let outcome = match V::RANKED && !game.traits().has_chance {
                true => tuned::solve(game, root, tuning, reach, limits)?,
                false => tuned_without_null_windows(game, root, tuning, reach, limits)?,
            };
            check_bounds(game, root, &outcome).map(|()| outcome)
        }
        Plan::Retrograde => retrograde::solve(game, root, reach.deadline(), usize::MAX, limits),
        Plan::MonteCarlo(sampling) => mcts::solve(game, root, sampling, reach.deadline(), limits),
        Plan::Automatic(tuning) => match search(game, root, Plan::Tuned(tuning), reach, limits) {
            Err(halt) if halt.is_endless() => solve_endless(game, root, tuning, halt, None, None, limits),
            result => result,
        },
    }
}

/// Gives a winner whose best move may go round in a circle the quickest win instead.
fn make_headway<V: Score>(
    game: &mut dyn Game<V>,
    root: &[u64],
    plan: Plan,
    outcome: Outcome,
    deadline: Option<Instant>,
    limits: &Limits,
) -> Walked<Outcome> {
    let tuning = match plan {
        Plan::Tuned(tuning) | Plan::Automatic(tuning) if outcome.method == Method::Tuned => tuning,
        Plan::AlphaBeta(Switches { table_bytes: Some(table_bytes), .. }) => {
            Tuning { quiescence: false, table_bytes, threads: 1, record: None, list_leaves: false }
        }
        _ => return Ok(outcome),
    };
    if !outcome.cyclic && !may_go_round(game, root, &outcome, deadline, limits)? {
        return Ok(outcome);
    }
    let cycle = Halted::new(Reason::Cycle);
    match solve_endless(game, root, tuning, cycle, Some(outcome.value.first()), deadline, limits) {
        Err(halt) if halt.is_paused() => Ok(Outcome { stop: Some(Stop::Time), ..outcome }),
        Err(halt) => Err(halt),
        Ok(Outcome { stop: Some(stop), .. }) => Ok(Outcome { stop: Some(stop), ..outcome }),
        Ok(quickest) if quickest.exact && outcome.exact && quickest.value != outcome.value => {
            Err(false_promise(game.traits()).into())
        }
        Ok(quickest) if quickest.method == Method::Retrograde && matches!(plan, Plan::Automatic(_)) => Ok(quickest),
        Ok(Outcome { line, .. }) if outcome.method == Method::AlphaBeta => {
            Ok(Outcome { line, cyclic: true, ..outcome })
        }
        Ok(Outcome { line, .. }) => Ok(Outcome { depth: line.len(), line, cyclic: true, ..outcome }),
    }
}

/// Solves a game in which `halt` found a cycle, or a play too long to follow. Its `value` may be known already.
fn solve_endless<V: Score>(
    game: &mut dyn Game<V>,
    root: &[u64],
    tuning: Tuning,
    halt: Halt,
    value: Option<&Number>,
    deadline: Option<Instant>,
    limits: &Limits,
) -> Walked<Outcome> {
    let is_cycle = matches!(halt.reason, Reason::Cycle);
    match retrograde::solve(game, root, deadline, if is_cycle { SMALL_GRAPH_STATES } else { LONG_GAME_STATES }, limits)
    {
        Err(too_large) if too_large.is_paused() && is_cycle => {}
        Err(too_large) if too_large.is_paused() => return Err(halt),
        result => return result,
    }
    // A game as large as chess can be solved only if a win is near.
    let mut looked = None;
    if V::RANKED && !game.traits().has_chance {
        looked = tuned::look_ahead(game, root, tuning, NEAR_WIN_NODES, value, deadline, limits)?;
        if let Some(outcome) = looked.take_if(|outcome| outcome.exact || outcome.stop.is_some()) {
            return Ok(outcome);
        }
    }
    match (retrograde::solve(game, root, deadline, usize::MAX, limits), looked) {
        (Err(halt), Some(outcome)) => Ok(Outcome { stop: Some(excuse(halt)?), ..outcome }),
        (result, _) => result,
    }
}

fn textbook<V: Score>(
    game: &dyn Game<V>,
    root: &[u64],
    method: Method,
    switches: Switches,
    reach: Reach,
    limits: &Limits,
) -> Walked<Outcome> {
    deepening::run(&mut AlphaBeta::new(Walk::new(game, limits), switches), root, method, reach, switches.deepening)
}

/// Averages, fractions and several payoffs have no window one value wide, so they get alpha-beta with every switch on.
fn tuned_without_null_windows<V: Score>(
    game: &mut dyn Game<V>,
    root: &[u64],
    tuning: Tuning,
    reach: Reach,
    limits: &Limits,
) -> Walked<Outcome> {
    let switches = Switches {
        ordering: Ordering::Priority,
        table_bytes: Some(tuning.table_bytes),
        deepening: reach.depth.is_some() || reach.time.is_some(),
        killer: true,
        history: true,
        quiescence: tuning.quiescence,
        record: tuning.record,
        list_leaves: tuning.list_leaves,
        ..Switches::default()
    };
    textbook(game, root, Method::Tuned, switches, reach, limits)
}

/// Compares a true value with the root's `bounds`, which the search may have had no use for.
fn check_bounds<V: Score>(game: &mut dyn Game<V>, root: &[u64], outcome: &Outcome) -> Walked<()> {
    if !outcome.exact || game.traits().bounds.is_none() || game.count_moves(root)? == 0 {
        return Ok(());
    }
    let value = outcome.value.first();
    match game.bounds(root)? {
        Some((low, high)) if value < low.to_payoff().first() || value > high.to_payoff().first() => {
            Err(false_bounds(game, root, &format!("its value is {value}")).into())
        }
        _ => Ok(()),
    }
}
