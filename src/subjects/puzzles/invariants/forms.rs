//! Linear facts about a puzzle: found by the engine, and then checked as a user's potential is.

use num_traits::ToPrimitive;

use super::notation::Notation;
use super::order::add_parities;
use super::written::write;
use super::{Refutation, Sought};
use crate::base::{Diagnostic, Fallible};
use crate::command::Page;
use crate::command::potential::Terms;
use crate::compile::kernel::Compiler;
use crate::engine::Claim;
use crate::engine::puzzles::invariants::{Fact, Outcome, Point, System, Transition, find};
use crate::engine::puzzles::linear::{Budget, Formula, Linear};
use crate::language::ir::RuleName;
use crate::language::value::ModelValue;
use crate::subjects::puzzles::linear::{LinearPuzzle, Obstacle, Reading};

/// The lattice of the moves takes time as the cube of the number of Ints in a state.
const MOST_COORDINATES: usize = 400;

/// Facts that part the start from the goals, as a potential.
pub struct Invariant {
    /// The last is the potential's value.
    pub facts: Vec<Fact>,
    /// How many of them, from the first, it assumes.
    pub assumed: usize,
    pub terms: Terms,
    pub start: Point,
    pub goal: Formula,
}

pub fn seek(compiler: &Compiler, start: &ModelValue, steps: u64) -> Fallible<Sought> {
    match try_to_seek(compiler, start, steps) {
        Ok(sought) => Ok(sought),
        Err(Obstacle::Fault(fault)) => Err(fault),
        Err(obstacle) => Ok(Sought::Stuck(obstacle)),
    }
}

fn try_to_seek(compiler: &Compiler, start: &ModelValue, steps: u64) -> Result<Sought, Obstacle> {
    let Some(rule) = compiler.program.model(start.ty.id).clause(RuleName::Goal) else {
        return Ok(Sought::Nothing { is_complete: true });
    };
    let mut puzzle = LinearPuzzle::without_moves(compiler, std::slice::from_ref(start))?;
    if puzzle.slots.len() > MOST_COORDINATES {
        return Err(Obstacle::TooLarge);
    }
    puzzle.budget = Budget::new(steps, &compiler.limits);
    puzzle.read_moves()?;
    let is_goal = puzzle.condition(rule.function, &puzzle.before.clone())?;
    let mut notation = Notation::new(compiler, start, puzzle.slots.iter().map(|slot| slot.name.clone()).collect());
    let is_counted = add_parities(&mut puzzle, &mut notation);
    let goal = puzzle.arithmetic.and(is_goal.value, is_counted);

    // The proof must also show that no rule raises an error, as the check of a potential demands.
    let unwanted = puzzle.arithmetic.any(puzzle.moves.iter().map(|it| it.fails).chain([is_goal.fails, goal]));
    let system = System {
        before: puzzle.before.clone(),
        start: puzzle.starts[0].iter().map(|number| number.constant().clone()).collect(),
        moves: puzzle.moves.iter().map(|it| Transition { allowed: it.allowed, after: it.after.clone() }).collect(),
        possible: puzzle.possible,
        goal: unwanted,
    };
    let mut facts = match find(&mut puzzle.arithmetic, &system, steps, &compiler.limits)? {
        Outcome::Parted(facts) => facts,
        Outcome::Reached => return Ok(Sought::Reached),
        Outcome::Nothing { is_complete } if puzzle.moves.iter().any(|it| it.is_wide) => {
            return Ok(Sought::NothingAndWide { is_complete });
        }
        Outcome::Nothing { is_complete } => return Ok(Sought::Nothing { is_complete }),
    };

    puzzle.budget = Budget::new(super::STEPS, &compiler.limits);
    let all = Fact::all(&mut puzzle.arithmetic, &facts, &system.before);
    let is_left = puzzle.arithmetic.all([all, system.possible, unwanted]);
    if puzzle.satisfy(is_left)?.is_some() {
        return Err(Diagnostic::internal("a goal meets the invariant that was found").into());
    }
    if facts.is_empty() {
        let mut page = Page::default();
        page.say("proved: no legal state meets the goal");
        return Ok(Sought::Found(Refutation {
            method: "a goal that no state meets".to_owned(),
            start: None,
            lines: page.0,
        }));
    }
    facts.sort_by_key(rank);
    let invariant = checked(&mut puzzle, facts, system.start, goal)?;
    puzzle.budget = Budget::new(steps, &compiler.limits);
    Ok(Sought::Found(write(&mut puzzle, &invariant, &notation)?))
}

/// The order in which a proof gives its facts, so that it ends with the most telling.
fn rank(fact: &Fact) -> u8 {
    match fact {
        Fact::Bound { .. } => 0,
        Fact::Conserved { modulus, .. } if modulus.bits() == 0 => 1,
        Fact::Monovariant { .. } => 2,
        Fact::Conserved { .. } => 3,
        Fact::Residues { .. } => 4,
    }
}

/// Gives the last fact to the check of a potential, which assumes the others, and that one too if it must.
fn checked(puzzle: &mut LinearPuzzle, facts: Vec<Fact>, start: Point, goal: Formula) -> Result<Invariant, Obstacle> {
    let main = &facts[facts.len() - 1];
    let terms = match main {
        Fact::Conserved { modulus, .. } => {
            let modulus = modulus.to_i64().ok_or(Obstacle::TooLarge)?;
            Terms { claim: Claim::Constant, modulus: (modulus > 0).then_some(modulus) }
        }
        _ => Terms { claim: Claim::NeverFalls, modulus: None },
    };
    for assumed in [facts.len() - 1, facts.len()] {
        let read = |puzzle: &mut LinearPuzzle, state: &[Linear]| {
            let value = main.potential(&mut puzzle.arithmetic, state);
            Ok(Reading {
                assumed: Fact::all(&mut puzzle.arithmetic, &facts[..assumed], state),
                value,
                fails: Formula::FALSE,
            })
        };
        if facts.iter().all(|fact| fact.holds_at(&start)) && puzzle.check(terms, read)?.is_none() {
            return Ok(Invariant { facts, assumed, terms, start, goal });
        }
    }
    Err(Diagnostic::internal("the invariant that was found does not pass the check of a potential").into())
}
