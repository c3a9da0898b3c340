//! The sparse space: a way of colouring values so that almost every heap has the same colour.
//!
//! A value's colour is the parity of its bits under a mask. The colour of `x ^ y` is the xor of the two colours, so a
//! split into two *common* (odd) heaps has an even value. An odd value can therefore come only from a split with a
//! *rare* part, and those are few. In some games the colours alternate with the size of the heap, which works the same
//! way as long as all splitting moves take amounts of one parity.

use super::rules::HeapMove;
use super::vector::Lane;

#[derive(Clone, Debug)]
pub struct SparseSpace<T> {
    mask: usize,
    /// The parity of what the splitting moves take, if colours alternate.
    alternation: Option<usize>,
    /// The rare heaps in ascending order, and their values.
    pub heaps: Vec<u32>,
    pub values: Vec<T>,
}

impl<T: Lane> SparseSpace<T> {
    /// The colouring with the fewest rare heaps, if it has at most `most_rare`. `width` is a power of two above every
    /// value.
    pub fn find(splits: &[HeapMove], values: &[T], width: usize, most_rare: usize) -> Option<SparseSpace<T>> {
        let parity = splits.first()?.take % 2;
        let may_alternate = splits.iter().all(|step| step.take % 2 == parity);
        let (rare, mask, alternation) = std::iter::once(None)
            .chain(may_alternate.then_some(Some(parity)))
            .map(|alternation| {
                let (rare, mask) = best_mask(values, width, alternation);
                (rare, mask, alternation)
            })
            .min()?;
        if rare > most_rare {
            return None;
        }
        let mut space = SparseSpace { mask, alternation, heaps: Vec::new(), values: Vec::new() };
        for (heap, &value) in values.iter().enumerate() {
            space.record(heap, value);
        }
        Some(space)
    }

    /// True when only a split with a rare part can give `heap` an option of this value. It is also what makes a heap
    /// of this value common.
    #[inline]
    pub fn is_common(&self, heap: usize, value: usize) -> bool {
        ((value & self.mask).count_ones() as usize + shift(self.alternation, heap)) % 2 == 1
    }

    #[inline]
    pub fn record(&mut self, heap: usize, value: T) {
        if !self.is_common(heap, value.widen()) {
            self.heaps.push(heap as u32);
            self.values.push(value);
        }
    }
}

#[inline]
fn shift(alternation: Option<usize>, heap: usize) -> usize {
    alternation.map_or(0, |parity| (heap + parity) % 2)
}

/// The least number of rare heaps and the mask that gives it. A Walsh-Hadamard transform of the histogram gives rare
/// minus common for every mask at once.
fn best_mask<T: Lane>(values: &[T], width: usize, alternation: Option<usize>) -> (usize, usize) {
    let mut excess = vec![0i64; width];
    for (heap, value) in values.iter().enumerate() {
        excess[value.widen()] += 1 - 2 * shift(alternation, heap) as i64;
    }
    for half in (0..width.ilog2()).map(|bit| 1 << bit) {
        for block in excess.chunks_exact_mut(2 * half) {
            let (low, high) = block.split_at_mut(half);
            for (without, with) in low.iter_mut().zip(high) {
                (*without, *with) = (*without + *with, *without - *with);
            }
        }
    }
    let rare_heaps = excess.iter().map(|excess| (values.len() as i64 + excess) as usize / 2);
    rare_heaps.zip(0..).min().unwrap_or((values.len(), 0))
}
