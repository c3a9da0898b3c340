//! Parity classes: weights mod a prime that no move changes, and on which the start and the goal differ.
//!
//! These are linear equations, solved by elimination. A move touches only nearby cells, so rows are kept sparse.

use std::collections::BTreeMap;

use super::BoardMatrix;
use crate::base::{Fallible, Limits};
use crate::number::Exact;

/// The non-zero coefficients of a sum that must be 0, by unknown.
type Row = BTreeMap<usize, i64>;

pub(super) fn weights(table: &BoardMatrix, prime: i64, limits: &Limits) -> Fallible<Option<Vec<Exact>>> {
    // One more unknown, which is held at 1, makes the start and the goal differ by 1. Free cells must weigh 0.
    let one = table.cells.len();
    let row = |terms: &mut dyn Iterator<Item = (usize, i8)>| -> Row {
        let terms = terms.filter(|&(cell, factor)| factor != 0 && (cell == one || !table.is_free[cell]));
        terms.map(|(cell, factor)| (cell, i64::from(factor).rem_euclid(prime))).collect()
    };
    let difference = row(&mut table.wanted.iter().copied().enumerate().chain([(one, -1)]));
    let mut pivots: Vec<Option<Row>> = vec![None; one + 1];
    for row in table.moves.iter().map(|changes| row(&mut changes.iter().copied())).chain([difference]) {
        limits.check()?;
        eliminate(row, &mut pivots, prime);
    }
    if pivots[one].is_some() {
        return Ok(None);
    }
    let mut weights = vec![0; one + 1];
    weights[one] = 1;
    for (cell, row) in pivots.iter().enumerate().rev() {
        if let Some(row) = row {
            let rest: i64 = row.iter().skip(1).map(|(other, factor)| factor * weights[*other]).sum();
            weights[cell] = (-rest).rem_euclid(prime);
        }
    }
    Ok(Some(weights[..one].iter().map(|&weight| weight.into()).collect()))
}

/// Reduces a row by those already kept, and keeps what is left with a leading 1.
fn eliminate(mut row: Row, pivots: &mut [Option<Row>], prime: i64) {
    while let Some((&first, &leading)) = row.first_key_value() {
        let Some(pivot) = &pivots[first] else {
            let inverse = leading.pow(prime as u32 - 2);
            row.values_mut().for_each(|factor| *factor = *factor * inverse % prime);
            pivots[first] = Some(row);
            return;
        };
        for (&cell, factor) in pivot {
            match (row.get(&cell).unwrap_or(&0) - leading * factor).rem_euclid(prime) {
                0 => row.remove(&cell),
                rest => row.insert(cell, rest),
            };
        }
    }
}
