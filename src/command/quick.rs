//! The commands that a script may call millions of times: reading a line and drawing at random.
//!
//! They give something else each time, so no rule may call them. They are run bare, without the advice, the progress and
//! the timing that a search gets.

use super::{Command, Context, Invocation, random};
use crate::base::{Advice, Diagnostic, Fallible, OutputKind};
use crate::language::library::{Call, Signature};
use crate::language::value::{Type, Value};

pub const COMMANDS: &[Command] = &[
    Command {
        signature: Signature {
            name: "input",
            parameters: &["prompt?"],
            subject: "a prompt, as a String",
            accepts: |ty| *ty == Type::String,
            typing: |call| Ok(without_arguments_left_out(call, Type::String)),
            doc: "The next line of standard input, without its end. It is an error if there is none. A prompt is printed \
                  first.",
            example: "fn read_ints() = [int(word) for word in split(input())]\nassert lines(\"-\") == []",
        },
        advice: Advice::SCRIPT,
        run: input,
    },
    Command {
        signature: Signature {
            name: "random",
            parameters: &["xs?"],
            subject: "a collection or a domain",
            accepts: is_collection,
            typing: |call| {
                if call.is_given(0) {
                    call.expect_iterable(0)
                } else {
                    Ok(without_arguments_left_out(call, Type::Float))
                }
            },
            doc: "One of its elements, each as likely as any other. Without an argument, a Float from 0 to just below 1. \
                  It follows `--seed`.",
            example: "assert random(1..6) in 1..6 and 0 <= random() < 1 and len(random(permutations(30))) == 30",
        },
        advice: Advice::SCRIPT,
        run: random::random,
    },
    Command {
        signature: Signature {
            name: "shuffled",
            parameters: &["xs"],
            subject: "a collection",
            accepts: is_collection,
            typing: |call| match call.ty(0) {
                Type::String => Ok(Type::String),
                _ => call.expect_iterable(0).map(Type::list),
            },
            doc: "Its elements in a random order, as a list, or as a string for a string. It follows `--seed`.",
            example: "assert sorted(shuffled(1..9)) == 1..9",
        },
        advice: Advice::SCRIPT,
        run: random::shuffled,
    },
];

/// A call with no arguments at all needs no allocation for them.
fn without_arguments_left_out(call: &mut Call, result: Type) -> Type {
    call.arguments.retain(Option::is_some);
    result
}

fn is_collection(ty: &Type) -> bool {
    ty.element().is_some() || ty.tuple_items().is_some()
}

fn input(context: &mut Context, call: &Invocation) -> Fallible<Value> {
    if let [Some(prompt)] = call.arguments {
        context.host.output(OutputKind::Unfinished, prompt.as_str());
    }
    next_line(context)?.ok_or_else(|| {
        Diagnostic::runtime("`input` has reached the end of input: there is no line left to read")
            .help("to read lines for as long as there are any, write `for line in lines(\"-\") { ... }`")
    })
}

/// The next line of standard input, if there is one.
pub(super) fn next_line(context: &Context) -> Fallible<Option<Value>> {
    let line = context.host.read_line(&|| context.limits.check().is_err());
    context.limits.check()?;
    Ok(line.map_err(|why| Diagnostic::runtime(format!("cannot read standard input: {why}")))?.map(Value::string))
}
