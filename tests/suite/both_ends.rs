//! Plain `solve` where a search from both ends beats the derived bounds.

use crate::support::run;

/// Hungarian rings: two rings of 20 balls in four colours, which cross twice.
fn rings(cost: &str, script: &str) -> String {
    format!(
        "let RINGS = [list(0..19), [0] ++ list(20..23) ++ [5] ++ list(24..37)]
         let SOURCES = [[if i in ring {{ ring[(index_of(ring, i) + by) % 20] }} else {{ i }} for i in 0..37]
                        for ring in RINGS for by in [1, 19]]
         let HOME = [i * 4 // 38 for i in 0..37]
         puzzle rings {{
           state balls = HOME
           move turn(k in 0..3) with name: text(k), cost: {cost} => balls = [balls[i] for i in SOURCES[k]]
           goal: balls == HOME
         }}
         fn scrambled(turns) = after(rings, [text(k) for k in turns])
         {script}"
    )
}

#[test]
fn a_line_from_both_ends_costs_what_uniform_cost_finds() {
    let script = "let start = scrambled([0, 0, 3, 0, 2, 2, 2, 1, 3, 0, 0])
                  let found = solve(start)
                  print(found.method, found.optimal, found.cost == solve(start, uniform_cost).cost)";
    for cost in ["1", "(4 + k % 2) / 4"] {
        assert_eq!(run(&rings(cost, script)).succeeds(), "bidirectional true true\n", "{cost}");
    }
}

#[test]
fn two_searches_half_as_deep_keep_few_states() {
    let script = "let found = solve(scrambled([0, 0, 2, 0, 3, 3, 0, 2, 2, 1, 2, 0, 0, 3, 0, 2]))
                  assert found.cost <= 16 and found.states < 40_000
                  found";
    let report = run(&rings("1", script)).succeeds();
    assert!(report.contains("proved cheapest, by a bidirectional search of"), "{report}");
}
