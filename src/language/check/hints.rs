//! What to write instead: advice for habits from other languages and for common mix-ups of types.

use crate::language::value::Type;
use crate::syntax::ast::BinaryOperator;

pub fn foreign_name(name: &str) -> Option<&'static str> {
    Some(match name {
        "True" | "TRUE" => "write `true`",
        "False" | "FALSE" => "write `false`",
        "None" | "null" | "nil" | "NULL" | "nullptr" | "Some" => {
            "there is no empty value; use an enum value, -1 or an empty list"
        }
        "range" => "write `0..<n` for 0 to n - 1, `1..n` for 1 to n, or `stepped(0..<n, 2)` for every second one",
        "str" | "string" | "to_string" | "String" | "format" => {
            "`text(x)` gives a value's text, and `f\"{x} points\"` fills it in"
        }
        "println" | "printf" | "puts" | "cout" | "echo" | "console" => "write `print(...)`",
        "length" | "size_of" | "sizeof" | "strlen" => "write `len(xs)`",
        "pow" => "write `a ** b`, or `pow_mod(a, b, m)`",
        "readline" | "read_line" | "raw_input" | "scanf" | "cin" | "stdin" | "sys" => {
            "`input()` gives the next line of standard input, and `lines(\"-\")` all that remain"
        }
        "cache" | "lru_cache" | "functools" => "write `memo fn`",
        "strip" => "write `trim(text)`",
        "shuffle" => "write `shuffled(xs)`",
        "log" => "write `ln(x)` or `log2(x)`",
        "mod" => "write `a % b`",
        "append" | "push" => "write `xs ++= [x]`",
        "sort" => "write `sorted(xs)`",
        "reverse" => "write `reversed(xs)`",
        "map" | "filter" => "write a comprehension, such as `[f(x) for x in xs if x > 0]`",
        "dict" => "a map is written `[key: value]`, and an empty one `[:]`",
        "math" | "Math" | "np" | "std" => "the mathematical functions need no prefix: `sqrt(x)`, `pi`",
        "rand" | "randint" | "randrange" | "choice" => {
            "write `random(1..6)` or `random(xs)`; in a game, a `chance` move"
        }
        "self" | "this" => "a model's parameters and state are used by their bare names",
        "pass" => "an empty block is `{ }`",
        "infinity" | "Infinity" | "INF" => "write `inf`",
        "turn" => {
            "`turn` is known inside a `game` or a `partizan`; elsewhere write `g.turn`, or pass it as an argument"
        }
        _ => return None,
    })
}

/// For `value.name(...)` or `value.name`, where the value has no such field.
pub fn foreign_method(name: &str, ty: &Type) -> Option<&'static str> {
    Some(match name {
        "len" | "length" | "size" => "write `len(xs)`",
        "add" | "insert" if matches!(ty, Type::Set(_)) => "write `s |= {x}`",
        "remove" | "discard" if matches!(ty, Type::Set(_)) => "write `s -= {x}`",
        "remove" | "erase" | "pop" if matches!(ty, Type::Map(..)) => "write `m -= {key}`",
        "strip" => "write `trim(text)`",
        "startswith" => "write `starts_with(text, start)`",
        "endswith" => "write `ends_with(text, end)`",
        "append" | "push" | "push_back" | "add" => "write `xs ++= [x]`",
        "extend" => "write `xs ++= ys`",
        "pop" | "pop_back" => "the last item is `xs[len(xs) - 1]`, and the rest are `xs[..<len(xs) - 1]`",
        "contains" | "includes" | "contains_key" => "write `x in xs`",
        "index" | "indexOf" | "find" => "write `index_of(xs, x)`",
        "count" => "write `count(x == wanted for x in xs)`",
        "sort" => "write `xs = sorted(xs)`",
        "reverse" => "write `xs = reversed(xs)`",
        "copy" | "clone" => "assignment already copies",
        "keys" | "values" | "items" | "iter" => "loop over it directly; a map gives `(key, value)` tuples",
        "is_empty" | "empty" => "write `len(xs) == 0`",
        _ => return None,
    })
}

/// For a value of type `found` where a `wanted` is needed.
pub fn conversion(found: &Type, wanted: &Type) -> Option<&'static str> {
    Some(match (found, wanted) {
        (Type::Int | Type::Exact | Type::Float, Type::Bool) => "compare it, as in `x != 0`",
        (Type::List(_) | Type::Set(_) | Type::Map(..) | Type::String, Type::Bool) => {
            "test its length, as in `len(xs) > 0`"
        }
        (Type::Exact, Type::Int) => "`/` gives a fraction; `//` divides and rounds down, and `int(x)` converts",
        (Type::Float, Type::Int) => "convert it with `floor`, `ceil` or `round`",
        (Type::Float, Type::Exact | Type::Position) => "write it exactly, such as `1/2` for 0.5 or `√5` for `sqrt(5)`",
        (Type::Bool, Type::Int | Type::Exact | Type::Float) => "`int(b)` gives 1 for true and 0 for false",
        (Type::Enum(_), Type::Int | Type::Exact | Type::Float) => "`int(e)` gives an enum value's place, from 0",
        (Type::String, Type::Int | Type::Exact | Type::Float) => "`int(text)` and `float(text)` read a number",
        (Type::RuleSet(_), Type::Position) => "give it its size, as in `nim(3)`",
        (Type::Answer(_), _) => "read one of its fields, such as `.value`",
        (Type::Unit, _) => return None,
        (_, Type::String) => "`text(x)` gives a value's text, and `f\"{x} points\"` fills it in",
        (_, Type::List(element)) if found.widens_to(element) => "put it in brackets, as in `[x]`",
        (_, Type::Set(element)) if found.widens_to(element) => "put it in braces, as in `{x}`",
        (Type::Set(_), Type::List(_)) | (Type::List(_), Type::Set(_)) => {
            "`list(s)` and `set(xs)` convert between lists and sets"
        }
        _ => return None,
    })
}

/// For two values that must have one type.
pub fn no_common_type(first: &Type, second: &Type) -> Option<&'static str> {
    match (first, second) {
        (Type::Model(a), Type::Model(b)) if a.name == b.name => {
            Some("they were made with arguments of different types, or before and after a redefinition")
        }
        (Type::Bool, other) | (other, Type::Bool) if other.is_number() => conversion(&Type::Bool, other),
        (Type::Answer(_), other) | (other, Type::Answer(_)) if other.is_number() => {
            Some("read one of the result's fields, such as `.value`")
        }
        (Type::String, other) | (other, Type::String) => conversion(other, &Type::String),
        _ => conversion(second, first).or_else(|| conversion(first, second)),
    }
}

pub fn operator(operator: BinaryOperator, left: &Type, right: &Type) -> Option<&'static str> {
    use BinaryOperator::*;
    let either = |test: fn(&Type) -> bool| test(left) || test(right);
    Some(match (operator, left, right) {
        (Add, Type::List(_), Type::List(_)) | (Add, Type::String, Type::String) => "`++` joins lists and strings",
        (Add | Join, Type::Set(_), Type::Set(_)) => "`|` gives the union of sets",
        (Add | Join, ..) if either(|ty| *ty == Type::String) => "fill values into a string, as in `f\"{x} points\"`",
        (Add | Join, Type::List(_), _) if left.element().and_then(|element| element.join(right)).is_some() => {
            "to add one element, write `xs ++ [x]`"
        }
        (Add | Join | BitOr, Type::Set(_), _) => "to add one element, write `s | {x}`",
        (Subtract, Type::Set(_), _) => "to remove one element, write `s - {x}`",
        (Subtract, Type::Map(..), _) => "to remove one key, write `m - {key}`",
        (Subtract, Type::List(_), _) => "filter a list with a comprehension, as in `[x for x in xs if x != y]`",
        (Multiply, ..) if either(|ty| matches!(ty, Type::List(_))) => "`repeat(x, n)` gives a list of n copies",
        (Multiply, ..) if either(|ty| *ty == Type::String) => "write `join(repeat(text, n))`",
        (Multiply, ..) if either(|ty| *ty == Type::Position) => "a Position can only be multiplied by an Int",
        (BitAnd, Type::Bool, Type::Bool) => "write `and`",
        (BitOr, Type::Bool, Type::Bool) => "write `or`",
        (Join, ..) if left.is_number() && right.is_number() => "`+` adds numbers",
        (BitAnd | BitOr | Xor | ShiftLeft | ShiftRight, ..) => {
            return conversion(left, &Type::Int).or_else(|| conversion(right, &Type::Int));
        }
        _ if either(|ty| *ty == Type::Position) => {
            return conversion(left, &Type::Position).or_else(|| conversion(right, &Type::Position));
        }
        _ => return conversion(left, &Type::Float).or_else(|| conversion(right, &Type::Float)),
    })
}
