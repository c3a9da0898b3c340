//! The built-in functions of numbers, and widening.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I64};

use super::{Lowered, Lowerer, Ssa, Status, Val};
use crate::compile::native::runtime::numbers::{self, FloatFunction};
use crate::compile::specialise::{Interval, Node, Op};
use crate::language::ir::BinaryOp;
use crate::language::ir::Intrinsic::{self, *};
use crate::language::library::integers;
use crate::language::value::Type;

/// Every Int up to this is a Float.
const LARGEST_EXACT_FLOAT: i64 = 1 << 53;

impl Lowerer<'_, '_> {
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, node: &Node) -> Lowered {
        let Some(first) = node.operands.first() else { return self.node_by_library(node) };
        match (intrinsic, &first.ty) {
            (_, Type::Never) => self.lower(first),
            (TableSum, _) => self.table_sum(node),
            (Min | Max, ty) => {
                let op = if intrinsic == Min { BinaryOp::Less } else { BinaryOp::Greater };
                let values = self.lower_all(&node.operands)?;
                values[1..].iter().try_fold(values[0].clone(), |best, next| {
                    let is_better = self.compare(op, next, &best, ty)?;
                    self.pick(is_better, next.clone(), best, ty)
                })
            }
            (ToFloat | ToExact, Type::Int | Type::Exact) | (ToFloat, Type::Float) => self.widen_node(node),
            (ToInt | Floor | Ceil | Round, Type::Int | Type::Bool | Type::Enum(_)) => self.lower(first),
            (Abs | Sign | Gcd | Lcm | PowMod | MulMod | Isqrt | Popcount | TrailingZeros, Type::Int) => {
                let values = self.lower_all(&node.operands)?;
                self.of_ints(intrinsic, &values, first.facts.range()).map(Val::Word)
            }
            (Abs | Sign | ToInt | Floor | Ceil | Round | Sqrt | Close, Type::Float) => {
                let values = self.lower_all(&node.operands)?;
                self.of_floats(intrinsic, &values).map(Val::Word)
            }
            (Sign | ToInt | Floor | Ceil, Type::Exact) => {
                let fraction = self.lower(first)?;
                let [numerator, denominator] = fraction.pair();
                let (by, zero) = (Interval::new(1, Interval::INT.high), self.int(0));
                Ok(Val::Word(match intrinsic {
                    Sign => self.of_ints(Sign, fraction.parts(), Interval::INT)?,
                    ToInt => self.builder.ins().sdiv(numerator, denominator),
                    _ => {
                        let floor =
                            self.on_ints(BinaryOp::FloorDivide, (numerator, Interval::INT), (denominator, by))?;
                        let step =
                            if intrinsic == Ceil { self.test_against(IntCC::NotEqual, denominator, 1) } else { zero };
                        self.add(floor, step)
                    }
                }))
            }
            (Abs, Type::Exact) => {
                let mut halves = self.lower(first)?.parts().to_vec();
                halves[0] = Val::Word(self.of_ints(Abs, &halves, Interval::INT)?);
                Ok(Val::Tuple(halves))
            }
            _ if let Some(function) = numbers::float_function(intrinsic) => {
                let values = self.lower_all(&node.operands)?;
                let result = self.call_on_floats(function, values[0].word(), values[values.len() - 1].word());
                self.check_float(result).map(Val::Word)
            }
            _ => self.of_collections(intrinsic, node),
        }
    }

    /// One of two values that have both been computed.
    pub fn pick(&mut self, condition: Ssa, then: Val, otherwise: Val, ty: &Type) -> Lowered {
        if then.has_lists() {
            return self.choose(condition, ty, |_| Ok(then), |_| Ok(otherwise));
        }
        let form = self.sets.form(ty);
        let pairs = self.flatten(then, &form)?.into_iter().zip(self.flatten(otherwise, &form)?);
        let words: Vec<Ssa> = pairs.map(|(then, otherwise)| self.select(condition, then, otherwise)).collect();
        Ok(self.assemble(&mut words.into_iter(), &form))
    }

    fn of_ints(&mut self, intrinsic: Intrinsic, values: &[Val], range: Interval) -> Lowered<Ssa> {
        let (number, zero) = (values[0].word(), self.int(0));
        Ok(match intrinsic {
            Abs => {
                let size = self.builder.ins().iabs(number);
                if range.has(i64::MIN) {
                    self.give_up_if(IntCC::SignedLessThan, size, zero)?;
                }
                size
            }
            Sign => self.order(&values[0], &Val::Word(zero), &Type::Int)?,
            _ if let Some(function) = integers::function(intrinsic) => {
                let mut arguments = vec![self.keep(function)];
                arguments.extend(values.iter().map(Val::word));
                arguments.resize(4, zero);
                let result = self.call(numbers::of_ints as _, &arguments);
                self.give_up_if(IntCC::SignedLessThan, result, zero)?;
                result
            }
            Popcount => self.builder.ins().popcnt(number),
            _ => self.builder.ins().ctz(number),
        })
    }

    fn of_floats(&mut self, intrinsic: Intrinsic, values: &[Val]) -> Lowered<Ssa> {
        let number = values[0].word();
        let rounded = match intrinsic {
            Abs => return Ok(self.builder.ins().fabs(number)),
            Sign => {
                let zero = Val::Word(self.builder.ins().f64const(0.0));
                return self.order(&values[0], &zero, &Type::Float);
            }
            Sqrt => {
                let root = self.builder.ins().sqrt(number);
                return self.check_float(root);
            }
            Close => {
                let difference = self.builder.ins().fsub(number, values[1].word());
                let distance = self.builder.ins().fabs(difference);
                let is_near = self.builder.ins().fcmp(FloatCC::LessThanOrEqual, distance, values[2].word());
                let is_equal = self.builder.ins().fcmp(FloatCC::Equal, number, values[1].word());
                let is_close = self.builder.ins().bor(is_near, is_equal);
                return Ok(self.flag(is_close));
            }
            Floor => self.builder.ins().floor(number),
            Ceil => self.builder.ins().ceil(number),
            Round => self.call_on_floats(|number, _| number.round(), number, number),
            _ => number,
        };
        let (size, too_large) = (self.builder.ins().fabs(rounded), self.builder.ins().f64const(i64::MAX as f64));
        let overflows = self.builder.ins().fcmp(FloatCC::GreaterThanOrEqual, size, too_large);
        self.stop_if(overflows, Status::GaveUp)?;
        Ok(self.builder.ins().fcvt_to_sint_sat(I64, rounded))
    }

    fn call_on_floats(&mut self, function: FloatFunction, first: Ssa, second: Ssa) -> Ssa {
        let arguments = [self.keep(function), self.float_bits(first), self.float_bits(second)];
        let bits = self.call(numbers::of_floats as _, &arguments);
        self.bits_as_float(bits)
    }

    pub fn widen_node(&mut self, node: &Node) -> Lowered {
        let value = self.lower(&node.operands[0])?;
        self.widen(value, &node.operands[0].ty, &node.ty)
    }

    pub fn widen(&mut self, value: Val, from: &Type, to: &Type) -> Lowered {
        match (from, to) {
            _ if from == to => Ok(value),
            (Type::Never, _) => Err(self.give_up()),
            (Type::Int, Type::Exact) => Ok(Val::Tuple(vec![value, Val::Word(self.int(1))])),
            (Type::Int, Type::Float) => Ok(Val::Word(self.builder.ins().fcvt_from_sint(F64, value.word()))),
            (Type::Exact, Type::Float) => {
                // One division rounds correctly if both halves are Floats.
                let halves = value.pair();
                let size = self.builder.ins().iabs(halves[0]);
                let larger = self.builder.ins().umax(size, halves[1]);
                self.give_up_against(IntCC::UnsignedGreaterThan, larger, LARGEST_EXACT_FLOAT)?;
                let [numerator, denominator] = halves.map(|half| self.builder.ins().fcvt_from_sint(F64, half));
                Ok(Val::Word(self.builder.ins().fdiv(numerator, denominator)))
            }
            (Type::List(item) | Type::Set(item) | Type::Map(item, _), _) if **item == Type::Never => {
                Ok(self.zero(&self.sets.form(to)))
            }
            (Type::List(from), Type::List(to)) => {
                let widened = |this: &mut Self, index| {
                    let item = this.item(value.list(), index);
                    this.widen(item, from, to)
                };
                self.tabulate(value.list().length, &self.sets.form(to), widened).map(Val::List)
            }
            _ if let Some((from, to)) = from.tuple_items().zip(to.tuple_items()) => {
                let widened = |(part, (from, to)): (&Val, _)| self.widen(part.clone(), from, to);
                value.parts().iter().zip(from.iter().zip(to)).map(widened).collect::<Lowered<_>>().map(Val::Tuple)
            }
            _ => self.by_library(Op::Widen, vec![(Ok(value), from)], to),
        }
    }
}
