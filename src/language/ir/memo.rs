//! What a `memo fn` keeps between calls.
//!
//! An interpreter borrows a table for as long as it lives, so a recursion takes no lock. One that finds none idle starts
//! another. Each thread of a search thus comes to have its own, which is sound because the function is pure.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use rustc_hash::FxHashSet;

use super::{Expr, ExprKind, FunctionId, Program};
use crate::base::locked;
use crate::language::value::{MemoTable, ModelId};

/// Threads leave their idle tables on this many shelves, so that they seldom wait for one another.
const SHELVES: usize = 16;

pub struct Memo {
    pub name: String,
    function: FunctionId,
    /// The model that it is declared in.
    model: Option<ModelId>,
    reads: OnceLock<MemoReads>,
    shelves: [Shelf; SHELVES],
}

/// It has a cache line to itself.
#[derive(Default)]
#[repr(align(64))]
struct Shelf(Mutex<Vec<MemoTable>>);

/// What the result depends on besides the arguments, through any calls. It is part of the key.
#[derive(Debug, Default)]
pub struct MemoReads {
    /// The places of the model's parameters and state variables.
    pub parameters: BTreeSet<usize>,
    pub state: BTreeSet<usize>,
    pub is_recursive: bool,
}

impl Memo {
    pub fn new(name: &str, function: FunctionId, model: Option<ModelId>) -> Memo {
        Memo { name: name.to_owned(), function, model, reads: OnceLock::new(), shelves: Default::default() }
    }

    pub fn is_in_model(&self) -> bool {
        self.model.is_some()
    }

    pub fn reads(&self, program: &Program) -> &MemoReads {
        self.reads.get_or_init(|| {
            let (mut reads, mut seen) = (MemoReads::default(), FxHashSet::default());
            let mut waiting: Vec<&Expr> = vec![&program.function(self.function).body];
            while let Some(expr) = waiting.pop() {
                let callee = match &expr.kind {
                    ExprKind::Call(callee, _) => Some(*callee),
                    ExprKind::Derived(place) => self.model.map(|model| program.model(model).derived[*place].function),
                    _ => None,
                };
                reads.is_recursive |= callee == Some(self.function);
                waiting
                    .extend(callee.filter(|callee| seen.insert(*callee)).map(|callee| &program.function(callee).body));
                match &expr.kind {
                    ExprKind::Parameter(place) => _ = reads.parameters.insert(*place),
                    ExprKind::State(place) => _ = reads.state.insert(*place),
                    // Its other operand reads another model.
                    ExprKind::Within(model, _) => waiting.push(model),
                    _ => expr.for_each_operand(|operand| waiting.push(operand)),
                }
            }
            reads
        })
    }

    /// An idle table, preferably the one that this thread used last.
    pub fn borrow_table(&self) -> Option<MemoTable> {
        let own = own_shelf();
        (0..SHELVES).find_map(|step| locked(&self.shelves[(own + step) % SHELVES].0).pop())
    }

    pub fn return_table(&self, table: MemoTable) {
        locked(&self.shelves[own_shelf()].0).push(table);
    }

    /// Frees what has been computed.
    pub fn forget(&self) {
        self.shelves.iter().for_each(|shelf| locked(&shelf.0).clear());
    }
}

fn own_shelf() -> usize {
    static THREADS: AtomicUsize = AtomicUsize::new(0);
    thread_local!(static SHELF: usize = THREADS.fetch_add(1, Relaxed) % SHELVES);
    SHELF.with(|shelf| *shelf)
}

impl fmt::Debug for Memo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Memo({})", self.name)
    }
}

impl Program {
    /// Frees what these functions have remembered.
    pub fn forget_memos(&self, functions: impl IntoIterator<Item = FunctionId>) {
        let functions = functions.into_iter().filter_map(|id| self.functions[id.0 as usize].as_ref());
        functions.filter_map(|function| function.memo.as_ref()).for_each(|memo| memo.forget());
    }

    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }
}
