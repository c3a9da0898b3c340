//! Random choices that can be simplified one at a time.
//!
//! Each choice has a key, and gives its first alternative once that key is among the simplified. A part of a program
//! draws from a stream of its own, so simplifying within it, or all of it, leaves the other parts as they were.

use std::collections::HashSet;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

pub struct Choices {
    /// There is none in a part that is simplified as a whole.
    stream: Option<SplitMix64>,
    outer_streams: Vec<Option<SplitMix64>>,
    simplified: HashSet<u64>,
    /// The keys of those that could be simplified, the outer before the inner.
    pub made: Vec<u64>,
}

impl Choices {
    pub fn new(seed: u64, simplified: HashSet<u64>) -> Choices {
        let stream = Some(SplitMix64::seed_from_u64(seed));
        Choices { stream, outer_streams: Vec::new(), simplified, made: Vec::new() }
    }

    fn choose<T: Default + PartialEq>(&mut self, from_key: impl FnOnce(u64) -> T) -> T {
        let key = self.stream.as_mut().map(|stream| stream.random()).filter(|key| !self.simplified.contains(key));
        let chosen = key.map(from_key).unwrap_or_default();
        self.made.extend(key.filter(|_| chosen != T::default()));
        chosen
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.choose(|key| (key % count as u64) as usize)
    }

    pub fn chance(&mut self, percent: u64) -> bool {
        self.choose(|key| key % 100 < percent)
    }

    pub fn one_of<T: Clone>(&mut self, alternatives: &[T]) -> T {
        alternatives[self.below(alternatives.len())].clone()
    }

    pub fn open_part(&mut self) {
        let inner = self.choose(Some).map(SplitMix64::seed_from_u64);
        self.outer_streams.push(std::mem::replace(&mut self.stream, inner));
    }

    pub fn close_part(&mut self) {
        self.stream = self.outer_streams.pop().expect("a part is open");
    }
}
