//! The two ends of a compiled `memo fn`, which shares the interpreter's table.
//!
//! The words of a call are those of its arguments and then those of its result.

use std::cell::OnceCell;

use super::machine::{FINISHED, Machine, PlainCall, RETURNED};
use super::shape::Words;
use crate::language::ir::Function;
use crate::language::value::{Packing, Value};

pub struct MemoCall {
    call: PlainCall,
    table: OnceCell<usize>,
    argument_words: usize,
    /// Whether the arguments' words are the key itself.
    is_key_packed: bool,
    result: Option<&'static Packing>,
}

impl MemoCall {
    pub fn new(call: PlainCall, function: &Function) -> MemoCall {
        MemoCall {
            argument_words: call.parameters.iter().map(|shape| shape.leaves().len()).sum(),
            is_key_packed: function.locals[..function.parameters].iter().all(|ty| Packing::of_type(ty).is_some()),
            result: Packing::of_type(&function.result),
            table: OnceCell::new(),
            call,
        }
    }
}

/// It gives `RETURNED` if it has written the result, and `FINISHED` if the body is to run.
pub unsafe extern "C" fn begin(machine: &Machine, memo: &MemoCall, mut words: Words) -> i64 {
    // SAFETY: only generated code calls this.
    let interpreter = unsafe { machine.interpreter() };
    let program = interpreter.program();
    let memos = interpreter.memos();
    let table = *memo.table.get_or_init(|| memos.open(program, program.function(memo.call.function)));
    let mut result = Words(words.0.wrapping_add(memo.argument_words));
    // SAFETY: the code has written the arguments, and said where the result goes.
    unsafe {
        let known = if memo.is_key_packed {
            memos.begin_words(table, std::slice::from_raw_parts(words.0, memo.argument_words), &machine.limits)
        } else {
            let arguments: smallvec::SmallVec<[Value; 4]> =
                memo.call.parameters.iter().map(|shape| shape.gather(&mut words)).collect();
            memos.begin(table, arguments.iter(), &machine.limits)
        };
        match known {
            Err(fault) => return machine.fail(fault),
            Ok(None) => return FINISHED,
            Ok(Some(entry)) if memo.result.is_some() => {
                memos.table(table).result_words(entry).iter().for_each(|word| *result.advance() = *word);
            }
            Ok(Some(entry)) => memo.call.result.scatter(memos.table(table).result(entry), &mut result),
        }
    }
    RETURNED
}

/// Its words are only those of the result.
pub unsafe extern "C" fn finish(machine: &Machine, memo: &MemoCall, mut words: Words) -> i64 {
    // SAFETY: only generated code calls this, and it has written the result.
    unsafe {
        let (table, entry) = machine.interpreter().memos().finish();
        match memo.result {
            Some(packing) => table.set_result_words(entry, std::slice::from_raw_parts(words.0, packing.width())),
            None => table.set_result(entry, &memo.call.result.gather(&mut words)),
        }
    }
    FINISHED
}
