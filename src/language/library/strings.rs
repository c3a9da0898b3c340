//! Functions of text.

use unicode_width::UnicodeWidthStr;

use super::Lowering::{Print, Rewritten, Runs};
use super::{Builtin, Call, builtin, folds};
use crate::base::{Diagnostic, Fallible, Limits};
use crate::language::ir::{Expr, ExprKind, Intrinsic};
use crate::language::value::{Type, Value};

/// Shorter texts are made without asking how much memory is left.
const UNCHECKED_TEXT_BYTES: usize = 1 << 20;

#[rustfmt::skip]
pub const BUILTINS: &[Builtin] = &[
    builtin("print", &["values..."], Print, print, "Writes its arguments on one line, with spaces between.",
        "let answer = 6 * 7\nprint(\"six sevens are\", answer)\nassert answer == 42"),
    builtin("text", &["x"], Runs(Intrinsic::Text), |_| Ok(Type::String), "Any value as a string.",
        "assert text([1/2, 3]) == \"[1/2, 3]\""),
    builtin("chars", &["text"], Rewritten, chars, "A string's characters, each as a string.", "assert chars(\"ab\") == [\"a\", \"b\"]"),
    builtin("join", &["xs", "separator?"], Runs(Intrinsic::Join), join,
        "The elements' texts, with the separator between them.", "assert join(1..3, \"-\") == \"1-2-3\""),
    builtin("split", &["text", "separator?"], Runs(Intrinsic::Split),
        |call| call.expect_all(0, &Type::String).map(|()| Type::list(Type::String)),
        "The pieces between separators; without one, the words between spaces.", "assert split(\"a,b\", \",\") == split(\" a  b\")"),
    builtin("grid", &["xs", "width"], Runs(Intrinsic::Grid), grid,
        "The elements' texts in rows of `width`, lined up in columns.", "assert grid([1, 2, 3, 10], 2) == \" 1  2\\n 3 10\""),
];

fn print(call: &mut Call) -> Fallible<Type> {
    let spaced = call.arguments.drain(..).flatten().flat_map(|value| [Expr::text(" "), value]).skip(1).collect();
    let line = Expr::new(ExprKind::Intrinsic(Intrinsic::Text, spaced), Type::String, call.span);
    call.rewrite(Expr::made(ExprKind::Print(Box::new(line)), Type::Unit))
}

fn chars(call: &mut Call) -> Fallible<Type> {
    call.expect(0, &Type::String)?;
    folds::list(call)
}

fn join(call: &mut Call) -> Fallible<Type> {
    call.expect_list(0)?;
    call.arguments[1].get_or_insert(Expr::text(""));
    call.expect(1, &Type::String).map(|()| Type::String)
}

fn grid(call: &mut Call) -> Fallible<Type> {
    call.expect_list(0)?;
    call.expect(1, &Type::Int).map(|()| Type::String)
}

/// A value's text, unless that would not fit in memory. A string stands for itself.
pub fn text(value: &Value, limits: &Limits) -> Fallible<String> {
    if let Value::String(text) = value {
        return Ok(text.to_string());
    }
    limits.reserve(value.unshared_size(), 1)?;
    let mut text = String::new();
    value.write_pieces(|piece| {
        let bytes = text.len() + piece.len();
        if bytes > UNCHECKED_TEXT_BYTES {
            limits.check()?;
            limits.reserve(if bytes > text.capacity() { bytes } else { 0 }, 1)?;
        }
        text.push_str(piece);
        Fallible::Ok(())
    })?;
    Ok(text)
}

pub fn apply(intrinsic: Intrinsic, arguments: &[Value], limits: &Limits) -> Fallible<Value> {
    match (intrinsic, arguments) {
        (Intrinsic::Join, [items, separator]) => joined(&items.stored(limits)?, separator.as_str(), limits),
        (Intrinsic::Grid, [items, width]) => lined_up(&items.stored(limits)?, width.as_int(), limits),
        (Intrinsic::Split, [whole, separator @ ..]) => {
            limits.reserve(whole.as_str().len(), 4 * size_of::<Value>())?;
            Ok(match separator.first().map(Value::as_str) {
                None => Value::list(whole.as_str().split_whitespace().map(Value::string)),
                Some("") => Value::list(whole.items()),
                Some(separator) => Value::list(whole.as_str().split(separator).map(Value::string)),
            })
        }
        _ => joined(arguments, "", limits),
    }
}

fn joined(items: &[Value], separator: &str, limits: &Limits) -> Fallible<Value> {
    let mut whole = String::new();
    for (place, item) in items.iter().enumerate() {
        limits.check()?;
        let piece = text(item, limits)?;
        if whole.capacity() < whole.len() + separator.len() + piece.len() {
            limits.reserve(whole.len() + separator.len() + piece.len(), 1)?;
        }
        whole.push_str(if place > 0 { separator } else { "" });
        whole.push_str(&piece);
    }
    Ok(Value::string(whole))
}

fn lined_up(items: &[Value], width: i64, limits: &Limits) -> Fallible<Value> {
    if width < 1 {
        return Err(Diagnostic::runtime(format!("a grid's width must be at least 1, but it is {width}")));
    }
    let cells =
        items.iter().map(|item| limits.check().and_then(|()| text(item, limits))).collect::<Fallible<Vec<_>>>()?;
    let widest = cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
    limits.reserve(cells.len(), 2 * (widest + 1))?;
    let padded = |cell: &String| " ".repeat(widest - cell.width()) + cell;
    let rows = cells.chunks(width as usize).map(|row| row.iter().map(padded).collect::<Vec<_>>().join(" "));
    Ok(Value::string(rows.collect::<Vec<_>>().join("\n")))
}
