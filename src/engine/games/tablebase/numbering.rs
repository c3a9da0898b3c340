//! A set of states that finds them without hashing, where they differ in few bits.
//!
//! Three pieces on a chessboard and a turn make 19 bits. Those bits of a state, pushed together, are a place in an
//! array of the states' numbers. The bits that vary are learnt as states arrive, and the array is made again for each
//! new one. While it would be too sparse there is none, and the states are hashed.

use super::NONE;
use crate::base::{Fallible, Limits};
use crate::engine::StateSet;

/// The array may have this many places for each state. Up to `SMALL_PLACES` it may have `SMALL_SPARSITY` for each.
const SPARSITY: usize = 4;
const SMALL_PLACES: usize = 1 << 20;
const SMALL_SPARSITY: usize = 1 << 8;
/// States of more words than this are always hashed, and so are those that differ in more bits.
const MAX_WORDS: usize = 16;
const MAX_BITS: u32 = 30;
/// Marks the place of a state that differs from the first in a bit that has none. It lies beyond the array.
const NEW_BIT: u32 = 1 << 31;

/// States, numbered in order of arrival. They are in `array` if there is one, and otherwise in `hashed`.
#[derive(Debug, Default)]
pub struct Numbering {
    hashed: StateSet,
    array: Option<Array>,
    /// Each word of the first state, and the bits in which another has differed from it. It is empty if no array will do.
    varying: Vec<(u64, u64)>,
}

#[derive(Debug)]
struct Array {
    /// The words of all the states, each of which has as many as there are `gatherers`.
    words: Vec<u64>,
    len: usize,
    gatherers: Vec<Gatherer>,
    /// One more than the number of the state at each place, or 0.
    numbers: Vec<u32>,
    /// A bit for each place, which stays in the cache where the numbers do not.
    retired: Vec<u64>,
}

/// What one word of a state adds to its place, looked up by each byte in which it differs from the `first` state's.
#[derive(Debug)]
struct Gatherer {
    first: u64,
    bytes: [[u32; 256]; 8],
}

impl Gatherer {
    /// `next_bit` is the first bit of a place that no word has yet.
    fn new((first, varying): (u64, u64), next_bit: &mut u32) -> Gatherer {
        let mut bytes = [[0; 256]; 8];
        for bit in 0..u64::BITS as usize {
            let varies = varying >> bit & 1 == 1;
            let part = if varies { 1 << *next_bit } else { NEW_BIT };
            *next_bit += u32::from(varies);
            let (without, with) = bytes[bit / 8].split_at_mut(1 << (bit % 8));
            with.iter_mut().zip(without).for_each(|(with, without)| *with = *without | part);
        }
        Gatherer { first, bytes }
    }

    #[inline(always)]
    fn gather(&self, word: u64) -> u32 {
        let changed = word ^ self.first;
        let part = |byte: usize| self.bytes[byte][(changed >> (8 * byte)) as u8 as usize];
        let low = part(0) | part(1) | part(2) | part(3);
        if changed >> 32 == 0 { low } else { low | part(4) | part(5) | part(6) | part(7) }
    }
}

impl Array {
    #[inline(always)]
    fn get(&self, number: usize) -> &[u64] {
        &self.words[number * self.gatherers.len()..][..self.gatherers.len()]
    }

    #[inline(always)]
    fn place(&self, state: &[u64]) -> usize {
        if state.len() != self.gatherers.len() {
            return NEW_BIT as usize;
        }
        state.iter().zip(&self.gatherers).fold(0, |place, (&word, gatherer)| place | gatherer.gather(word)) as usize
    }

    /// The number of `state`, or [`NONE`].
    #[inline(always)]
    fn number(&self, state: &[u64]) -> u32 {
        self.numbers.get(self.place(state)).map_or(NONE, |number| number.wrapping_sub(1))
    }
}

impl From<StateSet> for Numbering {
    fn from(hashed: StateSet) -> Numbering {
        Numbering { hashed, ..Numbering::default() }
    }
}

impl Numbering {
    #[inline]
    pub fn len(&self) -> usize {
        self.array.as_ref().map_or_else(|| self.hashed.len(), |array| array.len)
    }

    #[inline(always)]
    pub fn get(&self, number: usize) -> &[u64] {
        match &self.array {
            Some(array) => array.get(number),
            None => self.hashed.get(number),
        }
    }

    pub fn find(&self, state: &[u64]) -> Option<usize> {
        let Some(array) = &self.array else { return self.hashed.find(state) };
        Some(array.number(state)).filter(|&number| number != NONE).map(|number| number as usize)
    }

    /// Adds to `numbers` those of some states that are here, perhaps without the ones that have been retired.
    #[inline(always)]
    pub(super) fn open_numbers<'a>(&self, states: impl ExactSizeIterator<Item = &'a [u64]>, numbers: &mut Vec<u32>) {
        let Some(array) = &self.array else {
            return numbers.extend(states.filter_map(|state| self.hashed.find(state)).map(|number| number as u32));
        };
        let (first, mut kept) = (numbers.len(), 0);
        numbers.resize(first + states.len(), 0);
        // No branch depends on what is read, so the processor waits for many reads at once.
        let places = &mut numbers[first..];
        for place in states.map(|state| array.place(state)) {
            places[kept] = place as u32;
            kept += (!array.retired[place / 64] >> (place % 64) & 1) as usize;
        }
        numbers.truncate(first + kept);
        numbers[first..].iter_mut().for_each(|place| *place = array.numbers[*place as usize] - 1);
    }

    /// Says that [`Numbering::open_numbers`] need not find a state again.
    #[inline]
    pub(super) fn retire(&mut self, number: usize) {
        if let Some(array) = &mut self.array {
            let place = array.place(array.get(number));
            array.retired[place / 64] |= 1 << (place % 64);
        }
    }

    /// Replaces `numbers` by those of `states`, and adds the ones that are new.
    #[inline(always)]
    pub(super) fn insert_all<S: AsRef<[u64]>>(
        &mut self,
        states: impl ExactSizeIterator<Item = S> + Clone,
        numbers: &mut Vec<u32>,
        limits: &Limits,
    ) -> Fallible<()> {
        numbers.clear();
        match &self.array {
            // All are looked up before any is tested, so that the reads overlap.
            Some(array) => numbers.extend(states.clone().map(|state| array.number(state.as_ref()))),
            None => numbers.resize(states.len(), NONE),
        }
        if numbers.iter().fold(false, |is_any_new, &number| is_any_new | (number == NONE)) {
            for (number, state) in numbers.iter_mut().zip(states).filter(|(number, _)| **number == NONE) {
                *number = self.insert(state.as_ref(), limits)? as u32;
            }
        }
        Ok(())
    }

    /// The number of `state`, which is added if it is new.
    #[inline(never)]
    pub(super) fn insert(&mut self, state: &[u64], limits: &Limits) -> Fallible<usize> {
        if let Some(array) = &mut self.array {
            let place = array.place(state);
            if let Some(number) = array.numbers.get_mut(place) {
                if *number == 0 {
                    if array.words.len() + state.len() > array.words.capacity() {
                        limits.reserve(array.words.len(), size_of::<u64>())?;
                    }
                    array.words.extend(state.iter().copied());
                    array.len += 1;
                    *number = array.len as u32;
                }
                return Ok(*number as usize - 1);
            }
            self.learn_bits(state);
            self.rearrange(limits)?;
            return self.insert(state, limits);
        }
        let (number, is_new) = self.hashed.insert(state, limits)?;
        if is_new {
            if number == 0 && state.len() <= MAX_WORDS {
                self.varying = state.iter().map(|&word| (word, 0)).collect();
            }
            self.learn_bits(state);
            if self.affordable_bits().is_some() {
                self.rearrange(limits)?;
            }
        }
        Ok(number)
    }

    fn learn_bits(&mut self, state: &[u64]) {
        self.varying.iter_mut().zip(state).for_each(|((first, varying), word)| *varying |= word ^ *first);
        if state.len() != self.varying.len() {
            self.varying.clear();
        }
    }

    /// How many bits vary, if an array with a place for each pattern of them is not too sparse.
    fn affordable_bits(&self) -> Option<u32> {
        let most_places = (SPARSITY * self.len()).max(SMALL_PLACES.min(SMALL_SPARSITY * self.len()));
        let bits = self.varying.iter().map(|(_, varying)| varying.count_ones()).reduce(|sum, bits| sum + bits);
        bits.filter(|&bits| bits <= most_places.ilog2().min(MAX_BITS))
    }

    /// Moves the states into a new array, or else into the hash table.
    #[cold]
    fn rearrange(&mut self, limits: &Limits) -> Fallible<()> {
        let len = self.len();
        let Some(bits) = self.affordable_bits() else {
            let mut hashed = StateSet::default();
            (0..len).try_for_each(|number| hashed.insert(self.get(number), limits).map(drop))?;
            (self.hashed, self.array) = (hashed, None);
            return Ok(());
        };
        limits.reserve(1 << bits, size_of::<u32>())?;
        let words = match self.array.take() {
            Some(array) => array.words,
            None => {
                limits.reserve(len * self.varying.len(), size_of::<u64>())?;
                let hashed = std::mem::take(&mut self.hashed);
                (0..len).flat_map(|number| hashed.get(number)).copied().collect()
            }
        };
        let mut next_bit = 0;
        let gatherers = self.varying.iter().map(|&word| Gatherer::new(word, &mut next_bit)).collect();
        let (numbers, retired) = (vec![0; 1 << bits], vec![0; (1usize << bits).div_ceil(64)]);
        let array = self.array.insert(Array { words, len, gatherers, numbers, retired });
        for number in 0..len {
            let place = array.place(array.get(number));
            array.numbers[place] = number as u32 + 1;
        }
        Ok(())
    }
}

#[test]
fn numbers_are_those_of_a_plain_set_however_the_bits_come_to_vary() {
    let limits = Limits::default();
    let shapes: [fn(u64) -> Vec<u64>; 6] = [
        |k| vec![7, (k % 64) << 58 | (k / 64)],
        |k| vec![k.wrapping_neg()],
        |k| vec![(k % 50) << 8, if k > 2000 { k << 20 } else { 0 }],
        |k| vec![k; MAX_WORDS + 1],
        |_| vec![],
        |k| vec![k % 900; 1 + (k / 2500) as usize],
    ];
    for state in shapes {
        let (mut numbering, mut plain) = (Numbering::default(), StateSet::default());
        for k in (0..3000).flat_map(|k| [k, k / 2]) {
            let (number, _) = plain.insert(&state(k), &limits).unwrap();
            assert_eq!((numbering.insert(&state(k), &limits), numbering.find(&state(k))), (Ok(number), Some(number)));
            assert_eq!((numbering.get(number), numbering.len()), (plain.get(number), plain.len()));
            assert_eq!(numbering.find(&state(k + 70)), plain.find(&state(k + 70)));
        }
    }
}
