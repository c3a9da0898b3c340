//! Numbers for slices, so that a position is stored once and compared in one step.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::base::{Diagnostic, Fallible};

/// Distinct slices, numbered from 0 in the order in which they were first seen.
#[derive(Debug)]
pub struct Interner<T> {
    items: Vec<T>,
    /// Slice `n` runs from `bounds[n]` to `bounds[n + 1]`.
    bounds: Vec<usize>,
    numbers: HashTable<u32>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Interner { items: Vec::new(), bounds: vec![0], numbers: HashTable::new() }
    }
}

impl<T: Copy + Eq + Hash> Interner<T> {
    /// Leaves a bit of each number free for a sign.
    pub const CAPACITY: usize = (1 << 31) - 1;

    pub fn count(&self) -> usize {
        self.numbers.len()
    }

    #[inline]
    pub fn get(&self, number: u32) -> &[T] {
        slice(&self.items, &self.bounds, number)
    }

    #[inline]
    pub fn find(&self, items: &[T]) -> Option<u32> {
        // Slices are short, and a loop beats a call to `memcmp`.
        let same = |known: &[T]| known.len() == items.len() && known.iter().zip(items).all(|(a, b)| a == b);
        self.numbers.find(FxBuildHasher.hash_one(items), |&number| same(self.get(number))).copied()
    }

    #[inline]
    pub fn intern(&mut self, items: &[T]) -> Fallible<u32> {
        self.find(items).map_or_else(|| self.insert(items), Ok)
    }

    fn insert(&mut self, items: &[T]) -> Fallible<u32> {
        if self.count() >= Self::CAPACITY {
            return Err(Diagnostic::limit(format!("there are more than {} positions", Self::CAPACITY)));
        }
        let number = self.count() as u32;
        self.items.extend_from_slice(items);
        self.bounds.push(self.items.len());
        let rehash = |&number: &u32| FxBuildHasher.hash_one(slice(&self.items, &self.bounds, number));
        self.numbers.insert_unique(FxBuildHasher.hash_one(items), number, rehash);
        Ok(number)
    }
}

#[inline]
fn slice<'a, T>(items: &'a [T], bounds: &[usize], number: u32) -> &'a [T] {
    &items[bounds[number as usize]..bounds[number as usize + 1]]
}
