//! Equality, order and hashing of values of one type.
//!
//! These compare how values are written. Comparing what Positions are worth takes a search, which is a command's job.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::Value;

/// A range or domain may be too long to walk, so a list hashes only this many of its items.
const HASHED_ITEMS: usize = 4096;

impl Ord for Value {
    fn cmp(&self, other: &Value) -> Ordering {
        use Value::*;
        match (self, other) {
            (Int(a), Int(b)) => a.cmp(b),
            (Enum(_, a), Enum(_, b)) => a.cmp(b),
            (Bool(a), Bool(b)) => a.cmp(b),
            (Exact(a), Exact(b)) => a.cmp(b),
            (Float(a), Float(b)) => a.partial_cmp(b).unwrap_or(Ordering::Equal),
            (String(a), String(b)) => a.cmp(b),
            (Tuple(a), Tuple(b)) | (List(a), List(b)) if Arc::ptr_eq(a, b) => Ordering::Equal,
            (Tuple(a), Tuple(b)) | (List(a), List(b)) => a.cmp(b),
            (Record(a), Record(b)) => a.items.cmp(&b.items),
            (Range(a), Range(b)) if !a.is_empty() && !b.is_empty() => (a.start(), a.end()).cmp(&(b.start(), b.end())),
            (Domain(a), Domain(b)) if a.size().is_none_or(|size| size > 1 << 20) && b.size() == a.size() => {
                a.to_string().cmp(&b.to_string())
            }
            (List(_) | Range(_) | Domain(_), List(_) | Range(_) | Domain(_)) => self.items().cmp(other.items()),
            (Set(a), Set(b)) => a.cmp(b),
            (Map(a), Map(b)) => a.cmp(b),
            (Position(a), Position(b)) => a.cmp(b),
            (RuleSet(a), RuleSet(b)) => a.cmp(b),
            (Model(a), Model(b)) => {
                (a.ty.id, &a.arguments.values, &a.state).cmp(&(b.ty.id, &b.arguments.values, &b.state))
            }
            // Programs cannot compare these, but caches can, by identity.
            (Tree(a), Tree(b)) => Arc::as_ptr(a).cmp(&Arc::as_ptr(b)),
            (Search(a), Search(b)) => Arc::as_ptr(a).cmp(&Arc::as_ptr(b)),
            (Answer(a), Answer(b)) => Arc::as_ptr(a).cmp(&Arc::as_ptr(b)),
            // A state variable that is not set comes first.
            _ => matches!(other, Unit).cmp(&matches!(self, Unit)),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Enum(_, a), Value::Enum(_, b)) => a == b,
            (Value::Exact(a), Value::Exact(b)) => a == b,
            _ => self.cmp(other).is_eq(),
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self {
            Value::Bool(truth) => truth.hash(hasher),
            Value::Int(number) => number.hash(hasher),
            Value::Exact(number) => number.hash(hasher),
            // Adding zero turns -0.0 into 0.0, which it equals.
            Value::Float(number) => (number + 0.0).to_bits().hash(hasher),
            Value::String(text) => text.hash(hasher),
            Value::Enum(_, index) => index.hash(hasher),
            Value::Tuple(_) | Value::Record(_) => self.as_tuple().hash(hasher),
            Value::List(_) | Value::Range(_) | Value::Domain(_) => {
                self.items().take(HASHED_ITEMS).for_each(|item| item.hash(hasher));
                hasher.write_u8(0xff);
            }
            Value::Set(set) => set.hash(hasher),
            Value::Map(map) => map.hash(hasher),
            Value::Position(position) => position.hash(hasher),
            Value::RuleSet(rules) => rules.hash(hasher),
            Value::Model(model) => (model.ty.id, &model.arguments.values, &model.state).hash(hasher),
            Value::Unit | Value::Tree(_) | Value::Search(_) | Value::Answer(_) => {}
        }
    }
}
