//! A script's hot loops and functions: when they are compiled, and that they fail and stop as the interpreter does.

use std::sync::Arc;

use nimply::{Host, Interrupter, Options, OutputKind, Severity, Workspace};

use crate::support::{Folder, run_on_both};

#[cfg(feature = "native")]
#[test]
fn stats_say_what_was_compiled_and_cold_code_is_not() {
    let stats = |source: &str, flags: &[&str]| Folder::new().run(source, &[&["--stats"], flags].concat()).stderr;
    let script = "fn twice(n) = 2 * n\nvar total = 0\nfor k in 1..ROUNDS { total += twice(k) }";
    let hot = script.replace("ROUNDS", "5000");
    let said = stats(&hot, &[]);
    assert!(said.contains("main.game:1: `twice` ran as native code"), "{said}");
    assert!(said.contains("main.game:3: the loop ran as native code"), "{said}");
    assert!(!stats(&hot, &["--backend", "interpreter"]).contains("native"));
    assert!(!stats(&script.replace("ROUNDS", "50"), &[]).contains("native"));

    let huge =
        format!("var total = 0\nfor k in 1..1100 {{\n{}for j in 1..3 {{ total += j }} }}", "total += k\n".repeat(2000));
    let said = stats(&huge, &[]);
    assert!(said.contains("main.game:2: the loop ran in the interpreter, because it has more than"), "{said}");
    assert!(said.contains("main.game:2003: the loop ran as native code"), "{said}");
}

#[test]
fn an_error_in_a_hot_loop_repeats_no_effect() {
    let run = run_on_both(
        "fn loud(k) { if k > 2997 { print(k) }; k }
         fn pick(xs, k) = xs[loud(k) // 1000]
         for k in 1..5000 { let _ = pick([1, 2, 3], k) }",
    );
    assert_eq!(run.stdout, "2998\n2999\n3000\n");
    run.fails(1, "in this call of `pick`");
}

#[test]
fn calls_nest_exactly_as_deeply_as_in_the_interpreter() {
    let down = "fn down(n) = if n == 0 { 0 } else { 1 + down(n - 1) }\n";
    assert_eq!(run_on_both(&format!("{down}down(99_998)")).succeeds(), "99998\n");
    run_on_both(&format!("{down}down(99_999)")).fails(3, "nested more than 100,000 deep");
    let small = "fn zero(n) = n\nfn down(n) = if n == 0 { zero(n) } else { 1 + down(n - 1) }\n";
    assert_eq!(run_on_both(&format!("{small}down(99_997)")).succeeds(), "99997\n");
    run_on_both(&format!("{small}down(99_998)")).fails(3, "nested more than 100,000 deep, in `zero`");
}

#[test]
fn a_hot_memo_fn_shows_its_cycle() {
    run_on_both("memo fn f(n) = 1 + f((n + 1) % 3000)\nf(0)").fails(1, "`f(0)` needs its own result");
}

#[test]
fn the_limits_stop_hot_code() {
    for source in [
        "var n = 0\nwhile n >= 0 { n = n % 7 + 1 }",
        "sum(k % 2 for k in 0..10 ** 18)",
        "fn f(n) = if n == 0 { 0 } else { f(n - 1) + f(n - 1) }\nf(99)",
        "for _ in permutations(19) { }",
    ] {
        Folder::new().run(source, &["--time-limit", "0.3"]).fails(3, "the time limit");
    }
    for source in
        ["var xs = [(0, 0, 0, 0)]\nfor k in 0..10 ** 18 { xs ++= [(k, k, k, k)] }", "memo fn f(n) = 1 + f(n + 1)\nf(0)"]
    {
        Folder::new().run(source, &["--memory-limit", "100"]).fails(3, "the memory limit");
    }
}

/// Presses Ctrl-C when something is printed.
#[derive(Default)]
struct Impatient(std::sync::OnceLock<Interrupter>);

impl Host for Impatient {
    fn output(&self, _: OutputKind, _: &str) {
        self.0.get().into_iter().for_each(Interrupter::interrupt);
    }
}

#[test]
fn an_interrupted_loop_leaves_the_variables_as_they_were() {
    let host = Arc::new(Impatient::default());
    let mut workspace = Workspace::new(Options::default(), host.clone());
    workspace.run("before", "var rows = [[0, 0], [0, 0]]; var counts = [1: 1]; var n = 0").unwrap();
    host.0.set(workspace.interrupter()).unwrap();
    let endless = "while n >= 0 { n += 1; rows[n % 2][0] += 1; counts[n % 9] = n; if n == 5000 { print(n) } }";
    assert_eq!(workspace.run("loop", endless).unwrap_err().severity(), Severity::Interrupted);
    workspace.run("after", "assert rows == [[0, 0], [0, 0]] and counts == [1: 1] and n == 0").unwrap();
}
