//! How an expression uses its variables, as far as changing them in place depends on it.

use std::sync::Arc;

use super::liveness::holds_collection;
use crate::base::with_stack;
use crate::language::ir::{Expr, ExprKind, Local, Place, Root, Step};

/// Whether it does nothing but give a value or fail, so that it may be evaluated a little early.
pub fn only_computes(expr: &Expr) -> bool {
    !expr.contains(&mut |part| !computes(part))
}

/// Like [`only_computes`], apart from its operands.
pub fn computes(step: &Expr) -> bool {
    use ExprKind::*;
    matches!(step.kind, Local(_) | Constant(_) | Global(_) | Parameter(_) | Unary(..) | Binary(..) | Widen(_))
        || matches!(
            step.kind,
            Tuple(_) | List(_) | Set(_) | Range { .. } | Item(..) | Index(..) | Slice(..) | Intrinsic(..)
        )
}

/// Whether it may change one of its operands in place, if it is the only owner.
pub fn may_change_operand(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Call(_, arguments) => arguments.iter().any(|argument| holds_collection(&argument.ty)),
        ExprKind::Binary(..) | ExprKind::Slice(..) | ExprKind::Intrinsic(..) => holds_collection(&expr.ty),
        _ => false,
    }
}

/// The local that `expr` reads, and the path of tuple items within it.
pub fn variable_of(expr: &Expr) -> Option<(Local, Vec<usize>)> {
    let (mut whole, mut items) = (expr, Vec::new());
    while let ExprKind::Item(tuple, item) = &whole.kind {
        items.insert(0, *item);
        whole = tuple;
    }
    if let ExprKind::Local(local) = whole.kind { Some((local, items)) } else { None }
}

/// The start of a path of tuple items.
pub fn variable_mut(expr: &mut Expr) -> &mut Expr {
    match expr {
        Expr { kind: ExprKind::Item(tuple, _), .. } => variable_mut(tuple),
        variable => variable,
    }
}

pub fn is_leaf(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Local(_) | ExprKind::Constant(_))
}

/// Whether it is made of values that hold no collection, as `top - 1` and `(r, c + 1)` are.
pub fn is_arithmetic(expr: &Expr) -> bool {
    use ExprKind::*;
    !expr.contains(&mut |part| {
        holds_collection(&part.ty)
            || !matches!(part.kind, Local(_) | Constant(_) | Global(_) | Unary(..) | Binary(..) | Tuple(_) | Item(..))
    })
}

/// Whether two indices are spelt alike, and so are equal for as long as their locals stay the same.
pub fn is_same_index(first: &Expr, second: &Expr) -> bool {
    use ExprKind::*;
    let is_same_step = first.ty == second.ty
        && match (&first.kind, &second.kind) {
            (Local(first), Local(second)) => first == second,
            (Constant(first), Constant(second)) => first == second,
            (Global(first), Global(second)) => Arc::ptr_eq(first, second),
            (Unary(first, _), Unary(second, _)) => first == second,
            (Binary(first, ..), Binary(second, ..)) => first == second,
            (Item(_, first), Item(_, second)) => first == second,
            (Tuple(_), Tuple(_)) => true,
            _ => false,
        };
    let mut operands = first.operands().into_iter().zip(second.operands());
    is_same_step && operands.all(|(first, second)| with_stack(|| is_same_index(first, second)))
}

/// Whether `expr` reads this part of this variable, should its indices turn out to be the same.
pub fn may_name(expr: &Expr, root: Root, path: &[Step]) -> bool {
    use ExprKind::*;
    match (&expr.kind, path.split_last()) {
        (Local(local), None) => root == Root::Local(*local),
        (Item(whole, ours), Some((Step::Item(theirs), rest))) => ours == theirs && may_name(whole, root, rest),
        (Index(whole, ours), Some((Step::Index(theirs), rest))) => {
            // Arithmetic might fail if it were done early, so it is not compared when it runs.
            let may_be_same = if is_leaf(theirs) { ours.ty == theirs.ty } else { is_same_index(ours, theirs) };
            may_be_same && may_name(whole, root, rest) && only_computes(ours)
        }
        _ => false,
    }
}

/// The indices of a chain such as `g[r].cells[c]`, from the left.
pub fn indices_mut(expr: &mut Expr) -> Vec<&mut Expr> {
    match &mut expr.kind {
        ExprKind::Item(whole, _) => indices_mut(whole),
        ExprKind::Index(whole, index) => indices_mut(whole).into_iter().chain([&mut **index]).collect(),
        _ => Vec::new(),
    }
}

pub fn assigns(expr: &Expr, local: Local) -> bool {
    matches!(&expr.kind, ExprKind::Assign(place, ..) if place.root == Root::Local(local))
}

/// Whether this step of a loop may see a place that is overwritten after the loop, or keep that from happening.
pub fn disturbs(step: &Expr, place: &Place) -> bool {
    match &step.kind {
        ExprKind::Local(local) => place.root == Root::Local(*local),
        ExprKind::Assign(written, ..) => matches!(written.root, Root::Local(local) if place.depends_on(local)),
        ExprKind::Break | ExprKind::Continue => true,
        _ => false,
    }
}
