//! What one thread needs to run native code: its scratch memory, and the record through which the code reaches it.

use std::sync::Arc;
use std::sync::atomic::AtomicU8;

use rustc_hash::FxHashMap;

use super::runtime::table_sum::Tally;
use crate::base::Limits;

/// Why native code stopped early. Rules are pure, so a call can always be made again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u64)]
pub enum Status {
    Done,
    /// A check failed or a limit was reached, or only the interpreter can go on.
    GaveUp,
    ArenaFull,
    OutputFull,
    /// A set did not fit in a word.
    SetTooWide,
}

pub type EntryPoint =
    unsafe extern "C" fn(*mut Machine, state: *const u64, arguments: *const u64, out: *mut u64) -> u64;

/// The arena starts small and doubles. A call that needs more than the largest runs in the interpreter, which frees
/// memory as it goes.
const FIRST_ARENA_WORDS: usize = 1 << 12;
const MAX_ARENA_WORDS: usize = 1 << 26;
/// The stack that is left for the last frame, and for the library functions that it calls.
const STACK_MARGIN_BYTES: usize = 512 << 10;

/// Room in the arena that only one variable can see.
pub struct Owned {
    pub owner: u64,
    pub capacity: usize,
}

/// Generated code reads and writes the public fields. Addresses are kept as numbers, and are valid during a call.
#[repr(C)]
pub struct Machine {
    pub status: Status,
    /// The free part of the arena. Collections are made at its top, which falls back when they are no longer needed.
    pub top: usize,
    pub arena_end: usize,
    /// The free part of the output.
    pub out: usize,
    pub out_end: usize,
    pub stop_flag: usize,
    pub stack_floor: usize,
    /// The second result of a runtime function.
    pub extra: u64,
    /// The last number that an owner was given. None is given twice, so what earlier calls owned matches nothing.
    pub last_owner: u64,
    /// The collections inside variables that may be written in place, by their addresses.
    pub owned: FxHashMap<usize, Owned>,
    pub long_shifts: usize,
    pub tallies: Vec<Tally>,
    pub limits: Limits,
    arena: Vec<u64>,
}

impl Machine {
    pub fn new(limits: &Limits) -> Machine {
        Machine {
            status: Status::Done,
            top: 0,
            arena_end: 0,
            out: 0,
            out_end: 0,
            stop_flag: Arc::<AtomicU8>::as_ptr(limits.stop_flag()).expose_provenance(),
            stack_floor: usize::MAX,
            extra: 0,
            last_owner: 0,
            owned: FxHashMap::default(),
            long_shifts: 0,
            tallies: Vec::new(),
            limits: limits.clone(),
            arena: Vec::new(),
        }
    }

    /// Runs an entry point. If it does not finish, `out` is as it was and `status` says why.
    ///
    /// # Safety
    /// `entry` must still be loaded, and `state` and `arguments` must be valid encodings of what it takes.
    #[inline(always)]
    pub unsafe fn run(
        &mut self,
        entry: EntryPoint,
        state: &[u64],
        arguments: &[u64],
        out: &mut Vec<u64>,
    ) -> Option<u64> {
        let (first, free) = (out.as_mut_ptr(), out.spare_capacity_mut().as_mut_ptr_range());
        self.top = self.arena.as_mut_ptr().expose_provenance();
        self.out_end = free.end.expose_provenance();
        // SAFETY: the caller vouches for the inputs, and the code writes only below `arena_end` and `out_end`.
        let result = unsafe { entry(self, state.as_ptr(), arguments.as_ptr(), free.start.cast()) };
        if self.status != Status::Done {
            return None;
        }
        // SAFETY: the code has written every word up to `self.out`, which is within the capacity.
        unsafe { out.set_len((self.out - first.addr()) / 8) };
        Some(result)
    }

    /// Tells recursive code how far this thread's stack goes.
    pub fn measure_stack(&mut self) {
        let here = 0u8;
        let room = stacker::remaining_stack().unwrap_or(0).saturating_sub(STACK_MARGIN_BYTES);
        self.stack_floor = (&raw const here).addr().saturating_sub(room);
    }

    /// Doubles the arena, unless that would pass a limit.
    pub fn grow_arena(&mut self) -> bool {
        let words = (2 * self.arena.capacity()).max(FIRST_ARENA_WORDS);
        let is_allowed = words <= MAX_ARENA_WORDS && self.limits.reserve(words, 8).is_ok();
        if is_allowed {
            self.owned.clear();
            self.arena = Vec::with_capacity(words);
            self.arena_end = self.arena.as_ptr().addr() + 8 * self.arena.capacity();
        }
        is_allowed
    }

    /// Records why a runtime function failed, and gives a result for it to return.
    pub fn fail(&mut self, status: Status) -> u64 {
        self.status = status;
        0
    }

    /// The address of this many bytes of the arena, which must be a multiple of eight, if they are free.
    pub fn take_room(&mut self, bytes: usize) -> Option<usize> {
        let start = self.top;
        (bytes <= self.arena_end.saturating_sub(start)).then(|| {
            self.top += bytes;
            start
        })
    }

    /// Copies words into the arena, and gives their address.
    pub fn keep(&mut self, words: &[u64]) -> u64 {
        let Some(start) = self.take_room(size_of_val(words)) else { return self.fail(Status::ArenaFull) };
        let target = std::ptr::with_exposed_provenance_mut::<u64>(start);
        // SAFETY: these words of the arena were free, and its top is always a multiple of eight.
        unsafe { target.copy_from_nonoverlapping(words.as_ptr(), words.len()) };
        start as u64
    }
}
