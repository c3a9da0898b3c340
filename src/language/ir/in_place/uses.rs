//! How an expression uses its variables, as far as changing them in place depends on it.

use super::liveness::holds_collection;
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

pub fn is_leaf(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Local(_) | ExprKind::Constant(_))
}

/// Whether `expr` reads this part of this variable, should its indices turn out to be the same.
pub fn may_name(expr: &Expr, root: Root, path: &[Step]) -> bool {
    use ExprKind::*;
    match (&expr.kind, path.split_last()) {
        (Local(local), None) => root == Root::Local(*local),
        (Item(whole, ours), Some((Step::Item(theirs), rest))) => ours == theirs && may_name(whole, root, rest),
        (Index(whole, ours), Some((Step::Index(theirs), rest))) => {
            ours.ty == theirs.ty && may_name(whole, root, rest) && only_computes(ours)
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
