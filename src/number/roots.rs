//! Where irrational numbers come from: square roots, and the real roots of polynomials.

use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::{One, Zero};

use super::factor::{irreducible_factors, too_hard};
use super::polynomial::Polynomial;
use super::rational::Rational;
use super::root::Root;
use super::{Exact, MAX_IRRATIONAL_BITS, Number, fits};
use crate::base::{Diagnostic, Fallible};

/// The highest degree of a polynomial whose roots are sought.
pub const MAX_DEGREE: usize = 64;
/// The most that the degree times the bits of a coefficient may be, above degree two.
const MAX_POLYNOMIAL_BITS: u64 = 2048;
/// Square factors are taken out of a square root up to this one's square. Larger ones only make it look untidy.
const LARGEST_TRIED_FACTOR: u32 = 1000;

impl Exact {
    /// The square root that is not negative.
    pub fn sqrt(&self) -> Fallible<Exact> {
        if self.signum() < 0 {
            return Err(Diagnostic::runtime(format!("{self} is negative, so it has no real square root")));
        }
        match &self.0 {
            Number::Rational(rational) => rational_square_root(rational),
            Number::Algebraic(algebraic) => {
                fits(algebraic.form.bits() * self.degree() as u64, MAX_POLYNOMIAL_BITS)?;
                let minimal = algebraic.minimal_polynomial();
                let spread =
                    minimal.coefficients().iter().flat_map(|coefficient| [coefficient.clone(), Rational::ZERO]);
                for root in roots_of(&Polynomial::new(spread.collect()))? {
                    if root.signum() > 0 && root.mul(&root)? == *self {
                        return Ok(root);
                    }
                }
                Err(too_hard())
            }
        }
    }

    /// The distinct real roots, in ascending order, of the polynomial with these rational coefficients, the highest
    /// power first.
    pub fn real_roots(coefficients: &[Exact]) -> Fallible<Vec<Exact>> {
        let ascending = coefficients.iter().rev().map(|coefficient| match &coefficient.0 {
            Number::Rational(rational) => Ok(rational.clone()),
            Number::Algebraic(_) => Err(Diagnostic::runtime(format!(
                "a coefficient must be a whole number or a fraction, not {coefficient}"
            ))),
        });
        roots_of(&Polynomial::new(ascending.collect::<Fallible<_>>()?))
    }

    /// The one root of that polynomial from `low` to `high`.
    pub fn root_between(coefficients: &[Exact], low: &Exact, high: &Exact) -> Fallible<Exact> {
        let roots = Exact::real_roots(coefficients)?;
        let inside: Vec<_> = roots.iter().filter(|root| (low..=high).contains(root)).collect();
        if let [root] = inside[..] {
            return Ok(root.clone());
        }
        let places: Vec<_> = roots.iter().map(|root| format!("{:.4}", root.to_f64())).collect();
        let note = if roots.is_empty() {
            "it has no real root at all".to_owned()
        } else {
            format!("its real roots are near {}", places.join(", "))
        };
        Err(Diagnostic::runtime(format!(
            "the polynomial must have one root from {low} to {high}, but it has {}",
            inside.len()
        ))
        .note(note))
    }

    fn of_root(root: Root) -> Exact {
        Exact::in_root(&Arc::new(root), Polynomial::new(vec![Rational::ZERO, Rational::ONE]))
    }
}

fn rational_square_root(rational: &Rational) -> Fallible<Exact> {
    fits(rational.bits(), MAX_IRRATIONAL_BITS)?;
    let (numerator, denominator) = rational.parts();
    let mut radicand = numerator * &denominator;
    let whole = radicand.sqrt();
    if whole.pow(2) == radicand {
        return Ok(Rational::new(whole, denominator).into());
    }
    let mut outside = BigInt::one();
    for factor in (2..=LARGEST_TRIED_FACTOR).take_while(|factor| whole >= BigInt::from(*factor)) {
        while (&radicand % (factor * factor)).is_zero() {
            radicand /= factor * factor;
            outside *= factor;
        }
    }
    Exact::of_root(Root::square_root(&radicand)).mul(&Rational::new(outside, denominator).into())
}

fn roots_of(polynomial: &Polynomial) -> Fallible<Vec<Exact>> {
    let degree = polynomial.degree();
    if polynomial.is_zero() {
        return Err(Diagnostic::runtime("a polynomial needs a coefficient that is not zero"));
    }
    let most_bits = if degree <= 2 { MAX_IRRATIONAL_BITS / 4 } else { MAX_POLYNOMIAL_BITS / degree as u64 };
    if degree > MAX_DEGREE
        || polynomial.bits() > most_bits
        || polynomial.primitive().iter().any(|integer| integer.bits() > most_bits)
    {
        return Err(too_hard());
    }
    let single = polynomial.square_free();
    let factors = if single.degree() <= 2 { vec![single] } else { irreducible_factors(&single)? };
    let mut roots = vec![];
    for factor in factors {
        let monic = |power| &factor.coefficient(power) / &factor.leading();
        match factor.degree() {
            0 => {}
            1 => roots.push((-&monic(0)).into()),
            2 => {
                let centre = &monic(1) / &Rational::from(-2);
                let square = &(&centre * &centre) - &monic(0);
                if square.signum() > 0 {
                    let (centre, distance) = (Exact::from(centre), rational_square_root(&square)?);
                    roots.extend([centre.sub(&distance)?, centre.add(&distance)?]);
                }
            }
            _ => roots.extend(Root::all_of(&factor).into_iter().map(Exact::of_root)),
        }
    }
    roots.sort();
    Ok(roots)
}
