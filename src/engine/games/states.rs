//! A set of states that numbers them in order of arrival and keeps their words in one block.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Debug, Default)]
pub struct StateSet {
    numbers: HashTable<u32>,
    words: Vec<u64>,
    ends: Vec<usize>,
}

fn slice<'a>(words: &'a [u64], ends: &[usize], number: usize) -> &'a [u64] {
    &words[number.checked_sub(1).map_or(0, |previous| ends[previous])..ends[number]]
}

/// The hasher's low bits ignore the high bits of a word, where bitboards differ, so they are folded down.
fn hash(state: &[u64]) -> u64 {
    state.iter().fold(0, |hash, word| FxBuildHasher.hash_one((hash, word ^ (word >> 32))))
}

impl StateSet {
    /// The most states that can be numbered.
    pub const CAPACITY: usize = u32::MAX as usize;
    /// About what a state costs beyond its words.
    pub const OVERHEAD_BYTES: usize = 20;

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, number: usize) -> &[u64] {
        slice(&self.words, &self.ends, number)
    }

    pub fn find(&self, state: &[u64]) -> Option<usize> {
        self.numbers.find(hash(state), |&number| self.get(number as usize) == state).map(|&number| number as usize)
    }

    /// The number of `state`, and whether it is new.
    pub fn insert(&mut self, state: &[u64]) -> (usize, bool) {
        let StateSet { numbers, words, ends } = self;
        let get = |&number: &u32| slice(words, ends, number as usize);
        match numbers.entry(hash(state), |number| get(number) == state, |number| hash(get(number))) {
            Entry::Occupied(entry) => (*entry.get() as usize, false),
            Entry::Vacant(entry) => {
                entry.insert(ends.len() as u32);
                words.extend_from_slice(state);
                ends.push(words.len());
                (ends.len() - 1, true)
            }
        }
    }
}
