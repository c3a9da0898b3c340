//! Native code against the interpreter: the same calls must give the same words and the same errors.

mod programs;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::{Compiler, Kernel, Subject};
use crate::Workspace;
use crate::base::{Backend, Fallible, Fault, Host, Options, OutputKind, Severity};
use crate::language::ir::{Builder, Expr, ExprKind, Function, MoveLine, Program};
use crate::language::value::{ModelValue, Value};

struct Silent;

impl Host for Silent {
    fn output(&self, _: OutputKind, _: &str) {}
}

/// Does `work` with the model that `source` calls `subject`.
fn with_subject<T>(source: &str, options: Options, work: impl FnOnce(Compiler, &ModelValue) -> T) -> T {
    let mut workspace = Workspace::new(options, Arc::new(Silent));
    let subject = workspace.run("test.game", source).and_then(|()| workspace.evaluate("subject"));
    let (subject, _) = subject.unwrap_or_else(|error| panic!("{error}\n{source}"));
    workspace.with_context(|context| Ok(work(context.compiler(), subject.as_model()))).unwrap()
}

/// For each move line, an entry point that emits the states after it. Then one that emits each `let`, and last one
/// that emits them all before, between and after moves.
fn entries(program: &Program, start: &ModelValue) -> Vec<Function> {
    let model = program.model(start.ty.id);
    let lets = model.derived.iter().enumerate().map(|(place, derived)| {
        Expr::emit(vec![Expr::made(ExprKind::Derived(place), program.function(derived.function).result.clone())])
    });
    let after_moves = |line: Option<&str>, then: Expr, at_last: Expr| {
        let mut entry = Builder::new(program, []);
        let wanted = |candidate: &MoveLine| line.is_none_or(|name| candidate.name == name);
        let moves = entry.for_each_move(model, wanted, |entry, site| {
            Expr::tentative(Expr::when(entry.call(site.line.apply, site.arguments()), then.clone()))
        });
        entry.finish("after moves", Expr::block(vec![moves, at_last]))
    };
    let all = Expr::block(lets.clone().chain([Expr::emit_state()]).collect());
    let moves = model.moves.iter().map(|line| after_moves(Some(&line.name), Expr::emit_state(), Expr::unit()));
    let lets = lets.map(|body| Builder::new(program, []).finish("let", body));
    moves.chain(lets).chain([after_moves(Some(&model.moves[0].name), all.clone(), all)]).collect()
}

fn kernel(compiler: &Compiler, backend: Backend, start: &ModelValue) -> Arc<Kernel> {
    let subject = Subject::States(std::slice::from_ref(start));
    Compiler { backend, ..compiler.clone() }.build("test", subject, || entries(&compiler.program, start)).unwrap()
}

#[derive(Debug, Default)]
struct Calls {
    finished: u64,
    failed: u64,
    /// Those of the finished calls that native code left to the interpreter.
    repeated: u64,
}

/// Makes every call on both back ends, in up to `states` states that moves reach.
fn compare(source: &str, states: usize, calls: &mut Calls) {
    const LARGEST_FOLLOWED_STATE: usize = 60;
    with_subject(source, Options::default(), |compiler, start| {
        let kernels = [Backend::Native, Backend::Interpreter].map(|backend| kernel(&compiler, backend, start));
        let mut runners = kernels.each_ref().map(|kernel| kernel.runner(&compiler.limits));
        let native = &kernels[0];
        let mut pending = vec![native.encode_state(start, &compiler.limits).unwrap()];
        for _ in 0..states {
            let Some(state) = pending.pop() else { break };
            let decoded = native.decode_state(&state);
            assert_eq!(native.encode_state(&decoded, &compiler.limits).unwrap(), state, "{source}");
            for entry in 0..native.entries.len() {
                let [ours, theirs] = runners.each_mut().map(|runner| {
                    let mut out = Vec::new();
                    (runner.call(entry, &state, &[], &mut out), out)
                });
                assert_eq!(ours, theirs, "entry point {entry} in {decoded} of\n{source}");
                *(if ours.0.is_ok() { &mut calls.finished } else { &mut calls.failed }) += 1;
                // The interpreter fails like this if the analysis has made the layout too narrow.
                assert!(!format!("{:?}", ours.0).contains("can hold"), "{:?} in {decoded} of\n{source}", ours.0);
                let mut children = if entry < native.model.moves.len() { &ours.1[..] } else { &[] };
                while !children.is_empty() {
                    let child = native.take_state(&mut children);
                    if child != state && child.len() <= LARGEST_FOLLOWED_STATE {
                        pending.insert(pending.len() * (entry % 3) / 2, child.to_vec());
                    }
                }
            }
        }
        calls.repeated += native.repeated_calls.load(Relaxed);
    });
}

/// `NIMPLY_PROGRAMS=1000..9000` tries other programs than the usual ones.
#[test]
fn native_code_equals_the_interpreter_on_random_programs() {
    let seeds = std::env::var("NIMPLY_PROGRAMS").unwrap_or_else(|_| "0..120".to_owned());
    let (first, end) = seeds.split_once("..").unwrap();
    let mut calls = Calls::default();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        compare(&format!("# seed {seed}\n{}", programs::program(seed)), 12, &mut calls);
    }

    assert!(calls.failed > calls.finished / 50 && calls.finished > calls.failed, "{calls:?}");
    assert!(calls.repeated < calls.finished / 20, "{calls:?}");
}

/// Compares the back ends, and checks that the interpreter was never needed.
fn runs_natively(source: &str) {
    let mut calls = Calls::default();
    compare(source, 30, &mut calls);
    assert!(calls.finished > 0 && calls.failed + calls.repeated == 0, "{calls:?}");
}

#[test]
fn a_copy_never_sees_a_later_write() {
    runs_natively(
        "puzzle subject {
           state rows = [[1, 2], [3, 4]]
           state kept = [[0, 0]]
           let first = rows[0]
           move turn(i in 0..1) {
             rows[i][0] += 1
             let before = rows
             var row = rows[i]
             rows[i][1] = first[0] + 5
             row[0] = 9
             kept = [row, before[i]]
             for old in rows { rows[1][1] += old[1] % 3; kept ++= [old] }
             (rows[0], rows[1]) = (rows[1], rows[0])
           }
         }",
    );
}

#[test]
fn boards_of_bytes_are_tested_many_cells_at_once() {
    for size in [8, 9, 15, 16, 17, 42, 63, 64, 65] {
        runs_natively(&format!(
            "puzzle subject(n = {size}) {{
               state shift = 0
               state board = [i * i % 3 - 1 for i in 0..<n]
               let lines = [[i, (i + n // 2) % n, n - 1 - i] for i in [0, 1, 2, n - 2]]
               let full = [all(board[i] == shift for i in line) for line in lines]
               let open = [any(board[i] != 1 for i in line) for line in lines]
               let counts = (count(c == shift for c in board), count(board[i] != -1 for i in 1..<n))
               let found = (2 in board, 255 in board, any(c == 2 for c in board), all(c != 2 for c in board))
               let first = if 2 in board {{ index_of(board, 2) }} else {{ -1 }}
               move mark(i in [0, n // 2, n - 1]) {{ board[i] = (board[i] + 2) % 4 - 1; shift = board[i] }}
             }}"
        ));
    }
}

#[test]
fn a_table_whose_rows_are_shared_is_not_written_out() {
    runs_natively(
        "let TABLE = repeat(repeat(repeat(repeat(7, 9999), 9999), 9999), 9999)
         puzzle subject {
           state n = 0
           move step { n += TABLE[n][n][n][n] }
         }",
    );
}

#[test]
fn sets_may_outgrow_a_word() {
    runs_natively(
        "puzzle subject {
           state cells = {(0, 0), (0, 1), (5, 5)}
           state numbers = {3}
           let parts = regions(cells)
           move spread(d in ORTHOGONAL) { cells |= {max(cells) + d}; numbers |= {20 + max(numbers)} }
         }",
    );
}

#[test]
fn large_collections_and_deep_recursion_stay_native() {
    runs_natively(
        "fn depth(n) = if n == 0 { 0 } else { 1 + depth(n - 1) }
         puzzle subject {
           state n = 2000
           let squares = sum(sorted([i * i % 1009 for i in 0..n])[1..3]) + depth(n)
           let counts = [i % 500: repeat(i, i % 3) for i in 0..n]
           move more when n < 2002 { n += 1 }
         }",
    );
}

#[test]
fn what_a_loop_makes_is_freed_each_round() {
    let source = "puzzle subject {
        state n = 0
        move work { for i in 0..20_000 { n += repeat(i, 1000 + n % 2)[n % 7] } }
      }";
    let options = Options { memory_limit: Some(1 << 40), ..Options::default() };
    with_subject(source, options, |compiler, start| {
        let (kernel, mut out) = (kernel(&compiler, Backend::Native, start), Vec::new());
        kernel.runner(&compiler.limits).call(0, &[0], &[], &mut out).unwrap();
        assert_eq!((out, kernel.repeated_calls.load(Relaxed)), (vec![200_010_000], 0));
    });
}

#[test]
fn states_are_packed_as_small_as_their_ranges_allow() {
    let words = |state: &str, body: &str| {
        let source = format!("puzzle subject {{\n state {state}\n move go(i in 0..8) {{ {body} }}\n }}");
        with_subject(&source, Options::default(), |compiler, start| {
            kernel(&compiler, Backend::Native, start).state_words()
        })
    };
    assert_eq!(words("b = repeat(0, 16)", "b[i] = i - 4"), Some(2));
    assert_eq!(words("b = list(0..15)", "b = swap(b, i, index_of(b, 0))"), Some(2));
    assert_eq!(words("b = repeat(repeat(false, 4), 4)", "b[i // 3][i % 3] = true"), Some(1));
    assert_eq!(words("b = repeat(0, 16)", "b[i] += 1"), Some(16));
    assert_eq!(words("b in ints(16, 0, 300) = repeat(0, 16)", "b[i] += 1"), Some(4));
    assert_eq!(words("b = [0]", "b ++= [i]"), None);
}

#[test]
fn a_kernel_is_kept_until_a_start_does_not_fit() {
    let source = "puzzle subject {\n state n = 1\n move flip { n = n xor 1 }\n }";
    with_subject(source, Options::default(), |compiler, start| {
        let from = |n| kernel(&compiler, Backend::Native, &start.with_state(vec![Value::Int(n)]));
        let (first, second, wider) = (from(1), from(0), from(1000));
        assert!(Arc::ptr_eq(&first, &second) && !Arc::ptr_eq(&first, &wider) && Arc::ptr_eq(&wider, &from(77_777)));
    });
}

/// The error of the first move of a puzzle whose state `n` is 3.
fn error_of(declarations: &str, body: &str, time_limit: Option<Duration>) -> Fault {
    let source = format!("{declarations}\npuzzle subject {{\n state n = 3\n move go {{ {body} }}\n }}");
    let options = Options { time_limit, ..Options::default() };
    let outcome: Fallible<u64> = with_subject(&source, options, |compiler, start| {
        let subject = Subject::States(std::slice::from_ref(start));
        let kernel = compiler.build("test", subject, || entries(&compiler.program, start))?;
        kernel.runner(&compiler.limits).call(0, &kernel.encode_state(start, &compiler.limits)?, &[], &mut Vec::new())
    });
    outcome.unwrap_err()
}

#[test]
fn failed_checks_give_diagnostics_with_places() {
    for (body, says) in [
        ("n *= 1 << 62", "overflow"),
        ("n = (1 << 63) // (2 - n)", "overflow"),
        ("n = [1, 2, 3][n]", "out of range"),
        ("n = [1, 2][-n]", "negative"),
        ("n = 1 % (n - 3)", "division by zero"),
        ("n = 1 << 22 * n", "shift"),
        ("n = int(sqrt(-n))", "not a number"),
        ("n = [1: 2][n]", "no key"),
        ("n = min(i for i in 4..n)", "nothing"),
    ] {
        let error = error_of("", body, None);
        assert!(error.message.contains(says) && error.span.is_some(), "{body}: {error:?}");
    }
}

#[test]
fn limits_hold_in_native_code() {
    for (declarations, body, says) in [
        ("", "while n > 0 { n = n % 5 + 1 }", "time limit"),
        ("fn slow(n) = if n == 0 { 0 } else { slow(n - 1) | slow(n - 1) }", "n = slow(30 * n)", "time limit"),
        ("fn down(n) = if n == 0 { 0 } else { 1 + down(n + 1) }", "n = down(n)", "nested"),
        ("fn down(n) = if n == 0 { 0 } else { 1 + down(n - 1) }", "n = down(40_000 * n)", "nested"),
        ("", "n = repeat(n, n << 50)[1]", "memory"),
    ] {
        let error = error_of(declarations, body, (says == "time limit").then(|| Duration::from_millis(500)));
        assert!(error.message.contains(says) && error.severity == Severity::Limit, "{body}: {error:?}");
    }
}
