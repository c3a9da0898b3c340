//! `assert`. The condition is taken apart, so that a failure shows the comparison that failed and both its sides.
//! `all(...)` and `not any(...)` become loops around an assertion, which also shows the variables of those loops.

use super::body::{Body, preceded};
use crate::base::Span;
use crate::language::ir::{
    BinaryOp, Clause, Expr, ExprKind, Failure, Fold, Intrinsic, Local, Pattern, Reducer, UnaryOp,
};
use crate::language::value::Type;
use crate::syntax::ast;

impl Body<'_> {
    pub fn assertion(&mut self, condition: &ast::Expr, message: Option<&ast::Expr>) -> Expr {
        let condition = self.typed(condition, &Type::Bool, "what is asserted");
        let message = message.map(|message| as_text(self.value(message)));
        // `assert false` ends a branch that must not be reached, which then needs no value.
        let always_fails = condition.as_constant().is_some_and(|truth| !truth.as_bool());
        if always_fails {
            return self.failure(&[], message.into_iter().collect(), condition.span);
        }
        let mut steps = Vec::new();
        self.demand(condition, &[], message.as_ref(), &mut steps);
        preceded(steps, Expr::unit())
    }

    /// Adds the steps that fail unless `condition` holds, inside the loops of these `counters`.
    fn demand(&mut self, mut condition: Expr, counters: &[Local], message: Option<&Expr>, steps: &mut Vec<Expr>) {
        match condition.kind {
            ExprKind::And(tests) => tests.into_iter().for_each(|test| self.demand(test, counters, message, steps)),
            ExprKind::Fold(fold) if fold.reducer == Reducer::All => {
                steps.push(self.demand_each(merged(*fold), counters, message, condition.span));
            }
            ExprKind::Unary(UnaryOp::Not, any) if matches!(&any.kind, ExprKind::Fold(fold) if fold.reducer == Reducer::Any) =>
            {
                let ExprKind::Fold(fold) = any.kind else { return };
                let fold = merged(*fold);
                let none = Fold { element: Expr::negation(fold.element), ..fold };
                steps.push(self.demand_each(none, counters, message, condition.span));
            }
            ExprKind::Block(mut before) if !before.is_empty() => {
                let test = before.pop();
                steps.extend(before);
                test.into_iter().for_each(|test| self.demand(test, counters, message, steps));
            }
            _ => {
                let span = condition.span;
                let mut shown = Vec::new();
                for side in sides(&mut condition) {
                    *side = self.copy(std::mem::replace(side, Expr::unit()), steps);
                    shown.push(side.clone());
                }
                shown.extend(message.cloned());
                steps.push(Expr::choose(condition, Expr::unit(), self.failure(counters, shown, span)));
            }
        }
    }

    /// The loops that demand a fold's element for each of its bindings.
    fn demand_each(&mut self, fold: Fold, outer: &[Local], message: Option<&Expr>, span: Span) -> Expr {
        let mut counters = outer.to_vec();
        for clause in &fold.clauses {
            if let Clause::For(pattern, _) = clause {
                counters.extend(pattern.locals().into_iter().filter(|local| self.counters.contains_key(local)));
            }
        }
        // An element of a plain collection has no place of its own in the source.
        let element = if fold.element.span == Span::NOWHERE { fold.element.at(span) } else { fold.element };
        let mut steps = Vec::new();
        self.demand(element, &counters, message, &mut steps);
        fold.clauses.into_iter().rfold(preceded(steps, Expr::unit()), |body, clause| match clause {
            Clause::For(pattern, source) => Expr::for_loop(pattern, source, body).at(span),
            Clause::If(condition) => Expr::when(condition, body),
        })
    }

    fn failure(&self, counters: &[Local], shown: Vec<Expr>, span: Span) -> Expr {
        let failure = match counters {
            [] => Failure::Assertion,
            _ => Failure::Counterexample(counters.iter().map(|local| self.counters[local].clone()).collect()),
        };
        let operands = counters.iter().map(|&local| self.read(local, span)).chain(shown).collect();
        Expr::new(ExprKind::Fail(failure, operands), Type::Never, span)
    }
}

/// For `all([test for ...])`, the fold of the inner comprehension. An assertion may stop before the list is whole.
fn merged(fold: Fold) -> Fold {
    match (&fold.clauses[..], &fold.element.kind) {
        ([Clause::For(Pattern::Local(item), Expr { kind: ExprKind::Fold(inner), .. })], ExprKind::Local(element))
            if item == element && inner.reducer == Reducer::List =>
        {
            (**inner).clone()
        }
        _ => fold,
    }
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
