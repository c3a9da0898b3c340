//! Makes a model's entry points ready for compiling, once its arguments are known.
//!
//! Parameters, top-level `let`s and the `let`s that read no state become constants. Calls are inlined and short loops
//! unrolled, which makes more constants. Then an analysis finds the range of every Int and the length of every list.
//! Those decide how small a state can be packed, on either back end, and which checks native code may leave out.

mod analysis;
mod calls;
mod facts;
mod loops;
mod memo_call;
mod simplify;
mod state;
mod transfer;
mod translate;
mod tree;
mod units;

pub use analysis::{StateFacts, analyse};
pub use calls::{MAX_INLINED_FRAMES, specialise};
pub use facts::{Facts, Interval};
#[cfg(feature = "native")]
pub use simplify::evaluate;
pub use state::MAX_NESTED_LETS_IN_ROUTINE;
use translate::TOO_LARGE;
pub use tree::{Label, Node, Op, PathStep, Routine, Unit, Var, Variable};
pub use units::{Deferred, Units};

use crate::base::Limits;
use crate::compile::passes::Passes;
use crate::language::ir::{Model, Program};
use crate::language::value::ModelValue;

/// The model whose entry points are specialised.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub program: &'a Program,
    pub model: &'a Model,
    /// A value of the model, which holds its arguments. `None` for a rule set, whose arguments vary.
    pub instance: Option<&'a ModelValue>,
    pub limits: &'a Limits,
    pub passes: &'a Passes<'a>,
}
