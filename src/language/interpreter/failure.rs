//! The errors that a program raises itself: failed assertions, and the checks that the checker adds.

use crate::base::{Diagnostic, Fault, counted};
use crate::language::ir::Failure;
use crate::language::value::Value;

#[cold]
pub(super) fn describe_failure(failure: &Failure, operands: &[Value]) -> Fault {
    match failure {
        Failure::Message(message) => Diagnostic::runtime(*message),
        Failure::OutsideDomain(name) => {
            let domain = match &operands[1] {
                Value::Range(range) => format!("{}..{}", range.start(), range.end()),
                other => other.brief(),
            };
            Diagnostic::runtime(format!(
                "`{name}` would be {}, which is outside its domain `{domain}`",
                operands[0].brief()
            ))
            .help("guard the move with `when`, or widen the domain")
        }
        Failure::Unpacking(wanted) => {
            let found = operands[0].item_count().map_or("far more".to_owned(), |count| count.to_string());
            Diagnostic::runtime(format!("this unpacks {}, but the list has {found}", counted(wanted, "item")))
                .note(format!("the list is {}", operands[0].brief()))
        }
        Failure::Assertion => failed_assertion(None, operands),
        Failure::Counterexample(names) => {
            let (values, rest) = operands.split_at(names.len());
            let bindings = names.iter().zip(values).map(|(name, value)| format!("{name} = {}", value.brief()));
            failed_assertion(Some(bindings.collect::<Vec<_>>().join(", ")), rest)
        }
    }
}

fn failed_assertion(counterexample: Option<String>, operands: &[Value]) -> Fault {
    let (sides, message) = operands.split_at(operands.len() / 2 * 2);
    let mut error = Diagnostic::runtime(match message.first() {
        Some(message) => format!("assertion failed: {}", message.as_str()),
        None => "assertion failed".to_owned(),
    });
    if let Some(bindings) = counterexample {
        error = error.note(format!("the first counterexample is {bindings}"));
    }
    match sides {
        [left, right] => error.note(format!("left:  {}", left.brief())).note(format!("right: {}", right.brief())),
        _ => error,
    }
}
