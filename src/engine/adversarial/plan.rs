//! Which search to run, and running it.

use super::alphabeta::{AlphaBeta, Pruning, Switches};
use super::deepening::{self, Reach, excuse};
use super::game::{Game, Moves, Turn};
use super::halt::{Halt, Reason, Walked, false_bounds};
use super::mcts::{self, Sampling};
use super::minimax::Minimax;
use super::ordering::Ordering;
use super::outcome::{Method, Outcome};
use super::retrograde;
use super::score::Score;
use super::tuned::{self, Tuning};
use super::walk::Walk;
use crate::diagnostic::Fallible;
use crate::limits::Limits;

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
    let mut outcome = run(game, root, plan, reach, limits).map_err(|halt| halt.explain(game, root))?;
    if let Some(record) = &mut outcome.record {
        record.name_moves(game)?;
    }
    Ok(outcome)
}

/// Searches the state after the move `ordinal` of `root`. The move uses up depth, unless it is nature's.
pub fn solve_after<V: Score>(
    game: &mut dyn Game<V>,
    root: &[u64],
    ordinal: usize,
    plan: Plan,
    mut reach: Reach,
    limits: &Limits,
) -> Fallible<Outcome> {
    let mut moves = Moves::default();
    if game.expand(root, &mut moves)? != Turn::Chance {
        reach.depth = reach.depth.map(|depth| depth.saturating_sub(1));
    }
    run(game, moves.child(ordinal), plan, reach, limits).map_err(|halt| halt.through(ordinal).explain(game, root))
}

fn run<V: Score>(game: &mut dyn Game<V>, root: &[u64], plan: Plan, reach: Reach, limits: &Limits) -> Walked<Outcome> {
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
        Plan::Automatic(tuning) => match run(game, root, Plan::Tuned(tuning), reach, limits) {
            Err(halt) if halt.is_endless() => solve_endless(game, root, tuning, halt, limits),
            result => result,
        },
    }
}

/// Solves a game in which `halt` found a cycle, or a play too long to follow.
fn solve_endless<V: Score>(
    game: &mut dyn Game<V>,
    root: &[u64],
    tuning: Tuning,
    halt: Halt,
    limits: &Limits,
) -> Walked<Outcome> {
    let is_cycle = matches!(halt.reason, Reason::Cycle);
    match retrograde::solve(game, root, None, if is_cycle { SMALL_GRAPH_STATES } else { LONG_GAME_STATES }, limits) {
        Err(too_large) if too_large.is_paused() && is_cycle => {}
        Err(too_large) if too_large.is_paused() => return Err(halt),
        result => return result,
    }
    // A game as large as chess can be solved only if a win is near.
    let mut looked = None;
    if V::RANKED && !game.traits().has_chance {
        looked = tuned::look_ahead(game, root, tuning, NEAR_WIN_NODES, limits)?;
        if let Some(outcome) = looked.take_if(|outcome| outcome.exact || outcome.stop.is_some()) {
            return Ok(outcome);
        }
    }
    match (retrograde::solve(game, root, None, usize::MAX, limits), looked) {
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
    let mut outcome = textbook(game, root, Method::Tuned, switches, reach, limits)?;
    if outcome.stop.is_none() && outcome.line.len() > 1 {
        end_at_once(game, root, &mut outcome)?;
    }
    Ok(outcome)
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

/// Shortens the line to one move, if one ends the game with the same value.
fn end_at_once<V: Score>(game: &mut dyn Game<V>, root: &[u64], outcome: &mut Outcome) -> Walked<()> {
    let mut moves = Moves::default();
    if game.expand(root, &mut moves)? == Turn::Chance {
        return Ok(());
    }
    for ordinal in 0..moves.len() {
        let child = moves.child(ordinal);
        let mut ends_as_well =
            || Ok(game.count_moves(child)? == 0 && game.utility(child)?.to_payoff() == outcome.value);
        if ends_as_well().map_err(|halt: Halt| halt.through(ordinal))? {
            outcome.line = vec![ordinal];
            break;
        }
    }
    Ok(())
}
