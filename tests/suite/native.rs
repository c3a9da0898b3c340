//! Which back end runs a model, and the short cuts that rest on fixed-size states.

use crate::support::{Folder, run_on_both};

const RACE: &str = "game race {
  state n = 0
  move step(k in 1..2) when n < 4 { n += k }
  utility: UTILITY
}
solve(race, minimax).value
";

fn stats(utility: &str, flags: &[&str]) -> String {
    let run = Folder::new().run(&RACE.replace("UTILITY", utility), &[&["--stats"], flags].concat());
    let said = run.stderr.clone();
    said + &run.succeeds()
}

#[test]
fn stats_say_why_the_interpreter_ran() {
    let said = stats("n", &["--backend", "interpreter"]);
    assert!(said.contains("game `race` ran in the interpreter, because it was asked for"), "{said}");
}

#[cfg(feature = "native")]
#[test]
fn fractions_are_native_and_roots_are_not() {
    let said = stats("n / 3", &[]);
    assert!(said.contains("game `race` ran as native code") && said.contains("4/3"), "{said}");
    let said = stats("surd(n)", &[]);
    assert!(said.contains("ran partly in the interpreter") && said.contains("irrational"), "{said}");
}

/// A set makes states vary in length, which keeps minimax from taking its quickest way.
#[test]
fn minimax_gives_the_same_whether_or_not_states_have_one_length() {
    run_on_both(
        "game walk(ballast, salt, unit) {
           state n = 0
           state carried = ballast
           let noise = (n * n * salt + int(turn)) % 11
           move step(k in 1..3) when n < 9 and (noise + k) % 4 != 0 {
             n += k
             if noise == 3 { again() }
           }
           terminal: noise == 7 and n > 2
           utility: (noise % 3 - 1) * unit
           evaluate: (noise % 2) * unit
         }
         fn summary(r) = (r.value, r.line, r.exact, r.depth, r.nodes, r.leaves)
         for salt in 1..6 {
           for method in [minimax] ++ [minimax(depth: d) for d in 1..6] {
             assert summary(solve(walk(0, salt, 1), method)) == summary(solve(walk({0,}, salt, 1), method))
             assert summary(solve(walk(0, salt, 0.5), method)) == summary(solve(walk({0,}, salt, 0.5), method))
           }
         }",
    )
    .succeeds();
}
