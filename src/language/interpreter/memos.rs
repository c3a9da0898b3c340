//! The calls of `memo fn`s in one interpreter: the tables that it has borrowed, and the calls in progress.

use std::sync::Arc;

use super::Interpreter;
use crate::base::{Diagnostic, Fallible, Fault, Limits, grouped};
use crate::language::ir::{Function, Memo, Program};
use crate::language::value::{EntryState, MemoTable, Value};

/// How deeply `memo fn`s may call one another, if their stack fits in memory.
const MAX_MEMO_DEPTH: usize = 10_000_000;
/// How many calls are shown at each end of a long cycle.
const SHOWN_CALLS: usize = 4;

#[derive(Default)]
pub struct Memos {
    borrowed: Vec<Borrowed>,
    /// The table and the entry of each call in progress, from the outermost.
    running: Vec<(u32, u32)>,
    key: Vec<i64>,
}

struct Borrowed {
    memo: Arc<Memo>,
    table: MemoTable,
}

impl Memos {
    /// The number of a `memo fn`'s table, which is borrowed until this is dropped.
    pub fn open(&mut self, program: &Program, function: &Function) -> usize {
        let memo = function.memo.as_ref().expect("only a `memo fn` has a table");
        self.borrowed.iter().position(|known| Arc::ptr_eq(&known.memo, memo)).unwrap_or_else(|| {
            let table = memo.borrow_table().unwrap_or_else(|| {
                let reads = memo.reads(program);
                let context = reads.parameters.len() + reads.state.len();
                MemoTable::new(context, &function.locals[..function.parameters], &function.result)
            });
            self.borrowed.push(Borrowed { memo: memo.clone(), table });
            self.borrowed.len() - 1
        })
    }

    #[inline]
    pub fn table(&self, table: usize) -> &MemoTable {
        &self.borrowed[table].table
    }

    /// Gives the entry of a call whose result is known. Otherwise the call has begun, and is to be finished.
    pub fn begin<'v>(
        &mut self,
        table: usize,
        values: impl Iterator<Item = &'v Value>,
        limits: &Limits,
    ) -> Fallible<Option<usize>> {
        let mut key = std::mem::take(&mut self.key);
        key.clear();
        self.borrowed[table].table.write_key(values, &mut key, limits)?;
        let known = self.begin_words(table, &key, limits);
        self.key = key;
        known
    }

    /// Like [`Memos::begin`], with the arguments packed one after another.
    #[inline]
    pub fn begin_words(&mut self, table: usize, key: &[i64], limits: &Limits) -> Fallible<Option<usize>> {
        let entries = &mut self.borrowed[table].table;
        let entry = entries.entry(key, limits)?;
        let call = (table as u32, entry as u32);
        match entries.state_mut(entry) {
            EntryState::Known => return Ok(Some(entry)),
            EntryState::Running => return Err(self.cycle(call)),
            _ if self.running.len() == MAX_MEMO_DEPTH => return Err(self.too_deep(call)),
            state => *state = EntryState::Running,
        }
        self.running.push(call);
        Ok(None)
    }

    /// Ends the innermost call, and gives its table and its entry.
    #[inline]
    pub fn finish(&mut self) -> (&mut MemoTable, usize) {
        let (table, entry) = self.running.pop().expect("a call has begun");
        (&mut self.borrowed[table as usize].table, entry as usize)
    }

    /// Ends the calls in progress, which have failed, until only `depth` are left.
    fn abandon(&mut self, depth: usize) {
        while self.running.len() > depth {
            let (table, entry) = self.finish();
            *table.state_mut(entry) = EntryState::Unknown;
        }
    }

    fn written(&self, (table, entry): (u32, u32)) -> String {
        let Borrowed { memo, table } = &self.borrowed[table as usize];
        let arguments: Vec<String> = table.arguments(entry as usize).iter().map(Value::brief).collect();
        format!("{}({})", memo.name, arguments.join(", "))
    }

    #[cold]
    fn cycle(&self, call: (u32, u32)) -> Fault {
        let calls = &self.running[self.running.iter().rposition(|other| *other == call).unwrap_or(0)..];
        let written = |calls: &[(u32, u32)]| calls.iter().map(|call| self.written(*call)).collect::<Vec<_>>();
        let mut steps = match calls.len().saturating_sub(2 * SHOWN_CALLS) {
            0 | 1 => written(calls),
            hidden => {
                let gap = vec![format!("… {} more calls …", grouped(hidden))];
                [written(&calls[..SHOWN_CALLS]), gap, written(&calls[SHOWN_CALLS + hidden..])].concat()
            }
        };
        steps.push(self.written(call));
        Diagnostic::runtime(format!("`{}` needs its own result", self.written(call)))
            .note(format!("the cycle: {}", steps.join(" → ")))
            .help("each call must come nearer to a base case; if positions can repeat, write the rules as a `game` or a `puzzle`")
    }

    #[cold]
    fn too_deep(&self, call: (u32, u32)) -> Fault {
        Diagnostic::limit(format!(
            "calls are nested more than {} deep, in `{}`",
            grouped(MAX_MEMO_DEPTH),
            self.written(call)
        ))
        .help("check that the recursion reaches its base case, or call it on smaller arguments first")
    }
}

impl Drop for Memos {
    fn drop(&mut self) {
        self.abandon(0);
        self.borrowed.drain(..).for_each(|Borrowed { memo, table }| memo.return_table(table));
    }
}

impl Interpreter<'_> {
    /// Runs a `memo fn` whose arguments are on the stack from `base` up, unless its result is known.
    pub(super) fn enter_memo(&mut self, function: &Function, memo: &Memo, base: usize) -> Fallible<Value> {
        let outer_calls = self.memos.running.len();
        if let Some(known) = self.begin_memo(function, memo, base).transpose() {
            self.stack.truncate(base);
            return known;
        }
        // Only plain calls in a row count towards their limit.
        let depth = std::mem::take(&mut self.depth);
        let result = self.enter_body(function, base);
        self.depth = depth;
        match &result {
            Ok(value) => {
                let (table, entry) = self.memos.finish();
                table.set_result(entry, value);
            }
            Err(_) => self.memos.abandon(outer_calls),
        }
        result
    }

    /// It is apart so that its frame is not kept at every level of a deep recursion.
    #[inline(never)]
    fn begin_memo(&mut self, function: &Function, memo: &Memo, base: usize) -> Fallible<Option<Value>> {
        let (table, reads) = (self.memos.open(self.program, function), memo.reads(self.program));
        let context = self.model.iter().flat_map(|model| {
            let parameters = reads.parameters.iter().map(|place| &model.arguments.values[*place]);
            parameters.chain(reads.state.iter().map(|place| &model.state[*place]))
        });
        let known = self.memos.begin(table, context.chain(&self.stack[base..]), self.limits)?;
        Ok(known.map(|entry| self.memos.table(table).result(entry)))
    }
}
