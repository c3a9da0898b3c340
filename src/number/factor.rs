//! Splits a polynomial into factors that are irreducible over the rationals.
//!
//! The polynomial is factored modulo one prime, so large that the coefficients of any true factor can be read from
//! their residues (Cantor and Zassenhaus). True factors are then sought among the products of those pieces.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Zero};

use super::polynomial::Polynomial;
use crate::base::{Diagnostic, Fallible, Fault};

/// `2^n - 1` is prime for each of these.
const MERSENNE_EXPONENTS: [u64; 7] = [31, 61, 89, 107, 127, 521, 607];
/// How many products of pieces are tried as factors.
const MAX_PRODUCTS: usize = 20_000;

/// Coefficients modulo the prime, from the constant upwards, with no zero at the end.
type Residues = Vec<BigInt>;

pub(super) fn too_hard() -> Fault {
    Diagnostic::limit("this polynomial is too large for its roots to be found exactly")
}

/// `polynomial` must have no repeated root and a positive leading coefficient; so have its factors.
pub(super) fn irreducible_factors(polynomial: &Polynomial) -> Fallible<Vec<Polynomial>> {
    let integers = polynomial.primitive();
    let longest = integers.iter().map(BigInt::bits).max().unwrap_or(0);
    // Mignotte's bound on a factor's coefficients, times the leading coefficient, with a bit for the sign.
    let needed = 2 * longest + integers.len() as u64 + u64::from(integers.len().ilog2()) + 2;
    for exponent in MERSENNE_EXPONENTS.into_iter().filter(|exponent| *exponent > needed) {
        let field = Field { prime: (BigInt::one() << exponent) - 1 };
        let monic = field.monic(field.reduce(integers.clone()));
        let derivative = field.reduce(polynomial.derivative().primitive());
        if field.gcd(monic.clone(), derivative).len() == 1 {
            return recombine(&field, Polynomial::from_integers(&integers), field.pieces(&monic));
        }
    }
    Err(too_hard())
}

fn recombine(field: &Field, mut rest: Polynomial, mut pieces: Vec<Residues>) -> Fallible<Vec<Polynomial>> {
    let mut factors = vec![];
    let mut chosen = vec![0];
    for _ in 0..MAX_PRODUCTS {
        if 2 * chosen.len() > pieces.len() {
            factors.push(rest);
            return Ok(factors);
        }
        let product =
            chosen.iter().fold(vec![rest.leading().floor()], |product, index| field.mul(&product, &pieces[*index]));
        let lifted: Vec<_> = product.into_iter().map(|residue| field.nearest_to_zero(residue)).collect();
        let candidate = Polynomial::from_integers(&Polynomial::from_integers(&lifted).primitive());
        if let Some(quotient) = exact_quotient(&rest, &candidate) {
            factors.push(candidate);
            rest = quotient;
            for index in chosen.iter().rev() {
                pieces.remove(*index);
            }
            chosen = (0..chosen.len()).collect();
        } else {
            next_subset(&mut chosen, pieces.len());
        }
    }
    Err(too_hard())
}

fn exact_quotient(whole: &Polynomial, part: &Polynomial) -> Option<Polynomial> {
    // The constant terms rule out nearly every candidate, cheaply.
    if !whole.coefficient(0).floor().is_multiple_of(&part.coefficient(0).floor()) {
        return None;
    }
    let (quotient, remainder) = whole.divide(part);
    remainder.is_zero().then_some(quotient)
}

/// Steps through the subsets of `0..count`, the smaller ones first.
fn next_subset(chosen: &mut Vec<usize>, count: usize) {
    let size = chosen.len();
    match (0..size).rfind(|place| chosen[*place] + size - place < count) {
        Some(place) => {
            let first = chosen[place] + 1;
            chosen.splice(place.., first..first + size - place);
        }
        None => *chosen = (0..=size).collect(),
    }
}

struct Field {
    prime: BigInt,
}

impl Field {
    fn reduce(&self, integers: Vec<BigInt>) -> Residues {
        let mut residues: Residues = integers.into_iter().map(|integer| integer.mod_floor(&self.prime)).collect();
        while residues.last().is_some_and(BigInt::is_zero) {
            residues.pop();
        }
        residues
    }

    fn nearest_to_zero(&self, residue: BigInt) -> BigInt {
        if &residue * 2 > self.prime { residue - &self.prime } else { residue }
    }

    fn monic(&self, polynomial: Residues) -> Residues {
        match polynomial.last().and_then(|leading| leading.modinv(&self.prime)) {
            Some(inverse) => self.mul(&polynomial, &[inverse]),
            None => polynomial,
        }
    }

    fn mul(&self, left: &[BigInt], right: &[BigInt]) -> Residues {
        let mut product = vec![BigInt::zero(); left.len() + right.len()];
        for (i, a) in left.iter().enumerate() {
            for (j, b) in right.iter().enumerate() {
                product[i + j] += a * b;
            }
        }
        self.reduce(product)
    }

    /// Takes `x^power` away.
    fn minus_power(&self, mut polynomial: Residues, power: usize) -> Residues {
        polynomial.resize(polynomial.len().max(power + 1), BigInt::zero());
        polynomial[power] -= 1;
        self.reduce(polynomial)
    }

    /// The quotient and the remainder by a monic divisor.
    fn divide(&self, mut rest: Residues, divisor: &[BigInt]) -> (Residues, Residues) {
        let degree = divisor.len() - 1;
        let mut quotient = vec![BigInt::zero(); rest.len().saturating_sub(degree)];
        for shift in (0..quotient.len()).rev() {
            quotient[shift] = rest[shift + degree].mod_floor(&self.prime);
            for (power, coefficient) in divisor.iter().enumerate() {
                rest[shift + power] -= coefficient * &quotient[shift];
            }
        }
        (quotient, self.reduce(rest))
    }

    /// `a` must be monic, and so is the result.
    fn gcd(&self, mut a: Residues, mut b: Residues) -> Residues {
        while !b.is_empty() {
            let divisor = self.monic(b);
            b = self.divide(a, &divisor).1;
            a = divisor;
        }
        a
    }

    fn mul_modulo(&self, left: &[BigInt], right: &[BigInt], modulus: &[BigInt]) -> Residues {
        self.divide(self.mul(left, right), modulus).1
    }

    fn pow_modulo(&self, base: &[BigInt], exponent: &BigInt, modulus: &[BigInt]) -> Residues {
        (0..exponent.bits()).rev().fold(vec![BigInt::one()], |power, bit| {
            let square = self.mul_modulo(&power, &power, modulus);
            if exponent.bit(bit) { self.mul_modulo(&square, base, modulus) } else { square }
        })
    }

    /// Raises to the prime's power, which is linear here: `images` holds its effect on each power of `x`.
    fn frobenius(&self, polynomial: &[BigInt], images: &[Residues]) -> Residues {
        let mut sum = vec![BigInt::zero(); images.len()];
        for (coefficient, image) in polynomial.iter().zip(images) {
            for (total, term) in sum.iter_mut().zip(image) {
                *total += coefficient * term;
            }
        }
        self.reduce(sum)
    }

    /// The irreducible factors of a monic polynomial without repeated factors.
    fn pieces(&self, whole: &[BigInt]) -> Vec<Residues> {
        let mut power = vec![BigInt::zero(), BigInt::one()];
        let image = self.pow_modulo(&power, &self.prime, whole);
        let powers =
            std::iter::successors(Some(vec![BigInt::one()]), |last| Some(self.mul_modulo(last, &image, whole)));
        let images: Vec<_> = powers.take(whole.len() - 1).collect();

        let (mut pieces, mut rest, mut degree) = (vec![], whole.to_vec(), 1);
        while 2 * degree < rest.len() {
            // x^(p^d) - x is the product of all irreducible polynomials whose degree divides d.
            power = self.frobenius(&power, &images);
            let group = self.gcd(rest.clone(), self.minus_power(power.clone(), 1));
            if group.len() > 1 {
                rest = self.divide(rest, &group).0;
                self.split_evenly(group, degree, &images, &mut pieces);
            }
            degree += 1;
        }
        pieces.extend((rest.len() > 1).then_some(rest));
        pieces
    }

    /// Splits a product of irreducibles of one degree. The norm of `x + shift` is a square modulo about half of them.
    fn split_evenly(&self, group: Residues, degree: usize, images: &[Residues], pieces: &mut Vec<Residues>) {
        let (mut waiting, mut shift) = (vec![group], 0u64);
        while let Some(group) = waiting.pop() {
            if group.len() == degree + 1 {
                pieces.push(group);
                continue;
            }
            shift += 1;
            let mut conjugate = vec![BigInt::from(shift), BigInt::one()];
            let mut norm = conjugate.clone();
            for _ in 1..degree {
                conjugate = self.frobenius(&conjugate, images);
                norm = self.mul_modulo(&norm, &conjugate, &group);
            }
            let character = self.pow_modulo(&norm, &(&self.prime >> 1), &group);
            let squares = self.gcd(group.clone(), self.minus_power(character, 0));
            let others = self.divide(group, &squares).0;
            waiting.extend([squares, others].into_iter().filter(|part| part.len() > 1));
        }
    }
}
