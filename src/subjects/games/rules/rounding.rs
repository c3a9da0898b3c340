//! Whether a Float utility or reward may have been rounded, read from the text of the rules.

use rustc_hash::FxHashSet;

use super::number_of;
use super::range::{constant, stored_items};
use crate::engine::games::Rounding;
use crate::language::ir::{Expr, ExprKind, Model, Program, RuleName};
use crate::language::value::Type;

/// The worst that `utility` or a reward does, or a function or a `let` that they use.
pub fn of_results(program: &Program, model: &Model) -> Rounding {
    let rewards = model.moves.iter().filter_map(|line| line.attribute(RuleName::Reward));
    let results = model.clause(RuleName::Utility).into_iter().chain(rewards).map(|rule| rule.function);
    let mut pending: Vec<_> = results.filter(|&function| program.function(function).result == Type::Float).collect();
    let mut seen = FxHashSet::default();
    let mut worst = Rounding::None;
    while let Some(function) = pending.pop() {
        let mut is_hidden = |expr: &Expr| {
            match &expr.kind {
                ExprKind::Call(callee, _) => pending.push(*callee),
                ExprKind::Derived(place) => pending.extend(model.derived.get(*place).map(|derived| derived.function)),
                ExprKind::Widen(inner) if expr.ty != Type::Exact && !fits_floats(program, model, inner) => return true,
                ExprKind::Constant(_) | ExprKind::If(..) | ExprKind::Block(_) | ExprKind::Unary(..) => {}
                // A Float that was stored or computed may have been widened anywhere.
                _ if expr.ty == Type::Float => worst = Rounding::Visible,
                _ => {}
            }
            false
        };
        if seen.insert(function) && program.function(function).body.contains(&mut is_hidden) {
            return Rounding::Hidden;
        }
    }
    worst
}

/// Whether every value of `expr` is made of Ints, whose rounding shows, and of constants that a Float stands for.
fn fits_floats(program: &Program, model: &Model, expr: &Expr) -> bool {
    let fits = |part: &Expr| fits_floats(program, model, part);
    match &expr.kind {
        _ if matches!(expr.ty, Type::Int | Type::Float | Type::Never) => true,
        ExprKind::Widen(inner) | ExprKind::Index(inner, _) => fits(inner),
        ExprKind::Block(steps) => steps.last().is_some_and(fits),
        ExprKind::If(arms, otherwise) => arms.iter().all(|(_, value)| fits(value)) && fits(otherwise),
        ExprKind::List(items) | ExprKind::Tuple(items) => items.iter().all(fits),
        _ => match stored_items(expr, &[]) {
            Some(items) => items.iter().all(|item| number_of(item).as_float().is_some()),
            None => constant(program, model, expr).is_some_and(|number| number.as_float().is_some()),
        },
    }
}
