//! Calls between compiled functions.
//!
//! A function takes the depth of calls, the leaves of its arguments, and an address for each boxed leaf of its result.
//! It gives a status and the result's other leaves. A boxed argument stays in the caller's frame, where the callee
//! either only reads it, or owns it and may move from it.

use cranelift_codegen::ir::condcodes::IntCC;

use super::{Lowered, Lowerer, Part, Ssa};
use crate::compile::native::script::assembly::Callee;
use crate::compile::native::script::machine::{self, FAILED};
use crate::compile::native::script::shape::{Leaf, leaves};
use crate::language::ir::Expr;

impl Lowerer<'_> {
    pub(super) fn call_function(&mut self, callee: &Callee, arguments: &[Expr], call: &Expr) -> Lowered {
        let mut values = self.lower_all(&arguments.iter().collect::<Vec<_>>())?;
        for (parts, _) in values.iter_mut().zip(&callee.is_owned).filter(|(_, is_owned)| **is_owned) {
            parts.iter_mut().for_each(|part| *part = self.own(*part));
        }
        let function = self.program.function(callee.function);
        let expected = function.locals[..function.parameters].iter().map(leaves);
        if !expected.eq(arguments.iter().map(|argument| leaves(&argument.ty))) {
            self.is_malformed = true;
            return Err(self.jump(self.failed));
        }
        let values = values.concat();
        let result = leaves(&function.result);
        let boxed: Vec<Part> =
            result.iter().filter(|leaf| **leaf == Leaf::Boxed).map(|_| Part::Owned(self.temporary())).collect();
        let words: Vec<Ssa> = values.iter().chain(&boxed).map(|part| self.word(*part)).collect();
        let given = self.call_compiled(callee.id, &[&[self.depth], &words[..]].concat());
        let has_failed = self.test_against(IntCC::Equal, given[0], FAILED);
        self.escape_if(has_failed, |this| {
            let call = this.keep((callee.function, call.span));
            this.call_machine(machine::note_call as _, &[call]);
            this.jump(this.failed)
        });
        self.release(&values);
        let (mut boxed, mut words) = (boxed.into_iter(), given[1..].iter().copied().map(Part::Word));
        Ok(result.iter().filter_map(|leaf| if *leaf == Leaf::Boxed { boxed.next() } else { words.next() }).collect())
    }
}
