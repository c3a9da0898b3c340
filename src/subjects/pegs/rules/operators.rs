//! What each operator and built-in does to values that depend on the cell. `None` means that it cannot be followed,
//! and then the interpreter does it for each value that the operands can have, if those are few.

use std::sync::Arc;

use super::symbol::{Number, Symbol, item_type};
use super::trace::{Flow, Tracer, UNDEFINED, outside};
use crate::analysis::{Symbolic, all_known};
use crate::engine::pegs::{Cell, CellSet, Formula};
use crate::language::ir::{BinaryOp, Expr, ExprKind, Intrinsic, UnaryOp};
use crate::language::library;
use crate::language::value::{Type, Value};
use crate::number::Exact;

/// The highest power of a sum that is multiplied out.
const MAX_EXPANDED_POWER: i64 = 8;

impl Tracer<'_> {
    /// The value of an expression that evaluates all its operands, from those.
    pub fn apply(&mut self, expr: &Expr, operands: Vec<Symbol>) -> Flow {
        if operands.iter().any(|operand| operand.as_known().is_none())
            && let Some(result) = self.follow(expr, &operands)?
        {
            return Ok(result);
        }
        let mut values = Vec::new();
        for (symbol, operand) in operands.iter().zip(expr.operands()) {
            let Some(value) = self.pin_down(symbol, &operand.ty)? else { return outside(expr) };
            values.push(value);
        }
        Ok(self.machine.interpret(&expr.with_operands(values))?)
    }

    fn follow(&mut self, expr: &Expr, operands: &[Symbol]) -> Flow<Option<Symbol>> {
        let is_exact = !expr.ty.contains(&mut |ty| matches!(ty, Type::Float | Type::Position));
        Ok(match (&expr.kind, operands) {
            (ExprKind::Tuple(_) | ExprKind::List(_), _) => Some(Symbol::Items(Arc::new(operands.to_vec()))),
            (ExprKind::Item(_, place), [Symbol::Items(items)]) => Some(items[*place].clone()),
            (ExprKind::Widen(inner), [only]) if is_exact => Some(self.widen(only, &inner.ty, &expr.ty)?),
            (ExprKind::Unary(UnaryOp::Not, _), [only]) => only.as_formula().map(|it| Symbol::Whole(it.equals_zero())),
            (ExprKind::Unary(UnaryOp::Negate, _), [only]) => negated(only),
            (ExprKind::Index(..), [target, index]) => self.index(target, index)?,
            (ExprKind::Binary(op, ..), [left, right]) if is_exact => self.binary(*op, left, right, &expr.ty)?,
            (ExprKind::Intrinsic(intrinsic, _), _) if is_exact => self.intrinsic(*intrinsic, operands)?,
            _ => None,
        })
    }

    fn widen(&mut self, symbol: &Symbol, from: &Type, to: &Type) -> Flow {
        Ok(match symbol {
            Symbol::Known(value) => Symbol::Known(library::widen(value.clone(), from, to, self.machine.limits)?),
            Symbol::Items(items) => {
                let widened = items
                    .iter()
                    .enumerate()
                    .map(|(at, item)| self.widen(item, &item_type(from, at), &item_type(to, at)));
                Symbol::Items(Arc::new(widened.collect::<Flow<_>>()?))
            }
            number => number.clone(),
        })
    }

    fn index(&mut self, target: &Symbol, index: &Symbol) -> Flow<Option<Symbol>> {
        let (place, items) = match target {
            Symbol::Known(Value::Map(map)) => {
                let Some(place) = place_among(index, map.keys().iter()) else { return Ok(None) };
                (place, map.iter().map(|(_, value)| Symbol::Known(value)).collect())
            }
            _ => match (index.as_formula(), self.members(target)?) {
                (Some(place), Some(items)) => (place, items),
                _ => return Ok(None),
            },
        };
        let (low, high) = place.bounds().unwrap_or((i64::MIN, i64::MAX));
        let count = items.len() as i64;
        let found = self.locate(&place, low.clamp(-1, count), high.clamp(-1, count))?;
        usize::try_from(found).ok().and_then(|found| items.get(found).cloned()).map(Some).ok_or(UNDEFINED)
    }

    /// The items of a list or a set, or the keys of a map.
    fn members(&mut self, collection: &Symbol) -> Flow<Option<Vec<Symbol>>> {
        Ok(match collection {
            Symbol::Items(items) => Some(items.to_vec()),
            Symbol::Known(Value::Map(map)) => Some(map.keys().iter().map(Symbol::Known).collect()),
            Symbol::Known(Value::String(_)) | Symbol::Whole(_) | Symbol::Number(_) => None,
            Symbol::Known(value) => Some(value.stored(self.machine.limits)?.into_iter().map(Symbol::Known).collect()),
        })
    }

    fn binary(&mut self, op: BinaryOp, left: &Symbol, right: &Symbol, ty: &Type) -> Flow<Option<Symbol>> {
        use BinaryOp::*;
        let whole = |formula: Option<Formula>| Ok(formula.map(Symbol::Whole));
        let formulas = left.as_formula().zip(right.as_formula());
        let divisor = right.as_known().and_then(|value| match value {
            Value::Int(number) => Some(*number),
            Value::Exact(number) => number.to_i64(),
            _ => None,
        });
        match (op, formulas, divisor.filter(|divisor| !matches!(*divisor, 0 | i64::MIN))) {
            (Equal, ..) => whole(equal(left, right)),
            (NotEqual, ..) => whole(equal(left, right).map(Formula::equals_zero)),
            (GreaterEqual, ..) => whole(difference(left, right).map(Formula::at_least_zero)),
            (LessEqual, ..) => whole(difference(right, left).map(Formula::at_least_zero)),
            (Greater, ..) => whole(difference(left, right).map(|it| it.at_least(1))),
            (Less, ..) => whole(difference(right, left).map(|it| it.at_least(1))),
            (In, ..) => whole(self.membership(left, right)?),
            (Add, Some((left, right)), _) => whole(Some(Formula::linear([(1, left), (1, right)], 0))),
            (Subtract, Some((left, right)), _) => whole(Some(left.minus(right))),
            (Multiply, Some((left, right)), _) => whole(Some(left.times(right))),
            (Xor, Some((left, right)), _) if *ty == Type::Bool => whole(Some(left.minus(right).abs())),
            (FloorDivide, Some((left, _)), Some(by @ 1..)) => whole(Some(left.quotient(by))),
            (FloorDivide, Some((left, _)), Some(by)) => whole(Some(left.negated().quotient(-by))),
            (Modulo, Some((left, _)), Some(by @ 1..)) => whole(Some(left.remainder(by))),
            (Modulo, Some((left, _)), Some(by)) => whole(Some(left.negated().remainder(-by).negated())),
            (BitAnd, Some((left, _)), Some(mask @ 1..)) if mask < i64::MAX && mask & (mask + 1) == 0 => {
                whole(Some(left.remainder(mask + 1)))
            }
            (Power, ..) => Ok(self.power(left, right, *ty == Type::Int)?.map(Symbol::Number)),
            (Add | Subtract | Multiply | Divide, ..) => {
                let Some((left, right)) = left.as_number().zip(right.as_number()) else { return Ok(None) };
                let result = match op {
                    Add => Some(left.plus(right)),
                    Subtract => Some(left.plus(right.negated())),
                    Multiply => Some(left.times(&right)?),
                    _ => right.raised(-1)?.map(|inverse| left.times(&inverse)).transpose()?,
                };
                Ok(result.map(Symbol::Number))
            }
            _ => Ok(None),
        }
    }

    fn membership(&mut self, item: &Symbol, collection: &Symbol) -> Flow<Option<Formula>> {
        if let (Some(item), Symbol::Known(Value::Range(range))) = (item.as_formula(), collection) {
            let below_end = Formula::constant(*range.end()).minus(item.clone()).at_least_zero();
            return Ok(Some(Formula::all(vec![item.at_least(*range.start()), below_end])));
        }
        let Some(members) = self.members(collection)? else { return Ok(None) };
        Ok(match all_known(&members).and_then(|known| place_among(item, known.into_iter())) {
            Some(place) => Some(place.at_least_zero()),
            None => members.iter().map(|member| equal(item, member)).collect::<Option<_>>().map(Formula::any),
        })
    }

    fn power(&mut self, base: &Symbol, exponent: &Symbol, is_int: bool) -> Flow<Option<Number>> {
        if let (Some(base), Symbol::Known(Value::Int(exponent))) = (base.as_number(), exponent) {
            if is_int && *exponent < 0 {
                return Err(UNDEFINED);
            }
            return Ok(match base.raised(*exponent)? {
                None if (0..=MAX_EXPANDED_POWER).contains(exponent) => {
                    let mut product = Number::constant(Exact::ONE);
                    for _ in 0..*exponent {
                        product = product.times(&base)?;
                        if Symbol::Number(product.clone()).is_too_large() {
                            return Ok(None);
                        }
                    }
                    Some(product)
                }
                raised => raised,
            });
        }
        let base = self.pin_down(base, &Type::Exact)?.filter(|base| matches!(base, Value::Int(_) | Value::Exact(_)));
        let Some((base, exponent)) = base.map(|base| base.to_exact()).zip(exponent.as_formula()) else {
            return Ok(None);
        };
        if (is_int || base.is_zero()) && !self.ask(exponent.clone().at_least_zero())? {
            return Err(UNDEFINED);
        }
        if base.is_zero() {
            return Ok(Some(Number::whole(exponent.equals_zero())));
        }
        let size = base.abs();
        let mut power = Number::constant(Exact::ONE);
        if size != Exact::ONE {
            let place = self.bases.iter().position(|known| *known == size).unwrap_or(self.bases.len());
            self.bases.extend((place == self.bases.len()).then_some(size));
            power = Number::power(place, exponent.clone());
        }
        if base.signum() < 0 {
            power = power.times(&Number::whole(Formula::linear([(-2, exponent.remainder(2))], 1)))?;
        }
        Ok(Some(power))
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &[Symbol]) -> Flow<Option<Symbol>> {
        use Intrinsic::*;
        let formulas: Option<Vec<Formula>> = operands.iter().map(Symbol::as_formula).collect();
        let fraction = operands[0].as_number().and_then(|number| number.as_fraction());
        let formula = match (intrinsic, formulas, fraction) {
            (Min, Some(parts), _) => Formula::min(parts),
            (Max, Some(parts), _) => Formula::max(parts),
            (Abs, Some(mut only), _) => only.remove(0).abs(),
            (ToInt | ToExact | Round, Some(mut only), _) => only.remove(0),
            (Sign, Some(mut only), _) => {
                Formula::max(vec![Formula::min(vec![only.remove(0), Formula::constant(1)]), Formula::constant(-1)])
            }
            (Floor, _, Some((over, under))) => over.quotient(under),
            (Ceil, _, Some((over, under))) => over.negated().quotient(under).negated(),
            (Abs, _, Some((over, _))) => {
                return Ok(if self.ask(over.at_least_zero())? {
                    Some(operands[0].clone())
                } else {
                    negated(&operands[0])
                });
            }
            (ToExact, ..) if matches!(operands[0], Symbol::Number(_)) => return Ok(Some(operands[0].clone())),
            (Len, ..) => return Ok(operands[0].tuple_items().map(|items| Symbol::Known(Value::count(items.len())))),
            _ => return Ok(None),
        };
        Ok(Some(Symbol::Whole(formula)))
    }
}

fn negated(symbol: &Symbol) -> Option<Symbol> {
    match symbol {
        Symbol::Whole(formula) => Some(Symbol::Whole(formula.clone().negated())),
        other => other.as_number().map(|number| Symbol::Number(number.negated())),
    }
}

/// A formula with the sign of `left - right`.
fn difference(left: &Symbol, right: &Symbol) -> Option<Formula> {
    match left.as_formula().zip(right.as_formula()) {
        Some((left, right)) => Some(left.minus(right)),
        None => Some(left.as_number()?.plus(right.as_number()?.negated()).as_fraction()?.0),
    }
}

fn equal(left: &Symbol, right: &Symbol) -> Option<Formula> {
    if let Some((left, right)) = left.as_known().zip(right.as_known()) {
        return Some(Formula::truth(left == right));
    }
    match left.tuple_items().zip(right.tuple_items()) {
        Some((left, right)) if left.len() != right.len() => Some(Formula::truth(false)),
        Some((left, right)) => {
            left.iter().zip(&right).map(|(a, b)| equal(a, b)).collect::<Option<_>>().map(Formula::all)
        }
        None => difference(left, right).map(Formula::equals_zero),
    }
}

/// The place of an Int or a tuple of Ints among some others, taken in ascending order, or -1.
fn place_among(item: &Symbol, members: impl Iterator<Item = Value>) -> Option<Formula> {
    let coordinates = item.tuple_items().unwrap_or_else(|| vec![item.clone()]);
    let coordinates = coordinates.iter().map(Symbol::as_formula).collect::<Option<_>>()?;
    Some(Formula::place(coordinates, Arc::new(members.map(|member| cell_of(&member)).collect::<Option<CellSet>>()?)))
}

/// The cell that an Int or a tuple of Ints stands for.
pub fn cell_of(value: &Value) -> Option<Cell> {
    let int = |value: &Value| if let Value::Int(number) = value { Some(*number) } else { None };
    match value {
        Value::Tuple(_) | Value::Record(_) => value.as_tuple().iter().map(int).collect(),
        other => int(other).map(|only| [only].into_iter().collect()),
    }
}
