//! What follows the `:` in `f"{x:>8.2f}"`. It means what it does in Python, and an Exact is rounded exactly.
//!
//! `parse` reads the format, `digits` writes a number's size, and here the sign, the grouping and the fill are added.

mod digits;
mod parse;

use std::iter::repeat_n;

pub(super) use digits::Size;
pub use parse::Format;
use parse::{Align, Notation};

use crate::base::Fallible;
use crate::language::value::{Type, Value};
use crate::number::Exact;

const USUAL_PRECISION: usize = 6;

/// A number or a String in a format.
pub fn apply(value: &Value, format: &str) -> Fallible<Value> {
    let format = Format::parse(format)?;
    let (ty, is_negative) = match value {
        Value::Int(number) => (Type::Int, *number < 0),
        Value::Exact(number) => (Type::Exact, number.signum() < 0),
        Value::Float(number) => (Type::Float, *number < 0.0),
        _ => (Type::String, false),
    };
    format.check(&ty)?;
    if ty == Type::String {
        let text = value.as_str();
        let end = format.precision.and_then(|most| text.char_indices().nth(most)).map_or(text.len(), |(end, _)| end);
        return Ok(format.padded("", &text[..end], format.align.unwrap_or(Align::Left)));
    }
    let mut size = format.size(value)?;
    let is_zero = || size.starts_with('0') && !size.contains(|digit| matches!(digit, '1'..='9'));
    let sign = if is_negative && !(format.unsigned_zero && is_zero()) { "-" } else { format.plus.unwrap_or("") };
    let mut lead = sign.to_owned() + format.prefix();
    let align = format.align.unwrap_or(if format.pads_with_zeros { Align::AfterSign } else { Align::Right });
    if let Some(mark) = format.grouping {
        let has_zeros = align == Align::AfterSign && format.fill == '0';
        size = format.grouped(&size, mark, if has_zeros { format.width.saturating_sub(lead.len()) } else { 0 });
    }
    if format.is_upper_case {
        lead.make_ascii_uppercase();
        size.make_ascii_uppercase();
    }
    Ok(format.padded(&lead, &size, align))
}

impl Format<'_> {
    /// The number without its sign.
    fn size(&self, number: &Value) -> Fallible<String> {
        let is_percent = self.notation == Notation::Percent;
        let unit = if is_percent { "%" } else { "" };
        let size = match (self.notation, number) {
            (Notation::Usual | Notation::Whole { radix: 10 }, Value::Int(whole)) => {
                return Ok(whole.unsigned_abs().to_string());
            }
            (Notation::Whole { radix: 2 }, Value::Int(whole)) => return Ok(format!("{:b}", whole.unsigned_abs())),
            (Notation::Whole { radix: 16 }, Value::Int(whole)) => return Ok(format!("{:x}", whole.unsigned_abs())),
            (Notation::Whole { radix }, _) => {
                let whole = Some(number.to_exact()).filter(Exact::is_integer);
                let whole = whole.ok_or_else(|| self.misfit(&format!("{}, which is not whole", number.brief())))?;
                return Ok(whole.floor().magnitude().to_str_radix(radix));
            }
            (_, Value::Float(number)) => match number.abs() * if is_percent { 100.0 } else { 1.0 } {
                f64::INFINITY => return Ok(format!("inf{unit}")),
                size => Size::Float(size),
            },
            _ if is_percent => Size::Exact(number.to_exact().abs().mul(&Exact::from(100))?),
            _ => Size::Exact(number.to_exact().abs()),
        };
        let precision = self.precision.unwrap_or(USUAL_PRECISION);
        let count = precision.max(1);
        match (self.notation, &size) {
            (Notation::Fixed | Notation::Percent, _) => Ok(size.fixed(precision)? + unit),
            (Notation::Scientific, _) => size.scientific(precision),
            (Notation::General, _) => size.general(count, count),
            _ if self.precision.is_some() => {
                let text = size.general(count, count - 1)?;
                Ok(if text.contains(['.', 'e']) { text } else { text + ".0" })
            }
            (_, Size::Float(size)) => Ok(Value::Float(*size).text()),
            // The sign that stands before a sum must reach all of it.
            (_, Size::Exact(size)) => Ok(match size.to_string() {
                sum if sum.contains(' ') && !sum.starts_with('(') && *size != number.to_exact() => format!("({sum})"),
                text => text,
            }),
        }
    }

    fn prefix(&self) -> &'static str {
        match self.notation {
            Notation::Whole { radix: 2 } if self.has_prefix => "0b",
            Notation::Whole { radix: 8 } if self.has_prefix => "0o",
            Notation::Whole { radix: 16 } if self.has_prefix => "0x",
            _ => "",
        }
    }

    /// `size` with its whole part in groups, and with the zeros before it that make it at least `width` long.
    fn grouped(&self, size: &str, mark: char, width: usize) -> String {
        let (radix, group) = match self.notation {
            Notation::Whole { radix } if radix != 10 => (radix, 4),
            _ => (10, 3),
        };
        let (whole, rest) = size.split_at(size.find(|digit: char| !digit.is_digit(radix)).unwrap_or(size.len()));
        if whole.is_empty() {
            return size.to_owned();
        }
        let rest = match rest.strip_prefix('/') {
            Some(denominator) => format!("/{}", self.grouped(denominator, mark, 0)),
            None => rest.to_owned(),
        };
        let room = width.saturating_sub(rest.chars().count());
        let count = whole.len().max(room - room.saturating_sub(1) / (group + 1));
        let mut text = String::new();
        for (place, digit) in repeat_n('0', count - whole.len()).chain(whole.chars()).enumerate() {
            text.extend((place > 0 && (count - place).is_multiple_of(group)).then_some(mark));
            text.push(digit);
        }
        text + &rest
    }

    fn padded(&self, lead: &str, text: &str, align: Align) -> Value {
        let room = self.width.saturating_sub(lead.len() + text.chars().count());
        let (before, between) = match align {
            Align::Left => (0, 0),
            Align::Right => (room, 0),
            Align::Centre => (room / 2, 0),
            Align::AfterSign => (0, room),
        };
        let mut whole = String::with_capacity(room + lead.len() + text.len());
        for (fill, piece) in [(before, lead), (between, text), (room - before - between, "")] {
            whole.extend(repeat_n(self.fill, fill));
            whole.push_str(piece);
        }
        Value::string(whole)
    }
}
