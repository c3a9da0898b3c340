//! Problems: incremental evaluation against full, threads, results, reports and errors.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::support::{Folder, run, run_on_both};

/// Prints all that a result holds, so that two runs can be compared.
const DESCRIBE: &str = r#"
fn describe(r) {
  let best = if r.feasible { f"{r.value} at {r.state}" } else { "nothing" }
  print(best, r.reached, r.optimal, r.evaluations, r.steps, r.history)
}
"#;

/// Sums over `x`, which has 24 Ints, and `y`, which is one.
const INT_SUMS: &[&str] = &[
    "sum(x)",
    "sum(W[i] * x[i] for i in indices(x))",
    "count(x[a] != x[b] for (a, b) in PAIRS)",
    "count(x[i] == x[j] or abs(x[i] - x[j]) == i - j for i in 0..<24 for j in 0..<i)",
    "sum(w * v for (w, v) in zip(W, x))",
    "sum(i * v for (i, v) in enumerate(x) if v > 0)",
    "sum(W[i] for i in 0..<24 if i % 3 != 0 if x[i] > x[i - 1])",
    "sum(abs(sum(x[4 * r..<4 * r + 4]) - 3) for r in 0..<6)",
    "sum(min(x[j] + W[j] for j in [i, (i * 5) % 24]) * y for i in 0..<24)",
    "sum(W[(x[i] + x[(i + 1) % 24]) % 24] for i in 0..<24)",
    "sum(gap(x, a, b) for (a, b) in PAIRS)",
    "sum(first_set(x, [a, b]) for (a, b) in PAIRS)",
    "sum(stride(x, i) for i in 0..<16)",
    "max(count(x[i] == (mask >> i) & 1 for i in 0..<24) for mask in [0xabcdef, 0x123456, 0x0f0f0f])",
    "int(all(x[i] <= x[i + 1] + 1 for i in 0..<23)) + int(any(v == 3 for v in x[2..<22]))",
    "sum(squares) + squares[y]",
    "count(x[x[i] % 24] > 0 for i in 0..<24) + sum(x)",
    "(if x[0] > 0 { sum(W[i] // (x[i] + x[0]) for i in 0..<24) } else { 0 })",
    "sum(W[i] * W[j] for i in 0..<24 if x[i] > 0 for j in i..<24 if (i + j) % 7 == 0 and j != i if x[j] > 0)",
    "sum(x[i] * k for i in 0..<24 for k in 1..2) + toll.fee(x[0]) + toll.fee(y, by: x[1]) + toll.rate",
    "sum(if i == 5 { (x[i] % 2) << 60 } else { x[i] } for i in 0..<24) % 1000",
];

const FLOAT_SUMS: &[&str] = &[
    "sum(F[i] * x[i] for i in 0..<24)",
    "sum(F[a] * F[b] for (a, b) in PAIRS if x[a] != x[b])",
    "sum(sqrt(abs(F[x[i] % 24] - F[x[(i + 1) % 24] % 24])) for i in 0..<24)",
    "sum(0.1 * v for v in x)",
    "sum(if x[i] == 1 and i == 7 { 1e17 } else { F[i] * x[i] } for i in 0..<24)",
];

const HELPERS: &str = "
puzzle toll { state paid = 3; let rate = paid + 2; fn fee(k, by = 4) = rate * k + by }
let W = [(i * 37) % 19 - 6 for i in 0..<24]
let F = [sin(i + 1) * 3 for i in 0..<24]
let PAIRS = [((i * 7) % 24, (i * i + 1) % 24) for i in 0..<40]
fn gap(xs, a, b) { let (p, q) = (xs[a], xs[b]); abs(p - q) }
fn first_set(xs, places) {
  for p in places { if xs[p] > 0 { return p } }
  -1
}
fn stride(xs, from) {
  var place = from
  if from % 8 == 0 and xs[from] > 0 { place += 3 }
  xs[place]
}
";

fn random_problem(random: &mut Random, name: &str) -> String {
    let mut pick = |choices: &[&'static str]| *choices.choose(random).unwrap();
    let domain = pick(&["bits(24)", "bits(24)", "bits(24)", "ints(24, 0, 3)", "permutations(24)", "subsets(30, 24)"]);
    let [a, b] = [pick(INT_SUMS), pick(INT_SUMS)];
    let float = pick(FLOAT_SUMS);
    let objective = pick(&[
        "a",
        "a - 2 * b",
        "a * y + b",
        "a / 7",
        "real",
        "b - 0.3 * real",
        "1 / (1 + abs(real))",
        "floor(real) + a",
        "1e15 * y + real - 1e15 * y",
        "max(real / 3, 0.1 * a - real)",
    ]);
    let extra =
        pick(&["", "", "require: a % 4 != 0", "require: real < 5 and a != 3", "goal: a == 17", "goal: real > 40"]);
    let moves = pick(&["", "", "", "move turn_round(i in 0..<20) => y = (y + i) % 2\n move hold {}"]);
    let moves = if domain == "bits(24)" && random.random_bool(0.3) {
        "move pair(i in 0..<23) when x[i] != x[i + 1] => x = swap(x, i, i + 1)\n move flip(i in 0..<24) => x[i] = 1 - x[i]"
    } else {
        moves
    };
    // With `y` a bit too, the effects of flips are remembered.
    let most = if random.random_bool(0.6) { 1 } else { 3 };
    let sense = if random.random_bool(0.5) { "maximize" } else { "minimize" };
    format!(
        "problem {name} {{\n state y in 0..{most}\n state x in {domain}\n let squares = [v * v for v in x]\n \
         let a = {a}\n let b = {b}\n let real = {float}\n {moves}\n {extra}\n {sense}: {objective}\n}}\n"
    )
}

#[test]
fn incremental_evaluation_equals_full_evaluation() {
    const PROBLEMS: usize = 60;
    let mut random = Random::seed_from_u64(5);
    let mut source = format!("{DESCRIBE}{HELPERS}let QUICK = true\n");
    for number in 0..PROBLEMS {
        source += &random_problem(&mut random, &format!("p{number}"));
        source += &format!(
            "for s in [exhaustive, climb(sideways: 2, restarts: 9), climb(rule: FirstChoice, restarts: 9), annealing, \
             annealing(temperature: 3, final_temperature: 0.2), beam(width: 2)] {{\n\
               describe(solve(p{number}, s(budget: 700, seed: {number}, incremental: QUICK)))\n}}\n"
        );
    }
    let quick = Folder::new().run(&source, &["--stats"]);
    let incremental = quick.stderr.matches("evaluated incrementally").count();
    assert!(incremental > PROBLEMS * 2 / 3, "only {incremental} were evaluated incrementally:\n{}", quick.stderr);
    let full = Folder::new().run(&source, &["--stats", "--set", "QUICK=false"]);
    assert!(!full.stderr.contains("evaluated incrementally"));
    let (quick, full) = (quick.succeeds(), full.succeeds());
    assert_eq!(quick.lines().count(), PROBLEMS * 6);
    for (place, (quick, full)) in quick.lines().zip(full.lines()).enumerate() {
        assert_eq!(quick, full, "search {} of p{} in\n{source}", place % 6, place / 6);
    }
}

#[test]
fn each_plain_sum_is_recognised() {
    for sum in INT_SUMS.iter().chain(FLOAT_SUMS) {
        let source = format!(
            "{HELPERS}problem p {{ state x in bits(24); state y in 0..3; let squares = [v * v for v in x]\n\
             maximize: {sum} + sum(x) }}\nlet r = solve(p, climb(budget: 2))"
        );
        let stats = Folder::new().run(&source, &["--stats", "--backend", "interpreter"]).stderr;
        assert!(stats.contains(" sums of "), "{sum}: {stats}");
    }
}

#[test]
fn incremental_evaluation_meets_the_same_errors() {
    let objectives = [
        ("sum(100 // (3 - b[i] - b[i + 1] - b[i + 2]) for i in 0..<28) + sum(b)", "zero"),
        ("sum(b[i] << 60 for i in 0..<30)", "overflow"),
        ("sum(b) * 1_000_000_000_000_000_000", "overflow"),
        // Each of these fails in a part whose value is not needed.
        ("sum(b[i] for i in 0..<30 if passes(b[i] + b[29 - i]))", "zero"),
        ("sum(b[i] for i in 0..<30 if second(1 // (2 - b[i] - b[29 - i]), i != 3))", "zero"),
        ("sum(b) + sum(b[j] for i in 0..<30 for j in second(1 // (2 - b[i] - b[29 - i]), [i]))", "zero"),
        ("sum(b) + count(b[j] > 0 for i in 0..<30 if 1 // (1 + i - b[i]) > 5 for j in i - min(i, 1)..<i)", "zero"),
        ("sum(b) + (if b[4] == 1 { sum(1 for _ in b[20..<40]) } else { 0 })", "out of range"),
    ];
    for (objective, message) in objectives {
        let [quick, full] = [true, false].map(|incremental| {
            let source = format!(
                "fn second(_a, b) = b\nfn passes(n) {{ let _ = 1 // (2 - n); 1 < 2 }}\n\
                 problem p {{ state b in bits(30) = repeat(0, 30); maximize: {objective} }}\n\
                 search s = climb(incremental: {incremental})\nsolve(p, s)"
            );
            run_on_both(&source).fails(1, message)
        });
        assert!(quick.contains("in the state p at b = ["), "{quick}");
        assert_eq!(quick.replace("true", "false"), full);
    }
}

#[test]
fn the_helpers_of_another_model_see_their_own_arguments_and_state() {
    run_on_both(
        "puzzle shop { state stock = 7; let spare = stock - 2; fn fee(k, extra = spare) = stock * k + extra
                       fn among(k, ks = [j * k for j in 1..3]) = sum(ks) }
         fn charged(k) = shop.fee(k) - at(shop, stock: k).fee(2, extra: k) + shop.among(k)
         fn worth(y, b) = charged(y) + shop.fee(b[1]) + sum(shop.fee(v) for v in b[0..2]) - 3 * sum(b)
         problem p {
           state y in 0..2; state b in bits(7)
           move raise(i in 0..<shop.fee(0, extra: y + 1)) => b[i] = 1
           require: shop.fee(y) >= 12
           maximize: worth(y, b)
         }
         let best = max(worth(y, b) for y in 1..2 for b in bits(7))
         for quick in [true, false] { assert solve(p, exhaustive(incremental: quick)).value == best }
         assert [neighbourhood(at(p, y: y, b: repeat(0, 7))).better for y in 1..2] == [2, 3]",
    )
    .succeeds();
}

#[test]
fn running_float_totals_change_no_record() {
    let source = format!(
        "{DESCRIBE}let QUICK = true
         let W = [[0.1, -0.1, 0.3, 0.2, -0.3, 0.7][i * i % 11 % 6] for i in 0..<18]
         problem p(offset, factor) {{
           state b in bits(18)
           minimize: (offset + factor * sum(W[i] * b[i] for i in 0..<18) - offset) / 3
         }}
         problem bare {{ state b in bits(18); maximize: sum(W[i] * b[i] for i in 0..<18) }}
         let all = [annealing, annealing(temperature: 1e-16, final_temperature: 1e-18), annealing(trace: true, restarts: 2),
                    annealing(temperature: 0.5), exhaustive(trace: true), climb(sideways: 9, restarts: 50), beam]
         for s in [s(budget: 1300, incremental: QUICK) for s in all] {{
           for (offset, factor) in [(0.0, 1.0), (1e16, 3.0), (1e9, 1e-7), (0.0, 1e-320), (1e308, 1e307)] {{
             let r = solve(p(offset, factor), s)
             describe(r); print(r)
           }}
           describe(solve(bare, s))
         }}"
    );
    let [quick, full] = ["QUICK=true", "QUICK=false"].map(|set| Folder::new().run(&source, &["--set", set]).succeeds());
    quick.lines().zip(full.lines()).for_each(|(quick, full)| assert_eq!(quick, full));
    assert_eq!(quick.len(), full.len());
}

#[test]
fn a_term_may_read_lets_with_exponentially_many_paths() {
    let chain: String = (2..130).map(|n| format!("let a{n} = (a{} + a{}) % 5\n", n - 1, n - 2)).collect();
    let source = format!(
        "problem p {{ state b in bits(9)\nlet a0 = b[0]\nlet a1 = b[1]\n{chain}\
         maximize: sum(if i == 4 {{ a129 * b[i] }} else {{ b[i] }} for i in 0..<9) }}
         let (quick, full) = (solve(p, exhaustive(incremental: true)), solve(p, exhaustive(incremental: false)))
         assert (quick.value, quick.optima) == (full.value, full.optima)"
    );
    Folder::new().run(&source, &["--stats", "--backend", "interpreter"]).fails(0, "as a sum of 9 terms");
}

#[test]
fn threads_and_back_ends_change_no_result() {
    let source = format!(
        "{DESCRIBE}
         problem p {{
           state order in permutations(4); state hand in subsets(6, 3); state dial in -2..2
           require: order[0] != 1
           maximize: sum(order[i] * hand[i % 3] * dial for i in 0..3) % 11 / 3
         }}
         let all = [exhaustive, sampling, climb(restarts: 5), annealing, beam(stochastic: true), genetic(selection: Rank)]
         for s in all {{ describe(solve(p, s(budget: 2400))) }}
         race(p, all, runs: 9, budget: 120, target: 10 / 3)"
    );
    let on_one = Folder::new().run(&source, &["--threads", "1"]).succeeds();
    for flags in [["--threads", "2"], ["--threads", "4"], ["--backend", "interpreter"]] {
        assert_eq!(Folder::new().run(&source, &flags).succeeds(), on_one, "{flags:?}");
    }
    assert_ne!(Folder::new().run(&source, &["--seed", "1"]).succeeds(), on_one);
}

#[test]
fn values_too_close_for_a_float_are_told_apart() {
    run_on_both(
        "problem ints_ { state x in 0..9; maximize: 2 ** 62 + x % 7 }
         assert solve(ints_).state.x == 6 and solve(ints_).optima == 1
         assert solve(ints_, exhaustive(target: 2 ** 62 + 3)).evaluations == 4
         problem fractions { state x in 0..9; minimize: 1 / 3 - exact(x % 7) / exact(10) ** 30 }
         assert solve(fractions).state.x == 6 and solve(fractions).optima == 1
         problem tenths { state x in 0..9; maximize: x / 10 }
         assert [solve(tenths, exhaustive(target: t)).evaluations for t in [0.1, 0.25, -inf, inf]] == [2, 4, 1, 10]
         problem falling { state x in 0..9; minimize: 9 - x }
         assert [solve(falling, exhaustive(target: t)).value for t in [7 / 2, 3, -1]] == [3, 3, 0]",
    )
    .succeeds();
}

#[test]
fn records_hold_the_objectives_own_values() {
    let report = run_on_both(
        "problem huge { state x in 0..3; move turn => x = (x + 1) % 4; maximize: 2 ** 62 + [1, 0, 2, 0][x] }
         assert [basin.value - 2 ** 62 for basin in landscape(huge).basins] == [2, 1]
         assert solve(huge).history[0].best - 2 ** 62 == 2
         problem thirds { state x in 0..2; minimize: [1 / 3, 1, 1][x] }
         assert text(solve(thirds).history[0].best) == \"1/3\"
         problem surds { state x in 0..1; maximize: exact(2 ** 53 + 1) + [√2, 1][x] / exact(10) ** 40 }
         assert solve(surds).state.x == 0
         neighbourhood(at(huge, x: 1))",
    );
    assert!(report.succeeds().contains("4611686018427387906"));
}

#[test]
fn a_constant_added_to_the_objective_changes_no_walk() {
    run_on_both(
        "problem p(offset) { state b in bits(20); maximize: offset + sum(b[i] * (i % 4 - 1) for i in 0..<20) }
         for s in [annealing(budget: 400), climb(rule: Stochastic)] {
           let plain = [h.best for h in solve(p(0), s).history]
           assert [h.best - 2 ** 62 for h in solve(p(2 ** 62), s).history] == plain
           assert [h.best - exact(10) ** 30 for h in solve(p(exact(10) ** 30), s).history] == plain
         }",
    )
    .succeeds();
}

#[test]
fn no_gap_hides_the_slope_towards_a_requirement() {
    let requirements = [
        "all([0.0, inf][v] < inf for v in b)",
        "all([0.0, -inf][v] > -inf for v in b)",
        "all([0.0, inf][v] <= 5 for v in b)",
        "all(-inf < [0.0, inf][v] < inf and [0.0, inf][v] <= inf for v in b)",
        "all([0.0, 1.7e308][v] == 0 for v in b)",
        "all([-9e18, 9e18][v] <= -9e18 for v in b)",
        "all([-(2 ** 62) - 9, 2 ** 62 + 9][v] <= -(2 ** 62) for v in b)",
        // The first part can be kept only once the second is.
        "[0.0, inf][max(b)] < 1 and sum(b) == 0",
        "[0.0, 1e300][max(b)] < 1 and sum(b) == 0",
        "2 ** 62 + sum(b) <= 2 ** 62",
        "exact(10) ** 400 + sum(b) <= exact(10) ** 400",
        "sum(b) * 1e200 <= 0",
    ];
    for requirement in requirements {
        let source = format!(
            "problem p {{ state b in bits(30); require: {requirement}; maximize: 0 }}\nprint(solve(p, climb).feasible)"
        );
        assert_eq!(run_on_both(&source).succeeds(), "true\n", "{requirement}");
    }
}

#[test]
fn a_budget_or_a_time_replaces_the_default_end() {
    run("problem p { state b in bits(8); maximize: sum(b) }
         search small = genetic(population: 4, elite: 0)
         assert solve(p, small).steps == 100
         assert solve(p, small(budget: 1000)).evaluations == 1000
         assert solve(p, small(budget: 1000, generations: 9)).evaluations == 40")
    .succeeds();
    for search in ["sampling", "annealing", "annealing(restarts: 3)", "beam", "genetic(population: 2)"] {
        let source =
            format!("problem p {{ state x in 0..1; maximize: x }}\nsearch s = {search}\nsolve(p, s(time: 0.3))");
        let report = run(&source).succeeds();
        assert!(report.contains("its time ran out"), "{report}");
    }
}

#[test]
fn a_race_says_who_stopped_short() {
    let problem = "problem p { state b in bits(9); maximize: sum(b) }
                   search few = genetic(population: 4, elite: 0, generations: 2)
                   search thrifty = sampling(budget: 7)\n";
    let report =
        run(&format!("{problem}race(p, [few, thrifty, exhaustive, genetic(population: 4)], runs: 3, budget: 600)"));
    let report = report.succeeds();
    let notes: Vec<_> = report.lines().filter(|line| line.contains("short")).map(str::trim).collect();
    let expected = [
        "few stopped short of its budget in 3 of 3 runs, after at most 12 evaluations",
        "thrifty stopped short, at its own budget of 7",
    ];
    assert_eq!(notes, expected, "{report}");
    let timed = run(&format!("{problem}race(p, [sampling(time: 0.01)], runs: 2)")).succeeds();
    assert!(timed.contains("2 runs each, of at most the search's `time`") && !timed.contains("short"), "{timed}");
}

#[test]
fn searches_find_their_way_to_a_rare_requirement() {
    run("problem p {
           state b in bits(200)
           require: sum(b) <= 10 and all(b[i] + b[i + 1] < 2 for i in 0..<199)
           maximize: sum(i * b[i] for i in indices(b))
         }
         for s in [climb(rule: FirstChoice), annealing(budget: 20_000)] { assert solve(p, s).feasible }
         assert not solve(p, sampling(budget: 1000)).feasible")
    .succeeds();
}

#[test]
fn a_search_starts_from_the_genes_that_are_given() {
    run_on_both(
        "problem p { state a in 0..1000 = 7; state b in bits(40); maximize: a + sum(b) }
         for s in [sampling, climb, annealing, beam, genetic] {
           assert solve(p, s(budget: 1)).state.a == 7
           assert solve(at(p, a: 9, b: repeat(1, 40)), s(budget: 1)).value == 49
         }",
    )
    .succeeds();
}

#[test]
fn a_landscape_has_the_basins_worked_out_by_hand() {
    run_on_both(
        "problem line {
           state x in 0..8
           move step(d in [-1, 1]) when 0 <= x + d <= 8 => x += d
           maximize: [3, 1, 2, 2, 0, 4, 5, 1, 1][x]
         }
         let all = landscape(line)
         assert (all.states, all.optima, all.local_optima, all.strict_local_optima) == (9, 1, 4, 1)
         assert (all.plateaus, all.largest_plateau, all.value) == (2, 2, 5)
         assert [(b.state.x, b.size) for b in all.basins] == [(6, 4), (0, 2), (2, 2), (8, 1)]",
    )
    .succeeds();
}

#[test]
fn reports_say_how_sure_they_are() {
    let output = run_on_both(
        "problem hills { state b in bits(6); maximize: abs(sum(b) - 2) }
         problem stairs { state b in bits(6) = repeat(0, 6); maximize: sum(b) // 2 }
         problem never { state b in bits(3); require: sum(b) > 3; maximize: 0 }
         problem unmet { state b in bits(3); maximize: sum(b); goal: sum(b) == 4 }
         solve(hills)
         solve(at(hills, b: [1, 0, 0, 0, 0, 0]), climb(trace: true))
         solve(stairs, climb)
         solve(stairs, annealing(budget: 4, temperature: 2, final_temperature: 1, trace: true))
         solve(hills, genetic(population: 5, generations: 1, elite: 1, trace: true))
         solve(hills, genetic(population: 20, generations: 30, mutation_rate: 0))
         solve(never); solve(never, sampling(budget: 9)); solve(unmet)
         neighbourhood(stairs); landscape(hills)
         race(hills, [exhaustive, sampling, climb], runs: 50, budget: 40, target: 4)
         race(hills, [climb, climb(rule: Stochastic)], runs: 5)",
    );
    insta::assert_snapshot!(output.succeeds());
}

#[test]
fn a_time_gives_the_best_so_far_and_a_time_limit_shows_it() {
    let problem = "problem p { state b in bits(80); maximize: sum(b) }\n";
    for search in
        ["exhaustive", "sampling", "annealing", "beam", "climb(restarts: 2 ** 60)", "genetic(generations: 2 ** 60)"]
    {
        let report = run(&format!("{problem}search s = {search}\nsolve(p, s(budget: 2 ** 60, time: 0.02))")).succeeds();
        assert!(report.starts_with("best found: ") && report.contains("its time ran out"), "{report}");
    }
    let endless = format!("{problem}let r = solve(p, sampling(budget: 2 ** 60))");
    for (flags, expected) in [(&[][..], "the search was stopped"), (&["--json"], "\"optimal\":false")] {
        let stopped = Folder::new().run(&endless, &[flags, &["--time-limit", "1"]].concat());
        assert!(stopped.stdout.contains(expected), "{stopped:?}");
        stopped.fails(3, "time limit");
    }
}

#[test]
fn an_answer_that_is_not_legal_draws_a_warning() {
    let problem = "problem p { state x in 0..9 = 0; move raise when x < 9 => x += 1; legal: x < 5; maximize: x }\n";
    run(&format!("{problem}assert solve(p, exhaustive).value == 9")).fails(0, "write `require:`");
    assert_eq!(run(&format!("{problem}assert solve(p, climb).value == 4")).stderr, "");
}

#[test]
fn mistakes_are_explained() {
    let problems = "problem big { state b in bits(100); maximize: sum(b) }
                    problem real { state x in reals(2, 0, 1); maximize: x[0] }
                    problem listed { state x in [1, 5]; maximize: x }
                    problem hollow { state x in 3..2; maximize: x }\n";
    let cases = [
        ("solve(big, exhaustive)", 3, "could never finish: `big` has about 1.3 × 10^30 states"),
        ("solve(real, exhaustive)", 1, "infinitely many states"),
        ("landscape(big)", 3, "surveys at most"),
        ("solve(big, genetic(population: 10, elite: 10))", 1, "`elite` must be an Int from 0 to 9"),
        ("solve(big, genetic(population: 2 ** 50))", 3, "memory limit"),
        ("solve(big, annealing(temperature: 0))", 2, "`temperature` must be a number above 0"),
        ("solve(big, climb).optima", 1, "not every state was evaluated"),
        ("race(big, [climb], runs: 0)", 2, "`runs` must be an Int from 1"),
        ("race(big, [])", 1, "at least one search"),
        ("race(big, [sampling], runs: 1, budget: 1).rows[0].median_evaluations", 1, "no run succeeded"),
        ("neighbourhood(big)", 1, "`b` has no value yet"),
        ("solve(listed)", 1, "the domain of `x` cannot be searched"),
        ("solve(hollow)", 1, "the range of `x` is empty"),
        ("problem p { state x in 0.0..1.0; maximize: x }", 2, "write `state x in reals(1, low, high)`"),
        ("problem p(top) { state x in 0..<top; maximize: x }\nsolve(p(1 / 2))", 2, "`state x in reals(1, low, high)`"),
        ("problem p { state x in ints(3, 0, 1.5); maximize: x[0] }", 2, "write `state x in reals(n, low, high)`"),
    ];
    for (statement, status, message) in cases {
        run(&format!("{problems}{statement}")).fails(status, message);
    }
}
