//! The moves that lead into each state, in about one word for each state.
//!
//! A specialist's program takes moves back instead of storing them. This learns to do so: a move adds some *difference*
//! to a state's words, and where pieces step about a board the same few differences come again and again. The first 64
//! that are met get a bit each, and a state keeps the bits of those that lead into it. Subtracting one gives the parent.
//! Any other move is stored in a list.

use super::NONE;
use crate::base::{Diagnostic, Fallible, Limits, grouped};
use crate::engine::StateSet;

#[derive(Default)]
pub struct Parents {
    differences: StateSet,
    /// For each state, the numbers of the differences that lead into it.
    masks: Vec<u64>,
    /// For each state, the place of its latest move in `listed`.
    latest: Vec<u32>,
    /// A parent, and the place of the same child's move before this one.
    listed: Vec<(u32, u32)>,
    words: Vec<u64>,
}

impl Parents {
    /// Notes a move from the state `parent`, whose words are `from`, to `child`. Says whether [`Parents::for_each`]
    /// will give it: a second move between the same two states may be left out.
    #[inline]
    pub fn add(&mut self, parent: usize, from: &[u64], child: usize, to: &[u64], limits: &Limits) -> Fallible<bool> {
        if let Some(bit) = self.bit_of(from, to, limits)? {
            if child >= self.masks.len() {
                self.masks.resize(child + 1, 0);
            }
            let is_new = self.masks[child] & bit == 0;
            self.masks[child] |= bit;
            return Ok(is_new);
        }
        if self.listed.len() == NONE as usize {
            return Err(Diagnostic::limit(format!("there are more than {} moves", grouped(NONE))));
        }
        if child >= self.latest.len() {
            self.latest.resize(child + 1, NONE);
        }
        let earlier = std::mem::replace(&mut self.latest[child], self.listed.len() as u32);
        self.listed.push((parent as u32, earlier));
        Ok(true)
    }

    #[inline]
    fn bit_of(&mut self, from: &[u64], to: &[u64], limits: &Limits) -> Fallible<Option<u64>> {
        if from.len() != to.len() {
            return Ok(None);
        }
        self.words.clear();
        self.words.extend(to.iter().zip(from).map(|(to, from)| to.wrapping_sub(*from)));
        let number = match self.differences.find(&self.words) {
            None if self.differences.len() < u64::BITS as usize => {
                Some(self.differences.insert(&self.words, limits)?.0)
            }
            found => found,
        };
        Ok(number.map(|number| 1 << number))
    }

    #[inline]
    pub fn for_each(&mut self, child: usize, states: &StateSet, mut visit: impl FnMut(usize)) {
        let state = states.get(child);
        let mut mask = self.masks.get(child).copied().unwrap_or(0);
        while mask != 0 {
            let difference = self.differences.get(mask.trailing_zeros() as usize);
            mask &= mask - 1;
            self.words.clear();
            self.words.extend(state.iter().zip(difference).map(|(word, added)| word.wrapping_sub(*added)));
            visit(states.find(&self.words).expect("a move that was made can be taken back"));
        }
        let mut place = self.latest.get(child).copied().unwrap_or(NONE);
        while let Some(&(parent, earlier)) = self.listed.get(place as usize) {
            visit(parent as usize);
            place = earlier;
        }
    }
}
