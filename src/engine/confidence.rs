//! How sure a rate is that was counted in a number of runs.

/// The normal quantile for 95% confidence.
pub const Z: f64 = 1.959_963_984_540_054;

/// Wilson's 95% interval for a chance that came true at this `rate` in so many `runs`.
pub fn wilson_interval(rate: f64, runs: u64) -> (f64, f64) {
    let runs = runs.max(1) as f64;
    let pull = Z * Z / runs;
    let reach = Z * (rate * (1.0 - rate) / runs + pull / (4.0 * runs)).sqrt();
    let bound = |offset: f64| (rate + pull / 2.0 + offset) / (1.0 + pull);
    (bound(-reach).clamp(0.0, rate), bound(reach).clamp(rate, 1.0))
}

pub fn are_apart(one: (f64, f64), other: (f64, f64)) -> bool {
    one.0 > other.1 || other.0 > one.1
}
