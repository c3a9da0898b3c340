//! Peg boards, puzzles and potentials, from source text to report.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::support::{Run, run, run_on_both};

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
        fn size(n) { if n < 0 { return -n }; n }
        fn apart(a, b) { var total = 0; for k in [a[0] - b[0], a[1] - b[1]] { total += size(k) }; total }";
    let weights = [
        "λ ** apart((x, y), (GOAL.x, GOAL.y))",
        "λ ** abs(x) * λ ** abs(5 - y)",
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
    assert_says(&run_on_both(source).fails(1, "in the state p at n = 3"), &["reached by up(1), up(2)"]);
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
