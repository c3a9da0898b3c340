//! Unpacking a list. Patterns bind only tuples, so the list is made into one:
//!
//! ```text
//! let (a, b) = xs   →   let (a, b) = { if len(xs) != 2 { fail }; (xs[0], xs[1]) }
//! ```

use super::body::{Body, preceded};
use super::expressions::tuple;
use crate::base::Span;
use crate::language::ir::{BinaryOp, Expr, ExprKind, Failure, Intrinsic};
use crate::language::value::Type;
use crate::syntax::ast;

impl Body<'_> {
    /// `value`, with a tuple in place of each list that the pattern unpacks.
    pub fn shaped_for(&mut self, pattern: &ast::Pattern, value: Expr) -> Expr {
        let ast::Pattern::Tuple(parts, span) = pattern else { return value };
        let value = self.list_as_tuple(value, parts.len(), *span);
        if !unpacks_list(pattern, &value.ty) {
            return value;
        }
        let mut steps = Vec::new();
        let whole = self.copy(value, &mut steps);
        let items = parts.iter().enumerate().map(|(place, part)| self.shaped_for(part, whole.clone().item(place)));
        preceded(steps, tuple(items.collect()).at(*span))
    }

    /// The tuple of a list that must have `count` items. Any other value stays as it is.
    pub fn list_as_tuple(&mut self, value: Expr, count: usize, span: Span) -> Expr {
        if !matches!(value.ty, Type::List(_)) {
            return value;
        }
        let mut steps = Vec::new();
        let list = self.hold(value, &mut steps);
        let length = Expr::new(ExprKind::Intrinsic(Intrinsic::Len, vec![list.clone()]), Type::Int, span);
        let misfit = Expr::new(ExprKind::Fail(Failure::Unpacking(count), vec![list.clone()]), Type::Never, span);
        steps.push(Expr::choose(Expr::binary(BinaryOp::Equal, length, Expr::int(count as i64)), Expr::unit(), misfit));
        let items = (0..count as i64).map(|place| self.index(list.clone(), Expr::int(place), span));
        preceded(steps, tuple(items.collect()).at(span))
    }
}

/// Whether the pattern takes a list apart, at any depth of a value of this type.
pub(super) fn unpacks_list(pattern: &ast::Pattern, ty: &Type) -> bool {
    let ast::Pattern::Tuple(parts, _) = pattern else { return false };
    match ty.tuple_items() {
        Some(items) => items.len() == parts.len() && parts.iter().zip(items).any(|(part, ty)| unpacks_list(part, ty)),
        None => matches!(ty, Type::List(_)),
    }
}
