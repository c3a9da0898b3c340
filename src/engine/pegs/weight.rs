//! The weight of each cell: exact numbers times powers whose exponents are [`Formula`]s.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::cell::CellSet;
use super::formula::Formula;
use super::tile::{Affine, Obstacle, Shifted, Stuck, Tile};
use crate::base::Fallible;
use crate::number::Exact;

/// The most terms that multiplying out may give.
const MAX_TERMS: usize = 256;

#[derive(Clone, Debug)]
pub struct Weight {
    /// Each is positive.
    pub bases: Vec<Exact>,
    pub shape: Shape,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Constant(Exact),
    /// A whole number, which can be decided wherever it is bounded.
    Whole(Formula),
    /// One of the weight's bases, to this power.
    Power(usize, Formula),
    Sum(Arc<[Shape]>),
    Product(Arc<[Shape]>),
    If(Formula, Arc<[Shape; 2]>),
    /// A weight for each of these cells, and 0 elsewhere.
    Table(Arc<CellSet>, Arc<[Exact]>),
}

/// `coefficient · Π baseᵢ ** exponentsᵢ`, on a tile. The coefficient is not zero.
#[derive(Clone, Debug)]
pub struct Term {
    pub coefficient: Exact,
    pub exponents: SmallVec<[Affine; 1]>,
}

/// An exponent for each base.
pub type Exponents = SmallVec<[i64; 2]>;

/// `coefficient · Π baseᵢ ** exponentsᵢ`, at one cell.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Monomial {
    pub exponents: Exponents,
    pub coefficient: Exact,
}

impl Term {
    pub fn at_base(&self) -> Monomial {
        let exponents = self.exponents.iter().map(|exponent| exponent.constant).collect();
        Monomial { exponents, coefficient: self.coefficient.clone() }
    }

    /// What one step along a ray adds to the exponents.
    pub fn slopes(&self, ray: usize) -> Exponents {
        self.exponents.iter().map(|exponent| exponent.slopes[ray]).collect()
    }

    pub fn grows_like(&self, other: &Term, ray: usize) -> bool {
        self.exponents.iter().zip(&other.exponents).all(|(ours, theirs)| ours.slopes[ray] == theirs.slopes[ray])
    }

    pub fn negated(&self) -> Term {
        Term { coefficient: self.coefficient.neg(), exponents: self.exponents.clone() }
    }
}

impl Shape {
    pub fn choose(condition: Formula, then: Shape, otherwise: Shape) -> Shape {
        Shape::If(condition, Arc::new([then, otherwise]))
    }

    pub fn times(self, other: Shape) -> Shape {
        Shape::Product(Arc::new([self, other]))
    }
}

impl Weight {
    pub fn table(cells: Arc<CellSet>, weights: impl Into<Arc<[Exact]>>) -> Weight {
        Weight { bases: Vec::new(), shape: Shape::Table(cells, weights.into()) }
    }

    /// The weight of a cell, as a sum of powers.
    pub fn monomials_at(&self, cell: &[i64]) -> Result<Vec<Monomial>, Obstacle> {
        let terms = self.on((&Tile::point(cell)).into()).map_err(Stuck::at_a_cell)?;
        Ok(terms.iter().map(Term::at_base).collect())
    }

    pub fn at(&self, cell: &[i64]) -> Result<Exact, Obstacle> {
        Ok(Powers::new(&self.bases).sum(&self.monomials_at(cell)?)?)
    }

    /// The weight all over a tile, as a sum of terms.
    pub(super) fn on(&self, cells: Shifted) -> Result<Vec<Term>, Stuck> {
        self.terms(&self.shape, cells)
    }

    fn terms(&self, shape: &Shape, cells: Shifted) -> Result<Vec<Term>, Stuck> {
        let tile = cells.tile;
        let constant = |coefficient: Exact| match coefficient.is_zero() {
            true => Vec::new(),
            false => vec![Term { coefficient, exponents: smallvec![tile.constant(0); self.bases.len()] }],
        };
        Ok(match shape {
            Shape::Constant(value) => constant(value.clone()),
            Shape::Whole(formula) => {
                constant(tile.settle(&formula.on(cells)?, "a term that grows without bound is not an exponent")?.into())
            }
            Shape::Power(base, exponent) => {
                let mut power = constant(Exact::ONE);
                power[0].exponents[*base] = exponent.on(cells)?;
                power
            }
            Shape::Sum(parts) => {
                let mut sum = Vec::new();
                for part in parts.iter() {
                    sum.extend(self.terms(part, cells)?);
                }
                sum
            }
            Shape::Product(parts) => {
                let mut product = constant(Exact::ONE);
                for part in parts.iter() {
                    product = multiply(&product, &self.terms(part, cells)?)?;
                }
                product
            }
            Shape::If(condition, branches) => self.terms(&branches[usize::from(!condition.holds_on(cells)?)], cells)?,
            Shape::Table(set, weights) => {
                set.place_on(tile, &cells.coordinates()?)?.map_or(Vec::new(), |place| constant(weights[place].clone()))
            }
        })
    }
}

fn multiply(left: &[Term], right: &[Term]) -> Result<Vec<Term>, Obstacle> {
    if left.len() * right.len() > MAX_TERMS {
        return Err(Obstacle::Undecidable("it has too many terms once it is multiplied out"));
    }
    let product = |a: &Term, b: &Term| {
        let exponents = a.exponents.iter().zip(&b.exponents).map(|(a, b)| a.plus(b, 1)).collect::<Result<_, _>>()?;
        Ok(Term { coefficient: a.coefficient.mul(&b.coefficient)?, exponents })
    };
    left.iter().flat_map(|a| right.iter().map(move |b| product(a, b))).collect()
}

/// `ours - theirs`, base by base.
pub fn relative(ours: &[i64], theirs: &[i64]) -> Result<Exponents, Obstacle> {
    ours.iter().zip(theirs).map(|(a, b)| a.checked_sub(*b).ok_or(Obstacle::TooFar)).collect()
}

/// Products of powers of some bases, each worked out once.
pub struct Powers<'a> {
    bases: &'a [Exact],
    known: FxHashMap<Exponents, Exact>,
}

impl<'a> Powers<'a> {
    pub fn new(bases: &'a [Exact]) -> Powers<'a> {
        Powers { bases, known: FxHashMap::default() }
    }

    pub fn get(&mut self, exponents: &Exponents) -> Fallible<Exact> {
        if let Some(known) = self.known.get(exponents) {
            return Ok(known.clone());
        }
        let mut factors = self.bases.iter().zip(exponents);
        let product = factors.try_fold(Exact::ONE, |product, (base, exponent)| product.mul(&base.pow(*exponent)?))?;
        self.known.insert(exponents.clone(), product.clone());
        Ok(product)
    }

    pub fn sum(&mut self, monomials: &[Monomial]) -> Fallible<Exact> {
        monomials.iter().try_fold(Exact::ZERO, |sum, term| sum.add(&term.coefficient.mul(&self.get(&term.exponents)?)?))
    }
}
