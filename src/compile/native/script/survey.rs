//! What is learnt of a script's IR before it is lowered: its size, its constants, and how it uses its locals.

use rustc_hash::FxHashMap;

use crate::analysis::{Effect, jumps, loop_variables};
use crate::base::{Limits, with_stack};
use crate::language::interpreter::Interpreter;
use crate::language::ir::{Expr, ExprKind, Local, Program, Root};
use crate::language::value::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Reads,
    /// It assigns to the local or moves from it.
    Changes,
    Binds,
}

/// Tells `note` of each use of a local by this node itself.
pub fn direct_uses(expr: &Expr, mut note: impl FnMut(Local, Use)) {
    match &expr.kind {
        ExprKind::Local(local) => note(*local, Use::Reads),
        ExprKind::Take(place) | ExprKind::Assign(place, ..) => {
            if let Root::Local(local) = place.root {
                note(local, Use::Changes);
            }
        }
        ExprKind::Bind(pattern, _) | ExprKind::For(pattern, ..) => {
            pattern.locals().into_iter().for_each(|local| note(local, Use::Binds));
        }
        ExprKind::Fold(fold) => loop_variables(&fold.clauses).into_iter().for_each(|local| note(local, Use::Binds)),
        _ => {}
    }
}

/// Whether a local may be different after this.
pub fn changes(expr: &Expr, local: Local) -> bool {
    expr.contains(&mut |part| {
        let mut is_changed = false;
        direct_uses(part, |used, how| is_changed |= used == local && how != Use::Reads);
        is_changed
    })
}

/// The locals of an expression, each with the last use in the order of [`Use`] that it has.
pub fn uses(expr: &Expr) -> Vec<(Local, Use)> {
    let mut found: FxHashMap<Local, Use> = FxHashMap::default();
    expr.contains(&mut |part| {
        direct_uses(part, |local, how| {
            let known = found.entry(local).or_insert(how);
            *known = std::cmp::max_by_key(*known, how, |how| *how as u8);
        });
        false
    });
    let mut found: Vec<_> = found.into_iter().collect();
    found.sort_by_key(|(local, _)| *local);
    found
}

/// The number of nodes, unless it is more than `most`.
pub fn size(expr: &Expr, most: usize) -> Option<usize> {
    let mut nodes = 0;
    let is_too_large = expr.contains(&mut |_| {
        nodes += 1;
        nodes > most
    });
    (!is_too_large).then_some(nodes)
}

/// Whether the node does something of its own between its operands, which must therefore be left to it.
pub fn is_indivisible(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::At(..) | ExprKind::Configure(..) | ExprKind::Tentative(_))
        || matches!(Effect::of(expr), Effect::Enters(_))
}

/// The interpreter cannot jump into native code, and no model is current there.
pub fn can_be_lowered(expr: &Expr) -> bool {
    match Effect::of(expr) {
        _ if is_indivisible(expr) => !jumps(expr),
        Effect::Assigns(Root::State(_)) => false,
        _ => with_stack(|| expr.operands().into_iter().all(can_be_lowered)),
    }
}

/// Replaces each global that is set, and each literal or operation on numbers that has only constants, by its value.
pub fn fold_constants(expr: &mut Expr, program: &Program, limits: &Limits) {
    use ExprKind::*;
    expr.for_each_operand_mut(|operand| with_stack(|| fold_constants(operand, program, limits)));
    let is_cheap = match &expr.kind {
        Global(_) | Tuple(_) | List(_) | Set(_) | Map(_) | Item(..) => true,
        Unary(..) | Binary(..) => matches!(expr.ty, Type::Int | Type::Float),
        Widen(operand) => operand.ty.is_number() || operand.ty.contains(&mut |part| *part == Type::Never),
        _ => false,
    };
    if is_cheap
        && expr.operands().iter().all(|operand| operand.as_constant().is_some())
        && let Ok(value) = Interpreter::new(program, limits).evaluate(expr, &mut Vec::new(), None)
    {
        expr.kind = Constant(value);
    }
}
