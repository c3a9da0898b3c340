//! Checks a claim about a potential on every move that a walk makes.

use super::{Moves, Walk};
use crate::base::Fallible;
use crate::engine::{Claim, Ending};
use crate::number::Exact;

pub trait Evaluator {
    fn is_goal(&mut self, state: &[u64]) -> Fallible<bool>;

    /// The potential.
    fn value(&mut self, state: &[u64]) -> Fallible<Exact>;

    /// Whether it is one of the states that the claim is about, as every start is.
    fn is_assumed(&mut self, _state: &[u64]) -> Fallible<bool> {
        Ok(true)
    }

    /// Whether its moves are too many to list, which ends the walk as its limit does.
    fn is_too_wide(&mut self, _state: &[u64]) -> Fallible<bool> {
        Ok(false)
    }
}

/// A move that breaks a claim, by the numbers and values of the states before and after it.
#[derive(Debug, PartialEq)]
pub struct Breach {
    pub states: [usize; 2],
    /// `None` if it leaves the states that are assumed.
    pub values: Option<[Exact; 2]>,
}

/// What the check of a claim saw.
#[derive(Debug, Default)]
pub struct Survey {
    /// By state.
    pub values: Vec<Exact>,
    pub goals: u64,
    /// How many moves lowered the value, kept it and raised it.
    pub moves: [u64; 3],
    pub met_wide_state: bool,
}

impl<M: Moves> Walk<'_, M> {
    /// Stops at a nearest move that breaks the claim.
    pub fn check(&mut self, puzzle: &mut impl Evaluator, claim: Claim) -> Fallible<(Ending<Breach>, Survey)> {
        let mut survey = Survey::default();
        for start in 0..self.seen() {
            self.at = start;
            survey.note(puzzle, self.trail.states.get(start))?;
        }
        if survey.met_wide_state {
            return Ok((Ending::Budget, survey));
        }
        let ending = self.run(|states, new| {
            if let Some(state) = new {
                if !puzzle.is_assumed(state)? {
                    return Ok(Some(Ending::Found(Breach { states, values: None })));
                }
                survey.note(puzzle, state)?;
            }
            let [before, after] = states.map(|number| &survey.values[number]);
            let change = after.cmp(before);
            survey.moves[(change as i8 + 1) as usize] += 1;
            Ok(match claim.allows(change) {
                true => survey.met_wide_state.then_some(Ending::Budget),
                false => Some(Ending::Found(Breach { states, values: Some([before.clone(), after.clone()]) })),
            })
        })?;
        let ending = match ending {
            Ending::Found(ending) => ending,
            Ending::Finished => Ending::Finished,
            _ => Ending::Budget,
        };
        Ok((ending, survey))
    }
}

impl Survey {
    fn note(&mut self, puzzle: &mut impl Evaluator, state: &[u64]) -> Fallible<()> {
        self.values.push(puzzle.value(state)?);
        self.goals += u64::from(puzzle.is_goal(state)?);
        self.met_wide_state |= puzzle.is_too_wide(state)?;
        Ok(())
    }
}
