//! The fast paths of operators and built-ins on Ints, Floats and Bools.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I64};

use super::{Lowerer, Part, Ssa};
use crate::compile::native::runtime::numbers::{FloatFunction, float_function};
use crate::compile::native::script::runtime;
use crate::compile::native::script::shape::{address_of, is_flat};
use crate::language::ir::{BinaryOp, Expr, ExprKind, Intrinsic, UnaryOp};
use crate::language::library::integers::{self, IntFunction};
use crate::language::value::{Type, Value};

/// Every Float that is smaller than this has a whole part that fits in an Int.
const INT_LIMIT: f64 = 9_223_372_036_854_775_808.0;

pub fn has_instructions(expr: &Expr) -> bool {
    use Intrinsic::*;
    let is_number = |ty: &Type| matches!(ty, Type::Int | Type::Float);
    match &expr.kind {
        ExprKind::Unary(..) | ExprKind::Binary(..) => is_number(&expr.ty) || expr.ty == Type::Bool,
        ExprKind::Widen(operand) => operand.ty == Type::Int && expr.ty == Type::Float,
        ExprKind::Intrinsic(intrinsic, operands) => match intrinsic {
            Min | Max => is_flat(&expr.ty),
            Abs | Sign | Floor | Ceil | Round | ToFloat => is_number(&operands[0].ty),
            ToInt => is_flat(&operands[0].ty),
            Sqrt | Popcount | TrailingZeros | CodeOf => true,
            _ => integers::function(*intrinsic).is_some() || float_function(*intrinsic).is_some(),
        },
        _ => false,
    }
}

impl Lowerer<'_> {
    pub(super) fn arithmetic(&mut self, expr: &Expr) -> Vec<Part> {
        if let ExprKind::Intrinsic(extreme @ (Intrinsic::Min | Intrinsic::Max), operands) = &expr.kind {
            return self.extreme(*extreme == Intrinsic::Min, operands);
        }
        let words: Vec<Ssa> = expr.operands().into_iter().map(|operand| self.simple_word(operand)).collect();
        vec![Part::Word(match &expr.kind {
            ExprKind::Unary(op, _) => self.unary(*op, words[0]),
            ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply), ..)
                if expr.ty == Type::Int && self.magnitude(expr).is_some() =>
            {
                self.wrapping(*op, words[0], words[1])
            }
            ExprKind::Binary(op, _, right) => self.binary(*op, words[0], words[1], right),
            ExprKind::Intrinsic(intrinsic, _) if self.is_float(words[0]) => self.of_floats(*intrinsic, &words),
            ExprKind::Intrinsic(intrinsic, _) => self.of_ints(*intrinsic, &words),
            _ => self.as_float(words[0]),
        })]
    }

    fn as_float(&mut self, number: Ssa) -> Ssa {
        if self.is_float(number) { number } else { self.builder.ins().fcvt_from_sint(F64, number) }
    }

    fn extreme(&mut self, is_least: bool, operands: &[Expr]) -> Vec<Part> {
        let mut best = self.simple(&operands[0]);
        for operand in &operands[1..] {
            let next = self.simple(operand);
            let is_better = self.compare(if is_least { BinaryOp::Less } else { BinaryOp::Greater }, &next, &best);
            for (best, next) in best.iter_mut().zip(next) {
                let (old, new) = (self.word(*best), self.word(next));
                *best = Part::Word(self.builder.ins().select(is_better, new, old));
            }
        }
        best
    }

    fn unary(&mut self, op: UnaryOp, operand: Ssa) -> Ssa {
        match op {
            UnaryOp::Not => self.test_against(IntCC::Equal, operand, 0),
            UnaryOp::BitNot => self.builder.ins().bnot(operand),
            UnaryOp::Negate if self.is_float(operand) => self.builder.ins().fneg(operand),
            UnaryOp::Negate => {
                self.fail_against(IntCC::Equal, operand, i64::MIN);
                self.builder.ins().ineg(operand)
            }
        }
    }

    fn fail_against(&mut self, how: IntCC, word: Ssa, number: i64) {
        let fails = self.test_against(how, word, number);
        self.fail_if(fails);
    }

    /// `right` is the value of `written`.
    pub(super) fn binary(&mut self, op: BinaryOp, left: Ssa, right: Ssa, written: &Expr) -> Ssa {
        let known = if let Some(Value::Int(number)) = written.as_constant() { Some(*number) } else { None };
        match self.is_float(left) {
            true if op == BinaryOp::Power && known == Some(2) => self.builder.ins().fmul(left, left),
            true => self.on_floats(op, left, right),
            false => self.on_ints(op, left, right, known),
        }
    }

    fn on_ints(&mut self, op: BinaryOp, left: Ssa, right: Ssa, known: Option<i64>) -> Ssa {
        use BinaryOp::*;
        match (op, known) {
            // An overflow then shows as a step the wrong way, which is quicker to test.
            (Add | Subtract, Some(step @ 0..)) => {
                let result = self.plus(left, if op == Add { step } else { -step });
                let wrong_way = if op == Add { IntCC::SignedLessThan } else { IntCC::SignedGreaterThan };
                let has_overflowed = self.test(wrong_way, result, left);
                self.fail_if(has_overflowed);
                result
            }
            (Add | Subtract | Multiply, _) => {
                let (result, has_overflowed) = match op {
                    Add => self.builder.ins().sadd_overflow(left, right),
                    Subtract => self.builder.ins().ssub_overflow(left, right),
                    _ => self.builder.ins().smul_overflow(left, right),
                };
                self.fail_if(has_overflowed);
                result
            }
            (FloorDivide | Modulo, _) => self.divide(op, left, right, known),
            (Power, Some(2)) => self.on_ints(Multiply, left, left, None),
            (Power, _) => self.by_function(|base, power, _| base.checked_pow(power.try_into().ok()?), &[left, right]),
            (BitAnd, _) => self.builder.ins().band(left, right),
            (BitOr, _) => self.builder.ins().bor(left, right),
            (Xor, _) => self.builder.ins().bxor(left, right),
            _ => {
                if !matches!(known, Some(0..64)) {
                    self.fail_against(IntCC::UnsignedGreaterThan, right, 63);
                }
                if op == ShiftLeft {
                    self.builder.ins().ishl(left, right)
                } else {
                    self.builder.ins().ushr(left, right)
                }
            }
        }
    }

    /// `//` or `%`, which round down.
    fn divide(&mut self, op: BinaryOp, left: Ssa, right: Ssa, known: Option<i64>) -> Ssa {
        let positive = known.filter(|divisor| *divisor > 0);
        if let Some(divisor) = positive.filter(|divisor| divisor.count_ones() == 1) {
            let (mask, shift) = (self.int(divisor - 1), self.int(divisor.trailing_zeros().into()));
            let instruction = self.builder.ins();
            return if op == BinaryOp::Modulo { instruction.band(left, mask) } else { instruction.sshr(left, shift) };
        }
        if positive.is_none() {
            let is_unusual = self.test_against(IntCC::SignedLessThanOrEqual, right, 0);
            self.miss_if(is_unusual);
        }
        // Below zero, `x // d` is `~(~x // d)`, so one unsigned division serves for both signs.
        let sign_shift = self.int(63);
        let sign = self.builder.ins().sshr(left, sign_shift);
        let size = self.builder.ins().bxor(left, sign);
        let quotient = self.builder.ins().udiv(size, right);
        let quotient = self.builder.ins().bxor(quotient, sign);
        if op == BinaryOp::FloorDivide {
            return quotient;
        }
        let whole = self.builder.ins().imul(quotient, right);
        self.builder.ins().isub(left, whole)
    }

    fn by_function(&mut self, function: IntFunction, operands: &[Ssa]) -> Ssa {
        let result = self.room(1);
        let mut arguments = [&[self.keep(function), result], operands].concat();
        arguments.resize(5, operands[0]);
        let has_result = self.call(runtime::of_ints as _, &arguments);
        self.miss_unless(has_result);
        self.load(result, 0)
    }

    fn of_ints(&mut self, intrinsic: Intrinsic, operands: &[Ssa]) -> Ssa {
        let first = operands[0];
        match intrinsic {
            Intrinsic::Abs => {
                self.fail_against(IntCC::Equal, first, i64::MIN);
                self.builder.ins().iabs(first)
            }
            Intrinsic::Sign => {
                let [above, below] =
                    [IntCC::SignedGreaterThan, IntCC::SignedLessThan].map(|how| self.test_against(how, first, 0));
                self.builder.ins().isub(above, below)
            }
            Intrinsic::Popcount => self.builder.ins().popcnt(first),
            Intrinsic::TrailingZeros => self.builder.ins().ctz(first),
            Intrinsic::ToFloat => self.as_float(first),
            _ if let Some(function) = integers::function(intrinsic) => self.by_function(function, operands),
            // Rounding, or the place of an enum value.
            _ => first,
        }
    }

    fn on_floats(&mut self, op: BinaryOp, left: Ssa, right: Ssa) -> Ssa {
        let right = self.as_float(right);
        let result = match op {
            BinaryOp::Add => self.builder.ins().fadd(left, right),
            BinaryOp::Subtract => self.builder.ins().fsub(left, right),
            BinaryOp::Multiply => self.builder.ins().fmul(left, right),
            BinaryOp::Divide => {
                let is_by_zero = self.test_float(FloatCC::Equal, right, 0.0);
                self.fail_if(is_by_zero);
                self.builder.ins().fdiv(left, right)
            }
            _ => {
                let arguments = [self.int(address_of(&*self.assembly.machine)), self.keep(op), left, right];
                self.call_giving(F64, runtime::float_operation as _, &arguments)
            }
        };
        self.unless_nan(result)
    }

    fn test_float(&mut self, how: FloatCC, float: Ssa, number: f64) -> Ssa {
        let number = self.builder.ins().f64const(number);
        let truth = self.builder.ins().fcmp(how, float, number);
        self.builder.ins().uextend(I64, truth)
    }

    fn unless_nan(&mut self, float: Ssa) -> Ssa {
        let is_nan = self.builder.ins().fcmp(FloatCC::Unordered, float, float);
        self.fail_if(is_nan);
        float
    }

    fn by_float_function(&mut self, function: FloatFunction, operands: &[Ssa]) -> Ssa {
        let function = self.keep(function);
        self.call_giving(F64, runtime::of_floats as _, &[function, operands[0], operands[operands.len() - 1]])
    }

    fn of_floats(&mut self, intrinsic: Intrinsic, operands: &[Ssa]) -> Ssa {
        let float = operands[0];
        let rounded = match intrinsic {
            Intrinsic::ToFloat => return float,
            Intrinsic::Abs => return self.builder.ins().fabs(float),
            Intrinsic::Sign => {
                let [above, below] =
                    [FloatCC::GreaterThan, FloatCC::LessThan].map(|how| self.test_float(how, float, 0.0));
                return self.builder.ins().isub(above, below);
            }
            Intrinsic::Sqrt => {
                let root = self.builder.ins().sqrt(float);
                return self.unless_nan(root);
            }
            _ if let Some(function) = float_function(intrinsic) => {
                let result = self.by_float_function(function, operands);
                return self.unless_nan(result);
            }
            Intrinsic::Floor => self.builder.ins().floor(float),
            Intrinsic::Ceil => self.builder.ins().ceil(float),
            Intrinsic::Round => self.by_float_function(|float, _| float.round(), operands),
            _ => float,
        };
        let size = self.builder.ins().fabs(rounded);
        let is_too_large = self.test_float(FloatCC::GreaterThanOrEqual, size, INT_LIMIT);
        self.miss_if(is_too_large);
        self.builder.ins().fcvt_to_sint_sat(I64, rounded)
    }
}
