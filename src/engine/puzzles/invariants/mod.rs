//! Looking for an invariant that parts the start of a linear puzzle from every goal.
//!
//! The search gathers [`Fact`]s, each of which holds at the start and is kept by every move from a state that meets
//! the earlier ones. It asks for a goal that meets them all, and each family then tries to rule that goal out. A family
//! guesses from a sample of play, and the decision procedure either proves the guess or gives a move that breaks it, from
//! which the family guesses better. When no goal is left, the facts that the proof does not need are dropped.
//!
//! For the chameleons it finds that `r - g` is constant mod 3, is shown a goal in which `r` is negative, and adds the
//! bounds `r >= 0`, `g >= 0` and `b >= 0`.
//!
//! A puzzle that rearranges tokens is a table and not formulas, and has [`parity`] instead.

mod bounds;
mod conserved;
mod fact;
mod lattice;
mod monovariants;
pub mod parity;
mod residues;
mod search;
#[cfg(test)]
mod tests;

pub use fact::{Fact, Form};

use num_bigint::BigInt;

use super::linear::{Arithmetic, Formula, Linear, Stop};
use crate::base::{Fallible, Limits};
use search::Search;

/// How often the families take turns. A fact of one may be what a fact of another was waiting for.
const MOST_ROUNDS: usize = 3;

/// A state, or the difference between two.
pub type Point = Vec<BigInt>;

pub struct Transition {
    pub allowed: Formula,
    pub after: Vec<Linear>,
}

/// A puzzle as formulas over the state `before`, each of whose coordinates is one variable.
pub struct System {
    pub before: Vec<Linear>,
    pub start: Point,
    pub moves: Vec<Transition>,
    /// True in every reachable state.
    pub possible: Formula,
    /// The states to be ruled out.
    pub goal: Formula,
}

#[derive(Debug, PartialEq)]
pub enum Outcome {
    /// Together they hold at the start, are kept by every move, and hold in no goal.
    Parted(Vec<Fact>),
    /// The sample of play met a goal.
    Reached,
    /// Whether every family was tried to its end.
    Nothing { is_complete: bool },
}

type Family = fn(&mut Search) -> Result<(), Stop>;

/// Those that give the plainest proofs come first.
const FAMILIES: [Family; 6] = [
    conserved::against_goals,
    monovariants::against_goals,
    bounds::of_coordinates,
    residues::against_goals,
    conserved::all,
    bounds::of_combinations,
];

/// Each turn of a family may take `steps` steps of the decision procedure.
pub fn find(arithmetic: &mut Arithmetic, system: &System, steps: u64, limits: &Limits) -> Fallible<Outcome> {
    let mut search = Search::new(arithmetic, system, steps, limits)?;
    if search.has_met_goal {
        return Ok(Outcome::Reached);
    }
    // For each family that has not run out of steps, how many facts were known after its last turn.
    let mut turns: Vec<(Family, Option<usize>)> = FAMILIES.iter().map(|family| (*family, None)).collect();
    let mut is_complete = true;
    for _ in 0..MOST_ROUNDS {
        let mut next_turns = Vec::new();
        for (family, known_then) in turns {
            if known_then == Some(search.known.len()) {
                next_turns.push((family, known_then));
                continue;
            }
            match search.attempt(|search| family(search).and_then(|()| search.goal_left()))? {
                Some(None) => return search.needed_facts().map(Outcome::Parted),
                Some(Some(_)) => next_turns.push((family, Some(search.known.len()))),
                None => is_complete = false,
            }
        }
        turns = next_turns;
    }
    Ok(Outcome::Nothing { is_complete })
}
