//! A set of states, numbered in the order in which they were added.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use crate::base::{Fallible, Limits};

/// States are numbered by `u32`, so a search must stop before it has more.
pub const MAX_STATES: u64 = 4_000_000_000;

#[derive(Debug)]
pub struct Store {
    states: States,
    numbers: HashTable<u32>,
}

#[derive(Debug)]
struct States {
    words: Vec<u64>,
    /// The length of every state, if they all have one.
    width: Option<usize>,
    /// Otherwise, where each begins, and then where the last ends.
    bounds: Vec<usize>,
}

impl States {
    #[inline]
    fn get(&self, number: u32) -> &[u64] {
        let number = number as usize;
        match self.width {
            Some(width) => &self.words[number * width..][..width],
            None => &self.words[self.bounds[number]..self.bounds[number + 1]],
        }
    }
}

impl Store {
    pub fn new(width: Option<usize>) -> Store {
        Store { states: States { words: Vec::new(), width, bounds: vec![0] }, numbers: HashTable::new() }
    }

    pub fn len(&self) -> u32 {
        self.numbers.len() as u32
    }

    #[inline]
    pub fn get(&self, number: u32) -> &[u64] {
        self.states.get(number)
    }

    pub fn contains(&self, state: &[u64]) -> bool {
        self.numbers.find(hash(state), |number| same(self.get(*number), state)).is_some()
    }

    /// The state's number, and whether it is new.
    #[inline]
    pub fn add(&mut self, state: &[u64], limits: &Limits) -> Fallible<(u32, bool)> {
        if self.numbers.len() == self.numbers.capacity() {
            self.grow(limits)?;
        }
        let (next, states) = (self.len(), &mut self.states);
        match self.numbers.entry(hash(state), |it| same(states.get(*it), state), |it| hash(states.get(*it))) {
            Entry::Occupied(known) => Ok((*known.get(), false)),
            Entry::Vacant(room) => {
                room.insert(next);
                states.words.extend_from_slice(state);
                if states.width.is_none() {
                    states.bounds.push(states.words.len());
                }
                Ok((next, true))
            }
        }
    }

    /// Builds a larger table from the states in order, which reads memory far better than moving the old one.
    #[cold]
    fn grow(&mut self, limits: &Limits) -> Fallible<()> {
        let count = self.len();
        let room = (2 * count as usize).max(1 << 10);
        self.numbers = HashTable::new();
        limits.reserve(room, 2 * size_of::<u32>())?;
        self.numbers = HashTable::with_capacity(room);
        for number in 0..count {
            self.numbers.insert_unique(hash(self.states.get(number)), number, |it| hash(self.states.get(*it)));
        }
        Ok(())
    }
}

#[inline]
fn hash(state: &[u64]) -> u64 {
    match state {
        [only] => FxBuildHasher.hash_one(only),
        _ => FxBuildHasher.hash_one(state),
    }
}

/// States are a word or two, for which a loop is quicker than a call of `memcmp`.
#[inline]
fn same(ours: &[u64], theirs: &[u64]) -> bool {
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| a == b)
}
