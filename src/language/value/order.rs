//! Equality, order and hashing of values of one type.
//!
//! These compare how values are written. Comparing what Positions are worth takes a search, which is a command's job.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::Value;
use super::sharing::EqualParts;

/// A value may be far too large to walk, so only its first parts are hashed.
const HASHED_PARTS: usize = 1 << 14;

/// What a comparison has found equal, by the addresses of the two collections.
type Known = EqualParts<(usize, usize)>;

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Int(a), Value::Int(b)) => a.cmp(b),
            _ => order(self, other, &mut Known::new()),
        }
    }
}

fn order(left: &Value, right: &Value, known: &mut Known) -> Ordering {
    use Value::*;
    match (left, right) {
        (Int(a), Int(b)) => a.cmp(b),
        (Enum(_, a), Enum(_, b)) => a.cmp(b),
        (Bool(a), Bool(b)) => a.cmp(b),
        (Exact(a), Exact(b)) => a.cmp(b),
        (Float(a), Float(b)) => a.partial_cmp(b).unwrap_or(Ordering::Equal),
        (String(a), String(b)) => order_of_shared(a, b, a.len() / 8, known, |_| str::cmp(a, b)),
        (Tuple(a), Tuple(b)) if Arc::ptr_eq(a, b) => Ordering::Equal,
        (Tuple(a), Tuple(b)) => order_of_parts(a.iter(), b.iter(), known),
        (Record(a), Record(b)) => order_of_parts(a.items.iter(), b.items.iter(), known),
        (List(a), List(b)) => order_of_shared(a, b, a.len(), known, |known| order_of_parts(a.iter(), b.iter(), known)),
        (Set(a), Set(b)) => order_of_shared(a, b, a.len(), known, |known| order_of_parts(a.iter(), b.iter(), known)),
        (Map(a), Map(b)) => order_of_shared(a, b, a.len(), known, |known| {
            let [ours, theirs] = [a, b].map(|map| map.iter().flat_map(|(key, item)| [key, item]));
            order_of_parts(ours, theirs, known)
        }),
        (Range(a), Range(b)) if !a.is_empty() && !b.is_empty() => (a.start(), a.end()).cmp(&(b.start(), b.end())),
        (Domain(a), Domain(b)) => a.order(b),
        (List(_) | Range(_) | Domain(_), List(_) | Range(_) | Domain(_)) => {
            let [ours, theirs] = [left, right].map(address_of_list);
            let length = left.item_count().min(right.item_count()).unwrap_or_default() as usize;
            known.compare((ours, theirs), length, |_| left.items().cmp(right.items()))
        }
        (Position(a), Position(b)) => a.cmp(b),
        (RuleSet(a), RuleSet(b)) => a.cmp(b),
        (Model(a), Model(b)) => (a.ty.id, &a.arguments.values, &a.state).cmp(&(b.ty.id, &b.arguments.values, &b.state)),
        // Programs cannot compare these, but caches can, by identity.
        (Tree(a), Tree(b)) => Arc::as_ptr(a).cmp(&Arc::as_ptr(b)),
        (Search(a), Search(b)) => Arc::as_ptr(a).cmp(&Arc::as_ptr(b)),
        (Answer(a), Answer(b)) => Arc::as_ptr(a).cmp(&Arc::as_ptr(b)),
        // A state variable that is not set comes first.
        _ => matches!(right, Unit).cmp(&matches!(left, Unit)),
    }
}

fn address_of_list(list: &Value) -> usize {
    match list {
        Value::List(items) => Arc::as_ptr(items).addr(),
        Value::Range(range) => Arc::as_ptr(range).addr(),
        Value::Domain(domain) => Arc::as_ptr(domain).addr(),
        other => other.mistyped("a comparison of lists"),
    }
}

#[inline]
fn order_of_shared<T>(
    left: &Arc<T>,
    right: &Arc<T>,
    length: usize,
    known: &mut Known,
    walk: impl FnOnce(&mut Known) -> Ordering,
) -> Ordering {
    if Arc::ptr_eq(left, right) {
        return Ordering::Equal;
    }
    known.compare((Arc::as_ptr(left).addr(), Arc::as_ptr(right).addr()), length, walk)
}

#[inline]
fn order_of_parts<'v>(
    mut left: impl Iterator<Item = &'v Value>,
    mut right: impl Iterator<Item = &'v Value>,
    known: &mut Known,
) -> Ordering {
    loop {
        let found = match (left.next(), right.next()) {
            (Some(Value::Int(ours)), Some(Value::Int(theirs))) => ours.cmp(theirs),
            (Some(ours), Some(theirs)) => order(ours, theirs, known),
            (ours, theirs) => return ours.is_some().cmp(&theirs.is_some()),
        };
        if found.is_ne() {
            return found;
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
        hash_start(self, hasher, &mut { HASHED_PARTS });
    }
}

/// Hashes the start of a value, and gives `None` once no `parts_left` remain.
fn hash_start<H: Hasher>(value: &Value, hasher: &mut H, parts_left: &mut usize) -> Option<()> {
    *parts_left = parts_left.checked_sub(1)?;
    match value {
        Value::Bool(truth) => truth.hash(hasher),
        Value::Int(number) => number.hash(hasher),
        Value::Exact(number) => number.hash(hasher),
        // Adding zero turns -0.0 into 0.0, which it equals.
        Value::Float(number) => (number + 0.0).to_bits().hash(hasher),
        Value::String(text) => {
            str::hash(text, hasher);
            *parts_left = parts_left.checked_sub(text.len() / 8)?;
        }
        Value::Enum(_, index) => index.hash(hasher),
        Value::Tuple(_) | Value::Record(_) => {
            value.as_tuple().iter().try_for_each(|item| hash_start(item, hasher, parts_left))?;
        }
        Value::List(_) | Value::Range(_) | Value::Domain(_) | Value::Set(_) | Value::Map(_) => {
            value.items().try_for_each(|item| hash_start(&item, hasher, parts_left))?;
            hasher.write_u8(0xff);
        }
        Value::Position(position) => position.hash(hasher),
        Value::RuleSet(rules) => rules.hash(hasher),
        Value::Model(model) => (model.ty.id, &model.arguments.values, &model.state).hash(hasher),
        Value::Unit | Value::Tree(_) | Value::Search(_) | Value::Answer(_) => {}
    }
    Some(())
}
