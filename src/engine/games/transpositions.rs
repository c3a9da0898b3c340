//! Alpha-beta's transposition table. It keeps whole keys, so a hit is never a coincidence.
//!
//! A value is reused only at the depth at which it was found. A deeper one might be a better guess, but it would
//! not be the value that minimax gives. For the same reason `key`, which promises equal *true* values, is used only
//! when there is no depth limit.

use smallvec::SmallVec;

use super::record::Relation;
use super::score::{Judged, Score};
use super::walk::{UNLIMITED, Walk};
use crate::base::Fallible;
use crate::engine::StateSet;

/// About what a key costs beyond its words.
const KEY_OVERHEAD_BYTES: usize = 20;
/// However large the table may be, it stays well within what a `StateSet` can number.
const MAX_ENTRIES: usize = 1 << 29;

pub struct TableValue<V> {
    pub judged: Judged<V>,
    pub relation: Relation,
}

impl<V: Score> TableValue<V> {
    /// Whether every value that this allows is above every value that `other` allows.
    fn exceeds(&self, other: &TableValue<V>) -> bool {
        self.relation != Relation::AtMost
            && other.relation != Relation::AtLeast
            && self.judged.value.beats(&other.judged.value, 0)
    }
}

struct Entry<V> {
    by_depth: SmallVec<[(i32, TableValue<V>); 1]>,
    best_move: Option<u32>,
}

pub struct Transpositions<V> {
    keys: StateSet,
    entries: Vec<Entry<V>>,
    key: Vec<u64>,
    trusts_key: bool,
    /// The table takes no more states once this is used up.
    bytes_left: usize,
}

impl<V: Score> Transpositions<V> {
    pub fn new(bytes: usize, trusts_key: bool) -> Transpositions<V> {
        Transpositions {
            keys: StateSet::default(),
            entries: Vec::new(),
            key: Vec::new(),
            trusts_key,
            bytes_left: bytes,
        }
    }

    /// The place for `state`, unless it is new and the table is full.
    pub fn slot(&mut self, walk: &mut Walk<V>, state: &[u64], depth: i32) -> Fallible<Option<usize>> {
        let mut key = state;
        if depth == UNLIMITED && self.trusts_key {
            self.key.clear();
            walk.game.key(state, &mut self.key)?;
            key = &self.key;
        }
        if self.bytes_left == 0 || self.entries.len() == MAX_ENTRIES {
            return Ok(self.keys.find(key));
        }
        let (slot, is_new) = self.keys.insert(key, &walk.limits)?;
        if is_new {
            let bytes = size_of::<Entry<V>>() + size_of_val(key) + KEY_OVERHEAD_BYTES;
            self.bytes_left = self.bytes_left.saturating_sub(bytes);
            self.entries.push(Entry { by_depth: SmallVec::new(), best_move: None });
        }
        Ok(Some(slot))
    }

    pub fn value(&self, slot: usize, depth: i32) -> Option<&TableValue<V>> {
        self.entries[slot].by_depth.iter().find(|(found_at, _)| *found_at == depth).map(|(_, known)| known)
    }

    pub fn best_move(&self, slot: usize) -> Option<usize> {
        self.entries[slot].best_move.map(|ordinal| ordinal as usize)
    }

    /// Gives false if the table knew something else, which cannot be true as well.
    pub fn store(&mut self, slot: usize, depth: i32, known: TableValue<V>, best_move: Option<usize>) -> bool {
        let is_consistent = self.value(slot, depth).is_none_or(|old| !old.exceeds(&known) && !known.exceeds(old));
        let entry = &mut self.entries[slot];
        entry.by_depth.retain(|(found_at, _)| *found_at != depth);
        if self.bytes_left == 0 {
            entry.by_depth.pop();
        } else if !entry.by_depth.is_empty() {
            self.bytes_left = self.bytes_left.saturating_sub(2 * size_of::<(i32, TableValue<V>)>());
        }
        entry.by_depth.push((depth, known));
        entry.best_move = best_move.map(|ordinal| ordinal as u32);
        is_consistent
    }
}
