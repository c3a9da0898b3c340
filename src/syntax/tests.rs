//! What the parser makes of right programs. Wrong ones are rendered and compared in `tests/suite/syntax.rs`.

use std::path::Path;

use super::ast::*;
use super::parser::parse;
use super::*;
use crate::base::{Fault, MAX_NESTING, Source};

pub(super) fn source(text: &str) -> Source {
    Source { name: "test".to_owned(), text: text.to_owned(), path: None, base: 1 }
}

fn faults(text: &str) -> Vec<Fault> {
    parse(&source(text)).1
}

fn statements(text: &str) -> Vec<Statement> {
    let (file, faults) = parse(&source(text));
    assert_eq!(faults, [], "in {text}");
    file.statements
}

/// An expression with its structure made plain.
fn shape(text: &str) -> String {
    fn all<'a>(parts: impl IntoIterator<Item = &'a Expr>) -> String {
        parts.into_iter().map(show).collect::<Vec<_>>().join(" ")
    }
    fn chain<O: Copy>(first: &Expr, links: &[Link<O>], symbol: fn(O) -> String) -> String {
        let rest: String =
            links.iter().map(|link| format!(" {} {}", symbol(link.operator), show(&link.operand))).collect();
        format!("({}{rest})", show(first))
    }
    fn show(expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Int(value) => value.to_string(),
            ExprKind::Float(value) => format!("{value:?}"),
            ExprKind::String(text) => format!("{text:?}"),
            ExprKind::Name(name) => name.text.to_string(),
            ExprKind::Unary(operator, operand) => format!("({operator} {})", show(operand)),
            ExprKind::Binary(first, links) => chain(first, links, |operator| operator.to_string()),
            ExprKind::Compare(first, links) => chain(first, links, |comparison| format!("{comparison:?}")),
            ExprKind::And(operands) => format!("and({})", all(operands)),
            ExprKind::Or(operands) => format!("or({})", all(operands)),
            ExprKind::Range { low, high, .. } => format!("range({} {})", show(low), show(high)),
            ExprKind::Set(elements) => format!("set({})", all(elements)),
            ExprKind::Tuple(parts) => format!("tuple({})", all(parts)),
            ExprKind::Position { left, right } => format!("position({}; {})", all(left), all(right)),
            ExprKind::Call(callee, arguments) => {
                format!("{}({})", show(callee), all(arguments.iter().map(|a| &a.value)))
            }
            ExprKind::Format(parts) => {
                let part = |part: &FormatPart| match part {
                    FormatPart::Text(text) => format!("{text:?}"),
                    FormatPart::Hole(hole) => show(hole),
                    FormatPart::Formatted { value, format } => format!("{}:{}", show(value), show(format)),
                };
                format!("format({})", parts.iter().map(part).collect::<Vec<_>>().join(" "))
            }
            other => format!("{other:?}").chars().take_while(|c| c.is_alphabetic()).collect(),
        }
    }
    show(&parse_expression(&source(text)).unwrap_or_else(|fault| panic!("{text}: {fault:?}")))
}

#[test]
fn operators_bind_in_the_documented_order() {
    assert_eq!(shape("a or b and not c < d"), "or(a and(b (not (c Less d))))");
    assert_eq!(shape("x not in 0..n - 1 | m"), "(x NotIn range(0 ((n - 1) | m)))");
    assert_eq!(shape("a | b xor c & d << 1 + 2 * 3"), "(a | (b xor (c & (d << (1 + (2 * 3))))))");
    assert_eq!(shape("-2 ** -x ** 2"), "(- (2 ** (- (x ** 2))))");
    assert_eq!(shape("1 - (2 - 3) - 4"), "(1 - (2 - 3) - 4)");
    assert_eq!(shape("0 <= x < n"), "(0 LessOrEqual x Less n)");
    assert_eq!(shape("2 * *3 + √5"), "((2 * (* 3)) + (√ 5))");
}

#[test]
fn braces_are_told_apart() {
    assert_eq!(shape("{0, star | {|}}"), "position(0 star; position(; ))");
    assert_eq!(shape("{(a | b)} | {}"), "(set((a | b)) | set())");
    assert_eq!(shape("{x for x in a | b}"), "Comprehension");
    assert_eq!(shape("if s == {1} { {2} } else { {3 |} }"), "If");
}

#[test]
fn literals_have_their_values() {
    assert_eq!(shape("(1_000, 0xff, 0b101, 1e-3, 0.5)"), "tuple(1000 255 5 0.001 0.5)");
    assert_eq!(shape("(0xffffffffffffffff, -9223372036854775808)"), "tuple(-1 -9223372036854775808)");
    assert_eq!(shape(r#""a\"\n\u{3bb}#""#), r#""a\"\nλ#""#);
    assert_eq!(shape("\"\"\"a\r\n\"b\" \"\"\""), r#""a\n\"b\" ""#);
    assert_eq!(shape(r#"f"{{{join(xs, "}")}}} {f"{ {1} }"}""#), r#"format("{" join(xs "}") "} " format(set(1)))"#);
    for wrong in ["9223372036854775808", "-9223372036854775809", "-9223372036854775808 ** 1", "1e999", r#""\q""#] {
        assert_eq!(faults(wrong).len(), 1, "{wrong}");
    }
}

#[test]
fn a_format_starts_at_a_colon_outside_all_brackets() {
    assert_eq!(shape(r#"f"{x:#>8.2f}!""#), r##"format(x:format("#>8.2f") "!")"##);
    assert_eq!(shape(r#"f"{x::=5}{y:=5}""#), r#"format(x:format(":=5") y:format("=5"))"#);
    assert_eq!(shape(r#"f"{g(a: 1):>{w}}}}""#), r#"format(g(1):format(">" w) "}")"#);
    assert_eq!(shape(r#"f"{[1: 2]}""#), "format(Map)");
    assert_eq!(faults(r#"f"{x:>8""#).len(), 1);
}

#[test]
fn memo_is_a_keyword_only_before_fn() {
    let is_memo = |statement: &Statement| matches!(&statement.kind, StatementKind::Function(it) if it.memo);
    let parsed = statements("memo fn memo(memo) = memo; fn f() = 1; memo = 1; memo\nfn g() = 2; memo xor= 1");
    assert_eq!(parsed.iter().map(is_memo).collect::<Vec<_>>(), [true, false, false, false, false, false]);
}

#[test]
fn typographic_text_means_the_same() {
    assert_eq!(shape("a·b × c − ∞ ≤ d ≠ “e”"), shape("a*b * c - inf <= d != \"e\""));
    assert_eq!(shape("\u{200f}שם\u{200e}\u{a0}+ cafe\u{301} + inλ + so\u{ad}ft"), "(שם + café + inλ + soft)");
    assert_eq!(shape("\"say “hi”\""), "\"say “hi”\"");
    assert_eq!(shape("\"mixed”"), "\"mixed\"");
}

#[test]
fn utf8_and_marked_utf16_are_read_and_all_else_is_refused() {
    let text = "let λ = 1\nλ\n";
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 =
        |text: &str| [u16::to_le_bytes, u16::to_be_bytes].map(|unit| text.encode_utf16().flat_map(unit).collect());
    let utf32 = |text: &str| {
        [u32::to_le_bytes, u32::to_be_bytes].map(|unit| text.chars().map(u32::from).flat_map(unit).collect())
    };
    for bytes in [[text.replace('\n', "\r"), marked.clone()].map(String::into_bytes), utf16(&marked)].concat() {
        assert_eq!(decode(&bytes).as_deref(), Ok(text));
    }
    let cut_short = utf16(&marked).map(|bytes| bytes[..5].to_vec());
    for bytes in [utf16(text), utf16("1,2"), utf32(text), utf32(&marked), cut_short].concat() {
        assert!(decode(&bytes).unwrap_err().help.is_some_and(|help| help.contains("UTF-8")), "{bytes:?}");
    }
    assert_eq!(decode(b"1\n\"caf\xe9\"").unwrap_err().message, "line 2 is not UTF-8 text");
    assert_eq!(decode(b"PK\x03\x04\0\0").unwrap_err().message, "this is not a plain text file");
}

#[test]
fn lines_continue_where_the_manual_says() {
    for one in [
        "let x =\n  1 +  # more\n\n  2",
        "f(1,\n2,\n)",
        "if a { 1 }\n# otherwise\nelse { 2 }",
        "a\n  and b\n  or c",
        "enum E {\n  A,\n  B\n}",
        "game g {\n  move m(i in r)\n    when a\n    with p: 1,\n    => x += 1\n  move n with p: 1, { }\n  key:\n x\n}",
    ] {
        assert_eq!(statements(one).len(), 1, "{one}");
    }
    assert_eq!(statements("a\n-b; c\n(d)\n[e]\n{f}").len(), 6);
}

#[test]
fn declaration_words_are_names_elsewhere() {
    statements("let game = 1; game in games; for move in moves(g) { state = r.state; move }; search(tree, on)");
    statements("game game { state state = 0; move move(on in tree) { state = on }; state: 1 }");
    statements("potential on on on(on) { value: on }");
}

#[test]
fn the_three_slips_are_errors_and_their_neighbours_are_not() {
    for slip in ["let a = 1\n  - 2", "fn f() {\n  1\n    * 2\n}", "fn f() = {1}", "game g { move m => { g(1) } }"] {
        assert_eq!(faults(slip).len(), 1, "{slip}");
    }
    statements("fn f(a) {\n  let b = a\n  -b\n}\nfn g(a) {\n  -a\n}\nfn h(a) { let b = a\n          -b }");
    statements("fn f() = {1,}\nfn g() = ({1})\nfn h() = {1} | {2}\nfn i() = {1 |}\nfn j() = {}");
}

#[test]
fn independent_errors_are_all_found() {
    let text = "let a = 1 1\nfn f(x) = (x\nlet b = 2\ngame g {\n  state = 1\n  move m { x = ^ }\n  utility: 1 2\n}\nb";
    let source = source(text);
    let (file, faults) = parse(&source);
    let lines: Vec<_> = faults.iter().map(|fault| source.line_and_column(fault.span.unwrap()).0).collect();
    assert_eq!(lines, [1, 2, 5, 6, 7]);
    assert_eq!(file.broken.iter().map(|name| &*name.text).collect::<Vec<_>>(), ["a", "f", "g"]);
    assert_eq!(file.statements.len(), 2);
}

#[test]
fn the_parser_knows_when_input_is_complete() {
    for open in ["game g {", "f(1,", "1 +", "let x =", "\"\"\"a\nb", "[[1],\n[2]", "fn f() {\n  1 2", "1 + # note\n"] {
        assert!(!is_complete(open), "{open}");
    }
    for closed in ["", "1", "game g {\n}", "let x", "f(1 2", "print(\"a)", "def f(x):", "1)", "# ("] {
        assert!(is_complete(closed), "{closed}");
    }
}

#[test]
fn long_flat_chains_parse_and_deep_ones_are_refused() {
    const LONG: usize = 50_000;
    statements(&format!("1{}", " + 1".repeat(LONG)));
    statements(&format!("a{}", " and a < b".repeat(LONG)));
    statements(&format!("if a {{ 1 }}{}", " else if a { 1 }".repeat(LONG)));
    statements(&format!("tree t = [{}]", "[1, -2], ".repeat(LONG)));
    statements(&format!("{}1{}", "[".repeat(MAX_NESTING), "]".repeat(MAX_NESTING)));
    let around = |before: &str, after: &str| format!("{}a{}", before.repeat(LONG), after.repeat(LONG));
    let wrappers =
        [("(", ")"), ("-", ""), ("not ", ""), ("2 ** ", ""), ("", ".b"), ("", "()"), ("if ", " {}"), ("f\"{", "}\"")];
    for (before, after) in wrappers {
        let faults = faults(&around(before, after));
        assert!(faults.len() == 1 && faults[0].message.contains("nested too deeply"), "{before}{after}: {faults:?}");
    }
}

/// The text of every `.game` file among the tests and the examples.
pub(super) fn sample_programs() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut pending = vec![root.join("tests/acceptance"), root.join("examples")];
    let mut programs = vec![];
    while let Some(path) = pending.pop() {
        if let Ok(entries) = path.read_dir() {
            pending.extend(entries.map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "game") {
            programs.push((path.display().to_string(), decode(&std::fs::read(path).unwrap()).unwrap()));
        }
    }
    programs.sort();
    programs
}

#[test]
fn only_samples_that_expect_it_have_syntax_errors() {
    let programs = sample_programs();
    assert!(programs.len() > 50);
    // What is typed at the prompt may hold its commands.
    for (path, text) in programs.into_iter().filter(|(_, text)| !text.starts_with("# at the prompt")) {
        let faults = faults(&text);
        assert!(faults.is_empty() || text.starts_with("# expect: exit 2") && faults.len() == 1, "{path}: {faults:?}");
    }
}
