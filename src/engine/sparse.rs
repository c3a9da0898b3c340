//! Sparse vectors of whole numbers of any size.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

/// The coordinates that are not zero, in order.
pub struct Vector(pub Vec<(usize, BigInt)>);

impl Vector {
    pub fn sorted(mut entries: Vec<(usize, BigInt)>) -> Vector {
        entries.sort_by_key(|(coordinate, _)| *coordinate);
        Vector(entries)
    }

    pub fn get(&self, coordinate: usize) -> Option<&BigInt> {
        self.0.binary_search_by_key(&coordinate, |(coordinate, _)| *coordinate).ok().map(|place| &self.0[place].1)
    }

    pub fn in_lowest_terms(mut entries: Vec<(usize, BigInt)>) -> Vector {
        let mut common = BigInt::ZERO;
        for (_, value) in &entries {
            common = common_factor(&common, value);
            if common.is_one() {
                return Vector(entries);
            }
        }
        entries.iter_mut().for_each(|(_, value)| *value /= &common);
        Vector(entries)
    }

    pub fn words(&self) -> u64 {
        self.0.iter().map(|(_, value)| value.bits().div_ceil(64)).sum()
    }

    pub fn dot(&self, factors: &[(usize, i128)]) -> BigInt {
        factors.iter().filter_map(|&(coordinate, factor)| Some(self.get(coordinate)? * factor)).sum()
    }

    /// The entries of `ours · self - theirs · other`.
    pub fn difference<'a>(
        &'a self,
        ours: &'a BigInt,
        other: &'a Vector,
        theirs: &'a BigInt,
    ) -> impl Iterator<Item = (usize, BigInt)> {
        let mut left = self.0.iter().peekable();
        let mut right = other.0.iter().peekable();
        let entries = std::iter::from_fn(move || {
            let next = left.peek().into_iter().chain(right.peek()).map(|(coordinate, _)| *coordinate).min()?;
            let [left, right] = [(&mut left, ours), (&mut right, theirs)].map(|(entries, factor)| {
                entries.next_if(|(coordinate, _)| *coordinate == next).map_or(BigInt::ZERO, |(_, value)| value * factor)
            });
            Some((next, left - right))
        });
        entries.filter(|(_, value)| !value.is_zero())
    }
}

/// The greatest common divisor. It is quick where `short` is far shorter than `long`, or divides it.
pub fn common_factor(short: &BigInt, long: &BigInt) -> BigInt {
    if short.is_zero() { long.abs() } else { (long % short).gcd(short) }
}
