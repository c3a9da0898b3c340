//! The dyadic rationals that occur in forms, interned so that most comparisons need no big arithmetic.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Number(u32);

impl Number {
    pub const ZERO: Number = Number(0);
}

#[derive(Debug)]
pub struct Numbers {
    /// Each number and the nearest float. Rounding never reverses an order, so unequal floats settle a comparison.
    known: Vec<(BigRational, f64)>,
    by_fraction: FxHashMap<(BigInt, BigInt), Number>,
    options: FxHashMap<Number, [Option<Number>; 2]>,
    simplest: FxHashMap<[Option<Number>; 2], Number>,
}

impl Default for Numbers {
    fn default() -> Numbers {
        let (by_fraction, options, simplest) = Default::default();
        let mut numbers = Numbers { known: Vec::new(), by_fraction, options, simplest };
        numbers.intern(&BigRational::zero());
        numbers
    }
}

impl Numbers {
    pub fn get(&self, number: Number) -> &BigRational {
        &self.known[number.0 as usize].0
    }

    pub fn intern(&mut self, number: &BigRational) -> Number {
        *self.by_fraction.entry((number.numer().clone(), number.denom().clone())).or_insert_with(|| {
            self.known.push((number.clone(), number.to_f64().unwrap_or(f64::NAN)));
            Number(self.known.len() as u32 - 1)
        })
    }

    #[inline]
    pub fn compare(&self, a: Number, b: Number) -> Ordering {
        if a == b {
            return Ordering::Equal;
        }
        let (a, b) = (&self.known[a.0 as usize], &self.known[b.0 as usize]);
        a.1.partial_cmp(&b.1).filter(|order| order.is_ne()).unwrap_or_else(|| a.0.cmp(&b.0))
    }

    pub fn options(&mut self, number: Number) -> [Option<Number>; 2] {
        if let Some(&options) = self.options.get(&number) {
            return options;
        }
        let options = dyadic_options(self.get(number)).map(|option| option.map(|option| self.intern(&option)));
        self.options.insert(number, options);
        options
    }

    /// The number whose canonical options these are.
    pub fn with_options(&mut self, options: [Option<Number>; 2]) -> Number {
        if let Some(&number) = self.simplest.get(&options) {
            return number;
        }
        let number = match options.map(|option| option.map(|option| self.get(option))) {
            [None, None] => BigRational::zero(),
            [Some(left), None] => left + BigInt::one(),
            [None, Some(right)] => right - BigInt::one(),
            [Some(left), Some(right)] => (left + right) / BigInt::from(2),
        };
        let number = self.intern(&number);
        self.simplest.insert(options, number);
        number
    }
}

/// Left's and Right's option in the canonical form of a dyadic number.
pub fn dyadic_options(number: &BigRational) -> [Option<BigRational>; 2] {
    let step = BigRational::new_raw(BigInt::one(), number.denom().clone());
    let fraction = !number.is_integer();
    [
        (fraction || number.is_positive()).then(|| number - &step),
        (fraction || number.is_negative()).then(|| number + &step),
    ]
}
