//! Functions of the parts of a text, down to its characters' codes.

use super::Lowering::Runs;
use super::{Builtin, Call, builtin};
use crate::base::{Diagnostic, Fallible, Limits};
use crate::language::ir::Intrinsic::{self, CharacterOf, CodeOf, EndsWith, ReplaceText, StartsWith, Trim};
use crate::language::value::{Type, Value};

#[rustfmt::skip]
pub const BUILTINS: &[Builtin] = &[
    builtin("trim", &["text"], Runs(Trim), |call| of_strings(call, Type::String),
        "A string without the white space at its ends.", "assert trim(\" a b\\n\") == \"a b\""),
    builtin("starts_with", &["text", "start"], Runs(StartsWith), |call| of_strings(call, Type::Bool),
        "Whether a string starts with another.", "assert starts_with(\"nimply\", \"nim\")"),
    builtin("ends_with", &["text", "end"], Runs(EndsWith), |call| of_strings(call, Type::Bool),
        "Whether a string ends with another.", "assert ends_with(\"nimply\", \"ply\")"),
    builtin("replace", &["text", "old", "new"], Runs(ReplaceText), |call| of_strings(call, Type::String),
        "A string with `new` in place of each `old`, from the left.", "assert replace(\"a-b-c\", \"-\", \"+\") == \"a+b+c\"")
        .only_for(|types| types.iter().all(|ty| *ty == Type::String)),
    builtin("ord", &["character"], Runs(CodeOf), |call| of_strings(call, Type::Int),
        "The Unicode code of a string's one character.", "assert ord(\"a\") == 97"),
    builtin("chr", &["code"], Runs(CharacterOf), |call| call.expect(0, &Type::Int).map(|()| Type::String),
        "The character with a Unicode code, as a string.", "assert chr(955) == \"λ\""),
];

fn of_strings(call: &mut Call, result: Type) -> Fallible<Type> {
    call.expect_all(0, &Type::String).map(|()| result)
}

pub fn apply(intrinsic: Intrinsic, arguments: &[Value], limits: &Limits) -> Fallible<Value> {
    let text = |place: usize| arguments[place].as_str();
    Ok(match intrinsic {
        Trim => text(0).trim().into(),
        StartsWith => Value::Bool(text(0).starts_with(text(1))),
        EndsWith => Value::Bool(text(0).ends_with(text(1))),
        ReplaceText => {
            if text(2).len() > text(1).len() {
                limits.reserve(text(0).matches(text(1)).count(), text(2).len())?;
            }
            Value::string(text(0).replace(text(1), text(2)))
        }
        CodeOf => Value::count(u32::from(text(0).parse::<char>().map_err(|_| {
            Diagnostic::runtime(format!("`ord` needs one character, but this is {}", arguments[0].brief()))
        })?)),
        _ => {
            let code = arguments[0].as_int();
            let character = u32::try_from(code).ok().and_then(char::from_u32);
            Value::string(character.ok_or_else(|| Diagnostic::runtime(format!("no character has the code {code}")))?)
        }
    })
}
