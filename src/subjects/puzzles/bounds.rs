//! Solves a puzzle with lower bounds that are derived from its rules, and keeps their databases for other starts.

use std::sync::Arc;

use crate::analysis::parameters_read;
use crate::analysis::tabulate::{OperatorRules, TokenRules};
use crate::base::{Fallible, Limits, grouped};
use crate::engine::Ending;
use crate::engine::puzzles::bounds::{Allowance, Bounded, Heuristic, OperatorSolver, TokenSolver};
use crate::language::ir::Program;
use crate::language::value::{ModelId, ModelValue, Value};
use crate::number::Exact;

/// The work of reading the rules: a few milliseconds while a walk may yet be the quickest way, and then about a second.
pub const BRIEF_READING: u64 = 200_000;
pub const FULL_READING: u64 = 30_000_000;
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

/// What a search with derived bounds found.
pub struct Derived {
    /// A cheapest line is found as its states, from the start to a goal. `Finished` proves that there is none.
    pub ending: Ending<Vec<ModelValue>>,
    /// No line costs less, and the one that was found costs this.
    pub bound: Exact,
    pub generated: u64,
    pub expanded: u64,
    /// Whether the search was IDA*, and not A*.
    pub is_iterative: bool,
    /// A line of the report.
    pub note: String,
}

impl Bounds {
    /// The table of a puzzle of tokens, if it is known or can be read with this much work.
    pub fn token_rules(
        &mut self,
        program: &Program,
        limits: &Limits,
        start: &ModelValue,
        work: u64,
    ) -> Fallible<Option<Arc<TokenRules>>> {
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
    pub fn states(&mut self, program: &Program, limits: &Limits, start: &ModelValue) -> Fallible<Option<f64>> {
        let rules = self.token_rules(program, limits, start, BRIEF_READING)?;
        Ok(rules.and_then(|rules| Some(rules.table.states(&rules.state_of(start)?))))
    }

    /// `None` if the rules give no bounds, or the search gave up. `limit` is the program's own, and `most_kept` the most
    /// states that a search may keep without one.
    pub fn solve(
        &mut self,
        program: &Program,
        limits: &Limits,
        start: &ModelValue,
        (limit, most_kept): (Option<u64>, u64),
        gives_up: &mut dyn FnMut(u64) -> Fallible<bool>,
    ) -> Fallible<Option<Derived>> {
        if let Some(rules) = self.token_rules(program, limits, start, FULL_READING)?
            && let Some(state) = rules.state_of(start)
        {
            let fits = |solver: &TokenSolver| solver.fits(&rules.table, &state);
            let solver = reuse(&mut self.token_solvers, fits, || TokenSolver::new(rules.table.clone(), &state));
            let found =
                solver.solve(&state, &mut Allowance { limits, states: limit.unwrap_or(MAX_GENERATED), gives_up });
            let note = described(&solver.heuristic(), "tokens");
            let model = |state: &_| start.with_state(rules.variables_of(state));
            return found.map(|found| Derived::new(found, model, &rules.unit, true, note)).transpose();
        }
        let Some(rules) = OperatorRules::derive(program, limits, start, FULL_READING)? else { return Ok(None) };
        let Some(cells) = rules.state_of(start).filter(|cells| !cells.is_empty()) else { return Ok(None) };
        let fits = |solver: &OperatorSolver| solver.fits(&rules.table);
        let solver = reuse(&mut self.operator_solvers, fits, || OperatorSolver::new(rules.table.clone()));
        let found = solver.solve(&cells, &mut Allowance { limits, states: limit.unwrap_or(most_kept), gives_up });
        let note = described(&solver.heuristic(), "cells");
        let model = |cells: &Vec<u8>| start.with_state(rules.variables_of(cells));
        found.map(|found| Derived::new(found, model, &rules.unit, false, note)).transpose()
    }
}

impl Derived {
    fn new<State>(
        Bounded { ending, bound, generated, expanded }: Bounded<State>,
        model: impl Fn(&State) -> ModelValue,
        unit: &Exact,
        is_iterative: bool,
        note: String,
    ) -> Fallible<Derived> {
        let ending = match ending {
            Ending::Found(line) => Ending::Found(line.iter().map(model).collect()),
            Ending::Finished => Ending::Finished,
            Ending::Budget | Ending::Time => Ending::Budget,
            Ending::Stopped(fault) => Ending::Stopped(fault),
        };
        let bound = unit.mul(&i64::try_from(bound).unwrap_or(i64::MAX).into())?;
        Ok(Derived { ending, bound, generated, expanded, is_iterative, note })
    }
}

/// The item that `fits`, or else a new one, which may displace the one that has been unused for longest.
fn reuse<T>(kept: &mut Vec<T>, fits: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> &mut T {
    let item = kept.iter().position(fits).map_or_else(make, |place| kept.remove(place));
    kept.drain(..(kept.len() + 1).saturating_sub(MAX_KEPT));
    kept.push_mut(item)
}

/// `noun` is what a pattern is made of.
fn described(heuristic: &Heuristic, noun: &str) -> String {
    let sum = |sizes: &Vec<usize>| sizes.iter().map(usize::to_string).collect::<Vec<_>>().join(" + ");
    let sums: Vec<String> = heuristic.sums.iter().map(sum).collect();
    let greatest = if sums.len() > 1 { "the greatest of " } else { "" };
    let databases =
        format!("{greatest}pattern databases of {} {noun} ({} entries)", sums.join(", "), grouped(heuristic.entries));
    let parts = [
        (!sums.is_empty(), &databases[..]),
        (heuristic.is_mirrored, "the same for the mirror image"),
        (heuristic.counts_gaps, "the count of wrong neighbours"),
    ];
    let used: Vec<&str> = parts.into_iter().filter_map(|(is_used, part)| is_used.then_some(part)).collect();
    if used.is_empty() {
        "no lower bound was needed".into()
    } else {
        format!("lower bound, from the rules: {}", used.join(", and "))
    }
}
