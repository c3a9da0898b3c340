//! Checks a claim for all states at once, where the rules are linear.

use num_bigint::BigInt;

use super::Claimed;
use super::counterexample::Counterexample;
use crate::base::Fallible;
use crate::engine::Claim;
use crate::engine::puzzles::linear::{Formula, Linear};
use crate::language::ir::RuleName;
use crate::subjects::puzzles::linear::{Gap, LinearPuzzle, Obstacle, Reading};
use crate::subjects::puzzles::replay::not_borne_out;

/// What else a proved claim shows.
#[derive(Clone, Copy, Debug)]
pub struct Corollaries {
    /// No goal has a value that play can reach.
    pub bars_goals: bool,
    /// The value falls and is never negative.
    pub ends: bool,
}

pub enum Induction {
    Proved(Corollaries),
    Refuted(Counterexample),
    Open {
        gap: Gap,
        /// The gap's values are this many times too great.
        scale: BigInt,
        /// Whether some state may have too many moves to list.
        is_wide: bool,
    },
}

/// Gives up on a question that is not needed for a verdict, unless the whole program is to stop.
fn optional<T: Default>(answer: Result<T, Obstacle>) -> Fallible<T> {
    match answer {
        Err(Obstacle::Fault(fault)) => Err(fault),
        answer => Ok(answer.unwrap_or_default()),
    }
}

impl Claimed<'_> {
    pub(super) fn induct(&self) -> Result<Induction, Obstacle> {
        let mut puzzle = LinearPuzzle::new(self.compiler, self.starts)?;
        let (_, scale) = puzzle.number(self.measure().function, &puzzle.before.clone())?.value;
        let read = |puzzle: &mut LinearPuzzle, state: &[Linear]| self.read(puzzle, state, &scale);
        let Some(gap) = puzzle.check(self.terms, read)? else {
            let bars_goals = optional(self.bars_goals(&mut puzzle, &scale))?;
            let ends = self.terms.claim == Claim::Falls && optional(self.is_never_negative(&mut puzzle, &scale))?;
            return Ok(Induction::Proved(Corollaries { bars_goals, ends }));
        };
        let is_wide = puzzle.moves.iter().any(|made| made.is_wide);
        if is_wide && let Some((start, choices)) = optional(puzzle.solve_for_breach(self.terms, read))? {
            let played = self.replay(start, choices.len(), |state, place| {
                let (line, parameters) = &choices[place];
                puzzle.play(state, *line, parameters)?.ok_or_else(not_borne_out)
            });
            if !played.as_ref().is_err_and(|fault| super::is_too_large(fault, &self.compiler.limits)) {
                return Ok(Induction::Refuted(played?));
            }
        }
        Ok(Induction::Open { gap, scale, is_wide })
    }

    /// `scale` times the value is a whole number in every state.
    fn read(&self, puzzle: &mut LinearPuzzle, state: &[Linear], scale: &BigInt) -> Result<Reading, Obstacle> {
        let number = puzzle.number(self.measure().function, state)?;
        let (numerator, denominator) = number.value;
        let value = puzzle.arithmetic.quotient(&numerator.scaled(scale), &denominator);
        let Some(rule) = self.rules().clause(RuleName::Assume) else {
            return Ok(Reading { assumed: Formula::TRUE, value, fails: number.fails });
        };
        let assumed = puzzle.condition(rule.function, state)?;
        let value_fails = puzzle.arithmetic.and(assumed.value, number.fails);
        Ok(Reading { assumed: assumed.value, value, fails: puzzle.arithmetic.or(assumed.fails, value_fails) })
    }

    fn bars_goals(&self, puzzle: &mut LinearPuzzle, scale: &BigInt) -> Result<bool, Obstacle> {
        let Some(goal) = self.rules().clause(RuleName::Goal) else { return Ok(false) };
        let state = puzzle.before.clone();
        let (goal, here) = (puzzle.condition(goal.function, &state)?, self.read(puzzle, &state, scale)?);
        let mut ways = Vec::new();
        for start in puzzle.starts.clone() {
            let first = self.read(puzzle, &start, scale)?.value;
            ways.extend([puzzle.is_same(&state, &start), puzzle.keeps(self.terms, &first, &here.value)]);
        }
        let [is_within_reach, may_be_goal] =
            [puzzle.arithmetic.any(ways), puzzle.arithmetic.or(goal.value, goal.fails)];
        let question = puzzle.arithmetic.all([puzzle.possible, here.assumed, is_within_reach, may_be_goal]);
        Ok(puzzle.satisfy(question)?.is_none())
    }

    fn is_never_negative(&self, puzzle: &mut LinearPuzzle, scale: &BigInt) -> Result<bool, Obstacle> {
        let here = self.read(puzzle, &puzzle.before.clone(), scale)?;
        let is_negative = puzzle.arithmetic.less(&here.value, &Linear::default());
        let question = puzzle.arithmetic.all([puzzle.possible, here.assumed, is_negative]);
        Ok(puzzle.satisfy(question)?.is_none())
    }
}
