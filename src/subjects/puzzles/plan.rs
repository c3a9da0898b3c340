//! How plain `solve(p)` finds a cheapest line. Each step is taken only once the search has grown large enough to repay it.

use super::attempt::{Attempt, DEFAULT_STATES, Method};
use super::bounds::Bounds;
use super::invariants::refute;
use super::space::Space;
use super::symmetry;
use super::walk::GraphSearch;
use super::width::{WIDEST_STATE, is_wider};
use crate::analysis::symmetry::described;
use crate::base::Fallible;
use crate::compile::kernel::Compiler;
use crate::engine::Ending;
use crate::engine::puzzles::{Outcome, Promises};
use crate::language::value::ModelValue;

/// After this many states, the rules are read briefly to see whether there will be far more.
const FIRST_STATES: u64 = 30_000;
/// A puzzle of up to this many states is walked whole.
const SMALL_STATES: u64 = 1_000_000;
/// IDA* cannot tell that it has been everywhere, so the walk goes on beside it, by one state for this many of its own:
/// first where the walk is likely to end within its limit, and then where it is not.
const PACES: [u64; 2] = [16, 128];

/// `limit` is the most states, if the program gave one.
pub fn best(
    compiler: &Compiler,
    bounds: &mut Bounds,
    start: &ModelValue,
    space: &Space,
    limit: Option<u64>,
) -> Fallible<Attempt> {
    let most = limit.unwrap_or(DEFAULT_STATES);
    let mut search = GraphSearch::new(space, None, &compiler.limits)?;
    if is_wider(compiler, start, WIDEST_STATE)?
        && let Some(proof) = refute(compiler, bounds, start)?
    {
        return Ok(refuted(search, proof));
    }
    if search.ends_within(if most <= SMALL_STATES { most } else { FIRST_STATES })? || most <= SMALL_STATES {
        return walked(compiler, bounds, start, search);
    }
    let states = bounds.states(compiler, start)?.unwrap_or(0);
    if states <= SMALL_STATES && search.ends_within(SMALL_STATES)? {
        return walked(compiler, bounds, start, search);
    }
    if let Some(proof) = refute(compiler, bounds, start)? {
        let is_small = search.ends_within(SMALL_STATES)? && search.outcome.ending.is_ok();
        return Ok(if is_small { search.into_attempt() } else { refuted(search, proof) });
    }
    let pace = PACES[usize::from(states / 2 > most)];
    let mut has_ended = |generated: u64, _| search.ends_within(most.min(generated / pace));
    let Some(bounded) = bounds.solve(compiler, start, limit, &mut has_ended)? else {
        return finish(compiler, space, search, most);
    };
    match bounded.outcome.ending {
        Ok(Ending::Finished) if search.ends_within(SMALL_STATES)? => Ok(search.into_attempt()),
        Ok(Ending::Budget) => {
            let mut attempt = finish(compiler, space, search, most)?;
            attempt.outcome.bound = attempt.outcome.bound.max(bounded.outcome.bound);
            Ok(attempt)
        }
        _ => Ok(bounded),
    }
}

/// What a walk came to. Endless states may outgrow an Int long before there are a million of them.
fn walked(compiler: &Compiler, bounds: &mut Bounds, start: &ModelValue, search: GraphSearch) -> Fallible<Attempt> {
    if search.outcome.ending.as_ref().is_err_and(|fault| fault.is_overflow)
        && let Some(proof) = refute(compiler, bounds, start)?
    {
        return Ok(refuted(search, proof));
    }
    Ok(search.into_attempt())
}

/// The end of a walk that `proof` has shown to be hopeless.
fn refuted(search: GraphSearch, proof: Vec<String>) -> Attempt {
    let outcome = Outcome { ending: Ok(Ending::Finished), choices: Vec::new(), ..search.outcome };
    Attempt { outcome, method: Method::Invariant, is_optimal: true, promises: Promises::default(), notes: proof }
}

/// Takes a graph search to its end, or begins it again with symmetry.
fn finish<'a>(compiler: &'a Compiler, space: &Space, mut search: GraphSearch<'a>, most: u64) -> Fallible<Attempt> {
    if search.outcome.ending != Ok(Ending::Budget) {
        return Ok(search.into_attempt());
    }
    let symmetries = symmetry::find(compiler, space)?;
    if symmetries.is_some() {
        search = GraphSearch::new(space, symmetries.as_ref(), &compiler.limits)?;
    }
    search.ends_within(most)?;
    let mut attempt = search.into_attempt();
    let note =
        |names| format!("a state and its images count as one: the rules were proved to have {}", described(names));
    attempt.notes.extend(symmetries.as_ref().map(|found| note(&found.names)));
    Ok(attempt)
}
