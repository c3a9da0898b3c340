//! The total weight of some tiles. Each ray of a tile contributes a geometric series as a factor.

use std::collections::BTreeMap;

use super::tile::Tile;
use super::weight::{Exponents, Powers, Term};
use crate::base::{Fallible, Limits};
use crate::number::Exact;

/// A closed form is for reading, so it is given up once its exponents are this far apart.
const WIDEST_CLOSED_FORM: i64 = 2_000;

/// What a step along a ray adds to the exponents, and the ray's length.
type Factor = (Exponents, Option<i64>);

/// A sum that does not yet depend on the values of the bases: for each product of geometric series, its multiplier.
#[derive(Clone, Debug, Default)]
pub struct Series(BTreeMap<Vec<Factor>, BTreeMap<Exponents, Exact>>);

#[derive(Clone, Debug)]
pub struct Total {
    pub value: Exact,
    /// Only for a weight with one base.
    pub closed_form: Option<ClosedForm>,
}

/// `Σ coefficient·q^power / Π (1 - q^step)^times`.
#[derive(Clone, Debug, Default)]
pub struct ClosedForm {
    /// The coefficients, by power.
    pub numerator: BTreeMap<i64, Exact>,
    /// The times, by step.
    pub denominator: BTreeMap<i64, usize>,
}

impl Series {
    pub fn add(&mut self, tile: &Tile, terms: &[Term]) -> Fallible<()> {
        for term in terms {
            let mut factors: Vec<Factor> =
                tile.rays.iter().enumerate().map(|(place, ray)| (term.slopes(place), ray.length)).collect();
            factors.sort();
            let multiplier = self.0.entry(factors).or_default().entry(term.at_base().exponents).or_default();
            *multiplier = multiplier.add(&term.coefficient)?;
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it converges when its one base lies between 0 and 1.
    pub fn converges_below_one(&self) -> bool {
        self.0.keys().flatten().all(|(slopes, length)| length.is_some() || slopes[0] > 0)
    }

    /// The sum, unless it does not converge absolutely.
    pub fn value(&self, powers: &mut Powers, limits: &Limits) -> Fallible<Option<Exact>> {
        let mut total = Exact::ZERO;
        let mut sums: BTreeMap<&Factor, Exact> = BTreeMap::new();
        for factor in self.0.keys().flatten() {
            if !sums.contains_key(factor) {
                limits.check()?;
                let Some(sum) = geometric_sum(&powers.get(&factor.0)?, factor.1)? else { return Ok(None) };
                sums.insert(factor, sum);
            }
        }
        for (factors, multiplier) in &self.0 {
            let mut sum = Exact::ZERO;
            for (exponents, coefficient) in multiplier {
                limits.check()?;
                sum = sum.add(&coefficient.mul(&powers.get(exponents)?)?)?;
            }
            total = total.add(&factors.iter().try_fold(sum, |product, factor| product.mul(&sums[factor]))?)?;
        }
        Ok(Some(total))
    }

    pub fn total(&self, bases: &[Exact], limits: &Limits) -> Fallible<Option<Total>> {
        let Some(value) = self.value(&mut Powers::new(bases), limits)? else { return Ok(None) };
        let has_one_base = matches!(bases, [only] if *only != Exact::ONE);
        Ok(Some(Total { value, closed_form: has_one_base.then(|| self.closed_form()).flatten() }))
    }

    fn closed_form(&self) -> Option<ClosedForm> {
        let is_near = |power: i64| (power.unsigned_abs() <= WIDEST_CLOSED_FORM as u64).then_some(power);
        let mut whole = ClosedForm::default();
        for (factors, multiplier) in &self.0 {
            let terms = multiplier.iter().map(|(power, coefficient)| Some((is_near(power[0])?, coefficient.clone())));
            let mut part = ClosedForm { numerator: terms.collect::<Option<_>>()?, denominator: BTreeMap::new() };
            for (slopes, length) in factors {
                let step = is_near(slopes[0])?;
                match (step, *length) {
                    (0, length) => part.multiply(&[(0, length?)])?,
                    (_, Some(length)) => part.multiply(&[(0, 1), (is_near(step.checked_mul(length)?)?, -1)])?,
                    (_, None) => {}
                }
                if step < 0 {
                    part.multiply(&[(-step, -1)])?;
                }
                if step != 0 {
                    *part.denominator.entry(step.abs()).or_default() += 1;
                }
            }
            part.widen_to(&whole.denominator)?;
            whole.widen_to(&part.denominator)?;
            for (power, coefficient) in part.numerator {
                add_term(&mut whole.numerator, power, &coefficient)?;
            }
        }
        whole.cancel();
        Some(whole)
    }
}

fn geometric_sum(ratio: &Exact, length: Option<i64>) -> Fallible<Option<Exact>> {
    let whole = match length {
        None if *ratio >= Exact::ONE => return Ok(None),
        None => Exact::ONE,
        Some(length) if *ratio == Exact::ONE => return Ok(Some(length.into())),
        Some(length) => Exact::ONE.sub(&ratio.pow(length)?)?,
    };
    whole.div(&Exact::ONE.sub(ratio)?).map(Some)
}

fn add_term(polynomial: &mut BTreeMap<i64, Exact>, power: i64, coefficient: &Exact) -> Option<()> {
    let sum = polynomial.remove(&power).unwrap_or_default().add(coefficient).ok()?;
    if !sum.is_zero() {
        polynomial.insert(power, sum);
    }
    Some(())
}

impl ClosedForm {
    /// Multiplies the numerator by a polynomial, given as powers and their coefficients.
    fn multiply(&mut self, by: &[(i64, i64)]) -> Option<()> {
        for (power, coefficient) in std::mem::take(&mut self.numerator) {
            for &(shift, factor) in by {
                add_term(&mut self.numerator, power + shift, &coefficient.mul(&factor.into()).ok()?)?;
            }
        }
        (self.numerator.len() <= WIDEST_CLOSED_FORM as usize).then_some(())
    }

    fn widen_to(&mut self, denominator: &BTreeMap<i64, usize>) -> Option<()> {
        for (&step, &times) in denominator {
            while self.denominator.get(&step).is_none_or(|ours| *ours < times) {
                *self.denominator.entry(step).or_default() += 1;
                self.multiply(&[(0, 1), (step, -1)])?;
            }
        }
        Some(())
    }

    /// Removes the factors of the denominator that divide the numerator.
    fn cancel(&mut self) {
        for (&step, times) in self.denominator.iter_mut().rev() {
            while *times > 0
                && let Some(quotient) = divided(&self.numerator, step)
            {
                self.numerator = quotient;
                *times -= 1;
            }
        }
        self.denominator.retain(|_, times| *times > 0);
    }
}

/// A polynomial divided by `1 - q^step`, if nothing remains.
fn divided(polynomial: &BTreeMap<i64, Exact>, step: i64) -> Option<BTreeMap<i64, Exact>> {
    let highest = polynomial.keys().next_back().copied().unwrap_or(0);
    let (mut rest, mut quotient) = (polynomial.clone(), BTreeMap::new());
    while let Some((power, coefficient)) = rest.pop_first() {
        (power + step <= highest).then_some(())?;
        add_term(&mut rest, power + step, &coefficient)?;
        quotient.insert(power, coefficient);
    }
    Some(quotient)
}
