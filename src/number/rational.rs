//! Fractions of any size. Those whose parts fit a machine word never allocate.
//!
//! The operations here cannot fail; [`super::Exact`] checks sizes and zero divisors before it calls them.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::Arc;

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

/// In lowest terms, with a positive denominator, and `Small` whenever it can be: equal numbers look the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Rational {
    Small(i64, i64),
    Big(Arc<(BigInt, BigInt)>),
}

impl Rational {
    pub const ZERO: Rational = Rational::Small(0, 1);
    pub const ONE: Rational = Rational::Small(1, 1);

    pub fn new(numerator: BigInt, denominator: BigInt) -> Rational {
        let common = gcd(&numerator, &denominator) * denominator.signum();
        Rational::reduced(numerator / &common, denominator / &common)
    }

    fn reduced(numerator: BigInt, denominator: BigInt) -> Rational {
        match (numerator.to_i64(), denominator.to_i64()) {
            (Some(0), _) => Rational::ZERO,
            (Some(numerator), Some(denominator)) => Rational::Small(numerator, denominator),
            _ => Rational::Big(Arc::new((numerator, denominator))),
        }
    }

    /// `denominator` must be positive.
    fn wide(numerator: i128, denominator: i128) -> Rational {
        match (i64::try_from(numerator), i64::try_from(denominator)) {
            (Ok(numerator), Ok(1)) => Rational::Small(numerator, 1),
            (Ok(numerator), Ok(denominator)) => {
                let common = numerator.unsigned_abs().gcd(&denominator.unsigned_abs()) as i64;
                Rational::Small(numerator / common, denominator / common)
            }
            _ => {
                let common = numerator.gcd(&denominator);
                Rational::reduced((numerator / common).into(), (denominator / common).into())
            }
        }
    }

    /// The numerator and the denominator.
    pub fn parts(&self) -> (BigInt, BigInt) {
        match self {
            Rational::Small(numerator, denominator) => ((*numerator).into(), (*denominator).into()),
            Rational::Big(parts) => (**parts).clone(),
        }
    }

    /// Both numbers, if they are whole. Arithmetic on them has nothing to cancel.
    pub fn both_whole<'r>(&'r self, other: &'r Rational) -> Option<[Cow<'r, BigInt>; 2]> {
        let numerator = |number: &'r Rational| match number {
            Rational::Small(numerator, _) => Cow::Owned((*numerator).into()),
            Rational::Big(parts) => Cow::Borrowed(&parts.0),
        };
        (self.is_integer() && other.is_integer()).then(|| [self, other].map(numerator))
    }

    pub fn to_big(&self) -> BigRational {
        let (numerator, denominator) = self.parts();
        BigRational::new_raw(numerator, denominator)
    }

    pub fn signum(&self) -> i64 {
        match self {
            Rational::Small(numerator, _) => numerator.signum(),
            Rational::Big(parts) => sign_of(&parts.0),
        }
    }

    pub fn is_zero(&self) -> bool {
        matches!(self, Rational::Small(0, _))
    }

    pub fn is_integer(&self) -> bool {
        match self {
            Rational::Small(_, denominator) => *denominator == 1,
            Rational::Big(parts) => parts.1.is_one(),
        }
    }

    /// The length in bits of the longer part.
    pub fn bits(&self) -> u64 {
        match self {
            Rational::Small(numerator, denominator) => {
                u64::from((numerator.unsigned_abs() | denominator.unsigned_abs()).ilog2()) + 1
            }
            Rational::Big(parts) => parts.0.bits().max(parts.1.bits()),
        }
    }

    /// The number must not be zero.
    pub fn reciprocal(&self) -> Rational {
        if let Rational::Small(numerator, denominator) = *self {
            return Rational::wide(i128::from(denominator * numerator.signum()), i128::from(numerator).abs());
        }
        let (numerator, denominator) = self.parts();
        Rational::reduced(denominator * numerator.signum(), numerator.abs())
    }

    pub fn pow(&self, exponent: u32) -> Rational {
        let (numerator, denominator) = self.parts();
        Rational::reduced(numerator.pow(exponent), denominator.pow(exponent))
    }

    pub fn floor(&self) -> BigInt {
        let (numerator, denominator) = self.parts();
        numerator.div_floor(&denominator)
    }
}

pub(super) fn sign_of(integer: &BigInt) -> i64 {
    i64::from(integer.is_positive()) - i64::from(integer.is_negative())
}

/// Euclid's steps while the lengths differ widely, where the binary method alone would take one pass for every bit.
pub(super) fn gcd(a: &BigInt, b: &BigInt) -> BigInt {
    const SIMILAR_BITS: u64 = 32;
    let (mut a, mut b) = (a.abs(), b.abs());
    loop {
        if a < b {
            std::mem::swap(&mut a, &mut b);
        }
        if b.is_zero() {
            return a;
        }
        if let (Some(a), Some(b)) = (a.to_u128(), b.to_u128()) {
            return a.gcd(&b).into();
        }
        a %= &b;
        if b.bits() - a.bits() < SIMILAR_BITS && a.bits() > u64::from(u128::BITS) {
            return a.gcd(&b);
        }
    }
}

impl From<i64> for Rational {
    fn from(integer: i64) -> Rational {
        Rational::Small(integer, 1)
    }
}

impl From<BigInt> for Rational {
    fn from(integer: BigInt) -> Rational {
        Rational::reduced(integer, BigInt::one())
    }
}

impl From<BigRational> for Rational {
    fn from(ratio: BigRational) -> Rational {
        let (numerator, denominator) = ratio.into_raw();
        Rational::new(numerator, denominator)
    }
}

fn wide_product(a: i64, b: i64) -> i128 {
    i128::from(a) * i128::from(b)
}

impl Add for &Rational {
    type Output = Rational;

    fn add(self, other: &Rational) -> Rational {
        if let (&Rational::Small(a, b), &Rational::Small(c, d)) = (self, other) {
            return Rational::wide(wide_product(a, d) + wide_product(c, b), wide_product(b, d));
        }
        if let Some([a, b]) = self.both_whole(other) {
            return (&*a + &*b).into();
        }
        // Only a factor that the denominators share can cancel, which keeps both gcds short.
        let ((a, b), (c, d)) = (self.parts(), other.parts());
        let shared = gcd(&b, &d);
        let rest = b / &shared;
        let numerator = a * (&d / &shared) + c * &rest;
        let cancelled = gcd(&numerator, &shared);
        Rational::reduced(numerator / &cancelled, rest * (d / cancelled))
    }
}

impl Mul for &Rational {
    type Output = Rational;

    fn mul(self, other: &Rational) -> Rational {
        if let (&Rational::Small(a, b), &Rational::Small(c, d)) = (self, other) {
            return Rational::wide(wide_product(a, c), wide_product(b, d));
        }
        if let Some([a, b]) = self.both_whole(other) {
            return (&*a * &*b).into();
        }
        let ((a, b), (c, d)) = (self.parts(), other.parts());
        let (first, second) = (gcd(&a, &d), gcd(&c, &b));
        Rational::reduced((a / &first) * (c / &second), (b / second) * (d / first))
    }
}

impl Neg for &Rational {
    type Output = Rational;

    fn neg(self) -> Rational {
        match self {
            Rational::Small(numerator, denominator) if *numerator != i64::MIN => {
                Rational::Small(-numerator, *denominator)
            }
            _ => {
                let (numerator, denominator) = self.parts();
                Rational::reduced(-numerator, denominator)
            }
        }
    }
}

impl Sub for &Rational {
    type Output = Rational;

    fn sub(self, other: &Rational) -> Rational {
        self.add(&other.neg())
    }
}

impl Div for &Rational {
    type Output = Rational;

    fn div(self, other: &Rational) -> Rational {
        self.mul(&other.reciprocal())
    }
}

impl Ord for Rational {
    fn cmp(&self, other: &Rational) -> Ordering {
        if let (&Rational::Small(a, b), &Rational::Small(c, d)) = (self, other) {
            return wide_product(a, d).cmp(&wide_product(c, b));
        }
        if let Some([a, b]) = self.both_whole(other) {
            return a.cmp(&b);
        }
        let ((a, b), (c, d)) = (self.parts(), other.parts());
        (a * d).cmp(&(c * b))
    }
}

impl PartialOrd for Rational {
    fn partial_cmp(&self, other: &Rational) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Rational {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.to_big())
    }
}
