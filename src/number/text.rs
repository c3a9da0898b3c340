//! Exact numbers to and from text. What is written reads back as source.

use std::fmt;

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};

use super::algebraic::Algebraic;
use super::root::Root;
use super::{Exact, MAX_INTEGER_BITS, Number, fits};
use crate::base::{Diagnostic, Fallible};

impl Exact {
    /// Reads `42`, `-1_000`, `10/3`, `0.25` or `1e-3`.
    pub fn parse(text: &str) -> Fallible<Exact> {
        fits(3 * text.len() as u64, MAX_INTEGER_BITS)?;
        let read = |part: &str| {
            let (digits, exponent) = decimal(part.trim()).ok_or_else(|| {
                Diagnostic::runtime(format!("{text:?} is not a number"))
                    .help("write a whole number, a decimal or a fraction, such as \"-10/3\"")
            })?;
            Exact::from(digits).mul(&Exact::from(10).pow(exponent)?)
        };
        match text.split_once('/') {
            Some((numerator, denominator)) => read(numerator)?.div(&read(denominator)?),
            None => read(text),
        }
    }

    /// The shortest decimal that reads back as `float`, so that 0.1 is 1/10.
    pub fn from_f64(float: f64) -> Fallible<Exact> {
        if !float.is_finite() {
            return Err(Diagnostic::runtime(format!("{float} has no exact value")));
        }
        Exact::parse(&format!("{float:e}"))
    }

    /// The root of degree three or more that the number is written in, if there is one.
    pub fn higher_root(&self) -> Option<String> {
        match &self.0 {
            Number::Algebraic(algebraic) if self.degree() > 2 => Some(spell_root(&algebraic.root)),
            _ => None,
        }
    }

    /// The number's text, with `name` standing for its [`Exact::higher_root`].
    pub fn text_naming_root(&self, name: &str) -> String {
        match &self.0 {
            Number::Algebraic(algebraic) if self.degree() > 2 => spell(algebraic, name),
            _ => self.to_string(),
        }
    }
}

/// The digits, and the power of ten that scales them.
fn decimal(text: &str) -> Option<(BigInt, i64)> {
    let text = text.replace('−', "-").replace('_', "");
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole.strip_prefix(['-', '+']).unwrap_or(whole), fraction].concat();
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let size: BigInt = digits.parse().ok()?;
    Some((
        if whole.starts_with('-') { -size } else { size },
        exponent.parse::<i64>().ok()?.checked_sub(fraction.len() as i64)?,
    ))
}

/// An integer too long for an Int literal is still spelt in digits, which is what a reader wants to see.
impl fmt::Display for Exact {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Number::Rational(rational) => out.pad(&rational.to_string()),
            Number::Algebraic(algebraic) => out.pad(&spell(algebraic, &spell_root(&algebraic.root))),
        }
    }
}

impl fmt::Debug for Exact {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

fn spell_root(root: &Root) -> String {
    if let Some(radicand) = root.radicand() {
        return format!("√{radicand}");
    }
    let coefficients: Vec<_> = root.minimal.coefficients().iter().rev().map(ToString::to_string).collect();
    let [low, high] = root.isolating.ends();
    format!("root([{}], {low}, {high})", coefficients.join(", "))
}

fn spell(number: &Algebraic, root: &str) -> String {
    let (numerators, denominator) = number.form.over_common_denominator();
    let mut terms: Vec<_> = numerators.iter().enumerate().filter(|(_, numerator)| !numerator.is_zero()).collect();
    // `√5 - 1` reads better than `-1 + √5`.
    if terms[0].1.is_negative() {
        terms.reverse();
    }
    let mut text = String::new();
    for &(power, numerator) in &terms {
        text += match (text.is_empty(), numerator.is_negative()) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        };
        let size = numerator.abs();
        let multiple = if size.is_one() { String::new() } else { format!("{size}*") };
        text += &match power {
            0 => size.to_string(),
            1 => format!("{multiple}{root}"),
            _ => format!("{multiple}{root}**{power}"),
        };
    }
    match (denominator.is_one(), terms.len()) {
        (true, _) => text,
        (false, 1) => format!("{text}/{denominator}"),
        (false, _) => format!("({text})/{denominator}"),
    }
}
