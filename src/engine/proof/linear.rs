//! Linear programs. The solver works in floats, so its answers are only guesses, which their users must check.

use std::time::Duration;

use microlp::{Problem, Solution};

use crate::diagnostic::Fallible;
use crate::limits::Limits;

/// How long the solver runs between looks at the limits.
const SLICE: Duration = Duration::from_millis(200);

/// The best solution, unless there is none or the solver fails.
pub fn optimum(mut problem: Problem, limits: &Limits) -> Fallible<Option<Solution>> {
    problem.set_time_limit(SLICE);
    let mut outcome = problem.solve();
    loop {
        limits.check()?;
        match outcome {
            Ok(finished) if finished.is_optimal() => return Ok(finished.into_solution().ok()),
            Ok(so_far) => outcome = so_far.resume(),
            Err(_) => return Ok(None),
        }
    }
}
