//! Whether a Float utility or reward may have been rounded, read from the text of the rules.

use rustc_hash::FxHashSet;

use super::number_of;
use super::range::{constant, stored_items};
use crate::engine::games::Rounding;
use crate::language::ir::{Expr, ExprKind, FunctionId, Model, MoveLine, Program, RuleName};
use crate::language::value::Type;

/// The worst that `utility` or a reward does, or what gives them their Floats: a function, a `let`, the range of a
/// move's parameter, or the start and the moves that set the state.
pub fn of_results(program: &Program, model: &Model) -> Rounding {
    let is_float = |function: FunctionId| program.function(function).result == Type::Float;
    let mut pending =
        Vec::from_iter(model.clause(RuleName::Utility).map(|rule| rule.function).filter(|&it| is_float(it)));
    for line in &model.moves {
        if let Some(reward) = line.attribute(RuleName::Reward).filter(|reward| is_float(reward.function)) {
            pending.push(reward.function);
            pending.extend(float_ranges(program, line));
        }
    }
    let mut reads_stored_floats = false;
    let mut seen = FxHashSet::default();
    let mut worst = Rounding::None;
    while let Some(function) = pending.pop() {
        let mut is_hidden = |expr: &Expr| {
            match &expr.kind {
                ExprKind::State(_) if has_floats(&expr.ty) && !std::mem::replace(&mut reads_stored_floats, true) => {
                    worst = Rounding::Visible;
                    let stored = model.state.iter().filter(|variable| has_floats(&variable.ty));
                    pending.extend(stored.flat_map(|variable| variable.start));
                    for line in &model.moves {
                        pending.extend(float_ranges(program, line).chain([line.apply]));
                    }
                }
                ExprKind::Call(callee, _) => pending.push(*callee),
                ExprKind::Derived(place) => pending.extend(model.derived.get(*place).map(|derived| derived.function)),
                ExprKind::Widen(inner) if has_floats(&expr.ty) && !fits_floats(program, model, inner) => return true,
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

fn has_floats(ty: &Type) -> bool {
    ty.contains(&mut |part| *part == Type::Float)
}

fn float_ranges<'a>(program: &'a Program, line: &'a MoveLine) -> impl Iterator<Item = FunctionId> + 'a {
    line.ranges.iter().copied().filter(|&range| has_floats(&program.function(range).result))
}

/// Whether every value of `expr` is made of Ints, whose rounding shows, and of constants that a Float stands for.
fn fits_floats(program: &Program, model: &Model, expr: &Expr) -> bool {
    let fits = |part: &Expr| fits_floats(program, model, part);
    match &expr.kind {
        _ if !expr.ty.contains(&mut |part| *part == Type::Exact) => true,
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
