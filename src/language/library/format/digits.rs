//! The decimal digits of a number's size, rounded from its true value, with a tie going to the even digit.

use num_bigint::BigInt;
use num_integer::Integer;

use crate::base::Fallible;
use crate::number::Exact;

/// A number that is finite and not negative.
pub enum Size {
    Float(f64),
    Exact(Exact),
}

impl Size {
    /// With this many digits after the point.
    pub fn fixed(&self, decimals: usize) -> Fallible<String> {
        match self {
            Size::Float(size) => Ok(format!("{size:.decimals$}")),
            Size::Exact(size) => {
                let digits = format!("{:0>least$}", scaled(size, decimals as i64)?, least = decimals + 1);
                Ok(with_point(&digits, digits.len() - decimals))
            }
        }
    }

    /// As in `1.50e+03`, with this many digits after the point.
    pub fn scientific(&self, decimals: usize) -> Fallible<String> {
        let (digits, exponent) = self.significant(decimals + 1)?;
        Ok(format!("{}e{exponent:+03}", with_point(&digits, 1)))
    }

    /// With at most `count` significant digits, and an exponent only if the number is small or reaches `10 ** bound`.
    pub fn general(&self, count: usize, bound: usize) -> Fallible<String> {
        let (digits, exponent) = self.significant(count)?;
        let short = |text: String| match text.contains('.') {
            true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
            false => text,
        };
        Ok(match usize::try_from(exponent) {
            Ok(exponent) if exponent < bound => short(with_point(&digits, exponent + 1)),
            Err(_) if exponent >= -4 => short(with_point(&("0".repeat(-exponent as usize) + &digits), 1)),
            _ => format!("{}e{exponent:+03}", short(with_point(&digits, 1))),
        })
    }

    /// The first `count` digits, and the power of ten that the first stands for.
    fn significant(&self, count: usize) -> Fallible<(String, i64)> {
        let size = match self {
            Size::Float(size) => {
                let text = format!("{size:.*e}", count - 1);
                let (digits, exponent) = text.split_once('e').expect("a finite number has an exponent");
                return Ok((digits.replace('.', ""), exponent.parse().expect("an exponent is a number")));
            }
            Size::Exact(size) if size.is_zero() => return Ok(("0".repeat(count), 0)),
            Size::Exact(size) => size,
        };
        let length = |size: &Exact| size.floor().to_string().len() as i64;
        let exponent = if *size >= Exact::ONE { length(size) - 1 } else { -length(&Exact::ONE.div(size)?) };
        let mut digits = scaled(size, count as i64 - 1 - exponent)?;
        // There is one too many if they came to a power of ten.
        let carry = (digits.len() - count) as i64;
        digits.truncate(count);
        Ok((digits, exponent + carry))
    }
}

/// The digits of the whole number nearest to `size * 10 ** power`.
fn scaled(size: &Exact, power: i64) -> Fallible<String> {
    if let Some((over, under)) = size.as_small_fraction()
        && let Some(scale) = u32::try_from(power).ok().and_then(|power| 10u64.checked_pow(power))
    {
        return Ok(nearest(over as u128 * u128::from(scale), under as u128).to_string());
    }
    let Some(ratio) = size.as_rational() else {
        return Ok(size.mul(&Exact::from(10).pow(power)?)?.round().to_string());
    };
    let (mut over, mut under) = ratio.into_raw();
    *(if power < 0 { &mut under } else { &mut over }) *= BigInt::from(10).pow(power.unsigned_abs() as u32);
    Ok(nearest(over, under).to_string())
}

fn nearest<T: Integer + Clone>(over: T, under: T) -> T {
    let (whole, below) = over.div_rem(&under);
    let above = under - below.clone();
    if below > above || below == above && whole.is_odd() { whole + T::one() } else { whole }
}

fn with_point(digits: &str, whole: usize) -> String {
    match digits.split_at(whole) {
        (whole, "") => whole.to_owned(),
        (whole, fraction) => [whole, ".", fraction].concat(),
    }
}
