//! Rules that become a Position once they are given their Ints: `nim`, `octal("0.77")`, `kayles`, `rules(_, fixed)`.

use std::fmt;
use std::sync::Arc;

use super::text::separated;
use super::{ModelType, PartKind, Position, Value};
use crate::diagnostic::{Diagnostic, Fallible};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RuleSet {
    Nim,
    /// The digits of an octal code, starting with the one before the point.
    Octal(Vec<u8>),
    /// The amounts that may be taken: positive, ascending and distinct.
    Subtraction(Vec<i64>),
    /// A declared rule set, with `None` for each Int that is still to be given.
    Declared(Arc<ModelType>, Vec<Option<Value>>),
}

impl RuleSet {
    /// Reads a code such as `0.77`, `.07` or `4.3`.
    pub fn octal(code: &str) -> Fallible<RuleSet> {
        let complaint =
            |text: String| Diagnostic::runtime(format!("the octal code {} {text}", Value::string(code).brief()));
        let Some((whole, fraction)) = code.trim().split_once(['.', '·']) else {
            return Err(complaint("has no point".to_owned()).help("write it like `\"0.77\"` or `\".77\"`"));
        };
        let mut digits = vec![match whole {
            "" | "0" => 0,
            "4" => 4,
            other => {
                return Err(complaint(format!("starts with `{other}`, but only 0 or 4 may stand before the point")));
            }
        }];
        for written in fraction.chars() {
            let digit = written
                .to_digit(8)
                .ok_or_else(|| complaint(format!("has the digit `{written}`, but its digits must be 0 to 7")))?;
            digits.push(digit as u8);
        }
        while digits.len() > 1 && digits.last() == Some(&0) {
            digits.pop();
        }
        Ok(RuleSet::Octal(digits))
    }

    pub fn subtraction(mut amounts: Vec<i64>) -> Fallible<RuleSet> {
        amounts.sort_unstable();
        amounts.dedup();
        match amounts.first() {
            Some(least) if *least < 1 => {
                Err(Diagnostic::runtime(format!("a move must take at least 1, but one takes {least}")))
            }
            _ => Ok(RuleSet::Subtraction(amounts)),
        }
    }

    /// The Position for these Ints, of which there are as many as the rule set lacks.
    pub fn position(self: &Arc<RuleSet>, sizes: &[i64]) -> Fallible<Position> {
        if let RuleSet::Declared(rules, arguments) = &**self {
            let mut sizes = sizes.iter().map(|&size| Value::Int(size));
            let arguments = arguments.iter().filter_map(|argument| argument.clone().or_else(|| sizes.next()));
            return Ok(PartKind::Rules(rules.clone(), arguments.collect()).into());
        }
        match sizes[0] {
            size if size < 0 => {
                Err(Diagnostic::runtime(format!("a heap cannot be negative, but this is `{self}({size})`")))
            }
            size => Ok(PartKind::Heap(self.clone(), size).into()),
        }
    }
}

impl fmt::Display for RuleSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            RuleSet::Nim => f.write_str("nim"),
            RuleSet::Octal(digits) => {
                write!(f, "octal(\"{}.", digits[0])?;
                digits[1..].iter().try_for_each(|digit| write!(f, "{digit}"))?;
                f.write_str("\")")
            }
            RuleSet::Subtraction(amounts) => write!(f, "subtraction({amounts:?})"),
            RuleSet::Declared(rules, arguments) if arguments.iter().all(Option::is_none) => f.write_str(&rules.name),
            RuleSet::Declared(rules, arguments) => {
                write!(f, "{}(", rules.name)?;
                separated(f, arguments.iter().map(|argument| argument.as_ref().map_or("_".to_owned(), Value::brief)))?;
                f.write_str(")")
            }
        }
    }
}
