//! The sums of whole multiples of some vectors, and the equations and congruences that describe them.
//!
//! The chameleons' moves `(-1, -1, 2)` and `(-1, 2, -1)` span the vectors with `r + g + b = 0` and `r - g ≡ 0 mod 3`.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::fact::reduced;
use super::{Form, Point};
use crate::base::{Fallible, Limits};

/// How often every law is tried against every other to shorten it.
const SHORTENING_PASSES: usize = 4;

/// A form that is 0 all over a lattice: exactly if `modulus` is 0, and otherwise modulo that.
#[derive(Clone, Debug, PartialEq)]
pub struct Law {
    pub form: Form,
    pub modulus: BigInt,
}

/// A basis in Hermite normal form. The row in each place, if there is one, begins there with a positive entry.
#[derive(Clone)]
pub struct Lattice(Vec<Option<Point>>);

fn subtract_multiple(from: &mut [BigInt], times: &BigInt, vector: &[BigInt]) {
    if !times.is_zero() {
        from.iter_mut().zip(vector).filter(|(_, by)| !by.is_zero()).for_each(|(entry, by)| *entry -= times * by);
    }
}

impl Lattice {
    pub fn new(dimension: usize) -> Lattice {
        Lattice(vec![None; dimension])
    }

    /// Gives whether the lattice grew.
    pub fn insert(&mut self, mut vector: Point) -> bool {
        let mut has_grown = false;
        for (place, row) in self.0.iter_mut().enumerate() {
            // Euclid's algorithm on this column.
            while !vector[place].is_zero() {
                let row = row.get_or_insert_with(|| vec![BigInt::ZERO; vector.len()]);
                if !row[place].is_zero() {
                    let times = vector[place].div_floor(&row[place]);
                    subtract_multiple(&mut vector, &times, row);
                } else if vector[place].is_negative() {
                    vector.iter_mut().for_each(|entry| *entry = -&*entry);
                }
                if !vector[place].is_zero() {
                    std::mem::swap(row, &mut vector);
                    has_grown = true;
                }
            }
        }
        if has_grown {
            self.reduce();
        }
        has_grown
    }

    /// Makes the entries above each row's first smaller than it, so that they cannot swell.
    fn reduce(&mut self) {
        for place in 0..self.0.len() {
            let (above, rest) = self.0.split_at_mut(place);
            let Some(row) = &rest[0] else { continue };
            for other in above.iter_mut().flatten().filter(|other| !other[place].is_zero()) {
                let times = other[place].div_floor(&row[place]);
                subtract_multiple(other, &times, row);
            }
        }
    }

    /// The strongest law about this form, unless there is none.
    pub fn law_of(&self, form: Form) -> Option<Law> {
        let modulus = self.0.iter().flatten().fold(BigInt::ZERO, |modulus, row| modulus.gcd(&form.at(row)));
        (!modulus.is_one()).then_some(Law { form, modulus })
    }

    /// Laws that hold together on the lattice and nowhere else, the shortest first.
    pub fn laws(&self, limits: &Limits) -> Fallible<Vec<Law>> {
        let mut laws = self.diagonalised(limits)?;
        laws.retain(|law| !law.modulus.is_one());
        laws.iter_mut().for_each(|law| *law = Law::shortest(&law.form, &law.modulus));
        for _ in 0..SHORTENING_PASSES {
            if !shorten(&mut laws, limits)? {
                break;
            }
        }
        laws.sort_by_cached_key(|law| (law.form.size(), law.modulus.clone()));
        Ok(laws)
    }

    /// Smith's reduction, without his order on the diagonal. Each column stays the values of its form on the rows, so
    /// that a column with a single entry says that its form is a multiple of that entry.
    fn diagonalised(&self, limits: &Limits) -> Fallible<Vec<Law>> {
        let mut rows: Vec<Point> = self.0.iter().flatten().cloned().collect();
        let mut laws: Vec<Law> =
            Form::coordinates(self.0.len()).map(|form| Law { form, modulus: BigInt::ZERO }).collect();
        while let Some((row, column)) = least_entry(&rows) {
            limits.check()?;
            let mut pivot = rows.remove(row);
            let entry = pivot[column].clone();
            for other in &mut rows {
                let times = &other[column] / &entry;
                subtract_multiple(other, &times, &pivot);
            }
            let mut multiples: Point = pivot.iter().map(|other| other / &entry).collect();
            multiples[column] = BigInt::ZERO;
            for row in rows.iter_mut().chain([&mut pivot]) {
                let times = row[column].clone();
                subtract_multiple(row, &times, &multiples);
            }
            let form = laws[column].form.clone();
            laws.iter_mut().zip(&multiples).for_each(|(law, times)| subtract_multiple(&mut law.form.0, times, &form.0));
            let is_alone_in_row = pivot.iter().filter(|other| !other.is_zero()).count() == 1;
            if is_alone_in_row && rows.iter().all(|row| row[column].is_zero()) {
                laws[column].modulus = entry.abs();
            } else {
                rows.push(pivot);
            }
        }
        Ok(laws)
    }
}

/// The row and column of the smallest entry that is not zero.
fn least_entry(rows: &[Point]) -> Option<(usize, usize)> {
    let entries = || {
        let places =
            rows.iter().enumerate().flat_map(|(row, entries)| (0..entries.len()).map(move |column| (row, column)));
        places.map(|(row, column)| (rows[row][column].magnitude(), (row, column))).filter(|(size, _)| !size.is_zero())
    };
    entries().find(|(size, _)| size.is_one()).or_else(|| entries().min()).map(|(_, place)| place)
}

/// Adds one law to another or takes it away wherever that shortens it, and gives whether it ever did.
fn shorten(laws: &mut [Law], limits: &Limits) -> Fallible<bool> {
    let mut has_changed = false;
    for place in 0..laws.len() {
        limits.check()?;
        for other in (0..laws.len()).filter(|other| *other != place) {
            let (law, other) = (&laws[place], &laws[other]);
            let holds_as_well = reduced(other.modulus.clone(), &law.modulus).is_zero();
            let shared = other.form.factors().filter(|(place, _)| !law.form.0[*place].is_zero());
            let mut multiples: Vec<BigInt> = shared.map(|(place, factor)| &law.form.0[place] / factor).collect();
            if !holds_as_well || multiples.is_empty() {
                continue;
            }
            multiples.extend([1.into(), (-1).into()]);
            multiples.sort();
            multiples.dedup();
            let combined = multiples.iter().map(|times| {
                let mut form = law.form.clone();
                subtract_multiple(&mut form.0, times, &other.form.0);
                Law::shortest(&form, &law.modulus)
            });
            if let Some(best) =
                combined.min_by_key(|law| law.form.size()).filter(|best| best.form.size() < law.form.size())
            {
                laws[place] = best;
                has_changed = true;
            }
        }
    }
    Ok(has_changed)
}

impl Law {
    /// The same law, multiplied so that its factors are small and the first is positive.
    pub fn shortest(form: &Form, modulus: &BigInt) -> Law {
        const MOST_FACTORS_TRIED: usize = 4;
        let nearest_zero = |factor: BigInt| {
            let remainder = factor.mod_floor(modulus);
            if &remainder * 2 > *modulus { remainder - modulus } else { remainder }
        };
        let mut form = form.clone();
        if !modulus.is_zero() {
            let inverses = form.factors().take(MOST_FACTORS_TRIED).filter_map(|(_, factor)| factor.modinv(modulus));
            let times = |unit: BigInt| Form(form.0.iter().map(|factor| nearest_zero(factor * &unit)).collect());
            form = [BigInt::one()].into_iter().chain(inverses).map(times).min_by_key(Form::size).unwrap_or(form);
        }
        Law { form: if form.leads_negative() { form.negated() } else { form }, modulus: modulus.clone() }
    }
}
