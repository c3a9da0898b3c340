//! A vector with room at both ends, whose items are always one slice.

use std::ops::{Deref, DerefMut, Range};

/// Room for this many items is never worth giving back.
const SPARE_ITEMS: usize = 32;

#[derive(Debug, Default)]
pub struct Buffer<T> {
    /// Those before `start` are defaults that only hold a place.
    slots: Vec<T>,
    start: usize,
}

impl<T: Clone + Default> Buffer<T> {
    #[inline]
    pub fn push(&mut self, item: T) {
        self.slots.push(item);
    }

    #[inline]
    pub fn append(&mut self, items: &[T]) {
        self.slots.extend_from_slice(items);
    }

    pub fn prepend(&mut self, items: &[T]) {
        if self.start < items.len() {
            let room = items.len() + self.len();
            self.slots.splice(..self.start, std::iter::repeat_n(T::default(), room));
            self.start = room;
        }
        self.start -= items.len();
        self.slots[self.start..][..items.len()].clone_from_slice(items);
    }

    /// Drops the items outside `range`. Over many calls, it costs what is dropped.
    #[inline]
    pub fn keep(&mut self, range: Range<usize>) {
        self.slots.truncate(self.start + range.end);
        self[..range.start].fill(T::default());
        self.start += range.start;
        if self.start > 2 * range.len() + SPARE_ITEMS {
            self.slots.drain(..std::mem::take(&mut self.start));
        }
        if self.slots.capacity() > 4 * self.slots.len() + SPARE_ITEMS {
            self.slots.shrink_to(2 * self.slots.len());
        }
    }

    /// How many items can be pushed without moving.
    #[inline]
    pub fn room(&self) -> usize {
        self.slots.capacity() - self.slots.len()
    }

    pub fn room_in_front(&self) -> usize {
        self.start
    }

    pub fn reserve(&mut self, extra: usize) {
        self.slots.reserve(extra);
    }

    /// Where the first item lies, for native code to read and write.
    #[inline]
    pub fn address(&mut self) -> usize {
        self.slots.as_mut_ptr().wrapping_add(self.start).expose_provenance()
    }
}

impl<T> From<Vec<T>> for Buffer<T> {
    fn from(slots: Vec<T>) -> Buffer<T> {
        Buffer { slots, start: 0 }
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.slots[self.start..]
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.slots[self.start..]
    }
}
