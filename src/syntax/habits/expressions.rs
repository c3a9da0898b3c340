//! Mistakes inside an expression.

use super::advise;
use crate::base::{Diagnostic, Fault, Span};
use crate::syntax::explain::Failure;
use crate::syntax::token::Token::*;

pub fn assignment_as_value(failure: &Failure) -> Option<Fault> {
    let (before, found) = (failure.near(-1), failure.near(0));
    if found.token != Assign || !failure.after_operand() {
        return None;
    }
    if failure.inside(OpenRound) && failure.expects(":") {
        let help = format!("write `{}: ...` to name an argument, or `==` to compare", failure.text(before));
        return advise(found.span, "`=` cannot stand inside parentheses", help);
    }
    advise(found.span, "`=` assigns, and cannot stand inside an expression", "to compare, write `==`")
}

pub fn grouped_digits(span: Span) -> Fault {
    Diagnostic::program("a comma cannot stand inside a number").at(span).help("write `1_000`")
}

pub fn plus_or_minus(span: Span) -> Fault {
    Diagnostic::program("`+-` does not make a switch")
        .at(span)
        .help("write the switch ±1 as `{1 | -1}`; for the negative alone, leave out the `+`")
}

pub fn number(failure: &Failure) -> Option<Fault> {
    let (earlier, before, found) = (failure.near(-2), failure.near(-1), failure.near(0));
    let touches = before.span.end == found.span.start;
    let (span, message, help) = match (before.token, found.token) {
        (Int, Comma)
            if failure.near(1).token == Int
                && failure.near(1).span == Span::new(found.span.end, found.span.end + 3) =>
        {
            return Some(grouped_digits(found.span.to(failure.near(1).span)));
        }
        (Dot, Int | Float) => (before.span.to(found.span), "a tuple's parts are read by index", "write `pair[0]`"),
        (Dot, _) if earlier.token == Int => {
            (earlier.span.to(before.span), "a number needs a digit after its dot", "write `5.0`")
        }
        (_, Dot) if failure.near(1).token == Int && failure.expects_value() => {
            (found.span.to(failure.near(1).span), "a number needs a digit before its dot", "write `0.5`")
        }
        (_, Int) if failure.expects("name") && !failure.expects_value() => {
            (found.span, "a name cannot start with a digit", "start it with a letter")
        }
        (Int, Name) if touches && failure.text(before) == "0" => {
            (before.span.to(found.span), "this is not a number", "an Int is written `255`, `0xff` or `0b1111_1111`")
        }
        (Int | Float, Name | Root) if touches && failure.head().token != Tree => {
            (before.span.to(found.span), "a product needs its sign", "write `2 * x`")
        }
        (Star, Comma | Bar | CloseBrace | CloseRound | Equal) if !earlier.token.ends_value() => {
            (before.span, "`*` needs a number after it", "write `star`, or `*1`")
        }
        _ => return None,
    };
    advise(span, message, help)
}

pub fn index(failure: &Failure) -> Option<Fault> {
    let (_, owner) = failure.bracket().filter(|(bracket, _)| bracket.token == OpenSquare)?;
    if !owner.token.ends_value() || failure.head().token == Tree {
        return None;
    }
    let found = failure.near(0);
    let (message, help) = match (failure.near(-1).token, found.token) {
        (_, Colon) => (
            "a slice is written with a range",
            "write `xs[1..<3]`, `xs[1..]` or `xs[..<3]`; to go backwards, write `reversed(xs)`",
        ),
        (Through | Until, CloseSquare) => {
            ("this slice needs an end", "write `xs[3..]` for the items from 3 on, or `xs[..<3]` for those before")
        }
        (_, Comma) => ("one pair of brackets takes one index", "write `board[r][c]`, or `m[(r, c)]` for a map"),
        _ => return None,
    };
    advise(found.span, message, help)
}

pub fn in_brackets(failure: &Failure) -> Option<Fault> {
    let (bracket, _) = failure.bracket()?;
    let (before, found) = (failure.near(-1), failure.near(0));
    let (message, help) = match (bracket.token, found.token) {
        (HoleOpen, HoleClose | Colon) if before == bracket => {
            ("this hole is empty", "put the value inside, as in `f\"{x}\"`, or write `{{}}` for the braces themselves")
        }
        (OpenSet, Colon) => {
            ("a map goes in square brackets", "write `[\"a\": 1, \"b\": 2]`, or `[:]` for an empty one")
        }
        (OpenSet, Bar) => ("a Position has only one `|`", "nest the braces, as in `{2 | {1 | 0}}`"),
        (OpenSet, For) => {
            let help = "for a set, put the element in parentheses, as in `{(a | b) for a in xs}`";
            ("a `for` cannot follow `|` or `,` inside braces", help)
        }
        (OpenRound, For) if failure.after_operand() => (
            "a comprehension needs square brackets here",
            "write `[x for x in xs]`; they may be left out only around a call's one argument",
        ),
        (OpenRound, _) if before.token == Comma && failure.expects(")") && !failure.expects("name") => (
            "a comprehension without brackets must be the only argument",
            "put it in square brackets: `join([x for x in xs], \", \")`",
        ),
        (OpenRound, CloseRound) if before == bracket && failure.expects_value() => {
            ("there is nothing between these parentheses", "put a value there; an empty list is `[]`")
        }
        (OpenSquare, End) => ("`;` cannot stand in a list", "separate the elements with `,`, or write `repeat(0, 9)`"),
        _ => return None,
    };
    advise(found.span, message, help)
}

pub fn foreign_operator(failure: &Failure) -> Option<Fault> {
    let (before, found) = (failure.near(-1), failure.near(0));
    if found.token == Pipe && failure.expects_value() && !failure.near(3).token.ends_value() {
        return advise(found.span, "bars do not give an absolute value or a size", "write `abs(x)`, or `len(xs)`");
    }
    if failure.text(before) == "lambda" || matches!(found.token, Fn | Pipe) && failure.expects_value() {
        let help = "declare it with `fn` at the top level, or write a comprehension: `[x * x for x in xs]`";
        let start = if failure.text(before) == "lambda" { before } else { found };
        return advise(start.span, "a function cannot be written inside an expression", help);
    }
    if found.token == Not && failure.expects_value() {
        return advise(found.span, "`not` needs parentheses here", "write `(not x)`");
    }
    if !failure.after_operand() {
        return None;
    }
    let help = match failure.text(found) {
        "if" => {
            let help = "write `if condition { a } else { b }`";
            return advise(found.span, "an `if` comes before its value, not after it", help);
        }
        ".." | "..<" => {
            return advise(found.span, "a range has two ends and no step", "write `stepped(0..8, 2)`");
        }
        "is" => "write `==` or `!=`",
        "mod" | "MOD" => "write `%`",
        "div" => "write `//`",
        "as" => "convert with `int(x)`, `float(x)`, `exact(x)` or `text(x)`",
        "then" | "do" => "put the block in braces: `if x > 0 { ... }`",
        "to" | "until" => "write a range as `1..9`",
        "where" => "write `when` in a move, and `if` in a comprehension",
        "AND" | "OR" | "XOR" | "IN" => "write it in lower case",
        _ => return None,
    };
    advise(found.span, format!("there is no `{}` in this language", failure.text(found)), help)
}

pub fn missing_comma(failure: &Failure) -> Option<Fault> {
    let (before, found) = (failure.near(-1), failure.near(0));
    let (bracket, _) = failure.bracket().filter(|_| failure.expects(",") && before.token.ends_value())?;
    if bracket.token == OpenBlock && failure.head().token != Enum {
        return None;
    }
    if matches!(found.token, Name | Int | Float | String | FormatStart | True | False | OpenRound | OpenSquare) {
        let help = "separate the items with commas, also at the end of a line";
        let missing = if failure.after_operand() { "a `,` or an operator" } else { "a `,`" };
        return advise(before.span, format!("{missing} is missing after this"), help);
    }
    let fault = Diagnostic::program(format!("this `{}` is not closed in time", failure.text(bracket)));
    let fault = fault.at(bracket.span).label(found.span, "it is still open here").help("close it before that line");
    failure.on_different_lines(before, found).then_some(fault)
}
