//! Mistakes in the frame of a statement or of a model's line.

use strum::VariantNames;

use super::advise;
use crate::base::{Fault, nearest};
use crate::syntax::ast::ModelKind;
use crate::syntax::explain::Failure;
use crate::syntax::layout::leading_operator;
use crate::syntax::token::Token::{self, *};

const STATEMENT_WORDS: [&str; 10] =
    ["let", "var", "enum", "import", "assert", "while", "return", "for", "tree", "search"];
const MODEL_WORDS: [&str; 4] = ["state", "move", "chance", "let"];
const NOT_A_MODEL_LINE: &str = "this line cannot stand directly in a model";
const MODEL_LINES: &str = "a model holds `state`, `let`, `fn` and `move` lines, and clauses such as `terminal: n == 0`";

pub fn reserved_word(failure: &Failure) -> Option<Fault> {
    let (before, found, next) = (failure.near(-1), failure.near(0), failure.near(1));
    let word = if before.token.is_reserved() && matches!(found.token, Assign | Colon) && before.token != Else {
        before
    } else {
        let wants_only_name = failure.expects("name") && !failure.expects_value();
        let stands_alone = matches!(next.token, Assign | Colon | Comma | CloseRound | CloseSquare | CloseBrace);
        let is_declared = wants_only_name
            && !failure.statement().is_empty()
            && !matches!((before.token, found.token), (For, In) | (OpenRound, For));
        Some(found).filter(|_| found.token.is_reserved() && (is_declared || failure.expects("name") && stands_alone))?
    };
    let text = failure.text(word);
    let message = format!("`{text}` is a reserved word, so it cannot be a name");
    advise(word.span, message, format!("choose another name, such as `{text}_`"))
}

/// A statement that starts with another language's keyword, or with a misspelling of one of ours.
pub fn foreign_keyword(failure: &Failure) -> Option<Fault> {
    let (head, found) = (failure.head(), failure.near(0));
    let word = failure.text(head);
    if matches!(failure.text(found), "elif" | "elsif" | "elseif") {
        return advise(found.span, format!("there is no `{}`", failure.text(found)), "write `else if`");
    }
    if head.token == Name && word.parse::<ModelKind>().is_ok() && found.token == OpenBlock {
        return advise(head.span, "a model needs a name", format!("write `{word} name {{ ... }}`"));
    }
    if head.token == Let && failure.text(failure.near(-1)) == "mut" {
        return advise(head.span.to(failure.near(-1).span), "there is no `let mut`", "write `var`");
    }
    let is_block_head = found.token == OpenBlock || found.token == Colon;
    if head.token != Name || failure.statement().len() != 1 && !(is_block_head && failure.near(-1).token == CloseRound)
    {
        return None;
    }
    let help = match word {
        "def" | "function" | "func" | "fun" | "void" => "write `fn double(x) = 2 * x`, or `fn double(x) { 2 * x }`",
        "elif" | "elsif" | "elseif" => "write `else if`",
        "const" | "val" | "final" | "static" | "auto" => "write `let size = 8`",
        "int" | "float" | "double" | "bool" | "char" | "long" | "string" | "String" if found.token == Name => {
            let help = "write `let size = 8`, `var total = 0` or `fn double(x) = 2 * x`";
            return advise(head.span, "types are inferred, so a declaration does not start with one", help);
        }
        "print" | "println" | "echo" if failure.statement().len() == 1 => {
            return advise(head.span, "what is printed goes in parentheses", "write `print(x)`");
        }
        "class" | "struct" | "record" => "group values in a named tuple, such as `(x: 1, y: 2)`",
        "match" | "switch" | "case" => "write `if a { ... } else if b { ... } else { ... }`",
        "from" | "use" | "include" | "using" => {
            "the built-ins need no import; for a file, write `import \"rules.game\"`"
        }
        "loop" | "do" => "write `while true { ... }`, and leave it with `break`",
        "foreach" => "write `for x in xs { ... }`",
        "try" | "raise" | "throw" => "an error ends the program; to cause one, write `assert condition, \"message\"`",
        "pub" | "public" | "private" | "export" => "leave it out: an import sees every declaration of a file",
        "global" | "nonlocal" => "a function changes nothing outside itself: pass the value in and return the new one",
        _ if found.token == Name => return misspelt_keyword(failure),
        _ => return None,
    };
    advise(head.span, format!("there is no `{word}` in this language"), help)
}

fn misspelt_keyword(failure: &Failure) -> Option<Fault> {
    let head = failure.head();
    let word = failure.text(head);
    let keyword = match failure.in_model() {
        true => nearest(word, MODEL_WORDS),
        false => nearest(word, STATEMENT_WORDS.iter().chain(ModelKind::VARIANTS).copied()),
    };
    let keyword = keyword.or_else(|| ["fn", "if"].into_iter().find(|short| short.eq_ignore_ascii_case(word)))?;
    advise(head.span, format!("`{word}` is not a keyword"), format!("did you mean `{keyword}`?"))
}

/// A line break in a place where it ends the statement.
pub fn broken_line(failure: &Failure) -> Option<Fault> {
    let (before, found) = (failure.near(-1), failure.near(0));
    if matches!(found.token, End | CloseBrace) && matches!(before.token, Join | Minus) {
        let doubled = before.token == Join || failure.near(-2).token == Minus;
        let sign = if before.token == Join { '+' } else { '-' };
        let message = format!("`{sign}{sign}` does not count up or down");
        return advise(before.span, message, format!("write `n {sign}= 1`")).filter(|_| doubled);
    }
    if failure.statement().is_empty() {
        return match found.token {
            Join if failure.near(1).span.start == found.span.end => {
                advise(found.span, "`++` does not count up or down", "write `n += 1`")
            }
            Colon => {
                advise(found.span, "a line cannot start with `:`", "commands such as `:help` work only at the prompt")
            }
            Greater | ShiftRight => advise(found.span, "a line cannot start with `>`", "leave out the prompt's `>>>`"),
            Dot if failure.near(1).token == Int => None,
            Pipe if failure.near(2).token == Pipe => None,
            token if token == Dot || token.is_binary() && !token.continues_last_line() => {
                Some(leading_operator(failure.source, found))
            }
            _ => None,
        };
    }
    let help = "put the `{` at the end of this line";
    let brace_follows = found.token == End && failure.expects("{") && failure.text_after(before).starts_with('{');
    advise(before.span, "a block must open on the line that it belongs to", help).filter(|_| brace_follows)
}

/// A word that would be right somewhere else.
pub fn misplaced(failure: &Failure) -> Option<Fault> {
    let found = failure.near(0);
    let word = failure.text(found);
    let starts = failure.statement().is_empty();
    let (message, help) = match found.token {
        State | Move | Chance if failure.within_model() => {
            (format!("`{word}` cannot stand inside a move or a function"), "look for a missing `}` above this line")
        }
        State | Move | Chance => {
            (format!("`{word}` belongs inside a model"), "put this line between the braces of `game name { ... }`")
        }
        Else if failure.expects("for") && !starts => (
            "an `if` after `for` only filters, so it has no `else`".to_owned(),
            "to choose a value, write `[if c { a } else { b } for x in xs]`",
        ),
        Else if starts => (
            "this `else` follows no `if`".to_owned(),
            "put it on the line of the `}` that ends the `if`, as `} else {`",
        ),
        Else if !failure.expects("{") => {
            ("this `else` follows no `if`".to_owned(), "write `if condition { ... } else { ... }`")
        }
        When if failure.statement().iter().any(|lexeme| lexeme.token == When) => {
            ("a move has only one `when`".to_owned(), "join the conditions with `and`")
        }
        When if failure.statement().iter().any(|lexeme| lexeme.token == With) => {
            ("`when` comes before `with`".to_owned(), "write `move name(...) when ... with ... { ... }`")
        }
        When if !matches!(failure.head().token, Move | Chance) => {
            ("only a move has a `when`".to_owned(), "anywhere else, write `if`")
        }
        If if matches!(failure.head().token, Move | Chance) && failure.expects("=>") => {
            ("a move's condition starts with `when`".to_owned(), "write `when` in place of `if`")
        }
        Var if starts && failure.in_model() => (
            "a model has no `var`".to_owned(),
            "write `state` for what moves change, or `let` for what follows from it",
        ),
        Enum | Import | Model | Tree | Search if starts && failure.in_model() => {
            (format!("`{word}` cannot stand inside a model"), "put it at the top level of the file")
        }
        _ if starts && failure.in_model() => (NOT_A_MODEL_LINE.to_owned(), MODEL_LINES),
        _ => return None,
    };
    advise(found.span, message, help)
}

/// The part of a statement before its value or its block.
pub fn head(failure: &Failure) -> Option<Fault> {
    let (head, before, found) = (failure.head(), failure.near(-1), failure.near(0));
    let seen = |token: Token| failure.statement().iter().any(|lexeme| lexeme.token == token);
    let (message, help) = match (head.token, found.token) {
        (_, Colon) if failure.expects("{") || before.token == Else => {
            ("a block goes in braces, not after a colon", "write `{` here, and `}` after the block's last line")
        }
        (Let | Var | State | Fn | Model, Colon) if !failure.after_operand() => {
            ("a declaration has no `:`", "leave out any type, since types are inferred, and give a value with `=`")
        }
        (Let | Var | For, Comma) if !seen(Assign) && !seen(In) => {
            ("several names go in parentheses", "write `let (a, b) = pair`, or `for (i, x) in enumerate(xs)`")
        }
        (For, _) if failure.near(-2).token == OpenRound && !seen(In) || before.token == OpenRound && !seen(In) => {
            ("a `for` loop runs over a range or a list", "write `for i in 0..<n { ... }`, without parentheses")
        }
        (Import, Name) => {
            ("only files are imported", "the built-ins need no import; for a file, write `import \"rules.game\"`")
        }
        (Tree, OpenRound) if before.token == Name => {
            ("`tree` is for a tree that is written out", "for one that is computed, write `let t = uniform_tree(...)`")
        }
        (Tree, CloseSquare) if before.token == OpenSquare => {
            ("a node needs at least one child", "a leaf is written as its number, without brackets")
        }
        (Tree, Colon) if before.token == Int => {
            ("a label cannot be a number", "write a label as `a:` or `\"1\":`, and a probability as `1/2 => 5`")
        }
        (Move | Chance, Comma) if seen(When) && !seen(With) && failure.expects("=>") => {
            ("a move has one condition", "join its parts with `and`")
        }
        (State | Let | Var, Comma) if failure.near(2).token == Assign => {
            ("a declaration has one `=`", "give each variable a line of its own")
        }
        (Fn, Arrow) => ("a function's value follows `=`", "write `fn square(x) = x * x`"),
        (_, Comma)
            if failure.bracket().is_none_or(|(bracket, _)| bracket.token == OpenBlock) && head.token != Assert =>
        {
            if !failure.after_operand() || matches!(head.token, Move | Chance) {
                return None;
            } else if failure.in_model() && failure.near(2).token == Colon {
                ("the lines of a model are not separated by commas", "remove the `,`")
            } else {
                ("several values go in parentheses", "write `(a, b)`, as in `(a, b) = (b, a)` or `return (a, b)`")
            }
        }
        _ => return None,
    };
    advise(found.span, message, help)
}

pub fn model_line(failure: &Failure) -> Option<Fault> {
    let (head, found) = (failure.head(), failure.near(0));
    let word = failure.text(head);
    match (head.token, found.token) {
        (Name, Assign) if failure.in_model() && failure.expects(":") => {
            let help = format!("write `{word}: ...` for a clause, or start the line with `state` or `let`");
            advise(found.span, "a line of a model cannot be an assignment", help)
        }
        (Name, End | CloseBrace) if failure.in_model() && failure.expects(":") => {
            advise(head.span.to(failure.near(-1).span), NOT_A_MODEL_LINE, MODEL_LINES)
        }
        (Name, Update | OpenSquare) if failure.in_model() && failure.expects(":") && !failure.after_operand() => {
            advise(head.span.to(found.span), "only a move can change the state", "put this in the body of a `move`")
        }
        (Name, Colon) if failure.statement().len() == 1 && !failure.in_model() => {
            let help = format!("a clause stands directly in a model; to name a value, write `let {word} = ...`");
            advise(head.span.to(found.span), format!("`{word}:` cannot stand here"), help)
        }
        (Move | Chance, CloseRound | Comma | Colon | Assign) if failure.expects("in") && !failure.after_operand() => {
            let help = "say which values it takes, as in `move take(k in 1..3)`";
            advise(failure.near(-1).span, "a move's parameter needs a range", help)
        }
        (Move | Chance, End | CloseBrace) if failure.expects("=>") => {
            let help = "add `{ ... }` or `=> ...`; a move that changes nothing has the body `{}`";
            advise(head.span.to(failure.near(-1).span), "this move has no body", help)
        }
        _ => None,
    }
}

/// Statements between braces that were read as a set.
pub fn block_as_value(failure: &Failure) -> Option<Fault> {
    let (brace, before) = failure.bracket().filter(|(bracket, _)| bracket.token == OpenSet)?;
    let found = failure.near(0);
    let is_statement = matches!(found.token, Let | Var | While | Return | Assert | Assign | Update | End)
        || found.token == For && failure.near(-1) == brace;
    let help = match before.token {
        _ if !is_statement => return None,
        Assign | Arrow if matches!(failure.head().token, Fn | Move | Chance) => {
            format!("remove the `{}` before it", failure.text(before))
        }
        _ => "a block is not a value: put these lines in a `fn`, and call it here".to_owned(),
    };
    advise(brace.span, "this `{` opens a set, which cannot hold statements", help)
}
