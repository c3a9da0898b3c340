//! Linear terms: a constant plus whole multiples of variables.

use std::ops::{Add, Neg, Sub};

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(pub u32);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    /// In the order of their variables, and none is zero.
    pub(super) terms: Vec<(Variable, BigInt)>,
    pub(super) constant: BigInt,
}

impl Linear {
    pub fn constant(&self) -> &BigInt {
        &self.constant
    }

    pub fn terms(&self) -> &[(Variable, BigInt)] {
        &self.terms
    }

    pub fn as_constant(&self) -> Option<&BigInt> {
        self.terms.is_empty().then_some(&self.constant)
    }

    pub fn coefficient(&self, variable: Variable) -> BigInt {
        self.find(variable).cloned().unwrap_or_default()
    }

    pub(super) fn find(&self, variable: Variable) -> Option<&BigInt> {
        self.terms.binary_search_by_key(&variable, |term| term.0).ok().map(|place| &self.terms[place].1)
    }

    pub fn scaled(&self, factor: &BigInt) -> Linear {
        self.map(|number| number * factor)
    }

    /// About how many words its numbers take.
    pub fn size(&self) -> usize {
        let words = |number: &BigInt| 1 + number.bits() as usize / 64;
        words(&self.constant) + self.terms.iter().map(|(_, coefficient)| words(coefficient)).sum::<usize>()
    }

    /// Changes the constant and each coefficient.
    pub(super) fn map(&self, change: impl Fn(&BigInt) -> BigInt) -> Linear {
        let terms = self.terms.iter().map(|(variable, coefficient)| (*variable, change(coefficient)));
        Linear { terms: terms.filter(|term| !term.1.is_zero()).collect(), constant: change(&self.constant) }
    }

    pub(super) fn plus(mut self, constant: impl Into<BigInt>) -> Linear {
        self.constant += constant.into();
        self
    }

    /// `self + factor * other`.
    pub(super) fn plus_times(&self, factor: &BigInt, other: &Linear) -> Linear {
        let mut terms = Vec::with_capacity(self.terms.len() + other.terms.len());
        let mut ours = self.terms.iter().peekable();
        for (variable, coefficient) in &other.terms {
            terms.extend(std::iter::from_fn(|| ours.next_if(|term| term.0 < *variable)).cloned());
            let mut total = factor * coefficient;
            if let Some((_, own)) = ours.next_if(|term| term.0 == *variable) {
                total += own;
            }
            terms.extend((!total.is_zero()).then_some((*variable, total)));
        }
        terms.extend(ours.cloned());
        Linear { terms, constant: &self.constant + factor * &other.constant }
    }

    /// Divides by the coefficients' common factor, rounding the constant down, which keeps the integer solutions of
    /// `self >= 0`. Gives whether nothing was rounded; if not, `self == 0` had none.
    pub(super) fn tighten(&mut self) -> bool {
        if self.terms.is_empty() || self.terms.iter().any(|(_, coefficient)| coefficient.magnitude().is_one()) {
            return true;
        }
        let factor = self.terms.iter().fold(BigInt::ZERO, |factor, (_, coefficient)| factor.gcd(coefficient));
        let is_whole = self.constant.is_multiple_of(&factor);
        *self = self.map(|number| number.div_floor(&factor));
        is_whole
    }

    /// Of a term and its negation, just one has this.
    pub(super) fn leads_negative(&self) -> bool {
        self.terms.first().is_some_and(|(_, coefficient)| coefficient.is_negative())
    }

    pub(super) fn evaluate(&self, mut value_of: impl FnMut(Variable) -> BigInt) -> BigInt {
        let products = self.terms.iter().map(|(variable, coefficient)| value_of(*variable) * coefficient);
        products.sum::<BigInt>() + &self.constant
    }
}

impl From<BigInt> for Linear {
    fn from(constant: BigInt) -> Linear {
        Linear { terms: Vec::new(), constant }
    }
}

impl From<i64> for Linear {
    fn from(constant: i64) -> Linear {
        BigInt::from(constant).into()
    }
}

impl From<Variable> for Linear {
    fn from(variable: Variable) -> Linear {
        Linear { terms: vec![(variable, BigInt::one())], constant: BigInt::ZERO }
    }
}

impl Add for &Linear {
    type Output = Linear;

    fn add(self, other: &Linear) -> Linear {
        self.plus_times(&BigInt::one(), other)
    }
}

impl Sub for &Linear {
    type Output = Linear;

    fn sub(self, other: &Linear) -> Linear {
        self.plus_times(&-BigInt::one(), other)
    }
}

impl Neg for &Linear {
    type Output = Linear;

    fn neg(self) -> Linear {
        self.map(|number| -number)
    }
}
