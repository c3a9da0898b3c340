//! `csv(records)`: named tuples as text that a spreadsheet opens as they were meant.

use num_bigint::BigInt;
use num_traits::Zero;

use super::format::Size;
use super::{Call, text};
use crate::base::{Fallible, Limits};
use crate::language::ir::Expr;
use crate::language::value::{Type, Value};
use crate::number::Exact;

/// A fraction whose decimals end within this many is written in full, and any other as its nearest Float.
const MAX_EXACT_DECIMALS: usize = 64;
/// How many digits after the first it takes to tell Floats apart.
const FLOAT_DECIMALS: usize = 16;
/// A spreadsheet runs a cell that starts with one of these.
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// The names are passed as well, so that a list without records still gets its header.
pub fn typing(call: &mut Call) -> Fallible<Type> {
    let names = match call.ty(0).element() {
        Some(Type::Record(names, _)) => names.to_vec(),
        Some(Type::Never) => Vec::new(),
        _ => {
            let help = "name the columns, as in `csv([(n: n, square: n * n) for n in 1..9])`";
            return Err(call.mismatch(0, "a list of named tuples").help(help));
        }
    };
    call.expect_list(0)?;
    call.arguments
        .push(Some(Expr::constant(Value::list(names.into_iter().map(Value::string)), Type::list(Type::String))));
    Ok(Type::String)
}

pub fn apply(records: &Value, names: &Value, limits: &Limits) -> Fallible<Value> {
    const IN_MEMORY: &str = "rows of one length can be written to memory";
    if names.item_count() == Some(0) {
        return Ok("".into());
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    for record in [Value::tuple(names.items())].into_iter().chain(records.items()) {
        limits.check()?;
        let cells = record.as_tuple().iter().map(|value| cell(value, limits)).collect::<Fallible<Vec<_>>>()?;
        writer.write_record(&cells).expect(IN_MEMORY);
    }
    let mut bytes = writer.into_inner().expect(IN_MEMORY);
    bytes.pop();
    Ok(Value::string(String::from_utf8(bytes).expect("the cells are text")))
}

fn cell(value: &Value, limits: &Limits) -> Fallible<String> {
    let text = if let Value::Exact(number) = value { decimal(number)? } else { text(value, limits)? };
    let is_number = || matches!(value, Value::Float(_)) || text.parse::<f64>().is_ok() && !text.contains(['n', 'N']);
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(FORMULA_SIGNS) && !is_number();
    Ok(if is_formula { format!("'{text}") } else { text })
}

fn decimal(number: &Exact) -> Fallible<String> {
    if number.is_integer() {
        return Ok(number.to_string());
    }
    let (sign, size) = (if number.signum() < 0 { "-" } else { "" }, Size::Exact(number.abs()));
    let scale = BigInt::from(10).pow(MAX_EXACT_DECIMALS as u32);
    Ok(if number.as_rational().is_some_and(|ratio| (scale % ratio.denom()).is_zero()) {
        [sign, size.fixed(MAX_EXACT_DECIMALS)?.trim_end_matches('0')].concat()
    } else if number.to_f64().is_normal() {
        Value::Float(number.to_f64()).text()
    } else {
        [sign, &size.scientific(FLOAT_DECIMALS)?].concat()
    })
}
