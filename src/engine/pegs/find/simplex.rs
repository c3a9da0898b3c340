//! The linear program of [`pagoda`](super::pagoda) in exact whole numbers, by the lexicographic dual simplex method.
//!
//! It keeps the cheapest point of a cone that holds every solution, and the cone's rays. While the point breaks some
//! constraint, it slides onto that constraint along the ray that does so most cheaply, and the other rays are turned to
//! lie in the constraint. If no ray leads there, there is no solution. Ties in cost are broken by the later
//! coordinates, so no point comes back.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::BoardMatrix;
use crate::base::Fallible;
use crate::engine::pegs::Cases;
use crate::number::Exact;

/// How many words of arithmetic count as one case.
const WORDS_PER_CASE: u64 = 16;

/// The coordinates are the cost, each cell's positive and negative part, and last the denominator of all the others.
const COST: usize = 0;

fn parts(cell: usize) -> [usize; 2] {
    [1 + 2 * cell, 2 + 2 * cell]
}

/// The factors, by coordinate, of a sum that must not be negative.
type Constraint = Vec<(usize, i8)>;

/// The coordinates that are not zero, in order.
struct Vector(Vec<(usize, BigInt)>);

/// `None` if there is no pagoda function, or if `cases` allows too little work to tell.
pub(super) fn weights(table: &BoardMatrix, cases: &Cases) -> Fallible<Option<Vec<Exact>>> {
    let denominator = 1 + 2 * table.cells.len();
    let constraints = constraints(table, denominator);
    let mut point = Vector(vec![(denominator, BigInt::one())]);
    let mut rays: Vec<Vector> =
        (1..denominator).map(|part| Vector(vec![(COST, BigInt::one()), (part, BigInt::one())])).collect();
    let mut work = 0;
    loop {
        let slacks = constraints.iter().map(|constraint| (point.dot(constraint), constraint));
        let Some((slack, broken)) = slacks.filter(|(slack, _)| slack.is_negative()).min_by(|a, b| a.0.cmp(&b.0)) else {
            return Ok(Some(weights_at(&point, table.cells.len())));
        };
        let mut gains: Vec<BigInt> = rays.iter().map(|ray| ray.dot(broken)).collect();
        let by_price = |&a: &usize, &b: &usize| {
            let first = rays[a].difference(&gains[b], &rays[b], &gains[a]).next();
            first.map_or(Ordering::Equal, |(_, lead)| lead.cmp(&BigInt::ZERO))
        };
        let Some(cheapest) = (0..rays.len()).filter(|&ray| gains[ray].is_positive()).min_by(by_price) else {
            return Ok(None);
        };
        let pivot = rays.swap_remove(cheapest);
        let pivot_gain = gains.swap_remove(cheapest);
        work += (constraints.len() + rays.len()) as u64;
        for (vector, gain) in rays.iter_mut().zip(&gains).chain([(&mut point, &slack)]) {
            if !gain.is_zero() {
                cases.limits.check()?;
                *vector = Vector::in_lowest_terms(vector.difference(&pivot_gain, &pivot, gain).collect());
                work += vector.words();
            }
            if work / WORDS_PER_CASE > cases.allowed {
                return Ok(None);
            }
        }
        rays.push(pivot);
    }
}

/// The goal lies at least 1 above the start, no move raises the potential, and no part is negative.
fn constraints(table: &BoardMatrix, denominator: usize) -> Vec<Constraint> {
    let goal = table.wanted.iter().zip(&table.is_free).enumerate();
    let gap = goal.flat_map(|(cell, (&wanted, &free))| parts(cell).into_iter().zip([wanted, -wanted - i8::from(free)]));
    let gap = gap.filter(|(_, factor)| *factor != 0).chain([(denominator, -1)]).collect();
    let moves = table
        .moves
        .iter()
        .map(|changes| changes.iter().flat_map(|&(cell, by)| parts(cell).into_iter().zip([-by, by])).collect());
    [gap].into_iter().chain(moves).chain((1..denominator).map(|part| vec![(part, 1)])).collect()
}

fn weights_at(point: &Vector, cells: usize) -> Vec<Exact> {
    let weights = (0..cells).map(parts).map(|[positive, negative]| point.dot(&[(positive, 1), (negative, -1)]));
    Vector::in_lowest_terms(weights.enumerate().collect()).0.into_iter().map(|(_, weight)| weight.into()).collect()
}

impl Vector {
    fn in_lowest_terms(mut entries: Vec<(usize, BigInt)>) -> Vector {
        let mut common = BigInt::ZERO;
        for (_, value) in &entries {
            common = common.gcd(value);
            if common.is_one() {
                return Vector(entries);
            }
        }
        entries.iter_mut().for_each(|(_, value)| *value /= &common);
        Vector(entries)
    }

    fn words(&self) -> u64 {
        self.0.iter().map(|(_, value)| value.bits().div_ceil(64)).sum()
    }

    fn dot(&self, factors: &[(usize, i8)]) -> BigInt {
        let term = |&(coordinate, factor): &(usize, i8)| {
            let place = self.0.binary_search_by_key(&coordinate, |(coordinate, _)| *coordinate).ok()?;
            Some(&self.0[place].1 * factor)
        };
        factors.iter().filter_map(term).sum()
    }

    /// The entries of `ours · self - theirs · other`.
    fn difference<'a>(
        &'a self,
        ours: &'a BigInt,
        other: &'a Vector,
        theirs: &'a BigInt,
    ) -> impl Iterator<Item = (usize, BigInt)> {
        let mut left = self.0.iter().peekable();
        let mut right = other.0.iter().peekable();
        let entries = std::iter::from_fn(move || {
            let next = left.peek().into_iter().chain(right.peek()).map(|(coordinate, _)| *coordinate).min()?;
            let [left, right] = [(&mut left, ours), (&mut right, theirs)].map(|(entries, factor)| {
                entries.next_if(|(coordinate, _)| *coordinate == next).map_or(BigInt::ZERO, |(_, value)| value * factor)
            });
            Some((next, left - right))
        });
        entries.filter(|(_, value)| !value.is_zero())
    }
}
