//! Plain `solve` with lower bounds that it derives, against uniform cost and known distances.

use crate::support::{Folder, run};

/// Eleven tiles in three rows, with more lines of rules.
fn sliding(cost: &str, more: &str) -> String {
    format!(
        "puzzle tiles(first) {{
           state t = first
           let gap = index_of(t, 0)
           move slide(i in indices(first)) when abs(i // 4 - gap // 4) + abs(i % 4 - gap % 4) == 1 with cost: ({cost})
             => t = swap(t, i, gap)
           {more}
         }}
         let START = [4, 9, 1, 0, 5, 10, 6, 7, 8, 3, 2, 11]\n"
    )
}

#[test]
fn costs_and_near_misses_agree_with_uniform_cost() {
    let home = "goal: t == list(0..11)";
    for (cost, more) in [
        ("t[i]", home),
        ("if i == 5 and gap == 6 { 3.5 } else { 0.5 }", home),
        ("1", &format!("move jump when t[0] == 9 => t = swap(t, 2, 3)\n{home}")),
        ("1", "goal: t[0..3] == [11, 10, 5, 2]"),
    ] {
        let script = "let (ours, plain) = (solve(tiles(START)), solve(tiles(START), uniform_cost))
                      print(ours.method, ours.optimal, ours.cost == plain.cost)";
        assert_eq!(run(&(sliding(cost, more) + script)).succeeds(), "ida_star true true\n", "{cost}, {more}");
    }
}

#[test]
fn databases_serve_another_start_and_are_reported() {
    let script = "let far = [11, 10, 9, 8, 7, 6, 5, 4, 3, 1, 2, 0]
                  let near = after(tiles(far), solve(tiles(far)).line[0..1]).t
                  solve(tiles(START))
                  solve(tiles(near))";
    let report = run(&(sliding("1", "goal: t == list(0..11)") + script)).succeeds();
    let used: Vec<&str> = report.lines().filter(|line| line.contains("pattern databases of")).collect();
    assert!(used.len() == 2 && used[0].contains("of 4 + 4 + 3 tokens"), "{report}");
}

#[test]
fn hanoi_on_four_pegs_takes_the_moves_of_frame_and_stewart() {
    let report = run("puzzle hanoi(n) {
                        state peg = repeat(0, n)
                        move shift(d in 0..<n, to in 0..3)
                          when to != peg[d] and all(peg[e] != peg[d] and peg[e] != to for e in 0..<d) => peg[d] = to
                        goal: peg == repeat(3, n)
                      }
                      fn moves_for(n) = if n <= 1 { n } else { min(2 * moves_for(n - k) + 2 ** k - 1 for k in 1..n) }
                      let found = solve(hanoi(11))
                      assert found.cost == moves_for(11) and found.method == \"astar\"
                      found")
    .succeeds();
    assert!(report.contains("pattern databases of") && report.contains("cells"), "{report}");
}

#[test]
fn a_limit_gives_the_derived_bound() {
    let program = "puzzle pancakes {
                     state s = [17 * i % 41 for i in 1..40]
                     move flip(k in 2..40) with cost: k => s = reversed(s[0..<k]) ++ s[k..<40]
                     goal: s == sorted(s)
                   }
                   solve(pancakes, limit: 1_000_001)";
    let error = run(program).fails(3, "not decided");
    let bound =
        error.split("costs at least ").nth(1).and_then(|rest| rest.split_whitespace().next()?.parse::<u32>().ok());
    assert!(bound >= Some(80), "{error}");
}

#[test]
fn databases_keep_within_the_memory_limit() {
    let program =
        sliding("1", "goal: t == list(0..11)") + "solve(tiles([11, 10, 9, 8, 7, 6, 5, 4, 3, 1, 2, 0])).optimal";
    assert_eq!(Folder::new().run(&program, &["--memory-limit", "64"]).succeeds(), "true\n");
}
