//! The hashes by which sets, maps and memo tables find their keys, and the index that they are looked up in.
//!
//! Unlike `Hash`, these read a key to its end, since keys often differ only there. They are never shown or stored.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::packing::INT;
use super::{List, Value};
use crate::base::{Diagnostic, Fallible, Limits, ask_for_huge_pages, grouped};

/// The most keys in one index.
const MAX_KEYS: usize = 1 << 31;

/// Keys that differ only in this many low bits of their last word get neighbouring slots, so that a walk over a grid or
/// a range of numbers misses the cache less often.
const NEIGHBOUR_BITS: u32 = 3;
/// The step from one probe to the next. It clears a run of neighbours, and is odd so that it reaches every slot.
const STRIDE: usize = 9;
/// `STRIDE * INVERSE_STRIDE` is 1, modulo 2^32.
const INVERSE_STRIDE: usize = 0x38E3_8E39;
const FEWEST_SLOTS: usize = 32;

/// A domain, which equals the list of its members, may be too long to walk. So longer lists of lists are hashed by
/// their length and their start.
const HASHED_ITEMS: usize = 1 << 14;

#[inline]
fn mix(state: u64, word: u64) -> u64 {
    let product = u128::from(state ^ word ^ 0x243F_6A88_85A3_08D3) * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}

#[inline]
pub fn hash_words(words: &[i64]) -> u32 {
    let Some((last, others)) = words.split_last() else { return 0 };
    let state = others.iter().fold(0, |state, word| mix(state, *word as u64));
    let group = mix(mix(state, (last >> NEIGHBOUR_BITS) as u64), 0);
    (group as u32).wrapping_add(*last as u32 % (1 << NEIGHBOUR_BITS))
}

pub fn hash_value(value: &Value) -> u32 {
    mix(digest(value, &mut FxHashMap::default()), 0) as u32
}

/// `known` holds the digests of large parts that have several owners, by address, so that each is read once.
fn digest(value: &Value, known: &mut FxHashMap<usize, u64>) -> u64 {
    let shared = match value {
        Value::List(list) if list.len() > 16 || list.packing().is_none() => address_if_shared(list),
        Value::Set(set) => address_if_shared(set),
        Value::Map(map) => address_if_shared(map),
        Value::String(text) if text.len() > 256 => address_if_shared(text),
        _ => None,
    };
    if let Some(digest) = shared.and_then(|address| known.get(&address)) {
        return *digest;
    }
    let found = match value {
        Value::Tuple(_) | Value::Record(_) => {
            value.as_tuple().iter().fold(0, |state, item| mix(state, digest(item, known)))
        }
        Value::List(_) | Value::Range(_) | Value::Domain(_) if value.item_count() == Some(0) => 0,
        Value::List(list) if list.packing().is_some() => digest_packed(list),
        Value::Range(range) => digest_run(*range.start(), *range.end()),
        Value::List(list) => {
            let start = list.unpacked().iter().take(HASHED_ITEMS);
            start.fold(list.len() as u64, |state, item| mix(state, digest(item, known)))
        }
        Value::Domain(domain) => domain.size().map_or(0, |size| {
            domain.members().take(HASHED_ITEMS).fold(size as u64, |state, item| mix(state, digest(&item, known)))
        }),
        // A sum does not depend on the order of the entries.
        Value::Set(set) => {
            (0..set.len()).fold(0, |sum: u64, entry| sum.wrapping_add(mix(1, digest_item(set.members(), entry, known))))
        }
        Value::Map(map) => (0..map.len()).fold(0, |sum: u64, entry| {
            let key = mix(1, digest_item(map.keys().members(), entry, known));
            sum.wrapping_add(mix(key, digest_item(map.values(), entry, known)))
        }),
        _ => FxBuildHasher.hash_one(value),
    };
    known.extend(shared.map(|address| (address, found)));
    found
}

fn address_if_shared<T>(part: &Arc<T>) -> Option<usize> {
    (Arc::strong_count(part) > 1).then(|| Arc::as_ptr(part).addr())
}

fn digest_item(list: &List, place: usize, known: &mut FxHashMap<usize, u64>) -> u64 {
    match list.unpacked().get(place) {
        Some(item) => digest(item, known),
        None => digest_words(list.words(place)),
    }
}

fn digest_packed(list: &List) -> u64 {
    let Some((packing, words)) = list.as_words() else { return FxBuildHasher.hash_one(list.as_bools()) };
    // It may equal a range.
    let is_run = packing.is(&INT) && words.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
    if is_run { digest_run(words[0], words[words.len() - 1]) } else { digest_words(words) }
}

fn digest_run(first: i64, last: i64) -> u64 {
    mix(mix(1, first as u64), last as u64)
}

fn digest_words(words: &[i64]) -> u64 {
    // The least Int has the bits of -0.0, which equals 0.0.
    words.iter().fold(0, |state, word| mix(state, if *word == i64::MIN { 0 } else { *word as u64 }))
}

/// From hashes to the numbers of entries, whose keys are kept elsewhere. It is open-addressed, and at most 5/8 full.
#[derive(Clone, Debug, Default)]
pub struct HashIndex {
    /// Zero, or a hash in the high half and one more than an entry in the low. Their number is 0 or a power of two.
    slots: Vec<u64>,
}

#[inline]
fn slot_of(hash: u32, entry: usize) -> u64 {
    u64::from(hash) << 32 | (entry as u64 + 1)
}

fn slots_for(keys: usize) -> usize {
    (keys * 8).div_ceil(5).next_power_of_two().max(FEWEST_SLOTS)
}

impl HashIndex {
    #[inline]
    pub fn is_built(&self) -> bool {
        !self.slots.is_empty()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.slots[..])
    }

    #[inline]
    pub fn find(&self, hash: u32, mut is_match: impl FnMut(usize) -> bool) -> Option<usize> {
        let mask = self.slots.len().checked_sub(1)?;
        let mut place = hash as usize;
        loop {
            let slot = self.slots[place & mask];
            let entry = (slot as u32).checked_sub(1)? as usize;
            if (slot >> 32) as u32 == hash && is_match(entry) {
                return Some(entry);
            }
            place = place.wrapping_add(STRIDE);
        }
    }

    /// Fails unless the index can grow to hold `keys` keys.
    #[inline]
    pub fn check_room(&self, keys: usize, limits: &Limits) -> Fallible<()> {
        if keys > MAX_KEYS {
            return Err(Diagnostic::limit(format!("a set or a map cannot have more than {} keys", grouped(MAX_KEYS))));
        }
        if self.is_too_small_for(keys) { limits.reserve(slots_for(keys), size_of::<u64>()) } else { Ok(()) }
    }

    #[inline]
    fn is_too_small_for(&self, keys: usize) -> bool {
        keys * 8 > self.slots.len() * 5
    }

    /// Adds the next entry, whose number is that of those before it.
    #[inline]
    pub fn add(&mut self, hash: u32, entry: usize) {
        if self.is_too_small_for(entry + 1) {
            self.resize(slots_for(entry + 1));
        }
        let place = self.place_of(hash, 0);
        self.slots[place] = slot_of(hash, entry);
    }

    #[cold]
    fn resize(&mut self, count: usize) {
        let mut slots = vec![0; count];
        ask_for_huge_pages(&mut slots);
        for slot in std::mem::replace(&mut self.slots, slots).into_iter().filter(|slot| *slot != 0) {
            let place = self.place_of((slot >> 32) as u32, 0);
            self.slots[place] = slot;
        }
    }

    /// The first place among the probes for `hash` that holds `slot`. There must be one.
    #[inline]
    fn place_of(&self, hash: u32, slot: u64) -> usize {
        let mask = self.slots.len() - 1;
        let mut place = hash as usize & mask;
        while self.slots[place] != slot {
            place = (place + STRIDE) & mask;
        }
        place
    }

    #[inline]
    pub fn renumber(&mut self, hash: u32, from: usize, to: usize) {
        let place = self.place_of(hash, slot_of(hash, from));
        self.slots[place] = slot_of(hash, to);
    }

    /// Removes an entry, which leaves `keys` others. Later probes move back into the gap, so no trace remains.
    #[inline]
    pub fn remove(&mut self, hash: u32, entry: usize, keys: usize) {
        let mask = self.slots.len() - 1;
        let probes = |from: usize, to: usize| to.wrapping_sub(from).wrapping_mul(INVERSE_STRIDE) & mask;
        let mut gap = self.place_of(hash, slot_of(hash, entry));
        let mut next = (gap + STRIDE) & mask;
        while self.slots[next] != 0 {
            if probes((self.slots[next] >> 32) as usize, next) >= probes(gap, next) {
                self.slots[gap] = self.slots[next];
                gap = next;
            }
            next = (next + STRIDE) & mask;
        }
        self.slots[gap] = 0;
        if self.slots.len() > 16 * keys + 4 * FEWEST_SLOTS {
            self.resize(slots_for(2 * keys));
        }
    }
}
