//! Games and trees through the command: what the adapters, the settings and the reports add to the engines.

use crate::support::{Folder, run, run_on_both};

const CONNECT4: &str = include_str!("../../examples/connect4.game");
const CHESS: &str = include_str!("../../examples/chess.game");

/// Runs `source` after importing `rules`.
fn run_with(rules: &str, source: &str, flags: &[&str]) -> crate::support::Run {
    Folder::new().write("rules.game", rules).nimply(&[&["eval", source, "rules.game"], flags].concat())
}

/// The declarations of an example, without the searches that follow them.
fn rules_of(example: &str) -> &str {
    let model = example.find("\ngame ").unwrap();
    &example[..model + example[model..].find("\n}\n").unwrap() + 3]
}

/// A game whose rules are scrambled by `seed`, with transpositions at different depths, extra turns, `legal`, a state
/// that changes length and, if asked, chance. `UTILITY` and `DICE` are filled in.
const SCRAMBLED: &str = "
game scrambled(seed, dice) {
  state at = 0
  state trail = []
  fn noise(salt) = (at * 7919 + seed * 104729 + salt * 1299709) % 10007 // 7
  move go(step in 1..3, mark in [false, true]) when noise(step + 3 * int(mark)) % 5 < 2
    with priority: noise(step) % 3, noisy: mark {
    at += step
    if mark { trail ++= [step] } else { trail = [] }
    if noise(9) % 4 == 0 { again() }
  }
  chance roll(d in 1..2) when dice and noise(10) % 4 == 0 with weight: d + noise(11) % 2 { at += d }
  legal: len(trail) < 3
  terminal: at >= 12
  forced: noise(12) % 5 == 0
  UTILITY
}
for seed in 0..2 {
  let g = scrambled(seed, DICE)
  for s in [alphabeta(table: true, killer: true, history: true), tuned(threads: 1), tuned(threads: 4), retrograde] {
    assert solve(g, s).value == solve(g, minimax).value
  }
  for depth in 1..4 {
    let plain = solve(g, minimax(depth: depth))
    assert solve(g, tuned(depth: depth, threads: 2)).value == plain.value
    assert solve(g, alphabeta(depth: depth, ordering: Priority, deepening: true)).value == plain.value
    let calm = solve(g, alphabeta(depth: depth, quiescence: true))
    assert solve(g, tuned(depth: depth, quiescence: true)).value == calm.value
    print(plain.value, plain.nodes, plain.line, calm.value)
  }
  assert census(g).nodes == sum(perft(g, d) for d in 0..12) and census(g).states == len(reachable(g))
  assert [m.name for m in options(g)] == moves(g)
}";

#[test]
fn every_kind_of_value_agrees_across_searches_and_back_ends() {
    let utilities = [
        "utility: noise(13) % 21 - 10\n evaluate: noise(14) % 5 - 2",
        "utility: (noise(13) % 21 - 10) / 3\n evaluate: noise(14) % 5 - 2",
        "utility: noise(13) % 21 - 10\n evaluate: (noise(14) % 5 - 2) * 0.25",
        "utility(p): noise(13 + int(p)) % 9",
    ];
    for (utility, dice) in utilities.into_iter().flat_map(|utility| [(utility, "false"), (utility, "true")]) {
        // With the chance line left out, Ints and Floats take the null-window search.
        let lines = SCRAMBLED.lines().filter(|line| dice == "true" || !line.contains("chance roll"));
        let source = lines.collect::<Vec<_>>().join("\n").replace("UTILITY", utility).replace("DICE", dice);
        assert_eq!(run_on_both(&source).succeeds().lines().count(), 12);
    }
}

#[test]
fn a_game_of_many_move_lines_agrees_with_the_same_game_in_one_line() {
    let rules = "state left = 50\n utility: if turn == MAX { -1 } else { 1 }\n evaluate: left % 3 - 1";
    let lines: String = (1..=20).map(|k| format!("move take{k} when left >= {k} => left -= {k}\n")).collect();
    let source = format!(
        "game many {{ {rules}\n {lines} }}
         game one {{ {rules}\n move take(k in 1..20) when left >= k => left -= k }}
         for s in [minimax(depth: 2), alphabeta(depth: 3), tuned(depth: 3, threads: 1), tuned(threads: 1), retrograde] {{
           assert solve(many, s).value == solve(one, s).value
         }}
         assert perft(many, 2) == perft(one, 2)
         solve(many).best"
    );
    assert_eq!(run_on_both(&source).succeeds(), "take8\n");
}

#[test]
fn the_last_level_of_minimax_counts_as_the_plain_recursion_does() {
    let source = "
        let g = after(connect4(4, 3), [f\"drop({c})\" for c in [0, 0, 1, 1, 2]])
        for depth in 1..8 {
          let r = solve(g, minimax(depth: depth))
          assert r.nodes == sum(perft(g, d) for d in 0..depth)
          assert r.value == solve(g, alphabeta(depth: depth)).value and r.line == solve(g, alphabeta(depth: depth)).line
        }";
    run_with(rules_of(CONNECT4), source, &[]).succeeds();
}

#[test]
fn a_trace_shows_each_window_and_cut() {
    let trace = run("tree t = [[3, 5], [2, 9]]\nsolve(t, alphabeta(trace: true))").succeeds();
    let expected = "\
node      α   β  value
root     -∞  +∞         MAX to move
  1      -∞  +∞         MIN to move
    1.1              3  leaf
  1      -∞   3      3  best so far
    1.2              5  leaf
  1                  3  returns its value
root      3  +∞      3  best so far
  2       3  +∞         MIN to move
    2.1              2  leaf
  2       3  +∞      2  alpha cut (value ≤ α): skips 2.2
  2                  2  returns an upper bound
root                 3  returns its value
value 3 for MAX; MAX plays 1 (exact)
  line: 1, 1.1
  alphabeta: 6 nodes, 3 leaves, 1 alpha cut, 0 beta cuts
  pruned: 2.2
";
    assert_eq!(trace, expected);
}

#[test]
fn time_gives_the_last_finished_depth() {
    for search in ["minimax", "alphabeta", "tuned"] {
        let source = format!(
            "let r = solve(connect4, {search}(time: 0.05))
             assert not r.exact and r.depth >= 1 and r.value == 0 and r.best in moves(connect4)
             r"
        );
        assert!(run_with(rules_of(CONNECT4), &source, &[]).succeeds().contains("when time ran out"));
    }
    run_with(rules_of(CONNECT4), "solve(connect4, retrograde(time: 0.05))", &[]).fails(3, "ran out of time");
}

#[test]
fn a_time_limit_shows_what_was_found_and_ends_with_status_3() {
    let stopped = run_with(rules_of(CONNECT4), "solve(connect4)", &["--time-limit", "2"]);
    assert!(stopped.stdout.contains("not exact: estimated at depth"), "{stopped:?}");
    stopped.fails(3, "time limit");
    let stopped = run_with(rules_of(CONNECT4), "solve(connect4)", &["--time-limit", "2", "--json"]);
    assert!(stopped.stdout.contains("\"exact\":false"), "{stopped:?}");
}

#[test]
fn an_estimate_that_beats_a_win_draws_a_warning() {
    let game = |estimate: &str| {
        format!(
            "game g {{ state n = 0; move go(k in 1..2) {{ n += k }}; terminal: n == 2; utility: 1; evaluate: {estimate} }}
             solve(g, alphabeta(depth: 1)).best"
        )
    };
    let warned = run(&game("5"));
    assert!(warned.stderr.contains("an estimate beats a win") && warned.stdout.contains("go(1)"), "{warned:?}");
    assert_eq!(run(&game("1/2")).stderr, "");
}

#[test]
fn an_error_names_the_state_and_the_moves() {
    let game = "game g { state n = 0; move go(k in [2, 3]) when n < 7 { n += k }; utility: 10 // (n - 9) }";
    for search in ["minimax", "minimax(depth: 3)", "alphabeta", "tuned(threads: 2)", "retrograde", "mcts"] {
        let errors = run(&format!("{game}\nsolve(g, {search})")).fails(1, "in the state g at n = 9");
        assert!(errors.contains("after the moves go(") && errors.contains("main.game:1:"), "{errors}");
    }
    let puzzle = "puzzle p { state n = 0; move go(k in [1, 2]) when 10 // (3 - n) > 0 { n += k } }\nreachable(p)";
    run_on_both(puzzle).fails(1, "after the moves go(1), go(2)");
}

#[test]
fn a_game_that_never_ends_is_an_error() {
    let growing = "game g { state n = 0; move go { n += 1 }; utility: 0 }";
    run(&format!("{growing}\nsolve(g, alphabeta)")).fails(3, "may never end");
    let circling = "game g { state n = 0; move go { n = 1 - n }; utility: 1 }";
    for command in ["solve(g, tuned)", "solve(g, alphabeta(deepening: true))", "strategy(g, MAX)"] {
        run(&format!("{circling}\n{command}")).fails(1, "comes again after go, go");
    }
    run(&format!("{circling}\nassert solve(g).value == 0 and census(g).cyclic\ncensus(g).nodes")).fails(1, "infinite");
}

#[test]
fn a_very_long_game_is_solved_backwards() {
    let pile = "game pile { state left = 120_001; move take when left > 0 { left -= 1 }; utility: int(turn == MIN) }";
    assert_eq!(run(&format!("{pile}\nlet r = solve(pile)\n(r.value, r.method)")).succeeds(), "(1, \"retrograde\")\n");
}

#[test]
fn bad_weights_are_errors() {
    let game = |weight: &str| {
        format!(
            "game g {{ state n = 0; chance roll(d in 1..2) when n == 0 with weight: {weight} {{ n = d }}; utility: n }}"
        )
    };
    run_on_both(&format!("{}\nsolve(g)", game("d - 2"))).fails(1, "negative weight -1");
    run_on_both(&format!("{}\nsolve(g)", game("0"))).fails(1, "add up to 0");
    run_on_both(&format!("{}\nsolve(g)", game("inf"))).fails(1, "add up to inf");
    assert_eq!(run_on_both(&format!("{}\nsolve(g).value", game("d / 7"))).succeeds(), "5/3\n");
    assert_eq!(run_on_both(&format!("{}\nsolve(g).value", game("d - 1.0"))).succeeds(), "2.0\n");
}

#[test]
fn true_promises_pass_and_their_breaches_are_errors() {
    let game = |promise: &str| {
        format!(
            "game g {{ state n = 0; move go(k in 1..3) when n < 6 {{ n += k }}; utility: n - 7; {promise} }}\nsolve(g, tuned)"
        )
    };
    assert!(run(&game("bounds: (-3/2, inf)")).succeeds().contains("(exact)"));
    assert!(run(&game("key: [n, n]")).succeeds().contains("(exact)"));
    run(&game("bounds: (2, 3)")).fails(1, "`bounds`");
    run(&game("bounds: (1, -1)")).fails(1, "`bounds`");
    run(&game("bounds: if n == 0 { (-9, 9) } else { (5, 5) }")).fails(1, "`bounds`");
}

#[test]
fn a_best_result_read_from_the_rules_is_never_too_low() {
    let source = "
        let BONUS = 4
        game g(scale = 3) {
          state n = 0
          move go(k in 1..3) when n == 0 { n = k }
          fn score() {
            if n == 3 { return BONUS * scale - int(n > 5) }
            sign(n)
          }
          utility: -(0 - score())
        }
        [solve(g).value, solve(g(-3)).value, solve(g, tuned(depth: 1)).value]";
    assert_eq!(run_on_both(source).succeeds(), "[12, 1, 12]\n");
}

#[test]
fn fields_that_do_not_apply_say_why() {
    run("tree t = chance [1, 2]\nsolve(t).best").fails(1, "nature is to move");
    run("tree t = [1, 2]\nsolve(t).values").fails(1, "payoff for each player");
    run_with(rules_of(CONNECT4), "solve(connect4, minimax(depth: 1)).pruned", &[])
        .fails(1, "only the search of a tree");
}

#[test]
fn mcts_depends_only_on_its_seed() {
    let report =
        |flags: &[&str]| run_with(rules_of(CONNECT4), "solve(connect4, mcts(playouts: 300))", flags).succeeds();
    assert_eq!(report(&["--threads", "1"]), report(&["--threads", "4", "--backend", "interpreter"]));
    assert_ne!(report(&[]), report(&["--seed", "1"]));
}

#[test]
fn reachable_serves_every_model_with_states() {
    let source = "
        problem free { state a in bits(2); state b in 1..3; maximize: b }
        problem rising { state n in 0..9 = 6; move up when n < 9 { n += 1 }; maximize: n }
        tree t = [[1, 2], 3]
        (len(reachable(free)), [s.n for s in reachable(rising)], [solve(s).value for s in reachable(t)])";
    assert_eq!(run_on_both(source).succeeds(), "(12, [6, 7, 8, 9], [3, 1, 3, 1, 2])\n");
}

#[test]
fn chess_has_the_published_move_counts() {
    // The last three positions test en passant pins, promotions and castling rights.
    let source = r#"
        let counts = [
          ("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -", 3, 97_862),
          ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", 4, 43_238),
          ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", 3, 9_467),
          ("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8", 3, 62_379),
        ]
        assert perft(chess, 4) == 197_281
        for (fen, depth, expected) in counts { assert perft(chess(fen), depth) == expected }"#;
    run_with(rules_of(CHESS), source, &[]).succeeds();
}

#[test]
fn a_person_can_play_a_game_to_its_end() {
    let pile = "game pile { state left = 4; move take(k in 1..3) when k <= left { left -= k }
                utility: if turn == MAX { -1 } else { 1 } }";
    let played = Folder::new().write("pile.game", pile).nimply_with_input(&["play", "pile.game", "pile"], "hint\n1\n");
    let text = played.succeeds();
    assert!(text.contains("MIN plays take(3)") && text.contains("Game over: MIN wins"), "{text}");
}

#[test]
fn with_no_search_named_a_near_win_is_found_in_a_game_too_large_to_list() {
    let source = "
        game wander {
          state x = 0
          state y = 0
          state trap = 0
          move step(d in ORTHOGONAL) when trap == 0 { (x, y) = (x + d[0], y + d[1]) }
          move spring when turn == MAX or trap > 0 { trap += 1 }
          terminal: trap == 3
          utility: 1
        }
        let r = solve(wander)
        (r.value, r.exact, r.line)";
    assert_eq!(run(source).succeeds(), "(1, true, [\"spring\", \"spring\", \"spring\"])\n");
}

/// MIN's first move cuts the way round off, so only a look beforehand meets it. `strays` lead to dead ends all along it.
#[test]
fn a_rewarded_cycle_is_an_error_in_a_large_game_that_a_search_cuts() {
    let rules = "
game farm(length, strays) {
  state at = 0
  state aside = 0
  move stop when at == 0 with reward: 9 => at = -1
  move quit when at == 1 => at = -1
  move on when at >= 0 and aside == 0 with reward: int(at == length // 2) => at = (at + 1) % length
  move stray(k in 1..strays) when at > 1 and aside == 0 => aside = k
  move fail when aside == 2 => aside = 1 // (aside - 2)
}";
    let questions = [
        "solve(farm(6000, 0), alphabeta)",
        "solve(farm(6000, 2), mcts(playouts: 9))",
        "options(farm(6000, 0), tuned)",
        "strategy(farm(6000, 0), MAX)",
        "solve(farm(600_000, 0))",
    ];
    for question in questions {
        run_with(rules, question, &[]).fails(1, "a cycle carries a reward: a state comes again after on, on");
    }
}

#[test]
fn a_verdict_needs_a_utility_of_wins_and_losses() {
    let says_who_wins = |utility: &str| {
        let rules = "state n = 4; move take(k in 1..2) when k <= n => n -= k";
        let source = format!("game pile {{ {rules}\n utility: {utility} }}\nsolve(pile)");
        Folder::new().run(&source, &[]).succeeds().starts_with("MAX wins")
    };
    assert!(says_who_wins("10 * [1.0, -1.0][int(turn == MAX)]"));
    assert!(says_who_wins("max(-2, min(2, 10 * int(turn == MIN) - 5)) / 2"));
    assert!(!says_who_wins("[3, -1][int(turn == MAX)]"));
    assert!(!says_who_wins("[k - 20 for k in 0..40][40 * int(turn == MIN)]"));
}
