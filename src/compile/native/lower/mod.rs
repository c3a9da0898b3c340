//! From specialised code to Cranelift's instructions.
//!
//! Lowering a node gives a [`Val`], or [`Gone`] if control never passes it. In that case the current block has been
//! ended, so `?` skips just the code that could not run.

mod arithmetic;
mod collections;
mod compare;
mod constants;
mod control;
mod expression;
mod folds;
mod instructions;
mod masks;
mod memory;
mod nested;
mod numbers;
mod registers;
mod routines;
mod runs;
mod sequences;
mod sets;
mod table_sum;
mod variables;
mod words;

use std::any::Any;

use cranelift_codegen::ir::{Block, Value as Ssa};
use cranelift_frontend::{FunctionBuilder, Variable};
use cranelift_jit::JITModule;
use cranelift_module::FuncId;
use rustc_hash::FxHashMap;

use super::form::{Form, Sets};
use super::machine::Status;
use crate::compile::encoding::{Codec, StateLayout};
use crate::compile::specialise::{Label, Unit, Var};
use crate::language::value::Value;

/// Control does not reach this point.
struct Gone;

type Lowered<T = Val> = Result<T, Gone>;

/// A value while code is being written.
#[derive(Clone, Debug)]
enum Val {
    /// An Int, a Bool, an enum, a Float or a small set.
    Word(Ssa),
    /// A tuple, the two halves of a fraction, or with no parts, nothing.
    Tuple(Vec<Val>),
    List(List),
}

/// Any collection that lies in memory.
#[derive(Clone, Debug)]
struct List {
    start: Ssa,
    length: Ssa,
    item: Form,
    /// Whether nothing writes to its items during the call.
    is_frozen: bool,
}

/// The accessors rely on the checker, as those of `Value` do.
impl Val {
    const UNIT: Val = Val::Tuple(Vec::new());

    fn word(&self) -> Ssa {
        let Val::Word(word) = self else { unreachable!("{self:?} is not a word") };
        *word
    }

    fn parts(&self) -> &[Val] {
        let Val::Tuple(parts) = self else { unreachable!("{self:?} is not a tuple") };
        parts
    }

    /// The two words of a fraction, a cell or any other pair.
    fn pair(&self) -> [Ssa; 2] {
        [0, 1].map(|place| self.parts()[place].word())
    }

    fn list(&self) -> &List {
        let Val::List(list) = self else { unreachable!("{self:?} is not a collection") };
        list
    }

    fn has_lists(&self) -> bool {
        match self {
            Val::Word(_) => false,
            Val::Tuple(parts) => parts.iter().any(Val::has_lists),
            Val::List(_) => true,
        }
    }
}

/// One entry point and its routines, on their way into a module.
pub struct Assembly<'a> {
    pub module: JITModule,
    /// What the code holds the addresses of.
    pub kept: Vec<Box<dyn Any + Send + Sync>>,
    unit: &'a Unit,
    layout: &'a StateLayout,
    codec: &'a Codec,
    sets: Sets,
    /// The routines that have been called, in that order.
    callees: Vec<routines::Callee>,
    /// Where the items of each constant collection were put, by the address of its own.
    tables: FxHashMap<usize, (usize, Value)>,
    /// The items of ranges, domains and strings that have been written out.
    listed_items: i64,
}

/// Writes one function.
struct Lowerer<'f, 'a> {
    builder: FunctionBuilder<'f>,
    id: FuncId,
    assembly: &'f mut Assembly<'a>,
    unit: &'a Unit,
    sets: Sets,
    machine: Ssa,
    /// How many more calls may be nested.
    frames_left: Ssa,
    /// Where the next word of output goes.
    out: Variable,
    /// The block that stops with each status. That of `Done` leaves the status as a callee set it.
    stops: Vec<(Status, Block)>,
    variables: FxHashMap<Var, variables::Held>,
    registers: registers::Registers,
    scopes: Vec<(Label, control::Join)>,
    collectors: Vec<folds::Collector>,
    counts: Counts,
    /// How many copies the loops that are being unrolled make of what is being written.
    copies: i64,
    /// How many of the rules' own loops are around what is being written.
    open_loops: usize,
    /// The address of the state, in an entry point.
    state: Option<Ssa>,
}

/// Counts of what has been written, from which a loop learns what its body does.
#[derive(Clone, Copy, Default)]
struct Counts {
    /// About how many rounds of loops may pass without a poll of the stop flag.
    unpolled_work: i128,
    allocations: usize,
    slots: usize,
    /// The number of the oldest slot in which an address has been stored.
    oldest_with_address: usize,
}
