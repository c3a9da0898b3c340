//! The moves that lead into each state, in about one word for each state.
//!
//! A specialist's program takes moves back instead of storing them. This learns to do so: a move adds some *difference*
//! to a state's words, and where pieces step about a board the same few differences come again and again. The first 64
//! that are met get a bit each, and a state keeps the bits of those that lead into it. Subtracting one gives the parent.
//! Any other move is stored in a list.

use super::NONE;
use super::numbering::Numbering;
use crate::base::{Diagnostic, Fallible, grouped};

/// The size of the table that finds a difference by its hash. Three quarters of it stay empty.
const SLOTS: usize = 256;

pub struct Parents {
    differences: Vec<Box<[u64]>>,
    /// One more than the number of a difference, or 0.
    slots: [u8; SLOTS],
    /// For each state, the numbers of the differences that lead into it.
    masks: Vec<u64>,
    /// For each state, the place of its latest move in `listed`.
    latest: Vec<u32>,
    /// A parent, and the place of the same child's move before this one.
    listed: Vec<(u32, u32)>,
    words: Vec<u64>,
}

impl Default for Parents {
    fn default() -> Parents {
        Parents {
            differences: Vec::new(),
            slots: [0; SLOTS],
            masks: Vec::new(),
            latest: Vec::new(),
            listed: Vec::new(),
            words: Vec::new(),
        }
    }
}

impl Parents {
    /// Notes a move from the state `parent`, whose words are `from`, to `child`. Says whether [`Parents::for_each`]
    /// will give it: a second move between the same two states may be left out.
    #[inline(always)]
    pub fn add(&mut self, parent: usize, from: &[u64], child: usize, to: &[u64]) -> Fallible<bool> {
        if let Some(bit) = self.bit_of(from, to) {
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

    #[inline(always)]
    fn bit_of(&mut self, from: &[u64], to: &[u64]) -> Option<u64> {
        const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
        if from.len() != to.len() {
            return None;
        }
        let difference = || to.iter().zip(from).map(|(to, from)| to.wrapping_sub(*from));
        let hash = difference().fold(0, |hash: u64, word| (hash.rotate_left(5) ^ word).wrapping_mul(SPREAD));
        let mut slot = (hash >> (u64::BITS - SLOTS.ilog2())) as usize;
        while let Some(number) = self.slots[slot].checked_sub(1) {
            let known = &self.differences[number as usize];
            if known.len() == to.len() && known.iter().zip(difference()).all(|(known, word)| *known == word) {
                return Some(1 << number);
            }
            slot = (slot + 1) % SLOTS;
        }
        let bit = 1u64.checked_shl(self.differences.len() as u32)?;
        self.differences.push(difference().collect());
        self.slots[slot] = self.differences.len() as u8;
        Some(bit)
    }

    /// Visits the parents of `child`, perhaps without those that `states` has retired.
    #[inline(always)]
    pub fn for_each(&mut self, child: usize, states: &Numbering, mut visit: impl FnMut(usize)) {
        let state = states.get(child);
        self.words.resize(state.len(), 0);
        let mut mask = self.masks.get(child).copied().unwrap_or(0);
        while mask != 0 {
            let difference = &self.differences[mask.trailing_zeros() as usize];
            mask &= mask - 1;
            match (state, &difference[..]) {
                ([word], [added]) => states.number(&[word.wrapping_sub(*added)]).into_iter().for_each(&mut visit),
                _ => {
                    let words = self.words.iter_mut().zip(state.iter().zip(difference));
                    words.for_each(|(before, (word, added))| *before = word.wrapping_sub(*added));
                    states.number(&self.words).into_iter().for_each(&mut visit);
                }
            }
        }
        let mut place = self.latest.get(child).copied().unwrap_or(NONE);
        while let Some(&(parent, earlier)) = self.listed.get(place as usize) {
            visit(parent as usize);
            place = earlier;
        }
    }
}
