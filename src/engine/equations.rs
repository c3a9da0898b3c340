//! Sparse linear equations, solved in whole numbers by elimination.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use super::sparse::{Vector, common_factor};
use crate::base::{Fallible, Limits};

/// Values of `count` unknowns that make each of `sums` 0, as far as they agree. `None` if that takes more than `most_work`
/// words of arithmetic.
///
/// The first unknowns have `guesses`, and those that the sums leave free keep their proportions, as the very first
/// always does. The sums must fix every other unknown once these are known.
pub fn whole_solution(
    sums: Vec<Vec<(usize, BigInt)>>,
    guesses: Vec<BigInt>,
    count: usize,
    most_work: u64,
    limits: &Limits,
) -> Fallible<Option<Vec<BigInt>>> {
    let Some(pivots) = eliminate(sums, guesses.len(), count, most_work, limits)? else { return Ok(None) };
    let mut values = guesses;
    values.resize(count, BigInt::ZERO);
    pivots.iter().for_each(|(unknown, _)| values[*unknown].set_zero());
    for (unknown, row) in pivots.iter().rev() {
        limits.check()?;
        let rest: BigInt = row.0.iter().map(|(place, factor)| factor * &values[*place]).sum();
        let factor = row.get(*unknown).expect("a pivot is in its row");
        let shared = common_factor(factor, &rest);
        let scale = factor.abs() / &shared;
        if scale.bits() > 1 {
            values.iter_mut().for_each(|value| *value *= &scale);
        }
        values[*unknown] = -rest / shared * factor.signum();
    }
    Ok(Some(values))
}

/// Each unknown that is fixed, with a row that gives it from later ones. Short rows and rare unknowns go first, which keeps
/// the rows short.
fn eliminate(
    sums: Vec<Vec<(usize, BigInt)>>,
    guessed: usize,
    count: usize,
    most_work: u64,
    limits: &Limits,
) -> Fallible<Option<Vec<(usize, Vector)>>> {
    let mut rows: Vec<Vector> = sums.into_iter().map(Vector::sorted).collect();
    // By unknown, the rows that have held it.
    let mut holders = vec![Vec::new(); count];
    for (number, row) in rows.iter().enumerate() {
        row.0.iter().for_each(|(unknown, _)| holders[*unknown].push(number));
    }
    let mut shortest: BinaryHeap<_> =
        rows.iter().enumerate().map(|(number, row)| Reverse((row.0.len(), number))).collect();
    let (mut pivots, mut work) = (Vec::new(), 0);
    while let Some(Reverse((length, number))) = shortest.pop() {
        if rows[number].0.len() != length {
            continue;
        }
        let pivot = Vector(std::mem::take(&mut rows[number].0));
        let candidates = pivot.0.iter().filter(|(unknown, _)| *unknown > 0);
        let rarest = candidates.min_by_key(|(unknown, _)| (*unknown < guessed, holders[*unknown].len()));
        let Some((unknown, factor)) = rarest else { continue };
        for other in std::mem::take(&mut holders[*unknown]) {
            let row = &rows[other];
            let Some(theirs) = row.get(*unknown) else { continue };
            limits.check()?;
            let gained = pivot.0.iter().filter(|(place, _)| row.get(*place).is_none());
            gained.for_each(|(place, _)| holders[*place].push(other));
            rows[other] = Vector::in_lowest_terms(row.difference(factor, &pivot, theirs).collect());
            shortest.push(Reverse((rows[other].0.len(), other)));
            work += rows[other].words();
            if work > most_work {
                return Ok(None);
            }
        }
        pivots.push((*unknown, pivot));
    }
    Ok(Some(pivots))
}
