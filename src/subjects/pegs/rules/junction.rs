//! Tracing `and`, `or`, `any` and `all`, which stop at the first operand that decides them.
//!
//! Asking about every operand would multiply the runs, so each is run as if the earlier ones had let it, and their
//! formulas are joined. That is sound only while a later operand leaves no trace: the earlier ones are asked about
//! before one that could assign or jump, and after one that has failed.

use super::symbol::Symbol;
use super::trace::{Flow, Halt, Tracer, UNDEFINED, outside};
use crate::analysis::{Executor, Exit, has_effects};
use crate::engine::pegs::Formula;
use crate::language::ir::Expr;
use crate::language::value::Value;

/// An `or`, which `true` decides, or an `and`, so far.
pub struct Junction {
    decisive: bool,
    has_effects: bool,
    /// The operands that depend on the cell, and have not been asked about.
    parts: Vec<Formula>,
}

impl Junction {
    fn formula(self) -> Formula {
        if self.decisive { Formula::any(self.parts) } else { Formula::all(self.parts) }
    }
}

impl Tracer<'_> {
    /// `run` joins the operands of `expr` in order, and gives whether none of them decided it.
    pub fn junction(
        &mut self,
        expr: &Expr,
        decisive: bool,
        run: impl FnOnce(&mut Self, &mut Junction) -> Flow<bool>,
    ) -> Flow {
        let known = |truth| Ok(Symbol::Known(Value::Bool(truth)));
        let mut junction = Junction { decisive, has_effects: has_effects(expr), parts: Vec::new() };
        match run(self, &mut junction) {
            Ok(false) => known(decisive),
            Ok(true) if junction.parts.is_empty() => known(!decisive),
            Ok(true) => Ok(Symbol::Whole(junction.formula())),
            Err(Exit::Halt(Halt::Undefined)) if !junction.parts.is_empty() => {
                if self.ask(junction.formula())? == decisive { known(decisive) } else { Err(UNDEFINED) }
            }
            Err(exit) => Err(exit),
        }
    }

    /// Adds an operand, and gives whether more could matter.
    pub fn join(&mut self, junction: &mut Junction, operand: &Expr) -> Flow<bool> {
        let condition = match self.eval(operand)? {
            Symbol::Known(truth) => return Ok(truth.as_bool() != junction.decisive),
            other => other.as_formula().map_or_else(|| outside(operand), Ok)?,
        };
        if junction.has_effects {
            return Ok(self.ask(condition)? != junction.decisive);
        }
        junction.parts.push(condition);
        Ok(true)
    }
}
