//! Drawing lots.

/// The place of the share in which `point` falls when they are laid end to end. A share of 0 is never drawn, even where
/// rounding leaves the point past the end.
#[inline]
pub fn share_at(shares: impl Iterator<Item = f64>, mut point: f64) -> usize {
    let mut drawn = 0;
    for (place, share) in shares.enumerate().filter(|(_, share)| *share > 0.0) {
        (drawn, point) = (place, point - share);
        if point < 0.0 {
            break;
        }
    }
    drawn
}
