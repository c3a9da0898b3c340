//! Checks a claim about a potential on every move that a walk makes.

use super::{Evaluator, Moves, Walk};
use crate::base::Fallible;
use crate::engine::{Claim, Ending};
use crate::number::Exact;

/// A move that breaks a claim, by the numbers and values of the states before and after it.
#[derive(Debug, PartialEq)]
pub struct Breach {
    pub states: [usize; 2],
    pub values: [Exact; 2],
}

/// What the check of a claim saw.
#[derive(Debug, Default)]
pub struct Survey {
    /// By state.
    pub values: Vec<Exact>,
    pub goals: u64,
    /// How many moves lowered the value, kept it and raised it.
    pub moves: [u64; 3],
}

impl<M: Moves> Walk<'_, M> {
    /// Stops at a nearest move that breaks the claim.
    pub fn check(&mut self, puzzle: &mut impl Evaluator, claim: Claim) -> Fallible<(Ending<Breach>, Survey)> {
        let mut survey = Survey::default();
        for start in 0..self.seen() {
            self.at = start;
            survey.note(puzzle, self.trail.states.get(start))?;
        }
        let ending = self.run(|states, new| {
            if let Some(state) = new {
                survey.note(puzzle, state)?;
            }
            let [before, after] = states.map(|number| &survey.values[number]);
            let change = after.cmp(before);
            survey.moves[(change as i8 + 1) as usize] += 1;
            Ok((!claim.allows(change)).then(|| Breach { states, values: [before.clone(), after.clone()] }))
        })?;
        Ok((ending, survey))
    }
}

impl Survey {
    fn note(&mut self, puzzle: &mut impl Evaluator, state: &[u64]) -> Fallible<()> {
        self.values.push(puzzle.value(state)?);
        self.goals += u64::from(puzzle.is_goal(state)?);
        Ok(())
    }
}
