//! Finding the mex of one heap without looking at most of its options.
//!
//! Marking an option costs a store, but it serves every value at once. Searching for one value tests a whole vector of
//! options in the same time. So a sample of the splits is marked, which finds the frequent values, and the gaps are
//! searched for in ascending order. The first that is not there is the mex. In a sparse space, the splits with a rare
//! part are marked too, and then a common value that is still unseen is the mex with no search at all.
//!
//! The work is in two steps so that threads can share it. [`Known::survey`] uses only splits whose parts are already
//! in the table, and may run ahead of it. [`Known::finish`] adds the few others once the table has caught up.

use std::ops::Range;

use super::rules::{HeapMove, Leaves};
use super::sparse::SparseSpace;
use super::vector::{GROUP, Lane, any_pair, first_unseen, mark_group, mark_pairs};

/// With several splitting moves, a search takes this many splits of each in turn, since any one may lack the value.
const FIRST_STRIDE: usize = 512;

/// The values so far, and how to search them.
pub struct Known<'a, T> {
    pub values: &'a [T],
    pub reversed: &'a [T],
    pub splits: &'a [HeapMove],
    pub others: &'a [HeapMove],
    pub sparse: Option<&'a SparseSpace<T>>,
    /// How many splits of each move to mark before searching: at least a group's length.
    pub sample: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Survey {
    /// Splits whose smaller part is below this were left out.
    near: usize,
    /// The mex of the other splits.
    pub mex: usize,
    /// How many searches found their value, which tells whether the sample is the right size.
    pub finds: usize,
}

/// The marks and surveys of neighbouring heaps.
#[derive(Clone, Debug)]
pub struct Group {
    /// By value and then by heap, which is quicker to write.
    marks: Vec<[u8; GROUP]>,
    /// The same by heap and then by value, which is quicker to read.
    rows: Vec<u8>,
    surveys: [Survey; GROUP],
}

impl Group {
    /// `width` is a power of two above every value.
    pub fn new(width: usize) -> Group {
        Group { marks: vec![[0; GROUP]; width], rows: vec![0; width * GROUP], surveys: Default::default() }
    }

    pub fn width(&self) -> usize {
        self.marks.len()
    }
}

impl<T: Lane> Known<'_, T> {
    /// Surveys the group of heaps from `first` on, using their splits into known parts.
    pub fn survey(&self, first: usize, group: &mut Group) {
        let least_parts = self.splits.iter().map(|step| step.smaller_parts(first + GROUP).start);
        let near = least_parts.fold(first + GROUP - self.values.len(), usize::max);
        let sampled = near + self.sample;
        let far = |step: &HeapMove| clip(step.smaller_parts(first), near, usize::MAX);
        group.marks.fill([0; GROUP]);
        if let Some(sparse) = self.sparse {
            for step in self.splits.iter().filter(|step| !far(step).is_empty()) {
                self.mark_rare(sparse, first - step.take, near, &mut group.marks);
            }
            // That may have included two equal halves, which some games forbid. Where it did, 0 is not a common value,
            // so it is safe to leave to the sample and the search.
            (0..GROUP).filter(|index| !sparse.is_common(first + index, 0)).for_each(|index| group.marks[0][index] = 0);
        }
        for step in self.splits {
            self.mark_sample(first.saturating_sub(step.take), clip(far(step), 0, sampled), &mut group.marks);
        }
        let rows = group.rows.chunks_exact_mut(group.marks.len());
        for (index, (seen, survey)) in rows.zip(&mut group.surveys).enumerate() {
            for (mark, marks) in seen.iter_mut().zip(&group.marks) {
                *mark = (u64::from_le_bytes(*marks) >> (8 * index)) as u8;
            }
            for step in self.splits {
                // Later heaps of the group have a few splits that the first lacks.
                let sizes = clip(step.smaller_parts(first + index), far(step).end.max(near), sampled);
                let (xs, ys) = self.pairs(first + index, step, sizes);
                mark_pairs(xs, ys, seen);
            }
            *survey = self.search_gaps(first + index, seen, Survey { near, mex: 0, finds: 0 });
        }
    }

    /// Completes the survey of the first heap that is not in the table, which is at `index` in `group`.
    pub fn finish(&self, group: &mut Group, index: usize) -> Survey {
        let (survey, width) = (group.surveys[index], group.width());
        let seen = &mut group.rows[index * width..][..width];
        let heap = self.values.len();
        for step in self.others.iter().filter(|step| step.shortens(heap)) {
            seen[if step.leaves == Leaves::Nothing { 0 } else { self.values[heap - step.take].widen() }] = 1;
        }
        for step in self.splits {
            let (xs, ys) = self.pairs(heap, step, clip(step.smaller_parts(heap), 0, survey.near));
            mark_pairs(xs, ys, seen);
        }
        if seen.get(survey.mex) == Some(&1) { self.search_gaps(heap, seen, survey) } else { survey }
    }

    /// Marks the splits of `rest` counters and the next few that have a rare part and no part below `least`. Those in
    /// which the other part is within a group's length of `least` are left to the sample.
    #[inline(never)]
    fn mark_rare(&self, sparse: &SparseSpace<T>, rest: usize, least: usize, marks: &mut [[u8; GROUP]]) {
        let first = sparse.heaps.partition_point(|&rare| (rare as usize) < least);
        let end = sparse.heaps.partition_point(|&rare| rare as usize <= rest - least);
        for (&rare, &value) in sparse.heaps[first..end].iter().zip(&sparse.values[first..end]) {
            let others = self.values[rest - rare as usize..].first_chunk();
            mark_group(value, others.expect("a survey uses only known parts"), marks);
        }
    }

    #[inline(never)]
    fn mark_sample(&self, rest: usize, sizes: Range<usize>, marks: &mut [[u8; GROUP]]) {
        if sizes.is_empty() {
            return;
        }
        let larger = &self.values[rest + 1 - sizes.end..rest - sizes.start + GROUP];
        for (&value, others) in self.values[sizes].iter().zip(larger.array_windows().rev()) {
            mark_group(value, others, marks);
        }
    }

    /// Raises the survey's mex past every value that is marked or that a search finds.
    fn search_gaps(&self, heap: usize, seen: &[u8], mut survey: Survey) -> Survey {
        loop {
            survey.mex = first_unseen(seen, survey.mex);
            let settled =
                survey.mex == seen.len() || self.sparse.is_some_and(|space| space.is_common(heap, survey.mex));
            if settled || !self.any_split_gives(heap, survey.near + self.sample, T::narrow(survey.mex)) {
                return survey;
            }
            survey.mex += 1;
            survey.finds += 1;
        }
    }

    fn any_split_gives(&self, heap: usize, mut from: usize, wanted: T) -> bool {
        let mut stride = if self.splits.len() == 1 { heap } else { FIRST_STRIDE };
        while from <= heap / 2 {
            for step in self.splits {
                let (xs, ys) = self.pairs(heap, step, clip(step.smaller_parts(heap), from, from + stride));
                if any_pair(xs, ys, wanted) {
                    return true;
                }
            }
            from += stride;
            stride *= 2;
        }
        false
    }

    /// The values of the smaller parts in `sizes`, and of the larger parts that go with them.
    #[inline]
    fn pairs(&self, heap: usize, step: &HeapMove, sizes: Range<usize>) -> (&[T], &[T]) {
        if sizes.is_empty() {
            return (&[], &[]);
        }
        let largest = heap - step.take - sizes.start;
        let larger = &self.reversed[self.values.len() - 1 - largest..][..sizes.len()];
        (&self.values[sizes], larger)
    }
}

#[inline]
fn clip(range: Range<usize>, from: usize, end: usize) -> Range<usize> {
    range.start.max(from)..range.end.min(end)
}
