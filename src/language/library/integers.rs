//! Divisors, multiples, roots and modular arithmetic, in which no step on the way overflows.

use num_integer::Integer;

use super::Lowering::Runs;
use super::numbers::ints;
use super::operators::overflow;
use super::{Builtin, builtin};
use crate::base::{Diagnostic, Fallible};
use crate::language::ir::Intrinsic::{self, Gcd, Isqrt, Lcm, MulMod, PowMod};
use crate::language::value::Value;

#[rustfmt::skip]
pub const BUILTINS: &[Builtin] = &[
    builtin("lcm", &["a", "b"], Runs(Lcm), ints, "The least common multiple.", "assert lcm(4, 6) == 12"),
    builtin("mul_mod", &["a", "b", "m"], Runs(MulMod), ints, "`a * b % m` for a positive `m`, however large the product is.",
        "assert mul_mod(10 ** 18, 10 ** 18, 10 ** 18 + 9) == 81"),
    builtin("pow_mod", &["a", "e", "m"], Runs(PowMod), ints,
        "`a ** e % m` for a positive `m`, however large the power is. A negative `e` gives a power of the inverse of `a`.",
        "assert pow_mod(2, 100, 1000) == 376 and pow_mod(3, -1, 7) == 5"),
];

/// It ignores the operands that it does not take, and gives `None` where the built-in fails. No result is negative.
pub type IntFunction = fn(i64, i64, i64) -> Option<i64>;

pub fn function(intrinsic: Intrinsic) -> Option<IntFunction> {
    Some(match intrinsic {
        Gcd => |a, b, _| gcd(a, b).try_into().ok(),
        Lcm => |a, b, _| lcm(a, b),
        Isqrt => |square, _, _| square.checked_isqrt(),
        MulMod => mul_mod,
        PowMod => pow_mod,
        _ => return None,
    })
}

pub fn gcd(a: i64, b: i64) -> u64 {
    a.unsigned_abs().gcd(&b.unsigned_abs())
}

fn lcm(a: i64, b: i64) -> Option<i64> {
    (a.unsigned_abs() / gcd(a, b).max(1)).checked_mul(b.unsigned_abs())?.try_into().ok()
}

#[inline]
pub fn mul_mod(a: i64, b: i64, modulus: i64) -> Option<i64> {
    (modulus > 0).then(|| match a.checked_mul(b) {
        Some(product) => product.rem_euclid(modulus),
        None => (i128::from(a) * i128::from(b)).rem_euclid(modulus.into()) as i64,
    })
}

pub fn pow_mod(base: i64, exponent: i64, modulus: i64) -> Option<i64> {
    let mut power = mul_mod(1, 1, modulus)?;
    let mut square = if exponent < 0 { inverse(base, modulus)? } else { base };
    let mut bits = exponent.unsigned_abs();
    while bits > 0 {
        if bits & 1 == 1 {
            power = mul_mod(power, square, modulus)?;
        }
        square = mul_mod(square, square, modulus)?;
        bits >>= 1;
    }
    Some(power)
}

fn inverse(number: i64, modulus: i64) -> Option<i64> {
    let bezout = i128::from(number.rem_euclid(modulus)).extended_gcd(&modulus.into());
    (bezout.gcd == 1).then_some(bezout.x as i64)
}

pub(super) fn apply(intrinsic: Intrinsic, arguments: &[Value]) -> Fallible<Value> {
    let (a, b) = (arguments[0].as_int(), arguments[1].as_int());
    if intrinsic == Lcm {
        return lcm(a, b).map(Value::Int).ok_or_else(|| overflow(&format!("lcm({a}, {b})")));
    }
    let modulus = arguments[2].as_int();
    let result = function(intrinsic).and_then(|function| function(a, b, modulus));
    result.map(Value::Int).ok_or_else(|| {
        Diagnostic::runtime(match modulus {
            1.. => format!("{a} has no inverse modulo {modulus}, so it has no negative power"),
            _ => format!("the modulus must be positive, but it is {modulus}"),
        })
    })
}
