//! What the start weighs, what a state that meets the goal can weigh, and what follows if the claim is true.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use num_integer::Integer;

use super::sign::sign_of;
use crate::engine::pegs::series::Series;
use crate::engine::pegs::weight::{Powers, Term};
use crate::engine::pegs::{Board, Cases, Conclusion, Obstacle, Potential, Total, Weight};
use crate::number::Exact;

/// Which end of the goal's potentials.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Least,
    Greatest,
}

impl Side {
    /// How a potential that is out of the goal's reach compares with this end.
    pub fn beyond(self) -> Ordering {
        match self {
            Side::Least => Ordering::Less,
            Side::Greatest => Ordering::Greater,
        }
    }
}

/// The least or greatest potential of a state that meets the goal.
#[derive(Clone, Debug)]
pub struct Bound {
    pub side: Side,
    pub value: Exact,
    pub fill: Total,
    /// The negative or the positive weights outside `fill` and `clear`, if there are any.
    pub free: Option<Total>,
}

/// The potential of the start, unless it diverges, and the conclusion.
type Comparison = (Option<Total>, Conclusion);

#[derive(Debug, Default)]
pub struct Totals {
    pub start: Series,
    fill: Series,
    /// These two are indexed by [`Side`].
    free: [Series; 2],
    /// Whether a state at that end differs from the start in infinitely many cells.
    is_endlessly_far: [bool; 2],
}

impl Totals {
    pub fn new(board: &Board, weight: &Weight, centre: &[i64], cases: &mut Cases) -> Result<Totals, Obstacle> {
        let mut totals = Totals::default();
        let mut powers = Powers::new(&weight.bases);
        cases.cover(board.tiles(centre, cases)?, |tile| {
            if !board.cells.holds_on(tile.into())? {
                return Ok(());
            }
            let terms = weight.on(tile.into())?;
            let sign = sign_of(tile, &terms, &mut powers)?;
            if sign.is_eq() {
                return Ok(());
            }
            let [starts, fills, clears] = board.regions_on(tile)?;
            if starts {
                totals.start.add(tile, &terms)?;
            }
            if fills {
                totals.fill.add(tile, &terms)?;
            }
            for side in [Side::Least, Side::Greatest] {
                let helps = !fills && !clears && sign == side.beyond();
                if helps {
                    totals.free[side as usize].add(tile, &terms)?;
                }
                totals.is_endlessly_far[side as usize] |= tile.size().is_none() && starts != (fills || helps);
            }
            Ok(())
        })?;
        Ok(totals)
    }

    pub fn compare(&self, board: &Board, potential: &Potential, cases: &mut Cases) -> Result<Comparison, Obstacle> {
        let (claim, limits) = (potential.claim, cases.limits);
        let total = |series: &Series| series.total(&potential.weight.bases, limits);
        let Some(start) = total(&self.start)? else { return Ok((None, Conclusion::Diverges)) };
        let is_strict = !claim.allows(Ordering::Equal);
        let mut within = Vec::new();
        // A start can stay beyond an end of the goal's potentials only if no move leads back towards it.
        for side in [Side::Least, Side::Greatest].into_iter().filter(|side| !claim.allows(side.beyond().reverse())) {
            let series = &self.free[side as usize];
            let (Some(fill), Some(free)) = (total(&self.fill)?, total(series)?) else { continue };
            let bound =
                Bound { side, value: fill.value.add(&free.value)?, fill, free: (!series.is_empty()).then_some(free) };
            let order = start.value.cmp(&bound.value);
            let conclusion = if order == side.beyond() {
                Conclusion::Beyond(bound)
            } else if order.is_eq() && self.is_endlessly_far[side as usize] {
                Conclusion::EndlessTie(bound)
            } else if order.is_eq() && is_strict && board.any_cell(&board.unmet(), cases)?.is_some() {
                Conclusion::StrictTie(bound)
            } else {
                within.push(bound);
                continue;
            };
            return Ok((Some(start), conclusion));
        }
        Ok((Some(start), if within.is_empty() { Conclusion::Diverges } else { Conclusion::Within(within) }))
    }
}

/// The sum of the terms, mod `modulus`. It is the same all over their tile.
pub fn residue(terms: &[Term], modulus: i64) -> Result<i64, Obstacle> {
    let mut sum = 0;
    for term in terms {
        let whole = term.coefficient.is_integer() && term.exponents.is_empty();
        let number = whole.then(|| term.coefficient.floor().mod_floor(&modulus.into()));
        let number = number.and_then(|number| i128::try_from(number).ok());
        sum += number.ok_or(Obstacle::Undecidable("it takes powers, which cannot be compared under a `modulus`"))?;
    }
    Ok(reduced(sum, modulus))
}

fn reduced(number: i128, modulus: i64) -> i64 {
    number.rem_euclid(modulus.into()) as i64
}

/// For whole weights and a modulus. A sum is `None` where infinitely many cells of non-zero weight would be added up.
pub fn compare_residues(
    board: &Board,
    weight: &Weight,
    modulus: i64,
    centre: &[i64],
    cases: &mut Cases,
) -> Result<Comparison, Obstacle> {
    let (mut start, mut fill) = (Some(0), Some(0));
    let mut free: BTreeMap<i64, u64> = BTreeMap::new();
    cases.cover(board.tiles(centre, cases)?, |tile| {
        let each = if board.cells.holds_on(tile.into())? { residue(&weight.on(tile.into())?, modulus)? } else { 0 };
        if each == 0 {
            return Ok(());
        }
        let [starts, fills, clears] = board.regions_on(tile)?;
        let mut lengths = tile.rays.iter().map(|ray| ray.length.map(i128::from));
        let all = lengths.try_fold(each, |all, length| Some(reduced(i128::from(all) * length?, modulus)));
        let add = |sum: Option<i64>| Some(reduced(i128::from(sum?) + i128::from(all?), modulus));
        if starts {
            start = add(start);
        }
        if fills {
            fill = add(fill);
        } else if !clears {
            let count = free.entry(each).or_default();
            *count = count.saturating_add(tile.size().unwrap_or(u64::MAX));
        }
        Ok(())
    })?;
    let total = start.map(|start| Total { value: start.into(), closed_form: None });
    let Some(fill) = fill else { return Ok((total, Conclusion::Diverges)) };
    let mut goal = BTreeSet::from([fill]);
    for (each, count) in free {
        let mut newest: Vec<i64> = goal.iter().copied().collect();
        for _ in 0..count {
            cases.spend(newest.len() as u64)?;
            newest.iter_mut().for_each(|sum| *sum = reduced(i128::from(*sum) + i128::from(each), modulus));
            newest.retain(|sum| goal.insert(*sum));
            if newest.is_empty() {
                break;
            }
        }
    }
    let residues = |start| Conclusion::Residues { has_start: goal.contains(&start), goal: goal.into_iter().collect() };
    Ok((total, start.map_or(Conclusion::Diverges, residues)))
}
