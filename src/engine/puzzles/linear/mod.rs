//! Linear arithmetic over the integers without quantifiers, decided exactly.
//!
//! An [`Arithmetic`] builds formulas, and [`Arithmetic::satisfy`] finds a solution of one or shows that it has none. To
//! prove a claim for all integers, show that its negation has none. `search` splits a formula into cases, and `omega`
//! decides each case, which is a conjunction of equations and inequalities. Numbers have no bound.

mod formula;
mod omega;
mod search;
mod solution;
mod term;
#[cfg(test)]
mod tests;

pub use formula::{Arithmetic, Formula};
pub use solution::Solution;
pub use term::{Linear, Variable};

use crate::base::{Fault, Limits};

/// Why a question was left open.
#[derive(Debug)]
pub enum Stop {
    /// The budget ran out.
    Spent,
    Fault(Fault),
}

/// The work that is still allowed. A step is about one operation on a small number.
pub struct Budget<'a> {
    steps: u64,
    limits: &'a Limits,
}

impl<'a> Budget<'a> {
    pub fn new(steps: u64, limits: &'a Limits) -> Budget<'a> {
        Budget { steps, limits }
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        self.steps = self.steps.saturating_sub(steps as u64);
        self.limits.check().map_err(Stop::Fault)?;
        if self.steps == 0 { Err(Stop::Spent) } else { Ok(()) }
    }
}
