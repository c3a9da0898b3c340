//! Calling entry points.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::{Kernel, native};
use crate::base::{Fallible, Fault, Limits};
use crate::compile::encoding::word_of;
use crate::language::interpreter::{Interpreter, Sink};
use crate::language::value::{ModelValue, Type, Value};

/// One thread's way into a kernel.
pub struct Runner {
    kernel: Arc<Kernel>,
    limits: Limits,
    processor: Option<native::Processor>,
}

impl Runner {
    pub(super) fn new(kernel: Arc<Kernel>, limits: Limits) -> Runner {
        let processor = kernel.code.as_ref().ok().map(|code| native::Processor::new(code, &limits));
        Runner { kernel, limits, processor }
    }

    /// Runs an entry point in `state`, appends what it emits to `out`, and gives its result as a word. After an error,
    /// `out` holds what was emitted before it.
    #[inline(always)]
    pub fn call(&mut self, entry: usize, state: &[u64], arguments: &[u64], out: &mut Vec<u64>) -> Fallible<u64> {
        let began = self.limits.now();
        if let Some(processor) = &mut self.processor
            && let Some(result) = processor.call(entry, state, arguments, out)
        {
            return Ok(result);
        }
        let began = self.processor.as_ref().map_or(began, |processor| began.max(processor.last_load()));
        self.interpret(entry, state, arguments, out).inspect_err(|fault| self.limits.note_failed_rule(began, fault))
    }

    /// Runs an entry point that is only a short cut. Where native code gives up, so does this, with `out` as it was.
    pub fn call_natively(&mut self, entry: usize, state: &[u64], arguments: &[u64], out: &mut Vec<u64>) -> Option<u64> {
        self.processor.as_mut()?.call(entry, state, arguments, out)
    }

    #[inline(never)]
    fn interpret(&self, entry: usize, state: &[u64], mut arguments: &[u64], out: &mut Vec<u64>) -> Fallible<u64> {
        let kernel = &*self.kernel;
        let entry = &kernel.entries[entry];
        self.limits.reserve(state.len() + arguments.len(), size_of::<Value>())?;
        let types = &entry.locals[..entry.parameters];
        let arguments = types.iter().map(|ty| kernel.codec.decode(&mut arguments, ty)).collect();
        let mut output = Output { kernel, limits: &self.limits, out, fault: None };
        let mut interpreter = Interpreter::new(&kernel.program, &self.limits);
        let result = interpreter.run_entry(entry, arguments, &mut kernel.decode_state(state), &mut output);
        let result = output.fault.map_or(result, Err)?;
        if self.processor.is_some() {
            kernel.repeated_calls.fetch_add(1, Relaxed);
        }
        Ok(word_of(&result))
    }
}

struct Output<'a> {
    kernel: &'a Kernel,
    limits: &'a Limits,
    out: &'a mut Vec<u64>,
    /// The first value that could not be written. Nothing is written after it.
    fault: Option<Fault>,
}

impl Sink for Output<'_> {
    fn value(&mut self, value: &Value, ty: &Type) {
        if self.fault.is_none() {
            self.fault = self.kernel.codec.encode(value, ty, self.limits, self.out).err();
        }
    }

    fn state(&mut self, model: &ModelValue) {
        let Output { kernel, limits, out, fault: fault @ None } = self else { return };
        let start = out.len();
        let is_counted = kernel.state_words().is_none();
        out.extend(is_counted.then_some(0));
        *fault = kernel.layout.encode(kernel.variables_of(model), &kernel.codec, limits, out).err();
        if is_counted {
            out[start] = (out.len() - start - 1) as u64;
        }
    }
}
