//! Syntax errors as the user sees them. Each snapshot holds a group of wrong programs, with what each is told.

use crate::support::{Folder, run};

/// Checks all the programs in one run, each as a file of its own.
fn assert_errors(snapshot: &str, programs: &[&str]) {
    let folder = Folder::new();
    let names: Vec<String> = (1..=programs.len()).map(|number| format!("{number}.game")).collect();
    for (name, program) in names.iter().zip(programs) {
        folder.write(name, program);
    }
    let arguments: Vec<&str> = ["check"].into_iter().chain(names.iter().map(String::as_str)).collect();
    let errors = folder.nimply(&arguments).fails(2, "error");
    names.iter().for_each(|name| assert!(errors.contains(&format!("[{name}:")), "{name} has no error"));
    insta::assert_snapshot!(snapshot, errors);
}

#[test]
fn habits_from_python() {
    assert_errors(
        "habits_from_python",
        &[
            "def double(x):\n    y = 2 * x\n    return y\nprint(double(4))",
            "for i in 1..3:\n    print(i)",
            "if 1 < 2 { 1 } elif 2 < 3 { 2 }",
            "print(1 if true else 2)",
            "print('hello')",
            "print \"hello\"",
            "[1, 2, 3][1:2]",
            "for i, x in enumerate([5]) { }",
            "fn swapped(a, b) { return b, a }",
            "{\"a\": 1}",
            "sorted([2, 1], key = 3)",
            "let f = lambda x: x",
            "import math",
            "[1, 2, 3][..<-1]",
            "join(text(x) for x in 1..3, \", \")",
            "sum((x for x in 1..3))",
            "[x for x in 1..3 if x > 1 else 0]",
        ],
    );
}

#[test]
fn habits_from_c_and_rust() {
    assert_errors(
        "habits_from_c_and_rust",
        &[
            "true && false",
            "!true",
            "3 ^ 2",
            "// the size\nlet n = 3 // it's odd",
            "/* note */",
            "int n = 3;",
            "for (int i = 0; i < 3; i++) { }",
            "var i = 0\nwhile i < 3 {\n  i++\n  print(i)\n}",
            "if (1 < 2) print(1)",
            "fn one()\n{\n  1\n}",
            "1 < 2 ? 3 : 4",
            "let mut n = 0",
            "let n: Int = 0",
            "fn f(x) -> Int { x }",
            "1..=9",
            "(1, 2).0",
            "[0; 9]",
            "assert(1 < 2, \"order\")",
            "0o17",
            "println!(\"a\")",
        ],
    );
}

#[test]
fn brackets_and_strings_left_open() {
    assert_errors(
        "brackets_and_strings_left_open",
        &[
            "impartial s(n) {\n  move take when n > 0 => s(n - 1)\n\ngrundy(s(21))",
            "game g {\n  state n = 0\n  move a {\n    n += 1\n  move b { n += 2 }\n  utility: n\n}",
            "let a = max(1, min(2, 3)\nlet b = 2",
            "tree t = [\n  [1, 2,\n  [3, 4],\n]",
            "[(1, 2]",
            "fn f(x) {\n  abs(x))\n}",
            "print(\"over)",
            "f\"{1 + 2\"",
            "\"C:\\data\"",
        ],
    );
}

#[test]
fn slips_in_expressions() {
    assert_errors(
        "slips_in_expressions",
        &[
            "let score = 10\n  - 3",
            "let score = 10\n  / 3",
            "fn f(x) = { x + 1 }",
            "fn f(x) = {\n  let y = x\n  y\n}",
            "let when = 3",
            "let a = 1\nif a = 1 { }",
            "f(x) = x * x",
            "let a = 1 +\nlet b = 2",
            "let a = 2 3",
            "let rows = [\n  1, 2\n  3, 4\n]",
            "2x + 1",
            ".5",
            "{0, * | 1}",
            "x²",
            "|x| + 1",
            "```\n1",
            "else { 2 }",
            "let n = 12,345",
            "[1,000, 2]",
            "10000000000000000000",
            "fn f() {\n  fn g() = 1\n}",
        ],
    );
}

#[test]
fn slips_in_models_and_trees() {
    assert_errors(
        "slips_in_models_and_trees",
        &[
            "gmae g { }",
            "game { }",
            "game g {\n  state a = 0, b = 1\n  move m when a, b { }\n  a += 1\n  terminal: a,\n  utility: b\n}",
            "game g {\n  var n = 0\n  utility = 1\n  move a(k) { }\n  move b if n > 0 { }\n  move c\n  print(n)\n}",
            "impartial s(n) {\n  move take => { s(n - 1) }\n}",
            "move take { }",
            "potential p { value: 1 }",
            "enum Mark {\n  X\n  O\n}",
            "tree t = [a, [2 + 3], []]",
            "tree t = [a, 2]",
            "tree t = chance [1/2: 3, 1/2: 4]",
            "tree t = uniform_tree([2], [1, 2])",
        ],
    );
}

#[test]
fn a_very_long_line_is_clipped_and_keeps_its_true_column() {
    let errors = run(&format!("tree λ = [{}?, {}1]", "1, ".repeat(30_000), "1, ".repeat(30_000))).fails(2, "`?`");
    assert!(errors.contains("main.game:1:90011") && errors.len() < 1000, "{errors}");
}

#[test]
fn an_error_at_the_very_end_of_a_file_shows_its_line() {
    run("1\nlet x =").fails(2, "main.game:2:7");
}

#[test]
fn a_source_that_is_too_deep_or_too_large_is_refused() {
    run(&"(".repeat(100_000)).fails(2, "nested too deeply");
    run(&format!("tree t = {}1{}", "[".repeat(300), "]".repeat(300))).fails(2, "nested too deeply");
    let folder = Folder::new();
    std::fs::File::create(folder.path().join("huge.game")).unwrap().set_len(65 << 20).unwrap();
    folder.nimply(&["huge.game"]).fails(2, "too large");
}

#[test]
fn the_limits_hold_while_parsing() {
    let program = format!("[{}", "1,".repeat(5_000_000));
    for (flags, limit) in [(["--memory-limit", "40"], "memory limit"), (["--time-limit", "0.01"], "time limit")] {
        assert_eq!(Folder::new().run(&program, &flags).fails(3, limit).matches("error").count(), 1);
    }
}

#[test]
fn long_flat_chains_run() {
    let branches: String = (0..20_000).map(|n| format!("if n == {n} {{ {n} }} else ")).collect();
    let program = format!("1{}\nlet n = 19_999\n{branches}{{ -1 }}", " + 1".repeat(99_999));
    assert_eq!(run(&program).succeeds(), "100000\n19999\n");
}
