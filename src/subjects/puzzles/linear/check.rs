//! The proof of a claim by induction: the starts meet the assumption, and every move from a state that meets it keeps
//! both it and the claim.

use num_bigint::BigInt;

use super::{LinearMove, LinearPuzzle, Obstacle};
use crate::command::potential::Terms;
use crate::engine::Claim;
use crate::engine::puzzles::linear::{Formula, Linear, Solution};
use crate::language::value::{ModelValue, Value};

/// The most moves in a line that is looked for by solving for them.
const MAX_SOLVED_LINE: usize = 32;

/// A potential in one state.
pub struct Reading {
    pub assumed: Formula,
    pub value: Linear,
    /// When working those out raises an error.
    pub fails: Formula,
}

#[derive(Debug)]
pub enum Flaw {
    /// A start does not meet the assumption, or the potential raises an error there.
    Start,
    /// The move raises an error, or the potential does after it.
    Error,
    LeavesAssumption,
    /// With the values before and after the move.
    BreaksClaim([BigInt; 2]),
}

/// Where a proof fails, which need not be anywhere that play can reach.
#[derive(Debug)]
pub struct Gap {
    pub flaw: Flaw,
    /// The state, as text.
    pub state: String,
    /// The name of the move, unless the flaw is at a start.
    pub name: String,
}

/// A move's place in `Model::moves`, and its parameters.
pub type Choice = (usize, Vec<Value>);

impl LinearPuzzle<'_> {
    /// `None` means that the claim is proved. `read` gives the potential in any state.
    pub fn check(
        &mut self,
        terms: Terms,
        mut read: impl FnMut(&mut Self, &[Linear]) -> Result<Reading, Obstacle>,
    ) -> Result<Option<Gap>, Obstacle> {
        for start in self.starts.clone() {
            let Reading { assumed, fails, .. } = read(self, &start)?;
            let is_flawed = self.arithmetic.or(fails, !assumed);
            if let Some(solution) = self.satisfy(is_flawed)? {
                return Ok(Some(Gap {
                    flaw: Flaw::Start,
                    state: self.text_in(&solution, &start),
                    name: String::new(),
                }));
            }
        }
        let state = self.before.clone();
        let before = read(self, &state)?;
        let is_covered = self.arithmetic.all([self.possible, before.assumed, !before.fails]);
        for made in self.moves.clone() {
            let after = read(self, &made.after)?;
            let keeps_claim = self.keeps(terms, &before.value, &after.value);
            let [fails, leaves, breaks] =
                [after.fails, !after.assumed, !keeps_claim].map(|it| self.arithmetic.and(made.allowed, it));
            for flaw in [made.fails, fails, leaves, breaks] {
                let question = self.arithmetic.and(is_covered, flaw);
                let Some(solution) = self.satisfy(question)? else { continue };
                let flaw = if solution.holds(made.fails) || solution.holds(fails) {
                    Flaw::Error
                } else if solution.holds(leaves) {
                    Flaw::LeavesAssumption
                } else {
                    Flaw::BreaksClaim([&before.value, &after.value].map(|value| solution.value(value)))
                };
                return Ok(Some(Gap {
                    flaw,
                    state: self.text_in(&solution, &state),
                    name: self.name_in(&solution, &made),
                }));
            }
        }
        Ok(None)
    }

    /// Whether the claim allows this change of value.
    pub fn keeps(&mut self, terms: Terms, before: &Linear, after: &Linear) -> Formula {
        let (arithmetic, zero) = (&mut self.arithmetic, Linear::default());
        let change = after - before;
        let change = terms.modulus.map_or(change.clone(), |modulus| arithmetic.remainder(&change, &modulus.into()));
        match terms.claim {
            Claim::Constant => arithmetic.equal(&change, &zero),
            Claim::NeverRises => arithmetic.at_most(&change, &zero),
            Claim::NeverFalls => arithmetic.at_most(&zero, &change),
            Claim::Falls => arithmetic.less(&change, &zero),
            Claim::Rises => arithmetic.less(&zero, &change),
        }
    }

    fn text_in(&mut self, solution: &Solution, state: &[Linear]) -> String {
        self.state_in(solution, state).map(|state| state.state_text()).unwrap_or_else(|| {
            let slots =
                self.slots.iter().zip(state).map(|(slot, term)| format!("{} = {}", slot.name, solution.value(term)));
            slots.collect::<Vec<_>>().join(", ")
        })
    }

    fn name_in(&mut self, solution: &Solution, made: &LinearMove) -> String {
        let line = &self.model().moves[made.line];
        let name = self.state_in(solution, &self.before.clone()).zip(choice_in(solution, made));
        let name = name.filter(|(_, (_, parameters))| parameters.len() == line.ranges.len());
        let name =
            name.and_then(|(state, (_, parameters))| self.rules.interpreter.move_name(&state, line, &parameters).ok());
        name.unwrap_or_else(|| made.name.clone())
    }

    /// Looks for a shortest line whose last move breaks the claim or the assumption, by solving for the moves of ever
    /// longer ones. It is for states with too many moves to list.
    pub fn solve_for_breach(
        &mut self,
        terms: Terms,
        mut read: impl FnMut(&mut Self, &[Linear]) -> Result<Reading, Obstacle>,
    ) -> Result<Option<(ModelValue, Vec<Choice>)>, Obstacle> {
        let first = self.before.clone();
        let starts: Vec<_> = self.starts.clone().iter().map(|start| self.is_same(&first, start)).collect();
        let (mut is_played, mut state) = (self.arithmetic.any(starts), first.clone());
        let mut steps: Vec<Vec<LinearMove>> = Vec::new();
        while steps.len() < MAX_SOLVED_LINE {
            let next = self.any_state();
            let mut moves = self.moves_from(&state)?;
            for made in &mut moves {
                let arrives = self.is_same(&made.after, &next);
                made.allowed = self.arithmetic.and(made.allowed, arrives);
            }
            let is_moved = self.arithmetic.any(moves.iter().map(|made| made.allowed));
            let [before, after] = [read(self, &state)?, read(self, &next)?];
            is_played = self.arithmetic.all([is_played, is_moved, !before.fails, !after.fails]);
            steps.push(moves);

            let keeps_claim = self.keeps(terms, &before.value, &after.value);
            let is_sound = self.arithmetic.and(keeps_claim, after.assumed);
            let question = self.arithmetic.and(is_played, !is_sound);
            if let Some(solution) = self.satisfy(question)? {
                let choice = |moves: &Vec<LinearMove>| {
                    choice_in(&solution, moves.iter().find(|made| solution.holds(made.allowed))?)
                };
                return Ok(self.state_in(&solution, &first).zip(steps.iter().map(choice).collect()));
            }
            state = next;
        }
        Ok(None)
    }

    /// New variables, with the bounds of the slots.
    fn any_state(&mut self) -> Vec<Linear> {
        let like = |slot: &Linear| match self.arithmetic.bounds(slot) {
            Some([low, high]) => self.arithmetic.bounded(low, high).into(),
            None => self.arithmetic.variable().into(),
        };
        self.before.iter().map(like).collect()
    }
}

fn choice_in(solution: &Solution, made: &LinearMove) -> Option<Choice> {
    Some((made.line, made.parameters.iter().map(|parameter| parameter.value_in(solution)).collect::<Option<_>>()?))
}
