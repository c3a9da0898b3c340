//! Claims about endless states: random linear puzzles against brute force, and the reports.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::support::run;

/// Each `#` is a term, each `?` a condition, and each `%%` a small number that is not zero.
const TERMS: &[&str] = &[
    "(# + #)",
    "(# - #)",
    "%% * #",
    "(# // %%)",
    "(# % %%)",
    "abs(#)",
    "min(#, #)",
    "max(#, #, #)",
    "sign(#)",
    "int(?)",
    "(if ? { # } else { # })",
    "[#, #, #][# % 3]",
    "sum(k * # for k in 1..3 if ?)",
    "count(? for k in 0..(# % 3))",
    "round(# / %%)",
    "int(# / %%)",
    "ceil(# / %%)",
    "(# * (# % 3))",
    "(# // (# % 2 + 2))",
    "sorted([#, #, #])[1]",
    "max((#, #), (#, #))[1]",
    "clamp(#, #)",
    "ladder(#, #)",
    "len([k for k in [#, #] if k > #])",
    "(# & 3)",
    "min(k for k in [#, #, 9] if k > -4)",
    "gcd(# % 6, 4)",
    "replace([#, #], int(?), #)[0]",
    "len(stepped(#..#, 2))",
    "stepped([#, #, #], -2)[1]",
    "[0: #, 5: #, 0: #][5 * int(?)]",
    "tallied(#, #)",
];
const CONDITIONS: &[&str] = &[
    "# < #",
    "# == #",
    "# >= #",
    "(? and ?)",
    "(? or ?)",
    "(not ?)",
    "# < # <= #",
    "# in #..<#",
    "# in {#, #}",
    "any(k > # for k in [#, #])",
    "all(k != # for k in 0..2)",
    "[#, #] <= [#, #]",
    "((?) != (?))",
    "# in [1: #, 3: #]",
    "[1: #, 3: #] < [1: #, 2: #]",
];
const HELPERS: &str = "
fn clamp(a, b) {
  if a > 3 { return b }
  if b > a { return 3 }
  a
}
fn tallied(a, b) {
  var counts = [k: a + k for k in 0..1]
  counts[a % 2] += b
  counts[b % 3] = 7
  sum((k + 1) * counted for (k, counted) in counts) + len(counts)
}
fn ladder(a, b) {
  var (total, rounds) = (0, 0)
  while rounds < 3 {
    rounds += 1
    if a == rounds { continue }
    if b < total { break }
    total += a
  }
  total + rounds
}
";

fn fill(template: &str, depth: u32, random: &mut Random) -> String {
    let mut text = String::new();
    for character in template.replace("%%", "@").chars() {
        let piece = match character {
            '#' if depth == 0 || random.random_bool(0.3) => *["x", "y", "x", "y", "@"].choose(random).unwrap(),
            '#' => TERMS.choose(random).unwrap(),
            '?' => CONDITIONS[..if depth == 0 { 3 } else { CONDITIONS.len() }].choose(random).unwrap(),
            '@' => ["(-3)", "(-2)", "1", "2", "3", "5"].choose(random).unwrap(),
            _ => {
                text.push(character);
                continue;
            }
        };
        text += &fill(piece, depth.saturating_sub(1), random);
    }
    text
}

/// With `limit: 1` next to nothing is visited, so `Holds` comes from linear arithmetic. Inside a box it must be the
/// verdict just when brute force finds no state of the box that breaks the claim, for the best bound and one beyond it.
#[test]
fn verdicts_in_a_box_agree_with_brute_force() {
    let mut program = HELPERS.to_owned();
    for seed in 0..120 {
        let random = &mut Random::seed_from_u64(seed);
        let [guard, next_x, next_y, value] = ["?", "#", "#", "#"].map(|template| fill(template, 2, random));
        program += &format!(
            "puzzle p{seed} {{
               state x = 0; state y = 0; state time = 0; state gain = 0
               let worth = {value}
               move wait => time += 1
               move go when {guard} {{
                 gain -= worth
                 (x, y) = (({next_x} + 4) % 9 - 4, max(-4, min(4, {next_y})))
                 gain += worth
                 time += 1
               }}
             }}
             potential v{seed}(rate) on p{seed} {{ assume: abs(x) <= 4 and y in -4..4; value: gain - rate * time; claim: NeverRises }}
             let states{seed} = [at(p{seed}, x: x, y: y) for x in -4..4 for y in -4..4]
             let best{seed} = max(after(s, [m]).gain for s in states{seed} for m in moves(s))
             assert prove(v{seed}(best{seed}), limit: 1).verdict == Holds
             assert prove(v{seed}(best{seed} - 1), limit: 1).verdict != Holds\n"
        );
    }
    run(&program).succeeds();
}

/// Each move keeps `a * x + b * y`, but for a slip that is planted where no walk arrives.
#[test]
fn a_violation_far_from_the_start_is_not_missed() {
    let mut program = HELPERS.to_owned();
    for seed in 0..40 {
        let random = &mut Random::seed_from_u64(seed);
        let [a, b] = [(); 2].map(|()| random.random_range(1..20i64));
        let (amount, far) = (fill("#", 2, random), b * random.random_range(1 << 30..1 << 40));
        program += &format!(
            "puzzle p{seed}(slip) {{
               state x = 0; state y = 0
               move step => (x, y) = (x + {b}, y - {a} + slip * int(x == {far}))
               move leap {{ let by = {amount}; x += {b} * by; y -= {a} * by }}
             }}
             potential v{seed}(slip) on p{seed}(slip) {{ value: {a} * x + {b} * y; claim: Constant }}
             assert prove(v{seed}(0), limit: 20).verdict == Holds and prove(v{seed}(1), limit: 20).verdict == Unknown\n"
        );
    }
    run(&program).succeeds();
}

const EUCLID: &str = "
puzzle euclid {
  state x = 10 ** 15
  state y = 7
  move left when x > y => x -= y
  move right when y > x => y -= x
  goal: x == 0
}
";

fn assert_reports(clauses: &str, phrases: &[&str]) {
    let report = run(&format!("{EUCLID}potential v on euclid {{ {clauses} }}\nprove(v, limit: 100)")).succeeds();
    let report = report.split_whitespace().collect::<Vec<_>>().join(" ");
    phrases.iter().for_each(|phrase| assert!(report.contains(phrase), "{phrase:?} is not in {report:?}"));
}

#[test]
fn a_report_says_what_was_proved_or_where_the_proof_fails() {
    let ends = "every play ends, within 1,000,000,000,000,007 moves";
    assert_reports(
        "assume: x > 0 and y > 0; value: x + y; claim: Falls",
        &["Holds", "with `x > 0 and y > 0`", ends, "no goal"],
    );
    assert_reports("value: int(x == 3); claim: NeverFalls", &["Unknown", "left takes the value from 1 to 0 at x = 3"]);
    assert_reports("assume: x > 5; value: 0; claim: Constant", &["Unknown", "left breaks the assumption `x > 5`"]);
    assert_reports("assume: y > 7; value: 0; claim: Constant", &["Invalid: the start breaks the assumption `y > 7`"]);
    assert_reports("value: 0 * [1][int(x == 9)]; claim: Constant", &["Unknown", "left ends in an error"]);
    assert_reports("value: 1 + gcd(x, y); claim: Constant", &["Unknown", "since `gcd(x, y)` is not linear"]);
}

/// The guard keeps play from `k == 0`, but reading the rules for every state does not.
#[test]
fn a_helper_may_run_for_ever_where_play_never_calls_it() {
    let recursion = "fn steps(k) = if k == 1 { 1 } else { 1 + steps(k - 1) }";
    let round = "fn steps(k) { var left = k; while left != 1 { left -= 1 }; k }";
    let count = "fn steps(k) = count(i >= 0 for i in 0..<(if k == 0 { 10 ** 15 } else { k }))";
    let branching = "fn paths(k) = if k == 0 { 1 } else { paths(k - 1) + paths(k - 1) }
                     fn steps(k) = paths(if k == 0 { 80 } else { 0 }) * k";
    for helper in [recursion, round, count, branching] {
        run(&format!(
            "{helper}
             puzzle p {{
               state n = 0; state least = 1
               move add(k in 0..2) when k >= least and n < 150_000 => n += steps(k)
               goal: n < 0
             }}
             potential v on p {{ value: n; claim: Rises }}
             assert prove(v).verdict == Holds and prove(p).verdict == Impossible"
        ))
        .succeeds();
    }
}

#[test]
fn starts_may_differ_in_length() {
    run("puzzle nim(first = [1]) {
           state heaps = first
           move take(i in indices(heaps), k in 1..heaps[i]) => heaps[i] -= if i == 2 and k == 10 ** 9 { 0 } else { k }
         }
         potential tokens on nim { assume: min(heaps) >= 0; value: sum(heaps); claim: Falls }
         let starts = [nim(repeat(10 ** 12, heaps)) for heaps in 1..3]
         assert prove(tokens, from: starts[0..1]).verdict == Holds
         assert prove(tokens, from: starts).counterexample == [\"take(2, 1000000000)\"]")
    .succeeds();
}

#[test]
fn a_map_is_linear_while_it_keeps_its_keys() {
    let rules = "puzzle bank(payee) {
                   state held = [\"ann\": 0, \"bob\": 0]
                   move pay { held[\"ann\"] -= 1; held[\"bob\"] += 1 }
                   move close when held[\"bob\"] > 10 ** 9 => held[payee] = held[\"bob\"]
                 }
                 potential total(payee) on bank(payee) { value: sum(money for (_, money) in held); claim: Constant }";
    for (payee, phrase) in [("bob", "Holds"), ("ann", "close takes the value"), ("eve", "may not keep its keys")] {
        let report = run(&format!("{rules}\nprove(total({payee:?}), limit: 10)")).succeeds();
        let report = report.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(report.contains(phrase), "{payee}: {report}");
    }
}
