//! Leaves out the checks for overflow in indices such as `(y - x) * w + z`.
//!
//! An inner loop over a range is written twice. If its counter and the fixed Ints in its indices are all small, which is
//! tested once before it, the first copy runs. There such arithmetic cannot overflow, so it is plain instructions that
//! Cranelift shares and moves out of the loop. Otherwise the second runs, with every check.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;

use super::loops::Rounds;
use super::sources::Source;
use super::{Lowerer, Ssa};
use crate::base::with_stack;
use crate::compile::native::script::survey::{changes, size};
use crate::language::ir::{BinaryOp, Clause, Expr, ExprKind, Intrinsic, Local, Pattern, Step, UnaryOp};
use crate::language::value::{Type, Value};

/// An Int is small if it is no further than this from zero. A sum of a few products of two such fits in an Int.
const SMALL: i64 = 1 << 29;
/// A larger part of a loop is not written twice.
const MAX_COPIED_NODES: usize = 300;

fn has_long_loop(code: &Expr) -> bool {
    let is_long = |source: &Expr| !matches!(source.kind, ExprKind::List(_) | ExprKind::Constant(Value::List(_)));
    code.contains(&mut |part| match &part.kind {
        ExprKind::While(..) => true,
        ExprKind::For(_, source, _) => is_long(source),
        ExprKind::Fold(fold) => fold.clauses.iter().any(|clause| matches!(clause, Clause::For(_, it) if is_long(it))),
        _ => false,
    })
}

/// Adds the locals of a sum or a product.
fn add_terms(expr: &Expr, is_operand: bool, terms: &mut Vec<Local>) {
    match &expr.kind {
        _ if expr.ty != Type::Int => {}
        ExprKind::Local(local) if is_operand => terms.push(*local),
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply, ..) => {
            expr.for_each_operand(|operand| with_stack(|| add_terms(operand, true, terms)));
        }
        _ => {}
    }
}

fn terms_of_indices(code: &[&Expr]) -> Vec<Local> {
    let mut terms = Vec::new();
    for expr in code {
        expr.contains(&mut |part| {
            match &part.kind {
                ExprKind::Index(list, index) if matches!(list.ty, Type::List(_)) => add_terms(index, false, &mut terms),
                ExprKind::Assign(place, ..) => place.path.iter().for_each(|step| {
                    if let Step::Index(index) = step {
                        add_terms(index, false, &mut terms);
                    }
                }),
                // The checker names the index of an assignment before it.
                ExprKind::Bind(_, value) => add_terms(value, false, &mut terms),
                _ => {}
            }
            false
        });
    }
    terms.sort();
    terms.dedup();
    terms
}

impl Lowerer<'_> {
    /// The locals that one copy of a loop takes to be small, and whether they are. There are none if it is written once.
    pub(super) fn test_smallness(&mut self, rounds: &Rounds, source: &Source) -> Option<(Vec<Local>, Ssa)> {
        let (Source::Counted { current, end, .. }, Pattern::Local(counter)) = (source, rounds.pattern) else {
            return None;
        };
        let nodes = rounds.code.iter().map(|code| size(code, MAX_COPIED_NODES)).sum::<Option<usize>>()?;
        // The other clauses of a fold are not among its code.
        if nodes > MAX_COPIED_NODES || !rounds.bound.is_empty() || rounds.code.iter().any(|code| has_long_loop(code)) {
            return None;
        }
        let mut small = terms_of_indices(&rounds.code);
        small.retain(|local| !rounds.code.iter().any(|code| changes(code, *local)));
        if !small.contains(counter) || self.is_cold || !self.small.is_empty() {
            return None;
        }
        // The end is one past the last, and is not small if that wrapped around.
        let mut words = vec![self.builder.use_var(*current), *end];
        for local in small.iter().filter(|local| *local != counter) {
            words.push(self.simple_word(&self.local(*local)));
        }
        let mut are_small = self.int(1);
        for word in words {
            let shifted = self.plus(word, SMALL);
            let is_small = self.test_against(IntCC::UnsignedLessThanOrEqual, shifted, 2 * SMALL);
            are_small = self.builder.ins().band(are_small, is_small);
        }
        Some((small, are_small))
    }

    /// How far from zero an Int can be, if that is known. The operation that gives it then cannot overflow.
    pub(super) fn magnitude(&self, expr: &Expr) -> Option<i64> {
        use BinaryOp::*;
        with_stack(|| match &expr.kind {
            ExprKind::Constant(Value::Int(number)) => number.checked_abs(),
            ExprKind::Local(local) => self.small.contains(local).then_some(SMALL),
            ExprKind::Unary(UnaryOp::Negate, operand) => self.magnitude(operand),
            ExprKind::Binary(Add | Subtract, left, right) => self.magnitude(right)?.checked_add(self.magnitude(left)?),
            ExprKind::Binary(Multiply, left, right) => self.magnitude(right)?.checked_mul(self.magnitude(left)?),
            ExprKind::Binary(Modulo, _, divisor) => self.magnitude(divisor),
            ExprKind::Binary(FloorDivide, dividend, _) => self.magnitude(dividend),
            ExprKind::Intrinsic(Intrinsic::ToInt, operands) if operands[0].ty == Type::Bool => Some(1),
            _ => None,
        })
    }

    /// An index of a list. If a small step from it wraps around, that is outside every list, so it needs no check.
    pub(super) fn simple_index(&mut self, index: &Expr) -> Ssa {
        let ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), start, step) = &index.kind else {
            return self.simple_word(index);
        };
        if self.magnitude(step).is_none_or(|step| step > SMALL * SMALL) {
            return self.simple_word(index);
        }
        let (start, step) = (self.simple_word(start), self.simple_word(step));
        self.wrapping(*op, start, step)
    }

    /// `+`, `-` or `*`.
    pub(super) fn wrapping(&mut self, op: BinaryOp, left: Ssa, right: Ssa) -> Ssa {
        match op {
            BinaryOp::Add => self.builder.ins().iadd(left, right),
            BinaryOp::Subtract => self.builder.ins().isub(left, right),
            _ => self.builder.ins().imul(left, right),
        }
    }
}
