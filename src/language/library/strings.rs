//! Functions of text.

use std::fmt::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::Lowering::Rewritten;
use super::{Builtin, Call, Lowering, builtin};
use crate::base::{Diagnostic, Fallible, Fault, Limits};
use crate::language::ir::{Expr, ExprKind, Intrinsic};
use crate::language::value::{Type, Value};

/// Shorter texts are made without asking how much memory is left.
const UNCHECKED_TEXT_BYTES: usize = 1 << 20;

#[rustfmt::skip]
pub const BUILTINS: &[Builtin] = &[
    builtin("print", &["values..."], Rewritten, print, "Writes its arguments on one line, with spaces between.",
        "print(\"six sevens are\", 6 * 7)"),
    builtin("text", &["x"], Lowering::Intrinsic(Intrinsic::Text), |_| Ok(Type::String), "Any value as a string.",
        "assert text([1/2, 3]) == \"[1/2, 3]\""),
    builtin("chars", &["text"], Rewritten, chars, "A string's characters, each as a string.", "assert chars(\"ab\") == [\"a\", \"b\"]"),
    builtin("join", &["xs", "separator?"], Lowering::Intrinsic(Intrinsic::Join), join,
        "The elements' texts, with the separator between them.", "assert join(1..3, \"-\") == \"1-2-3\""),
    builtin("split", &["text", "separator?"], Lowering::Intrinsic(Intrinsic::Split),
        |call| call.expect_all(0, &Type::String).map(|()| Type::list(Type::String)),
        "The pieces between separators; without one, the words between spaces.", "assert split(\"a,b\", \",\") == split(\" a  b\")"),
    builtin("grid", &["xs", "width"], Lowering::Intrinsic(Intrinsic::Grid), grid,
        "The elements' texts in rows of `width`, lined up in columns.", "assert grid([1, 2, 3, 10], 2) == \" 1  2\\n 3 10\""),
];

fn print(call: &mut Call) -> Fallible<Type> {
    let spaced = call.arguments.drain(..).flatten().flat_map(|value| [Expr::text(" "), value]).skip(1).collect();
    let line = Expr::new(ExprKind::Intrinsic(Intrinsic::Text, spaced), Type::String, call.span);
    call.rewrite(Expr::made(ExprKind::Print(Box::new(line)), Type::Unit))
}

fn chars(call: &mut Call) -> Fallible<Type> {
    call.expect(0, &Type::String)?;
    call.expect_list(0)?;
    let list = call.take(0);
    call.rewrite(list)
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
    let mut writer = LimitedText { text: String::new(), limits, fault: None };
    // Only the writer fails, and it keeps the reason.
    let _ = write!(writer, "{value}");
    writer.fault.map_or(Ok(writer.text), Err)
}

struct LimitedText<'a> {
    text: String,
    limits: &'a Limits,
    fault: Option<Fault>,
}

impl Write for LimitedText<'_> {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        let bytes = self.text.len() + piece.len();
        if bytes > UNCHECKED_TEXT_BYTES {
            let growth = if bytes > self.text.capacity() { bytes } else { 0 };
            if let Err(fault) = self.limits.check().and_then(|()| self.limits.reserve(growth, 1)) {
                self.fault = Some(fault);
                return Err(fmt::Error);
            }
        }
        self.text.push_str(piece);
        Ok(())
    }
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
