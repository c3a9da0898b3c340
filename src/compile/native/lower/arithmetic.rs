//! Operators. A check is left out where the ranges of the operands show that it cannot fail.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{I32, I64};

use super::expression::Operand;
use super::instructions::field;
use super::{Lowered, Lowerer, Ssa, Status, Val};
use crate::compile::native::runtime::numbers;
use crate::compile::specialise::{Facts, Interval, Node, Op};
use crate::language::ir::BinaryOp::{self, *};
use crate::language::ir::UnaryOp;
use crate::language::value::Type;

/// A power up to this is written out as multiplications.
const MAX_INLINE_POWER: i64 = 4;

/// An Int, and where it lies.
pub type Ranged = (Ssa, Interval);

impl Lowerer<'_, '_> {
    pub fn unary(&mut self, op: UnaryOp, operand: &Node) -> Lowered {
        let value = self.lower(operand)?;
        Ok(Val::Word(match (op, &operand.ty) {
            (UnaryOp::Not, _) => self.not(value.word()),
            (UnaryOp::BitNot, _) => self.builder.ins().bnot(value.word()),
            (_, Type::Float) => self.builder.ins().fneg(value.word()),
            (_, Type::Int) => self.negate((value.word(), operand.facts.range()))?,
            _ => {
                let numerator = self.negate((value.parts()[0].word(), Interval::INT))?;
                return Ok(Val::Tuple(vec![Val::Word(numerator), value.parts()[1].clone()]));
            }
        }))
    }

    fn negate(&mut self, number: Ranged) -> Lowered<Ssa> {
        let zero = self.int(0);
        self.on_ints(Subtract, (zero, Interval::point(0)), number)
    }

    /// Any operator but `in`, giving a `result`.
    pub fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand, result: &Type) -> Lowered {
        let ((ours, ty, our_facts), (theirs, their_type, their_facts)) = (left, right);
        Ok(Val::Word(match (op, ty) {
            (Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual, _) => {
                self.compare(op, &ours, &theirs, ty)?
            }
            (Concat, _) => return self.concatenate(&ours, &theirs, result, &our_facts.join(their_facts)),
            (_, Type::Set(_)) | (Union, Type::Map(..)) => return self.merge(op, ours, theirs, result),
            (_, Type::Int | Type::Bool) => {
                self.on_ints(op, (ours.word(), our_facts.range()), (theirs.word(), their_facts.range()))?
            }
            (Power, Type::Float) if their_facts.range().only() == Some(2) => {
                self.builder.ins().fmul(ours.word(), ours.word())
            }
            (_, Type::Float) => {
                let theirs = self.widen(theirs, their_type, ty)?.word();
                let result = self.on_floats(op, ours.word(), theirs)?;
                self.check_float(result)?
            }
            (Add | Subtract | Multiply | Divide, Type::Exact) => {
                let halves = ours.parts().iter().chain(theirs.parts()).map(Val::word);
                let arguments: Vec<Ssa> = std::iter::once(self.keep(op)).chain(halves).collect();
                let numerator = self.call_fallible(numbers::fraction as _, &arguments)?;
                return Ok(Val::Tuple(vec![Val::Word(numerator), Val::Word(self.get(field!(extra)))]));
            }
            (_, Type::Tuple(types) | Type::Record(_, types)) => {
                let pairs = ours.parts().iter().zip(theirs.parts()).zip(types.iter());
                let parts = pairs.map(|((ours, theirs), ty)| {
                    self.binary(op, (ours.clone(), ty, &Facts::Unknown), (theirs.clone(), ty, &Facts::Unknown), ty)
                });
                return parts.collect::<Lowered<_>>().map(Val::Tuple);
            }
            _ => return self.by_library(Op::Binary(op), vec![(Ok(ours), ty), (Ok(theirs), their_type)], result),
        }))
    }

    pub fn on_ints(&mut self, op: BinaryOp, (left, ours): Ranged, (right, theirs): Ranged) -> Lowered<Ssa> {
        let [ours, theirs] =
            [(left, ours), (right, theirs)].map(|(word, range)| self.known(word).map_or(range, Interval::point));
        let exact = ours.apply(op, theirs);
        let fits = exact.is_within(Interval::INT);
        Ok(match op {
            Add if fits => self.add(left, right),
            Subtract if fits => self.subtract(left, right),
            Multiply if fits => self.multiply(left, right),
            // With a right operand of known sign, an overflow shows as a step the wrong way, which is quicker to test.
            Add | Subtract if theirs.low >= 0 => {
                let result = if op == Add { self.add(left, right) } else { self.subtract(left, right) };
                let wrong_way = if op == Add { IntCC::SignedLessThan } else { IntCC::SignedGreaterThan };
                self.give_up_if(wrong_way, result, left)?;
                result
            }
            Add | Subtract | Multiply => {
                let (result, has_overflowed) = match op {
                    Add => self.builder.ins().sadd_overflow(left, right),
                    Subtract => self.builder.ins().ssub_overflow(left, right),
                    _ => self.builder.ins().smul_overflow(left, right),
                };
                self.stop_if(has_overflowed, Status::GaveUp)?;
                result
            }
            FloorDivide | Modulo => self.divide(op, (left, ours), (right, theirs))?,
            Power => match theirs.only() {
                Some(exponent @ 1..=MAX_INLINE_POWER) => (1..exponent).try_fold(left, |power, done| {
                    let so_far = ours.apply(Power, Interval::point(done)).clamped(Interval::INT);
                    self.on_ints(Multiply, (power, so_far), (left, ours))
                })?,
                _ => self.call_fallible(numbers::power as _, &[left, right])?,
            },
            BitAnd => self.bit_and(left, right),
            BitOr => self.builder.ins().bor(left, right),
            Xor => self.builder.ins().bxor(left, right),
            _ => {
                if !theirs.is_within(Interval::new(0, 63)) {
                    self.give_up_against(IntCC::UnsignedGreaterThan, right, 63)?;
                }
                let shift = self.builder.ins();
                if op == ShiftLeft { shift.ishl(left, right) } else { shift.ushr(left, right) }
            }
        })
    }

    /// `//` or `%`, which round down.
    fn divide(&mut self, op: BinaryOp, (left, ours): Ranged, (right, theirs): Ranged) -> Lowered<Ssa> {
        if let Some(divisor) = theirs.only().filter(|divisor| *divisor > 0 && divisor.count_ones() == 1) {
            let (shift, instruction) = (i64::from(divisor.trailing_zeros()), self.builder.ins());
            return Ok(if op == Modulo {
                instruction.band_imm_u(left, divisor - 1)
            } else {
                instruction.sshr_imm_u(left, shift)
            });
        }
        if theirs.has(0) {
            self.give_up_against(IntCC::Equal, right, 0)?;
        }
        if ours.low >= 0 && theirs.low >= 0 {
            let is_narrow = ours.high.max(theirs.high) <= u32::MAX.into();
            let [left, right] =
                [left, right].map(|word| if is_narrow { self.builder.ins().ireduce(I32, word) } else { word });
            let result =
                if op == Modulo { self.builder.ins().urem(left, right) } else { self.builder.ins().udiv(left, right) };
            return Ok(if is_narrow { self.builder.ins().uextend(I64, result) } else { result });
        }
        if ours.has(i64::MIN) && theirs.has(-1) {
            let (is_least, is_by_minus_one) =
                (self.test_against(IntCC::Equal, left, i64::MIN), self.test_against(IntCC::Equal, right, -1));
            let overflows = self.builder.ins().band(is_least, is_by_minus_one);
            self.stop_if(overflows, Status::GaveUp)?;
        }
        let quotient = self.builder.ins().sdiv(left, right);
        let whole = self.multiply(quotient, right);
        let rest = self.subtract(left, whole);
        // The machine rounds towards zero, which is upwards if the rest and the divisor differ in sign.
        let went_up = if theirs.low >= 0 {
            self.test_against(IntCC::SignedLessThan, rest, 0)
        } else {
            let signs = self.builder.ins().bxor(rest, right);
            let (differ, has_rest) =
                (self.test_against(IntCC::SignedLessThan, signs, 0), self.test_against(IntCC::NotEqual, rest, 0));
            self.builder.ins().band(differ, has_rest)
        };
        if op == FloorDivide {
            return Ok(self.subtract(quotient, went_up));
        }
        let corrected = self.add(rest, right);
        Ok(self.select(went_up, corrected, rest))
    }

    /// The result may be NaN.
    pub fn on_floats(&mut self, op: BinaryOp, left: Ssa, right: Ssa) -> Lowered<Ssa> {
        Ok(match op {
            Add => self.builder.ins().fadd(left, right),
            Subtract => self.builder.ins().fsub(left, right),
            Multiply => self.builder.ins().fmul(left, right),
            Divide => {
                let zero = self.builder.ins().f64const(0.0);
                let is_by_zero = self.builder.ins().fcmp(FloatCC::Equal, right, zero);
                self.stop_if(is_by_zero, Status::GaveUp)?;
                self.builder.ins().fdiv(left, right)
            }
            _ => {
                let arguments = [self.machine, self.keep(op), self.float_bits(left), self.float_bits(right)];
                let bits = self.call(numbers::float_operation as _, &arguments);
                self.bits_as_float(bits)
            }
        })
    }

    pub fn check_float(&mut self, float: Ssa) -> Lowered<Ssa> {
        let is_nan = self.builder.ins().fcmp(FloatCC::Unordered, float, float);
        self.stop_if(is_nan, Status::GaveUp).map(|()| float)
    }
}
