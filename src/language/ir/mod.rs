//! The typed, monomorphic form of a program, which the interpreter runs and the native back end compiles.
//!
//! Every expression has one type and every conversion is explicit. Names are gone: a variable is a numbered local, a
//! model's parameter, state variable or `let`, or a global. A [`Program`] only grows, so a value made by an earlier
//! input still finds the rules that it was made with.

mod build;
mod expr;
mod in_place;
mod intrinsic;
mod memo;
mod model;
mod table;
mod walk;

use std::sync::{Arc, OnceLock};

pub use build::{Builder, MoveSite};
pub use expr::*;
pub use intrinsic::Intrinsic;
pub use memo::Memo;
pub use model::*;
use table::Table;

use crate::base::Span;
use crate::language::value::{ModelId, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(pub u32);

/// A function checked for one list of argument types. One that belongs to a model also sees the parameters and state
/// of the model that its caller sees.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub span: Span,
    /// How many of the first locals are its parameters.
    pub parameters: usize,
    pub locals: Vec<Type>,
    /// The type of `body` and of every `Return` in it.
    pub result: Type,
    pub body: Expr,
    /// For a `memo fn`. Its calls must go through its table, so no pass may inline it.
    pub memo: Option<Arc<Memo>>,
    pub running: RunningForm,
}

impl Function {
    /// The form that the interpreter and a script's native code run, in which the last use of a collection is a
    /// [`ExprKind::Take`]. It is made when it is first needed, so the function must not be changed after that.
    #[inline]
    pub fn running(&self) -> &Function {
        self.running.0.get_or_init(|| in_place::rewritten(self).map(Box::new)).as_deref().unwrap_or(self)
    }
}

/// Keeps [`Function::running`]. A copy starts empty, since a function is copied in order to be changed.
#[derive(Debug, Default)]
pub struct RunningForm(OnceLock<Option<Box<Function>>>);

impl Clone for RunningForm {
    fn clone(&self) -> RunningForm {
        RunningForm::default()
    }
}

/// A top-level `let`, `search` or `tree`. It is set once, so rules may treat it as a constant.
#[derive(Debug)]
pub struct Global {
    pub name: String,
    pub span: Span,
    pub value: OnceLock<Value>,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// `None` for what the checker tried while types were still widening, which nothing refers to.
    pub functions: Table<Function>,
    pub models: Table<Model>,
}

impl Program {
    #[inline]
    pub fn function(&self, id: FunctionId) -> &Function {
        self.functions[id.0 as usize].as_ref().expect("checked code refers only to checked functions")
    }

    #[inline]
    pub fn model(&self, id: ModelId) -> &Arc<Model> {
        self.models[id.0 as usize].as_ref().expect("checked code refers only to checked models")
    }
}
