//! Costs as whole numbers of one unit.

use num_integer::Integer;

use crate::engine::puzzles::bounds::MAX_COST;
use crate::language::value::Value;
use crate::number::Exact;

/// Costs are first counted in this part of 1, of which the fractions that people write are multiples.
const GRAINS: i64 = 72_072_000;
/// Sums of Floats are exact if each is a small multiple of this part of 1.
const FLOAT_GRAINS: f64 = 64.0;

/// A cost in grains, unless it is negative or no whole number of them.
pub fn in_grains(cost: &Value) -> Option<u64> {
    let grains = match cost {
        Value::Float(cost) if (cost * FLOAT_GRAINS).fract() != 0.0 || *cost > MAX_COST as f64 => return None,
        Value::Float(cost) => (cost * GRAINS as f64) as i64,
        exact => exact.to_exact().mul(&GRAINS.into()).ok()?.to_i64()?,
    };
    grains.try_into().ok()
}

/// Divides costs in grains by the greatest unit that they share, and gives that.
pub fn in_units(mut costs: Vec<&mut u64>) -> Option<Exact> {
    let unit = costs.iter().fold(0, |unit: u64, cost| unit.gcd(cost)).max(1);
    costs.iter_mut().for_each(|cost| **cost /= unit);
    costs.iter().all(|cost| **cost <= MAX_COST).then(|| Exact::from(unit as i64).div(&GRAINS.into()).ok())?
}
