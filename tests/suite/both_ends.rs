//! Plain `solve` where a search from both ends beats the derived bounds.

use crate::support::run;

/// Lights Out on 6 by 6, where every position is made by just one set of presses.
fn lights(cost: &str, script: &str) -> String {
    format!(
        "fn touches(i, j) = abs(i // 6 - j // 6) + abs(i % 6 - j % 6) <= 1
         puzzle lights(presses) {{
           state lit = [count(touches(i, j) for i in presses) % 2 == 1 for j in 0..35]
           move press(i in 0..35) with name: text(i), cost: {cost} {{
             for j in 0..35 {{ if touches(i, j) {{ lit[j] = not lit[j] }} }}
           }}
           goal: not any(lit)
         }}
         {script}"
    )
}

#[test]
fn lights_are_put_out_by_the_presses_that_lit_them() {
    for (cost, total) in [("1", "8"), ("(4 + i % 2) / 4", "9")] {
        let script = format!(
            "let presses = [0, 7, 8, 14, 15, 21, 22, 29]
             let found = solve(lights(presses))
             assert found.cost == {total} and found.optimal and found.method == \"bidirectional\"
             assert sorted(found.line) == sorted(text(i) for i in presses)
             found"
        );
        let report = run(&lights(cost, &script)).succeeds();
        assert!(report.contains("by a bidirectional search of"), "{report}");
    }
}
