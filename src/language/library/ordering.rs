//! Searching and sorting lists, in steps between which the work can be stopped.

use crate::base::{Fallible, Limits};
use crate::language::value::{List, Packing, Value, Words};

/// The most packed items that are sorted in one step, and the most other values, any one of which may be large.
const PACKED_SORTED_AT_ONCE: usize = 1 << 20;
const OTHERS_SORTED_AT_ONCE: usize = 32;

pub fn position(list: &List, wanted: &Value, limits: &Limits) -> Fallible<Option<usize>> {
    if let Some(truths) = list.as_bools() {
        return Ok(truths.iter().position(|truth| *truth == wanted.as_bool()));
    }
    if let Some((packing, words)) = list.as_words() {
        let mut packed = Words::default();
        return Ok(match wanted {
            _ if !packing.pack(wanted, &mut packed) => None,
            Value::Int(wanted) => words.iter().position(|word| word == wanted),
            _ => words.chunks(packing.width()).position(|item| packing.order(item, &packed[..item.len()]).is_eq()),
        });
    }
    let items = list.unpacked();
    for (place, item) in items.iter().enumerate() {
        limits.check()?;
        if item == wanted {
            return Ok(Some(place));
        }
    }
    Ok(None)
}

pub fn sorted(mut list: List, limits: &Limits) -> Fallible<List> {
    match list.as_words_mut() {
        Some((packing, words)) if packing.width() == 1 => sort_packed::<1>(packing, words, limits)?,
        Some((packing, words)) if packing.width() == 2 => sort_packed::<2>(packing, words, limits)?,
        Some((packing, words)) if packing.width() == 3 => sort_packed::<3>(packing, words, limits)?,
        _ => {
            let mut items = Value::from(list).stored(limits)?;
            sort(&mut items, limits)?;
            return Ok(items.into_iter().collect());
        }
    }
    Ok(list)
}

fn sort_packed<const WIDTH: usize>(packing: &Packing, words: &mut [i64], limits: &Limits) -> Fallible<()> {
    let items = words.as_chunks_mut::<WIDTH>().0;
    let rank = |item: &mut [i64; WIDTH]| *item = std::array::from_fn(|place| packing.rank(place, item[place]));
    items.iter_mut().for_each(rank);
    sort_ranks(items, limits)?;
    items.iter_mut().for_each(rank);
    Ok(())
}

fn sort_ranks<T: Ord>(items: &mut [T], limits: &Limits) -> Fallible<()> {
    limits.check()?;
    if items.len() <= PACKED_SORTED_AT_ONCE {
        items.sort_unstable();
        return Ok(());
    }
    let (lower, _, upper) = items.select_nth_unstable(items.len() / 2);
    sort_ranks(lower, limits)?;
    sort_ranks(upper, limits)
}

/// A stable sort. If it fails, the items are to be thrown away.
fn sort(items: &mut [Value], limits: &Limits) -> Fallible<()> {
    if items.len() <= OTHERS_SORTED_AT_ONCE {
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
