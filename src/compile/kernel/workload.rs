//! Whether a search is too small to repay costly passes.
//!
//! That decides how states are laid out, so it is told from the rules and the settings alone, never from a clock.

use std::time::Duration;

use crate::base::Limits;
use crate::language::interpreter::Interpreter;
use crate::language::ir::Program;
use crate::language::value::ModelValue;

/// Plain rules take about as long for this many nodes as the passes take on a large board.
const REPAYING_NODES: f64 = 50_000.0;
const REPAYING_TIME: Duration = Duration::from_millis(200);
/// However small the searches, this many of them repay the passes.
const REPAYING_SEARCHES: f64 = 100.0;
/// The most states whose moves are listed for an estimate.
const MAX_PROBED_STATES: usize = 32;

/// What is known beforehand of how much a kernel will be used.
#[derive(Clone, Copy, Default)]
pub struct Workload {
    /// The most moves in a row.
    pub depth: Option<usize>,
    pub time: Option<Duration>,
}

impl Workload {
    /// How much of the cost of the passes it would repay, from 0 to 1.
    pub(super) fn share(self, program: &Program, start: &ModelValue, limits: &Limits) -> f64 {
        let by_time = self.time.map_or(1.0, |time| time.div_duration_f64(REPAYING_TIME));
        let leaves = self.depth.and_then(|depth| leaves(Interpreter::new(program, limits), start, depth));
        leaves.map_or(1.0, |leaves| leaves / REPAYING_NODES).min(by_time).clamp(1.0 / REPAYING_SEARCHES, 1.0)
    }
}

/// The leaves of a tree that is everywhere as wide as anywhere on the way to its first line of full depth, unless they
/// are many. A rule that fails is left for the search to meet.
fn leaves(mut interpreter: Interpreter, start: &ModelValue, depth: usize) -> Option<f64> {
    let (mut pending, mut leaves) = (vec![(start.clone(), 0)], 1.0);
    for _ in 0..MAX_PROBED_STATES {
        let Some((state, ply)) = pending.pop().filter(|(_, ply)| *ply < depth) else { return Some(leaves) };
        let moves = interpreter.legal_moves(&state).ok()?;
        leaves = (moves.len() as f64).powi(depth.try_into().ok()?).max(leaves);
        (leaves < REPAYING_NODES).then_some(())?;
        pending.extend(
            moves.iter().rev().take(MAX_PROBED_STATES).map(|one| (ModelValue::clone(one.result.as_model()), ply + 1)),
        );
    }
    None
}
