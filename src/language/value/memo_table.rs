//! What one `memo fn` has computed, by its arguments.
//!
//! A key is always words. An argument that cannot be packed is numbered, so `best(xs, i, j)` has a key of three words
//! and reads `xs` only when it is not the list of the call before. Each key lies beside its result, if that is packed.

use std::sync::Arc;

use super::hashing::{HashIndex, hash_words};
use super::{Packing, Set, Type, Value, Words};
use crate::base::{Fallible, Limits};

/// How many of the values that a parameter last had are known by their addresses.
const RECENT_VALUES: usize = 4;

/// Keys of one word below this need no hash, and neighbours among them share a line of the cache.
const MAX_DIRECT_KEY: i64 = 1 << 21;

pub struct MemoTable {
    parts: Vec<KeyPart>,
    /// How many of the parts come before the arguments.
    context: usize,
    key_width: usize,
    result: Option<&'static Packing>,
    record_width: usize,
    /// For each entry, its key and then its result.
    records: Vec<i64>,
    /// For each entry, its result if that is not packed.
    results: Vec<Value>,
    states: Vec<EntryState>,
    index: HashIndex,
    /// For each key that is one small number, one more than its entry, or zero. Such keys are not in the index.
    direct: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryState {
    Running,
    Known,
    /// It has not begun, or it failed.
    Unknown,
}

enum KeyPart {
    Packed(&'static Packing),
    Numbered(Box<Numbering>),
}

#[derive(Default)]
struct Numbering {
    values: Set,
    recent: Vec<(Value, i64)>,
}

impl Numbering {
    fn number(&mut self, value: &Value, limits: &Limits) -> Fallible<i64> {
        // A state variable may not be set.
        if matches!(value, Value::Unit) {
            return Ok(-1);
        }
        let address = |value: &Value| match value {
            Value::String(text) => Some(Arc::as_ptr(text).addr()),
            Value::Tuple(items) => Some(Arc::as_ptr(items).addr()),
            Value::Record(record) => Some(Arc::as_ptr(record).addr()),
            other => other.address(),
        };
        let Some(wanted) = address(value) else { return Ok(self.values.insert(value.clone(), limits)? as i64) };
        match self.recent.iter().position(|(known, _)| address(known) == Some(wanted)) {
            Some(place) => self.recent[..=place].rotate_right(1),
            None => {
                let number = self.values.insert(value.clone(), limits)? as i64;
                self.recent.truncate(RECENT_VALUES - 1);
                self.recent.insert(0, (value.clone(), number));
            }
        }
        Ok(self.recent[0].1)
    }
}

impl MemoTable {
    /// A key is made of `context` values of any type, and then the arguments.
    pub fn new(context: usize, parameters: &[Type], result: &Type) -> MemoTable {
        let packings = std::iter::repeat_n(None, context).chain(parameters.iter().map(Packing::of_type));
        let parts: Vec<KeyPart> = packings
            .map(|packing| packing.map_or_else(|| KeyPart::Numbered(Box::default()), KeyPart::Packed))
            .collect();
        let key_width = parts.iter().map(KeyPart::width).sum();
        let result = Packing::of_type(result);
        MemoTable {
            parts,
            context,
            key_width,
            result,
            record_width: key_width + result.map_or(0, Packing::width),
            records: Vec::new(),
            results: Vec::new(),
            states: Vec::new(),
            index: HashIndex::default(),
            direct: Vec::new(),
        }
    }

    /// Appends the key of these values.
    pub fn write_key<'v>(
        &mut self,
        values: impl Iterator<Item = &'v Value>,
        key: &mut Vec<i64>,
        limits: &Limits,
    ) -> Fallible<()> {
        for (part, value) in self.parts.iter_mut().zip(values) {
            match part {
                KeyPart::Numbered(numbering) => key.push(numbering.number(value, limits)?),
                KeyPart::Packed(packing) => key.extend_from_slice(&packed(packing, value)[..packing.width()]),
            }
        }
        Ok(())
    }

    /// The arguments of an entry's call.
    pub fn arguments(&self, entry: usize) -> Vec<Value> {
        let mut words = &self.records[entry * self.record_width..];
        let read = |part: &KeyPart| {
            let value = match part {
                KeyPart::Packed(packing) => packing.unpack(words),
                KeyPart::Numbered(numbering) => numbering.values.members().get(words[0] as usize).unwrap_or_default(),
            };
            words = &words[part.width()..];
            value
        };
        self.parts.iter().map(read).collect::<Vec<_>>().split_off(self.context)
    }

    /// The entry of a key, which is added if it has none.
    #[inline]
    pub fn entry(&mut self, key: &[i64], limits: &Limits) -> Fallible<usize> {
        if let [number @ 0..MAX_DIRECT_KEY] = *key {
            return self.direct_entry(number as usize, limits);
        }
        let hash = hash_words(key);
        let is_match = |entry: usize| self.records[entry * self.record_width..].iter().zip(key).all(|(a, b)| a == b);
        if let Some(entry) = self.index.find(hash, is_match) {
            return Ok(entry);
        }
        self.index.check_room(self.states.len() + 1, limits)?;
        let entry = self.add_entry(key, limits)?;
        self.index.add(hash, entry);
        Ok(entry)
    }

    #[inline]
    fn direct_entry(&mut self, number: usize, limits: &Limits) -> Fallible<usize> {
        if number >= self.direct.len() {
            // Zeros that are never touched take no memory.
            let mut longer = vec![0; (number + 1).next_power_of_two()];
            self.direct
                .iter()
                .enumerate()
                .filter(|(_, entry)| **entry != 0)
                .for_each(|(key, entry)| longer[key] = *entry);
            self.direct = longer;
        }
        if self.direct[number] == 0 {
            self.direct[number] = self.add_entry(&[number as i64], limits)? as u32 + 1;
        }
        Ok(self.direct[number] as usize - 1)
    }

    #[inline]
    fn add_entry(&mut self, key: &[i64], limits: &Limits) -> Fallible<usize> {
        let entry = self.states.len();
        if entry == self.states.capacity() {
            limits.reserve(entry, self.record_width * size_of::<i64>())?;
        }
        self.states.push(EntryState::Unknown);
        key.iter().for_each(|word| self.records.push(*word));
        (self.key_width..self.record_width).for_each(|_| self.records.push(0));
        if self.result.is_none() {
            self.results.push(Value::Unit);
        }
        Ok(entry)
    }

    #[inline]
    pub fn state_mut(&mut self, entry: usize) -> &mut EntryState {
        &mut self.states[entry]
    }

    #[inline]
    pub fn result_words(&self, entry: usize) -> &[i64] {
        &self.records[entry * self.record_width..][self.key_width..self.record_width]
    }

    #[inline]
    pub fn result(&self, entry: usize) -> Value {
        self.result.map_or_else(|| self.results[entry].clone(), |packing| packing.unpack(self.result_words(entry)))
    }

    #[inline]
    pub fn set_result_words(&mut self, entry: usize, result: &[i64]) {
        let start = entry * self.record_width + self.key_width;
        self.records[start..].iter_mut().zip(result).for_each(|(slot, word)| *slot = *word);
        self.states[entry] = EntryState::Known;
    }

    pub fn set_result(&mut self, entry: usize, result: &Value) {
        match self.result {
            Some(packing) => self.set_result_words(entry, &packed(packing, result)[..packing.width()]),
            None => (self.results[entry], self.states[entry]) = (result.clone(), EntryState::Known),
        }
    }
}

impl KeyPart {
    fn width(&self) -> usize {
        if let KeyPart::Packed(packing) = self { packing.width() } else { 1 }
    }
}

#[inline]
fn packed(packing: &Packing, value: &Value) -> Words {
    let mut words = Words::default();
    if !packing.pack(value, &mut words) {
        value.mistyped("a memo table");
    }
    words
}
