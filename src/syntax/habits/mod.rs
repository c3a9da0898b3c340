//! Recognises the usual causes of a syntax error, and says what to write instead.
//!
//! Each rule looks at the tokens around a failure. They are tried in order, the surest first. No rule runs on a
//! program that parses, so a rule may guess.

mod expressions;
mod foreign;
mod statements;

use super::explain::Failure;
use crate::base::{Diagnostic, Fault, Span};

pub use expressions::{grouped_digits, plus_or_minus};
pub use foreign::foreign_text;

type Rule = fn(&Failure) -> Option<Fault>;

const RULES: [Rule; 14] = [
    foreign_text,
    statements::reserved_word,
    statements::foreign_keyword,
    statements::broken_line,
    statements::misplaced,
    expressions::number,
    statements::head,
    statements::model_line,
    statements::block_as_value,
    expressions::assignment_as_value,
    expressions::index,
    expressions::in_brackets,
    expressions::foreign_operator,
    expressions::missing_comma,
];

pub fn recognise(failure: &Failure) -> Option<Fault> {
    RULES.iter().find_map(|rule| rule(failure))
}

fn advise(span: Span, message: impl Into<String>, help: impl Into<String>) -> Option<Fault> {
    Some(Diagnostic::program(message).at(span).help(help))
}
