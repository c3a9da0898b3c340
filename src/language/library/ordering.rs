//! Searching and sorting lists, in steps between which the work can be stopped.

use crate::base::{Fallible, Limits};
use crate::language::value::Value;

/// The most numbers that are sorted in one step, and the most other values, any one of which may be large.
const SCALARS_SORTED_AT_ONCE: usize = 1 << 18;
const OTHERS_SORTED_AT_ONCE: usize = 32;

pub fn position(items: &[Value], wanted: &Value, limits: &Limits) -> Fallible<Option<usize>> {
    if wanted.is_scalar() {
        return Ok(items.iter().position(|item| item == wanted));
    }
    for (place, item) in items.iter().enumerate() {
        limits.check()?;
        if item == wanted {
            return Ok(Some(place));
        }
    }
    Ok(None)
}

/// A stable sort. If it fails, the items are to be thrown away.
pub fn sort(items: &mut [Value], limits: &Limits) -> Fallible<()> {
    let are_scalars = items.first().is_none_or(Value::is_scalar);
    if items.len() <= if are_scalars { SCALARS_SORTED_AT_ONCE } else { OTHERS_SORTED_AT_ONCE } {
        items.sort();
        return Ok(());
    }
    let middle = items.len() / 2;
    sort(&mut items[..middle], limits)?;
    sort(&mut items[middle..], limits)?;
    let first_half: Vec<Value> = items[..middle].iter_mut().map(std::mem::take).collect();
    let (mut written, mut next) = (0, middle);
    for item in first_half {
        while limits.check().map(|()| items.get(next).is_some_and(|other| *other < item))? {
            items.swap(written, next);
            written += 1;
            next += 1;
        }
        items[written] = item;
        written += 1;
    }
    Ok(())
}
