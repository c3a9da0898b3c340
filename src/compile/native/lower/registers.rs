//! Cranelift's variables, used again once their scope has ended. It keeps a table of all blocks for each variable, so
//! without this, memory would grow as the square of the rules' size.

use cranelift_codegen::ir::Type;
use cranelift_codegen::ir::types::I64;
use cranelift_frontend::{FunctionBuilder, Variable};

use super::{Lowerer, Ssa};

#[derive(Default)]
pub struct Registers {
    taken: Vec<(Variable, Type)>,
    free: Vec<(Variable, Type)>,
}

impl Registers {
    /// A variable that must be given a value before it is read.
    pub fn take(&mut self, builder: &mut FunctionBuilder, ty: Type) -> Variable {
        let place = self.free.iter().rposition(|(_, other)| *other == ty);
        let variable = place.map_or_else(|| builder.declare_var(ty), |place| self.free.swap_remove(place).0);
        self.taken.push((variable, ty));
        variable
    }

    pub fn mark(&self) -> usize {
        self.taken.len()
    }

    pub fn free_since(&mut self, mark: usize) {
        self.free.extend(self.taken.drain(mark..));
    }

    /// Keeps these for the rest of the function.
    pub fn keep_since(&mut self, mark: usize) {
        self.taken.truncate(mark);
    }
}

impl Lowerer<'_, '_> {
    /// A variable for a word, which lasts until the node that is being lowered ends.
    pub fn register(&mut self, start: Ssa) -> Variable {
        let register = self.registers.take(&mut self.builder, I64);
        self.builder.def_var(register, start);
        register
    }
}
