//! `prove(puzzle)`: the classic problems, near misses, and random puzzles against a search of every state.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::support::run;

const CLASSICS: &str = include_str!("invariants/classics.game");

/// The cases of one kind, each after the declarations that it needs.
fn classics(kind: &str) -> Vec<(&'static str, &'static str)> {
    let cases = |rules: &'static str| {
        rules
            .lines()
            .filter_map(move |line| Some((rules, line.strip_prefix("# ")?.strip_prefix(kind)?.strip_prefix(": ")?)))
    };
    CLASSICS.split("\n\n").flat_map(cases).collect()
}

/// The potential that a report prints, if it prints one.
fn printed_source(report: &str) -> Option<&str> {
    report.split_once("as source:\n").map(|(_, source)| source)
}

#[test]
fn each_classic_is_proved_and_so_is_the_source_that_is_printed() {
    let cases = classics("impossible");
    assert!(cases.len() > 20);
    for (rules, case) in cases {
        let (puzzle, method) = case.split_once(" by ").unwrap();
        let report = run(&format!("{rules}\nprove({puzzle})")).succeeds();
        assert!(
            report.starts_with("Impossible") && report.contains(&format!("proved by {method},")),
            "{case}\n{report}"
        );
        let source = printed_source(&report).unwrap();
        let again = format!(
            "{rules}\n{source}\nlet again = prove(found, limit: 1)\nassert again.verdict == Holds\nassert again.start == prove({puzzle}).start"
        );
        run(&again).succeeds();
    }
}

#[test]
fn near_misses_stay_open() {
    for (rules, puzzle) in classics("open") {
        let report = run(&format!("{rules}\nprove({puzzle}, limit: 100)")).succeeds();
        assert!(report.starts_with("Inconclusive"), "{puzzle}\n{report}");
    }
}

#[test]
fn a_proof_reads_as_start_moves_and_goal() {
    let rules = classics("impossible")[0].0;
    let report =
        run(&format!("{rules}\nprove(letters(1))")).succeeds().split_whitespace().collect::<Vec<_>>().join(" ");
    for phrase in ["`i % 3` is 1 at the start, and always 1 or 2", "double 1 → 2, 2 → 1", "In a goal, `i % 3` is 0."]
    {
        assert!(report.contains(phrase), "expected {phrase:?} in:\n{report}");
    }
}

#[test]
fn rules_that_are_not_linear_are_visited_or_left_unknown() {
    let rules = "puzzle squares(step) {\n state n = 2\n state k = 1\n move next => (n, k) = (n * n % 7, k + step)\n goal: n == 3\n}\n";
    run(&format!("{rules}assert prove(squares(0)).verdict == Impossible")).succeeds();
    let report = run(&format!("{rules}prove(squares(1), limit: 1000)")).succeeds();
    assert!(report.starts_with("Unknown") && report.contains("n * n"), "{report}");
    run("puzzle idle { state n = 0; move up => n += 1 }\nprove(idle)").fails(2, "has no goal");
}

#[test]
fn a_wrong_parity_on_many_tokens_is_not_proved() {
    let (rules, _) = classics("impossible").into_iter().find(|(_, case)| case.starts_with("flat")).unwrap();
    let disorder = "count(tiles[i] > tiles[j] > 0 for j in 0..15 for i in 0..<j)";
    for (extra, holds) in
        [("gap // 4", true), ("gap", false), ("gap // 4 + int(tiles[0..5] == [9, 8, 7, 6, 5, 4])", false)]
    {
        let potential = format!("potential p on flat(list(0..15), 4) {{ value: {disorder} + {extra}; modulus: 2 }}");
        run(&format!("{rules}\n{potential}\nassert (prove(p, limit: 100).verdict == Holds) == {holds}")).succeeds();
    }
}

/// Runs each puzzle `p`, which has few states, and gives how many an invariant showed to be impossible.
fn proved_among(puzzles: impl Iterator<Item = String>) -> usize {
    let is_proved = |rules: &String| {
        let report = run(&format!("{rules}\nprint(census(p).goals)\nprove(p, limit: 1)")).succeeds();
        let is_impossible = report.contains("Impossible");
        assert!(!is_impossible || report.starts_with("0\n"), "{rules}\n{report}");
        // The potential is also tried on each reachable state, which does not rest on the formulas.
        printed_source(&report).is_some_and(|source| {
            let clause = |name: &str| source.lines().find_map(|line| line.trim().strip_prefix(name));
            let lets: Vec<&str> = source.lines().filter(|line| line.trim().starts_with("let ")).collect();
            let (assumed, value) = (clause("assume: ").unwrap_or("true"), clause("value: ").unwrap());
            let is_kept = match (clause("modulus: "), clause("claim: ")) {
                (Some(modulus), _) => format!("(s.worth - p.worth) % {modulus} == 0"),
                (_, Some("NeverFalls")) => "s.worth >= p.worth".to_owned(),
                (_, Some("NeverRises")) => "s.worth <= p.worth".to_owned(),
                _ => "s.worth == p.worth".to_owned(),
            };
            let more = format!("{}\nlet worth = {value}\nlet covered = {assumed}\ngoal:", lets.join("\n"));
            let rules = rules.replace("goal:", &more);
            run(&format!("{rules}\nassert all(s.covered and {is_kept} for s in reachable(p))")).succeeds();
            true
        })
    };
    puzzles.filter(is_proved).count()
}

#[test]
fn no_proof_about_a_random_linear_puzzle_is_contradicted() {
    let puzzle = |seed| {
        let random = &mut Random::seed_from_u64(seed);
        let scale = random.random_range(1..=3);
        let mut number = |low: i64, high: i64| random.random_range(low..=high);
        let mut lines = vec![format!("state x = {}\nstate y = {}", number(0, 5), number(0, 5))];
        for name in 0..number(1, 3) {
            let [first, second] = ["x", "y"].map(|own| {
                let terms = [
                    own,
                    own,
                    own,
                    own,
                    &format!("2 * {own}"),
                    "x + y",
                    "abs(x - y)",
                    "min(x, y)",
                    &format!("{own} // 2"),
                ]
                .map(str::to_owned);
                format!("{} + {}", terms[number(0, 8) as usize], scale * number(-2, 2))
            });
            let guard = ["true", "x > 0", "y > 1", "x % 2 == 0", "x != y"][number(0, 4) as usize];
            lines.push(format!("move m{name} when {guard} => (x, y) = ({first}, {second})"));
        }
        let goal = format!("x == {} {} y == {}", number(-6, 12), ["and", "or"][number(0, 1) as usize], number(-6, 12));
        format!("puzzle p {{\n{}\nlegal: abs(x) <= 25 and abs(y) <= 25\ngoal: {goal}\n}}", lines.join("\n"))
    };
    assert!(proved_among((0..60).map(puzzle)) >= 15);
}

#[test]
fn no_proof_about_a_random_puzzle_of_tokens_is_contradicted() {
    let puzzle = |seed| {
        let random = &mut Random::seed_from_u64(seed);
        let mut shuffled = || {
            let mut places: Vec<usize> = (0..6).collect();
            places.shuffle(random);
            places
        };
        let moves = if seed % 2 == 0 {
            format!("move turn(order in {:?}) => xs = [xs[i] for i in order]", [shuffled(), shuffled()])
        } else {
            let (ring, chord) = (shuffled(), shuffled());
            let edges: Vec<_> = (0..6).map(|i| (ring[i], ring[(i + 1) % 6])).chain([(chord[0], chord[1])]).collect();
            format!("move slide((a, b) in {edges:?}) when xs[a] == 0 or xs[b] == 0 => xs = swap(xs, a, b)")
        };
        format!("puzzle p {{\nstate xs = {:?}\n{moves}\ngoal: xs == {:?}\n}}", shuffled(), shuffled())
    };
    assert!(proved_among((0..60).map(puzzle)) >= 8);
}

#[test]
fn a_start_with_too_many_moves_to_list_is_reasoned_about() {
    run("puzzle heaps(left) {
           state sizes = [10 ** 12, 10 ** 15]
           move take(i in 0..1, pairs in 1..sizes[i] // 2) => sizes[i] -= 2 * pairs
           goal: sum(sizes) == left
         }
         assert not solve(heaps(1)).solvable and solve(heaps(1)).method == \"invariant\"
         assert prove(heaps(10 ** 6), limit: 100).verdict == Inconclusive")
    .succeeds();
}
