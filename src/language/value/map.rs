//! Maps: a set of keys, and a list that holds each key's value at the key's entry.

use std::fmt;
use std::sync::Arc;

use super::set::Inserted;
use super::{List, Packing, Set, Value};
use crate::base::{Fallible, Limits};

/// The values come first, where native code reads them as it does a list.
#[repr(C)]
#[derive(Clone, Default)]
pub struct Map {
    values: List,
    keys: Set,
}

impl Map {
    #[inline]
    pub fn len(&self) -> usize {
        self.values.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    #[inline]
    pub fn keys(&self) -> &Set {
        &self.keys
    }

    /// The values by entry, which is in no particular order.
    #[inline]
    pub fn values(&self) -> &List {
        &self.values
    }

    /// The values, whose number must stay as it is.
    #[inline]
    pub fn values_mut(&mut self) -> &mut List {
        &mut self.values
    }

    #[inline]
    pub fn get(&self, key: &Value) -> Option<Value> {
        self.values.get(self.keys.find(key)?)
    }

    pub fn pair(&self, entry: usize) -> (Value, Value) {
        (self.keys.members().item(entry).into_owned(), self.values.item(entry).into_owned())
    }

    /// The keys in ascending order, with their values.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Value, Value)> + '_ {
        self.keys.entries().map(|entry| self.pair(entry))
    }

    /// The map to change, which is copied first if it has other owners.
    #[inline]
    pub fn unshared<'m>(map: &'m mut Arc<Map>, limits: &Limits) -> Fallible<&'m mut Map> {
        if Arc::strong_count(map) > 1 {
            limits.reserve(map.keys.bytes() + map.len() * map.values.item_bytes(), 1)?;
        }
        Ok(Arc::make_mut(map))
    }

    #[inline]
    fn make_room(&mut self, limits: &Limits) -> Fallible<()> {
        self.keys.make_room(limits)?;
        if self.is_empty() { Ok(()) } else { self.values.reserve(1, limits) }
    }

    #[inline]
    fn put(&mut self, (entry, is_new): Inserted, value: Value) {
        if is_new { self.values.push(value) } else { self.values.set(entry, value) }
    }

    pub fn insert(&mut self, key: Value, value: Value, limits: &Limits) -> Fallible<()> {
        self.make_room(limits)?;
        let inserted = self.keys.add(key);
        self.put(inserted, value);
        Ok(())
    }

    /// Inserts a packed key with any value.
    #[inline]
    pub fn insert_at_words(
        &mut self,
        packing: &'static Packing,
        key: &[i64],
        value: Value,
        limits: &Limits,
    ) -> Fallible<()> {
        self.make_room(limits)?;
        let inserted = self.keys.add_words(packing, key);
        self.put(inserted, value);
        Ok(())
    }

    /// Inserts a packed key with a packed value.
    #[inline]
    pub fn insert_words(
        &mut self,
        key_packing: &'static Packing,
        key: &[i64],
        value_packing: &'static Packing,
        value: &[i64],
        limits: &Limits,
    ) -> Fallible<()> {
        self.make_room(limits)?;
        match self.keys.add_words(key_packing, key) {
            (_, true) => self.values.push_words(value_packing, value),
            (entry, false) => self.values.set_words(entry, value),
        }
        Ok(())
    }

    /// Inserts the key and the value that `other` has at `entry`.
    pub fn insert_from(&mut self, other: &Map, entry: usize, limits: &Limits) -> Fallible<()> {
        let (keys, values) = (other.keys.members(), &other.values);
        match (keys.packing(), values.packing()) {
            (Some(key), Some(value)) => self.insert_words(key, keys.words(entry), value, values.words(entry), limits),
            (Some(key), None) => self.insert_at_words(key, keys.words(entry), values.item(entry).into_owned(), limits),
            (None, _) => self.insert(keys.item(entry).into_owned(), values.item(entry).into_owned(), limits),
        }
    }

    #[inline]
    pub fn remove_entry(&mut self, entry: usize) {
        self.keys.remove_entry(entry);
        self.values.swap_remove(entry);
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

/// A later key replaces an earlier one.
impl FromIterator<(Value, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Value, Value)>>(pairs: I) -> Map {
        let mut map = Map::default();
        for (key, value) in pairs {
            let inserted = map.keys.add(key);
            map.put(inserted, value);
        }
        map
    }
}

impl From<Map> for Value {
    fn from(map: Map) -> Value {
        Value::Map(Arc::new(map))
    }
}
