//! How plain `solve(p)` finds a cheapest line. Each step is taken only once the search has grown large enough to repay it.

use super::attempt::{Attempt, DEFAULT_STATES};
use super::space::Space;
use super::symmetry;
use super::walk::GraphSearch;
use crate::analysis::symmetry::described;
use crate::base::Fallible;
use crate::compile::kernel::Compiler;
use crate::language::value::ModelValue;

/// A puzzle of up to this many states is walked whole.
const SMALL_STATES: u64 = 1_000_000;

/// `limit` is the most states, if the program gave one.
pub fn best(compiler: &Compiler, _start: &ModelValue, space: &Space, limit: Option<u64>) -> Fallible<Attempt> {
    let most = limit.unwrap_or(DEFAULT_STATES);
    let mut search = GraphSearch::new(space, None, &compiler.limits)?;
    if search.ends_within(SMALL_STATES.min(most))? || most <= SMALL_STATES {
        return Ok(search.into_attempt());
    }
    finish(compiler, space, search, most)
}

/// Takes a graph search to its end, or begins it again with symmetry.
fn finish<'a>(compiler: &'a Compiler, space: &Space, mut search: GraphSearch<'a>, most: u64) -> Fallible<Attempt> {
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
