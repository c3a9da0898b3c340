//! Questions about IR: what it reads and writes, what it is with its calls inlined, and what it gives on unknowns.
//!
//! [`Effect`] names every kind of expression. A pass asks it about the kinds that it treats alike, and gives up on any
//! that it does not know.

mod bit;
mod effect;
mod execute;
mod inline;
mod locals;
mod operator;
mod reach;
mod summary;
pub mod symmetry;
pub mod tabulate;

pub use bit::Bit;
pub use effect::{Effect, has_effects, is_operation, jumps};
pub use execute::{Executor, Exit, Flow, Items, Machine, Symbolic, all_known};
pub use inline::Inliner;
pub use locals::{assigned_locals, is_self_contained, loop_variables};
pub use operator::Operator;
pub use reach::{Reach, Sought, parameters_read};
pub use summary::{Places, Summaries};
