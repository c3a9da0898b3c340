//! `round(x, digits)`. A Float is rounded from its true binary value, so 2.675, which is a little less, gives 2.67.

use num_rational::BigRational;

use super::Call;
use super::numbers::number;
use super::operators::overflow;
use crate::base::{Diagnostic, Fallible};
use crate::language::ir::{Expr, ExprKind, Intrinsic};
use crate::language::value::{Type, Value};
use crate::number::Exact;

/// No Float or Int has a digit further than this from its point.
const FARTHEST_DIGIT: i64 = 1100;
/// The powers of ten up to this one are Floats.
const LAST_EXACT_POWER: i64 = 22;

pub fn typing(call: &mut Call) -> Fallible<Type> {
    let ty = number(call)?;
    call.expect(1, &Type::Int)?;
    let (intrinsic, ty) = if call.is_given(1) { (Intrinsic::RoundTo, ty) } else { (Intrinsic::Round, Type::Int) };
    let operands = call.arguments.drain(..).flatten().collect();
    call.rewrite(Expr::new(ExprKind::Intrinsic(intrinsic, operands), ty, call.span))
}

pub fn round_to(number: &Value, digits: i64) -> Fallible<Value> {
    let bounded = digits.clamp(-FARTHEST_DIGIT, FARTHEST_DIGIT);
    let too_large = || format!("round({number}, {digits})");
    Ok(match number {
        Value::Int(_) if digits >= 0 => number.clone(),
        Value::Int(_) => {
            Value::Int(exactly(&number.to_exact(), bounded)?.to_i64().ok_or_else(|| overflow(&too_large()))?)
        }
        Value::Float(float) if let Some(rounded) = far_from_a_tie(*float, digits) => Value::Float(rounded + 0.0),
        Value::Float(float) => match BigRational::from_float(*float) {
            Some(ratio) => match exactly(&ratio.into(), bounded)?.to_f64() {
                rounded if rounded.is_finite() => Value::Float(rounded),
                _ => return Err(Diagnostic::runtime(format!("`{}` is too large for a Float", too_large()))),
            },
            None => number.clone(),
        },
        _ => exactly(number.as_exact(), digits)?.into(),
    })
}

fn exactly(number: &Exact, digits: i64) -> Fallible<Exact> {
    let scale = Exact::from(10).pow(digits)?;
    Exact::from(number.mul(&scale)?.round()).div(&scale)
}

/// The rounded number, where the error of scaling it cannot change which way it goes.
fn far_from_a_tie(number: f64, digits: i64) -> Option<f64> {
    let scale = (0..=LAST_EXACT_POWER).contains(&digits).then(|| 10u128.pow(digits as u32) as f64)?;
    let scaled = number * scale;
    ((scaled.fract().abs() - 0.5).abs() > scaled.abs() * f64::EPSILON).then(|| scaled.round() / scale)
}
