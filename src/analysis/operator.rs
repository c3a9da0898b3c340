//! The kinds of expression that only compute a value from their operands, apart from those operands.

use std::borrow::Borrow;

use crate::base::{Fallible, Limits};
use crate::language::ir::{BinaryOp, Expr, ExprKind, Intrinsic, UnaryOp};
use crate::language::library;
use crate::language::value::{Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Unary(UnaryOp),
    Binary(BinaryOp),
    Intrinsic(Intrinsic),
    Widen,
    Range {
        inclusive: bool,
    },
    Item(usize),
    Index,
    Slice,
    /// Its operands are pairs.
    Map,
}

impl Operator {
    pub fn of(expr: &Expr) -> Option<Operator> {
        Some(match expr.kind {
            ExprKind::Unary(op, _) => Operator::Unary(op),
            ExprKind::Binary(op, ..) => Operator::Binary(op),
            ExprKind::Intrinsic(intrinsic, _) => Operator::Intrinsic(intrinsic),
            ExprKind::Widen(_) => Operator::Widen,
            ExprKind::Range { inclusive, .. } => Operator::Range { inclusive },
            ExprKind::Item(_, place) => Operator::Item(place),
            ExprKind::Index(..) => Operator::Index,
            ExprKind::Slice(..) => Operator::Slice,
            ExprKind::Map(_) => Operator::Map,
            _ => return None,
        })
    }

    pub fn on(self, mut operands: Vec<Expr>) -> ExprKind {
        let mut next = || Box::new(operands.remove(0));
        match self {
            Operator::Unary(op) => ExprKind::Unary(op, next()),
            Operator::Binary(op) => ExprKind::Binary(op, next(), next()),
            Operator::Intrinsic(intrinsic) => ExprKind::Intrinsic(intrinsic, operands),
            Operator::Widen => ExprKind::Widen(next()),
            Operator::Range { inclusive } => ExprKind::Range { low: next(), high: next(), inclusive },
            Operator::Item(place) => ExprKind::Item(next(), place),
            Operator::Index => ExprKind::Index(next(), next()),
            Operator::Slice => ExprKind::Slice(next(), next()),
            Operator::Map => ExprKind::Map(operands),
        }
    }

    /// Its value, as the interpreter gives it. `types` are those of the operands.
    pub fn apply(
        self,
        mut operands: Vec<Value>,
        types: &[impl Borrow<Type>],
        ty: &Type,
        limits: &Limits,
    ) -> Fallible<Value> {
        match self {
            Operator::Unary(op) => library::unary(op, &operands[0]),
            Operator::Binary(op) => library::binary(op, std::mem::take(&mut operands[0]), &operands[1], limits),
            Operator::Intrinsic(intrinsic) => library::apply(intrinsic, operands, ty, limits),
            Operator::Widen => library::widen(operands.swap_remove(0), types[0].borrow(), ty, limits),
            Operator::Range { inclusive } => Ok(match operands[1].as_int().checked_sub(i64::from(!inclusive)) {
                Some(high) => Value::range(operands[0].as_int(), high),
                None => Value::range(1, 0),
            }),
            Operator::Item(place) => Ok(operands[0].as_tuple()[place].clone()),
            Operator::Index => library::index(&operands[0], &operands[1]),
            Operator::Slice => library::slice(&operands[0], &operands[1], limits),
            Operator::Map => Ok(library::map_of(operands)),
        }
    }
}
