//! Sets that fit in the bits of one word.

use super::values::{tuple_of, value_of};
use super::word_of;
use crate::language::value::{Type, Value};

/// Stands in place of a set's length when the next word holds its bits. Every set that fits is written that way.
pub const SMALL_SET: u64 = u64::MAX;

/// How a set's items map to bits. The bits ascend as the items do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SmallSet {
    /// Ints or enums from 0 to 63.
    Numbers,
    /// Pairs of Ints from 0 to 7: `(r, c)` is bit `8 * r + c`.
    Cells,
}

impl SmallSet {
    /// The mapping for a type of set, if it has one.
    pub fn of(set: &Type) -> Option<SmallSet> {
        let Type::Set(item) = set else { return None };
        match &**item {
            Type::Int | Type::Enum(_) => Some(SmallSet::Numbers),
            other => matches!(other.tuple_items(), Some([Type::Int, Type::Int])).then_some(SmallSet::Cells),
        }
    }

    /// The bit of an item, given as its words, if it has one.
    #[inline]
    pub fn bit(self, item: &[u64]) -> Option<u64> {
        match self {
            SmallSet::Numbers => (item[0] < 64).then(|| 1 << item[0]),
            SmallSet::Cells => (item[0] | item[1] < 8).then(|| 1 << (8 * item[0] + item[1])),
        }
    }

    /// The bits of all the items of a collection, if each has one.
    pub fn bits_of(self, items: &Value) -> Option<u64> {
        items.items().try_fold(0, |bits, item| {
            let bit = match self {
                SmallSet::Numbers => self.bit(&[word_of(&item)]),
                SmallSet::Cells => self.bit(&[word_of(&item.as_tuple()[0]), word_of(&item.as_tuple()[1])]),
            };
            Some(bits | bit?)
        })
    }

    pub(super) fn value_of(self, bits: u64, item: &Type) -> Value {
        Value::set((0..64).filter(|place| bits >> place & 1 == 1).map(|place| match self {
            SmallSet::Numbers => value_of(place, item),
            SmallSet::Cells => tuple_of(vec![Value::count(place / 8), Value::count(place % 8)], item),
        }))
    }
}
