//! Compiles specialised entry points to machine code with Cranelift, and runs them.
//!
//! Numbers and tuples live in registers. A collection is an address and a length, of items that lie in the state, in
//! a table of constants, or in an arena that is emptied for each call. Native code never traps and describes no error:
//! it stops with a [`Status`], and the call is made again with more room, or in the interpreter.
//!
//! `lower` writes the code, `runtime` holds the functions that it calls, and `jit` loads it. `script` compiles the top
//! level, in another way, since that has effects and cannot be run again.

// Running generated code cannot be done without it.
#![allow(unsafe_code)]

mod form;
mod jit;
mod lower;
mod machine;
mod runtime;
pub mod script;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use form::Sets;
use jit::Loaded;
use machine::{EntryPoint, Machine, Status};

use crate::base::{Limits, Moment};
use crate::compile::encoding::{Codec, StateLayout};
use crate::compile::specialise::Unit;

/// The words of output that a call can count on at first.
const FIRST_OUTPUT_WORDS: usize = 256;
/// A call that writes more goes to the interpreter, which measures a value before it writes any of it.
const MAX_OUTPUT_WORDS: usize = 1 << 23;

/// The entry points of one kernel, each compiled when it is first called.
pub struct Code {
    entries: Vec<Entry>,
    layout: StateLayout,
    codec: Codec,
    /// Whether some set has turned out not to be small.
    has_wide_sets: AtomicBool,
}

struct Entry {
    unit: Unit,
    with_small_sets: OnceLock<Option<Loaded>>,
    with_sorted_sets: OnceLock<Option<Loaded>>,
}

impl Code {
    /// It fails with the reason if there is no native code for this machine.
    pub fn new(units: Vec<Unit>, layout: &StateLayout, codec: &Codec) -> Result<Arc<Code>, &'static str> {
        jit::target().ok_or("there is no native code for this processor")?;
        let entry = |unit| Entry { unit, with_small_sets: OnceLock::new(), with_sorted_sets: OnceLock::new() };
        let entries = units.into_iter().map(entry).collect();
        Ok(Arc::new(Code { entries, layout: layout.clone(), codec: codec.clone(), has_wide_sets: false.into() }))
    }

    fn load(&self, entry: usize, sets: Sets) -> Option<&Loaded> {
        let Entry { unit, with_small_sets, with_sorted_sets } = &self.entries[entry];
        let cell = if sets == Sets::Small { with_small_sets } else { with_sorted_sets };
        cell.get_or_init(|| jit::load(unit, &self.layout, &self.codec, sets)).as_ref()
    }
}

/// One thread's way into some code.
pub struct Processor {
    code: Arc<Code>,
    machine: Machine,
    /// The entry points that have been loaded and that need nothing done before a call.
    ready: Vec<Option<EntryPoint>>,
    last_load: Moment,
}

impl Processor {
    pub fn new(code: &Arc<Code>, limits: &Limits) -> Processor {
        let mut machine = Machine::new(limits);
        machine.grow_arena();
        Processor { code: code.clone(), machine, ready: vec![None; code.entries.len()], last_load: limits.now() }
    }

    /// When it last finished making an entry point ready, which may take far longer than running it.
    pub fn last_load(&self) -> Moment {
        self.last_load
    }

    /// Runs an entry point, or gives `None`, with `out` as it was, if the interpreter must. The state and the arguments
    /// must be encodings of what it takes, which is all that the kernel's callers are able to get.
    #[inline(always)]
    pub fn call(&mut self, entry: usize, state: &[u64], arguments: &[u64], out: &mut Vec<u64>) -> Option<u64> {
        // A problem with no genes has no words, but every layout has at least one.
        let state = if state.is_empty() { &[0] } else { state };
        debug_assert!(self.code.layout.words().is_none_or(|words| words <= state.len()), "a state is cut short");
        if let Some(Some(point)) = self.ready.get(entry)
            // SAFETY: `self.code` keeps the entry point loaded, and the inputs are as described above.
            && let Some(result) = unsafe { self.machine.run(*point, state, arguments, out) }
        {
            return Some(result);
        }
        self.load_and_retry(entry, state, arguments, out)
    }

    /// Loads the entry point, and gives it what it lacked until it finishes or gives up.
    #[inline(never)]
    fn load_and_retry(&mut self, entry: usize, state: &[u64], arguments: &[u64], out: &mut Vec<u64>) -> Option<u64> {
        loop {
            match std::mem::replace(&mut self.machine.status, Status::Done) {
                Status::Done => {}
                Status::GaveUp => return None,
                Status::ArenaFull => self.machine.grow_arena().then_some(())?,
                Status::OutputFull => {
                    let words = (2 * out.capacity()).max(FIRST_OUTPUT_WORDS);
                    (out.capacity() - out.len() < MAX_OUTPUT_WORDS).then_some(())?;
                    self.machine.limits.reserve(words, 8).ok()?;
                    out.reserve(words - out.len());
                }
                Status::SetTooWide => self.code.has_wide_sets.store(true, Relaxed),
            }
            let sets = if self.code.has_wide_sets.load(Relaxed) { Sets::Sorted } else { Sets::Small };
            let loaded = self.code.load(entry, sets)?;
            self.last_load = self.machine.limits.now();
            // The stack may be another one at each call.
            self.ready[entry] = (!loaded.makes_calls).then_some(loaded.entry);
            if loaded.makes_calls {
                self.machine.measure_stack();
            }
            // SAFETY: as in `call`.
            if let Some(result) = unsafe { self.machine.run(loaded.entry, state, arguments, out) } {
                return Some(result);
            }
        }
    }
}
