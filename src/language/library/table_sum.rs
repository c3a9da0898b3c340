//! What `Intrinsic::TableSum` means. Native code gives the same, but looks only at the terms whose bits have changed.

use super::index;
use crate::base::Fallible;
use crate::language::value::Value;

pub fn apply(table: &Value, terms: &Value, words: &[Value]) -> Fallible<Value> {
    let is_set = |bit: i64| words[bit as usize / 64].as_int() >> (bit % 64) & 1 == 1;
    let mut total = 0i64;
    for term in terms.items() {
        let mut place = term.as_tuple()[0].as_int();
        for step in term.as_tuple()[1].items() {
            place += if is_set(step.as_tuple()[0].as_int()) { step.as_tuple()[1].as_int() } else { 0 };
        }
        total = total.wrapping_add(index(table, &Value::Int(place))?.as_int());
    }
    Ok(Value::Int(total))
}
