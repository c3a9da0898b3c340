//! The operators on sets and maps. Each walks the smaller operand, and changes the larger in place if it owns it.

use std::sync::Arc;

use crate::base::{Fallible, Limits};
use crate::language::ir::BinaryOp;
use crate::language::value::{Map, Set};

pub fn of_sets(op: BinaryOp, mut left: Arc<Set>, right: &Set, limits: &Limits) -> Fallible<Arc<Set>> {
    match op {
        BinaryOp::Intersection if left.len() <= right.len() => return filtered(&left, right, true, limits),
        BinaryOp::Intersection => return filtered(right, &left, true, limits),
        BinaryOp::Difference if left.len() < right.len() => return filtered(&left, right, false, limits),
        _ if right.is_empty() => return Ok(left),
        _ => {}
    }
    let ours = Set::unshared(&mut left, limits)?;
    for entry in 0..right.len() {
        limits.check()?;
        match (op != BinaryOp::Union).then(|| ours.find_from(right, entry)).flatten() {
            Some(found) => ours.remove_entry(found),
            None if op == BinaryOp::Difference => {}
            None => _ = ours.insert_from(right, entry, limits)?,
        }
    }
    Ok(left)
}

/// The members of `source` that are in `others`, or that are not.
fn filtered(source: &Set, others: &Set, are_in: bool, limits: &Limits) -> Fallible<Arc<Set>> {
    let mut kept = Set::default();
    for entry in 0..source.len() {
        limits.check()?;
        if others.find_from(source, entry).is_some() == are_in {
            kept.insert_from(source, entry, limits)?;
        }
    }
    Ok(Arc::new(kept))
}

/// `map | more`.
pub fn merged(mut map: Arc<Map>, more: &Map, limits: &Limits) -> Fallible<Arc<Map>> {
    for entry in 0..more.len() {
        limits.check()?;
        Map::unshared(&mut map, limits)?.insert_from(more, entry, limits)?;
    }
    Ok(map)
}

/// `defaults | map`.
pub fn with_defaults(mut map: Arc<Map>, defaults: &Map, limits: &Limits) -> Fallible<Arc<Map>> {
    for entry in 0..defaults.len() {
        limits.check()?;
        if map.keys().find_from(defaults.keys(), entry).is_none() {
            Map::unshared(&mut map, limits)?.insert_from(defaults, entry, limits)?;
        }
    }
    Ok(map)
}

/// `map - keys`.
pub fn without_keys(mut map: Arc<Map>, keys: &Set, limits: &Limits) -> Fallible<Arc<Map>> {
    let is_map_smaller = map.len() < keys.len();
    // Backwards, since the last entry takes the place of one that goes.
    for entry in (0..map.len().min(keys.len())).rev() {
        limits.check()?;
        let found = match is_map_smaller {
            true => keys.find_from(map.keys(), entry).map(|_| entry),
            false => map.keys().find_from(keys, entry),
        };
        if let Some(found) = found {
            Map::unshared(&mut map, limits)?.remove_entry(found);
        }
    }
    Ok(map)
}
