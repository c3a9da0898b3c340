//! Text that is no part of the language: other languages' signs and comments, and strings left open.

use super::advise;
use crate::base::Fault;
use crate::syntax::explain::Failure;
use crate::syntax::lexer::TRIPLE_QUOTE;
use crate::syntax::token::{Lexeme, Token};

/// How many tokens may lie between `//` and the first word of a comment that does not parse.
const COMMENT_LOOKBACK: isize = 4;

/// These explain a failure even where brackets do not match, since they are often the reason for that.
pub fn foreign_text(failure: &Failure) -> Option<Fault> {
    let found = failure.near(0);
    comment(failure).or_else(|| match found.token {
        Token::UnclosedString => unclosed_string(failure, found),
        Token::Stray => stray(failure, found),
        _ => None,
    })
}

fn comment(failure: &Failure) -> Option<Fault> {
    let found = failure.near(0);
    let is_prose = matches!(found.token, Token::Name | Token::Int) || found.token.is_reserved();
    let reach = if is_prose || failure.text(found) == "'" { COMMENT_LOOKBACK } else { 0 };
    let slashes = (0..=reach).map(|back| failure.near(-back)).find(|near| near.token == Token::DoubleSlash)?;
    let starts_line = failure.on_different_lines(failure.near(-1), found) || failure.statement().is_empty();
    let is_comment = match slashes == found {
        true => starts_line || !failure.near(-1).token.is_binary(),
        false => !failure.on_different_lines(slashes, found),
    };
    let help = "start a comment with `#`; here `//` divides and rounds down";
    advise(slashes.span, "`//` does not start a comment", help).filter(|_| is_comment)
}

fn unclosed_string(failure: &Failure, string: Lexeme) -> Option<Fault> {
    let text = failure.text(string);
    let help = if text.trim_start_matches('f').starts_with(TRIPLE_QUOTE) {
        "end it with `\"\"\"`"
    } else if text.starts_with('f') && text.matches('{').count() > text.matches('}').count() {
        "close each `{` with `}`, or write `{{` for a brace itself"
    } else if text.contains("\\\"") {
        "`\\\"` is a quote inside the string: write `\\\\` for a backslash, and end the string with `\"`"
    } else {
        "end it with `\"` on the same line; text of several lines goes between `\"\"\"` and `\"\"\"`"
    };
    advise(string.span, "this string is never closed", help)
}

fn stray(failure: &Failure, found: Lexeme) -> Option<Fault> {
    let text = failure.text(found);
    let after_value = failure.near(-1).token.ends_value();
    let help = match text {
        "`" if failure.text_after(found).starts_with("``") => {
            return advise(found.span, "this line marks code in a document, and is not code itself", "remove it");
        }
        "'" | "‘" | "’" | "`" | "«" | "»" | "״" if !after_value => {
            return advise(found.span, "a string goes between double quotes", "write \"text\", even for one character");
        }
        "^" | "^=" => {
            let help = "write `**` for a power, or `xor` for the nim sum of two Ints";
            return advise(found.span, "`^` could mean two things, so it means neither", help);
        }
        "&&" | "∧" => "write `and`",
        "||" if failure.inside(Token::OpenSet) => "write `or`; in a Position, nest the braces: `{2 | {1 | 0}}`",
        "||" | "∨" => "write `or`",
        "!" if failure.near(1).token == Token::OpenRound && after_value => "there are no macros: leave out the `!`",
        "!" if after_value => "for a factorial, write `product(1..n)`; for `is not equal`, write `!=`",
        "!" | "¬" => "write `not`",
        "===" => "write `==`",
        "!==" | "<>" => "write `!=`",
        "=<" => "write `<=`",
        ":=" | "←" => "write `var x = 1` to make a variable, and `x = 2` to change it",
        "::" => "an enum's values are used by their own names: write `X` for `Mark::X`",
        "->" if failure.head().token == Token::Fn => "leave out the result's type: types are inferred",
        "->" | "→" | "⇒" => "write `=>`",
        "..=" | "..." | "…" => "write `1..9` to include both ends, or `0..<9` to stop before the last",
        "/*" => "start each line of a comment with `#`",
        "?" => "write `if condition { a } else { b }`",
        "\\" => "to continue a line, end it with an operator or put the expression in parentheses",
        "÷" => "write `/`",
        "⊕" => "write `xor`",
        "∈" => "write `in`",
        "∉" => "write `not in`",
        "∪" => "write `|`",
        "∩" => "write `&`",
        "∅" => "write `{}`",
        "∑" => "write `sum(x * x for x in xs)`",
        "↑" => "write `up`",
        "↓" => "write `down`",
        "±" => "write a switch as a Position, such as `{1 | -1}`",
        "—" => "write `-`",
        "½" | "⅓" | "¼" | "¾" => "write a fraction as `1/2`",
        _ if "⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ".contains(text) => "write a power with `**`, as in `x ** 2`",
        _ if failure.near(-1).token == Token::Name => "a name is made of letters, digits and `_`",
        _ => "remove it, or put it in a string or after `#`",
    };
    let message = match text.chars().next() {
        Some(c) if c.is_control() || c == '`' || c > '\u{2fff}' => {
            format!("the character U+{:04X} has no meaning here", u32::from(c))
        }
        _ => format!("`{text}` has no meaning here"),
    };
    advise(found.span, message, help)
}
