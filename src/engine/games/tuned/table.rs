//! The transposition table of `tuned`, which threads share without locks.
//!
//! A state is known by all 128 bits of its XXH3 hash. An entry keeps them XORed with a mix of its own contents, so an
//! entry that two threads wrote at once matches no state. The table starts small and doubles in place as it fills, so
//! a small search never pays for a large one.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use twox_hash::XxHash3_128;

use crate::base::{HUGE_PAGE_BYTES, ask_for_huge_pages};

const FIRST_BUCKETS: usize = 1 << 10;

// The fields of an entry's second word, as (shift, bits).
const GAP: (u32, u32) = (0, 32);
const ANCHOR_IS_HIGH: (u32, u32) = (32, 1);
const SETTLED: (u32, u32) = (33, 1);
const WORK: (u32, u32) = (34, 6);
const BEST: (u32, u32) = (40, 24);

#[inline(always)]
const fn largest((_, bits): (u32, u32)) -> u64 {
    (1 << bits) - 1
}

#[inline(always)]
fn get(word: u64, field: (u32, u32)) -> u64 {
    (word >> field.0) & largest(field)
}

#[inline(always)]
fn put(value: u64, field: (u32, u32)) -> u64 {
    value.min(largest(field)) << field.0
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fingerprint(pub u64, u64);

impl Fingerprint {
    /// Different `salt`s keep apart what different kinds of search know of one state.
    #[inline(always)]
    pub fn of(key: &[u64], salt: u64) -> Fingerprint {
        let hash = XxHash3_128::oneshot(bytemuck::cast_slice(key));
        Fingerprint(hash as u64 ^ salt, (hash >> 64) as u64)
    }

    /// The same state searched to `depth`, which has an entry of its own. Doing this twice undoes it.
    #[inline(always)]
    pub fn at(self, depth: i32) -> Fingerprint {
        Fingerprint(self.0 ^ (depth as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15), self.1)
    }
}

/// What is known of one state at one depth. Values are ranks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub low: i64,
    pub high: i64,
    /// The depth limit played no part, so the bounds hold at any greater depth too.
    pub settled: bool,
    /// The move to try first. It is only a hint: under a `key` it may be another state's.
    pub best: Option<usize>,
    /// The bit length of the number of nodes that it cost, which is at least 1.
    pub work: u32,
}

impl Entry {
    /// One bound is kept whole, and the other as a distance from it, or not at all if that is large.
    #[inline(always)]
    fn pack(&self, anchor_is_high: bool) -> (u64, u64) {
        let best = self.best.map_or(largest(BEST), |ordinal| ordinal as u64);
        let details = put(self.high.abs_diff(self.low), GAP)
            | put(anchor_is_high.into(), ANCHOR_IS_HIGH)
            | put(self.settled.into(), SETTLED)
            | put(self.work.into(), WORK)
            | put(best, BEST);
        (if anchor_is_high { self.high } else { self.low } as u64, details)
    }

    #[inline(always)]
    fn unpack(anchor: u64, details: u64) -> Entry {
        let (anchor, gap) = (anchor as i64, get(details, GAP));
        let is_open = gap == largest(GAP);
        let (low, high) = match get(details, ANCHOR_IS_HIGH) {
            0 => (anchor, if is_open { i64::MAX } else { anchor + gap as i64 }),
            _ => (if is_open { i64::MIN } else { anchor - gap as i64 }, anchor),
        };
        let best = get(details, BEST);
        Entry {
            low,
            high,
            settled: get(details, SETTLED) == 1,
            best: (best != largest(BEST)).then_some(best as usize),
            work: get(details, WORK) as u32,
        }
    }
}

#[derive(Default)]
struct Slot([AtomicU64; 4]);

/// A slot's words, read once.
#[derive(Clone, Copy)]
struct Contents {
    fingerprint: Fingerprint,
    anchor: u64,
    details: u64,
}

/// It changes with either word, and is a bijection in each.
#[inline(always)]
fn seal(anchor: u64, details: u64) -> u64 {
    anchor.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29) ^ details.wrapping_mul(0xd6e8_feb8_6659_fd93)
}

impl Slot {
    #[inline(always)]
    fn read(&self) -> Contents {
        let [first, second, anchor, details] = &self.0;
        let (anchor, details) = (anchor.load(Relaxed), details.load(Relaxed));
        let seal = seal(anchor, details);
        Contents { fingerprint: Fingerprint(first.load(Relaxed) ^ seal, second.load(Relaxed) ^ seal), anchor, details }
    }

    #[inline(always)]
    fn write(&self, Contents { fingerprint, anchor, details }: Contents) {
        let seal = seal(anchor, details);
        for (cell, word) in self.0.iter().zip([fingerprint.0 ^ seal, fingerprint.1 ^ seal, anchor, details]) {
            cell.store(word, Relaxed);
        }
    }
}

/// One cache line: the entry that cost most, and the latest of the others.
#[derive(Default)]
#[repr(align(64))]
struct Bucket([Slot; 2]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stored {
    New,
    Updated,
    /// The table knew something else, which cannot be true as well.
    Contradicted,
}

thread_local! {
    /// The empty block of the last table's first size. An allocator may be unable to fit an aligned block where one has
    /// just been freed, so a loop of small searches would otherwise take more memory for each.
    static FIRST_BLOCK: Cell<Vec<Bucket>> = const { Cell::new(Vec::new()) };
}

pub struct Table {
    buckets: Vec<Bucket>,
    most_buckets: usize,
}

impl Drop for Table {
    fn drop(&mut self) {
        if self.buckets.len() == FIRST_BUCKETS {
            self.buckets.clear();
            FIRST_BLOCK.set(std::mem::take(&mut self.buckets));
        }
    }
}

impl Table {
    pub fn new(most_bytes: usize) -> Table {
        let mut buckets = FIRST_BLOCK.take();
        buckets.resize_with(FIRST_BUCKETS, Bucket::default);
        Table { buckets, most_buckets: 1 << (most_bytes / size_of::<Bucket>()).max(FIRST_BUCKETS).ilog2() }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.buckets[..])
    }

    /// How many states it should hold before it grows, if it can.
    pub fn comfortable_states(&self) -> Option<u64> {
        (self.buckets.len() < self.most_buckets).then_some(self.buckets.len() as u64)
    }

    /// Doubles the table. All its room is reserved the first time, so that it is never held twice over.
    pub fn grow(&mut self) {
        let half = self.buckets.len();
        let mut room = Vec::new();
        while half == FIRST_BUCKETS && self.most_buckets > half && room.try_reserve_exact(self.most_buckets).is_err() {
            self.most_buckets /= 2;
        }
        if self.most_buckets == half {
            return;
        }
        if half == FIRST_BUCKETS {
            room.append(&mut self.buckets);
            FIRST_BLOCK.set(std::mem::replace(&mut self.buckets, room));
        }
        if self.bytes() == HUGE_PAGE_BYTES / 2 {
            ask_for_huge_pages(self.buckets.spare_capacity_mut());
        }
        for index in 0..half {
            let upper = Bucket::default();
            for (old, new) in self.buckets[index].0.iter_mut().zip(&upper.0) {
                let contents = old.read();
                if contents.fingerprint.0 as usize & half != 0 {
                    new.write(contents);
                    *old = Slot::default();
                }
            }
            self.buckets.push(upper);
        }
    }

    #[inline(always)]
    fn bucket(&self, fingerprint: Fingerprint) -> &Bucket {
        &self.buckets[fingerprint.0 as usize & (self.buckets.len() - 1)]
    }

    /// Starts to fetch an entry from memory, so that several can be on their way at once.
    #[inline(always)]
    pub fn touch(&self, fingerprint: Fingerprint) {
        std::hint::black_box(self.bucket(fingerprint).0[0].0[0].load(Relaxed));
    }

    #[inline(always)]
    pub fn find(&self, fingerprint: Fingerprint) -> Option<Entry> {
        let [first, second] = &self.bucket(fingerprint).0;
        let mut contents = first.read();
        if contents.fingerprint != fingerprint {
            contents = second.read();
        }
        (contents.fingerprint == fingerprint).then(|| Entry::unpack(contents.anchor, contents.details))
    }

    /// Adds what `entry` says to what is known.
    #[inline]
    pub fn store(&self, fingerprint: Fingerprint, mut entry: Entry) -> Stored {
        let slots = &self.bucket(fingerprint).0;
        let held = [slots[0].read(), slots[1].read()];
        let mut anchor_is_high = entry.low == i64::MIN;
        let place = held.iter().position(|contents| contents.fingerprint == fingerprint);
        if let Some(place) = place {
            let old = Entry::unpack(held[place].anchor, held[place].details);
            entry.best = entry.best.or(old.best);
            entry.work = entry.work.max(old.work);
            anchor_is_high &= entry.high < i64::MAX || old.low == i64::MIN;
            (entry.low, entry.high) = (entry.low.max(old.low), entry.high.min(old.high));
            entry.settled &= old.settled;
            if entry.low > entry.high {
                return Stored::Contradicted;
            }
        }
        let (anchor, details) = entry.pack(anchor_is_high);
        let contents = Contents { fingerprint, anchor, details };
        if place == Some(0) {
            slots[0].write(contents);
        } else if u64::from(entry.work) >= get(held[0].details, WORK) {
            if held[0].details != 0 || place == Some(1) {
                slots[1].write(held[0]);
            }
            slots[0].write(contents);
        } else {
            slots[1].write(contents);
        }
        if place.is_some() { Stored::Updated } else { Stored::New }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bounded(low: i64, high: i64) -> Entry {
        Entry { low, high, settled: false, best: Some(2), work: 1 }
    }

    #[test]
    fn bounds_meet_and_contradictions_are_seen() {
        let (table, state) = (Table::new(0), Fingerprint::of(&[7], 0));
        assert_eq!(table.store(state, bounded(-2, i64::MAX)), Stored::New);
        assert_eq!(table.store(state, bounded(i64::MIN, 5)), Stored::Updated);
        assert_eq!(table.find(state), Some(bounded(-2, 5)));
        assert_eq!(table.store(state, bounded(6, i64::MAX)), Stored::Contradicted);
        assert_eq!(table.find(Fingerprint::of(&[7], 1)), None);
    }

    #[test]
    fn a_far_bound_is_forgotten_and_never_moved() {
        let (table, state) = (Table::new(0), Fingerprint::of(&[7], 0));
        table.store(state, bounded(-(1 << 40), i64::MAX));
        table.store(state, bounded(i64::MIN, 9));
        assert_eq!(table.find(state), Some(bounded(i64::MIN, 9)));
    }

    #[test]
    fn growing_keeps_every_entry_and_stops_at_the_limit() {
        let mut table = Table::new(1 << 20);
        let states = || (0..3000).map(|number| Fingerprint::of(&[number], 0));
        states().zip(0..).for_each(|(state, value)| _ = table.store(state, bounded(value, value)));
        let before: Vec<_> = states().map(|state| table.find(state)).collect();
        (0..10).for_each(|_| table.grow());
        assert_eq!(states().map(|state| table.find(state)).collect::<Vec<_>>(), before);
        assert_eq!(table.bytes(), 1 << 20);
    }

    #[test]
    fn each_table_starts_empty_in_the_block_of_the_last() {
        let (state, block) = (Fingerprint::of(&[7], 0), Table::new(0).buckets.as_ptr());
        for doublings in [0, 2, 0] {
            let mut table = Table::new(1 << 20);
            assert_eq!((table.buckets.as_ptr(), table.find(state)), (block, None));
            table.store(state, bounded(1, 1));
            (0..doublings).for_each(|_| table.grow());
        }
    }

    #[test]
    fn a_torn_entry_matches_nothing() {
        let (table, state) = (Table::new(0), Fingerprint::of(&[7], 0));
        table.store(state, bounded(1, 1));
        table.bucket(state).0[0].0[2].store(2, Relaxed);
        assert_eq!(table.find(state), None);
    }
}
