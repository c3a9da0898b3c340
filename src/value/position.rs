//! A Position: a sum of games, kept as it was written and not evaluated.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use super::text::separated;
use super::{ModelType, Value};
use crate::diagnostic::{Diagnostic, Fallible};
use crate::limits::Limits;
use crate::number::Exact;

/// How deeply `{L | R}` forms may nest, so that walking one cannot overflow the stack.
const MAX_FORM_DEPTH: usize = 1000;

/// The sum of its parts. With none, it is 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Part {
    pub kind: PartKind,
    /// Left and Right have changed places.
    pub negated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PartKind {
    /// A position of an `impartial` or `partizan` declaration.
    Rules(Arc<ModelType>, Vec<Value>),
    /// A heap of `nim`, `octal(..)` or `subtraction(..)`. Its size is not negative.
    Heap(Arc<super::RuleSet>, i64),
    /// `*n`.
    Nimber(i64),
    /// A dyadic rational other than 0.
    Number(Exact),
    Up,
    Form(Arc<Form>),
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Form {
    pub left: Vec<Position>,
    pub right: Vec<Position>,
    depth: usize,
}

impl Ord for ModelType {
    fn cmp(&self, other: &ModelType) -> Ordering {
        self.id.cmp(&other.id)
    }
}

impl PartialOrd for ModelType {
    fn partial_cmp(&self, other: &ModelType) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<PartKind> for Position {
    fn from(kind: PartKind) -> Position {
        Position { parts: vec![Part { kind, negated: false }] }
    }
}

impl Position {
    pub fn number(number: Exact) -> Fallible<Position> {
        if !number.is_dyadic() {
            return Err(Diagnostic::runtime(format!("{number} is not a Position"))
                .help("only fractions whose denominator is a power of 2 are values of finite games"));
        }
        Ok(if number.is_zero() { Position::default() } else { PartKind::Number(number).into() })
    }

    pub fn nimber(size: i64) -> Fallible<Position> {
        if size < 0 {
            return Err(Diagnostic::runtime(format!("a nimber cannot be negative, but this is *{size}")));
        }
        Ok(PartKind::Nimber(size).into())
    }

    pub fn form(left: Vec<Position>, right: Vec<Position>) -> Fallible<Position> {
        let parts = left.iter().chain(&right).flat_map(|option| &option.parts);
        let depth =
            1 + parts.map(|part| if let PartKind::Form(form) = &part.kind { form.depth } else { 0 }).max().unwrap_or(0);
        if depth > MAX_FORM_DEPTH {
            return Err(Diagnostic::limit(format!("this Position is nested more than {MAX_FORM_DEPTH} deep")));
        }
        Ok(PartKind::Form(Arc::new(Form { left, right, depth })).into())
    }

    pub fn add(&mut self, other: &Position, limits: &Limits) -> Fallible<()> {
        limits.reserve(other.parts.len(), 2 * size_of::<Part>())?;
        self.parts.extend_from_slice(&other.parts);
        Ok(())
    }

    pub fn negated(&self) -> Position {
        let negate = |part: &Part| match &part.kind {
            PartKind::Number(number) => Part { kind: PartKind::Number(number.neg()), negated: false },
            kind => Part { kind: kind.clone(), negated: !part.negated },
        };
        Position { parts: self.parts.iter().map(negate).collect() }
    }

    /// The sum of `times` copies.
    pub fn times(&self, times: i64, limits: &Limits) -> Fallible<Position> {
        let one = if times < 0 { self.negated() } else { self.clone() };
        let count = one.parts.len().saturating_mul(times.unsigned_abs() as usize);
        limits.reserve(count, 2 * size_of::<Part>())?;
        Ok(Position { parts: one.parts.iter().cycle().take(count).cloned().collect() })
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.parts.is_empty() {
            return f.write_str("0");
        }
        for (place, part) in self.parts.iter().enumerate() {
            let plus = if place == 0 { "" } else { " + " };
            match (&part.kind, part.negated) {
                (PartKind::Up, true) => write!(f, "{plus}down")?,
                (kind, true) => write!(f, "{}{kind}", if place == 0 { "-" } else { " - " })?,
                (kind, false) => write!(f, "{plus}{kind}")?,
            }
        }
        Ok(())
    }
}

impl fmt::Display for PartKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            PartKind::Rules(rules, arguments) => {
                write!(f, "{}(", rules.name)?;
                separated(f, arguments)?;
                f.write_str(")")
            }
            PartKind::Heap(rules, size) => write!(f, "{rules}({size})"),
            PartKind::Nimber(1) => f.write_str("star"),
            PartKind::Nimber(size) => write!(f, "*{size}"),
            PartKind::Number(number) => write!(f, "{number}"),
            PartKind::Up => f.write_str("up"),
            PartKind::Form(form) => {
                f.write_str("{")?;
                separated(f, &form.left)?;
                let pad = |options: &[Position]| if options.is_empty() { "" } else { " " };
                write!(f, "{}|{}", pad(&form.left), pad(&form.right))?;
                separated(f, &form.right)?;
                f.write_str("}")
            }
        }
    }
}
