//! Which search to run, and running it. A new search is a variant of [`Plan`], and the matches on it are all here.

use super::alphabeta::{AlphaBeta, Pruning, Switches};
use super::game::{Game, Moves, Promises};
use super::halt::{Halt, Halted, Reason, Walked, false_bounds, false_promise};
use super::mcts::{self, Sampling};
use super::minimax::Minimax;
use super::ordering::Ordering;
use super::outcome::Outcome;
use super::record::Recording;
use super::repetition::{Irreversible, may_repeat};
use super::score::{Number, Score};
use super::star::ValueRange;
use super::tuned::{self, Tuning};
use super::walk::Walk;
use super::{close_calls, deepening, one_ply, random_play, retrograde};
use crate::base::{Deadline, Fallible, Limits};
use crate::engine::Ending;

/// With no search named, a game with cycles and at most this many states goes straight to `retrograde`.
const SMALL_GRAPH_STATES: usize = 1 << 17;
/// A larger one is first searched for a forced win, for this many nodes.
const NEAR_WIN_NODES: u64 = 1 << 21;
/// A game with a very long play and more states than this is taken never to end.
const LONG_GAME_STATES: usize = 1 << 21;

/// A search with its settings. `Method` has the same variants without them, and displays as the search's name.
#[derive(Clone, Copy, Debug, strum::EnumDiscriminants)]
#[strum_discriminants(name(Method), derive(strum::Display), strum(serialize_all = "snake_case"))]
pub enum Plan {
    Minimax(Recording),
    #[strum_discriminants(strum(serialize = "alphabeta"))]
    AlphaBeta(Switches),
    Tuned(Tuning),
    Retrograde,
    Mcts(Sampling),
    /// With this seed.
    RandomPlay(u64),
}

impl Plan {
    /// Whether it looks a number of moves ahead, and so deepens when it has a deadline.
    pub fn is_depth_first(self) -> bool {
        match self {
            Plan::Minimax(_) | Plan::AlphaBeta(_) | Plan::Tuned(_) => true,
            Plan::Retrograde | Plan::Mcts(_) | Plan::RandomPlay(_) => false,
        }
    }

    /// The same search, keeping nothing besides its answer.
    pub fn unrecorded(self) -> Plan {
        let recording = Recording::default();
        match self {
            Plan::Minimax(_) => Plan::Minimax(recording),
            Plan::AlphaBeta(switches) => Plan::AlphaBeta(Switches { recording, ..switches }),
            Plan::Tuned(tuning) => Plan::Tuned(Tuning { recording, ..tuning }),
            Plan::Retrograde | Plan::Mcts(_) | Plan::RandomPlay(_) => self,
        }
    }

    /// Which of the promises that a game has `made` it relies on, when it has no depth limit.
    pub(super) fn trusts(self, made: Promises) -> Promises {
        match self {
            Plan::Tuned(_) => made,
            Plan::AlphaBeta(switches) => {
                Promises { key: made.key && switches.table_bytes.is_some(), ..Promises::default() }
            }
            Plan::Minimax(_) | Plan::Retrograde | Plan::Mcts(_) | Plan::RandomPlay(_) => Promises::default(),
        }
    }
}

/// What is to be searched, how deep and for how long.
pub struct Task<'a, V> {
    pub game: &'a mut dyn Game<V>,
    pub root: &'a [u64],
    pub depth: Option<usize>,
    pub deadline: Deadline,
    pub limits: &'a Limits,
}

impl<'a, V> Task<'a, V> {
    /// The whole game, however long it takes.
    pub fn new(game: &'a mut dyn Game<V>, root: &'a [u64], limits: &'a Limits) -> Task<'a, V> {
        Task { game, root, depth: None, deadline: Deadline::default(), limits }
    }

    /// The same task from another state.
    pub(super) fn at<'b>(&'b mut self, root: &'b [u64]) -> Task<'b, V> {
        Task { game: self.game, root, depth: self.depth, deadline: self.deadline, limits: self.limits }
    }
}

pub fn solve<V: Score>(task: &mut Task<V>, plan: Plan) -> Fallible<Outcome> {
    solve_knowing(task, plan, &|_| false)
}

/// The same, for a caller who may know of a state after the root that no play leads back from it.
pub fn solve_knowing<V: Score>(task: &mut Task<V>, plan: Plan, is_irreversible: Irreversible) -> Fallible<Outcome> {
    let mut outcome = run(task, plan)
        .and_then(|outcome| avoid_repetition(task, plan, outcome, is_irreversible))
        .map_err(|halt| halt.explain(task.game, task.root, task.limits))?;
    if let Some(record) = &mut outcome.record {
        record.name_moves(task.game)?;
    }
    Ok(outcome)
}

/// The value of one of the root's `moves`, with the line that follows it. The move uses up depth, unless it is nature's.
pub fn solve_after<V: Score>(task: &mut Task<V>, plan: Plan, moves: &Moves, ordinal: usize) -> Fallible<Outcome> {
    let depth = task.depth.map(|depth| depth.saturating_sub(moves.probabilities.is_empty().into()));
    let outcome = run(&mut Task { depth, ..task.at(moves.child(ordinal)) }, plan)
        .map_err(|halt| halt.through(ordinal).explain(task.game, task.root, task.limits))?;
    outcome.with_reward(moves.reward(ordinal))
}

fn run<V: Score>(task: &mut Task<V>, plan: Plan) -> Walked<Outcome> {
    let result = match plan {
        Plan::Minimax(recording) if recording == Recording::default() => {
            deepening::run(&mut Minimax::new(Walk::new(task.game, task.limits)), task, Method::Minimax, false)
                .and_then(|outcome| close_calls::settle(task, Switches::default(), outcome))
        }
        Plan::Minimax(recording) => {
            alphabeta(task, Method::Minimax, Switches { pruning: Pruning::Off, recording, ..Switches::default() })
        }
        Plan::AlphaBeta(switches) => alphabeta(task, Method::AlphaBeta, switches),
        Plan::Tuned(tuning) => match run_tuned(task, tuning) {
            Err(halt) if halt.is_endless() && tuning.may_use_retrograde => solve_endless(task, tuning, halt, None),
            result => result,
        },
        Plan::Retrograde => retrograde::solve(task, usize::MAX),
        Plan::Mcts(sampling) => mcts::solve(task, sampling),
        Plan::RandomPlay(seed) => random_play::play(task, seed),
    };
    match result {
        Err(halt) if halt.is_paused() && plan.is_depth_first() => one_ply::search(task, plan.into()),
        result => result,
    }
}

fn alphabeta<V: Score>(task: &Task<V>, method: Method, switches: Switches) -> Walked<Outcome> {
    let search = &mut AlphaBeta::new(Walk::new(task.game, task.limits), switches);
    close_calls::settle(task, switches, deepening::run(search, task, method, switches.deepening)?)
}

/// Averages, fractions and several payoffs have no window one value wide, so they get alpha-beta with every switch on.
fn run_tuned<V: Score>(task: &mut Task<V>, tuning: Tuning) -> Walked<Outcome> {
    let outcome = if V::RANKED && !task.game.traits().has_chance {
        tuned::solve(task, tuning)?
    } else {
        let traits = task.game.traits();
        let switches = Switches {
            ordering: Ordering::Priority,
            table_bytes: Some(tuning.table_bytes),
            deepening: task.depth.is_some() || task.deadline.is_set(),
            killer: true,
            history: true,
            quiescence: tuning.quiescence,
            range: tuning.range.or_else(|| ValueRange::of_rules(traits)).filter(|_| traits.has_chance),
            probing: true,
            recording: tuning.recording,
            ..Switches::default()
        };
        alphabeta(task, Method::Tuned, switches)?
    };
    check_bounds(task.game, task.root, &outcome).map(|()| outcome)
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

/// Gives a winner whose best move may go round in a circle the quickest win instead.
fn avoid_repetition<V: Score>(
    task: &mut Task<V>,
    plan: Plan,
    outcome: Outcome,
    is_irreversible: Irreversible,
) -> Walked<Outcome> {
    let tuning = match plan {
        Plan::Tuned(tuning) if outcome.method == Method::Tuned => tuning,
        Plan::AlphaBeta(Switches { table_bytes: Some(table_bytes), .. }) => {
            Tuning { table_bytes, threads: 1, ..Tuning::default() }
        }
        _ => return Ok(outcome),
    };
    if !outcome.cyclic && !may_repeat(task, &outcome, is_irreversible)? {
        return Ok(outcome);
    }
    match solve_endless(task, tuning, Halted::new(Reason::Cycle), Some(outcome.value.first())) {
        Err(halt) if halt.is_paused() => Ok(Outcome { ending: Ending::Time, ..outcome }),
        Err(halt) => Err(halt),
        Ok(quickest) if !quickest.is_finished() => Ok(Outcome { ending: quickest.ending, ..outcome }),
        Ok(quickest) if quickest.exact && outcome.exact && quickest.value != outcome.value => {
            Err(false_promise(task.game.traits()).into())
        }
        Ok(quickest) if quickest.method == Method::Retrograde && tuning.may_use_retrograde => Ok(quickest),
        Ok(Outcome { line, .. }) if outcome.method == Method::AlphaBeta => {
            Ok(Outcome { line, cyclic: true, ..outcome })
        }
        Ok(Outcome { line, .. }) => Ok(Outcome { depth: line.len(), line, cyclic: true, ..outcome }),
    }
}

/// Solves a game in which `halt` found a cycle, or a play too long to follow. Its `value` may be known already.
fn solve_endless<V: Score>(task: &mut Task<V>, tuning: Tuning, halt: Halt, value: Option<&Number>) -> Walked<Outcome> {
    let is_cycle = matches!(halt.reason, Reason::Cycle);
    match retrograde::solve(task, if is_cycle { SMALL_GRAPH_STATES } else { LONG_GAME_STATES }) {
        Err(too_large) if too_large.is_paused() && is_cycle => {}
        Err(too_large) if too_large.is_paused() => return Err(halt),
        result => return result,
    }
    // A game as large as chess can be solved only if a win is near.
    let mut looked = None;
    if V::RANKED && !task.game.traits().has_chance {
        looked = tuned::look_ahead(task, tuning, NEAR_WIN_NODES, value)?;
        if let Some(outcome) = looked.take_if(|outcome| outcome.exact || !outcome.is_finished()) {
            return Ok(outcome);
        }
    }
    match (retrograde::solve(task, usize::MAX), looked) {
        (Err(halt), Some(outcome)) => Ok(Outcome { ending: halt.into_ending()?, ..outcome }),
        (result, _) => result,
    }
}
