//! What the start weighs, and what a state that meets the goal can weigh.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use num_integer::Integer;

use super::sign::sign_of;
use crate::base::Limits;
use crate::engine::pegs::series::Series;
use crate::engine::pegs::weight::{Powers, Term};
use crate::engine::pegs::{Board, Cases, Obstacle, Total, Weight};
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
    /// Whether a state that has this potential differs from the start in infinitely many cells.
    pub is_endlessly_far: bool,
}

#[derive(Debug, Default)]
pub struct Totals {
    pub start: Series,
    fill: Series,
    /// These two are indexed by [`Side`].
    free: [Series; 2],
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

    /// One end of the goal's potentials, unless its sum diverges.
    pub fn bound(&self, side: Side, bases: &[Exact], limits: &Limits) -> Result<Option<Bound>, Obstacle> {
        let series = &self.free[side as usize];
        let (Some(fill), Some(free)) = (self.fill.total(bases, limits)?, series.total(bases, limits)?) else {
            return Ok(None);
        };
        let value = fill.value.add(&free.value)?;
        let free = (!series.is_empty()).then_some(free);
        Ok(Some(Bound { side, value, fill, free, is_endlessly_far: self.is_endlessly_far[side as usize] }))
    }
}

/// The same, for whole weights and a modulus.
pub struct Residues {
    /// `None` where infinitely many cells of non-zero weight would have to be added up.
    pub start: Option<i64>,
    /// Every residue that a state meeting the goal can have.
    pub goal: Option<BTreeSet<i64>>,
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

impl Residues {
    pub fn new(
        board: &Board,
        weight: &Weight,
        modulus: i64,
        centre: &[i64],
        cases: &mut Cases,
    ) -> Result<Residues, Obstacle> {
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
        let Some(fill) = fill else { return Ok(Residues { start, goal: None }) };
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
        Ok(Residues { start, goal: Some(goal) })
    }
}
