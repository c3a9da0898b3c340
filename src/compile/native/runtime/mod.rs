//! The functions that generated code calls. Every argument and result is a word, and those that can fail take the
//! machine and set its status. Only `table_sum` allocates outside the arena anything that outlives it.

pub mod cells;
pub mod collections;
pub mod library;
pub mod numbers;
pub mod ownership;
pub mod table_sum;

/// The items at an address that generated code gave. With none, the address may be anything.
///
/// # Safety
/// `start` must be the address of `length` items that nothing changes meanwhile.
unsafe fn items<'a, T>(start: *const T, length: usize) -> &'a [T] {
    // SAFETY: the caller vouches for the items.
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, length) } }
}
