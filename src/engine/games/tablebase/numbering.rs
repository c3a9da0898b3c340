//! A set of states that finds them without hashing, where they differ in few bits.
//!
//! Three pieces on a chessboard and a turn make 19 bits. Those bits of a state, pushed together, are a place in an
//! array of the states' numbers. The bits that vary are learnt as states arrive, and the array is made again for each
//! new one. While it would be too sparse there is none, and the states are hashed.

use crate::base::{Fallible, Limits};
use crate::engine::StateSet;

/// The array may have this many places for each state. Up to `SMALL_PLACES` it may have `SMALL_SPARSITY` for each.
const SPARSITY: usize = 4;
const SMALL_PLACES: usize = 1 << 20;
const SMALL_SPARSITY: usize = 1 << 8;

/// Bits that vary, side by side in one word.
struct Run {
    word: usize,
    shift: u32,
    length: u32,
}

#[derive(Default)]
pub struct Numbering {
    pub states: StateSet,
    /// Each word of the first state, and the bits in which another has differed from it.
    words: Vec<(u64, u64)>,
    /// How many bits that is. It is as many as can be once two states have differed in length.
    bits: u32,
    runs: Vec<Run>,
    /// One more than the number of the state at each place, or 0. It is empty while states are hashed.
    numbers: Vec<u32>,
    /// A bit for each place, which stays in the cache where the numbers do not.
    retired: Vec<u64>,
}

impl Numbering {
    pub fn len(&self) -> usize {
        self.states.len()
    }

    #[inline]
    pub fn get(&self, number: usize) -> &[u64] {
        self.states.get(number)
    }

    #[inline(always)]
    fn place(&self, state: &[u64]) -> usize {
        let push = |place: usize, run: &Run| {
            place << run.length | (state[run.word] >> run.shift) as usize & !(!0 << run.length)
        };
        self.runs.iter().fold(0, push)
    }

    #[inline(always)]
    fn has_no_new_bit(&self, state: &[u64]) -> bool {
        state.len() == self.words.len()
            && state.iter().zip(&self.words).all(|(word, (first, varying))| (word ^ first) & !varying == 0)
    }

    /// The number of a state that is here. For one that has been retired it may give none.
    #[inline(always)]
    pub fn number(&self, state: &[u64]) -> Option<usize> {
        if self.numbers.is_empty() {
            return self.states.find(state);
        }
        let place = self.place(state);
        (self.retired[place / 64] >> (place % 64) & 1 == 0).then(|| self.numbers[place] as usize - 1)
    }

    /// Says that a state's number will not be needed again.
    pub fn retire(&mut self, number: usize) {
        if !self.numbers.is_empty() {
            let place = self.place(self.get(number));
            self.retired[place / 64] |= 1 << (place % 64);
        }
    }

    /// The number of `state`, which is added if it is new.
    #[inline(always)]
    pub fn insert(&mut self, state: &[u64], limits: &Limits) -> Fallible<usize> {
        if !self.numbers.is_empty()
            && self.has_no_new_bit(state)
            && let Some(number) = self.numbers[self.place(state)].checked_sub(1)
        {
            return Ok(number as usize);
        }
        self.insert_hashed(state, limits)
    }

    #[inline(never)]
    fn insert_hashed(&mut self, state: &[u64], limits: &Limits) -> Fallible<usize> {
        let (number, is_new) = self.states.insert(state, limits)?;
        if !is_new {
            return Ok(number);
        }
        if number == 0 {
            self.words = state.iter().map(|&word| (word, 0)).collect();
        } else if !self.has_no_new_bit(state) {
            self.learn_bits(state);
        }
        let most_places = (SPARSITY * self.len()).max(SMALL_PLACES.min(SMALL_SPARSITY * self.len()));
        if !self.numbers.is_empty() {
            let place = self.place(state);
            self.numbers[place] = number as u32 + 1;
        } else if self.bits <= most_places.ilog2() {
            self.make_array(limits)?;
        }
        Ok(number)
    }

    fn learn_bits(&mut self, state: &[u64]) {
        self.numbers = Vec::new();
        if state.len() != self.words.len() || self.bits == u32::MAX {
            self.bits = u32::MAX;
            return;
        }
        self.words.iter_mut().zip(state).for_each(|((first, varying), word)| *varying |= word ^ *first);
        self.bits = self.words.iter().fold(0, |bits, (_, varying)| bits.saturating_add(varying.count_ones()));
    }

    #[cold]
    fn make_array(&mut self, limits: &Limits) -> Fallible<()> {
        limits.reserve(1 << self.bits, size_of::<u32>())?;
        self.runs.clear();
        for (word, &(_, mut left)) in self.words.iter().enumerate() {
            while left != 0 {
                let shift = left.trailing_zeros();
                let length = (left >> shift).trailing_ones();
                self.runs.push(Run { word, shift, length });
                left &= !(!(!0 << length) << shift);
            }
        }
        let mut numbers = vec![0; 1 << self.bits];
        (0..self.len()).for_each(|number| numbers[self.place(self.get(number))] = number as u32 + 1);
        self.retired = vec![0; numbers.len().div_ceil(64)];
        self.numbers = numbers;
        Ok(())
    }
}

#[test]
fn numbers_are_those_of_a_plain_set_however_the_bits_come_to_vary() {
    let limits = Limits::default();
    let shapes: [fn(u64) -> Vec<u64>; 4] = [
        |k| vec![7, (k % 64) << 58 | (k / 64)],
        |k| vec![k.wrapping_neg()],
        |k| vec![(k % 50) << 8, if k > 2000 { k << 20 } else { 0 }],
        |k| vec![k % 900; 1 + (k / 2500) as usize],
    ];
    for state in shapes {
        let (mut numbering, mut plain) = (Numbering::default(), StateSet::default());
        for k in (0..3000).flat_map(|k| [k, k / 2]) {
            let (number, _) = plain.insert(&state(k), &limits).unwrap();
            assert_eq!((numbering.insert(&state(k), &limits), numbering.number(&state(k))), (Ok(number), Some(number)));
        }
    }
}
