//! What moves and lines cost. Sums are exact unless a Float takes part.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use crate::base::{Diagnostic, Fallible};
use crate::number::Exact;

/// Two Floats that differ by less than this share of the greater may be one sum, rounded in two orders.
const ROUNDING: f64 = 1e-11;
/// Below this, rounding cannot hide a difference of 1.
const FINELY_ROUNDED: f64 = (1u64 << 32) as f64;
/// Sums of roots are taken to lie as far apart as fractions with this denominator.
const ROOT_DENOMINATOR: f64 = 256.0;

/// A number that is never NaN.
#[derive(Clone, Debug)]
pub enum Cost {
    Whole(i64),
    Exact(Arc<Exact>),
    Float(f64),
}

impl Cost {
    pub const ZERO: Cost = Cost::Whole(0);
    pub const ONE: Cost = Cost::Whole(1);

    #[inline]
    pub fn plus(&self, other: &Cost) -> Fallible<Cost> {
        match (self, other) {
            (Cost::Whole(a), Cost::Whole(b)) if a.checked_add(*b).is_some() => Ok(Cost::Whole(a + b)),
            (Cost::Float(_), _) | (_, Cost::Float(_)) => {
                let sum = self.to_f64() + other.to_f64();
                // Lines that overflowed would all seem to cost the same.
                match sum.is_finite() || self.is_infinite() || other.is_infinite() {
                    true => Ok(Cost::Float(sum)),
                    false => Err(Diagnostic::runtime("the cost of a line is too large for a Float")
                        .help("use smaller costs, or `inf` for a move that is never to be made")),
                }
            }
            _ => self.to_exact().add(&other.to_exact()).map(Cost::from),
        }
    }

    /// g + h. An exact cost is rounded for a Float `estimate` only if that leaves it apart from others of its kind.
    #[inline]
    pub fn plus_estimate(&self, estimate: &Cost) -> Fallible<Cost> {
        let denominator = match (self, estimate) {
            (Cost::Whole(_), Cost::Float(_)) => 1.0,
            (Cost::Exact(exact), Cost::Float(_)) if exact.degree() > 1 => ROOT_DENOMINATOR,
            (Cost::Exact(exact), Cost::Float(_)) => exact.as_small_fraction().map_or(f64::INFINITY, |it| it.1 as f64),
            _ => return self.plus(estimate),
        };
        let sum = self.to_f64() + estimate.to_f64();
        if estimate.is_infinite() || sum * denominator * denominator < FINELY_ROUNDED {
            return Ok(Cost::Float(sum));
        }
        self.plus(&Exact::from_f64(estimate.before_rounding())?.into())
    }

    /// No more than any number that may have been rounded to this one.
    pub fn before_rounding(&self) -> f64 {
        self.to_f64() * (1.0 - 2.0 * ROUNDING)
    }

    /// The cost of `count` such moves. It is not a Float.
    pub fn times(&self, count: usize) -> Fallible<Cost> {
        self.to_exact().mul(&(count as i64).into()).map(Cost::from)
    }

    /// Whether it is greater than `other` by more than rounding explains.
    #[inline]
    pub fn exceeds(&self, other: &Cost) -> bool {
        match (self, other) {
            (Cost::Float(_), _) | (_, Cost::Float(_)) => self.to_f64() * (1.0 - ROUNDING) > other.to_f64(),
            _ => self > other,
        }
    }

    pub fn is_infinite(&self) -> bool {
        matches!(self, Cost::Float(float) if float.is_infinite())
    }

    #[inline]
    pub fn to_f64(&self) -> f64 {
        match self {
            Cost::Whole(whole) => *whole as f64,
            Cost::Exact(exact) => exact.to_f64(),
            Cost::Float(float) => *float,
        }
    }

    /// It is not a Float.
    pub fn to_exact(&self) -> Exact {
        match self {
            Cost::Whole(whole) => (*whole).into(),
            Cost::Exact(exact) => Exact::clone(exact),
            Cost::Float(_) => unreachable!("a Float is never made exact"),
        }
    }
}

impl From<i64> for Cost {
    fn from(whole: i64) -> Cost {
        Cost::Whole(whole)
    }
}

impl From<Exact> for Cost {
    fn from(exact: Exact) -> Cost {
        exact.to_i64().map_or_else(|| Cost::Exact(Arc::new(exact)), Cost::Whole)
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Cost::Whole(whole) => whole.fmt(f),
            Cost::Exact(exact) => exact.fmt(f),
            Cost::Float(float) => write!(f, "{float:?}"),
        }
    }
}

impl Ord for Cost {
    #[inline]
    fn cmp(&self, other: &Cost) -> Ordering {
        match (self, other) {
            (Cost::Whole(a), Cost::Whole(b)) => a.cmp(b),
            (Cost::Exact(a), Cost::Exact(b)) => a.cmp(b),
            (Cost::Exact(a), Cost::Float(b)) if a.to_f64() == *b => {
                Exact::from_f64(*b).map_or(0.0f64.total_cmp(b), |b| Exact::cmp(a, &b))
            }
            (Cost::Float(_), Cost::Exact(_)) => other.cmp(self).reverse(),
            (Cost::Float(_), _) | (_, Cost::Float(_)) => {
                self.to_f64().partial_cmp(&other.to_f64()).unwrap_or(Ordering::Equal)
            }
            _ => self.to_exact().cmp(&other.to_exact()),
        }
    }
}

impl PartialOrd for Cost {
    #[inline]
    fn partial_cmp(&self, other: &Cost) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Cost {
    #[inline]
    fn eq(&self, other: &Cost) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Cost {}
