//! Arithmetic and comparisons. A function here that gives `None` cannot take its operands as they are.

use std::rc::Rc;

use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::{Flow, Fraction, Progression, Shape, Symbol, Translator};
use crate::base::{Span, with_stack};
use crate::engine::puzzles::linear::{Formula, Linear};
use crate::language::ir::{BinaryOp, Expr, ExprKind, Intrinsic, UnaryOp};
use crate::language::library;
use crate::language::value::Type;

/// How one value compares with another.
#[derive(Clone, Copy)]
pub struct Order {
    pub is_less: Formula,
    pub is_equal: Formula,
}

impl Translator<'_, '_> {
    pub(super) fn binary(&mut self, op: BinaryOp, operands: Vec<Symbol>, span: Span) -> Flow {
        use BinaryOp::*;
        let [left, right] = [&operands[0], &operands[1]];
        if let (Symbol::Known(left), Symbol::Known(right)) = (left, right) {
            let result = library::binary(op, left.clone(), right, self.rules.limits);
            return self.known(result);
        }
        let result = match op {
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => {
                self.compare(op, left, right).map(|it| Ok(Symbol::bool(it)))
            }
            Xor if left.as_formula().is_some() => self.compare(NotEqual, left, right).map(|it| Ok(Symbol::bool(it))),
            In => self.contains(right, left).map(|it| Ok(Symbol::bool(it))),
            Concat => self.concatenate(left, right).map(Ok),
            // Only `sum` adds whole tuples.
            Add if let Some(((shape, ours), (_, theirs))) = left.as_parts().zip(right.as_parts()) => {
                let sums =
                    ours.iter().zip(theirs.iter()).map(|(a, b)| self.binary(op, vec![a.clone(), b.clone()], span));
                Some(sums.collect::<Flow<_>>().map(|sums| Symbol::parts(shape, sums)))
            }
            _ => match left.as_fraction().zip(right.as_fraction()) {
                Some((_, divisor)) if matches!(op, Divide | FloorDivide | Modulo) && divisor.0 == Linear::default() => {
                    Some(self.fail())
                }
                Some((first, second)) => {
                    self.budget
                        .spend(first.0.size() + second.0.size() + (first.1.bits() + second.1.bits()) as usize / 64)?;
                    self.calculate(op, first, second).map(|number| Ok(Symbol::number(number, left.is_exact())))
                }
                None => None,
            },
        };
        result.unwrap_or_else(|| self.by_cases(operands, span, |this, operands| this.binary(op, operands, span)))
    }

    /// No divisor is zero.
    fn calculate(&mut self, op: BinaryOp, left: Fraction, right: Fraction) -> Option<Fraction> {
        use BinaryOp::*;
        let ([first, second], common) = left.beside(&right);
        let whole = |term| Fraction(term, BigInt::one());
        Some(match (op, left.0.as_constant(), right.0.as_constant()) {
            (Add, ..) => Fraction(&first + &second, common),
            (Subtract, ..) => Fraction(&first - &second, common),
            (Multiply, Some(factor), _) => Fraction(right.0.scaled(factor), &left.1 * &right.1),
            (Multiply, _, Some(factor)) => Fraction(left.0.scaled(factor), &left.1 * &right.1),
            (Divide, _, Some(divisor)) => {
                Fraction(left.0.scaled(&(&right.1 * divisor.signum())), &left.1 * divisor.abs())
            }
            (FloorDivide, _, Some(_)) => whole(self.arithmetic.quotient(&first, second.constant())),
            (Modulo, _, Some(_)) => Fraction(self.arithmetic.remainder(&first, second.constant()), common),
            (Power, _, Some(exponent)) if exponent.is_one() => left,
            (Power, _, Some(exponent)) if exponent.is_zero() => whole(1.into()),
            (BitAnd, _, Some(mask)) if is_low_bits(mask) => whole(self.arithmetic.remainder(&first, &(mask + 1))),
            (BitAnd, Some(mask), _) if is_low_bits(mask) => whole(self.arithmetic.remainder(&second, &(mask + 1))),
            _ => return None,
        })
    }

    fn compare(&mut self, op: BinaryOp, left: &Symbol, right: &Symbol) -> Option<Formula> {
        let is_turned = matches!(op, BinaryOp::Greater | BinaryOp::LessEqual);
        let order = if is_turned { self.order(right, left)? } else { self.order(left, right)? };
        Some(match op {
            BinaryOp::Equal => order.is_equal,
            BinaryOp::NotEqual => !order.is_equal,
            BinaryOp::Less | BinaryOp::Greater => order.is_less,
            _ => !order.is_less,
        })
    }

    pub(super) fn order(&mut self, left: &Symbol, right: &Symbol) -> Option<Order> {
        // `by_cases`, which is tried next, finds that nothing is left.
        self.budget.spend(super::STEPS_PER_EXPRESSION).ok()?;
        let settled =
            |order: std::cmp::Ordering| Order { is_less: order.is_lt().into(), is_equal: order.is_eq().into() };
        if let (Symbol::Known(left), Symbol::Known(right)) = (left, right) {
            return Some(settled(left.cmp(right)));
        }
        if let Some((left, right)) = left.as_formula().zip(right.as_formula()) {
            return Some(Order {
                is_less: self.arithmetic.and(!left, right),
                is_equal: self.arithmetic.either(left, right, !right),
            });
        }
        if let Some((left, right)) = left.as_fraction().zip(right.as_fraction()) {
            let ([left, right], _) = left.beside(&right);
            return Some(Order {
                is_less: self.arithmetic.less(&left, &right),
                is_equal: self.arithmetic.equal(&left, &right),
            });
        }
        let parts = |whole: &Symbol| whole.as_parts().map(|(_, parts)| parts).or_else(|| whole.as_pairs().map(Rc::new));
        let (ours, theirs) = parts(left).zip(parts(right))?;
        ours.iter().zip(theirs.iter()).try_rfold(settled(ours.len().cmp(&theirs.len())), |later, (left, right)| {
            let first = with_stack(|| self.order(left, right))?;
            let is_less_later = self.arithmetic.and(first.is_equal, later.is_less);
            Some(Order {
                is_less: self.arithmetic.or(first.is_less, is_less_later),
                is_equal: self.arithmetic.and(first.is_equal, later.is_equal),
            })
        })
    }

    pub(super) fn extreme(&mut self, left: &Symbol, right: &Symbol, is_greatest: bool) -> Option<Flow> {
        if let (Symbol::Int(_), _) | (_, Symbol::Int(_)) = (left, right) {
            let sign = BigInt::from(if is_greatest { 1 } else { -1 });
            let greatest = self.arithmetic.maximum(&left.as_term()?.scaled(&sign), &right.as_term()?.scaled(&sign));
            return Some(Ok(Symbol::int(greatest.scaled(&sign))));
        }
        let is_less = self.order(left, right)?.is_less;
        Some(self.merge(if is_greatest { is_less } else { !is_less }, right, left))
    }

    /// Any operation but a binary one, on the values of its operands.
    pub(super) fn operation(&mut self, expr: &Expr, operands: Vec<Symbol>) -> Flow {
        if let Some(values) = Symbol::all_known(&operands) {
            return self.interpret(&expr.with_operands(values), Vec::new());
        }
        let first = &operands[0];
        let result = match &expr.kind {
            ExprKind::Tuple(_) | ExprKind::List(_) => return Ok(Symbol::parts(Shape::of(&expr.ty), operands)),
            ExprKind::Map(_) => Symbol::map_of(&operands).map(Ok),
            ExprKind::Unary(UnaryOp::Not, _) => first.as_formula().map(|truth| Ok(Symbol::bool(!truth))),
            ExprKind::Unary(UnaryOp::BitNot, _) => {
                first.as_term().map(|term| Ok(Symbol::int(&Linear::from(-1) - &term)))
            }
            ExprKind::Unary(UnaryOp::Negate, _) => first
                .as_fraction()
                .map(|Fraction(term, over)| Ok(Symbol::number(Fraction(-&term, over), first.is_exact()))),
            ExprKind::Widen(operand) => self.widen(first, &operand.ty, &expr.ty).map(Ok),
            ExprKind::Range { inclusive, .. } => first.as_term().zip(operands[1].as_term()).map(|(low, end)| {
                let high = &end - &i64::from(!inclusive).into();
                Ok(Symbol::Range(Rc::new(Progression { low, high, step: BigInt::one() })))
            }),
            ExprKind::Item(_, place) => first.as_parts().map(|(_, parts)| Ok(parts[*place].clone())),
            ExprKind::Index(..) => self.index(first, &operands[1]),
            ExprKind::Slice(..) => self.slice(first, &operands[1]),
            ExprKind::Intrinsic(how @ (Intrinsic::Min | Intrinsic::Max), _) => {
                self.extreme_of(&operands, *how == Intrinsic::Max)
            }
            ExprKind::Intrinsic(intrinsic, _) => match self.of_number(*intrinsic, first) {
                Some(result) => Some(Ok(result)),
                None => self.of_collection(*intrinsic, &operands, expr.span),
            },
            _ => None,
        };
        result.unwrap_or_else(|| self.by_cases(operands, expr.span, |this, operands| this.operation(expr, operands)))
    }

    fn extreme_of(&mut self, operands: &[Symbol], is_greatest: bool) -> Option<Flow> {
        let mut best = operands[0].clone();
        for next in &operands[1..] {
            match self.extreme(&best, next, is_greatest)? {
                Ok(better) => best = better,
                halt => return Some(halt),
            }
        }
        Some(Ok(best))
    }

    fn widen(&mut self, symbol: &Symbol, from: &Type, to: &Type) -> Option<Symbol> {
        self.budget.spend(1).ok()?;
        match (symbol, from, to) {
            _ if from == to => Some(symbol.clone()),
            (Symbol::Known(value), ..) => {
                library::widen(value.clone(), from, to, self.rules.limits).ok().map(Symbol::Known)
            }
            (_, Type::Int, Type::Exact) => Some(Symbol::number(symbol.as_fraction()?, true)),
            (Symbol::Parts(Shape::Map(_), _), ..) => {
                let (from, to) = from.element().zip(to.element())?;
                let pairs = symbol.as_pairs()?.into_iter().map(|pair| self.widen(&pair, &from, &to));
                Symbol::map_of(&pairs.collect::<Option<Vec<_>>>()?)
            }
            (Symbol::Parts(shape, parts), ..) => {
                let part_of = |ty: &Type, place: usize| {
                    ty.tuple_items().map_or_else(|| ty.element(), |items| items.get(place).cloned())
                };
                let widened = parts
                    .iter()
                    .enumerate()
                    .map(|(place, part)| self.widen(part, &part_of(from, place)?, &part_of(to, place)?));
                Some(Symbol::parts(shape.clone(), widened.collect::<Option<_>>()?))
            }
            _ => None,
        }
    }

    fn of_number(&mut self, intrinsic: Intrinsic, operand: &Symbol) -> Option<Symbol> {
        let arithmetic = &mut *self.arithmetic;
        if let (Intrinsic::ToInt, Symbol::Bool(truth)) = (intrinsic, operand) {
            return Some(Symbol::int(arithmetic.indicator(*truth)));
        }
        let Fraction(term, over) = operand.as_fraction()?;
        let (negated, zero) = (-&term, Linear::default());
        Some(Symbol::int(match intrinsic {
            Intrinsic::Abs => {
                return Some(Symbol::number(Fraction(arithmetic.maximum(&term, &negated), over), operand.is_exact()));
            }
            Intrinsic::ToExact => return Some(Symbol::number(Fraction(term, over), true)),
            Intrinsic::Sign => {
                let [above, below] = [&negated, &term].map(|term| arithmetic.less(term, &zero));
                &arithmetic.indicator(above) - &arithmetic.indicator(below)
            }
            Intrinsic::Floor => arithmetic.quotient(&term, &over),
            Intrinsic::Ceil => -&arithmetic.quotient(&negated, &over),
            // Both treat a negative number as they do its size, and `round` first adds a half.
            Intrinsic::ToInt | Intrinsic::Round => {
                let half = if intrinsic == Intrinsic::Round { &over / 2 } else { BigInt::ZERO }.into();
                let [up, down] = [&term, &negated].map(|size| arithmetic.quotient(&(size + &half), &over));
                let is_negative = arithmetic.less(&term, &zero);
                arithmetic.choose(is_negative, &-&down, &up)
            }
            _ => return None,
        }))
    }
}

/// Whether it is one less than a power of two, so that `&` with it takes a remainder.
fn is_low_bits(mask: &BigInt) -> bool {
    mask.to_u64().is_some_and(|mask| mask & mask.wrapping_add(1) == 0)
}
