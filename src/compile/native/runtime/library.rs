//! Any other operation, done by the interpreter's library on values that cross as words.

use super::items;
use crate::compile::encoding::Codec;
use crate::compile::native::machine::{Machine, Status};
use crate::compile::specialise::{Op, evaluate};
use crate::language::value::{Type, Value};

pub struct Operation {
    pub op: Op,
    /// For each operand, its value if that is constant. The others are passed.
    pub constants: Vec<Option<Value>>,
    pub types: Vec<Type>,
    pub result: Type,
    pub codec: Codec,
}

/// Gives the address of the result's words, in the arena.
///
/// # Safety
/// The words from `start` to `end` must be the operands that are not constant.
pub unsafe extern "C" fn operate(
    machine: &mut Machine,
    operation: &Operation,
    start: *const u64,
    end: *const u64,
) -> u64 {
    let Operation { op, constants, types, result, codec } = operation;
    // SAFETY: the caller vouches for the words.
    let mut words = unsafe { items(start, (end.addr() - start.addr()) / 8) };
    if machine.limits.reserve(words.len(), size_of::<Value>()).is_err() {
        return machine.fail(Status::GaveUp);
    }
    let operand =
        |(constant, ty): (&Option<Value>, _)| constant.clone().unwrap_or_else(|| codec.decode(&mut words, ty));
    let operands = constants.iter().zip(types).map(operand).collect();
    let mut encoded = Vec::new();
    let value = evaluate(op, operands, types, result, &machine.limits);
    match value.and_then(|value| codec.encode(&value, result, &machine.limits, &mut encoded)) {
        Ok(()) => machine.keep(&encoded),
        Err(_) => machine.fail(Status::GaveUp),
    }
}
