//! Whole-number functions of a cell that are linear piece by piece. A condition is one that gives 1 or 0.

use std::sync::Arc;

use super::cell::CellSet;
use super::tile::{Affine, Obstacle, Shifted, Stuck, Tile};

/// Parts are shared, so a formula is measured as it is built.
const MAX_SIZE: usize = 200_000;
const MAX_DEPTH: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula(Arc<FormulaNode>);

#[derive(Debug, PartialEq, Eq)]
struct FormulaNode {
    size: usize,
    depth: usize,
    kind: Kind,
    parts: Vec<Formula>,
}

#[derive(Debug, PartialEq, Eq)]
enum Kind {
    Coordinate(usize),
    /// A factor for each part, and a constant.
    Linear(Vec<i64>, i64),
    Product,
    Abs,
    Min,
    Max,
    Quotient(i64),
    Remainder(i64),
    AtLeastZero,
    IsZero,
    All,
    Any,
    If,
    /// The place in the set of the cell whose coordinates are the parts, or -1.
    Place(Arc<CellSet>),
    Undefined,
}

impl Formula {
    fn new(kind: Kind, parts: Vec<Formula>) -> Formula {
        let size = parts.iter().fold(1usize, |size, part| size.saturating_add(part.0.size));
        let depth = 1 + parts.iter().map(|part| part.0.depth).max().unwrap_or(0);
        Formula(Arc::new(FormulaNode { size, depth, kind, parts }))
    }

    /// Whoever builds a formula from a user's text must stop once this is true.
    pub fn is_too_large(&self) -> bool {
        self.0.size > MAX_SIZE || self.0.depth > MAX_DEPTH
    }

    pub fn constant(value: i64) -> Formula {
        Formula::linear([], value)
    }

    pub fn truth(value: bool) -> Formula {
        Formula::constant(value.into())
    }

    pub fn coordinate(axis: usize) -> Formula {
        Formula::new(Kind::Coordinate(axis), Vec::new())
    }

    /// Has no value: evaluating it is an [`Obstacle::Undefined`].
    pub fn undefined() -> Formula {
        Formula::new(Kind::Undefined, Vec::new())
    }

    pub fn linear(terms: impl IntoIterator<Item = (i64, Formula)>, constant: i64) -> Formula {
        let (factors, parts) = terms.into_iter().unzip();
        Formula::new(Kind::Linear(factors, constant), parts)
    }

    /// `Σ factorsᵢ·coordinateᵢ + constant`.
    pub fn of_coordinates(factors: &[i64], constant: i64) -> Formula {
        let terms = factors.iter().enumerate().filter(|(_, factor)| **factor != 0);
        Formula::linear(terms.map(|(axis, factor)| (*factor, Formula::coordinate(axis))), constant)
    }

    pub fn minus(self, other: Formula) -> Formula {
        Formula::linear([(1, self), (-1, other)], 0)
    }

    pub fn negated(self) -> Formula {
        Formula::linear([(-1, self)], 0)
    }

    /// It can be decided wherever one of the two is bounded.
    pub fn times(self, other: Formula) -> Formula {
        Formula::new(Kind::Product, vec![self, other])
    }

    pub fn abs(self) -> Formula {
        Formula::new(Kind::Abs, vec![self])
    }

    /// Of one part or more.
    pub fn min(parts: Vec<Formula>) -> Formula {
        Formula::new(Kind::Min, parts)
    }

    /// Of one part or more.
    pub fn max(parts: Vec<Formula>) -> Formula {
        Formula::new(Kind::Max, parts)
    }

    /// By a positive divisor, rounded down.
    pub fn quotient(self, divisor: i64) -> Formula {
        Formula::new(Kind::Quotient(divisor), vec![self])
    }

    /// By a positive divisor, and never negative.
    pub fn remainder(self, divisor: i64) -> Formula {
        Formula::new(Kind::Remainder(divisor), vec![self])
    }

    pub fn at_least_zero(self) -> Formula {
        Formula::new(Kind::AtLeastZero, vec![self])
    }

    pub fn at_least(self, least: i64) -> Formula {
        self.minus(Formula::constant(least)).at_least_zero()
    }

    /// Of a condition, this is its opposite.
    pub fn equals_zero(self) -> Formula {
        Formula::new(Kind::IsZero, vec![self])
    }

    /// Conditions are tried in order, and no further than needed.
    pub fn all(conditions: Vec<Formula>) -> Formula {
        Formula::new(Kind::All, conditions)
    }

    pub fn any(conditions: Vec<Formula>) -> Formula {
        Formula::new(Kind::Any, conditions)
    }

    pub fn choose(condition: Formula, then: Formula, otherwise: Formula) -> Formula {
        Formula::new(Kind::If, vec![condition, then, otherwise])
    }

    /// The place in `cells` of the cell with these coordinates, or -1.
    pub fn place(coordinates: Vec<Formula>, cells: Arc<CellSet>) -> Formula {
        Formula::new(Kind::Place(cells), coordinates)
    }

    /// The condition that holds on these cells alone.
    pub fn listed(cells: impl Into<Arc<CellSet>>) -> Formula {
        let cells = cells.into();
        let Some(first) = cells.first() else { return Formula::truth(false) };
        Formula::place((0..first.len()).map(Formula::coordinate).collect(), cells).at_least_zero()
    }

    /// Two numbers between which its value always lies, if its form shows any.
    pub fn bounds(&self) -> Option<(i64, i64)> {
        let FormulaNode { kind, parts, .. } = &*self.0;
        let span = |values: &[i64]| Some((*values.iter().min()?, *values.iter().max()?));
        let ends = |parts: &[Formula]| -> Option<Vec<i64>> {
            Some(parts.iter().map(|part| part.bounds().map(<[i64; 2]>::from)).collect::<Option<Vec<_>>>()?.concat())
        };
        match kind {
            Kind::Coordinate(_) | Kind::Undefined => None,
            Kind::AtLeastZero | Kind::IsZero | Kind::All | Kind::Any => Some((0, 1)),
            Kind::Remainder(divisor) => Some((0, divisor - 1)),
            Kind::Place(set) => Some((-1, set.len() as i64 - 1)),
            Kind::Quotient(by) => parts[0].bounds().map(|(low, high)| (low.div_euclid(*by), high.div_euclid(*by))),
            Kind::Abs => parts[0].bounds().and_then(|(low, high)| Some((0, high.max(low.checked_neg()?)))),
            Kind::Min | Kind::Max => span(&ends(parts)?),
            Kind::If => span(&ends(&parts[1..])?),
            Kind::Product => {
                let ends = ends(parts)?;
                let products = [(0, 2), (0, 3), (1, 2), (1, 3)].iter().map(|&(a, b)| ends[a].checked_mul(ends[b]));
                span(&products.collect::<Option<Vec<_>>>()?)
            }
            Kind::Linear(factors, constant) => {
                factors.iter().zip(parts).try_fold((*constant, *constant), |(low, high), (factor, part)| {
                    let (least, most) = part.bounds()?;
                    let (least, most) = span(&[least.checked_mul(*factor)?, most.checked_mul(*factor)?])?;
                    Some((low.checked_add(least)?, high.checked_add(most)?))
                })
            }
        }
    }

    pub fn value_at(&self, cell: &[i64]) -> Result<i64, Obstacle> {
        self.on((&Tile::point(cell)).into()).map(|value| value.constant).map_err(Stuck::at_a_cell)
    }

    pub fn holds_at(&self, cell: &[i64]) -> Result<bool, Obstacle> {
        Ok(self.value_at(cell)? != 0)
    }

    pub(super) fn holds_on(&self, cells: Shifted) -> Result<bool, Stuck> {
        Ok(cells.tile.settle(&self.on(cells)?, "a condition is not true or false")? != 0)
    }

    /// The formula's value all over a tile.
    pub(super) fn on(&self, cells: Shifted) -> Result<Affine, Stuck> {
        let FormulaNode { kind, parts, .. } = &*self.0;
        let tile = cells.tile;
        let truth = |holds: bool| tile.constant(holds.into());
        Ok(match kind {
            Kind::Coordinate(axis) => cells.coordinate(*axis)?,
            Kind::Linear(factors, constant) => {
                let mut sum = tile.constant(*constant);
                for (factor, part) in factors.iter().zip(parts) {
                    sum.add(&part.on(cells)?, *factor)?;
                }
                sum
            }
            Kind::Product => {
                const REASON: &str = "it multiplies two terms that both grow without bound";
                let (left, right) = (parts[0].on(cells)?, parts[1].on(cells)?);
                match (tile.settle(&left, REASON), tile.settle(&right, REASON)) {
                    (Ok(factor), _) => right.times(factor)?,
                    (_, Ok(factor)) => left.times(factor)?,
                    (Err(split @ Stuck::Split(_)), _) | (_, Err(split)) => return Err(split),
                }
            }
            Kind::Abs => {
                let value = parts[0].on(cells)?;
                if tile.leans_positive(&value)? { value } else { value.times(-1)? }
            }
            Kind::Min | Kind::Max => {
                let mut best = parts[0].on(cells)?;
                for part in &parts[1..] {
                    let value = part.on(cells)?;
                    if tile.leans_positive(&value.plus(&best, -1)?)? == (*kind == Kind::Max) {
                        best = value;
                    }
                }
                best
            }
            Kind::Quotient(divisor) => tile.quotient(&parts[0].on(cells)?, *divisor)?,
            Kind::Remainder(divisor) => {
                let value = parts[0].on(cells)?;
                value.plus(&tile.quotient(&value, *divisor)?, -divisor)?
            }
            Kind::AtLeastZero => truth(tile.is_at_least_zero(&parts[0].on(cells)?)?),
            Kind::IsZero => {
                let value = parts[0].on(cells)?;
                truth(tile.is_at_least_zero(&value)? && tile.is_at_least_zero(&value.times(-1)?)?)
            }
            Kind::All | Kind::Any => {
                let decisive = *kind == Kind::Any;
                for part in parts {
                    if part.holds_on(cells)? == decisive {
                        return Ok(truth(decisive));
                    }
                }
                truth(!decisive)
            }
            Kind::If => parts[if parts[0].holds_on(cells)? { 1 } else { 2 }].on(cells)?,
            Kind::Place(set) => {
                let coordinates = parts.iter().map(|part| part.on(cells)).collect::<Result<Vec<_>, _>>()?;
                tile.constant(set.place_on(tile, &coordinates)?.map_or(-1, |place| place as i64))
            }
            Kind::Undefined => return Err(cells.undefined()),
        })
    }
}
