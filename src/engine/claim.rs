//! What a potential claims.

use std::cmp::Ordering;

/// What every move does to a potential.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Claim {
    Constant,
    NeverRises,
    NeverFalls,
    Falls,
    Rises,
}

impl Claim {
    /// `change` compares the potential after a move with that before it.
    pub fn allows(self, change: Ordering) -> bool {
        match self {
            Claim::Constant => change.is_eq(),
            Claim::NeverRises => change.is_le(),
            Claim::NeverFalls => change.is_ge(),
            Claim::Falls => change.is_lt(),
            Claim::Rises => change.is_gt(),
        }
    }
}
