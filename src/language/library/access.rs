//! Indexing and slicing.

use std::sync::Arc;

use crate::base::{Diagnostic, Fallible, Fault, Limits};
use crate::language::value::Value;

/// The most members that indexing a domain steps through.
const MAX_DOMAIN_INDEX: i64 = 1 << 24;

/// A list or string at an Int, or a map at a key.
#[inline]
pub fn index(target: &Value, index: &Value) -> Fallible<Value> {
    if let (Value::List(items), Value::Int(place)) = (target, index)
        && let Some(item) = items.get(*place as usize)
    {
        return Ok(item.clone());
    }
    index_others(target, index)
}

fn index_others(target: &Value, index: &Value) -> Fallible<Value> {
    if let Value::Map(map) = target {
        return map.get(index).cloned().ok_or_else(|| missing_key(index));
    }
    target.check_listable()?;
    let place = index.as_int();
    let found = match target {
        _ if place < 0 => None,
        Value::List(_) => None,
        Value::Range(range) => range.start().checked_add(place).filter(|item| range.contains(item)).map(Value::Int),
        Value::String(text) => text.character(place as usize).map(Value::string),
        _ if place > MAX_DOMAIN_INDEX && target.item_count().is_none_or(|count| place < count) => {
            return Err(Diagnostic::limit(format!("`{target}` cannot be indexed as far as {place}")));
        }
        _ if target.item_count().is_some_and(|count| place >= count) => None,
        Value::Domain(domain) => domain.member(place as usize),
        other => other.mistyped("an index"),
    };
    found.ok_or_else(|| out_of_range(target, place))
}

/// The part of a variable that an assignment writes. A map gains the key only if `may_add`.
pub fn index_mut<'v>(target: &'v mut Value, index: Value, may_add: bool, limits: &Limits) -> Fallible<&'v mut Value> {
    if matches!(target, Value::Range(_) | Value::Domain(_)) {
        *target = Value::List(target.stored(limits)?);
    }
    if matches!(&*target, Value::List(items) if index.as_int() as usize >= items.len()) {
        return Err(out_of_range(target, index.as_int()));
    }
    match target {
        Value::List(items) | Value::Tuple(items) => Ok(&mut Arc::make_mut(items)[index.as_int() as usize]),
        Value::Record(record) => Ok(&mut Arc::make_mut(record).items[index.as_int() as usize]),
        Value::Map(map) => match Arc::make_mut(map) {
            map if may_add => Ok(map.entry(index).or_default()),
            map => map.get_mut(&index).ok_or_else(|| missing_key(&index)),
        },
        other => other.mistyped("an assignment"),
    }
}

/// The items of a list or string at each of `places`.
pub fn slice(target: &Value, places: &Value, limits: &Limits) -> Fallible<Value> {
    // The ends come first, so that a range far past the end fails before any work.
    if let Value::Range(range) = places
        && !range.is_empty()
    {
        index(target, &Value::Int(*range.start()))?;
        index(target, &Value::Int(*range.end()))?;
        if let Value::String(text) = target
            && let Some(part) = text.characters(*range.start() as usize, *range.end() as usize)
        {
            limits.reserve(part.len(), 1)?;
            return Ok(Value::string(part));
        }
    }
    let places = places.stored(limits)?;
    let Value::String(text) = target else {
        let items = places.iter().map(|place| limits.check().and_then(|()| index(target, place)));
        return Ok(Value::List(Arc::new(items.collect::<Fallible<_>>()?)));
    };
    let character = |place: i64| text.character(place as usize).ok_or_else(|| out_of_range(target, place));
    Ok(Value::string(places.iter().map(|place| character(place.as_int())).collect::<Fallible<String>>()?))
}

/// A map from `(key, value)` tuples, in which a later key replaces an earlier one.
pub fn map_of(pairs: Vec<Value>) -> Value {
    Value::Map(Arc::new(pairs.iter().map(|pair| (pair.as_tuple()[0].clone(), pair.as_tuple()[1].clone())).collect()))
}

/// A list's items, without adding an owner.
pub(super) fn owned(list: Value, limits: &Limits) -> Fallible<Arc<Vec<Value>>> {
    match list {
        Value::List(items) => Ok(items),
        other => other.stored(limits),
    }
}

#[cold]
pub(super) fn out_of_range(target: &Value, place: i64) -> Fault {
    let (noun, item) = if matches!(target, Value::String(_)) { ("string", "character") } else { ("list", "item") };
    if place < 0 {
        return Diagnostic::runtime(format!("the index {place} is negative"))
            .help(format!("indices count from 0; the last {item} of `xs` is `xs[len(xs) - 1]`"));
    }
    Diagnostic::runtime(match target.item_count().unwrap_or(i64::MAX) {
        0 => format!("the index {place} is out of range: the {noun} is empty"),
        1 => format!("the index {place} is out of range: the {noun} has 1 {item}, at index 0"),
        count => format!("the index {place} is out of range: the {noun} has {count} {item}s, at 0 to {}", count - 1),
    })
}

#[cold]
fn missing_key(key: &Value) -> Fault {
    Diagnostic::runtime(format!("the map has no key {}", key.brief()))
        .help("test `key in map` first, or give a fallback with `get(map, key, fallback)`")
}
