//! The state variables that moves can change in only one direction, read from the text of the rules.
//!
//! A bitboard that is only ever or-ed into never loses a bit, and a set that is only taken from never gains a member. A
//! move that changes such a variable cannot be undone by any play, and only so many such moves can be made.

use rustc_hash::FxHashSet;

use crate::language::ir::{BinaryOp, Expr, ExprKind, Model, Place, Program, Root};
use crate::language::value::Type;

#[derive(Clone, Copy, PartialEq)]
enum Drift {
    Unwritten,
    Grows,
    Shrinks,
    Unknown,
}

/// Their places in the state.
pub fn variables(program: &Program, model: &Model) -> Vec<usize> {
    let mut drifts = vec![Drift::Unwritten; model.state.len()];
    let mut pending: Vec<_> = model.moves.iter().map(|line| line.apply).collect();
    let mut seen = FxHashSet::default();
    while let Some(function) = pending.pop() {
        let mut note = |expr: &Expr| {
            match &expr.kind {
                ExprKind::Call(callee, _) => pending.push(*callee),
                ExprKind::Assign(place, op, value)
                    if let Root::State(variable) = place.root
                        && let Some(drift) = drifts.get_mut(variable) =>
                {
                    let own = drift_of(place, *op, value);
                    *drift = if [Drift::Unwritten, own].contains(drift) { own } else { Drift::Unknown };
                }
                _ => {}
            }
            false
        };
        if seen.insert(function) {
            program.function(function).body.contains(&mut note);
        }
    }
    (0..drifts.len()).filter(|&variable| matches!(drifts[variable], Drift::Grows | Drift::Shrinks)).collect()
}

fn drift_of(place: &Place, op: Option<BinaryOp>, value: &Expr) -> Drift {
    let is_itself = |operand: &Expr| {
        place.path.is_empty() && matches!(operand.kind, ExprKind::State(read) if place.root == Root::State(read))
    };
    let op = match &value.kind {
        ExprKind::Binary(written, left, _) if op.is_none() && is_itself(left) => Some(*written),
        _ => op,
    };
    match (op, &value.ty) {
        (Some(BinaryOp::BitOr), Type::Int) => Drift::Grows,
        (Some(BinaryOp::BitAnd), Type::Int) | (Some(BinaryOp::Intersection | BinaryOp::Difference), Type::Set(_)) => {
            Drift::Shrinks
        }
        _ => Drift::Unknown,
    }
}
