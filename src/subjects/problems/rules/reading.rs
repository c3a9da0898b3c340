//! What the passes that read a problem's rules have in common.

use crate::analysis::{Inliner, Reach, Sought};
use crate::base::Limits;
use crate::engine::problems::Space;
use crate::language::ir::{Builder, Expr, Model, Program};
use crate::language::value::ModelValue;

/// The problem whose rules are being read.
#[derive(Clone, Copy)]
pub struct ProblemText<'a> {
    pub program: &'a Program,
    pub rules: &'a Model,
    /// It gives the parameters. Its state is not set.
    pub model: &'a ModelValue,
    pub space: &'a Space,
    pub limits: &'a Limits,
}

impl<'a> ProblemText<'a> {
    pub fn inliner(&self, builder: Builder<'a>) -> Inliner<'a> {
        let lengths = self.space.variables().iter().map(|variable| variable.length).collect();
        Inliner::new(builder, self.model, lengths, self.limits)
    }

    pub fn may_reach(&self, sought: Sought, expr: &Expr) -> bool {
        Reach::new(self.program, self.rules, sought).is_in(expr)
    }
}
