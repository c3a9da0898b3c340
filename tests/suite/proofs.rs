//! Peg boards, puzzles and potentials, from source text to report.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::support::{Folder, Run, run, run_on_both};

const BOARDS: &str = "
let λ = (√5 - 1) / 2
pegs army(row, steps = ORTHOGONAL) {
  start(x, y): y <= 0
  move jump(d in steps) => rewrite([(0, 0), d], [2 * d])
  fill: [(0, row)]
}
pegs long_jump {
  start(x, y): y <= 0
  move jump(d in ORTHOGONAL) => rewrite([(0, 0), d, 2 * d], [3 * d])
  fill: [(0, 4), (1, 4)]
}
pegs row(first, last) {
  cells: 0..5
  start: first
  move jump(d in [-1, 1]) => rewrite([0, d], [2 * d])
  fill: last
  clear(x): x not in last
}
pegs clones(prison) {
  cells(x, y): x >= 0 and y >= 0
  start: [(0, 0)]
  move divide => rewrite([(0, 0)], [(1, 0), (0, 1)])
  clear(x, y): x + y <= prison
}
";

fn on_boards(source: &str) -> Run {
    run(&format!("{BOARDS}{source}"))
}

fn with_weight(weight: &str, ask: &str) -> Run {
    on_boards(&format!("potential p on army(5) {{ weight(x, y): {weight} }}\n{ask}"))
}

fn unwrapped(report: &str) -> String {
    report.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_says(report: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(unwrapped(report).contains(phrase), "expected {phrase:?} in:\n{report}");
    }
}

#[test]
fn conways_proof_is_written_out() {
    let report = with_weight("λ ** (abs(x) + abs(y - 5))", "prove(p)").succeeds();
    assert!(report.starts_with("Impossible"));
    assert_says(&report, &["q² q [1] q q²", "q + q² 1 0", "(q⁵ + q⁶)/(1 - q)² = 1", "So the tie is enough"]);
}

#[test]
fn the_other_verdicts_say_what_they_show() {
    let report = |weight| with_weight(weight, "prove(p)").succeeds();
    assert_says(
        &report("(1/2) ** (abs(x) + abs(y - 5))"),
        &["Invalid", "+[1] −[q] −[q²]", "raises the potential by 1/4"],
    );
    assert_says(&report("(7/10) ** (abs(x) + abs(y - 5))"), &["Inconclusive", "nothing was shown either way"]);
    assert_says(&report("λ ** (abs(x) + abs(y - 5) + max(0, -1_000_000 - x))"), &["Invalid", "too long to write"]);
    assert_says(&report("λ ** abs(y - 5)"), &["Inconclusive", "no finite sum"]);
    assert_says(&report("λ ** (x * x + abs(y))"), &["Unknown", "multiplies two terms"]);
    assert_says(&report("1 / (1 + abs(x))"), &["Unknown", "because of `1 / (1 + abs(x))`"]);
    assert_says(&on_boards("prove(army(5), limit: 3)").succeeds(), &["Unknown", "limit of 3 cases"]);
}

#[test]
fn a_found_potential_can_be_pasted_back() {
    for board in
        ["army(5)", "army(7, DIAGONAL)", "long_jump", "clones(3)", "row([0, 1, 3], [5])", "row([2, 3], [0, 3])"]
    {
        let report = on_boards(&format!("prove({board})")).succeeds();
        let (_, source) = report.split_once("as source:").unwrap_or_else(|| panic!("{report}"));
        let checks =
            format!("assert prove(found).verdict == Impossible and prove(found).start == prove({board}).start");
        on_boards(&format!("{source}\n{checks}")).succeeds();
    }
}

#[test]
fn a_weight_may_be_written_in_many_ways() {
    let helpers = "
        let GOAL = (x: 0, y: 5)
        puzzle ruler(mark = 0) { state at = mark; let twice = 2 * at; fn far(n) = abs(n - mark) + twice - 2 * at }
        puzzle chart(row = 5) { fn far(a, b) = ruler.far(a) + ruler(row).far(b) + row - 5 }
        fn raised(n) { var w = λ; w **= n; w }
        fn halved(n) { var w = λ ** n; w *= 2; w /= 2; var e = n; e **= 1; e //= 1; w * λ ** (e - n) }
        fn size(n) { if n < 0 { return -n }; n }
        fn apart(a, b) { var total = 0; for k in [a[0] - b[0], a[1] - b[1]] { total += size(k) }; total }";
    let weights = [
        "λ ** apart((x, y), (GOAL.x, GOAL.y))",
        "λ ** abs(x) * λ ** abs(5 - y)",
        "λ ** (ruler.far(x) + ruler(5).far(y) + ruler.far(0))",
        "λ ** (chart.far(x, y) + row - 5 + ruler(x % 2).mark - x % 2)",
        "raised(abs(x)) * halved(abs(y - 5))",
        "1 / (1 + λ) ** sum(abs(k) for k in [x, y - 5])",
        "λ ** max(a * x + b * (y - 5) for a in [-1, 1] for b in [-1, 1])",
        "[λ ** 0, λ][abs(x) % 2] * (λ ** 2) ** (abs(x) // 2) * λ ** abs(y - 5)",
        "if (x, y) in {(0, 5), (1, 5)} { λ ** x } else { λ ** (sign(x) * x + abs(y - 5)) }",
        "(λ ** (abs(x) + abs(y - 5) + 1) + λ ** (abs(x) + abs(y - 5) + 2)) * (-1/1) ** (2 * x)",
    ];
    for weight in weights {
        with_weight(weight, &format!("{helpers}\nassert prove(p).verdict == Impossible and prove(p).start == 1"))
            .succeeds();
    }
}

fn random_term(random: &mut Random, depth: u32) -> String {
    let constant = [-3, -2, 2, 3][random.random_range(0..4)];
    let kind = if depth == 0 { random.random_range(0..3) } else { random.random_range(3..14) };
    let mut part = || random_term(random, depth.saturating_sub(1));
    match kind {
        0 => "x".to_owned(),
        1 => "y".to_owned(),
        2 => format!("(x - y + {constant})"),
        3 => format!("abs({})", part()),
        4 => format!("min({}, {constant} * {})", part(), part()),
        5 => format!("max([{}, -{}])", part(), part()),
        6 => format!("({} % {constant})", part()),
        7 => format!("({} // {constant})", part()),
        8 => format!("(sign({}) * {})", part(), part()),
        9 => format!("[4, -1, {}][{} % 3]", part(), part()),
        10 => format!("floor({} / {constant})", part()),
        11 => format!("(({} & 3) xor 1)", part()),
        12 => format!("int({})", random_condition(random, depth - 1)),
        _ => format!(
            "(if {} {{ {constant} }} else {{ {} }})",
            random_condition(random, 0),
            random_term(random, depth - 1)
        ),
    }
}

fn random_condition(random: &mut Random, depth: u32) -> String {
    let (a, b) = (random_term(random, depth), random_term(random, depth));
    match random.random_range(0..8) {
        0 => format!("{a} < {b}"),
        1 => format!("-1 <= {a} <= {b}"),
        2 => format!("({a} != 1 and not {b} > 0)"),
        3 => format!("({a} / 2 >= {b} / 3 or x == 0)"),
        4 => format!("{a} not in -1..2"),
        5 => format!("({a}, {b}) in [(0, 0), (1, -1), (2, 2)]"),
        6 => format!("(0 <= {a} < 2 and [1, 0][{a}] == {b})"),
        _ => format!("any({a} + k == {b} for k in 0..1)"),
    }
}

/// On an infinite board the rules are traced into formulas, whose total must be what running them gives.
#[test]
fn traced_rules_add_up_as_the_interpreter_does() {
    let mut source = String::new();
    for seed in 0..60 {
        let random = &mut Random::seed_from_u64(seed);
        let (region, exponent) = (random_condition(random, 2), random_term(random, 2));
        let (choice, factor) = (random_condition(random, 1), random_term(random, 1));
        source += &format!(
            "fn region{seed}(x, y) = abs(x) <= 4 and abs(y) <= 4 and {region}
             fn weight{seed}(x, y) = if {choice} {{ (-2/3) ** {exponent} }} else {{ ({factor} % 5) / 7 }}
             pegs board{seed} {{ start(x, y): region{seed}(x, y); move stay => rewrite([(0, 0)], [(0, 0)]); fill: [(0, 0)] }}
             potential traced{seed} on board{seed} {{ weight(x, y): weight{seed}(x, y) }}
             assert prove(traced{seed}).start == sum(weight{seed}(x, y) for x in -4..4 for y in -4..4 if region{seed}(x, y))\n"
        );
    }
    run(&source.replace("\n             ", "\n")).succeeds();
}

/// Each condition fails, or assigns, only in a part that is not reached.
#[test]
fn a_traced_condition_stops_where_the_interpreter_does() {
    let conditions = [
        "x >= 0 and (if x < 3 and [1, 2, 3][x] == 2 { true } else { x == 4 })",
        "any(x != k for k in 0..1 if k == 0 or [true][x])",
        "not all(x < k for k in [0, 3] for j in (if k == 0 { [0] } else { [[0]][max(x + 1, 0)] }))",
        "counted(x) == 2",
        "other(2).is_near(x) or other(-3).is_near(-x)",
    ];
    for condition in conditions {
        let source = format!(
            "puzzle other(centre) {{ fn is_near(n) = abs(n - centre) <= 1 }}
             fn noted(x) {{ var n = 0
               let found = any(x == k for k in 0..3 if (if true {{ n += 1; true }} else {{ false }}))
               n + int(found) }}
             fn counted(x) = noted(x) - 1
             fn region(x) = abs(x) <= 9 and ({condition})
             pegs board {{ start(x): region(x); move stay => rewrite([0], [0]); fill: [0] }}
             potential bits on board {{ weight(x): exact(2) ** x }}
             assert prove(bits).start == sum(exact(2) ** x for x in -9..9 if region(x))"
        );
        run(&source.replace("\n             ", "\n")).succeeds();
    }
}

#[test]
fn an_error_in_an_unused_part_of_a_rule_is_met_however_far_away() {
    let source = "fn odd(x) { let unused = x > 500 and [true][1]; λ ** abs(x) }\nprove(p)";
    with_weight("odd(x) * λ ** abs(y - 5)", source).fails(1, "in `weight`, at the cell (501");
}

#[test]
fn a_weight_that_overflows_an_int_is_still_read() {
    with_weight("1 / 1_000_000 ** (abs(x) + abs(y - 5))", "assert prove(p).verdict == Invalid").succeeds();
}

#[test]
fn a_pagoda_function_may_outgrow_floats_and_ints() {
    let strip = "pegs strip(n, gap) {
          cells: [(x, y) for x in 0..n for y in 0..1]
          start: [(x, y) for x in 0..n - gap for y in 0..1]
          move jump(d in ORTHOGONAL) => rewrite([(0, 0), d], [2 * d])
          fill: [(n - 1, 0)]
        }\n";
    let report = run(&format!("{strip}prove(strip(100, 3))")).succeeds();
    let (_, source) = report.split_once("as source:").unwrap_or_else(|| panic!("{report}"));
    let checks = "assert prove(found).verdict == Impossible and not solve(strip(50, 3), limit: 1_000).solvable
        assert prove(strip(50, 2)).verdict == Inconclusive and solve(strip(50, 2)).solvable";
    run(&format!("{strip}{source}\n{checks}")).succeeds();
}

#[test]
fn mistakes_in_a_board_or_a_potential_are_errors() {
    with_weight("0.618 ** abs(x)", "prove(p)").fails(2, "`√5`");
    with_weight("2 ** -abs(x)", "prove(p)").fails(1, "negative power");
    with_weight("[1, 2][x]", "prove(p)").fails(1, "in `weight`, at the cell");
    on_boards("potential p on army(5) { weight(x): 1 }\nprove(p)").fails(2, "1 coordinate here");
    on_boards("potential p on army(5) { weight(x, y): 1/2; modulus: 2 }\nprove(p)").fails(2, "must be an Int");
    on_boards("potential p on army(5) { weight(x, y): 1; modulus: 0 }\nprove(p)").fails(1, "must be positive");
    on_boards("solve(row([0, 1], [9]))").fails(1, "not on the board");
    on_boards("solve(army(5)).line").fails(1, "cannot be solved");
    on_boards("prove(army(5), limit: 0)").fails(1, "at least 1");
}

#[test]
fn an_undecided_solve_is_a_limit() {
    on_boards("solve(clones(2), limit: 3_000)").fails(3, "was not decided");
    run("puzzle p { state n = 0; move up => n += 1; goal: n < 0 }\nsolve(p, limit: 100)")
        .fails(3, "more than 100 states");
}

#[test]
fn a_finite_army_is_searched_like_an_infinite_one() {
    let source = "pegs box(depth) {
          start: [(x, y) for x in -5..5 for y in -depth..0]
          move jump(d in ORTHOGONAL) => rewrite([(0, 0), d], [2 * d])
          fill: [(0, 4)]
        }
        assert len(solve(box(4)).line) == 19 and not solve(box(0)).solvable";
    run(source).succeeds();
}

#[test]
fn a_fault_in_a_puzzle_names_the_state_and_the_moves() {
    let source = "puzzle p { state n = 0; move up(k in 1..2) => n += k * [1, 1, 1][n]; goal: n == 9 }\nsolve(p)";
    assert_says(&run_on_both(source).fails(1, "in the state p at n = 3"), &["after the moves up(1), up(2)"]);
}

#[test]
fn each_start_of_a_puzzle_keeps_its_own_rules() {
    let source = "puzzle p(step = 1, first = 0) { state n = first; move go when abs(n) < 5 => n += step }
        potential height on p { value: n / 2; claim: Rises }
        assert prove(height, from: [p(2), p(1, -4)]).verdict == Holds
        assert prove(height, from: [p(2), p(-1)]).counterexample == [\"go\"]
        puzzle idle { state n = 0; move wait { n = 0 } }
        potential level on idle { value: n; claim: Falls }
        assert prove(level).verdict == Invalid";
    run_on_both(&source.replace("\n        ", "\n")).succeeds();
}

#[test]
fn each_start_of_a_puzzle_makes_its_own_claim() {
    let models = "puzzle p(step = 0, by = 0) { state n = 0; let base = by; move go when abs(n) < 9 => n += step }
potential classes on p { value: n; modulus: base }
potential way on p { value: n; claim: if by > 0 { Rises } else { Falls } }\n";
    let report = |ask: &str| run_on_both(&format!("{models}{ask}")).succeeds();
    assert_says(&report("prove(classes, from: [p(4, 2), p(3, 3)])"), &["Holds: every move keeps", "mod 2;", "mod 3"]);
    assert_says(&report("prove(classes, from: [p(4, 2), p(4, 3)])"), &["Invalid", "no move changes the value mod 3"]);
    assert_says(&report("prove(classes, from: [p(6, 3)])"), &["Holds: no move changes the value mod 3", "p(6, 3)"]);
    assert_says(&report("prove(way, from: [p(1, 1), p(-1, -1)])"), &["Holds", "every play ends"]);
    assert_says(&report("prove(way, from: [p(-1, -1), p(-1, 1)])"), &["Invalid", "every move raises the value"]);
    run(&format!("{models}prove(classes, from: [p(2, 2), p(2, -2)])")).fails(1, "must be positive");
    run(&format!("{models}potential bare on p {{ value: n }}")).fails(2, "needs a `claim:` or a `modulus:`");
}

#[test]
fn moves_that_share_a_name_are_told_apart() {
    let folder = Folder::new();
    let puzzle = "puzzle p { state n = 1; move go(k in [3, 7]) when n < 49 with name: \"go\" => n *= k
        goal: n == 49; show: f\"at {n}.\" }\n";
    folder.run(&format!("{puzzle}draw(solve(p), \"line.html\")"), &[]).succeeds();
    let picture = folder.read("line.html");
    assert!(picture.contains("at 7.") && picture.contains("at 49.") && !picture.contains("at 3."), "{picture}");

    let hint =
        |source: &str| folder.write("main.game", source).nimply_with_input(&["run", "main.game"], "hint\nquit\n");
    assert_says(&hint(&format!("{puzzle}play(p)")).succeeds(), &["Hint: 2) go"]);
    let board =
        "pegs b { cells: -1..1; start: [0]; move go(d in [-1, 1]) with name: \"go\" => rewrite([0], [d]); fill: [1] }";
    assert_says(&hint(&format!("{board}\nplay(b)")).succeeds(), &["Hint: 2) go"]);
}
