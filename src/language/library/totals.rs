//! Totals that are written out as loops, so that they need nothing of their own from either back end.

use super::Lowering::Rewritten;
use super::folds::new_local;
use super::{Builtin, Call, builtin};
use crate::base::Fallible;
use crate::language::ir::{BinaryOp, Clause, Expr, ExprKind, Failure, Fold, Intrinsic, Pattern, Reducer, Root};
use crate::language::value::Type;

#[rustfmt::skip]
pub const BUILTINS: &[Builtin] = &[
    builtin("mean", &["numbers"], Rewritten, mean, "The sum of numbers over their count: an Exact, unless they are Floats.",
        "assert mean([3, 4]) == 7/2")
        .only_for(|types| !matches!(types, [ty] if *ty != Type::Never && ty.widens_to(&Type::Position))),
    builtin("nim_sum", &["xs"], Rewritten, nim_sum, "The `xor` of Ints; 0 for none.", "assert nim_sum([3, 4, 5]) == 2"),
];

fn mean(call: &mut Call) -> Fallible<Type> {
    let element = call.expect_iterable(0)?.join(&Type::Int).filter(Type::is_number);
    let element = element.ok_or_else(|| call.mismatch(0, "numbers"))?;
    let ty = if element == Type::Float { Type::Float } else { Type::Exact };
    let span = call.span;
    let (whole, numbers) = held_argument(call);
    let (local, item) = new_local(call.locals, &numbers.ty.element().unwrap_or(Type::Never));
    let fold = Fold {
        reducer: Reducer::Sum,
        clauses: vec![Clause::For(Pattern::Local(local), numbers.clone())],
        element: item,
    };
    let sum = Expr::new(ExprKind::Fold(Box::new(fold)), element, span);
    let count = Expr::new(ExprKind::Intrinsic(Intrinsic::Len, vec![numbers]), Type::Int, span);
    let is_empty = Expr::binary(BinaryOp::Equal, count.clone(), Expr::int(0));
    let failure = ExprKind::Fail(Failure::Message("`mean` of nothing has no value"), Vec::new());
    let quotient = Expr::binary(BinaryOp::Divide, sum.widened(&ty), count.widened(&ty)).at(span);
    call.rewrite(Expr::block(vec![whole, Expr::choose(is_empty, Expr::new(failure, Type::Never, span), quotient)]))
}

/// The step that puts the first argument in a local, and what reads it there.
fn held_argument(call: &mut Call) -> (Expr, Expr) {
    let argument = call.take(0);
    let (local, read) = new_local(call.locals, &argument.ty);
    (Expr::bind(local, argument), read.at(call.span))
}

fn nim_sum(call: &mut Call) -> Fallible<Type> {
    let element = call.expect_iterable(0)?;
    if !element.widens_to(&Type::Int) {
        return Err(call.mismatch(0, "Ints"));
    }
    let (total, result) = new_local(call.locals, &Type::Int);
    let (local, item) = new_local(call.locals, &element);
    let step = Expr::assign(Root::Local(total), Some(BinaryOp::Xor), item);
    let each = Expr::for_loop(Pattern::Local(local), call.take(0), step).at(call.span);
    call.rewrite(Expr::block(vec![Expr::bind(total, Expr::int(0)), each, result]))
}
