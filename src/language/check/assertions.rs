//! `assert`. The condition is taken apart, so that a failure shows the comparison that failed and both its sides.

use super::body::{Body, preceded};
use crate::base::Span;
use crate::language::ir::{BinaryOp, Expr, ExprKind, Failure, Intrinsic, UnaryOp};
use crate::language::value::Type;
use crate::syntax::ast;

impl Body<'_> {
    pub fn assertion(&mut self, condition: &ast::Expr, message: Option<&ast::Expr>) -> Expr {
        let condition = self.typed(condition, &Type::Bool, "what is asserted");
        let message = message.map(|message| as_text(self.value(message)));
        // `assert false` ends a branch that must not be reached, which then needs no value.
        let always_fails = condition.as_constant().is_some_and(|truth| !truth.as_bool());
        if always_fails {
            return failure(message.into_iter().collect(), condition.span);
        }
        let mut steps = Vec::new();
        self.demand(condition, message.as_ref(), &mut steps);
        preceded(steps, Expr::unit())
    }

    fn demand(&mut self, mut condition: Expr, message: Option<&Expr>, steps: &mut Vec<Expr>) {
        match condition.kind {
            ExprKind::And(tests) => tests.into_iter().for_each(|test| self.demand(test, message, steps)),
            ExprKind::Block(mut before) if !before.is_empty() => {
                let test = before.pop();
                steps.extend(before);
                test.into_iter().for_each(|test| self.demand(test, message, steps));
            }
            _ => {
                let span = condition.span;
                let mut shown = Vec::new();
                for side in sides(&mut condition) {
                    *side = self.copy(std::mem::replace(side, Expr::unit()), steps);
                    shown.push(side.clone());
                }
                shown.extend(message.cloned());
                steps.push(Expr::choose(condition, Expr::unit(), failure(shown, span)));
            }
        }
    }
}

fn failure(shown: Vec<Expr>, span: Span) -> Expr {
    Expr::new(ExprKind::Fail(Failure::Assertion, shown), Type::Never, span)
}

/// The two sides of a comparison, or none.
fn sides(test: &mut Expr) -> Vec<&mut Expr> {
    match &mut test.kind {
        ExprKind::Binary(BinaryOp::Xor, ..) => Vec::new(),
        ExprKind::Binary(_, left, right) | ExprKind::CompareGames(_, left, right) => vec![left, right],
        ExprKind::Intrinsic(Intrinsic::Close, operands) => operands.iter_mut().take(2).collect(),
        ExprKind::Unary(UnaryOp::Not, inner) => sides(inner),
        _ => Vec::new(),
    }
}

pub(super) fn as_text(value: Expr) -> Expr {
    let span = value.span;
    if value.ty == Type::String {
        value
    } else {
        Expr::new(ExprKind::Intrinsic(Intrinsic::Text, vec![value]), Type::String, span)
    }
}
