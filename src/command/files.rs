//! Reading data files.

use super::{Command, Context, Invocation};
use crate::base::{Advice, Fallible, Fault, Severity};
use crate::language::library::Signature;
use crate::language::value::{Type, Value};
use crate::syntax;

pub const READING: Advice = Advice::for_both("read a smaller file");

pub const COMMANDS: &[Command] = &[
    Command {
        signature: Signature {
            name: "lines",
            parameters: &["path"],
            subject: "a file's name, as a String",
            accepts: |ty| *ty == Type::String,
            typing: |_| Ok(Type::list(Type::String)),
            doc: "The lines of a text file, without their ends. The path is relative to the program's file.",
            example: r#"assert split(lines("cities.csv")[0], ",") == ["x", "y"]"#,
        },
        advice: READING,
        run: lines,
    },
    Command {
        signature: Signature {
            name: "table",
            parameters: &["path"],
            subject: "a file's name, as a String",
            accepts: |ty| *ty == Type::String,
            typing: |_| Ok(Type::list(Type::list(Type::Float))),
            doc: "The rows of numbers in a file, as Floats. Commas, semicolons, tabs or spaces may separate them; \
                  titles, a header, comments and empty rows are skipped, and what can be read in two ways is an error.",
            example: r#"assert table("cities.csv")[0..1] == [[0, 0], [3, 4.5]]"#,
        },
        advice: READING,
        run: table,
    },
];

fn lines(context: &mut Context, call: &Invocation) -> Fallible<Value> {
    let text = read_text(context, call)?;
    context.limits.reserve(text.lines().count(), 4 * size_of::<Value>())?;
    Ok(Value::list(text.lines().map(Value::string)))
}

fn table(context: &mut Context, call: &Invocation) -> Fallible<Value> {
    let rows = super::table::read(&read_text(context, call)?, context.limits);
    let rows = rows.map_err(|error| in_file(error, call))?;
    Ok(Value::list(rows.into_iter().map(|row| Value::list(row.into_iter().map(Value::Float)))))
}

/// The text of the file that the call's first argument names.
pub fn read_text(context: &Context, call: &Invocation) -> Fallible<String> {
    syntax::decode(&context.read_file(call.required(0).as_str(), call.span)?).map_err(|error| in_file(error, call))
}

/// A fault in a data file is no fault of the program.
fn in_file(mut error: Fault, call: &Invocation) -> Fault {
    if !error.is_stop() {
        error.severity = Severity::Runtime;
        error.message = format!("cannot read `{}`: {}", call.required(0).as_str(), error.message);
    }
    error
}
