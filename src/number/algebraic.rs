//! Irrational numbers, as polynomials in one root.
//!
//! The root's own polynomial is irreducible, so a number has only one such form, and is rational only when that form
//! is a constant. Signs come from narrowing the root until the number's bounds agree, which therefore always ends.

use std::cmp::Ordering;
use std::sync::Arc;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};

use super::polynomial::Polynomial;
use super::rational::Rational;
use super::root::Root;

/// Numbers from different roots that agree to this many binary places are tested for equality.
const SUSPICIOUS_BITS: u64 = 64;

#[derive(Debug)]
pub(super) struct Algebraic {
    pub root: Arc<Root>,
    /// Not constant, and of lower degree than the root.
    pub form: Polynomial,
}

impl Algebraic {
    /// The greatest integer below the number times `2^bits`.
    pub fn scaled_floor(&self, bits: u64) -> BigInt {
        let (numerators, denominator) = self.form.over_common_denominator();
        let mut precision = bits + SUSPICIOUS_BITS;
        loop {
            let bracket = self.root.bracket(precision);
            let ends = [bracket.low.clone(), bracket.low + 1];
            let (mut low, mut high) = (BigInt::zero(), BigInt::zero());
            for (numerator, step) in numerators.iter().rev().zip(0u64..) {
                let mut products = [&low * &ends[0], &low * &ends[1], &high * &ends[0], &high * &ends[1]];
                products.sort();
                let [least, _, _, greatest] = products;
                let term = numerator << (bracket.bits * step);
                (low, high) = (least + &term, greatest + term);
            }
            let excess = bracket.bits * self.form.degree() as u64 - bits;
            let [low, high] = [low, high].map(|bound| (bound >> excess).div_floor(&denominator));
            if low == high {
                return low;
            }
            precision = 2 * bracket.bits;
        }
    }

    pub fn signum(&self) -> i64 {
        if self.scaled_floor(0).is_negative() { -1 } else { 1 }
    }

    /// The number's form in terms of `root`, where the two roots are plainly one, as √2 and √8 are.
    pub fn form_in(&self, root: &Arc<Root>) -> Option<Polynomial> {
        if self.root == *root {
            return Some(self.form.clone());
        }
        let (own, other) = (self.root.radicand()?, root.radicand()?);
        let product = own * &other;
        let geometric_mean = product.sqrt();
        (geometric_mean.pow(2) == product).then(|| {
            let multiple = &self.form.coefficient(1) * &Rational::new(geometric_mean, other);
            Polynomial::new(vec![self.form.coefficient(0), multiple])
        })
    }

    /// Orders two numbers that need not share a root.
    pub fn compare(&self, other: &Algebraic) -> Ordering {
        let mut bits = SUSPICIOUS_BITS;
        loop {
            let order = self.scaled_floor(bits).cmp(&other.scaled_floor(bits));
            if order.is_ne() || (bits == SUSPICIOUS_BITS && self.equals(other)) {
                return order;
            }
            bits *= 2;
        }
    }

    fn equals(&self, other: &Algebraic) -> bool {
        if let Some(form) = other.form_in(&self.root) {
            return form == self.form;
        }
        let minimal = self.minimal_polynomial();
        minimal == other.minimal_polynomial()
            && Root::all_of(&minimal).iter().any(|root| {
                [self, other].iter().all(|number| number.scaled_floor(root.isolating.bits) == root.isolating.low)
            })
    }

    /// The monic polynomial of least degree that has this number as a root.
    pub fn minimal_polynomial(&self) -> Polynomial {
        // Newton's identities turn the root's coefficients into the traces of its powers, and then the traces of this
        // number's powers back into coefficients.
        let monic = self.root.minimal.scale(&self.root.minimal.leading().reciprocal());
        let degree = monic.degree();
        let mut root_traces = vec![Rational::from(degree as i64)];
        for k in 1..degree {
            let earlier = dot(monic.coefficients()[..degree].iter().rev(), root_traces[1..].iter().rev());
            root_traces.push(-&(&earlier + &(&monic.coefficient(degree - k) * &Rational::from(k as i64))));
        }
        let (mut power, mut traces, mut descending) =
            (Polynomial::constant(Rational::ONE), vec![], vec![Rational::ONE]);
        for k in 1..=degree {
            power = power.mul(&self.form).divide(&monic).1;
            traces.push(dot(power.coefficients().iter(), root_traces.iter()));
            descending.push(&dot(descending.iter(), traces.iter().rev()) / &Rational::from(-(k as i64)));
        }
        descending.reverse();
        Polynomial::new(descending).square_free()
    }
}

fn dot<'a>(left: impl Iterator<Item = &'a Rational>, right: impl Iterator<Item = &'a Rational>) -> Rational {
    left.zip(right).fold(Rational::ZERO, |sum, (a, b)| &sum + &(a * b))
}
