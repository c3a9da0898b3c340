//! The built-in names that are values.

use std::sync::Arc;

use crate::language::value::{PartKind, Position, RuleSet, Type, Value};

pub struct Constant {
    pub name: &'static str,
    pub value: fn() -> (Value, Type),
    pub doc: &'static str,
}

pub const CONSTANTS: &[Constant] = &[
    Constant { name: "pi", value: || (Value::Float(std::f64::consts::PI), Type::Float), doc: "π, as a Float." },
    Constant {
        name: "inf",
        value: || (Value::Float(f64::INFINITY), Type::Float),
        doc: "The infinite Float, also `∞`.",
    },
    Constant { name: "ORTHOGONAL", value: || steps(1), doc: "The four steps of one cell along a row or a column." },
    Constant { name: "DIAGONAL", value: || steps(2), doc: "The four steps of one cell along a diagonal." },
    Constant { name: "KNIGHT", value: || steps(5), doc: "The eight steps of a knight." },
    Constant {
        name: "star",
        value: || position(PartKind::Nimber(1).into()),
        doc: "The Position `{0 | 0}`, also `*1`.",
    },
    Constant { name: "up", value: || position(PartKind::Up.into()), doc: "The Position `{0 | star}`." },
    Constant {
        name: "down",
        value: || position(Position::from(PartKind::Up).negated()),
        doc: "The Position `{star | 0}`, which is `-up`.",
    },
    Constant {
        name: "nim",
        value: || (Value::RuleSet(Arc::new(RuleSet::Nim)), Type::RuleSet(1)),
        doc: "The heap game in which `take(k)` removes any positive number: `nim(3) + nim(4)`.",
    },
];

/// The steps whose length has this square, in ascending order.
fn steps(square: i64) -> (Value, Type) {
    let all = (-2..=2).flat_map(|row| (-2..=2).map(move |column| (row, column)));
    let steps = all.filter(|(row, column)| row * row + column * column == square).map(super::cells::cell);
    (Value::list(steps), Type::list(super::cells::cell_type()))
}

fn position(position: Position) -> (Value, Type) {
    (position.into(), Type::Position)
}
