//! An exact number as it is written on paper: `(√5 - 1)/2 ≈ 0.6180`.

use super::glued;
use crate::number::Exact;

/// A number with a longer text is only approximated.
const LONGEST_NUMBER: usize = 80;

pub fn superscript(power: i64) -> String {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    power.to_string().chars().map(|sign| sign.to_digit(10).map_or('⁻', |digit| DIGITS[digit as usize])).collect()
}

/// A number's source text without its stars: `2q²` for `2*q**2`.
pub fn typeset(source: &str) -> String {
    let mut pieces = source.split("**");
    let first = pieces.next().unwrap_or_default().to_owned();
    let raised = pieces.fold(first, |text, piece| {
        let (power, rest) = piece.split_at(piece.find(|sign: char| !sign.is_ascii_digit()).unwrap_or(piece.len()));
        text + &superscript(power.parse().unwrap_or_default()) + rest
    });
    raised.replace('*', "")
}

pub fn approximation(number: &Exact) -> String {
    let float = number.to_f64();
    match float.abs() {
        1e-3..1e6 => format!("{float:.*}", (3 - float.abs().log10().floor() as i32).max(1) as usize),
        0.0 => format!("{}0.0", if number.signum() < 0 { "-" } else { "" }),
        _ => format!("{float:.3e}"),
    }
}

/// What follows a number whose size is not plain to see.
pub fn approximately(number: &Exact) -> String {
    let is_plain = number.is_integer() || (number.degree() == 1 && number.to_string().len() <= 5);
    if is_plain { String::new() } else { format!(" ≈ {}", approximation(number)) }
}

/// The number whose text is `source`, unless that is too long.
pub fn exactly(number: &Exact, source: &str) -> Option<String> {
    (source.chars().count() <= LONGEST_NUMBER).then(|| typeset(source) + &approximately(number))
}

pub fn in_prose(number: &Exact, source: &str) -> String {
    glued(&exactly(number, source).unwrap_or_else(|| format!("about {}", approximation(number))))
}
