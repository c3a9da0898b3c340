//! `memo fn`: what it refuses, how it fails, and what it forgets. `tests/language/memo.game` has what it computes.

use crate::support::{Folder, run, run_on_both};

fn typed(lines: &[&str], flags: &[&str]) -> (Vec<String>, String) {
    let run = Folder::new().nimply_with_input(&[&["-i"], flags].concat(), &(lines.join("\n") + "\n"));
    (run.stdout.lines().map(str::to_owned).collect(), run.stderr)
}

#[test]
fn it_may_not_print_read_or_draw_at_random() {
    for action in
        ["print(n)", "input()", "lines(\"-\")", "rows(\"a.csv\")", "table(\"a.csv\")", "random()", "shuffled([n])"]
    {
        let step = if action.starts_with("print") { action.to_owned() } else { format!("_ = {action}") };
        run(&format!("fn helper(n) {{ {step}; n }}\nmemo fn f(n) = helper(n)\nf(1)"))
            .fails(2, "`f` is a `memo fn`, so it may not");
    }
    run("memo fn f(n) = grundy(nim(n))\nproblem p { state n in 1..3; maximize: f(n) }")
        .fails(2, "rules may not call `grundy`");
}

#[test]
fn a_cycle_is_shown() {
    run_on_both("memo fn f(n) = g(n % 2, \"a\")\nmemo fn g(n, s) = f(n + 1) + 1\nf(7)")
        .fails(1, "the cycle: g(1, \"a\") → f(2) → g(0, \"a\") → f(1) → g(1, \"a\")");
    run_on_both("memo fn f(n) = f((n + 1) % 5000) + 1\nf(7)").fails(1, "f(10) → … 4,992 more calls … → f(3)");
    run_on_both("memo fn f(n) = if n == 0 { 0 } else { f(n) }\nproblem p { state n in 0..3; maximize: f(n) }\nsolve(p, exhaustive)")
        .fails(1, "needs its own result");
}

#[test]
fn its_depth_and_its_table_are_charged_to_the_memory_limit() {
    for source in [
        "memo fn f(n) = if n < 0 { 0 } else { f(n + 1) + 1 }\nf(0)",
        "memo fn f(n) = repeat(n, 999)\nfor n in 0..999_999_999 { _ = f(n) }",
    ] {
        Folder::new().run(source, &["--memory-limit", "100"]).fails(3, "the memory limit of 100 MB was reached");
    }
}

#[test]
fn a_redefinition_is_seen_and_a_failed_one_is_not() {
    let lines = [
        "let BASE = 2",
        "fn step(n) = 1",
        "memo fn f(n) = if n == 0 { BASE } else { f(n - 1) + step(n) }",
        "f(5)",
        "let BASE = 10",
        "f(5)",
        "fn step(n) = 2",
        "f(5)",
        "let BASE = 0; print(f(5)); 1 // 0",
        "f(5)",
    ];
    assert_eq!(typed(&lines, &[]).0, ["7", "15", "20", "10", "20"]);
}

#[test]
fn a_failed_call_is_no_cycle_the_next_time() {
    let lines = [
        "memo fn f(n) = if n == 0 { 1 // n } else if n == 5 { 0 } else { f(n - 1) + 1 }",
        "f(9)",
        "f(3)",
        "f(3)",
        "f(10)",
    ];
    for backend in ["interpreter", if cfg!(feature = "native") { "native" } else { "interpreter" }] {
        let (results, errors) = typed(&lines, &["--backend", backend]);
        assert_eq!(results, ["4", "5"]);
        assert_eq!(errors.matches("division by zero").count(), 2, "{errors}");
    }
}

#[test]
fn rules_call_it_on_several_threads() {
    let source = "
        memo fn fib(n) = if n < 2 { n } else { fib(n - 1) + fib(n - 2) }
        fn looped(n) { var (a, b) = (0, 1); for _ in 0..<n { (a, b) = (b, a + b) }; a }
        game heap(remembers) {
          state n = 14
          state total = 0
          move take(k in 1..3) when k <= n { n -= k; total = (total * 3 + k) % 60 }
          utility: (if remembers { fib(total) } else { looped(total) }) % 97
        }
        assert solve(heap(true), tuned(threads: 4)).value == solve(heap(false), minimax).value";
    let run = run_on_both(source);
    assert_eq!((run.status, &*run.stderr), (Some(0), ""));
}
