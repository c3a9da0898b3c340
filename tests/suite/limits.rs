//! Large and hostile programs end with an answer or a refusal, and never with a crash.

use crate::support::{Folder, run};

const LONG: usize = 50_000;

#[test]
fn long_flat_chains_run() {
    let ones = vec!["1"; LONG];
    assert_eq!(run(&ones.join(" + ")).succeeds(), format!("{LONG}\n"));
    assert_eq!(
        run(&format!("assert {}\n{}", ones.join(" <= "), vec!["true"; LONG].join(" and "))).succeeds(),
        "true\n"
    );
    let branches: Vec<_> = (0..LONG).map(|k| format!("if n == {k} {{ {k} }}")).collect();
    assert_eq!(run(&format!("fn f(n) = {} else {{ -1 }}\nf(49_999)", branches.join(" else "))).succeeds(), "49999\n");
}

#[test]
fn a_long_chain_runs_inside_a_rule() {
    let game = format!(
        "game g {{ state n = 1; move go when n < 2 => n += 1; utility: {} }}\nsolve(g).value",
        vec!["n"; 5000].join(" + ")
    );
    assert_eq!(run(&game).succeeds(), "10000\n");
}

#[test]
fn a_long_chain_of_declarations_runs() {
    let functions: String = (1..=10_000).map(|k| format!("fn f{k}(x) = f{}(x) + 1\n", k - 1)).collect();
    assert_eq!(run(&format!("fn f0(x) = x\n{functions}f10000(0)")).succeeds(), "10000\n");
}

#[test]
fn a_deep_expression_runs_in_a_recursion() {
    let nested = (0..120).fold("f(n - 1)".to_owned(), |inner, _| format!("({inner}{})", " + 0".repeat(30)));
    assert_eq!(run(&format!("fn f(n) = if n == 0 {{ 0 }} else {{ {nested} }}\nf(100)")).succeeds(), "0\n");
}

#[test]
fn types_and_instances_that_explode_are_refused() {
    let doubling: String = (1..80).map(|k| format!("let a{k} = (a{0}, a{0})\n", k - 1)).collect();
    run(&format!("let a0 = 1\n{doubling}")).fails(2, "too large");
    let branching: String = (1..40).map(|k| format!("fn f{k}(x) = f{0}([x]) + f{0}((x,))\n", k - 1)).collect();
    run(&format!("fn f0(x) = 1\n{branching}f39(1)")).fails(2, "too many steps");
    let defaults: String = (1..60).map(|k| format!("fn f{k}(x = f{0}() + f{0}()) = x\n", k - 1)).collect();
    run(&format!("fn f0() = 1\n{defaults}f59()")).fails(2, "too many steps");
}

#[test]
fn memory_is_checked_before_and_while_it_is_used() {
    for source in [
        "repeat(0, 10 ** 15)",
        "list(0..10 ** 12) ++ [1]",
        "rectangle(10 ** 9, 10 ** 9)",
        "sorted(permutations(30))",
        "text(repeat(repeat(repeat(0, 9999), 9999), 9999))",
        "10 ** 15 * nim(1)",
        "puzzle p { state b = repeat(repeat(\"abc\", 99999), 99999); goal: false }\nsolve(p)",
        "puzzle p { state b = [:]; move m => b = [0: repeat(0..99999, 99999)]; goal: false }\nsolve(p)",
        "var s = \"ab\"\nwhile true { s ++= s }",
        "var s = {0}\nwhile true { s |= {len(s)} }",
    ] {
        Folder::new().run(source, &["--memory-limit", "100"]).fails(3, "memory limit");
    }
}

#[test]
fn time_is_checked_in_every_loop() {
    for source in [
        "while true {}",
        "sum(0 for _ in 0..10 ** 18)",
        "count(true for _ in bits(60))",
        "fn f(n) = if n == 0 { 0 } else { f(n - 1) + f(n - 1) }\nf(99)",
        "puzzle p { state x = 0; move m(k in 0..10 ** 18) when false {} }\nmoves(p)",
        "repeat(0, 99999) ++ [1] in repeat(repeat(0, 100000), 999999)",
        "let rows = [repeat(0, 99999) ++ [k] for k in 0..1]\nsorted([rows[k % 2] for k in 0..99999])",
    ] {
        Folder::new().run(source, &["--time-limit", "0.2"]).fails(3, "time limit");
    }
}

#[test]
fn a_stopped_search_says_which_moves_it_had_finished() {
    const GAME: &str = "game g { state n = 0; move m(k in 1..9) when n < 10 ** 17 => n = 10 * n + k
        terminal: n == 1 or n == 2; utility: n % 3 }";
    for search in ["minimax", "alphabeta(prune_ties: false)"] {
        let stopped = Folder::new().run(&format!("{GAME}\nsolve(g, {search})"), &["--time-limit", "1"]);
        assert!(stopped.stdout.contains("value at least 2 for MAX; MAX plays m(2) (not exact, when it was stopped)"));
        assert!(stopped.stdout.contains("finished 2 of 9 moves: m(1) = 1, m(2) = 2"), "{}", stopped.stdout);
        stopped.fails(3, "time limit");
    }
}

#[test]
fn a_table_that_does_not_fit_gives_its_count_and_blames_no_state() {
    const PLAIN: &str = "game g { state n = repeat(0, 500); move m(k in 0..1) => n[k] += 1; utility: 0 }";
    const REWARDED: &str = "game g { state n = repeat(0, 500); move m(k in 0..1) with reward: k => n[k] += 1 }";
    for (game, question) in [(PLAIN, "tablebase(g)"), (REWARDED, "tablebase(g)"), (PLAIN, "census(g)")] {
        let stopped = Folder::new().run(&format!("{game}\n{question}"), &["--memory-limit", "100"]);
        let error = stopped.fails(3, "states had been found");
        assert!(!error.contains("in the state") && !error.contains("at the start"), "{error}");
    }
    let greedy = "game g { state n = 15; move m => n = len(repeat(0, 10 ** n) ++ [1]); utility: 0 }\ntablebase(g)";
    Folder::new().run(greedy, &["--memory-limit", "100"]).fails(3, "at the start, before any move");
}

#[test]
fn advice_fits_what_was_running() {
    const GAME: &str = "game g { state n = 0; move m(k in 1..9) when n < 10 ** 17 => n = 10 * n + k; utility: n % 3 }";
    const PROBLEM: &str = "problem p { state x in bits(32); maximize: x[0] * x[31] }";
    const ENDLESS: &str = "game g { state n = 1; move m { while n > 0 { n = n % 5 + 1 } }; utility: 0 }";
    for (source, advice) in [
        ("while true {}".to_owned(), "look for a loop"),
        (format!("{GAME}\nsolve(g, minimax)"), "a `depth` or a `time`"),
        (format!("{PROBLEM}\nsolve(p, sampling(budget: 10 ** 15))"), "a `budget` or a `time`"),
        (format!("{ENDLESS}\nsolve(g)"), "one call of the rules never returned"),
    ] {
        for backend in ["native", "interpreter"] {
            Folder::new().run(&source, &["--time-limit", "1", "--backend", backend]).fails(3, advice);
        }
    }
    let vast = "game g { state b = [[0]]; move m => b = repeat(repeat(0, 99999), 99999); utility: 0 }\nsolve(g)";
    run(vast).fails(3, "too large a value or state");
}

#[cfg(target_os = "linux")]
#[test]
fn a_limit_on_address_space_is_heeded() {
    let run_within = |source: &str| {
        let folder = Folder::new();
        folder.write("main.game", source);
        let script = "ulimit -v 400000 && exec \"$0\" run main.game --threads 16";
        let mut shell = std::process::Command::new("sh");
        let output =
            shell.args(["-c", script, env!("CARGO_BIN_EXE_nimply")]).current_dir(folder.path()).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        crate::support::Run { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    };
    let searches = "fn ones_from(x, i) = if i == len(x) { 0 } else { x[i] + ones_from(x, i + 1) }
        problem p { state x in bits(8); maximize: ones_from(x, 0) }
        let _ = race(p, [climb], runs: 32, budget: 100)
        game g { state n = 21; move take(k in 1..3) when k <= n => n -= k; utility: if turn == MAX { -1 } else { 1 } }
        (solve(p).value, solve(g, tuned).value)";
    assert_eq!(run_within(searches).succeeds(), "(8, 1)\n");
    run_within("repeat(0, 10 ** 8)").fails(3, "ulimit");
    run_within("var xs = [0]\nwhile true { xs ++= xs }").fails(3, "memory limit");
}

#[test]
fn a_rule_that_fails_while_a_stopped_search_is_shown_is_not_hidden() {
    let source = "problem p { state b in bits(4); maximize: sum(b); show: 1 // (0 * sum(b)) }
                  solve(p, annealing(budget: 10 ** 15))";
    Folder::new().run(source, &["--time-limit", "3"]).fails(1, "division by zero");
}
