//! The inner loops of the heap engines.
//!
//! The splits of a heap pair an ascending run of values with a descending one. The table keeps a reversed copy, so both
//! are read forwards here and the compiler turns the search into vector instructions.

use std::ops::BitXor;

/// An unsigned integer that holds Grundy numbers. The narrower it is, the more fit in a vector.
pub trait Lane: Copy + Default + Ord + BitXor<Output = Self> + Send + Sync {
    const LARGEST: usize;
    fn narrow(value: usize) -> Self;
    fn widen(self) -> usize;
}

macro_rules! lanes {
    ($($integer:ty),*) => {$(
        impl Lane for $integer {
            const LARGEST: usize = <$integer>::MAX as usize;
            #[inline(always)]
            fn narrow(value: usize) -> Self {
                value as $integer
            }
            #[inline(always)]
            fn widen(self) -> usize {
                self as usize
            }
        }
    )*};
}
lanes!(u8, u16, u32);

/// Sets `seen[x ^ y]` for each pair. The length of `seen` is a power of two above every value.
#[inline]
pub fn mark_pairs<T: Lane>(xs: &[T], ys: &[T], seen: &mut [u8]) {
    // Masking changes no index. It shows the compiler that none is out of bounds.
    let Some(mask) = seen.len().checked_sub(1) else { return };
    for (&x, &y) in xs.iter().zip(ys) {
        seen[(x ^ y).widen() & mask] = 1;
    }
}

/// How many neighbouring heaps are marked together.
pub const GROUP: usize = 8;

/// Marks one split of each heap in a group: they share the part whose value is `shared`, and their other parts are
/// neighbours. `seen[value][heap]` has a power of two of rows.
#[inline(always)]
pub fn mark_group<T: Lane>(shared: T, others: &[T; GROUP], seen: &mut [[u8; GROUP]]) {
    let Some(mask) = seen.len().checked_sub(1) else { return };
    let shared = shared.widen();
    for heap in 0..GROUP {
        seen[(shared ^ others[heap].widen()) & mask][heap] = 1;
    }
}

/// The least value from `from` on that is not marked, or the length of `seen`.
#[inline]
pub fn first_unseen(seen: &[u8], from: usize) -> usize {
    let (words, _) = seen[from..].as_chunks::<8>();
    let next = from + 8 * words.iter().take_while(|word| **word == [1; 8]).count();
    next + seen[next..].iter().take_while(|mark| **mark == 1).count()
}

/// True when some pair has `x ^ y == wanted`. The slices are equally long.
#[inline]
#[allow(unsafe_code, reason = "vector instructions are chosen while running")]
pub fn any_pair<T: Lane>(xs: &[T], ys: &[T], wanted: T) -> bool {
    #[cfg(target_arch = "x86_64")]
    {
        if is_x86_feature_detected!("avx512bw") {
            // SAFETY: the processor has just reported the one feature that the function needs.
            return unsafe { any_pair_avx512(xs, ys, wanted) };
        }
        if is_x86_feature_detected!("avx2") {
            // SAFETY: as above.
            return unsafe { any_pair_avx2(xs, ys, wanted) };
        }
    }
    any_pair_portable(xs, ys, wanted)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512bw")]
fn any_pair_avx512<T: Lane>(xs: &[T], ys: &[T], wanted: T) -> bool {
    any_pair_portable(xs, ys, wanted)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn any_pair_avx2<T: Lane>(xs: &[T], ys: &[T], wanted: T) -> bool {
    any_pair_portable(xs, ys, wanted)
}

#[inline(always)]
fn any_pair_portable<T: Lane>(xs: &[T], ys: &[T], wanted: T) -> bool {
    /// Pairs tested between branches.
    const RUN: usize = 256;
    let (x_runs, x_rest) = xs.as_chunks::<RUN>();
    let (y_runs, y_rest) = ys.as_chunks::<RUN>();
    for (x_run, y_run) in x_runs.iter().zip(y_runs) {
        if any_in_run(x_run, y_run, wanted) {
            return true;
        }
    }
    match (xs.last_chunk::<RUN>(), ys.last_chunk::<RUN>()) {
        // Testing some pairs twice is quicker than a ragged end.
        (Some(x_run), Some(y_run)) => !x_rest.is_empty() && any_in_run(x_run, y_run, wanted),
        _ => any_in_run(x_rest, y_rest, wanted),
    }
}

/// A minimum has no early exit, so it vectorises; it is zero exactly when some pair matches.
#[inline(always)]
fn any_in_run<T: Lane>(xs: &[T], ys: &[T], wanted: T) -> bool {
    let mut least = T::narrow(T::LARGEST);
    for (&x, &y) in xs.iter().zip(ys) {
        least = least.min(x ^ y ^ wanted);
    }
    least == T::default()
}
