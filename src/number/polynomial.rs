//! Polynomials in one variable with rational coefficients.

use num_bigint::BigInt;
use num_traits::{One, Zero};

use super::rational::{Rational, gcd};

/// The coefficients from the constant upwards. The last is never zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Polynomial(Vec<Rational>);

impl Polynomial {
    pub fn new(mut coefficients: Vec<Rational>) -> Polynomial {
        while coefficients.last().is_some_and(Rational::is_zero) {
            coefficients.pop();
        }
        Polynomial(coefficients)
    }

    pub fn constant(value: Rational) -> Polynomial {
        Polynomial::new(vec![value])
    }

    pub fn from_integers(coefficients: &[BigInt]) -> Polynomial {
        Polynomial::new(coefficients.iter().cloned().map(Rational::from).collect())
    }

    pub fn coefficients(&self) -> &[Rational] {
        &self.0
    }

    pub fn coefficient(&self, power: usize) -> Rational {
        self.0.get(power).cloned().unwrap_or(Rational::ZERO)
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    /// Zero for every constant.
    pub fn degree(&self) -> usize {
        self.0.len().saturating_sub(1)
    }

    pub fn leading(&self) -> Rational {
        self.coefficient(self.degree())
    }

    /// The length in bits of the longest coefficient.
    pub fn bits(&self) -> u64 {
        self.0.iter().map(Rational::bits).max().unwrap_or(0)
    }

    pub fn add(&self, other: &Polynomial) -> Polynomial {
        let length = self.0.len().max(other.0.len());
        Polynomial::new((0..length).map(|power| &self.coefficient(power) + &other.coefficient(power)).collect())
    }

    pub fn neg(&self) -> Polynomial {
        Polynomial(self.0.iter().map(|coefficient| -coefficient).collect())
    }

    pub fn scale(&self, factor: &Rational) -> Polynomial {
        Polynomial::new(self.0.iter().map(|coefficient| coefficient * factor).collect())
    }

    pub fn mul(&self, other: &Polynomial) -> Polynomial {
        let mut product = vec![Rational::ZERO; self.0.len() + other.0.len()];
        for (i, a) in self.0.iter().enumerate() {
            for (j, b) in other.0.iter().enumerate() {
                product[i + j] = &product[i + j] + &(a * b);
            }
        }
        Polynomial::new(product)
    }

    /// The quotient and the remainder. `divisor` must not be zero.
    pub fn divide(&self, divisor: &Polynomial) -> (Polynomial, Polynomial) {
        let mut rest = self.0.clone();
        let mut quotient = vec![Rational::ZERO; rest.len().saturating_sub(divisor.degree())];
        for shift in (0..quotient.len()).rev() {
            quotient[shift] = &rest[shift + divisor.degree()] / &divisor.leading();
            for (power, coefficient) in divisor.0.iter().enumerate() {
                rest[shift + power] = &rest[shift + power] - &(coefficient * &quotient[shift]);
            }
        }
        (Polynomial::new(quotient), Polynomial::new(rest))
    }

    pub fn derivative(&self) -> Polynomial {
        Polynomial::new(
            self.0.iter().zip(0..).skip(1).map(|(coefficient, power)| coefficient * &Rational::from(power)).collect(),
        )
    }

    /// The positive multiple whose coefficients are integers with no common factor.
    pub fn primitive(&self) -> Vec<BigInt> {
        let (numerators, _) = self.over_common_denominator();
        let content = numerators.iter().fold(BigInt::zero(), |content, numerator| gcd(&content, numerator));
        numerators.into_iter().map(|numerator| numerator / &content).collect()
    }

    pub fn over_common_denominator(&self) -> (Vec<BigInt>, BigInt) {
        let parts: Vec<_> = self.0.iter().map(Rational::parts).collect();
        let common = parts
            .iter()
            .fold(BigInt::one(), |common, (_, denominator)| denominator / gcd(&common, denominator) * &common);
        (parts.into_iter().map(|(numerator, denominator)| numerator * (&common / denominator)).collect(), common)
    }

    /// The polynomial, its derivative, and then negated remainders down to their greatest common divisor.
    pub fn sturm_chain(&self) -> Vec<Vec<BigInt>> {
        let mut chain = vec![self.primitive()];
        let (mut previous, mut current) = (self.clone(), self.derivative());
        while !current.is_zero() {
            let primitive = current.primitive();
            let divisor = Polynomial::from_integers(&primitive);
            chain.push(primitive);
            current = previous.divide(&divisor).1.neg();
            previous = divisor;
        }
        chain
    }

    /// The monic polynomial with the same roots, each once. The polynomial must not be zero.
    pub fn square_free(&self) -> Polynomial {
        let repeated = self.sturm_chain().pop().unwrap_or_default();
        let single = self.divide(&Polynomial::from_integers(&repeated)).0;
        single.scale(&single.leading().reciprocal())
    }

    /// The inverse modulo `modulus`, with which the polynomial must share no factor.
    pub fn inverse_modulo(&self, modulus: &Polynomial) -> Polynomial {
        // Each pair is a remainder and the multiple of `self` that gives it.
        let mut previous = (modulus.clone(), Polynomial::default());
        let mut current = (self.clone(), Polynomial::constant(Rational::ONE));
        loop {
            let to_monic = current.0.leading().reciprocal();
            current = (current.0.scale(&to_monic), current.1.scale(&to_monic));
            if current.0.degree() == 0 {
                return current.1;
            }
            let (quotient, remainder) = previous.0.divide(&current.0);
            let multiple = previous.1.add(&quotient.mul(&current.1).neg());
            previous = std::mem::replace(&mut current, (remainder, multiple));
        }
    }
}

/// The value at `numerator / 2^bits`, multiplied by `2^(bits × degree)` so that it is an integer.
pub(super) fn scaled_value(coefficients: &[BigInt], numerator: &BigInt, bits: u64) -> BigInt {
    let terms = coefficients.iter().rev().zip(0u64..);
    terms.fold(BigInt::zero(), |sum, (coefficient, step)| sum * numerator + (coefficient << (bits * step)))
}
