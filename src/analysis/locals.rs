//! The locals that an expression binds, reads and assigns to.

use rustc_hash::FxHashSet;

use super::{Effect, jumps};
use crate::language::ir::{Clause, Expr, Local, Root};

pub fn assigned_locals(expr: &Expr) -> FxHashSet<Local> {
    let mut assigned = FxHashSet::default();
    expr.contains(&mut |inner| {
        if let Effect::Assigns(Root::Local(local)) = Effect::of(inner) {
            assigned.insert(local);
        }
        false
    });
    assigned
}

pub fn loop_variables(clauses: &[Clause]) -> Vec<Local> {
    let bound = |clause: &Clause| if let Clause::For(pattern, _) = clause { pattern.locals() } else { Vec::new() };
    clauses.iter().flat_map(bound).collect()
}

/// Whether `expr` is pure, uses only locals of its own, and never jumps out of itself.
pub fn is_self_contained(expr: &Expr) -> bool {
    let (mut bound, mut used) = (FxHashSet::default(), FxHashSet::default());
    let is_impure = expr.contains(&mut |inner| {
        match Effect::of(inner) {
            Effect::ReadsLocal(local) | Effect::Assigns(Root::Local(local)) => used.extend([local]),
            Effect::Binds(pattern) | Effect::Loops(pattern, ..) => bound.extend(pattern.locals()),
            Effect::Folds(clauses) => bound.extend(loop_variables(clauses)),
            other => return matches!(other, Effect::Impure(_)),
        }
        false
    });
    !is_impure && used.is_subset(&bound) && !jumps(expr)
}
