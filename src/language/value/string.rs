//! Strings, which are read by character as quickly as lists are by item.

use std::fmt;
use std::ops::{Deref, Range};

/// The start of one character in this many is recorded, and a string of at most this many bytes records none.
const STRIDE: usize = 32;

#[derive(Clone, Debug)]
pub struct Text {
    utf8: String,
    /// There is none for a string that is short or all ASCII.
    index: Option<Box<CharacterIndex>>,
}

#[derive(Clone, Debug, Default)]
struct CharacterIndex {
    count: usize,
    /// The byte at which every `STRIDE`th character starts.
    starts: Vec<usize>,
}

impl Text {
    pub fn new(utf8: String) -> Text {
        let mut text = Text { utf8, index: None };
        text.index_from(0);
        text
    }

    pub fn push_str(&mut self, more: &str) {
        let end = self.utf8.len();
        self.utf8.push_str(more);
        self.index_from(end);
    }

    /// Brings the index up to date with the bytes from `first_new` on.
    fn index_from(&mut self, first_new: usize) {
        let unseen = if first_new <= STRIDE { 0 } else { first_new };
        let start = match self.index {
            Some(_) => first_new,
            None if self.utf8.len() <= STRIDE || self.utf8[unseen..].is_ascii() => return,
            None => 0,
        };
        let index = self.index.get_or_insert_default();
        for (offset, _) in self.utf8[start..].char_indices() {
            index.starts.extend(index.count.is_multiple_of(STRIDE).then_some(start + offset));
            index.count += 1;
        }
    }

    /// The bytes that it can hold without moving.
    pub fn capacity(&self) -> usize {
        self.utf8.capacity()
    }

    pub fn character_count(&self) -> usize {
        match &self.index {
            Some(index) => index.count,
            None if self.utf8.len() <= STRIDE => self.utf8.chars().count(),
            None => self.utf8.len(),
        }
    }

    /// The bytes of the character at `place`.
    fn bytes_of(&self, place: usize) -> Option<Range<usize>> {
        let (start, skipped) = match &self.index {
            Some(index) => (*index.starts.get(place / STRIDE)?, place % STRIDE),
            None if self.utf8.len() <= STRIDE => (0, place),
            None => (place, 0),
        };
        let (offset, character) = self.utf8.get(start..)?.char_indices().nth(skipped)?;
        Some(start + offset..start + offset + character.len_utf8())
    }

    pub fn character(&self, place: usize) -> Option<&str> {
        Some(&self.utf8[self.bytes_of(place)?])
    }

    /// The characters from `first` to `last`, both included.
    pub fn characters(&self, first: usize, last: usize) -> Option<&str> {
        self.utf8.get(self.bytes_of(first)?.start..self.bytes_of(last)?.end)
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.utf8
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.utf8.fmt(f)
    }
}
