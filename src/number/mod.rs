//! Exact numbers: fractions of any size, and real algebraic numbers of any degree.
//!
//! An irrational number is a polynomial in one root, such as `(√5 - 1)/2` in √5. Arithmetic stays within one root;
//! comparison is exact between any two numbers. Every operation checks the size of its work first, so none can hang.

mod algebraic;
mod factor;
mod polynomial;
mod rational;
mod root;
mod roots;
#[cfg(test)]
mod tests;
mod text;

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, ToPrimitive};

use crate::base::{Diagnostic, Fallible};
use algebraic::Algebraic;
use polynomial::Polynomial;
use rational::Rational;
use root::Root;
pub use roots::MAX_DEGREE;

/// The longest whole number: about 630,000 digits.
const MAX_INTEGER_BITS: u64 = 1 << 21;
/// The longest numerator or denominator. Keeping a fraction in lowest terms takes time quadratic in this.
const MAX_FRACTION_BITS: u64 = 1 << 18;
/// The longest coefficient of a square root. Roots of higher degree get less.
const MAX_IRRATIONAL_BITS: u64 = 1 << 17;

#[derive(Clone)]
pub struct Exact(Number);

#[derive(Clone)]
enum Number {
    Rational(Rational),
    Algebraic(Arc<Algebraic>),
}

fn fits(bits: u64, most: u64) -> Fallible<()> {
    if bits <= most {
        return Ok(());
    }
    Err(Diagnostic::limit("this exact number is too large to compute")
        .note(format!("it would have about {} digits, and the limit for its kind is {}", bits / 10 * 3, most / 10 * 3))
        .help("use `float(x)` if an approximation will do"))
}

fn rational_limit(whole: bool) -> u64 {
    if whole { MAX_INTEGER_BITS } else { MAX_FRACTION_BITS }
}

impl Exact {
    pub const ZERO: Exact = Exact(Number::Rational(Rational::ZERO));
    pub const ONE: Exact = Exact(Number::Rational(Rational::ONE));

    pub fn add(&self, other: &Exact) -> Fallible<Exact> {
        match (&self.0, &other.0) {
            (Number::Rational(a @ Rational::Small(..)), Number::Rational(b @ Rational::Small(..))) => {
                Ok((a + b).into())
            }
            (Number::Rational(a), Number::Rational(b)) => {
                fits(a.bits().max(b.bits()), rational_limit(a.is_integer() && b.is_integer()))?;
                Ok((a + b).into())
            }
            (Number::Algebraic(irrational), _) | (_, Number::Algebraic(irrational)) => {
                let (a, b) = self.forms(other, &irrational.root)?;
                fits(a.bits().max(b.bits()), irrational_limit(&irrational.root))?;
                Ok(Exact::in_root(&irrational.root, a.add(&b)))
            }
        }
    }

    pub fn sub(&self, other: &Exact) -> Fallible<Exact> {
        self.add(&other.neg())
    }

    pub fn mul(&self, other: &Exact) -> Fallible<Exact> {
        match (&self.0, &other.0) {
            (Number::Rational(a @ Rational::Small(..)), Number::Rational(b @ Rational::Small(..))) => {
                Ok((a * b).into())
            }
            (Number::Rational(a), Number::Rational(b)) => {
                fits(a.bits() + b.bits(), rational_limit(a.is_integer() && b.is_integer()))?;
                Ok((a * b).into())
            }
            (Number::Algebraic(irrational), _) | (_, Number::Algebraic(irrational)) => {
                let root = &irrational.root;
                let (a, b) = self.forms(other, root)?;
                fits(a.bits() + b.bits(), irrational_limit(root))?;
                Ok(Exact::in_root(root, a.mul(&b).divide(&root.minimal).1))
            }
        }
    }

    pub fn div(&self, other: &Exact) -> Fallible<Exact> {
        self.mul(&other.reciprocal()?)
    }

    /// The quotient, rounded down.
    pub fn floor_div(&self, other: &Exact) -> Fallible<Exact> {
        if let (Number::Rational(a), Number::Rational(b)) = (&self.0, &other.0)
            && let Some([a, b]) = a.both_whole(b).filter(|_| !b.is_zero())
        {
            return Ok(num_integer::Integer::div_floor(&*a, &*b).into());
        }
        Ok(self.div(other)?.floor().into())
    }

    fn reciprocal(&self) -> Fallible<Exact> {
        match &self.0 {
            Number::Rational(rational) if rational.is_zero() => Err(Diagnostic::runtime("division by zero")),
            Number::Rational(rational) => Ok(rational.reciprocal().into()),
            Number::Algebraic(algebraic) => {
                let Algebraic { root, form } = &**algebraic;
                fits(form.bits() * form.degree() as u64, irrational_limit(root))?;
                Ok(Exact::in_root(root, form.inverse_modulo(&root.minimal)))
            }
        }
    }

    pub fn pow(&self, exponent: i64) -> Fallible<Exact> {
        let base = if exponent < 0 { self.reciprocal()? } else { self.clone() };
        let count = exponent.unsigned_abs();
        match &base.0 {
            _ if count == 0 => Ok(Exact::ONE),
            Number::Rational(Rational::Small(-1..=1, 1)) => Ok(if count.is_multiple_of(2) { base.abs() } else { base }),
            Number::Rational(rational) => {
                fits((rational.bits() - 1).saturating_mul(count), rational_limit(rational.is_integer()))?;
                Ok(rational.pow(count as u32).into())
            }
            Number::Algebraic(_) => (0..count.ilog2()).rev().try_fold(base.clone(), |power, bit| {
                let square = power.mul(&power)?;
                if count >> bit & 1 == 1 { square.mul(&base) } else { Ok(square) }
            }),
        }
    }

    pub fn neg(&self) -> Exact {
        match &self.0 {
            Number::Rational(rational) => (-rational).into(),
            Number::Algebraic(algebraic) => Exact::in_root(&algebraic.root, algebraic.form.neg()),
        }
    }

    pub fn abs(&self) -> Exact {
        if self.signum() < 0 { self.neg() } else { self.clone() }
    }

    /// -1, 0 or 1.
    pub fn signum(&self) -> i64 {
        match &self.0 {
            Number::Rational(rational) => rational.signum(),
            Number::Algebraic(algebraic) => algebraic.signum(),
        }
    }

    pub fn is_zero(&self) -> bool {
        matches!(&self.0, Number::Rational(rational) if rational.is_zero())
    }

    pub fn is_integer(&self) -> bool {
        matches!(&self.0, Number::Rational(rational) if rational.is_integer())
    }

    /// Whether it is a fraction whose denominator is a power of two.
    pub fn is_dyadic(&self) -> bool {
        matches!(&self.0, Number::Rational(rational) if rational.parts().1.magnitude().count_ones() == 1)
    }

    /// The degree of the root that the number is written in: 1 for a fraction, 2 for a square root.
    pub fn degree(&self) -> usize {
        match &self.0 {
            Number::Rational(_) => 1,
            Number::Algebraic(algebraic) => algebraic.root.minimal.degree(),
        }
    }

    /// About how long the number is: the bits of its longest part.
    pub fn bits(&self) -> u64 {
        match &self.0 {
            Number::Rational(rational) => rational.bits(),
            Number::Algebraic(algebraic) => algebraic.form.bits(),
        }
    }

    pub fn floor(&self) -> BigInt {
        match &self.0 {
            Number::Rational(rational) => rational.floor(),
            Number::Algebraic(algebraic) => algebraic.scaled_floor(0),
        }
    }

    pub fn ceil(&self) -> BigInt {
        -self.neg().floor()
    }

    /// The nearest integer. Halves go away from zero, as they do for a Float.
    pub fn round(&self) -> BigInt {
        match &self.0 {
            Number::Rational(rational) => {
                (&(rational * &rational.signum().into()) + &Rational::Small(1, 2)).floor() * rational.signum()
            }
            Number::Algebraic(algebraic) => (algebraic.scaled_floor(1) + 1) >> 1,
        }
    }

    /// The nearest Float, which is infinite for a number beyond their range.
    pub fn to_f64(&self) -> f64 {
        const EXACT_IN_A_FLOAT: u64 = 1 << f64::MANTISSA_DIGITS;
        const SIGNIFICANT_BITS: u64 = 80;
        const BELOW_EVERY_FLOAT_BITS: u64 = 1200;
        let close = match &self.0 {
            Number::Rational(Rational::Small(numerator, denominator))
                if numerator.unsigned_abs().max(denominator.unsigned_abs()) <= EXACT_IN_A_FLOAT =>
            {
                return *numerator as f64 / *denominator as f64;
            }
            Number::Rational(rational) => rational.to_big(),
            Number::Algebraic(algebraic) => {
                let mut bits = SIGNIFICANT_BITS + 16;
                let mut scaled = algebraic.scaled_floor(bits);
                while scaled.bits() < SIGNIFICANT_BITS && bits < BELOW_EVERY_FLOAT_BITS {
                    bits *= 2;
                    scaled = algebraic.scaled_floor(bits);
                }
                // The floor itself may lie just between two Floats, and the number is above it.
                BigRational::new_raw(scaled * 2 + 1, BigInt::one() << (bits + 1))
            }
        };
        close.to_f64().unwrap_or_default()
    }

    /// The number, if it is whole and fits.
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Number::Rational(Rational::Small(integer, 1)) => Some(integer),
            _ => None,
        }
    }

    /// The numerator and the denominator, if it is a fraction of two Ints.
    pub fn as_small_fraction(&self) -> Option<(i64, i64)> {
        if let Number::Rational(Rational::Small(over, under)) = self.0 { Some((over, under)) } else { None }
    }

    pub fn as_rational(&self) -> Option<BigRational> {
        match &self.0 {
            Number::Rational(rational) => Some(rational.to_big()),
            Number::Algebraic(_) => None,
        }
    }

    fn in_root(root: &Arc<Root>, form: Polynomial) -> Exact {
        match form.degree() {
            0 => form.coefficient(0).into(),
            _ => Exact(Number::Algebraic(Arc::new(Algebraic { root: root.clone(), form }))),
        }
    }

    /// Both numbers as polynomials in `root`.
    fn forms(&self, other: &Exact, root: &Arc<Root>) -> Fallible<(Polynomial, Polynomial)> {
        let form = |number: &Exact| match &number.0 {
            Number::Rational(rational) => Some(Polynomial::constant(rational.clone())),
            Number::Algebraic(algebraic) => algebraic.form_in(root),
        };
        form(self).zip(form(other)).ok_or_else(|| {
            Diagnostic::runtime(format!("exact arithmetic cannot mix different roots, as in {self} and {other}"))
                .help("keep to one root, or use `float(x)` or `sqrt(x)` for an approximation")
        })
    }
}

fn irrational_limit(root: &Root) -> u64 {
    MAX_IRRATIONAL_BITS / (root.minimal.degree() as u64 - 1).pow(2).min(256)
}

impl Default for Exact {
    fn default() -> Exact {
        Exact::ZERO
    }
}

impl From<Rational> for Exact {
    fn from(rational: Rational) -> Exact {
        Exact(Number::Rational(rational))
    }
}

impl From<i64> for Exact {
    fn from(integer: i64) -> Exact {
        Rational::from(integer).into()
    }
}

impl From<BigInt> for Exact {
    fn from(integer: BigInt) -> Exact {
        Rational::from(integer).into()
    }
}

impl From<BigRational> for Exact {
    fn from(ratio: BigRational) -> Exact {
        Rational::from(ratio).into()
    }
}

impl Ord for Exact {
    fn cmp(&self, other: &Exact) -> Ordering {
        match (&self.0, &other.0) {
            (Number::Rational(a), Number::Rational(b)) => a.cmp(b),
            (Number::Algebraic(a), Number::Algebraic(b)) => a.compare(b),
            (Number::Algebraic(a), Number::Rational(b)) => {
                Exact::in_root(&a.root, a.form.add(&Polynomial::constant(-b))).signum().cmp(&0)
            }
            (Number::Rational(_), Number::Algebraic(_)) => other.cmp(self).reverse(),
        }
    }
}

impl PartialOrd for Exact {
    fn partial_cmp(&self, other: &Exact) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Exact {
    fn eq(&self, other: &Exact) -> bool {
        match (&self.0, &other.0) {
            (Number::Rational(a), Number::Rational(b)) => a == b,
            (Number::Algebraic(a), Number::Algebraic(b)) => a.compare(b).is_eq(),
            _ => false,
        }
    }
}

impl Eq for Exact {}

impl Hash for Exact {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match &self.0 {
            Number::Rational(rational) => rational.hash(hasher),
            // Its digits, because one number may be written in several roots.
            Number::Algebraic(algebraic) => algebraic.scaled_floor(u64::BITS.into()).hash(hasher),
        }
    }
}
