//! Pagoda functions by linear programming: weights that no move raises, with the goal at least 1 above the start.
//!
//! Keeping the sum of their sizes least gives few and small weights. The solver works in floats, so its answer is only
//! a guess, which is rounded to fractions and scaled to whole numbers for the checker. Where that fails,
//! [`exact_weights`] solves the same program exactly.

use microlp::{ComparisonOp, OptimizationDirection, Problem, Variable};
use num_integer::Integer;

use super::BoardMatrix;
use crate::base::{Fallible, Limits};
use crate::engine::pegs::Cases;
use crate::engine::simplex::{Inequality, least_weights, optimum};
use crate::number::Exact;

const TOLERANCE: f64 = 1e-7;
const MAX_DENOMINATOR: i64 = 1_000_000;
/// How many words of exact arithmetic count as one case.
const WORDS_PER_CASE: u64 = 16;

pub(super) fn weights(table: &BoardMatrix, limits: &Limits) -> Fallible<Option<Vec<Exact>>> {
    let mut problem = Problem::new(OptimizationDirection::Minimize);
    // A weight is its positive part less its negative part.
    let parts: Vec<[Variable; 2]> =
        table.cells.iter().map(|_| [(); 2].map(|()| problem.add_var(1.0, (0.0, f64::INFINITY)))).collect();
    for changes in table.moves.iter().filter(|changes| !changes.is_empty()) {
        let terms =
            changes.iter().flat_map(|&(cell, by)| [(parts[cell][0], by.into()), (parts[cell][1], (-by).into())]);
        problem.add_constraint(terms.collect::<Vec<(Variable, f64)>>(), ComparisonOp::Le, 0.0);
    }
    let gap =
        parts.iter().zip(&table.wanted).zip(&table.is_free).flat_map(|((&[positive, negative], &wanted), &free)| {
            [(positive, f64::from(wanted)), (negative, f64::from(-wanted - i8::from(free)))]
        });
    problem.add_constraint(gap.filter(|(_, factor)| *factor != 0.0).collect::<Vec<_>>(), ComparisonOp::Ge, 1.0);

    let Some(solution) = optimum(problem, u64::MAX, limits)? else { return Ok(None) };
    let values: Vec<f64> = parts.iter().map(|&[positive, negative]| solution[positive] - solution[negative]).collect();
    Ok(whole_multiples(&values))
}

/// `None` if there is no pagoda function, or if `cases` allows too little work to tell.
pub(super) fn exact_weights(table: &BoardMatrix, cases: &Cases) -> Fallible<Option<Vec<Exact>>> {
    let goal = table.wanted.iter().zip(&table.is_free);
    let gap = goal.map(|(&wanted, &free)| [wanted, -wanted - i8::from(free)].map(i128::from));
    let mut inequalities = vec![Inequality { terms: gap.enumerate().collect(), least: 1 }];
    inequalities.extend(table.moves.iter().map(|changes| Inequality {
        terms: changes.iter().map(|&(cell, by)| (cell, [-by, by].map(i128::from))).collect(),
        least: 0,
    }));
    let most_work = cases.allowed.saturating_mul(WORDS_PER_CASE);
    let weights = least_weights(table.cells.len(), &inequalities, most_work, cases.limits)?;
    Ok(weights.map(|weights| weights.into_iter().map(Exact::from).collect()))
}

/// Whole numbers in the proportions of the fractions that these floats stand for.
fn whole_multiples(values: &[f64]) -> Option<Vec<Exact>> {
    let mut scale = 1i64;
    for value in values {
        scale = scale.checked_mul(denominator(value * scale as f64)?).filter(|scale| *scale <= MAX_DENOMINATOR)?;
    }
    let whole: Vec<i64> = values.iter().map(|value| (value * scale as f64).round() as i64).collect();
    let common = whole.iter().fold(0u64, |common, value| common.gcd(&value.unsigned_abs())).max(1) as i64;
    Some(whole.iter().map(|value| (value / common).into()).collect())
}

/// The denominator of the first convergent of the continued fraction that comes close enough.
fn denominator(value: f64) -> Option<i64> {
    let (mut earlier, mut latest, mut rest) = (0.0, 1.0, value.abs().fract());
    while latest <= MAX_DENOMINATOR as f64 {
        let multiple = value * latest;
        if (multiple - multiple.round()).abs() <= TOLERANCE * latest {
            return Some(latest as i64);
        }
        (earlier, latest, rest) = (latest, rest.recip().floor() * latest + earlier, rest.recip().fract());
    }
    None
}
