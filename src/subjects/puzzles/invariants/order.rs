//! Numbers that every move only rearranges, beside others that it may change: a list and a count of its swaps.
//!
//! If they differ at the start they always do, and each move changes the parity of their order by its own sign. That
//! parity becomes one more coordinate of the state, so that it can stand in any linear fact.

use std::collections::BTreeSet;

use super::notation::Notation;
use crate::engine::puzzles::invariants::parity::{inversions, orbits};
use crate::engine::puzzles::linear::{Formula, Linear};
use crate::subjects::puzzles::linear::LinearPuzzle;

/// The parity is a sum over every pair of them.
const MOST_REARRANGED: usize = 64;

/// Adds each parity that there is to the state. Gives the condition that they are those of the other slots.
pub fn add_parities(puzzle: &mut LinearPuzzle, notation: &mut Notation) -> Formula {
    let source = |term: &Linear| puzzle.before.iter().position(|slot| slot == term);
    let sources: Vec<Vec<Option<usize>>> =
        puzzle.moves.iter().map(|it| it.after.iter().map(source).collect()).collect();
    let links = sources.iter().flat_map(|it| it.iter().enumerate().filter_map(|(slot, from)| Some((slot, (*from)?))));
    let mut conditions = Vec::new();
    for slots in orbits(puzzle.before.len(), links) {
        let is_rearranged = |sources: &Vec<Option<usize>>| {
            slots.iter().filter_map(|slot| sources[*slot]).collect::<BTreeSet<_>>().len() == slots.len()
        };
        let start: Vec<_> = puzzle.starts[0].iter().map(|number| number.constant().clone()).collect();
        let are_distinct = slots.iter().map(|slot| &start[*slot]).collect::<BTreeSet<_>>().len() == slots.len();
        if !(2..=MOST_REARRANGED).contains(&slots.len()) || !are_distinct || !sources.iter().all(is_rearranged) {
            continue;
        }
        let parity = Linear::from(puzzle.arithmetic.bounded(0.into(), 1.into()));
        for (made, sources) in puzzle.moves.iter_mut().zip(&sources) {
            let is_odd = inversions(sources, &slots) % 2 == 1;
            made.after.push(if is_odd { &Linear::from(1) - &parity } else { parity.clone() });
        }
        puzzle.starts[0].push((inversions(&start, &slots) as i64 % 2).into());
        let counted = counted_parity(puzzle, &slots);
        conditions.push(puzzle.arithmetic.equal(&parity, &counted));
        puzzle.before.push(parity);
        notation.add_order(&slots);
    }
    puzzle.arithmetic.all(conditions)
}

fn counted_parity(puzzle: &mut LinearPuzzle, slots: &[usize]) -> Linear {
    let mut count = Linear::default();
    for (place, later) in slots.iter().enumerate() {
        for earlier in &slots[..place] {
            let is_inverted = puzzle.arithmetic.less(&puzzle.before[*later], &puzzle.before[*earlier]);
            count = &count + &puzzle.arithmetic.indicator(is_inverted);
        }
    }
    puzzle.arithmetic.remainder(&count, &2.into())
}
