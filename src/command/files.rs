//! Reading data files.

use super::{Command, Context, Invocation, quick};
use crate::base::{Advice, Fallible, Fault, Severity};
use crate::language::library::{self, Signature};
use crate::language::value::{List, Type, Value};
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
            doc: "The lines of a text file, without their ends. The path is relative to the program's file, and \
                  `\"-\"` gives all that remain of standard input.",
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
    Command {
        signature: Signature {
            name: "rows",
            parameters: &["path"],
            subject: "a file's name, as a String",
            accepts: |ty| *ty == Type::String,
            typing: |_| Ok(Type::list(Type::map(Type::String, Type::String))),
            doc: "The rows of a CSV or TSV file with a header, each as a map from column name to text. Commas, \
                  semicolons or tabs may separate the cells; titles and empty rows are skipped.",
            example: r#"assert rows("cities.csv")[1] == ["x": "3", "y": "4.5"]"#,
        },
        advice: READING,
        run: rows,
    },
];

fn lines(context: &mut Context, call: &Invocation) -> Fallible<Value> {
    if is_standard_input(call.required(0)) {
        let lines = std::iter::from_fn(|| quick::next_line(context).transpose());
        return lines.collect::<Fallible<List>>().map(Value::from);
    }
    let text = read_text(context, call)?;
    library::strings(text.lines(), &text, context.limits)
}

pub fn is_standard_input(path: &Value) -> bool {
    path.as_str() == "-"
}

fn table(context: &mut Context, call: &Invocation) -> Fallible<Value> {
    let rows = super::table::read(&read_text(context, call)?, context.limits);
    let rows = rows.map_err(|error| in_file(error, call))?;
    Ok(Value::list(rows.into_iter().map(|row| Value::list(row.into_iter().map(Value::Float)))))
}

fn rows(context: &mut Context, call: &Invocation) -> Fallible<Value> {
    let rows = super::table::sheet::read(&read_text(context, call)?, context.limits);
    rows.map(Value::list).map_err(|error| in_file(error, call))
}

/// The text of the file that the call's first argument names.
pub fn read_text(context: &Context, call: &Invocation) -> Fallible<String> {
    if is_standard_input(call.required(0)) {
        let mut text = String::new();
        while let Some(line) = quick::next_line(context)? {
            text.extend([line.as_str(), "\n"]);
        }
        return Ok(text);
    }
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
