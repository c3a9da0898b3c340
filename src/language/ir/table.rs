//! A list that is cheap to copy, since every input and every kernel keeps the program as it then was.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

const PAGE: usize = 256;

/// Numbered slots in pages, which copies share until one of them writes.
#[derive(Clone, Debug)]
pub struct Table<T> {
    pages: Vec<Arc<[Option<Arc<T>>; PAGE]>>,
    length: usize,
}

impl<T> Table<T> {
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn get(&self, place: usize) -> Option<&Option<Arc<T>>> {
        (place < self.length).then(|| &self[place])
    }

    pub fn push(&mut self, item: Option<Arc<T>>) {
        let place = self.length;
        if place.is_multiple_of(PAGE) {
            self.pages.push(Arc::new([const { None }; PAGE]));
        }
        self.length += 1;
        self[place] = item;
    }
}

impl<T> Default for Table<T> {
    fn default() -> Table<T> {
        Table { pages: Vec::new(), length: 0 }
    }
}

impl<T> Index<usize> for Table<T> {
    type Output = Option<Arc<T>>;

    #[inline]
    fn index(&self, place: usize) -> &Option<Arc<T>> {
        &self.pages[place / PAGE][place % PAGE]
    }
}

impl<T> IndexMut<usize> for Table<T> {
    fn index_mut(&mut self, place: usize) -> &mut Option<Arc<T>> {
        &mut Arc::make_mut(&mut self.pages[place / PAGE])[place % PAGE]
    }
}
