//! One way to read everything that can be looped over.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Domain, Value};
use crate::base::{Diagnostic, Fallible, Limits};

pub enum Items<'a> {
    Stored(std::slice::Iter<'a, Value>),
    Counted(RangeInclusive<i64>),
    Other(Box<dyn Iterator<Item = Value> + 'a>),
}

impl Iterator for Items<'_> {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        match self {
            Items::Stored(items) => items.next().cloned(),
            Items::Counted(range) => range.next().map(Value::Int),
            Items::Other(items) => items.next(),
        }
    }
}

impl Value {
    /// The Ints from `low` to `high`, both included.
    pub fn range(low: i64, high: i64) -> Value {
        Value::Range(Arc::new(low..=high))
    }

    /// The items of a list, range, domain, set, map or string, in order. A range or a domain may be astronomically
    /// long, so a loop over them must poll the limits.
    pub fn items(&self) -> Items<'_> {
        match self {
            Value::List(items) => Items::Stored(items.iter()),
            Value::Range(range) => Items::Counted((**range).clone()),
            Value::Domain(domain) => Items::Other(Box::new(domain.members())),
            Value::Set(set) => Items::Other(Box::new(set.iter().cloned())),
            Value::Map(map) => Items::Other(Box::new(map.iter().map(|(k, v)| Value::tuple([k.clone(), v.clone()])))),
            Value::String(text) => Items::Other(Box::new(text.chars().map(Value::string))),
            other => other.mistyped("items"),
        }
    }

    /// How many items there are, unless they are too many for an Int.
    pub fn item_count(&self) -> Option<i64> {
        let count = match self {
            Value::List(items) => items.len(),
            Value::Range(range) if range.is_empty() => 0,
            Value::Range(range) => return range.end().checked_sub(*range.start())?.checked_add(1),
            Value::Domain(domain) => return domain.size(),
            Value::Set(set) => set.len(),
            Value::Map(map) => map.len(),
            Value::String(text) => text.character_count(),
            other => other.as_tuple().len(),
        };
        Some(count as i64)
    }

    /// Fails for the one list that cannot be looped over.
    #[inline]
    pub fn check_listable(&self) -> Fallible<()> {
        match self {
            Value::Domain(domain) if matches!(**domain, Domain::Reals { .. }) => {
                Err(Diagnostic::runtime(format!("`{domain}` is infinite, so its members cannot be listed")))
            }
            _ => Ok(()),
        }
    }

    /// The items, stored. It fails if they would not fit in memory.
    pub fn stored(&self, limits: &Limits) -> Fallible<Arc<Vec<Value>>> {
        if let Value::List(items) = self {
            return Ok(items.clone());
        }
        self.check_listable()?;
        let values_each = if let Value::Domain(domain) = self { domain.length() + 4 } else { 1 };
        let count = self.item_count().map_or(usize::MAX, |count| count as usize);
        limits.reserve(count, values_each.saturating_mul(size_of::<Value>()))?;
        let mut items = Vec::with_capacity(count);
        for item in self.items() {
            limits.check()?;
            items.push(item);
        }
        Ok(Arc::new(items))
    }
}
