//! What the Boolean formulas of `symmetry` and of `compile/planes` share. Each keeps its formulas in a table of its own,
//! and simplifies a conjunction in its own way.

use std::ops::Not;

/// A formula: its place in a table in which equal formulas are one, and a lowest bit that negates it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bit(u32);

impl Bit {
    /// The empty conjunction, which comes first in every table.
    pub const TRUE: Bit = Bit(0);
    pub const FALSE: Bit = Bit(1);

    pub fn of(truth: bool) -> Bit {
        Bit::FALSE.negated_if(truth)
    }

    pub fn at(place: usize) -> Bit {
        Bit(2 * place as u32)
    }

    pub fn place(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn is_constant(self) -> bool {
        self.0 < 2
    }

    pub fn negated_if(self, is_wanted: bool) -> Bit {
        Bit(self.0 ^ u32::from(is_wanted))
    }

    pub fn positive(self) -> Bit {
        Bit(self.0 & !1)
    }

    /// The conjunction of two formulas, if it can be told without looking into them.
    pub fn plain_and(self, other: Bit) -> Option<Bit> {
        match (self, other) {
            (Bit::TRUE, only) | (only, Bit::TRUE) => Some(only),
            _ if self == other => Some(self),
            _ => (self == !other || self == Bit::FALSE || other == Bit::FALSE).then_some(Bit::FALSE),
        }
    }
}

impl Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        self.negated_if(true)
    }
}
