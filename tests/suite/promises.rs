//! A game's `key` and `bounds` are tested before they are trusted.

use crate::support::{Folder, run, run_on_both};

/// Players add 1 or 2 to a total, and the log of their moves makes 2 ** `length` endings.
fn logged(length: u32, rest: &str) -> String {
    format!(
        "game g {{
           state log = 1
           let total = popcount(log)
           let made = count(log >> k > 1 for k in 0..40)
           move add(bit in 0..1) when made < {length} => log = 2 * log + bit
           {rest}
         }}\n"
    )
}

const PARITY: &str = "utility: total % 2";

#[test]
fn a_small_game_is_tested_whole_and_assumes_nothing() {
    let game = logged(8, &format!("{PARITY}; key: (made, total); bounds: (0, 1)"));
    let printed = run_on_both(&format!("{game}solve(g).assumes\nsolve(g, alphabeta(table: true)).assumes\nsolve(g)"));
    let printed = printed.succeeds();
    assert!(printed.starts_with("[]\n[]\n") && printed.contains("(exact)"), "{printed}");
}

#[test]
fn a_large_game_names_what_it_assumes() {
    let game = logged(20, &format!("{PARITY}; key: (made, total); bounds: (0, 1)"));
    let asked = "solve(g).assumes\nsolve(g, alphabeta(table: true)).assumes\noptions(g)[0].assumes\n\
                 solve(g, tuned(depth: 2)).assumes\nsolve(g)";
    let printed = run(&format!("{game}{asked}")).succeeds();
    let lines: Vec<&str> = printed.lines().collect();
    assert_eq!(lines[..4], [r#"["key", "bounds"]"#, r#"["key"]"#, r#"["key", "bounds"]"#, "[]"]);
    assert!(lines[4].contains("exact, if `key` and `bounds` are true"), "{printed}");
    let json = Folder::new().run(&format!("{game}solve(g)"), &["--json"]).succeeds();
    assert!(json.contains(r#""assumes":["key","bounds"]"#), "{json}");
}

#[test]
fn a_false_key_shows_both_states_in_every_search_that_trusts_it() {
    for length in [6, 30] {
        let game = logged(length, &format!("{PARITY}; key: made"));
        for question in ["solve(g)", "solve(g, tuned(time: 100))", "solve(g, alphabeta(table: true))", "options(g)"] {
            let said = run(&format!("{game}{question}")).fails(1, "same `key`");
            assert_eq!(said.matches("after the moves").count(), 2, "{said}");
        }
    }
}

#[test]
fn a_search_that_trusts_no_promise_is_not_stopped_by_a_false_one() {
    let game = logged(6, &format!("{PARITY}; key: made; bounds: if made == 0 {{ (0, 1) }} else {{ (7, 7) }}"));
    let searches = "[minimax, alphabeta, retrograde, tuned(depth: 6)]";
    assert_eq!(run(&format!("{game}{{solve(g, s).value for s in {searches}}}")).succeeds(), "{0}\n");
}

#[test]
fn a_key_that_folds_distant_states_is_found_false() {
    // Swapping the bits keeps the key, but not the result. No endgame holds a state and its twin.
    let game = logged(31, &format!("{PARITY}; key: min(log, log xor ((1 << made) - 1))"));
    run(&format!("{game}solve(g)")).fails(1, "same `key`");
}

#[test]
fn false_bounds_are_found_where_the_search_would_not_look() {
    for length in [6, 30] {
        let game = logged(
            length,
            &format!("{PARITY}; bounds: if made == 0 or made == {length} - 1 {{ (1, 1) }} else {{ (0, 1) }}"),
        );
        run(&format!("{game}solve(g)")).fails(1, "but its value is 0");
    }
}

#[test]
fn games_with_chance_and_cycles_are_tested_without_false_alarms() {
    let game = |key: &str| {
        format!(
            "game g {{
               state n = 0
               state side = 0
               chance roll(k in 1..3) when n == 0 with weight: [0.1, 0.2, 0.7][k - 1] => n = k
               chance again(k in 0..2) when n == 1 with weight: [0.1, 0.2, 0.3][if side == 0 {{ k }} else {{ 2 - k }}] {{
                 n = [0, 4, 5][if side == 0 {{ k }} else {{ 2 - k }}]
               }}
               move flip when n == 2 {{ n = 1; side = 1 - side }}
               turn: MAX
               utility: n * 0.1
               key: {key}
             }}
             solve(g).assumes"
        )
    };
    assert_eq!(run(&game("n")).succeeds(), "[]\n");
    run(&game("min(n, 1)")).fails(1, "same `key`");
}

#[test]
fn a_rule_that_fails_where_no_search_goes_only_leaves_the_promise_untested() {
    let game = "game g {
                  state n = 0
                  turn: MAX
                  move win when n == 0 => n = 1
                  move stray when n == 0 => n = 2
                  move on when n in [2, 3] => n += 1
                  move fail when n == 4 => n = 1 // (n - 4)
                  utility: int(n == 1)
                  bounds: (0, 1)
                }
                (solve(g).value, solve(g).assumes)";
    assert_eq!(run(game).succeeds(), "(1, [\"bounds\"])\n");
}

#[test]
fn a_rounded_bound_holds_an_average_that_it_stands_for() {
    let die = |high: &str| {
        format!(
            "game g {{
               state face = 0
               chance roll(k in 1..6) when face == 0 => face = k
               utility: if face == 6 {{ 1.0 }} else {{ 0.0 }}
               bounds: (0, {high})
             }}
             solve(g)"
        )
    };
    for high in ["1/6", "1.0 / 6.0"] {
        assert!(run(&die(high)).succeeds().starts_with("value 0.16666"));
    }
    run(&die("0.1666666666666")).fails(1, "`bounds`");
}

#[test]
fn a_key_that_only_rounding_breaks_says_so() {
    let game = |total: &str| {
        format!(
            "game g {{
               state taken = 0
               state total = 0.0
               turn: MAX
               move take(j in 0..2) when (taken >> j) & 1 == 0 {{ taken |= 1 << j; total = {total} + [0.1, 0.2, 0.3][j] }}
               utility: total
               key: taken
             }}
             solve(g)"
        )
    };
    run(&game("total")).fails(1, "Floats round differently");
    run(&game("2 * total")).fails(1, "must keep all");
}

#[test]
fn after_several_large_roots_only_a_small_one_is_tested_whole() {
    let game = logged(20, &format!("{PARITY}; key: (made, total)"));
    let logs = "[1 << 7, 1, 2, 3, 4, (1 << 7) + 1, (1 << 16) - 1]";
    let printed = run(&format!("{game}[len(solve(at(g, log: log)).assumes) for log in {logs}]")).succeeds();
    assert_eq!(printed, "[0, 1, 1, 1, 1, 1, 0]\n");
    let sized = game.replace("game g", "game g(length)").replace("made < 20", "made < length");
    let printed = run(&format!("{sized}[len(solve(g(n)).assumes) for n in [13, 17, 18, 19, 20, 13, 5]]")).succeeds();
    assert_eq!(printed, "[0, 1, 1, 1, 1, 0, 0]\n");
}

#[test]
fn a_small_game_with_a_long_state_is_tested_whole() {
    let source = "
        game g {
          state pad = repeat(0, 900)
          state n = 0
          state log = 0
          state opening = 0
          move t(k in 0..3) when n < 7 { if n == 0 { opening = k }; n += 1; log = 4 * log + k; pad[n] = log }
          utility: if opening == 2 { 1 } else { -1 }
          bounds: if n == 1 and opening == 2 { (-1, -1) } else { (-1, 1) }
        }
        solve(g)";
    Folder::new().run(source, &["--memory-limit", "512"]).fails(1, "but its value is 1");
}
