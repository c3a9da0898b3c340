//! The smallest weights that meet some inequalities, in exact whole numbers, by the lexicographic dual simplex method.
//!
//! It keeps the cheapest point of a cone that holds every solution, and the cone's rays. While the point breaks some
//! constraint, it slides onto that constraint along the ray that does so most cheaply, and the other rays are turned to
//! lie in the constraint. If no ray leads there, there is no solution. Ties in cost are broken by the later
//! coordinates, so no point comes back.
//!
//! It is slow, so its callers first take a guess from [`optimum`], which works in Floats.

use std::cmp::Ordering;
use std::time::Duration;

use microlp::{Problem, Solution};
use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};

use super::sparse::Vector;
use crate::base::{Fallible, Limits};

/// How long the solver in Floats runs between looks at the limits.
const SLICE: Duration = Duration::from_millis(200);

/// The coordinates are the cost, each weight's positive and negative part, and last the denominator of all the others.
const COST: usize = 0;

fn parts(weight: usize) -> [usize; 2] {
    [1 + 2 * weight, 2 + 2 * weight]
}

/// A sum that must be at least `least`.
pub struct Inequality {
    /// The place of a weight, with the factors of its positive and its negative part: `[k, -k]` for `k` times it.
    pub terms: Vec<(usize, [i128; 2])>,
    pub least: i128,
}

/// The factors, by coordinate, of a sum that must not be negative.
type Constraint = Vec<(usize, i128)>;

/// Whole numbers in the proportions of the `count` weights whose sizes have the least sum. `None` if there are no such
/// weights, or if `most_work` words of arithmetic are too few to tell.
pub fn least_weights<'a>(
    count: usize,
    inequalities: impl IntoIterator<Item = &'a Inequality>,
    most_work: u64,
    limits: &Limits,
) -> Fallible<Option<Vec<BigInt>>> {
    let denominator = 1 + 2 * count;
    let constraints = constraints(inequalities, denominator);
    let mut point = Vector(vec![(denominator, BigInt::one())]);
    let mut rays: Vec<Vector> =
        (1..denominator).map(|part| Vector(vec![(COST, BigInt::one()), (part, BigInt::one())])).collect();
    let mut work = 0;
    loop {
        let slacks = constraints.iter().map(|constraint| (point.dot(constraint), constraint));
        let Some((slack, broken)) = slacks.filter(|(slack, _)| slack.is_negative()).min_by(|a, b| a.0.cmp(&b.0)) else {
            return Ok(Some(weights_at(&point, count)));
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
                limits.check()?;
                *vector = Vector::in_lowest_terms(vector.difference(&pivot_gain, &pivot, gain).collect());
                work += vector.words();
            }
            if work > most_work {
                return Ok(None);
            }
        }
        rays.push(pivot);
    }
}

/// The inequalities hold, and no part is negative.
fn constraints<'a>(inequalities: impl IntoIterator<Item = &'a Inequality>, denominator: usize) -> Vec<Constraint> {
    let constraint = |Inequality { terms, least }: &Inequality| {
        let factors = terms.iter().flat_map(|&(weight, factors)| parts(weight).into_iter().zip(factors));
        factors.chain([(denominator, -least)]).filter(|(_, factor)| *factor != 0).collect()
    };
    inequalities.into_iter().map(constraint).chain((1..denominator).map(|part| vec![(part, 1)])).collect()
}

fn weights_at(point: &Vector, count: usize) -> Vec<BigInt> {
    let weights = (0..count).map(parts).map(|[positive, negative]| point.dot(&[(positive, 1), (negative, -1)]));
    Vector::in_lowest_terms(weights.enumerate().collect()).0.into_iter().map(|(_, weight)| weight).collect()
}

/// The best solution in Floats, unless there is none, or the solver fails or takes more than about `most_pivots`.
pub fn optimum(mut problem: Problem, most_pivots: u64, limits: &Limits) -> Fallible<Option<Solution>> {
    problem.set_time_limit(SLICE);
    let mut outcome = problem.solve();
    loop {
        limits.check()?;
        match outcome {
            Ok(finished) if finished.is_optimal() => return Ok(finished.into_solution().ok()),
            Ok(so_far) if so_far.stats().lp_iterations <= most_pivots => outcome = so_far.resume(),
            _ => return Ok(None),
        }
    }
}
