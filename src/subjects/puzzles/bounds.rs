//! Solves a puzzle with lower bounds that are derived from its rules, and keeps their databases for other starts.

use std::sync::Arc;

use super::attempt::{Attempt, DEFAULT_STATES, Method};
use super::replay::Replay;
use super::searches::Strategy;
use crate::analysis::parameters_read;
use crate::analysis::tabulate::{OperatorRules, TokenRules};
use crate::base::{Fallible, counted, grouped};
use crate::compile::kernel::Compiler;
use crate::engine::Ending;
use crate::engine::puzzles::bounds::{
    Allowance, Bounded, Heuristic, OperatorSolver, ReversibleOperators, ReversibleTokens, TokenSolver, Winner, race,
};
use crate::engine::puzzles::{Cost, Order, Outcome, Promises};
use crate::language::value::{ModelId, ModelValue, Value};
use crate::number::Exact;

/// The work of reading the rules: a few milliseconds while a walk may yet be the quickest way, and then about a second.
const BRIEF_READING: u64 = 200_000;
const FULL_READING: u64 = 30_000_000;
/// IDA* keeps no states, so unless it is given a limit it goes on for minutes.
const MAX_GENERATED: u64 = 4_000_000_000;
/// How many tables of rules are kept, and how many solvers of each kind.
const MAX_KEPT: usize = 4;

/// A model, and those of its arguments that its rules read.
type RulesKey = (ModelId, Vec<Value>);

/// Each list has the most recently used last.
#[derive(Default)]
pub struct Bounds {
    token_rules: Vec<(RulesKey, Arc<TokenRules>)>,
    token_solvers: Vec<TokenSolver>,
    operator_solvers: Vec<OperatorSolver>,
}

impl Bounds {
    /// The table of a puzzle of tokens, if it is known or can be read with this much work.
    pub fn token_rules(
        &mut self,
        compiler: &Compiler,
        start: &ModelValue,
        work: u64,
    ) -> Fallible<Option<Arc<TokenRules>>> {
        let Compiler { program, limits, .. } = compiler;
        let arguments = start.arguments.values.iter().zip(parameters_read(program, program.model(start.ty.id)));
        let key = (start.ty.id, arguments.filter(|(_, is_read)| *is_read).map(|(value, _)| value.clone()).collect());
        let known = self.token_rules.iter().find(|(known, rules)| *known == key && rules.state_of(start).is_some());
        if let Some((_, rules)) = known {
            return Ok(Some(rules.clone()));
        }
        let rules = TokenRules::derive(program, limits, start, work)?.map(Arc::new);
        Ok(rules.map(|rules| reuse(&mut self.token_rules, |_| false, || (key, rules)).1.clone()))
    }

    /// At least as many as the states that `start` leads to, if a brief reading of the rules shows that.
    pub fn states(&mut self, compiler: &Compiler, start: &ModelValue) -> Fallible<Option<u64>> {
        let was_read_before = self.token_rules.iter().any(|((model, _), _)| *model == start.ty.id);
        let rules = self.token_rules(compiler, start, if was_read_before { FULL_READING } else { BRIEF_READING })?;
        Ok(rules.and_then(|rules| Some(rules.table.states(&rules.state_of(start)?) as u64)))
    }

    /// `None` if the rules give no bounds, or the search gave up. `limit` is the most states, if the program gave one.
    pub fn solve(
        &mut self,
        compiler: &Compiler,
        start: &ModelValue,
        limit: Option<u64>,
        gives_up: &mut dyn FnMut(u64, u64) -> Fallible<bool>,
    ) -> Fallible<Option<Attempt>> {
        let Compiler { program, limits, .. } = compiler;
        if let Some(rules) = self.token_rules(compiler, start, FULL_READING)? {
            return self.solve_tokens(compiler, start, &rules, limit, gives_up);
        }
        let Some(rules) = OperatorRules::derive(program, limits, start, FULL_READING)? else {
            let Some(rules) = TokenRules::derive_piled(program, limits, start, FULL_READING)? else { return Ok(None) };
            return self.solve_tokens(compiler, start, &rules, limit, gives_up);
        };
        let Some(cells) = rules.state_of(start).filter(|cells| !cells.is_empty()) else { return Ok(None) };
        let fits = |solver: &OperatorSolver| solver.fits(&rules.table);
        let solver = reuse(&mut self.operator_solvers, fits, || OperatorSolver::new(rules.table.clone()));
        let allowance = Allowance { limits, states: limit.unwrap_or(DEFAULT_STATES), gives_up };
        let reversible = ReversibleOperators::new(&rules.table, &cells);
        let Some((found, winner)) = race(reversible, allowance, |it| solver.solve(&cells, it)) else { return Ok(None) };
        let mut replay = Replay::new(compiler, start);
        let outcome = outcome(found, |cells| start.with_state(rules.variables_of(cells)), &rules.unit, &mut replay)?;
        Ok(Some(attempt(outcome, winner, Strategy::BestFirst(Order::AStar), described(&solver.heuristic(), "cell"))))
    }

    fn solve_tokens(
        &mut self,
        compiler: &Compiler,
        start: &ModelValue,
        rules: &TokenRules,
        limit: Option<u64>,
        gives_up: &mut dyn FnMut(u64, u64) -> Fallible<bool>,
    ) -> Fallible<Option<Attempt>> {
        let Some(state) = rules.state_of(start) else { return Ok(None) };
        let fits = |solver: &TokenSolver| solver.fits(&rules.table, &state);
        let solver = reuse(&mut self.token_solvers, fits, || TokenSolver::new(rules.table.clone(), &state));
        let allowance = Allowance { limits: &compiler.limits, states: limit.unwrap_or(MAX_GENERATED), gives_up };
        let reversible = ReversibleTokens::new(&rules.table, &state);
        let Some((found, winner)) = race(reversible, allowance, |it| solver.solve(&state, it)) else { return Ok(None) };
        let mut replay = Replay::new(compiler, start);
        let outcome = outcome(found, |state| start.with_state(rules.variables_of(state)), &rules.unit, &mut replay)?;
        Ok(Some(attempt(outcome, winner, Strategy::Deepening, described(&solver.heuristic(), "token"))))
    }
}

/// What was found on a table, in terms of the rules as they are written.
fn outcome<State>(
    Bounded { ending, bound, generated, expanded }: Bounded<State>,
    model: impl Fn(&State) -> ModelValue,
    unit: &Exact,
    replay: &mut Replay,
) -> Fallible<Outcome> {
    let bound = Cost::from(unit.mul(&i64::try_from(bound).unwrap_or(i64::MAX).into())?);
    let (ending, line) = match ending {
        Ending::Found(line) => (Ending::Found(bound.clone()), line.iter().map(model).collect()),
        Ending::Finished => (Ending::Finished, Vec::new()),
        Ending::Budget | Ending::Time => (Ending::Budget, Vec::new()),
        Ending::Stopped(fault) => (Ending::Stopped(fault), Vec::new()),
    };
    Ok(Outcome { ending: Ok(ending), choices: replay.choices_through(&line)?, states: generated, expanded, bound })
}

/// `strategy` and `note` describe the search with bounds.
fn attempt(outcome: Outcome, winner: Winner, strategy: Strategy, note: Option<String>) -> Attempt {
    let (method, notes) = match winner {
        Winner::Bounds => (Method::Bounded(strategy), note.into_iter().collect()),
        Winner::BothEnds => (Method::BothEnds, Vec::new()),
    };
    Attempt { outcome, method, is_optimal: true, promises: Promises::default(), notes }
}

/// The item that `fits`, or else a new one, which may displace the one that has been unused for longest.
fn reuse<T>(kept: &mut Vec<T>, fits: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> &mut T {
    let item = kept.iter().position(fits).map_or_else(make, |place| kept.remove(place));
    kept.drain(..(kept.len() + 1).saturating_sub(MAX_KEPT));
    kept.push_mut(item)
}

/// `noun` is what a pattern is made of.
fn described(heuristic: &Heuristic, noun: &str) -> Option<String> {
    let sum = |sizes: &Vec<usize>| sizes.iter().map(usize::to_string).collect::<Vec<_>>().join(" + ");
    let mut sums: Vec<String> = heuristic.sums.iter().map(sum).collect();
    sums.dedup();
    let count = heuristic.sums.iter().flatten().count();
    let (sums, entries) = (sums.join(" or "), grouped(heuristic.entries));
    let plural = if sums == "1" { "" } else { "s" };
    let databases = format!("{} of {sums} {noun}{plural} ({entries} entries)", counted(count, "pattern database"));
    let parts = [
        (count > 0, &databases[..]),
        (heuristic.is_mirrored, "the same in the mirror image"),
        (heuristic.counts_gaps, "the count of wrong neighbours"),
    ];
    let used: Vec<&str> = parts.into_iter().filter_map(|(is_used, part)| is_used.then_some(part)).collect();
    (!used.is_empty()).then(|| format!("lower bounds from the rules: {}", used.join(", and ")))
}
